"""The best subsets so far. Floats rank them where the margin allows, and rationals elsewhere."""

import math
import time
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from flint import fmpq

from symsel.brooks.selection.basis import Array
from symsel.brooks.selection.costs import Costs
from symsel.brooks.selection.goals import Goal, Prospects
from symsel.brooks.selection.losses import Loss, Subset

CROWD = 16  # close calls in each class that may wait for exact arithmetic

type Rank = tuple[fmpq, int, Subset]


class Leaders:
    """Holds, for each class of the goal, every subset met so far that may be among those wanted.

    A float total is within ``margin`` times itself, plus the goal's ``slack``, of the true one.
    So one above ``bar`` has surely lost, one below ``sure`` has surely won, and the rest are close.
    """

    def __init__(
        self, goal: Goal, loss: Loss, costs: Costs | None, margin: float, deadline: float
    ) -> None:
        self.goal, self.Q, self.costs = goal, loss, costs
        self.margin, self.deadline = margin, deadline
        self.held: list[dict[Subset, float]] = [{} for _ in range(goal.classes)]
        self.bar, self.sure = np.full(goal.classes, math.inf), np.full(goal.classes, math.inf)
        self.patience = CROWD * (loss.r + goal.wanted)

    def note(self, kept: Array, loss: Array) -> set[int]:
        """Consider some subsets, each a row of ``kept``, and return the classes that changed."""
        totals, classes = loss + self.goal.costs(kept), self.goal.classify(kept)
        hopeful = np.flatnonzero(totals <= self.bar[classes])
        for k in hopeful:
            self.held[classes[k]][tuple(np.flatnonzero(kept[k]).tolist())] = totals[k]
        for group in (changed := set(classes[hopeful].tolist())):
            self._trim(group)
        return changed

    def offer(self, kept: Array, loss: Array) -> None:
        """Consider some subsets, and settle any crowd of close calls."""
        for group in self.note(kept, loss):
            if len(self.held[group]) > self.goal.wanted + CROWD:
                self._settle(group)

    def alive(self, nodes: Prospects) -> Array:
        """Return the positions of the nodes that may hold a subset that is wanted."""
        bounds, classes = self.goal.bounds(nodes)
        hopeful = bounds <= self.bar[classes]
        alive = hopeful.any(axis=1)
        close = np.flatnonzero(alive & (bounds >= self.sure[classes]).all(axis=1))
        self.patience -= len(close)
        if self.patience < 0:  # a mass of ties, which floats would walk through one by one
            for k in close:
                groups = set(classes[k, hopeful[k]].tolist())
                alive[k] = self._may_win(nodes.kept[k], nodes.open[k].tolist(), groups)
        return np.flatnonzero(alive)

    def best(self, group: int) -> list[Subset]:
        """Return the wanted subsets of a class, in no order."""
        if len(self.held[group]) > self.goal.wanted:
            self._settle(group)
        return list(self.held[group])

    def stop(self, waiting: Iterable[Prospects]) -> float:
        """Give up, and return how far the best of any class may be from the true best."""
        self.deadline, floor = math.inf, np.full(self.goal.classes, math.inf)
        for nodes in waiting:
            bounds, classes = self.goal.bounds(nodes)
            np.minimum.at(floor, classes.ravel(), bounds.ravel())
        gap = 0.0
        for group, held in enumerate(self.held):
            if ranked := sorted(held, key=held.__getitem__):
                top = held[ranked[0]]
                gap = max(gap, top + self._doubt(top) - min(top, floor[group]))
                self.held[group] = {kept: held[kept] for kept in ranked[: self.goal.wanted]}
        return float(gap)

    def check_time(self) -> None:
        if time.monotonic() > self.deadline:
            raise TimeoutError

    def _doubt(self, total: float) -> float:
        return 3 * (self.margin * total + self.goal.slack)

    def _trim(self, group: int) -> None:
        held = self.held[group]
        if len(held) >= self.goal.wanted:
            last = sorted(held.values())[self.goal.wanted - 1]
            self.sure[group], self.bar[group] = last - self._doubt(last), last + self._doubt(last)
            self.held[group] = {kept: x for kept, x in held.items() if x <= self.bar[group]}

    def _rank(self, kept: Subset) -> Rank:
        self.check_time()
        return self.Q(kept) + (self.costs(kept) if self.costs else 0), len(kept), kept

    def _settle(self, group: int) -> Rank:
        """Cut a class down to those wanted, exactly, and return the rank of the last."""
        ranks = sorted(map(self._rank, self.held[group]))[: self.goal.wanted]
        self.held[group] = {kept: self.held[group][kept] for _, _, kept in ranks}
        return ranks[-1]

    def _may_win(self, mask: Array, open: list[int], groups: set[int]) -> bool:
        """Bound a node exactly. Its ideal subsets are tried first: in a tie, they win it."""
        kept = tuple(np.flatnonzero(mask).tolist())
        fixed, shares = [i for i in kept if i not in open], {i: self._shares[i] for i in open}
        verdicts = []
        for group, ideal, rise in self.goal.ideals(fixed, shares):
            if group in groups:
                self.held[group][ideal] = float(self._rank(ideal)[0] / self.goal.unit)
                verdicts.append((self.Q(kept) + rise, len(ideal), ideal) < self._settle(group))
        return any(verdicts) or not verdicts

    @cached_property
    def _shares(self) -> list[fmpq]:
        """What dropping each variable adds at least, whatever else is dropped."""
        every = range(self.Q.r)
        if not self.Q.is_additive():
            return [fmpq(0) for _ in every]
        return [self.Q(tuple(k for k in every if k != i)) for i in every]
