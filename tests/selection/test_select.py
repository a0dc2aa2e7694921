"""``select`` from Python: reference values, every setting, and second routes to each figure."""

import json
import math
import random
from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sympy
from sympy import Matrix, Rational, Symbol, oo

from symsel import (
    Empirical,
    NormalWishart,
    Student,
    SymselError,
    TooLarge,
    closed_form,
    dataset,
    derive,
    select,
)
from symsel.algebra.numbers import decimal

TREES, HALD, WILLIAMS = map(dataset, ("trees", "hald", "williams"))


def table(r, n, seed=0):
    rng = random.Random(seed)
    x = {f"v{i}": [rng.randint(-9, 9) + 3 * i for _ in range(n)] for i in range(r)}
    rows = zip(*x.values(), strict=True)
    return x | {"y": [row[0] * row[-1] + 2 * row[1] + rng.randint(-20, 20) for row in rows]}


def subsets(names):
    return [list(keep) for size in range(len(names) + 1) for keep in combinations(names, size)]


def columns(data, names):
    return Matrix([[Rational(str(value)) for value in data[name]] for name in names]).T


def sample(data, names):
    X = columns(data, names)
    mean = X.T * sympy.ones(X.rows, 1) / X.rows
    return {"n": X.rows, "mean": mean, "scatter": X.T * X - X.rows * mean * mean.T}


def assert_derived(result, law, figure="exact"):
    """The conditional law gives each loss and predictor with no closed form and no M_II⁻¹."""
    theta = list(result.coefficients.values())
    for row in result.subsets:
        d = derive(law, degree=result.degree, keep=row.keep, theta=theta)
        assert getattr(row, figure) == d.criterion
        if figure == result.by:
            assert sympy.expand(result.predictor_from(row.keep) - d.predictor) == 0


@pytest.mark.parametrize(
    "case",
    [
        "williams.csv, degree 2",
        "williams.csv, degree 3",
        "trees.csv, degree 2",
        "hald.csv, degree 1",
    ],
)
def test_reference_values(shared, case):
    expected = json.loads((shared / "reference/brooks.json").read_text())[case]
    file, degree = case.split(", degree ")
    result = select(shared / "data" / file, response=expected["response"], degree=int(degree))
    assert result.variables == expected["variables"]
    assert decimal(result.rss, 30) == expected["rss"]
    found = [decimal(value, 30) for value in result.coefficients.values()]
    assert found == list(expected["coefficients"].values())
    rows = {tuple(row.keep): row for row in result.subsets}
    assert len(rows) == len(expected["subsets"])
    for row in expected["subsets"]:
        for name in "exact", "paper", "approx":
            assert decimal(getattr(rows[tuple(row["keep"])], name), 30) == row[name]


@pytest.mark.parametrize("degree", [1, 2, 3])
def test_the_default_is_the_diffuse_priors_predictive_law(degree):
    data, names = table(3, 25), ["v0", "v1", "v2"]
    result, sums = select(data, response="y", degree=degree), sample(data, names)
    assert_derived(result, NormalWishart.diffuse(3).update(**sums).predictive(names))
    paper = Student(mean=sums["mean"], cov=sums["scatter"] / 25, df=24, names=names)
    assert_derived(result, paper, "paper")


@pytest.mark.parametrize("zero", [[], ["1"], ["v0*v1", "v2"]])
def test_approx_is_the_rise_in_the_residual_sum_of_squares(zero):
    data = table(3, 25)
    result = select(data, response="y", zero=zero, by="approx")
    for row in result.subsets:
        if row.keep:
            kept = [term for term in zero if {*term.split("*")} <= {"1", *row.keep}]
            refit = select(data, response="y", use=row.keep, zero=kept, by="approx")
            assert row.approx == (refit.rss - result.rss) / 25
            assert result.predictor_from(row.keep) == refit.predictor


