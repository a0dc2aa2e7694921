"""The four constants side by side, each with the probability that it really attains."""

from dataclasses import dataclass
from typing import Any

lazy import matplotlib.figure

from symsel.errors import SymselError
from symsel.gupta_huang.design import Design
from symsel.gupta_huang.rules import METHODS, Rule, calibrate
from symsel.gupta_huang.setting import shortest
from symsel.gupta_huang.simulation import Simulation
from symsel.render.report import Block, Paragraph, Report, Table
from symsel.render.result import Result
lazy from symsel.gupta_huang import plots


def compare(
    design: Design, *, inferior: Any, confidence: Any, rule: str = "R'", digits: int = 15
) -> Comparison:
    """Return the constant of each method for ``design``, and its simulated P(CD).

    >>> four = compare(Design.orthogonal(n=100, k=10), inferior=0.5, confidence=0.9, rule="R")
    >>> {method: round(found.probability, 2) for method, found in four.attained.items()}
    {'guaranteed': 0.92, 'normal': 0.75, 'edgeworth': 0.68, 'printed': 1.0}
    """
    options = {"inferior": inferior, "confidence": confidence, "rule": rule, "digits": digits}
    rules, left_out = {"guaranteed": calibrate(design, **options)}, []
    for method in METHODS[1:]:
        try:
            rules[method] = calibrate(design, method=method, **options)
        except SymselError as error:
            left_out.append(str(error))
    return Comparison(rules, {method: rules[method].simulate() for method in rules}, left_out)


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    """``rules`` and ``attained`` are keyed by method. ``left_out`` says why one is missing."""

    rules: dict[str, Rule]
    attained: dict[str, Simulation]
    left_out: list[str]

    def rows(self) -> list[dict[str, Any]]:
        """Return the figures of each method."""
        rows = []
        for method, rule in self.rules.items():
            probability, error = self.attained[method].figures
            constant = {key: rule.facts()[key] for key in ("method", "c", "threshold")}
            rows.append(constant | {"attained": probability, "error": error})
        return rows

    def blocks(self) -> list[Block]:
        """Return the table, and how to read it."""
        header = [t"method", t"$c$", t"threshold", t"attained $P(CD)$", t"standard error"]
        target = shortest(self.rules["guaranteed"].confidence)
        text = (
            t"$P(CD)$ is the chance of keeping every inferior variable, and should be at least "
            t"$P*$ = {target}. It is simulated on this design, with every variable just inferior "
            t"and the worst signs found. Only the guaranteed constant is sure to attain $P*$."
        )
        missing = [Paragraph(f"Left out: {reason}.") for reason in self.left_out]
        return [Table(header, [[*row.values()] for row in self.rows()]), Paragraph(text), *missing]

    def report(self) -> Report:
        rule = self.rules["guaranteed"]
        setting = rule.setting
        title = (
            t"Constants of rule {rule.name} for $N$ = {setting.n}, $k$ = {setting.k} "
            t"and $δ₂$ = {shortest(setting.delta2)}"
        )
        shared = {key: rule.facts()[key] for key in ("rule", "n", "k", "inferior", "confidence")}
        return Report(title, self.blocks(), shared | {"methods": self.rows()})

    def plot(self) -> matplotlib.figure.Figure:
        """Draw the probability that each method attains against the one it promises."""
        return plots.comparison(self)
