"""The guaranteed constant, against routes that share none of its code."""

from fractions import Fraction
from statistics import NormalDist

import mpmath
import pytest
from flint import ctx
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, optimize
from scipy.special import chdtr, chdtrc, ndtr, ndtri

from symsel.algebra.numbers import decimal
from symsel.errors import SymselError, TooLarge
from symsel.gupta_huang import guaranteed_constant

ALMOST_ONE = "0." + "9" * 30


def test_reference_values(reference):
    for case in reference["guaranteed_c"]["cases"]:
        size = {"n": int(case["N"]), "k": int(case["k"]), "rule": case["rule"]}
        c = guaranteed_constant(inferior=case["delta2"], confidence=case["p_star"], **size)
        assert decimal(c, 15) == case["c"]


def poisson_mixture(c, n, delta2, rule):
    """The noncentral chi-square or F distribution function at the threshold of ``c``, for k = 1."""
    nu, m = n - 1, n - 2
    half, a = nu * (1 / delta2 - 1) / 2, nu * c / delta2

    def central(j):
        if rule == "R":
            return mpmath.gammainc(mpmath.mpf(nu) / 2 + j, 0, a / 2, regularized=True)
        return mpmath.betainc(j + 0.5, m / 2, 0, 1 - m / a, regularized=True)

    return sum(mpmath.exp(-half) * half**j / mpmath.factorial(j) * central(j) for j in range(170))


@pytest.mark.parametrize(
    ("n", "rule"), [(2, "R"), (3, "R"), (4, "R"), (21, "R"), (3, "R'"), (4, "R'"), (21, "R'")]
)
@pytest.mark.parametrize("confidence", ["1e-20", "0.9", "0.99999999999999999999"])
def test_one_variable_gives_the_noncentral_quantile_to_60_digits(n, rule, confidence):
    c = guaranteed_constant(n=n, k=1, inferior=0.5, confidence=confidence, rule=rule, digits=60)
    with mpmath.workdps(120):
        low, high = (
            poisson_mixture(c * (1 + sign * mpmath.mpf("1e-62")), n, mpmath.mpf(0.5), rule)
            for sign in (-1, 1)
        )
        assert mpmath.re(low) < 1 - mpmath.mpf(confidence) < mpmath.re(high)


@pytest.mark.parametrize("rule", ["R", "R'"])
def test_150_digits(rule):
    c = guaranteed_constant(n=11, k=1, inferior=0.5, confidence=0.75, rule=rule, digits=150)
    with mpmath.workdps(170):
        assert abs(poisson_mixture(c, 11, mpmath.mpf(0.5), rule) - 0.25) < 1e-155


def test_many_variables_to_40_digits_by_parts():
    """The same integral, over |Z| and against the chi-square distribution function."""
    c = guaranteed_constant(n=30, k=5, inferior=0.5, confidence=0.95, rule="R", digits=40)
    with mpmath.workdps(45):
        a, mu = 50 * c, 5
        top = mpmath.findroot(lambda s: 5 * (mpmath.ncdf(s, mu) - mpmath.ncdf(-s, mu)) - 1, 4)

        def integrand(s):
            below = mpmath.gammainc(12, 0, (a - s * s) / 2, regularized=True)
            return 5 * (mpmath.npdf(s, mu) + mpmath.npdf(-s, mu)) * below

        assert abs(mpmath.quad(integrand, [0, top]) - mpmath.mpf("0.05")) < 1e-41


