"""The names and terms that users type, matched to the columns of their table."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from symsel.algebra.monomials import Monomial
from symsel.errors import SymselError


def folded(name: str) -> str:
    """Return ``name`` without its letter case, its spacing and its choice of Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def listing(names: Sequence[str], most: int = 30) -> str:
    """Return ``a, b, c``, cut short when there are too many to read."""
    shown = ", ".join(name[:60] for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def matches(name: object, names: Sequence[str]) -> list[str]:
    """Return the ``names`` that ``name`` may mean. An exact match wins."""
    typed = str(name).strip()
    if typed in names:
        return [typed]
    typed = folded(typed)
    return [other for other in names if folded(other) == typed]


def find(name: object, names: Sequence[str], what: str = "column") -> str:
    """Return the one of ``names`` that a user means by ``name``.

    >>> find("girth", ["Girth", "Height"])
    'Girth'
    """
    match matches(name, names):
        case [found]:
            return found
        case []:
            raise SymselError(f"there is no {what} {str(name)!r}; there are: {listing(names)}")
        case several:
            raise SymselError(f"{str(name)!r} could mean any of {listing(several)}: type it exactly")


def term(text: object, names: Sequence[str]) -> Monomial:
    """Return the exponents of a typed term."""
    powers = [0] * len(names)
    typed = str(text).strip()
    if typed != "1":
        for factor in [typed] if matches(typed, names) else typed.replace("**", "^").split("*"):
            base, power = re.fullmatch(r"(.*?)(?:\^\s*(\d{1,4})\s*)?", factor, re.S).groups("1")
            powers[names.index(find(base, names, "variable"))] += int(power)
    return tuple(powers)
