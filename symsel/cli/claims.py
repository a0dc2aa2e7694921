"""The commands ``check`` and ``verify``."""

from argparse import Namespace

from symsel.cli.laws import add_df_options, add_matrix_option
from symsel.cli.options import Commands, command, listed
lazy from symsel.claims.checking import check
lazy from symsel.claims.ledger import verify
lazy from symsel.render.result import Result


def add(commands: Commands) -> None:
    summary = "prove or refute a formula about Student moments"
    example = (
        "symsel check 'Var[x1^2] = 4*mu1^2*sigma11 + (3*k-1)*sigma11^2' --let 'k = (nu-2)/(nu-4)'"
    )
    parser = command(
        commands, "check", summary, _check, example=example, status=lambda result: int(not result)
    )
    parser.add_argument(
        "formula", help="with E[...], Var[...], Cov[..., ...], each optionally | x1, x2"
    )
    parser.add_argument(
        "--let", action="append", default=[], metavar="'k = ...'", help="define a name"
    )
    parser.add_argument(
        "--symbols",
        type=listed,
        action="extend",
        default=[],
        metavar="a,b",
        help="constants of your own",
    )
    add_matrix_option(parser)
    add_df_options(parser)

    summary = "run the checks of both papers' claims"
    parser = command(
        commands,
        "verify",
        summary,
        _verify,
        example="symsel verify B22",
        status=lambda ledger: int(not ledger.confirmed),
    )
    parser.add_argument(
        "ids", nargs="*", metavar="ID", help="claims to work through, such as B22 or G16"
    )
    parser.add_argument(
        "--errata", action="store_true", help="only what is not true as printed, with corrections"
    )


def _check(args: Namespace) -> Result:
    return check(
        args.formula, let=args.let, symbols=args.symbols, matrix=args.matrix or "cov", df=args.df
    )


def _verify(args: Namespace) -> Result:
    ledger = verify(args.ids)
    return ledger.errata() if args.errata else ledger
