"""``symsel screen``, and the tables of Gupta and Huang's cumulants and constants."""

from argparse import Namespace

from symsel.cli.files import add_data_options, data_options
from symsel.cli.options import Commands, command, listed
lazy from symsel.gupta_huang.screening import screen
lazy from symsel.gupta_huang.tables import constant_table, cumulant_table
lazy from symsel.render.result import Result


def add(commands: Commands) -> None:
    """Add ``symsel screen``."""
    parser = command(
        commands,
        "screen",
        "say which variables are needed, by Gupta and Huang's rules",
        _screen,
        example="symsel screen hald.csv --response y --inferior 0.5 --confidence 0.9",
        plot=True,
    )
    add_data_options(parser)
    rule = parser.add_argument_group("rule")
    rule.add_argument(
        "--inferior",
        required=True,
        metavar="D2",
        help="a model is inferior if the full model's variance is at most D2 times its own",
    )
    rule.add_argument(
        "--confidence",
        required=True,
        metavar="P",
        help="the least chance of rejecting every inferior model, such as 0.9",
    )
    rule.add_argument("--variance", metavar="V", help="the error variance, if known: use rule R")
    rule.add_argument(
        "--superior", metavar="D1", help="a model is superior if that ratio is at least D1"
    )
    rule.add_argument(
        "--method",
        type=str.lower,
        choices=("guaranteed", "normal", "edgeworth", "printed"),
        default="guaranteed",
        help="the constant; the last three follow the paper, and carry no guarantee",
    )
    rule.add_argument(
        "--compare", action="store_true", help="also simulate what each constant attains"
    )


def _screen(args: Namespace) -> Result:
    keys = ("inferior", "confidence", "variance", "superior", "method", "compare")
    options = {key: getattr(args, key) for key in keys} | data_options(args)
    return screen(args.file, digits=max(args.digits or 0, 15), **options)


def add_tables(tables: Commands) -> None:
    """Add ``symsel table cumulants`` and ``symsel table constants``."""
    cumulants = command(
        tables,
        "cumulants",
        "the joint cumulants of the drop-one sums of squares",
        _cumulants,
        example="symsel table cumulants --vars 3 --order 3 --patterns",
        code=True,
    )
    cumulants.add_argument("--vars", type=int, default=2, metavar="K", help="default: 2")
    cumulants.add_argument("--order", type=int, default=3, metavar="N", help="default: 3")
    cumulants.add_argument(
        "--patterns", action="store_true", help="one row for each pattern, up to renaming"
    )
    cumulants.add_argument(
        "--surrogate", action="store_true", help="of the paper's surrogate, not the exact law"
    )

    constants = command(
        tables,
        "constants",
        "the guaranteed constant c of the screening rules",
        _constants,
        example="symsel table constants --rows 20,50,100 --vars 2,5 --inferior 0.5,0.8",
        code=True,
    )
    for option, default, about in [
        ("--rows", "20,50,100,500", "values of N"),
        ("--vars", "1,2,5,10", "values of k"),
        ("--inferior", "0.5,0.8", "values of delta2"),
        ("--confidence", "0.9,0.95,0.99", "values of P*"),
    ]:
        constants.add_argument(
            option, type=listed, default=default, metavar="A,B", help=f"{about}; default: {default}"
        )
    constants.add_argument(
        "--rule", default="R'", help="R if the variance is known; default: R', which estimates it"
    )


def _cumulants(args: Namespace) -> Result:
    return cumulant_table(args.vars, args.order, patterns=args.patterns, surrogate=args.surrogate)


def _constants(args: Namespace) -> Result:
    grid = {"inferior": args.inferior, "confidence": args.confidence, "rule": args.rule}
    digits = args.digits or (15 if args.format == "json" else 6)
    return constant_table(n=args.rows, k=args.vars, digits=digits, **grid)
