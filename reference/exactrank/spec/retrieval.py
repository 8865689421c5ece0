"""Several targets, HF section 3.3, as retrieval measures them.

Each label has a score and a grade of relevance, and is relevant if that is above 0. A measure is
defined by where the relevant labels stand, and `ties` says where labels with equal scores do.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from exactrank import checks
from exactrank.checks import (
    Divisor,
    Gain,
    PositionTies,
    Relevance,
    Scores,
    Ties,
    checked_query,
    require_gain,
    require_irrelevant,
    require_option,
)
from exactrank.irrational import Real, discounted
from exactrank.scalar import Exact
from exactrank.spec.scores import score_positions, sort_scores

__all__ = ["hit", "precision", "recall", "reciprocal_rank", "average_precision", "dcg", "ndcg"]
__all__ += ["coverage", "misordered_pairs", "auc"]


class Target(NamedTuple):
    """A relevant label, which is at `position` among all and is the `nth` of the relevant."""

    position: Exact
    nth: Exact
    grade: int


def _placings(scores: Scores, relevance: Relevance, ties: Ties) -> list[list[Target]]:
    """Where the relevant labels stand. A measure is its mean over these placings.

    Of the orders that sort the scores, "average" means all; "best" and "worst" the one with the
    more relevant first, or last; and "index" the one with the lower label first. With "group", tied
    labels all stand at the last of their positions, and with "mean_rank" at the mean.
    """
    values, grades = checked_query(scores, relevance, ties)
    if ties in ("group", "mean_rank"):
        shared: PositionTies = "max" if ties == "group" else "average"
        relevant = [a for a, grade in enumerate(grades) if grade > 0]
        positions = score_positions(values, ties=shared)
        among = score_positions([values[a] for a in relevant], ties=shared)
        return [[Target(positions[a], among[i], grades[a]) for i, a in enumerate(relevant)]]
    every = [[grades[a] for a in ranking.order] for ranking in checks.listed(sort_scores(scores))]
    # Rankings come in the order of their labels, and lists of grades compare from the front.
    orders = {"average": every, "best": [max(every)], "worst": [min(every)], "index": every[:1]}
    return [_targets(order) for order in orders[ties]]


def _targets(grades: list[int]) -> list[Target]:
    """The relevant labels of one order."""
    found = [(position, grade) for position, grade in enumerate(grades, start=1) if grade > 0]
    return [Target(position, nth, grade) for nth, (position, grade) in enumerate(found, start=1)]


def _mean(measure: Callable[[list[Target]], Exact], placings: list[list[Target]]) -> Fraction:
    return Fraction(sum(map(measure, placings)), len(placings))


def _within(k: int, targets: list[Target]) -> list[Target]:
    return [target for target in targets if target.position <= k]


def hit(scores: Scores, relevance: Relevance, k: int, *, ties: Ties = "average") -> Fraction:
    """1 if any of the first `k` labels by `scores` has `relevance`, and 0 otherwise."""
    placings, k = _placings(scores, relevance, ties), checks.cutoff(k, len(scores))
    return _mean(lambda targets: 1 if _within(k, targets) else 0, placings)


def precision(scores: Scores, relevance: Relevance, k: int, *, ties: Ties = "average") -> Fraction:
    """The labels with `relevance` among the first `k` by `scores`, over k."""
    placings, k = _placings(scores, relevance, ties), checks.cutoff(k, len(scores))
    return _mean(lambda targets: Fraction(len(_within(k, targets)), k), placings)


def recall(scores: Scores, relevance: Relevance, k: int, *, ties: Ties = "average") -> Fraction:
    """The labels with `relevance` among the first `k` by `scores`, over all that have it."""
    placings, k = _placings(scores, relevance, ties), checks.cutoff(k, len(scores))
    return _mean(lambda targets: Fraction(len(_within(k, targets)), len(targets)), placings)


def reciprocal_rank(
    scores: Scores, relevance: Relevance, k: int, *, ties: Ties = "average"
) -> Fraction:
    """1 over the position by `scores` of the first label with `relevance`, or 0 past `k`."""
    placings, k = _placings(scores, relevance, ties), checks.cutoff(k, len(scores))

    def measure(targets: list[Target]) -> Exact:
        first = min(target.position for target in targets)
        return Fraction(1, first) if first <= k else 0

    return _mean(measure, placings)


def average_precision(
    scores: Scores,
    relevance: Relevance,
    k: int,
    *,
    divisor: Divisor,
    ties: Ties = "average",
) -> Fraction:
    """The sum of the precisions at the labels with `relevance` among the first `k` by `scores`.

    It is over the `divisor`, which counts the relevant labels: all ("relevant"), at most k
    ("capped"), or those that are among the first k ("retrieved").
    """
    placings, k = _placings(scores, relevance, ties), checks.cutoff(k, len(scores))
    require_option(divisor, Divisor, "divisor")

    def measure(targets: list[Target]) -> Exact:
        found, relevant = _within(k, targets), len(targets)
        n = {"relevant": relevant, "capped": min(relevant, k), "retrieved": len(found)}[divisor]
        return sum(Fraction(target.nth, target.position) / n for target in found)

    return _mean(measure, placings)


def _gains(placings: list[list[Target]], k: int, gain: Gain) -> dict[Exact, Exact]:
    """The mean gain at each position up to k, which gives the mean DCG, as that is linear."""
    require_gain(gain, [target.grade for target in placings[0]])
    gains: dict[Exact, Exact] = {}
    for targets in placings:
        for position, _, r in _within(k, targets):
            share = Fraction(r if gain == "linear" else 2**r - 1, len(placings))
            gains[position] = gains.get(position, 0) + share
    return gains


def dcg(
    scores: Scores, relevance: Relevance, k: int, *, gain: Gain, ties: Ties = "average"
) -> Real:
    """The sum of gain / log₂(1 + position) over the first `k` labels by `scores`.

    A `relevance` of r has the `gain` r ("linear") or 2^r - 1 ("exponential").
    """
    placings, k = _placings(scores, relevance, ties), checks.cutoff(k, len(scores))
    return discounted(_gains(placings, k, gain))


def ndcg(
    scores: Scores, relevance: Relevance, k: int, *, gain: Gain, ties: Ties = "average"
) -> Real:
    """The `dcg` at `k` of the `scores`, over that of the order by `relevance`, for that `gain`."""
    placings, k = _placings(scores, relevance, ties), checks.cutoff(k, len(scores))
    ideal = _targets(sorted((target.grade for target in placings[0]), reverse=True))
    return discounted(_gains(placings, k, gain), ideal=_gains([ideal], k, gain))


def coverage(scores: Scores, relevance: Relevance, *, ties: Ties = "average") -> Fraction:
    """The position by `scores` of the last label with `relevance`."""
    placings = _placings(scores, relevance, ties)
    return _mean(lambda targets: max(target.position for target in targets), placings)


def misordered_pairs(scores: Scores, relevance: Relevance, *, ties: Ties = "average") -> Fraction:
    """Of the pairs in which just one label has `relevance`, the share that `scores` misorder."""
    placings = _placings(scores, relevance, ties)
    require_irrelevant(checked_query(scores, relevance, ties)[1])

    def measure(targets: list[Target]) -> Fraction:
        others_first = sum(target.position - target.nth for target in targets)
        return Fraction(others_first, len(targets) * (len(scores) - len(targets)))

    return _mean(measure, placings)


def auc(scores: Scores, relevance: Relevance) -> Fraction:
    """The area under the ROC curve: the chance that a label with `relevance` outscores another.

    A tie of their `scores` counts as a half.
    """
    values, grades = checked_query(scores, relevance, "average")
    require_irrelevant(grades)
    labels = range(len(values))
    pairs = [(values[a], values[b]) for a in labels for b in labels if grades[a] > grades[b] == 0]
    return Fraction(sum(2 * (own > other) + (own == other) for own, other in pairs), 2 * len(pairs))