def test_through_the_origin_the_two_figures_part():
    data = {"x": [1, 2, 3, 4, 5, 6], "y": [2, 4, 7, 8, 9, 13]}
    result = select(data, response="y", degree=1, zero="1")
    slope, nothing = result.coefficients["x"], result.subset([])
    assert nothing.approx == slope**2 * 91 / 6
    assert nothing.paper == slope**2 * Rational(35, 12)
    assert result.predictor_from([]) == slope * Rational(7, 2)


@pytest.mark.parametrize("experiment", ["random", "designed"])
def test_a_prior(experiment):
    prior = NormalWishart(mean=[12, 75], kappa=2, psi=[[60, 30], [30, 200]], df=7)
    result = select(TREES, response="Volume", prior=prior, experiment=experiment)
    if experiment == "random":
        prior = prior.update(**sample(TREES, result.variables))
    assert_derived(result, prior.predictive(result.variables))


def test_the_uniform_pareto_law():
    result = select(WILLIAMS, response="hardness", degree=1, pareto=2)
    M, a, slope = Rational("69.1"), 38, result.coefficients["density"]
    variance = M**2 * a * (a**2 - 2 * a + 4) / (12 * (a - 1) ** 2 * (a - 2))
    assert result.subset([]).exact == slope**2 * variance


@pytest.mark.parametrize("df", [11, "9/2", math.inf])
def test_a_law_and_theta_need_no_data(df):
    cov = [[2, "1/2", "-1/3"], ["1/2", 3, 1], ["-1/3", 1, 4]]
    law = Student(mean=[1, -2, "1/2"], cov=cov, df=df)
    result = select(law=law, theta=["1/2", -1, "3/2", -2, "5/2", -3, "7/2", -4, "9/2", -5])
    assert_derived(result, law)
    assert (result.n, result.rss, result.subsets[1].approx) == (None, None, None)
    assert df != 11 or result.subset(["x1", "x3"]).exact == Rational(8134286133, 6210512)
    assert "it needs data" in " ".join(str(result).split())


def test_a_given_theta_needs_only_the_moments_of_its_own_degree():
    law = Student(mean=[0], cov=[[2]], df=3)
    assert select(law=law, theta={"x1": 3}).subset([]).exact == 18
    with pytest.raises(SymselError, match="ν > 4"):
        select(law=law, theta={"x1^2": 3})


def test_a_laws_variables_are_matched_by_name():
    law = Student(
        mean=[1, 70, 13],
        cov=[[1, 0, 0], [0, 40, 9], [0, 9, 10]],
        df=9,
        names=["age", "height", "Girth"],
    )
    nameless = Student(mean=[13, 70], cov=[[10, 9], [9, 40]], df=9)
    a, b = (select(TREES, response="Volume", law=each) for each in (law, nameless))
    assert a.subsets == b.subsets


