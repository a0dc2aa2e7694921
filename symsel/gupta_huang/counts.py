"""The expected numbers of inferior (T₁) and superior (T₂) models that a rule selects."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import sympy
from sympy import Rational, Sum, erfc, exp, factorial, gamma, lowergamma, oo, sqrt

from symsel.algebra.evaluation import evaluate
from symsel.algebra.numbers import rational
from symsel.gupta_huang.setting import checked_rule, shortest
from symsel.render.report import Block, Equation, Paragraph, Report, Table
from symsel.render.result import Result
lazy from symsel.gupta_huang.rules import Rule

c, delta1, delta2, j, k, nu = sympy.symbols("c delta1 delta2 j k nu")

_MEANING = (
    t"$T₁$ counts the inferior models selected and $T₂$ the superior ones; the infimum supposes "
    t"that one is superior. The paper approximates both for rule $R$ alone. Repaired, its formulas "
    t"standardise the bound, and use $δ₂$ in the threshold."
)


class Bounds(NamedTuple):
    sup_t1: Any
    inf_t2: Any


def _g(delta: sympy.Expr, rule: str) -> sympy.Expr:
    """Return the chance of selecting a model with σ²/σ_i² = ``delta``, as a Poisson mixture."""
    half, a, m = nu * (1 / delta - 1) / 2, nu * c / delta2, nu - 1
    if rule == "R":
        central = lowergamma(nu / 2 + j, a / 2) / gamma(nu / 2 + j)
    else:
        shape = j + Rational(1, 2), m / 2
        central = sympy.betainc(*shape, 0, 1 - m / a) / sympy.beta(*shape)
    return Sum(exp(-half) * half**j / factorial(j) * central, (j, 0, oo))


def _Phi(x: sympy.Expr) -> sympy.Expr:
    return erfc(-x / sqrt(2)) / 2


def _printed() -> Bounds:
    first, second = (_Phi(nu * c / (2 * delta) - sqrt(nu / 2)) for delta in (delta2, delta1))
    return Bounds(k * first, second)


def _repaired() -> Bounds:
    first, second = (_Phi((c * delta / delta2 - 1) * sqrt(nu / 2)) for delta in (delta2, delta1))
    return Bounds(k * first, second)


def _number(chance: sympy.Expr, digits: int) -> Any:
    """Return a chance, or 0 below the least that ``Rule`` tells from 0."""
    return evaluate(chance, digits=digits) if chance.evalf(3) * 10**330 > 1 else evaluate(0)


@dataclass(frozen=True, repr=False)
class Counts(Result):
    """sup E(T₁) and inf E(T₂): exact, as the paper prints them, and with its slips repaired."""

    exact: Bounds
    printed: Bounds | None  # the paper has none for R′
    repaired: Bounds | None
    rule: Rule | None = None
    superior: Any = None

    @classmethod
    def symbolic(cls, rule: str = "R") -> Self:
        """Return the formulas in c, delta1, delta2, k and nu, for a positive threshold.

        >>> Counts.symbolic().repaired.sup_t1.subs({"c": 1})
        k/2
        """
        rule = checked_rule(rule)
        exact = Bounds(k * _g(delta2, rule), _g(delta1, rule))
        return cls(exact, _printed(), _repaired()) if rule == "R" else cls(exact, None, None)

    @classmethod
    def of(cls, rule: Rule, superior: Any) -> Self:
        """Return the numbers for a rule and its constant, with δ₁ = ``superior``."""
        setting, exact = rule.setting, Bounds(rule.sup_t1, rule.inf_t2(superior))
        superior = setting.checked_superior(superior)
        if not setting.known_variance:
            return cls(exact, None, None, rule, superior)
        numbers = {c: setting.constant(rule.t), delta1: superior, delta2: setting.delta2}
        values = {symbol: rational(number) for symbol, number in numbers.items()}
        values |= {k: sympy.Integer(setting.k), nu: sympy.Integer(setting.nu)}
        printed, repaired = (
            Bounds(*(_number(formula.xreplace(values), rule.digits) for formula in bounds))
            for bounds in (_printed(), _repaired())
        )
        return cls(exact, printed, repaired, rule, superior)

    def report(self) -> Report:
        kinds = {"exact": self.exact, "printed": self.printed, "repaired": self.repaired}
        rows = {kind: bounds for kind, bounds in kinds.items() if bounds}
        blocks: list[Block] = []
        if self.rule:
            rows = {kind: Bounds(*map(self.rule.figure, row)) for kind, row in rows.items()}
            header = [t"", t"$sup E(T₁)$", t"$inf E(T₂)$ at $δ₁$ = {shortest(self.superior)}"]
            blocks.append(Table(header, [[kind, *row] for kind, row in rows.items()]))
        else:
            for kind, row in rows.items():
                blocks.append(Equation(t"{kind}: sup E(T₁)", row.sup_t1))
                blocks.append(Equation(t"{kind}: inf E(T₂)", row.inf_t2))
        data = {kind: row._asdict() for kind, row in rows.items()}
        return Report("Expected numbers of models selected", [*blocks, Paragraph(_MEANING)], data)
