"""The fit and its sums of products, against certified values and plain fractions."""

import json
import math
import random
from fractions import Fraction
from itertools import product

import pytest
from flint import fmpq, fmpq_mat, fmpz_mat

from symsel.algebra.monomials import label, monomials
from symsel.algebra.numbers import decimal
from symsel.errors import SymselError, TooLarge
from symsel.regression import gram, solve
from symsel.regression.column import Column
from symsel.regression.data import read
from symsel.regression.datasets import dataset
from symsel.regression.fit import fit

NIST = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"]
NIST += [f"Wampler{k}" for k in range(1, 6)]


def fitted(degree, zero=(), **columns):
    return fit(read(columns, response="y"), degree, zero)


def fixed(model):
    names = model.data.names
    return [label(term, names) for k, term in enumerate(model.terms) if k not in model.free]


def design(data, terms):
    rows = zip(*(column.values() for column in data.x), strict=True)
    return fmpq_mat([[math.prod(map(pow, row, t, strict=True)) for t in terms] for row in rows])


@pytest.mark.parametrize("name", NIST)
def test_every_certified_digit_of_nist(shared, name):
    folder = shared / "data" / "nist"
    case = json.loads((folder / "certified.json").read_text())[name]
    data = read(folder / case["file"], response="y")
    model = fit(data, case["degree"], [] if case["intercept"] else ["1"])
    assert [label(model.terms[k], data.names) for k in model.free] == case["terms"]
    ours = [decimal(value, 15) for value in (*(model.theta[k] for k in model.free), model.rss)]
    assert list(map(Fraction, ours)) == list(map(Fraction, [*case["coefficients"], case["rss"]]))


def test_a_parabola_far_from_the_origin():
    model = fitted(2, x=[10**9 + k for k in range(8)], y=[k * k + 1 for k in range(8)])
    assert (model.theta, model.rss) == ([10**18 + 1, -2 * 10**9, 1], 0)


@pytest.mark.parametrize("seed", range(10))
def test_the_residuals_are_orthogonal_to_the_free_terms(seed):
    generator = random.Random(seed)
    columns = {name: [generator.gauss(5, 2) for _ in range(25)] for name in "aby"}
    columns["c"] = [Fraction(generator.randrange(99), generator.randint(1, 9)) for _ in range(25)]
    zero = generator.sample(["1", "a", "a*b", "c^2"], seed % 4)
    model = fitted(2, zero, **columns)
    Z = design(model.data, model.terms)
    e = fmpq_mat(25, 1, model.data.y.values()) - Z * fmpq_mat(10, 1, model.theta)
    assert sorted(fixed(model)) == sorted(zero)
    assert all((model.theta[k] != 0) == (k in model.free) for k in range(10))
    assert not any((Z.transpose() * e)[k, 0] for k in model.free)
    assert model.rss == (e.transpose() * e)[0, 0]
    assert model.gram == model.data.gram(model.terms) == Z.transpose() * Z


@pytest.mark.parametrize("bits", [1, 15, 16, 17, 47, 63, 64, 200])
def test_sums_by_residues_equal_the_plain_product(bits):
    generator, n = random.Random(bits), 1100
    columns = {
        "extreme": [-(2**bits)] * n,
        "edge": [generator.choice([2**bits - 1, 1 - 2**bits]) for _ in range(n)],
        "any": [generator.randrange(-(2**bits), 2**bits) for _ in range(n)],
    }
    x, terms = read(columns).x, [*monomials(3, 2), (1, 0, 3)]
    Z_T = gram.design(x, terms)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gram, "_SMALL", 0)
        assert fmpz_mat(gram.sums(x, terms)) == Z_T * Z_T.transpose()


def test_sums_of_the_greatest_residues_stay_exact(monkeypatch):
    monkeypatch.setattr(gram, "_SMALL", 0)
    half = gram._primes(1)[0] // 2
    x = [Column("x", [half, half - 1, half] * 3000, 1)]
    assert gram.sums(x, [(1,)]) == [[3000 * (2 * half**2 + (half - 1) ** 2)]]


