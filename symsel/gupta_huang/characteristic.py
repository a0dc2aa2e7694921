"""The joint characteristic function of the S_i, on the right branch of the square root.

With D = diag(t), it is (1 − 2iΣt)^(−m/2) · det(I − 2iKD)^(−1/2) · exp(i·μᵀD(I − 2iKD)⁻¹μ). From
k = 3 on, the principal root of that determinant can have the wrong sign. The determinant is the
product of the ratios Δ_j/Δ_(j−1) of its leading minors. Each ratio is 1 − 2i·t_j·v with Re v > 0,
which never meets the negative axis, so the product of their principal roots is right.
"""

from collections.abc import Sequence
from itertools import pairwise

from flint import fmpq_mpoly
from sympy import Dummy, Expr, I, Mul, Pow, Rational, exp

from symsel.algebra.ratio import Ratio
from symsel.algebra.ring import Ring
from symsel.errors import TooLarge
lazy from symsel.gupta_huang.law import SumsOfSquares

MAX_VARIABLES = 15
MAX_SYMBOLIC_VARIABLES = 6  # a determinant in t has 2ᵏ coefficients


def characteristic_function(law: SumsOfSquares, t: Sequence[Expr]) -> Expr:
    """Return E exp(i Σ t_j S_j)."""
    numeric = all(value.is_Rational for value in (*t, *law.C, *law.beta))
    if law.k > (MAX_VARIABLES if numeric else MAX_SYMBOLIC_VARIABLES):
        raise TooLarge(
            f"the characteristic function is limited to {MAX_SYMBOLIC_VARIABLES} variables, "
            f"or {MAX_VARIABLES} when t and β are rational numbers"
        )
    # Stand-ins keep every entry a polynomial, whatever t and β are.
    names = {value: value if value.is_Atom else Dummy() for value in (*t, *law.beta)}
    beta, each = [names[b] for b in law.beta], range(law.k)
    D = [I * names[t[j]] / law.C[j, j] for j in each]
    bordered = [[*(int(i == j) - 2 * law.C[i, j] * D[j] for j in each), beta[i]] for i in each]
    bordered.append([*(-beta[j] * D[j] for j in each), Rational(0)])

    ring = Ring(entry for row in bordered for entry in row)
    back = {name: value for value, name in names.items() if name is not value}
    *minors, above = (
        ring.expression(Ratio(ring, minor, {})).xreplace(back)
        for minor in _leading_minors(ring, [[ring(e).poly for e in row] for row in bordered])
    )
    # Left to itself, SymPy would spend minutes looking for squares among these large numbers.
    factors = [
        Pow(1 - 2 * I * sum(t), -law.m / 2),
        *(Pow(b / a, Rational(-1, 2), evaluate=False) for a, b in pairwise([1, *minors]) if a != b),
    ]
    if above:
        factors.append(exp(above / minors[-1] / law.variance, evaluate=False))
    return Mul(*factors, evaluate=law.k == 1)


def _leading_minors(ring: Ring, rows: list[list[fmpq_mpoly]]) -> list[fmpq_mpoly]:
    """Return the leading principal minors, which are the pivots of Bareiss's elimination."""
    minors = [ring.constant(1).poly]
    while rows:
        (pivot, *top), *rest = rows
        rows = [
            [
                (ring.times(pivot, entry) - ring.times(first, upper)) / minors[-1]
                for entry, upper in zip(row, top, strict=True)
            ]
            for first, *row in rest
        ]
        minors.append(pivot)
    return minors[1:]
