"""The multivariate Student law, with the normal law as its limit."""

from collections.abc import Collection, Mapping
from itertools import combinations
from typing import Any, Literal, Self

import sympy
from flint import fmpq_mat
from sympy import Expr, ImmutableMatrix, Symbol

from symsel.algebra.names import indexed
from symsel.algebra.numbers import exact
from symsel.algebra.ring import Ring
from symsel.algebra.values import is_infinite, scalar, square, vector
from symsel.errors import SymselError, whole_number
from symsel.laws.law import MAX_VARIABLES, Law, Names, variable_names
from symsel.laws.mixture import Conditional, StudentMoments, Tails
from symsel.render.report import Block, Equation, Formula, Grid, Prose, Report, joined


class Student(Law):
    """The Student law with a ``mean``, ``df`` degrees of freedom, and a ``cov`` or a ``scale``.

    The scale is the covariance times (ν − 2)/ν. Entries may be numbers, their text, or SymPy
    expressions; ``df`` may also be infinite, which gives the normal law.

    >>> Student.symbolic(1).moment([4])
    mu1**4 + 6*mu1**2*sigma11 + 3*sigma11**2*(nu - 2)/(nu - 4)
    >>> Student(mean=[0], scale=[[1]], df=4.01).moment([4])
    160801/67
    """

    def __init__(
        self, *, mean: Any, cov: Any = None, scale: Any = None, df: Any, names: Names | None = None
    ) -> None:
        if (cov is None) == (scale is None):
            raise SymselError("give either cov (the covariance) or scale, and not both")
        self.is_scale = cov is None
        what = "the scale" if self.is_scale else "the covariance"
        self.mean = vector(mean, "the mean")
        self.names = variable_names(names, len(self.mean))
        self.matrix = square(scale if self.is_scale else cov, what, len(self.mean))
        self.df = sympy.oo if is_infinite(df) else scalar(df, "ν")
        self._rows = self.matrix.tolist()  # SymPy's own indexing is slow
        self._centre = list(self.mean)
        if self.df.is_number and not self.df > 0:
            raise SymselError(f"ν must be positive, not {self.df}")
        if not self.is_scale:
            self.require(2, what="the covariance (give a scale instead)")
        self._check_symbols()
        check_dispersion(self._rows, what)

    @classmethod
    def symbolic(
        cls,
        r: int,
        *,
        matrix: Literal["cov", "covariance", "scale"] = "cov",
        df: Any = "nu",
        names: Names | None = None,
    ) -> Self:
        """Return the law of r variables in the symbols mu1, …, sigma11, sigma12, … and nu."""
        if matrix not in ("cov", "covariance", "scale"):
            raise SymselError(f"matrix must be 'cov' or 'scale', not {matrix!r}")
        n = range(1, whole_number(r, "the number of variables", least=1, most=MAX_VARIABLES) + 1)
        sigma = [[Symbol(indexed("sigma", sorted((i, j)), r)) for j in n] for i in n]
        kind = "scale" if matrix == "scale" else "cov"
        return cls(mean=[Symbol(f"mu{i}") for i in n], df=df, names=names, **{kind: sigma})

    @property
    def cov(self) -> ImmutableMatrix:
        """The covariance, V(x)."""
        self.require(2, what="the covariance")
        return self.matrix * self._excess if self.is_scale else self.matrix

    @property
    def scale(self) -> ImmutableMatrix:
        """The scale: SciPy's ``shape``, and the paper's H⁻¹."""
        return self.matrix if self.is_scale else self.matrix / self._excess

    @property
    def _excess(self) -> Expr:
        return sympy.S.One if self.df is sympy.oo else self.df / (self.df - 2)

    @property
    def index(self) -> Expr:
        return self.df

    def bound(self, order: int, s: int = 0) -> int:
        uses_covariance = not self.is_scale and order > (0 if s else 1)
        return max(order - s, 2 if uses_covariance else 0)

    def parameters(self, used: Collection[int]) -> list[Expr]:
        entries = [self._rows[i][j] for i in used for j in used] + [self._centre[i] for i in used]
        return entries if self.df is sympy.oo else [*entries, self.df]

    def _moments(self, ring: Ring, used: Collection[int]) -> StudentMoments:
        mean = {i: ring(self._centre[i]) for i in used}
        matrix = {(i, j): ring(self._rows[i][j]) for i in used for j in used}
        df = None if self.df is sympy.oo else ring(self.df)
        tails = Tails(df, self.is_scale, ring.constant(0), 0)
        return StudentMoments(ring, self.variables, Conditional(ring, mean, matrix, tails))

    def _substituted(self, values: Mapping[Symbol, Expr]) -> Self:
        matrix = {"scale" if self.is_scale else "cov": self.matrix.xreplace(values)}
        return type(self)(
            mean=self.mean.xreplace(values), df=self.df.xreplace(values), names=self.names, **matrix
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Student) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @property
    def _key(self) -> tuple[Any, ...]:
        return self.names, self.mean, self.matrix, self.is_scale, self.df

    @property
    def convention(self) -> dict[str, Any]:
        return {"matrix": "scale" if self.is_scale else "cov", "df": Formula(self.df)}

    @property
    def caption(self) -> Prose:
        if self.df is sympy.oo:
            return t"$x$ is normal, with mean $μ$ and covariance $Σ$."
        df = t"$ν$" if self.df == Symbol("nu") else t"$ν = {self.df}$"
        law = t"$x$ is Student, with {df} degrees of freedom, mean $μ$ and "
        if self.is_scale:
            return law + t"scale $Σ$. Its covariance is $Σν/(ν − 2)$."
        return law + t"covariance $Σ$. Its scale is $Σ(ν − 2)/ν$."

    def described(self) -> list[Block]:
        blocks, x, usual = super().described(), self.variables, Student.symbolic(len(self.names))
        if self.mean != usual.mean:
            blocks.append(Equation(t"μ", t"({joined(self._centre, t'\n')})"))
        if self.matrix != usual.matrix:
            blocks.append(Grid(t"Σ", x, x, self._rows))
        return blocks

    def report(self) -> Report:
        data = {
            "names": self.names,
            "mean": list(map(Formula, self._centre)),
            "scale" if self.is_scale else "cov": [list(map(Formula, row)) for row in self._rows],
            "df": Formula(self.df),
        }
        return Report(
            t"The law of {joined(self.variables)}", self.described(), data, names=self.names
        )


