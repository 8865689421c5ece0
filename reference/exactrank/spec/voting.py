"""Ranking by votes: weighted (HF (12) and (13)) and hard (Copeland's rule, CV's one-vs-one)."""

from fractions import Fraction

from exactrank.optima import Optima, SortedOptima
from exactrank.ranking import L
from exactrank.relation import Relation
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
    votes = {}
    for label, row in zip(relation.labels, relation.matrix, strict=True):
        duels = [exact(r, "an entry of the relation") for r in row]  # the diagonal's 0 wins nothing
        votes[label] = sum(r > HALF for r in duels) + HALF * duels.count(HALF)
    return votes


def copeland(relation: Relation[L, Fraction]) -> Optima[L]:
    """Every ranking by decreasing hard votes."""
    return SortedOptima(hard_votes(relation))
