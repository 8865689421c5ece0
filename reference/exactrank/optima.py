"""Sets of equally good rankings. A tie is a result; picking one member is a separate step."""

import math
import pickle
import random
from abc import ABC, abstractmethod
from bisect import bisect
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, islice
from typing import Generic, TypeVar

from exactrank.errors import InvalidInputError, TieError, require_within
from exactrank.ranking import (
    MAX_ENUMERATED_LABELS,
    K,
    L,
    Ranking,
    all_rankings,
    distinct_labels,
    is_keyed,
    natural_order,
    require_ranking,
    require_same_labels,
)
from exactrank.scalar import Exact, exact, whole

Item = TypeVar("Item")

# A stretch of positions that the same labels fill in every member: those labels, if they come in
# any order, and otherwise a map from each set of them that can remain to those that can come next.
_Stage = frozenset[L] | dict[int, int]


class Optima(ABC, Generic[L]):
    """A non-empty set of rankings, which may be far too large to list.

    It has a `count`, a test `ranking in optima`, and lazy iteration, lexicographic in `labels`.
    Two are equal if they have the same members.
    """

    def __init__(self, labels: Iterable[L]) -> None:
        self._labels = distinct_labels(labels)

    @staticmethod
    def from_scores(scores: Mapping[K, Exact]) -> "Optima[K]":
        """Every ranking by decreasing score. Labels with equal scores come in any order."""
        if not is_keyed(scores):
            raise InvalidInputError("scores must be a mapping from each label to its score")
        return SortedOptima(dict(scores))

    @staticmethod
    def from_rankings(
        rankings: Iterable[Ranking[K]], *, labels: Iterable[K] | None = None
    ) -> "Optima[K]":
        """These rankings, each once. Unless they are given, `labels` are sorted if they can be."""
        if isinstance(rankings, Ranking) or not (listed := list(rankings)):
            raise InvalidInputError("optima need a list of one or more rankings")
        for ranking in listed:
            require_ranking(ranking, "each optimum")
        names = natural_order(listed[0].order) if labels is None else distinct_labels(labels)
        for ranking in listed:
            require_same_labels(names, ranking.order, "the optima")
        return ListedOptima(names, listed)

    @property
    def labels(self) -> tuple[L, ...]:
        """The labels, in the order that iteration and `first` go by."""
        return self._labels

    @property
    @abstractmethod
    def count(self) -> int:
        """How many rankings there are. Raises `LimitError` where counting is past a budget."""

    @abstractmethod
    def __iter__(self) -> Iterator[Ranking[L]]: ...

    @abstractmethod
    def _holds(self, order: tuple[L, ...]) -> bool:
        """Whether this order, known to have the right labels, is a member."""

    @abstractmethod
    def _draw(self, rng: random.Random) -> Sequence[L]:
        """The order of a member, each being equally likely."""

    def _stages(self, index: Mapping[L, int]) -> list[_Stage[L]] | None:
        """The members as the shortest stages, with sets as bit masks by `index`. None if listed."""
        return None

    def __contains__(self, ranking: Ranking[L]) -> bool:
        require_ranking(ranking, "a candidate optimum")
        return ranking.labels == frozenset(self._labels) and self._holds(ranking.order)

    def only(self) -> Ranking[L]:
        """The one optimum. Raises `TieError` if there are several."""
        first, *others = islice(self, 2)
        if others:
            raise TieError(
                f"{first} and {others[0]} are both optimal; "
                "break the tie with .first() or .sample(seed=...)"
            )
        return first

    def first(self) -> Ranking[L]:
        """Break the tie by the order of `labels`."""
        return next(iter(self))

    def sample(self, *, seed: int) -> Ranking[L]:
        """Break the tie at random, each optimum being equally likely."""
        return Ranking.from_order(self._draw(random.Random(whole(seed, "the seed"))))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Optima):
            return NotImplemented
        if set(self.labels) != set(other.labels) or self.count != other.count:
            return False
        index = {label: i for i, label in enumerate(self.labels)}
        mine, theirs = self._stages(index), other._stages(index)
        return mine == theirs if mine and theirs else all(ranking in other for ranking in self)

    def __hash__(self) -> int:
        return hash(frozenset(self._labels))

    def __repr__(self) -> str:
        shown = [str(ranking) for ranking in islice(self, 4)]
        if len(shown) == 4:
            shown[3] = "..."
        return f"<Optima: {', '.join(shown)}>"


