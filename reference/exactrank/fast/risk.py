"""Marginals in one pass, and the medians of footrule and Hamming, which add up label by label."""

from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from itertools import accumulate, combinations
from typing import Any, cast

from exactrank.checks import MAX_TALLIED_LABELS
from exactrank.distribution import Distribution, ranked_labels
from exactrank.fast.assignment import cheapest_assignments
from exactrank.fast.elections import MANY_BALLOTS
from exactrank.optima import Optima
from exactrank.ranking import L, Ranking
from exactrank.relation import Relation, relation_of
from exactrank.scalar import S, exact, scale_to_integers, total

MAX_SUBSETS = 20_000


def marginals(distribution: Distribution[Ranking[L], S]) -> Relation[L, S]:
    """The true relation, HF (15) and (24): R(a, b) is the probability that a precedes b.

    `distribution` is over rankings of one set of labels. Many rankings are counted in numpy, over
    their common denominator.
    """
    labels = ranked_labels(distribution)
    if len(distribution.items()) >= MANY_BALLOTS and len(labels) <= MAX_TALLIED_LABELS:
        probabilities: list[Any] = [p for _, p in distribution.items()]
        if set(map(type, probabilities)) == {Fraction}:
            from exactrank.fast.counting import BallotArrays

            *weights, scale = scale_to_integers([*probabilities, Fraction(1)])
            orders = [ranking.order for ranking in distribution.outcomes]
            wins, _ = BallotArrays.from_orders(labels, orders).count(weights)
            shares = [[Fraction(count, scale) for count in row] for row in wins]
            return cast("Relation[L, S]", Relation(labels, shares))
    terms: dict[tuple[L, L], list[S]] = defaultdict(list)
    for ranking, p in distribution.items():
        for pair in combinations(ranking.order, 2):
            terms[pair].append(p)
    return relation_of(labels, lambda a, b: total(terms[a, b]))


def footrule_median(
    distribution: Distribution[Ranking[L], Fraction], *, max_subsets: int = MAX_SUBSETS
) -> Optima[L]:
    """Every ranking of least footrule risk under the `distribution`, in O(m³) steps.

    Counting them stops with a `LimitError` once ties have led to more than `max_subsets` sets of
    labels. Testing and listing them always work.
    """

    def distances(weights: list[int]) -> list[int]:
        # Summing twice gives Σ (p - q) · weights[q] over q < p; the same from the right for q > p.
        left = accumulate(accumulate(weights[:-1]), initial=0)
        right = list(accumulate(accumulate(weights[:0:-1]), initial=0))
        return [a + b for a, b in zip(left, reversed(right), strict=True)]

    return _median(distribution, distances, max_subsets)


def hamming_median(
    distribution: Distribution[Ranking[L], Fraction], *, max_subsets: int = MAX_SUBSETS
) -> Optima[L]:
    """Every ranking of least Hamming risk under the `distribution`, in O(m³) steps.

    `max_subsets` is the budget for counting them, as in `footrule_median`.
    """

    def misses(weights: list[int]) -> list[int]:
        everyone = sum(weights)
        return [everyone - weight for weight in weights]

    return _median(distribution, misses, max_subsets)


def _median(
    distribution: Distribution[Ranking[L], Fraction],
    costs_of: Callable[[list[int]], list[int]],
    max_subsets: int,
) -> Optima[L]:
    """`costs_of` turns the weight of a label's true positions into the cost of predicting each."""
    labels = ranked_labels(distribution)
    scaled = scale_to_integers([exact(p, "a probability") for _, p in distribution.items()])
    weights = {label: [0] * len(labels) for label in labels}
    for ranking, weight in zip(distribution.outcomes, scaled, strict=True):
        for position, label in enumerate(ranking.order):
            weights[label][position] += weight
    by_position = list(zip(*map(costs_of, weights.values()), strict=True))
    return cheapest_assignments(labels, by_position, max_subsets)
