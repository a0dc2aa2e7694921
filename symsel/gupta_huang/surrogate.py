"""The paper's constants, which rest on a surrogate for the exact law and carry no guarantee.

In the surrogate, U_i = (δ₂S_i − ν)/√(2ν) has correlations Γ_ij = (m + r_ij²)/ν. Its normal limit
is (√m·G + V_i)/√ν, with G ~ N(0, 1) apart from V ~ N(0, K∘K). G integrates out in closed form,
and one set of quasi-random V serves for every z.
"""

import math
from functools import cached_property, lru_cache

from flint import fmpq
lazy import numpy as np
lazy from numpy.typing import NDArray
lazy from scipy.optimize import brentq
lazy from scipy.special import ndtr, ndtri, softmax
lazy from scipy.stats.qmc import Sobol

from symsel.algebra.numbers import exact
from symsel.errors import SymselError, TooLarge
from symsel.gupta_huang.design import Design
from symsel.gupta_huang.setting import Setting
from symsel.progress import progress

SETS, POINTS = 8, 2**13  # independent scrambled Sobol sets: their spread gives the error
MAX_TAIL = 10_000  # P* and 1 − P* are at least 1 in so many; the points resolve no less
MAX_EDGEWORTH_VARIABLES = 100  # each point costs k³

type Array = NDArray[np.float64]


def paper_constant(
    design: Design, setting: Setting, confidence: fmpq, method: str
) -> tuple[fmpq, int]:
    """Return the c of ``method``, rounded to the digits that it supports, and how many they are."""
    if min(confidence, 1 - confidence) * MAX_TAIL < 1:
        raise TooLarge(
            f"the {method} method needs P* from {1 / MAX_TAIL} to {1 - 1 / MAX_TAIL}; "
            "the guaranteed one has no such limit"
        )
    z, error = surrogate(design).quantile(float(confidence), edgeworth=method == "edgeworth")
    nu, delta2 = setting.nu, setting.delta2
    if method == "printed":  # (7) to the letter: z = νc/(2δ₂) − √(ν/2)
        slope = 2 * delta2 / nu
        c = slope * exact(z + math.sqrt(nu / 2))
    else:  # what (7) intends: z = (c − 1)·√(ν/2)
        slope = exact(math.sqrt(2 / nu))
        c = 1 + slope * exact(z)
    margin = slope * exact(6 * max(error, 1e-7))  # the last place kept is at least this coarse
    unit = fmpq(10) ** math.ceil(math.log10(int(margin.p)) - math.log10(int(margin.q)))
    units = (c / unit + fmpq(1, 2)).floor()
    return units * unit, len(str(abs(units)))


@lru_cache(maxsize=2)
def surrogate(design: Design) -> Surrogate:
    """Return the surrogate of ``design``, whose points are drawn once."""
    return Surrogate(design)


class Surrogate:
    """H(z) = P(every U_i ≥ z), in the normal limit or with the Edgeworth term."""

    def __init__(self, design: Design) -> None:
        self.design, self.m, self.nu = design, design.n - design.k - 1, design.n - design.k
        values, vectors = np.linalg.eigh(design.K**2)
        largest = np.flatnonzero(values > 1e-12 * values[-1])[::-1]  # Sobol's best axes go first
        self.scales, self.axes = np.sqrt(values[largest]), vectors[:, largest].T
        # Points spread wider than the law, and weighted back, tame the tails of the cubic term.
        self.width = math.sqrt(1 + 1 / len(self.scales))
        least, weights = [], []
        for g in map(self._points, range(SETS)):
            least.append((g @ (self.scales[:, None] * self.axes)).min(axis=1))
            weights.append(softmax((g**2).sum(axis=1) * (self.width**-2 - 1) / 2))
        self.least, self.weights = np.array(least), np.array(weights)

    def _points(self, seed: int) -> Array:
        cells = Sobol(len(self.scales), rng=seed).random(POINTS)
        return np.asarray(self.width * ndtri(cells + 2.0**-31))  # a cell's middle is never 0

    @cached_property
    def hermite(self) -> Array:
        """h = Σ r_hi r_ij r_jh He_hij(V) at each point, as a trace that collinearity cannot spoil.

        With l_i the rows of K's root, the matrices E_a = Σ_i axes_ai l_i l_iᵀ / scales_a are
        orthonormal. For M = Σ_a g_a E_a, h = tr M³ − 3 tr(M Σ_a E_a²).
        """
        L, k = self.design.root, self.design.k
        E = (L.T * (self.axes / self.scales[:, None])[:, None, :]) @ L
        drift = 3 * np.tensordot(E, (E @ E).sum(axis=0))
        h = []
        with progress("Edgeworth term", SETS * POINTS) as advance:
            for seed in range(SETS):
                for g in np.split(self._points(seed), 64):
                    M = (g @ E.reshape(-1, k * k)).reshape(-1, k, k)
                    h.append(np.einsum("nij,nij->n", M @ M, M) - g @ drift)
                    advance(len(g))
        sets = np.reshape(h, (SETS, POINTS))
        return np.asarray(sets - np.vecdot(self.weights, sets)[:, None])

    def H(self, z: float, *, edgeworth: bool = False) -> Array:
        """Return each set's estimate of H(z)."""
        x = (z * math.sqrt(self.nu) - self.least) / math.sqrt(self.m)
        chance = ndtr(-x)
        if edgeworth:
            skew = (x**2 - 1) * np.exp(-(x**2) / 2) / math.sqrt(math.pi * self.m)
            chance += (math.sqrt(2) * self.hermite * chance + skew) / 3
        return np.asarray(np.vecdot(self.weights, chance))

    def quantile(self, confidence: float, *, edgeworth: bool) -> tuple[float, float]:
        """Return the least z with H(z) = P*, and its standard error."""
        if edgeworth:
            self._check_edgeworth()
        if not self.m:
            options = {"weights": self.weights, "method": "inverted_cdf"}
            sets = np.quantile(self.least, 1 - confidence, axis=1, **options)  # type: ignore[call-overload]
            return float(sets.mean()), _error(sets)

        def excess(z: float) -> float:
            return float(self.H(z, edgeworth=edgeworth).mean()) - confidence

        # The Edgeworth H need not be monotone, so walk up from well below Bonferroni's z.
        z = float(ndtri((1 - confidence) / self.design.k)) - 1.5
        while excess(z) <= 0:
            z -= 1
        while excess(z + 0.25) > 0:
            z += 0.25
        z = brentq(excess, z, z + 0.25, xtol=1e-9)
        return z, _error(self.H(z, edgeworth=edgeworth)) * 1e-4 / abs(excess(z + 1e-4))

    def _check_edgeworth(self) -> None:
        if not self.m:
            raise SymselError(
                f"the edgeworth method needs at least k + 2 = {self.design.k + 2} rows, "
                f"not {self.design.n}"
            )
        if self.design.k > MAX_EDGEWORTH_VARIABLES:
            raise TooLarge(
                f"the edgeworth method is limited to {MAX_EDGEWORTH_VARIABLES} variables, "
                f"and there are {self.design.k}"
            )


def _error(sets: Array) -> float:
    return float(sets.std(ddof=1)) / math.sqrt(SETS)
