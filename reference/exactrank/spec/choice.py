"""Ranking by class probabilities (HF Theorem 3), and conditioning them (HF (19))."""

from collections.abc import Mapping
from fractions import Fraction

from exactrank.distribution import Distribution, distribution_of
from exactrank.errors import InvalidInputError
from exactrank.optima import Optima, SortedOptima
from exactrank.ranking import L
from exactrank.scalar import Exact, S
from exactrank.spec.position_losses import checked_costs


def sort_by_probability(probabilities: Distribution[L, Fraction]) -> Optima[L]:
    """Every ranking by decreasing probability. These minimise the expected position error."""
    return SortedOptima(dict(probabilities.items()))


def sort_by_probability_over_cost(
    probabilities: Distribution[L, Fraction], costs: Mapping[L, Exact]
) -> Optima[L]:
    """Every ranking by decreasing p / c, for costs c > 0. These minimise the search cost."""
    c = checked_costs(probabilities.outcomes, costs)
    for label, cost in c.items():
        if cost == 0:
            raise InvalidInputError(f"the cost of label {label!r} is 0, so p / c is undefined")
    return SortedOptima({label: p / c[label] for label, p in probabilities.items()})


def condition(probabilities: Distribution[L, S], *, without: L) -> Distribution[L, S]:
    """The probabilities of the other labels, given that one is not the target, HF (19)."""
    if without not in probabilities.outcomes:
        raise InvalidInputError(f"label {without!r} is not in the distribution")
    rest = 1 - probabilities.probability(without)
    if rest == 0:
        raise InvalidInputError(f"label {without!r} has probability 1, so it cannot be ruled out")
    return distribution_of({x: p / rest for x, p in probabilities.items() if x != without})
