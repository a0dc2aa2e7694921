"""Where the search starts: H = M⁻¹ and θ in floating point, with a bound on what rounding can do.

The search uses the loss in the form Q(I) = θ_Jᵀ (H_JJ)⁻¹ θ_J, and gets it by Cholesky elimination
of the rows J. That is a sum of squares, so its error is relative, however small Q(I) is.

**The margin.** Scale M, of order u, to a diagonal near 1, and let ε be the unit roundoff. Then
‖M‖ ≤ u and ‖H‖ ≤ tr H, so a change of norm uε‖M‖ in M, or of norm uε tr H in H, moves every
θ_Jᵀ (H_JJ)⁻¹ θ_J by a share of at most about η = u² ε tr H. Each source of error is such a change
(Higham, Accuracy and Stability of Numerical Algorithms, chapters 8 and 10): rounding M and θ,
factoring M, inverting the factor, multiplying out H, and the eliminations on the way to a node,
whose backward error in H_ij is below uε √(H_ii H_jj). These add up to less than 8η, and the sums
in a node's bounds to less than 12η more. The margin is 64η.

When the margin would pass MAX_MARGIN, floats cannot steer, and the same code runs on decimals of
as many digits as it takes.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from typing import Any

import numpy as np
from flint import fmpq, fmpz, fmpz_mat
from numpy.typing import NDArray

from symsel.algebra.monomials import Monomial
from symsel.brooks.selection.losses import Loss

type Array = NDArray[Any]

MAX_MARGIN = 1e-3
FLOAT_DIGITS = 16


@dataclass(frozen=True)
class Root:
    """``matrix`` is [[0, θᵀ], [θ, H]] on ``terms``. Its losses are in ``unit``s, and below 1."""

    terms: list[Monomial]
    matrix: Array
    unit: fmpq
    margin: float
    context: Context  # of the arithmetic, when the entries are decimals


def root(loss: Loss, largest_cost: fmpq) -> Root | None:
    """Return the start of the search, in the least precision that is safe; None if singular."""
    integers, denominator = loss.moments().numer_denom()
    M, theta = _decorrelated(integers, loss.theta, loss.supports)
    rows = [k for k, variables in enumerate(loss.supports) if variables and M[k, k]]
    halves = [M[k, k].bit_length() // 2 for k in rows]
    scaled = [theta[k] * fmpq(2) ** half for k, half in zip(rows, halves, strict=True)]
    size = max([largest_cost * denominator, *(4 * (len(rows) * value) ** 2 for value in scaled)])
    shift = (size.p.bit_length() - size.q.bit_length()) // 2 + 1
    powers = np.array([1 << half for half in halves], object)
    digits = FLOAT_DIGITS
    while True:
        with localcontext(prec=digits, Emin=MIN_EMIN, Emax=MAX_EMAX) as context:
            H = _inverse(_rounded(M[np.ix_(rows, rows)], np.outer(powers, powers), digits))
            if H is not None and (margin := _margin(H, digits)) <= MAX_MARGIN:
                matrix = np.pad(H, (1, 0))
                edge = [value / fmpq(2) ** shift for value in scaled]
                above, below = np.array([[int(x.p), int(x.q)] for x in edge], object).T
                matrix[0, 1:] = matrix[1:, 0] = _rounded(above, below, digits)
                unit = fmpq(4) ** shift / denominator
                return Root([loss.terms[k] for k in rows], matrix, unit, margin, context)
        if digits == FLOAT_DIGITS and fmpz_mat(M[np.ix_(rows, rows)].tolist()).rank() < len(rows):
            return None
        digits *= 2


def _decorrelated(
    M: fmpz_mat, theta: Sequence[fmpq], supports: Sequence[frozenset[int]]
) -> tuple[Array, list[fmpq]]:
    """Replace each term by its residual on the earlier terms in its own variables, exactly.

    No span of a φ_I changes, so no loss does. It centres x, and x² stops looking like x. A term
    with no residual, as d² has none when d is 0 or 1, becomes a row of zeros.
    """
    basis: list[tuple[list[int], list[int]]] = []  # new term k = Σ weights · old terms at places
    alive: list[int] = []
    for k, own in enumerate(supports):
        lower = [i for i in alive if supports[i] <= own]
        inner = fmpz_mat(len(lower), len(lower), [M[i, j] for i in lower for j in lower])
        slopes, scale = inner.solve(fmpz_mat(len(lower), 1, [M[i, k] for i in lower])).numer_denom()
        places, weights = [*lower, k], [*(-int(slope) for slope in slopes.entries()), int(scale)]
        basis.append((places, weights))
        if sum(weight * M[i, k] for i, weight in zip(places, weights, strict=True)):
            alive.append(k)
    matrix = np.array(M.tolist(), object)
    for _ in "rows", "columns":
        matrix = np.array([np.array(list(map(fmpz, w))) @ matrix[at] for at, w in basis]).T
    new = list(theta)
    for (*lower, k), (*weights, last) in reversed(basis):
        new[k] /= last
        for i, weight in zip(lower, weights, strict=True):
            new[i] -= weight * new[k]
    return np.frompyfunc(int, 1, 1)(matrix), new


def _rounded(above: Array, below: Array, digits: int) -> Array:
    """Return the quotients of whole numbers, each rounded once."""
    if digits == FLOAT_DIGITS:
        return np.asarray(above / below, float)
    return np.asarray(np.frompyfunc(Decimal, 1, 1)(above) / below)


def _inverse(M: Array) -> Array | None:
    """Return M⁻¹ = L⁻ᵀ D⁻¹ L⁻¹ from M = LDLᵀ, or None if M is singular at this precision."""
    u = len(M)
    work = np.hstack([M, np.eye(u, dtype=M.dtype)])
    for k in range(u):
        if not work[k, k] > 0:
            return None
        live = slice(k + 1, u + k + 1)
        work[k + 1 :, live] -= np.outer(work[k, k + 1 : u] / work[k, k], work[k, live])
    return np.asarray(work[:, u:].T @ (work[:, u:] / work.diagonal()[:, None]))


def _margin(H: Array, digits: int) -> float:
    epsilon = 2.0**-53 if digits == FLOAT_DIGITS else Decimal(10) ** (1 - digits)
    margin = float(64 * len(H) ** 2 * epsilon * H.trace())
    return margin + 1e-13 * math.sqrt(len(H))  # the totals are floats at any precision
