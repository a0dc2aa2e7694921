"""Exact sums of products ZᵀZ, where Z has a column for each monomial of the data.

All of it is in whole numbers: the columns' numerators. A small Z is multiplied out by FLINT. A
large one is taken modulo primes so small that floating point makes no error, which lets BLAS do
the work, and the Chinese remainder theorem puts the answer together.
"""

import math
from array import array
from collections.abc import Sequence
from functools import reduce
from itertools import count
from operator import mul
from typing import Any

from flint import fmpq, fmpq_mat, fmpz, fmpz_mat
lazy import numpy as np

from symsel.algebra.monomials import Monomial
from symsel.errors import TooLarge
from symsel.progress import progress
from symsel.regression.column import Column

MAX_PRODUCTS = 10**13  # multiplications of machine numbers: some minutes
MAX_BITS = 4 * 10**9  # of ZᵀZ

_SMALL = 10**8  # FLINT does so many in less time than NumPy takes to load
_PRIME_BITS, _BLOCK = 23, 500  # a block's sum of products of residues is < 500 · (2²²)² < 2⁵³

type Sums = list[list[Any]]  # of int or fmpz


def lengths(columns: Sequence[Column], terms: Sequence[Monomial]) -> list[int]:
    """Return a bound on the bits of the numerators of each term."""
    bits = [column.bits for column in columns]
    return [sum(bits[i] for i in _factors(term)) for term in terms]


def denominators(columns: Sequence[Column], terms: Sequence[Monomial]) -> list[int]:
    """Return the denominator of each term."""
    return [math.prod(columns[i].denominator for i in _factors(term)) for term in terms]


def design(columns: Sequence[Column], terms: Sequence[Monomial]) -> fmpz_mat:
    """Return Zᵀ."""
    ones, x = [1] * len(columns[0].numerators), [list(column.numerators) for column in columns]
    return fmpz_mat([reduce(_times, [x[i] for i in _factors(term)] or [ones]) for term in terms])


def sums(columns: Sequence[Column], terms: Sequence[Monomial]) -> Sums:
    """Return ZᵀZ, for the numerators of the terms."""
    n, p = len(columns[0].numerators), len(terms)
    bits = 2 * max(lengths(columns, terms), default=0) + n.bit_length() + 1
    words = 1 + bits // (_PRIME_BITS - 1)
    overhead = 50 * (p * max(map(sum, terms), default=0) + words)  # of making Z, in products
    if n * (p * p + overhead) * words > MAX_PRODUCTS or p * p * (bits + 300) > MAX_BITS:
        raise TooLarge(
            f"the sums of products of {p:,} terms over {n:,} rows, with up to "
            f"{bits * 3 // 10:,} digits, are past the limit on their size: "
            "use fewer variables, a lower degree or rounded data"
        )
    if n * p * (p + 100) * words > _SMALL and n > _BLOCK:
        return _modular_sums(columns, terms, bits)
    Z_T = design(columns, terms)
    return (Z_T * Z_T.transpose()).tolist()


def scaled(G: Sums, scales: Sequence[int]) -> fmpq_mat:
    """Return the symmetric matrix of G[i][j] / (scales[i] · scales[j])."""
    d, p = [fmpz(scale) for scale in scales], len(scales)
    lower = [[fmpq(G[i][j], d[i] * d[j]) for j in range(i + 1)] for i in range(p)]
    return fmpq_mat([row + [lower[j][i] for j in range(i + 1, p)] for i, row in enumerate(lower)])


def _factors(term: Monomial) -> list[int]:
    return [i for i, power in enumerate(term) if power for _ in range(power)]


def _times(a: list[int], b: list[int]) -> list[int]:
    return list(map(mul, a, b, strict=True))


def _modular_sums(columns: Sequence[Column], terms: Sequence[Monomial], bits: int) -> Sums:
    """Return ZᵀZ, whose entries have fewer than ``bits`` bits with their sign."""
    degree = max(1, *map(sum, terms))
    factors = np.array([[*_factors(term), *[-1] * (degree - sum(term))] for term in terms]).T
    words, primes = [_words(column) for column in columns], _primes(bits)
    half, M = np.triu_indices(len(terms)), math.prod(primes)
    total, G = np.zeros(len(half[0]), object), np.empty((len(terms), len(terms)), object)
    with progress("summing products", len(primes)) as done:
        for q in primes:
            residues = _sums_modulo(words, factors, q)[half].astype(int).astype(object)
            total += residues * (M // q * pow(M // q, -1, q))
            done(1)
    G[half] = G.T[half] = (total + M // 2) % M - M // 2
    return list(map(list, G))


def _sums_modulo(words: Sequence[Any], factors: Any, q: int) -> Any:
    """Return ZᵀZ modulo q. Each term has its ``factors`` in a column, padded with −1 for 1."""
    n, p = len(words[0]), factors.shape[1]
    powers = np.array([pow(2, 16 * k, q) for k in range(max(w.shape[1] for w in words))], float)
    total = np.zeros((p, p))
    for start in range(0, n, 16 * _BLOCK):
        x = np.ones((len(words) + 1, min(16 * _BLOCK, n - start)))
        for i, w in enumerate(words):
            x[i] = w[start : start + 16 * _BLOCK] @ powers[: w.shape[1]]
        for rows in np.hsplit(_modulo(x, q), range(_BLOCK, x.shape[1], _BLOCK)):
            Z = rows[factors[0]]
            for factor in factors[1:]:
                Z *= rows[factor]
                _modulo(Z, q)
            total += Z @ Z.T
            _modulo(total, q)
    return total


def _primes(bits: int) -> list[int]:
    """Return the greatest primes of ``_PRIME_BITS`` bits whose product is at least 2^bits."""
    candidates = (q for q in count(2**_PRIME_BITS - 1, -2) if fmpz(q).is_prime())
    primes, product = [], 1
    while product.bit_length() <= bits:
        primes.append(next(candidates))
        product *= primes[-1]
    return primes


def _words(column: Column) -> Any:
    """Return each numerator as a row of digits in base 2¹⁶, of which the last has the sign."""
    size = 1 + column.bits // 16
    if isinstance(column.numerators, array):
        digits = np.asarray(column.numerators, "<i8").view("<u2").reshape(-1, 4)[:, :size]
    else:
        raw = b"".join([k.to_bytes(2 * size, "little", signed=True) for k in column.numerators])
        digits = np.frombuffer(raw, "<u2").reshape(-1, size)
    words = digits.astype(np.float32)
    words[:, -1] = digits[:, -1].view("<i2")
    return words


def _modulo(values: Any, q: int) -> Any:
    """Replace whole numbers below 2⁵³ by their residues, from about −q/2 to q/2."""
    multiples = values * (1 / q)
    np.rint(multiples, out=multiples)
    multiples *= q
    values -= multiples
    return values
