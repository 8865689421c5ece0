"""Two distributions over rankings: Plackett-Luce (CV Definition 3, their BTLP) and Mallows."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from exactrank import checks
from exactrank.ranking import L, Ranking, all_rankings
from exactrank.scalar import Exact, total
from exactrank.spec.ranking_losses import kendall

__all__ = ["plackett_luce_probability", "plackett_luce_gradient", "mallows_probability"]
__all__ += ["bradley_terry_gradient"]


def plackett_luce_probability(weights: Mapping[L, Exact], top: Sequence[L]) -> Fraction:
    """The probability that a ranking starts with `top`, which may be a whole `.order`.

    Each label in turn is drawn from those that are left, in proportion to their positive `weights`.
    """
    left: dict[L, Fraction] = checks.label_weights(weights)
    probability = Fraction(1)
    for label in checks.first_labels(top, left):
        probability *= left[label] / sum(left.values())
        del left[label]
    return probability


def plackett_luce_gradient(weights: Mapping[L, Exact], top: Sequence[L]) -> dict[L, Fraction]:
    """The derivative of the log probability of `top` by the logarithm of each of the `weights`.

    Each draw adds 1 for the label that is drawn, and takes from each label left its own chance.
    """
    left: dict[L, Fraction] = checks.label_weights(weights)
    gradient = dict.fromkeys(left, Fraction(0))
    for drawn in checks.first_labels(top, left):
        gradient[drawn] += 1
        rest = sum(left.values())
        for label, weight in left.items():
            gradient[label] -= weight / rest
        del left[drawn]
    return gradient


def mallows_probability(center: Ranking[L], phi: Exact, ranking: Ranking[L]) -> Fraction:
    """φ^kendall(`ranking`, `center`), over the sum of that for all rankings; 0 ≤ `phi` ≤ 1."""
    dispersion: Fraction = checks.dispersion(phi)

    def weight(outcome: Ranking[L]) -> Fraction:
        return dispersion ** kendall(outcome, center)

    return weight(ranking) / sum(map(weight, all_rankings(center.order)))


def bradley_terry_gradient(
    wins: Sequence[Sequence[Exact]], weights: Sequence[Exact]
) -> list[Fraction]:
    """Each label's wins, less those that it expects if a beats b with probability wₐ/(wₐ + w_b).

    Label a beat b `wins[a][b]` times. This is the derivative of the log likelihood by each log
    weight, so Bradley and Terry's estimate is the `weights` at which it is 0.
    """
    won = checks.win_matrix(wins)
    w, labels = checks.weight_list(weights, len(won)), range(len(won))
    return [
        total(won[a][b] - (won[a][b] + won[b][a]) * w[a] / (w[a] + w[b]) for b in labels)
        for a in labels
    ]
