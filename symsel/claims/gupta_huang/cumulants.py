"""The characteristic function, the cumulants and the surrogate law: G6 and G9 to G13."""

import math
from itertools import combinations, permutations

import sympy
from sympy import Expr, Matrix, Rational
lazy import numpy as np

from symsel.algebra.monomials import monomials
from symsel.claims.claim import Finding, Steps, claim
from symsel.claims.gupta_huang.cases import (
    DRAWS,
    ORTHOGONAL,
    SLOPES,
    SMALL,
    B,
    Q,
    mean,
    orthogonal,
    refits,
    small,
    usual,
)
from symsel.gupta_huang import SumsOfSquares
from symsel.render.report import Equation, Figure, Paragraph, Table

T = sympy.symbols("t1:4")
delta2, lam, nu, z = sympy.symbols("delta2 lambda nu z")


def _one_cumulant(n: int) -> Expr:
    """Return the library's nth cumulant of one SS_i/σ², in ν and λ."""
    cumulant = SumsOfSquares.symbolic(1).cumulant([n])
    return cumulant.subs({"m": nu - 1, "mu1": sympy.sqrt(lam)}).expand()


def _series_term(r: int, inferior: Expr) -> Expr:
    """Return the library's terms of degree r in log E exp(Σ t_j SS_j/2), for the surrogate."""
    law = small().surrogate(inferior)
    return sympy.expand(
        sum(
            law.cumulant(eta)
            * math.prod((t / 2) ** e / math.factorial(e) for t, e in zip(T, eta, strict=True))
            for eta in monomials(3, r)
            if sum(eta) == r
        )
    )


@claim(
    "G6",
    "the characteristic function",
    t"The two forms give the joint characteristic function of the $SS_j/2$.",
    "misprint",
    t"The first needs $iT$ for $iI$, and the second a factor $i$ in its exponent.",
    scan=True,
)
def characteristic() -> Steps:
    t = [0.2, -0.1, 0.4]
    yield SMALL
    yield Paragraph(t"Let the slopes be 1, −2 and 1/2. Build $Σ$, and take $t$ = (0.2, −0.1, 0.4).")
    F = np.array(Matrix.vstack(B(1), B(2), B(3)), dtype=float)
    eta, D, I = F @ np.array(mean(SLOPES), dtype=float).ravel(), np.diag(np.repeat(t, 3)), np.eye(9)
    inner = D @ F @ np.linalg.inv(np.eye(6) - 1j * F.T @ D @ F) @ F.T @ D
    outer = D @ np.linalg.inv(I - 1j * F @ F.T @ D)
    forms = {
        "first, printed": 1j * I - inner,
        "second, printed": outer,
        "first, repaired": 1j * D - inner,
        "second, repaired": 1j * outer,
    }
    root = np.linalg.det(I - 1j * F @ F.T @ D) ** -0.5
    values = {name: root * np.exp(eta @ A @ eta / 2) for name, A in forms.items()}
    exact = complex(small(SLOPES).characteristic_function([tj / 2 for tj in t]))
    rows = [[n, Figure(v.real), Figure(v.imag)] for n, v in (values | {"exact": exact}).items()]
    yield Table(["form", "real part", "imaginary part"], rows)
    first, second, *repaired = (abs(value - exact) for value in values.values())
    yield Finding(
        "counterexample",
        t"at one point, on a design of 6 rows, the printed forms miss the exact value by "
        t"{first:.2g} and {second:.2g}; repaired, both agree with it to 12 decimals.",
        min(first, second) > 0.01 and max(repaired) < 1e-12,
    )


@claim(
    "G9",
    "after the second (4)",
    t"The worst configuration is $β = 0$.",
    "fails",
    t"At $β = 0$ no model is inferior. The term that is dropped to get there grows like $√ν$.",
)
def worst_at_zero() -> Steps:
    yield Paragraph(
        t"An inferior model has $λ = ηᵀη ≥ ν(1/δ₂ − 1)$. The paper standardises $SS_j$ and then "
        t"drops the part of its mean that $λ$ brings, which at the boundary is:"
    )
    dropped = ((_one_cumulant(1) - nu) / sympy.sqrt(2 * nu)).subs(lam, nu * (1 / delta2 - 1))
    yield Equation(t"λ/√(2ν)", dropped)
    yield Finding(
        "symbolic identity",
        t"for every $ν$ and $δ₂$, the term dropped is $(1/δ₂ − 1)√(ν/2)$ standard deviations.",
        (dropped - (1 / delta2 - 1) * sympy.sqrt(nu / 2)).expand() == 0,
    )
    yield ORTHOGONAL
    zero, boundary = (usual(orthogonal()).simulate([mu] * 10) for mu in (0, 1))
    yield Finding(
        "simulation",
        t"for $N = 100$ and $k = 10$, $P(CD)$ is {zero.probability:.0f} at $β = 0$, and "
        t"{boundary.probability:.3f} at the boundary (standard error {boundary.error:.1g}).",
        zero.probability == 1 > boundary.probability + 5 * boundary.error,
    )


@claim(
    "G10",
    "after the second (4)",
    t"For large $ν$, the law of $Z$ does not depend on $η$.",
    "holds with condition",
    t"It needs $λ_i/ν → 0$, which no inferior model satisfies.",
)
def free_of_eta() -> Steps:
    yield Paragraph(t"$Z_j$ is $SS_j$ less its mean, over $√(2ν)$. Its variance is:")
    variance = (_one_cumulant(2) / (2 * nu)).expand()
    yield Equation(t"Var Z_j", variance)
    generating = lam * z / (1 - 2 * z) - nu / 2 * sympy.log(1 - 2 * z)
    known = (generating.diff(z, 2).subs(z, 0) / (2 * nu)).expand()
    boundary = variance.subs(lam, nu * (1 / delta2 - 1)).expand()
    yield Finding(
        "symbolic identity",
        t"the variance of $Z_j$ is {variance}, which tends to 1 for a fixed $λ$, but is "
        t"{boundary} at the boundary for every $ν$.",
        variance == known and variance.limit(nu, sympy.oo) == 1 and boundary == 2 / delta2 - 1,
    )


