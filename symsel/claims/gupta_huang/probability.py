"""The probability of a correct decision: G8, G14 to G17, and the guaranteed constant, S2."""

import math

import mpmath
import sympy

from symsel.claims.claim import Finding, Steps, claim
from symsel.claims.gupta_huang.cases import (
    DRAWS,
    ORTHOGONAL,
    Q,
    hald,
    orthogonal,
    orthogonal_cd,
    refitted_cd,
    usual,
)
from symsel.gupta_huang import Design, Rule, calibrate, guaranteed_constant
from symsel.render.report import Equation, Figure, Paragraph, Table


def _both_ways(rule: Rule, mu: list[float]) -> tuple[float, bool]:
    """Return the library's P(CD), and whether refits to raw responses agree with it."""
    probability, (share, error) = rule.simulate(mu).probability, refitted_cd(rule, mu)
    return probability, abs(probability - share) < 4 * error


@claim(
    "G8",
    "the second (4), and after",
    t"$P(CD)$ is least when every $σ_i² = σ₀²/δ₂$, and depends on nothing more.",
    "holds with condition",
    t"It is true for $k = 1$ and for orthogonal designs. Otherwise the signs of the $β_i$ matter, "
    t"and the least value can lie away from the boundary.",
)
def least_favourable() -> Steps:
    s, mu = sympy.symbols("s mu")
    yield Paragraph(
        t"On an orthogonal design, given $SS₀$, the variables are missed independently, each with "
        t"a chance $q = P(−s < Z < s)$ for some $s$, where $Z$ is $N(μ, 1)$."
    )
    q = (sympy.erf((s - mu) / sympy.sqrt(2)) + sympy.erf((s + mu) / sympy.sqrt(2))) / 2
    slope = -sympy.sqrt(2 / sympy.pi) * sympy.exp(-(s**2 + mu**2) / 2) * sympy.sinh(s * mu)
    yield Paragraph(t"Its derivative by $μ$ is $−2φ(s)·exp(−μ²/2)·sinh(sμ)$.")
    yield Finding(
        "symbolic identity",
        t"on orthogonal designs the chance of a miss falls as $μ$ moves away from 0, so the "
        t"boundary is least favourable.",
        (q.diff(mu) - slope.rewrite(sympy.exp)).expand() == 0,
    )
    yield Paragraph(
        t"Now let $N = 14$ and $k = 3$, with every two estimates correlated 0.999, and use $R′$ "
        t"with $δ₂ = 0.9$. Effects are in units of the least that is inferior."
    )
    rule = calibrate(Design.equicorrelated(n=14, k=3, r="0.999"), inferior="0.9", confidence="0.9")
    points: list[list[float]] = [[1, 1, 1], [1, 1, -1], [1, 1.2, -1]]
    found, agree = zip(*(_both_ways(rule, point) for point in points), strict=True)
    rows = [[str(tuple(point)), Figure(p, 3)] for point, p in zip(points, found, strict=True)]
    yield Table([t"effects", t"$P(CD)$"], rows)
    yield Finding(
        "simulation",
        t"on a nearly collinear design, $P(CD)$ is {found[0]:.3f} or {found[1]:.3f} at the "
        t"boundary, by the signs, and {found[2]:.3f} inside it (standard errors below 0.001); "
        t"{DRAWS:,} refits agree.",
        all(agree) and found[0] - 0.01 > found[1] > found[2] + 0.01,
    )


