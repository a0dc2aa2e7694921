"""Gupta and Huang (1977): rules that reject the inferior drop-one models of a regression.

``screen`` applies them to data. For a ``Design``, ``calibrate`` gives a ``Rule`` and ``compare``
shows what each constant attains. ``SumsOfSquares`` and ``Counts`` hold the algebra.
"""

lazy from symsel.gupta_huang.comparison import Comparison, compare
lazy from symsel.gupta_huang.counts import Counts
lazy from symsel.gupta_huang.design import Design
lazy from symsel.gupta_huang.guaranteed import guaranteed_constant
lazy from symsel.gupta_huang.law import SumsOfSquares
lazy from symsel.gupta_huang.rules import Rule, calibrate
lazy from symsel.gupta_huang.screening import Screening, screen
lazy from symsel.gupta_huang.simulation import Simulation
lazy from symsel.gupta_huang.tables import constant_table, cumulant_table

__all__ = [
    "Comparison",
    "Counts",
    "Design",
    "Rule",
    "Screening",
    "Simulation",
    "SumsOfSquares",
    "calibrate",
    "compare",
    "constant_table",
    "cumulant_table",
    "guaranteed_constant",
    "screen",
]
