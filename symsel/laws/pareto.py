"""The uniform–Pareto law of Brooks's restriction (b)."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Self

from sympy import Expr, Symbol

from symsel.algebra.monomials import Monomial
from symsel.algebra.ratio import Ratio
from symsel.algebra.ring import Ring
from symsel.algebra.values import scalar
from symsel.errors import SymselError
from symsel.laws.law import Law, Names, variable_names
from symsel.laws.moments import Moments, Parts
from symsel.render.report import Formula, Paragraph, Prose, Report


class UniformPareto(Law):
    """One variable, uniform on (0, λ), where λ > M = ``maximum`` has density ∝ λ^−(a+1).

    After n observations M is the largest, and the ``shape`` a is n + α for the prior λ^−(α+1).

    >>> UniformPareto(maximum="M", shape="a").moment([2])
    M**2*a/(3*(a - 2))
    """

    index_name = "the shape"

    def __init__(self, *, maximum: Any, shape: Any, names: Names | None = None) -> None:
        self.maximum, self.shape = scalar(maximum, "the maximum"), scalar(shape, "the shape")
        self.names = variable_names(names, 1)
        for what, value in (("maximum", self.maximum), ("shape", self.shape)):
            if value.is_number and not value > 0:
                raise SymselError(f"the {what} must be positive, not {value}")
        self._check_symbols()

    @property
    def index(self) -> Expr:
        return self.shape

    def parameters(self, used: Collection[int]) -> list[Expr]:
        return [self.maximum, self.shape]

    def _moments(self, ring: Ring, used: Collection[int]) -> Moments:
        return _ParetoMoments(ring, self.variables, ring(self.maximum), ring(self.shape))

    def _substituted(self, values: Mapping[Symbol, Expr]) -> Self:
        return type(self)(
            maximum=self.maximum.xreplace(values),
            shape=self.shape.xreplace(values),
            names=self.names,
        )

    @property
    def caption(self) -> Prose:
        M, a = self.maximum, self.shape
        return t"$x$ is uniform on $(0, λ)$, and $λ$ is Pareto above {M}, with shape {a}."

    def report(self) -> Report:
        data = {"names": self.names, "maximum": Formula(self.maximum), "shape": Formula(self.shape)}
        return Report("The law of x", [Paragraph(self.caption)], data)


class _ParetoMoments(Moments):
    def __init__(self, ring: Ring, x: Sequence[Symbol], maximum: Ratio, shape: Ratio) -> None:
        super().__init__(ring, x)
        self.maximum, self.shape = maximum, shape

    def raw(self, eta: Monomial) -> Parts:
        """E(xᵏ) = E(λᵏ)/(k + 1), and E(λᵏ) = Mᵏ a/(a − k)."""
        (k,), a = eta, self.shape
        return [(self.maximum**k * a / ((a - k) * (k + 1))).reduced()]
