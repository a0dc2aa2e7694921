"""The Normal–Wishart prior, and the Student law of x that it predicts (Brooks's Lemma 2)."""

from typing import Any, Self

import sympy

from symsel.algebra.values import scalar, square, vector
from symsel.errors import SymselError, whole_number
from symsel.laws.law import MAX_VARIABLES, Names
from symsel.laws.student import Student, check_dispersion
from symsel.render.report import Block, Equation, Formula, Grid, Report
from symsel.render.result import Result


class NormalWishart(Result):
    """What is known of the mean and dispersion of normal x. Entries may be symbols.

    ``mean`` is worth ``kappa`` observations, ``psi`` is a matrix of sums of squares and products,
    and ``df`` is the degrees of freedom of the law that it predicts.

    >>> x = NormalWishart.diffuse(1).update(n="n", mean=["m"], scatter=[["s"]]).predictive()
    >>> x.df, x.cov[0]
    (n - 1, s*(n + 1)/(n*(n - 3)))
    """

    def __init__(self, *, mean: Any, kappa: Any, psi: Any, df: Any) -> None:
        self.mean = vector(mean, "the prior's mean")
        self.kappa, self.df = scalar(kappa, "kappa"), scalar(df, "the prior's df")
        self.psi = square(psi, "psi", len(self.mean))
        check_dispersion(self.psi.tolist(), "psi")
        if self.kappa.is_negative:
            raise SymselError(f"kappa must not be negative, but it is {self.kappa}")

    @classmethod
    def diffuse(cls, r: int) -> Self:
        """Return the prior of Assumption 6, after which ν = n − 1 for every r."""
        r = whole_number(r, "the number of variables", least=1, most=MAX_VARIABLES)
        return cls(mean=[0] * r, kappa=0, psi=sympy.zeros(r), df=-1)

    def update(self, *, n: Any, mean: Any, scatter: Any) -> Self:
        """Return what is known after n rows with this ``mean``, and with ``scatter`` = WᵀW."""
        n, average = scalar(n, "n"), vector(mean, "the sample's mean")
        if n.is_number and not (n.is_Integer and n > 0):
            raise SymselError(f"n must be a positive whole number, not {n}")
        if len(average) != len(self.mean):
            raise SymselError(
                f"the prior is for {len(self.mean)} variables, but the data have {len(average)}"
            )
        kappa, d = self.kappa + n, average - self.mean
        psi = self.psi + square(scatter, "the scatter", len(d)) + (self.kappa * n / kappa) * d * d.T
        return type(self)(mean=self.mean + d * (n / kappa), kappa=kappa, psi=psi, df=self.df + n)

    def predictive(self, names: Names | None = None) -> Student:
        """Return the law of the next x."""
        if self.kappa.is_zero or self.df.is_nonpositive:
            raise SymselError(
                f"an improper prior predicts nothing: it needs kappa > 0 and df > 0, "
                f"not {self.kappa} and {self.df}"
            )
        scale = self.psi * ((self.kappa + 1) / (self.kappa * self.df))
        return Student(mean=self.mean, scale=scale, df=self.df, names=names)

    def report(self) -> Report:
        x = sympy.symbols(f"x1:{len(self.mean) + 1}")
        blocks: list[Block] = [
            Equation(t"κ", self.kappa),
            Equation(t"ν", self.df),
            Grid(t"", [sympy.Symbol("m")], x, [list(self.mean)]),
            Grid(t"Ψ", x, x, self.psi.tolist()),
        ]
        data = {
            "mean": list(map(Formula, self.mean)),
            "kappa": Formula(self.kappa),
            "psi": [list(map(Formula, row)) for row in self.psi.tolist()],
            "df": Formula(self.df),
        }
        return Report("A Normal–Wishart law", blocks, data)
