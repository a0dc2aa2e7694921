"""Formulas as mpmath numbers, with every digit right.

With rational values the arithmetic is exact, and is rounded once. With irrational ones it runs on
balls, which carry a proven error, at rising precision until the ball is small enough.
"""

import functools
import math
import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import flint
import mpmath
import sympy
from flint import arb, fmpq
from sympy import Expr

from symsel.algebra.numbers import MAX_DIGITS, checked_digits, exact, rational
from symsel.algebra.ratio import Ratio
from symsel.algebra.ring import MAX_POWER, Ring, atoms
from symsel.algebra.values import by_name, is_infinite, scalar
from symsel.errors import SymselError, TooLarge

_GUARD = 64  # bits beyond those asked for, so that rounding the result to decimals is right too
_MOST_BITS = 16 * MAX_DIGITS
_FUNCTIONS = "exp log sin cos tan asin acos atan sinh cosh tanh gamma erf erfc".split()


def evaluate(formula: Any, values: Mapping[Any, Any] | None = None, *, digits: int = 15) -> Any:
    """Return a formula, or a matrix of them, as mpmath numbers that are right to ``digits``.

    ``values`` are keyed by symbols or their names. ``mpmath.mp.dps`` is neither read nor changed,
    so show the digits with ``mpmath.nstr``.

    >>> from symsel import Student
    >>> variance = Student.symbolic(1, matrix="scale").central_moment([2])
    >>> mpmath.nstr(evaluate(variance, {"sigma11": 1, "nu": 9}, digits=30), 30)
    '1.28571428571428571428571428571'
    """
    bits = math.ceil(checked_digits(digits) * math.log2(10)) + _GUARD
    if isinstance(formula, str):
        raise SymselError("evaluate takes a SymPy formula, not text: check(text).formula gives one")
    is_matrix = isinstance(formula, sympy.MatrixBase)
    entries = list(formula) if is_matrix else [formula]
    entries = [e if isinstance(e, Expr) else scalar(e, "the formula") for e in entries]
    point = _point(entries, by_name({} if values is None else values))
    for symbol in [symbol for symbol in point if symbol.name == "nu"]:
        _check_poles(entries, symbol, point[symbol])
        if point[symbol] is sympy.oo:
            entries = [at_infinity(entry, symbol) for entry in entries]
            del point[symbol]
    numbers = _numbers(entries, point, bits)
    if not is_matrix:
        return numbers[0]
    matrix = mpmath.matrix(formula.rows, formula.cols)
    for k, number in enumerate(numbers):
        matrix[divmod(k, formula.cols)] = number
    return matrix


def _point(entries: list[Expr], values: dict[str, Any]) -> dict[Expr, Expr]:
    symbols = {symbol for atom in atoms(entries) for symbol in atom.free_symbols}
    if missing := sorted({symbol.name for symbol in symbols} - values.keys()):
        raise SymselError(f"there is no value for {', '.join(missing)}")
    point = {}
    for symbol in symbols:
        value, what = values[symbol.name], f"the value of {symbol.name}"
        point[symbol] = (
            sympy.oo if symbol.name == "nu" and is_infinite(value) else scalar(value, what)
        )
        if not point[symbol].is_number:
            raise SymselError(f"{what} must be a number, not {point[symbol]}")
    return point


def _check_poles(entries: list[Expr], nu: Expr, value: Expr) -> None:
    """Refuse a ν at or below a pole, where the formula gives a number but no moment exists."""
    seen, pending, poles = set(), list(entries), [sympy.S.Zero]
    while pending:
        if not (node := pending.pop()).args or id(node) in seen:
            continue
        seen.add(id(node))
        pending += node.args
        if node.is_Pow and node.exp.is_negative and node.base.is_Add and node.base.has(nu):
            poles += _roots(node.base, nu)
    if value <= max(poles):
        raise SymselError(
            f"ν = {value} is at or below a pole of the formula, where the moment does not exist: "
            f"it needs ν > {max(poles)}"
        )


@functools.lru_cache(maxsize=256)
def _roots(denominator: Expr, nu: Expr) -> list[Expr]:
    """Return the roots of a denominator's linear factors in ν alone."""
    ring = Ring([denominator])
    factors = [
        ring.split(Ratio(ring, ring.factors[key], {}), [nu])
        for key in ring(denominator).factored().factors
    ]
    return [
        rational(-f[0,].number / f[1,].number)
        for f in factors
        if f.keys() == {(0,), (1,)} and all(c.is_constant for c in f.values())
    ]


