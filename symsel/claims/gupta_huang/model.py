"""The model, the drop-one sums of squares and the rules: G1 to G5, G7 and G21."""

import math

import sympy
from sympy import Rational
lazy from scipy import special

from symsel.claims.claim import Finding, Steps, claim
from symsel.claims.gupta_huang.cases import (
    SLOPES,
    SMALL,
    B,
    Q,
    X,
    hald,
    hald_rss,
    mean,
    small,
    usual,
)
from symsel.gupta_huang import Screening, guaranteed_constant, screen
from symsel.regression.datasets import dataset
from symsel.render.report import Equation, Figure, Paragraph, Table


def _screened() -> Screening:
    return screen(dataset("hald"), response="y", inferior="0.5", confidence="0.9")


@claim(
    "G1",
    "before (3), and (3)",
    t"$SS_i/σ₀²$ is noncentral chi-square on $ν$ degrees of freedom, and (3) gives $σ_i²$.",
    "holds",
    t"The paper's noncentrality is half of the usual $λ_i$, and $σ_i²$ is $E(SS_i)/ν$.",
)
def noncentral() -> Steps:
    beta = sympy.symbols("beta1:4")
    yield SMALL
    yield Paragraph(
        t"A quadratic form $YᵀQY$ is noncentral chi-square when $Q$ is a projection. Its degrees "
        t"of freedom are the rank of $Q$, and its noncentrality is $λ = (Xβ)ᵀQ(Xβ)$."
    )
    law, agree = small(beta), []
    for i in (1, 2, 3):
        lam = (mean(beta).T * Q(i) * mean(beta))[0].expand()
        yield Equation(t"{sympy.Symbol(f'lambda{i}')}", lam)
        agree.append(Q(i) ** 2 == Q(i) and Q(i).rank() == 3)
        for n in range(1, 5):
            known = 2 ** (n - 1) * math.factorial(n - 1) * (3 + n * lam)
            agree.append(law.cumulant([n * (j == i) for j in (1, 2, 3)]) == known)
    yield Finding(
        "symbolic identity",
        t"on a design of 6 rows and for every $β$, each $Q_i$ is a projection of rank $ν$, and "
        t"the first four cumulants of $SS_i$, from the full fit alone, are those of that law.",
        all(agree),
    )


@claim(
    "G2",
    "(2)",
    t"The errors of the model without $X_i$ have the law $N(0, σ_i² I_k)$.",
    "fails",
    t"They are $β_i X_i + ε$: their mean is not 0, and their covariance is $σ₀² I_N$. Only the "
    t"size of the identity can be a slip of the scan.",
)
def reduced_errors() -> Steps:
    yield SMALL
    left = Q(2) * mean(SLOPES)
    yield Paragraph(
        t"Let the slopes be 1, −2 and 1/2, and leave out the second variable. No choice of the "
        t"other coefficients absorbs the part $Q₂Xβ$ of the mean, whose first entry is {left[0]}."
    )
    sigma2 = 1 + left.dot(left) / 3
    claimed, true = 2 * 3 * sigma2**2, small(SLOPES).cumulant((0, 2, 0))
    yield Equation(t"σ₂²", sigma2)
    yield Finding(
        "counterexample",
        t"on a design of 6 rows, errors with that law would give $SS₂$ the variance "
        t"$2νσ₂⁴$ = {claimed:.4g}, but its variance is {true:.4g}.",
        not left.is_zero_matrix and claimed != true == 2 * Q(2).trace() + 4 * left.dot(left),
    )


@claim(
    "G3",
    "abstract; after (2); R and R′",
    t"To reject the model $π_i$ is to reject the variable $X_i$.",
    "fails",
    t"$SS_i$ is large when $X_i$ matters, so to reject $π_i$ is to keep $X_i$.",
)
def rejection() -> Steps:
    found, names = _screened(), hald().names
    without = {name: hald_rss(*(other for other in names if other != name)) for name in names}
    yield Paragraph(t"Apply $R′$ to Hald's cement data, with $δ₂ = 0.5$ and $P* = 0.9$.")
    yield Table(
        [t"variable", t"$RSS$ without it", t"partial $F$", t"$π_i$ rejected"],
        [
            [v.name, Figure(without[v.name]), Figure(v.partial_f), "yes" if v.needed else "no"]
            for v in found.variables
        ],
    )
    most, least = (pick(found.variables, key=lambda v: without[v.name]) for pick in (max, min))
    yield Finding(
        "counterexample",
        t"read literally, $R′$ on Hald's data discards {most.name}, whose loss hurts the fit most "
        t"($F$ = {most.partial_f:.3g}), and retains {least.name}, whose loss hurts it least "
        t"($F$ = {least.partial_f:.2g}).",
        most.needed and not least.needed and math.isclose(most.ss, without[most.name]),
    )


