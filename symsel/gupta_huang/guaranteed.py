"""The constant that attains P* on every design: the root of E min(1, k·q(s)) = 1 − P*."""

import math
from functools import lru_cache
from typing import Any

from flint import arb, ctx, fmpq
lazy import mpmath

from symsel.errors import whole_number
from symsel.gupta_huang.quadrature import Miss
from symsel.gupta_huang.setting import Setting, proportion
from symsel.progress import progress

MAX_DIGITS = 2_000  # the time grows like the cube of the digits
GUARD = 6  # digits confirmed past those asked for; the last step adds about as many again


def guaranteed_constant(
    *, n: int, k: int, inferior: Any, confidence: Any, rule: str = "R'", digits: int = 15
) -> mpmath.mpf:
    """Return the c with which a rule keeps every inferior variable with chance P* or more.

    That holds for every design of ``n`` rows and ``k`` variables, and for every β. ``inferior``
    is δ₂ and ``confidence`` is P*. ``rule`` is "R" if σ² is known.

    >>> print(guaranteed_constant(n=100, k=10, inferior=0.5, confidence=0.9, rule="R"))
    0.725006618520571
    """
    setting, digits = Setting.checked(n, k, inferior, rule), checked_digits(digits)
    threshold = guaranteed_threshold(setting, proportion(confidence, "P* (confidence)"), digits)
    return to_mpf(setting.constant(threshold), digits)


def checked_digits(digits: object) -> int:
    """Return a number of digits that quadrature can reach in good time."""
    return whole_number(digits, "the number of digits of c", least=1, most=MAX_DIGITS)


def to_mpf(value: fmpq, digits: int) -> mpmath.mpf:
    """Return ``value`` with bits enough to be rounded to ``digits`` digits later."""
    with mpmath.workdps(digits + 2 * GUARD):
        return mpmath.mpf(int(value.p)) / int(value.q)


def to_fmpq(value: arb) -> fmpq:
    """Return the midpoint of ``value``, exactly."""
    mantissa, exponent = value.mid().man_exp()
    return mantissa * fmpq(2) ** int(exponent)


def bits_for(digits: int) -> int:
    """Return the bits that ``digits`` digits and their guard take."""
    return math.ceil((digits + GUARD) * math.log2(10))


@lru_cache(maxsize=64)
def guaranteed_threshold(setting: Setting, confidence: fmpq, digits: int) -> fmpq:
    """Return the guaranteed threshold, once a finer quadrature has confirmed its digits."""
    goal = bits_for(digits)
    ladder = [goal + 12]  # each of Newton's steps doubles the bits that are right
    while ladder[0] > 80:
        ladder.insert(0, ladder[0] // 2 + 8)
    lam = setting.noncentrality(setting.delta2)
    t = arb(lam.ceil() + (setting.nu if setting.known_variance else 1))  # near the mean
    with progress("constant", sum(bits**3 for bits in ladder) + ladder[-1] ** 3) as advance:
        for bits in ladder:
            t, _ = _solve(setting, confidence, t, bits)
            advance(bits**3)
        confirmed = False
        while not confirmed:
            bits += 16 + (bits - ladder[-1])  # more nodes, and a wider window
            t, error = _solve(setting, confidence, t, bits)
            confirmed = error < arb(2) ** -goal
    return to_fmpq(t)


def _solve(setting: Setting, confidence: fmpq, t: arb, bits: int) -> tuple[arb, arb]:
    """Return the root from a start at ``t``, and the error of that start, as a normal score.

    The normal score of the chance is nearly linear in log t, which suits Newton's method. Where
    a step leaves the bracket, or the chance is lost in the quadrature's error, bisect instead.
    """
    lam, m = setting.noncentrality(setting.delta2), setting.m
    size = max(m, int(lam)) if setting.known_variance else min(m, int(lam))
    tail = min(confidence, 1 - confidence)
    miss = Miss(setting, lam, setting.k, bits + (1 / tail).ceil().bit_length())
    with ctx.workprec(miss.precision):
        target, floor = _score(arb(1 - confidence)), arb(tail) / 2**20
        x, low, high, errors = t.log().mid(), arb("-inf"), arb("inf"), []
        stride = 2 / arb(1 + size).sqrt()  # about the statistic's spread in log t
        while True:
            chance, slope = miss(x.exp().mid())
            low, high = (x, high) if chance < arb(1 - confidence) else (low, x)
            if floor < chance < 1 - floor and slope > 0:
                score = _score(chance)
                step = (target - score) * (score * score / -2).exp() / miss.root_2pi / slope
                errors.append(abs(target - score))
                if errors[-1] ** 2 < arb(2) ** -bits:
                    return (x + step).exp().mid(), errors[0]
                if low < x + step < high and abs(step) < 4 * stride:
                    x = (x + step).mid()
                    continue
            errors.append(arb(1))
            if (high - low).is_finite():
                x = ((low + high) / 2).mid()
            else:
                stride *= 2
                x = (low + stride if low.is_finite() else high - stride).mid()


def _score(chance: arb) -> arb:
    """Return Φ⁻¹(chance)."""
    return (-arb(2).sqrt() * (2 * chance).mid().erfcinv()).mid()
