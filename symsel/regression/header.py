"""Which of the first rows of a file is its header."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from symsel.errors import SymselError
from symsel.regression.column import POINT, is_value, marks
from symsel.regression.names import folded, matches

MAX_TOP = 200  # the rows among which the header is sought

HASH = re.compile(r"#\s+")  # what starts a remark, and the header that NumPy writes

_GLANCE = 20  # so many rows, and so many cells of each, show what the data look like
_UNNAMED = re.compile(r"Unnamed: \d+")  # what pandas calls a column with an empty header
_RULE = re.compile(r"\s*(?::?[-=]{2}[-=+:\s]*|```\w*|\x1a)?")  # \x1a ends a DOS file

type Row = tuple[int, list[str]]  # its number in the file, and its cells


@dataclass(frozen=True, order=True)
class Header:
    """A row that may be the header. Its fields rank it: the greatest is the likeliest."""

    held: int  # how many of the names asked for are in it
    unlike_data: bool
    fits: bool  # it has as many cells as the data
    full: bool  # it names most of the columns, as a title padded with empty cells does not
    above_data: bool
    names: list[str] = field(compare=False)
    index: int = field(compare=False)  # among the rows
    number: int = field(compare=False)  # in the file


def find_header(top: Sequence[Row], asked: Sequence[str]) -> Header:
    """Return the first row that holds the names ``asked`` for and has as many cells as the data.

    >>> top = [(1, ["Yields", ""]), (2, ["x", "y"]), (3, ["1", "2.5"])]
    >>> find_header(top, []).names
    ['x', 'y']
    """
    if not (data := data_rows(top)):
        raise SymselError("the table is empty")
    width = Counter(map(len, reversed(data))).most_common(1)[0][0]
    columns = list(zip(*(cells for cells in data if len(cells) == width), strict=True))
    used = [j for j, cells in enumerate(columns) if is_filled(cells)]
    numeric = [j for j in glance(used, 5 * _GLANCE) if _is_numeric(columns[j])]

    def like_data(cells: Sequence[str]) -> bool:
        under = [cells[j] for j in numeric if is_filled(cells[j : j + 1])]
        return len(cells) >= width - 1 and all(map(is_value, under))

    words = {folded(name) for name in asked if not marks(name)}
    rows = [(k, *row) for k, row in enumerate(top) if not is_no_row(row[1])]
    found = []
    for (k, number, cells), (*_, below) in pairwise([*rows, (0, 0, [])]):
        names = _names(cells, asked)
        held = len(words.intersection(map(folded, names)))
        unlike = not (like_data(cells) and any(map(is_value, cells))) or _is_numbered(names, asked)
        fits = max(used, default=0) < len(cells) and not is_filled(cells[width:])
        full = 2 * sum(j == 0 or is_filled(cells[j : j + 1]) for j in used) > len(used)
        found.append(Header(held, unlike, fits, full, like_data(below), names, k, number))
        if fits and full and not unlike and like_data(below):
            break  # the data have begun
    return max(found)


def data_rows(top: Sequence[Row]) -> list[list[str]]:
    """Return the last few rows of ``top`` that hold numbers, or failing that its very last."""
    rows = [cells for _, cells in top if not is_no_row(cells)]
    return [cells for cells in rows[-_GLANCE:] if any(map(is_value, cells))] or rows[-1:]


def glance[T](items: Sequence[T], most: int = _GLANCE) -> Sequence[T]:
    """Return a few items from all along a sequence."""
    return items[:: 1 + len(items) // most]


def heading(cell: object) -> str:
    """Return the name that a header's cell gives, or an empty string."""
    name = str(cell).strip()
    name = name.replace(POINT, ".") if POINT in name and marks(name) else name
    return "" if _UNNAMED.fullmatch(name) else " ".join(name.splitlines())


def is_filled(cells: Sequence[str]) -> bool:
    """Say whether any of ``cells`` holds more than spaces."""
    return any(map(str.strip, cells))


def is_no_row(cells: Sequence[str]) -> bool:
    """Say whether ``cells`` are blank, or a rule such as ``---|---``."""
    return all(map(_RULE.fullmatch, cells))


def _names(cells: Sequence[str], asked: Sequence[str]) -> list[str]:
    first, *others = map(heading, cells)
    if (sign := HASH.match(first)) and not matches(first, asked):
        first = first[sign.end() :]
    return [first, *others]


def _is_numeric(cells: Sequence[str]) -> bool:
    return 2 * sum(map(is_value, cells)) >= sum(bool(cell.strip()) for cell in cells) > 0


def _is_numbered(names: Sequence[str], asked: Sequence[str]) -> bool:
    """Say whether the numbers in a header are names, such as years or pandas's 0, 1, 2."""
    numbers = [name for name in names if marks(name)]
    if len(numbers) < len(names) and any(matches(name, names) for name in asked):
        return True
    whole = len(numbers) > 1 and all(name.isdecimal() and len(name) < 9 for name in numbers)
    return whole and all(int(b) - int(a) == 1 for a, b in pairwise(numbers))
