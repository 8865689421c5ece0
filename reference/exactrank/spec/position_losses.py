"""HF sections 3.2 and 3.3: the position error, or how far down a ranking the target stands."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate

from exactrank import checks
from exactrank.distribution import CDistribution, Distribution
from exactrank.ranking import L, Ranking, require_ranking
from exactrank.scalar import Exact, S, total

__all__ = ["position_error", "normalized_position_error", "c_distribution", "top_k"]
__all__ += ["weighted_position_error", "search_cost", "first_target_error", "last_target_error"]


def position_error(predicted: Ranking[L], target: L) -> int:
    """The position of the label `target` in the ranking `predicted`, from 1 to m."""
    require_ranking(predicted, "the prediction")
    return predicted.position(target)


def normalized_position_error(predicted: Ranking[L], target: L) -> Fraction:
    """(position - 1) / (m - 1) for the label `target` in `predicted`, HF (8). It needs m ≥ 2."""
    position = position_error(predicted, target)
    m = checks.two_or_more(len(predicted), "the normalized position error")
    return Fraction(position - 1, m - 1)


def c_distribution(outcomes: Distribution[tuple[Ranking[L], L], Fraction]) -> CDistribution:
    """C(k) = P(position ≤ k), HF (9), where the `outcomes` are pairs (prediction, target)."""
    at_position = [Fraction(0)] * checks.common_size(outcomes)
    for (predicted, target), p in outcomes.items():
        at_position[position_error(predicted, target) - 1] += p
    return CDistribution(accumulate(at_position))


def top_k(predicted: Ranking[L], target: L, k: int) -> int:
    """0 if the label `target` is among the first `k` of `predicted`, and 1 otherwise."""
    return int(position_error(predicted, target) > checks.cutoff(k, len(predicted)))


def weighted_position_error(predicted: Ranking[L], target: L, weights: Sequence[Exact | S]) -> S:
    """w(position of `target` in `predicted`), for non-decreasing `weights` w(1), ..., w(m)."""
    position = position_error(predicted, target)
    w: list[S] = checks.position_weights(weights, len(predicted))
    return w[position - 1]


def search_cost(predicted: Ranking[L], target: L, costs: Mapping[L, Exact | S]) -> S:
    """The sum of the labels' `costs` in the order `predicted`, up to and including `target`."""
    position = position_error(predicted, target)
    c: dict[L, S] = checks.costs(costs, predicted.order)
    return total(c[label] for label in predicted.order[:position])


def first_target_error(predicted: Ranking[L], targets: Iterable[L]) -> int:
    """The number of other labels above the first of the `targets` in `predicted`; 0 is best."""
    wanted = checks.targets(targets, predicted)
    first = min(map(predicted.position, wanted))
    return sum(label not in wanted for label in predicted.order[:first])


def last_target_error(predicted: Ranking[L], targets: Iterable[L]) -> int:
    """The number of other labels above the last of the `targets` in `predicted`; 0 is best."""
    wanted = checks.targets(targets, predicted)
    last = max(map(predicted.position, wanted))
    return sum(label not in wanted for label in predicted.order[:last])