@claim(
    "G11",
    "before (5)",
    t"At the boundary the $SS_i$ are central, with $Σ_ij = B_i B_jᵀ/δ₂$.",
    "fails",
    "That surrogate has the right means, but variances and correlations that are too large.",
)
def surrogate_law() -> Steps:
    yield ORTHOGONAL
    law = orthogonal().law(beta=[sympy.sqrt(90)] * 10)
    wanted = [(1, *[0] * 9), (2, *[0] * 9), (1, 1, *[0] * 8)]
    exact, paper = (np.array(one.cumulants(wanted), float) for one in (law, law.surrogate("1/2")))
    _, first, second, *_ = refits(orthogonal(), 90, [1] * 10)
    drawn = np.array([first.mean(), *np.cov(first, second)[0]])
    laws = {"exact law": exact, "simulated refits": drawn, "surrogate": paper}
    yield Table(
        [t"", t"mean of $SS₁$", t"variance", t"correlation with $SS₂$"],
        [[name, *(Figure(x, 3) for x in (a, b, c / b))] for name, (a, b, c) in laws.items()],
    )
    yield Finding(
        "counterexample",
        t"for $N = 100$, $k = 10$ and $δ₂ = 0.5$, the surrogate has variance {paper[1]:.0f} and "
        t"correlation {paper[2] / paper[1]:.3f}, against the true {exact[1]:.0f} and "
        t"{exact[2] / exact[1]:.3f}, which {DRAWS:,} refits reproduce to 5%.",
        np.allclose(drawn, exact, rtol=0.05) and paper[0] == exact[0] and paper[1] > exact[1],
    )


@claim(
    "G12",
    "(5)",
    t"The cumulant generating function is $log det(I − iΣT)$.",
    "misprint",
    t"The left side lacks the factor $−1/2$; the series on the right is correct.",
    scan=True,
)
def generating_function() -> Steps:
    yield SMALL
    yield Paragraph(
        t"Let $δ₂ = 1/2$, and write $z$ for $i$. The nonzero eigenvalues of $ΣT$ are those of "
        t"$2(t₁Q₁ + t₂Q₂ + t₃Q₃)$, so the determinant is a polynomial $1 + az + bz² + cz³ + ⋯$. "
        t"Expand its logarithm."
    )
    A = (2 * (T[0] * Q(1) + T[1] * Q(2) + T[2] * Q(3))).to_DM()
    _, a, b, c, *_ = A.charpoly()
    printed = [term.as_expr() for term in (a, b - a**2 / 2, c - a * b + a**3 / 3)]
    true = [_series_term(r, Rational(1, 2)) for r in (1, 2, 3)]
    series = [(A**r).to_Matrix().trace() / (2 * r) for r in (1, 2, 3)]
    yield Equation(t"first term, as printed", printed[0])
    yield Equation(t"first term, from the means", true[0])
    yield Finding(
        "symbolic identity",
        t"on a design of 6 rows, for every $t$ and to the third order, the printed left side is "
        t"−2 times the generating function, and the printed series equals it.",
        printed == [-2 * term for term in true] and series == true,
    )


@claim(
    "G13",
    "(6)",
    t"$C₁$, $C₂$ and $C₃$ have the factors $n/2$, $n/2$ and $2n/3$, on every term.",
    "misprint",
    t"$C_r = tr (ΣT)^r$. Each has the one factor $1/δ₂^r$, and only the pure powers of $t_j$ carry "
    t"$ν$. The letter $n$ and the raised indices may be slips of the scan; the factors are not.",
)
def first_terms() -> Steps:
    yield SMALL
    yield Paragraph(t"By (5), $C_r$ is $2r$ times the term of degree $r$ in the cumulant series.")
    true = [2 * r * _series_term(r, delta2) for r in (1, 2, 3)]

    def term(*indices: int) -> Expr:  # tr(B_h B_iᵀ B_i B_jᵀ ⋯) is tr(Q_h Q_i ⋯)
        return math.prod((T[i - 1] * Q(i) for i in indices), start=sympy.eye(6)).trace()

    each = (1, 2, 3)
    cross = [
        0,
        2 * sum(term(i, j) for i, j in combinations(each, 2)),
        3 * sum(T[i - 1] * term(i, j) for i, j in permutations(each, 2)) + 6 * term(1, 2, 3),
    ]
    repaired = [(3 * sum(t**r for t in T) + cross[r - 1]) / delta2**r for r in each]
    pure = [true[r - 1].coeff(T[0], r) for r in each]
    printed = [Rational(3, 2), Rational(3, 2), Rational(2 * 3, 3)]
    yield from (Equation(t"{sympy.Symbol(f'C{r}')}", true[r - 1].factor()) for r in (1, 2))
    yield Finding(
        "symbolic identity",
        t"on a design with $ν = 3$, the coefficients of $t₁$, $t₁²$ and $t₁³$ are {pure[0]}, "
        t"{pure[1]} and {pure[2]}, not {printed[0]}, {printed[1]} and {printed[2]}; the corrected "
        t"forms agree with the cumulants for every $t$ and $δ₂$.",
        [C.expand() for C in repaired] == true and [p.subs(delta2, 1) for p in pure] != printed,
    )
