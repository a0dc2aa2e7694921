"""The terms φ of the regression, their split into φ_I and φ_J, and their coefficients θ."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import sympy
from sympy import Expr, ImmutableMatrix, Symbol

from symsel.algebra.monomials import Monomial, label, monomials, support
from symsel.algebra.names import indexed
from symsel.algebra.values import items
from symsel.errors import SymselError, TooLarge, whole_number
from symsel.laws.law import MAX_ORDER, Law, Names

MAX_TERMS = 500


class Terms:
    """φ for a law's variables up to ``degree``: ``I`` has the terms in the kept variables alone."""

    def __init__(self, law: Law, degree: int, keep: Names) -> None:
        self.law, r = law, len(law.names)
        self.degree = whole_number(degree, "the degree", least=1, most=MAX_ORDER // 2)
        if (u := math.comb(self.degree + r, r)) > MAX_TERMS:
            raise TooLarge(
                f"degree {degree} in {r} variables is too large: "
                f"it has {u:,} terms, past the limit of {MAX_TERMS}"
            )
        self.given = law.positions(keep)
        self.all = monomials(r, self.degree)
        self.I = [term for term in self.all if support(term) <= self.given]
        self.J = [term for term in self.all if not support(term) <= self.given]

    def column(self, terms: Sequence[Monomial]) -> ImmutableMatrix:
        """Return some of the terms in SymPy."""
        return ImmutableMatrix(len(terms), 1, [power(self.law.variables, term) for term in terms])

    def coefficients(self, theta: Any) -> dict[Monomial, Expr]:
        """Return θ by term: symbols, or a user's values in φ's order or in a dict by term."""
        if theta is None:
            return {term: Symbol(self._name(term)) for term in self.all}
        values = self._listed(theta) if isinstance(theta, Mapping) else _flat(theta)
        if len(values) != len(self.all):
            names = ", ".join(label(term, self.law.names) for term in self.all)
            raise SymselError(
                f"theta has length {len(values)}, but it needs {len(self.all)} values, for {names}"
            )
        exprs = [self.law.in_own_symbols(value, "an entry of theta") for value in values]
        if any(expr.free_symbols.intersection(self.law.variables) for expr in exprs):
            raise SymselError("theta holds coefficients, so it cannot contain the variables")
        return dict(zip(self.all, exprs, strict=True))

    def _name(self, term: Monomial) -> str:
        return indexed("theta", term, self.degree)

    def _listed(self, theta: Mapping[Any, Any]) -> list[Any]:
        """Return the values of a dict keyed like ``x1^2`` or ``theta20``; the others are 0."""
        known = {label(term, self.law.names): term for term in self.all}
        spellings = known | {self._name(term): term for term in self.all}
        spellings |= {str(power(self.law.variables, term)): term for term in self.all}
        values = {}
        for key, value in theta.items():
            if (term := spellings.get(str(key))) is None:
                raise SymselError(f"theta has no term {key!r}: the terms are {', '.join(known)}")
            if term in values:
                raise SymselError(f"theta gives the term {key!r} twice")
            values[term] = value
        return [values.get(term, 0) for term in self.all]


def power(x: Sequence[Expr], eta: Monomial) -> Expr:
    """Return x^η."""
    return sympy.Mul(*(base**k for base, k in zip(x, eta, strict=True) if k))


def _flat(values: Any) -> list[Any]:
    return [entry for row in items(values) for entry in items(row)]
