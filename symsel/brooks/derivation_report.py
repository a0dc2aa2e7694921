"""How a derivation reads."""

from collections.abc import Iterator, Sequence
from string.templatelib import Template
from typing import TYPE_CHECKING, Any

from sympy import Basic, Expr, ImmutableMatrix

from symsel.algebra.monomials import highest
from symsel.brooks.terms import Terms
from symsel.errors import SymselError
from symsel.render.report import Block, Equation, Formula, Grid, Heading, Paragraph, Report, joined

if TYPE_CHECKING:
    from symsel.brooks.derivation import Derivation

PARTS = ("phi", "M", "B", "V", "criterion", "predictor")


def title(terms: Terms) -> Template:
    kept = joined([terms.law.variables[i] for i in sorted(terms.given)])
    return (
        t"Brooks's criterion at degree {terms.degree}, keeping {kept if terms.given else 'nothing'}"
    )


def grid(
    left: Template,
    name: str,
    rows: Sequence[Expr],
    columns: Sequence[Expr],
    matrix: ImmutableMatrix,
    condition: Basic | None,
) -> Block:
    """Return a matrix labelled by its terms."""
    if not len(matrix):
        return Paragraph(t"${left}$ is empty, since every variable is kept.")
    return Grid(left, list(rows), list(columns), matrix.tolist(), condition, name)


def as_data(value: Any) -> Any:
    """Return a formula, or a matrix of them as a list of rows, for the JSON."""
    if isinstance(value, ImmutableMatrix):
        return [list(map(Formula, row)) for row in value.tolist()]
    return Formula(value)


def derivation_report(d: Derivation, parts: Sequence[str]) -> Report:
    if unknown := [part for part in parts if part not in PARTS]:
        raise SymselError(f"there is no part {unknown[0]!r}: choose from {', '.join(PARTS)}")
    data: dict[str, Any] = {"variables": d.law.names, "degree": d.degree, "keep": d.keep}
    data |= d.law.convention
    data |= {name: list(map(Formula, getattr(d, name))) for name in ("phi_I", "phi_J", "theta")}
    for part in sorted(parts, key=PARTS.index, reverse=True):  # the largest is refused soonest
        names = {"phi": [], "M": ["M_II", "M_IJ", "M_JI", "M_JJ"]}.get(part, [part])
        data |= {name: as_data(getattr(d, name)) for name in names}
    data["condition"] = Formula(d.condition)
    blocks = [*d.law.described(), *(block for part in parts for block in _blocks(d, part))]
    return Report(title(d.terms), blocks, data, names=d.law.names)


def _blocks(d: Derivation, part: str) -> Iterator[Block]:
    I, J, proviso = list(d.phi_I), list(d.phi_J), d.law.proviso
    xi, s, order = d.degree, len(d.keep), highest(d.active)
    match part:
        case "phi":
            yield Heading("The terms")
            for left, column in (
                (t"φ_I", I),
                (t"φ_J", J),
                (t"θ_I", d.theta_I),
                (t"θ_J", d.theta_J),
            ):
                yield Equation(left, t"({joined(list(column), t'\n')})")
        case "M":
            yield Heading(t"The moments $M = E(φφᵀ)$")
            yield grid(t"M_II", "M_II", I, I, d.M_II, proviso(2 * xi * bool(s)))
            yield grid(t"M_IJ", "M_IJ", I, J, d.M_IJ, proviso(xi + xi * bool(s)))
            yield Paragraph(t"$M_JI$ is the transpose of $M_IJ$.")
            yield grid(t"M_JJ", "M_JJ", J, J, d.M_JJ, proviso(2 * xi))
        case "B":
            yield Heading(t"The regression $E(φ_J | x_I) = B_JI φ_I$, equation (6)")
            yield grid(t"B_JI", "B_JI", J, I, d.B, proviso(xi, s))
        case "V":
            yield Heading(t"The dispersion $V = M_JJ − B_JI M_IJ$, equation (7)")
            yield grid(t"V", "V", J, J, d.V, proviso(2 * xi))
        case "criterion":
            yield Heading(t"The criterion $Q = θ_Jᵀ V θ_J$, equation (8) without the cost")
            yield Equation(t"Q", d.criterion, proviso(2 * order), "criterion")
        case "predictor":
            yield Heading(t"The best predictor of $y$")
            yield Equation(t"E(y | x_I)", d.predictor, proviso(order, s), "predictor")
