"""From the data and the user's options to E(θ), the law of x, and the three losses."""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from string.templatelib import Template
from typing import Any

from flint import fmpq, fmpq_mat

from symsel.algebra.monomials import Monomial, label, monomials
from symsel.algebra.numbers import exact, rational
from symsel.brooks.quadratic import Quadratic, block
from symsel.brooks.selection.losses import Loss, Multiple, Polynomial, QuadraticLoss
from symsel.errors import SymselError
from symsel.regression.data import Data
from symsel.regression.fit import Fit
from symsel.regression.names import listing, matches, term
lazy from symsel.brooks.selection.prior import read_prior
lazy from symsel.laws.pareto import UniformPareto
lazy from symsel.laws.predictive import NormalWishart
lazy from symsel.laws.student import Student


@dataclass(frozen=True)
class Setting:
    """The losses that exist, by name; why any other does not; and the law of x, in words."""

    losses: dict[str, Loss]
    why_not: str
    law: Template


def read_theta(theta: Any, names: Sequence[str], terms: Sequence[Monomial]) -> Polynomial:
    """Return E(θ), given as a list in the order of φ, or as a dict in which absent terms are 0."""
    if not hasattr(theta, "items"):
        listed = hasattr(theta, "__len__") and getattr(theta, "ndim", 1)
        values = list(theta) if listed and not isinstance(theta, str) else []
        if len(values) != len(terms):
            labels = listing([label(t, names) for t in terms])
            raise SymselError(f"theta must be a dict, or {len(terms)} numbers for {labels}")
        return {
            t: exact(value, "an entry of theta") for t, value in zip(terms, values, strict=True)
        }
    given: Polynomial = {}
    for text, value in theta.items():
        if (t := term(text, names)) in given:
            raise SymselError(f"theta gives {label(t, names)} twice")
        if sum(t) > sum(terms[-1]):
            raise SymselError(f"theta has {label(t, names)}, but the degree is {sum(terms[-1])}")
        given[t] = exact(value, f"the coefficient of {label(t, names)}")
    return {t: given.get(t, fmpq(0)) for t in terms}


def setting(
    theta: Polynomial,
    names: Sequence[str],
    data: Data | None,
    fit: Fit | None,
    *,
    law: Any,
    prior: Any,
    designed: bool,
    pareto: Any,
) -> Setting:
    """Return ``exact`` under the law in force, and ``paper`` and ``approx`` from the data alone."""
    model = [fit.terms[k] for k in fit.free] if fit else [t for t in theta if theta[t]]
    degree = max([1, *map(sum, model)])
    losses: dict[str, Loss] = {}
    why_not, words = "it needs data", t"the law that was given"
    if data is not None:
        n, gram = data.n, partial(_cut, fit) if fit else data.gram
        mean, cov = _centred(gram(monomials(len(names), 1)))
        orthodox = {term: theta[term] for term in model} if fit else theta
        losses["approx"] = approx = Loss(orthodox, lambda terms: gram(terms) / n)
        why_not = (
            f"there are {n} rows, and the moments of degree {degree} need at least "
            f"{2 * degree + 2}; --by approx needs no moments"
        )
        if n >= 2 * degree + 2:
            losses["exact"], losses["paper"] = _diffuse(approx, theta, degree, mean, cov, n)
        if prior is not None:
            law, words = _predictive(prior, names, None if designed else (n, mean, cov * n))
        elif pareto is not None:
            law, words = _uniform_pareto(data, pareto)
        elif law is None:
            words = t"the Student law, of $ν = {n - 1}$, that the diffuse prior predicts"
    if law is not None:
        losses["exact"] = _under(law, names, theta, degree)
    return Setting(losses, why_not, words)


def _diffuse(
    approx: Loss, theta: Polynomial, degree: int, mean: fmpq_mat, cov: fmpq_mat, n: int
) -> tuple[Loss, Loss]:
    """Return ``exact`` and ``paper``, whose covariances are WᵀW (n + 1)/(n(n − 3)) and WᵀW/n."""
    wider = fmpq(n + 1, n - 3)
    if approx.terms == monomials(approx.r, 1):  # Theorem 1 is exact for the full linear model
        return Multiple(approx, wider), approx
    paper = _student(theta, degree, mean, cov, fmpq(n - 1))
    if isinstance(paper, QuadraticLoss):
        return QuadraticLoss(paper.polynomial, paper.form.stretched(wider)), paper
    return _student(theta, degree, mean, cov * wider, fmpq(n - 1)), paper


