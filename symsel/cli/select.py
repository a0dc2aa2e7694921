"""``symsel select``: Brooks's choice of variables on a user's table."""

from argparse import Namespace
from pathlib import Path

from symsel.cli.files import add_data_options, data_options
from symsel.cli.options import Commands, command, listed
from symsel.errors import SymselError
lazy from symsel.brooks.selection.select import select
lazy from symsel.render.result import Result


def add(commands: Commands) -> None:
    parser = command(
        commands,
        "select",
        "choose the variables that are worth their cost, by Brooks's criterion",
        run,
        example="symsel select trees.csv --response Volume --cost Girth=5 --cost Height=8",
        plot=True,
        status=lambda result: 0 if result.complete else 3,
    )
    add_data_options(parser)
    model = parser.add_argument_group("model").add_argument
    model("--degree", type=int, default=2, metavar="N", help="of the polynomial; default: 2")
    model("--zero", action="append", metavar="TERM", help="fix a term at 0: 1, a^2, 'a*b'")
    model("--prior", type=Path, metavar="FILE", help="a Normal-Wishart prior for x, in TOML")
    model(
        "--experiment",
        choices=("random", "designed"),
        default="random",
        help="designed: the rows say nothing of a new x; default: random",
    )
    model("--pareto", metavar="ALPHA", help="x is uniform from 0 to a bound with a Pareto prior")
    choice = parser.add_argument_group("choice").add_argument
    choice(
        "--cost",
        action="append",
        metavar="[NAME=]C",
        help="of one variable, or of all the others; in squared units of the response",
    )
    choice("--force", type=listed, action="extend", metavar="A,B", help="always keep these")
    choice(
        "--by",
        choices=("exact", "paper", "approx"),
        default="exact",
        help="the loss to rank by; default: exact",
    )
    choice("--top", type=int, default=10, metavar="N", help="how many to list; default: 10")
    choice("--time-limit", default=60, metavar="SECONDS", help="of the search; default: 60")
    choice("--predict", type=Path, metavar="FILE", help="new rows, with the kept columns")


def run(args: Namespace) -> Result:
    if str(args.file) == str(args.predict) == "-":
        raise SymselError("the data and --predict cannot both be standard input")
    costs = typed_costs(args.cost or [])
    common = costs.pop(None, None)
    keys = "degree", "by", "top", "prior", "experiment", "pareto", "predict", "time_limit"
    return select(
        args.file,
        costs=costs or None,
        cost=common,
        force=args.force or (),
        zero=args.zero or (),
        **{key: getattr(args, key) for key in keys},
        **data_options(args),
    ).showing(args.digits)


def typed_costs(words: list[str]) -> dict[str | None, str]:
    """Return the costs by name, where None stands for every other variable.

    >>> typed_costs(["2", "a=5,b=1/2", "height, cm=3"])
    {None: '2', 'a': '5', 'b': '1/2', 'height, cm': '3'}
    """
    costs: dict[str | None, str] = {}
    for word in words:
        for name, value in _pairs(word):
            if name in costs:
                raise SymselError(f"--cost gives the cost of {name or 'every variable'} twice")
            costs[name] = value
    return costs


def _pairs(word: str) -> list[tuple[str | None, str]]:
    """Split ``a=5,b=1``. A name may hold a comma, or else an equals sign."""
    if "=" not in word:
        return [(None, word)]
    items = word.split(",")
    if not all("=" in item for item in items):
        items = [word]
    return [(name.strip(), value) for name, _, value in (item.rpartition("=") for item in items)]
