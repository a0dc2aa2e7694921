"""The example of Brooks's section 5: the hardness of timber against its density."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sympy import Expr, Rational

from symsel.algebra.numbers import rational
from symsel.brooks.derivation import derive
from symsel.laws.empirical import Empirical
from symsel.laws.law import Law
from symsel.laws.predictive import NormalWishart
from symsel.laws.student import Student
from symsel.regression.data import read
from symsel.regression.datasets import dataset
from symsel.regression.fit import fit
from symsel.render.report import Block, Equation, Figure, Formula, Paragraph, Prose, Report, Table
from symsel.render.result import Result
lazy from symsel.brooks.williams_plot import williams_plot

if TYPE_CHECKING:
    import matplotlib.figure

# What the paper prints: its inputs, taken from Williams (1959), and then its result.
N, SUM, SUM_OF_SQUARES, REDUCTION = 36, Rational("1646.4"), Rational(81747), Rational(21621500)
E1, E2 = Rational("9.4743"), Rational("0.50863")
PRINTED_S = 580110


@dataclass(frozen=True)
class Losses:
    """What it costs not to observe x: (8) as the paper computes it, (8) exactly, and R(∅)/n."""

    paper: Rational
    exact: Rational
    approx: Rational

    @property
    def gap(self) -> Rational:
        """How far R(∅)/n is above the paper's S, as a share of S."""
        return self.approx / self.paper - 1

    @property
    def exact_gap(self) -> Rational:
        """The same, against S with the exact predictive variance."""
        return self.approx / self.exact - 1


@dataclass(frozen=True, repr=False)
class Williams(Result):
    """Section 5 on the ``printed`` inputs and on the 36 rows of ``data``.

    ``causes`` splits approx − paper on the rows. ``rounded`` is the paper's S with μ cut to 45.73.
    """

    S: Expr
    printed: Losses
    data: Losses
    causes: dict[str, Rational]
    rounded: Rational
    theta: tuple[Rational, ...]

    def plot(self) -> matplotlib.figure.Figure:
        """Draw the data with the fit, and the gap split into its causes."""
        steps = self.causes | {"exact variance": self.data.paper - self.data.exact}
        return williams_plot(dataset("williams"), self.theta, steps, self.data.paper)

    def report(self) -> Report:
        printed, data, causes = self.printed, self.data, self.causes
        header: list[Prose] = [
            "",
            "S (paper)",
            "S (exact)",
            t"$R(∅)/n$",
            "gap: paper",
            "gap: exact",
        ]
        rows = [
            [
                name,
                Figure(x.paper),
                Figure(x.exact),
                Figure(x.approx),
                t"{x.gap:+.2%}",
                t"{x.exact_gap:+.2%}",
            ]
            for name, x in (("printed inputs", printed), ("the 36 rows", data))
        ]
        blocks: list[Block] = [
            Paragraph(
                t"To predict hardness by a quadratic in density, Brooks (1973, §5) observes the "
                t"density if that costs less than $S$, his criterion (8) with nothing kept:"
            ),
            Equation(t"S", self.S, Student.symbolic(1).proviso(4)),
            Table(header, rows),
            Paragraph(
                t"The paper prints $S = {PRINTED_S}$, but its own inputs give {printed.paper:.2f}. "
                t"Rounding $μ₁$ to 45.73 in $S$ gives {self.rounded:.2f}, which may explain it."
            ),
            Paragraph(
                t"$R(∅)/n$ is the same formula with the sample's moments in place of Student's. On "
                t"the rows the gap is {data.approx - data.paper:+.0f}: {causes['skewness']:+.0f} "
                t"from the sample's skewness, {causes['kurtosis']:+.0f} from its kurtosis against "
                t"the normal's, and {causes['Student tails']:+.0f} from Student's heavier tails."
            ),
            Paragraph(
                t"The paper takes the variance of the next density to be the sample's. The exact "
                t"predictive variance is $(n + 1)/(n − 3)$ times that, and with it the gap is "
                t"{printed.exact_gap:+.1%}."
            ),
        ]
        figures: dict[str, Any] = {
            name: vars(x) | {"gap": x.gap, "exact_gap": x.exact_gap}
            for name, x in (("printed", printed), ("data", data))
        }
        title = (
            t"On Williams's timber data, $R(∅)/n$ is {printed.gap:.1%} above Brooks's criterion $S$"
        )
        return Report(title, blocks, figures | {"S": Formula(self.S), "causes": causes}, digits=8)


def williams() -> Williams:
    """Work through section 5, exactly.

    >>> round(float(williams().printed.gap), 4)
    0.0352
    """
    model = fit(read(dataset("williams"), response="hardness"), 2)
    theta = tuple(map(rational, model.theta))
    sample = Empirical(model.data)
    mu, variance, n = sample.mean[0], sample.cov[0], model.data.n
    data = _losses(n, mu, variance, theta, _loss(sample, theta))

    # From the sample to the paper's law, one cause at a time.
    x = list(map(rational, model.data.x[0].values()))
    symmetric = _loss(Empirical(x + [2 * mu - value for value in x]), theta)
    normal = _loss(Student(mean=[mu], cov=[[variance]], df="inf"), theta)
    causes = {
        "skewness": data.approx - symmetric,
        "kurtosis": symmetric - normal,
        "Student tails": normal - data.paper,
    }

    def as_printed(mean: Rational) -> Losses:
        return _losses(N, mean, SUM_OF_SQUARES / N - (SUM / N) ** 2, (0, E1, E2), REDUCTION / N)

    S = derive(Student.symbolic(1), degree=2).criterion
    return Williams(
        S, as_printed(SUM / N), data, causes, as_printed(Rational("45.73")).paper, theta
    )


def _loss(law: Law, theta: Any) -> Rational:
    return derive(law, degree=2, theta=theta).criterion


def _losses(n: int, mean: Rational, variance: Rational, theta: Any, approx: Rational) -> Losses:
    paper = Student(mean=[mean], cov=[[variance]], df=n - 1)
    exact = NormalWishart.diffuse(1).update(n=n, mean=[mean], scatter=[[n * variance]]).predictive()
    return Losses(_loss(paper, theta), _loss(exact, theta), approx)
