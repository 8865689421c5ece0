"""Ranking by votes: weighted (HF (12) and (13)) and hard (Copeland's rule, CV's one-vs-one)."""

from fractions import Fraction

from exactrank.optima import Optima, SortedOptima
from exactrank.ranking import L
from exactrank.relation import Relation, relation_of
from exactrank.scalar import HALF, S, exact, total


def weighted_votes(relation: Relation[L, S]) -> dict[L, S]:
    """S(a), the sum of R(a, b) over the other labels b, HF (12)."""
    labels = relation.labels
    return {a: total(relation[a, b] for b in labels if b != a) for a in labels}


def weighted_voting(relation: Relation[L, Fraction]) -> Optima[L]:
    """Every ranking by decreasing weighted votes, HF (13). These minimise Spearman risk."""
    return SortedOptima(weighted_votes(relation))


def hard_votes(relation: Relation[L, Fraction]) -> dict[L, Fraction]:
    """Copeland's score: the duels that a label wins, plus half of those that it draws."""

    def vote(a: L, b: L) -> Fraction:
        r = exact(relation[a, b], "an entry of the relation")
        return HALF if r == HALF else Fraction(r > HALF)

    return weighted_votes(relation_of(relation.labels, vote))


def copeland(relation: Relation[L, Fraction]) -> Optima[L]:
    """Every ranking by decreasing hard votes."""
    return SortedOptima(hard_votes(relation))
