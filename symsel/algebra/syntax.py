"""The syntax of typed formulas. Text is parsed into a tree here, and never run as code.

::

    line     = sum ["=" sum]
    sum      = product {("+" | "-") product}
    product  = signed {["*" | "/"] signed}
    signed   = {"+" | "-"} atom [("^" | "**") signed]
    atom     = number | name | "(" sum ")" | operator "[" sum {"," sum} ["|" name {"," name}] "]"
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NoReturn

from symsel.algebra.names import GREEK
from symsel.errors import SymselError, TooLarge

MAX_CHARACTERS = 200_000
MAX_NESTING = 50

OPERATORS = {"E": 1, "Var": 1, "Cov": 2}  # and how many polynomials each takes
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_SIGNS = {"**": "^", "−": "-", "–": "-", "·": "*", "×": "*", "⋅": "*", "==": "=", "∣": "|"}
_SPELLED = {letter: name for name, letter in GREEK.items()}
_TOKEN = re.compile(
    r"""(?P<number> (?:[0-9]+\.?[0-9]*|\.[0-9]+) (?:[eE][+-]?[0-9]+)? )
      | \\? (?P<stem> [A-Za-z]+|[Α-ωµ] )
        (?P<subscript> _?[0-9]+(?:_[0-9]+)* | _\{[0-9,]+\} | [₀-₉]+(?:ˏ[₀-₉]+)* )?
      | (?P<raised> ⁻?[⁰¹²³⁴-⁹]+ )
      | (?P<sign> \*\* | == | \S )""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Node:
    """A number, a name, one of + - * / ^, or an operator with the names that it is ``given``."""

    kind: str
    text: str
    source: str
    at: int
    args: tuple[Node, ...] = ()
    given: tuple[Node, ...] = ()

    def fail(self, message: str, error: type[SymselError] = SymselError) -> NoReturn:
        """Raise an error that points at this place in the text."""
        start = max(0, self.at - 40)
        line = re.sub(r"\s", " ", self.source[start : self.at + 35])
        line = "".join(c if c.isprintable() else "?" for c in line)
        raise error(f"{message}\n  {line}\n  {' ' * (self.at - start)}^")

    def names(self) -> Iterator[Node]:
        """Yield every name in the tree."""
        if self.kind == "name":
            yield self
        for node in self.args + self.given:
            yield from node.names()


def parse(source: str) -> list[Node]:
    """Return the sides of ``a = b``, or the one side of a formula with no ``=``."""
    if len(source) > MAX_CHARACTERS:
        raise TooLarge(f"the formula is past the limit of {MAX_CHARACTERS:,} characters")
    parser = _Parser(source)
    sides = [parser.sum()]
    if parser.take("="):
        sides.append(parser.sum())
    if parser.next.kind != "end":
        parser.next.fail(f"unexpected {parser.next.text!r}")
    return sides


def _tokens(source: str) -> Iterator[Node]:
    for match in _TOKEN.finditer(source):
        at, plain = match.start(), unicodedata.normalize("NFKC", match[0])
        if match["number"]:
            yield Node("number", match[0], source, at)
        elif match["stem"]:
            stem = unicodedata.normalize("NFKC", match["stem"])
            subscript = unicodedata.normalize("NFKC", match["subscript"] or "").strip("_{}")
            yield Node(
                "name", _SPELLED.get(stem, stem) + re.sub("[,ˏ]", "_", subscript), source, at
            )
        elif match["raised"]:
            yield Node("^", match[0], source, at)
            yield Node("number", plain.replace("−", "-"), source, at)
        else:
            yield Node(_SIGNS.get(match[0], match[0]), match[0], source, at)
    yield Node("end", "", source, len(source))


class _Parser:
    def __init__(self, source: str) -> None:
        self.tokens, self.depth = _tokens(source), 0
        self.next = next(self.tokens)

    def take(self, *kinds: str) -> Node | None:
        if self.next.kind not in kinds:
            return None
        token, self.next = self.next, next(self.tokens)
        return token

    def need(self, kind: str, what: str) -> Node:
        found = "the end" if self.next.kind == "end" else repr(self.next.text)
        return self.take(kind) or self.next.fail(f"expected {what}, but found {found}")

    def sum(self) -> Node:
        terms = [self.product()]
        while self.next.kind in ("+", "-"):
            terms.append(self.product())
        return _node("+", terms[0], *terms) if terms[1:] else terms[0]

    def product(self) -> Node:
        factors = [self.signed()]
        while True:
            if sign := self.take("*", "/"):
                factor = self.signed()
                factors.append(_node("/", sign, factor) if sign.kind == "/" else factor)
            elif self.next.kind not in ("name", *_CLOSING):
                return _node("*", factors[0], *factors) if factors[1:] else factors[0]
            elif factors[-1].kind == "/":
                self.next.fail("a/b c can mean two things: write a/(b*c) or a/b*c")
            else:
                factors.append(self.signed())

    def signed(self) -> Node:
        self.depth += 1
        if self.depth > MAX_NESTING:
            self.next.fail(f"the nesting is past the limit of {MAX_NESTING} levels", TooLarge)
        if sign := self.take("+", "-"):
            node = _node(sign.kind, sign, self.signed())
        else:
            node = self.atom()
            if sign := self.take("^"):
                node = _node("^", sign, node, self.signed())
        self.depth -= 1
        return node

    def atom(self) -> Node:
        if opening := self.take(*_CLOSING):
            inner = self.sum()
            self.need(_CLOSING[opening.kind], repr(_CLOSING[opening.kind]))
            return inner
        token = self.take("number") or self.need("name", "a number, a name or a bracket")
        operator = token.text if token.text == "e" else token.text.capitalize()
        if operator in OPERATORS and (opening := self.take(*_CLOSING)):
            return self.operator(operator, token, _CLOSING[opening.kind])
        return token

    def operator(self, name: str, token: Node, closing: str) -> Node:
        args, given = [self.sum()], list[Node]()
        while len(args) < OPERATORS[name]:
            self.need(",", f"',' and the second polynomial of {name}")
            args.append(self.sum())
        while self.take("," if given else "|"):
            given.append(self.need("name", "a variable to condition on"))
        self.need(closing, repr(closing))
        return Node("operator", name, token.source, token.at, tuple(args), tuple(given))


def _node(kind: str, place: Node, *args: Node) -> Node:
    return Node(kind, kind, place.source, place.at, args)
