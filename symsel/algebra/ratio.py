"""Rational functions whose factors stay apart.

The mathematics hands over every denominator as a product of known factors: det Σ_II, and the
ν + s − 2j. Keeping them apart makes a common denominator a matter of comparing exponents, and
lowest terms a matter of trial division, so no greatest common divisor is ever needed.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx
from flint.utils.flint_exceptions import DomainError

from symsel.errors import SymselError, TooLarge

MAX_WORK = 80_000_000  # operations on machine words, roughly, for one result
_STEP = 30  # the interpreter's share of one operation on polynomials, in the same units
_FACTORABLE = 3000  # terms of a polynomial that it is quick to factor


class Field:
    """The rational functions in some generators, with a meter on the work done in them."""

    def __init__(self, generators: int) -> None:
        self.context = fmpq_mpoly_ctx.get(("g", generators), "lex")
        self.factors: dict[str, fmpq_mpoly] = {}  # by their text, since FLINT's have no hash
        self._words = 1 + generators // 8  # of one monomial
        self.restart()

    def restart(self) -> None:
        """Start on another result."""
        self._work = 0

    def spend(self, terms: int, bits: int = 0) -> None:
        """Count work on so many terms with coefficients so long, before it is done."""
        self._work += _STEP + terms * (self._words + bits // 16)
        if self._work > MAX_WORK:
            raise TooLarge(
                "this is too large to finish: ask for a lower order or fewer variables, "
                "or put numbers in for some of the symbols"
            )

    def times(self, a: fmpq_mpoly, b: fmpq_mpoly) -> fmpq_mpoly:
        """Return a·b, on the meter."""
        self.spend(len(a) * len(b), bits(a) + bits(b))
        return a * b

    def constant(self, value: int | fmpq) -> Ratio:
        return Ratio(self, self.context.constant(value), {})

    def key(self, factor: fmpq_mpoly) -> str:
        """Return the name under which ratios hold ``factor``."""
        self.factors.setdefault(key := str(factor), factor)
        return key

    def sum(self, ratios: Iterable[Ratio]) -> Ratio:
        """Add in pairs, so that a long sum takes n log n."""
        level = list(ratios) or [self.constant(0)]
        while len(level) > 1:
            odd = level[-1:] if len(level) % 2 else []
            level = [a + b for a, b in zip(level[::2], level[1::2], strict=False)] + odd
        return level[0]


def bits(poly: fmpq_mpoly) -> int:
    """Return about how long the coefficients of ``poly`` are."""
    return poly.leading_coefficient().height_bits()


@dataclass(slots=True, eq=False)
class Ratio:
    """``poly`` times the product of ``factors``, whose exponents have either sign."""

    field: Field
    poly: fmpq_mpoly
    factors: Mapping[str, int]

    def __bool__(self) -> bool:
        return not self.poly.is_zero()

    def __neg__(self) -> Ratio:
        return Ratio(self.field, -self.poly, self.factors)

    def __add__(self, other: Ratio | int) -> Ratio:
        if isinstance(other, int):
            other = self.field.constant(other)
        if not self or not other:
            return self or other
        self.field.spend(len(self.poly) + len(other.poly))
        if self.factors == other.factors:
            return Ratio(self.field, self.poly + other.poly, self.factors)
        common = {
            key: least
            for key in {**self.factors, **other.factors}
            if (least := min(self.factors.get(key, 0), other.factors.get(key, 0)))
        }
        return Ratio(self.field, self.over(common) + other.over(common), common)

    def __sub__(self, other: Ratio | int) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio | int) -> Ratio:
        if isinstance(other, int):
            return Ratio(self.field, self.poly * other, self.factors)
        poly = self.field.times(self.poly, other.poly)
        return Ratio(self.field, poly, _merged(self.factors, other.factors.items()))

    def __truediv__(self, other: Ratio) -> Ratio:
        return self * other**-1

    def __pow__(self, exponent: int) -> Ratio:
        if exponent >= 0:
            factors = {key: k * exponent for key, k in self.factors.items() if exponent}
            return Ratio(self.field, _power(self.field, self.poly, exponent), factors)
        if not self:
            raise SymselError("the formula divides by zero")
        whole = self.factored()
        inverse = {key: -k for key, k in whole.factors.items()}
        return (
            Ratio(self.field, self.field.context.constant(1 / whole.number), inverse) ** -exponent
        )

    @property
    def number(self) -> fmpq:
        """The leading coefficient, which is the value of a constant."""
        return self.poly.leading_coefficient()

    @property
    def is_constant(self) -> bool:
        return not self or (not self.factors and self.poly.is_constant())

    def over(self, common: Mapping[str, int]) -> fmpq_mpoly:
        """Return the polynomial that is left when the factors ``common`` are taken out."""
        poly, field = self.poly, self.field
        for key, k in _merged(self.factors, [(key, -k) for key, k in common.items()]).items():
            poly = field.times(poly, _power(field, field.factors[key], k))
        return poly

    def expanded(self) -> Ratio:
        """Return the same function with its numerator multiplied out."""
        below = {key: k for key, k in self.factors.items() if k < 0}
        return Ratio(self.field, self.over(below), below)

    def reduced(self) -> Ratio:
        """Return the same function in lowest terms."""
        poly, factors = self.poly, dict(self.factors) if self else {}
        for key in factors:
            try:
                while factors[key] < 0:
                    self.field.spend(len(poly))
                    poly /= self.field.factors[key]
                    factors[key] += 1
            except DomainError:
                continue
        return Ratio(self.field, poly, {key: k for key, k in factors.items() if k})

    def packed(self) -> Ratio:
        """Return the same function as a number times factors, without trying to factor it."""
        if self.poly.is_constant():
            return self
        monomial = self.poly.term_content()
        content = reduce(fmpq.gcd, self.poly.coeffs(), fmpq(0)) * (-1 if self.number < 0 else 1)
        rest = [] if len(self.poly) == 1 else [(self.poly / monomial / content, 1)]
        return self._with(content, [*monomial.factor()[1], *rest])

    def factored(self) -> Ratio:
        """Return the same function as a number times irreducible factors."""
        if len(self.poly) > _FACTORABLE or self.poly.total_degree() > 100:
            return self.packed()
        self.field.spend(20 * len(self.poly), bits(self.poly))
        return self._with(*self.poly.factor())

    def shortest(self) -> Ratio:
        """Return it in lowest terms, with its numerator factored where that is shorter."""
        lowest = self.reduced()
        if len(lowest.poly) <= 2:
            return lowest.packed()
        factored = lowest.factored()._with_squares()
        if sum(" " in key for key, k in factored.factors.items() if k > 0) < 2:
            return factored
        return min(factored, lowest.packed(), key=lambda r: sum(len(key) + 3 for key in r.factors))

    def _with_squares(self) -> Ratio:
        """Return it with a² − b² in its numerator, wherever it has (a − b)(a + b)."""
        ratio, known = self, self.field.factors
        for key, k in self.factors.items():
            twin = key.replace(" - ", " + ")
            if k > 0 and key.count(" ") == 2 and twin != key and self.factors.get(twin) == k:
                a, b = known[key], known[twin]
                ratio = ratio._with(ratio.number, [(a, -k), (b, -k), (a * b, k)])
        return ratio

    def _with(self, content: fmpq, factors: Iterable[tuple[fmpq_mpoly, int]]) -> Ratio:
        keyed = [(self.field.key(factor), int(k)) for factor, k in factors]
        return Ratio(self.field, self.field.context.constant(content), _merged(self.factors, keyed))


def _merged(factors: Mapping[str, int], more: Iterable[tuple[str, int]]) -> dict[str, int]:
    merged = dict(factors)
    for key, k in more:
        if total := merged.get(key, 0) + k:
            merged[key] = total
        else:
            del merged[key]
    return merged


def _power(field: Field, poly: fmpq_mpoly, exponent: int) -> fmpq_mpoly:
    if exponent <= 1:
        return poly if exponent else field.context.constant(1)
    half = _power(field, poly, exponent // 2)
    square = field.times(half, half)
    return field.times(square, poly) if exponent % 2 else square


def by_power(poly: fmpq_mpoly, generator: fmpq_mpoly) -> list[fmpq_mpoly]:
    """Return the coefficients of 1, g, g², … in ``poly``."""
    coefficients = []
    while not poly.is_zero():
        poly, rest = divmod(poly, generator)
        coefficients.append(rest)
    return coefficients
