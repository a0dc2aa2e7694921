"""A selection in two panels: the loss against the subset, and what costs make of it."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from sympy import oo

from symsel.brooks.selection.findings import Row, Step
from symsel.brooks.selection.report import change, spelled
from symsel.brooks.selection.result import Selection
from symsel.errors import SymselError
from symsel.render.plot import COLOURS, figure, plain

BARS = 12
BLUE, RED, GREY = COLOURS[0], COLOURS[1], "0.6"


def plot(result: Selection) -> Figure:
    picture, (left, right) = figure(2)
    if result.cost_path is None:
        _totals(left, result, result.subsets[: min(result.top, BARS)])
        _trade_off(right, result)
    else:
        _sizes(left, result, result.cost_path)
        _path(right, result, result.cost_path)
        picture.set_figheight(max(4.2, 1 + 0.17 * len(result.variables)))
    return picture


def _float(number: Any) -> float:
    if number and not 1e-150 < abs(float(number)) < 1e150:
        raise SymselError("these figures are too large or too small to draw: rescale the response")
    return float(number)


def _loss(row: Row) -> float:
    return _float(row.figure(row.by).value)


def _short(text: str, most: int = 30) -> str:
    return plain(text if len(text) <= most else text[: most - 1] + "…")


def _totals(axes: Axes, result: Selection, rows: Sequence[Row]) -> None:
    labels = [spelled(row.keep) for row in rows]
    if max(map(len, labels)) > 30:
        labels = ["the best", *(change(result.best, row.keep) for row in rows[1:])]
    places, costs = range(len(rows)), [_float(row.cost) for row in rows]
    axes.barh(places, costs, color="white", edgecolor=RED, hatch="////", label="cost")
    bars = axes.barh(
        places, list(map(_loss, rows)), left=costs, color=BLUE, label=f"loss ({result.by})"
    )
    totals = [_float(row.figure("total").value) for row in rows]
    axes.bar_label(bars, [f"{total:.5g}" for total in totals], padding=3, fontsize="small")
    axes.set_yticks(places, list(map(_short, labels)))
    axes.invert_yaxis()
    axes.set_xlim(right=1.2 * max(*totals, *costs) or 1)
    axes.set(xlabel="total", title=f"The best is {_short(spelled(result.best), 36)}")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=2, frameon=False)


def _trade_off(axes: Axes, result: Selection) -> None:
    rows = result.subsets
    costs, losses = [_float(row.cost) for row in rows], list(map(_loss, rows))
    axes.plot(costs[1:], losses[1:], "o", color=BLUE, fillstyle="none", label="the others listed")
    axes.plot(costs[0], losses[0], "*", color=RED, markersize=13, label="the best")
    axes.axline((costs[0], losses[0]), slope=-1, color=GREY, linestyle="--", label="the same total")
    axes.set(xlabel="cost", ylabel=f"loss ({result.by})", title="Loss against cost")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=3, frameon=False)


def _sizes(axes: Axes, result: Selection, path: Sequence[Step]) -> None:
    leaders = [result.subset(step.keep) for step in path]
    sizes = [step.size for step in path]
    if others := [row for row in result.subsets if row not in leaders]:
        at = [len(row.keep) for row in others]
        axes.plot(
            at, list(map(_loss, others)), "o", color=GREY, fillstyle="none", label="the others"
        )
    axes.plot(sizes, list(map(_loss, leaders)), "o-", markersize=4, label=f"the best ({result.by})")
    other = "exact" if result.by == "approx" else "approx"
    if other in leaders[0].losses:
        losses = [_float(row.figure(other).value) for row in leaders]
        axes.plot(sizes, losses, "x:", color=RED, markersize=5, label=f"the same ({other})")
    positive = [loss for row in leaders if (loss := _loss(row))]
    if positive and max(positive) > 100 * min(positive):
        axes.set_yscale("symlog", linthresh=10.0 ** int(f"{min(positive):e}".partition("e")[2]))
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="variables kept", ylabel="loss", title="Loss against subset")
    axes.legend(frameon=False)


def _path(axes: Axes, result: Selection, path: Sequence[Step]) -> None:
    """A bar for each variable, over the common costs at which it is worth observing."""
    ends = [_float(step.low) for step in path if step.low] or [1]
    least, most = min(ends) / 4, max(ends) * 4
    spans: dict[str, list[tuple[float, float]]] = {name: [] for name in result.variables}
    for step in path:
        if step.low is not None and step.high:
            low = max(least, _float(step.low))
            high = most if step.high is oo else _float(step.high)
            for name in step.keep:
                spans[name].append((low, high - low))
    names = sorted(spans, key=lambda name: -max(map(sum, spans[name]), default=0))
    for place, name in enumerate(names):
        axes.broken_barh(spans[name], (place - 0.35, 0.7), color=BLUE, linewidth=0.4)
    axes.set_yticks(range(len(names)), [_short(name, 20) for name in names])
    axes.set(xscale="log", xlim=(least, most), ylim=(len(names) - 0.3, -0.7))
    axes.set(xlabel="cost of each variable", title="The variables to observe, by cost")
    axes.grid(axis="x", color="0.9")
