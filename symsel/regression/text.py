"""A text file as a table: its encoding and its separator."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

lazy import charset_normalizer

from symsel.errors import SymselError
from symsel.regression import table
from symsel.regression.column import is_value, marks
from symsel.regression.header import MAX_TOP, Row, data_rows, find_header, glance
from symsel.regression.table import Table, Wanted

# In order of preference. Aligned columns are parted by any white space, or by two spaces or more.
SEPARATORS = ("\t", ";", ",", "|", " ", "  ")

_HASH = re.compile(r"\A# ")  # it marks a remark or a header, and is no cell of its own


def read_text(raw: bytes, wanted: Wanted, encoding: str | None) -> Table:
    """Return the table in a CSV, TSV or aligned text file."""
    rows = table.checked_rows((raw.count(b"\n") or raw.count(b"\r")) - 1)
    encoding = encoding or _encoding(raw)
    try:
        return _read(io.TextIOWrapper(io.BytesIO(raw), encoding), wanted, rows)
    except UnicodeError:
        raise SymselError(f"the file is not in {encoding}: see --encoding") from None
    except LookupError:
        raise SymselError(f"there is no text encoding {encoding!r}") from None


def _encoding(raw: bytes) -> str:
    """Return the first usual encoding that reads ``raw``. The best scoring may garble UTF-8."""
    usual = ["utf_8", "utf_16", "cp1252"]
    found = charset_normalizer.from_bytes(raw, cp_isolation=usual, threshold=1.0)
    return min((match.encoding for match in found), key=usual.index, default=usual[0])


def _read(stream: Iterator[str], wanted: Wanted, rows: int) -> Table:
    top = [line.lstrip("\N{BYTE ORDER MARK}") for line in islice(stream, MAX_TOP)]
    if any("\0" in line for line in top):
        raise SymselError("the file is no text table or workbook; if it is text, give --encoding")
    separator, sample = _split(top, wanted)
    header = find_header(sample, wanted.names)
    data, below = data_rows(sample[header.index + 1 :]), top[header.number :]
    if data and _has_row_names(header.names, data, below[0]):
        header = replace(header, names=["", *header.names])
    body = _rows(chain(below, stream), separator, header.number)
    found = table.assemble(header, body, wanted, rows, "line")
    told = {mark for cells in data for cell in glance(cells) for mark in _told(cell)}
    return replace(found, commas="," in told or (separator == ";" and "." not in told))


def _split(top: Sequence[str], wanted: Wanted) -> tuple[str, list[Row]]:
    """Return the separator that makes the best table of the first lines, and their rows."""
    declared = re.match(r'"?sep=([^"\n])"?\W*$', top[0], re.IGNORECASE) if top else None
    text = "".join(top).replace("\t", "  ")
    seen = [sign for sign in SEPARATORS if sign == "\t" or sign in text]
    separators = [declared[1]] if declared else seen  # a lone column passes as parted by tabs
    samples = {separator: _sample(top, separator) for separator in separators}
    best = max(samples, key=lambda separator: _merit(samples[separator], wanted))
    # With no rows at all, read again to bring out the reason.
    return best, samples[best] or list(_rows(top, best))


def _sample(top: Sequence[str], separator: str) -> list[Row]:
    """Return the rows of ``top``, as far as this separator gives any."""
    rows: list[Row] = []
    with suppress(SymselError):
        rows.extend(_rows(top, separator))
    return rows


def _merit(sample: Sequence[Row], wanted: Wanted) -> tuple[int, ...]:
    """Rank a way to split: it should find the names, above even rows of numbers."""
    if not (data := data_rows(sample)):
        return ()
    header = find_header(sample, wanted.names)
    numbers = any(map(is_value, chain.from_iterable(data)))
    several = len(header.names) > 1
    even = len({len(cells) for _, cells in sample[header.index + 1 :] if any(cells)}) == 1
    return header.held, numbers, header.unlike_data, header.fits, several, even, -header.index


def _rows(lines: Iterable[str], separator: str, before: int = 0) -> Iterator[Row]:
    """Yield the rows of ``lines``, which have so many lines ``before`` them."""
    if separator == " ":
        lines = (_HASH.sub("#\N{NO-BREAK SPACE}", " ".join(line.split())) for line in lines)
    elif separator == "  ":
        lines, separator = (re.sub(r"\s\s+", "\t", line.strip()) for line in lines), "\t"
    reader, last = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    try:
        for cells in reader:
            if reader.line_num > last + 1 and _swallows_rows(cells, separator):
                raise csv.Error
            last = reader.line_num
            yield before + last, cells
    except csv.Error:
        raise SymselError(
            f"line {before + last + 1} has a quotation mark that is not closed, "
            f"or a cell of over {csv.field_size_limit():,} characters"
        ) from None


def _swallows_rows(cells: Sequence[str], separator: str) -> bool:
    """Say whether a cell that runs over several lines has taken in rows of the table."""
    inside = (line.split(separator) for cell in cells for line in cell.splitlines()[1:])
    return separator == " " or any(
        len(row) >= len(cells) and any(map(marks, row)) for row in inside
    )


def _has_row_names(header: list[str], data: list[list[str]], first: str) -> bool:
    """Say whether the rows start with a quoted name that has no header, as R writes them."""
    longer = all(len(cells) == len(header) + 1 and cells[-1] for cells in data)
    return longer and first.startswith('"') and not first.rstrip().endswith('"')


def _told(cell: str) -> set[str]:
    """Return the decimal mark that ``cell`` proves, if it does."""
    return found if len(found := marks(cell)) == 1 else set()
