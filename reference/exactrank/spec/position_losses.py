"""Position errors: how far down a ranking the target labels stand (HF sections 3.2 and 3.3)."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any, overload

from exactrank.errors import InvalidInputError
from exactrank.fast.distances import size_of_two_or_more
from exactrank.ranking import L, Ranking, require_ranking, require_same_labels
from exactrank.scalar import Exact, Sym, scalar, total, whole


def position_error(predicted: Ranking[L], target: L) -> int:
    """The position of the target label, from 1 to m."""
    require_ranking(predicted, "the prediction")
    return predicted.position(target)


def normalized_position_error(predicted: Ranking[L], target: L) -> Fraction:
    """(position - 1) / (m - 1), HF (8), for m ≥ 2."""
    position = position_error(predicted, target)
    m = size_of_two_or_more(predicted, "the normalized position error")
    return Fraction(position - 1, m - 1)


def top_k(predicted: Ranking[L], target: L, k: int) -> int:
    """0 if the target is among the first k labels and 1 otherwise."""
    position = position_error(predicted, target)
    if not 1 <= whole(k, "k") <= len(predicted):
        raise InvalidInputError(f"k = {k} is outside 1..{len(predicted)}")
    return int(position > k)


@overload
def weighted_position_error(
    predicted: Ranking[L], target: L, weights: Sequence[Exact]
) -> Fraction: ...
@overload
def weighted_position_error(predicted: Ranking[L], target: L, weights: Sequence[Sym]) -> Sym: ...
def weighted_position_error(predicted: Ranking[L], target: L, weights: Sequence[Any]) -> Any:
    """w(position), for non-decreasing `weights` w(1), ..., w(m)."""
    position = position_error(predicted, target)
    if isinstance(weights, Mapping) or len(weights) != len(predicted):
        raise InvalidInputError(f"weights must be a sequence of {len(predicted)}, one a position")
    w = [scalar(weight, f"the weight of position {i}") for i, weight in enumerate(weights, 1)]
    for i, (earlier, later) in enumerate(pairwise(w), start=1):
        if isinstance(earlier, Fraction) and isinstance(later, Fraction) and later < earlier:
            raise InvalidInputError(
                f"the weights decrease from {earlier} at position {i} to {later} at {i + 1}"
            )
    return w[position - 1]


@overload
def search_cost(predicted: Ranking[L], target: L, costs: Mapping[L, Exact]) -> Fraction: ...
@overload
def search_cost(predicted: Ranking[L], target: L, costs: Mapping[L, Sym]) -> Sym: ...
def search_cost(predicted: Ranking[L], target: L, costs: Mapping[L, Any]) -> Any:
    """The cost of testing the labels in the predicted order, up to and including the target."""
    position = position_error(predicted, target)
    c = checked_costs(predicted.order, costs)
    return total(c[label] for label in predicted.order[:position])


def first_target_error(predicted: Ranking[L], targets: Iterable[L]) -> int:
    """The number of non-targets above the first target; 0 is best."""
    return min(_target_positions(predicted, targets)) - 1


def last_target_error(predicted: Ranking[L], targets: Iterable[L]) -> int:
    """The number of non-targets above the last target; 0 is best."""
    positions = _target_positions(predicted, targets)
    return max(positions) - len(positions)


def _target_positions(predicted: Ranking[L], targets: Iterable[L]) -> set[int]:
    listed = list(targets)
    positions = {position_error(predicted, target) for target in listed}
    # True equals 1, so a mask would otherwise pass for the labels 0 and 1.
    is_mask = any(map(_is_boolean, listed)) and not any(map(_is_boolean, predicted.order))
    if is_mask or isinstance(targets, Mapping):
        raise InvalidInputError("targets must list the target labels, not say of each if it is one")
    if not positions:
        raise InvalidInputError("there are no targets; at least one is needed")
    return positions


def _is_boolean(value: object) -> bool:
    return isinstance(value, bool) or getattr(value, "dtype", None) == "bool"


def checked_costs(labels: Iterable[L], costs: Mapping[L, Any]) -> dict[L, Any]:
    """The costs, if each label has one and none is negative."""
    if not isinstance(costs, Mapping):
        raise InvalidInputError("costs must be a mapping from each label to its cost")
    require_same_labels(labels, costs, "the ranking and the costs")
    checked = {label: scalar(cost, f"the cost of label {label!r}") for label, cost in costs.items()}
    for label, cost in checked.items():
        if isinstance(cost, Fraction) and cost < 0:
            raise InvalidInputError(f"the cost of label {label!r} is negative: {cost}")
    return checked
