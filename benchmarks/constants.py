"""The guaranteed constant, beside plain nested mpmath: ``findroot`` on ``quad``.

Run ``uv run benchmarks/constants.py``. Times are CPU seconds, each in a fresh process. The baseline
is run on the smaller cases only.
"""

from functools import partial

import mpmath
from timing import cold, head, row

from symsel.gupta_huang import constant_table, guaranteed_constant

CASES = [  # N, k, δ₂, P*, rule, digits
    (13, 4, "0.5", "0.9", "R", 15),
    (13, 4, "0.5", "0.9", "R'", 15),
    (100, 10, "0.5", "0.9", "R", 15),
    (500, 50, "0.9", "0.95", "R'", 15),
    (100, 10, "0.5", "0.9", "R", 50),
    (10**6, 20, "0.99", "0.9", "R'", 15),
    (10**9, 3, "0.5", "0.9", "R", 15),
    (10**9, 1000, "1e-9", "0.999999999999", "R'", 15),
    (100, 10, "0.5", "0.9", "R", 300),
]
GRID = {
    "n": [25, 50, 100, 1000, 10**6],
    "k": [1, 2, 5, 10, 20],
    "inferior": [0.5, 0.8],
    "confidence": [0.75, 0.9, 0.95, 0.99],
}


def nested(n, k, delta2, confidence, rule, digits):
    """Solve for a = νc/δ₂, with the chi-square distribution function inside the integral."""
    with mpmath.workdps(digits + 3):
        m, delta2, alpha = n - k - 1, mpmath.mpf(delta2), 1 - mpmath.mpf(confidence)
        mu = mpmath.sqrt((m + 1) * (1 / delta2 - 1))
        top = mpmath.findroot(
            lambda s: k * (mpmath.ncdf(s, mu) - mpmath.ncdf(-s, mu)) - 1, (0, mu + 1), "illinois"
        )

        def excess(a):
            def integrand(s):
                ends = (0, (a - s * s) / 2) if rule == "R" else (m * s * s / (a - m) / 2,)
                tail = mpmath.gammainc(mpmath.mpf(m) / 2, *ends, regularized=True)
                return k * (mpmath.npdf(s, mu) + mpmath.npdf(-s, mu)) * tail

            end = min(top, mpmath.sqrt(a)) if rule == "R" else top
            return mpmath.log(mpmath.quad(integrand, [0, end]) / alpha)

        low, high = (m / 2, m + top**2) if rule == "R" else (m + top**2 / 4, m + top**2)
        return mpmath.findroot(excess, (low, high), "anderson") * delta2 / (m + 1)


def ours(n, k, inferior, confidence, rule, digits):
    options = {"inferior": inferior, "confidence": confidence, "rule": rule, "digits": digits}
    return partial(guaranteed_constant, n=n, k=k, **options)


def theirs(*case):
    return partial(nested, *case)


def table(rule):
    return lambda: constant_table(**GRID, rule=rule, digits=6).render()


if __name__ == "__main__":
    head("N", "k", "δ₂", "P*", "rule", "digits", "symsel", "nested mpmath", "ratio")
    for case in CASES:
        seconds, _ = cold(ours, *case, repeats=3)
        if case[0] > 10**4 or case[-1] > 50:
            row(*case, seconds, "not run", "")
            continue
        assert abs(nested(*case) - ours(*case)()) < 10.0 ** -case[-1]
        baseline, _ = cold(theirs, *case, repeats=3)
        row(*case, seconds, baseline, baseline / seconds)
    head("table of 200 constants, 6 digits", "symsel")
    for rule in ("R", "R'"):
        row(f"rule {rule}", cold(table, rule, repeats=2)[0])
