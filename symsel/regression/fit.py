"""The exact least-squares fit of a polynomial."""

from collections.abc import Iterable
from dataclasses import dataclass

from flint import fmpq, fmpq_mat

from symsel.algebra.monomials import Monomial, label, monomials
from symsel.errors import SymselError
from symsel.regression.data import Data
from symsel.regression.names import term


@dataclass(frozen=True)
class Fit:
    data: Data
    terms: list[Monomial]
    free: list[int]
    gram: fmpq_mat
    theta: list[fmpq]
    rss: fmpq
    notes: tuple[str, ...]


def fit(data: Data, degree: int, zero: Iterable[str] = ()) -> Fit:
    terms = monomials(len(data.names), degree)
    p, fixed, notes = len(terms), {term(text, data.names) for text in zero}, []
    both = Data((*data.x, data.y), None)
    G = both.gram([(*t, 0) for t in terms] + [(0,) * len(data.x) + (1,)])

    def block(rows, columns):
        return fmpq_mat(len(rows), len(columns), [G[i, j] for i in rows for j in columns])

    free = [k for k in range(p) if terms[k] not in fixed]
    if data.n < len(free):
        raise SymselError(f"there are {data.n} rows, and the fit needs {len(free)}")
    if block(free, free).rank() < len(free):
        for k in list(free):
            lower = [i for i in free if sum(terms[i]) < sum(terms[k])]
            if block([*lower, k], [*lower, k]).rank() <= len(lower):
                free.remove(k)
                notes.append(f"{label(terms[k], data.names)} is fixed at 0")
        if block(free, free).rank() < len(free):
            raise SymselError("the terms are linearly dependent: see --use and --zero")
    solution = block(free, free).solve(block(free, [p]))
    values = dict(zip(free, solution.entries(), strict=True))
    rss = G[p, p] - (block([p], free) * solution)[0, 0]
    theta = [values.get(k, fmpq(0)) for k in range(p)]
    return Fit(data, terms, free, block(range(p), range(p)), theta, rss, tuple(notes))
