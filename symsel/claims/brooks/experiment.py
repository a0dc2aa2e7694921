"""Sections 2 and 4: what the experiment says about the next x, and about θ."""

from typing import Any

import mpmath
import sympy
from sympy import Matrix, Rational
lazy import numpy as np

from symsel.brooks.derivation import derive
from symsel.claims.brooks.routes import (
    DIGITS,
    agree,
    average,
    column,
    predictive_density,
    real,
    same,
    student_density,
)
from symsel.claims.claim import Finding, Steps, claim
from symsel.laws.predictive import NormalWishart
from symsel.laws.student import Student
from symsel.regression.data import read
from symsel.regression.fit import fit
from symsel.render.report import Equation, Paragraph

SAMPLE = [-1, 0, 2, 3, 3, 5]


def scatter(X: Matrix) -> Matrix:
    """Return WᵀW, where W is the rows ``X`` about their mean."""
    W = X - sympy.ones(X.rows) * X / X.rows
    return W.T * W


def after(prior: NormalWishart, X: Matrix) -> Student:
    """Return the library's law of the next x, after the rows ``X``."""
    return prior.update(
        n=X.rows, mean=sympy.ones(1, X.rows) * X / X.rows, scatter=scatter(X)
    ).predictive()


def matches(law: Student, sample: list[int], prior: Any) -> bool:
    """Is the integral (5) the density of ``law``, at three points and to 10 digits?"""
    return all(
        agree(
            predictive_density(x, sample, prior),
            student_density(x, law.mean[0], law.scale[0], law.df),
            10,
        )
        for x in (-2, 1, 4)
    )


@claim("B3", "Lemma 2", t"The next $x$ is Student, under 5a and under 5b.", "holds")
def lemma_2() -> Steps:
    yield Paragraph(
        t"Take one variable, and a prior in which $h = 1/σ²$ is gamma and $μ$ is normal given $h$. "
        t"Integrate (4) and (5) over $μ$ and $h$, and compare with the Student density."
    )
    prior = NormalWishart(mean=[1], kappa=2, psi=[[3]], df=5)

    def density(mu: Any, h: Any) -> Any:
        return (
            h ** (5 / 2 - 1) * np.exp(-3 * h / 2) * np.sqrt(h) * np.exp(-2 * h * (mu - 1) ** 2 / 2)
        )

    for name, sample, law in (
        ("5a", SAMPLE, after(prior, Matrix(SAMPLE))),
        ("5b", [], prior.predictive()),
    ):
        yield Finding(
            "quadrature",
            t"under {name}, for $r = 1$, it is Student with $ν = {law.df}$, mean {law.mean[0]} "
            t"and scale {law.scale[0]}, to 10 digits at three points.",
            matches(law, sample, density),
        )


@claim("B8", "Assumption 6", t"$θ$ is uniform over $ℝʳ$.", "misprint", t"Read $ℝᵘ$.")
def dimension() -> Steps:
    u = len(derive(Student.symbolic(2), 2).theta)
    yield Finding("ill-formed", t"in the example (2), $r = 2$, but $θ$ has {u} entries.", u != 2)


@claim(
    "B9",
    "§4",
    t"$E(θ | ℰ)$ is the least-squares estimate.",
    "holds with condition",
    "It needs normal errors, and Assumption 2 fixes only their mean and variance.",
)
def least_squares() -> Steps:
    yield Paragraph(t"Fit $y = θx$ to three points, with a flat prior and errors of variance 1.")
    rows = {"x": [1, 2, 3], "y": [1, 2, 9]}
    estimate = fit(read(rows, response="y"), 1, zero=["1"]).theta[1]

    def posterior_mean(error: Any) -> Any:
        def density(theta: Any) -> Any:
            return mpmath.fprod(error(y - theta * x) for x, y in zip(*rows.values(), strict=True))

        return average(lambda theta: theta, density, cuts=[1, 2, 3])

    yield Finding(
        "quadrature",
        t"with normal errors the posterior mean is the estimate, {estimate:.6g}, "
        t"to {DIGITS} digits.",
        agree(posterior_mean(lambda e: mpmath.exp(-(e**2) / 2)), estimate),
    )
    laplace = posterior_mean(lambda e: mpmath.exp(-mpmath.sqrt(2) * abs(e)))
    yield Finding(
        "counterexample",
        t"with Laplace errors it is {laplace:.6g}.",
        not agree(laplace, estimate, 2),
    )


@claim("B10", "§4, (10)", t"$ν = n − 1$, and $E(x | ℰ)$ is the sample mean.", "holds")
def degrees_of_freedom() -> Steps:
    yield Paragraph(
        t"By Wishart's integral, the chance of $n$ rows under Assumption 6 is in proportion to "
        t"$det(WᵀW)$ to the power $−(n + r − 2)/2$. So $p(x | ℰ)$ is that determinant, with $x$ as "
        t"one more row, to the power $−(n + r − 1)/2$. A Student has the power $−(ν + r)/2$."
    )

    def is_student(r: int) -> bool:
        X = Matrix([column("hald", f"x{i + 1}") for i in range(r)]).T
        law = after(NormalWishart.diffuse(r), X)
        d = Matrix(law.variables) - law.mean
        growth = (
            scatter(X.col_join(Matrix([law.variables]))).expand().det("laplace") / scatter(X).det()
        )
        return bool(law.df + r == X.rows + r - 1) and same(
            growth, 1 + d.dot(law.scale.solve(d)) / law.df
        )

    yield Finding(
        "symbolic identity",
        t"in $x$, on Hald's 13 rows with $r$ = 1, 2 and 3, it is Student with $ν = 12$.",
        all(map(is_student, (1, 2, 3))),
    )
    yield Finding(
        "quadrature",
        t"for $r = 1$, integrating over $μ$ and $σ²$ gives that density, to 10 digits.",
        matches(after(NormalWishart.diffuse(1), Matrix(SAMPLE)), SAMPLE, lambda mu, h: 1 / h),
    )


@claim(
    "B11",
    "(11)",
    t"$V(x | ℰ) = WWᵀ/n$, to order $1/n$.",
    "misprint",
    t"Read $WᵀW$. The exact value is $(n + 1)/(n − 3)$ times $WᵀW/n$, "
    t"so the error is itself of order $1/n$.",
)
def variance() -> Steps:
    W = Matrix(SAMPLE)
    size = (W * W.T).rows
    yield Finding(
        "ill-formed", t"with one variable and 6 rows, $WWᵀ$ is ${size} × {size}$.", size != W.cols
    )
    n, w = sympy.symbols("n w")
    law = NormalWishart.diffuse(1).update(n=n, mean=[0], scatter=[[w]]).predictive()
    yield Paragraph(t"With $w = WᵀW$, the exact variance is")
    yield Equation(t"V(x | ℰ)", law.cov[0])
    yield Finding(
        "symbolic identity",
        t"for $r = 1$ and every $n$, that is $w/n$ times $1 + 4/(n − 3)$.",
        same(law.cov[0], w / n * (1 + 4 / (n - 3))),
    )
    mean, squares = Rational(sum(SAMPLE), 6), scatter(W)[0]
    integral = average(lambda d: d**2, lambda d: (real(squares) + 6 * d**2 / 7) ** -3)
    yield Finding(
        "quadrature",
        t"for 6 rows with the mean {mean}, the density of B10 has the variance {integral:.6g}, as "
        t"that formula says, where (11) has {squares / 6:.6g}.",
        agree(integral, law.cov[0].subs({n: 6, w: squares}))
        and not agree(integral, squares / 6, 1),
    )
