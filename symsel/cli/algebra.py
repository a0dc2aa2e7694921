"""The commands ``williams``, ``moment`` and ``derive``."""

from argparse import ArgumentParser, Namespace

from symsel.cli.laws import add_law_options, entries, law_from
from symsel.cli.options import Commands, command, listed
lazy from symsel.brooks.derivation import derive
lazy from symsel.brooks.tables import one_moment
lazy from symsel.brooks.williams import williams
lazy from symsel.render.result import Result


def add(commands: Commands) -> None:
    summary = "Brooks's exact criterion against R(I)/n, on Williams's data"
    command(
        commands,
        "williams",
        summary,
        lambda _: williams(),
        example="symsel williams --digits 30",
        plot=True,
    )

    summary = "one moment of the Student law, and its condition"
    parser = command(commands, "moment", summary, _moment, example="symsel moment 2 1 --df 11")
    parser.add_argument("exponents", type=int, nargs="+", help="one for each variable")
    parser.add_argument("--central", action="store_true", help="about the mean")
    parser.add_argument(
        "--given",
        type=listed,
        action="extend",
        default=[],
        metavar="x1,x2",
        help="condition on these",
    )
    add_law_options(parser)

    summary = "the terms, M, B_JI, V, criterion (8) and the predictor"
    example = "symsel derive --vars 2 --degree 2 --keep x1"
    parser = command(commands, "derive", summary, _derive, example=example, code=True)
    add_model_options(parser, keep=True, theta=True)
    form = parser.add_mutually_exclusive_group()
    form.add_argument(
        "--only", type=listed, metavar="B,V", help="of phi, M, B, V, criterion, predictor"
    )
    form.add_argument(
        "--compact", action="store_true", help="in m_J, C and q, which is far shorter"
    )
    add_law_options(parser)


def add_model_options(parser: ArgumentParser, *, keep: bool = False, theta: bool = False) -> None:
    parser.add_argument("--degree", type=int, default=2, help="of the regression (default: 2)")
    if keep:
        parser.add_argument(
            "--keep",
            type=listed,
            action="extend",
            default=[],
            metavar="x1,x2",
            help="the variables that are observed (default: none)",
        )
    if theta:
        parser.add_argument(
            "--theta", type=entries, metavar="1,2,1/2", help="the coefficients, in order"
        )


def _moment(args: Namespace) -> Result:
    law = law_from(args, len(args.exponents))
    return one_moment(law, args.exponents, central=args.central, given=args.given)


def _derive(args: Namespace) -> Result:
    derivation = derive(law_from(args), args.degree, args.keep, theta=args.theta)
    if args.compact:
        return derivation.compact
    return derivation.only(*args.only) if args.only else derivation
