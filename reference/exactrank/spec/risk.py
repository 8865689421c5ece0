"""Expected loss and its minimisers by brute force: the definition that aggregators answer to."""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any, overload

from exactrank.distribution import Distribution, T, ranked_labels, require_distribution
from exactrank.errors import InvalidInputError, require_within
from exactrank.optima import ListedOptima, Optima
from exactrank.ranking import L, Ranking, all_rankings, distinct_labels
from exactrank.scalar import Exact, S, exact, scalar, total

MAX_EVALUATIONS = 5_000_000


def expected_loss(
    distribution: Distribution[T, S],
    loss: Callable[[Ranking[L], T], Exact | S],
    predicted: Ranking[L],
) -> S:
    """The risk of a prediction, HF (14): the sum over the outcomes y of P(y) · loss(predicted, y).

    The outcomes are whatever the loss takes second: rankings, labels or sets of labels.
    """
    require_distribution(distribution)
    terms: list[S] = [p * _checked(loss(predicted, y)) for y, p in distribution.items()]
    return total(terms)


def _checked(value: object) -> Any:
    return value if type(value) is int else scalar(value, "the value of the loss")


@overload
def risk_minimizers(
    distribution: Distribution[Ranking[L], Fraction],
    loss: Callable[[Ranking[L], Ranking[L]], Exact],
    *,
    max_evaluations: int = ...,
) -> Optima[L]: ...
@overload
def risk_minimizers(
    distribution: Distribution[T, Fraction],
    loss: Callable[[Ranking[L], T], Exact],
    *,
    labels: Iterable[L],
    max_evaluations: int = ...,
) -> Optima[L]: ...
def risk_minimizers(
    distribution: Distribution[Any, Fraction],
    loss: Callable[[Ranking[L], Any], Exact],
    *,
    labels: Iterable[L] | None = None,
    max_evaluations: int = MAX_EVALUATIONS,
) -> Optima[L]:
    """Every ranking of least risk, HF (16), found by trying all m! of them.

    `labels` is needed where the outcomes are not rankings. The work is m! evaluations of the loss
    for each outcome, and more than `max_evaluations` are refused.
    """
    require_distribution(distribution)
    if labels is None and not isinstance(distribution.outcomes[0], Ranking):
        raise InvalidInputError("the outcomes are not rankings, so say what to rank: labels=...")
    names = ranked_labels(distribution) if labels is None else distinct_labels(labels)
    require_within(
        math.factorial(min(len(names), 30)) * len(distribution.outcomes),  # 30! is past any limit
        max_evaluations,
        f"evaluations of the loss ({len(names)}! rankings for each outcome)",
        "max_evaluations",
    )
    least: Fraction | None = None
    best: list[Ranking[L]] = []
    for ranking in all_rankings(names, max_labels=len(names)):
        risk = exact(expected_loss(distribution, loss, ranking), "the risk")
        if least is None or risk < least:
            least, best = risk, []
        if risk == least:
            best.append(ranking)
    return ListedOptima(names, best)


def mean_over_ties(
    optima: Optima[L],
    loss: Callable[[Ranking[L], T], Exact],
    true: T,
    *,
    max_evaluations: int = MAX_EVALUATIONS,
) -> Fraction:
    """The expected loss of a prediction that is drawn uniformly from the optima."""
    require_within(optima.count, max_evaluations, "tied rankings to average", "max_evaluations")
    losses = (exact(loss(ranking, true), "the value of the loss") for ranking in optima)
    return total(losses) / optima.count