@given(
    m=st.sampled_from([1, 2, 7, 90, 10**4, 10**6]),
    k=st.integers(2, 500),
    delta2=st.sampled_from([0.05, 0.3, 0.5, 0.9, 0.999]),
    confidence=st.sampled_from([0.1, 0.5, 0.9, 0.999]),
    rule=st.sampled_from(["R", "R'"]),
)
def test_the_bound_equals_the_confidence_in_doubles(m, k, delta2, confidence, rule):
    c = guaranteed_constant(n=m + k + 1, k=k, inferior=delta2, confidence=confidence, rule=rule)
    a, mu = float((m + 1) * c / delta2), ((m + 1) * (1 / delta2 - 1)) ** 0.5
    top = optimize.brentq(lambda s: k * (ndtr(s - mu) - ndtr(-s - mu)) - 1, 0, mu + 9, xtol=1e-15)

    def integrand(s):
        tail = chdtr(m, max(a - s * s, 0)) if rule == "R" else chdtrc(m, m * s * s / (a - m))
        return k * (NormalDist(mu).pdf(s) + NormalDist(mu).pdf(-s)) * tail

    end = min(top, a**0.5) if rule == "R" else min(top, 12 * (a - m) ** 0.5)
    missed, _ = integrate.quad(integrand, max(0, mu - 10), end, epsabs=1e-12)
    assert missed == pytest.approx(1 - confidence, rel=1e-4)


@pytest.mark.parametrize("rule", ["R", "R'"])
@pytest.mark.parametrize(
    ("n", "k", "inferior", "confidence"),
    [
        (10**9, 3, "0.5", "0.9"),
        (10**9, 10**6, "1e-12", ALMOST_ONE),
        (10**18, 1, "0.999999999999", "1e-30"),
        (12, 10, "1e-40", "0.5"),
        (12, 10, ALMOST_ONE, ALMOST_ONE),
    ],
)
def test_extremes_keep_their_digits_when_more_are_asked_for(n, k, inferior, confidence, rule):
    case = {"n": n, "k": k, "inferior": inferior, "confidence": confidence, "rule": rule}
    fine = guaranteed_constant(**case, digits=40)
    for digits in (1, 15):
        assert decimal(guaranteed_constant(**case, digits=digits), digits) == decimal(fine, digits)


def test_a_billion_rows_follow_the_normal_limit():
    """For k = 1, SS/σ² is nearly normal, with variance 2ν + 4λ = 6ν."""
    nu = 10**9 - 1
    c = guaranteed_constant(n=10**9, k=1, inferior=0.5, confidence=0.9, rule="R")
    assert float(2 * nu * (c - 1)) / (6 * nu) ** 0.5 == pytest.approx(ndtri(0.1), abs=1e-4)


def test_the_constant_falls_as_more_is_promised():
    def c(k, confidence):
        return guaranteed_constant(n=k + 30, k=k, inferior=0.5, confidence=confidence)

    assert c(1, 0.25) > 1 > c(1, 0.9) > c(2, 0.9) > c(2, Fraction(99, 100))


def test_global_precision_is_neither_used_nor_changed():
    before = ctx.prec
    with mpmath.workdps(5):
        c = guaranteed_constant(n=13, k=4, inferior="3/10", confidence=0.9, rule="r", digits=16)
        assert mpmath.mp.dps == 5
    assert (decimal(c, 15), ctx.prec) == ("0.435200342484473", before)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"confidence": 0}, SymselError, "P. .confidence. must lie strictly between 0 and 1"),
        ({"confidence": 1}, SymselError, "strictly between"),
        ({"confidence": 90}, SymselError, "not 90"),
        ({"confidence": float("nan")}, SymselError, "finite number"),
        ({"inferior": -0.5}, SymselError, "inferior.*not -0.5"),
        ({"inferior": "1e-400"}, TooLarge, "1e-300"),
        ({"k": 0}, SymselError, "at least 1"),
        ({"k": 2.5}, SymselError, "whole number"),
        ({"n": 4}, SymselError, "at least 5 rows, not 4"),
        ({"n": 5}, SymselError, "rule R' estimates the variance"),
        ({"n": 10**19}, TooLarge, "limit"),
        ({"rule": "S"}, SymselError, "the rule must be"),
        ({"digits": 0}, SymselError, "at least 1"),
        ({"digits": 10**4}, TooLarge, "limit"),
    ],
)
def test_bad_input(change, error, message):
    with pytest.raises(error, match=message):
        guaranteed_constant(**{"n": 13, "k": 4, "inferior": 0.5, "confidence": 0.9} | change)
