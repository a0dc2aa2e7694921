"""Worked cases, and second routes to them that share no formula with the library.

The library never forms an N × N matrix. These routes do as the paper does: they build Q_i, B_i
and Σ, or refit every model to simulated responses.
"""

import math
from functools import cache
from typing import Any

import sympy
from sympy import Matrix, Rational
lazy import numpy as np
lazy from numpy.typing import NDArray
lazy from scipy import integrate, special

from symsel.gupta_huang import Design, Rule, calibrate
from symsel.regression.datasets import dataset
from symsel.render.report import Paragraph

type Array = NDArray[np.float64]

COLUMNS = {"x1": [0, 1, 2, 3, 4, 5], "x2": [0, 0, 1, 1, 3, 2], "x3": [1, 0, 0, 2, 1, 3]}
X = Matrix([[1] * 6, *COLUMNS.values()]).T
SLOPES = [1, -2, Rational(1, 2)]
DRAWS = 40_000

SMALL = Paragraph(
    t"Take $N = 6$ rows, an intercept, and the variables (0, 1, 2, 3, 4, 5), (0, 0, 1, 1, 3, 2) "
    t"and (1, 0, 0, 2, 1, 3). Then $k = 3$ and $ν = 3$. Let $σ₀² = 1$."
)
ORTHOGONAL = Paragraph(
    t"Take an orthogonal design with $N = 100$ and $k = 10$, so $ν = 90$, and ask for $δ₂ = 0.5$ "
    t"and $P* = 0.9$. At the boundary, where every model is just inferior, each $SS_i/σ₀²$ has "
    t"the noncentrality $λ₂ = ν(1/δ₂ − 1) = 90$."
)


def small(beta: Any = None) -> Any:
    """Return the library's law for the six rows."""
    return Design.of(COLUMNS).law(beta=beta)


def mean(slopes: Any) -> Matrix:
    """Return Xβ, with an intercept of 1."""
    return X * Matrix([1, *slopes])


@cache
def Q(i: int) -> Matrix:
    """Return the projection on the residuals of the model without variable i; 0 drops none."""
    Z = X[:, [j for j in range(X.cols) if j != i or not i]]
    return sympy.eye(X.rows) - Z * (Z.T * Z).inv() * Z.T


@cache
def B(i: int) -> Matrix:
    """Return orthonormal rows that span Q_i."""
    return Matrix.hstack(*sympy.GramSchmidt(Q(i).columnspace(), orthonormal=True)).T


@cache
def orthogonal(n: int = 100, k: int = 10) -> Design:
    return Design.orthogonal(n=n, k=k)


@cache
def hald() -> Design:
    return Design.of(dataset("hald"), response="y")


def usual(design: Design, rule: str = "R", method: str = "guaranteed") -> Rule:
    """Return the library's rule for δ₂ = 0.5 and P* = 0.9."""
    return calibrate(design, inferior="0.5", confidence="0.9", rule=rule, method=method)


def hald_rss(*names: str) -> float:
    """Refit Hald's data on some of the variables."""
    data = dataset("hald")
    x = np.array([data[name] for name in names], dtype=float).T
    return float(_rss(x, np.array(data["y"], dtype=float)))


def _rss(x: Array, Y: Array) -> Array:
    basis = np.linalg.qr(np.c_[np.ones(len(x)), x]).Q
    return np.asarray((Y**2).sum(axis=0) - ((basis.T @ Y) ** 2).sum(axis=0))


def refits(design: Design, lam: float, mu: Any) -> Array:
    """Return draws of SS₀, SS₁ … SS_k, where variable i has noncentrality ``lam``·mu[i]²."""
    rng, n, k = np.random.default_rng(1977), design.n, design.k
    centred = np.linalg.qr(np.c_[np.ones(n), rng.normal(size=(n, k))]).Q[:, 1:]
    x = centred @ np.linalg.cholesky(np.array(design.scatter.tolist(), dtype=float)).T
    others = [np.delete(x, i, axis=1) for i in range(k)]
    beta = [mu[i] * math.sqrt(lam / _rss(others[i], x[:, i])) for i in range(k)]
    Y = (x @ beta)[:, None] + rng.normal(size=(n, DRAWS))
    return np.array([_rss(model, Y) for model in (x, *others)])


def refitted_cd(rule: Rule, mu: Any) -> tuple[float, float]:
    """Return how often the rule, as the paper writes it, rejects every π_i, and the error."""
    nu, delta2 = rule.design.n - rule.design.k, float(rule.setting.delta2)
    full, *SS = refits(rule.design, nu * (1 / delta2 - 1), mu)
    variance = 1 if rule.setting.known_variance else full / (nu - 1)
    share = float((np.min(SS, axis=0) / nu >= float(rule.c) / delta2 * variance).mean())
    return share, math.sqrt(share * (1 - share) / DRAWS)


def orthogonal_cd(
    c: Any, *, n: int = 100, k: int = 10, rule: str = "R", surrogate: bool = False
) -> float:
    """Return P(CD) at the boundary for δ₂ = 0.5. Given SS₀, the k decisions are independent."""
    nu, m = n - k, n - k - 1
    a, mu = (nu * float(c), 0.0) if surrogate else (2 * nu * float(c), math.sqrt(nu))

    def given(quantile: float) -> float:
        full = special.chdtri(m, quantile)
        s = math.sqrt(max(0, a - full if rule == "R" else (a / m - 1) * full))
        return float((special.ndtr(mu - s) + special.ndtr(-mu - s)) ** k)

    return float(integrate.quad(given, 0, 1, epsabs=1e-7, epsrel=1e-7, limit=200)[0])
