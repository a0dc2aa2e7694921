"""Numbers on the way in, as exact rationals, and on the way out, as rounded decimals."""

import math
import re
from numbers import Rational
from typing import Any

from flint import fmpq, fmpz
lazy import sympy

from symsel.errors import SymselError, TooLarge, whole_number

MAX_DIGITS = 100_000  # of a result
MAX_LENGTH = 20_000  # digits of a number that is read, with the zeros that its exponent stands for

_DECIMAL = re.compile(r"([+-]?)(?=\.?\d)(\d*)\.?(\d*)(?:[eE]([+-]?\d+))?", re.ASCII)


def exact(value: Any, what: str = "the value") -> fmpq:
    """Return the rational that ``value`` stands for. A float means its shortest decimal form.

    >>> exact("0.1"), exact(0.1), exact("-3/4"), exact("2.47E+01")
    (1/10, 1/10, -3/4, 247/10)
    """
    if isinstance(value, int | fmpz | fmpq):
        return fmpq(value)
    if isinstance(value, Rational):
        return fmpq(int(value.numerator), int(value.denominator))
    if hasattr(value, "man_exp") and value - value == 0:  # a finite mpmath number, bit for bit
        mantissa, exponent = value.man_exp
        if abs(exponent) > 4 * MAX_DIGITS:
            raise TooLarge(f"{what} is past the limit of {MAX_DIGITS:,} digits")
        return fmpq(2) ** int(exponent) * abs(int(mantissa)) * (-1 if value < 0 else 1)
    text = str(value).strip().replace("−", "-")
    if len(text) > MAX_LENGTH:
        raise TooLarge(f"{what} is past the limit of {MAX_LENGTH:,} digits")
    above, bar, below = text.partition("/")
    top, bottom = _read_decimal(above, what), _read_decimal(below if bar else "1", what)
    if top is None or not bottom:
        raise SymselError(f"{what} must be a finite number such as 0.25 or 1/4, not {text[:60]!r}")
    return top / bottom


def _read_decimal(text: str, what: str) -> fmpq | None:
    if not (match := _DECIMAL.fullmatch(text.strip())):
        return None
    sign, whole, fraction, exponent = match.groups("0")
    if abs(float(exponent)) + len(whole + fraction) > MAX_LENGTH:
        raise TooLarge(f"{what}, {text[:60]}, is past the limit of {MAX_LENGTH:,} digits")
    size = fmpz(whole + fraction) * fmpq(10) ** (int(float(exponent)) - len(fraction))
    return -size if sign == "-" else size


def rational(value: fmpq) -> sympy.Rational:
    """Return ``value`` as the SymPy number that users get."""
    return sympy.Rational.from_coprime_ints(int(value.p), int(value.q))


def checked_digits(digits: object) -> int:
    """Return a usable number of significant digits."""
    return whole_number(digits, "the number of digits", least=1, most=MAX_DIGITS)


def decimal(value: Any, digits: int) -> str:
    """Return ``value`` rounded once, ties to even, to ``digits`` significant digits.

    >>> decimal("2/3", 4), decimal("0.51", 4), decimal(123456, 3), decimal(0, 3)
    ('0.6667', '0.5100', '1.23e+5', '0')
    """
    number = exact(value)
    if not number:
        return "0"
    sign, size, ten = "-" if number < 0 else "", abs(number), fmpq(10)
    exponent = math.floor((size.p.bit_length() - size.q.bit_length() - 1) * math.log10(2))
    while (rounded := round(size * ten ** (digits - 1 - exponent))) >= ten**digits:
        exponent += 1
    figures = str(rounded)
    if not -5 <= exponent < digits:
        return f"{sign}{figures[0]}.{figures[1:]}".rstrip(".") + f"e{exponent:+}"
    if exponent < 0:
        return f"{sign}0.{'0' * (-exponent - 1)}{figures}"
    return f"{sign}{figures[: exponent + 1]}.{figures[exponent + 1 :]}".rstrip(".")
