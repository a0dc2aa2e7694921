"""Exact least squares from whole sums of products.

A large system is solved by Dixon's p-adic lifting. The normal equations are symmetric, so k digits
of their solution give 2k digits of the explained sum of squares, and with it the denominator. That
takes half the steps of a general solver, and the work can be shown and interrupted.
"""

from collections.abc import Sequence

from flint import fmpq, fmpq_mat, fmpz, fmpz_mat, fmpz_poly, nmod_mat

from symsel.progress import progress
from symsel.regression.gram import Sums

PRIME = 2**61 - 1

_LARGE = 100  # terms


def block(G: Sums, rows: Sequence[int], columns: Sequence[int]) -> fmpz_mat:
    """Return these rows and columns of ``G``."""
    entries = [row[j] for row in map(G.__getitem__, rows) for j in columns]
    return fmpz_mat(len(rows), len(columns), entries)


def regress(G: Sums, y: int, on: Sequence[int]) -> tuple[list[fmpq], fmpq]:
    """Return the coefficients and the residual sum of squares of column ``y`` on some others.

    ``G`` is ZᵀZ, and the columns ``on`` must be independent.

    >>> regress([[77, 56], [56, 41]], 1, [0])
    ([8/11], 3/11)
    """
    if not on:
        return [], fmpq(G[y][y])
    A, b = block(G, on, on), block(G, on, [y])
    lifted = _lift(A, b, G[y][y]) if len(on) >= _LARGE else None
    x, d = lifted or fmpq_mat(A).solve(fmpq_mat(b)).numer_denom()
    return [fmpq(entry, d) for entry in x.entries()], G[y][y] - fmpq(_dot(b, x), d)


def _lift(A: fmpz_mat, b: fmpz_mat, yy: int) -> tuple[fmpz_mat, fmpz] | None:
    """Return x and d with Ax = db, or None in the rare case that the short cut does not apply."""
    p = A.nrows()
    try:
        inverse = nmod_mat(A, PRIME).inv()
    except ZeroDivisionError:
        return None
    # By Hadamard's inequality, det A and its products with x and with bᵀx are all below this.
    bound = fmpz(2) ** (sum(A[i, i].bit_length() for i in range(p)) + yy.bit_length())
    steps = bound.bit_length() // (PRIME.bit_length() - 1) + 2
    digits, rest = [], b
    with progress("solving exactly", steps) as done:
        for _ in range(steps):  # b = A · (the digits so far) + PRIME^step · rest
            digits.append(list(map(int, (inverse * nmod_mat(rest, PRIME)).entries())))
            rest = (rest - A * fmpz_mat(p, 1, digits[-1])) / PRIME
            done(1)
    M = fmpz(PRIME) ** steps
    x = fmpz_mat(p, 1, [fmpz_poly(list(row))(PRIME) for row in zip(*digits, strict=True)])
    d = _denominator(_dot(b, x) + M * _dot(rest, x), M * M, bound)
    numerators: list[fmpz] = []
    for entry in x.entries():
        residue = (d * entry + M // 2) % M - M // 2
        if (more := _denominator(abs(residue), M, bound)) > 1:  # a factor that cancels in bᵀx
            d, numerators = d * more, [numerator * more for numerator in numerators]
            residue = (residue * more + M // 2) % M - M // 2
        if d > bound:
            return None
        numerators.append(residue)
    x = fmpz_mat(p, 1, numerators)
    return (x, d) if A * x == b * d else None


def _denominator(residue: fmpz, modulus: fmpz, bound: fmpz) -> fmpz:
    """Return the least d for which d · residue is, modulo ``modulus``, within ``bound`` of 0."""
    above, below, before, d = modulus, residue % modulus, fmpz(0), fmpz(1)
    while below > bound:
        quotient, remainder = divmod(above, below)
        above, below, before, d = below, remainder, d, before + quotient * d
    return d


def _dot(u: fmpz_mat, v: fmpz_mat) -> fmpz:
    return (u.transpose() * v)[0, 0]
