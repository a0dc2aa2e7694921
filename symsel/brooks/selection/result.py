"""The result of ``select``."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from flint import fmpq_mpoly_ctx
lazy from sympy import Add, Expr, Mul, Rational

from symsel.algebra.numbers import checked_digits, rational
from symsel.brooks.selection.findings import SHOWN, Comparison, Findings, Row, Step
from symsel.brooks.selection.losses import Subset
from symsel.regression.data import read_columns
from symsel.regression.names import find, several
from symsel.render.report import Report
from symsel.render.result import Result
from symsel.render.symbols import variable
lazy from symsel.brooks.selection.plot import plot
lazy from symsel.brooks.selection.report import report

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class Selection(Result):
    """Which variables to observe. Every number is an exact SymPy rational."""

    n: int | None
    dropped_rows: int
    response: str | None
    variables: list[str]
    forced: list[str]
    degree: int
    by: str
    coefficients: dict[str, Rational]  # E(θ), by term
    rss: Rational | None
    subsets: list[Row]  # best total first
    best: list[str]
    ties: list[list[str]]  # the other subsets with exactly the best total
    more_ties: bool  # than are listed
    cost_path: list[Step] | None  # when there are no costs
    complete: bool  # False if the search ran out of time
    gap: Rational  # the most by which the best total, or that of a size, can be too high
    comparison: Comparison | None
    notes: list[str]
    top: int
    findings: Findings = field(compare=False)
    predictions: list[Rational | None] | None = None
    digits: int = field(default=SHOWN, compare=False)

    @cached_property
    def predictor(self) -> Expr:
        """The best subset's predictor of the response, a polynomial in the kept variables."""
        return self.predictor_from(self.best)

    def subset(self, keep: Iterable[str]) -> Row:
        """Return the figures of any subset, listed or not."""
        return self.findings.row(self._positions(keep))

    def predictor_from(self, keep: Iterable[str]) -> Expr:
        """Return the best predictor from any subset, under the law that ``by`` stands for."""
        x = list(map(variable, self.variables))
        return Add(
            *(
                Mul(rational(value), *(x[i] ** power for i, power in enumerate(term) if power))
                for term, value in self.findings.loss.predictor(self._positions(keep)).items()
            )
        )

    def predict(
        self,
        rows: Any,
        *,
        keep: Iterable[str] | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
        sheet: str | int | None = None,
    ) -> list[Rational | None]:
        """Predict the response for each of some new ``rows``: a path, a data frame or a dict.

        They need only the columns of the best subset, or of ``keep``. A row that lacks a value of
        one of those gets None.
        """
        kept = self._positions(self.best if keep is None else keep)
        names = self.findings.named(kept)
        values = read_columns(rows, names, decimal=decimal, encoding=encoding, sheet=sheet)
        terms = self.findings.loss.predictor(kept).items()
        ring = fmpq_mpoly_ctx.get(("x", len(kept)))
        predictor = ring.from_dict({tuple(term[i] for i in kept): value for term, value in terms})
        return [None if row is None else rational(predictor(*row)) for row in values]

    def report(self) -> Report:
        return report(self)

    def render(
        self, format: str = "text", *, digits: int | None = None, standalone: bool = False
    ) -> str:
        return Result.render(self.showing(digits), format, digits=digits, standalone=standalone)

    def showing(self, digits: int | None) -> Self:
        """Return the same result, with a report that is good for so many digits."""
        return self if digits is None else replace(self, digits=checked_digits(digits))

    def plot(self) -> Figure:
        """Draw the loss against the subset, and what the costs make of it."""
        return plot(self)

    def _positions(self, keep: Iterable[str]) -> Subset:
        names = self.variables
        return tuple(sorted({names.index(find(name, names, "variable")) for name in several(keep)}))
