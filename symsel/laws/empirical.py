"""The empirical law of a data set: each row has probability 1/n."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Self

from flint import fmpq_mat
from sympy import Expr, ImmutableMatrix, Symbol

from symsel.algebra.monomials import Monomial, times
from symsel.algebra.ratio import Ratio
from symsel.algebra.ring import Ring
from symsel.algebra.values import items
from symsel.errors import SymselError
from symsel.laws.law import Law, Names, variable_names
from symsel.laws.moments import Moments, Parts
from symsel.regression.data import Data, read
from symsel.render.report import Figure, Paragraph, Prose, Report, Table


class Empirical(Law):
    """The law of a row drawn from ``data``: a file, a data frame, a dict of columns, or rows.

    A sample's conditional means are no polynomials. Given x_I, this law answers as equation (12)
    does, with the least-squares polynomial in x_I of the same degree.

    >>> Empirical({"a": [1, 2, 6]}).variance("a")
    14/3
    """

    def __init__(self, data: Any, *, names: Names | None = None, **reading: Any) -> None:
        if isinstance(data, list | tuple) or type(data).__name__.endswith(("ndarray", "Matrix")):
            data = _columns([items(row) for row in items(data)], names)
        self.data = read(data, **reading)
        self.names = variable_names(
            self.data.names if names is None else names, len(self.data.names)
        )

    @property
    def mean(self) -> ImmutableMatrix:
        return ImmutableMatrix(list(map(self.expect, self.variables)))

    @property
    def cov(self) -> ImmutableMatrix:
        """The covariance, with the divisor n."""
        x = self.variables
        return ImmutableMatrix([[self.covariance(a, b) for b in x] for a in x])

    def gram(self, terms: Sequence[Monomial]) -> fmpq_mat:
        return self.data.gram(terms) / self.data.n

    def parameters(self, used: Collection[int]) -> list[Expr]:
        return []

    def _moments(self, ring: Ring, used: Collection[int]) -> Moments:
        return _SampleMoments(ring, self.variables, self.data)

    def _substituted(self, values: Mapping[Symbol, Expr]) -> Self:
        return self

    @property
    def caption(self) -> Prose:
        return t"$x$ has the empirical law of {self.data.n:,} rows."

    def report(self) -> Report:
        rows = [(x.name, self.expect(x), self.variance(x)) for x in self.variables]
        table = Table(
            ["variable", "mean", "variance"], [(x, Figure(m), Figure(v)) for x, m, v in rows]
        )
        data = {"n": self.data.n, "names": self.names, "mean": [row[1] for row in rows]}
        return Report("The law of x", [Paragraph(self.caption), table], data, self.data.notes)


def _columns(rows: list[list[Any]], names: Names | None) -> dict[str, Sequence[Any]]:
    if len({len(row) for row in rows}) != 1:
        raise SymselError("the data need at least one row, and all rows the same length")
    return dict(zip(variable_names(names, len(rows[0])), zip(*rows, strict=True), strict=True))


class _SampleMoments(Moments):
    def __init__(self, ring: Ring, x: Sequence[Symbol], data: Data) -> None:
        super().__init__(ring, x)
        self.data = data

    def raw(self, eta: Monomial) -> Parts:
        if eta not in self._totals:
            half = tuple(k // 2 for k in eta)
            self.matrix([half], [tuple(map(int.__sub__, eta, half))])
        return [self._totals[eta]]

    def matrix(self, rows: Sequence[Monomial], columns: Sequence[Monomial]) -> list[list[Ratio]]:
        """One pass over the data gives every moment of the block."""
        if any(times(a, b) not in self._totals for a in rows for b in columns):
            terms = list({*rows, *columns})
            for a, row in zip(terms, (self.data.gram(terms) / self.data.n).tolist(), strict=True):
                for b, moment in zip(terms, row, strict=True):
                    self._totals[times(a, b)] = self.ring.constant(moment)
        return super().matrix(rows, columns)

    def written(self, rows: Sequence[Monomial], columns: Sequence[Monomial]) -> ImmutableMatrix:
        return self.ring.matrix(self.matrix(rows, columns), len(columns))
