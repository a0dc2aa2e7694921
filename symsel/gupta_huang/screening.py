"""Gupta and Huang's rules on a user's data: which variables are needed, one at a time?"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from flint import fmpq, fmpq_mat
lazy import matplotlib.figure
lazy import mpmath
lazy import sympy

from symsel.algebra.numbers import exact, rational
from symsel.errors import SymselError
from symsel.gupta_huang.design import Design, checked_shape
from symsel.gupta_huang.rules import Rule, calibrate
from symsel.gupta_huang.setting import Setting, shortest
from symsel.regression.data import Data, read
from symsel.regression.fit import Fit, fit
from symsel.render.report import Report
from symsel.render.result import Result
lazy from symsel.gupta_huang import plots, wording
lazy from symsel.gupta_huang.comparison import Comparison
lazy from symsel.gupta_huang.comparison import compare as compare_methods
lazy from symsel.gupta_huang.simulation import Simulation

ROUNDING = fmpq(1, 10**14)  # a residual this small, beside its terms, is what floats leave behind


def screen(
    source: Any,
    *,
    response: str,
    inferior: Any,
    confidence: Any,
    variance: Any = None,
    superior: Any = None,
    method: str = "guaranteed",
    compare: bool = False,
    digits: int = 15,
    use: Sequence[str] | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Screening:
    """Say which variables a linear model needs, and which may each be dropped on its own.

    The model without X_i is inferior if σ² is at most ``inferior`` (δ₂) times its residual
    variance. With chance ``confidence`` (P*) or more, every such X_i is reported as needed.
    The rule is R if the ``variance`` σ² is given, and R′ if not.

    >>> from symsel.regression.datasets import dataset
    >>> found = screen(dataset("hald"), response="y", inferior=0.5, confidence=0.9)
    >>> found.needed, found.droppable
    (['x1'], ['x2', 'x3', 'x4'])
    """
    if response is None:
        raise SymselError("name the response, the column to explain")
    sigma2 = None if variance is None else exact(variance, "the variance")
    if sigma2 is not None and sigma2 <= 0:
        raise SymselError(f"the variance must be positive, not {shortest(sigma2)}")
    data = read(source, response=response, use=use, decimal=decimal, encoding=encoding, sheet=sheet)
    name = "R'" if sigma2 is None else "R"
    setting = Setting.checked(*checked_shape(data.n, len(data.names)), inferior, name)
    delta1 = None if superior is None else setting.checked_superior(superior)
    model = _linear_fit(data)
    if sigma2 is None and _fits_exactly(model):
        raise SymselError(
            "the model fits exactly, to rounding, so rule R' has no variance to estimate: "
            "give it with --variance"
        )
    design = Design.from_gram(data.n, data.names, model.gram)
    options = {"inferior": inferior, "confidence": confidence, "rule": name, "digits": digits}
    rule = calibrate(design, method=method, **options)
    variables = [_variable(model, rule, i, sigma2) for i in range(design.k)]
    return Screening(
        rule=name,
        method=method,
        c=rule.c,
        threshold=rule.threshold,
        rss=rational(model.rss),
        variables=variables,
        rss_needed_only=rational(_rss_of(model, [v.needed for v in variables])),
        sup_t1=rule.sup_t1,
        inf_t2=None if delta1 is None else rule.inf_t2(delta1),
        attained=None if method == "guaranteed" else rule.simulate(),
        comparison=compare_methods(design, **options) if compare else None,
        calibration=rule,
        model=model,
        variance=sigma2,
        superior=delta1,
    )


def _linear_fit(data: Data) -> Fit:
    try:
        return fit(data, 1)
    except SymselError as error:  # a screening has no degree to lower and no term to fix at 0
        advice = re.sub(r", or fix a term at 0.*| lower --degree,", "", str(error))
        raise type(error)(advice) from None


def _fits_exactly(model: Fit) -> bool:
    size = sum(theta**2 * model.gram[j, j] for j, theta in enumerate(model.theta))
    return bool(model.rss <= ROUNDING**2 * size)


def _variable(model: Fit, rule: Rule, i: int, sigma2: fmpq | None) -> Variable:
    gain = model.theta[i + 1] ** 2 / rule.design.diagonal[i]  # SS_i − SS₀
    F = rule.setting.m * gain / model.rss if model.rss else None
    statistic = rule.setting.m * gain / model.rss if sigma2 is None else (model.rss + gain) / sigma2
    return Variable(
        name=rule.design.names[i],
        ss=rational(model.rss + gain),
        partial_f=None if F is None else rational(F),
        statistic=rational(statistic),
        needed=rule.keeps(statistic),
    )


def _rss_of(model: Fit, kept: Sequence[bool]) -> fmpq:
    """Return the residual sum of squares with only the intercept and the ``kept`` variables."""
    I = [j for j, keep in enumerate([True, *kept]) if keep]
    if len(I) == len(model.theta):
        return model.rss
    theta = fmpq_mat([model.theta])
    Xy = theta * model.gram
    b = fmpq_mat([[Xy[0, i]] for i in I])
    part = b.transpose() * fmpq_mat([[model.gram[i, j] for j in I] for i in I]).solve(b)
    return model.rss + (Xy * theta.transpose() - part)[0, 0]


@dataclass(frozen=True, slots=True)
class Variable:
    """One variable: ``ss`` is SS_i, and ``statistic`` is what the rule compares."""

    name: str
    ss: sympy.Rational
    partial_f: sympy.Rational | None  # there is none if the model fits exactly
    statistic: sympy.Rational
    needed: bool


@dataclass(frozen=True, repr=False, kw_only=True)
class Screening(Result):
    """The decision on each variable. It speaks of single deletions only."""

    rule: str
    method: str
    c: mpmath.mpf
    threshold: mpmath.mpf
    rss: sympy.Rational
    variables: list[Variable]
    rss_needed_only: sympy.Rational
    sup_t1: mpmath.mpf
    inf_t2: mpmath.mpf | None
    attained: Simulation | None
    comparison: Comparison | None
    calibration: Rule
    model: Fit
    variance: fmpq | None
    superior: fmpq | None

    @property
    def needed(self) -> list[str]:
        return [v.name for v in self.variables if v.needed]

    @property
    def droppable(self) -> list[str]:
        """The variables of which any one, but only one, may be dropped."""
        return [v.name for v in self.variables if not v.needed]

    @property
    def n(self) -> int:
        return self.model.data.n

    @property
    def dropped_rows(self) -> int:
        return self.model.data.dropped_rows

    def plot(self) -> matplotlib.figure.Figure:
        """Draw each statistic against the threshold, and the comparison if there is one."""
        return plots.screening(self)

    def report(self) -> Report:
        return wording.report(self)
