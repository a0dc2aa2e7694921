"""Criterion (8) in closed form, for a Student law, degree 2 and any number of variables.

Write θᵀφ = θ₀ + bᵀ(x − μ) + (x − μ)ᵀA(x − μ) with A symmetric. Let s variables be kept, and put
P = Σ − Σ_·I Σ_II⁻¹ Σ_I· and k = (ν − 2)/(ν − 4). Then, for ν > 4,

    Q(I) = bᵀPb + 2k [2 tr(AΣAP) − tr(APAP) + tr(AP)²/(ν + s − 2)].
"""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any, Self

from flint import fmpq, fmpq_mat, fmpz_mat
lazy import numpy as np
lazy import sympy

from symsel.algebra.monomials import Monomial
from symsel.algebra.numbers import exact, rational
from symsel.errors import SymselError


def _criterion(
    b: Any, A: Any, G: Any, P: Any, s: Any, nu: Any, trace: Callable[[Any, Any], Any]
) -> Any:
    """Return Q(I), with G = AΣA, in either library: ``trace`` is that of a product.

    The normal law has ν = None.
    """
    AP = A * P
    square = 2 * trace(G, P) - trace(AP, AP)
    if nu is not None:
        square = (nu - 2) / (nu - 4) * (square + trace(A, P) ** 2 / (nu + s - 2))
    return trace(b.transpose() * P, b) + 2 * square


def closed_form(
    b: Any = None, A: Any = None, cov: Any = None, P: Any = None, *, df: Any = None, s: Any = None
) -> sympy.Expr:
    """Return Q(I) as a SymPy matrix formula. ``df`` is ν, and may be infinite.

    What is left out is a symbol: the matrices b, A, Sigma and P, of order r, and nu and s. With
    one variable and none kept, P is Σ, and the formula is S of Brooks's section 5:

    >>> b, a, v = sympy.symbols("b a v")
    >>> closed_form([b], [[a]], [[v]], [[v]], df=6, s=0)
    5*a**2*v**2 + b**2*v
    >>> closed_form(df=sympy.oo)
    Trace(b.T*P*b) + 4*Trace(A*Sigma*A*P) - 2*Trace((A*P)**2)
    """
    given = {"b": b, "A": A, "Sigma": cov, "P": P}
    known = {name: _matrix(value, name) for name, value in given.items() if value is not None}
    r = next((matrix.shape[0] for matrix in known.values()), sympy.Symbol("r"))
    for name in given:
        shape = (r, 1 if name == "b" else r)
        if known.setdefault(name, sympy.MatrixSymbol(name, *shape)).shape != shape:
            raise SymselError(f"{name} must be {shape[0]} × {shape[1]}")
        if name != "b" and not known[name].is_MatrixExpr and not known[name].is_symmetric():
            raise SymselError(f"{name} must be symmetric")
    nu = sympy.Symbol("nu") if df is None else _entry(df, "df")
    if (nu - 4).is_nonpositive:
        raise SymselError(f"the criterion of degree 2 needs ν > 4, and ν is {nu}")
    size = sympy.Symbol("s") if s is None else _entry(s, "s")
    b, A, cov, P = (known[name] for name in given)
    return _criterion(b, A, A * cov * A, P, size, None if nu == sympy.oo else nu, _sympy_trace)


def _entry(value: Any, what: str) -> sympy.Expr:
    if isinstance(value, sympy.Expr) and not value.is_Float:
        return value
    return sympy.oo if str(value) == "inf" else rational(exact(value, what))


def _matrix(value: Any, name: str) -> Any:
    if isinstance(value, sympy.MatrixExpr) and not isinstance(value, sympy.MatrixBase):
        return value
    rows = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(rows, list | tuple):
        raise SymselError(f"{name} must be a matrix or a list")
    rows = [row if isinstance(row, list | tuple) else [row] for row in rows]
    if len(set(map(len, rows))) != 1:
        raise SymselError(f"the rows of {name} must have one length")
    return sympy.Matrix([[_entry(x, f"an entry of {name}") for x in row] for row in rows])


def _sympy_trace(left: Any, right: Any) -> sympy.Expr:
    product = left * right
    return product.trace() if isinstance(product, sympy.MatrixBase) else sympy.Trace(product)


