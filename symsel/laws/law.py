"""What every law answers, in SymPy: its moments, and the condition under which each exists."""

import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import sympy
from flint import fmpq_mat
from sympy import Basic, Expr, Symbol

from symsel.algebra.matrices import numeric
from symsel.algebra.monomials import Monomial, highest, support
from symsel.algebra.ratio import Ratio
from symsel.algebra.ring import Ring, atoms
from symsel.algebra.values import by_name, is_infinite, items, renamed, scalar
from symsel.errors import SymselError, TooLarge, whole_number
from symsel.laws.moments import Given, Moments
from symsel.render.report import Block, Paragraph, Prose
from symsel.render.result import Result

MAX_VARIABLES = 200
MAX_ORDER = 1000

type Names = str | Symbol | Iterable[str | Symbol]


class Law(Result):
    """A law of x. A polynomial is a SymPy expression in ``variables``, or its text."""

    names: tuple[str, ...]
    index_name = "ν"

    @abstractmethod
    def parameters(self, used: Collection[int]) -> list[Expr]:
        """Return the entries that the moments of the variables at ``used`` are made of."""

    @abstractmethod
    def _moments(self, ring: Ring, used: Collection[int]) -> Moments: ...

    @abstractmethod
    def _substituted(self, values: Mapping[Symbol, Expr]) -> Self: ...

    @property
    @abstractmethod
    def caption(self) -> Prose:
        """A sentence that says what the law is."""

    def described(self) -> list[Block]:
        """Return the caption, with whatever values the reader needs to know."""
        return [Paragraph(self.caption)]

    @property
    def index(self) -> Expr:
        """The parameter that says how many moments exist: ν for a Student law."""
        return sympy.oo

    def bound(self, order: int, s: int = 0) -> int:
        """Return what ``index`` must exceed for a moment of ``order``, given s other variables."""
        return order

    @property
    def convention(self) -> dict[str, Any]:
        """What the JSON says of how to read the law's symbols."""
        return {}

    @cached_property
    def variables(self) -> tuple[Symbol, ...]:
        return tuple(map(Symbol, self.names))

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        """The symbols in the law's parameters."""
        found = atoms(self.parameters(range(len(self.names))))
        return frozenset().union(*(atom.free_symbols for atom in found))

    def moment(self, eta: Sequence[int]) -> Expr:
        """Return E(x^η), collected by its factors in ν."""
        eta = self.exponents(eta)
        self.require(sum(eta))
        moments = self.moments(support(eta))
        return moments.formula(moments.raw(eta))

    def central_moment(self, eta: Sequence[int]) -> Expr:
        """Return E((x − μ)^η)."""
        eta = self.exponents(eta)
        self.require(sum(eta))
        moments = self.moments(support(eta)).centred()[0]
        return moments.formula(moments.central(eta))

    def expect(self, f: Any, given: Names = ()) -> Expr:
        """Return the mean of the polynomial ``f``, given the variables named in ``given``."""
        moments, I, (p,) = self._posed([f], given)
        self.require(moments.order(p, I), len(I))
        return moments.formula(moments.expect(p, I), factor=bool(I) or len(p.poly) > 1)

    def variance(self, f: Any, given: Names = ()) -> Expr:
        """Return the variance of the polynomial ``f``, given the variables named in ``given``."""
        return self.covariance(f, f, given)

    def covariance(self, f: Any, g: Any, given: Names = ()) -> Expr:
        """Return the covariance of two polynomials, given the variables named in ``given``."""
        moments, I, (p, q) = self._posed([f, g], given)
        self.require(moments.order(p, I) + moments.order(q, I), len(I))
        return moments.formula(moments.covariance(p, q, I), factor=True)

    def condition(self, f: Any, given: Names = ()) -> Basic:
        """Return the condition under which a moment η, or the mean of a polynomial, exists.

        For a variance ask of f², and for a covariance of f·g.
        """
        if isinstance(f, str | Expr) and not getattr(f, "is_Matrix", False):
            moments, I, (p,) = self._posed([f], given)
            return self.needs(moments.order(p, I), len(I))
        I = self.positions(given)
        return self.needs(sum(k for i, k in enumerate(self.exponents(f)) if i not in I), len(I))

    def at(self, values: Mapping[Any, Any]) -> Self:
        """Return the same law with values put in for some of its symbols."""
        ours, named = {symbol.name: symbol for symbol in self.symbols}, by_name(values)
        if unknown := sorted(named.keys() - ours.keys()):
            known = ", ".join(sorted(ours)) or "none"
            raise SymselError(f"the law has no symbol {', '.join(unknown)}: it has {known}")
        return self._substituted(
            {
                ours[name]: sympy.oo
                if is_infinite(value)
                else scalar(value, f"the value of {name}")
                for name, value in named.items()
            }
        )

    def gram(self, terms: Sequence[Monomial]) -> fmpq_mat:
        """Return M = E(φφᵀ) for the monomials ``terms``, when the law is all rational numbers."""
        self.require(2 * highest(terms))
        moments = self.moments()
        if (
            moments.ring.atoms[len(self.names) :]
            or (M := numeric(moments.matrix(terms, terms))) is None
        ):
            found = ", ".join(map(str, moments.ring.atoms[len(self.names) :]))
            raise SymselError(f"the law must be given in rational numbers, but it has {found}")
        return M

    def moments(self, used: Collection[int] | None = None, extra: Iterable[Expr] = ()) -> Moments:
        """Set the law to work on the variables at ``used``, in a ring that has ``extra`` too."""
        used = range(len(self.names)) if used is None else sorted(used)
        ring = Ring([*self.parameters(used), *extra], [self.variables[i] for i in used])
        return self._moments(ring, used)

    def needs(self, order: int, s: int = 0) -> Basic:
        """Return the condition for moments of ``order``, given s other variables."""
        shift, rest = self.index.as_coeff_Add() if self.index.free_symbols else (0, self.index)
        return rest > self.bound(order, s) - shift

    def proviso(self, order: int, s: int = 0) -> Basic | None:
        """Return the condition to print beside a formula: none, when it is known to be met."""
        condition = self.needs(order, s)
        return condition if condition.is_Relational and order else None

    def require(self, order: int, s: int = 0, what: str = "") -> None:
        """Refuse a moment that does not exist, or that is past the limit."""
        if order > MAX_ORDER:
            raise TooLarge(f"a moment of order {order:,} is past the limit of {MAX_ORDER:,}")
        if self.index.is_number and not self.index > self.bound(order, s):
            what = what or f"a {'conditional ' * bool(s)}moment of order {order}"
            raise SymselError(
                f"{what} does not exist at {self.index_name} = {self.index}: "
                f"it needs {self.index_name} > {self.bound(order, s)}"
            )

    def exponents(self, eta: Any) -> Monomial:
        """Return η as one whole number for each variable."""
        powers = items(eta)
        if len(powers) != len(self.names):
            raise SymselError(
                f"the exponents have length {len(powers)}, but there must be one for each of "
                f"the variables {', '.join(self.names)}"
            )
        return tuple(whole_number(k, "an exponent", least=0, most=MAX_ORDER) for k in powers)

    def positions(self, names: Names) -> Given:
        """Return where the named variables stand."""
        wanted = list(names) if isinstance(names, set | frozenset) else items(names)
        for name in map(str, wanted):
            if name not in self.names:
                raise SymselError(
                    f"unknown variable {name!r}: the variables are {', '.join(self.names)}"
                )
        return frozenset(map(self.names.index, map(str, wanted)))

    def in_own_symbols(self, value: Any, what: str) -> Expr:
        """Return a user's value, in which a symbol with one of the law's names is the law's."""
        expr = scalar(value.as_expr() if isinstance(value, sympy.Poly) else value, what, self.names)
        self.positions(
            [s.name for s in expr.atoms(Symbol) - self.symbols if re.fullmatch(r"x\d+", s.name)]
        )
        return renamed(expr, [*self.symbols, *self.variables])

    def _check_symbols(self) -> None:
        counts = Counter([*self.names, *(symbol.name for symbol in self.symbols)])
        if twice := [name for name, count in counts.items() if count > 1]:
            raise SymselError(
                f"{twice[0]} names two things: a parameter cannot be a variable, "
                "and symbols of one name need the same assumptions"
            )

    def _posed(
        self, polynomials: Sequence[Any], given: Names
    ) -> tuple[Moments, Given, list[Ratio]]:
        I = self.positions(given)
        exprs = [self.in_own_symbols(f, "the polynomial") for f in polynomials]
        present = set().union(*(expr.free_symbols for expr in exprs))
        moments = self.moments(I | {i for i, x in enumerate(self.variables) if x in present}, exprs)
        return moments, I, list(map(moments.ring, exprs))


def variable_names(names: Names | None, r: int) -> tuple[str, ...]:
    """Return the names of r variables: x1, x2, … unless ``names`` says otherwise."""
    whole_number(r, "the number of variables", least=1, most=MAX_VARIABLES)
    chosen = (
        tuple(f"x{i + 1}" for i in range(r)) if names is None else tuple(map(str, items(names)))
    )
    if len(chosen) != r or len(set(chosen)) != r or not all(chosen):
        raise SymselError(f"the variables need {r} different names, not {list(chosen)}")
    return chosen
