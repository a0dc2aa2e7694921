"""A column of cells as exact numbers: whole numerators over one denominator.

The cells come as one string, a line to each. Every step is then a single pass in C over the whole
column, which is several times as fast as reading the cells one by one.
"""

import math
import re
from array import array
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, product

from flint import fmpq

from symsel.algebra.numbers import exact
from symsel.errors import SymselError, TooLarge

MAX_WIDTH = 4_000  # digits of a column's numbers, written out with their decimal points in line
MAX_COLUMN = 500_000_000  # that width times the rows

# A cell that held a number and no text is written with these, so it means the same in any country.
POINT, BAR = "·", "⁄"

_MISSING = {""} | {
    "".join(letters)
    for word in ("na", "nan", "-nan", "n/a", ".")
    for letters in product(*zip(word, word.upper(), strict=True))
}
_GAPS = " \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}'’"  # as in 1 234 and 1'234


def _number(mark: str, thousands: str) -> str:
    point = f"[{mark}{POINT}]"
    plain = rf"(?:[0-9]++{point}?+[0-9]*+|{point}[0-9]++)(?:[eE][+-]?+[0-9]++)?+"
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{thousands}{_GAPS}][0-9]{{3}})++(?:{point}[0-9]*+)?+"
    return rf"[+-]?+(?:{plain}|{grouped}|[0-9]++{BAR}[1-9][0-9]*+)"


_THOUSANDS = {".": ",", ",": "."}
_CELLS = {mark: re.compile(f"(?:{_number(mark, other)}\n)*+") for mark, other in _THOUSANDS.items()}
_INFINITY = re.compile(r"[+-]?(?:inf|infinity|oo|∞)", re.IGNORECASE)


class TextColumn(SymselError):
    """A column of words, and not one of numbers with a slip in it."""


@dataclass(frozen=True, repr=False)
class Column:
    """The numbers ``numerators / denominator``. The rows in ``missing`` hold a 0."""

    name: str
    numerators: Sequence[int]
    denominator: int
    missing: Set[int] = frozenset()

    def __repr__(self) -> str:
        return f"<Column {self.name!r} of {len(self.numerators)} rows>"

    def values(self) -> list[fmpq]:
        """Return the exact numbers."""
        return [fmpq(k, self.denominator) for k in self.numerators]

    @cached_property
    def bits(self) -> int:
        """The length of the longest numerator."""
        return max(max(self.numerators), -min(self.numerators)).bit_length()

    def is_constant(self) -> bool:
        """Say whether the cells that are not missing all hold one number."""
        numbers = (k for row, k in enumerate(self.numerators) if row not in self.missing)
        first = next(numbers, 0)
        return all(k == first for k in numbers)

    def only(self, kept: Sequence[bool]) -> Column:
        """Return the rows that ``kept`` marks, of which none may be missing."""
        return _lowest(self.name, list(compress(self.numerators, kept)), self.denominator)


def marks(cell: str) -> set[str]:
    """Return the decimal marks with which ``cell`` is a number.

    >>> marks("24,7"), sorted(marks("1,234")), marks("kg")
    ({','}, [',', '.'], set())
    """
    line = cell.strip().replace("−", "-") + "\n"
    return {mark for mark, pattern in _CELLS.items() if pattern.fullmatch(line)}


def is_value(cell: str) -> bool:
    """Say whether ``cell`` is a number, or says that one is missing."""
    return bool(cell.strip()) and (cell.strip() in _MISSING or bool(marks(cell)))


