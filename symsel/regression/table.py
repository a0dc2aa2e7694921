"""Rows of cells as a table: which row is the header, and which cells lie under each name."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import batched, pairwise

from symsel.errors import SymselError, TooLarge
from symsel.regression.column import Column, is_value, marks, parse
from symsel.regression.names import find, folded, listing, matches

MAX_ROWS = 5_000_000
MAX_CELLS = 50_000_000  # in the columns that are read
MAX_TOP = 200  # the rows among which the header is sought

_GLANCE = 20  # so many rows, and so many cells of each, show what the data look like
_UNNAMED = re.compile(r"Unnamed: \d+")  # what pandas calls a column with an empty header
_REMARK = re.compile(r"\s*(?:#|```|\x1a)")
_RULE = re.compile(r"[-=+:|\s]*[-=]{3}[-=+:|\s]*")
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
        if rows > MAX_ROWS:
            raise TooLarge(f"the table's {rows:,} rows are past the limit of {MAX_ROWS:,}")
        if rows * len(chosen) > MAX_CELLS:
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
    """A row that may be the header. The fields rank it: the greatest is the likeliest."""

    held: int  # how many of the wanted names are in it
    fits: bool  # it has as many cells as the data
    full: bool  # it names most of the columns, as a title padded with empty cells does not
    above_data: bool
    position: int  # negated, so that the first wins


def heading(cell: object) -> str:
    """Return the name that a header's cell gives, or an empty string."""
    name = str(cell).strip()
    return "" if _UNNAMED.fullmatch(name) else " ".join(name.splitlines())


def lines(cells: Sequence[str]) -> str:
    """Return one line for each cell."""
    text = "\n".join(cells) + "\n"
    if text.count("\n") == len(cells):
        return text
    return "".join(cell.strip().replace("\n", "; ") + "\n" for cell in cells)


def data_rows(top: Sequence[Row]) -> list[list[str]]:
    """Return the last few rows of ``top`` that hold numbers, or failing that its very last."""
    filled = [cells for _, cells in top if _filled(cells)]
    return [cells for cells in filled[-_GLANCE:] if _has_values(cells)] or filled[-1:]


def glance(cells: Sequence[str]) -> Sequence[str]:
    """Return a few cells from all along a row."""
    return cells[:: 1 + len(cells) // _GLANCE]


def find_header(top: Sequence[Row], wanted: Wanted) -> Header:
    """Return the first row that holds the names asked for and has as many cells as the data."""
    data = data_rows(top)
    if not data:
        raise SymselError("the table is empty")
    width = Counter(len(cells) for cells in reversed(data)).most_common(1)[0][0]
    used = [j for j in range(width) if any(j < len(cells) and cells[j].strip() for cells in data)]
    words = {folded(name) for name in wanted.names if not marks(name)}
    rows = [(k, cells) for k, (_, cells) in enumerate(top) if not _is_no_row(cells)]
    found = []
    for (k, cells), (_, below) in pairwise([*rows, (0, [])]):
        named = sum(j == 0 or (j < len(cells) and bool(cells[j].strip())) for j in used)
        held = len(words.intersection(map(folded, _names(cells, wanted))))
        fits = len(_trimmed(cells)) <= width and len(cells) > max(used, default=0)
        found.append(Header(held, fits, 2 * named > len(used), _has_values(below), -k))
        if len(found) > 1 and found[-2].fits and found[-2].full and _is_data(cells):
            break  # the data have begun
    if not found:
        raise SymselError("the table is empty")
    return max(found)


def assemble(top: Row, body: Iterable[Row], wanted: Wanted, rows: int, unit: str) -> Table:
    """Return the table with the header ``top``, above a ``body`` of at most so many ``rows``."""
    number, header = top[0], _names(top[1], wanted)
    if _is_data(header) and not _is_numbered(header, wanted):
        raise SymselError(
            f"the table needs a header that names its columns, but it starts with numbers: "
            f"{unit} {number} has {listing(header, 5)}"
        )
    parts: dict[int, list[str]] = {j: [] for j in wanted.positions(header, rows)}
    numbers, blank = array("q"), set[int]()
    checked = _checked(body, header, unit, numbers, blank)
    for batch in batched(checked, 1 + 5000 // len(header), strict=False):
        for j, part in parts.items():
            part.append(lines([cells[j] for cells in batch]))
    if not numbers:
        raise SymselError(f"there are no data rows below the header in {unit} {number}")
    return Table(header, {j: "".join(parts.pop(j)) for j in list(parts)}, numbers, unit, blank)


def _checked(
    body: Iterable[Row], header: list[str], unit: str, numbers: array[int], blank: set[int]
) -> Iterator[list[str]]:
    """Yield the rows, each as wide as the header, and note their ``numbers`` and the ``blank``."""
    width, named, waiting, last = len(header), len(_trimmed(header)), [], []
    for number, cells in body:
        if len(cells) != width or not numbers or not _filled(cells):
            if not _filled(cells):  # an empty line is no row, but a row of empty cells may be one
                waiting += [number] * (max(len(cells), 1) >= named)
                continue
            if _is_no_row(cells) or (len(cells) != width and _REMARK.match(cells[0])):
                continue
            if len(cells) < named or _filled(cells[width:]):
                raise SymselError(
                    f"{unit} {number} has {len(cells)} cell{'s' * (len(cells) > 1)} where the "
                    f"header has {named}: {listing(cells, 8)}"
                )
            cells += [""] * (width - len(cells))
        while waiting:  # blank rows count only when data follow them
            blank.add(len(numbers))
            numbers.append(waiting.pop(0))
            yield [""] * width
        numbers.append(number)
        yield (last := cells)
    if last and _SUMMARY.fullmatch(folded(last[0])):
        raise SymselError(f"{unit} {numbers[-1]}, {last[0]!r}, sums up the rows above: delete it")


def _names(cells: Sequence[str], wanted: Wanted) -> list[str]:
    """Return a header's names, without the ``#`` that NumPy and others put before them."""
    names = [heading(cell) for cell in cells]
    if names[0].startswith("# ") and not matches(names[0], wanted.names):
        names[0] = names[0][2:].strip()
    return names


def _filled(cells: Sequence[str]) -> bool:
    return any(map(str.strip, cells))


def _trimmed(cells: Sequence[str]) -> Sequence[str]:
    return cells[: next((j + 1 for j in reversed(range(len(cells))) if cells[j].strip()), 0)]


def _is_no_row(cells: Sequence[str]) -> bool:
    """Say whether ``cells`` are blank, or a rule such as ``---|---``."""
    return not _filled(cells) or bool(_RULE.fullmatch(" ".join(cells)))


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
