"""Counted ballots as input, and the winners of an election as an answer."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence, Set
from fractions import Fraction
from itertools import accumulate, chain
from typing import TypeAlias

from exactrank import Ballot, InvalidInputError
from exactrank.ballots import Tiers, Unranked
from exactrank.errors import require_within
from exactrank.oracle import json_values as js
from exactrank.oracle.kinds.answer import Answer, Question, Solution, Tolerance
from exactrank.oracle.kinds.bugs import Cause, KnownBug, undone_by, worst_first
from exactrank.oracle.kinds.calling import (
    Argument,
    CallingConvention,
    Notation,
    real_number,
    to_builtins,
)
from exactrank.oracle.kinds.field import (
    EACH_ENTRY_UP_TO,
    Choice,
    Coverage,
    Field,
    Input,
    Labels,
    Renaming,
    numbers,
    renamed,
    shorter,
    with_entry,
)
from exactrank.oracle.kinds.numeric import Result

Ballots: TypeAlias = tuple[Ballot, ...]

FEW_VOTERS = 8
"""The most voters of one ballot, where a function takes a ballot for each voter."""
NOBODY = -1
"""Stands for the winner in an answer that names none."""


class SizeField(Field[int]):
    """The number of labels."""

    schema = js.FROM_ONE
    shared = optional = True

    def from_json(self, value: object) -> int:
        if (m := js.read_whole(value, self.what)) < 1:
            raise js.refusal(self.what, "1 or more", value)
        require_within(m, js.MAX_RELATION_LABELS, self.what)
        return m

    def size(self, value: int) -> int:
        return value

    def restricted(self, value: int, kept: Renaming, given: Input) -> int:
        return len(kept)


_BALLOT: js.JsonObject = {
    "tiers": {"type": "array", "items": js.array_of(js.LABEL)},
    "voters": js.NUMBER,
}


class BallotsField(Field[Ballots]):
    """A list of `{"tiers": [[2], [0, 1]], "voters": "3"}`.

    A function may ask for each ballot as a dict from label to tier (`places`), as a list without
    ties (`orders`), or as a whole ranking (`rankings`).
    """

    schema = js.Definition("ballots", js.array_of(js.object_of(_BALLOT, *_BALLOT)))
    other_forms = ("places", "orders", "rankings")

    def from_json(self, value: object) -> Ballots:
        entries, cast = js.read_objects(value, self.what, "tiers", "voters"), []
        for entry in entries:
            tiers = js.read_list(entry["tiers"], '"tiers"')
            cast.append(tuple(tuple(js.read_labels(tier, "a tier")) for tier in tiers))
            if not all(tiers):
                raise InvalidInputError("a tier of a ballot is empty")
        return tuple(map(Ballot, cast, js.read_wholes([x["voters"] for x in entries], '"voters"')))

    def to_json(self, value: Ballots, notation: Notation) -> object:
        labels, number = notation.labels, notation.number
        return [
            {"tiers": list(map(labels, ballot.tiers)), "voters": number(Fraction(ballot.voters))}
            for ballot in value
        ]

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        if name == "voters":
            return Argument([ballot.voters for ballot in given[self]], "int64")
        counted = calling.takes("voters")
        cast = [b.tiers for b in given[self] for _ in range(1 if counted else b.voters)]
        if name == "rankings":
            return calling.whole([calling.ranking(list(chain(*tiers))) for tiers in cast])
        if name == "orders":
            return Argument([calling.labels(chain(*tiers)) for tiers in cast], None)
        named = [list(map(calling.labels, tiers)) for tiers in cast]
        if name == "places":
            places = [{a: i for i, tier in enumerate(t, 1) for a in tier} for t in named]
            return Argument(places, None)
        return Argument(named, None)

    def adapted(self, given: Input, calling: CallingConvention) -> Ballots:
        most = calling.max_voters or math.inf
        few = voters_of(given[self]) > most or not calling.takes("voters")
        counts = [1 + (b.voters - 1) % FEW_VOTERS if few else b.voters for b in given[self]]
        kept = sum(so_far <= most for so_far in accumulate(counts))
        cast = [ballot.tiers for ballot in given[self][:kept]]
        if calling.takes("orders", "rankings") or calling.untied:
            rest = range(given.m) if calling.takes("rankings") else ()
            cast = [strict(dict.fromkeys(chain(*tiers, rest))) for tiers in cast]
        if cast and not calling.takes("m", "labels"):  # it knows only the labels on the ballots
            cast[-1] += strict(sorted(set(range(given.m)).difference(*chain(*cast))))
        return tuple(map(Ballot, cast, counts))

    def batch_key(self, given: Input, calling: CallingConvention) -> Hashable:
        return len(given[self]) if calling.takes("voters") else voters_of(given[self])

    def restricted(self, value: Ballots, kept: Renaming, given: Input) -> Ballots:
        return _changed(value, lambda b: filter(None, (renamed(tier, kept) for tier in b.tiers)))

    def shrink(self, value: Ballots, m: int) -> Iterator[Ballots]:
        yield from shorter(value)
        yield _counted_once(value)
        for i, ballot in enumerate(value if len(value) <= EACH_ENTRY_UP_TO else ()):
            voters, tiers = ballot.voters, ballot.tiers
            for fewer in (1, 2, 3, 1 << voters.bit_length() - 1):
                if fewer < voters:
                    yield with_entry(value, i, Ballot(tiers, fewer))
            for simpler in (strict(chain(*tiers)), tiers[:-1] or tiers):
                yield with_entry(value, i, Ballot(simpler, voters))

    def coverage(self, values: Sequence[Ballots]) -> Coverage:
        voters, ballots = max(map(voters_of, values)), max(map(len, values))
        had = f"up to {voters:,} voters, on up to {ballots:,} ballots"
        if tied := sum(any(map(is_tied, each)) for each in values):
            return Coverage(f"{had}; tied ballots in {tied:,} cases", "more voters or ballots")
        return Coverage(had, "more voters or ballots; tied ballots")

    def traits(self, given: Input) -> Iterator[str]:
        if any(map(is_tied, given[self])):
            yield "a tie on a ballot"
        if any(_is_short(ballot, given.m) for ballot in given[self]):
            yield "a short ballot"
        if any(ballot.voters > 1 for ballot in given[self]):
            yield "a ballot with several voters"
        if voters_of(given[self]) >= 2**31:
            yield "2^31 voters or more, where 32 bits overflow"

    def known_bugs(self) -> Iterator[KnownBug]:
        def tie_bug(meaning: str, change: Callable[[Ballot], Iterable[Labels]]) -> KnownBug:
            return KnownBug("tied ballots", meaning, lambda x: self(_changed(x[self], change)))

        def without_short(x: Input) -> Input:
            return self(tuple(ballot for ballot in x[self] if not _is_short(ballot, x.m)))

        def last_of_each(x: Input) -> Input:
            return self(tuple({ballot.tiers: ballot for ballot in x[self]}.values()))

        yield worst_first(self, lambda ballots: _changed(ballots, lambda b: b.tiers[::-1]))
        once = "each ballot counts once, whatever its voters"
        yield KnownBug("voters lost", once, lambda x: self(_counted_once(x[self])))
        as_listed = "tied labels are ranked in the order in which they are listed"
        yield tie_bug(as_listed, lambda b: strict(chain(*b.tiers)))
        yield tie_bug(
            "a tier of tied labels is skipped", lambda b: (t for t in b.tiers if not t[1:])
        )
        yield tie_bug("only the first label of a tier is read", lambda b: (t[:1] for t in b.tiers))
        yield tie_bug("they are dropped", lambda b: () if is_tied(b) else b.tiers)
        yield KnownBug("short ballots", "they are dropped", without_short)
        yield KnownBug("voters lost", "a repeated ballot overwrites the earlier one", last_of_each)


def strict(order: Iterable[int]) -> Tiers:
    """The tiers of an order without ties."""
    return tuple((label,) for label in order)


def is_tied(ballot: Ballot) -> bool:
    return any(len(tier) > 1 for tier in ballot.tiers)


def _is_short(ballot: Ballot, m: int) -> bool:
    return sum(map(len, ballot.tiers)) < m


def voters_of(ballots: Ballots) -> int:
    """How many voters there are in all."""
    return sum(ballot.voters for ballot in ballots)


def _counted_once(ballots: Ballots) -> Ballots:
    return tuple(Ballot(ballot.tiers, 1) for ballot in ballots)


def _changed(ballots: Ballots, change: Callable[[Ballot], Iterable[Labels]]) -> Ballots:
    """The ballots with other tiers, less those that are left with none."""
    return tuple(Ballot(tiers, b.voters) for b in ballots if (tiers := tuple(change(b))))


M, BALLOTS = SizeField("m"), BallotsField("ballots", "ballots", "voters")
UNRANKED = Choice[Unranked](
    "unranked",
    {
        "unknown": "a ballot says nothing about a label that it leaves out",
        "last": "a label that a ballot leaves out loses to all that it names",
    },
)


class Winners(Result):
    """The labels that tie for first place, as a solution's numbers. An answer is one, or all."""

    schema = js.Definition("winners", {"anyOf": [js.LABEL, js.array_of(js.LABEL)]})

    def to_json(self, solution: Solution, limit: int) -> object:
        return list(map(int, solution.numbers))

    def describe(self, solution: Solution, calling: CallingConvention) -> str:
        labels = calling.labels(map(int, solution.numbers))
        return f"{labels}, or one of them" if len(labels) > 1 else str(labels[0])

    def from_json(self, result: object, base: int, limit: int) -> Answer:
        every = isinstance(result, list)
        labels = [a - base for a in js.read_labels(result if every else [result], "it")]
        return Answer(numbers(*labels), count=len(labels) if every else None)

    def from_python(self, result: object, m: int, calling: CallingConvention) -> Answer:
        listed = list(result) if isinstance(result, list | Set) else [result]
        if not listed or result is None:
            return Answer((Fraction(NOBODY),))
        labels = tuple(real_number(to_builtins(label)) - calling.label(0) for label in listed)
        return Answer(labels, count=len(labels) if isinstance(result, list | Set) else None)

    def judge(self, question: Question, answer: Answer, tolerance: Tolerance) -> str | None:
        named, winners = answer.numbers or (), question.solution.numbers
        for label in set(named).difference(winners):
            return "it names no winner" if label == NOBODY else f"label {label} does not win"
        for label in set(winners).difference(named) if answer.count is not None else ():
            return f"label {label} wins too (to name just one winner, give a label, not a list)"
        return "a winner is listed twice" if len(set(named)) < len(named) else None

    def coverage(self, questions: Sequence[Question]) -> Coverage:
        tied = sum(len(question.solution.numbers) > 1 for question in questions)
        return Coverage(f"{tied:,} cases with tied winners" if tied else "")

    def known_bugs(self) -> Iterator[KnownBug]:
        lost = "each that it lists wins, but so do others"
        yield KnownBug("winners lost", lost, corrected=lambda q, answer: Answer(answer.numbers))
        yield undone_by(Cause.BASE, "the winner is one too high", lambda label: label - 1)
