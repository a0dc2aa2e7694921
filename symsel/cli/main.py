"""The ``symsel`` command: parse, run, write, and turn each way of stopping into an exit status."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from symsel.cli import algebra, claims, screen, select, table
from symsel.errors import SymselError
lazy from symsel.algebra.numbers import checked_digits
lazy from symsel.render.files import write
lazy from symsel.render.result import FORMATS, PICTURES, render
lazy from symsel.render.text import in_ascii


def parser() -> ArgumentParser:
    """Return the parser of the whole command line."""
    top = ArgumentParser(
        prog="symsel",
        description="Exact algebra for choosing regression variables: "
        "Brooks (1973) and Gupta & Huang (1977).",
        epilog="exit status: 0 done, 1 a formula or claim did not check, 2 bad input, "
        "3 a search stopped at its limit",
    )
    commands = top.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (algebra, table, claims, select, screen):
        module.add(commands)
    return top


def main() -> int:
    """Run the command line, and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        return _run(parser().parse_args(sys.argv[1:] or ["--help"]))
    except SymselError as error:
        _say(f"error: {error}")
        return 2
    except KeyboardInterrupt:
        _say("interrupted")
        return 130
    except OSError as error:  # files have messages of their own, so this is standard output
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 141
        _say(f"error: cannot write the result: {error.strerror}")
        return 2


def _run(args: Namespace) -> int:
    format = _checked_output(args)
    result = args.run(args)
    report = result.report()
    unicode = args.output is not None or _has_unicode(sys.stdout.encoding)
    text = render(report, format, digits=args.digits, standalone=args.standalone, unicode=unicode)
    for note in report.notes:
        _say(f"note: {note}")
    if args.plot:
        result.save(args.plot)
    if args.output:
        write(args.output, text.encode(errors="backslashreplace"))
    else:
        if format != "text":  # a document is UTF-8, whatever the terminal is
            sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
        print(text, end="", flush=True)
    return int(args.status(result))


def _checked_output(args: Namespace) -> str:
    """Refuse output that cannot or must not be written before any work, and return its format."""
    if args.digits is not None:
        checked_digits(args.digits)
    if args.plot and Path(args.plot).suffix.lower() not in PICTURES:
        raise SymselError(f"--plot {args.plot} must end in one of {', '.join(PICTURES)}")
    outputs = [Path(name) for name in (args.output, args.plot) if name]
    if len(outputs) > len({output.resolve() for output in outputs}):
        raise SymselError("--output and --plot name the same file")
    inputs = [value for value in vars(args).values() if isinstance(value, Path)]
    for output in outputs:
        if not os.path.isdir(output.parent):
            raise SymselError(f"cannot write {output}: there is no folder {output.parent}")
        if os.path.isfile(output) and any(_is_read(output, source) for source in inputs):
            raise SymselError(f"{output} is an input: write the result to another file")
    ending = Path(args.output or "").suffix.lower()
    if ending in PICTURES:
        raise SymselError(f"--output writes text, not {ending}: use --plot, or --standalone LaTeX")
    return str(args.format or ("latex" if args.standalone else FORMATS.get(ending, "text")))


def _is_read(output: Path, source: Path) -> bool:
    if str(source) == "-":
        return os.path.samestat(output.stat(), os.fstat(0))
    return os.path.exists(source) and output.samefile(source)


def _has_unicode(encoding: str) -> bool:
    return encoding.lower().startswith("utf")


def _say(message: str) -> None:
    spelled = message if _has_unicode(sys.stderr.encoding) else in_ascii(message)
    print(f"symsel: {spelled}", file=sys.stderr)
