"""The expected numbers of inferior and superior models selected: G18 to G20."""

import math

lazy from scipy import special

from symsel.claims.claim import Finding, Steps, claim
from symsel.claims.gupta_huang.cases import ORTHOGONAL, orthogonal, usual
from symsel.gupta_huang import Rule
from symsel.render.report import Paragraph

SELECTED = Paragraph(
    t"Use $R$ with the guaranteed constant, and let $δ₁ = 0.8$: a model is superior up to "
    t"$λ₁ = 22.5$. It is selected with the chance $g(λ)$ that a noncentral chi-square stays below "
    t"$νc/δ₂$, and $g$ falls as $λ$ grows."
)


def _g(rule: Rule, lam: float) -> float:
    return float(special.chndtr(180 * float(rule.c), 90, lam))


@claim(
    "G18",
    "E(T₁)",
    t"The supremum of $E(T₁)$ is $k$ times a normal probability, reached at $β = 0$.",
    "fails",
    t"It is $k·g(λ₂)$, reached where every model is just inferior.",
)
def inferior_selected() -> Steps:
    yield from (ORTHOGONAL, SELECTED)
    rule = usual(orthogonal())
    counts = rule.counts("0.8")
    yield counts.report().blocks[0]
    at_zero, _ = rule.expected([0] * 10, superior="0.8")
    exact, printed, repaired = (
        b.sup_t1 for b in (counts.exact, counts.printed, counts.repaired) if b
    )
    yield Finding(
        "quadrature",
        t"for $N = 100$, $k = 10$ and $δ₂ = 0.5$, $E(T₁)$ is {at_zero:.0f} at $β = 0$, and its "
        t"supremum is {exact:.3f}, which a Poisson series confirms to 8 digits; the formula gives "
        t"{printed:.1f}, or {repaired:.3f} with G15 repaired.",
        at_zero == 0
        and math.isclose(exact, 10 * _g(rule, 90), rel_tol=1e-8)
        and printed > repaired > 2 * exact,
    )


@claim(
    "G19",
    "E(T₂)",
    t"A superior model is selected when $SS_i ≤ νc/δ₁$.",
    "fails",
    t"The threshold of $R$ is $νc/δ₂$, so the approximation is $Φ((cδ₁/δ₂ − 1)√(ν/2))$. The slip "
    t"runs through the section, so it is not the scan's.",
)
def superior_selected() -> Steps:
    yield from (ORTHOGONAL, SELECTED)
    rule = usual(orthogonal())
    counts = rule.counts("0.8")
    yield counts.report().blocks[0]
    exact, printed, repaired = (
        b.inf_t2 for b in (counts.exact, counts.printed, counts.repaired) if b
    )
    half_repaired = float(special.ndtr(float(rule.c - 1) * math.sqrt(90 / 2)))
    yield Finding(
        "quadrature",
        t"for $N = 100$, $k = 10$, $δ₂ = 0.5$ and $δ₁ = 0.8$, the infimum is {exact:.3f}, which a "
        t"Poisson series confirms to 8 digits; the formula gives {printed:.3f}, then "
        t"{half_repaired:.3f} with G15 repaired, and {repaired:.3f} with the threshold too.",
        math.isclose(exact, _g(rule, 22.5), rel_tol=1e-8)
        and abs(repaired - exact) < 0.01 < abs(half_repaired - exact),
    )


@claim(
    "G20",
    "inf E(T₂)",
    t"The infimum of $E(T₂)$ is a single term.",
    "holds with condition",
    t"Some drop-one model must be superior (G4). Otherwise the infimum is 0.",
)
def single_term() -> Steps:
    yield from (ORTHOGONAL, SELECTED)
    rule = usual(orthogonal())
    cases = [[90.0] * 10, [22.5, *[90] * 9], [10.0, *[90] * 9], [22.5, 22.5, *[90] * 8]]
    none, one, *more = (rule.expected(case, superior="0.8")[1] for case in cases)
    yield Finding(
        "quadrature",
        t"for $N = 100$ and $k = 10$, $E(T₂)$ is {one:.3f} with one model just superior, as a "
        t"Poisson series confirms to 8 digits, and {more[0]:.3f} or {more[1]:.3f} with a better "
        t"one or with two; with none it is {none:.0f}.",
        none == 0 and one < min(more) and math.isclose(one, _g(rule, 22.5), rel_tol=1e-8),
    )
