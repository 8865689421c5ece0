"""Rankings and top labels as labels that were chosen in turn from a set, and duels as a matrix."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple, TypeAlias, TypeVar, cast

import numpy as np

from exactrank import Ranking
from exactrank.ballots import Profile, Unranked
from exactrank.data import Floats, Indices
from exactrank.errors import InvalidInputError, require_within, shown
from exactrank.learn.estimator import require_one_of
from exactrank.learn.inputs.features import is_missing
from exactrank.learn.inputs.labels import MAX_WEIGHT, is_between, plain
from exactrank.ranking import distinct_labels, natural_order, require_ranking

MAX_FITTED_LABELS = 2_000
MAX_FITTED_PAIRS = 500_000_000
"""The sum, over the distinct observations, of the squared number of their labels."""

T = TypeVar("T", bound=Hashable)
Counted: TypeAlias = Iterable[T] | Mapping[T, float]
"""Observations one by one, or a mapping from each to how often it was seen."""
_Turns: TypeAlias = tuple[tuple[Hashable, ...], int, float]
"""Some labels, how many of them were chosen in that order, and how often."""


class Choices(NamedTuple):
    """Rows of equally many labels, whose first `turns` were each chosen from those that remain."""

    orders: Indices
    turns: int
    counts: Floats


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
    top_labels: Counted[T],
    duels: Counted[tuple[T, T]],
    labels: Iterable[T] | None,
    unranked: Unranked,
) -> tuple[tuple[Hashable, ...], list[Choices], Floats]:
    """The labels; the rankings and top labels by shape; and how many duels each i won against j."""
    require_one_of(unranked, "unranked", ("unknown", "last"))
    ballots = list(_ballots(rankings) if isinstance(rankings, Profile) else _orders(rankings))
    tops, beaten = counted(top_labels, "top_labels"), _duels(duels)
    seen = set[Hashable]().union(
        tops, beaten, *beaten.values(), *(order for order, _, _ in ballots)
    )
    if any(map(is_missing, seen)):
        raise InvalidInputError("a label is missing (None or NaN); leave out what was not observed")
    declared = rankings.labels if labels is None and isinstance(rankings, Profile) else labels
    if not (ballots or tops or beaten):
        raise InvalidInputError("there is nothing to fit: give rankings, top_labels or duels")
    names = distinct_labels(
        map(plain, natural_order(sorted(seen, key=repr)) if declared is None else declared)
    )
    require_within(len(names), MAX_FITTED_LABELS, "labels for a Plackett-Luce fit")
    index = {label: i for i, label in enumerate(names)}
    if strangers := sorted(seen - index.keys(), key=repr):
        raise InvalidInputError(f"{plain(strangers[0])!r} is not among the labels")

    sizes = (len(names) if unranked == "last" else len(order) for order, _, _ in ballots)
    work = sum(size**2 for size in sizes)
    require_within(work, MAX_FITTED_PAIRS, "distinct rankings times their labels squared")
    shapes: dict[tuple[int, int], list[tuple[list[int], float]]] = defaultdict(list)
    for order, turns, count in ballots:
        row = [index[label] for label in order]
        if unranked == "last" and len(row) < len(names):
            if turns < len(row):
                raise _tie_above_others(order[turns:])
            row += sorted(set(range(len(names))) - set(row))
        if min(turns, len(row) - 1) > 0:
            shapes[len(row), min(turns, len(row) - 1)].append((row, count))
    found = [
        Choices(np.array([row for row, _ in rows]), turns, np.array([n for _, n in rows], float))
        for (_, turns), rows in shapes.items()
    ]
    if tops:
        rotations = np.add.outer([index[top] for top in tops], np.arange(len(names))) % len(names)
        found.append(Choices(rotations, 1, np.array(list(tops.values()), float)))
    wins = np.zeros((len(names), len(names)))
    winners = np.repeat([index[x] for x in beaten], list(map(len, beaten.values()))).astype(int)
    losers = np.fromiter(map(index.__getitem__, chain(*beaten.values())), int)
    wins[winners, losers] = np.fromiter(chain(*(n.values() for n in beaten.values())), float)
    if wins.trace():
        raise InvalidInputError(f"{names[wins.diagonal().argmax()]!r} has a duel with itself")
    return names, found, wins


def _orders(rankings: Counted[Ranking[T]]) -> Iterator[_Turns]:
    for ranking, count in counted(rankings, "rankings").items():
        require_ranking(ranking, "each of the rankings")
        yield ranking.order, len(ranking), count


def _ballots(profile: Profile) -> Iterator[_Turns]:
    """A tie in last place says that the choosing stopped there. No other has a probability."""
    for ballot in profile.ballots:
        tiers = [[profile.labels[i] for i in tier] for tier in ballot.tiers]
        if tie := next((tier for tier in tiers[:-1] if len(tier) > 1), None):
            raise _tie_above_others(tie)
        if ballot.voters:
            yield tuple(chain(*tiers)), sum(len(tier) == 1 for tier in tiers), ballot.voters


def _tie_above_others(tie: Sequence[object]) -> InvalidInputError:
    return InvalidInputError(
        f"a ballot ties {tie[0]!r} with {tie[1]!r} above other labels, "
        "and Plackett-Luce gives no probability to such a tie"
    )


def _duels(duels: Counted[tuple[T, T]]) -> Mapping[T, Mapping[T, float]]:
    """For each winner, how often it beat each loser."""
    counts = counted(duels, "duels") if isinstance(duels, Mapping) else None
    listed = duels.tolist() if isinstance(duels, np.ndarray) else _listed(duels, "duels")
    beaten: dict[T, list[T]] = defaultdict(list)  # which is quicker than to hash each pair
    try:
        for duel in listed if counts is None else counts:
            match duel:
                case (winner, loser):
                    beaten[winner].append(loser)
                case _:
                    raise InvalidInputError(f"a duel is two labels (winner, loser), not {duel!r}")
        if counts is None:
            return {winner: Counter(losers) for winner, losers in beaten.items()}
    except TypeError as error:
        raise InvalidInputError(f"duels: {error}") from None
    return {winner: {x: counts[winner, x] for x in losers} for winner, losers in beaten.items()}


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
