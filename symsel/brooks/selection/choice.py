"""The subsets worth listing under one criterion, in their exact order."""

import time
from dataclasses import dataclass
from functools import cmp_to_key, partial
from itertools import combinations

from flint import fmpq

from symsel.brooks.selection.costs import Costs, Prices
from symsel.brooks.selection.losses import Loss, Subset
from symsel.errors import TooLarge
from symsel.progress import progress
lazy from symsel.brooks.selection.search import search

ALL_LISTED = 6  # up to this many variables, every subset is listed
MAX_SINGULAR = 10  # open variables when M is singular, so that every subset is tried


@dataclass(frozen=True)
class Choice:
    """``subsets`` are best first. ``gap`` is None, unless the search ran out of time."""

    subsets: list[Subset]
    gap: fmpq | None = None

    def each_size(self) -> dict[int, Subset]:
        return dict(sorted({len(kept): kept for kept in reversed(self.subsets)}.items()))


@dataclass(frozen=True)
class Problem:
    """What every criterion shares. ``deadline`` is on the monotonic clock."""

    r: int
    costs: Costs | None
    forced: Subset
    deadline: float

    def cost(self, kept: Subset) -> fmpq:
        return self.costs(kept) if self.costs else fmpq(0)

    def compare(self, loss: Loss, a: Subset, b: Subset) -> int:
        """Return the sign of a's total less b's, with no large solve where bounds settle it."""
        extra = self.cost(a) - self.cost(b)
        (low, high), (least, most) = loss.bracket(a), loss.bracket(b)
        if high + extra < least or low + extra > most:
            return 1 if low + extra > most else -1
        return (loss(a) + extra > loss(b)) - (loss(a) + extra < loss(b))

    def solve(self, loss: Loss, wanted: int) -> Choice:
        """Return the ``wanted`` best subsets or, with no costs, the best of each size."""
        if self.r <= ALL_LISTED:
            return Choice(self._ranked(loss, self._every()))
        if found := search(loss, self.costs, self.forced, wanted, self.deadline - time.monotonic()):
            return Choice(self._ranked(loss, found.subsets), found.gap)
        if self.r - len(self.forced) > MAX_SINGULAR:
            raise TooLarge(
                "under this law some variables or terms are exact combinations of others, which "
                f"limits the choice to {MAX_SINGULAR} variables that are not forced: leave one of "
                "them out with --use"
            )
        every = Choice(self._ranked(loss, self._every()))
        chosen = every.subsets[:wanted] if self.costs else list(every.each_size().values())
        return Choice(self._ranked(loss, chosen))

    def ties(self, loss: Loss, choice: Choice, most: int) -> list[Subset]:
        """Return up to ``most`` other subsets whose total is exactly that of the best."""
        best, *others = choice.subsets
        if not self.costs and self.r > ALL_LISTED and len(best) < self.r:
            free = Problem(self.r, Prices([fmpq(0)] * self.r), self.forced, self.deadline + 1)
            others = [kept for kept in free.solve(loss, most + 1).subsets if kept != best]
        return [kept for kept in others if not self.compare(loss, kept, best)][:most]

    def _every(self) -> list[Subset]:
        open = [i for i in range(self.r) if i not in self.forced]
        extras = (extra for k in range(len(open) + 1) for extra in combinations(open, k))
        return [tuple(sorted(self.forced + extra)) for extra in extras]

    def _ranked(self, loss: Loss, subsets: list[Subset]) -> list[Subset]:
        with progress("ranking", len(subsets)) as advance:
            for kept in subsets:
                loss.bracket(kept)  # the slow part, which is remembered
                advance(1)
        in_a_tie = sorted(subsets, key=lambda kept: (len(kept), kept))
        return sorted(in_a_tie, key=cmp_to_key(partial(self.compare, loss)))
