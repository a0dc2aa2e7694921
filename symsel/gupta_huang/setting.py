"""The size of a problem and the rule in use, in the paper's notation, checked once."""

from dataclasses import dataclass
from typing import Any, Self

from flint import fmpq

from symsel.algebra.numbers import decimal, exact
from symsel.errors import SymselError, TooLarge, whole_number

MAX_ROWS = 10**18
MAX_PLACES = 300  # δ₁, δ₂ and P* stay at least 10⁻³⁰⁰ away from 0 and 1


def proportion(value: Any, what: str) -> fmpq:
    """Return ``value``, exactly, if it lies strictly between 0 and 1."""
    number = exact(value, what)
    if not 0 < number < 1:
        raise SymselError(f"{what} must lie strictly between 0 and 1, not {shortest(number)}")
    if min(number, 1 - number) * 10**MAX_PLACES < 1:
        raise TooLarge(f"{what} is closer to 0 or 1 than the limit of 1e-{MAX_PLACES}")
    return number


def shortest(number: fmpq) -> str:
    """Return an input exactly, as it would be typed.

    >>> shortest(fmpq(9, 10)), shortest(fmpq(1, 3)), shortest(fmpq(90))
    ('0.9', '1/3', '90')
    """
    places = number.q.bit_length()
    if number.q == 1 or 10**places % number.q:
        return str(number)
    return decimal(number, len(str((abs(number) * 10**places).p).rstrip("0")))


@dataclass(frozen=True, slots=True)
class Setting:
    """N rows, an intercept and k variables, with δ₂ and one of the two rules.

    R (σ² known) keeps X_i if SS_i/σ² reaches a threshold, and R′ if the partial F_i does.
    """

    n: int
    k: int
    delta2: fmpq
    rule: str

    @classmethod
    def checked(cls, n: object, k: object, inferior: Any, rule: str) -> Self:
        """Return the setting that a user describes, or say what is wrong with it."""
        n, k = checked_size(n, k)
        name = checked_rule(rule)
        if name == "R'" and n == k + 1:
            raise SymselError(
                f"rule R' estimates the variance, which takes at least k + 2 = {k + 2} rows, "
                f"not {n}; rule R works with a known variance"
            )
        return cls(n, k, proportion(inferior, "δ₂ (inferior)"), name)

    @property
    def known_variance(self) -> bool:
        return self.rule == "R"

    @property
    def m(self) -> int:
        """The degrees of freedom of the full model."""
        return self.n - self.k - 1

    @property
    def nu(self) -> int:
        """The degrees of freedom of a model that lacks one variable."""
        return self.n - self.k

    def noncentrality(self, delta: fmpq) -> fmpq:
        """Return the λ_i at which σ²/σ_i² is ``delta``."""
        return self.nu * (1 / delta - 1)

    def threshold(self, c: fmpq) -> fmpq:
        """Return what the statistic must reach: a = νc/δ₂ for R, and a − m for R′."""
        return self.nu * c / self.delta2 - (0 if self.known_variance else self.m)

    def constant(self, threshold: fmpq) -> fmpq:
        """Return the c that gives ``threshold``."""
        return (threshold + (0 if self.known_variance else self.m)) * self.delta2 / self.nu

    def checked_superior(self, superior: Any) -> fmpq:
        """Return δ₁, which must exceed δ₂."""
        delta1 = proportion(superior, "δ₁ (superior)")
        if delta1 <= self.delta2:
            raise SymselError(
                f"δ₁ (superior) must exceed δ₂ (inferior), but {shortest(delta1)} "
                f"does not exceed {shortest(self.delta2)}"
            )
        return delta1


def checked_size(n: object, k: object) -> tuple[int, int]:
    """Return N and k, if a model with an intercept can have them."""
    rows = whole_number(n, "the number of rows", least=2, most=MAX_ROWS)
    count = whole_number(k, "the number of variables", least=1, most=MAX_ROWS)
    if rows <= count:
        raise SymselError(
            f"an intercept and {count} variables need at least {count + 1} rows, not {rows}"
        )
    return rows, count


def checked_rule(rule: object) -> str:
    """Return "R" or "R'"."""
    name = str(rule).upper().replace("′", "'")
    if name not in ("R", "R'"):
        raise SymselError(f"the rule must be R (known variance) or R', not {rule!r}")
    return name
