"""From a law of x to M, B_JI, V and criterion (8) (Brooks 1973, section 3)."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import sympy
from sympy import Basic, Expr, ImmutableMatrix

from symsel.algebra.monomials import Monomial, highest
from symsel.brooks.criterion import criterion, dispersion
from symsel.brooks.terms import Terms
from symsel.errors import SymselError
from symsel.laws.law import Law, Names
from symsel.render.report import Report
from symsel.render.result import Document, Result
lazy from symsel.brooks.compact import Compact
lazy from symsel.brooks.derivation_report import PARTS, derivation_report


def derive(law: Law, degree: int = 2, keep: Names = (), *, theta: Any = None) -> Derivation:
    """Return Brooks's algebra for a regression of this ``degree`` with the variables ``keep``.

    ``theta`` gives E(θ) as a list in φ's order, or as a dict by term; by default it is symbols.

    >>> from symsel import Student
    >>> derive(Student.symbolic(1), degree=2, keep=[]).criterion
    2*sigma11**2*theta2**2*(nu - 1)/(nu - 4) + sigma11*(2*mu1*theta2 + theta1)**2
    """
    if not isinstance(law, Law):
        raise SymselError(f"derive needs a law such as Student.symbolic(2), not {law!r:.60}")
    return Derivation(Terms(law, degree, keep), theta)


class Derivation(Result):
    """The parts of Brooks's criterion for one kept set. Each is computed when it is first read."""

    def __init__(self, terms: Terms, theta: Any) -> None:
        self.terms, self.law, self.degree = terms, terms.law, terms.degree
        self.keep = tuple(self.law.names[i] for i in sorted(terms.given))
        self._theta = terms.coefficients(theta)

    @cached_property
    def phi(self) -> ImmutableMatrix:
        """Every monomial up to the degree, graded and then lexicographic."""
        return self.terms.column(self.terms.all)

    @cached_property
    def phi_I(self) -> ImmutableMatrix:
        """The terms in the kept variables alone, 1 included."""
        return self.terms.column(self.terms.I)

    @cached_property
    def phi_J(self) -> ImmutableMatrix:
        """The other terms."""
        return self.terms.column(self.terms.J)

    @cached_property
    def theta(self) -> ImmutableMatrix:
        """The coefficients of φ."""
        return self._theta_of(self.terms.all)

    @cached_property
    def theta_I(self) -> ImmutableMatrix:
        return self._theta_of(self.terms.I)

    @cached_property
    def theta_J(self) -> ImmutableMatrix:
        return self._theta_of(self.terms.J)

    @cached_property
    def M(self) -> ImmutableMatrix:
        """E(φφᵀ)."""
        return self._block("M", self.terms.all, self.terms.all)

    @cached_property
    def M_II(self) -> ImmutableMatrix:
        return self._block("M_II", self.terms.I, self.terms.I)

    @cached_property
    def M_IJ(self) -> ImmutableMatrix:
        return self._block("M_IJ", self.terms.I, self.terms.J)

    @cached_property
    def M_JI(self) -> ImmutableMatrix:
        return self.M_IJ.T

    @cached_property
    def M_JJ(self) -> ImmutableMatrix:
        return self._block("M_JJ", self.terms.J, self.terms.J)

    @cached_property
    def B(self) -> ImmutableMatrix:
        """B_JI, with E(φ_J | x_I) = B_JI φ_I: equation (6)."""
        self.law.require(highest(self.terms.J), len(self.keep), "B_JI")
        moments = self.law.moments()
        return moments.ring.matrix(
            moments.regression(self.terms.J, self.terms.I), len(self.terms.I)
        )

    @cached_property
    def V(self) -> ImmutableMatrix:
        """The dispersion of φ_J about its mean given x_I: equation (7)."""
        self.law.require(2 * highest(self.terms.J), what="V")
        moments = self.law.moments()
        return moments.ring.matrix(
            dispersion(moments, self.terms.J, self.terms.I), len(self.terms.J)
        )

    @cached_property
    def criterion(self) -> Expr:
        """θ_Jᵀ V θ_J, what it costs in squared error not to observe x_J: (8) without c_I."""
        self.law.require(2 * highest(self.active), what="the criterion")
        moments = self.law.moments(extra=self._theta.values())
        theta_J = {term: moments.ring(self._theta[term]) for term in self.active}
        return moments.ring.expression(*criterion(moments, theta_J, self.terms.I, dispersion))

    @cached_property
    def predictor(self) -> Expr:
        """(θ_I + B_JIᵀ θ_J)ᵀ φ_I, the best predictor of y from x_I."""
        self.law.require(highest(self.active), len(self.keep), "the predictor")
        moments = self.law.moments(extra=self._theta.values())
        ring, B, coefficients = moments.ring, moments.regression(self.active, self.terms.I), []
        for k, term in enumerate(self.terms.I):
            thetas = [ring(self._theta[t]) for t in (term, *self.active)]
            pieces = [thetas[0], *(a * row[k] for a, row in zip(thetas[1:], B, strict=True))]
            if all(theta.is_constant for theta in thetas):
                pieces = [ring.sum(pieces)]
            coefficients.append(ring.expression(*[piece.shortest() for piece in pieces]))
        return sympy.Add(*map(sympy.Mul, coefficients, self.phi_I, strict=True))

    @cached_property
    def condition(self) -> Basic:
        """The condition under which the criterion exists: ν > 2d, where θᵀφ has degree d."""
        return self.law.needs(
            2 * highest([term for term, value in self._theta.items() if value != 0])
        )

    @cached_property
    def compact(self) -> Compact:
        """The same results in m_J, C and q, which are far shorter."""
        return Compact(self.terms, self._theta)

    @cached_property
    def active(self) -> list[Monomial]:
        """The terms of φ_J whose coefficients are not 0."""
        return [term for term in self.terms.J if self._theta[term] != 0]

    def only(self, *parts: str) -> Document:
        """Return some of "phi", "M", "B", "V", "criterion" and "predictor", to show or save."""
        return Document(derivation_report(self, parts))

    def report(self) -> Report:
        return derivation_report(self, PARTS)

    def _theta_of(self, terms: Sequence[Monomial]) -> ImmutableMatrix:
        return ImmutableMatrix(len(terms), 1, [self._theta[term] for term in terms])

    def _block(
        self, name: str, rows: Sequence[Monomial], columns: Sequence[Monomial]
    ) -> ImmutableMatrix:
        if rows and columns:
            self.law.require(highest(rows) + highest(columns), what=name)
        moments = self.law.moments()
        return moments.written(rows, columns)
