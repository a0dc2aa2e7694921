"""What the commands share: their registration, and the options that shape the output."""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from argparse import _SubParsersAction

    from symsel.render.result import Result

type Commands = _SubParsersAction[ArgumentParser]

DOCUMENTS = ("text", "json", "latex", "markdown")
CODE = ("python", "r", "c")


def command(
    commands: Commands,
    name: str,
    summary: str,
    run: Callable[[Namespace], Result],
    *,
    example: str,
    code: bool = False,
    plot: bool = False,
    status: Callable[[Any], int] = lambda result: 0,
) -> ArgumentParser:
    """Add a command whose ``run`` returns a result, and whose ``status`` gives its exit status.

    An argument that names a file to read must have the type ``Path``: no output may replace it.
    """
    parser = commands.add_parser(
        name,
        help=summary,
        description=summary[0].upper() + summary[1:] + ".",
        epilog=f"example:\n  {example}",
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.set_defaults(run=run, status=status, plot=None)
    output = parser.add_argument_group("output")
    formats = DOCUMENTS + CODE if code else DOCUMENTS
    output.add_argument(
        "--format", type=str.lower, choices=formats, help="default: by --output, or text"
    )
    output.add_argument("--digits", type=int, metavar="N", help="significant digits of figures")
    output.add_argument("--standalone", action="store_true", help="a whole LaTeX document")
    output.add_argument("--output", metavar="FILE", help="write the result to a file")
    if plot:
        output.add_argument("--plot", metavar="FILE", help="also draw it, as PNG, SVG or PDF")
    return parser


def listed(text: str) -> list[str]:
    """Return the items of ``a, b, c``."""
    return [item.strip() for item in text.split(",") if item.strip()]
