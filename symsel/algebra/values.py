"""What users hand in, as exact SymPy values: numbers, typed formulas, vectors and matrices."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import Any

import sympy
from sympy import Expr, ImmutableMatrix, Symbol

from symsel.algebra.names import notation
from symsel.algebra.numbers import exact, rational
from symsel.algebra.ratio import Ratio
from symsel.algebra.ring import MAX_POWER, Ring
from symsel.algebra.syntax import Node, parse
from symsel.errors import SymselError, TooLarge


def arithmetic(node: Node, ring: Ring, meaning: Callable[[Node], Ratio]) -> Ratio:
    """Return the value of a parsed formula, where ``meaning`` gives names and operators theirs."""
    if node.kind in ("name", "operator"):
        return meaning(node)
    if node.kind == "number":
        return ring.constant(exact(node.text, "a number"))
    args = [arithmetic(arg, ring, meaning) for arg in node.args]
    match node.kind:
        case "+":
            return ring.sum(args)
        case "-":
            return -args[0]
        case "*":
            return reduce(Ratio.__mul__, args)
    exponent = args[1].number if node.kind == "^" else exact(-1)
    if node.kind == "^" and (not args[1].is_constant or exponent.q != 1):
        node.fail("a power must be a whole number")
    if abs(exponent) > MAX_POWER:
        node.fail(f"this power is past the limit of {MAX_POWER:,}", TooLarge)
    if exponent < 0 and not args[0]:
        node.fail("this divides by zero")
    return ring.power(args[0], int(exponent.p))


def is_infinite(value: Any) -> bool:
    """Is this +∞, in any of its spellings?"""
    if isinstance(value, str):
        return value.strip().lower().lstrip("+") in ("inf", "infinity", "oo", "∞")
    return value is sympy.oo or (not hasattr(value, "__len__") and bool(value == math.inf))


def scalar(value: Any, what: str, names: Iterable[str] = ()) -> Expr:
    """Return a number, a SymPy expression or a typed formula, with every float made exact.

    A typed formula may use letters with subscripts, such as ``rho`` or ``a1``, and ``names``.
    """
    if isinstance(value, str):
        return _typed(value, what, set(names))
    if not isinstance(value, Expr) or value.is_Matrix or value.is_Float:
        return rational(exact(value, what))
    if value.is_Rational or value.is_Symbol:
        return value
    if value.has(sympy.nan, sympy.oo, -sympy.oo, sympy.zoo, sympy.I) or (
        value.is_number and value.is_real is False
    ):
        raise SymselError(f"{what} must be real and finite, not {value}")
    return value.xreplace({x: rational(exact(x, what)) for x in value.atoms(sympy.Float)})


def _typed(text: str, what: str, names: set[str]) -> Expr:
    if text in names:
        return Symbol(text)
    try:
        tree, *more = parse(text)
        ring = Ring(Symbol(node.text) for node in tree.names())

        def meaning(node: Node) -> Ratio:
            if node.kind != "name" or not (node.text in names or notation(node.text)):
                node.fail(f"{node.text!r} is no number, and no symbol such as a, b1 or rho")
            return ring(Symbol(node.text))

        if more:
            more[0].fail("a value has no '='")
        value = arithmetic(tree, ring, meaning)
        return ring.expression(value.shortest() if value.factors else value)
    except SymselError as error:
        raise type(error)(f"{what}: {error}") from None


def items(values: Any) -> list[Any]:
    """Return the items of a list, an array or a series; anything else is one item."""
    if hasattr(values, "columns") and hasattr(values, "to_numpy"):
        values = values.to_numpy()
    if isinstance(values, Mapping | set | frozenset):
        raise SymselError(f"expected values in order, as in a list, not a {type(values).__name__}")
    if getattr(values, "ndim", None) == 0:
        return [values]
    if hasattr(values, "tolist") and not hasattr(values, "dtype"):  # SymPy's and mpmath's matrices
        return list(values.tolist())
    return (
        [values]
        if isinstance(values, str | bytes) or not isinstance(values, Iterable)
        else list(values)
    )


def vector(values: Any, what: str) -> ImmutableMatrix:
    """Return a column, from a list or from a matrix of one row or one column."""
    rows = [items(row) for row in items(values)]
    if len(rows) > 1 and any(len(row) != 1 for row in rows):
        raise SymselError(f"{what} must be a list of values, not a matrix")
    entries = [scalar(entry, f"an entry of {what}") for row in rows for entry in row]
    return ImmutableMatrix(len(entries), 1, entries)


def square(values: Any, what: str, size: int) -> ImmutableMatrix:
    """Return a matrix that must be ``size`` by ``size``."""
    rows = [items(row) for row in items(values)]
    if len(rows) != size or any(len(row) != size for row in rows):
        lengths = " or ".join(map(str, sorted({len(row) for row in rows}))) or "0"
        raise SymselError(
            f"{what} must be {size} × {size}, to match the length of the mean, "
            f"not {len(rows)} × {lengths}"
        )
    return ImmutableMatrix(
        [[scalar(entry, f"an entry of {what}") for entry in row] for row in rows]
    )


def by_name(values: Any) -> dict[str, Any]:
    """Return a mapping whose keys are symbols or their names, keyed by name."""
    if not isinstance(values, Mapping):
        raise SymselError(f"values must be a dict such as {{'nu': 7}}, not {type(values).__name__}")
    named = {str(getattr(key, "name", key)): value for key, value in values.items()}
    if len(named) < len(values):
        raise SymselError("two of the values are for symbols of the same name")
    return named


def renamed(expr: Expr, symbols: Iterable[Symbol]) -> Expr:
    """Return ``expr`` in ``symbols`` wherever it has their names, whatever its assumptions."""
    ours = {symbol.name: symbol for symbol in symbols}
    return expr.xreplace({s: ours[s.name] for s in expr.atoms(Symbol) if ours.get(s.name, s) != s})
