"""The names and terms that users type, matched to the columns of their table."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from symsel.algebra.monomials import Monomial
from symsel.errors import SymselError, TooLarge

MAX_FACTORS = 100  # of a term that is typed

_TIMES = re.compile(r"((?<!\*)\*(?!\*)|[·×:])")
_POWER = re.compile(r"(?:\^|\*\*)\s*([0-9]{1,6})\s*$|([⁰¹²³⁴⁵⁶⁷⁸⁹]{1,6})\s*$")


def folded(name: str) -> str:
    """Return ``name`` without its letter case, its spacing and its way of writing accents."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def listing(names: Sequence[str], most: int = 30) -> str:
    """Return ``a, b, c``, cut short when there is too much to read."""
    shown = ", ".join(name[:60] for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def several(typed: object) -> list[str]:
    """Return a user's names or terms, given as none, as one or as many."""
    if isinstance(typed, Iterable) and not isinstance(typed, str):
        return [str(item) for item in typed]
    return [] if typed is None else [str(typed)]


def matches(name: str, names: Sequence[str]) -> list[str]:
    """Return the ``names`` that ``name`` may mean. An exact match wins."""
    if name.strip() in names:
        return [name.strip()]
    typed = folded(name)
    return list(dict.fromkeys(other for other in names if folded(other) == typed))


def find(name: object, names: Sequence[str], what: str = "column") -> str:
    """Return the one of ``names`` that a user means by ``name``.

    >>> find("girth", ["Girth", "Height"])
    'Girth'
    """
    typed = str(name)
    match matches(typed, names):
        case [found]:
            return found
        case []:
            raise SymselError(f"there is no {what} {typed[:60]!r}; the names are {listing(names)}")
        case several:
            raise SymselError(f"{typed!r} could mean any of {listing(several)}: type it exactly")


def term(text: object, names: Sequence[str]) -> Monomial:
    """Return the exponents of a term as users type it. A name may itself hold ``*`` or ``^``.

    >>> term("1", ["a", "b"]), term("B * a^2", ["a", "b"]), term("m^2**2", ["m", "m^2"])
    ((0, 0), (2, 1), (0, 2))
    """
    powers, typed = dict.fromkeys(names, 0), str(text).strip()
    pieces = [] if typed == "1" else _TIMES.split(typed)  # factor, sign, factor, …
    if len(pieces) > 2 * MAX_FACTORS:
        raise TooLarge(f"a term is past the limit of {MAX_FACTORS} factors")
    longest = 1 + 2 * max((len(_TIMES.findall(name)) for name in names), default=0)
    while pieces:
        for length in range(min(longest, len(pieces)), 0, -2):
            name, power = _factor("".join(pieces[:length]), names)
            if matches(name, names):
                break
        else:
            raise SymselError(
                f"the term {typed[:60]!r} must be 1 or a product such as a*b^2, "
                f"of the variables {listing(names)}"
            )
        powers[find(name, names)] += power
        pieces = pieces[length + 1 :]
    return tuple(powers.values())


def _factor(text: str, names: Sequence[str]) -> tuple[str, int]:
    """Return the name and the power in ``a^2``, ``a**2``, ``a²`` or ``a``."""
    power = _POWER.search(text)
    if not power or matches(text, names):
        return text, 1
    return text[: power.start()], int(unicodedata.normalize("NFKC", power[1] or power[2]))
