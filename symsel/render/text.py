"""Reports for a terminal."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence
from typing import Any

lazy import sympy

from symsel.algebra.names import GREEK, SUBSCRIPTS, SUPERSCRIPTS
from symsel.render.formula import Factor, Printer, slashed
from symsel.render.prose import Writer, filled, numeric_columns
from symsel.render.report import Block, Equation, Grid, Heading, Paragraph, Prose, Report, Table

WIDTH = 88
_GLUE = "\0"  # a space at which a line does not break

_LOW, _HIGH = str.maketrans(SUBSCRIPTS), str.maketrans(SUPERSCRIPTS)
_RAISED = re.compile(f"[{''.join(SUPERSCRIPTS.values())}]+")
_ASCII = str.maketrans(
    {letter: name for name, letter in GREEK.items()}
    | {mark: plain for plain, mark in (*SUBSCRIPTS.items(), *SUPERSCRIPTS.items())}
    | dict(zip("ˏ−–—─·×′‘’“”∣\N{NO-BREAK SPACE}", "_----**'''\"\"| ", strict=True))
    | {"≥": ">=", "≤": "<=", "≠": "!=", "≈": "~", "∞": "inf", "∅": "{}", "√": "sqrt ", "…": "..."}
    | {"§": "section ", "→": "->", "±": "+-", "½": "1/2", "ℝ": "R", "ℰ": "E", "∫": "integral "}
    | {"\N{COMBINING MACRON}": "bar", "\N{COMBINING CIRCUMFLEX ACCENT}": "hat"}
)


def in_ascii(text: str) -> str:
    """Spell out our notation, for a terminal that has no Unicode.

    >>> in_ascii("μ₁² − σ₁₁")
    'mu1^2 - sigma11'
    """
    return _RAISED.sub(r"^\g<0>", text).translate(_ASCII)


class TextPrinter(Printer):
    """Formulas such as 3 σ₁₁² (ν − 2)/(ν − 4), which ``check`` reads back."""

    minus = "−"

    def symbol(self, name: str) -> str:
        if parts := self.spelling(name):
            return GREEK.get(parts[0], parts[0]) + parts[1].translate(_LOW)
        return name if name.isidentifier() else f"[{_printable(name)}]"

    def power(self, base: str, exponent: int) -> str:
        return base + str(exponent).translate(_HIGH)

    def product(
        self, top: str, above: Sequence[Factor], bottom: str, below: Sequence[Factor]
    ) -> str:
        times = "\n" if len(above) + len(below) > 8 else " "
        return slashed([top, *(f.text for f in above)], [bottom, *(f.text for f in below)], times)

    def other(self, expr: Any) -> str:
        if expr.is_Pow and expr.exp == sympy.S.Half:
            return "√" + (
                self(expr.base)
                if expr.base.is_Symbol or expr.base.is_Integer
                else f"({self(expr.base)})"
            )
        if expr.is_Function and expr.args and not expr.is_Piecewise:
            return f"{expr.func}({', '.join(map(self, expr.args))})"
        if expr.is_Pow:
            return f"({self(expr.base)})^({self(expr.exp)})"
        return {sympy.oo: "∞", sympy.pi: "π", sympy.I: "i"}.get(expr) or str(expr)

    def relation(self, sign: str) -> str:
        return {">=": "≥", "<=": "≤", "==": "=", "!=": "≠"}.get(sign, sign)


def _printable(text: str) -> str:
    return "".join(" " if unicodedata.category(c) == "Cc" else c for c in text)


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(c) == "W" for c in text)
    return len(text) + wide - sum(unicodedata.combining(c) > 0 for c in text)


class TextWriter(Writer):
    printer = TextPrinter

    def __init__(self, report: Report, digits: int | None, *, unicode: bool = True) -> None:
        super().__init__(report, digits)
        self.spell = str if unicode else in_ascii

    def words(self, text: str) -> str:
        return _printable(text)

    def math(self, formula: str) -> str:
        return re.sub("[ \n]", _GLUE, formula) if len(formula) < 30 else formula

    def line(self, cell: Any, glue: str = " ") -> str:
        """Return a cell on one line, with ``glue`` for the spaces in short formulas."""
        return self.spell(self.prose(cell).replace("\n", " ").replace(_GLUE, glue))

    def block(self, block: Block) -> list[str]:
        match block:
            case Heading(text):
                return [self.line(text), self.spell("─") * min(WIDTH, _width(self.line(text)))]
            case Paragraph(text):
                return [
                    line.replace(_GLUE, " ") for line in _wrapped(self.line(text, _GLUE), WIDTH)
                ]
            case Equation():
                return self._equation(block)
            case Grid():
                return self._grid(block)
            case Table():
                rows = [[self.line(cell) for cell in row] for row in (block.header, *block.rows)]
                return self._table(rows, numeric_columns(block))

    def _equation(self, equation: Equation) -> list[str]:
        text = f"{self.maths(equation.left)} = {self.maths(equation.right)}"
        if equation.condition is not None:
            text += "\n   for " + self.line(equation.condition)
        first, *rest = filled(self.spell(text), WIDTH - 6)
        return ["  " + first, *("      " + line.lstrip() for line in rest)]

    def _grid(self, grid: Grid) -> list[str]:
        rows = [[self.line(grid.left), *map(self.line, grid.columns)]]
        for label, entries in zip(grid.rows, grid.entries, strict=True):
            rows.append([self.line(label), *map(self.line, entries)])
            if sum(max(map(len, column)) + 2 for column in zip(*rows, strict=True)) > WIDTH:
                return [line for entry in grid.as_list() for line in self.block(entry)]
        condition = [] if grid.condition is None else ["  for " + self.line(grid.condition)]
        return self._table(rows, [False] * len(rows[0])) + condition

    def _table(self, rows: list[list[str]], numeric: list[bool]) -> list[str]:
        natural = [max(map(_width, column)) for column in zip(*rows, strict=True)]
        widths = list(natural)
        while sum(widths) + 2 * len(widths) > WIDTH:  # narrow the widest column of words
            spare = [0 if right else width for width, right in zip(widths, numeric, strict=True)]
            if max(spare) <= 20:
                break
            widths[spare.index(max(spare))] = min(max(spare) - 1, WIDTH)
        rule = [self.spell("─") * width for width in widths]
        return [line for row in (rows[0], rule, *rows[1:]) for line in _row(row, widths, numeric)]


def _wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False) or [""]


def _row(cells: list[str], widths: list[int], numeric: list[bool]) -> list[str]:
    stacks = [_wrapped(c, w) if len(c) > w else [c] for c, w in zip(cells, widths, strict=True)]
    lines = []
    for k in range(max(map(len, stacks))):
        line = ""
        for stack, width, right in zip(stacks, widths, numeric, strict=True):
            cell = stack[k] if k < len(stack) else ""
            gap = " " * (width - _width(cell))
            line += "  " + (gap + cell if right else cell + gap)
        lines.append(line.rstrip())
    return lines


def as_text(report: Report, digits: int | None = None, *, unicode: bool = True) -> str:
    """Return the report for a terminal."""
    writer = TextWriter(report, digits, unicode=unicode)
    lines = _wrapped(writer.line(report.title), WIDTH)
    previous: Block | None = None
    for block in report.blocks:
        joined = isinstance(previous, Equation) and isinstance(block, Equation)
        if not joined and not isinstance(previous, Heading):
            lines.append("")
        lines += writer.block(block)
        previous = block
    return "\n".join(lines).lstrip("\n") + "\n"


def plain(prose: Prose) -> str:
    """Return prose as one line of text."""
    return TextWriter(Report("", [], {}), None).line(prose)