@pytest.mark.parametrize("seed", range(40))
def test_lifting_gives_what_flint_gives(monkeypatch, seed):
    monkeypatch.setattr(solve, "_LARGE", 0)
    generator = random.Random(seed)
    p, size = generator.randint(1, 12), 10 ** generator.choice([1, 3, 30])
    Z = fmpz_mat([[generator.randint(-size, size) for _ in range(p + 1)] for _ in range(p + 9)])
    G = (Z.transpose() * Z).tolist()
    A, b = solve.block(G, range(p), range(p)), solve.block(G, range(p), [p])
    assert solve._lift(A, b, G[p][p]) is not None
    rss = fmpq(fmpz_mat(G).det(), A.det())
    assert solve.regress(G, p, range(p)) == (A.solve(b).entries(), rss)


@pytest.mark.parametrize("d", [solve.PRIME, 10**80 + 1])
def test_a_system_that_defeats_the_short_cut(monkeypatch, d):
    """The first is singular modulo the prime. In the second, d cancels from bᵀx."""
    monkeypatch.setattr(solve, "_LARGE", 0)
    G = [[d, 0, 1], [0, d, 10**40], [1, 10**40, 10**81]]
    assert solve.regress(G, 2, [0, 1])[0] == [fmpq(1, d), fmpq(10**40, d)]


def test_a_dependence_modulo_the_prime_alone_is_none():
    model = fitted(1, x=[0, solve.PRIME, 2 * solve.PRIME], y=[1, 2, 3])
    assert (model.theta, model.notes) == ([1, fmpq(1, solve.PRIME)], ())


def test_prostate_at_degree_2(shared):
    model = fit(read(shared / "data" / "prostate.csv", response="lpsa"), 2)
    assert fixed(model) == ["svi^2"]
    assert model.notes[0].startswith("svi^2 is fixed at 0")


def test_terms_that_lower_terms_give_are_fixed_at_0():
    y = [3, 1, 4, 1, 5, 9, 2, 6, 5]
    assert fixed(fitted(4, x=[1, 2, 4] * 3, y=y)) == ["x^3", "x^4"]
    assert fixed(fitted(2, a=[1, 0, 0] * 3, b=[0, 1, 0] * 3, y=y)) == ["a^2", "a*b", "b^2"]
    assert fixed(fitted(2, ["d"], d=[0, 1, 1] * 3, y=y)) == ["d"]


def test_a_factorial_design_has_rows_enough_once_its_squares_are_fixed():
    a, b, c = zip(*product([-1, 1], repeat=3), strict=True)
    assert fixed(fitted(2, a=a, b=b, c=c, y=[3, 1, 4, 1, 5, 9, 2, 6])) == ["a^2", "b^2", "c^2"]


def test_any_other_dependence_is_named():
    columns = {"a": [1, 2, 4, 8, 3], "u": [5, 1, 1, 0, 9], "b": [3, 5, 9, 17, 7], "y": range(5)}
    with pytest.raises(SymselError, match=r"b is an exact .* of 1, a, .* --use, .* --zero 'b'"):
        fitted(1, **columns)
    assert fixed(fitted(1, "b", **columns)) == ["b"]
    with pytest.raises(SymselError, match=r"b\^2 is an exact linear combination of a\^2,"):
        fitted(2, a=[-1, -1, 1, 1, 0, 0], b=[-1, 1, -1, 1, 0, 0], y=range(6))


@pytest.mark.parametrize(("rows", "degree", "needed"), [(13, 2, 15), (5, 2, 15), (4, 1, 5)])
def test_too_few_rows(rows, degree, needed):
    columns = {name: cells[:rows] for name, cells in dataset("hald").items()}
    with pytest.raises(SymselError, match=f"there are {rows} rows, .* at least {needed}"):
        fitted(degree, **columns)


@pytest.mark.parametrize(
    ("degree", "zero", "message"),
    [
        (0, [], "degree must be at least 1"),
        (1.5, [], "whole number"),
        (10**9, [], "past the limit of 50"),
        (30, [], "46,376 terms, past the limit"),
        (1, ["x1^2"], "x1\\^2, but the degree is only 1"),
        (1, ["y"], "of the variables x1, x2, x3, x4"),
        (1, ["1", "x1", "x2", "x3", "x4"], "no term to fit"),
    ],
)
def test_a_faulty_model(degree, zero, message):
    with pytest.raises(SymselError, match=message):
        fitted(degree, zero, **dataset("hald"))


def test_work_that_would_not_finish_is_refused():
    data = read({"x": [10**3000 + k for k in range(60)], "y": range(60)}, response="y")
    with pytest.raises(TooLarge, match="limit on the size of a fit"):
        fit(data, 50)
    with pytest.raises(TooLarge, match="sums of products"):
        data.gram(monomials(1, 200))
