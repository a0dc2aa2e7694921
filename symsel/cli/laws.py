"""The options that describe a Student law."""

from argparse import ArgumentParser, Namespace, _ArgumentGroup

from symsel.cli.options import listed
from symsel.errors import SymselError
lazy from symsel.laws.student import Student


def add_matrix_option(parser: ArgumentParser | _ArgumentGroup) -> None:
    parser.add_argument(
        "--matrix",
        type=str.lower,
        choices=("cov", "covariance", "scale"),
        metavar="{cov,scale}",
        help="what the symbols sigma11, sigma12, ... stand for (default: cov)",
    )


def add_df_options(parser: ArgumentParser | _ArgumentGroup) -> None:
    df = parser.add_mutually_exclusive_group()
    df.add_argument("--df", default="nu", metavar="NU", help="the degrees of freedom: 11, n-1, inf")
    df.add_argument(
        "--normal", action="store_const", const="inf", dest="df", help="the same as --df inf"
    )


def add_law_options(parser: ArgumentParser) -> None:
    """Add the options of a law; whatever they leave out stays a symbol."""
    law = parser.add_argument_group("the law of x (what is left out stays a symbol)")
    law.add_argument("--vars", type=int, metavar="R", help="the number of variables")
    law.add_argument("--names", type=listed, metavar="a,b", help="their names (default: x1,x2,...)")
    law.add_argument("--mean", metavar="1,-2", help="numbers, or formulas in symbols such as rho")
    matrix = law.add_mutually_exclusive_group()
    matrix.add_argument("--cov", metavar="'2,1/2;1/2,3'", help="the covariance, row by row")
    matrix.add_argument(
        "--scale", metavar="MATRIX", help="the scale: (nu-2)/nu times the covariance"
    )
    add_matrix_option(law)
    add_df_options(law)


def law_from(args: Namespace, r: int | None = None) -> Student:
    """Return the law that the options describe, in r variables if the command knows how many."""
    kind = "scale" if args.scale is not None or args.matrix == "scale" else "cov"
    if (args.cov is not None and kind == "scale") or (
        args.scale is not None and args.matrix not in (None, "scale")
    ):
        raise SymselError(f"--matrix {args.matrix} contradicts the matrix that is given")
    mean = None if args.mean is None else entries(args.mean)
    text = args.scale if kind == "scale" else args.cov
    rows = None if text is None else [entries(row) for row in text.strip().rstrip(";").split(";")]
    lists = {"--names": args.names, "--mean": mean, f"--{kind}": rows}
    sizes = {"the exponents": r, "--vars": args.vars} | {k: len(v) for k, v in lists.items() if v}
    known = {option: size for option, size in sizes.items() if size is not None}
    if not known:
        raise SymselError("say how many variables there are, with --vars")
    if len(set(known.values())) > 1:
        counts = ", ".join(f"{size} by {option}" for option, size in known.items())
        raise SymselError(f"the lengths do not agree: the number of variables is {counts}")
    symbols = Student.symbolic(min(known.values()))
    matrix = {kind: rows or symbols.matrix}
    return Student(mean=mean or symbols.mean, df=args.df, names=args.names, **matrix)


def entries(text: str) -> list[str]:
    """Return the values in ``1, -2``."""
    return [entry.strip() for entry in text.split(",")]
