"""Tables of formulas: moments, conditional moments, the matrices and the criteria."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, groupby, islice
from string.templatelib import Template
from typing import Any

from sympy import Expr, Symbol

from symsel.algebra.building import check_size
from symsel.algebra.monomials import Monomial, highest, monomials, support
from symsel.brooks.derivation import derive
from symsel.brooks.terms import power
from symsel.errors import SymselError, TooLarge, whole_number
from symsel.laws.law import MAX_ORDER, Law, Names
from symsel.laws.moments import Given
from symsel.render.report import Block, Equation, Formula, Heading, Paragraph, Report, joined
from symsel.render.result import Document

MAX_ROWS = 10_000
MAX_SUBSETS = 64


def one_moment(
    law: Law, eta: Sequence[int], *, central: bool = False, given: Names = ()
) -> Document:
    """Return one moment with its condition, and with its decimal value if it is a number."""
    eta, I = law.exponents(eta), law.positions(given)
    if central and I:
        raise SymselError("a moment may be central or conditional, but not both")
    if I:
        value = law.expect(power(law.variables, eta), given)
    else:
        value = law.central_moment(eta) if central else law.moment(eta)
    order = sum(k for i, k in enumerate(eta) if i not in I)
    right = t"{value} ≈ {value:g}" if value.is_Rational and not value.is_Integer else value
    blocks: list[Block] = [
        *law.described(),
        Equation(_mean_of(law, eta, central, I), right, law.proviso(order, len(I))),
    ]
    data = (
        law.convention | _row(law, eta, value, I) | {"value": value if value.is_Rational else None}
    )
    return Document(Report(_kind(central, I) + " moment", blocks, data, names=law.names))


def moment_table(
    law: Law, order: int, *, central: bool = False, patterns: bool = False
) -> Document:
    """Return every raw or ``central`` moment up to ``order``, each with its condition.

    With ``patterns`` it gives one moment for each pattern of exponents, up to renaming.

    >>> from symsel import Student
    >>> print(moment_table(Student.symbolic(1), 4, central=True).render().splitlines()[-1])
      E((x₁ − μ₁)⁴) = 3 σ₁₁² (ν − 2)/(ν − 4)    for ν > 4
    """
    return _table(law, order, central, patterns, frozenset())


def conditional_table(law: Law, order: int, given: Names, *, patterns: bool = False) -> Document:
    """Return E(x_J^α | x_I) for every α up to ``order``, where ``given`` names x_I."""
    I = law.positions(given)
    if not 0 < len(I) < len(law.names):
        raise SymselError("some of the variables must be given, but not all of them")
    return _table(law, order, False, patterns, I)


def matrix_table(law: Law, degree: int = 2, keep: Names = ()) -> Document:
    """Return the blocks of M, B_JI and V, with rows and columns labelled by their terms."""
    return derive(law, degree, keep).only("M", "B", "V")


def criterion_table(law: Law, degree: int = 2, *, theta: Any = None) -> Document:
    """Return criterion (8), without the cost, for every subset of the variables."""
    r = len(law.names)
    if 2**r > MAX_SUBSETS:
        raise TooLarge(f"the {2**r:,} subsets of {r} variables are past the limit of {MAX_SUBSETS}")
    everything = derive(law, degree, theta=theta)
    model = t"{everything.theta.dot(everything.phi)}"
    blocks: list[Block] = [
        *law.described(),
        Paragraph(t"$Q(I)$ is the squared error that comes of observing only $x_I$."),
        Equation(t"E(y | x)", model),
    ]
    rows = []
    for kept in (kept for s in range(r + 1) for kept in combinations(range(r), s)):
        d = derive(law, degree, [law.names[i] for i in kept], theta=theta)
        left = t"Q({joined([law.variables[i] for i in kept]) if kept else t'∅'})"
        name = "_".join(["Q", *(str(i + 1) for i in kept)]) if kept else "Q_none"
        blocks.append(Equation(left, d.criterion, law.proviso(2 * highest(d.active)), name))
        rows.append({"keep": d.keep, "criterion": Formula(d.criterion)})
    data = law.convention | {
        "degree": degree,
        "condition": Formula(everything.condition),
        "criteria": rows,
    }
    heading = t"Brooks's criterion (8) at degree {degree}, for every subset"
    return Document(Report(heading, blocks, data, names=law.names))


def _table(law: Law, order: int, central: bool, patterns: bool, I: Given) -> Document:
    order = whole_number(order, "the order", least=1 + central, most=MAX_ORDER)
    law.require(order, len(I))
    etas = [eta for eta in _exponents(len(law.names), order, patterns, I) if sum(eta) > central]
    values = _values(law, etas, central, I)
    blocks: list[Block] = law.described()
    if patterns:
        blocks.append(
            Paragraph("Each other moment follows from one of these by renaming the variables.")
        )
    for k, group in groupby(etas, key=sum):
        blocks.append(Heading(t"Order {k}"))
        condition = law.proviso(k, len(I))
        for eta in group:
            name = "_".join(["central" if central else "moment", *map(str, eta)])
            blocks.append(Equation(_mean_of(law, eta, central, I), values[eta], condition, name))
    data = law.convention | {"moments": [_row(law, eta, values[eta], I) for eta in etas]}
    heading = t"{_kind(central, I)} moments up to order {order}"
    return Document(Report(heading, blocks, data, names=law.names))


def _values(law: Law, etas: list[Monomial], central: bool, I: Given) -> dict[Monomial, Expr]:
    moments = law.moments(I.union(*map(support, etas)))
    moments = moments.centred()[0] if central else moments
    parts = {
        eta: moments.central(eta) if central else moments.expect(moments.monomial(eta), I)
        for eta in etas
    }
    check_size(part for moment in parts.values() for part in moment)
    return {eta: moments.formula(moment, factor=bool(I)) for eta, moment in parts.items()}


def _exponents(r: int, order: int, patterns: bool, I: Given) -> Iterator[Monomial]:
    free = r - len(I)
    if patterns:
        every = (
            p + (0,) * (free - len(p)) for n in range(order + 1) for p in _partitions(n, n, free)
        )
        found = list(islice(every, MAX_ROWS + 1))
    else:
        found = monomials(free, order) if math.comb(free + order, order) <= MAX_ROWS else []
    if not 0 < len(found) <= MAX_ROWS:
        raise TooLarge(f"the table is too large: it is past the limit of {MAX_ROWS:,} rows")
    for alpha in map(iter, found):
        yield tuple(0 if i in I else next(alpha) for i in range(r))


def _partitions(n: int, largest: int, parts: int) -> Iterator[Monomial]:
    """Yield the ways to write n as at most ``parts`` falling numbers, none above ``largest``."""
    if n == 0:
        yield ()
        return
    for first in range(min(n, largest), (n - 1) // parts, -1):
        yield from ((first, *rest) for rest in _partitions(n - first, first, parts - 1))


def _kind(central: bool, I: Given) -> str:
    return "Conditional" if I else "Central" if central else "Raw"


def _mean_of(law: Law, eta: Monomial, central: bool, I: Given) -> Template:
    x = law.variables
    if central:
        x = tuple(v - Symbol(f"mu{i + 1}") for i, v in enumerate(x))
    given = t" | {joined([x[i] for i in sorted(I)])}" if I else t""
    return t"E({power(x, eta)}{given})"


def _row(law: Law, eta: Monomial, value: Expr, I: Given) -> dict[str, Any]:
    order = sum(k for i, k in enumerate(eta) if i not in I)
    condition = Formula(law.needs(order, len(I)))
    return {"exponents": eta, "moment": Formula(value), "condition": condition}