class ListedOptima(Optima[L]):
    """The given rankings."""

    def __init__(self, labels: Iterable[L], rankings: Iterable[Ranking[L]]) -> None:
        super().__init__(labels)
        index = {label: i for i, label in enumerate(self.labels)}
        orders = sorted((r.order for r in rankings), key=lambda o: tuple(map(index.__getitem__, o)))
        self._orders = dict.fromkeys(orders)

    @property
    def count(self) -> int:
        return len(self._orders)

    def __iter__(self) -> Iterator[Ranking[L]]:
        return (Ranking.from_order(order) for order in self._orders)

    def _holds(self, order: tuple[L, ...]) -> bool:
        return order in self._orders

    def _draw(self, rng: random.Random) -> Sequence[L]:
        return rng.choice(list(self._orders))


def argmin(
    labels: Sequence[L],
    risk: Callable[[Ranking[L]], Exact],
    *,
    max_labels: int = MAX_ENUMERATED_LABELS,
) -> Optima[L]:
    """Every ranking of the labels whose risk is least, found by trying them all."""
    risks = [exact(risk(r), "the risk") for r in all_rankings(labels, max_labels=max_labels)]
    least = min(risks)
    tried = zip(all_rankings(labels, max_labels=max_labels), risks, strict=True)
    return ListedOptima(labels, (ranking for ranking, value in tried if value == least))


class SortedOptima(Optima[L]):
    """Every ranking by decreasing score: labels with equal scores come in any order."""

    def __init__(self, scores: Mapping[L, Exact]) -> None:
        super().__init__(scores)
        tiers: dict[Exact, list[L]] = {}
        for label, score in scores.items():
            tiers.setdefault(exact(score, f"the score of label {label!r}"), []).append(label)
        self._tiers = [tiers[score] for score in sorted(tiers, reverse=True)]

    @property
    def count(self) -> int:
        return math.prod(math.factorial(len(tier)) for tier in self._tiers)

    def __iter__(self) -> Iterator[Ranking[L]]:
        # An odometer: the last tier turns fastest, and one that wraps round carries to the left.
        wheels = [list(range(len(tier))) for tier in self._tiers]
        while True:
            yield Ranking.from_order(
                [tier[i] for tier, wheel in zip(self._tiers, wheels, strict=True) for i in wheel]
            )
            if not any(_advance(wheel) for wheel in reversed(wheels)):
                return

    def _holds(self, order: tuple[L, ...]) -> bool:
        rest = iter(order)
        return all(set(islice(rest, len(tier))) == set(tier) for tier in self._tiers)

    def _draw(self, rng: random.Random) -> Sequence[L]:
        return [label for tier in self._tiers for label in rng.sample(tier, len(tier))]

    def _stages(self, index: Mapping[L, int]) -> list[_Stage[L]]:
        return list(map(frozenset, self._tiers))


def _advance(wheel: list[int]) -> bool:
    """Step to the lexicographically next permutation; after the last, restart and return False."""
    for i in reversed(range(len(wheel) - 1)):
        if wheel[i] < wheel[i + 1]:
            successor = min(x for x in wheel[i:] if x > wheel[i])
            wheel[i:] = [successor, *sorted(x for x in wheel[i:] if x != successor)]
            return True
    wheel.reverse()
    return False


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

    def _stages(self, index: Mapping[L, int]) -> list[_Stage[L]]:
        stages: list[_Stage[L]] = []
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

    def _stages(self, index: Mapping[L, int]) -> list[_Stage[L]] | None:
        parts = [part._stages(index) or [] for part in self._parts]
        return [stage for part in parts for stage in part] if all(parts) else None


def draw(rng: random.Random, items: Sequence[Item], weights: Sequence[int]) -> Item:
    """One item, with a probability exactly in proportion to its weight."""
    bounds = list(accumulate(weights))
    return items[bisect(bounds, rng.randrange(bounds[-1]))]
