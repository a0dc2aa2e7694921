"""A rule with its constant: what it decides, and how often it is right."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from string.templatelib import Template
from typing import Any

from flint import arb, ctx, fmpq
lazy import mpmath
lazy import numpy as np

from symsel.algebra.numbers import exact
from symsel.errors import SymselError, TooLarge, whole_number
from symsel.gupta_huang.design import Design
from symsel.gupta_huang.guaranteed import (
    MAX_DIGITS,
    bits_for,
    checked_digits,
    guaranteed_threshold,
    to_fmpq,
    to_mpf,
)
from symsel.gupta_huang.quadrature import Miss
from symsel.gupta_huang.setting import Setting, proportion, shortest
from symsel.render.report import Block, Figure, Paragraph, Report
from symsel.render.result import Result
lazy from symsel.gupta_huang.counts import Counts
lazy from symsel.gupta_huang.simulation import Simulation, simulate
lazy from symsel.gupta_huang.surrogate import paper_constant

METHODS = ("guaranteed", "normal", "edgeworth", "printed")
MAX_EFFECT = 10**6  # in units of √λ₂


def calibrate(
    design: Design,
    *,
    inferior: Any,
    confidence: Any,
    rule: str = "R'",
    method: str = "guaranteed",
    digits: int = 15,
) -> Rule:
    """Return rule R (σ² known) or R′ for ``design``, with the constant that ``method`` gives.

    ``inferior`` is δ₂ and ``confidence`` is P*. Only the guaranteed method is sure to attain P*.

    >>> R = calibrate(Design.orthogonal(n=100, k=10), inferior=0.5, confidence=0.9, rule="R")
    >>> print(R.c, R.threshold)
    0.725006618520571 130.501191333703
    """
    if not isinstance(design, Design):
        raise SymselError("the design must be a Design, such as Design.of(table)")
    if method not in METHODS:
        raise SymselError(f"the method must be one of {', '.join(METHODS)}, not {method!r}")
    setting = Setting.checked(design.n, design.k, inferior, rule)
    p_star, digits = proportion(confidence, "P* (confidence)"), checked_digits(digits)
    if method == "guaranteed":
        t, known = guaranteed_threshold(setting, p_star, digits), digits
    else:
        c, known = paper_constant(design, setting, p_star, method)
        t = setting.threshold(c)
    return Rule(design, setting, p_star, method, t, digits, min(digits, known))


@dataclass(frozen=True, repr=False)
class Rule(Result):
    """Keep X_i, which is to reject the model π_i without it, if its statistic reaches ``t``."""

    design: Design
    setting: Setting
    confidence: fmpq
    method: str
    t: fmpq
    digits: int  # that were asked for
    known_digits: int  # of c, which the paper's methods give to only a few

    @property
    def c(self) -> mpmath.mpf:
        return to_mpf(self.setting.constant(self.t), self.digits)

    @property
    def threshold(self) -> mpmath.mpf:
        """What SS_i/σ² (rule R) or the partial F_i (rule R′) must reach."""
        return to_mpf(self.t, self.digits)

    def keeps(self, statistic: fmpq) -> bool:
        """Say whether ``statistic`` reaches the threshold. A close call gets more digits."""
        t, digits = self.t, self.digits
        while self.method == "guaranteed" and abs(statistic - t) * 10**digits < t:
            if digits == MAX_DIGITS:
                raise TooLarge(f"a statistic equals the threshold to {MAX_DIGITS:,} digits")
            digits = min(2 * digits, MAX_DIGITS)
            t = guaranteed_threshold(self.setting, self.confidence, digits)
        return bool(statistic >= t)

    def selection_probability(self, noncentrality: Any) -> mpmath.mpf:
        """Return g(λ), the exact chance that a variable of noncentrality λ is not kept."""
        lam = exact(noncentrality, "the noncentrality")
        if lam < 0:
            raise SymselError(f"a noncentrality cannot be negative, as {shortest(lam)} is")
        return to_mpf(self._g(lam), self.digits)

    @cached_property
    def sup_t1(self) -> mpmath.mpf:
        """The most that the expected number of inferior models selected can be: k·g(λ₂)."""
        lam = self.setting.noncentrality(self.setting.delta2)
        return to_mpf(self.setting.k * self._g(lam), self.digits)

    def inf_t2(self, superior: Any) -> mpmath.mpf:
        """Return the least expected number of superior models selected, if there is one: g(λ₁)."""
        lam = self.setting.noncentrality(self.setting.checked_superior(superior))
        return self.selection_probability(lam)

    def expected(self, noncentralities: Iterable[Any], *, superior: Any) -> tuple[mpmath.mpf, ...]:
        """Return E(T₁) and E(T₂) when the models have these λ_i, and δ₁ is ``superior``."""
        setting, lams = self.setting, self._for_each_variable(noncentralities, "noncentralities")
        if min(lams) < 0:
            raise SymselError(f"a noncentrality cannot be negative, as {shortest(min(lams))} is")
        lam1, lam2 = map(
            setting.noncentrality, (setting.checked_superior(superior), setting.delta2)
        )
        groups = [lam for lam in lams if lam >= lam2], [lam for lam in lams if lam <= lam1]
        return tuple(to_mpf(sum(map(self._g, group), fmpq(0)), self.digits) for group in groups)

    def counts(self, superior: Any) -> Counts:
        """Return the exact sup E(T₁) and inf E(T₂) beside the paper's approximations."""
        return Counts.of(self, superior)

    def simulate(self, mu: Iterable[Any] | None = None, *, seed: int = 0) -> Simulation:
        """Return P(CD) where β_i/sd(β̂_i) is ``mu[i]``·√λ₂, so that |mu[i]| ≥ 1 is inferior.

        By default each is ±1, with the worst signs that a search finds.
        """
        seed = whole_number(seed, "the seed", least=0, most=2**64)
        if mu is None:
            return simulate(self.design, self.setting, self.t, None, seed)
        effects = self._for_each_variable(mu, "effects")
        if max(map(abs, effects)) > MAX_EFFECT:
            raise TooLarge(f"an effect is past the limit of {MAX_EFFECT:,}")
        return simulate(self.design, self.setting, self.t, np.array(effects, dtype=float), seed)

    def _for_each_variable(self, values: Iterable[Any], what: str) -> list[fmpq]:
        items = list(values) if np.iterable(values) and not isinstance(values, str) else []
        if len(items) != self.setting.k:
            raise SymselError(f"give a list of {self.setting.k} {what}, one for each variable")
        return [exact(item, f"each of the {what}") for item in items]

    def _g(self, lam: fmpq) -> fmpq:
        """The error of the quadrature is absolute, so a small chance takes more bits."""
        for extra in (16, 128, 1100) if self.t > 0 else ():
            miss = Miss(self.setting, lam, 1, bits_for(self.digits) + extra)
            with ctx.workprec(miss.precision):
                chance = to_fmpq(miss(arb(self.t).mid())[0])
            if chance * 2**extra > 1:
                return chance
        return fmpq(0)  # below 10⁻³³⁰

    def figure(self, value: Any) -> Figure:
        """Return a figure that depends on c, never to be shown to more digits than c has."""
        return Figure(value, self.known_digits)

    @property
    def name(self) -> Template:
        return t"$R$" if self.setting.known_variance else t"$R′$"

    def statement(self) -> list[Block]:
        """Return the rule in words, and whatever is unusual about its constant."""
        setting, c = self.setting, self.setting.constant(self.t)
        statistic = t"$SS_i/σ²$" if setting.known_variance else t"partial $F$"
        text = (
            t"Rule {self.name} keeps a variable if its {statistic} is at least "
            t"{self.figure(self.t)}. That comes from the {self.method} constant $c$ = "
            t"{self.figure(c)}, for $N$ = {setting.n}, $k$ = {setting.k}, "
            t"$δ₂$ = {shortest(setting.delta2)} and $P*$ = {shortest(self.confidence)}."
        )
        if self.t <= 0:
            text += t" No statistic is negative, so this rule keeps everything, whatever the data."
        elif not setting.delta2 < c < 1:
            text += t" The paper expects $δ₂ < c < 1$; the rule is valid outside that range too."
        return [Paragraph(text)]

    def facts(self) -> dict[str, Any]:
        """Return what programs are told of the rule."""
        c = self.setting.constant(self.t)
        return {
            "rule": self.setting.rule,
            "method": self.method,
            "n": self.setting.n,
            "k": self.setting.k,
            "inferior": self.setting.delta2,
            "confidence": self.confidence,
            "c": self.figure(c),
            "c_in_range": bool(self.setting.delta2 < c < 1),
            "threshold": self.figure(self.t),
        }

    def report(self) -> Report:
        return Report(t"Gupta and Huang's rule {self.name}", self.statement(), self.facts())
