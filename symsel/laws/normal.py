"""Normal moments, split by their degree in Σ."""

from collections.abc import Mapping, Sequence

from flint import fmpq_mpoly

from symsel.algebra.monomials import Monomial
from symsel.algebra.ratio import Ratio, bits, by_power
from symsel.algebra.ring import Ring


class NormalMoments:
    """N(0) = 1 and N(η + eᵢ) = μᵢ N(η) + Σⱼ ηⱼ Σᵢⱼ N(η − eⱼ).

    The recursion runs on bare polynomials: μ and Σ each over one denominator, and Σ times the
    ring's marker, whose power then tells the parts N_m apart.
    """

    def __init__(
        self, ring: Ring, mean: Mapping[int, Ratio], cov: Mapping[tuple[int, int], Ratio]
    ) -> None:
        self.ring = ring
        self._below = a, b = _denominator(list(mean.values())), _denominator(list(cov.values()))
        self._mean = {i: entry.over(a) for i, entry in mean.items()}
        self._cov = {ij: entry.over(b) * ring.marker for ij, entry in cov.items()}
        self._known: dict[Monomial, fmpq_mpoly] = {}

    def parts(self, eta: Monomial) -> list[Ratio]:
        """Return N_0(η), N_1(η), …, where N_m is of degree m in Σ and |η| − 2m in μ."""
        whole, (a, b) = self._whole(eta), self._below
        self.ring.spend(len(whole) * (1 + sum(eta) // 4), bits(whole))
        return [
            Ratio(
                self.ring,
                part,
                {
                    key: k
                    for key in {**a, **b}
                    if (k := a.get(key, 0) * (sum(eta) - 2 * m) + b.get(key, 0) * m)
                },
            )
            for m, part in enumerate(by_power(whole, self.ring.marker))
        ]

    def _whole(self, eta: Monomial) -> fmpq_mpoly:
        known, pending = self._known, [eta]
        known.setdefault((0,) * len(eta), self.ring.context.constant(1))
        while pending:
            if (top := pending[-1]) in known:
                pending.pop()
                continue
            steps = self._steps(top)
            if unknown := [lower for _, lower in steps if lower not in known]:
                pending += unknown
                continue
            total = self.ring.context.constant(0)
            for weight, lower in steps:
                total += self.ring.times(weight, known[lower])
                self.ring.spend(len(total))
            known[top] = total
        return known[eta]

    def _steps(self, eta: Monomial) -> list[tuple[fmpq_mpoly, Monomial]]:
        """Return the recursion for N(η), as weights and lower moments."""
        present = [i for i, k in enumerate(eta) if k]
        i = present[0]
        rest = _lowered(eta, i)
        steps = [(self._cov[i, j] * rest[j], _lowered(rest, j)) for j in present if rest[j]]
        return [step for step in [(self._mean[i], rest), *steps] if not step[0].is_zero()]


def _lowered(eta: Monomial, i: int) -> Monomial:
    return (*eta[:i], eta[i] - 1, *eta[i + 1 :])


def _denominator(ratios: Sequence[Ratio]) -> dict[str, int]:
    common: dict[str, int] = {}
    for ratio in ratios:
        for key, k in ratio.factors.items():
            if k < common.get(key, 0):
                common[key] = k
    return common
