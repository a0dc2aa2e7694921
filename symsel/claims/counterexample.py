"""A small valid law at which two formulas differ."""

import random
from collections.abc import Iterator

from flint import fmpz_mat
from sympy import Symbol

from symsel.algebra.ratio import Ratio
from symsel.claims.reading import Reading, indices
from symsel.errors import SymselError

type Point = dict[Symbol, int]

_TRIES = 300


def counterexample(reading: Reading, left: Ratio, right: Ratio) -> Point:
    """Try points ever further out until one tells the sides apart, and then make it plainer."""
    law, ring = reading.law, reading.ring
    symbols = sorted({s for atom in ring.atoms for s in atom.free_symbols}, key=str)
    bound = max(law.bound(*order) for order in [*reading.orders, (2, 0)])

    def refutes(point: Point) -> bool:
        if not law.df.subs(point) > bound:
            return False
        a, b = ring.at(left, point), ring.at(right, point)
        if not (a.is_real and b.is_real) or (a - b).is_zero is not False:
            return False
        sigma = [[point[law.matrix[i, j]] for j in reading.used] for i in reading.used]
        return all(
            fmpz_mat([row[:k] for row in sigma[:k]]).det() > 0 for k in range(1, len(sigma) + 1)
        )

    counts = law.df.free_symbols
    point = next(filter(refutes, _points(symbols, counts, bound, len(reading.used))), None)
    if point is None:
        raise SymselError("the sides could be neither proved equal nor told apart")
    for symbol in sorted(symbols, key=_is_variance):  # covariances shrink before variances can
        plainer = range(bound + 1, point[symbol]) if symbol in counts else (0, 1, 2, 3)
        for value in plainer:
            if value == point[symbol]:
                break
            if refutes(point | {symbol: value}):
                point[symbol] = value
                break
    return point


def _points(symbols: list[Symbol], counts: set[Symbol], bound: int, r: int) -> Iterator[Point]:
    draw = random.Random(0).randint
    for size in range(1, _TRIES):
        yield {
            symbol: max(bound, 8) + draw(1, 2 * size)  # clear of the poles of the usual formulas
            if symbol in counts
            else r * size + draw(1, size)
            if _is_variance(symbol)
            else draw(-size if size > 3 else 1, size)
            for symbol in symbols
        }


def _is_variance(symbol: Symbol) -> bool:
    pair = indices(symbol.name)
    return len(pair) == 2 and pair[0] == pair[1]
