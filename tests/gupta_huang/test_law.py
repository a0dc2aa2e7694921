"""The algebra, against the N × N quadratic forms themselves."""

import math
from itertools import permutations, product

import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import Matrix, Rational, eye, symbols

from symsel.algebra.evaluation import evaluate
from symsel.algebra.monomials import monomials
from symsel.algebra.numbers import exact
from symsel.errors import SymselError, TooLarge
from symsel.gupta_huang import Counts, Design, SumsOfSquares, calibrate
from symsel.gupta_huang.surrogate import Surrogate

COLUMNS = {"a": [0, 1, 2, 3, 4, 5], "b": [0, 0, 1, 1, 3, 2], "c": [1, 0, 0, 2, 1, 3]}
X = Matrix([[1] * 6, *COLUMNS.values()]).T
BETA = [1, -2, Rational(1, 2)]


def residual_maker(without):
    Z = X[:, [j for j in range(4) if j != without]]
    return eye(6) - Z * (Z.T * Z).inv() * Z.T


Q = [residual_maker(i) for i in (1, 2, 3)]
MEAN = X * Matrix([7, *BETA])


def test_reference_values(reference):
    case = reference["cumulants"]
    design = Design.of({name: case[name] for name in ("x1", "x2", "x3")})
    law = design.law(beta=case["beta"][1:], variance=case["sigma2"])
    for key, value in case["values"].items():
        assert law.cumulant([key.count(str(i)) for i in (1, 2, 3)]) == Rational(value)
    for point in reference["characteristic_function"]["cases"]:
        value = complex(law.characteristic_function(point["t"]))
        assert value == pytest.approx(complex(float(point["re"]), float(point["im"])), abs=1e-12)


def test_cumulants_are_the_series_of_the_quadratic_forms():
    """log E exp(YᵀAY/σ²) = Σ 2ⁿ⁻¹ (tr Aⁿ/n + E(Y)ᵀAⁿE(Y)/σ²), with A = Σ t_j Q_j."""
    t, law = symbols("t1:4"), Design.of(COLUMNS).law(beta=BETA, variance="3/2")
    ring = sympy.QQ[t]
    A = sum((tj * Qj for tj, Qj in zip(t, Q, strict=True)), sympy.zeros(6)).to_DM(ring)
    mean, series = MEAN.to_DM(ring), ring(0)
    for n in range(1, 6):
        shift = (mean.transpose() * A**n * mean)[0, 0].element * Rational(2, 3)
        series += 2 ** (n - 1) * (sum((A**n).diagonal()) / n + shift)
    for eta in monomials(3, 5)[1:]:
        assert law.cumulant(eta) == ring.domain.to_sympy(series[eta]) * math.prod(
            map(math.factorial, eta)
        )


@given(st.lists(st.integers(0, 2), min_size=1, max_size=5))
def test_symbolic_cumulants_list_the_cycles_and_the_paths(indices):
    law, n = SumsOfSquares.symbolic(3), len(indices)

    def chain(order):
        return math.prod(law.C[order[i], order[i + 1]] for i in range(len(order) - 1))

    first, *rest = indices
    cycles = sum(chain((first, *order, first)) for order in permutations(rest))
    paths = sum(law.beta[p[0]] * chain(p) * law.beta[p[-1]] for p in permutations(indices))
    listed = 2 ** (n - 1) * (math.factorial(n - 1) * law.m + cycles + paths)
    assert law.cumulant([indices.count(i) for i in range(3)]) == listed.expand()


def test_a_high_order_in_one_variable_is_the_noncentral_chi_squares():
    m, mu = symbols("m mu1")
    known = 2**199 * math.factorial(199) * (m + 1 + 200 * mu**2)
    assert SumsOfSquares.symbolic(1).cumulant(200) == known