def at_infinity(entry: Expr, nu: Expr) -> Expr:
    """Return the limit as ν grows: the ratio of the leading coefficients."""
    ring = Ring([entry], [nu])
    ratio = ring(entry).expanded()
    below = Ratio(ring, ring.constant(1).over(ratio.factors), {})
    top, bottom = ring.split(Ratio(ring, ratio.poly, {}), [nu]), ring.split(below, [nu])
    if top and max(top) > max(bottom):
        raise SymselError("the formula grows without bound as ν goes to infinity")
    return ring.expression(top.get(max(bottom), ring.constant(0)) / bottom[max(bottom)])


def _numbers(entries: list[Expr], point: dict[Expr, Expr], bits: int) -> list[Any]:
    if all(point.get(atom, atom).is_Rational for atom in atoms(entries)):
        value = _walker(point, lambda number: number)
        try:
            return [_rounded(value(entry), bits) for entry in entries]
        except ZeroDivisionError:
            raise SymselError("the formula divides by zero at these values") from None
    return [_rounded(_enclosed(entry, point, bits), bits) for entry in entries]


def _enclosed(entry: Expr, point: dict[Expr, Expr], bits: int) -> fmpq:
    """Return the middle of a ball about the value that is narrow enough for ``bits``."""
    precision, tested = bits + _GUARD, False
    while precision <= _MOST_BITS:
        with flint.ctx.workprec(precision):
            ball = _walker(point, arb)(entry)
        if ball.is_finite() and ball.rel_accuracy_bits() >= bits:
            mantissa, exponent = ball.mid().man_exp()
            if abs(exponent) > 4 * _MOST_BITS:
                raise TooLarge("the value is too far from 1 to write down")
            return fmpq(mantissa) * fmpq(2) ** int(exponent)
        if not tested and precision > 4 * bits:  # no ball can show that a value is exactly 0
            tested, value = True, entry.xreplace(point).expand()
            if not ball.is_finite() and value.is_real is not True:
                raise SymselError("the formula has no finite real value at these values")
            if value.equals(0):
                return fmpq(0)
        precision *= 2
    raise TooLarge(f"the value cancels to more than {_MOST_BITS // 4:,} digits, and may be 0")


def _walker(point: dict[Expr, Expr], number: Callable[[fmpq], Any]) -> Callable[[Expr], Any]:
    """Return a function that evaluates at ``point``, in exact numbers or in balls."""
    known: dict[int, Any] = {}

    def value(node: Expr) -> Any:
        if id(node) not in known:
            known[id(node)] = computed(node), node
        return known[id(node)][0]

    def computed(node: Expr) -> Any:
        if node.is_Mul or node.is_Add:
            return reduce(operator.mul if node.is_Mul else operator.add, map(value, node.args))
        if node.is_Rational or node.is_Float:
            return number(exact(node))
        if node.is_Symbol:
            return value(point[node])
        if node.is_Pow and node.exp.is_Integer:
            if abs(node.exp) > MAX_POWER:
                raise TooLarge(f"a power is past the limit of {MAX_POWER:,}")
            return value(node.base) ** int(node.exp)
        return _irrational(node, point, value)

    return value


def _irrational(node: Expr, point: dict[Expr, Expr], value: Callable[[Expr], arb]) -> arb:
    name = type(node).__name__
    if node.is_Pow:
        return value(node.base) ** value(node.exp)
    if name in _FUNCTIONS and len(node.args) == 1:
        return arb(getattr(value(node.args[0]), name)())
    digits = flint.ctx.dps + 5
    try:
        number = node.xreplace(point).evalf(digits, strict=True)
    except ArithmeticError:
        return arb.nan()
    if not (number.is_Float or number.is_Rational):
        raise SymselError(f"{node} has no real value that can be computed")
    middle = arb(exact(sympy.Rational(number)))
    return middle * arb(1, arb(10) ** (2 - digits))


def _rounded(value: fmpq, bits: int) -> Any:
    with mpmath.workprec(bits):
        return mpmath.fdiv(int(value.p), int(value.q))
