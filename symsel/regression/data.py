"""A user's table as exact columns."""

import csv
import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flint import fmpq, fmpq_mat, fmpz_mat

from symsel.algebra.monomials import Monomial
from symsel.algebra.numbers import exact
from symsel.errors import SymselError
from symsel.regression.names import find

__all__ = ["Column", "Data", "find", "read", "read_columns"]


@dataclass(frozen=True)
class Column:
    name: str
    numerators: list[int]
    denominator: int

    def values(self) -> list[fmpq]:
        return [fmpq(k, self.denominator) for k in self.numerators]


@dataclass(frozen=True)
class Data:
    x: tuple[Column, ...]
    y: Column | None
    dropped_rows: int = 0
    notes: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.x)

    @property
    def response(self) -> str | None:
        return self.y.name if self.y else None

    @property
    def n(self) -> int:
        return len(self.x[0].numerators)

    def gram(self, terms: Sequence[Monomial]) -> fmpq_mat:
        rows, scales = [], []
        for term in terms:
            z, scale = [1] * self.n, 1
            for column, power in zip(self.x, term, strict=True):
                for _ in range(power):
                    z = list(map(int.__mul__, z, column.numerators))
                    scale *= column.denominator
            rows.append(z)
            scales.append(scale)
        Z = fmpz_mat(rows)
        G, p = Z * Z.transpose(), range(len(terms))
        return fmpq_mat([[fmpq(G[i, j], scales[i] * scales[j]) for j in p] for i in p])


def _table(source: Any) -> dict[str, list[Any]]:
    if isinstance(source, str | Path):
        text = sys.stdin.read() if source == "-" else Path(source).read_text()
        return {name: cells for name, *cells in zip(*csv.reader(text.splitlines()), strict=True)}
    names = source if isinstance(source, Mapping) else source.columns
    return {name: list(source[name]) for name in names}


def _numbers(cells: list[Any]) -> list[fmpq | None]:
    return [None if str(c).lower() in ("", "na", "nan", "none") else exact(c) for c in cells]


def read(
    source: Any,
    *,
    response: str | None = None,
    use: Sequence[str] | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Data:
    if isinstance(source, Data):
        return source
    table = _table(source)
    y = [] if response is None else [find(response, list(table))]
    names = [find(name, list(table)) for name in use] if use else [n for n in table if n not in y]
    every = list(zip(*(_numbers(table[name]) for name in names + y), strict=True))
    rows = [row for row in every if None not in row]
    if not rows:
        raise SymselError("there are no data rows")
    columns = []
    for name, values in zip(names + y, zip(*rows, strict=True), strict=True):
        scale = math.lcm(*(int(value.q) for value in values))
        columns.append(Column(name, [int((value * scale).p) for value in values], scale))
    return Data(tuple(columns[: len(names)]), columns[-1] if y else None, len(every) - len(rows))


def read_columns(
    source: Any,
    names: Sequence[str],
    *,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> list[tuple[fmpq, ...] | None]:
    """Return one item for each row: its values in the order of ``names``, or None if it lacks one."""
    table = _table(source)
    if not names:
        return [() for _ in next(iter(table.values()))]
    rows = zip(*(_numbers(table[find(name, list(table))]) for name in names), strict=True)
    return [None if None in row else row for row in rows]
