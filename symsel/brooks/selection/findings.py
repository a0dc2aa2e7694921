"""What a choice comes to, in the user's names and in SymPy's numbers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from flint import fmpq
lazy from sympy import Expr, Rational, oo

from symsel.algebra.numbers import rational
from symsel.brooks.selection.choice import Choice, Problem
from symsel.brooks.selection.costs import cost_ranges
from symsel.brooks.selection.losses import Loss, Subset
from symsel.brooks.selection.setting import Setting
from symsel.errors import TooLarge
from symsel.progress import progress

FIGURES = ("exact", "paper", "approx")


@dataclass(frozen=True)
class Row:
    """A subset. Its three losses leave the cost out, and ``total`` is what it is ranked by."""

    keep: list[str]
    cost: Rational
    exact: Rational | None
    paper: Rational | None
    approx: Rational | None
    total: Rational


@dataclass(frozen=True)
class Step:
    """The best subset of a size is the one to choose iff ``low`` ≤ the common cost ≤ ``high``.

    Both are None when it never is.
    """

    size: int
    keep: list[str]
    low: Rational | None
    high: Expr | None


@dataclass(frozen=True)
class Difference:
    """Where the other figure would choose ``instead`` of ``keep``: at any cost given, or among the
    subsets of that size, or else for a common cost between ``low`` and ``high``."""

    keep: list[str]
    instead: list[str]
    low: Rational | None = None
    high: Rational | None = None


@dataclass(frozen=True)
class Comparison:
    """How ranking ``by`` the other figure would choose: approx, or exact if approx is in use."""

    by: str
    differences: list[Difference]


@dataclass(frozen=True)
class Findings:
    names: Sequence[str]
    setting: Setting
    by: str
    problem: Problem

    @property
    def loss(self) -> Loss:
        return self.setting.losses[self.by]

    def named(self, kept: Subset) -> list[str]:
        return [self.names[i] for i in kept]

    def row(self, kept: Subset) -> Row:
        losses, cost = self.setting.losses, self.problem.cost(kept)
        exact, paper, approx = (rational(losses[k](kept)) if k in losses else None for k in FIGURES)
        total = rational(self.loss(kept) + cost)
        return Row(self.named(kept), rational(cost), exact, paper, approx, total)

    def rows(self, subsets: Sequence[Subset]) -> list[Row]:
        rows = []
        with progress("exact losses", len(subsets)) as advance:
            for kept in subsets:
                rows.append(self.row(kept))
                advance(1)
        return rows

    def cost_path(self, choice: Choice) -> list[Step]:
        ranges, steps = _ranges(self.loss, choice), []
        for size, kept in choice.each_size().items():
            low, high = ranges.get(size, (None, None))
            ends = (
                (None, None)
                if low is None
                else (rational(low), oo if high is None else rational(high))
            )
            steps.append(Step(size, self.named(kept), *ends))
        return steps

    def comparison(self, choice: Choice) -> Comparison | None:
        """Return None if the other figure does not exist, or if either search did not finish."""
        name = "exact" if self.by == "approx" else "approx"
        if choice.gap is not None or (other := self.setting.losses.get(name)) is None:
            return None
        if not self.problem.costs and other.base is self.loss.base:
            theirs = choice
        else:
            try:
                theirs = self.problem.solve(other, 1)
            except TooLarge:
                return None
        if theirs.gap is not None:
            return None
        if self.problem.costs:
            return Comparison(name, self._unequal(other, [(choice.subsets[0], theirs.subsets[0])]))
        pairs = zip(choice.each_size().values(), theirs.each_size().values(), strict=True)
        return Comparison(name, self._unequal(other, pairs) + self._shifted(other, choice, theirs))

    def _unequal(self, other: Loss, pairs: Iterable[tuple[Subset, Subset]]) -> list[Difference]:
        total = self.problem.total
        return [
            Difference(self.named(ours), self.named(theirs))
            for ours, theirs in pairs
            if ours != theirs and total(other, theirs) < total(other, ours)
        ]

    def _shifted(self, other: Loss, ours: Choice, theirs: Choice) -> list[Difference]:
        """Return the ranges of a common cost over which the two choose different sizes."""
        ranges = _ranges(self.loss, ours), _ranges(other, theirs)
        ends, found = sorted({low for each in ranges for low, _ in each.values()}), []
        for low, high in pairwise(ends):
            a, b = (min(size for size in each if each[size][0] <= low) for each in ranges)
            if a != b:
                keep, instead = self.named(ours.each_size()[a]), self.named(theirs.each_size()[b])
                found.append(Difference(keep, instead, rational(low), rational(high)))
        return found


def _ranges(loss: Loss, choice: Choice) -> dict[int, tuple[fmpq, fmpq | None]]:
    return cost_ranges({size: loss(kept) for size, kept in choice.each_size().items()})
