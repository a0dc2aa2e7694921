"""What a search looks for: the best subset of each size, or the best few with their costs.

A goal sorts subsets into *classes*, says how many of each class it wants, and bounds from below
what a node can still offer to each. Exact ties go to the smaller subset, then to the earlier
columns.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from flint import fmpq

from symsel.brooks.selection.basis import Array
from symsel.brooks.selection.losses import Subset


@dataclass(frozen=True, slots=True)
class Prospects:
    """Nodes without their matrices. Dropping D ⊂ open gives a loss of at least

    max(loss + max_D rises, loss + Σ_D shares),

    and at least ``floors[k]`` when just k open variables are kept, for the first few k.
    """

    kept: Array
    open: Array
    loss: Array
    rises: Array
    shares: Array
    floors: Sequence[Array]

    def sizes(self) -> Array:
        """Return the size of a subset for 1, 2, … dropped variables."""
        return np.asarray(self.kept.sum(axis=1)[:, None] - np.arange(1, self.open.shape[1] + 1))

    def fixed(self) -> Array:
        """Mark the variables that each node keeps for good."""
        fixed = self.kept.copy()
        fixed[np.arange(len(fixed))[:, None], self.open] = False
        return fixed

    def least_losses(self) -> Array:
        """Return the bound on the loss for 1, 2, … dropped variables."""
        added = np.maximum(np.sort(self.rises), np.sort(self.shares).cumsum(axis=1))
        least = self.loss[:, None] + added
        for column, floor in zip(least.T[::-1], self.floors, strict=False):
            np.maximum(column, floor, out=column)
        return np.asarray(least)


class Goal(ABC):
    """Costs here are floats, in the ``unit`` of the losses, and never negative."""

    unit: fmpq
    classes = 1
    wanted = 1
    slack = 1e-200  # an absolute error in a total: more than underflow can cause

    def classify(self, kept: Array) -> Array:
        return np.zeros(len(kept), int)

    @abstractmethod
    def costs(self, kept: Array) -> Array:
        """Return the cost of each subset."""

    @abstractmethod
    def bounds(self, nodes: Prospects) -> tuple[Array, Array]:
        """Return, in a row for each node, lower bounds on the total and the class of each."""

    @abstractmethod
    def ideals(
        self, fixed: list[int], shares: dict[int, fmpq]
    ) -> Iterator[tuple[int, Subset, fmpq]]:
        """Yield, exactly, each class's best in a node, were the rise in loss just Σ_D ``shares``.

        Each comes with that rise plus its cost. With no exact bound to give, yield nothing.
        """


class EachSize(Goal):
    """The least loss for each number of variables."""

    def __init__(self, r: int, unit: fmpq) -> None:
        self.classes, self.unit = r + 1, unit

    def classify(self, kept: Array) -> Array:
        return np.asarray(kept.sum(axis=1))

    def costs(self, kept: Array) -> Array:
        return np.zeros(len(kept))

    def bounds(self, nodes: Prospects) -> tuple[Array, Array]:
        return nodes.least_losses(), nodes.sizes()

    def ideals(
        self, fixed: list[int], shares: dict[int, fmpq]
    ) -> Iterator[tuple[int, Subset, fmpq]]:
        ranked = sorted(shares, key=lambda i: (-shares[i], i))
        for k in range(len(ranked)):
            rise = sum((shares[i] for i in ranked[k:]), fmpq(0))
            yield len(fixed) + k, tuple(sorted(fixed + ranked[:k])), rise


class Priced(Goal):
    """The ``wanted`` least totals, when each variable has a price of its own."""

    def __init__(self, wanted: int, prices: Sequence[fmpq], unit: fmpq) -> None:
        self.wanted, self.exact, self.unit = wanted, prices, unit
        self.prices = np.array([float(price / unit) for price in prices])

    def costs(self, kept: Array) -> Array:
        return np.asarray(kept @ self.prices)

    def bounds(self, nodes: Prospects) -> tuple[Array, Array]:
        prices, each = self.prices[nodes.open], np.arange(len(nodes.open))[:, None]
        # For 1, 2, … dropped variables: the cheapest are kept; or those that save the most.
        by_count = nodes.least_losses() + _sums_before(np.sort(prices))[:, ::-1]
        order = np.argsort(prices - nodes.shares)
        dropped = nodes.shares[each, order[:, ::-1]].cumsum(axis=1)
        by_shares = nodes.loss[:, None] + dropped + _sums_before(prices[each, order])[:, ::-1]
        # If the k-th rise is the largest in D, then the variables above it are paid for.
        order = np.argsort(-nodes.rises)
        by_rises = (
            nodes.loss[:, None] + nodes.rises[each, order] + _sums_before(prices[each, order])
        )
        least = np.maximum(np.maximum(by_count, by_shares).min(axis=1), by_rises.min(axis=1))
        total = least + self.costs(nodes.fixed())
        return total[:, None], np.zeros_like(each)

    def ideals(
        self, fixed: list[int], shares: dict[int, fmpq]
    ) -> Iterator[tuple[int, Subset, fmpq]]:
        kept = fixed + [i for i, share in shares.items() if share > self.exact[i]]
        paid = [self.exact[i] for i in kept] + [shares[i] for i in shares if i not in kept]
        yield 0, tuple(sorted(kept)), sum(paid, fmpq(0))


class Tabled(Goal):
    """The ``wanted`` least totals, for any costs. Bit k of a place in ``costs`` is ``open[k]``."""

    def __init__(
        self, wanted: int, costs: Sequence[float], open: Sequence[int], r: int, unit: fmpq
    ) -> None:
        table = np.array(costs) * float(1 / unit)
        rebate = min(0.0, table.min())
        table -= rebate
        self.slack -= 1e-15 * rebate
        self.wanted, self.table, self.unit, self.bits = wanted, table, unit, np.zeros(r, int)
        self.bits[list(open)] = 1 << np.arange(len(open))
        self.within, self.around = table.copy(), table.copy()  # least over subsets; supersets
        self.by_size = np.full(r + 1, np.inf)
        sizes = r - len(open) + np.bitwise_count(np.arange(len(table))).astype(int)
        np.minimum.at(self.by_size, sizes, table)
        for k in range(len(open)):
            within, around = self.within.reshape(-1, 2, 1 << k), self.around.reshape(-1, 2, 1 << k)
            within[:, 1], around[:, 0] = within.min(axis=1), around.min(axis=1)

    def costs(self, kept: Array) -> Array:
        return np.asarray(self.table[kept @ self.bits])

    def bounds(self, nodes: Prospects) -> tuple[Array, Array]:
        # If the k-th rise is the largest in D, then the variables above it are kept.
        each, order = np.arange(len(nodes.open))[:, None], np.argsort(-nodes.rises)
        bits = self.bits[nodes.open[each, order]]
        least = (nodes.fixed() @ self.bits)[:, None] + bits.cumsum(axis=1) - bits
        most = (nodes.kept @ self.bits)[:, None] - bits
        costs = np.maximum(self.around[least], self.within[most])
        by_rises = nodes.loss + (nodes.rises[each, order] + costs).min(axis=1)
        costs = np.maximum(self.by_size[nodes.sizes()], self.around[least[:, :1]])
        total = np.maximum(by_rises, (nodes.least_losses() + costs).min(axis=1))
        return total[:, None], np.zeros_like(each)

    def ideals(
        self, fixed: list[int], shares: dict[int, fmpq]
    ) -> Iterator[tuple[int, Subset, fmpq]]:
        yield from ()


def _sums_before(values: Array) -> Array:
    sums = np.zeros_like(values)
    sums[:, 1:] = values[:, :-1].cumsum(axis=1)
    return sums
