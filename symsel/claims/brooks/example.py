"""Section 5: Lemma 5, and the example on Williams's data."""

import sympy
from sympy import Expr, Rational

from symsel.brooks.derivation import derive
from symsel.brooks.williams import E1, E2, PRINTED_S, REDUCTION, SUM, SUM_OF_SQUARES, N, williams
from symsel.claims.brooks.routes import DIGITS, agree, average, same
from symsel.claims.claim import Finding, Steps, claim
from symsel.laws.student import Student
from symsel.render.report import Equation, Paragraph

mu, tau2, nu = sympy.symbols("mu1 sigma11 nu")
k = (nu - 2) / (nu - 4)


def printed_formula(e1: Expr, e2: Expr) -> Expr:
    """Return S as section 5 prints it."""
    return (3 * k - 1) * e2**2 * tau2**2 + (e1 + 2 * mu * e2) ** 2 * tau2


def on_printed_inputs(stretch: Rational | int = 1) -> Rational:
    """Return the printed formula on the printed inputs, with ``stretch`` times their variance."""
    variance = SUM_OF_SQUARES / N - (SUM / N) ** 2
    return printed_formula(E1, E2).subs({mu: SUM / N, tau2: stretch * variance, nu: N - 1})


@claim(
    "B17",
    "Lemma 5",
    t"The formulas for $E(x³)$ and $E(x⁴)$.",
    "holds with condition",
    t"It needs $ν > 4$, as the paper says.",
)
def lemma_5() -> Steps:
    printed = {3: 3 * tau2 * mu + mu**3, 4: 3 * k * tau2**2 + 6 * tau2 * mu**2 + mu**4}
    x = Student.symbolic(1)
    yield Paragraph(t"With $σ₁₁$ for the paper's $τ²$, the general formula gives")
    yield Equation(t"E(x³)", x.moment([3]), x.condition([3]))
    yield Equation(t"E(x⁴)", x.moment([4]), x.condition([4]))
    yield Finding(
        "symbolic identity",
        t"these are the printed formulas, for every $μ$, $τ²$ and $ν$.",
        all(same(x.moment([n]), formula) for n, formula in printed.items()),
    )
    yield Finding(
        "quadrature",
        t"the density at $μ = 2$, $τ² = 3$ and $ν = 9$ gives both, to {DIGITS} digits.",
        all(
            agree(
                average(lambda v, n=n: v**n, lambda v: (21 + (v - 2) ** 2) ** -5),
                f.subs({mu: 2, tau2: 3, nu: 9}),
            )
            for n, f in printed.items()
        ),
    )


@claim("B18", "§5", t"$S = (3k − 1)e₂²τ⁴ + (e₁ + 2μe₂)²τ²$.", "holds")
def formula() -> Steps:
    d = derive(Student.symbolic(1), 2)
    yield Paragraph(t"With nothing kept, and $θ$ and $σ₁₁$ for the paper's $e$ and $τ²$, (8) is")
    yield Equation(t"S", d.criterion, d.condition)
    yield Finding(
        "symbolic identity",
        t"for $r = 1$ and $ξ = 2$ that is the printed formula, since $3k − 1 = 2(ν − 1)/(ν − 4)$.",
        same(d.criterion, printed_formula(*d.theta_J)),
    )


@claim("B19", "§5", t"$S = 580110$.", "misprint", t"The printed inputs give 580174.92.")
def figure() -> Steps:
    ours, S = williams(), on_printed_inputs()
    yield Finding(
        "exact arithmetic",
        t"the printed formula on the printed inputs gives {S:.2f}, as (8) does. Rounding $μ$ to "
        t"45.73 gives {ours.rounded:.2f}, which may be the cause.",
        ours.printed.paper == S and bool(abs(ours.rounded - PRINTED_S) < 5 < abs(S - PRINTED_S)),
    )


@claim(
    "B20",
    "§5",
    t"$R/n = 600597$, and its error is just below 3½%.",
    "holds with condition",
    t"Only with (11) for the variance. With the exact variance the error is $−8.0%$.",
)
def error() -> Steps:
    ours, approx = williams().printed, REDUCTION / N
    share = 1 - on_printed_inputs() / approx
    yield Finding(
        "exact arithmetic",
        t"$R/n = {approx:.2f}$, and the error is {share:.2%} of that, or {ours.gap:.2%} of $S$.",
        round(approx) == 600597
        and bool(0.033 < share < 0.035)
        and share == 1 - ours.paper / approx,
    )
    gap = approx / on_printed_inputs(Rational(N + 1, N - 3)) - 1
    yield Finding(
        "exact arithmetic",
        t"with the variance of B11, the error is {gap:.2%} of $S$.",
        gap == ours.exact_gap and bool(gap < -0.035),
    )


@claim("B21", "§5", "The predictor is “by Lemma 2”.", "misprint", "Read Lemma 1.")
def reference() -> Steps:
    yield Equation(t"E(y)", derive(Student.symbolic(1), 2).predictor)
    yield Finding(
        "reading",
        "this predictor is part (b) of Lemma 1, and Lemma 2 speaks only of the density of x.",
        True,
    )