@claim(
    "G14",
    "after (6)",
    t"An Edgeworth term of order $1/√ν$ refines (7).",
    "holds with condition",
    t"It does so for the surrogate law alone. The true $P(CD)$ can get worse.",
)
def edgeworth() -> Steps:
    yield ORTHOGONAL
    constants = {m: usual(orthogonal(), method=m).c for m in ("normal", "edgeworth")}
    paper = [orthogonal_cd(c, surrogate=True) for c in constants.values()]
    true = [orthogonal_cd(c) for c in constants.values()]
    rows = zip(constants, constants.values(), paper, true, strict=True)
    yield Table(
        [t"constant", t"$c$", t"$P(CD)$ in the surrogate", t"true $P(CD)$"],
        [[name, Figure(c, 4), *(Figure(x, 3) for x in chances)] for name, c, *chances in rows],
    )
    yield Finding(
        "quadrature",
        t"for $N = 100$, $k = 10$ and $P* = 0.9$, the term takes the surrogate's $P(CD)$ from "
        t"{paper[0]:.3f} to {paper[1]:.3f}, and the true one from {true[0]:.3f} to {true[1]:.3f}.",
        abs(paper[1] - 0.9) < abs(paper[0] - 0.9) / 5 and true[1] < true[0] < 0.9,
    )


@claim(
    "G15",
    "(7)",
    t"The bound for $Z_j$ is $νc/(2δ₂) − √(ν/2)$, and $ρ_ij = tr(Σ_ji Σ_ij)/ν$.",
    "misprint",
    t"Standardise $δ₂SS_j$: the bound is then $(c − 1)√(ν/2)$, and $ρ_ij$ gains a factor $δ₂²$. "
    t"The slip recurs throughout, so it is not the scan's.",
)
def standardised_bound() -> Steps:
    c, delta2, nu = sympy.symbols("c delta2 nu", positive=True)
    yield Paragraph(
        t"In the surrogate it is $δ₂SS_j$ that has mean $ν$ and variance $2ν$. So the rule's "
        t"$SS_j ≥ νc/δ₂$ puts this bound on the standardised statistic:"
    )
    yield Equation(t"bound", ((delta2 * (nu * c / delta2) - nu) / sympy.sqrt(2 * nu)).factor())
    rho = (Q(1) * Q(2)).trace() * 2**2 / 3
    yield Finding(
        "ill-formed",
        t"on a design of 6 rows with $δ₂ = 0.5$, the printed correlation $ρ₁₂$ is {rho:.3g}.",
        bool(rho > 1),
    )
    yield ORTHOGONAL
    printed, normal = (usual(orthogonal(), method=m).c for m in ("printed", "normal"))
    constants = printed, normal / 2, normal
    found = [orthogonal_cd(one, surrogate=True) for one in constants]
    yield Finding(
        "quadrature",
        t"for $N = 100$, $k = 10$ and $P* = 0.9$, the surrogate's own $P(CD)$ is {found[0]:.3f} as "
        t"printed ($c$ = {printed:.2g}), {found[1]:.3f} with the first term over $√(ν/2)$ "
        t"($c$ = {normal / 2:.3g}), and {found[2]:.3f} as corrected ($c$ = {normal:.4g}).",
        min(found[:2]) > 0.999 and abs(found[2] - 0.9) < 0.03,
    )


@claim(
    "G16",
    "(7), once repaired",
    t"For large $ν$, the constant from (7) makes the least $P(CD)$ equal to $P*$.",
    "fails",
    "It falls short, because of G11, and more rows do not help. The constant of S2 attains it.",
)
def attains() -> Steps:
    yield ORTHOGONAL
    yield Paragraph(t"Do the same for other sizes, with the paper's constant for each.")
    rows, agree = [], []
    for n, k in [(100, 10), (10**4, 10), (10**8, 10), (1000, 50)]:
        rule = usual(orthogonal(n, k), method="normal")
        true, drawn = orthogonal_cd(rule.c, n=n, k=k), rule.simulate([1] * k)
        rows.append((n, k, true, drawn.probability))
        agree.append(abs(true - drawn.probability) < 4 * drawn.error)
    yield Table(
        [t"$N$", t"$k$", t"$P(CD)$ by quadrature", t"by simulation"],
        [[n, k, Figure(true, 3), Figure(drawn, 3)] for n, k, true, drawn in rows],
    )
    small, _, large, wide = found = [row[2] for row in rows]
    yield Finding(
        "quadrature",
        t"on orthogonal designs with $δ₂ = 0.5$, a promise of 0.9 gives {small:.3f} for $N = 100$ "
        t"and $k = 10$, {large:.3f} for $N = 10⁸$, and {wide:.3f} for $N = 1000$ and $k = 50$; "
        t"simulation agrees.",
        all(agree) and max(found) < 0.8,
    )


