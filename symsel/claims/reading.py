"""The meaning of a user's formula: its names, its definitions, and E, Var and Cov under a law."""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from string.templatelib import Template
from typing import Any

from sympy import Expr, Symbol

from symsel.algebra.names import indexed
from symsel.algebra.ratio import Ratio
from symsel.algebra.syntax import Node, parse
from symsel.algebra.values import arithmetic, items, scalar
from symsel.errors import SymselError
from symsel.laws.law import MAX_VARIABLES
from symsel.laws.moments import Parts
from symsel.laws.student import Student
from symsel.render.report import joined

type Side = Node | Expr

_PARAMETER = re.compile(
    r"(?:x|mu)([1-9]\d{0,8})|sigma([1-9])([1-9])|sigma([1-9]\d{0,8})_([1-9]\d{0,8})"
)
_THETA = re.compile(r"theta\d+(_\d+)*")


def indices(name: str) -> list[int]:
    """Return the variables that a name such as x2, mu1 or sigma21 refers to, counting from 1."""
    match = _PARAMETER.fullmatch(name)
    return sorted(int(i) for i in match.groups() if i) if match else []


def definitions(let: Any) -> dict[str, Side]:
    """Return definitions by name, from a dict or from texts such as ``k = (nu-2)/(nu-4)``."""
    named: dict[str, Side] = {}
    for item in let.items() if isinstance(let, Mapping) else items(let):
        if isinstance(item, tuple):
            name, value = item
            sides = [
                *parse(str(name)),
                *(parse(value) if isinstance(value, str) else [scalar(value, "a definition")]),
            ]
        else:
            sides = [*parse(str(item))]
        head = sides[0]
        if len(sides) != 2 or head.kind != "name":
            head.fail("a definition reads like k = (nu-2)/(nu-4)")
        if head.text in named or head.text == "nu" or indices(head.text):
            head.fail(
                f"{head.text} already has a meaning" + "; to fix it, use --df" * (head.text == "nu")
            )
        named[head.text] = sides[1]
    return named


def names_in(sides: Iterable[Side]) -> set[str]:
    """Return every name that occurs, and refuse a variable past the limit."""
    found = set()
    for side in sides:
        for node in side.names() if isinstance(side, Node) else ():
            if max(indices(node.text), default=0) > MAX_VARIABLES:
                node.fail(f"this is past the limit of {MAX_VARIABLES} variables")
            found.add(node.text)
        if isinstance(side, Expr):
            found |= {symbol.name for symbol in side.free_symbols}
    return found


class Reading:
    """Values of formulas under one law. ``orders`` gathers the moments that they needed."""

    def __init__(
        self, law: Student, sides: Sequence[Side], let: Mapping[str, Side], symbols: Iterable[str]
    ) -> None:
        self.law, self.orders = law, [(0, 0)]
        everything = [*sides, *let.values()]
        names, written = names_in(everything), [s for s in everything if isinstance(s, Expr)]
        free = {*symbols, *names_in(written), *filter(_THETA.fullmatch, names), "nu"}
        free |= {symbol.name for symbol in law.df.free_symbols}
        self._symbols = {
            name: self._symbol(name) for name in names if name in free or indices(name)
        }
        self._symbols = {name: value for name, value in self._symbols.items() if name not in let}
        self.used = sorted({i - 1 for name in names for i in indices(name)})
        exprs = [*self._symbols.values(), *map(self._respelled, written)]
        self.moments = law.moments(self.used, exprs)
        self.ring = self.moments.ring
        self._defined: dict[str, Ratio] = {}
        for name, side in let.items():
            self._defined[name] = self.value(side)

    def value(self, side: Side) -> Ratio:
        return self.ring.sum(self.parts(side))

    def parts(self, side: Side) -> Parts:
        """Return the value of a formula, and of a lone mean its parts by their factors in ν."""
        if isinstance(side, Expr):
            if any(symbol.name in self._defined for symbol in side.free_symbols):
                raise SymselError("definitions apply to typed formulas: use .subs on SymPy's")
            return [self.ring(self._respelled(side))]
        if side.kind == "operator":
            return self._operator(side)
        return [arithmetic(side, self.ring, self._meaning)]

    def label(self, side: Side) -> Template | None:
        """Return a lone, short mean such as E(x₁² | x₂) in our notation."""
        if (
            not isinstance(side, Node)
            or side.kind != "operator"
            or any(map(has_operator, side.args))
        ):
            return None
        values = list(map(self.value, side.args))
        if any(len(value.poly) > 4 for value in values):
            return None
        inside = joined([self.ring.expression(value) for value in values])
        given = t" | {joined([Symbol(name.text) for name in side.given])}" if side.given else t""
        return Template(side.text) + t"({inside}{given})"

    def _symbol(self, name: str) -> Expr:
        if name.startswith("sigma") and (pair := indices(name)):
            return Symbol(indexed("sigma", pair, len(self.law.names)))
        return self.law.df if name == "nu" and self.law.df.is_finite is not False else Symbol(name)

    def _respelled(self, expr: Expr) -> Expr:
        ours = {symbol: self._symbol(symbol.name) for symbol in expr.free_symbols}
        return expr.xreplace({old: new for old, new in ours.items() if old != new})

    def _meaning(self, node: Node) -> Ratio:
        if node.kind == "operator":
            return self.value(node)
        if node.text in self._defined:
            return self._defined[node.text]
        if node.text in self._symbols:
            return self.ring(self._symbols[node.text])
        stem, digits = re.split(r"(?=\d|$)", node.text.lower(), maxsplit=1)
        known = ["x", "mu", "sigma", "nu"]
        close = difflib.get_close_matches(stem, known, n=1)
        meant = close and close[0] + {"nu": "", "sigma": digits or "11"}.get(
            close[0], digits or "1"
        )
        hint = f"did you mean {meant}? If not, " if meant and meant != node.text else ""
        advice = "define it with --let, or list it in --symbols"
        return node.fail(f"unknown name {node.text!r}: {hint}{advice}")

    def _operator(self, node: Node) -> Parts:
        for name in node.given:
            if name.text not in self.law.names:
                name.fail(f"only variables such as x1 can be given, not {name.text!r}")
        given = self.law.positions([name.text for name in node.given])
        f = [self.value(arg) for arg in node.args] * (2 if node.text == "Var" else 1)
        try:
            order = sum(self.moments.order(polynomial, given) for polynomial in f)
            self.law.require(order, len(given))
        except SymselError as error:
            node.fail(str(error), type(error))
        self.orders.append((order, len(given)))
        return (
            self.moments.covariance(f[0], f[1], given)
            if f[1:]
            else self.moments.expect(f[0], given)
        )


def has_operator(side: Side) -> bool:
    """Does the formula contain E, Var or Cov?"""
    return isinstance(side, Node) and (side.kind == "operator" or any(map(has_operator, side.args)))
