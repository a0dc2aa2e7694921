"""Proving or refuting a user's formula."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from string.templatelib import Template
from typing import Any, Literal

import sympy
from sympy import Basic, Expr, ImmutableMatrix, Symbol

from symsel.algebra.evaluation import at_infinity
from symsel.algebra.names import place
from symsel.algebra.syntax import parse
from symsel.algebra.values import items, scalar
from symsel.claims.counterexample import counterexample
from symsel.claims.reading import Reading, Side, definitions, has_operator, indices, names_in
from symsel.errors import SymselError
from symsel.laws.student import Student
from symsel.render.report import Block, Equation, Formula, Paragraph, Prose, Report, joined
from symsel.render.result import Result

type Slip = Literal["normal", "scale", "cov"]

_SLIPS: dict[Slip, Prose] = {
    "normal": t"It would be right for the normal law: the Student's factors in $ν$ are missing.",
    "scale": t"It would be right if $Σ$ were the scale, and not the covariance.",
    "cov": t"It would be right if $Σ$ were the covariance, and not the scale.",
}


@dataclass(frozen=True, repr=False, kw_only=True)
class Check(Result):
    """The verdict on a formula. ``holds`` is None when there was no ``=`` to check.

    ``formula`` is the true value of the ``side`` that has E, Var or Cov in it, and ``difference``
    is left − right. At the ``counterexample`` the sides are ``left_value`` and ``right_value``; of
    matrices, those are at the row and column ``entry``. ``slip`` is the reading that would hold.
    """

    law: Student
    holds: bool | None
    condition: Basic
    formula: Any
    side: str = "left"
    difference: Any = None
    counterexample: dict[str, sympy.Integer] | None = None
    left_value: Expr | None = None
    right_value: Expr | None = None
    entry: tuple[int, int] | None = None
    slip: Slip | None = None
    has_means: bool = True
    label: Template | None = None

    def __bool__(self) -> bool:
        return self.holds is not False

    def report(self) -> Report:
        data = self.law.convention | {
            "holds": self.holds,
            "condition": Formula(self.condition),
            **{name: _as_data(getattr(self, name)) for name in ("formula", "difference")},
            **{
                name: getattr(self, name)
                for name in ("counterexample", "left_value", "right_value", "entry", "slip")
            },
        }
        condition = self.condition if self.condition.is_Relational and self.has_means else None
        caption = [Paragraph(self.law.caption)] if self.has_means else []
        if self.holds is None:
            return Report(
                "The formula",
                [*caption, Equation(self.label or t"value", self.formula, condition)],
                data,
            )
        if self.holds:
            title = t"True." if condition is None else t"True, for {condition}."
            proof = Paragraph("Proved: the sides are the same rational function.")
            return Report(title, [proof, *caption], data)
        return Report("False.", [*self._refutation(condition), *caption], data)

    def _refutation(self, condition: Basic | None) -> list[Block]:
        blocks: list[Block] = [Paragraph(_SLIPS[self.slip])] if self.slip else []
        formula, difference = self.formula, self.difference
        if self.entry is not None:
            i, j = self.entry
            formula, difference = formula[i, j], difference[i, j]
            blocks.append(
                Paragraph(t"The first entry that differs is in row {i + 1}, column {j + 1}.")
            )
        blocks.append(Equation(self.label or Template(self.side), formula, condition))
        blocks.append(Equation(t"left − right", difference))
        values = [
            t"${Symbol(name)} = {value}$" for name, value in (self.counterexample or {}).items()
        ]
        where = t"At {joined(values)}, the" if values else t"The"
        return [
            *blocks,
            Paragraph(
                t"{where} left side is {self.left_value} and the right side is {self.right_value}."
            ),
        ]


def _as_data(value: Any) -> Any:
    if isinstance(value, sympy.MatrixBase):
        return [list(map(Formula, row)) for row in value.tolist()]
    return None if value is None else Formula(value)


def check(
    left: Any,
    right: Any = None,
    *,
    let: Any = (),
    symbols: Any = (),
    matrix: Any = "cov",
    df: Any = "nu",
) -> Check:
    """Prove or refute ``left = right``, for Student x with the mean μ and the covariance Σ.

    Give one text with an ``=`` in it, or two sides, each text, a SymPy expression or a matrix. Text
    may hold ``E[…]``, ``Var[…]`` and ``Cov[…, …]``, each with an optional ``| x1, x2``. ``let``
    defines names, ``symbols`` declares constants, and ``matrix="scale"`` reads Σ as the scale.

    >>> check("E[x1^3] = mu1^3 + 3*mu1*sigma11").condition
    nu > 3
    >>> check("Var[x1^2] = 4 mu1^2 sigma11 + 2 sigma11^2").slip
    'normal'
    """
    lefts, rights, shape = _sides(left, right)
    named, constants = definitions(let), [str(name) for name in items(symbols)]
    r = max(
        (i for name in names_in([*lefts, *rights, *named.values()]) for i in indices(name)),
        default=1,
    )
    law = Student.symbolic(r, matrix=matrix, df=df)
    reading = Reading(law, [*lefts, *rights], named, constants)
    ring = reading.ring

    def whole(entries: Sequence[Expr]) -> Any:
        return entries[0] if shape is None else ImmutableMatrix(*shape, entries)

    a, b = list(map(reading.value, lefts)), list(map(reading.value, rights))
    turned = any(map(has_operator, rights)) and not any(map(has_operator, lefts))
    formulas = [
        side
        if isinstance(side, Expr)
        else reading.moments.formula(reading.parts(side), factor=True)
        for side in (rights if turned else lefts)
    ]
    result = Check(
        law=law,
        holds=None,
        condition=law.needs(*max(reading.orders, key=lambda order: law.bound(*order))),
        formula=whole(formulas),
        side="right" if turned else "left",
        label=reading.label((rights if turned else lefts)[0]) if shape is None else None,
        has_means=len(reading.orders) > 1,
    )
    if not rights:
        return result
    gaps = [ring.constant(0) if ring.vanishes(x - y) else x - y for x, y in zip(a, b, strict=True)]
    result = replace(
        result,
        holds=not any(gaps),
        difference=whole([ring.expression(gap.shortest()) for gap in gaps]),
    )
    if result.holds:
        return result
    k = next(k for k, gap in enumerate(gaps) if gap)
    point = counterexample(reading, a[k], b[k])
    return replace(
        result,
        counterexample={
            symbol.name: sympy.Integer(point[symbol])
            for symbol in sorted(point, key=lambda symbol: place(symbol.name))
            if symbol not in law.variables or ring.involves([a[k], b[k]], [symbol])
        },
        left_value=ring.at(a[k], point),
        right_value=ring.at(b[k], point),
        entry=None if shape is None else divmod(k, shape[1]),
        slip=_slip(law, lefts, rights, named, constants),
    )


def _sides(left: Any, right: Any) -> tuple[list[Side], list[Side], tuple[int, int] | None]:
    """Return the entries of each side, and the shape if they are matrices."""
    if right is None and isinstance(left, sympy.Equality):
        left, right = left.args
    if right is None and isinstance(left, bool | sympy.logic.boolalg.Boolean):
        raise SymselError("give the two sides as two arguments: check(left, right)")
    if isinstance(left, str) and right is None:
        first, *second = parse(left)
        return [first], [*second], None
    (a, shape), (b, other) = _entries(left), _entries([] if right is None else right)
    if right is None and shape is not None:
        raise SymselError("a matrix needs another to be checked against")
    if right is not None and shape != other:
        raise SymselError(
            f"the sides differ in shape: {shape or 'one formula'} and {other or 'one formula'}"
        )
    return a, b, shape


def _entries(side: Any) -> tuple[list[Side], tuple[int, int] | None]:
    if isinstance(side, sympy.MatrixBase):
        return [scalar(entry, "an entry") for entry in side], side.shape
    if isinstance(side, list | tuple):
        rows = [items(row) for row in side]
        if len({len(row) for row in rows}) > 1:
            raise SymselError("the rows of a matrix must have one length")
        return [_entry(entry) for row in rows for entry in row], (
            len(rows),
            len(rows[0]) if rows else 0,
        )
    return [_entry(side)], None


def _entry(value: Any) -> Side:
    if not isinstance(value, str):
        return scalar(value, "a side")
    tree, *more = parse(value)
    return more[0].fail("one side has no '='") if more else tree


def _slip(
    law: Student, lefts: list[Side], rights: list[Side], let: Mapping[str, Side], symbols: list[str]
) -> Slip | None:
    """Return the usual misreading under which the formula holds, if there is one.

    With no E, Var or Cov to take again, the left side is the one that is read anew.
    """
    nu, r = Symbol("nu"), len(law.names)
    other: Slip = "cov" if law.is_scale else "scale"
    excess = law.df / (law.df - 2)
    swap = {sigma: sigma * (1 / excess if law.is_scale else excess) for sigma in law.matrix}
    for slip in ("normal", other) if law.df is not sympy.oo else ():
        try:
            if slip == "normal":
                variant = Student.symbolic(r, df="inf")
                sides = [at_infinity(s, nu) if isinstance(s, Expr) else s for s in lefts]
            else:
                variant = Student.symbolic(r, matrix=slip, df=law.df)
                sides = [s.xreplace(swap) if isinstance(s, Expr) else s for s in lefts]
            sides = lefts if any(map(has_operator, rights)) else sides
            reading = Reading(variant, [*sides, *rights], let, symbols)
            pairs = zip(sides, rights, strict=True)
            if all(reading.ring.vanishes(reading.value(a) - reading.value(b)) for a, b in pairs):
                return slip
        except SymselError:  # the formula means nothing under that reading
            continue
    return None
