"""Linear algebra on ratios. Matrices of plain numbers go straight to FLINT."""

from collections.abc import Sequence

from flint import fmpq_mat

from symsel.algebra.ratio import Ratio
from symsel.algebra.ring import Ring

type Rows = Sequence[Sequence[Ratio]]


def numeric(rows: Rows) -> fmpq_mat | None:
    """Return the matrix in FLINT's own type, if it holds only numbers."""
    if all(entry.is_constant for row in rows for entry in row):
        return fmpq_mat([[entry.number for entry in row] for row in rows])
    return None


def ratios(ring: Ring, matrix: fmpq_mat) -> list[list[Ratio]]:
    """Return a matrix of numbers as rows of ratios."""
    return [list(map(ring.constant, row)) for row in matrix.tolist()]


def dot(ring: Ring, a: Sequence[Ratio], b: Sequence[Ratio]) -> Ratio:
    """Return aᵀb."""
    return ring.sum(x * y for x, y in zip(a, b, strict=True) if x and y)


def symmetric_difference(ring: Ring, A: Rows, B: Rows, C: Rows) -> list[list[Ratio]]:
    """Return A − B Cᵀ, which is known to be symmetric: a Schur complement."""
    a, b, c = numeric(A), numeric(B), numeric(C)
    if A and a is not None and b is not None and c is not None:
        return ratios(ring, a - b * c.transpose())
    n = range(len(A))
    lower = [[A[i][j] - dot(ring, B[i], C[j]) for j in range(i + 1)] for i in n]
    return [[lower[max(i, j)][min(i, j)] for j in n] for i in n]


def solve(ring: Ring, A: Rows, sides: Rows) -> tuple[list[list[Ratio]], int]:
    """Return an x with Ax = b for each b in ``sides``, and the rank of A.

    A is a matrix of second moments. An unknown whose column depends on earlier ones is 0.
    """
    n, zero = len(A), ring.constant(0)
    rows = [[*row, *(b[i] for b in sides)] for i, row in enumerate(A)]
    if n and (matrix := numeric(rows)) is not None:
        echelon = ratios(ring, matrix.rref()[0])
        pivots = {next(j for j in range(n) if row[j]): row for row in echelon if any(row[:n])}
    else:
        pivots = _eliminated(ring, rows)
    solutions = [
        [pivots[i][n + k] if i in pivots else zero for i in range(n)] for k in range(len(sides))
    ]
    return solutions, len(pivots)


def _eliminated(ring: Ring, rows: list[list[Ratio]]) -> dict[int, list[Ratio]]:
    """Gauss and Jordan. In a matrix of second moments, a zero pivot comes with a zero row."""
    pivots = []
    for k in range(len(rows)):
        if ring.vanishes(rows[k][k]):
            continue
        inverse = rows[k][k].reduced() ** -1
        rows[k] = [(entry * inverse).reduced() for entry in rows[k]]
        for i, row in enumerate(rows):
            if i != k and row[k]:
                rest = zip(row[k + 1 :], rows[k][k + 1 :], strict=True)
                row[k + 1 :] = [(a - row[k] * b).reduced() for a, b in rest]
        pivots.append(k)
    return {k: rows[k] for k in pivots}
