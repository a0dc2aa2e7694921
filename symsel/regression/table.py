"""The cells that lie under each name of a table, checked row by row."""

import re
from array import array
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import batched

from symsel.errors import SymselError, TooLarge
from symsel.regression.column import Column, parse
from symsel.regression.header import HASH, Header, Row, is_filled, is_no_row
from symsel.regression.names import find, folded, listing

MAX_ROWS = 5_000_000
MAX_CELLS = 50_000_000  # in the columns that are read

_SUMMARY = re.compile(r"(?:grand )?(?:totals?|sum|mean|average):?")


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


def checked_rows(rows: int) -> int:
    """Return a number of rows that is within the limit."""
    if rows > MAX_ROWS:
        raise TooLarge(f"the table's {rows:,} rows are past the limit of {MAX_ROWS:,}")
    return rows


def lines(cells: Sequence[str]) -> str:
    """Return one line for each cell."""
    text = "\n".join(cells) + "\n"
    if text.count("\n") == len(cells):
        return text
    return "".join(cell.strip().replace("\n", "; ") + "\n" for cell in cells)


def assemble(top: Header, body: Iterable[Row], wanted: Wanted, rows: int, unit: str) -> Table:
    """Return the table with the header ``top``, above a ``body`` of about so many ``rows``."""
    header = top.names
    if not top.unlike_data:
        raise SymselError(
            f"the table needs a header that names its columns, but it starts with numbers: "
            f"{unit} {top.number} has {listing(header, 5)}"
        )
    chosen = wanted.positions(header, rows)
    parts: dict[int, list[str]] = {j: [] for j in (0, *chosen)}
    numbers, blank = array("q"), set[int]()
    checked = _checked(body, header, unit, numbers, blank)
    for batch in batched(checked, 16 + 4000 // len(header), strict=False):
        for j, part in parts.items():
            part.append(lines([cells[j] for cells in batch]))
    if not numbers:
        raise SymselError(f"there are no data rows below the header in {unit} {top.number}")
    labels = "".join(["\n", *parts[0]])
    for number, label in zip(numbers[::-1], labels.rsplit("\n", 4)[-2:0:-1], strict=False):
        if _SUMMARY.fullmatch(folded(label)) and labels.count(f"\n{label}\n") == 1:
            raise SymselError(f"{unit} {number}, {label!r}, sums up the rows above: delete it")
    return Table(header, {j: "".join(parts.pop(j)) for j in chosen}, numbers, unit, blank)


def _checked(
    body: Iterable[Row], header: list[str], unit: str, numbers: array[int], blank: set[int]
) -> Iterator[list[str]]:
    """Yield the rows, each as wide as the header, and note their ``numbers`` and the ``blank``."""
    width, waiting = len(header), deque[int]()
    named = max((j for j, name in enumerate(header, 1) if name), default=0)
    for number, cells in body:
        # Most rows are settled by this one quick test.
        if len(cells) != width or not cells[0][-1:].isdigit() or cells[0][0] == "#":
            if is_no_row(cells):
                if max(len(cells), 1) >= named and (numbers or not is_filled(cells)):
                    waiting.append(number)  # a blank row counts only if data follow it
                continue
            if _is_remark(cells, named):
                continue
            if len(cells) < named or is_filled(cells[width:]):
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


def _is_remark(cells: Sequence[str], width: int) -> bool:
    """Say whether a row starts with a ``#`` that is no part of a cell such as ``#1``."""
    return cells[0].startswith("#") and (len(cells) < width or bool(HASH.match(cells[0])))