@claim(
    "G4",
    "definition of Ω",
    t"At least one population is superior: $t₂ ≥ 1$.",
    "holds with condition",
    t"It is true only by counting the full model $π₀$, which no rule tests.",
)
def one_superior() -> Steps:
    beta = [5, -5, 5]
    yield SMALL
    yield Paragraph(t"Let the slopes be 5, −5 and 5. By (3), the ratios $σ₀²/σ_i²$ are:")
    ratios = [1 / (1 + (mean(beta).T * Q(i) * mean(beta))[0] / 3) for i in range(4)]
    yield from (
        Equation(t"σ₀²/{s}²", r) for s, r in zip(sympy.symbols("sigma:4"), ratios, strict=True)
    )
    by_law = [3 / (3 + lam) for lam in small(beta).noncentralities]
    yield Finding(
        "exact arithmetic",
        t"on a design of 6 rows, $σ₀²/σ_i²$ is {ratios[0]} for $π₀$ and at most "
        t"{max(by_law):.3g} for the others, which are all inferior at $δ₂ = 0.5$.",
        ratios == [1, *by_law] and max(by_law) <= Rational(1, 2),
    )


@claim(
    "G5",
    "the first (4), and after",
    t"$B_i$ is $n × N$, $η_i = B_iᵀXβ$ and $Σ = B_i B_jᵀ$.",
    "misprint",
    t"Read $ν × N$, $η_i = B_i Xβ$ and $Σ_ij$; the last sum of squares is $SS_k$, not $SS_p$.",
    scan=True,
)
def factor_shapes() -> Steps:
    yield SMALL
    yield Paragraph(
        t"As $B_i B_iᵀ = I$ and $B_iᵀ B_i = Q_i$, the rows of $B_i$ are an orthonormal basis for "
        t"the range of $Q_i$. So there are $ν$ of them, and $U_i = B_i Y$ has the mean $B_i Xβ$."
    )
    rows, columns = B(1).shape
    yield Finding(
        "ill-formed",
        t"on a design of 6 rows $B_i$ is {rows} by {columns}, so its transpose cannot multiply "
        t"$Xβ$, which has {X.rows} entries.",
        B(1).T * B(1) == Q(1) and rows != X.rows,
    )
    etas = [B(i) * mean(SLOPES) for i in (1, 2, 3)]
    yield Finding(
        "exact arithmetic",
        t"with $η_i = B_i Xβ$, each $η_iᵀη_i$ is the noncentrality of $SS_i$.",
        [eta.dot(eta) for eta in etas] == small(SLOPES).noncentralities,
    )


@claim(
    "G7",
    "R and R′",
    t"The constant lies in the range $δ₂ < c < 1$.",
    "fails",
    t"The $c$ that attains $P*$ can lie on either side, and the rule is valid there.",
)
def range_of_c() -> Steps:
    yield Paragraph(
        t"With one variable there is nothing to approximate: $R′$ compares the partial $F$ with "
        t"$νc/δ₂ − (ν − 1)$, and that must be the $1 − P*$ quantile of a noncentral $F$. "
        t"Take $N = 20$."
    )
    for delta2, p_star in [(0.8, 0.99), (0.5, 0.25)]:
        c = guaranteed_constant(n=20, k=1, inferior=delta2, confidence=p_star)
        quantile = special.ncfdtri(1, 18, 19 * (1 / delta2 - 1), 1 - p_star)
        yield Finding(
            "counterexample",
            t"for $N = 20$, $k = 1$, $δ₂$ = {delta2:.1f} and $P*$ = {p_star:.2f}, the $c$ that "
            t"attains $P*$ exactly is {c:.4g}, by quadrature and by that quantile.",
            not delta2 < c < 1 and math.isclose(c, (quantile + 18) * delta2 / 19, rel_tol=1e-7),
        )
    yield Paragraph(t"On Hald's design, $R$ at $δ₂ = 0.5$ has $c$ = {usual(hald()).c:.3g}.")


@claim(
    "G21",
    "title and abstract",
    "The rule selects an optimal subset of the variables.",
    "fails",
    "It speaks of single deletions only, and no optimality is shown.",
)
def optimal_subset() -> Steps:
    found = _screened()
    kept, spared = ", ".join(found.needed), ", ".join(found.droppable)
    yield Paragraph(
        t"On Hald's cement data, with $δ₂ = 0.5$ and $P* = 0.9$, $R′$ keeps {kept}. Each of "
        t"{spared} can go because the others stand in for it. Now drop them together."
    )
    alone, best = hald_rss(*found.needed), min(hald().names, key=hald_rss)
    yield Finding(
        "counterexample",
        t"on Hald's data the variables kept ({kept}) leave a residual sum of squares of "
        t"{alone:.1f}, against {found.rss:.1f} for all four and {hald_rss(best):.1f} for "
        t"{best} alone.",
        math.isclose(alone, found.rss_needed_only) and alone > hald_rss(best) > 10 * found.rss,
    )
