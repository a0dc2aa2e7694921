"""The picture of Williams's example."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from symsel.render.plot import COLOURS, figure


def williams_plot(
    columns: Mapping[str, Any], theta: Sequence[Any], steps: Mapping[str, Any], S: Any
) -> Figure:
    """Draw the fit, and the ``steps`` that lead from no gap to the gap with the exact variance."""
    picture, (left, right) = figure(2)
    x, y = (np.array(columns[name], dtype=float) for name in ("density", "hardness"))
    grid = np.linspace(x.min(), x.max())
    left.plot(x, y, "o", markersize=4, label=f"{len(x)} timbers (Williams, 1959)")
    left.plot(grid, np.polyval(np.array(theta[::-1], dtype=float), grid), label="quadratic fit")
    left.set(xlabel="density (lb/ft³)", ylabel="Janka hardness (lb)", title="The data")
    left.legend(frameon=False)
    _waterfall(right, {name: float(100 * step / S) for name, step in steps.items()})
    return picture


def _waterfall(axes: Axes, steps: Mapping[str, float]) -> None:
    *causes, (last, fall) = steps.items()
    ends = list(accumulate(step for _, step in causes))
    bars = [(name, end - step, step, False) for (name, step), end in zip(causes, ends, strict=True)]
    bars += [("gap to the paper's S", 0, ends[-1], True), (last, ends[-1], fall, False)]
    bars += [("gap to the exact S", 0, ends[-1] + fall, True)]
    for k, (_, start, size, total) in enumerate(bars):
        look: dict[str, Any] = (
            {"color": COLOURS[0]} if total else {"color": "white", "hatch": "////"}
        )
        axes.barh(k, size, left=start, height=0.6, edgecolor=COLOURS[0 if total else 1], **look)
        label = f"{size:+.2f}".replace("-", "−")
        axes.text(max(start, start + size) + 0.2, k, label, va="center")
    axes.set_yticks(range(len(bars)), [bar[0] for bar in bars])
    axes.axvline(0, color="black", linewidth=0.8)
    axes.use_sticky_edges = False
    axes.margins(x=0.17)
    axes.invert_yaxis()
    axes.set(xlabel="R(∅)/n − S, in % of the paper's S", title="Where the gap comes from")
