"""Rankings as input: one, or a distribution over them with the name of a loss."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations, pairwise
from typing import TypeAlias

from exactrank import Distribution, InvalidInputError, Ranking, marginals
from exactrank.losses import RANKING_LOSSES
from exactrank.oracle import json_values as js
from exactrank.oracle.kinds.bugs import PERMUTATIONS, KnownBug, Permute
from exactrank.oracle.kinds.calling import Argument, CallingConvention, Notation
from exactrank.oracle.kinds.field import (
    EACH_ENTRY_UP_TO,
    Choice,
    Coverage,
    Field,
    Input,
    Renaming,
    renamed,
    rounded,
    shorter,
    with_entry,
)

Outcomes: TypeAlias = tuple[tuple[Ranking[int], Fraction], ...]
"""Rankings with their probabilities. Unlike a `Distribution`, these can repeat a ranking."""

ORDER = js.Definition(
    "order",
    {"description": "The labels 0..m-1, best first.", **js.array_of(js.LABEL), "uniqueItems": True},
)
_POSITIONS = js.array_of(js.FROM_ONE) | {"uniqueItems": True}


class RankingField(Field[Ranking[int]]):
    """`{"order": [...]}`, best first, or `{"positions": [...]}`, from 1."""

    schema = js.Definition(
        "ranking",
        {
            "type": "object",
            "anyOf": [{"required": ["order"]}, {"required": ["positions"]}],
            "properties": {"order": ORDER, "positions": _POSITIONS},
        },
    )

    def from_json(self, value: object) -> Ranking[int]:
        return _read_ranking(value, self.what)

    def to_json(self, value: Ranking[int], notation: Notation) -> js.JsonObject:
        return {"order": notation.labels(value.order)}

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        return calling.whole(calling.ranking(given[self].order))

    def size(self, value: Ranking[int]) -> int:
        return len(value)

    def restricted(self, value: Ranking[int], kept: Renaming, given: Input) -> Ranking[int]:
        return Ranking.from_order(renamed(value.order, kept))

    def shrink(self, value: Ranking[int], m: int) -> Iterator[Ranking[int]]:
        order = value.order
        yield Ranking.from_order(sorted(order))
        for i in range(m - 1 if m <= EACH_ENTRY_UP_TO else 0):
            yield Ranking.from_order([*order[:i], order[i + 1], order[i], *order[i + 2 :]])

    def sorted_labels(self, value: Ranking[int]) -> Sequence[int]:
        return value.order

    def coverage(self, values: Sequence[Ranking[int]]) -> Coverage:
        return Coverage(lacked="ties (a ranking has none)")

    def known_bugs(self) -> Iterator[KnownBug]:
        def misread(permute: Permute, given: Input) -> Input:
            return self(Ranking.from_order(permute(given[self].order)))

        for name, how, permute in PERMUTATIONS:
            yield KnownBug(name, how, partial(misread, permute), place=self.name)


def _read_ranking(value: object, what: str) -> Ranking[int]:
    if not isinstance(value, dict) or not ("order" in value or "positions" in value):
        raise js.refusal(what, 'an object such as {"order": [1, 0, 2]}', value)
    if "order" not in value:
        return Ranking.from_positions(js.read_labels(value["positions"], what))
    order = js.read_labels(value["order"], what)
    for label in (min(order), max(order)) if order else ():
        if not 0 <= label < len(order):
            raise InvalidInputError(f"label {label} of {what} is outside 0..{len(order) - 1}")
    ranking = Ranking.from_order(order)
    if "positions" in value and _read_ranking({"positions": value["positions"]}, what) != ranking:
        raise InvalidInputError(f"the order and the positions of {what} disagree")
    return ranking


PREDICTED, TRUE = RankingField("predicted"), RankingField("true")


class DistributionField(Field[Outcomes]):
    """A list of `{"order": [...], "probability": "1/2"}`, not yet checked to sum to 1."""

    schema = js.Definition(
        "distribution",
        js.array_of({**TRUE.schema, **js.object_of({"probability": js.NUMBER}, "probability")}),
    )
    other_forms = ("relation",)

    def from_json(self, value: object) -> Outcomes:
        if not (entries := js.read_objects(value, self.what, "probability")):
            raise InvalidInputError(f"{self.what} is empty, so its probabilities do not sum to 1")
        rankings = [_read_ranking(entry, f"an order of {self.what}") for entry in entries]
        shares = js.read_numbers((entry["probability"] for entry in entries), "a probability")
        return tuple(zip(rankings, shares, strict=True))

    def to_json(self, value: Outcomes, notation: Notation) -> object:
        return [TRUE.to_json(y, notation) | {"probability": notation.number(p)} for y, p in value]

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        if name == "rankings":
            return calling.whole([calling.ranking(y.order) for y, _ in given[self]])
        if name == "probabilities":
            return calling.real(calling.numbers(p for _, p in given[self]))
        relation = marginals(Distribution(given[self]))
        return calling.real(list(map(calling.numbers, relation.matrix)))

    def batch_key(self, given: Input, calling: CallingConvention) -> Hashable:
        return len(given[self])

    def size(self, value: Outcomes) -> int:
        return len(value[0][0])

    def restricted(self, value: Outcomes, kept: Renaming, given: Input) -> Outcomes:
        return tuple((TRUE.restricted(y, kept, given), p) for y, p in value)

    def shrink(self, value: Outcomes, m: int) -> Iterator[Outcomes]:
        rankings, shares = [y for y, _ in value], tuple(p for _, p in value)
        yield from (((y, Fraction(1)),) for y in rankings[:EACH_ENTRY_UP_TO])
        yield tuple((y, p) for y, p in Distribution(value).items() if p)  # repeats merged
        for (heir, _), *rest in shorter(value):
            yield ((heir, 1 - sum((p for _, p in rest), Fraction(0))), *rest)
        for parts in (2, 4, 8, 16) if len(value) <= 3 else (4, 8) if len(value) <= 8 else ():
            for cuts in combinations(range(1, parts), len(value) - 1):
                yield outcomes_between(rankings, cuts, parts)
        for coarse in rounded(shares[1:], each=False):
            yield tuple(zip(rankings, (1 - sum(coarse, Fraction(0)), *coarse), strict=True))
        for i, (y, p) in enumerate(value if len(value) <= EACH_ENTRY_UP_TO else ()):
            yield from (with_entry(value, i, (other, p)) for other in TRUE.shrink(y, m))

    def coverage(self, values: Sequence[Outcomes]) -> Coverage:
        most = max(map(len, values))
        return Coverage(f"distributions over up to {most:,} rankings", "longer distributions")

    def known_bugs(self) -> Iterator[KnownBug]:
        def misread(permute: Permute, given: Input) -> Input:
            return self(tuple((Ranking.from_order(permute(y.order)), p) for y, p in given[self]))

        for name, how, permute in PERMUTATIONS:
            yield KnownBug(name, how, partial(misread, permute), place=self.name)


def outcomes_between(rankings: Iterable[Ranking[int]], cuts: Iterable[int], whole: int) -> Outcomes:
    """The rankings, with the shares into which the cuts divide the whole."""
    shares = (Fraction(b - a, whole) for a, b in pairwise([0, *sorted(cuts), whole]))
    return tuple(zip(rankings, shares, strict=True))


DISTRIBUTION = DistributionField("distribution", "rankings", "probabilities")
LOSS = Choice("loss", dict.fromkeys(RANKING_LOSSES, ""), is_usual=False)
