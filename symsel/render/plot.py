"""The look that all plots share."""

import io
from typing import TYPE_CHECKING

from matplotlib.figure import Figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000")


class Picture(Figure):
    """A Matplotlib figure that shows itself in Jupyter, and needs no window or pyplot."""

    def _repr_png_(self) -> bytes:
        return image(self, "png", dpi=90)


def figure(panels: int = 1) -> tuple[Figure, list[Axes]]:
    """Return a figure with ``panels`` side by side."""
    picture = Picture(figsize=(6.4 if panels == 1 else 5.2 * panels, 4.2), layout="constrained")
    row = list(picture.subplots(1, panels, squeeze=False)[0])
    for axes in row:
        axes.set_prop_cycle(color=COLOURS)
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_axisbelow(True)
    return picture, row


def plain(name: str) -> str:
    """Return a user's name as a label: Matplotlib reads a dollar sign as the start of maths."""
    return name.replace("$", r"\$")


def image(picture: Figure, kind: str, dpi: int = 200) -> bytes:
    """Return the content of a PNG, SVG or PDF file."""
    buffer = io.BytesIO()
    picture.savefig(buffer, format=kind, dpi=dpi)
    return buffer.getvalue()
