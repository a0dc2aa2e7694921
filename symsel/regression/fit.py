"""The exact least-squares fit of a polynomial."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

from flint import fmpq, fmpq_mat, fmpz, fmpz_mat, nmod_mat

from symsel.algebra.monomials import Monomial, label, monomials
from symsel.errors import SymselError, TooLarge, whole_number
from symsel.regression import gram
from symsel.regression.data import Data
from symsel.regression.gram import Sums
from symsel.regression.names import listing, several, term
from symsel.regression.solve import PRIME, block, regress

MAX_DEGREE = 50
MAX_TERMS = 2_000
MAX_SOLVE = 10**14  # the terms, times the square of the bits of a coefficient: some minutes

type Relations = dict[int, list[int]]  # a term, and the earlier terms of which it is a combination


@dataclass(frozen=True)
class Fit:
    """The θ that minimises the residual sum of squares of y on φ(x)."""

    data: Data
    terms: list[Monomial]  # all of φ
    free: list[int]  # the positions whose coefficient is not fixed at 0
    theta: list[fmpq]
    rss: fmpq
    notes: tuple[str, ...]
    sums: Sums = field(repr=False)  # of the numerators of the terms, and then of y

    @cached_property
    def gram(self) -> fmpq_mat:
        """ZᵀZ on all of φ."""
        return gram.scaled(self.sums, gram.denominators(self.data.x, self.terms))


def fit(data: Data, degree: int, zero: Iterable[str] = ()) -> Fit:
    """Return the fit of every term up to ``degree``, but for those in ``zero``.

    A term that is a combination of terms of lower degree, as d² is for a column of 0s and 1s, is
    fixed at 0 too. Any other dependence is an error.

    >>> from symsel.regression.data import read
    >>> line = fit(read({"x": [4, 5, 6], "y": [3, 4, 4]}, response="y"), 1, zero=["1"])
    >>> line.theta, line.rss
    ([0, 8/11], 3/11)
    """
    if data.y is None:
        raise SymselError("a fit needs a response")
    terms = _terms(len(data.x), whole_number(degree, "the degree", least=1, most=MAX_DEGREE))
    free = _not_zero(terms, zero, data.names)
    _check_size(data, [terms[k] for k in free])
    _check_rows(data, [terms[k] for k in free])

    columns, y = (*data.x, data.y), len(terms)
    with_y = [*((*term, 0) for term in terms), (*terms[0], 1)]
    G, scales = gram.sums(columns, with_y), gram.denominators(columns, with_y)
    fixed = _redundant(G, terms, free, data.names)
    free = [k for k in free if k not in fixed]

    solution, rss = regress(G, y, free)
    theta = [fmpq(0)] * len(terms)
    for k, value in zip(free, solution, strict=True):
        theta[k] = value * fmpq(scales[k], scales[y])
    notes = _fixed_note([label(terms[k], data.names) for k in fixed])
    return Fit(data, terms, free, theta, rss / scales[y] ** 2, notes, G)


def _terms(r: int, degree: int) -> list[Monomial]:
    if (p := math.comb(r + degree, degree)) > MAX_TERMS:
        raise TooLarge(
            f"{r:,} variables at degree {degree} make {p:,} terms, past the limit of "
            f"{MAX_TERMS:,}: choose variables with --use, or lower --degree"
        )
    return monomials(r, degree)


def _not_zero(terms: Sequence[Monomial], zero: Iterable[str], names: Sequence[str]) -> list[int]:
    """Return the positions of the terms that the user has not fixed at 0."""
    fixed, degree = {term(text, names) for text in several(zero)}, sum(terms[-1])
    if high := [label(term, names) for term in sorted(fixed) if sum(term) > degree]:
        raise SymselError(f"--zero names {listing(high)}, but the degree is only {degree}")
    if len(fixed) == len(terms):
        raise SymselError("--zero leaves no term to fit")
    return [k for k, term in enumerate(terms) if term not in fixed]


def _check_size(data: Data, terms: Sequence[Monomial]) -> None:
    """Refuse a solve that would take too long, from Hadamard's bound on its answer."""
    p = min(len(terms), data.n)
    bits = sum(2 * k + data.n.bit_length() for k in gram.lengths(data.x, terms)[:p])
    if (p + 20) * bits**2 > MAX_SOLVE:
        raise TooLarge(
            f"the exact coefficients of these {len(terms):,} terms would have about "
            f"{bits * 3 // 10:,} digits each, which is past the limit on the size of a fit: "
            "choose variables with --use, lower --degree, or round the data"
        )


def _check_rows(data: Data, terms: Sequence[Monomial]) -> None:
    """Refuse fewer rows than terms, not counting the terms that will be fixed at 0.

    Once the terms of lower degree fit any n numbers, every term is a combination of them. That
    is for want of rows, so such a term still counts.
    """
    if data.n >= len(terms):
        return
    relations = _relations(gram.design(data.x, terms).transpose(), PRIME)
    degrees = [sum(term) for k, term in enumerate(terms) if k not in relations]
    saturated = degrees[-1] if len(degrees) == data.n else math.inf
    needed = len(terms) - sum(
        sum(terms[k]) <= saturated and _is_lower(terms, k, others)
        for k, others in relations.items()
    )
    if data.n < needed:
        raise SymselError(
            f"there are {data.n:,} rows, and the {needed:,} terms of degree {sum(terms[-1])} "
            f"need at least {needed:,}: lower --degree, or see --use and --zero"
        )


def _redundant(
    G: Sums, terms: Sequence[Monomial], free: Sequence[int], names: Sequence[str]
) -> list[int]:
    """Return the free terms that are combinations of terms of lower degree, or name any other.

    Terms that are independent modulo a prime are independent. A relation may hold modulo the
    prime alone, so each is proved by a residual of exactly 0, and otherwise the next prime tried.
    """
    for prime in (q for q in count(PRIME, 2) if fmpz(q).is_prime()):
        found = _relations(block(G, free, free), prime)
        relations = {free[k]: [free[i] for i in others] for k, others in found.items()}
        for k, others in relations.items():
            if regress(G, k, others)[1]:
                break
            if not _is_lower(terms, k, others):
                raise _dependence(label(terms[k], names), [label(terms[i], names) for i in others])
        else:
            break
    return list(relations)


def _relations(matrix: fmpz_mat, prime: int) -> Relations:
    """Return each column that is a combination of earlier ones, modulo ``prime``."""
    echelon, rank = nmod_mat(matrix, prime).rref()
    pivots: list[int] = []
    relations = {}
    for k in range(matrix.ncols()):
        if len(pivots) < rank and echelon[len(pivots), k]:
            pivots.append(k)
        else:
            relations[k] = [pivot for i, pivot in enumerate(pivots) if echelon[i, k]]
    return relations


def _is_lower(terms: Sequence[Monomial], k: int, others: Sequence[int]) -> bool:
    return not others or sum(terms[others[-1]]) < sum(terms[k])


def _dependence(name: str, others: Sequence[str]) -> SymselError:
    return SymselError(
        f"in these data {name} is an exact linear combination of {listing(others)}, so the fit "
        f"is not unique: leave a variable out with --use, or fix a term at 0 with --zero {name!r}"
    )


def _fixed_note(labels: Sequence[str]) -> tuple[str, ...]:
    if not labels:
        return ()
    verb, each = ("is", "it") if len(labels) == 1 else ("are", "each")
    return (
        f"{listing(labels)} {verb} fixed at 0: "
        f"in these data {each} is a combination of terms of lower degree",
    )
