"""The list of claims, from which the tests, `exactrank verify` and the docs' page all come."""

from exactrank.errors import InvalidInputError
from exactrank_proofs.claim import Claim
from exactrank_proofs.claims import coupling, duels, errata, kendall, negative, position, spearman

CLAIMS: tuple[Claim, ...] = (
    spearman.LEMMA_5,
    spearman.LEMMA_6,
    spearman.THEOREM_1,
    kendall.THEOREM_2,
    position.THEOREM_3,
    position.POSITION_VARIANTS,
    negative.MULTILABEL,
    coupling.COUPLING_UNIQUE,
    coupling.LEMMA_4,
    coupling.CONDITIONING,
    *negative.NEGATIVE_RESULTS,
    position.TOP_LABEL_EXAMPLE,
    kendall.BORDA_APPROXIMATION,
    duels.BTLP,
    duels.COPELAND,
    duels.OVO,
    *errata.ERRATA,
)


def find_claim(name: str) -> Claim:
    """The claim with this id."""
    for claim in CLAIMS:
        if claim.id == name:
            return claim
    known = ", ".join(claim.id for claim in CLAIMS)
    raise InvalidInputError(f"there is no claim {name!r}; the claims are {known}")