def test_slopes_and_variance_may_be_formulas():
    b, v = symbols("b v")
    law = Design.of(COLUMNS).law(beta=[b, 1 / b, sympy.sqrt(2)], variance=v)
    numeric = Design.of(COLUMNS).law(beta=[2, "1/2", sympy.sqrt(2)], variance=3)
    at, t = {b: 2, v: 3}, [Rational(1, 5), 0, -1]
    assert (law.cumulant((1, 1, 1)).subs(at) - numeric.cumulant((1, 1, 1))).expand() == 0
    assert complex(law.characteristic_function(t).subs(at)) == pytest.approx(
        complex(numeric.characteristic_function(t))
    )


@given(st.lists(st.integers(-60, 60), min_size=3, max_size=3))
def test_the_characteristic_function_is_on_the_right_branch(tenths):
    t = [Rational(value, 10) for value in tenths]
    A = np.array(sum((tj * Qj for tj, Qj in zip(t, Q, strict=True)), sympy.zeros(6)), dtype=float)
    omega, axes = np.linalg.eigh(A)
    shifts = (np.array(MEAN, dtype=float).ravel() @ axes) ** 2 / 2
    known = np.prod((1 - 2j * omega) ** -0.5 * np.exp(1j * omega * shifts / (1 - 2j * omega)))
    law = Design.of(COLUMNS).law(beta=BETA, variance=2)
    assert complex(law.characteristic_function(t)) == pytest.approx(known, rel=1e-9, abs=0)


def test_the_symbolic_characteristic_function_keeps_its_branch_and_gives_the_cumulants():
    formula = SumsOfSquares.symbolic(3).characteristic_function()
    at = dict.fromkeys(symbols("r12 r13 r23 mu1 mu2 mu3"), 0) | dict.fromkeys(symbols("t1:4"), 5)
    assert complex(formula.subs(at | {"m": 0})) == pytest.approx((1 - 10j) ** -1.5)
    two = SumsOfSquares.symbolic(2)
    slope = sympy.log(two.characteristic_function()).diff("t1", "t2").subs({"t1": 0, "t2": 0})
    assert (slope + two.cumulant((1, 1))).expand() == 0


def test_gamma_and_the_surrogate():
    law = Design.of(COLUMNS).law(beta=BETA)
    assert law.gamma == Matrix(3, 3, lambda i, j: (Q[i] * Q[j]).trace() / 3)
    surrogate = law.surrogate("1/2")
    assert surrogate.cumulant((1, 1, 1)) == 8 * 8 * (Q[0] * Q[1] * Q[2]).trace()
    assert complex(surrogate.characteristic_function([1, 0, 0])) == pytest.approx((1 - 4j) ** -1.5)


def test_the_edgeworth_term_is_the_third_derivative_of_the_normal_density():
    law, u = Design.of(COLUMNS).law(), Matrix(symbols("u1:4"))
    density = sympy.exp(-(u.T * law.gamma.inv() * u)[0].expand() / 2)
    at = dict(zip(u, [1, Rational(-1, 2), 2], strict=True))
    third = sum(
        8 * (Q[h] * Q[i] * Q[j]).trace() * density.diff(u[h], u[i], u[j]).xreplace(at)
        for h, i, j in product(range(3), repeat=3)
    )
    known = -third / 6 / sympy.sqrt(6) ** 3 / density.xreplace(at)
    assert law.edgeworth_term().xreplace(at) == known
    C = law.C
    values = {
        f"r{i + 1}{j + 1}": C[i, j] / sympy.sqrt(C[i, i] * C[j, j])
        for i, j in [(0, 1), (0, 2), (1, 2)]
    }
    general = evaluate(SumsOfSquares.symbolic(3).edgeworth_term(), values | at | {"m": 2})
    assert float(general) == pytest.approx(float(known))


