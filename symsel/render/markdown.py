"""Reports as Markdown that GitHub and Jupyter both render."""

import re

from symsel.render.latex import TexWriter
from symsel.render.prose import filled, numeric_columns
from symsel.render.report import Block, Cell, Equation, Grid, Heading, Paragraph, Report, Table
from symsel.render.tex import width
from symsel.render.text import TextWriter


class MarkdownWriter(TexWriter):
    """Maths in a browser cannot hold every name as text, so formulas with odd names are plain."""

    room = 80
    next_row = r" \cr"

    def __init__(self, report: Report, digits: int | None) -> None:
        super().__init__(report, digits)
        self.plain = TextWriter(report, digits)

    def words(self, text: str) -> str:
        text = re.sub(r"[\\`*_\[\]|~#]", r"\\\g<0>", self.plain.words(text))
        entities = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "$": "<span>&#36;</span>"}
        return text.translate(str.maketrans(entities))

    def math(self, formula: str) -> str:
        return _for_markdown(super().math(formula))

    def prose(self, cell: Cell) -> str:
        text = super().prose(cell)
        return self.words(self.plain.line(cell)) if _has_odd_name(text) else text

    def block(self, block: Block) -> str:
        match block:
            case Heading(text):
                return f"#### {self.prose(text)}"
            case Paragraph(text):
                return self.prose(text)
            case Equation(left, right):
                formula = f"{self.maths(left)} = {self.maths(right)}"
                return self._display(block, formula)
            case Grid():
                if (array := self.array(block)) is None:
                    return "\n\n".join(map(self.block, block.as_list()))
                return self._display(block, array)
            case Table(header, rows):
                rule = ["--:" if right else ":--" for right in numeric_columns(block)]
                cells = [map(self.prose, header), rule, *(map(self.prose, row) for row in rows)]
                return "\n".join(f"| {' | '.join(row)} |" for row in cells)

    def _display(self, block: Equation | Grid, formula: str) -> str:
        if _has_odd_name(formula):
            return "\n".join("    " + line for line in self.plain.block(block))
        if block.condition is not None:
            formula += f"\n\\qquad ({self.maths(block.condition).replace('\n', ' ')})"
        lines = filled(formula, self.room, width) if isinstance(block, Equation) else [formula]
        if len(lines) > 1:
            lines = ["\\begin{aligned}\n& " + " \\cr\n& \\quad ".join(lines) + "\n\\end{aligned}"]
        return f"$$\n{_for_markdown(lines[0])}\n$$"


def _has_odd_name(tex: str) -> bool:
    return re.search(r"\\text\{(?![^\W_]+(?:[ .-][^\W_]+)*\})", tex) is not None


def _for_markdown(tex: str) -> str:
    """Respell the marks that Markdown would read before the maths does."""
    spellings = {"<": r"\lt ", ">": r"\gt ", "}_": "} _ ", r"\allowbreak ": "", r"\%": "％"}
    for mark, spelling in spellings.items():
        tex = tex.replace(mark, spelling)
    return tex.replace("％$", "$%").replace("％", r"\%")


def as_markdown(report: Report, digits: int | None = None) -> str:
    """Return the report as Markdown."""
    writer = MarkdownWriter(report, digits)
    title = [f"### {writer.prose(report.title)}"] if report.title else []
    return "\n\n".join([*title, *map(writer.block, report.blocks)]) + "\n"
