"""Pictures of a screening, and of what each constant attains."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from symsel.algebra.numbers import decimal, exact
from symsel.gupta_huang.rules import METHODS, calibrate
from symsel.gupta_huang.setting import shortest
from symsel.gupta_huang.simulation import correct, draw_least
from symsel.render.plot import COLOURS, figure, plain
lazy from symsel.gupta_huang.comparison import Comparison
lazy from symsel.gupta_huang.screening import Screening

MOST_NAMES = 100  # more variables than this are drawn, but not named
LEVELS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.99)
MARKERS, LINES = "os^D", ("-", "--", "-.", ":")


def screening(found: Screening) -> Figure:
    """Draw each variable's statistic against the threshold."""
    picture, panels = figure(2 if found.comparison else 1)
    picture.set_figheight(max(4.2, 1.6 + 0.16 * min(len(found.variables), MOST_NAMES)))
    _statistics(panels[0], found)
    if found.comparison:
        _attained(panels[1], found.comparison)
    return picture


def comparison(four: Comparison) -> Figure:
    """Draw the attained probability against P* for each method."""
    picture, (axes,) = figure()
    _attained(axes, four)
    return picture


def _statistics(axes: Axes, found: Screening) -> None:
    values = np.array([float(min(v.statistic, 10**100)) for v in found.variables])
    needed, rows = np.array([v.needed for v in found.variables]), np.arange(len(values))
    rule, threshold = found.calibration, float(min(found.threshold, 10**100))
    label = f"threshold, {decimal(rule.t, min(4, rule.known_digits))}"
    axes.axvline(threshold, color="black", linestyle="--", linewidth=1, label=label)
    axes.hlines(rows, threshold, values, color="0.75", linewidth=1, zorder=1)
    if needed.any():
        axes.plot(values[needed], rows[needed], "o", color=COLOURS[0], label="needed")
    if not needed.all():
        style = {"color": COLOURS[1], "markerfacecolor": "white", "label": "may be dropped singly"}
        axes.plot(values[~needed], rows[~needed], "s", **style)  # type: ignore[arg-type]
    if values.max() > 20 * threshold > 0:  # keep the close calls apart
        axes.set_xscale("symlog", linthresh=10 ** np.ceil(np.log10(threshold)))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:g}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
    named = len(rows) <= MOST_NAMES
    axes.set_yticks(rows if named else [], [plain(v.name) for v in found.variables if named])
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.set_xlabel(r"$SS_i/\sigma^2$" if rule.setting.known_variance else "partial $F$")
    axes.set_title(
        rf"Rule ${found.rule}$, $\delta_2$ = {shortest(rule.setting.delta2)}, "
        f"$P^*$ = {shortest(rule.confidence)}, {found.method} constant",
        fontsize="medium",
    )
    _legend(axes)


def _attained(axes: Axes, four: Comparison) -> None:
    first = four.rules["guaranteed"]
    design, setting = first.design, first.setting
    levels = sorted({*map(exact, LEVELS), first.confidence})
    promised = np.array(levels, dtype=float)
    for method, simulation in four.attained.items():
        least = draw_least(design, setting, np.array(simulation.mu), np.random.default_rng(0))
        rule_for = partial(calibrate, design, inferior=setting.delta2, rule=setting.rule, digits=6)
        rules = [rule_for(confidence=level, method=method) for level in levels]
        attained = [correct(setting, rule.t, least).mean() for rule in rules]
        i = METHODS.index(method)
        axes.plot(promised, attained, MARKERS[i] + LINES[i], color=COLOURS[i], ms=4, label=method)
    ends, bottom = [promised[0], 1], max(0, min(axes.get_ylim()[0], promised[0]))
    axes.fill_between(ends, bottom, ends, color="0.92", zorder=0, label="short of $P^*$")
    axes.set_ylim(bottom, 1.01)
    axes.set_xlabel("promised probability, $P^*$")
    axes.set_ylabel("attained probability of a correct decision")
    axes.set_title(
        rf"Rule ${setting.rule}$, $N$ = {setting.n}, $k$ = {setting.k}, "
        rf"$\delta_2$ = {shortest(setting.delta2)}, simulated",
        fontsize="medium",
    )
    _legend(axes)


def _legend(axes: Axes) -> None:
    """Put the legend under the axes, where it hides no point."""
    axes.legend(
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=4,
        ncols=3,
        frameon=False,
        fontsize="small",
    )
