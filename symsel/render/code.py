"""Reports as functions in Python, R and C."""

import keyword
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any

lazy import sympy

from symsel.algebra.names import place
from symsel.errors import SymselError
from symsel.render.formula import Factor, Printer, slashed
from symsel.render.prose import figure_text, filled
from symsel.render.report import Equation, Figure, Grid, Lookup, Paragraph, Prose, Report, Table
from symsel.render.text import TextWriter

_TERMS = 100  # in one statement: Python and R run out of stack on a sum of thousands
_RESERVED = (
    "auto bool case char const default do double enum extern false float function goto inline int "
    "long math next out pow register repeat restrict short signed sizeof static struct switch true "
    "typedef union unsigned void volatile entries_ i j Inf NA NaN NAN NULL TRUE FALSE INFINITY "
    "ValueError"
).split()


class SourcePrinter(Printer):
    """Formulas in SymPy's syntax, which is Python's."""

    def symbol(self, name: str) -> str:
        return name

    def power(self, base: str, exponent: int) -> str:
        return f"{base}**{exponent}"

    def product(
        self, top: str, above: Sequence[Factor], bottom: str, below: Sequence[Factor]
    ) -> str:
        return slashed([top, *(f.text for f in above)], [bottom, *(f.text for f in below)], "*")

    def other(self, expr: Any) -> str:
        return str(expr)


class PythonPrinter(SourcePrinter):
    def other(self, expr: Any) -> str:
        return f"({sympy.pycode(expr)})"


class RPrinter(SourcePrinter):
    def power(self, base: str, exponent: int) -> str:
        return f"{base}^{exponent}"

    def other(self, expr: Any) -> str:
        return f"({sympy.rcode(expr)})"


class CPrinter(SourcePrinter):
    def power(self, base: str, exponent: int) -> str:
        return f"pow({base}, {exponent})"

    def number(self, digits: str) -> str:
        return digits + ".0" if digits.isdigit() else digits

    def other(self, expr: Any) -> str:
        return f"({sympy.ccode(expr, math_macros={})})"


@dataclass(frozen=True, slots=True)
class Language:
    """The statements of one language, as format strings."""

    printer: type[Printer]
    comment: str
    preamble: str
    argument: str
    opening: str
    closing: str
    guard: str
    assign: str
    give: str
    give_if: str
    both: str
    fail: str
    matrix: str
    row: str


LANGUAGES = {
    "python": Language(
        PythonPrinter,
        comment="# {}",
        preamble="import math",
        argument="{}",
        opening="def {name}({arguments}):",
        closing="",
        guard="if not {condition}:\n    {fail}",
        assign="{name} = ({value})",
        give="return ({})",
        give_if="if {condition}:\n    return {value}",
        both=" and ",
        fail='raise ValueError("{}")',
        matrix="return [\n    {rows},\n]",
        row="[{}]",
    ),
    "r": Language(
        RPrinter,
        comment="# {}",
        preamble="",
        argument="{}",
        opening="{name} <- function({arguments}) {{",
        closing="}",
        guard="if (!all({condition})) {fail}",
        assign="{name} <- ({value})",
        give="({})",
        give_if="if ({condition}) return({value})",
        both=" && ",
        fail='stop("{}")',
        matrix="rbind(\n    {rows}\n)",
        row="c({})",
    ),
    "c": Language(
        CPrinter,
        comment="/* {} */",
        preamble="#include <math.h>",
        argument="double {}",
        opening="double {name}({arguments}) {{",
        closing="}",
        guard="if (!({condition})) {fail}",
        assign="const double {name} = ({value});",
        give="return ({});",
        give_if="if ({condition}) return {value};",
        both=" && ",
        fail="return NAN; /* {} */",
        matrix="const double entries_[{height}][{width}] = {{\n    {rows}\n}};\n"
        "for (int i = 0; i < {height}; i++)\n"
        "    for (int j = 0; j < {width}; j++) out[i][j] = entries_[i][j];\nreturn 0;",
        row="{{{}}}",
    ),
}


def _identifiers(symbols: Collection[Any]) -> dict[Any, Any]:
    """Give each symbol, in order, a name of its own that is safe in all three languages."""
    chosen: dict[Any, Any] = {}
    taken = {*_RESERVED, *keyword.kwlist}
    for symbol in sorted(symbols, key=lambda symbol: place(symbol.name)):
        name = re.sub(
            r"^(?![A-Za-z])|^(?=t\d+_)", "v", re.sub(r"\W", "_", symbol.name, flags=re.ASCII)
        )
        while name in taken:
            name += "_"
        taken.add(name)
        chosen[symbol] = sympy.Symbol(name)
    return chosen


