"""Two distributions over rankings: Plackett-Luce (CV Definition 3, their BTLP) and Mallows."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from exactrank import checks
from exactrank.ranking import L, Ranking, all_rankings
from exactrank.scalar import Exact
from exactrank.spec.ranking_losses import kendall

__all__ = ["plackett_luce_probability", "mallows_probability"]


def plackett_luce_probability(weights: Mapping[L, Exact], top: Sequence[L]) -> Fraction:
    """The probability that a ranking starts with `top`, which may be a whole `.order`.

    Each label in turn is drawn in proportion to its positive weight, among those that are left.
    """
    left: dict[L, Fraction] = checks.label_weights(weights)
    probability = Fraction(1)
    for label in checks.first_labels(top, left):
        probability *= left[label] / sum(left.values())
        del left[label]
    return probability


def mallows_probability(center: Ranking[L], phi: Exact, ranking: Ranking[L]) -> Fraction:
    """φ^kendall(ranking, center), over the sum of the same for all rankings; 0 ≤ φ ≤ 1."""
    dispersion: Fraction = checks.dispersion(phi)

    def weight(outcome: Ranking[L]) -> Fraction:
        return dispersion ** kendall(outcome, center)

    return weight(ranking) / sum(map(weight, all_rankings(center.order)))
