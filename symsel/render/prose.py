"""Prose and table cells in one format: the walk through a template that all formats share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from fractions import Fraction
from string.templatelib import Interpolation, Template
from typing import Any

from symsel.algebra.numbers import decimal, exact
from symsel.render.formula import Printer
from symsel.render.report import Cell, Figure, Report, Table

ABSENT = "—"


def figure_text(figure: Figure, digits: int) -> str:
    """Return a figure as a decimal, with no more digits than it supports."""
    return decimal(figure.value, min(digits, figure.most or digits))


def is_formula(value: Any) -> bool:
    """Is this a SymPy object with symbols in it?"""
    return not getattr(value, "is_number", True)


def numeric_columns(table: Table) -> list[bool]:
    """Tell for each column whether it holds only counts, figures and gaps."""

    def numeric(cell: Cell) -> bool:
        if isinstance(cell, Template):
            return not "".join(cell.strings) and all(i.format_spec for i in cell.interpolations)
        return isinstance(cell, int | Figure) or (isinstance(cell, str) and cell in ("", ABSENT))

    return [all(numeric(row[j]) for row in table.rows) for j in range(len(table.header))]


class Writer(ABC):
    """Writes the prose of one report. A subclass supplies the marks of one format."""

    printer: type[Printer]

    def __init__(self, report: Report, digits: int | None) -> None:
        self.digits = digits or report.digits
        self.formula = self.printer(report.names)
        self.rounded = self.printer(report.names, self.digits)

    @abstractmethod
    def words(self, text: str) -> str:
        """Return ``text`` so that it stays text."""

    def notation(self, text: str) -> str:
        """Return our own notation, as part of a formula."""
        return text

    def name(self, text: str) -> str:
        """Return a user's text, as part of a formula."""
        return self.words(text)

    def math(self, formula: str) -> str:
        """Return a formula, as part of a sentence."""
        return formula

    def prose(self, cell: Cell) -> str:
        """Return a cell as running text."""
        done: list[str] = []
        formula: list[str] | None = None
        for part in _flattened(cell):
            if isinstance(part, Interpolation):
                if formula is None:
                    done.append(self._alone(part))
                else:
                    formula.append(self._within(part))
                continue
            for k, piece in enumerate(part.split("$")):
                if k and formula is None:
                    formula = []
                elif k and formula is not None:
                    done.append(self.math("".join(formula)))
                    formula = None
                if formula is None:
                    done.append(self.words(piece))
                else:
                    formula.append(self.notation(piece))
        return "".join(done)

    def maths(self, cell: Cell) -> str:
        """Return a cell that is all notation, as a bare formula."""
        return "".join(
            self.notation(part.replace("$", "")) if isinstance(part, str) else self._within(part)
            for part in _flattened(cell)
        )

    def _alone(self, part: Interpolation[Any]) -> str:
        value = part.value.value if isinstance(part.value, Figure) else part.value
        if value is None or isinstance(value, str):
            return self.words(ABSENT if value is None else value)
        text = self._within(part)
        return text if text.replace(".", "").isdigit() and len(text) < 20 else self.math(text)

    def _within(self, part: Interpolation[Any]) -> str:
        value, spec = part.value, part.format_spec
        if isinstance(value, str):
            return self.name(value)
        if spec.endswith("g"):
            digits = int(spec.strip("+.g") or self.digits)
            sign = "+" if spec.startswith("+") and value > 0 else ""
            return sign + self._decimal(decimal(value, digits))
        if isinstance(value, int) and not spec.endswith(("f", "%")):
            return self.notation(format(value, spec))
        if spec:
            return self._decimal(format(_fraction(value), spec))
        if isinstance(value, Figure):
            if value.value is None:
                return self.name(ABSENT)
            if is_formula(value.value):
                return self.rounded(value.value)
            return self._decimal(figure_text(value, self.digits))
        if hasattr(value, "free_symbols"):
            return self.formula(value)
        return self._decimal(decimal(value, self.digits))

    def _decimal(self, text: str) -> str:
        sign = self.formula.minus if text.startswith("-") else ""
        return sign + self.formula.number(text.removeprefix("-"))


def _fraction(value: Any) -> Fraction:
    number = exact(value)
    return Fraction(int(number.p), int(number.q))


def _flattened(cell: Cell) -> Iterator[str | Interpolation[Any]]:
    for part in cell if isinstance(cell, Template) else t"{cell}":
        if isinstance(part, Interpolation) and isinstance(part.value, Template):
            yield from _flattened(part.value)
        else:
            yield part


def filled(formula: str, room: float, width: Callable[[str], float] = len) -> list[str]:
    """Break a printed formula into lines of at most ``room``, at the places where it may break."""
    lines: list[list[str]] = [[]]
    used = 0.0
    for piece in formula.split("\n"):
        size = width(piece) + 1
        if lines[-1] and used + size > room:
            lines.append([])
            used = 0
        lines[-1].append(piece)
        used += size
    return [" ".join(line) for line in lines]
