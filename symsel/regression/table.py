"""Rows of cells as a table: which row is the header, and which cells lie under each name."""

import re
from array import array
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from itertools import batched, pairwise

from symsel.errors import SymselError, TooLarge
from symsel.regression.column import POINT, Column, is_value, marks, parse
from symsel.regression.names import find, folded, listing, matches

MAX_ROWS = 5_000_000
MAX_CELLS = 50_000_000  # in the columns that are read
MAX_TOP = 200  # the rows among which the header is sought

_GLANCE = 20  # so many rows, and so many cells of each, show what the data look like
_UNNAMED = re.compile(r"Unnamed: \d+")  # what pandas calls a column with an empty header
_HASH = re.compile(r"#\s+")  # what starts a remark, and the header that NumPy writes
_RULE = re.compile(r"\s*(?::?[-=]{2}[-=+:\s]*|```\w*|\x1a)?")  # or the end of a file
_SUMMARY = re.compile(r"(?:grand )?(?:totals?|sum|mean|average):?")

type Row = tuple[int, list[str]]  # its number in the file, and its cells


@dataclass(frozen=True)
class Wanted:
    """The ``names`` that a table must hold, and whether its ``others`` are read too."""

    names: Sequence[str]
    others: bool

    def positions(self, header: Sequence[str], rows: int) -> list[int]:
        """Return where the columns to read are in ``header``."""
        counts = Counter(filter(None, header))
        names = [find(name, list(counts)) for name in self.names]
        chosen = [j for j, name in enumerate(header) if self.others or name in names]
        if twice := [header[j] for j in chosen if counts[header[j]] > 1]:
            raise SymselError(f"two columns have the name {twice[0]!r}: rename one")
        if checked_rows(rows) * len(chosen) > MAX_CELLS:
            raise TooLarge(
                f"{rows:,} rows of {len(chosen):,} columns are past the limit of "
                f"{MAX_CELLS:,} cells: name the columns that you need with --use"
            )
        return chosen


@dataclass(frozen=True)
class Table:
    """The wanted columns, each as the text that ``parse`` takes."""

    header: Sequence[str]
    texts: dict[int, str]  # by position in the header
    numbers: Sequence[int]  # of the rows, as the user counts them
    unit: str = "row"
    blank: Set[int] = frozenset()  # rows with nothing in them
    commas: bool = False  # there are signs of decimal commas
    notes: tuple[str, ...] = ()

    def column(self, j: int, decimal: str | None) -> Column:
        """Return the numbers at position ``j``."""
        return parse(self.header[j], self.texts[j], self._place, decimal, commas=self.commas)

    def _place(self, row: int) -> str:
        return f"{self.unit} {self.numbers[row]}"


@dataclass(frozen=True, order=True)
class Header:
    """A row that may be the header. Its fields rank it: the greatest is the likeliest."""

    held: int  # how many of the wanted names are in it
    names: bool  # it holds no numbers, unless they are names
    fits: bool  # it has as many cells as the data
    full: bool  # it names most of the columns, as a title padded with empty cells does not
    above_data: bool
    index: int = field(compare=False)


def checked_rows(rows: int) -> int:
    """Return a number of rows that is within the limit."""
    if rows > MAX_ROWS:
        raise TooLarge(f"the table's {rows:,} rows are past the limit of {MAX_ROWS:,}")
    return rows


def heading(cell: object) -> str:
    """Return the name that a header's cell gives, or an empty string."""
    name = str(cell).strip()
    name = name.replace(POINT, ".") if POINT in name and marks(name) else name
    return "" if _UNNAMED.fullmatch(name) else " ".join(name.splitlines())


def lines(cells: Sequence[str]) -> str:
    """Return one line for each cell."""
    text = "\n".join(cells) + "\n"
    if text.count("\n") == len(cells):
        return text
    return "".join(cell.strip().replace("\n", "; ") + "\n" for cell in cells)


def data_rows(top: Sequence[Row]) -> list[list[str]]:
    """Return the last few rows of ``top`` that hold numbers, or failing that its very last."""
    filled = [cells for _, cells in top if not _is_no_row(cells)]
    return [cells for cells in filled[-_GLANCE:] if _has_values(cells)] or filled[-1:]


