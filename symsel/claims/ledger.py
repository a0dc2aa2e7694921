"""Running the claims of both papers, and the ledger that comes of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from symsel.algebra.values import items
from symsel.claims.claim import Claim, Finding, Steps, Verdict
from symsel.errors import SymselError
from symsel.progress import progress
from symsel.render.report import Block, Heading, Paragraph, Prose, Report, Table
from symsel.render.result import Result
from symsel.render.text import plain
lazy from symsel.claims.brooks import CLAIMS as BROOKS
lazy from symsel.claims.gupta_huang import CLAIMS as GUPTA_HUANG

_SECTIONS = {"B": "Brooks (1973)", "G": "Gupta & Huang (1977)", "S": "Results of our own"}
_SCAN = "The slip may belong to the scanned text that we read, and not to the authors."


@dataclass(frozen=True)
class Outcome:
    """One claim, with the working and the findings of the check that was just run."""

    source: Claim
    steps: tuple[Block | Finding, ...]

    @property
    def id(self) -> str:
        return self.source.id

    @property
    def place(self) -> str:
        return self.source.place

    @property
    def claim(self) -> str:
        return plain(self.source.statement)

    @property
    def verdict(self) -> Verdict:
        return self.source.verdict

    @property
    def findings(self) -> list[Finding]:
        return [step for step in self.steps if isinstance(step, Finding)]

    @property
    def evidence(self) -> str:
        return " ".join(plain(_evidence(finding)) for finding in self.findings)

    @property
    def confirmed(self) -> bool:
        """Did the check bear the verdict out?"""
        return bool(self.findings) and all(finding.bears_out for finding in self.findings)


@dataclass(frozen=True, repr=False)
class Ledger(Result):
    """The outcomes of some claims. Its ``layout`` says how much of each is shown."""

    claims: tuple[Outcome, ...]
    layout: Literal["table", "working", "errata"]

    @property
    def confirmed(self) -> bool:
        return all(outcome.confirmed for outcome in self.claims)

    def __getitem__(self, id: str) -> Outcome:
        return {outcome.id: outcome for outcome in self.claims}[id.upper()]

    def errata(self) -> Ledger:
        """Return the claims that are not true as printed, each with its correction and evidence."""
        return Ledger(tuple(o for o in self.claims if o.verdict != "holds"), "errata")

    def report(self) -> Report:
        missed = [outcome.id for outcome in self.claims if not outcome.confirmed]
        count = len(self.claims)
        title = (
            f"{count} claims checked, and every verdict confirmed"
            if count > 1
            else "Verdict confirmed"
        )
        if self.layout == "table":
            blocks = list(self._tables())
        else:
            blocks = [
                b
                for o in self.claims
                for b in _worked(o, o.findings if self.layout == "errata" else o.steps)
            ]
        return Report(
            f"NOT CONFIRMED: {', '.join(missed)}" if missed else title, blocks, self._data()
        )

    def _tables(self) -> Iterator[Block]:
        for letter, heading in _SECTIONS.items():
            rows = [
                [
                    o.id,
                    o.source.statement,
                    _marked(o),
                    ", ".join(dict.fromkeys(_KINDS.get(f.kind, f.kind) for f in o.findings)),
                ]
                for o in self.claims
                if o.id.startswith(letter)
            ]
            if rows:
                yield from (Heading(heading), Table(["id", "claim", "verdict", "evidence"], rows))
        yield Paragraph(
            f"holds if: it holds with a condition. (scan?): {_SCAN.lower()} An identity is checked "
            "for the sizes that its evidence states. For the place, the correction and the working "
            "of a claim, give its id: symsel verify B22."
        )

    def _data(self) -> dict[str, Any]:
        keys = ("id", "place", "claim", "verdict", "evidence", "confirmed")
        return {
            "claims": [
                {key: getattr(o, key) for key in keys}
                | {
                    "correction": o.source.correction,
                    "scan": o.source.scan,
                    "kinds": [f.kind for f in o.findings],
                }
                for o in self.claims
            ]
        }


_KINDS = {"symbolic identity": "identity", "exact arithmetic": "exact"}


def _marked(outcome: Outcome) -> str:
    verdict = outcome.verdict.replace("with condition", "if") + " (scan?)" * outcome.source.scan
    return verdict if outcome.confirmed else f"{verdict}: NOT CONFIRMED"


def _evidence(finding: Finding) -> Prose:
    kind = "It rests on reading" if finding.kind == "reading" else finding.kind.capitalize()
    return t"{kind}{'' if finding.bears_out else ' (NOT BORNE OUT)'}: {finding.text}"


def _statement(outcome: Outcome) -> list[Block]:
    paper = _SECTIONS[outcome.id[0]]
    return [
        Heading(f"{outcome.id}. {paper}, {outcome.place}"),
        Paragraph(t"Claim: {outcome.source.statement}"),
    ]


def _verdict(outcome: Outcome) -> list[Block]:
    claim = outcome.source
    words = t"Verdict: {claim.verdict}{'' if outcome.confirmed else ' (NOT CONFIRMED)'}."
    for more in filter(None, [claim.correction, _SCAN if claim.scan else None]):
        words += t" {more}"
    return [Paragraph(words)]


def _worked(outcome: Outcome, steps: Steps) -> list[Block]:
    working = [Paragraph(_evidence(s)) if isinstance(s, Finding) else s for s in steps]
    return [*_statement(outcome), *working, *_verdict(outcome)]


def verify(*ids: str | Sequence[str]) -> Ledger:
    """Run the checks of both papers' claims: all of them, or those with these ids, step by step.

    >>> verify("B22")["B22"].verdict
    'fails'
    """
    wanted = list(dict.fromkeys(str(id).strip().upper() for group in ids for id in items(group)))
    known = {claim.id: claim for claim in BROOKS}
    if not wanted or not known.keys() >= set(wanted):
        known |= {claim.id: claim for claim in GUPTA_HUANG}
    if unknown := [id for id in wanted if id not in known]:
        last = {id[0]: id for id in known}
        ranges = ", ".join(f"{letter}1 to {last[letter]}" for letter in _SECTIONS)
        raise SymselError(f"there is no claim {unknown[0]!r}: the ids are {ranges}")
    chosen = wanted or sorted(known, key=lambda id: (id[0], int(id[1:])))
    outcomes = []
    with progress("checking", len(chosen)) as advance:
        for id in chosen:
            outcomes.append(Outcome(known[id], tuple(known[id].check())))
            advance(1)
    return Ledger(tuple(outcomes), "working" if wanted else "table")
