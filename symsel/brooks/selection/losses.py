"""The exact loss Q(I) of a subset, without its cost: equations (8) and (14)."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from itertools import combinations
from typing import NamedTuple

from flint import fmpq, fmpq_mat, fmpz, fmpz_mat

from symsel.algebra.monomials import Monomial, support
from symsel.brooks.quadratic import Quadratic, block
lazy from symsel.brooks.selection.basis import Basis, basis

QUICK = 50  # terms, up to which an exact solve takes no longer than a bracket

type Subset = tuple[int, ...]  # the positions of the kept variables, in rising order
type Polynomial = dict[Monomial, fmpq]


class _Whole(NamedTuple):
    """M and g in whole numbers: M = ``M``/``scale``, and g = ``g``/(``g_scale`` · ``scale``).

    A solve would carry g's long denominators into M, and take ten times as long.
    """

    M: fmpz_mat
    g: fmpz_mat
    g_scale: fmpz
    scale: fmpz


class Loss:
    """Q(I) = θᵀMθ − g_Iᵀ M_II⁻¹ g_I with g = Mθ, where ``moments(terms)`` is M = E(φφᵀ).

    >>> M = fmpq_mat([[2, 1], [1, 1]])
    >>> loss = Loss({(1, 0): fmpq(0), (0, 1): fmpq(2)}, lambda terms: M)
    >>> loss(()), loss((0,)), loss((1,)), loss.predictor((0,))
    (4, 2, 0, {(1, 0): 1})
    """

    def __init__(self, theta: Polynomial, moments: Callable[[list[Monomial]], fmpq_mat]) -> None:
        self.polynomial, self.terms, self.theta = theta, list(theta), list(theta.values())
        self.supports = [support(term) for term in theta]
        self.needed = {i for term, value in theta.items() if value for i in support(term)}
        self.r, self.degree = len(self.terms[0]), max(1, *map(sum, theta))
        self.moments = cache(lambda: moments(self.terms))
        self.base = self  # or the loss of which this is a multiple
        self._remembered = lru_cache(maxsize=4096)(self._loss)
        self.bracket = lru_cache(maxsize=4096)(self._bracket)
        self._last_predictor = lru_cache(maxsize=1)(self._predictor)

    def __call__(self, kept: Subset) -> fmpq:
        return fmpq(0) if self.needed.issubset(kept) else self._remembered(kept)

    def _bracket(self, kept: Subset) -> tuple[fmpq, fmpq]:
        """Return proven bounds on Q(I) that agree to about 45 digits, without a large solve."""
        I = self._phi_I(kept)
        slow = len(I) > QUICK and self.degree > 1 and not self.needed.issubset(kept)
        return (slow and self.basis and self.basis.bracket(I)) or (self(kept), self(kept))

    @cached_property
    def basis(self) -> Basis | None:
        """The loss in floating point, unless M is singular."""
        return basis(self.moments(), self.theta, self.supports)

    def predictor(self, kept: Subset) -> Polynomial:
        """Return the best predictor from x_I, whose coefficients are θ_I + B_JIᵀ θ_J."""
        if self.needed.issubset(kept):
            return {self.terms[k]: self.theta[k] for k in self._phi_I(kept)}
        return self._last_predictor(kept)

    def is_additive(self) -> bool:
        """Say whether each variable has a loss of its own: degree 1, and no correlation."""
        M, linear = self.moments(), [k for k, variables in enumerate(self.supports) if variables]
        centred = len(linear) < len(self.terms)
        return self.degree == 1 and all(
            M[i, j] == (M[0, i] * M[0, j] / M[0, 0] if centred else 0)
            for i, j in combinations(linear, 2)
        )

    def _loss(self, kept: Subset) -> fmpq:
        I, solution = self._solved(self._phi_I(kept))
        _, g, g_scale, scale = self._whole
        explained = (block(g, I, [0]).transpose() * solution)[0, 0]
        return fmpq((self._all - explained / g_scale) / (g_scale * scale))

    def _predictor(self, kept: Subset) -> Polynomial:
        I, solution = self._solved(self._phi_I(kept))
        values = (solution / self._whole.g_scale).entries()
        return {self.terms[k]: value for k, value in zip(I, values, strict=True)}

    def _phi_I(self, kept: Subset) -> list[int]:
        I = set(kept)
        return [k for k, variables in enumerate(self.supports) if variables <= I]

    def _solved(self, I: list[int]) -> tuple[list[int], fmpq_mat]:
        """Return M_II⁻¹ g_I, and the terms it is on: one that repeats others adds nothing."""
        M_II = block(self._whole.M, I, I)
        try:
            return I, M_II.solve(block(self._whole.g, I, [0]))
        except ZeroDivisionError:
            echelon, rank = M_II.rref()
            pivots = (next(k for k, x in enumerate(row) if x) for row in echelon.tolist()[:rank])
            return self._solved([I[k] for k in pivots])

    @cached_property
    def _whole(self) -> _Whole:
        M, scale = self.moments().numer_denom()
        g = fmpq_mat(M) * fmpq_mat([self.theta]).transpose()
        return _Whole(M, *g.numer_denom(), scale)

    @cached_property
    def _all(self) -> fmpq:
        return (fmpq_mat([self.theta]) * fmpq_mat(self._whole.g))[0, 0]


class QuadraticLoss(Loss):
    """The loss of degree 2 under a Student law, from its closed form: no large solve."""

    def __init__(self, theta: Polynomial, form: Quadratic) -> None:
        super().__init__(theta, form.moments)
        self.form = form

    def _bracket(self, kept: Subset) -> tuple[fmpq, fmpq]:
        return self(kept), self(kept)

    @cached_property
    def basis(self) -> Basis | None:
        centred = basis(self.moments(), self.form.coefficients(self.terms), self.supports)
        return centred and replace(centred, unit=centred.unit / self.form.scale**2)

    def _loss(self, kept: Subset) -> fmpq:
        return self.form.loss(kept)

    def _predictor(self, kept: Subset) -> Polynomial:
        return self.form.predictor(kept)


class Multiple(Loss):
    """A loss that is ``factor`` times another, with the same predictors."""

    def __init__(self, base: Loss, factor: fmpq) -> None:
        super().__init__(base.polynomial, lambda terms: base.moments() * factor)
        self.base, self.factor = base, factor

    def _loss(self, kept: Subset) -> fmpq:
        return self.base(kept) * self.factor

    def _predictor(self, kept: Subset) -> Polynomial:
        return self.base.predictor(kept)
