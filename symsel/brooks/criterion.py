"""Equations (7) and (8), written once for every law."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import product

from symsel.algebra.building import check_size
from symsel.algebra.matrices import Rows, symmetric_difference
from symsel.algebra.monomials import Monomial
from symsel.algebra.ratio import Ratio
from symsel.laws.moments import Moments

type Dispersion = Callable[[Moments, Sequence[Monomial], Sequence[Monomial]], Rows]


def dispersion(moments: Moments, J: Sequence[Monomial], I: Sequence[Monomial]) -> Rows:
    """Return V = M_JJ − B_JI M_IJ, equation (7)."""
    B = moments.regression(J, I)
    used = [k for k in range(len(I)) if any(row[k] for row in B)] or [0]  # others need not exist
    M_JI = moments.matrix(J, [I[k] for k in used])
    B_used = [[row[k] for k in used] for row in B]
    return symmetric_difference(moments.ring, moments.matrix(J, J), B_used, M_JI)


def criterion(
    moments: Moments, theta_J: Mapping[Monomial, Ratio], I: Sequence[Monomial], V_of: Dispersion
) -> list[Ratio]:
    """Return the terms of θ_Jᵀ V θ_J, equation (8), as a person would write them.

    The value is the same wherever the origin of x is. About the mean, V is free of μ, and the
    coefficients become the b = θ₁ + 2μθ₂ of section 5.
    """
    ring, (central, centre) = moments.ring, moments.centred()
    shifted = _shifted(theta_J, centre)
    b = {term: value.shortest() for term, value in shifted.items() if value and term not in I}
    V, values = V_of(central, list(b), I), list(b.values())
    check_size(entry for row in V for entry in row)
    alike = defaultdict(list)
    for i, row in enumerate(V):
        for j in filter(row.__getitem__, range(i + 1)):
            weight = values[i] * values[j] * (1 if i == j else 2)
            number = ring.constant(weight.number)
            alike[frozenset(weight.factors.items())].append(number * row[j])
    one = ring.context.constant(1)
    return [
        Ratio(ring, one, dict(key)) * ring.sum(terms).shortest() for key, terms in alike.items()
    ]


def _shifted(theta: Mapping[Monomial, Ratio], centre: Sequence[Ratio]) -> dict[Monomial, Ratio]:
    """Return a polynomial's coefficients about ``centre``, by the binomial theorem."""
    pieces = defaultdict(list)
    for eta, value in theta.items():
        for lower in product(*(range(k + 1) for k in eta)) if value else ():
            powers = zip(centre, eta, lower, strict=True)
            factors = [a ** (k - j) * math.comb(k, j) for a, k, j in powers if j < k]
            pieces[lower].append(reduce(Ratio.__mul__, factors, value))
    return {term: reduce(Ratio.__add__, values) for term, values in pieces.items()}
