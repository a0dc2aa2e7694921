"""Sections 1 and 3: the terms, the lemmas that lead to criterion (8), and its closed form."""

import math
from itertools import product

import sympy
from sympy import Matrix

from symsel.brooks.derivation import derive
from symsel.brooks.quadratic import closed_form
from symsel.claims.brooks.routes import DIGITS, agree, conditional, mixture, same
from symsel.claims.claim import Finding, Steps, claim
from symsel.laws.student import Student
from symsel.render.report import Equation, Grid, Paragraph, joined


@claim("B1", "§1", t"$φ$ has $u = C(ξ + r, r)$ terms, split as in (2).", "holds")
def terms() -> Steps:
    yield Paragraph(t"List every choice of powers up to $ξ$, and keep those of degree $ξ$ at most.")
    sizes = list(product(range(1, 5), repeat=2))
    listed = [sum(sum(a) <= xi for a in product(range(xi + 1), repeat=r)) for r, xi in sizes]
    made = [len(derive(Student.symbolic(r), xi).phi) for r, xi in sizes]
    yield Finding(
        "exact arithmetic",
        t"the list has $C(ξ + r, r)$ terms for $r$ and $ξ$ up to 4.",
        listed == made == [math.comb(xi + r, r) for r, xi in sizes],
    )
    d = derive(Student.symbolic(2), 2, ["x1"])
    x1, x2 = d.law.variables
    yield Finding(
        "exact arithmetic",
        t"for $r = ξ = 2$, $φ_I = ({joined(list(d.phi_I))})$ and "
        t"$φ_J = ({joined(list(d.phi_J))})$.",
        [*d.phi_I, *d.phi_J] == [1, x1, x1**2, x2, x1 * x2, x2**2],
    )


@claim(
    "B2",
    "Lemma 1",
    t"The best $I$ minimises (3); predict by $E(θ)ᵀE(φ | x_I)$.",
    "holds",
    t"The whole expected loss is $σ² + tr(V(θ)M) + Q(I) + c_I$.",
)
def best_predictor() -> Steps:
    yield Paragraph(
        t"Let $θ$ be $e + v$ or $e − v$, so that $V(θ) = vvᵀ$; any dispersion is a sum of these. "
        t"Predict by the lemma's predictor plus any quadratic $δ(x₁)$, and take the mean of the "
        t"squared error directly."
    )
    x = Student.symbolic(2)
    d = derive(x, 2, ["x1"])
    v, delta = Matrix(sympy.symbols("v:6")), d.phi_I.dot(sympy.symbols("a:3"))
    errors = [(d.theta + sign * v).dot(d.phi) - d.predictor - delta for sign in (1, -1)]
    loss = x.expect((errors[0] ** 2 + errors[1] ** 2) / 2)
    yield Finding(
        "symbolic identity",
        t"for $r = ξ = 2$, it is $tr(V(θ)M) + Q(I) + E(δ²)$, which is least at $δ = 0$.",
        same(loss, v.dot(d.M * v) + d.criterion + x.expect(delta**2)),
    )


@claim(
    "B4",
    "Lemma 3, (6)",
    t"$E(φ_J | x_I) = B_JI φ_I$.",
    "holds with condition",
    t"It needs $ν + s > ξ$.",
)
def lemma_3() -> Steps:
    yield Paragraph(
        t"Given $x_I$, $x_J$ is Student with $ν + s$ degrees of freedom, and that gives $B_JI$. "
        t"If (6) is right, multiplying it by $φ_Iᵀ$ and taking means gives $M_JI = B_JI M_II$."
    )
    cases = [
        derive(Student.symbolic(r), xi, ["x1", "x2"][:s])
        for r, xi, s in ((2, 2, 1), (2, 3, 1), (3, 2, 2))
    ]
    yield Grid(t"B_JI", list(cases[0].phi_J), list(cases[0].phi_I), cases[0].B.tolist())
    yield Finding(
        "symbolic identity",
        t"$B_JI M_II = M_JI$ for $(r, ξ, s)$ = (2, 2, 1), (2, 3, 1) and (3, 2, 2).",
        all(same(d.B * d.M_II, d.M_JI) for d in cases),
    )
    H = Matrix([[2, 1], [1, 1]])
    d = derive(Student(mean=[0, 0], scale=H.inv(), df=2), 2, ["x1"])
    value = (d.B * d.phi_I)[2].subs("x1", 3)
    yield Finding(
        "quadrature",
        t"at $ν = 2$, where $M$ does not exist but $ν + s > ξ$, (6) still gives "
        t"$E(x₂² | x₁ = 3) = {value}$, to {DIGITS} digits.",
        agree(conditional(2, 3, H, 2), value),
    )


