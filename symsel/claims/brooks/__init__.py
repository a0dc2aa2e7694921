"""The claims of Brooks (1973), each with its check."""

from symsel.claims.brooks import appendix, approximation, criterion, example, experiment
from symsel.claims.claim import Claim

CLAIMS = sorted(
    (
        value
        for module in (criterion, experiment, approximation, example, appendix)
        for value in vars(module).values()
        if isinstance(value, Claim)
    ),
    key=lambda claim: (claim.id[0], int(claim.id[1:])),
)
