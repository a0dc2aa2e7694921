"""A huge report cut down to what a notebook or a prompt can show at once."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from symsel.render.report import Block, Equation, Figure, Grid, Paragraph, Report, Table

_NODES = 2500  # of one block's formulas: a browser typesets that many in about a second
_ROWS = 70
_BLOCKS = 80


def _size(formulas: Iterable[Any]) -> int:
    """Count the nodes of some formulas, but no further than it takes to call them huge."""
    pending, count = list(formulas), 0
    while pending and count <= _NODES:
        node = pending.pop()
        pending += getattr(node.value if isinstance(node, Figure) else node, "args", ())
        count += 1
    return count


def _abridged(block: Block) -> list[Block]:
    match block:
        case Equation(left, right) if _size([right]) > _NODES:
            return [Paragraph(t"${left}$ is too long to show here.")]
        case Grid(left, rows, columns) if _size(e for row in block.entries for e in row) > _NODES:
            return [
                Paragraph(t"${left}$, ${len(rows)} × {len(columns)}$, is too large to show here.")
            ]
        case Table(_, rows) if len(rows) > _ROWS:
            return [
                replace(block, rows=rows[:_ROWS]),
                Paragraph(t"{len(rows) - _ROWS:,} more rows."),
            ]
    return [block]


def summary(report: Report) -> Report:
    """Return the report without its huge parts, and with a word on how to get them."""
    blocks = [part for block in report.blocks[:_BLOCKS] for part in _abridged(block)]
    if len(blocks) == len(report.blocks) and all(
        a is b for a, b in zip(blocks, report.blocks, strict=True)
    ):
        return report
    advice = Paragraph(
        "This is a summary: print() gives the whole, and .save() writes it to a file."
    )
    return replace(report, blocks=[*blocks, advice])