@claim(
    "B5", "(7)", t"$V = M_JJ − M_JI M_II⁻¹ M_IJ$.", "holds with condition", t"It needs $ν > 2ξ$."
)
def schur_complement() -> Steps:
    yield Paragraph(
        t"$V$ is defined as the mean of the conditional covariance of $φ_J$ given $x_I$."
    )
    x = Student.symbolic(2)
    d = derive(x, 2, ["x1"])
    defined = Matrix([[x.expect(x.covariance(a, b, ["x1"])) for a in d.phi_J] for b in d.phi_J])
    inverse = d.M_II.adjugate(method="laplace") / d.M_II.det(method="laplace")
    yield Grid(t"V", list(d.phi_J), list(d.phi_J), d.V.tolist(), d.condition)
    yield Finding(
        "symbolic identity",
        t"for $r = ξ = 2$ and $s = 1$, that is (7), with $M_II$ inverted by its cofactors.",
        same(defined, d.M_JJ - d.M_JI * inverse * d.M_IJ) and same(defined, d.V),
    )


@claim(
    "B6",
    "Lemma 4, (8)",
    t"The best $I$ minimises $θ_Jᵀ V θ_J + c_I$.",
    "holds with condition",
    t"It needs $ν > 2ξ$. In (8), read $θ_J$ and $M_JJ − M_JI M_II⁻¹ M_IJ$.",
    scan=True,
)
def lemma_4() -> Steps:
    yield Paragraph(t"The least mean square error of a polynomial in $x_I$ comes from $g = Mθ$.")
    d = derive(Student.symbolic(2), 2, ["x1"])
    g = d.M_II * d.theta_I + d.M_IJ * d.theta_J
    explained = g.dot(d.M_II.adjugate(method="laplace") * g) / d.M_II.det(method="laplace")
    yield Equation(t"Q", d.criterion, d.condition)
    yield Finding(
        "symbolic identity",
        t"for $r = ξ = 2$ and $s = 1$, $Q = θᵀMθ − g_Iᵀ M_II⁻¹ g_I$.",
        same(d.criterion, d.theta.dot(d.M * d.theta) - explained),
    )
    rows, columns = derive(Student.symbolic(1), 2).M_IJ.shape
    yield Finding(
        "ill-formed",
        t"our text of (8) inverts $M_IJ$, which in §5's example is ${rows} × {columns}$.",
        rows != columns,
    )


@claim(
    "B7",
    "(9), (20)",
    t"Moments follow from $E(x)$ and $V(x)$.",
    "holds with condition",
    t"A moment of order $k$ needs $ν > k$.",
)
def moments() -> Steps:
    yield Paragraph(
        t"By (15), $x$ is normal given a gamma weight $h$. So integrate the normal moment over "
        t"$h$, and compare that with the formula in $μ$, $Σ$ and $ν$."
    )
    yield Equation(t"E(x₁³ x₂)", Student.symbolic(2).moment([3, 1]))
    x = Student(mean=[1, -2], cov=[[2, "1/2"], ["1/2", 3]], df=12)
    etas = [(3, 1), (2, 2), (2, 4)]
    yield Finding(
        "quadrature",
        t"they agree to {DIGITS} digits for $η$ = (3, 1), (2, 2) and (2, 4), at $ν = 12$.",
        all(
            agree(mixture([0] * a + [1] * b, x.mean, x.scale, 12), x.moment([a, b]))
            for a, b in etas
        ),
    )
    value = Student.symbolic(1, matrix="scale").central_moment([4]).subs({"sigma11": 1, "nu": 3})
    yield Finding(
        "counterexample",
        t"without the condition, the formula gives $E(x⁴) = {value}$ at $ν = 3$.",
        bool(value < 0),
    )


@claim(
    "S1",
    "closed form of (8)",
    t"For $ξ = 2$, (8) has a closed form for every $r$.",
    "holds",
    t"It needs $ν > 4$. In Python it is symsel.closed_form.",
)
def quadratic() -> Steps:
    yield Paragraph(
        t"Write $θᵀφ = θ₀ + bᵀ(x − μ) + (x − μ)ᵀA(x − μ)$, with $A$ symmetric. Let $P$ be $Σ$ less "
        t"the part that $x_I$ explains, and $k = (ν − 2)/(ν − 4)$. Then"
    )
    yield Equation(t"Q(I)", t"bᵀPb + 2k [2 tr(AΣAP) − tr(APAP) + tr(AP)²/(ν + s − 2)]")

    def agrees(r: int, s: int) -> bool:
        sigma = Student.symbolic(r).cov
        x, b = Student(mean=[0] * r, cov=sigma, df="nu"), Matrix(sympy.symbols(f"b:{r}"))
        A = Matrix(r, r, lambda i, j: sympy.Symbol(f"a{min(i, j)}{max(i, j)}"))
        pairs = [A[i, j] * (1 if i == j else 2) for i in range(r) for j in range(i, r)]
        inverse = sigma[:s, :s].adjugate() / sigma[:s, :s].det() if s else sympy.zeros(0)
        P = sigma - sigma[:, :s] * inverse * sigma[:s, :]
        P = Matrix(r, r, lambda i, j: P[min(i, j), max(i, j)])
        general = derive(x, 2, x.names[:s], theta=[0, *b, *pairs]).criterion
        return same(closed_form(b, A, sigma, P, s=s), general)

    yield Finding(
        "symbolic identity",
        t"it equals $θ_Jᵀ V θ_J$ for $r$ = 1, 2 and 3, and every $s < r$.",
        all(agrees(r, s) for r in (1, 2, 3) for s in range(r)),
    )
