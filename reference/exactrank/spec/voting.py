"""HF section 4: from a valued preference relation R, HF (11), to a ranking by weighted votes."""

from fractions import Fraction

from exactrank.optima import Optima
from exactrank.ranking import L
from exactrank.relation import Relation, labels_of
from exactrank.scalar import S, total

__all__ = ["weighted_votes", "weighted_voting"]


def weighted_votes(relation: Relation[L, S]) -> dict[L, S]:
    """For each label a, the sum S(a) of `relation[a, b]` over the other labels b, HF (12)."""
    labels = labels_of(relation)
    return {a: total(relation[a, b] for b in labels if b != a) for a in labels}


def weighted_voting(relation: Relation[L, Fraction]) -> Optima[L]:
    """Every ranking by decreasing weighted votes in the `relation`, HF (13).

    If the relation is the marginals of a distribution, these minimise its Spearman risk.
    """
    return Optima.from_scores(weighted_votes(relation))