def _shared(values: Sequence[Any]) -> tuple[list[tuple[Any, Any]], list[Any]]:
    """Name each subexpression that occurs twice; return those steps, and the values in them."""
    uses: Counter[Any] = Counter()
    pending = list(values)
    while pending:
        if (node := pending.pop()).args:
            uses[node] += 1
            if uses[node] == 1:
                pending += node.args
    steps: list[tuple[Any, Any]] = []
    done: dict[Any, Any] = {}

    def named(value: Any) -> Any:
        steps.append((sympy.Symbol(f"t{len(steps) + 1}_"), value))
        return steps[-1][0]

    def rebuilt(node: Any) -> Any:
        if not (node.is_Add or node.is_Mul or node.is_Pow):
            return node
        if node not in done:
            args = list(map(rebuilt, node.args))
            while len(args) > _TERMS:
                args = [
                    named(node.func(*part, evaluate=False))
                    for part in batched(args, _TERMS, strict=False)
                ]
            value = node.func(*args, evaluate=False)
            inverse = node.is_Pow and node.exp.is_negative  # it stays a division
            done[node] = named(value) if uses[node] > 1 and not inverse else value
        return done[node]

    return steps, list(map(rebuilt, values))


def _function(block: Equation | Grid, language: Language) -> tuple[list[str], list[str]]:
    """Return the arguments and the statements of a formula's function."""
    if isinstance(block, Grid):
        values = [entry for row in block.entries for entry in row]
    else:
        values = [block.right.value if isinstance(block.right, Figure) else block.right]
    conditions = [] if block.condition is None else [block.condition]
    names = _identifiers(sympy.Tuple(*values, *conditions).atoms(sympy.Symbol))
    renamed = {old: new for old, new in names.items() if old.name != new.name}
    write = language.printer()

    def source(value: Any) -> str:
        return "\n    ".join(filled(write(value), 80))

    body = []
    for condition in conditions:
        test = write(condition.xreplace(renamed)).replace("\n", " ")
        fail = language.fail.format(f"{block.name} needs {test}")
        body.append(language.guard.format(condition=test, fail=fail))
    steps, values = _shared([value.xreplace(renamed) for value in values])
    body += [language.assign.format(name=name, value=source(value)) for name, value in steps]
    arguments = [language.argument.format(name) for name in names.values()]
    if not isinstance(block, Grid):
        return arguments, [*body, language.give.format(source(values[0]))]
    height, width = len(block.rows), len(block.columns)
    rows = [
        language.row.format(",\n     ".join(map(source, row)))
        for row in batched(values, width, strict=True)
    ]
    if language.printer is CPrinter:
        arguments.append(f"double out[{height}][{width}]")
    return arguments, [
        *body,
        language.matrix.format(rows=",\n    ".join(rows), height=height, width=width),
    ]


def _lookup(lookup: Lookup, language: Language, digits: int) -> tuple[list[str], list[str]]:
    def number(cell: int | Figure, digits: int) -> str:
        return str(cell) if isinstance(cell, int) else repr(float(figure_text(cell, digits)))

    body = []
    for *keys, value in lookup.rows:
        pairs = zip(lookup.arguments, keys, strict=True)
        condition = language.both.join(f"{name} == {number(key, 17)}" for name, key in pairs)
        body.append(language.give_if.format(condition=condition, value=number(value, digits)))
    arguments = [language.argument.format(name) for name in lookup.arguments]
    return arguments, [*body, language.fail.format("these arguments are not in the table")]


def as_code(report: Report, name: str, digits: int | None = None) -> str:
    """Return the report's named formulas as functions in the language ``name``."""
    language, plain = LANGUAGES[name], TextWriter(report, digits, unicode=False)

    def comments(*cells: Any) -> Iterator[str]:
        for cell in cells:
            for line in plain.block(Paragraph(cell)):
                safe = line.replace("*/", "* /").replace("/*", "/ *").replace("coding", "cod-ing")
                yield language.comment.format(safe)

    functions = []
    about: list[Prose]
    for block in report.blocks:
        if isinstance(block, Table) and block.lookup:
            title, about = block.lookup.name, []
            arguments, body = _lookup(block.lookup, language, plain.digits)
        elif isinstance(block, Equation | Grid) and block.name:
            title, about = block.name, [block.left]
            if isinstance(block, Grid):
                about += [
                    f"{side}: {', '.join(map(plain.line, labels))}"
                    for side, labels in (("rows", block.rows), ("columns", block.columns))
                ]
            arguments, body = _function(block, language)
        else:
            continue
        opening = language.opening.format(name=title, arguments=", ".join(arguments))
        statements = ["    " + line for statement in body for line in statement.split("\n")]
        functions.append(
            "\n".join([*comments(*about), opening, *statements, language.closing]).strip()
        )
    if not functions:
        raise SymselError("this result has no formulas to write as code: choose another format")
    captions = [block.text for block in report.blocks if isinstance(block, Paragraph)]
    needed = name == "c" or any("math." in function for function in functions)
    head = "\n".join([*comments(report.title, *captions), language.preamble * needed]).strip()
    return "\n\n\n".join([head, *functions]) + "\n"
