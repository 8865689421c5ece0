"""The list of claims, from which the tests, `exactrank verify` and the docs' page all come."""

from exactrank.errors import InvalidInputError
from exactrank_proofs.claims import coupling, duels, errata, kendall, negative, position, spearman
from exactrank_proofs.claims.definitions import definitions
from exactrank_proofs.claims.statement import Claim

CLAIMS: tuple[Claim, ...] = (
    *(spearman.lemma_5, spearman.lemma_6, spearman.theorem_1, kendall.theorem_2),
    *(position.theorem_3, position.variants, negative.multilabel),
    *(coupling.unique, coupling.lemma_4, coupling.conditioning),
    *negative.NEGATIVE_RESULTS,
    *(position.top_label_example, kendall.borda_approximation),
    *(duels.btlp, duels.copeland, duels.ovo),
    *(value for value in vars(errata).values() if isinstance(value, Claim)),
    definitions,
)


def find_claim(name: str) -> Claim:
    """The claim with this id."""
    for claim in CLAIMS:
        if claim.id == name:
            return claim
    known = ", ".join(claim.id for claim in CLAIMS)
    raise InvalidInputError(f"there is no claim {name!r}; the claims are {known}")
