"""Gupta and Huang's claims as checks, in the order of the paper, and the guaranteed constant."""

from symsel.claims.claim import Claim
from symsel.claims.gupta_huang import cumulants, efficiency, model, probability

CLAIMS = sorted(
    (
        value
        for module in (model, cumulants, probability, efficiency)
        for value in vars(module).values()
        if isinstance(value, Claim)
    ),
    key=lambda claim: (claim.id[0], int(claim.id[1:])),
)
