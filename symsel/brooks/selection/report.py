"""What a selection says: the answer first, then the figures, then what they mean."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from string.templatelib import Template
from typing import TYPE_CHECKING, Any

from sympy import oo

from symsel.algebra.monomials import label
from symsel.algebra.numbers import decimal
from symsel.brooks.selection.costs import Prices
from symsel.brooks.selection.findings import FIGURES, Difference, Row, Step
from symsel.regression.names import listing
from symsel.render.report import (
    Block,
    Cell,
    Equation,
    Figure,
    Heading,
    Paragraph,
    Prose,
    Report,
    Table,
)

if TYPE_CHECKING:
    from symsel.brooks.selection.result import Selection

LONG = 48  # letters in a list of names, past which a table shows only what changes
ROOM = 70  # letters for the names and figures of a row; the top of a range gives way first


def report(result: Selection) -> Report:
    title = t"Which variables to observe"
    if result.response:
        title += t" to predict {result.response}"
    body = _by_total(result) if result.cost_path is None else _by_size(result, result.cost_path)
    blocks = [
        Paragraph(_model(result)),
        *_unfinished(result),
        *body,
        *_compared(result),
        Paragraph(_legend(result)),
        *_predictor(result),
    ]
    return Report(title, blocks, _data(result), result.notes, names=result.variables)


def spelled(keep: Sequence[str]) -> str:
    return ", ".join(keep) or "nothing"


def change(before: Sequence[str], after: Sequence[str]) -> str:
    """Return how one subset differs from another.

    >>> change(["a", "b"], ["a", "c", "d"])
    '+\\xa0c +\\xa0d −\\xa0b'
    """
    added = [f"+\N{NO-BREAK SPACE}{name}" for name in after if name not in before]
    removed = [f"−\N{NO-BREAK SPACE}{name}" for name in before if name not in after]
    return " ".join(added + removed)


def _model(result: Selection) -> Template:
    r, terms = len(result.variables), len(result.coefficients)
    text = t"Degree {result.degree} in {r} variable{'s' * (r > 1)}: {terms} terms"
    if result.rss is None:
        text += t", with the coefficients that were given."
    else:
        text += t", fitted to {result.n:,} rows. The residual sum of squares is {result.rss:g}."
    if result.forced:
        text += t" Always kept: {spelled(result.forced)}."
    if isinstance(costs := result.findings.problem.costs, Prices) and not all(costs.each):
        free = [name for name, cost in zip(result.variables, costs.each, strict=True) if not cost]
        text += t" Free to observe: {listing(free)}."
    return text


def _unfinished(result: Selection) -> Iterator[Block]:
    if not result.complete:
        what = "The total of the first" if result.cost_path is None else "The loss at each size"
        yield Paragraph(
            t"The search stopped at its time limit, so these are only the best subsets found. "
            t"{what} is proved to be within {result.gap * 101 / 100:.3g} of the least possible. "
            t"To finish, raise the time limit, or force or leave out some variables."
        )


def _by_total(result: Selection) -> Iterator[Block]:
    best, rows, digits = result.subsets[0], result.subsets[: result.top], result.digits
    yield Paragraph(
        t"Observe {spelled(best.keep)}. The loss is {best.figure(result.by, digits)} and the cost "
        t"is {best.cost:g}, a total of {best.figure('total', digits)}." + _ties(result)
    )
    labels = [spelled(row.keep) for row in rows]
    if max(map(len, labels)) > LONG:
        labels = ["the best", *(change(best.keep, row.keep) for row in rows[1:])]
    cells: list[list[Cell]] = [
        [name, row.figure("total", digits), Figure(row.cost), *_figures(row, digits)]
        for name, row in zip(labels, rows, strict=True)
    ]
    yield Table(["keep", "total", "cost", *FIGURES], cells)


def _by_size(result: Selection, path: Sequence[Step]) -> Iterator[Block]:
    text = (
        t"No costs were given, so here is the best subset of each size. If every variable costs "
        t"$c$, choose the first row whose range starts at or below $c$."
    )
    rows = {tuple(row.keep): row for row in result.subsets}
    labels = [spelled(step.keep) for step in path]
    if max(map(len, labels)) > LONG:
        labels[1:] = [change(a.keep, b.keep) for a, b in pairwise(path)]
        text += t" Each row says what changes from the row above."
    figures = [
        [*_figures(rows.pop(tuple(step.keep)), result.digits), *_range(step)] for step in path
    ]
    shown = 5 if _width(figures) + min(20, max(map(len, labels))) <= ROOM else 4
    cells: list[list[Cell]] = [
        [step.size, name, *row[:shown]]
        for step, name, row in zip(path, labels, figures, strict=True)
    ]
    yield Paragraph(text + _ties(result))
    header: list[Prose] = [*FIGURES, t"$c$ from", "to"]
    yield Table(["size", "keep", *header[:shown]], cells)
    if rows:
        others = sorted(rows.values(), key=lambda row: len(row.keep))
        yield Heading("The other subsets")
        cells = [
            [len(row.keep), spelled(row.keep), *_figures(row, result.digits)] for row in others
        ]
        yield Table(["size", "keep", *FIGURES], cells)


def _width(rows: Sequence[Sequence[Cell]]) -> int:
    return sum(
        max(len(decimal(getattr(cell, "value", None) or 0, 6)) for cell in column)
        for column in zip(*rows, strict=True)
    )


def _figures(row: Row, digits: int) -> list[Cell]:
    return [row.figure(name, digits) for name in FIGURES]


def _range(step: Step) -> list[Cell]:
    return [Figure(step.low), "" if step.high is oo else Figure(step.high)]


def _ties(result: Selection) -> Template:
    if not result.ties:
        return t""
    if result.cost_path is not None:
        return t" Nothing is lost by observing only {spelled(result.best)}."
    others = [spelled(keep) for keep in result.ties]
    if max(map(len, others)) > LONG:
        others = [f"the best {change(result.best, keep)}" for keep in result.ties]
    return t" It ties exactly with: {'; '.join(others)}{'; and more' * result.more_ties}."


def _compared(result: Selection) -> Iterator[Block]:
    if result.comparison is None:
        if result.complete and {"exact", "approx"} <= result.findings.setting.losses.keys():
            yield Paragraph("Whether exact and approx choose alike was not settled.")
        return
    ours, theirs, differences = result.by, result.comparison.by, result.comparison.differences
    if not differences:
        yield Paragraph(t"Ranking by {theirs} makes the same choice.")
        return

    def both(difference: Difference) -> Template:
        keep, instead = spelled(difference.keep), spelled(difference.instead)
        if max(len(keep), len(instead)) > LONG:
            return t"{theirs} changes the choice by {change(difference.keep, difference.instead)}"
        return t"{ours} keeps {keep}, but {theirs} keeps {instead}"

    text = t"Ranking by {theirs} chooses differently."
    first, *rest = differences
    if result.cost_path is None:
        text += t" With these costs {both(first)}."
    elif first.low is None:
        text += t" At size {len(first.keep)}, {both(first)}."
        if sizes := [str(len(difference.keep)) for difference in rest]:
            text += t" They also differ at size{'s' * (len(sizes) > 1)} {listing(sizes)}."
    else:
        text += t" Each size has the same best subset, but the ranges of $c$ move: "
        text += t"from {first.low:g} to {first.high:g}, {both(first)}."
    yield Paragraph(text)


def _legend(result: Selection) -> Template:
    setting = result.findings.setting
    text = (
        t"A loss is the rise in mean squared error from not observing the other variables, and "
        t"the ranking is by “{result.by}”. Here “exact” is Brooks's criterion (8) for a new $x$ "
        t"with {setting.law}; “paper” is (8) with the sample's own covariance, as in his section "
        t"5; and “approx” is his (14), $R(I)/n$."
    )
    if absent := [f"“{name}”" for name in FIGURES if name not in setting.losses]:
        text += t" There is no figure for {' or '.join(absent)}: "
        text += t"{setting.why_not.partition(';')[0]}."
    return text


def _predictor(result: Selection) -> Iterator[Block]:
    everything = result.best == result.variables
    yield Heading(
        "The predictor from " + ("all the variables" if everything else "the best subset")
    )
    yield Equation(t"{result.response or 'y'}", Figure(result.predictor))
    if result.predictions is not None:
        yield Heading("Predictions")
        cells: list[list[Cell]] = [[k, Figure(y)] for k, y in enumerate(result.predictions, 1)]
        yield Table(["row", result.response or "y"], cells)


def _data(result: Selection) -> dict[str, Any]:
    keys = "n dropped_rows response variables forced degree by coefficients rss best ties"
    keys += " more_ties cost_path complete gap comparison predictions notes"
    data = {key: _plain(getattr(result, key)) for key in keys.split()}
    subsets = [row.fields(result.digits) for row in result.subsets]
    polynomial = result.findings.loss.predictor(result.subsets[0].positions)
    predictor = {label(term, result.variables): value for term, value in polynomial.items()}
    return data | {"subsets": subsets, "predictor": predictor}


def _plain(value: Any) -> Any:
    """Return a value for JSON, where an endless range ends in null."""
    if hasattr(value, "__dataclass_fields__"):
        return {key: _plain(item) for key, item in vars(value).items()}
    if isinstance(value, list):
        return list(map(_plain, value))
    return None if value is oo else value