def glance(cells: Sequence[str]) -> Sequence[str]:
    """Return a few cells from all along a row."""
    return cells[:: 1 + len(cells) // _GLANCE]


def find_header(top: Sequence[Row], wanted: Wanted) -> Header:
    """Return the first row that holds the names asked for and has as many cells as the data."""
    if not (data := data_rows(top)):
        raise SymselError("the table is empty")
    width = Counter(map(len, reversed(data))).most_common(1)[0][0]
    used = [j for j in range(width) if any(_filled(cells[j : j + 1]) for cells in data)]
    words = {folded(name) for name in wanted.names if not marks(name)}
    rows = [(k, cells) for k, (_, cells) in enumerate(top) if not _is_no_row(cells)]
    found = []
    for (k, cells), (_, below) in pairwise([*rows, (0, [])]):
        held = len(words.intersection(map(folded, _names(cells, wanted))))
        fits = max(used, default=0) < len(cells) and len(_trimmed(cells)) <= width
        full = 2 * sum(j == 0 or _filled(cells[j : j + 1]) for j in used) > len(used)
        names = not any(map(marks, glance(cells))) or _is_numbered(cells, wanted)
        found.append(Header(held, names, fits, full, _has_values(below), k))
        if len(found) > 1 and found[-2].fits and found[-2].full and _is_data(cells):
            break  # the data have begun
    return max(found)


def assemble(top: Row, body: Iterable[Row], wanted: Wanted, rows: int, unit: str) -> Table:
    """Return the table with the header ``top``, above a ``body`` of at most so many ``rows``."""
    number, header = top[0], _names(top[1], wanted)
    if _is_data(header) and not _is_numbered(header, wanted):
        raise SymselError(
            f"the table needs a header that names its columns, but it starts with numbers: "
            f"{unit} {number} has {listing(header, 5)}"
        )
    chosen = wanted.positions(header, rows)
    parts: dict[int, list[str]] = {j: [] for j in (0, *chosen)}
    numbers, blank = array("q"), set[int]()
    checked = _checked(body, header, unit, numbers, blank)
    for batch in batched(checked, 16 + 4000 // len(header), strict=False):
        for j, part in parts.items():
            part.append(lines([cells[j] for cells in batch]))
    if not numbers:
        raise SymselError(f"there are no data rows below the header in {unit} {number}")
    labels = "".join(["\n", *parts[0]])
    for number, label in zip(numbers[::-1], labels.rsplit("\n", 4)[-2:0:-1], strict=False):
        if _SUMMARY.fullmatch(folded(label)) and labels.count(f"\n{label}\n") == 1:
            raise SymselError(f"{unit} {number}, {label!r}, sums up the rows above: delete it")
    return Table(header, {j: "".join(parts.pop(j)) for j in chosen}, numbers, unit, blank)


def _checked(
    body: Iterable[Row], header: list[str], unit: str, numbers: array[int], blank: set[int]
) -> Iterator[list[str]]:
    """Yield the rows, each as wide as the header, and note their ``numbers`` and the ``blank``."""
    width, named, waiting = len(header), len(_trimmed(header)), deque[int]()
    for number, cells in body:
        if len(cells) != width or not cells[0][-1:].isdigit() or cells[0][0] == "#":
            if _is_no_row(cells):
                if max(len(cells), 1) >= named and (numbers or not _filled(cells)):
                    waiting.append(number)  # a blank row counts only if data follow it
                continue
            if _is_remark(cells, named):
                continue
            if len(cells) < named or _filled(cells[width:]):
                raise SymselError(
                    f"{unit} {number} has {len(cells)} cell{'s' * (len(cells) > 1)} where the "
                    f"header has {named}: {listing(cells, 8)}"
                )
            cells += [""] * (width - len(cells))
        while waiting:
            blank.add(len(numbers))
            numbers.append(waiting.popleft())
            yield [""] * width
        numbers.append(number)
        yield cells


def _names(cells: Sequence[str], wanted: Wanted) -> list[str]:
    """Return a header's names."""
    first, *others = map(heading, cells)
    if (sign := _HASH.match(first)) and not matches(first, wanted.names):
        first = first[sign.end() :]
    return [first, *others]


def _filled(cells: Sequence[str]) -> bool:
    return any(map(str.strip, cells))


def _trimmed(cells: Sequence[str]) -> Sequence[str]:
    return cells[: next((j + 1 for j in reversed(range(len(cells))) if cells[j].strip()), 0)]


def _is_no_row(cells: Sequence[str]) -> bool:
    """Say whether ``cells`` are blank, or a rule such as ``---|---``."""
    return not _filled(cells) or all(map(_RULE.fullmatch, cells))


def _is_remark(cells: Sequence[str], width: int) -> bool:
    """Say whether a row starts with a ``#`` that is no part of a cell such as ``#1``."""
    return cells[0].startswith("#") and (len(cells) < width or bool(_HASH.match(cells[0])))


def _has_values(cells: Sequence[str]) -> bool:
    return any(map(is_value, cells))


def _is_data(cells: Sequence[str]) -> bool:
    """Say whether most of the cells that are filled hold numbers."""
    some = glance([cell for cell in cells if cell.strip()])
    return 2 * sum(bool(marks(cell)) for cell in some) > len(some)


def _is_numbered(header: Sequence[str], wanted: Wanted) -> bool:
    """Say whether the numbers in ``header`` are names, such as years or wavelengths."""
    if any(matches(name, header) for name in wanted.names if not marks(name)):
        return True
    names = [name for name in header if marks(name)]
    if len(names) < 2 or not all(name.isdecimal() and len(name) < 9 for name in names):
        return False
    return all(int(b) - int(a) == 1 for a, b in pairwise(names))
