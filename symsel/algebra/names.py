"""How a symbol's name is read: ``sigma12`` is σ with the subscript 12."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

lazy import sympy

_SMALL = "αβγδεζηθικλμνξπρστυφχψω"


def _spelled(letter: str) -> str:
    word = unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    return word.capitalize() if letter.isupper() else word


GREEK = {_spelled(letter): letter for letter in _SMALL + "ΓΔΘΛΞΠΣΦΨΩ"}
SUBSCRIPTS = dict(zip("0123456789,+-ijkhmnrs", "₀₁₂₃₄₅₆₇₈₉ˏ₊₋ᵢⱼₖₕₘₙᵣₛ", strict=True))
SUPERSCRIPTS = dict(zip("0123456789+-Tnmkrui", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ᵀⁿᵐᵏʳᵘⁱ", strict=True))

_NOTATION = re.compile(rf"({'|'.join(GREEK)}|[A-Za-z])_?(\d{{1,9}}(?:_\d{{1,9}})*)?", re.ASCII)
_PLACES = {"theta": 0, "mu": 2, "m": 2, "sigma": 3, "C": 3, "x": 5}


def variable(name: str) -> sympy.Symbol:
    """Return the symbol for a user's column."""
    return sympy.Symbol(name)


def notation(name: str) -> tuple[str, str] | None:
    """Return the letter and the subscript that ``name`` spells, if it spells any.

    >>> notation("sigma1_10"), notation("nu"), notation("Girth")
    (('sigma', '1,10'), ('nu', ''), None)
    """
    match = _NOTATION.fullmatch(name)
    if match is None or name.endswith("_"):
        return None
    return match[1], (match[2] or "").replace("_", ",")


def place(name: str) -> tuple[int, str, Any]:
    """Return a key that sorts names as an author would: θ, ν and its like, μ, σ, and then x."""
    stem, subscript = notation(name) or ("x", name)
    if subscript == name:
        return 6, name, ()
    indices = [int(i) for i in (subscript.split(",") if "," in subscript else subscript)]
    if stem == "theta":  # subscripts are exponents, in the order of φ
        return 0, stem, (sum(indices), *(-i for i in indices))
    return _PLACES.get(stem, 1), stem, (len(indices), *indices)


def indexed(stem: str, indices: Sequence[int], largest: int) -> str:
    """Return a name such as ``sigma12``, or ``sigma1_2`` in a family whose indices reach 10."""
    return stem + ("_" if largest >= 10 else "").join(map(str, indices))
