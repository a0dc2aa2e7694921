"""A claim of one of the papers, with a check that can be run."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from symsel.render.report import Block, Prose

type Verdict = Literal["holds", "holds with condition", "misprint", "fails"]
type Kind = Literal[
    "symbolic identity",
    "exact arithmetic",
    "quadrature",
    "counterexample",
    "simulation",
    "ill-formed",
    "reading",
]


@dataclass(frozen=True, slots=True)
class Finding:
    """One piece of evidence, and whether it ``bears_out`` the verdict.

    ``text`` is one sentence. It gives the figures just computed, and the reach of the evidence:
    for which r and ξ, to how many digits, or with what standard error.
    """

    kind: Kind
    text: Prose
    bears_out: bool


type Steps = Iterable[Block | Finding]


@dataclass(frozen=True, slots=True)
class Claim:
    """``check`` yields the working as a teacher would show it, with at least one finding.

    ``statement`` is the claim in our words, in a line or two. ``correction`` is the condition or
    the corrected formula. ``scan`` marks a slip that may belong to the scanned text alone.
    """

    id: str
    place: str
    statement: Prose
    verdict: Verdict
    check: Callable[[], Steps]
    correction: Prose | None = None
    scan: bool = False


def claim(
    id: str,
    place: str,
    statement: Prose,
    verdict: Verdict,
    correction: Prose | None = None,
    *,
    scan: bool = False,
) -> Callable[[Callable[[], Steps]], Claim]:
    """Make a claim of the function that checks it."""
    return lambda check: Claim(id, place, statement, verdict, check, correction, scan)
