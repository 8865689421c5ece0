"""The assignment problem in whole numbers: every cheapest way to give each label a position."""

import operator
from collections.abc import Iterator, Sequence
from typing import Generic

from exactrank.fast.optima import ChosenOptima
from exactrank.optima import Optima
from exactrank.ranking import L


def cheapest_assignments(
    labels: Sequence[L], costs: Sequence[Sequence[int]], max_subsets: int
) -> Optima[L]:
    """Every ranking of least total cost, where `costs[p][a]` is paid for label a at position p."""
    order, prices = _hungarian(costs)
    # By duality, an assignment is cheapest just when each position has one of its best buys.
    best_buys = []
    for row in costs:
        charged = list(map(operator.add, row, prices))
        least = min(charged)
        best_buys.append(sum(1 << a for a, charge in enumerate(charged) if charge == least))
    return ChosenOptima(labels, _Matching(labels, best_buys, order).choose, max_subsets)


def _hungarian(costs: Sequence[Sequence[int]]) -> tuple[list[int], list[int]]:
    """An order, and prices of labels at which each position holds one of least cost plus price.

    Each position in turn gets a label by the cheapest chain of exchanges, found as in Dijkstra's
    algorithm. That takes O(m³) steps in all.
    """
    m = len(costs)
    order, prices = [-1] * m, [0] * m
    holder: dict[int, int] = {}
    for new in range(m):
        distance = list(map(operator.add, costs[new], prices))
        taker = [new] * m
        unreached = sorted(range(m), key=holder.__contains__)  # a free label wins a tie
        while (label := min(unreached, key=distance.__getitem__)) in holder:
            unreached.remove(label)
            row = costs[holder[label]]
            base = distance[label] - row[label] - prices[label]
            for other in unreached:
                if (through := base + row[other] + prices[other]) < distance[other]:
                    distance[other], taker[other] = through, holder[label]
        for other in holder:
            prices[other] += max(0, distance[label] - distance[other])
        while label != -1:
            position = holder[label] = taker[label]
            order[position], label = label, order[position]
    return order, prices


class _Matching(Generic[L]):
    """Fills the last positions with given labels, each position from its bit mask of labels.

    It mends its last answer, which takes few steps when the labels have changed little.
    """

    def __init__(self, labels: Sequence[L], allowed: list[int], order: list[int]) -> None:
        self._labels, self._index = labels, {label: a for a, label in enumerate(labels)}
        self._allowed = allowed
        self._holder = {label: position for position, label in enumerate(order)}

    def choose(self, remaining: tuple[L, ...]) -> list[L]:
        """The labels that some filling puts first. There must be a filling."""
        m, labels = len(self._allowed), {self._index[label] for label in remaining}
        first = m - len(labels)
        holder = {a: p for a, p in self._holder.items() if a in labels and p >= first}
        mask = sum(1 << a for a in labels)
        for position in set(range(first, m)) - set(holder.values()):
            self._fill(position, mask, holder)
        self._holder = holder
        # A label can be spared for the first position if its own can take a spare one instead.
        spare, kept = 0, holder
        while freed := [a for a, p in kept.items() if p == first or self._allowed[p] & spare]:
            spare += sum(1 << a for a in freed)
            kept = {a: p for a, p in kept.items() if not spare >> a & 1}
            if not self._allowed[first] & mask & ~spare:
                break
        return [self._labels[a] for a in _members(spare & self._allowed[first])]

    def _fill(self, empty: int, unseen: int, holder: dict[int, int]) -> None:
        """Give the empty position a label, by a chain of exchanges that ends at a free one."""
        chains: list[tuple[int, dict[int, int]]] = [(empty, {})]
        for position, chain in chains:
            for label in _members(self._allowed[position] & unseen):
                longer = chain | {label: position}
                if label not in holder:
                    holder.update(longer)
                    return
                chains.append((holder[label], longer))
            unseen &= ~self._allowed[position]


def _members(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1
