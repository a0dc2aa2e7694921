"""The door between SymPy and FLINT: expressions in, ratios inside, expressions out."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property, reduce

from flint import fmpq, fmpq_mpoly
from sympy import Expr, ImmutableMatrix, Symbol

from symsel.algebra.building import Builder, check_size
from symsel.algebra.monomials import Monomial
from symsel.algebra.numbers import exact, rational
from symsel.algebra.ratio import Field, Ratio, by_power
from symsel.errors import SymselError, TooLarge

MAX_POWER = 10_000
MAX_SYMBOLS = 3000


def atoms(expressions: Iterable[Expr]) -> set[Expr]:
    """Return what the expressions are rational functions of: symbols, and the likes of √2."""
    seen, pending, found = set(), list(expressions), set()
    while pending:
        if (expr := pending.pop()).is_Rational or expr.is_Float or expr in seen:
            continue
        seen.add(expr)
        if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer):
            pending += expr.args
        else:
            found.add(expr)
    return found


class Ring(Field):
    """The rational functions of whatever occurs in ``expressions``; ``first`` lead each term.

    What is no symbol, such as √2, is a generator too, and is put back on the way out. One more
    generator, the ``marker``, stands for nothing: it is there to count with.
    """

    def __init__(self, expressions: Iterable[Expr], first: Sequence[Symbol] = ()) -> None:
        others = atoms(expressions).difference(first)
        self.atoms = [*first, *sorted(others, key=lambda a: a.name if a.is_Symbol else str(a))]
        if len(self.atoms) > MAX_SYMBOLS:
            raise TooLarge(f"{len(self.atoms):,} symbols are past the limit of {MAX_SYMBOLS:,}")
        super().__init__(len(self.atoms) + 1)
        *self._generators, self.marker = self.context.gens()
        self._known = {
            a: Ratio(self, g, {}) for a, g in zip(self.atoms, self._generators, strict=True)
        }
        self._places = {atom: i for i, atom in enumerate(self.atoms)}
        self._stand_ins = {
            Symbol(f"\0{i}"): atom for i, atom in enumerate(self.atoms) if type(atom) is not Symbol
        }

    def __call__(self, expr: Expr) -> Ratio:
        """Return ``expr`` as a ratio."""
        if expr.is_Rational:
            return self.constant(fmpq(expr.p, expr.q))
        if expr not in self._known:
            self._known[expr] = self._converted(expr)
        return self._known[expr]

    def _converted(self, expr: Expr) -> Ratio:
        if expr.is_Add:
            return self.sum(map(self, expr.args))
        if expr.is_Mul:
            return reduce(Ratio.__mul__, map(self, expr.args))
        if expr.is_Float:
            return self.constant(exact(expr))
        return self.power(self(expr.base), int(expr.exp))

    def power(self, base: Ratio, exponent: int) -> Ratio:
        """Return a power that a user asked for."""
        if (
            abs(exponent) * max(1, base.poly.total_degree(), *map(abs, base.factors.values()))
            > MAX_POWER
        ):
            raise TooLarge(f"a power is past the limit of {MAX_POWER:,}")
        if exponent < 0 and self.vanishes(base):
            raise SymselError("the formula divides by zero")
        return base**exponent

    def vanishes(self, ratio: Ratio) -> bool:
        """Is ``ratio`` zero, once √2 and its like are put back?"""
        if not ratio or not self._stand_ins:
            return not ratio
        numerator = self.expression(Ratio(self, ratio.expanded().poly, {}))
        return bool(numerator.expand().equals(0))

    def at(self, ratio: Ratio, point: Mapping[Symbol, int]) -> Expr:
        """Return the value of ``ratio`` at a point, which is not finite at a pole."""
        if self._stand_ins:
            return self.expression(ratio).subs(point)
        values = [*(point[atom] for atom in self.atoms), 0]
        factors = (rational(self.factors[key](*values)) ** k for key, k in ratio.factors.items())
        return math.prod(factors, start=rational(ratio.poly(*values)))

    def split(self, ratio: Ratio, variables: Sequence[Symbol | None]) -> dict[Monomial, Ratio]:
        """Return the coefficients of a polynomial in ``variables``; a None among them is absent."""
        wanted = {v for v in variables if v in self._known}
        if self._inside(ratio, wanted):
            ratio = ratio.reduced().expanded()
        if self._inside(ratio, wanted):
            names = ", ".join(str(v) for v in variables if v in wanted)
            raise SymselError(f"only a polynomial in {names} has a formula for its mean")
        pieces = {(): ratio.poly} if ratio else dict[Monomial, fmpq_mpoly]()
        for variable in variables:
            if variable not in wanted:
                pieces = {(*powers, 0): poly for powers, poly in pieces.items()}
                continue
            generator = self(variable).poly
            self.spend(len(ratio.poly) * 4 + 30 * len(pieces))
            pieces = {
                (*powers, k): coefficient
                for powers, poly in pieces.items()
                for k, coefficient in enumerate(by_power(poly, generator))
                if not coefficient.is_zero()
            }
        return {powers: Ratio(self, poly, ratio.factors) for powers, poly in pieces.items()}

    def _inside(self, ratio: Ratio, symbols: Collection[Symbol]) -> bool:
        """Does one of ``symbols`` stand in a factor, or inside a root or the like?"""
        if any(atom.free_symbols.intersection(symbols) for atom in self._stand_ins.values()):
            return True
        factors = Ratio(self, self.context.constant(1), ratio.factors)
        return bool(ratio.factors) and self.involves([factors], symbols)

    def involves(self, ratios: Iterable[Ratio], symbols: Collection[Symbol]) -> bool:
        """Is any of ``symbols`` written in the ratios?"""
        inner = [a for a in self._stand_ins.values() if a.free_symbols.intersection(symbols)]
        places = [self._places[atom] for atom in (*symbols, *inner)]
        polys = [p for r in ratios for p in (r.poly, *map(self.factors.__getitem__, r.factors))]
        return any(degrees[i] > 0 for degrees in map(fmpq_mpoly.degrees, polys) for i in places)

    @cached_property
    def _builder(self) -> Builder:
        names = {atom: name for name, atom in self._stand_ins.items()}
        return Builder(self, [names.get(atom, atom) for atom in self.atoms])

    def expression(self, *ratios: Ratio) -> Expr:
        """Return the sum of ``ratios`` in SymPy, each in the form that it has."""
        check_size(ratios)
        built = self._builder.sum(ratios)
        return built.xreplace(self._stand_ins) if self._stand_ins else built

    def matrix(self, rows: Sequence[Sequence[Ratio]], columns: int) -> ImmutableMatrix:
        """Return a matrix in SymPy, each entry in its shortest form."""
        distinct = {id(ratio): ratio for row in rows for ratio in row}
        check_size(distinct.values())
        made = {}
        for key, ratio in distinct.items():
            self.restart()
            made[key] = self.expression(ratio.shortest())
        return ImmutableMatrix(len(rows), columns, [made[id(r)] for row in rows for r in row])
