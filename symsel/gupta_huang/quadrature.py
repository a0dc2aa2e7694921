"""The chance that a rule misses a variable, to any precision.

SS_i/σ² = u² + Z_i², where u has the chi law on m degrees of freedom and Z_i ~ N(√λ, 1). Given u,
a rule with threshold t misses X_i if |Z_i| < s, where s² = t − u² for R and t·u²/m for R′. That
has chance q(s), so by Bonferroni some one of k such variables is missed with chance at most

    E min(1, k·q(s)).

In u and in s alike the integrand has Gaussian tails and no feature narrower than 1. Cut to the
window in which both matter, it takes one Gauss–Legendre rule with about a node for each bit,
whatever N and λ are. The arithmetic is FLINT's, whose balls serve here as fast floats.
"""

import math
from collections.abc import Iterator
from functools import lru_cache

from flint import arb, ctx, fmpq

from symsel.gupta_huang.setting import Setting


class Miss:
    """E min(1, k·q(s)) at noncentrality ``lam``, with an absolute error near 2^−bits."""

    def __init__(self, setting: Setting, lam: fmpq, k: int, bits: int) -> None:
        self.known_variance, self.m, self.k = setting.known_variance, setting.m, k
        self.bits = bits + k.bit_length()
        self.precision = self.bits + 2 * (self.m + lam).ceil().bit_length() + 32
        with ctx.workprec(self.precision):
            self.mu, self.root_2 = arb(lam).sqrt(), arb(2).sqrt()
            self.root_2pi = (2 * arb.pi()).sqrt()
            reach = arb(math.sqrt(2 * math.log(2) * self.bits))  # of a normal law
            self.s_low = max(arb(0), (self.mu - reach).mid())
            self.s_high = self._s_star() if k > 1 else (self.mu + reach).mid()
            if self.m:  # −log(density) has curvature 1 + (mode/u)², which bounds its tails
                mode, half = arb(self.m - 1).sqrt(), arb(self.m) / 2
                self.u_low = max(arb(0), (mode - reach / self.root_2).mid())
                self.u_high = (mode + reach / (1 + (mode / (mode + reach)) ** 2).sqrt()).mid()
                self.log_norm = half.lgamma() + (half - 1) * arb(2).log()

    def __call__(self, t: arb) -> tuple[arb, arb]:
        """Return the chance at threshold ``t``, and its derivative by log t."""
        with ctx.workprec(self.precision):
            if not self.m:
                s = t.sqrt()
                return min(arb(1), (self.k * self._q(s)).mid()), self.k * self._f(s) * s / 2
            chance = slope = arb(0)
            for u, s, du, ds_du in self._circle(t) if self.known_variance else self._line(t):
                density = self._chi(u)
                chance += density * self._q(s) * du
                slope += density * self._f(s) * ds_du
            edge = self._u(self.s_high, t)  # past it, the bound is 1
            beyond = (self.u_low, edge) if self.known_variance else (edge, self.u_high)
            certain = sum(self._chi(u) * du for u, du in self._nodes(*beyond))
            return (self.k * chance + certain).mid(), (self.k * slope).mid()

    def _circle(self, t: arb) -> Iterator[tuple[arb, arb, arb, arb]]:
        """Yield u, s, du and (∂s/∂log t)·du for R. Steps of angle on u² + s² = t stay smooth."""
        ends = self._u(self.s_high, t), self._u(self.s_low, t)
        radius = t.sqrt()
        low, high = (arb.atan2(u, _root(t - u * u)).mid() for u in ends)
        for angle, step in self._nodes(low, high):
            sin, cos = angle.sin_cos()
            s = radius * cos
            yield radius * sin, s, s * step, t * step / 2

    def _line(self, t: arb) -> Iterator[tuple[arb, arb, arb, arb]]:
        """Yield the same for R′, where s is a multiple of u."""
        ratio = (t / self.m).sqrt()
        for u, du in self._nodes(self._u(self.s_low, t), self._u(self.s_high, t)):
            s = ratio * u
            yield u, s, du, s * du / 2

    def _u(self, s: arb, t: arb) -> arb:
        """Return the u that goes with ``s``, or the nearest that is likely enough to matter."""
        u = _root(t - s * s) if self.known_variance else (s * (self.m / t).sqrt()).mid()
        return min(max(u, self.u_low), self.u_high)

    def _nodes(self, low: arb, high: arb) -> list[tuple[arb, arb]]:
        if not low < high:
            return []
        # Long rules are dear to make, so at many bits a shorter one is used four times.
        panels, count = (1, self.bits) if self.bits < 400 else (4, self.bits * 3 // 8)
        rule = _legendre(8 * (count // 8 + 1), 64 * (self.precision // 64 + 1))
        half = (high - low) / (2 * panels)
        middles = [low + (2 * i + 1) * half for i in range(panels)]
        return [(middle + half * x, half * weight) for middle in middles for x, weight in rule]

    def _chi(self, u: arb) -> arb:
        return ((self.m - 1) * u.log() - u * u / 2 - self.log_norm).exp()

    def _q(self, s: arb) -> arb:
        """Return P(|Z| < s)."""
        return (((s - self.mu) / self.root_2).erf() + ((s + self.mu) / self.root_2).erf()) / 2

    def _f(self, s: arb) -> arb:
        """Return q′(s), the density of |Z|."""
        near, far = s - self.mu, s + self.mu
        return ((near * near / -2).exp() + (far * far / -2).exp()) / self.root_2pi

    def _s_star(self) -> arb:
        """Solve k·q(s) = 1. As log q is concave, Newton's steps from the left never overshoot."""
        s = max(1 / arb(self.k), self.mu - math.sqrt(2 * math.log(self.k)), key=arb.mid)
        while True:
            q = self._q(s)
            gap = (self.k * q).log()
            s = (s - gap * q / self._f(s)).mid()
            if not gap * gap > arb(2) ** -self.bits:
                return s


def _root(x: arb) -> arb:
    return max(arb(0), x.mid()).sqrt().mid()


@lru_cache(maxsize=32)
def _legendre(count: int, precision: int) -> list[tuple[arb, arb]]:
    """Return the nodes and weights of the Gauss–Legendre rule with an even ``count`` of nodes."""
    with ctx.workprec(precision):
        half = [arb.legendre_p_root(count, i, weight=True) for i in range(count // 2)]
        return half + [(-x, weight) for x, weight in half]
