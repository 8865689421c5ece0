"""What a model is fitted to: rankings, ballots, top labels and duels, as choices from sets."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import chain
from operator import iconcat
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np

from exactrank import Ranking, checks
from exactrank.ballots import Profile, Tiers, Unranked
from exactrank.data import Floats, Indices
from exactrank.errors import InvalidInputError, require_within, shown
from exactrank.learn.arrays import Mask
from exactrank.learn.estimator import require_one_of
from exactrank.learn.inputs.features import is_missing
from exactrank.learn.inputs.targets import MAX_WEIGHT, is_between, plain
from exactrank.profiles import unranked_of
from exactrank.ranking import distinct_labels, natural_order, require_ranking

MAX_FITTED_LABELS = 2_000
MAX_FITTED_PAIRS = 500_000_000
"""The sum, over the distinct observations, of the squared number of their labels."""

T = TypeVar("T", bound=Hashable)
Counted: TypeAlias = Iterable[T] | Mapping[T, float]
"""Observations one by one, or a mapping from each to how often it was seen."""


class Duels(NamedTuple):
    """Each winner took a `share` of a duel from the loser: 1, or 1/2 in a draw."""

    winners: Indices
    losers: Indices
    shares: Floats
    sources: Indices


class Turns(NamedTuple):
    """Rows of equally many labels, whose first `turns` were each chosen from those that remain."""

    orders: Indices
    turns: int
    sources: Indices


class Ties(NamedTuple):
    """Tiers of equally many labels, which were chosen in any order before the labels `below`."""

    tiers: Indices
    below: Mask
    sources: Indices


@dataclass(frozen=True)
class Choices:
    """What was observed of m labels. Each row's source is an index into `counts`."""

    m: int
    counts: Floats
    duels: Duels
    turns: list[Turns]
    ties: list[Ties]

    @cached_property
    def wins(self) -> tuple[Indices, Indices, Floats]:
        """Each winner and loser of a duel, once, and how many duels it won."""
        winners, losers, shares, sources = self.duels
        won = np.bincount(winners * self.m + losers, shares * self.counts[sources], self.m**2)
        cells = np.flatnonzero(won > 0)
        return cells // self.m, cells % self.m, won[cells].astype(float)

    def beats(self) -> Mask:
        """`[i, j]` says that i is j, or beat or tied it, directly or through other labels."""
        beats = np.eye(self.m, dtype=np.bool_)
        beats[self.wins[:2]] = True
        for orders, turns, sources in self.turns:
            seen = orders[self.counts[sources] > 0]
            beats[seen[:, : turns - 1], seen[:, 1:turns]] = True
            beats[seen[:, [turns - 1]], seen[:, turns:]] = True
        for tiers, below, sources in self.ties:
            kept = self.counts[sources] > 0
            seen, (rows, lower) = tiers[kept], np.nonzero(below[kept])
            beats[seen, np.roll(seen, 1, axis=1)] = True
            beats[seen[rows, 0], lower] = True
        if _first_reaches_all(beats) and _first_reaches_all(beats.T):
            return np.ones_like(beats)
        while ((further := beats.astype(np.float32) @ beats.astype(np.float32) > 0) > beats).any():
            beats = further
        return beats

    def among(self, group: Mask) -> "Choices":
        """The choices within a group of labels that all beat each other, numbered afresh."""
        index, seen, turns, ties = np.cumsum(group) - 1, self.counts > 0, [], []
        winners, losers, shares, sources = self.duels
        kept = group[winners] & group[losers]
        duels = Duels(index[winners[kept]], index[losers[kept]], shares[kept], sources[kept])
        for orders, chosen, sources in self.turns:
            inside = group[orders] & seen[sources, None]
            sizes = inside.sum(axis=1)
            shapes = sizes * self.m + inside[:, :chosen].sum(axis=1).clip(max=sizes - 1)
            for shape in np.unique(shapes[(sizes > 1) & (shapes % self.m > 0)]).tolist():
                rows, (size, taken) = shapes == shape, divmod(shape, self.m)
                left = index[orders[rows][inside[rows]]].reshape(-1, size)
                turns.append(Turns(left, taken, sources[rows]))
        for tiers, below, sources in self.ties:
            rows = group[tiers[:, 0]] & seen[sources]
            ties.append(Ties(index[tiers[rows]], below[rows][:, group], sources[rows]))
        return Choices(int(group.sum()), self.counts, duels, turns, ties)


