"""Counted ballots as input."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import accumulate, chain
from typing import TypeAlias, get_args

from exactrank import Ballot, InvalidInputError, Ranking
from exactrank.ballots import Tiers, Unranked
from exactrank.errors import require_within
from exactrank.oracle import json_values as js
from exactrank.oracle.kinds.answer import REVERSED, KnownBug
from exactrank.oracle.kinds.calling import Argument, CallingConvention, Notation
from exactrank.oracle.kinds.field import (
    EACH_ENTRY_UP_TO,
    Choice,
    Coverage,
    Field,
    Input,
    Renaming,
    shorter,
)
from exactrank.oracle.kinds.targets import CutoffField

Ballots: TypeAlias = tuple[Ballot, ...]

FEW_VOTERS = 8
"""The most voters of one ballot, where a function takes a ballot for each voter."""


class SizeField(CutoffField):
    """The number of labels."""

    optional = True

    def read(self, value: object) -> int:
        if (m := super().read(value)) < 1:
            raise js.refusal(self.what, "1 or more", value)
        require_within(m, js.MAX_RELATION_LABELS, self.what)
        return m

    def size(self, value: int) -> int:
        return value

    def restricted(self, value: int, kept: Renaming, given: Input) -> int:
        return len(kept)

    def plainer(self, value: int, m: int) -> tuple[()]:
        return ()


class BallotsField(Field[Ballots]):
    """A list of `{"tiers": [[2], [0, 1]], "voters": "3"}`.

    A function may ask for each ballot as a dict from label to tier (`places`), as a list without
    ties (`orders`), or as a whole ranking (`rankings`).
    """

    schema = js.Definition(
        "ballots",
        js.array_of(
            js.object_of(
                {"tiers": {"type": "array", "items": js.array_of(js.LABEL)}, "voters": js.NUMBER},
                "tiers",
                "voters",
            )
        ),
    )
    other_names = ("places", "orders", "rankings")

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.names = (name, "voters")

    def read(self, value: object) -> Ballots:
        ballots, counts = [], []
        for entry in js.read_list(value, self.what):
            if not isinstance(entry, dict) or not entry.keys() >= {"tiers", "voters"}:
                raise js.refusal(f"each entry of {self.what}", '"tiers" with their "voters"', entry)
            tiers = [
                js.read_labels(tier, "a tier") for tier in js.read_list(entry["tiers"], '"tiers"')
            ]
            if not all(tiers):
                raise InvalidInputError("a tier of a ballot is empty")
            ballots.append(tuple(map(tuple, tiers)))
            counts.append(entry["voters"])
        voters = js.read_numbers(counts, '"voters"')
        for number, count in zip(voters, counts, strict=True):
            if number.denominator > 1:
                raise js.refusal('"voters"', "a whole number", count)
        return tuple(map(Ballot, ballots, map(int, voters)))

    def to_json(self, value: Ballots, notation: Notation) -> object:
        return [
            {
                "tiers": [[label + notation.base for label in tier] for tier in ballot.tiers],
                "voters": notation.number(Fraction(ballot.voters)),
            }
            for ballot in value
        ]

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        if name == "voters":
            return Argument([ballot.voters for ballot in given[self]], "int64")
        counted = calling.takes("voters")
        cast = [b.tiers for b in given[self] for _ in range(1 if counted else b.voters)]
        if name == "rankings":
            rankings = (Ranking.from_order(list(chain(*tiers))) for tiers in cast)
            return calling.whole(list(map(calling.ranking, rankings)))
        named = [[list(map(calling.label, tier)) for tier in tiers] for tiers in cast]
        if name == "places":
            return Argument(
                [{a: i for i, tier in enumerate(t, 1) for a in tier} for t in named], None
            )
        return Argument(
            [list(chain(*tiers)) for tiers in named] if name == "orders" else named, None
        )

    def fitted(self, given: Input, calling: CallingConvention) -> Ballots:
        def tiers(ballot: Ballot) -> Tiers:
            if not calling.takes("orders", "rankings") and not calling.untied:
                return ballot.tiers
            rest = range(given.m) if calling.takes("rankings") else ()
            return tuple((label,) for label in dict.fromkeys(chain(*ballot.tiers, rest)))

        most = calling.max_voters
        too_many = most is not None and voters_of(given[self]) > most
        few = too_many or not calling.takes("voters")
        counts = [1 + (b.voters - 1) % FEW_VOTERS if few else b.voters for b in given[self]]
        kept = sum(most is None or so_far <= most for so_far in accumulate(counts))
        cast = list(map(tiers, given[self][:kept]))
        if cast and not calling.takes("m", "labels"):  # it knows only the labels on the ballots
            unseen = set(range(given.m)).difference(*chain(*cast))
            cast[-1] += tuple((label,) for label in sorted(unseen))
        return tuple(map(Ballot, cast, counts))

    def shape(self, given: Input, calling: CallingConvention) -> Hashable:
        return len(given[self]) if calling.takes("voters") else voters_of(given[self])

    def restricted(self, value: Ballots, kept: Renaming, given: Input) -> Ballots:
        def tiers(ballot: Ballot) -> Tiers:
            each = (tuple(kept[label] for label in tier if label in kept) for tier in ballot.tiers)
            return tuple(filter(None, each))

        return tuple(Ballot(left, ballot.voters) for ballot in value if (left := tiers(ballot)))

    def coverage(self, values: Sequence[Ballots]) -> Coverage:
        voters, ballots = max(map(voters_of, values)), max(map(len, values))
        had = f"up to {voters:,} voters, on up to {ballots:,} ballots"
        tied = sum(any(map(_is_tied, each)) for each in values)
        if tied:
            return Coverage(f"{had}; tied ballots in {tied:,} cases", "more voters or ballots")
        return Coverage(had, "more voters or ballots; tied ballots")

    def plainer(self, value: Ballots, m: int) -> Iterator[Ballots]:
        yield from shorter(value)
        yield tuple(Ballot(ballot.tiers, 1) for ballot in value)
        for i, ballot in enumerate(value if len(value) <= EACH_ENTRY_UP_TO else ()):
            voters, tiers = ballot.voters, ballot.tiers
            fewer = [
                Ballot(tiers, n) for n in (1, 2, 3, 1 << voters.bit_length() - 1) if n < voters
            ]
            strict = Ballot(tuple((label,) for label in chain(*tiers)), voters)
            for other in [*fewer, strict, Ballot(tiers[:-1] or tiers, voters)]:
                yield (*value[:i], other, *value[i + 1 :])

    def known_bugs(self, failed: Sequence[Ballots]) -> Iterator[KnownBug]:
        def each(change: Callable[[Ballot, int], Ballot], given: Input) -> Input:
            changed = (change(ballot, given.m) for ballot in given[self])
            return given | self(tuple(b for b in changed if b.tiers and b.voters))

        def last_of_each(given: Input) -> Input:
            return given | self(tuple({ballot.tiers: ballot for ballot in given[self]}.values()))

        backwards = partial(each, lambda b, m: Ballot(b.tiers[::-1], b.voters))
        yield KnownBug(REVERSED, "the worst is first in", backwards, place=self.name)
        for name, meaning, change in _MISCOUNTS:
            yield KnownBug(name, meaning, partial(each, change))
        yield KnownBug("voters lost", "a repeated ballot overwrites the earlier one", last_of_each)

    def traits(self, given: Input) -> Iterator[str]:
        if any(map(_is_tied, given[self])):
            yield "a tie on a ballot"
        if any(_is_short(ballot, given.m) for ballot in given[self]):
            yield "a short ballot"
        if any(ballot.voters > 1 for ballot in given[self]):
            yield "a ballot with several voters"
        if voters_of(given[self]) >= 2**31:
            yield "2^31 voters or more, where 32 bits overflow"


def _is_tied(ballot: Ballot) -> bool:
    return any(len(tier) > 1 for tier in ballot.tiers)


def _is_short(ballot: Ballot, m: int) -> bool:
    return sum(map(len, ballot.tiers)) < m


_MISCOUNTS: tuple[tuple[str, str, Callable[[Ballot, int], Ballot]], ...] = (
    (
        "voters lost",
        "each ballot counts once, whatever its voters",
        lambda b, m: Ballot(b.tiers, 1),
    ),
    (
        "tied ballots",
        "tied labels are ranked in the order in which they are listed",
        lambda b, m: Ballot(tuple((a,) for a in chain(*b.tiers)), b.voters),
    ),
    (
        "tied ballots",
        "a tier of tied labels is skipped",
        lambda b, m: Ballot(tuple(t for t in b.tiers if len(t) == 1), b.voters),
    ),
    (
        "tied ballots",
        "only the first label of a tier is read",
        lambda b, m: Ballot(tuple(t[:1] for t in b.tiers), b.voters),
    ),
    (
        "tied ballots",
        "they are dropped",
        lambda b, m: Ballot(b.tiers, b.voters * (not _is_tied(b))),
    ),
    (
        "short ballots",
        "they are dropped",
        lambda b, m: Ballot(b.tiers, b.voters * (not _is_short(b, m))),
    ),
)


def voters_of(ballots: Ballots) -> int:
    """How many voters there are in all."""
    return sum(ballot.voters for ballot in ballots)


M, BALLOTS = SizeField("m"), BallotsField("ballots")
UNRANKED = Choice(
    "unranked",
    get_args(Unranked),
    usual="unknown",
    effects={
        "unknown": "a ballot says nothing about a label that it leaves out",
        "last": "a label that a ballot leaves out loses to all that it names",
    },
)
