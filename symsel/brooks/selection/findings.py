"""What a choice comes to, in the user's names and in SymPy's numbers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from flint import fmpq
lazy from sympy import Expr, Rational, oo

from symsel.algebra.numbers import decimal, exact, rational
from symsel.brooks.selection.choice import Choice, Problem
from symsel.brooks.selection.costs import cost_ranges
from symsel.brooks.selection.losses import Loss, Subset
from symsel.brooks.selection.setting import Setting
from symsel.errors import TooLarge
from symsel.render.report import Figure

FIGURES = ("exact", "paper", "approx")
SHOWN = 30  # digits of a loss that a report can give without its exact value


class _Brief:
    """Shows its numbers to six digits: in full they may run to pages."""

    def __repr__(self) -> str:
        shown = (f"{key}={_brief(value)}" for key, value in self.fields().items())
        return f"{type(self).__name__}({', '.join(shown)})"

    def fields(self) -> dict[str, Any]:
        return vars(self)


def _brief(value: Any) -> str:
    value = value.value if isinstance(value, Figure) else value
    return decimal(value, 6) if getattr(value, "is_Rational", False) else repr(value)


@dataclass(frozen=True, repr=False)
class Row(_Brief):
    """A subset. Its three losses leave the cost out, and ``total`` is what it is ranked by.

    A loss is worked out when it is read, for in a large model it takes a large solve.
    """

    keep: list[str]
    cost: Rational
    positions: Subset
    by: str = field(compare=False)
    losses: dict[str, Loss] = field(compare=False)

    @property
    def exact(self) -> Rational | None:
        return self._loss("exact")

    @property
    def paper(self) -> Rational | None:
        return self._loss("paper")

    @property
    def approx(self) -> Rational | None:
        return self._loss("approx")

    @property
    def total(self) -> Rational:
        return rational(self.losses[self.by](self.positions) + exact(self.cost))

    def _loss(self, name: str) -> Rational | None:
        return rational(self.losses[name](self.positions)) if name in self.losses else None

    def figure(self, name: str, digits: int = SHOWN) -> Figure:
        """Return a loss or the total for a report. A bound will do, if it proves every digit."""
        loss, cost = (self.by, exact(self.cost)) if name == "total" else (name, 0)
        if loss in self.losses and digits <= SHOWN:
            low, high = (end + cost for end in self.losses[loss].bracket(self.positions))
            if low < high and not _near_a_tie(low, high):
                return Figure(rational(low), most=SHOWN)
        return Figure(getattr(self, name))

    def fields(self, digits: int = SHOWN) -> dict[str, Any]:
        figures = {name: self.figure(name, digits) for name in (*FIGURES, "total")}
        return {"keep": self.keep, "cost": self.cost, **figures}


def _near_a_tie(low: fmpq, high: fmpq) -> bool:
    """Could rounding to SHOWN digits or fewer tell the two apart? Then a short decimal is near."""
    return bool(abs(exact(decimal(low, SHOWN + 1)) - low) <= high - low)


@dataclass(frozen=True, repr=False)
class Step(_Brief):
    """The best subset of a size is the one to choose iff ``low`` ≤ the common cost ≤ ``high``.

    Both are None when it never is.
    """

    size: int
    keep: list[str]
    low: Rational | None
    high: Expr | None


@dataclass(frozen=True, repr=False)
class Difference(_Brief):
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
        cost = rational(self.problem.cost(kept))
        return Row(self.named(kept), cost, kept, self.by, self.setting.losses)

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
        return Comparison(name, self._unequal(other, pairs) or self._shifted(other, choice, theirs))

    def _unequal(self, other: Loss, pairs: Iterable[tuple[Subset, Subset]]) -> list[Difference]:
        return [
            Difference(self.named(ours), self.named(theirs))
            for ours, theirs in pairs
            if ours != theirs and self.problem.compare(other, theirs, ours) < 0
        ]

    def _shifted(self, other: Loss, ours: Choice, theirs: Choice) -> list[Difference]:
        """Return the highest range of a common cost over which the two choose different sizes."""
        ranges = _ranges(self.loss, ours), _ranges(other, theirs)
        ends = sorted({low for each in ranges for low, _ in each.values()}, reverse=True)
        for high, low in pairwise(ends):
            a, b = (next(size for size in each if each[size][0] <= low) for each in ranges)
            if a != b:
                keep, instead = self.named(ours.each_size()[a]), self.named(theirs.each_size()[b])
                return [Difference(keep, instead, rational(low), rational(high))]
        return []


def _ranges(loss: Loss, choice: Choice) -> dict[int, tuple[fmpq, fmpq | None]]:
    return cost_ranges({size: loss(kept) for size, kept in choice.each_size().items()})
