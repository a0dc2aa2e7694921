"""What a result says about itself, in no particular format.

Prose is a ``str``, which always stays text, or a template string. The literal part of a template
is ours, and holds notation between dollar signs: ``t"$B_JI$ needs $ν + s > ξ$"``. What is put
into a template is set by its type:

==========================  ===========================================================
``str``                     text, escaped: this is how a user's names go in
``int``                     a count
a SymPy object              a formula
a template                  itself
``Figure(x)`` or ``{x:g}``  a decimal with the digits that the reader asked for
``{x:.3g}``                 three significant digits, whatever was asked for
``{x:+.2%}``, ``{x:.2f}``   as in an f-string, from the exact value
==========================  ===========================================================
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string.templatelib import Template
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sympy import Basic, Expr


@dataclass(frozen=True, slots=True)
class Figure:
    """A number to show as a decimal, with ``most`` digits at most. ``None`` does not exist.

    The figure of a formula is that formula with decimal coefficients.
    """

    value: Any
    most: int | None = None


@dataclass(frozen=True, slots=True)
class Formula:
    """In a report's ``data``: an expression to give as a formula, even when it is a number."""

    value: Basic


type Prose = str | Template
type Cell = Prose | int | Figure | Basic


@dataclass(frozen=True, slots=True)
class Heading:
    text: Prose


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: Prose


@dataclass(frozen=True, slots=True)
class Equation:
    """``left = right``, where ``left`` is all notation. With a ``name``, it is also a function."""

    left: Template
    right: Expr | Figure | Template
    condition: Basic | None = None
    name: str | None = None


@dataclass(frozen=True, slots=True)
class Grid:
    """A matrix whose rows and columns have labels. With a ``name``, it is also a function."""

    left: Template
    rows: Sequence[Expr]
    columns: Sequence[Expr]
    entries: Sequence[Sequence[Expr]]
    condition: Basic | None = None
    name: str | None = None

    def as_list(self) -> list[Equation | Paragraph]:
        """Return the matrix entry by entry, as it is shown when it is too wide for the page."""
        n, entries = len(self.rows), self.entries
        symmetric = list(self.rows) == list(self.columns) and all(
            entries[i][j] == entries[j][i] for i in range(n) for j in range(i)
        )
        listed = [
            Equation(t"{self.left}[{row}, {column}]", entries[i][j])
            for i, row in enumerate(self.rows)
            for j, column in enumerate(self.columns)
            if entries[i][j] != 0 and (i <= j or not symmetric)
        ]
        remarks = t"The entries of ${self.left}$, by row and column"
        remarks += t"." if self.condition is None else t", for {self.condition}."
        if symmetric and n > 1:
            remarks += t" It is symmetric, so each is given once."
        if any(entry == 0 for row in entries for entry in row):
            remarks += t" Those not listed are 0."
        return [Paragraph(remarks), *listed]


@dataclass(frozen=True, slots=True)
class Lookup:
    """A table as a function: each row gives the values of ``arguments``, and then the result."""

    name: str
    arguments: Sequence[str]
    rows: Sequence[Sequence[int | Figure]]


@dataclass(frozen=True, slots=True)
class Table:
    """Columns of counts and figures are set to the right, and the others to the left."""

    header: Sequence[Prose]
    rows: Sequence[Sequence[Cell]]
    lookup: Lookup | None = None


type Block = Heading | Paragraph | Equation | Grid | Table


@dataclass(frozen=True, slots=True)
class Report:
    """A result for people, in ``blocks``, and for programs, in ``data``.

    ``data`` becomes the JSON: an ``int`` stays a count, any other number becomes a decimal
    string, prose becomes plain text, and an expression becomes a string in SymPy's syntax.
    ``notes`` say what was done to the input; the command line sends them to standard error.
    ``digits`` is how many digits a person is shown by default. ``names`` are a user's names for
    variables: in formulas they read as typed, so that a column "gamma" does not become γ.
    """

    title: Prose
    blocks: Sequence[Block]
    data: Mapping[str, Any]
    notes: Sequence[str] = ()
    digits: int = 6
    names: Sequence[str] = ()


def joined(cells: Sequence[Cell], space: Template = t" ") -> Template:
    """Return ``a, b, c``."""
    parts = (
        part for k, cell in enumerate(cells) for part in (t",{space}{cell}" if k else t"{cell}")
    )
    return Template(*parts)
