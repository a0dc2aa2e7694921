"""What the rules need to know of X: its number of rows, and C = (XᵀX)⁻¹."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Any, Self

from flint import arb_mat, ctx, fmpq, fmpq_mat, fmpz, nmod_mat
lazy import numpy as np
lazy from numpy.typing import NDArray

from symsel.algebra.monomials import monomials
from symsel.algebra.numbers import exact
from symsel.errors import SymselError, whole_number
from symsel.gupta_huang.setting import checked_size, shortest
from symsel.progress import progress
from symsel.regression.data import read
lazy from symsel.gupta_huang.law import SumsOfSquares

MAX_VARIABLES = 300  # the exact C_ii take time like k⁴
MAX_LAW_VARIABLES = 100  # and all of C takes ten times as long


@dataclass(frozen=True, eq=False)
class Design:
    """A design of ``n`` rows, with an intercept.

    ``scatter`` holds the sums of squares and products about the means. Its inverse is C, without
    the intercept's row and column.

    >>> Design.of({"a": [1, 2, 3, 4], "b": [0, 1, 0, 1]})
    Design(n=4, names=('a', 'b'))
    """

    n: int
    names: tuple[str, ...]
    scatter: fmpq_mat = field(repr=False)

    @classmethod
    def of(cls, source: Any, **options: Any) -> Self:
        """Return the design of a table: a path, a data frame or a dict of columns.

        ``response=`` leaves a column out, and ``use=`` names the variables.
        """
        data = read(source, **options)
        _, k = checked_shape(data.n, len(data.names))
        design = cls.from_gram(data.n, data.names, data.gram(monomials(k, 1)))
        if not design.scatter.det():
            raise SymselError(
                "one variable is a linear function of the others; choose among them with use="
            )
        return design

    @classmethod
    def from_gram(cls, n: int, names: tuple[str, ...], gram: fmpq_mat) -> Self:
        """Return the design with this XᵀX, whose first row and column are the intercept's."""
        (_, *totals), *rows = gram.tolist()
        sums, products = fmpq_mat([totals]), fmpq_mat([row[1:] for row in rows])
        return cls(n, names, products - sums.transpose() * sums / n)

    @classmethod
    def orthogonal(cls, *, n: int, k: int) -> Self:
        """Return a design of ``k`` uncorrelated variables, each with unit sum of squares."""
        return cls.equicorrelated(n=n, k=k, r=0)

    @classmethod
    def equicorrelated(cls, *, n: int, k: int, r: Any) -> Self:
        """Return a design whose estimates β̂_i have variance σ², and correlation ``r``."""
        (n, k), r = checked_shape(n, k), exact(r, "the correlation")
        if abs(r) >= 1 or 1 + (k - 1) * r <= 0:
            raise SymselError(
                f"{k} estimates cannot all have the correlation {shortest(r)}: "
                "it must lie strictly between −1/(k − 1) and 1"
            )
        shared = r / (1 + (k - 1) * r)
        scatter = fmpq_mat([[int(i == j) - shared for j in range(k)] for i in range(k)]) / (1 - r)
        return cls(n, tuple(f"x{i + 1}" for i in range(k)), scatter)

    @property
    def k(self) -> int:
        return len(self.names)

    @cached_property
    def diagonal(self) -> list[fmpq]:
        """The exact C_ii, from their cofactors modulo primes: all of C would cost far more."""
        A, denominator = self.scatter.numer_denom()
        det, bound = A.det(), math.prod(A[i, i] for i in range(self.k))  # Hadamard's
        cofactors, modulus = [fmpz(0)] * self.k, 1
        primes = (p for p in count(2**61 - 1, -2) if fmpz(p).is_prime() and det % p)
        with progress("drop-one models", bound.bit_length()) as advance:
            while modulus <= bound:
                p = next(primes)
                inverse, residue, lift = nmod_mat(A, p).inv(), det % p, pow(modulus, -1, p)
                for i, known in enumerate(cofactors):
                    cofactors[i] += (int(inverse[i, i]) * residue - known) * lift % p * modulus
                modulus *= p
                advance(p.bit_length())
        return [fmpq(cofactor * denominator, det) for cofactor in cofactors]

    @cached_property
    def K(self) -> NDArray[np.float64]:
        """The correlations r_ij of the estimates, as floats that are right for any collinearity."""
        each, bits = range(self.k), 128
        while True:
            with ctx.workprec(bits):
                C = arb_mat(self.scatter).inv(nonstop=True)
                sd = [C[i, i].sqrt() for i in each]
                K = [[C[i, j] / (sd[i] * sd[j]) for j in each] for i in each]
            if all(r.is_finite() and r.rad() < 1e-17 for row in K for r in row):
                return np.array(K, dtype=float)
            bits *= 2

    @cached_property
    def root(self) -> NDArray[np.float64]:
        """A matrix L with LLᵀ = K, which exists however collinear the design is."""
        values, vectors = np.linalg.eigh(self.K)
        return np.asarray(vectors * np.sqrt(values.clip(0)))

    def law(self, *, beta: Any = None, variance: Any = 1) -> SumsOfSquares:
        """Return the exact law of the SS_i/σ², given the slopes β₁ … β_k (0 by default) and σ²."""
        whole_number(self.k, "the number of variables of a law", least=1, most=MAX_LAW_VARIABLES)
        return SumsOfSquares.of(self.n, self.scatter.inv(), beta, variance)


def checked_shape(n: object, k: object) -> tuple[int, int]:
    """Return N and k, if a design can have them."""
    return checked_size(n, whole_number(k, "the number of variables", least=1, most=MAX_VARIABLES))
