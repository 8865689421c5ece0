"""Sets of equally good rankings. A tie is a result; picking one member is a separate step."""

import math
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Generic

from exactrank.errors import InvalidInputError, TieError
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

# A stretch of positions that the same labels fill in every member: those labels, if they come in
# any order, and otherwise a map from each set of them that can remain to those that can come next.
Stage = frozenset[L] | dict[int, int]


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

    def _stages(self, index: Mapping[L, int]) -> list[Stage[L]] | None:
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

    def _stages(self, index: Mapping[L, int]) -> list[Stage[L]]:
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
