"""A user's table as exact columns: which columns are in use, and which rows are complete."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from flint import fmpq, fmpq_mat

from symsel.algebra.monomials import Monomial
from symsel.errors import SymselError
from symsel.regression import gram
from symsel.regression.column import Column, TextColumn
from symsel.regression.names import find, listing, several
from symsel.regression.sources import load
from symsel.regression.table import Table, Wanted

__all__ = ["Column", "Data", "find", "read", "read_columns"]


@dataclass(frozen=True)
class Data:
    """The complete rows of the variables ``x`` and, if one was asked for, of the response ``y``."""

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
        """Return the exact ZᵀZ, where Z has a column for each of these monomials of the x's."""
        return gram.scaled(gram.sums(self.x, terms), gram.denominators(self.x, terms))


def read(
    source: Any,
    *,
    response: str | None = None,
    use: Iterable[str] | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> Data:
    """Return the data in a file, in ``-`` (standard input), in a data frame or in a dict.

    The variables are those in ``use``, or else all the other columns of numbers. A row that lacks
    any of them, or the response, is dropped. When there is a response, a constant variable
    explains nothing and is left out.

    >>> data = read({"x": [1, "0.1", None], "y": [2.5, "1/3", 4]}, response="y")
    >>> data.names, data.y.values(), data.dropped_rows
    (('x',), [5/2, 1/3], 1)
    """
    if isinstance(source, Data) and response is None:
        response = source.response
    asked = [*several(use), *([] if response is None else [str(response)])]
    if isinstance(source, Data):
        columns, notes = _columns_of(source), list(source.notes)
        blank, dropped = frozenset[int](), source.dropped_rows
    else:
        table = load(source, Wanted(asked, others=use is None), encoding, sheet)
        columns, notes = _numeric(table, asked, _mark(decimal))
        blank, dropped = frozenset(table.blank), 0
    y = None if response is None else columns.pop(find(response, list(columns)))
    if use is not None:
        everything = [*columns, *([y.name] if y else [])]
        names = [find(name, everything) for name in asked[: len(asked) - bool(y)]]
        if y and y.name in names:
            raise SymselError(f"{y.name!r} is the response, so it cannot be a variable too")
        columns = {name: columns[name] for name in names}
    return _complete(list(columns.values()), y, blank, dropped, notes)


def read_columns(
    source: Any,
    names: Sequence[str],
    *,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> list[tuple[fmpq, ...] | None]:
    """Return each row's values of ``names``, or None for a row that lacks one of them.

    >>> read_columns({"a": [1, None], "b": ["0.5", 2], "note": ["", "?"]}, ["b", "a"])
    [(1/2, 1), None]
    """
    if isinstance(source, Data):
        found, n = _columns_of(source), source.n
    else:
        table = load(source, Wanted(names, others=False), encoding, sheet)
        found = {table.header[j]: table.column(j, _mark(decimal)) for j in table.texts}
        n = len(table.numbers)
    columns = [found[find(name, list(found))] for name in names]
    missing = _missing(columns)
    rows = zip(*(column.values() for column in columns), strict=True) if columns else [()] * n
    return [None if k in missing else row for k, row in enumerate(rows)]


def _mark(decimal: str | None) -> str | None:
    if decimal not in (None, ".", ","):
        raise SymselError(f"--decimal must be '.' or ',', not {decimal!r}")
    return decimal


def _columns_of(data: Data) -> dict[str, Column]:
    return {column.name: column for column in (*data.x, data.y) if column}


def _missing(columns: Iterable[Column]) -> set[int]:
    return set[int]().union(*(column.missing for column in columns))


def _numeric(
    table: Table, asked: Sequence[str], decimal: str | None
) -> tuple[dict[str, Column], list[str]]:
    """Return the columns of numbers, and notes on the others, which must not be ``asked`` for."""
    needed, columns = {find(name, table.header) for name in asked}, {}
    left: dict[str, list[str]] = {"text": [], "empty": [], "unnamed": []}
    for j, text in table.texts.items():
        if not (name := table.header[j]):
            left["unnamed"] += [f"column {j + 1}"] * bool(text.strip())
            continue
        try:
            column = table.column(j, decimal)
        except TextColumn:
            if name in needed:
                raise
            left["text"].append(name)
            continue
        if len(column.missing) < len(table.numbers):
            columns[name] = column
        elif name in needed:
            raise SymselError(f"column {name!r} has no values")
        else:
            left["empty"].append(name)
    return columns, [*table.notes, *(_left_out(why, names) for why, names in left.items() if names)]


def _left_out(why: str, names: Sequence[str]) -> str:
    return f"left out as {why}: {listing(names)}"


def _complete(
    x: list[Column], y: Column | None, blank: frozenset[int], dropped: int, notes: list[str]
) -> Data:
    """Return the complete rows. Beside a response, a constant column goes and costs no rows."""
    constant = [column.name for column in x if y and column.is_constant()]
    while x := [column for column in x if column.name not in constant]:
        columns = [*x, y] if y else x
        gaps = [f"{c.name} lacks {len(c.missing - blank):,}" for c in columns if c.missing - blank]
        missing, n = _missing(columns), len(x[0].numerators)
        if n - len(missing) < (2 if y else 1):
            raise SymselError(
                f"only {n - len(missing)} of the {n - len(blank):,} rows are complete: "
                f"{listing(gaps)}; choose the variables with --use"
            )
        if missing:
            kept = [k not in missing for k in range(n)]
            columns = [column.only(kept) for column in columns]
        if more := [column.name for column in columns[:-1] if y and column.is_constant()]:
            constant += more
            continue
        notes += [_left_out("constant", constant)] * bool(constant)
        if count := len(missing - blank):
            rows = "1 row was" if count == 1 else f"{count:,} rows were"
            notes.append(f"{rows} dropped for missing cells: {listing(gaps)}")
        return Data(tuple(columns[: len(x)]), y and columns[-1], dropped + count, tuple(notes))
    if y and len(y.numerators) - len(blank) == 1:
        raise SymselError("there is 1 row, and a fit needs at least 2")
    notes += [_left_out("constant", constant)] * bool(constant)
    raise SymselError("; ".join(["there is no column of numbers to use as a variable", *notes]))
