"""The options of the commands that read a table."""

import csv
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any


def add_data_options(parser: ArgumentParser) -> None:
    """Add the file, as ``args.file``, and the options that say how to read it."""
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="a CSV, TSV, .dat or xlsx table, or - for standard input",
    )
    data = parser.add_argument_group("data")
    data.add_argument("--response", required=True, metavar="NAME", help="the column to explain")
    data.add_argument(
        "--use",
        type=_names,
        action="extend",
        metavar="A,B",
        help="the variables; default: every other column of numbers",
    )
    data.add_argument("--decimal", metavar="MARK", help="'.' or ',': settles what 1,234 means")
    data.add_argument("--encoding", metavar="NAME", help="if not UTF-8, UTF-16 or Windows-1252")
    data.add_argument("--sheet", metavar="NAME", help="of a workbook, by name or number")


def data_options(args: Namespace) -> dict[str, Any]:
    """Return the keywords that ``read`` takes."""
    return {key: getattr(args, key) for key in ("response", "use", "decimal", "encoding", "sheet")}


def _names(text: str) -> list[str]:
    """Return the names in ``a, "mass, kg"``, which are quoted as in a file."""
    [names] = csv.reader([" ".join(text.splitlines())], skipinitialspace=True)
    return [name.strip() for name in names if name.strip()]
