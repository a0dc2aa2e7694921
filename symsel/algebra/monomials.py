"""Monomials x^η, held as their exponents η."""

from collections.abc import Iterable, Sequence
from itertools import combinations_with_replacement

type Monomial = tuple[int, ...]


def monomials(r: int, degree: int) -> list[Monomial]:
    """Return the terms of φ: every monomial up to ``degree``, graded and then lexicographic.

    >>> monomials(2, 2)
    [(0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2)]
    """
    return [
        tuple(map(factors.count, range(r)))
        for order in range(degree + 1)
        for factors in combinations_with_replacement(range(r), order)
    ]


def times(a: Monomial, b: Monomial) -> Monomial:
    """Return the exponents of x^a · x^b."""
    return tuple(map(int.__add__, a, b))


def support(term: Monomial) -> frozenset[int]:
    """Return the positions of the variables that ``term`` contains."""
    return frozenset(i for i, power in enumerate(term) if power)


def label(term: Monomial, names: Sequence[str]) -> str:
    """Return ``term`` as users type it.

    >>> label((2, 1), ["a", "b"]), label((0, 0), ["a", "b"])
    ('a^2*b', '1')
    """
    powers = zip(names, term, strict=True)
    return "*".join(name if k == 1 else f"{name}^{k}" for name, k in powers if k) or "1"


def highest(terms: Iterable[Monomial]) -> int:
    """Return the highest degree among ``terms``."""
    return max(map(sum, terms), default=0)
