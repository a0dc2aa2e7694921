"""Three small classics that come with the package.

``williams``
    Density and Janka hardness of 36 Australian timbers, the example in Brooks (1973). From
    E. J. Williams (1959), *Regression Analysis*, Wiley.
``hald``
    Heat given off by 13 cements as they set, against the shares of four ingredients. From Woods,
    Steinour & Starke (1932), *Industrial and Engineering Chemistry* 24, and A. Hald (1952),
    *Statistical Theory with Engineering Applications*.
``trees``
    Diameter (named ``Girth``), height and timber volume of 31 black cherry trees. From Ryan,
    Joiner & Ryan (1976), *The Minitab Student Handbook*.
"""

import csv
from pathlib import Path

from symsel.regression.names import find

NAMES = ("williams", "hald", "trees")


def dataset(name: str) -> dict[str, list[float]]:
    """Return an embedded data set as a dict of columns.

    Each float's shortest decimal form is the published figure, so symsel reads it exactly.

    >>> dataset("williams")["density"][:3]
    [24.7, 24.8, 27.3]
    """
    path = Path(__file__).parent / "classics" / f"{find(name, NAMES, 'data set')}.csv"
    columns = zip(*csv.reader(path.read_text().splitlines()), strict=True)
    return {heading: [float(cell) for cell in cells] for heading, *cells in columns}
