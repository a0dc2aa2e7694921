"""The appendix: the proof of Lemma 3."""

import math

import sympy
from sympy import Matrix

from symsel.algebra.numbers import exact
from symsel.claims.brooks.routes import DIGITS, agree, conditional
from symsel.claims.claim import Finding, Steps, claim
from symsel.laws.student import Student
from symsel.render.report import Equation, Paragraph

H = Matrix([[2, 1], [1, 1]])


@claim(
    "B22",
    "appendix, (16)",
    t"$x_I$ has the precision $H_II$.",
    "fails",
    t"Its precision is $H_II − H_IJ H_JJ⁻¹ H_JI$. Lemma 3 survives, since only a constant changes.",
)
def marginal_precision() -> Steps:
    yield Paragraph(
        t"A block of a precision matrix is the precision of $x_I$ given $x_J$. For $x_I$ alone, "
        t"invert $H$, take the block, and invert again. Let $H$ have the rows (2, 1) and (1, 1), "
        t"with $μ = 0$ and $ν = 5$."
    )
    yield Equation(t"H_II", H[0, 0])
    yield Equation(t"1/(H⁻¹)_II", 1 / H.inv()[0, 0])
    yield Paragraph(
        t"With $p$ for the precision of $x₁$, the appendix's integral over $h$ comes to"
    )
    p, x1 = sympy.symbols("p x1")
    integral = (H[1, 0] * x1 / H[1, 1]) ** 2 + (5 + p * x1**2) / (H[1, 1] * (5 + 1 - 2))
    yield Equation(t"E(x₂² | x₁)", integral)
    printed, mended = (integral.subs({p: value, x1: 1}) for value in (H[0, 0], 1 / H.inv()[0, 0]))
    ours = Student(mean=[0, 0], scale=H.inv(), df=5).expect("x2^2", given=["x1"]).subs(x1, 1)
    true = conditional(2, 1, H, 5)
    yield Finding(
        "counterexample",
        t"at $x₁ = 1$, $p = H_II$ gives {printed:.3g}, but quadrature along the joint density "
        t"gives {true:.3g}. So does the corrected $p$, to {DIGITS} digits.",
        agree(true, mended) and mended == ours != printed,
    )


@claim(
    "B23",
    "appendix, (19)",
    t"A conditional moment has degree $ξ$ at most.",
    "holds",
    t"The proof leaves unsaid that the terms with an odd power of $√h$ vanish.",
)
def polynomial() -> Steps:
    yield Paragraph(
        t"An odd power of $√h$ would leave a square root of a quadratic in $x_I$. Each comes with "
        t"an odd normal moment, which is 0. What is left is a polynomial; for B22's law,"
    )
    cubic = Student(mean=[0, 0], scale=H.inv(), df=5).expect("x2^3", given=["x1"])
    yield Equation(t"E(x₂³ | x₁)", cubic)
    values = [conditional(3, x1, H, 5) for x1 in range(1, 6)]
    fourth = sum((-1) ** j * math.comb(4, j) * exact(value) for j, value in enumerate(values))
    yield Finding(
        "quadrature",
        t"at five equally spaced $x₁$, the integrals have no fourth difference, and lie on that "
        t"cubic to {DIGITS} digits.",
        abs(fourth) * 10 ** (DIGITS - 3) < 1
        and all(agree(v, cubic.subs("x1", x1)) for x1, v in enumerate(values, 1)),
    )