class Quadratic:
    """The closed form on exact numbers: a polynomial of degree 2, and a Student law of x.

    ``cov`` must be positive definite, and ``df`` above 4 or, for the normal law, None.

    >>> square = Quadratic({(2,): fmpq(1)}, fmpq_mat([[0]]), fmpq_mat([[1]]), None)
    >>> square.loss([]), square.predictor([])  # the variance and the mean of x²
    (2, {(0,): 1})
    """

    def __init__(
        self, theta: Mapping[Monomial, fmpq], mean: fmpq_mat, cov: fmpq_mat, df: fmpq | None
    ) -> None:
        self.r, self.mean, self.cov, self.df = cov.nrows(), mean, cov, df
        # θᵀφ = zᵀFz / scale with z = (1, x). Whole numbers spare most of the long gcds.
        F = fmpq_mat(self.r + 1, self.r + 1)
        for term, value in theta.items():
            i, j = _places(term)
            F[i, j] = F[j, i] = value if i == j else value / 2
        whole, self.scale = F.numer_denom()
        self.F, x = fmpq_mat(whole), range(1, self.r + 1)
        self.A = block(self.F, x, x)
        self.b = 2 * (block(self.F, x, [0]) + self.A * mean)

    @cached_property
    def G(self) -> fmpq_mat:
        return self.A * self.cov * self.A

    def stretched(self, factor: fmpq) -> Self:
        """Return the closed form for ``factor`` times the covariance."""
        other = copy(self)
        other.cov, other.G = self.cov * factor, self.G * factor
        return other

    def coefficients(self, terms: Sequence[Monomial]) -> list[fmpq]:
        """Return ``scale`` times θ, for ``terms`` in x − μ. The constant is never lost: it is 0."""
        return [
            self.A[i - 1, j - 1] * (1 if i == j else 2) if i else self.b[j - 1, 0] if j else fmpq(0)
            for i, j in map(_places, terms)
        ]

    def moments(self, terms: Sequence[Monomial]) -> fmpq_mat:
        """Return M for ``terms`` in x − μ. A fourth moment is k times the sum of its pairings."""
        k = fmpq(1) if self.df is None else (self.df - 2) / (self.df - 4)
        whole, d = self.cov.numer_denom()
        S = np.pad(np.array(whole.tolist(), object), (1, 0))  # d E(zzᵀ), with z = (1, x − μ)
        S[0, 0] = d
        i, j = np.array(list(map(_places, terms))).T
        M = np.outer(S[i, j], S[i, j]) + S[np.ix_(i, i)] * S[np.ix_(j, j)]
        M += S[np.ix_(i, j)] * S[np.ix_(j, i)]
        M[np.ix_(j == 0, j == 0)] = d * d
        M *= np.where(np.outer(i, i) > 0, np.array(int(k.p), object), int(k.q))
        return fmpq_mat(fmpz_mat(M.tolist())) / (d * d * k.q)

    def loss(self, kept: Sequence[int]) -> fmpq:
        """Return Q(I). P is 0 outside its block JJ, so the other matrices are cut down to that."""
        J = [j for j in range(self.r) if j not in kept]
        across = block(self.cov, kept, J)
        P = block(self.cov, J, J) - across.transpose() * block(self.cov, kept, kept).solve(across)
        b, A, G = block(self.b, J, [0]), block(self.A, J, J), block(self.G, J, J)
        return fmpq(_criterion(b, A, G, P, len(kept), self.df, _trace) / self.scale**2)

    def predictor(self, kept: Sequence[int]) -> dict[Monomial, fmpq]:
        """Return E(θᵀφ | x_I) = θᵀφ(m) + tr(AP) (ν − 2 + q)/(ν + s − 2), term by term.

        Here m = E(x | x_I), and q = dᵀΣ_II⁻¹d with d = x_I − μ_I. Both are written in (1, x_I).
        """
        s, every = len(kept), range(self.r)
        d = fmpq_mat(s, s + 1)
        for k, i in enumerate(kept):
            d[k, 0], d[k, k + 1] = -self.mean[i, 0], 1
        one = fmpq_mat(1, s + 1, [1] + [0] * s)
        inverse, across = block(self.cov, kept, kept).inv(), block(self.cov, every, kept)
        m = self.mean * one + across * inverse * d
        z = fmpq_mat(one.tolist() + m.tolist())
        spread = one.transpose() * one
        if self.df is not None:
            spread = ((self.df - 2) * spread + d.transpose() * inverse * d) / (self.df + s - 2)
        P = self.cov - across * inverse * across.transpose()
        F, places = z.transpose() * self.F * z + _trace(self.A, P) * spread, [-1, *kept]
        return {
            tuple((places[i], places[j]).count(k) for k in every): (
                F[i, j] * (1 if i == j else 2) / self.scale
            )
            for i, j in combinations_with_replacement(range(s + 1), 2)
        }


def _places(term: Monomial) -> tuple[int, int]:
    """Return the two entries of z = (1, x) whose product is ``term``."""
    *_, i, j = 0, 0, *(k for k, power in enumerate(term, 1) for _ in range(power))
    return i, j


def _trace(left: fmpq_mat, right: fmpq_mat) -> fmpq:
    row = fmpq_mat(1, left.nrows() * left.ncols(), left.entries())
    return (row * fmpq_mat(row.ncols(), 1, right.transpose().entries()))[0, 0]


def block(M: fmpq_mat | fmpz_mat, rows: Sequence[int], columns: Sequence[int]) -> fmpq_mat:
    """Return the part of ``M`` in some rows and columns."""
    return fmpq_mat(len(rows), len(columns), [M[i, j] for i in rows for j in columns])