def test_the_empirical_law_gives_approx_even_with_a_dummy_variable():
    data = table(7, 60) | {"v3": [k % 3 // 2 for k in range(60)]}
    law = Empirical({name: data[name] for name in data if name != "y"})
    result = select(data, response="y", law=law)
    assert all(row.exact == row.approx for row in result.subsets)
    assert result.subsets == select(data, response="y", by="approx").subsets


def test_a_mixture_has_a_singular_law():
    data = table(7, 30)
    data["v6"] = [100 - sum(data[f"v{i}"][k] for i in range(6)) for k in range(30)]
    result = select(data, response="y", degree=1, zero="1")
    assert result.best == result.variables[:6]
    fewer = select(data, response="y", degree=1, use=result.best)
    assert result.subset(["v0", "v1"]).exact == fewer.subset(["v0", "v1"]).exact


@pytest.mark.parametrize(
    "costs",
    [
        12,
        {"v0": 900, "V1": "1/3", "v4": 0.5},
        lambda keep: 50 * (len(keep) % 3) - 400 * ({"v2", "v5"} <= keep) + 0.1 * len(keep),
    ],
)
def test_the_best_subsets_with_costs(costs):
    result = select(table(7, 60), response="y", costs=costs, top=5, force="v6")
    every = [result.subset(keep) for keep in subsets(result.variables) if "v6" in keep]
    assert result.subsets == sorted(every, key=lambda row: row.total)[:5]
    assert all(row.total == row.exact + row.cost for row in result.subsets)
    assert result.best == result.subsets[0].keep
    theirs = min(every, key=lambda row: row.approx + row.cost).keep
    assert [d.instead for d in result.comparison.differences] == [theirs] * (theirs != result.best)


def test_the_cost_path_is_exact_at_its_ends():
    data, tiny = table(7, 40), Rational(1, 10**60)
    path = select(data, response="y", degree=1).cost_path
    assert [step.size for step in path] == list(range(8))
    assert (path[0].high, path[-1].low) == (oo, 0)
    for step in path:
        if step.low:
            above, at, below = (
                select(data, response="y", degree=1, costs=step.low + k * tiny) for k in (1, 0, -1)
            )
            assert (above.best, above.ties) == (step.keep, [])
            assert (at.best, at.ties) == (step.keep, [below.best])


def test_williams_observes_the_density_iff_it_costs_less_than_s():
    free = select(WILLIAMS, response="hardness")
    assert free.cost_path[1].high == free.subset([]).exact
    (between,) = free.comparison.differences
    assert (round(between.low), round(between.high)) == (600603, 653347)
    priced = select(WILLIAMS, response="hardness", costs=620000)
    assert "exact keeps density, but approx keeps nothing" in " ".join(str(priced).split())
    assert "makes the same choice" in str(select(WILLIAMS, response="hardness", costs=1))


def test_ties_from_an_exact_fit():
    data = table(12, 30)
    data["y"] = [a - b for a, b in zip(data["v3"], data["v9"], strict=True)]
    for costs in None, {"v3": 1}:
        result = select(data, response="y", degree=1, costs=costs)
        assert (result.best, result.ties[0]) == (["v3", "v9"], ["v0", "v3", "v9"])
        assert (len(result.ties), result.more_ties) == (10, True)


@pytest.mark.parametrize("options", [{}, {"zero": [f"v{i}" for i in range(7)]}, {"costs": 1}])
def test_a_response_that_nothing_explains(options):
    result = select(table(7, 20) | {"y": [3] * 20}, response="y", degree=1, **options)
    assert (result.best, result.predictor, result.predict({"v0": [1, 2]})) == ([], 3, [3, 3])
    assert result.plot().axes


def test_predict_needs_only_the_kept_columns():
    result = select(TREES, response="Volume", costs={"Height": 8})
    expected = [result.predictor.subs(Symbol("Girth"), Rational("10.1")), None]
    for rows in (frame({"girth": [10.1, None]}) for frame in (dict, pd.DataFrame, pl.DataFrame)):
        assert result.predict(rows) == expected
    with pytest.raises(SymselError, match="Height"):
        result.predict({"Girth": [1]}, keep=["Girth", "Height"])


def test_far_from_the_origin():
    data = {"x": [10**9 + k for k in range(8)], "y": [k * k + 1 for k in range(8)]}
    result = select(data, response="y")
    assert result.coefficients == {"1": 10**18 + 1, "x": -2 * 10**9, "x^2": 1}
    assert result.rss == 0


def test_a_report_of_a_large_model_has_the_digits_of_the_exact_losses():
    result = select(table(10, 90), response="y", costs=1, top=3)
    assert result.subsets[1].figure("approx").most  # bounds stand in for it
    for digits in 6, 30, 70:
        rows = json.loads(result.render("json", digits=digits))["subsets"]
        assert [row["approx"] for row in rows] == [
            decimal(row.approx, digits) for row in result.subsets
        ]


def test_bounds_rank_a_large_model_as_the_exact_totals_do():
    result = select(table(10, 90), response="y", costs=1, by="approx")
    totals = [row.total for row in result.subsets]
    assert totals == sorted(totals)
    rows = json.loads(result.render("json"))["subsets"]
    assert [row["total"] for row in rows] == [decimal(total, 15) for total in totals]
    best, second = result.subsets[:2]
    (name,) = {*best.keep} - {*second.keep}
    costs = {name: second.approx - best.approx}
    tied = select(table(10, 90), response="y", costs=costs, by="approx")
    assert (tied.best, tied.ties) == (second.keep, [best.keep])


def test_too_few_rows_for_the_moments():
    data = {"x": [1, 2, 3, 5, 8], "y": [2, 1, 4, 4, 9]}
    with pytest.raises(SymselError, match=r"5 rows.*at least 6.*--by approx"):
        select(data, response="y")
    row = json.loads(select(data, response="y", by="approx").render("json"))["subsets"][1]
    assert (row["exact"], row["paper"]) == (None, None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "aic"}, "exact, paper or approx"),
        ({"costs": -1}, "must not be negative"),
        ({"costs": [1, 2]}, "finite number"),
        ({"costs": math.nan}, "finite number"),
        ({"costs": {"Age": 1}}, "no variable 'Age'"),
        ({"costs": {"Girth": 1, "girth": 2}}, "given twice"),
        ({"costs": lambda keep: None}, "the cost of {"),
        ({"costs": len, "cost": 1}, "fills the gaps"),
        ({"force": ["Volume"]}, "no variable 'Volume'"),
        ({"top": 0}, "at least 1"),
        ({"degree": 1.5}, "whole number"),
        ({"time_limit": 0}, "above 0"),
        ({"experiment": "designed"}, "needs --prior"),
        ({"prior": 3}, "NormalWishart"),
        ({"prior": NormalWishart.diffuse(3)}, "one entry for each of Girth, Height"),
        ({"prior": NormalWishart.diffuse(2), "experiment": "designed"}, "improper"),
        ({"pareto": 1}, "one variable"),
        ({"pareto": -1, "use": "Girth"}, "must not be negative"),
        ({"pareto": 1, "prior": "prior.toml"}, "only one"),
        ({"law": "normal"}, "law must be"),
        ({"law": Student.symbolic(2)}, "rational numbers"),
        ({"law": Student.symbolic(3)}, "the law is of x1, x2, x3"),
        ({"theta": [1, 2]}, "6 numbers"),
        ({"theta": {"Girth^3": 1}}, "the degree is 2"),
        ({"theta": {"Girth": 1}, "zero": "1"}, "zero is for a fit"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(SymselError, match=message):
        select(TREES, response="Volume", **options)


def test_limits():
    with pytest.raises(TooLarge, match="cost function"):
        select(table(23, 30), response="y", degree=1, costs=len)
    with pytest.raises(TooLarge, match="terms"):
        select(table(70, 3), response="y")


def test_the_closed_form_is_the_criterion_for_symbolic_df():
    rng = np.random.default_rng(0)
    root, A, b = (Matrix(rng.integers(-3, 4, shape)) for shape in ((3, 5), (3, 3), (3, 1)))
    cov, A = root * root.T, A + A.T
    law = Student(mean=[0, 0, 0], cov=cov, df="nu")
    x = Matrix(law.variables)
    f = sympy.Poly((b.T * x + x.T * A * x)[0], *x)
    theta = [f.coeff_monomial(term) for term in derive(law, degree=2, keep=law.names).phi_I]
    P = cov - cov[:, 0] * cov[0, :] / cov[0, 0]
    expected = derive(law, degree=2, keep=["x1"], theta=theta).criterion
    assert sympy.cancel(closed_form(b, A, cov, P, s=1) - expected) == 0
    names = {"b": b, "A": A, "Sigma": cov, "P": P}
    values = {sympy.MatrixSymbol(name, *M.shape): M.as_immutable() for name, M in names.items()}
    general = closed_form(sympy.MatrixSymbol("b", 3, 1), s=1).xreplace(values).doit()
    assert sympy.cancel(general - expected) == 0


@pytest.mark.parametrize(
    "options", [{"df": 4}, {"b": [1, 2], "A": [[1]]}, {"A": [[1, 2], [3, 4]]}, {"b": 3}, {"s": "?"}]
)
def test_the_closed_form_refuses_bad_input(options):
    with pytest.raises(SymselError):
        closed_form(**options)
