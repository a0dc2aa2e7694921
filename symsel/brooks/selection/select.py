"""Brooks's choice of variables, from a user's table and options."""

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from symsel.algebra.monomials import label, monomials
from symsel.algebra.numbers import exact, rational
from symsel.brooks.selection.choice import ALL_LISTED, Problem
from symsel.brooks.selection.costs import read_costs
from symsel.brooks.selection.findings import FIGURES, Findings
from symsel.brooks.selection.result import Selection
from symsel.brooks.selection.setting import read_theta, setting
from symsel.errors import SymselError, TooLarge, whole_number
from symsel.regression.data import read
from symsel.regression.fit import MAX_DEGREE, MAX_TERMS, fit
from symsel.regression.names import find, several
lazy from symsel.laws.law import Law

MAX_TOP = 1000
MAX_VARIABLES = 300
MAX_TIES = 10  # that are listed, or ``top`` if that is more


def select(
    data: Any = None,
    *,
    response: str | None = None,
    degree: int = 2,
    costs: Any = None,
    cost: Any = None,
    use: Iterable[str] | None = None,
    force: Iterable[str] = (),
    zero: Iterable[str] = (),
    by: str = "exact",
    top: int = 10,
    prior: Any = None,
    experiment: str = "random",
    pareto: Any = None,
    law: Any = None,
    theta: Any = None,
    predict: Any = None,
    time_limit: Any = 60,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> Selection:
    """Choose the variables that are worth their cost, for predicting ``response`` (Brooks 1973).

    ``data`` is a path, a data frame or a dict of columns. The model has every term up to ``degree``
    in the variables of ``use``, but for the terms in ``zero``. Those in ``force`` are always kept.

    ``costs`` is a number for each variable, a dict by name, or any function of the set of kept
    names. A variable that the dict leaves out costs ``cost``, or else nothing. With costs the
    ``top`` subsets are listed, and without them the best of each size. They are ranked ``by``
    "exact", "paper" or "approx". A search stops after ``time_limit`` seconds.

    The law of a new x comes from the diffuse prior, unless there is a Normal–Wishart ``prior`` (an
    object or a TOML file) and a "random" or "designed" ``experiment``; or the α of a uniform–
    ``pareto`` law; or any ``law``. ``theta`` replaces the fit, and with ``law`` it needs no data.

    >>> from symsel.regression.datasets import dataset
    >>> trees = select(dataset("trees"), response="Volume", costs={"Girth": 5, "Height": 8})
    >>> trees.best, trees.subsets[0].exact.round(4)
    (['Girth'], 7.0995)
    """
    _check(data, by, zero, prior, experiment, pareto, law, theta)
    degree = whole_number(degree, "the degree", least=1, most=MAX_DEGREE)
    top, seconds = whole_number(top, "top", least=1, most=MAX_TOP), _seconds(time_limit)
    table = None
    if data is not None:
        table = read(
            data, response=response, use=use, decimal=decimal, encoding=encoding, sheet=sheet
        )
    names = list(table.names if table else _of_law(law, use))
    _check_size(len(names), degree)
    forced = tuple(sorted({names.index(find(name, names, "variable")) for name in several(force)}))
    priced = read_costs(costs, names, forced, cost)

    terms = monomials(len(names), degree)
    fitted = fit(table, degree, zero) if table and theta is None else None
    mean = (
        dict(zip(terms, fitted.theta, strict=True)) if fitted else read_theta(theta, names, terms)
    )
    designed = experiment == "designed"
    world = setting(
        mean, names, table, fitted, law=law, prior=prior, designed=designed, pareto=pareto
    )
    if by not in world.losses:
        raise SymselError(f"cannot rank by {by}: {world.why_not}")

    problem = Problem(len(names), priced, forced, time.monotonic() + seconds)
    findings, most = Findings(names, world, by, problem), max(top, MAX_TIES)
    choice = problem.solve(findings.loss, most + 2)
    ties = problem.ties(findings.loss, choice, most + 1)
    listed = choice.subsets[:top] if priced and len(names) > ALL_LISTED else choice.subsets
    result = Selection(
        n=table.n if table else None,
        dropped_rows=table.dropped_rows if table else 0,
        response=table.response if table else response,
        variables=names,
        forced=findings.named(forced),
        degree=degree,
        by=by,
        coefficients={label(term, names): rational(value) for term, value in mean.items()},
        rss=rational(fitted.rss) if fitted else None,
        subsets=list(map(findings.row, listed)),
        best=findings.named(choice.subsets[0]),
        ties=[findings.named(kept) for kept in ties[:most]],
        more_ties=len(ties) > most,
        cost_path=None if priced else findings.cost_path(choice),
        complete=choice.gap is None,
        gap=rational(choice.gap or exact(0)),
        comparison=findings.comparison(choice),
        notes=[*(table.notes if table else ()), *(fitted.notes if fitted else ())],
        top=top,
        findings=findings,
    )
    if predict is None:
        return result
    return replace(result, predictions=result.predict(predict, decimal=decimal, encoding=encoding))


def _check(
    data: Any,
    by: Any,
    zero: Any,
    prior: Any,
    experiment: Any,
    pareto: Any,
    law: Any,
    theta: Any,
) -> None:
    """Refuse options that do not go together."""
    if not isinstance(by, str) or by not in FIGURES:
        raise SymselError(f"by must be exact, paper or approx, not {by!r}")
    if not isinstance(experiment, str) or experiment not in ("random", "designed"):
        raise SymselError(f"the experiment must be random or designed, not {experiment!r}")
    if sum(option is not None for option in (prior, pareto, law)) > 1:
        raise SymselError("prior, pareto and law each set the law of x: give only one")
    if law is not None and not isinstance(law, Law):
        raise SymselError("law must be a Student, an Empirical, a UniformPareto or another Law")
    if experiment == "designed" and prior is None and law is None:
        raise SymselError("a designed experiment says nothing about a new x, so it needs --prior")
    if data is None and (law is None or theta is None):
        raise SymselError("select needs data, or else both law and theta")
    if theta is not None and several(zero):
        raise SymselError("zero is for a fit: with theta, give those terms the value 0")


def _check_size(r: int, degree: int) -> None:
    if r > MAX_VARIABLES or math.comb(r + degree, r) > MAX_TERMS:
        raise TooLarge(
            f"{r:,} variables at degree {degree} are past the limit of {MAX_VARIABLES} variables "
            f"and {MAX_TERMS:,} terms: choose variables with --use, or lower --degree"
        )


def _of_law(law: Any, use: Any) -> Sequence[str]:
    wanted = [find(name, law.names, "variable") for name in several(use)]
    return list(dict.fromkeys(wanted or law.names))


def _seconds(limit: Any) -> float:
    seconds = 10**9 if str(limit) == "inf" else exact(limit, "the time limit")
    if seconds <= 0:
        raise SymselError(f"the time limit must be above 0 seconds, not {limit}")
    return float(min(seconds, 10**9))