def test_the_edgeworth_constant_integrates_that_term():
    design = Design.equicorrelated(n=9, k=2, r=0.6)
    law, (nodes, weights) = design.law(), np.polynomial.legendre.leggauss(150)
    u, Gamma = np.array(np.meshgrid(4 + 5 * nodes, 4 + 5 * nodes)), np.array(law.gamma, dtype=float)
    density = np.exp(-np.einsum("i...,ij,j...", u, np.linalg.inv(Gamma), u) / 2)
    density *= 1 + sympy.lambdify(symbols("u1 u2"), law.edgeworth_term())(*u)
    known = 25 * weights @ density @ weights / (2 * np.pi * np.linalg.det(Gamma) ** 0.5)
    assert Surrogate(design).H(-1, edgeworth=True).mean() == pytest.approx(known, abs=5e-5)


@pytest.mark.parametrize("name", ["R", "R'"])
def test_the_formulas_for_the_counts_give_the_numbers(name):
    rule = calibrate(Design.orthogonal(n=13, k=4), inferior=0.5, confidence=0.9, rule=name)
    at = {
        "c": Rational(str(exact(rule.c))),
        "nu": 9,
        "k": 4,
        "delta1": Rational(4, 5),
        "delta2": Rational(1, 2),
    }
    for formula, number in zip(Counts.symbolic(name).exact, rule.counts(0.8).exact, strict=True):
        value = sympy.lambdify(list(at), formula.replace(sympy.oo, 60), "mpmath")(
            *map(mpmath.mpf, at.values())
        )
        assert float(value) == pytest.approx(float(number), rel=1e-12)


def test_the_papers_counts_beside_the_exact():
    def counts(n, name):
        design = Design.orthogonal(n=n, k=10)
        return calibrate(design, inferior=0.5, confidence=0.9, rule=name).counts(0.8)

    found = counts(100, "R")
    figures = [float(x) for x in (*found.exact, *found.printed, *found.repaired)]
    assert figures == pytest.approx([0.108, 0.862, 10, 1, 0.325, 0.858], abs=5e-4)
    assert "repaired   0.325397" in str(found)
    assert counts(10**9, "R").printed == (10, 1)
    assert counts(100, "R'").printed is None


@given(st.integers(1, 6), st.integers(0, 40), st.integers(0, 10**6))
def test_a_designs_diagonal_and_correlations_are_those_of_its_inverse(k, closeness, seed):
    rng = np.random.default_rng(seed)
    shared, own = rng.integers(-99, 99, 12).tolist(), rng.integers(-99, 99, (k, 12)).tolist()
    columns = [
        [Rational(a * 10**closeness + b, 7) for a, b in zip(shared, row, strict=True)]
        for row in own
    ]
    design = Design.of({f"x{i}": list(map(str, column)) for i, column in enumerate(columns)})
    Z = Matrix([[1] * 12, *columns])
    C = (Z * Z.T).inv()[1:, 1:]
    assert design.diagonal == [exact(C[i, i]) for i in range(k)]
    squares = [
        [float(C[i, j] * abs(C[i, j]) / C[i, i] / C[j, j]) for j in range(k)] for i in range(k)
    ]
    assert np.allclose(design.K * abs(design.K), squares, rtol=0, atol=1e-15)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda S: S(2).cumulant((1, 1, 1)), SymselError, "give 2 exponents"),
        (lambda S: S(2).cumulant((0, 0)), SymselError, "at least 1"),
        (lambda S: S(2).cumulant((1, -1)), SymselError, "at least 0"),
        (lambda S: S(2).cumulant((10**9, 1)), TooLarge, "limit"),
        (lambda S: S(20).cumulant([1] * 20), TooLarge, "limit"),
        (lambda S: S(0), SymselError, "at least 1"),
        (lambda S: S(7).characteristic_function(), TooLarge, "limited to 6"),
        (lambda S: S(2).characteristic_function([1]), SymselError, "t needs 2 values"),
        (lambda S: S(4).edgeworth_term(), TooLarge, "limited to 3"),
        (lambda S: S(2).surrogate(2), SymselError, "between 0 and 1"),
        (lambda S: Design.of(COLUMNS).law(beta=[7, *BETA]), SymselError, "without the intercept"),
        (lambda S: Design.of(COLUMNS).law(variance=0), SymselError, "must be positive"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call(SumsOfSquares.symbolic)
