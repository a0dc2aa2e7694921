"""The derivation in m_J, C and q, where no determinant appears.

Given x_I, x_J has the mean m_J, and a dispersion in proportion to C and to w = ν − 2 + q (to ν + q
when Σ is the scale). V is M_JJ less the second moments of E(φ_J | x_I), a polynomial in x_I, m_J
and w. The vector (x_I, m_J) is Student with Σ − C in place of Σ, and weighting its density by wᵏ
only lowers ν by 2k. So for g homogeneous of degree 2j about the mean,

    E(wᵏ g) = t_(k+j) (ν + s − 2)(ν + s − 4)…(ν + s − 2k) E_normal(g),

where t_m is the factor of the plain Student moment.
"""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property

import sympy
from sympy import Expr, ImmutableMatrix, Symbol

from symsel.algebra.matrices import Rows
from symsel.algebra.monomials import Monomial, highest
from symsel.algebra.names import indexed
from symsel.algebra.ratio import Ratio
from symsel.brooks.criterion import criterion
from symsel.brooks.derivation_report import as_data, grid, title
from symsel.brooks.terms import Terms
from symsel.errors import SymselError
from symsel.laws.mixture import Conditional, StudentMoments, Tails
from symsel.laws.moments import NOTHING, Moments
from symsel.laws.normal import NormalMoments
from symsel.laws.student import Student
from symsel.render.report import Block, Equation, Formula, Heading, Paragraph, Report
from symsel.render.result import Result


