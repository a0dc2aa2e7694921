"""Second routes to Brooks's results. They integrate densities, and share no formula with symsel."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import mpmath
from sympy import Matrix, Rational
lazy import numpy as np

from symsel.algebra.numbers import exact, rational
from symsel.claims.checking import check
from symsel.regression.datasets import dataset

DIGITS = 20


def real(value: Any) -> Any:
    """Return a number at mpmath's working precision."""
    number = exact(value)
    return mpmath.fdiv(int(number.p), int(number.q))


def column(name: str, heading: str) -> list[Rational]:
    """Return a column of an embedded data set."""
    return [rational(exact(value)) for value in dataset(name)[heading]]


def agree(a: Any, b: Any, digits: int = DIGITS) -> bool:
    """Are two numbers the same to ``digits``?"""
    return bool(abs(exact(a) - exact(b)) * 10**digits <= abs(exact(b)))


def same(a: Any, b: Any) -> bool:
    """Are two formulas, or matrices of them, the same rational function?"""
    return bool(check(a, b).holds)


@mpmath.workdps(DIGITS + 5)  # type: ignore[untyped-decorator]
def mixture(factors: Sequence[int], mean: Sequence[Any], scale: Matrix, df: Any) -> Any:
    """Return the mean of the product of the x's at ``factors`` by (15): an integral over h."""
    mu, half = list(map(real, mean)), real(df) / 2
    omega = [list(map(real, row)) for row in scale.tolist()]

    def normal(
        rest: Sequence[int], h: Any
    ) -> Any:  # each factor is its mean, or pairs with another
        if not rest:
            return 1
        i, *rest = rest
        pairs = (omega[i][j] / h * normal(rest[:k] + rest[k + 1 :], h) for k, j in enumerate(rest))
        return mu[i] * normal(rest, h) + sum(pairs)

    def integrand(h: Any) -> Any:
        return normal(factors, h) * mpmath.exp(-half * h) * (half * h) ** (half - 1) * half

    return mpmath.quad(integrand, [0, 1, mpmath.inf]) / mpmath.gamma(half)


@mpmath.workdps(DIGITS + 5)  # type: ignore[untyped-decorator]
def average(
    f: Callable[[Any], Any],
    density: Callable[[Any], Any],
    cuts: Sequence[Any] = (0,),
    reach: Any = mpmath.inf,
) -> Any:
    """Return the mean of ``f`` under a density that is known but for its constant."""
    line = [-reach, *map(real, cuts), reach]
    return mpmath.quad(lambda x: f(x) * density(x), line) / mpmath.quad(density, line)


def conditional(power: int, x1: int, H: Matrix, df: Any) -> Any:
    """Return E(x₂^power | x₁) along the centred joint density with the precision H."""
    a, b, _, c = map(int, H)

    def density(x2: Any) -> Any:
        return (real(df) + a * x1**2 + 2 * b * x1 * x2 + c * x2**2) ** (-real(df) / 2 - 1)

    return average(lambda x2: x2**power, density)


def student_density(x: float, mean: Any, scale: Any, df: Any) -> float:
    """Return the textbook density of one Student variable."""
    nu, z2 = float(df), float((x - mean) ** 2 / scale)
    constant = math.gamma((nu + 1) / 2) / math.gamma(nu / 2) / math.sqrt(math.pi * nu * scale)
    return float(constant * (1 + z2 / nu) ** (-(nu + 1) / 2))


def predictive_density(
    x: float, sample: Sequence[float], prior: Callable[[Any, Any], Any]
) -> float:
    """Return p(x | sample) by (5), summing over a grid in μ and in the log of the precision h."""

    def evidence(points: Sequence[float]) -> float:
        h = np.exp(np.linspace(-25, 6, 250))[:, None]
        mu = np.mean(points or [0]) + np.linspace(-25, 25, 500) / np.sqrt(h)
        likelihood = math.prod(
            np.sqrt(h / (2 * np.pi)) * np.exp(-h * (p - mu) ** 2 / 2) for p in points
        )
        return float(np.sum(prior(mu, h) * likelihood * np.sqrt(h)))

    return evidence([*sample, x]) / evidence(sample)
