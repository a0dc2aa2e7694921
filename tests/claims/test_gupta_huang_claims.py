"""Gupta and Huang's ledger: every verdict is borne out, and a broken formula is noticed."""

import pytest
from flint import fmpq

from symsel.claims.gupta_huang import CLAIMS
from symsel.claims.ledger import Ledger, Outcome
from symsel.gupta_huang import guaranteed, law, quadrature, screening, simulation, surrogate
from symsel.gupta_huang.law import SumsOfSquares

ALGEBRA = {"G1", "G2", "G4", "G5", "G6", "G9", "G10", "G11", "G12", "G13"}


def run(ids):
    return tuple(Outcome(claim, tuple(claim.check())) for claim in CLAIMS if claim.id in ids)


@pytest.fixture(scope="module")
def ledger():
    return Ledger(run({claim.id for claim in CLAIMS}), "working")


def test_every_verdict_is_confirmed(ledger):
    assert [outcome.id for outcome in ledger.claims] == [*(f"G{i}" for i in range(1, 22)), "S2"]
    assert [outcome.id for outcome in ledger.claims if not outcome.confirmed] == []


@pytest.mark.parametrize(
    ("id", "figures"),
    [
        ("G7", ["1.224"]),
        ("G11", ["720", "0.989", "540", "0.330"]),
        ("G14", ["0.924", "0.902", "0.751", "0.684"]),
        ("G16", ["0.751", "0.624"]),
        ("G17", ["0.822"]),
        ("G18", ["0.108", "10.0", "0.325"]),
        ("G19", ["0.862", "0.033", "0.858"]),
        ("G21", ["1265.7", "47.9"]),
    ],
)
def test_the_evidence_has_the_known_figures(ledger, id, figures):
    assert [figure for figure in figures if figure not in ledger[id].evidence] == []


def doubled(function):
    return lambda *args: function(*args) * 2


def a_hair_over(function):
    return lambda *args: function(*args) * fmpq(10**6 + 1, 10**6)


def negated(function):
    return lambda self, t: function(self, [-value for value in t])


def without_edgeworth(function):
    return lambda self, z, edgeworth=False: function(self, z)


def least_doubled(function):
    return lambda setting, threshold, least: function(setting, threshold, 2 * least)


@pytest.fixture
def fresh_constants():
    guaranteed.guaranteed_threshold.cache_clear()
    yield
    guaranteed.guaranteed_threshold.cache_clear()


@pytest.mark.usefixtures("fresh_constants")
@pytest.mark.parametrize(
    ("home", "name", "fault", "noticed", "untouched"),
    [
        (law, "paths", doubled, {"G1", "G2", "G9", "G10", "G11"}, ALGEBRA),
        (law, "cycles", doubled, {"G1", "G2", "G9", "G10", "G11", "G12", "G13"}, ALGEBRA),
        (SumsOfSquares, "characteristic_function", negated, {"G6"}, {"G1", "G5"}),
        (quadrature.Miss, "_q", a_hair_over, {"G7", "G18", "G19", "G20", "S2"}, {"G3", "G21"}),
        (surrogate.Surrogate, "H", without_edgeworth, {"G14"}, {"G15", "G17"}),
        (simulation, "correct", least_doubled, {"G8", "G17"}, {"G14", "G18"}),
        (screening, "_rss_of", doubled, {"G21"}, {"G3"}),
    ],
)
def test_a_broken_formula_unconfirms_just_the_claims_that_rest_on_it(
    monkeypatch, home, name, fault, noticed, untouched
):
    monkeypatch.setattr(home, name, fault(getattr(home, name)))
    assert {outcome.id for outcome in run(noticed | untouched) if not outcome.confirmed} == noticed


def test_the_command_then_exits_with_status_1(cli, monkeypatch):
    assert cli("verify", "G10").status == 0
    monkeypatch.setattr(law, "paths", doubled(law.paths))
    failed = cli("verify", "G10", "G5")
    assert failed.status == 1
    assert failed.out.startswith("NOT CONFIRMED: G10\n")
