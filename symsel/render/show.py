"""Any SymPy formula as a result, so that it can have every format."""

import re
from typing import Any

import sympy

from symsel.errors import SymselError
from symsel.render.report import Block, Equation, Formula, Grid, Report
from symsel.render.result import Document


def show(formula: Any, name: str = "f", *, condition: Any = None) -> Document:
    """Return ``name = formula`` to print, typeset or turn into code, which enforces ``condition``.

    It prints a long formula many times faster than SymPy does.

    >>> from symsel import Student
    >>> print(show(Student.symbolic(1).moment([3]), "m3").render("r").splitlines()[-2])
        (mu1^3 + 3*mu1*sigma11)
    """
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        raise SymselError(f"the name must be a letter and then letters or digits, not {name!r}")
    if not isinstance(formula, sympy.Expr | sympy.MatrixBase):
        raise SymselError(f"show takes a SymPy formula or matrix, not {type(formula).__name__}")
    left = t"{sympy.Symbol(name)}"
    condition = condition if getattr(condition, "is_Relational", False) else None
    block: Block
    if isinstance(formula, sympy.MatrixBase):
        rows, columns = (list(sympy.Range(1, n + 1)) for n in formula.shape)
        block = Grid(left, rows, columns, formula.tolist(), condition, name)
        data: Any = [list(map(Formula, row)) for row in formula.tolist()]
    else:
        block, data = Equation(left, formula, condition, name), Formula(formula)
    return Document(Report("", [block], {name: data, "condition": condition}))
