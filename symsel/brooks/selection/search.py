"""Branch and bound: floats steer, within a proven margin, and rationals have the last word."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import localcontext
from itertools import chain
from typing import NamedTuple

import numpy as np
from flint import fmpq

from symsel.algebra.numbers import exact
from symsel.brooks.selection.costs import CostFunction, Costs, Prices
from symsel.brooks.selection.goals import EachSize, Goal, Priced, Prospects, Tabled
from symsel.brooks.selection.leaders import Leaders
from symsel.brooks.selection.losses import Loss, Subset
from symsel.brooks.selection.tree import Nodes
from symsel.progress import progress

BATCH = 1 << 18  # matrix entries that are worked on at once
HELD = 1 << 22  # matrix entries that may wait, before the search goes only downward
BEAM = 16  # subsets of each size in the backward elimination that gives the first leaders


class Found(NamedTuple):
    """If time ran out, ``gap`` bounds how far a best total found can be above the true best."""

    subsets: list[Subset]
    gap: fmpq | None = None


def search(
    loss: Loss, costs: Costs | None, forced: Subset, wanted: int, seconds: float
) -> Found | None:
    """Return the ``wanted`` subsets of least total or, with no costs, the best of each size.

    Return None if M is singular, for then there is no H to search with.
    """
    if len(forced) == loss.r:
        return Found([forced])
    deadline = time.monotonic() + seconds
    if not (basis := loss.basis):
        return None
    start, unit = basis.start(costs.largest() if costs else fmpq(0))
    goal = _goal(costs, loss.r, forced, wanted, unit)
    leaders = Leaders(goal, loss, costs, basis.margin, deadline)
    shown = progress(f"searching, {seconds:.0f} s at most", max(seconds, 1))
    with localcontext(basis.context), shown as step:
        first = Nodes.first(start, [loss.terms[k] for k in basis.rows], forced, basis.margin)
        pool, then = Pool(first), time.monotonic()
        _eliminate_backward(first, leaders)
        try:
            while pool:
                leaders.check_time()
                pool.replace(list(_children(pool.next(), leaders)))
                before, then = then, time.monotonic()
                step(then - before)
            return Found([kept for k in range(goal.classes) for kept in leaders.best(k)])
        except TimeoutError:
            gap = exact(leaders.stop(map(_prospects, pool))) * unit
            return Found([kept for held in leaders.held for kept in held], gap)


def _goal(costs: Costs | None, r: int, forced: Subset, wanted: int, unit: fmpq) -> Goal:
    match costs:
        case None:
            return EachSize(r, unit)
        case Prices(each):
            return Priced(wanted, each, unit)
        case CostFunction():
            open = [i for i in range(r) if i not in forced]
            return Tabled(wanted, costs.table, open, r, unit)


class Pool:
    """The nodes that wait, by layout. Going down as soon as a batch is full keeps memory flat."""

    def __init__(self, first: Nodes) -> None:
        self.batch = min(BATCH, HELD // first.layout.p)
        self.waiting: dict[tuple[int, int], list[Nodes]] = defaultdict(list)
        self.entries = Counter[tuple[int, int]]()
        self.current: list[Nodes] = []
        self.replace([first])

    def __bool__(self) -> bool:
        return bool(self.waiting)

    def __iter__(self) -> Iterator[Nodes]:
        return chain(self.current, *self.waiting.values())

    def next(self) -> Nodes:
        """Return the deepest full batch. With none full, go across, so that batches fill."""
        least = 0 if self.entries.total() > HELD else self.batch // 2
        key = min((k for k in self.waiting if self.entries[k] > least), default=max(self.waiting))
        queue, parts, size = self.waiting[key], list[Nodes](), 0
        while queue and (not parts or size + queue[-1].backward.size <= self.batch):
            parts.append(queue.pop())
            size += parts[-1].backward.size
            if size > self.batch // 2:
                break
        self.entries[key] -= size
        if not queue:
            del self.waiting[key], self.entries[key]
        self.current = [Nodes.joined(parts)]
        return self.current[0]

    def replace(self, children: list[Nodes]) -> None:
        """Put its children in the place of the current batch."""
        self.current = []
        for nodes in children:
            key = nodes.layout.p, nodes.layout.f
            self.waiting[key].append(nodes)
            self.entries[key] += nodes.backward.size


def _prospects(nodes: Nodes) -> Prospects:
    return Prospects(
        nodes.kept, nodes.open, nodes.loss, nodes.rises(), nodes.shares(), [nodes.bare]
    )


def _children(nodes: Nodes, leaders: Leaders) -> Iterator[Nodes]:
    """Settle one variable of each node both ways, and yield the children that may still matter."""
    now, each = _prospects(nodes), np.arange(len(nodes))
    bare, gains = nodes.bare, nodes.gains()
    j = (now.rises + gains).argmax(axis=1)  # the variable that matters most
    rise, share, fewer = now.rises[each, j], now.shares[each, j], now.kept.copy()
    fewer[each, now.open[each, j]] = False
    leaders.offer(fewer, now.loss + rise)
    if nodes.layout.p == 1:
        return
    others = each[:, None] * nodes.layout.p + nodes.layout.others[j]
    open, rises, shares = now.open.take(others), now.rises.take(others), now.shares.take(others)
    floors = [bare - gains[each, j]]
    if nodes.layout.degree == 1:
        floors.append(bare - nodes.joint_gains(j).max(axis=1))
    if len(which := leaders.alive(Prospects(now.kept, open, now.loss, rises, shares, floors))):
        yield nodes.keeping(which, j[which])
    rises = np.maximum(rises, rise[:, None]) - share[:, None]
    floors = [bare, bare - gains.take(others).max(axis=1)]
    if len(which := leaders.alive(Prospects(fewer, open, now.loss + share, rises, shares, floors))):
        yield nodes.dropping(which, j[which])


def _eliminate_backward(nodes: Nodes, leaders: Leaders) -> None:
    """Find good subsets of every size at once, so that the bounds have something to beat."""
    leaders.note(nodes.kept, nodes.loss)
    for p in range(nodes.layout.p, 0, -1):
        losses = (nodes.loss[:, None] + nodes.rises()).ravel()
        kept = nodes.kept.repeat(p, axis=0)
        kept[np.arange(len(kept)), nodes.open.ravel()] = False
        width = max(1, min(BEAM, BATCH // 2 // nodes.layout.size**2))
        ranked = np.argsort(losses + leaders.goal.costs(kept))[: 4 * width]
        best = np.array(list({kept[k].tobytes(): k for k in ranked}.values())[:width])
        leaders.note(kept[best], losses[best])
        if p > 1:
            nodes = nodes.dropping(best // p, best % p)
