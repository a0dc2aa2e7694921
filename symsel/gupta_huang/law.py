"""The exact joint law of S_i = SS_i/σ², as SymPy formulas.

S_i = W + Z_i², where W ~ χ²_m is independent of Z ~ N(μ, K). Every formula is written in C and β
rather than in r_ij = C_ij/√(C_ii C_jj) and μ_i = β_i/(σ√C_ii), so rational input stays rational.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

import sympy
from flint import fmpq, fmpq_mat
from sympy import Expr, ImmutableMatrix, Symbol

from symsel.algebra.building import check_size
from symsel.algebra.matrices import Rows, dot, solve
from symsel.algebra.monomials import Monomial
from symsel.algebra.names import indexed
from symsel.algebra.numbers import rational
from symsel.algebra.ratio import Ratio
from symsel.algebra.ring import Ring
from symsel.algebra.values import items, scalar, vector
from symsel.errors import SymselError, TooLarge, whole_number
from symsel.gupta_huang.characteristic import characteristic_function
from symsel.render.report import Equation, Formula, Paragraph, Report
from symsel.render.result import Result

MAX_SYMBOLIC = 50  # variables
MAX_ORDER = 1_000
MAX_STEPS = 250_000  # of the walks behind the cumulants that are asked for at once
MAX_EDGEWORTH = 12  # variables, or a quarter as many in symbols


@dataclass(frozen=True, repr=False)
class SumsOfSquares(Result):
    """The law of S₁ … S_k. Get one from ``symbolic``, or from a design's ``law``.

    >>> S = SumsOfSquares.symbolic(2)
    >>> S.cumulant((1, 0)), S.cumulant((1, 1))
    (m + mu1**2 + 1, 2*m + 4*mu1*mu2*r12 + 2*r12**2)
    """

    m: Expr
    C: ImmutableMatrix
    beta: ImmutableMatrix
    variance: Expr = sympy.S.One
    scale: Expr = sympy.S.One  # a factor on every S_i

    @classmethod
    def symbolic(cls, k: int) -> Self:
        """Return the law for any design of ``k`` variables, in m, r12, … and mu1, …."""
        k = whole_number(k, "the number of variables", least=1, most=MAX_SYMBOLIC)

        def r(i: int, j: int) -> Expr:
            return sympy.S.One if i == j else Symbol(indexed("r", sorted([i + 1, j + 1]), k))

        return cls(Symbol("m"), ImmutableMatrix(k, k, r), _symbols("mu", k))

    @classmethod
    def of(cls, n: int, C: fmpq_mat, beta: Any, variance: Any) -> Self:
        """Return the law for a design, where the slopes and σ² are numbers or formulas."""
        k, sigma2 = C.nrows(), scalar(variance, "the variance")
        slopes = _column([0] * k if beta is None else beta, k, "β (without the intercept)")
        if sigma2.is_nonpositive:
            raise SymselError(f"the variance must be positive, not {sigma2}")
        entries = ImmutableMatrix(k, k, [rational(entry) for entry in C.entries()])
        return cls(sympy.Integer(n - k - 1), entries, slopes, sigma2)

    @property
    def k(self) -> int:
        return int(self.C.rows)

    @property
    def noncentralities(self) -> list[Expr]:
        """λ_i = μ_i², so that S_i is noncentral chi-square with mean ν + λ_i."""
        return [self.beta[i] ** 2 / (self.variance * self.C[i, i]) for i in range(self.k)]

    @property
    def gamma(self) -> ImmutableMatrix:
        """Γ, the correlations of the S_i at β = 0 and in the surrogate: (m + r_ij²)/ν."""
        C, m = self.C, self.m
        return ImmutableMatrix(
            self.k, self.k, lambda i, j: (m + C[i, j] ** 2 / (C[i, i] * C[j, j])) / (m + 1)
        )

    def surrogate(self, inferior: Any) -> Self:
        """Return what the paper puts in this law's place: the law at β = 0, divided by δ₂."""
        delta2 = scalar(inferior, "δ₂ (inferior)")
        if delta2.is_number and not 0 < delta2 < 1:
            raise SymselError(f"δ₂ (inferior) must lie strictly between 0 and 1, not {delta2}")
        return replace(self, beta=self.beta * 0, scale=1 / delta2)

    def cumulant(self, exponents: Sequence[int]) -> Expr:
        """Return the joint cumulant in which S_i occurs ``exponents[i]`` times."""
        return self.cumulants([exponents])[0]

    def cumulants(self, wanted: Iterable[Sequence[int]]) -> list[Expr]:
        """Return several: each is 2ⁿ⁻¹[(n − 1)!·m + Σ cycles + Σ paths], for its order n."""
        etas = [self._checked(exponents) for exponents in wanted]
        if sum(map(_steps, etas)) > MAX_STEPS:
            raise TooLarge(
                f"this takes more than the limit of {MAX_STEPS:,} steps: "
                "ask for a lower order or fewer variables"
            )
        used = [i for i in range(self.k) if any(eta[i] for eta in etas)]
        block, slopes = self.C.extract(used, used), [self.beta[i] for i in used]
        ring = Ring([self.m, self.variance, self.scale, *block, *slopes])
        # Only σ²C matters, and whole numbers add far faster than fractions.
        whole = math.lcm(*(entry.q for entry in block if entry.is_Rational))
        C = [[ring(entry) * whole for entry in row] for row in block.tolist()]
        beta, precision = list(map(ring, slopes)), ring(1 / self.variance) * whole
        m, scale = ring(self.m), ring(self.scale)
        found = []
        for eta in (tuple(eta[i] for i in used) for eta in etas):
            n, walks = sum(eta), cycles(ring, C, eta) + paths(ring, C, beta, eta) * precision
            norm = math.prod(C[i][i].number ** power for i, power in enumerate(eta))
            total = m * math.factorial(n - 1) + walks * ring.constant(fmpq(1) / norm)
            found.append(total * scale**n * 2 ** (n - 1))
        check_size(found)
        return list(map(ring.expression, found))

    def _checked(self, exponents: Sequence[int]) -> Monomial:
        eta = [whole_number(e, "an exponent", least=0, most=MAX_ORDER) for e in items(exponents)]
        if len(eta) != self.k:
            raise SymselError(f"give {self.k} exponents, one for each variable, not {len(eta)}")
        whole_number(sum(eta), "the order of a cumulant", least=1, most=MAX_ORDER)
        return tuple(eta)

    def characteristic_function(self, t: Any = None) -> Expr:
        """Return E exp(i Σ t_j S_j), on the right branch for all real t; by default in t1, ….

        >>> SumsOfSquares.symbolic(1).characteristic_function().subs({"m": 1, "mu1": 0})
        1/(-2*I*t1 + 1)
        """
        point = _symbols("t", self.k) if t is None else _column(t, self.k, "t")
        return characteristic_function(self, [value * self.scale for value in point])

    def edgeworth_term(self) -> Expr:
        """Return the surrogate's term of order 1/√ν, a cubic p in u1, ….

        U_i = (δ₂S_i − ν)/√(2ν) has nearly the density (1 + p) times that of N(0, Γ).

        >>> SumsOfSquares.symbolic(1).edgeworth_term()
        sqrt(2)*u1*(u1**2 - 3)/(3*sqrt(m + 1))
        """
        most = MAX_EDGEWORTH // 4 if self.C.free_symbols else MAX_EDGEWORTH
        if self.k > most:
            raise TooLarge(f"the Edgeworth term of this law is limited to {most} variables")
        u, each = _symbols("u", self.k), range(self.k)
        ring = Ring([self.m, *self.C], list(u))
        m, C = ring(self.m), [list(map(ring, row)) for row in self.C.tolist()]
        identity = [[ring.constant(int(i == j)) for j in each] for i in each]
        inverse, _ = solve(ring, [list(map(ring, row)) for row in self.gamma.tolist()], identity)
        y = [dot(ring, row, list(map(ring, u))).reduced() for row in inverse]

        def third(h: int, i: int, j: int) -> Ratio:  # κ_hij/8 of the δ₂S_i
            return m + C[h][i] * C[i][j] * C[j][h] / (C[h][h] * C[i][i] * C[j][j])

        hermite = {(i, j): y[i] * y[j] - inverse[i][j] * 3 for i, j in product(each, each)}
        total = dot(
            ring, y, [ring.sum(third(h, *ij) * hermite[ij] for ij in hermite) for h in each]
        )
        cubic = ring.expression((total / (m + 1)).shortest())
        return sympy.sqrt(2) / (3 * sympy.sqrt(self.m + 1)) * cubic

    def report(self) -> Report:
        means = [self.scale * (self.m + 1 + lam) for lam in self.noncentralities]
        text = (
            t"$S_i = SS_i/σ² = W + Z_i²$, where $W$ is chi-square on {self.m} degrees of freedom "
        )
        text += t"and $Z$ is normal, with unit variances, and independent of $W$."
        if self.scale != 1:
            text += t" In this surrogate $Z$ has mean 0, and $S_i$ is multiplied by {self.scale}."
        lines = [
            Equation(t"E({S})", mean) for S, mean in zip(_symbols("S", self.k), means, strict=True)
        ]
        data = {"k": self.k, "m": Formula(self.m), "means": list(map(Formula, means))}
        return Report("The law of the drop-one sums of squares", [Paragraph(text), *lines], data)


