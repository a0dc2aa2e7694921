"""The paper's constants, what each rule attains, and the expected counts."""

import json

import numpy as np
import pytest
from scipy import stats

from symsel.algebra.numbers import decimal, exact
from symsel.errors import SymselError, TooLarge
from symsel.gupta_huang import Design, calibrate, compare, screen

USUAL = {"inferior": 0.5, "confidence": 0.9}


def test_constants_and_what_they_attain_on_an_orthogonal_design(reference, orthogonal):
    for case in reference["case_A"]["constants"]:
        rule = calibrate(orthogonal, rule=case["rule"], method=case["method"], **USUAL)
        assert float(rule.c) == pytest.approx(float(case["c"]), abs=float(case["tolerance"]))
        found = rule.simulate([1] * 10)
        assert found.probability == pytest.approx(float(case["p_cd"]), abs=4 * found.error + 1e-5)


@pytest.mark.parametrize("method", ["normal", "edgeworth", "printed"])
def test_the_papers_constants_show_only_supported_digits(reference, hald_design, method):
    rule = calibrate(hald_design, method=method, digits=40, **USUAL)
    assert 3 <= rule.known_digits <= 5
    shown = json.loads(rule.render("json", digits=40))["c"]
    assert len(shown.lstrip("0.")) == rule.known_digits
    last_place = 10.0 ** (2 - len(shown))
    assert abs(float(shown) - float(reference["hald_paper_constants"][method]["c"])) < last_place


def test_one_variable_has_closed_forms():
    design, nu = Design.orthogonal(n=20, k=1), 19
    normal, edgeworth = (calibrate(design, method=m, **USUAL) for m in ("normal", "edgeworth"))
    assert float(normal.c) == pytest.approx(1 + stats.norm.ppf(0.1) * (2 / nu) ** 0.5, abs=1e-6)
    z = float(edgeworth.c - 1) * (nu / 2) ** 0.5
    skew = (8 / nu) ** 0.5 / 6 * (z * z - 1) * stats.norm.pdf(z)
    assert stats.norm.sf(z) + skew == pytest.approx(0.9, abs=1e-5)


@pytest.mark.parametrize("method", ["normal", "edgeworth"])
def test_copies_of_one_variable_act_as_one(method):
    copies = Design.equicorrelated(n=22, k=3, r="0." + "9" * 25)
    one = calibrate(Design.orthogonal(n=20, k=1), method=method, **USUAL)
    assert abs(calibrate(copies, method=method, **USUAL).c - one.c) < 1e-5


def test_no_residual_degrees_of_freedom():
    design, options = Design.orthogonal(n=4, k=3), {"rule": "R", **USUAL}
    z = stats.norm.isf(0.9 ** (1 / 3))
    assert float(calibrate(design, method="normal", **options).c) == pytest.approx(
        1 + z * 2**0.5, abs=0.06
    )
    with pytest.raises(SymselError, match=r"edgeworth method needs at least k \+ 2 = 5 rows"):
        calibrate(design, method="edgeworth", **options)
    four = compare(design, **options)
    assert list(four.rules) == ["guaranteed", "normal", "printed"]
    assert "Left out: the edgeworth" in str(four)
    assert four.attained["guaranteed"].probability == pytest.approx((1 - 0.1 / 3) ** 3, abs=0.004)


def test_signs_matter_and_the_search_finds_the_worst(reference, hald_design):
    for case in reference["simulated_p_cd"]["cases"][:4]:
        rule = calibrate(hald_design, rule=case["rule"], **USUAL)
        signs = [int(sign + "1") for sign in case["signs"]]
        for found in [rule.simulate(signs)] + [rule.simulate()] * ("-" in case["signs"]):
            assert found.probability == pytest.approx(float(case["p_cd"]), abs=4 * found.error)


def test_the_search_among_many_variables_mixes_the_signs():
    rule = calibrate(Design.equicorrelated(n=60, k=12, r=0.99), **USUAL)
    worst = rule.simulate()
    assert 0.9 < worst.probability < rule.simulate([1] * 12).probability - 0.005
    assert set(worst.mu) == {1, -1}


def test_the_least_probability_can_lie_inside(reference):
    rule = calibrate(Design.equicorrelated(n=14, k=3, r=0.999), inferior=0.9, confidence=0.9)
    for case in reference["boundary_is_not_least_favourable"]["cases"]:
        found = rule.simulate(case["mu_over_sqrt_lambda2"])
        assert found.probability == pytest.approx(float(case["p_cd"]), abs=4 * found.error)


def test_simulation_is_seeded_and_counts_only_inferior_variables(hald_design):
    rule = calibrate(hald_design, **USUAL)
    mu = [1, 0, 0.5, 0]
    assert rule.simulate(mu) == rule.simulate(mu) != rule.simulate(mu, seed=1)
    assert rule.simulate(mu).probability == pytest.approx(1 - float(rule.sup_t1) / 4, abs=0.002)
    assert rule.simulate([0] * 4).probability == 1


def designs(hald):
    rng = np.random.default_rng(1)
    signs = np.array([[1 - 2 * (row >> bit & 1) for bit in range(4)] for row in range(16)])
    return {
        "orthogonal": signs.astype(float),
        "hald": np.array([hald[f"x{i}"] for i in range(1, 5)], dtype=float).T,
        "collinear": (rng.normal(size=(25, 1)) + 0.01 * rng.normal(size=(25, 6))).round(5),
    }


