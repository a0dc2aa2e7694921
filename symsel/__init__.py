"""Exact algebra for choosing regression variables: Brooks (1973) and Gupta & Huang (1977)."""

from symsel.errors import SymselError, TooLarge
lazy from symsel.algebra.evaluation import evaluate
lazy from symsel.brooks.derivation import derive
lazy from symsel.brooks.quadratic import closed_form
lazy from symsel.brooks.selection.select import select
lazy from symsel.brooks.tables import conditional_table, criterion_table, matrix_table, moment_table
lazy from symsel.brooks.williams import williams
lazy from symsel.claims.checking import check
lazy from symsel.claims.ledger import verify
lazy from symsel.gupta_huang.screening import screen
lazy from symsel.laws.empirical import Empirical
lazy from symsel.laws.pareto import UniformPareto
lazy from symsel.laws.predictive import NormalWishart
lazy from symsel.laws.student import Student
lazy from symsel.regression.datasets import dataset
lazy from symsel.render.show import show

__all__ = [
    "Empirical",
    "NormalWishart",
    "Student",
    "SymselError",
    "TooLarge",
    "UniformPareto",
    "check",
    "closed_form",
    "conditional_table",
    "criterion_table",
    "dataset",
    "derive",
    "evaluate",
    "matrix_table",
    "moment_table",
    "screen",
    "select",
    "show",
    "verify",
    "williams",
]
