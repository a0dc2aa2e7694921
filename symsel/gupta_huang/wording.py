"""A screening in plain words. No reader may conclude that the droppable variables can all go."""

from collections.abc import Sequence
from dataclasses import asdict
from string.templatelib import Template

from flint import fmpq

from symsel.gupta_huang.setting import shortest
from symsel.render.report import Cell, Figure, Heading, Paragraph, Prose, Report, Table
lazy from symsel.gupta_huang.screening import Screening


def report(found: Screening) -> Report:
    """Return the decisions first, and then what stands behind them."""
    rule, data = found.calibration, found.model.data
    blocks = [
        *map(Paragraph, _decisions(found)),
        _table(found),
        *rule.statement(),
        *map(Paragraph, _promise(found)),
    ]
    facts = rule.facts() | {
        "response": data.response,
        "dropped_rows": found.dropped_rows,
        "variance": found.variance,
        "superior": found.superior,
        "rss": found.rss,
        "variables": [asdict(variable) for variable in found.variables],
        "needed": found.needed,
        "droppable": found.droppable,
        "rss_needed_only": found.rss_needed_only,
        "sup_t1": rule.figure(found.sup_t1),
        "inf_t2": rule.figure(found.inf_t2),
        "attained": found.attained.report().data if found.attained else None,
        "comparison": found.comparison.rows() if found.comparison else None,
    }
    if found.comparison:
        blocks += [Heading("The constants compared"), *found.comparison.blocks()]
    title = t"Which variables does the linear model for {data.response} need?"
    return Report(title, blocks, facts, notes=(*data.notes, *found.model.notes))


def _decisions(found: Screening) -> list[Prose]:
    needed, droppable = found.needed, found.droppable
    first = f"Needed: {_listed(needed, 'and')}." if needed else "No single variable is needed."
    if not droppable:
        return [f"{first} No variable may be dropped."]
    if len(droppable) == 1:
        return [f"{first} Only {droppable[0]} may be dropped."]
    return [
        t"{first} Any one of {_listed(droppable, 'or')} may be dropped, provided that all the "
        t"other variables stay.",
        t"The rule does not say that two or more can go together. Dropping "
        t"{'both' if len(droppable) == 2 else f'all {len(droppable)}'} would take the residual "
        t"sum of squares from {found.rss:g} to {found.rss_needed_only:g}.",
    ]


def _table(found: Screening) -> Table:
    scaled = found.variance is not None
    header: list[Prose] = ["variable", t"$SS_i$", t"partial $F$", *[t"$SS_i/σ²$"] * scaled]
    rows: list[list[Cell]] = [
        [
            v.name,
            *map(Figure, [v.ss, v.partial_f, *[v.statistic] * scaled]),
            found.calibration.figure(found.calibration.t),
            "needed" if v.needed else "may be dropped singly",
        ]
        for v in found.variables
    ]
    return Table([*header, "threshold", "decision"], rows)


def _promise(found: Screening) -> list[Template]:
    rule = found.calibration
    p_star = shortest(rule.confidence)
    text = (
        t"$SS_i$ is the residual sum of squares without variable $i$; with all of them it is "
        t"{found.rss:g}. The model without a variable is inferior if its true residual variance "
        t"is at least {_ratio(rule.setting.delta2)} times that of the full model. "
    )
    if found.attained:
        probability, error = found.attained.figures
        text += (
            t"The {found.method} constant carries no guarantee. On this design its chance of "
            t"rejecting every inferior model is {probability} (standard error {error}, simulated "
            t"at the worst boundary configuration found), where {p_star} was asked for."
        )
    else:
        text += t"Whatever the coefficients, all inferior models are rejected with probability at "
        text += t"least {p_star}. The rule errs on the side of keeping: it is no significance test."
    counts = t"The expected number of inferior models that pass, $E(T₁)$, is at most "
    counts += t"{rule.figure(found.sup_t1)}."
    if found.superior is not None:
        counts += (
            t" A model is superior if that ratio is at most {_ratio(found.superior)}. If there is "
            t"one, the expected number that pass, $E(T₂)$, is at least {rule.figure(found.inf_t2)}."
        )
    if found.variance is not None and rule.t > 0 and rule.keeps(found.model.rss / found.variance):
        warning = (
            t"With $σ²$ = {shortest(found.variance)}, the full model itself reaches the threshold, "
            t"so every variable is kept whatever its coefficient."
        )
        return [warning, text, counts]
    return [text, counts]


def _ratio(delta: fmpq) -> Cell:
    text = shortest(1 / delta)
    return text if len(text) < 7 and "/" not in text else Figure(1 / delta)


def _listed(names: Sequence[str], word: str) -> str:
    *first, last = names
    return f"{', '.join(first)} {word} {last}" if first else last
