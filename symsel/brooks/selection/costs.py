"""The cost c_I of observing a subset, and the choice that each common cost leads to."""

from array import array
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from flint import fmpq

from symsel.algebra.numbers import exact
from symsel.brooks.selection.losses import Subset
from symsel.errors import SymselError, TooLarge
from symsel.progress import progress
from symsel.regression.names import find

MAX_OPEN = 22  # variables that are not forced, when the cost is a function


@dataclass(frozen=True)
class Prices:
    """A cost for each variable, so that c_I is their sum."""

    each: Sequence[fmpq]

    def __call__(self, kept: Subset) -> fmpq:
        return sum((self.each[i] for i in kept), fmpq(0))

    def largest(self) -> fmpq:
        return sum(self.each, fmpq(0))


@dataclass(frozen=True)
class CostFunction:
    """Any c_I, as a user's function of the set of kept names."""

    function: Callable[[frozenset[str]], Any]
    names: Sequence[str]
    forced: Subset

    def __call__(self, kept: Subset) -> fmpq:
        return self._exact(frozenset(self.names[i] for i in kept))

    def largest(self) -> fmpq:
        """Return a bound on the difference of two costs, not so small that floats lose it."""
        return exact(2 * max(map(abs, self.table)) + 1e-100)

    def _exact(self, names: frozenset[str]) -> fmpq:
        return exact(self.function(names), f"the cost of {{{', '.join(sorted(names))}}}")

    @cached_property
    def table(self) -> array[float]:
        """Every subset's cost, to a float's precision: the k-th open variable is bit k.

        Nothing is assumed of the function, so any subset left unasked might have been the best.
        """
        open = [name for i, name in enumerate(self.names) if i not in self.forced]
        half = len(open) // 2
        lows = _unions(frozenset(self.names[i] for i in self.forced), open[:half])
        highs, table = _unions(frozenset(), open[half:]), array("d")
        with progress("costing", len(highs)) as advance:
            for high in highs:
                table.extend([self._float(low | high) for low in lows])
                advance(1)
        return table

    def _float(self, names: frozenset[str]) -> float:
        value = self.function(names)
        if isinstance(value, int | float) and abs(value) < 1e100:
            return float(value)
        if abs(number := self._exact(names)) >= fmpq(10) ** 100:
            raise TooLarge("a cost that a function gives is past the limit of 1e100")
        return float(number)


type Costs = Prices | CostFunction


def _unions(base: frozenset[str], names: Sequence[str]) -> list[frozenset[str]]:
    sets = [base]
    for name in names:
        sets += [other | {name} for other in sets]
    return sets


def read_costs(costs: Any, names: Sequence[str], forced: Subset, other: Any = None) -> Costs | None:
    """Return what a user means by a number, a dict or a function. ``other`` fills a dict's gaps.

    >>> read_costs({"a": "0.5"}, ["A", "B"], (), other=2)((0, 1))
    5/2
    """
    if costs is None:
        return None if other is None else read_costs(other, names, forced)
    if hasattr(costs, "items"):
        return Prices(_by_name(costs, names, other))
    if other is not None:
        raise SymselError("cost fills the gaps in a dict of costs, and these costs have none")
    if callable(costs) and not getattr(costs, "is_Atom", False):
        if len(names) - len(forced) > MAX_OPEN:
            raise TooLarge(
                f"a cost function is asked about every subset, which limits it to {MAX_OPEN} "
                "variables that are not forced; a dict of costs has no such limit"
            )
        return CostFunction(costs, names, forced)
    return Prices([_price(costs, "the cost")] * len(names))


def _by_name(costs: Mapping[Any, Any], names: Sequence[str], other: Any) -> list[fmpq]:
    given: dict[str, fmpq] = {}
    for typed, value in costs.items():
        if (name := find(typed, names, "variable")) in given:
            raise SymselError(f"the cost of {name} is given twice")
        given[name] = _price(value, f"the cost of {name}")
    rest = _price(0 if other is None else other, "the cost")
    return [given.get(name, rest) for name in names]


def _price(value: Any, what: str) -> fmpq:
    if (price := exact(value, what)) < 0:
        raise SymselError(f"{what} must not be negative, and it is {str(value)[:60]}")
    return price


def cost_ranges(losses: Mapping[int, fmpq]) -> dict[int, tuple[fmpq, fmpq | None]]:
    """Return, for each size that can be best, the range of a common cost c ≥ 0 where it is.

    These are the slopes of the lower convex hull of the least ``losses``. None is no upper end.

    >>> cost_ranges({0: fmpq(10), 1: fmpq(9), 2: fmpq(2), 3: fmpq(0)})
    {0: (4, None), 2: (2, 4), 3: (0, 2)}
    """

    def saving(small: int, large: int) -> fmpq:
        return (losses[small] - losses[large]) / (large - small)

    hull: list[int] = []
    for size in sorted(losses):
        while len(hull) > 1 and saving(hull[-2], hull[-1]) < saving(hull[-1], size):
            hull.pop()
        hull.append(size)
    ends = [saving(*pair) for pair in pairwise(hull)]
    ranges = zip(hull, [*ends, fmpq(0)], [None, *ends], strict=True)
    return {size: (max(low, fmpq(0)), high) for size, low, high in ranges if not high or high > 0}
