"""Exact bounds on the cost of an order: local search from above, and 3-cycles from below.

Labels are 0, 1, 2, ..., and `costs[a][b]` is the whole number that putting a before b costs.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, combinations
from typing import TypeAlias

Costs: TypeAlias = Sequence[Sequence[int]]
Pair: TypeAlias = tuple[int, int]
Cycle: TypeAlias = tuple[int, int, int]


def cost_of(costs: Costs, order: Sequence[int]) -> int:
    """The sum of the costs of the order's pairs."""
    return sum(costs[a][b] for a, b in combinations(order, 2))


def swap_costs(costs: Costs) -> list[list[int]]:
    """`[a][b]` is the change in cost when a, from just before b, moves to just after it."""
    return [[costs[b][a] - cost for b, cost in enumerate(row)] for a, row in enumerate(costs)]


def improved(swaps: Costs, start: Iterable[int]) -> list[int]:
    """Move one label at a time to its best place, until no such move lowers the cost."""
    order = list(start)
    moved = True
    while moved:
        moved = False
        for label in tuple(order):
            here = order.index(label)
            del order[here]
            changes = list(accumulate(map(swaps[label].__getitem__, order), initial=0))
            least = min(changes)
            if least < changes[here]:
                here, moved = changes.index(least), True
            order.insert(here, label)
    return order


def residual_costs(costs: Costs, multipliers: Mapping[Cycle, int]) -> list[list[int]]:
    """The costs, less the multiplier of each cycle (a, b, c) on its pairs ab, bc and ca."""
    residual = [list(row) for row in costs]
    for (a, b, c), y in multipliers.items():
        residual[a][b] -= y
        residual[b][c] -= y
        residual[c][a] -= y
    return residual


def lower_bound(costs: Costs, multipliers: Mapping[Cycle, int], fixed: Iterable[Pair]) -> int:
    """A cost below which there is no order that has a before b for each fixed (a, b).

    An order holds at least one of the pairs ab, bc and ca. So for any multipliers of 0 or more,
    it costs at least their sum plus its residual cost, in which each pair costs at least its
    cheaper direction. Where the multipliers come from does not matter.
    """
    residual = residual_costs(costs, multipliers)
    for a, b in fixed:
        residual[b][a] = residual[a][b]
    columns = zip(*residual, strict=True)
    cheaper = (
        sum(map(min, row[:a], column))
        for a, (row, column) in enumerate(zip(residual, columns, strict=True))
    )
    return sum(multipliers.values()) + sum(cheaper)


def lower_bounds_if_first(costs: Costs, multipliers: Mapping[Cycle, int]) -> list[int]:
    """For each label, `lower_bound` with that label fixed before all the others."""
    free, swaps = (
        lower_bound(costs, multipliers, ()),
        swap_costs(residual_costs(costs, multipliers)),
    )
    return [free - sum(swap for swap in row if swap < 0) for row in swaps]
