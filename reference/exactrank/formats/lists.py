"""Ballots and duels from Python's lists."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from numbers import Integral
from typing import TypeAlias

from exactrank.ballots import Profile
from exactrank.errors import InvalidInputError, shown
from exactrank.formats.counting import alternatives, named_profile, once_each, with_usual_names
from exactrank.formats.duels import duel_order, winner_reader
from exactrank.formats.names import Names, composed, repeated
from exactrank.formats.offers import require_choice, tried
from exactrank.formats.orders import Chain, parse_ballot
from exactrank.formats.reading import Source, quoted
from exactrank.ranking import Ranking
from exactrank.scalar import whole

Name: TypeAlias = str | int
Order: TypeAlias = str | Ranking[str] | Ranking[int] | Iterable[Name | Iterable[Name]]


def parse_ballots(
    orders: Iterable[Order],
    *,
    voters: Iterable[int] | None = None,
    labels: Iterable[Name] | None = None,
    names: Names | None = None,
) -> Profile:
    """A profile from orders: each a text such as `a>b=c`, a `Ranking`, or names from best to worst.

    A collection among the names is a tie. `voters` has a count for each order. The alternatives
    are those that occur, sorted, unless `labels` gives them. An `int` stands for its digits.
    `names` says whether `ada` is `Ada`, as for `read_ballots`; `labels` are taken exactly.

    >>> parse_ballots([["b", {"a", "c"}], "a>b"], voters=[3, 1]).ballots[0]
    Ballot(tiers=((1,), (0, 2)), voters=3)
    """
    source = Source("the ballots", [], format="list", unit="ballot")
    rows = _rows(orders, source)
    counts = [1] * len(rows) if voters is None else list(voters)
    if len(counts) != len(rows):
        raise source.error(f"there are {len(rows):,} orders, but {len(counts):,} counts of voters")
    tally: Counter[Chain] = Counter()
    for number, (order, count) in enumerate(zip(rows, counts, strict=True), start=1):
        with source.at(number):
            if whole(count, "a count of voters") < 0:
                raise InvalidInputError("a count of voters cannot be negative")
            tally[once_each(_chain(order), keep_first=False, offers=())] += int(count)
    if labels is None:
        return _profile(source, tally, "ballots", names)
    given = tuple(map(_name, labels))
    if twice := repeated(given):
        raise source.error(f"the labels hold {quoted(twice)} twice")
    if unknown := alternatives(source, tally) - set(given):
        raise source.error(f"{quoted(min(unknown))} is not one of the labels")
    return named_profile(source, tally, source.read_as("ballots"), given)


def parse_duels(duels: Iterable[Sequence[Name]], *, names: Names | None = None) -> Profile:
    """A profile from pairs (winner, loser), or triples (a, b, winner) whose winner may be `"tie"`.

    `names` says whether `ada` is `Ada`, as for `read_ballots`.

    >>> [ballot.tiers for ballot in parse_duels([("b", "a"), ("a", "c", "tie")]).ballots]
    [((1,), (0,)), ((0, 2),)]
    """
    source = Source("the duels", [], format="list", unit="duel")
    tally: Counter[Chain] = Counter()
    outcome_of = winner_reader(())
    for number, duel in enumerate(_rows(duels, source), start=1):
        with source.at(number):
            row = [] if isinstance(duel, str) else list(map(_name, _in_order(duel)))
            if len(row) not in (2, 3):
                raise InvalidInputError("a duel is (winner, loser) or (a, b, winner)")
            if (outcome := outcome_of(row) if row[2:] else 0) is None:
                raise InvalidInputError(f"the winner {quoted(row[2])} is not a contestant or 'tie'")
            tally[duel_order(row[0], row[1], outcome)] += 1
    return _profile(source, tally, "duels", names)


def _profile(source: Source, tally: Counter[Chain], layout: str, names: Names | None) -> Profile:
    def read(names: Names | None) -> Profile:
        return named_profile(source, with_usual_names(source, tally, names), source.read_as(layout))

    require_choice("names", names, Names)
    return tried(read, {"names": names})


def _rows(rows: object, source: Source) -> list[object]:
    if hasattr(rows, "columns"):
        raise source.error("a data frame goes to read_ballots, which reads its header")
    if isinstance(rows, str | Mapping) or not isinstance(rows, Iterable):
        raise source.error(f"they must be a list, not a {type(rows).__name__}")
    return list(rows)


def _in_order(items: object) -> Iterable[object]:
    if isinstance(items, Set | Mapping | bytes) or not isinstance(items, Iterable):
        raise InvalidInputError(f"a {type(items).__name__} has no order of names; give a list")
    return items


def _chain(order: object) -> Chain:
    if isinstance(order, str):
        return parse_ballot(order)
    places = order.order if isinstance(order, Ranking) else _in_order(order)
    tiers = (
        x if isinstance(x, Iterable) and not isinstance(x, str | bytes) else [x] for x in places
    )
    return tuple(filter(None, (tuple(sorted(map(_name, tier))) for tier in tiers)))


def _name(name: object) -> str:
    if isinstance(name, str) and name:
        return composed(str(name))
    if isinstance(name, Integral) and not isinstance(name, bool):
        return composed(shown(int(name)))
    raise InvalidInputError(f"an alternative is a name or an int, not {quoted(shown(name, repr))}")