def _first_reaches_all(edges: Mask) -> bool:
    reached = latest = edges[0]
    while latest.any() and not reached.all():
        latest = edges[latest].any(axis=0) & ~reached
        reached = reached | latest
    return bool(reached.all())


def counted(observed: Counted[T], what: str) -> dict[T, float]:
    """How often each observation was made, leaving out those that never were."""
    if not isinstance(observed, Mapping):
        try:
            return cast(dict[T, float], Counter(_listed(observed, what)))
        except TypeError as error:
            advice = "; write an order as Ranking.from_order(labels)" * (what == "rankings")
            raise InvalidInputError(f"{what}: {error}{advice}") from None
    for seen, count in observed.items():
        if not is_between(count, 0, MAX_WEIGHT):
            raise InvalidInputError(
                f"{what}: the count of {seen!r} must be from 0 to {MAX_WEIGHT:g}, "
                f"not {shown(count, repr)}"
            )
    return {seen: count for seen, count in observed.items() if count}


def as_choices(
    rankings: Profile | Counted[Ranking[T]],
    top_labels: Counted[T] = (),
    duels: Counted[tuple[T, T]] = (),
    labels: Iterable[T] | None = None,
    unranked: Unranked | None = None,
) -> tuple[tuple[Any, ...], Choices]:
    """The labels and the choices. The counts are of the ballots cast, top labels, then duels."""
    own, ballots, counts, unranked = _ballots(rankings, unranked)
    tops, (sides, times) = counted(top_labels, "top_labels"), _duels(duels)
    try:
        seen = set[Any]().union(own, tops, sides)
    except TypeError as error:
        raise InvalidInputError(f"duels: {error}") from None
    if any(map(is_missing, seen)):
        raise InvalidInputError("a label is missing (None or NaN); leave out what was not observed")
    if not (ballots or tops or sides):
        raise InvalidInputError("there is nothing to fit: give rankings, top_labels or duels")
    declared = own if labels is None and isinstance(rankings, Profile) else labels
    names = distinct_labels(
        map(plain, natural_order(sorted(seen, key=repr)) if declared is None else declared)
    )
    require_within(m := len(names), MAX_FITTED_LABELS, "labels for a Plackett-Luce fit")
    index = {label: i for i, label in enumerate(names)}
    if tuple(own) != names[: len(own)]:
        used = set(chain.from_iterable(chain.from_iterable(ballots)))
        seen -= {label for i, label in enumerate(own) if i not in used} - {*tops, *sides}
    if unknown := sorted(seen - index.keys(), key=repr):
        raise InvalidInputError(f"{plain(unknown[0])!r} is not among the labels")
    if tuple(own) != names[: len(own)]:
        ballots = [tuple(tuple(index[own[i]] for i in tier) for tier in x) for x in ballots]

    read_as = rankings.read_as if isinstance(rankings, Profile) else None
    scored = read_as is not None and read_as.layout in ("scores", "long scores")
    short, turns, ties = _by_shape(m, ballots, unranked, scored)
    if tops and m > 1:
        rotations = np.add.outer([index[top] for top in tops], np.arange(m)) % m
        turns.append(Turns(rotations, 1, len(ballots) + np.arange(len(tops))))
    coded = np.fromiter(map(index.__getitem__, sides), np.intp, len(sides))
    winners, losers = coded[::2], coded[1::2]
    if (alone := winners == losers).any():
        raise InvalidInputError(f"{names[winners[alone][0]]!r} has a duel with itself")
    sources = len(ballots) + len(tops) + np.arange(len(times))
    given = Duels(winners, losers, np.ones(len(times)), sources)
    every = Duels._make(map(np.concatenate, zip(short, given, strict=True)))
    weights = np.concatenate([np.array([*counts, *tops.values()], float), times])
    return names, Choices(m, weights, every, turns, ties)


def _ballots(
    rankings: Profile | Counted[Ranking[T]], unranked: Unranked | None
) -> tuple[Sequence[Hashable], list[Tiers], list[float], Unranked]:
    """Some labels, tiers of indices into them, their counts, and what being left off means."""
    if unranked is not None:
        require_one_of(unranked, "unranked", ("unknown", "last"))
    if isinstance(rankings, Profile):
        unranked = unranked_of(rankings, unranked)
        ballots = rankings.ballots
        if any(ballot.voters for ballot in ballots):
            ballots = tuple(checks.cast_ballots(rankings, unranked, len(rankings.labels)))
        cast = [ballot for ballot in ballots if ballot.voters]
        return rankings.labels, [x.tiers for x in cast], [x.voters for x in cast], unranked
    counts, tiers = counted(rankings, "rankings"), dict[Hashable, tuple[int]]()
    for ranking in counts:
        require_ranking(ranking, "each of the rankings")
    orders = [tuple(tiers.setdefault(a, (len(tiers),)) for a in x.order) for x in counts]
    return list(tiers), list(orders), list(counts.values()), unranked or "unknown"


