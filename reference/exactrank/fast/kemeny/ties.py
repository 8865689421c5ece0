"""Every Kemeny optimum of a large majority cycle, where a lower bound leaves few orders to try."""

from collections.abc import Mapping, Sequence
from functools import partial

from exactrank.fast.kemeny.bounds import Costs, Cycle, residual_costs
from exactrank.fast.optima import ChosenOptima
from exactrank.optima import Optima
from exactrank.ranking import L

MAX_COUNTING_STEPS = 2**20


def orders_of_cost(
    labels: Sequence[L], costs: Costs, multipliers: Mapping[Cycle, int], least: int
) -> Optima[L] | None:
    """Every order of the least cost, or None if that takes more than `MAX_COUNTING_STEPS`.

    This is the dynamic programme over the set of labels that remain, less the sets that cannot be
    reached without spending more than the gap between `least` and the multipliers' bound.
    """
    m = len(labels)
    excess = _Excess(costs, multipliers, least)
    everything = (1 << m) - 1
    spent = {everything: 0}
    moves: dict[int, list[tuple[int, int]]] = {}  # for a set: the cheapest (label, set before)
    reached = [everything]
    for subset in reached:
        if len(reached) * m > MAX_COUNTING_STEPS:
            return None
        for label, price in excess.next_labels(subset):
            rest, total = subset ^ 1 << label, spent[subset] + price
            if total <= spent.get(rest, excess.gap):
                if rest not in spent:
                    reached.append(rest)
                if total != spent.get(rest):
                    spent[rest], moves[rest] = total, []
                moves[rest].append((label, subset))
    allowed: dict[int, list[L]] = {0: []}
    for rest in reversed(reached[1:]):
        for label, subset in moves[rest] if rest in allowed else ():
            allowed.setdefault(subset, []).append(labels[label])
    bit = {label: 1 << i for i, label in enumerate(labels)}
    return ChosenOptima(labels, partial(_look_up, allowed, bit), len(allowed))


def _look_up(allowed: dict[int, list[L]], bit: dict[L, int], left: tuple[L, ...]) -> list[L]:
    return allowed[sum(bit[label] for label in left)]


class _Excess:
    """What an order costs above the lower bound, as a sum of terms that are 0 or more.

    It pays for each pair that is in its dearer direction by the residual costs, and the multiplier
    of each cycle (a, b, c) of which it holds two pairs, as abc, bca and cab do.
    """

    def __init__(self, costs: Costs, multipliers: Mapping[Cycle, int], least: int) -> None:
        r = residual_costs(costs, multipliers)
        labels = range(len(r))
        cheaper = sum(min(r[a][b], r[b][a]) for a in labels for b in range(a))
        self.gap = least - sum(multipliers.values()) - cheaper
        # Placing a pays an `amount` if, of the labels in `mask`, just those in `left` remain.
        self._terms: list[list[tuple[int, int, int]]] = [[] for _ in labels]
        self._waits_for = [0 for _ in labels]
        for a in labels:
            for b in labels:
                if (amount := r[a][b] - r[b][a]) > self.gap:
                    self._waits_for[a] |= 1 << b
                elif amount > 0:
                    self._terms[a].append((1 << b, 1 << b, amount))
        for (a, b, c), amount in multipliers.items():
            for first, middle, last in (a, b, c), (b, c, a), (c, a, b):
                self._terms[middle].append((1 << first | 1 << last, 1 << last, amount))

    def next_labels(self, subset: int) -> list[tuple[int, int]]:
        """The labels that may come first in the subset, each with its price."""
        return [
            (a, sum(amount for mask, left, amount in self._terms[a] if subset & mask == left))
            for a, others in enumerate(self._waits_for)
            if subset >> a & 1 and not subset & others
        ]
