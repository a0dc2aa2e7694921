"""A loss made fit for floating point: H = M⁻¹ and θ, with a bound on what rounding can do.

The search uses the loss in the form Q(I) = θ_Jᵀ (H_JJ)⁻¹ θ_J, and gets it by Cholesky elimination
of the rows J. That is a sum of squares, so its error is relative, however small Q(I) is.

**The margin.** Scale M, of order u, to a diagonal near 1, and let ε be the unit roundoff. Then
‖M‖ is about u at most and ‖H‖ ≤ tr H, so a change of norm uε‖M‖ in M, or of norm uε tr H in H,
moves every θ_Jᵀ (H_JJ)⁻¹ θ_J by a share of about η = u² ε tr H at most. Each source of error is
such a change: rounding M and θ, factoring M, inverting the factor, multiplying out H, and the
eliminations on the way to a node, whose backward error in H_ij is below uε √(H_ii H_jj). With a
diagonal between ½ and 2 these add up to less than 16η, and the sums in a node's bounds to less
than 24η more. The margin is 64η.

When the margin would pass MAX_MARGIN, floats cannot steer, and the same code runs on decimals of
as many digits as it takes.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat, fmpz, fmpz_mat
from numpy.typing import NDArray

from symsel.brooks.quadratic import block

type Array = NDArray[Any]

MAX_MARGIN = 1e-3
FLOAT_DIGITS = 16
TWO = fmpq(2)


@dataclass(frozen=True)
class Basis:
    """The same loss on better terms: Q(I) is ``unit`` times that of ``theta`` and S⁻¹ ``M`` S⁻¹.

    S is the diagonal of the powers 2^``halves``. ``rows`` are the terms that do not vanish.
    """

    rows: list[int]
    M: fmpz_mat
    halves: list[int]
    theta: list[fmpq]
    unit: fmpq
    scaled: Array  # S⁻¹MS⁻¹, rounded
    H: Array
    margin: float
    context: Context  # of the arithmetic, when the entries are decimals

    def start(self, largest_cost: fmpq) -> tuple[Array, fmpq]:
        """Return [[0, θᵀ], [θ, H]], and a unit for it in which no loss or cost is above 1."""
        most = (
            max(map(_log2, filter(None, self.theta)), default=0) + len(self.rows).bit_length() + 2
        )
        shift = max(most, _log2(largest_cost / self.unit) // 2 + 2) if largest_cost else most
        edge = [value / TWO**shift for value in self.theta]
        above, below = np.array([[int(x.p), int(x.q)] for x in edge], object).T
        matrix = np.pad(self.H, (1, 0))
        with localcontext(self.context):
            matrix[0, 1:] = matrix[1:, 0] = _rounded(above, below, self.context.prec)
        return matrix, self.unit * TWO ** (2 * shift)

    def bracket(self, I: Sequence[int]) -> tuple[fmpq, fmpq] | None:
        """Return proven bounds on the loss of the terms ``I``, some 45 digits apart, if floats can.

        Q is the least eᵀMe over the vectors e that equal θ on J. Any such e gives an upper bound,
        too high by rᵀ M_II⁻¹ r ≤ ‖r‖² tr H, where r = (Me)_I. Floats only propose the next e.
        Cutting θ to 200 bits moves Q by a share below 2⁻¹⁹⁸ u √(tr H), which is under 10⁻⁵⁰.
        """
        inside = np.isin(self.rows, I)
        dropped = [x for x, kept in zip(self.theta, inside, strict=True) if x and not kept]
        if self.H.dtype == object or not dropped or not inside.any():
            return None
        shift = 200 - max(map(_log2, dropped))
        e = np.array([int((x * TWO**shift).floor()) for x in self.theta], object) * ~inside
        top = max(self.halves)
        weights = np.array([1 << top - half for half in self.halves], object)
        inverse, trace = np.linalg.inv(self.scaled[np.ix_(inside, inside)]), int(2 * self.H.trace())
        for _ in range(20):
            product = self.M * fmpz_mat(len(e), 1, list(e * weights))
            Me = np.array(list(map(int, product.entries())), object) * weights  # times 4^top
            upper, r = e @ Me, Me[inside]
            if ((r @ r) * trace >> 2 * top) * 10**46 < upper:
                Q = _short(upper * self.unit / TWO ** (2 * top + 2 * shift))
                return Q * (1 - fmpq(1, 10**45)), Q * (1 + fmpq(1, 10**45))
            e[inside] -= np.array(list(map(int, inverse @ (r >> 2 * top).astype(float))), object)
        return None


def basis(
    moments: fmpq_mat, theta: Sequence[fmpq], supports: Sequence[frozenset[int]]
) -> Basis | None:
    """Return the loss in the least precision that is safe, or None if M is singular."""
    whole, below = moments.numer_denom()
    numerators, scale = fmpq_mat(len(theta), 1, theta).numer_denom()
    rows, M, new = _decorrelated(whole, list(map(fmpq, numerators.entries())), supports)
    halves = [M[k, k].bit_length() // 2 for k in range(len(rows))]
    new = [value * TWO**half for value, half in zip(new, halves, strict=True)]
    entries = np.array(list(map(int, M.entries())), object).reshape(len(rows), -1)
    powers, digits = np.array([1 << half for half in halves], object), FLOAT_DIGITS
    while True:
        context = Context(digits, Emin=MIN_EMIN, Emax=MAX_EMAX)
        with localcontext(context), suppress(np.linalg.LinAlgError):
            H = inverse(scaled := _rounded(entries, np.outer(powers, powers), digits))
            if (margin := _margin(H, digits)) <= MAX_MARGIN:
                unit = fmpq(1, below * scale**2)
                return Basis(rows, M, halves, new, unit, scaled, H, margin, context)
        if digits == FLOAT_DIGITS and M.rank() < len(rows):
            return None
        digits *= 2


def _decorrelated(
    M: fmpz_mat, theta: list[fmpq], supports: Sequence[frozenset[int]]
) -> tuple[list[int], fmpz_mat, list[fmpq]]:
    """Take from each term nearly all that the earlier terms in its own variables explain.

    The change is exact, and no span of a φ_I changes, so no loss does. It centres x, and x² stops
    looking like x. A term with nothing left, as d² when d is 0 or 1, is left out.
    """
    T, scales, taken = fmpz_mat(M.nrows(), M.nrows()), dict[int, fmpz](), []
    for k, own in enumerate(supports):
        lower = [i for i in scales if supports[i] <= own]
        across = block(M, lower, [k])
        solution = block(M, lower, lower).solve(across)
        slopes = solution.entries()
        if left := M[k, k] - (across.transpose() * solution)[0, 0]:
            bits = max([0, *(_log2(M[i, i] / left) // 2 + 8 for i in lower)])
            T[k, k] = scales[k] = fmpz(2) ** bits
            slopes = [fmpq((slope * scales[k]).floor(), scales[k]) for slope in slopes]
            for i, slope in zip(lower, slopes, strict=True):
                T[k, i] = -(slope * scales[k]).p
        taken.append((k, lower, slopes))
    for k, lower, slopes in reversed(taken):
        for i, slope in zip(lower, slopes, strict=True):
            theta[i] += slope * theta[k]
    table = T.tolist()
    T = fmpz_mat([table[k] for k in scales])
    return list(scales), T * M * T.transpose(), [theta[k] / scales[k] for k in scales]


def _log2(x: fmpq) -> int:
    """Return log₂|x|, to within 1."""
    return x.p.bit_length() - x.q.bit_length()


def _short(x: fmpq) -> fmpq:
    """Return x to 200 bits."""
    scale = TWO ** (200 - _log2(x))
    return (x * scale).floor() / scale


def _rounded(above: Array, below: Array, digits: int) -> Array:
    """Return the quotients of whole numbers, each rounded once."""
    if digits == FLOAT_DIGITS:
        return np.asarray(above / below, float)
    return np.asarray(np.frompyfunc(Decimal, 1, 1)(above) / below)


def inverse(M: Array) -> Array:
    """Return M⁻¹ = L⁻ᵀ D⁻¹ L⁻¹ from M = LDLᵀ, in floats or in decimals."""
    u = len(M)
    work = np.hstack([M, np.eye(u, dtype=M.dtype)])
    for k in range(u):
        if not work[k, k] > (1e-14 if M.dtype == float else 0):
            raise np.linalg.LinAlgError("singular at this precision")
        live = slice(k + 1, u + k + 1)
        work[k + 1 :, live] -= np.outer(work[k, k + 1 : u] / work[k, k], work[k, live])
    return np.asarray(work[:, u:].T @ (work[:, u:] / work.diagonal()[:, None]))


def _margin(H: Array, digits: int) -> float:
    epsilon: Any = 2.0**-53 if digits == FLOAT_DIGITS else Decimal(10) ** (1 - digits)
    return float(64 * len(H) ** 2 * epsilon * H.trace()) + 1e-12  # totals are always floats
