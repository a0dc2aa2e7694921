"""``screen`` on data, from Python and from the command line."""

import json

import numpy as np
import pytest
import sympy

from symsel.algebra.numbers import decimal
from symsel.errors import SymselError
from symsel.gupta_huang import guaranteed_constant, screen

USUAL = {"response": "y", "inferior": 0.5, "confidence": 0.9}
WORDS = ["--response", "y", "--inferior", "0.5", "--confidence", "0.9"]


def prose(result):
    return " ".join(str(result).split())


def test_hald(reference, hald):
    facts = reference["hald"]
    for case in facts["guaranteed"]:
        found = screen(hald, variance=case.get("sigma2"), **USUAL | {"inferior": case["delta2"]})
        assert (found.rule, found.needed) == (case["rule"], case["keeps"])
        assert decimal(found.c, 15) == case["c"]
    found = screen(hald, **USUAL)
    assert found.rss == sympy.Rational(facts["SS0_exact"])
    assert {v.name: str(v.partial_f) for v in found.variables} == facts["partial_F_exact"]
    assert decimal(found.rss_needed_only, 15) == facts["RSS_x1_only"]


def test_each_sum_of_squares_is_that_of_a_refit(hald):
    for variable in screen(hald, **USUAL).variables:
        others = [name for name in hald if name not in ("y", variable.name)]
        assert variable.ss == screen(hald, use=others, **USUAL).rss


@pytest.mark.parametrize(
    ("options", "sentences"),
    [
        ({}, ["Needed: x1. Any one of x2, x3 or x4", "not say that two or more", "to 1265.69"]),
        ({"inferior": 0.3}, ["No single variable is needed.", "from 47.8636 to 2715.76"]),
        ({"use": ["x1", "x2", "x3"], "inferior": 0.3}, ["Only x3 may be dropped."]),
        ({"variance": 6}, ["No variable may be dropped", "whatever its coefficient", "δ₂ < c < 1"]),
        ({"superior": 0.8}, ["E(T₂), is at least"]),
        ({"method": "normal"}, ["keeps everything, whatever the data", "carries no guarantee"]),
        ({"method": "normal", "variance": 6}, ["c = 0.3621,", "is 0.93", "standard error 0.0003"]),
    ],
)
def test_it_says_what_the_result_means(hald, options, sentences):
    text = prose(screen(hald, **USUAL | options))
    assert [sentence for sentence in sentences if sentence not in text] == []


def test_rendering_never_shows_digits_that_were_not_computed(hald):
    true = guaranteed_constant(n=13, k=4, inferior=0.5, confidence=0.9, digits=80)
    for digits in (4, 15, 30):
        shown = json.loads(screen(hald, digits=digits, **USUAL).render("json", digits=60))
        assert shown["c"] == decimal(true, digits)
        assert len(shown["rss"]) == 61


def test_as_many_rows_as_coefficients(hald):
    five = {name: column[:5] for name, column in hald.items()}
    with pytest.raises(SymselError, match=r"at least k \+ 2 = 6 rows, not 5"):
        screen(five, **USUAL)
    found = screen(five, variance=6, **USUAL | {"inferior": 0.1})
    assert (found.rss, decimal(found.c, 15)) == (0, "0.108262387306167")
    assert json.loads(found.render("json"))["variables"][0]["partial_f"] is None


@pytest.mark.parametrize("slope", [2, 1 / 3])
def test_an_exact_fit_needs_a_known_variance(slope):
    a, b = [1, 2, 4, 7, 11, 12], [3, 1, 4, 1, 5, 9]
    table = {"a": a, "b": b, "y": [slope * value for value in a]}
    with pytest.raises(SymselError, match=r"fits exactly.*--variance"):
        screen(table, **USUAL)
    assert screen(table, variance=1, **USUAL).needed == ["a"]


def test_many_rows_and_a_missing_cell():
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 50_000)).round(3)
    y = (a + 0.05 * b + noise).round(3)
    y[7] = np.nan
    found = screen({"a": a, "b": b, "y": y}, **USUAL | {"inferior": 0.9})
    assert (found.n, found.dropped_rows, found.needed) == (49_999, 1, ["a"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variance": 0}, "variance must be positive"),
        ({"variance": "big"}, "variance must be a finite number"),
        ({"superior": 0.4}, "must exceed"),
        ({"response": None}, "name the response"),
        ({"response": "z"}, "z"),
    ],
)
def test_bad_options(hald, options, message):
    with pytest.raises(SymselError, match=message):
        screen(hald, **USUAL | options)


def test_bad_tables(hald):
    with pytest.raises(SymselError, match="variable"):
        screen({"y": hald["y"]}, **USUAL)
    with pytest.raises(SymselError, match=r"copy is an exact linear combination of x1.*--use$"):
        screen(hald | {"copy": hald["x1"]}, **USUAL)


def test_the_command(cli, hald_csv):
    shown = cli("screen", hald_csv, *WORDS, "--superior", 0.8, "--format", "json", "--digits", 40)
    assert shown.status == 0
    assert (shown.json["rule"], shown.json["method"]) == ("R'", "guaranteed")
    true = guaranteed_constant(n=13, k=4, inferior=0.5, confidence=0.9, digits=60)
    assert shown.json["c"] == decimal(true, 40)
    assert [v["needed"] for v in shown.json["variables"]] == [True, False, False, False]
    assert len(shown.json["inf_t2"]) == 42
    refused = cli("screen", hald_csv, *WORDS, "--confidence", 90)
    assert (refused.status, refused.out) == (2, "")
    assert "between 0 and 1, not 90" in refused.err


def test_the_command_compares_and_draws(cli, hald_csv, tmp_path, monkeypatch):
    monkeypatch.setattr("symsel.gupta_huang.plots.LEVELS", [0.5])
    words = "--variance", 6, "--compare", "--format", "json", "--plot", tmp_path / "screen.svg"
    rows = cli("screen", hald_csv, *WORDS, *words).json["comparison"]
    attained = [float(row["attained"]) for row in rows]
    assert attained == pytest.approx([0.940, 0.933, 0.898, 1], abs=0.002)
    assert "promised probability" in (tmp_path / "screen.svg").read_text()


def test_the_picture_puts_each_statistic_beside_the_threshold(hald):
    named = {"$a_{" if name == "x1" else name: column for name, column in hald.items()}
    found = screen(named, **USUAL)
    picture = found.plot()
    picture.draw_without_rendering()
    threshold, needed, others = (line.get_xdata() for line in picture.axes[0].lines)
    assert max(others) < threshold[0] == float(found.threshold) < min(needed)
    assert [*needed, *others] == [float(v.partial_f) for v in found.variables]
