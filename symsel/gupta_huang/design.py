"""What the rules need to know of X: its number of rows, and C = (XᵀX)⁻¹."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from flint import fmpq, fmpq_mat
lazy import numpy as np
lazy from numpy.typing import NDArray

from symsel.algebra.monomials import monomials
from symsel.algebra.numbers import exact
from symsel.errors import SymselError, whole_number
from symsel.gupta_huang.setting import checked_size, shortest
from symsel.regression.data import read
lazy from symsel.gupta_huang.law import SumsOfSquares

MAX_VARIABLES = 300  # the exact inverse of XᵀX takes time like k⁴


@dataclass(frozen=True, eq=False)
class Design:
    """A design of ``n`` rows, with an intercept. ``C`` lacks the intercept's row and column.

    >>> Design.of({"a": [1, 2, 3, 4], "b": [0, 1, 0, 1]})
    Design(n=4, names=('a', 'b'))
    """

    n: int
    names: tuple[str, ...]
    C: fmpq_mat = field(repr=False)

    @classmethod
    def of(cls, source: Any, **options: Any) -> Self:
        """Return the design of a table: a path, a data frame or a dict of columns.

        ``response=`` leaves a column out, and ``use=`` names the variables.
        """
        data = read(source, **options)
        checked_shape(data.n, len(data.names))
        return cls.from_gram(data.n, data.names, data.gram(monomials(len(data.names), 1)))

    @classmethod
    def from_gram(cls, n: int, names: tuple[str, ...], gram: fmpq_mat) -> Self:
        """Return the design with this XᵀX, whose first row and column are the intercept's."""
        try:
            inverse = gram.inv()
        except ZeroDivisionError:
            raise SymselError(
                "one variable is a linear function of the others; choose among them with use="
            ) from None
        return cls(n, names, fmpq_mat([row[1:] for row in inverse.tolist()[1:]]))

    @classmethod
    def orthogonal(cls, *, n: int, k: int) -> Self:
        """Return a design of ``k`` uncorrelated variables, each with unit sum of squares."""
        return cls.equicorrelated(n=n, k=k, r=0)

    @classmethod
    def equicorrelated(cls, *, n: int, k: int, r: Any) -> Self:
        """Return a design whose estimates β̂_i have variance σ², and correlation ``r``."""
        (n, k), r = checked_shape(n, k), exact(r, "the correlation")
        if r >= 1 or 1 + (k - 1) * r <= 0:
            raise SymselError(
                f"{k} estimates cannot all have the correlation {shortest(r)}: "
                "it must lie strictly between −1/(k − 1) and 1"
            )
        C = fmpq_mat([[1 if i == j else r for j in range(k)] for i in range(k)])
        return cls(n, tuple(f"x{i + 1}" for i in range(k)), C)

    @property
    def k(self) -> int:
        return len(self.names)

    @cached_property
    def K(self) -> NDArray[np.float64]:
        """The correlations r_ij of the estimates, as floats."""
        C = self.C.tolist()

        def correlation(i: int, j: int) -> float:
            square: fmpq = C[i][j] ** 2 / (C[i][i] * C[j][j])
            return float(np.sqrt(float(square))) * (-1 if C[i][j] < 0 else 1)

        lower = np.zeros((self.k, self.k))
        for i in range(self.k):
            lower[i, :i] = [correlation(i, j) for j in range(i)]
        return lower + lower.T + np.eye(self.k)

    @cached_property
    def root(self) -> NDArray[np.float64]:
        """A matrix L with LLᵀ = K, which exists however collinear the design is."""
        values, vectors = np.linalg.eigh(self.K)
        return np.asarray(vectors * np.sqrt(values.clip(0)))

    def law(self, *, beta: Any = None, variance: Any = 1) -> SumsOfSquares:
        """Return the exact law of the SS_i/σ², given the slopes β₁ … β_k (0 by default) and σ²."""
        return SumsOfSquares.of(self.n, self.C, beta, variance)


def checked_shape(n: object, k: object) -> tuple[int, int]:
    """Return N and k, if a design can have them."""
    return checked_size(n, whole_number(k, "the number of variables", least=1, most=MAX_VARIABLES))