def _cut(fit: Fit, terms: Sequence[Monomial]) -> fmpq_mat:
    place = {t: k for k, t in enumerate(fit.terms)}
    at = [place[t] for t in terms]
    return fit.gram if len(at) == len(place) else block(fit.gram, at, at)


def _centred(M: fmpq_mat) -> tuple[fmpq_mat, fmpq_mat]:
    """Return the mean and the covariance, from any multiple of E(zzᵀ) with z = (1, x)."""
    x = range(1, M.nrows())
    mean = block(M, x, [0]) / M[0, 0]
    return mean, block(M, x, x) / M[0, 0] - mean * mean.transpose()


def _student(
    theta: Polynomial, degree: int, mean: fmpq_mat, cov: fmpq_mat, df: fmpq | None
) -> Loss:
    """E(θᵀφ | x_I) has no higher degree than θᵀφ under a Student law, so φ can stop there."""

    def moments(terms: list[Monomial]) -> fmpq_mat:
        nu = math.inf if df is None else rational(df)
        return Student(mean=_vector(mean), cov=_rows(cov), df=nu).gram(terms)

    theta = {t: value for t, value in theta.items() if sum(t) <= degree}
    if degree == 2 and cov.rank() == cov.nrows():
        return QuadraticLoss(theta, Quadratic(theta, mean, cov, df))
    return Loss(theta, moments)


def _under(law: Any, names: Sequence[str], theta: Polynomial, degree: int) -> Loss:
    """Return the loss under a law whose variables are matched to ``names``."""
    gram = _reordered(law, names)
    if not isinstance(law, Student):
        loss = Loss(theta, gram)
        loss.moments()  # any refusal comes now
        return loss
    law.require(2 * degree, what=f"the criterion of degree {degree}")
    mean, cov = _centred(gram(monomials(len(names), 1)))
    df = None if law.df.is_infinite else exact(law.df, "the law's ν")
    return _student(theta, degree, mean, cov, df)


def _reordered(law: Any, names: Sequence[str]) -> Callable[[list[Monomial]], fmpq_mat]:
    """Match a law's variables by name or, if they are the nameless x1, x2, …, by position."""
    found = [matches(name, law.names) for name in names]
    if all(len(match) == 1 for match in found):
        at = [list(law.names).index(match[0]) for match in found]
    elif list(law.names) == [f"x{k + 1}" for k in range(len(names))]:
        at = list(range(len(names)))
    else:
        raise SymselError(
            f"the law is of {listing(law.names)}, but the variables are {listing(names)}"
        )
    source = [at.index(k) if k in at else -1 for k in range(len(law.names))]
    return lambda terms: law.gram([tuple((*t, 0)[i] for i in source) for t in terms])


def _predictive(
    prior: Any, names: Sequence[str], sample: tuple[int, fmpq_mat, fmpq_mat] | None
) -> tuple[Any, Template]:
    if isinstance(prior, str | os.PathLike):
        prior = read_prior(prior, names)
    if not isinstance(prior, NormalWishart):
        raise SymselError("the prior must be a NormalWishart, or the path of a TOML file")
    if len(prior.mean) != len(names):
        raise SymselError(f"the prior needs one entry for each of {listing(names)}")
    if sample is None:
        law = prior.predictive(names=names)
        return law, t"the prior's own Student law, of $ν = {law.df}$, as the experiment is designed"
    n, mean, scatter = sample
    law = prior.update(n=n, mean=_vector(mean), scatter=_rows(scatter)).predictive(names=names)
    return law, t"the Student law, of $ν = {law.df}$, that the prior and the data predict"


def _uniform_pareto(data: Data, alpha: Any) -> tuple[Any, Template]:
    """Restriction (b): x is uniform on (0, λ), and the prior density of λ goes as λ^−(α + 1)."""
    values, shape = data.x[0].values(), exact(alpha, "the Pareto α")
    if len(data.x) > 1:
        raise SymselError("the uniform–Pareto law is of one variable: choose it with --use")
    if shape < 0:
        raise SymselError(f"the Pareto α must not be negative, and it is {shape}")
    if min(values) < 0:
        raise SymselError(f"the uniform–Pareto law is on (0, λ), but {data.names[0]} goes below 0")
    law = UniformPareto(maximum=rational(max(values)), shape=rational(data.n + shape))
    return (
        law,
        t"the uniform law on $(0, λ)$, under a Pareto prior for $λ$ with $α = {rational(shape)}$",
    )


def _vector(column: fmpq_mat) -> list[Any]:
    return list(map(rational, column.entries()))


def _rows(matrix: fmpq_mat) -> list[list[Any]]:
    return [list(map(rational, row)) for row in matrix.tolist()]