def check_dispersion(rows: list[list[Expr]], what: str) -> None:
    """Refuse a matrix that is not symmetric, or whose numbers give a negative variance."""
    n = range(len(rows))
    for j, i in combinations(n, 2):
        if rows[i][j] == rows[j][i]:
            continue
        ring = Ring([rows[i][j], rows[j][i]])
        if not ring.vanishes(ring(rows[i][j]) - ring(rows[j][i])):
            raise SymselError(
                f"{what} is not symmetric: it has {rows[j][i]} in row {j + 1}, column {i + 1}, "
                f"but {rows[i][j]} in row {i + 1}, column {j + 1}"
            )
    numbers = [i for i in n if rows[i][i].is_number]
    seen: set[int] = set()
    for start in numbers:
        if start in seen:
            continue
        block = [start]
        for i in numbers:
            if i != start and all(rows[i][j].is_number for j in block):
                block.append(i)
        seen.update(block)
        if not _is_semidefinite([[rows[i][j] for j in block] for i in block]):
            raise SymselError(
                f"{what} is not positive semidefinite: "
                "it gives some combination of the variables a negative variance"
            )


def _is_semidefinite(rows: list[list[Expr]]) -> bool:
    """The eigenvalues are all ≥ 0 just when the characteristic polynomial alternates in sign."""
    if all(entry.is_Rational for row in rows for entry in row):
        coefficients = fmpq_mat([list(map(exact, row)) for row in rows]).charpoly().coeffs()[::-1]
        return all((-1) ** k * c >= 0 for k, c in enumerate(coefficients))
    coefficients = sympy.Matrix(rows).charpoly(simplify=sympy.expand).all_coeffs()
    return not any(((-1) ** k * c).is_negative for k, c in enumerate(coefficients))
