"""CV: one-vs-one ranking, in which a label scores for each duel that it wins."""

from fractions import Fraction
from itertools import combinations, permutations

from exactrank.errors import InvalidInputError
from exactrank.optima import Optima
from exactrank.ranking import L
from exactrank.relation import Relation, exact_labels_of
from exactrank.scalar import HALF

__all__ = ["is_strictly_transitive", "hard_votes", "copeland", "margin"]


def is_strictly_transitive(relation: Relation[L, Fraction]) -> bool:
    """Whether the `relation` has no draw, and a beats c whenever a beats b and b beats c.

    This is CV Assumption 1. Label a beats b if `relation[a, b]` is more than 1/2.
    """
    labels = exact_labels_of(relation)
    return all(relation[a, b] != HALF for a, b in combinations(labels, 2)) and all(
        relation[a, c] > HALF
        for a, b, c in permutations(labels, 3)
        if relation[a, b] > HALF and relation[b, c] > HALF
    )


def hard_votes(relation: Relation[L, Fraction]) -> dict[L, Fraction]:
    """Each label's Copeland score: the duels that it wins in the `relation`, plus half its draws.

    CV assume no draws, and count the losses: their position s(a) is m less this score.
    """
    labels = exact_labels_of(relation)

    def score(a: L) -> Fraction:
        duels = [relation[a, b] for b in labels if b != a]
        return sum(r > HALF for r in duels) + HALF * duels.count(HALF)

    return {a: score(a) for a in labels}


def copeland(relation: Relation[L, Fraction]) -> Optima[L]:
    """Copeland's rule (CV's one-vs-one): every ranking by decreasing `hard_votes(relation)`."""
    return Optima.from_scores(hard_votes(relation))


def margin(relation: Relation[L, Fraction]) -> Fraction:
    """H of CV Assumption 2: the least distance of an entry of the `relation` from 1/2."""
    labels = exact_labels_of(relation)
    if len(labels) < 2:
        raise InvalidInputError("the margin is undefined for one label: there is no pair")
    return min(abs(relation[a, b] - HALF) for a, b in combinations(labels, 2))