def _by_shape(
    m: int, ballots: Sequence[Tiers], unranked: Unranked, scored: bool
) -> tuple[Duels, list[Turns], list[Ties]]:
    """A tie for last place among all the labels is how files write a list of the top few.

    So it says only that the choosing stopped there, as being left off does under "last". But
    labels that were `scored` alike have drawn, in last place too.
    """
    sizes = (m if unranked == "last" else sum(map(len, tiers)) for tiers in ballots)
    work = sum(size**2 for size in sizes)
    require_within(work, MAX_FITTED_PAIRS, "distinct rankings times their labels squared")
    duels: list[int] = []
    strict: dict[tuple[int, int], list[list[int]]] = defaultdict(list)
    tied: dict[int, list[tuple[tuple[int, ...], list[int], int]]] = defaultdict(list)
    for source, tiers in enumerate(ballots):
        order, tiers = list(chain(*tiers)), tuple(filter(None, tiers))
        if len(order) == m and len(tiers) > 1 and not (scored and len(tiers[-1]) > 1):
            tiers = tiers[:-1]
        elif unranked == "last":
            order += sorted(set(range(m)).difference(order))
        if len(order) == 2 and tiers:
            a, b = order
            duels += (a, b, 2, source) if len(tiers[0]) == 1 else (a, b, 1, source, b, a, 1, source)
        elif sum(map(len, tiers)) > len(tiers):
            work += m * len(order)
            for tier in tiers:
                order = order[len(tier) :]
                tied[len(tier)].append((tier, order, source))
            require_within(work, MAX_FITTED_PAIRS, "distinct rankings times their labels squared")
        elif (turns := min(len(tiers), len(order) - 1)) > 0:
            strict[len(order), turns].append([*order, source])
    winners, losers, halves, sources = np.array(duels, np.intp).reshape(-1, 4).T
    tables = ((np.array(rows), turns) for (_, turns), rows in strict.items())
    return (
        Duels(winners, losers, halves / 2, sources),
        [Turns(table[:, :-1], turns, table[:, -1]) for table, turns in tables],
        [_ties(m, rows) for rows in tied.values()],
    )


def _ties(m: int, rows: list[tuple[tuple[int, ...], list[int], int]]) -> Ties:
    tiers, lower, sources = zip(*rows, strict=True)
    below = np.zeros((len(tiers), m), np.bool_)
    below[np.repeat(np.arange(len(tiers)), list(map(len, lower))), list(chain(*lower))] = True
    return Ties(np.array(tiers), below, np.array(sources))


def _duels(duels: Counted[tuple[T, T]]) -> tuple[list[T], Floats]:
    """The winner and the loser of each duel in turn, and how often each duel was seen."""
    counts = counted(duels, "duels") if isinstance(duels, Mapping) else None
    given = duels.tolist() if isinstance(duels, np.ndarray) else _listed(duels, "duels")
    listed = list(given if counts is None else counts)
    if set(map(type, listed)) - {tuple, list} or set(map(len, listed)) - {2}:
        for duel in listed:
            if not isinstance(duel, Sequence) or isinstance(duel, str | bytes) or len(duel) != 2:
                raise InvalidInputError(f"a duel is two labels (winner, loser), not {duel!r}")
    times = np.ones(len(listed)) if counts is None else np.array(list(counts.values()), float)
    return reduce(iconcat, listed, []), times


def _listed(observed: Iterable[T], what: str) -> Iterable[T]:
    """Refuse what would list something else: a data frame its columns, and its counts numbers."""
    if (
        isinstance(observed, str)
        or not isinstance(observed, Iterable)
        or hasattr(observed, "columns")
    ):
        raise InvalidInputError(f"{what} must be a list, not a {type(observed).__name__}")
    if getattr(observed, "name", None) in ("count", "proportion"):
        raise InvalidInputError(f"{what} looks like value_counts(); pass its .to_dict()")
    return observed
