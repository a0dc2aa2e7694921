"""From FLINT to SymPy, quickly.

SymPy's constructors look for like terms and sort by pairwise comparison, which costs a hundred
times the algebra itself. FLINT's terms are already unlike, so this module sorts them in SymPy's own
order and makes the nodes directly. It holds symsel's only private call into SymPy, ``_from_args``.
The tests check that every node equals the one that SymPy's constructors would make.
"""

from bisect import insort
from collections.abc import Iterable, Mapping, Sequence
from functools import cmp_to_key

from flint import fmpq
from sympy import Add, Basic, Expr, Mul, Pow, Symbol

from symsel.algebra.numbers import rational
from symsel.algebra.ratio import Field, Ratio
from symsel.errors import TooLarge

MAX_TERMS = 500_000  # of one result

_ORDER = cmp_to_key(Basic.compare)
_KINDS = {"One": 0, "Half": 1, "NegativeOne": 2, "Integer": 3, "Rational": 4}
_SYMBOL, _POWER = 5, 6


class _Leaves(dict[str, tuple[int, int, int, Expr]]):
    """Each number and power in FLINT's text, made once: its place in SymPy's order, and itself."""

    def __init__(self, symbols: Sequence[Symbol]) -> None:
        self.symbols = symbols
        self.rank = {symbol: i for i, symbol in enumerate(sorted(symbols, key=_ORDER))}

    def __missing__(self, text: str) -> tuple[int, int, int, Expr]:
        if text[0] != "g":
            number = rational(fmpq(text))
            self[text] = _KINDS[type(number).__name__], number.p, number.q, number
        else:
            index, _, exponent = text[1:].partition("^")
            symbol, k = self.symbols[int(index)], int(exponent or 1)
            node = Pow(symbol, k, evaluate=False) if k > 1 else symbol
            self[text] = _POWER if k > 1 else _SYMBOL, self.rank[symbol], k, node
        return self[text]


class Builder:
    """Makes SymPy expressions of the ratios of one field, whose generators are ``symbols``."""

    def __init__(self, field: Field, symbols: Sequence[Symbol]) -> None:
        self.field, self._leaves = field, _Leaves(symbols)
        self._powers: dict[tuple[str, int], Expr] = {}

    def sum(self, ratios: Iterable[Ratio]) -> Expr:
        """Return the sum of ``ratios``, each that has factors as a product of its own."""
        plain, products = [], dict[frozenset[tuple[str, int]], fmpq]()
        for ratio in filter(None, ratios):
            ratio = ratio.packed() if ratio.factors else ratio
            if _is_plain(ratio.factors):
                plain.append(ratio.expanded())
            else:
                factors = frozenset(ratio.factors.items())
                products[factors] = products.get(factors, fmpq(0)) + ratio.number
        polynomial = self.field.sum(plain)
        terms = self._terms(str(polynomial.poly)) if polynomial else []
        for factors, number in products.items():
            if number:
                insort(terms, self._product(number, factors), key=_ORDER)
        return Add._from_args(terms, True)

    def _product(self, number: fmpq, factors: Iterable[tuple[str, int]]) -> Expr:
        factors = sorted(factors, key=lambda factor: (-factor[1], factor[0]))
        for i, (key, k) in enumerate(factors):
            if number < 0 and k % 2 and self._turns(key):
                number, factors[i] = -number, (str(-self.field.factors[key]), k)
        nodes = sorted([self._power(key, k) for key, k in factors], key=_ORDER)
        return Mul._from_args(nodes if number == 1 else [rational(number), *nodes], True)

    def _turns(self, key: str) -> bool:
        """Is this a difference that reads as well turned round? 1 − ρ² does, and 1 − ν does not."""
        first, *others = key.replace(" - ", " + -").split(" + ")
        if 2 * sum(term[0] == "-" for term in others) <= len(others):
            return False
        is_count = self._leaves[first.split("*")[-1].partition("^")[0]][3].name in ("nu", "n")
        return "g" in others[-1] or (others == ["-1"] and not is_count)

    def _power(self, key: str, k: int) -> Expr:
        if (key, k) not in self._powers:
            if k == 1:
                self._powers[key, k] = Add._from_args(self._terms(key), True)
            else:
                self._powers[key, k] = Pow(self._power(key, 1), k, evaluate=False)
        return self._powers[key, k]

    def _terms(self, text: str) -> list[Expr]:
        """Return the terms of a polynomial, from its text: FLINT gives that faster than tuples."""
        text = "0 - " + text[1:] if text[0] == "-" else "0 + " + text
        terms = text.replace(" - g", " + -1*g").replace(" - ", " + -").split(" + ")[1:]
        leaf, make = self._leaves.__getitem__, Mul._from_args
        sorted_terms = [sorted(map(leaf, term.split("*"))) for term in terms]
        sorted_terms.sort()
        sorted_terms.sort(key=len)
        return [make([leaf[3] for leaf in term], True) for term in sorted_terms]


def _is_plain(factors: Mapping[str, int]) -> bool:
    """Is a number times these factors something that SymPy writes as a flat polynomial?"""
    if all(k > 0 and " " not in key for key, k in factors.items()):
        return True
    return list(factors.values()) == [1]


def check_size(ratios: Iterable[Ratio]) -> None:
    """Refuse a result of more terms than anyone can use, before making it."""
    terms = sum(len(ratio.poly) for ratio in ratios)
    if terms > MAX_TERMS:
        raise TooLarge(
            f"the result is too large: it has {terms:,} terms, past the limit of {MAX_TERMS:,}; "
            "put numbers in for some of the symbols"
        )
