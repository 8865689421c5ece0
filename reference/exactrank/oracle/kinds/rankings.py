"""Rankings as input: one, or a distribution over them with the name of a loss."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import chain, combinations, pairwise
from typing import NamedTuple, TypeAlias

from exactrank import Distribution, InvalidInputError, Ranking, marginals
from exactrank.losses import RANKING_LOSSES
from exactrank.oracle import json_values as js
from exactrank.oracle.kinds.answer import ANOTHER, INVERSE, REVERSED, KnownBug
from exactrank.oracle.kinds.calling import Argument, CallingConvention, Notation, inverse
from exactrank.oracle.kinds.field import (
    EACH_ENTRY_UP_TO,
    Choice,
    Coverage,
    Field,
    Input,
    Renaming,
    rounded,
    shorter,
)

Permute: TypeAlias = Callable[[Sequence[int]], Sequence[int]]

PERMUTATIONS: tuple[tuple[str, str, Permute], ...] = (
    (INVERSE, "order and positions are swapped in", inverse),
    (REVERSED, "the worst is first in", lambda order: order[::-1]),
)
"""The two ways to misread a ranking. Each is its own inverse."""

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

    def read(self, value: object) -> Ranking[int]:
        return _read_ranking(value, self.what)

    def to_json(self, value: Ranking[int], notation: Notation) -> js.JsonObject:
        base = notation.base
        return {"order": [label + base for label in value.order] if base else list(value.order)}

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        return calling.whole(calling.ranking(given[self]))

    def size(self, value: Ranking[int]) -> int:
        return len(value)

    def restricted(self, value: Ranking[int], kept: Renaming, given: Input) -> Ranking[int]:
        return Ranking.from_order([kept[label] for label in value.order if label in kept])

    def plainer(self, value: Ranking[int], m: int) -> Iterator[Ranking[int]]:
        order = value.order
        yield Ranking.from_order(sorted(order))
        for i in range(m - 1 if m <= EACH_ENTRY_UP_TO else 0):
            yield Ranking.from_order([*order[:i], order[i + 1], order[i], *order[i + 2 :]])

    def coverage(self, values: Sequence[Ranking[int]]) -> Coverage:
        return Coverage(lacked="ties (a ranking has none)")

    def sorted_labels(self, value: Ranking[int]) -> Sequence[int]:
        return value.order

    def known_bugs(self, failed: Sequence[Ranking[int]]) -> Iterator[KnownBug]:
        def misread(permute: Permute, given: Input) -> Input:
            return given | self(Ranking.from_order(permute(given[self].order)))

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


class Outcome(NamedTuple):
    """One entry of a distribution. Unlike a `Distribution`, a list of these can repeat an order."""

    ranking: Ranking[int]
    probability: Fraction


Outcomes: TypeAlias = tuple[Outcome, ...]


class DistributionField(Field[Outcomes]):
    """A list of `{"order": [...], "probability": "1/2"}`, not yet checked to sum to 1."""

    schema = js.Definition(
        "distribution",
        js.array_of({**TRUE.schema, **js.object_of({"probability": js.NUMBER}, "probability")}),
    )

    other_names = ("relation",)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.names = ("rankings", "probabilities")

    def read(self, value: object) -> Outcomes:
        entries, probabilities = js.read_list(value, self.what), []
        if not entries:
            raise InvalidInputError(f"{self.what} is empty, so its probabilities do not sum to 1")
        for entry in entries:
            if not isinstance(entry, dict) or "probability" not in entry:
                wanted = 'an "order" with its "probability"'
                raise js.refusal(f"each entry of {self.what}", wanted, entry)
            probabilities.append(entry["probability"])
        rankings = [_read_ranking(entry, f"an order of {self.what}") for entry in entries]
        return tuple(map(Outcome, rankings, js.read_numbers(probabilities, "a probability")))

    def to_json(self, value: Outcomes, notation: Notation) -> object:
        return [TRUE.to_json(y, notation) | {"probability": notation.number(p)} for y, p in value]

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        if name == "rankings":
            return calling.whole([calling.ranking(y) for y, _ in given[self]])
        if name == "probabilities":
            return calling.real(calling.numbers(p for _, p in given[self]))
        relation = marginals(Distribution(given[self]))
        return calling.real(list(map(calling.numbers, relation.matrix)))

    def coverage(self, values: Sequence[Outcomes]) -> Coverage:
        most = max(map(len, values))
        return Coverage(f"distributions over up to {most:,} rankings", "longer distributions")

    def size(self, value: Outcomes) -> int:
        return len(value[0].ranking)

    def shape(self, given: Input, calling: CallingConvention) -> Hashable:
        return len(given[self])

    def restricted(self, value: Outcomes, kept: Renaming, given: Input) -> Outcomes:
        return tuple(Outcome(TRUE.restricted(y, kept, given), p) for y, p in value)

    def plainer(self, value: Outcomes, m: int) -> Iterator[Outcomes]:
        rankings, ps = [y for y, _ in value], tuple(p for _, p in value)
        few = len(value) <= EACH_ENTRY_UP_TO
        yield from ((Outcome(y, Fraction(1)),) for y in rankings[:EACH_ENTRY_UP_TO])
        yield tuple(Outcome(y, p) for y, p in Distribution(value).items() if p)  # repeats merged
        for (heir, _), *rest in shorter(value):
            yield (Outcome(heir, 1 - sum((p for _, p in rest), Fraction(0))), *rest)
        for parts in (2, 4, 8, 16) if len(value) <= 3 else (4, 8) if len(value) <= 8 else ():
            for cuts in combinations(range(1, parts), len(value) - 1):
                shares = (Fraction(b - a, parts) for a, b in pairwise([0, *cuts, parts]))
                yield tuple(map(Outcome, rankings, shares))
        for coarse in rounded(ps[1:], each=False):
            yield tuple(map(Outcome, rankings, chain([1 - sum(coarse, Fraction(0))], coarse)))
        for i, (y, p) in enumerate(value if few else ()):
            for other in TRUE.plainer(y, m):
                yield (*value[:i], Outcome(other, p), *value[i + 1 :])

    def known_bugs(self, failed: Sequence[Outcomes]) -> Iterator[KnownBug]:
        def misread(permute: Permute, given: Input) -> Input:
            changed = (Outcome(Ranking.from_order(permute(y.order)), p) for y, p in given[self])
            return given | self(tuple(changed))

        for name, how, permute in PERMUTATIONS:
            yield KnownBug(name, how, partial(misread, permute), place=self.name)


class LossField(Choice):
    """The name of a ranking loss."""

    def known_bugs(self, failed: Sequence[str]) -> Iterator[KnownBug]:
        asked = sorted(set(failed))

        def misread(loss: str, given: Input) -> Input:
            return given | self(loss) if given[self] in asked else given

        for loss in self.values:
            meaning = f"{loss} is used in place of {', '.join(asked)}"
            yield KnownBug(ANOTHER, meaning, partial(misread, loss))


DISTRIBUTION, LOSS = DistributionField("distribution"), LossField("loss", RANKING_LOSSES)
