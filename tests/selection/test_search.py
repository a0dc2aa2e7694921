"""The search against full enumeration, by a route that shares no code with it."""

import random
import time
import tracemalloc
from decimal import localcontext
from itertools import combinations, product
from math import prod

import numpy as np
import pytest
from flint import fmpq, fmpq_mat

from symsel.algebra.monomials import monomials
from symsel.brooks.selection import search as searching
from symsel.brooks.selection.costs import CostFunction, Prices
from symsel.brooks.selection.losses import Loss
from symsel.brooks.selection.search import search

KINDS = [
    "random",
    "near ties",
    "zero coefficients",
    "orthogonal",
    "exchangeable",
    "nearly collinear",
    "far from the origin",
    "wild scales",
    "missing terms",
]


def problem(kind, r, degree, rng):
    """Return rows of x, and a polynomial's coefficients."""
    terms = monomials(r, degree)
    x = [[fmpq(rng.randint(-30, 30)) for _ in range(r)] for _ in range(len(terms) + 4)]
    theta = {term: fmpq(rng.randint(-99, 99), 10) for term in terms}
    if kind in ("near ties", "orthogonal", "exchangeable"):
        stars = [[k * (i == j) for j in range(r)] for i in range(r) for k in (-2, -1, 1, 2)]
        pairs = [
            [a * (k == i) + b * (k == j) for k in range(r)]
            for i, j in combinations(range(r), 2)
            for a, b in product((-1, 1), repeat=2)
        ]
        x = [list(map(fmpq, row)) for row in stars + pairs + [[3] * r] * (kind != "orthogonal")]
        theta = {term: fmpq(1 + (kind == "orthogonal") * rng.randint(0, 1)) for term in terms}
    if kind == "near ties":
        tiny = fmpq(1, 10 ** rng.choice([9, 14, 16, 18, 40]))
        theta = {term: 1 + rng.randint(-9, 9) * tiny for term in terms}
    if kind == "zero coefficients":
        idle = rng.sample(range(r), rng.randint(2, r))
        theta = {term: value * (not any(term[i] for i in idle)) for term, value in theta.items()}
    if kind == "nearly collinear":
        tiny = fmpq(1, 10 ** rng.choice([2, 3, 4, 5, 6, 8, 12, 30]))
        x = [[row[i % 2] + (i > 1) * tiny * row[i] for i in range(r)] for row in x]
        if rng.random() < 0.5:  # coefficients that cancel
            theta[terms[1]], theta[terms[3]] = 1 / tiny, -1 / tiny
    if kind == "far from the origin":
        x = [[10**9 + value for value in row] for row in x]
    if kind == "wild scales":
        theta = {term: value * fmpq(10) ** rng.randint(-250, 250) for term, value in theta.items()}
    if kind == "missing terms":
        x = [[row[0] + 50, *row[1:]] for row in x]
        theta = {term: theta[term] for term in rng.sample(terms, len(terms) * 2 // 3)}
        theta = {term: theta[term] for term in terms if term in theta}
    return x, theta


def design(x, terms):
    entries = [
        prod(v**k for v, k in zip(row, term, strict=True) if k) for row in x for term in terms
    ]
    return fmpq_mat(len(x), len(terms), entries)


def loss_of(x, theta):
    return Loss(theta, lambda terms: design(x, terms).transpose() * design(x, terms))


def refits(x, theta, forced):
    """Return every subset's residual sum of squares for θᵀφ, as a ratio of Gram determinants."""
    terms, r = list(theta), len(x[0])
    Z = design(x, terms)
    f = Z * fmpq_mat(len(terms), 1, list(theta.values()))
    both = fmpq_mat([a + b for a, b in zip(Z.tolist(), f.tolist(), strict=True)])
    G = (both.transpose() * both).tolist()

    def det(at):
        return fmpq_mat(len(at), len(at), [G[i][j] for i in at for j in at]).det()

    losses = {}
    for kept in (kept for size in range(r + 1) for kept in combinations(range(r), size)):
        if set(forced) <= set(kept):
            at = [k for k, term in enumerate(terms) if sum(term[i] for i in kept) == sum(term)]
            losses[kept] = det([*at, len(terms)]) / det(at)
    return losses


def agrees(kind, r, degree, seed):
    rng = random.Random(f"{kind} {r} {degree} {seed}")
    x, theta = problem(kind, r, degree, rng)
    forced = tuple(sorted(rng.sample(range(r), rng.choice([0, 0, 1, 2]))))
    loss, losses = loss_of(x, theta), refits(x, theta, forced)

    def ranked(cost):
        return sorted(losses, key=lambda kept: (losses[kept] + cost(kept), len(kept), kept))

    best = {len(kept): kept for kept in reversed(ranked(lambda kept: 0))}
    assert search(loss, None, forced, 1, 60) == ([best[size] for size in sorted(best)], None)

    sizes = sorted(best)
    steps = [losses[best[size]] - losses[best[size + 1]] for size in sizes[:-1]]  # these make ties
    table = {frozenset(kept): rng.choice([-1, 0, 1, 2, 3]) * rng.choice(steps) for kept in losses}
    prices = [[rng.choice(steps)] * r, [rng.choice([*steps, fmpq(0)]) for _ in range(r)]]
    costs = list(map(Prices, [*prices, [fmpq(0)] * r]))
    if max(steps) < 10**90:
        costs.append(
            CostFunction(
                lambda names: table[frozenset(map(int, names))], "0123456789ab"[:r], forced
            )
        )
    for cost in costs:
        wanted = rng.choice([1, 3, 12])
        found = search(loss, cost, forced, wanted, 60)
        assert found.gap is None
        assert sorted(found.subsets) == sorted(ranked(cost)[:wanted])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("r", "degree", "seeds"), [(8, 1, 3), (5, 2, 1)])
def test_the_search_equals_enumeration(kind, r, degree, seeds):
    for seed in range(seeds):
        agrees(kind, r, degree, seed)


def poor_start(nodes, leaders):
    """The first columns of each size, so that the search must find the best for itself."""
    leaders.note(nodes.kept, nodes.loss)
    while nodes.layout.p > 1:
        nodes = nodes.dropping(np.array([0]), np.array([-1]))
        leaders.note(nodes.kept, nodes.loss)
    kept = nodes.kept.copy()
    kept[0, nodes.open[0]] = False
    leaders.note(kept, nodes.loss + nodes.rises()[0])


@pytest.mark.parametrize("kind", KINDS)
def test_it_does_so_in_small_batches_from_a_poor_start(kind, monkeypatch):
    monkeypatch.setattr(searching, "_eliminate_backward", poor_start)
    monkeypatch.setattr(searching, "BATCH", 200)
    monkeypatch.setattr(searching, "HELD", 1000)
    monkeypatch.setattr("symsel.brooks.selection.leaders.CROWD", 0)
    agrees(kind, 8, 1, seed=9)


def test_it_does_so_at_degree_three():
    agrees("random", 4, 3, seed=0)


@pytest.mark.parametrize("digits", [1, 3, 5, 9, 40])
def test_the_margin_covers_the_rounding(digits):
    rng = random.Random(digits)
    x, theta = problem("random", 6, 1, rng)
    x = [[row[0] + fmpq(i and row[i], 10**digits) for i in range(6)] for row in x]
    loss, losses = loss_of(x, theta), refits(x, theta, ())
    basis = loss.basis
    start, unit = basis.start(fmpq(0))
    assert (start.dtype == float) == (digits < 5)
    with localcontext(basis.context):
        nodes = searching.Nodes.first(start, loss.terms, (), basis.margin)
        for dropped in range(1, 6):
            nodes = nodes.dropping(*np.zeros((2, 1), int))
            truth = float(losses[tuple(range(dropped, 6))] / unit)
            assert abs(nodes.loss[0] - truth) <= basis.margin * truth
            assert nodes.bare[0] <= float(losses[()] / unit)


@pytest.mark.parametrize("exponent", range(318, 326))
def test_coefficients_at_the_edge_of_underflow(exponent):
    x, theta = problem("random", 7, 1, random.Random(0))
    theta = {term: value / (1 if term[0] else 10**exponent) for term, value in theta.items()}
    losses = refits(x, theta, ())
    best = [min((kept for kept in losses if len(kept) == k), key=losses.get) for k in range(8)]
    assert search(loss_of(x, theta), None, (), 1, 60).subsets == best


def identity(r):
    return lambda terms: fmpq_mat([[int(i == j) for j in range(r + 1)] for i in range(r + 1)])


def test_a_billion_ties_from_an_exact_fit_are_not_walked_through():
    x, theta = problem("random", 32, 1, random.Random(0))
    theta = {term: fmpq(term[7] + term[30]) for term in theta}
    found = search(loss_of(x, theta), None, (), 1, 10)
    assert found.gap is None
    assert found.subsets[2:5] == [(7, 30), (0, 7, 30), (0, 1, 7, 30)]
    found = search(loss_of(x, theta), Prices([fmpq(0)] * 32), (), 3, 10)
    assert (sorted(found.subsets), found.gap) == ([(0, 7, 30), (1, 7, 30), (7, 30)], None)


def test_nor_are_those_of_an_orthogonal_design_with_equal_effects():
    loss = Loss(dict.fromkeys(monomials(24, 1), fmpq(1)), identity(24))
    assert search(loss, None, (), 1, 10) == ([tuple(range(size)) for size in range(25)], None)
    found = search(loss, Prices([fmpq(1)] * 24), (), 3, 10)
    assert (sorted(found.subsets), found.gap) == ([(), (0,), (1,)], None)


@pytest.mark.parametrize("priced", [False, True])
@pytest.mark.parametrize("batches", [0, 3, 8])
def test_the_gap_of_a_stopped_search_is_a_true_bound(priced, batches, monkeypatch):
    x, theta = problem("random", 14, 1, random.Random(5))
    loss = loss_of(x, theta)
    costs = Prices([loss(()) / 30] * 14) if priced else None
    truth = search(loss, costs, (), 1, 60).subsets
    clock = iter(range(10**6))
    monkeypatch.setattr(searching, "_eliminate_backward", poor_start)
    monkeypatch.setattr(time, "monotonic", lambda: next(clock))
    found = search(loss, costs, (), 1, 2 + 2 * batches)
    totals = [
        [loss(kept) + (costs(kept) if priced else 0) for kept in s] for s in (found.subsets, truth)
    ]
    assert found.gap is not None
    assert all(0 <= a - b <= found.gap for a, b in zip(*totals, strict=True))
    assert batches or totals[0] != totals[1]


def test_memory_stays_flat(monkeypatch):
    x, theta = problem("random", 70, 1, random.Random(0))
    loss, held = loss_of(x * 2, dict.fromkeys(theta, fmpq(1))), []
    children = searching._children
    monkeypatch.setattr(searching, "HELD", 1 << 19)

    def watched(nodes, leaders):
        held.append(tracemalloc.get_traced_memory()[0])
        if len(held) == 400:
            raise TimeoutError
        return children(nodes, leaders)

    monkeypatch.setattr(searching, "_children", watched)
    assert loss.basis
    tracemalloc.start()
    try:
        assert search(loss, None, (), 1, 60).gap > 0
    finally:
        tracemalloc.stop()
    assert max(held) < 20 * 2**20


def test_a_bracket_holds_the_exact_loss():
    for kind in "random", "far from the origin", "missing terms":
        x, theta = problem(kind, 12, 2, random.Random(1))
        loss = loss_of(x, theta)
        low, high = loss.bracket(kept := tuple(range(11)))
        assert low < loss(kept) < high < low * (1 + fmpq(1, 10**40))