class Compact(Result):
    """A derivation in the symbols m2, C22, …, q. ``.subs(definitions)`` gives the explicit one."""

    def __init__(self, terms: Terms, theta: Mapping[Monomial, Expr]) -> None:
        if not isinstance(terms.law, Student):
            raise SymselError("only a Student law has a compact form")
        self.terms, self.law, self._theta = terms, terms.law, theta
        r = len(self.law.names)
        J = [j for j in range(r) if j not in terms.given]
        self._m = {j: Symbol(f"m{j + 1}") for j in J}
        self._C = {(j, k): Symbol(indexed("C", sorted((j + 1, k + 1)), r)) for j in J for k in J}
        self._q = Symbol("q")
        self._symbols = [*self._m.values(), *self._C.values(), self._q]
        taken = {*self.law.variables, *self.law.symbols}.union(
            *(t.free_symbols for t in theta.values())
        )
        if clash := {s.name for s in taken} & {s.name for s in self._symbols}:
            raise SymselError(f"the compact form needs the name {min(clash)}, which is in use")
        self._active = [term for term in terms.J if theta[term] != 0]

    @cached_property
    def definitions(self) -> dict[Symbol, Expr]:
        """Each of m_J, C and q, in μ, Σ and x_I."""
        moments = self._moments()
        law = moments.given(self.terms.given)
        values = {m: law.mean[j] for j, m in self._m.items()}
        values |= {C: law.matrix[jk] for jk, C in self._C.items()} | {self._q: law.tails.q}
        return {
            symbol: moments.ring.expression(value.shortest()) for symbol, value in values.items()
        }

    @cached_property
    def conditional(self) -> ImmutableMatrix:
        """E(φ_J | x_I), which is B_JI φ_I."""
        self.law.require(highest(self.terms.J), len(self.terms.given), "B_JI")
        return ImmutableMatrix(len(self.terms.J), 1, self._means(self.terms.J))

    @cached_property
    def V(self) -> ImmutableMatrix:
        """Equation (7), in μ, Σ and C."""
        self.law.require(2 * highest(self.terms.J), what="V")
        moments = self._moments()
        return moments.ring.matrix(self._dispersion(moments, self.terms.J, ()), len(self.terms.J))

    @cached_property
    def criterion(self) -> Expr:
        """Equation (8) without the cost, in μ, Σ and C."""
        self.law.require(2 * highest(self._active), what="the criterion")
        moments = self._moments()
        theta_J = {term: moments.ring(self._theta[term]) for term in self._active}
        return moments.ring.expression(*criterion(moments, theta_J, self.terms.I, self._dispersion))

    @cached_property
    def predictor(self) -> Expr:
        """The best predictor of y, in x_I, m_J, C and q."""
        self.law.require(highest(self._active), len(self.terms.given), "the predictor")
        terms = [*self.terms.I, *self._active]
        return sympy.Add(
            *(self._theta[t] * mean for t, mean in zip(terms, self._means(terms), strict=True))
        )

    def _moments(self) -> StudentMoments:
        moments = self.law.moments(extra=[*self._symbols, *self._theta.values()])
        assert isinstance(moments, StudentMoments)
        moments.given(self.terms.given)  # a singular Σ_II is refused here too
        return moments

    def _given(self, moments: StudentMoments, mean: Mapping[int, Symbol]) -> Conditional:
        """Return the law of all of x given x_I, where ``mean`` stands for m_J."""
        ring, plain, n = moments.ring, moments.given(NOTHING).tails, range(len(moments.x))
        m = {i: ring(mean.get(i, moments.x[i])) for i in n}
        C = {(i, j): ring(self._C.get((i, j), sympy.S.Zero)) for i in n for j in n}
        return Conditional(
            ring, m, C, Tails(plain.df, plain.is_scale, ring(self._q), len(self.terms.given))
        )

    def _means(self, terms: Sequence[Monomial]) -> list[Expr]:
        moments = self._moments()
        law = self._given(moments, self._m)
        return [moments.ring.expression(*law.parts(term)) for term in terms]

    def _dispersion(self, moments: Moments, J: Sequence[Monomial], _: Sequence[Monomial]) -> Rows:
        assert isinstance(moments, StudentMoments)
        ring, law, given = moments.ring, moments.given(NOTHING), self._given(moments, {})
        between = NormalMoments(
            ring, law.mean, {ij: law.matrix[ij] - C for ij, C in given.matrix.items()}
        )

        @cache
        def weighted(gamma: Monomial, k: int) -> Ratio:  # E(wᵏ x^γ), less (ν + s − 2)…(ν + s − 2k)
            return ring.sum(N and N * law.tails[k + j] for j, N in enumerate(between.parts(gamma)))

        def explained(a: Sequence[Ratio], b: Sequence[Ratio]) -> Ratio:
            return ring.sum(
                coefficient * weighted(gamma, m + n) * given.tails.overlap(m, n)
                for m, N_a in enumerate(a)
                for n, N_b in enumerate(b)
                for gamma, coefficient in moments.terms(N_a * N_b).items()
            )

        parts, M, n = list(map(given.normal.parts, J)), moments.matrix(J, J), range(len(J))
        lower = [[M[i][j] - explained(parts[i], parts[j]) for j in range(i + 1)] for i in n]
        return [[lower[max(i, j)][min(i, j)] for j in n] for i in n]

    def report(self) -> Report:
        J, proviso = list(self.terms.column(self.terms.J)), self.law.proviso
        xi, s, order = self.terms.degree, len(self.terms.given), highest(self._active)
        blocks: list[Block] = [
            *self.law.described(),
            Heading(t"The law of $x_J$ given $x_I$"),
            Paragraph(
                t"With $d = x_I − μ_I$, put $m_J = μ_J + Σ_JI Σ_II⁻¹ d$, "
                t"$C = Σ_JJ − Σ_JI Σ_II⁻¹ Σ_IJ$ and $q = dᵀ Σ_II⁻¹ d$."
            ),
            *(
                Equation(t"E({term} | x_I)", mean, proviso(xi, s))
                for term, mean in zip(J, self.conditional, strict=True)
            ),
            Heading(t"The dispersion $V$, equation (7)"),
            grid(t"V", "V", J, J, self.V, proviso(2 * xi)),
            Heading(t"The criterion $Q = θ_Jᵀ V θ_J$, equation (8) without the cost"),
            Equation(t"Q", self.criterion, proviso(2 * order), "criterion"),
            Heading(t"The best predictor of $y$"),
            Equation(t"E(y | x_I)", self.predictor, proviso(order, s), "predictor"),
        ]
        data = self.law.convention | {
            "phi_J": list(map(Formula, J)),
            "definitions": {
                symbol.name: Formula(value) for symbol, value in self.definitions.items()
            },
            "conditional": list(map(Formula, self.conditional)),
            **{name: as_data(getattr(self, name)) for name in ("V", "criterion", "predictor")},
        }
        return Report(title(self.terms), blocks, data, names=self.law.names)