@pytest.mark.parametrize("kind", ["orthogonal", "hald", "collinear"])
@pytest.mark.parametrize("name", ["R", "R'"])
def test_raw_responses_with_refits_attain_the_confidence(hald, kind, name):
    x, draws = designs(hald)[kind], 20_000
    (n, k), columns = x.shape, {f"x{i}": list(column) for i, column in enumerate(x.T)}
    rule = calibrate(Design.of(columns), rule=name, **USUAL)
    worst, X = rule.simulate(), np.c_[np.ones(n), x]

    def rss(model, y):
        return ((y - model @ np.linalg.lstsq(model, y)[0]) ** 2).sum(axis=0)

    without = [np.delete(X, i + 1, axis=1) for i in range(k)]
    beta = [worst.mu[i] * ((n - k) / rss(without[i], x[:, i])) ** 0.5 for i in range(k)]
    Y = (x @ beta)[:, None] + np.random.default_rng(2).normal(size=(n, draws))
    variance = 1 if name == "R" else rss(X, Y) / (n - k - 1)
    kept = np.array(
        [rss(model, Y) / (n - k) >= float(rule.c) / 0.5 * variance for model in without]
    )
    attained, error = kept.all(axis=0).mean(), (0.09 / draws) ** 0.5
    assert attained > 0.9 - 2 * error
    assert attained == pytest.approx(worst.probability, abs=4 * error)
    for draw in np.flatnonzero(~kept.all(axis=0))[:3]:
        table, known = columns | {"y": list(Y[:, draw])}, 1 if name == "R" else None
        found = screen(table, response="y", variance=known, **USUAL)
        assert [v.needed for v in found.variables] == list(kept[:, draw])


def test_expected_counts(reference, orthogonal):
    for case in reference["case_A"]["expected_counts"]["cases"]:
        rule = calibrate(orthogonal, rule=case["rule"], **USUAL)
        assert decimal(rule.sup_t1, 10) == case["sup_E_T1"]
        assert decimal(rule.inf_t2(0.8), 10) == case["inf_E_T2"]


@pytest.mark.parametrize("name", ["R", "R'"])
def test_expected_counts_for_given_coefficients(hald_design, name):
    rule = calibrate(hald_design, rule=name, **USUAL)
    law = (lambda lam: stats.ncx2(9, lam)) if name == "R" else (lambda lam: stats.ncf(1, 8, lam))
    g = {lam: law(lam).cdf(float(rule.threshold)) for lam in (1, 9, 20, 150)}
    t1, t2 = rule.expected([9, 20, 5, 1], superior=0.8)  # λ₂ = 9 and λ₁ = 2.25
    assert (float(t1), float(t2)) == pytest.approx((g[9] + g[20], g[1]), rel=1e-10)
    assert float(rule.selection_probability(150)) == pytest.approx(g[150], rel=1e-8, abs=0)


def test_a_close_call_is_decided_with_more_digits(hald_design):
    rule = calibrate(hald_design, digits=3, **USUAL)
    threshold = exact(calibrate(hald_design, digits=70, **USUAL).threshold)
    assert rule.keeps(threshold + exact("1e-60"))
    assert not rule.keeps(threshold - exact("1e-60"))


def test_the_picture_of_a_comparison_shows_the_simulated_figures(orthogonal, monkeypatch):
    monkeypatch.setattr("symsel.gupta_huang.plots.LEVELS", [0.5, 0.99])
    four = compare(orthogonal, rule="R", **USUAL)
    lines = {line.get_label(): dict(line.get_xydata()) for line in four.plot().axes[0].lines}
    for method, found in four.attained.items():
        assert lines[method][0.9] == pytest.approx(found.probability, abs=0.005)
    assert all(attained > promised for promised, attained in lines["guaranteed"].items())


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda d: calibrate(d, method="exact", **USUAL), SymselError, "one of guaranteed"),
        (lambda d: calibrate("hald.csv", **USUAL), SymselError, "must be a Design"),
        (lambda d: calibrate(d, **USUAL).simulate([1, 1]), SymselError, "list of 4 effects"),
        (lambda d: calibrate(d, **USUAL).simulate(1), SymselError, "list of 4 effects"),
        (lambda d: calibrate(d, **USUAL).simulate(["1e999"] * 4), TooLarge, "limit"),
        (lambda d: calibrate(d, **USUAL).inf_t2(0.5), SymselError, "must exceed"),
        (lambda d: calibrate(d, **USUAL).selection_probability(-1), SymselError, "negative"),
        (lambda d: compare(d, inferior="1e-30", confidence=0.9), TooLarge, "too small"),
        (
            lambda d: calibrate(d, method="normal", inferior=0.5, confidence=0.999999),
            TooLarge,
            "0.0001 to 0.9999",
        ),
        (
            lambda d: calibrate(Design.orthogonal(n=200, k=101), method="edgeworth", **USUAL),
            TooLarge,
            "100 variables",
        ),
        (lambda d: Design.equicorrelated(n=9, k=3, r=-0.5), SymselError, "cannot all have"),
        (lambda d: Design.orthogonal(n=10**7, k=10**6), TooLarge, "limit"),
        (lambda d: Design.of({"a": [1, 2, 4], "b": [2, 4, 8]}), SymselError, "linear function"),
    ],
)
def test_bad_input(hald_design, call, error, message):
    with pytest.raises(error, match=message):
        call(hald_design)
