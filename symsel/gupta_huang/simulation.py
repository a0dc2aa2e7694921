"""The probability of a correct decision that a rule attains on a design, under the exact law.

Only Z ~ N(μ, K) is drawn. Given the least Z_i², the chance that SS₀ lets every variable through
is a chi-square probability, and averaging that is far more accurate than counting decisions.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

from flint import fmpq
lazy import numpy as np
lazy from numpy.typing import NDArray
lazy from scipy.special import chdtr, chdtrc

from symsel.errors import TooLarge
from symsel.gupta_huang.design import Design
from symsel.gupta_huang.setting import Setting
from symsel.render.report import Figure, Paragraph, Report
from symsel.render.result import Result

DRAWS, SEARCH_DRAWS = 2**17, 2**13
ALL_SIGNS = 7  # up to so many variables, every pattern of signs is tried
MAX_NONCENTRALITY = 10**20  # past it, doubles lose the noise beside the mean

type Array = NDArray[np.float64]


@dataclass(frozen=True, repr=False)
class Simulation(Result):
    """P(CD), the chance of keeping every inferior variable, where β_i/sd(β̂_i) = ``mu[i]``·√λ₂."""

    probability: float
    error: float  # the standard error
    mu: tuple[float, ...]

    @property
    def figures(self) -> tuple[Figure, Figure]:
        """The probability down to the place of its standard error, and that error."""
        places = -math.floor(math.log10(self.error))
        units = round(self.probability * 10**places)
        return Figure(fmpq(units, 10**places), len(str(units))), Figure(self.error, 1)

    def report(self) -> Report:
        probability, error = self.figures
        mu = ", ".join(f"{value:g}" for value in self.mu)
        text = (
            t"$P(CD)$ = {probability}, with standard error {error}, from {DRAWS} draws. "
            t"In units of $√λ₂$, the effects $μ_i$ are {mu}."
        )
        data = {"probability": probability, "error": error, "mu": self.mu, "draws": DRAWS}
        return Report("The probability of a correct decision", [Paragraph(text)], data)


def simulate(
    design: Design, setting: Setting, threshold: fmpq, mu: Array | None = None, seed: int = 0
) -> Simulation:
    """Return P(CD) at ``mu``·√λ₂ or, by default, at the worst signs of ±√λ₂ that a search finds."""
    search, fresh = np.random.default_rng(seed).spawn(2)
    if mu is None:
        noise = _noise(design, search)

        def attained(signs: Array) -> float:
            return float(correct(setting, threshold, _least(setting, signs, noise)).mean())

        mu = _worst_signs(design.k, attained)
    chances = correct(setting, threshold, draw_least(design, setting, mu, fresh))
    error = float(chances.std()) / math.sqrt(DRAWS)
    # The draws say nothing of events much rarer than one in DRAWS.
    return Simulation(float(chances.mean()), max(error, 1 / DRAWS), tuple(mu.tolist()))


def draw_least(design: Design, setting: Setting, mu: Array, rng: np.random.Generator) -> Array:
    """Return draws of the least Z_i² among the inferior variables."""
    blocks = range(DRAWS // SEARCH_DRAWS)
    return np.concatenate([_least(setting, mu, _noise(design, rng)) for _ in blocks])


def correct(setting: Setting, threshold: fmpq, least: Array) -> Array:
    """Return P(CD) given each value of the least Z_i²."""
    m, t = setting.m, float(threshold)
    if t <= 0 or not m:
        return (least >= t).astype(float)
    if setting.known_variance:
        return np.asarray(chdtrc(m, (t - least).clip(0)))
    return np.asarray(chdtr(m, m * least / t))


def _noise(design: Design, rng: np.random.Generator) -> Array:
    return np.asarray(design.root @ rng.standard_normal((design.k, SEARCH_DRAWS)))


def _least(setting: Setting, mu: Array, noise: Array) -> Array:
    lam = setting.noncentrality(setting.delta2)
    if lam > MAX_NONCENTRALITY:
        raise TooLarge(f"δ₂ is too small to simulate: ν(1/δ₂ − 1) is past {MAX_NONCENTRALITY:.0e}")
    inferior = abs(mu) >= 1
    Z = math.sqrt(lam) * mu[inferior, None] + noise[inferior]
    return np.asarray(abs(Z).min(axis=0, initial=np.inf) ** 2)


def _worst_signs(k: int, attained: Callable[[Array], float]) -> Array:
    """Try every pattern with a plus in front or, for many variables, flip while that hurts."""
    if k <= ALL_SIGNS:
        return min((np.array((1.0, *s)) for s in product((1, -1), repeat=k - 1)), key=attained)
    signs = np.ones(k)
    worst = attained(signs)
    for _ in range(3):  # later passes only chase the noise of the draws
        for i in range(k):
            signs[i] *= -1
            if (now := attained(signs)) < worst:
                worst = now
            else:
                signs[i] *= -1
    return np.asarray(signs * signs[0])