@claim(
    "G17",
    "R′",
    t"$SS₀$ is chi-square, and the same method gives the constant of $R′$.",
    "fails",
    t"It is $SS₀/σ₀²$ that is chi-square. No equation is given for $R′$, and the constant of $R$ "
    t"falls short.",
)
def unknown_variance() -> Steps:
    yield ORTHOGONAL
    yield Paragraph(t"The paper has only (7) to offer, so use its constant, repaired, in $R′$.")
    rule = usual(orthogonal(), "R'", "normal")
    true, drawn = orthogonal_cd(rule.c, rule="R'"), rule.simulate([1] * 10)
    yield Finding(
        "quadrature",
        t"for $N = 100$, $k = 10$ and $δ₂ = 0.5$, a promise of 0.9 gives {true:.3f}; simulation "
        t"gives {drawn.probability:.3f}, with standard error {drawn.error:.1g}.",
        true < 0.85 and abs(true - drawn.probability) < 4 * drawn.error,
    )


@claim(
    "S2",
    "the guaranteed constant",
    t"If $c$ solves $E min(1, kq) = 1 − P*$, then $P(CD) ≥ P*$ for every design and $β$.",
    "holds",
    t"Here $q$ is the chance, given $SS₀$, of missing a variable that is just inferior.",
)
def guaranteed() -> Steps:
    yield Paragraph(
        t"$SS_i/σ₀² = W + Z_i²$, where $W = SS₀/σ₀²$ is independent of the $Z_i$, and $Z_i$ is "
        t"$N(μ_i, 1)$. Given $W$, a rule misses $X_i$ just when $−s < Z_i < s$, for an $s$ that "
        t"depends on $W$ alone. An inferior model has $μ_i² ≥ λ₂$, so by G8 that chance is at "
        t"most its value $q$ at $λ₂$. There are at most $k$ such models, so by Bonferroni's "
        t"inequality some one is missed with chance at most $min(1, kq)$, whatever the "
        t"correlations. Now average over $W$."
    )
    c = guaranteed_constant(n=13, k=4, inferior="0.5", confidence="0.9", rule="R", digits=25)
    with mpmath.workdps(28):  # by parts: over s, against the distribution function of W
        top = mpmath.findroot(lambda s: 4 * (mpmath.ncdf(s, 3) - mpmath.ncdf(-s, 3)) - 1, 2)

        def integrand(s: mpmath.mpf) -> mpmath.mpf:
            below = mpmath.gammainc(4, 0, max(0, 18 * c - s * s) / 2, regularized=True)
            return 4 * (mpmath.npdf(s, 3) + mpmath.npdf(-s, 3)) * below

        gap = abs(mpmath.quad(integrand, [0, top]) - mpmath.mpf("0.1"))
    yield Finding(
        "quadrature",
        t"for $R$ with $N = 13$, $k = 4$, $δ₂ = 0.5$ and $P* = 0.9$, $c$ = {c:.25g} solves the "
        t"equation to 25 decimals when it is integrated in the other order.",
        gap < 1e-25,
    )
    designs = orthogonal(30, 4), hald(), Design.equicorrelated(n=30, k=4, r="0.999")
    rules = [usual(design, name) for design in designs for name in ("R", "R'")]
    shares = [refitted_cd(rule, [1, 1, -1, -1])[0] for rule in rules]
    yield Finding(
        "simulation",
        t"in {DRAWS:,} refits at the boundary of an orthogonal, Hald's and a nearly collinear "
        t"design, both rules attain from {min(shares):.3f} to {max(shares):.3f} for $P* = 0.9$ "
        t"(standard error {math.sqrt(0.09 / DRAWS):.2g}).",
        min(shares) >= 0.9,
    )
