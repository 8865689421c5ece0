"""The majority graph of a relation: its components, and CV's Assumptions 1 and 2."""

from fractions import Fraction
from itertools import combinations

from exactrank.errors import InvalidInputError
from exactrank.ranking import L
from exactrank.relation import Relation
from exactrank.scalar import HALF, exact
from exactrank.spec.voting import hard_votes


def majority_components(relation: Relation[L, Fraction]) -> list[tuple[L, ...]]:
    """The strongly connected components of the graph with an edge a → b where R(a, b) ≥ 1/2.

    They come best first: each label beats all those of later components by a strict majority.
    """
    # k labels beat the other m - k outright just when they hold every vote that k labels can.
    votes = hard_votes(relation)
    m = len(relation.labels)
    components: list[tuple[L, ...]] = []
    current: set[L] = set()
    shortfall = Fraction(0)
    for k, label in enumerate(sorted(votes, key=votes.__getitem__, reverse=True), start=1):
        current.add(label)
        shortfall += m - k - votes[label]
        if shortfall == 0:
            components.append(tuple(x for x in relation.labels if x in current))
            current = set()
    return components


def is_strictly_transitive(relation: Relation[L, Fraction]) -> bool:
    """Strict stochastic transitivity, CV's Assumption 1: no drawn duel, and no cycle."""
    return len(majority_components(relation)) == len(relation.labels)


def margin(relation: Relation[L, Fraction]) -> Fraction:
    """H of CV's Assumption 2: the least distance of a pairwise probability from 1/2."""
    if len(relation.labels) < 2:
        raise InvalidInputError("the margin is undefined for one label: there is no pair")
    return min(
        abs(exact(relation[a, b], "an entry of the relation") - HALF)
        for a, b in combinations(relation.labels, 2)
    )
