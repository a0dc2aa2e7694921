"""Student moments, plain and conditional, from the normal mixture (15) of Brooks (1973).

Given x_I, with d = x_I − μ_I, put q = dᵀΣ_II⁻¹d, m_J = μ_J + Σ_JI Σ_II⁻¹ d and
C = Σ_JJ − Σ_JI Σ_II⁻¹ Σ_IJ. Then

    E(x_J^α | x_I) = Σₘ Nₘ(α; m_J, C) (ν − 2 + q)ᵐ / ((ν + s − 2)(ν + s − 4)…(ν + s − 2m))

with ν + q in place of ν − 2 + q when Σ is the scale. The plain moment is the case s = 0, q = 0.
"""

from collections.abc import Mapping, Sequence
from functools import cache

from sympy import Symbol

from symsel.algebra.matrices import dot, solve
from symsel.algebra.monomials import Monomial, support, times
from symsel.algebra.ratio import Ratio
from symsel.algebra.ring import Ring
from symsel.errors import SymselError
from symsel.laws.moments import NOTHING, Given, Moments, Parts
from symsel.laws.normal import NormalMoments


class Tails:
    """The factors by which Student moments exceed normal ones. ``df`` is None for ν = ∞."""

    def __init__(self, df: Ratio | None, is_scale: bool, q: Ratio, s: int) -> None:
        self.df, self.is_scale, self.q, self.s = df, is_scale, q, s
        self._known = [q.field.constant(1)]

    def __getitem__(self, m: int) -> Ratio:
        if self.df is None:
            return self._known[0]
        while (j := len(self._known)) <= m:
            w = self.df + self.q - (0 if self.is_scale else 2)
            step = (w.packed() if self.q else w.factored()) / (self.df + (self.s - 2 * j))
            self._known.append(self._known[-1] * step)
        return self._known[m]

    def overlap(self, m: int, n: int) -> Ratio:
        """Return the product of the factors m and n over the factor m + n, in which q cancels."""
        return self[m] * self[n] / self[m + n]


class Conditional:
    """The law of x_J given x_I: m_J is its ``mean``, and C its ``matrix``."""

    def __init__(
        self,
        ring: Ring,
        mean: Mapping[int, Ratio],
        matrix: Mapping[tuple[int, int], Ratio],
        tails: Tails,
    ) -> None:
        self.mean, self.matrix, self.tails = mean, matrix, tails
        self.normal = NormalMoments(ring, mean, matrix)

    def parts(self, alpha: Monomial) -> Parts:
        """Return E(x_J^α | x_I)."""
        return [part and part * self.tails[m] for m, part in enumerate(self.normal.parts(alpha))]


class StudentMoments(Moments):
    """The moments of a Student law, whose parameters are known for the variables in ``mean``."""

    def __init__(self, ring: Ring, x: Sequence[Symbol], law: Conditional) -> None:
        super().__init__(ring, x)
        self._laws = {NOTHING: law}

    def given(self, given: Given) -> Conditional:
        """Return the law of the other variables, given those at the positions ``given``."""
        if given not in self._laws:
            self._laws[given] = self._conditioned(sorted(given))
        return self._laws[given]

    def _conditioned(self, I: list[int]) -> Conditional:
        ring, law = self.ring, self._laws[NOTHING]
        mu, sigma, J = law.mean, law.matrix, [j for j in law.mean if j not in I]
        d = [ring(self.x[i]) - mu[i] for i in I]
        across = {j: [sigma[j, i] for i in I] for j in J}
        (e, *rows), rank = solve(ring, [[sigma[i, k] for k in I] for i in I], [d, *across.values()])
        if rank < len(I):
            names = ", ".join(self.x[i].name for i in I)
            raise SymselError(
                f"the covariance of {names} is singular, so it cannot be conditioned on"
            )
        slopes = dict(zip(J, rows, strict=True))
        m = {j: (mu[j] + dot(ring, slopes[j], d)).reduced() for j in J}
        C = {
            (j, k): (sigma[j, k] - dot(ring, slopes[j], across[k])).reduced()
            for j in J
            for k in J
            if j <= k
        }
        C |= {(k, j): entry for (j, k), entry in C.items()}
        q = dot(ring, d, e).reduced()
        return Conditional(ring, m, C, Tails(law.tails.df, law.tails.is_scale, q, len(I)))

    def raw(self, eta: Monomial) -> Parts:
        return self._laws[NOTHING].parts(eta)

    def centred(self) -> tuple[StudentMoments, list[Ratio]]:
        law, zero = self._laws[NOTHING], self.ring.constant(0)
        central = Conditional(self.ring, dict.fromkeys(law.mean, zero), law.matrix, law.tails)
        return StudentMoments(self.ring, self.x, central), [
            law.mean.get(i, zero) for i in range(len(self.x))
        ]

    def expect(self, f: Ratio, given: Given = NOTHING) -> Parts:
        terms = self.terms(f, given)
        if not any(map(any, terms)):
            return [f]
        return self.combined(terms, {alpha: self.given(given).parts(alpha) for alpha in terms})

    def regression(self, J: Sequence[Monomial], I: Sequence[Monomial]) -> list[list[Ratio]]:
        """Return B_JI with no inverse of M_II: it holds the coefficients of E(φ_J | x_I)."""
        given, zero = frozenset().union(*map(support, I)), self.ring.constant(0)

        @cache
        def coefficients(alpha: Monomial) -> dict[Monomial, Ratio]:
            mean = self.ring.sum(self.given(given).parts(alpha))
            return {term: b.reduced() for term, b in self.terms(mean).items()}

        rows = []
        for eta in J:
            alpha = tuple(0 if i in given else k for i, k in enumerate(eta))
            known = tuple(map(int.__sub__, eta, alpha))
            row = {times(term, known): b for term, b in coefficients(alpha).items()}
            rows.append([row.get(term, zero) for term in I])
        return rows
