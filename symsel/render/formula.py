"""A formula in print: the order of its terms and factors, and where its brackets go.

SymPy's own printers take some fifty times as long as symsel takes to derive a formula, and know
nothing of the order in which a statistician writes one. A subclass of ``Printer`` supplies the
marks of one notation. A newline in a printed formula is a place where its line may break.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from flint import fmpz
lazy import sympy

from symsel.algebra.names import notation, place
from symsel.algebra.numbers import decimal, exact

# Terms rise in their degree in x, then in their number of poles, and then in their degree in Σ.
_VARIABLE, _POLE, _SIGMA = 10**12, 10**6, 1
_SHORT = 20  # characters of a bracket that never breaks
_END = ((9, "", ()), 0)  # sorts after every factor, so that ν² comes before ν, and ν before 1


class Factor(NamedTuple):
    key: tuple[Any, ...]  # its place in a product
    lead: tuple[Any, ...]  # what it brings to the place of its term in a sum
    weight: int
    text: str
    below: bool  # in the denominator
    node: Any


class Term(NamedTuple):
    key: tuple[int, list[Any]]
    negative: bool
    text: str


class Printer(ABC):
    """Prints formulas. With ``digits``, coefficients are decimals. ``names`` read as typed."""

    minus = "-"

    def __init__(self, names: Collection[str] = (), digits: int | None = None) -> None:
        self.names, self.digits = names, digits
        self._factors: dict[int, Factor] = {}

    @abstractmethod
    def symbol(self, name: str) -> str: ...

    @abstractmethod
    def power(self, base: str, exponent: int) -> str: ...

    @abstractmethod
    def product(
        self, top: str, above: Sequence[Factor], bottom: str, below: Sequence[Factor]
    ) -> str:
        """Return top·above / (bottom·below), where a ``top`` or ``bottom`` of 1 is empty."""

    @abstractmethod
    def other(self, expr: Any) -> str:
        """Return what is no rational function: a root, an exponential, π."""

    def bracket(self, text: str) -> str:
        return f"({text})"

    def number(self, digits: str) -> str:
        return digits

    def relation(self, sign: str) -> str:
        return sign

    def spelling(self, name: str) -> tuple[str, str] | None:
        """Return the letter and subscript of a symbol, unless it is to read as typed."""
        parts = notation(name)
        return parts if parts and (parts[0] == "x" or name not in self.names) else None

    def __call__(self, expr: Any) -> str:
        if expr.is_Relational:
            return f"{self(expr.lhs)} {self.relation(expr.rel_op)} {self(expr.rhs)}"
        return self._sum(expr)[0] if isinstance(expr, sympy.Expr) else self.other(expr)

    def _sum(self, expr: Any, *, inner: bool = False) -> tuple[str, Term]:
        terms = sorted(map(self._term, sympy.Add.make_args(expr)), key=itemgetter(0))
        first = terms[0]
        if first.negative and (inner or len(terms) == 2):  # lead with a plus
            terms.insert(0, terms.pop(next((k for k, t in enumerate(terms) if not t.negative), 0)))
        signs = "\n+ ", f"\n{self.minus} "
        rest = "".join([signs[term.negative] + term.text for term in terms[1:]])
        return self.minus * terms[0].negative + terms[0].text + rest, first

    def _term(self, expr: Any) -> Term:
        nodes, known = expr.args if expr.is_Mul else (expr,), self._factors
        top, bottom, negative = "", "", False
        if nodes[0].is_Rational or nodes[0].is_Float:
            top, bottom, negative = self._coefficient(nodes[0])
            nodes = nodes[1:]
        factors = [known.get(id(node)) or self._factor(node) for node in nodes]
        factors.sort(key=itemgetter(0))
        weight, lead = 0, [_END]
        above: list[Factor] = []
        below: list[Factor] = []
        for factor in factors:
            weight += factor.weight
            lead += factor.lead
            (below if factor.below else above).append(factor)
        lead.sort()
        return Term((weight, lead), negative, self.product(top, above, bottom, below))

    def _coefficient(self, number: Any) -> tuple[str, str, bool]:
        if number.is_Float or (self.digits and (number.q > 1 or abs(number.p) >= 10**self.digits)):
            value = exact(number)
            text = decimal(abs(value), self.digits) if self.digits else str(abs(number))
            return self.number(text), "", value < 0
        p, q = abs(number.p), number.q
        top, bottom = self.number(str(fmpz(p))) if p != 1 else "", str(fmpz(q)) if q != 1 else ""
        return top, bottom and self.number(bottom), number.p < 0

    def _factor(self, node: Any) -> Factor:
        base, k = (node.base, int(node.exp)) if node.is_Pow and node.exp.is_Integer else (node, 1)
        key: tuple[Any, ...]
        if base.is_Symbol:
            text, where = self.symbol(base.name), place(base.name)
            is_x = where[0] >= 5 or base.name in self.names
            weight = _VARIABLE if is_x else _SIGMA if where[0] == 3 else 0
            key, lead = (4 if is_x else 1, where), [(where, -k)]
        elif base.is_Add:
            text, first = self._sum(base, inner=True)
            weight = first.key[0] % _VARIABLE
            lead = [(where, power * k) for where, power in first.key[1][:-1]]
            key = (2, len(base.args), len(text), text)
            text = self.bracket(text.replace("\n", " ") if len(text) < _SHORT else text)
        else:
            text, weight, lead = self.other(base), 0, []
            key = (0 if base.is_number else 3, text)
            if k not in (1, -1) and not base.is_Atom:
                text = self.bracket(text)
        if k < 0:
            weight, lead = _POLE * base.is_Add, []
        text = text if k in (1, -1) else self.power(text, abs(k))
        factor = Factor(key, tuple(lead), weight * abs(k), text, k < 0, node)
        self._factors[id(node)] = factor  # the factor holds its node, so the id stays taken
        return factor


def slashed(above: list[str], below: list[str], times: str) -> str:
    """Return a quotient of two products on one line."""
    top, bottom = times.join(filter(None, above)) or "1", list(filter(None, below))
    if not bottom:
        return top
    return f"{top}/{bottom[0]}" if len(bottom) == 1 else f"{top}/({times.join(bottom)})"
