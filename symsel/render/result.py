"""The base class of results: one report gives every format."""

import os
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path

from symsel.algebra.numbers import checked_digits
from symsel.errors import SymselError
from symsel.render.report import Paragraph, Report
lazy from symsel.render.code import as_code
lazy from symsel.render.data import as_json
lazy from symsel.render.files import write
lazy from symsel.render.latex import as_latex
lazy from symsel.render.markdown import as_markdown
lazy from symsel.render.plot import image
lazy from symsel.render.summary import summary
lazy from symsel.render.text import as_text

FORMATS = {
    ".txt": "text",
    ".json": "json",
    ".tex": "latex",
    ".md": "markdown",
    ".py": "python",
    ".r": "r",
    ".c": "c",
}
PICTURES = (".png", ".svg", ".pdf")


def render(
    report: Report,
    format: str = "text",
    *,
    digits: int | None = None,
    standalone: bool = False,
    unicode: bool = True,
) -> str:
    """Return a report in one of the ``FORMATS``."""
    if digits is not None:
        digits = checked_digits(digits)
    if standalone and format != "latex":
        raise SymselError(f"a standalone document needs the format latex, not {format}")
    match format:
        case "text":
            return as_text(report, digits, unicode=unicode)
        case "json":
            return as_json(report, digits)
        case "latex":
            return as_latex(report, digits, standalone=standalone)
        case "markdown":
            return as_markdown(report, digits)
        case "python" | "r" | "c":
            return as_code(report, format, digits)
    raise SymselError(f"there is no format {format!r}: choose from {', '.join(FORMATS.values())}")


class Result(ABC):
    """Something that shows itself in a terminal and in Jupyter, and renders to any format."""

    @abstractmethod
    def report(self) -> Report:
        """Return what the result says, in no particular format."""

    def render(
        self, format: str = "text", *, digits: int | None = None, standalone: bool = False
    ) -> str:
        """Return the result as text, json, latex or markdown, or as python, r or c functions."""
        return render(self._with_notes(), format, digits=digits, standalone=standalone)

    def save(
        self, path: str | os.PathLike[str], *, digits: int | None = None, standalone: bool = False
    ) -> None:
        """Write the result in the format that the file's ending names; PNG, SVG and PDF draw it."""
        ending = Path(path).suffix.lower()
        if ending in PICTURES and hasattr(self, "plot"):
            write(path, image(self.plot(), ending[1:]))
        elif ending in FORMATS:
            write(path, self.render(FORMATS[ending], digits=digits, standalone=standalone).encode())
        else:
            endings = ", ".join([*FORMATS, *PICTURES] if hasattr(self, "plot") else FORMATS)
            raise SymselError(
                f"cannot tell a format from {os.fspath(path)}: end it in one of {endings}"
            )

    def _with_notes(self) -> Report:
        report = self.report()
        return replace(report, blocks=[*report.blocks, *map(Paragraph, report.notes)])

    def __str__(self) -> str:
        return self.render().rstrip()

    def __repr__(self) -> str:
        return render(self._glance()).rstrip()

    def _repr_markdown_(self) -> str:
        return render(self._glance(), "markdown")

    def _glance(self) -> Report:
        """Return what a prompt or a notebook shows, which must be short and must not fail."""
        try:
            return summary(self._with_notes())
        except SymselError as error:
            return Report(type(self).__name__, [Paragraph(f"Not all can be shown: {error}.")], {})


@dataclass(frozen=True, repr=False)
class Document(Result):
    """A result that is nothing but its report, as a table of formulas is."""

    content: Report

    def report(self) -> Report:
        return self.content
