"""Whatever holds a user's table, as a ``Table``: a file, a workbook, a data frame or a dict."""

import io
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from collections.abc import Set as AbstractSet
from dataclasses import replace
from itertools import chain, islice
from typing import Any
lazy from numbers import Rational

from flint import fmpq, fmpz
lazy import narwhals
lazy import python_calamine

from symsel.algebra.numbers import exact
from symsel.errors import SymselError, TooLarge
from symsel.regression import table
from symsel.regression.column import BAR, POINT
from symsel.regression.header import MAX_TOP, Row, data_rows, find_header, heading
from symsel.regression.names import find, matches
from symsel.regression.table import MAX_ROWS, Table, Wanted
from symsel.regression.text import read_text

MAX_BYTES = 400_000_000  # of a file

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how xlsx and ods files start, and xls
_WORDS = {"True": "1", "False": "0", "None": "", "<NA>": "", "NaT": "", "--": ""}  # as str() has it


def load(source: Any, wanted: Wanted, encoding: str | None, sheet: str | int | None) -> Table:
    """Return the ``wanted`` columns of ``source``."""
    is_file = isinstance(source, str | os.PathLike | io.IOBase)
    raw = _contents(source) if is_file else b""
    if raw.startswith(_WORKBOOKS):
        return _workbook(raw, wanted, sheet)
    if sheet is not None:
        raise SymselError("--sheet is for a workbook, and this table is none")
    if is_file:
        return read_text(raw, wanted, "utf_8" if isinstance(source, io.TextIOBase) else encoding)
    if hasattr(source, "keys") and not hasattr(source, "columns"):
        return _mapping(dict(source), wanted)
    return _frame(source, wanted)


def _contents(source: Any) -> bytes:
    """Return the bytes of a path, of ``-`` or of an open file."""
    try:
        if isinstance(source, io.IOBase):
            return _drained(source)
        if os.fspath(source) == "-":
            return _drained(getattr(sys.stdin, "buffer", sys.stdin or io.BytesIO()))
        with open(os.path.expanduser(source), "rb") as file:
            return _drained(file, os.fstat(file.fileno()).st_size)
    except TooLarge:
        raise
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise SymselError(f"cannot read {str(source)[:200]!r}: {cause}") from None


def _drained(file: Any, size: int = 0) -> bytes:
    """Return all that is in ``file``, which has at least ``size`` bytes."""
    contents = io.BytesIO()
    while max(size, contents.tell()) <= MAX_BYTES:
        if not (part := file.read(2**20)):
            return contents.getvalue()
        contents.write(part.encode() if isinstance(part, str) else part)
    raise TooLarge(f"the file is past the limit of {MAX_BYTES:,} bytes")


def _workbook(raw: bytes, wanted: Wanted, sheet: str | int | None) -> Table:
    """Return the table on ``sheet``, or else on the first sheet with the most of the names."""
    try:
        book = python_calamine.load_workbook(io.BytesIO(raw))
        shown = python_calamine.SheetVisibleEnum.Visible
        titles = [page.name for page in book.sheets_metadata if page.visible == shown]
        titles = titles if sheet is None else [_sheet(sheet, book.sheet_names)]
        pages = (book.get_sheet_by_name(title, load_merged_cells=False) for title in titles)
        page = _likeliest(pages, wanted)
    except python_calamine.CalamineError as error:
        raise SymselError(f"the file cannot be read as a workbook: {error}") from None
    rows = _sheet_rows(page)
    top = list(islice(rows, MAX_TOP))
    header = find_header(top, wanted.names)
    body = chain(top[header.index + 1 :], rows)
    found = table.assemble(header, body, wanted, page.height - 1, "row")
    notes = (f"the sheet {page.name!r} was read (see --sheet)",) if len(titles) > 1 else ()
    return replace(found, notes=notes)


def _likeliest(pages: Iterable[Any], wanted: Wanted) -> Any:
    best, most = None, -1
    for page in pages:
        top = list(islice(_sheet_rows(page), MAX_TOP))
        if data_rows(top) and (held := find_header(top, wanted.names).held) > most:
            best, most = page, held
        if most == len(wanted.names):
            break
    if best is None:
        raise SymselError("the table is empty")
    return best


