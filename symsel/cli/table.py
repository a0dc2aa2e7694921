"""The command ``table``."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from symsel.cli.algebra import add_model_options
from symsel.cli.laws import add_law_options, law_from
from symsel.cli.options import Commands, command, listed
from symsel.cli.screen import add_tables
lazy from symsel.brooks.tables import conditional_table, criterion_table, matrix_table, moment_table
lazy from symsel.render.result import Result


def add(commands: Commands) -> None:
    about = "formula tables, for a paper or a program"
    tables = commands.add_parser(
        "table", help=about, description=about.capitalize() + "."
    ).add_subparsers(title="tables", metavar="TABLE", required=True)

    def table(
        name: str, summary: str, run: Callable[[Namespace], Result], options: str
    ) -> ArgumentParser:
        parser = command(
            tables, name, summary, run, example=f"symsel table {name} {options}", code=True
        )
        add_law_options(parser)
        return parser

    moments = table(
        "moments",
        "every raw or central moment up to an order",
        lambda a: moment_table(law_from(a), a.order, central=a.central, patterns=a.patterns),
        "--vars 3 --order 4 --central --patterns",
    )
    moments.add_argument("--central", action="store_true", help="about the mean")
    conditional = table(
        "conditional",
        "the moments of some variables, given the others",
        lambda a: conditional_table(law_from(a), a.order, a.given, patterns=a.patterns),
        "--vars 2 --order 3 --given x1",
    )
    conditional.add_argument(
        "--given",
        "--keep",
        type=listed,
        action="extend",
        required=True,
        metavar="x1,x2",
        help="condition on these",
    )
    for parser, order in ((moments, 4), (conditional, 2)):
        parser.add_argument(
            "--order", type=int, default=order, help=f"the highest (default: {order})"
        )
        parser.add_argument(
            "--patterns", action="store_true", help="one row for each, up to renaming"
        )

    matrices = table(
        "matrices",
        "the blocks of M, B_JI and V",
        lambda a: matrix_table(law_from(a), a.degree, a.keep),
        "--vars 2 --keep x1 --standalone --output m.tex",
    )
    add_model_options(matrices, keep=True)
    criteria = table(
        "criteria",
        "criterion (8) for every subset",
        lambda a: criterion_table(law_from(a), a.degree, theta=a.theta),
        "--vars 2 --degree 2",
    )
    add_model_options(criteria, theta=True)
    add_tables(tables)