def cycles(ring: Ring, C: Rows, eta: Monomial) -> Ratio:
    """Return Σ C_ab C_bc ⋯ C_za, over the (n − 1)! orders of η's factors with the first fixed."""
    a = next(i for i, power in enumerate(eta) if power)
    return _walks(ring, C, {(a, _less(eta, a)): ring.constant(1)}, C[a])


def paths(ring: Ring, C: Rows, beta: Sequence[Ratio], eta: Monomial) -> Ratio:
    """Return Σ β_a C_ab ⋯ C_yz β_z, over all n! orders of η's factors."""
    starts = {(a, _less(eta, a)): beta[a] * power for a, power in enumerate(eta) if power}
    return _walks(ring, C, starts, beta)


def _walks(
    ring: Ring, C: Rows, walks: dict[tuple[int, Monomial], Ratio], end: Sequence[Ratio]
) -> Ratio:
    """Finish walks that are keyed by where they are and what is left to visit, merging as we go."""
    for _ in range(sum(next(iter(walks))[1])):
        longer = defaultdict(list)
        for (a, left), weight in walks.items():
            for b, ways in enumerate(left):
                if ways:
                    longer[b, _less(left, b)].append(weight * C[a][b] * ways)
        walks = {key: ring.sum(weights) for key, weights in longer.items()}
    return ring.sum(weight * end[z] for (z, _), weight in walks.items())


def _less(eta: Monomial, i: int) -> Monomial:
    return (*eta[:i], eta[i] - 1, *eta[i + 1 :])


def _steps(eta: Monomial) -> int:
    return math.prod(power + 1 for power in eta) * sum(map(bool, eta)) ** 2


def _symbols(stem: str, k: int) -> ImmutableMatrix:
    return ImmutableMatrix([Symbol(f"{stem}{i + 1}") for i in range(k)])


def _column(values: Any, k: int, what: str) -> ImmutableMatrix:
    column = vector(values, what)
    if column.rows != k:
        raise SymselError(f"{what} needs {k} values, one for each variable, not {column.rows}")
    return column
