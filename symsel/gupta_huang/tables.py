"""Tables of the joint cumulants, and of the guaranteed constant."""

import math
from collections.abc import Iterable
from itertools import product
from typing import Any

from flint import fmpq
lazy import sympy

from symsel.algebra.monomials import monomials
from symsel.algebra.numbers import exact
from symsel.errors import SymselError, TooLarge, whole_number
from symsel.gupta_huang.guaranteed import checked_digits, guaranteed_threshold
from symsel.gupta_huang.setting import Setting, checked_rule, proportion, shortest
from symsel.progress import progress
from symsel.render.report import Cell, Equation, Figure, Formula, Lookup, Paragraph, Report, Table
from symsel.render.result import Document
lazy from symsel.gupta_huang.law import MAX_ORDER, SumsOfSquares

MAX_CUMULANTS = 5_000
MAX_CONSTANTS = 10_000  # at 15 digits; the work for each grows like the square of its digits


def cumulant_table(
    k: int, order: int, *, patterns: bool = False, surrogate: bool = False
) -> Document:
    """Return the joint cumulants of S₁ … S_k up to ``order``, where S_i = SS_i/σ².

    With ``patterns``, those that differ by a renaming are given once. With ``surrogate``, they
    belong to the paper's surrogate law.
    """
    law, order = (
        SumsOfSquares.symbolic(k),
        whole_number(order, "the order", least=1, most=MAX_ORDER),
    )
    used = min(k, order) if patterns else k
    if math.comb(used + order, order) > MAX_CUMULANTS * (20 if patterns else 1):
        raise TooLarge(f"this table is past the limit of {MAX_CUMULANTS:,} cumulants")
    wanted = [
        eta + (0,) * (k - used)
        for eta in monomials(used, order)[1:]
        if not patterns or list(eta) == sorted(eta, reverse=True)
    ]
    if surrogate:
        law = law.surrogate(sympy.Symbol("delta2"))
    equations, rows = [], []
    for eta, value in zip(wanted, law.cumulants(wanted), strict=True):
        indices = [i + 1 for i, power in enumerate(eta) for _ in range(power)]
        left = t"κ({sympy.Symbol(f'S{indices[0]}')}"
        for i in indices[1:]:
            left += t", {sympy.Symbol(f'S{i}')}"
        equations.append(Equation(left + t")", value, name="kappa_" + "_".join(map(str, eta))))
        rows.append({"exponents": eta, "formula": Formula(value)})
    caption = (
        t"$S_i = SS_i/σ²$, where $SS_i$ is the residual sum of squares without variable $i$. "
        t"The full model has $m$ degrees of freedom, and $r_ij$ is the correlation of its "
        t"estimates of $β_i$ and $β_j$. "
    )
    if surrogate:
        caption += t"This is the paper's surrogate: the law at $β = 0$, divided by $δ₂$."
    else:
        caption += t"$μ_i$ is $β_i$ in units of its estimate's standard deviation."
    title = "Joint cumulants of the drop-one sums of squares"
    data = {"k": k, "order": order, "surrogate": surrogate, "cumulants": rows}
    return Document(Report(title, [Paragraph(caption), *equations], data))


def constant_table(
    *, n: Any, k: Any, inferior: Any, confidence: Any, rule: str = "R'", digits: int = 6
) -> Document:
    """Return the guaranteed c over a grid. Each of N, k, δ₂ and P* is a value or a list.

    >>> constant_table(n=13, k=4, inferior=[0.3, 0.5], confidence=0.9)  # doctest: +ELLIPSIS
    The guaranteed constant c of rule R′
    ...0.454791...0.501182
    """
    rule, digits = checked_rule(rule), checked_digits(digits)
    rows, counts = [_whole(v, "N") for v in _values(n)], [_whole(v, "k") for v in _values(k)]
    deltas = [proportion(value, "δ₂ (inferior)") for value in _values(inferior)]
    levels = [proportion(value, "P* (confidence)") for value in _values(confidence)]
    size = len(rows) * len(counts) * len(deltas) * len(levels)
    if size > 1 and size * max(1, digits / 15) ** 2 > MAX_CONSTANTS:
        raise TooLarge(
            f"{size:,} constants of {digits} digits are past the limit of {MAX_CONSTANTS:,} "
            "constants of 15 digits"
        )
    grid = list(product(rows, counts, deltas))
    spare = 1 if rule == "R" else 2
    usable = [cell for cell in grid if cell[0] >= cell[1] + spare]
    settings = [Setting.checked(*cell, rule) for cell in usable or grid]

    constants: dict[Setting, list[Figure]] = {}
    with progress("constants", len(settings)) as advance:
        for setting in settings:
            thresholds = (guaranteed_threshold(setting, level, digits) for level in levels)
            constants[setting] = [Figure(setting.constant(t), digits) for t in thresholds]
            advance(1)
    notes = [f"left out where N < k + {spare}: too few rows"] * (len(usable) < len(grid))
    return Document(_constants_report(constants, levels, rule, digits, notes))


def _constants_report(
    constants: dict[Setting, list[Figure]],
    levels: list[fmpq],
    rule: str,
    digits: int,
    notes: list[str],
) -> Report:
    arguments = ("n", "k", "inferior", "confidence")
    entries: list[list[int | Figure]] = [
        [setting.n, setting.k, Figure(setting.delta2), Figure(level), c]
        for setting, row in constants.items()
        for level, c in zip(levels, row, strict=True)
    ]
    rows: list[list[Cell]] = [[s.n, s.k, shortest(s.delta2), *row] for s, row in constants.items()]
    header = [t"$N$", t"$k$", t"$δ₂$", *(t"$P*$ = {shortest(level)}" for level in levels)]
    if rule == "R":
        name, test = t"$R$", t"$SS_i/σ² ≥ νc/δ₂$"
    else:
        name, test = t"$R′$", t"$SS_i/ν ≥ (c/δ₂)·SS₀/(ν − 1)$"
    caption = (
        t"With $N$ rows, $k$ variables and $ν = N − k$, keep variable $i$ if {test}. Then every "
        t"inferior drop-one model is rejected with probability at least $P*$, on any design."
    )
    table = Table(header, rows, Lookup("guaranteed_c", arguments, entries))
    listed = [dict(zip((*arguments, "c"), entry, strict=True)) for entry in entries]
    title = t"The guaranteed constant $c$ of rule {name}"
    data = {"rule": rule, "constants": listed}
    return Report(title, [Paragraph(caption), table], data, notes, digits)


def _values(given: Any) -> list[Any]:
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not values:
        raise SymselError("each of N, k, δ₂ and P* needs at least one value")
    return values


def _whole(value: Any, what: str) -> int:
    number = exact(value, what)
    if number.q != 1 or number < 1:
        raise SymselError(f"{what} must be a positive whole number, not {shortest(number)}")
    return int(number.p)
