"""A law at work inside one ring: the source of moments on which everything else is written."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import reduce

from sympy import Expr, ImmutableMatrix, Symbol

from symsel.algebra.building import check_size
from symsel.algebra.matrices import solve
from symsel.algebra.monomials import Monomial, highest, monomials, support, times
from symsel.algebra.ratio import Ratio
from symsel.algebra.ring import Ring

type Given = frozenset[int]
type Parts = Sequence[Ratio]  # of a sum; the m-th is of degree m in the spread of the law

NOTHING: Given = frozenset()


class Moments(ABC):
    """The moments of the variables ``x``. Whether they exist is for the law to say."""

    def __init__(self, ring: Ring, x: Sequence[Symbol]) -> None:
        self.ring, self.x = ring, x
        self._totals: dict[Monomial, Ratio] = {}

    @abstractmethod
    def raw(self, eta: Monomial) -> Parts:
        """Return E(x^η)."""

    def centred(self) -> tuple[Moments, list[Ratio]]:
        """Return the moments of x − a, and a, for the point a that makes them simplest."""
        return self, [self.ring.constant(0)] * len(self.x)

    def central(self, eta: Monomial) -> Parts:
        """Return E((x − μ)^η)."""
        product = self.ring.constant(1)
        for i in support(eta):
            mean = self.total(tuple(int(j == i) for j in range(len(eta))))
            product *= (self.ring(self.x[i]) - mean) ** eta[i]
        return self.expect(product)

    def total(self, eta: Monomial) -> Ratio:
        """Return E(x^η) over one denominator."""
        if eta not in self._totals:
            self._totals[eta] = self.ring.sum(self.raw(eta))
        return self._totals[eta]

    def matrix(self, rows: Sequence[Monomial], columns: Sequence[Monomial]) -> list[list[Ratio]]:
        """Return a block of M = E(φφᵀ)."""
        return [[self.total(times(a, b)) for b in columns] for a in rows]

    def formula(self, parts: Parts, *, factor: bool = False) -> Expr:
        """Return a mean in SymPy, collected by its factors in ν; ``factor`` shortens each part."""
        ring = self.ring
        check_size(parts)
        ring.restart()
        if all(atom in self.x for atom in ring.atoms):  # only numbers and x_I: one polynomial
            return ring.expression(ring.sum(parts).reduced().expanded())
        parts = [part.reduced() for part in parts]
        if not factor:
            return ring.expression(*parts)
        if 0 < (terms := sum(len(part.poly) for part in parts)) < 200:  # they may cancel
            whole = ring.sum(parts).reduced()
            parts = [whole] if len(whole.poly) < terms else parts
        return ring.expression(*map(Ratio.shortest, parts))

    def written(self, rows: Sequence[Monomial], columns: Sequence[Monomial]) -> ImmutableMatrix:
        """Return a block of M in SymPy."""
        etas = [times(a, b) for a in rows for b in columns]
        parts = {eta: self.raw(eta) for eta in set(etas)}
        check_size(part for moment in parts.values() for part in moment)
        made = {eta: self.formula(moment) for eta, moment in parts.items()}
        return ImmutableMatrix(len(rows), len(columns), [made[eta] for eta in etas])

    def regression(self, J: Sequence[Monomial], I: Sequence[Monomial]) -> list[list[Ratio]]:
        """Return B_JI = M_JI M_II⁻¹, where ``I`` is every term in some variables up to a degree."""
        return solve(self.ring, self.matrix(I, I), self.matrix(J, I))[0]

    def monomial(self, eta: Monomial) -> Ratio:
        """Return x^η."""
        powers = (self.ring(x) ** k for x, k in zip(self.x, eta, strict=True) if k)
        return reduce(Ratio.__mul__, powers, self.ring.constant(1))

    def terms(self, f: Ratio, given: Given = NOTHING) -> dict[Monomial, Ratio]:
        """Return the coefficients of ``f`` as a polynomial in the variables that are not given."""
        return self.ring.split(f, [None if i in given else x for i, x in enumerate(self.x)])

    def order(self, f: Ratio, given: Given = NOTHING) -> int:
        """Return the order of the highest moment that the mean of ``f`` needs."""
        return highest(self.terms(f, given))

    def expect(self, f: Ratio, given: Given = NOTHING) -> Parts:
        """Return E(f | x_I), as the polynomial in x_I of f's degree that is nearest to ``f``."""
        terms = self.terms(f)
        if not given or not terms:
            return self.combined(terms, {eta: self.raw(eta) for eta in terms})
        if all(support(eta) <= given for eta in terms):
            return [f]
        kept = [iter(term) for term in monomials(len(given), self.order(f))]
        I = [tuple(next(term) if i in given else 0 for i in range(len(self.x))) for term in kept]
        B = self.regression(list(terms), I)
        fits = [
            self.ring.sum(b * self.monomial(term) for b, term in zip(row, I, strict=True))
            for row in B
        ]
        return self.combined(terms, {eta: [fit] for eta, fit in zip(terms, fits, strict=True)})

    def covariance(self, f: Ratio, g: Ratio, given: Given = NOTHING) -> Parts:
        """Return E(fg | x_I) − E(f | x_I) E(g | x_I)."""
        graded = defaultdict(list, {m: [part] for m, part in enumerate(self.expect(f * g, given))})
        mean_of_g = self.expect(g, given)
        for m, a in enumerate(self.expect(f, given)):
            for n, b in enumerate(mean_of_g):
                graded[m + n].append(-a * b)
        return [self.ring.sum(graded[m]) for m in range(len(graded))]

    def combined(self, terms: Mapping[Monomial, Ratio], means: Mapping[Monomial, Parts]) -> Parts:
        """Return the mean of a polynomial, from its coefficients and the means of its terms."""
        graded = defaultdict(list)
        for eta, coefficient in terms.items():
            for m, part in enumerate(means[eta]):
                graded[m].append(coefficient * part)
        return [self.ring.sum(graded[m]) for m in range(len(graded))]