def _sheet(sheet: str | int, titles: list[str]) -> str:
    """Return the title of a sheet given by its title, or by its number from 1."""
    numbered = {str(k): title for k, title in enumerate(titles, 1)}
    if str(sheet) in numbered and not matches(str(sheet), titles):
        return numbered[str(sheet)]
    return find(sheet, titles, "sheet")


def _sheet_rows(page: Any) -> Iterator[Row]:
    if page.height:
        for number, cells in enumerate(page.iter_rows(preserve_errors=True), 1):
            yield number, list(map(_cell, cells))


def _mapping(source: Mapping[Any, Any], wanted: Wanted) -> Table:
    """Return the table of a dict of columns. Single values make a table of one row."""
    header, columns = list(map(heading, source)), list(map(_sequence, source.items()))
    rows = len(columns[0]) if columns else 0
    for name, cells in zip(header, columns, strict=True):
        if len(cells) != rows:
            raise SymselError(
                f"column {name!r} has {len(cells)} rows, and {header[0]!r} has {rows}"
            )
    texts = {j: _text(columns[j]) for j in _positions(header, rows, wanted)}
    fractions = {j: re.sub("/(?=[0-9])", BAR, text) for j, text in texts.items()}
    return Table(header, fractions, range(1, rows + 1))


def _sequence(item: tuple[Any, Any]) -> Any:
    name, cells = item
    dimensions = getattr(cells, "ndim", 1)
    if dimensions > 1 or isinstance(cells, Mapping | AbstractSet):
        raise SymselError(f"column {name!r} must be a list or a one-dimensional array")
    if isinstance(cells, str | bytes) or not isinstance(cells, Iterable) or not dimensions:
        return [cells]
    return cells if isinstance(cells, Sized) else list(islice(cells, MAX_ROWS + 1))


def _frame(source: Any, wanted: Wanted) -> Table:
    try:
        frame = narwhals.from_native(source)
    except narwhals.exceptions.DuplicateError:
        raise SymselError("two columns of the data frame have one name: rename one") from None
    except TypeError:
        raise SymselError(
            "the data must be a path, a pandas or Polars frame, or a dict of columns, "
            f"not {type(source).__name__}"
        ) from None
    frame = frame.collect() if isinstance(frame, narwhals.LazyFrame) else frame
    keys, header = frame.columns, list(map(heading, frame.columns))
    columns = {j: frame.get_column(keys[j]) for j in _positions(header, len(frame), wanted)}
    texts = {j: _text(series.to_native()) for j, series in columns.items()}
    return Table(header, texts, range(1, len(frame) + 1))


def _positions(header: Sequence[str], rows: int, wanted: Wanted) -> list[int]:
    if not rows:
        raise SymselError("there are no data rows")
    return wanted.positions(header, rows)


def _text(cells: Any) -> str:
    """Return a line for each of the values in a list, an array or a series."""
    kind = str(getattr(cells, "dtype", "")).lower()
    if kind.startswith(("float16", "float32")):  # as Python floats, they would gain digits
        cells = cells.to_numpy() if hasattr(cells, "to_numpy") else cells
    elif kind.startswith(("float64", "int", "uint")):
        cells = cells.to_list() if hasattr(cells, "to_list") else cells.tolist()
    cells = list(cells)
    if set(map(type, cells)) == {float}:
        return table.lines(list(map(repr, cells))).replace(".", POINT)
    return table.lines(list(map(_cell, cells)))


def _cell(value: Any) -> str:
    """Return the text of a value. For a float, that is its shortest decimal form."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return float.__repr__(value).removesuffix(".0").replace(".", POINT)
    if isinstance(value, int):
        return str(fmpz(int(value)))
    if isinstance(value, Rational | fmpq) or (hasattr(value, "man_exp") and value - value == 0):
        return str(exact(value)).replace("/", BAR)
    text = str(value.value if type(value).__name__ == "CellError" else value)
    return _WORDS.get(text, text.replace(".", POINT))
