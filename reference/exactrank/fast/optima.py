"""Sets of optima that are too large to list: followed round by round, or chained from parts."""

import math
import pickle
import random
from bisect import bisect
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, reduce
from itertools import accumulate, islice
from operator import or_
from typing import TypeVar

from exactrank.errors import require_within
from exactrank.optima import Optima, SortedOptima, Stage
from exactrank.ranking import (
    L,
    Ranking,
)

Item = TypeVar("Item")


class ChosenOptima(Optima[L]):
    """Every ranking that comes from taking, round by round, one of the labels that `choose` allows.

    `choose` gets the two or more labels that remain, in the order of `labels`, and returns a
    non-empty part of them. It is asked about each subset at most once. A membership test asks
    about m - 1 subsets; `count` and `sample` ask about all that ties reach, up to `max_subsets`.
    """

    def __init__(
        self,
        labels: Iterable[L],
        choose: Callable[[tuple[L, ...]], Collection[L]],
        max_subsets: int,
    ) -> None:
        super().__init__(labels)
        self._choose = choose
        self._max_subsets = max_subsets
        self._everything = (1 << len(self.labels)) - 1
        self._allowed: dict[int, list[int]] = {}

    def __getstate__(self) -> dict[str, object]:
        """A `choose` that does not pickle, such as a lambda, gives way to all its answers."""
        try:
            pickle.dumps(self._choose)
        except (pickle.PicklingError, AttributeError, TypeError):
            return {"_completions": self._completions, **vars(self), "_choose": None}
        return vars(self)

    # A subset is a bit mask over the indices of `labels`.
    def _next(self, subset: int) -> list[int]:
        if subset not in self._allowed:
            members = [i for i in range(len(self.labels)) if subset >> i & 1]
            if len(members) > 1:
                chosen = set(self._choose(tuple(self.labels[i] for i in members)))
                members = [i for i in members if self.labels[i] in chosen]
            self._allowed[subset] = members
        return self._allowed[subset]

    @cached_property
    def _completions(self) -> dict[int, int]:
        """For each subset that can remain, the number of ways to finish from it."""
        reached, seen = [self._everything], {self._everything, 0}
        for subset in reached:
            for rest in (subset ^ 1 << i for i in self._next(subset)):
                if rest not in seen:
                    seen.add(rest)
                    reached.append(rest)
            known = max(len(reached), len(self._allowed))  # listing may have reached more already
            require_within(
                known, self._max_subsets, "subsets of labels that ties reach", "max_subsets"
            )
        ways = {0: 1}
        for subset in reversed(reached):
            ways[subset] = sum(ways[subset ^ 1 << i] for i in self._next(subset))
        return ways

    @property
    def count(self) -> int:
        return self._completions[self._everything]

    def __iter__(self) -> Iterator[Ranking[L]]:
        pending: list[tuple[tuple[L, ...], int]] = [((), self._everything)]
        while pending:
            placed, subset = pending.pop()
            if not subset:
                yield Ranking.from_order(placed)
            for i in reversed(self._next(subset)):
                pending.append(((*placed, self.labels[i]), subset ^ 1 << i))

    def _holds(self, order: tuple[L, ...]) -> bool:
        index = {label: i for i, label in enumerate(self.labels)}
        subset = self._everything
        for label in order:
            if index[label] not in self._next(subset):
                return False
            subset ^= 1 << index[label]
        return True

    def _draw(self, rng: random.Random) -> Sequence[L]:
        order, subset = [], self._everything
        while subset:
            allowed = self._next(subset)
            i = draw(rng, allowed, [self._completions[subset ^ 1 << i] for i in allowed])
            order.append(self.labels[i])
            subset ^= 1 << i
        return order

    def _stages(self, index: Mapping[L, int]) -> list[Stage[L]]:
        stages: list[Stage[L]] = []
        level, passed = {self._everything}, list[int]()
        while level != {0}:
            passed += level
            level = {subset ^ 1 << i for subset in level for i in self._next(subset)}
            if len(level) == 1:
                members = {i for subset in passed for i in self._next(subset)}
                bit, k = {i: 1 << index[self.labels[i]] for i in members}, len(members)
                steps = {
                    sum(bit[i] for i in members if s >> i & 1): sum(bit[i] for i in self._next(s))
                    for s in passed
                }
                free = len(steps) == 2**k - 1 and all(left == steps[left] for left in steps)
                stages.append(frozenset(self.labels[i] for i in members) if free else steps)
                passed = []
        return stages


class ChainedOptima(Optima[L]):
    """An optimum of the first part, then one of the second, and so on.

    The parts divide `labels` among them, and each keeps its labels in that order.
    """

    def __init__(self, labels: Iterable[L], parts: Iterable[Optima[L]]) -> None:
        super().__init__(labels)
        self._parts = tuple(parts)

    @property
    def count(self) -> int:
        return math.prod(part.count for part in self._parts)

    def __iter__(self) -> Iterator[Ranking[L]]:
        running = [iter(part) for part in self._parts]
        current = [next(rankings) for rankings in running]
        while True:
            yield Ranking.from_order([label for ranking in current for label in ranking.order])
            for k in reversed(range(len(running))):
                if (following := next(running[k], None)) is not None:
                    current[k] = following
                    break
                running[k] = iter(self._parts[k])
                current[k] = next(running[k])
            else:
                return

    def _holds(self, order: tuple[L, ...]) -> bool:
        rest = iter(order)
        return all(
            Ranking.from_order(islice(rest, len(part.labels))) in part for part in self._parts
        )

    def _draw(self, rng: random.Random) -> Sequence[L]:
        return [label for part in self._parts for label in part._draw(rng)]

    def _stages(self, index: Mapping[L, int]) -> list[Stage[L]] | None:
        parts = [part._stages(index) or [] for part in self._parts]
        return [stage for part in parts for stage in part] if all(parts) else None


def draw(rng: random.Random, items: Sequence[Item], weights: Sequence[int]) -> Item:
    """One item, with a probability exactly in proportion to its weight."""
    bounds = list(accumulate(weights))
    return items[bisect(bounds, rng.randrange(bounds[-1]))]


def position_bounds(optima: Optima[L]) -> dict[L, tuple[int, int]]:
    """Each label's least and greatest position in the members, from 1.

    Where ties pass the budget for counting, the labels that remain get all the positions left.
    """
    bounds: dict[L, tuple[int, int]] = {}

    def note(labels: Iterable[L], least: int, greatest: int) -> None:
        for label in labels:
            known = bounds.get(label, (least, greatest))
            bounds[label] = min(known[0], least), max(known[1], greatest)

    if isinstance(optima, ChainedOptima):
        for part in optima._parts:
            earlier = len(bounds)
            for label, (least, greatest) in position_bounds(part).items():
                note([label], earlier + least, earlier + greatest)
    elif isinstance(optima, SortedOptima):
        for tier in optima._tiers:
            note(tier, len(bounds) + 1, len(bounds) + len(tier))
    elif isinstance(optima, ChosenOptima):
        labels, level, reached = optima.labels, {optima._everything}, 0
        for position in range(1, len(labels) + 1):
            if (reached := reached + len(level)) > max(1, optima._max_subsets):
                left = reduce(or_, level)
                note((a for i, a in enumerate(labels) if left >> i & 1), position, len(labels))
                break
            steps = [(subset, i) for subset in level for i in optima._next(subset)]
            note({labels[i] for _, i in steps}, position, position)
            level = {subset ^ 1 << i for subset, i in steps}
    else:
        for ranking in optima:
            for position, label in enumerate(ranking.order, start=1):
                note([label], position, position)
    return bounds
