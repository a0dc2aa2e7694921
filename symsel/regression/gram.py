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
MAX_BITS = 2 * 10**9  # of all the entries of ZᵀZ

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
    primes, p = _primes(bits), len(terms)
    half, M = np.triu_indices(p), math.prod(primes)
    total, G = np.zeros(len(half[0]), object), np.empty((p, p), object)
    for q, residues in zip(primes, _sums_modulo(columns, terms, primes), strict=True):
        total += residues[half].astype(int).astype(object) * (M // q * pow(M // q, -1, q))
    G[half] = G.T[half] = (total + M // 2) % M - M // 2
    return list(map(list, G))


def _sums_modulo(columns: Sequence[Column], terms: Sequence[Monomial], primes: list[int]) -> Any:
    """Return ZᵀZ modulo each prime, a block of rows at a time."""
    n, degree = len(columns[0].numerators), max(1, *map(sum, terms))
    first, *others = np.array([[*_factors(t), *[-1] * (degree - sum(t))] for t in terms]).T
    sizes = [1 + column.bits // 16 for column in columns]
    powers = np.array([[pow(2, 16 * k, q) for k in range(max(sizes))] for q in primes], float)
    totals = np.zeros((len(primes), len(terms), len(terms)))
    with progress("summing products", n) as done:
        for start in range(0, n, _BLOCK):
            x = np.ones((len(primes), len(columns) + 1, min(_BLOCK, n - start)))  # x[:, -1] is 1
            for i, (column, size) in enumerate(zip(columns, sizes, strict=True)):
                digits = _digits(column.numerators[start : start + _BLOCK], size)
                x[:, i] = powers[:, :size] @ digits.T
            for q, rows, total in zip(primes, x, totals, strict=True):
                Z = _modulo(rows, q)[first]
                for factor in others:
                    Z *= rows[factor]
                    _modulo(Z, q)
                total += Z @ Z.T
                _modulo(total, q)
            done(x.shape[2])
    return totals


def _primes(bits: int) -> list[int]:
    """Return the greatest primes of ``_PRIME_BITS`` bits whose product is at least 2^bits."""
    candidates = (q for q in count(2**_PRIME_BITS - 1, -2) if fmpz(q).is_prime())
    primes, product = [], 1
    while product.bit_length() <= bits:
        primes.append(next(candidates))
        product *= primes[-1]
    return primes


def _digits(numbers: Sequence[int], size: int) -> Any:
    """Return each number as ``size`` digits in base 2¹⁶, of which the last has the sign."""
    if isinstance(numbers, array) and size <= 4:
        words = np.asarray(numbers, "<i8").view("<u2").reshape(-1, 4)[:, :size]
    else:
        raw = b"".join([k.to_bytes(2 * size, "little", signed=True) for k in numbers])
        words = np.frombuffer(raw, "<u2").reshape(-1, size)
    digits = words.astype(float)
    digits[:, -1] = words[:, -1].view("<i2")
    return digits


def _modulo(values: Any, q: int) -> Any:
    """Replace whole numbers below 2⁵³ by their residues, from about −q/2 to q/2."""
    multiples = values * (1 / q)
    np.rint(multiples, out=multiples)
    multiples *= q
    values -= multiples
    return values