def parse(
    name: str, text: str, place: Callable[[int], str], decimal: str | None, *, commas: bool = False
) -> Column:
    """Return the column whose cells are the lines of ``text``.

    ``place`` names a row for an error. With ``commas``, the table shows signs of decimal commas,
    and so 1.234 is as doubtful as 1,234 always is.

    >>> parse("x", ".5\\n2.47E+01\\n1,200.25\\n", str, None).values()
    [1/2, 247/10, 4801/4]
    """

    def cell_at(position: int) -> str:
        start, row = text.rfind("\n", 0, position) + 1, text.count("\n", 0, position)
        cell = text[start : text.index("\n", position)][:60]
        cell = cell.replace(BAR, "/").replace(POINT, ".")
        return f"{place(row)}, column {name!r}: {cell!r}"

    mark, missing = decimal or ".", set[int]()
    if not _CELLS[mark].fullmatch(text):
        cells = list(map(str.strip, text.replace("−", "-").split("\n")[:-1]))
        missing = set(compress(range(len(cells)), map(_MISSING.__contains__, cells)))
        for row in missing:
            cells[row] = "0"
        text = "\n".join(cells) + "\n"
        ends = {mark: _numbers_end(text, mark) for mark in decimal or ".,"}
        mark = max(ends, key=ends.__getitem__)
        if ends[mark] < len(text):
            present = {cell for row, cell in enumerate(cells) if row not in missing}
            raise _fault(cell_at(ends[mark]), text[ends[mark] :].partition("\n")[0], present)
    doubt = max(text.find(","), text.find(".") if commas else -1)
    if not decimal and doubt >= 0 and _CELLS[_THOUSANDS[mark]].fullmatch(text):
        raise SymselError(
            f"{cell_at(doubt)} may have a decimal mark or a thousands mark: "
            "settle it with --decimal , or --decimal ."
        )
    plain = text
    for sign in _THOUSANDS[mark] + _GAPS:
        plain = plain.replace(sign, "")
    plain = plain.replace(mark, ".").replace(POINT, ".").lower()
    try:
        return _lowest(name, *(_fractions if BAR in plain else _decimals)(plain), missing)
    except ValueError:  # past our own limits, or past Python's on the digits of an int
        longest = max(text.split("\n")[:-1], key=_extent)
        raise TooLarge(
            f"{cell_at(f'\n{text}'.index(f'\n{longest}\n'))} takes the column past the limit of "
            f"{_widest(text.count('\n')):,} digits; round or rescale it"
        ) from None


def _numbers_end(text: str, mark: str) -> int:
    """Return the position of the first cell that is no number with this decimal mark."""
    numbers = _CELLS[mark].match(text)
    return numbers.end() if numbers else 0


def _fault(where: str, cell: str, cells: Set[str]) -> SymselError:
    """Say what is wrong with ``cell``. Its column is text if it has more words than numbers."""
    if _INFINITY.fullmatch(cell):
        return SymselError(f"{where} is not a finite number")
    if marks(cell):
        return SymselError(f"{where} does not have the column's decimal mark (see --decimal)")
    some = sorted(cells)[:: 1 + len(cells) // 1000]
    if 2 * sum(bool(marks(other)) for other in some) < len(some):
        return TextColumn(f"{where} is text, where numbers are needed")
    return SymselError(f"{where} is not a number; if it stands for a missing one, write NA")


def _decimals(text: str) -> tuple[list[int], int]:
    """Return the numerators and the denominator of cells such as ``-1.25`` and ``3e-5``."""
    digits = text.replace(".", "").split()
    places = [len(cell.partition(".")[2]) for cell in text.split()]
    for row in [row for row, cell in enumerate(digits) if "e" in cell] if "e" in text else ():
        digits[row], _, exponent = digits[row].partition("e")
        places[row] = max(0, places[row] - len("e" + exponent)) - int(exponent)
    distinct = set(places)
    most, widest = max(0, *distinct), _widest(len(digits))
    if most > widest or most - min(distinct) + max(map(len, digits)) > widest:
        raise ValueError
    shifts = {k: 10 ** (most - k) for k in distinct}
    return [int(cell) * shifts[k] for cell, k in zip(digits, places, strict=True)], 10**most


def _fractions(text: str) -> tuple[list[int], int]:
    """Return the numerators and the denominator of cells of which some are fractions."""
    values, denominator = [exact(cell) for cell in text.replace(BAR, "/").split()], 1
    size = max(abs(value) for value in values).ceil().bit_length()
    for q in {int(value.q) for value in values}:
        denominator = math.lcm(denominator, q)
        if (size + denominator.bit_length()) * math.log10(2) > _widest(len(values)):
            raise ValueError
    return [int((value * denominator).p) for value in values], denominator


def _widest(rows: int) -> int:
    return min(MAX_WIDTH, MAX_COLUMN // rows)


def _extent(cell: str) -> float:
    """Return about how many digits ``cell`` has when its exponent is written out as zeros."""
    return len(cell) + abs(float(cell.lower().partition("e")[2] or 0))


def _lowest(
    name: str, numerators: list[int], denominator: int, missing: Set[int] = frozenset()
) -> Column:
    """Return a column in lowest terms, packed into machine words if its numerators fit."""
    common = math.gcd(denominator, *numerators[:50])  # a few nearly always bring it down to 1
    if common > 1 and (common := math.gcd(common, *numerators)) > 1:
        numerators, denominator = [k // common for k in numerators], denominator // common
    try:
        return Column(name, array("q", numerators), denominator, missing)
    except OverflowError:
        return Column(name, numerators, denominator, missing)
