"""HF section 2.2: from a distribution over rankings to one over labels."""

from exactrank.distribution import Distribution, distribution_of, ranked_labels
from exactrank.ranking import L, Ranking
from exactrank.scalar import S, total

__all__ = ["top_label_distribution"]


def top_label_distribution(distribution: Distribution[Ranking[L], S]) -> Distribution[L, S]:
    """The probability of each label to come first under a `distribution` over rankings, HF (3)."""

    def first(label: L) -> S:
        return total(p for ranking, p in distribution.items() if ranking.order[0] == label)

    return distribution_of({label: first(label) for label in ranked_labels(distribution)})
