"""Section 4: R(I)/n as an approximation to (8), and the three restrictions on it."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import sympy
from sympy import Rational
lazy import numpy as np

from symsel.algebra.numbers import rational
from symsel.brooks.derivation import derive
from symsel.brooks.selection.select import select
from symsel.claims.brooks.routes import column, same
from symsel.claims.claim import Finding, Steps, claim
from symsel.laws.empirical import Empirical
from symsel.laws.pareto import UniformPareto
from symsel.laws.predictive import NormalWishart
from symsel.laws.student import Student
from symsel.regression.data import read
from symsel.regression.datasets import dataset
from symsel.regression.fit import fit
from symsel.render.report import Equation, Figure, Paragraph, Table


def rss(name: str, response: str, keep: Sequence[str], degree: int) -> Rational:
    """Return the residual sum of squares of a refit on the variables ``keep``."""
    if keep:
        return rational(fit(read(dataset(name), response=response, use=keep), degree).rss)
    y = column(name, response)
    return sum(value**2 for value in y) - sum(y) ** 2 / len(y)


@claim("B12", "(12), (13)", t"$R(I)$ is the drop in the residual sum of squares.", "holds")
def reduction() -> Steps:
    yield Paragraph(
        t"(13) is $n$ times (8) on the empirical law. Set it beside a refit on $x_I$ alone."
    )
    model = fit(read(dataset("trees"), response="Volume"), 2)
    rows = [
        (
            ", ".join(keep) or "nothing",
            31 * derive(Empirical(model.data), 2, keep, theta=model.theta).criterion,
            rss("trees", "Volume", keep, 2) - rational(model.rss),
        )
        for keep in ([], ["Girth"], ["Height"])
    ]
    yield Table(
        ["kept", "by (13)", "by a refit"], [(name, Figure(a), Figure(b)) for name, a, b in rows]
    )
    yield Finding(
        "exact arithmetic",
        t"on the 31 cherry trees, at $ξ = 2$, they are the same fractions.",
        all(a == b for _, a, b in rows),
    )


@claim(
    "B13",
    "Theorem 1",
    t"For large $n$, minimise $R(I)/n + c_I$.",
    "holds with condition",
    t"For $ξ ≥ 2$ the gap shrinks only as $1/√n$, and $x$ must be normal (B15).",
)
def theorem_1() -> Steps:
    hald, names = select(dataset("hald"), response="y", degree=1), ["x1", "x2", "x3", "x4"]
    drops = {
        kept: rss("hald", "y", kept, 1) - hald.rss
        for s in range(5)
        for kept in combinations(names, s)
    }
    yield Finding(
        "exact arithmetic",
        t"for $ξ = 1$, on all 16 subsets of Hald's data, (8) is exactly $(n + 1)/(n − 3)$ times "
        t"$R(I)/n$, and with (11) it is $R(I)/n$ itself.",
        all(
            row.paper == drops[tuple(row.keep)] / 13
            and row.exact == drops[tuple(row.keep)] / 13 * 14 / 10
            for row in hald.subsets
        ),
    )
    yield Paragraph(
        t"For $y = x + x²$ and standard normal $x$, the gap is about twice the sample's skewness "
        t"plus its excess kurtosis. These have the variances $6/n$ and $24/n$, so $n$ times the "
        t"mean square of the gap should settle at 48, and not fall to 0."
    )
    S = derive(Student.symbolic(1), 2, theta=[0, 1, 1]).criterion
    paper = sympy.lambdify(sympy.symbols("mu1 sigma11 nu"), S, "math")
    for n in (1000, 4000):
        x = np.random.default_rng(n).standard_normal((1000, n))
        squares = n * ((x + x**2).var(1) - paper(x.mean(1), x.var(1), n - 1)) ** 2
        mean, error = squares.mean(), squares.std() / math.sqrt(len(squares))
        yield Finding(
            "simulation",
            t"at $n = {n}$ it is ${mean:.1f} ± {error:.1f}$, from 1000 seeded samples.",
            bool(abs(mean - 48) < 4 * error),
        )


@claim(
    "B14",
    "restriction (a)",
    "With terms fixed at 0, (14) fails.",
    "holds",
    t"Refit $θ$ without those terms, and use (8): $φ_I$ keeps every monomial.",
)
def fixed_terms() -> Steps:
    yield Paragraph(
        t"Through the origin, (8) still predicts by a constant, so $Q(∅) = θ₁² Var(x)$. "
        t"Least squares predicts by 0, so $R(∅)/n$ is $θ₁²$ times the mean of $x²$."
    )
    x, y = column("williams", "density"), column("williams", "hardness")
    mean, square = sum(x) / 36, sum(v**2 for v in x) / 36
    slope = sum(a * b for a, b in zip(x, y, strict=True)) / (36 * square)
    choice = select(dataset("williams"), response="hardness", degree=1, zero=["1"])
    none = next(row for row in choice.subsets if not row.keep)
    yield Finding(
        "exact arithmetic",
        t"on Williams's data these are {none.paper:.6g} and {none.approx:.6g}.",
        none.paper == slope**2 * (square - mean**2) != none.approx == slope**2 * square,
    )


@claim(
    "B15",
    "restriction (b)",
    t"For uniform $x$, $R/n$ does not approximate (3).",
    "fails",
    t"In the paper's example both tend to $θ₁²λ²/12$. The restriction is real all the same, where "
    t"$x_J$ is not linear in $x_I$.",
)
def uniform() -> Steps:
    M, a = sympy.symbols("M a")
    variance = UniformPareto(maximum=M, shape=a).variance("x1")
    yield Paragraph(t"With $M$ the largest observation and $a = n + α$, the variance is")
    yield Equation(t"Var(x | ℰ)", variance)
    first, second = a * M / (a - 1), a * M**2 / (a - 2)  # of λ
    yield Finding(
        "symbolic identity",
        t"that is $E(λ²)/12 + Var(λ)/4$. It depends on $M$ alone, and tends to $M²/12$.",
        same(variance, second / 12 + (second - first**2) / 4)
        and sympy.limit(variance, a, sympy.oo) == M**2 / 12,
    )
    x = np.random.default_rng(15).uniform(0, 5, (400, 2500))
    ratios = x.var(1) / sympy.lambdify(M, variance.subs(a, 2500), "math")(x.max(1))
    yield Finding(
        "simulation",
        t"at $n = 2500$, $R/n$ over (3) is ${ratios.mean():.4f} ± {ratios.std() / 20:.4f}$ "
        t"in 400 seeded samples, with a spread of {ratios.std():.3f}.",
        bool(abs(ratios.mean() - 1) < ratios.std() / 5 and ratios.std() < 0.03),
    )
    z = Student(mean=[0, 0], cov=[[1, 0], [0, 1]], df="inf")
    x1, y = z.variables[0], z.variables[0] ** 2 + z.variables[1]
    loss, limit = z.expect(z.variance(y, ["x1"])), z.variance(y) - z.covariance(y, x1) ** 2
    yield Finding(
        "counterexample",
        t"for $y = x₂ = x₁² + ε$, with $x₁$ and $ε$ standard normal, $ξ = 1$ and $x₁$ kept, (3) is "
        t"{loss}, but $R/n$ tends to {limit}.",
        loss != limit,
    )


@claim("B16", "restriction (c)", t"In a designed experiment, $V$ is free of the data.", "holds")
def designed() -> Steps:
    yield Paragraph(t"Observe $y = x²$ exactly at two designs, so that $θ$ is the same for both.")
    prior = NormalWishart(mean=[1], kappa=1, psi=[[4]], df=8)

    def loss(x: list[int], experiment: str) -> Any:
        rows = {"x": x, "y": [value**2 for value in x]}
        choice = select(rows, response="y", prior=prior, experiment=experiment)
        return next(row.exact for row in choice.subsets if not row.keep)

    designs = [[0, 1, 2, 3], [-9, 0, 5, 20]]
    a, b = (loss(x, "designed") for x in designs)
    c, d = (loss(x, "random") for x in designs)
    yield Finding(
        "exact arithmetic",
        t"(8) is {a:.6g} and {b:.6g}, the prior's own $Var(x²)$; had $x$ been random, it would be "
        t"{c:.6g} and {d:.6g}.",
        a == b == prior.predictive().variance("x1^2") and c != d,
    )
