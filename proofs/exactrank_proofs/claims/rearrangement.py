"""The argument that Theorems 1 and 3 share: a sum Σ position(a) · score(a) is least when sorted.

Name the labels so that the scores fall, and write the scores through their gaps: gap k is score k
less score k + 1. Every order then costs a non-negative combination of gaps more than 0>1>2>...
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import accumulate

from exactrank import Optima, Ranking
from exactrank.numerals import format_number
from exactrank_proofs.certificates import Body
from exactrank_proofs.claims.statement import Cases, require, require_optima
from exactrank_proofs.claims.unknowns import Formula, polynomials, same
from exactrank_proofs.families import levels, rankings, tie_breaks, weak_orders

Risk = Callable[[Ranking[int], list[Formula]], Formula]
"""The risk of a prediction, up to a constant, as a function of the labels' scores."""


def falling(gaps: list[Formula]) -> list[Formula]:
    """The sequence with these gaps. The last gap is its last term."""
    return list(accumulate(reversed(gaps)))[::-1]


def multipliers(risk: Risk, m: int) -> Iterator[tuple[Ranking[int], list[Fraction]]]:
    """For each order, how much each of the m - 1 gaps adds to its risk over the sorted order's."""
    [gaps] = polynomials("gap", count=m)
    scores = falling(gaps)
    least = risk(rankings(m)[0], scores)
    for predicted in rankings(m):
        excess = risk(predicted, scores) - least
        found = [excess.coefficient(gap) for gap in gaps[:-1]]
        combination = sum(gap * c for gap, c in zip(gaps, found, strict=False))
        require(same(excess, combination), "the excess risk of {} is {}", predicted, excess)
        yield predicted, found


def only_sorted_orders_are_optimal(risk: Risk, m: int) -> Cases:
    """An order pays for just those gaps across which it moves a label."""
    for predicted, found in multipliers(risk, m):
        for k, multiplier in enumerate(found):
            crosses = max(predicted.order[: k + 1]) > k
            holds = multiplier > 0 if crosses else multiplier == 0
            require(holds, "{} has the multiplier {} for gap {}", predicted, multiplier, k)
        yield


def returns_the_sorted_orders(
    name: str, aggregate: Callable[[dict[int, int]], Optima[int]], m: int
) -> Cases:
    """For every weak order, given scores in that order, an aggregator breaks its ties every way."""
    for tiers in weak_orders(range(m)):
        given = f"scores in the order {tiers}"
        require_optima(aggregate(levels(tiers)), tie_breaks(tiers), name, given)
        yield


def certify_multipliers(risk: Risk, m: int) -> Body:
    """The multipliers of every order."""
    return {
        "cases": [
            {"order": list(predicted.order), "multipliers": list(map(format_number, found))}
            for predicted, found in multipliers(risk, m)
        ]
    }
