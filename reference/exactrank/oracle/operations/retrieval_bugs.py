"""The known bugs of the retrieval measures, as formulas in floats."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from typing import NamedTuple, cast

import exactrank
from exactrank import InvalidInputError
from exactrank.checks import PositionTies
from exactrank.oracle.kinds.answer import BASE, OPTIMISTIC, KnownBug, Question
from exactrank.oracle.kinds.numeric import Narrowing, gives, overflows
from exactrank.oracle.kinds.scores import (
    DEPTH,
    GAIN,
    RELEVANCE,
    RETRIEVED,
    SCORES,
    TIES,
    distinct,
)
from exactrank.oracle.operations.retrieved import depth_of


class _Query(NamedTuple):
    """The grades of what is `listed`, best first; those of the relevant labels; and the cutoff."""

    listed: list[int]
    relevant: list[int]
    k: int
    exponential: bool

    @property
    def found(self) -> list[int]:
        """The positions up to k that are relevant."""
        return [position for position, r in enumerate(self.listed[: self.k], start=1) if r]

    @property
    def precisions(self) -> float:
        return sum(i / position for i, position in enumerate(self.found, start=1))

    def gain(self, grade: int) -> float:
        return 2.0**grade - 1 if self.exponential else grade

    def dcg(self, grades: Sequence[int], log: Callable[[int], float] | None = None) -> float:
        log = log or (lambda position: math.log2(position + 1))
        return sum(self.gain(r) / log(i) for i, r in enumerate(grades[: self.k], start=1))

    def over(self, ideal: Sequence[int]) -> float:
        """NDCG, with this for the best order."""
        return self.dcg(self.listed) / (self.dcg(ideal) or 1)


def _bug(name: str, meaning: str, formula: Callable[[_Query], float]) -> KnownBug:
    """The bug of giving the formula. Its tie rule may be any, so ties are no evidence."""

    def answer(right: Fraction, question: Question) -> float:
        x, grades = question.input, question.input[RELEVANCE]
        if RETRIEVED in x:
            order, k = x[RETRIEVED], depth_of(x)
        else:
            order, k = exactrank.sort_scores(x[SCORES]).first().order, x[DEPTH]
            if distinct(x[SCORES]) < x.m:
                raise InvalidInputError("the scores have a tie")
        relevant = sorted(filter(None, grades), reverse=True)
        exponential = GAIN in x and x[GAIN] == "exponential"
        return formula(_Query([grades[a] for a in order], relevant, k, exponential))

    return gives(name, meaning, answer)


def _optimistic(formula: Callable[[_Query, list[tuple[int, int]]], float]) -> KnownBug:
    """The formula gets the position and grade of each relevant label, if a tie takes its first."""

    def answer(right: Fraction, question: Question) -> float:
        x = question.input
        if SCORES not in x:
            raise InvalidInputError("a list has no ties")
        positions = map(int, exactrank.score_positions(x[SCORES], ties="min"))
        k, grades = (DEPTH(x.m) | x)[DEPTH], x[RELEVANCE]
        found = [(p, r) for p, r in zip(positions, grades, strict=True) if r and p <= k]
        exponential = GAIN in x and x[GAIN] == "exponential"
        return formula(
            _Query([], sorted(filter(None, grades), reverse=True), k, exponential), found
        )

    return gives(OPTIMISTIC, TIES.effects["best"], answer)


def _dcg_at(q: _Query, found: list[tuple[int, int]]) -> float:
    return sum(q.gain(r) / math.log2(position + 1) for position, r in found)


_DIVISOR, _IDEAL, _DISCOUNT, _SUM = "wrong divisor", "wrong ideal", "wrong discount", "wrong sum"
_LENGTH = "it divides by the length of the list"
_DISCOUNTS: dict[str, Callable[[int], float]] = {
    "it is off by one: log2(position + 2), not + 1": lambda i: math.log2(i + 2),
    "it is off by one: log2(position), so the first two are alike": lambda i: math.log2(max(2, i)),
    "it is the position, not its logarithm": float,
    "the logarithm is natural, not to base 2": lambda i: math.log(i + 1),
}


def _discount_bugs(normalised: bool) -> Iterator[KnownBug]:
    def formula(log: Callable[[int], float], in_ideal: bool, q: _Query) -> float:
        ideal = q.dcg(q.relevant, log if in_ideal else None) if normalised else 1
        return q.dcg(q.listed, log) / ideal

    for (meaning, log), in_ideal in product(_DISCOUNTS.items(), (True, False)[: 1 + normalised]):
        where = "" if in_ideal else ", but right in the ideal"
        yield _bug(_DISCOUNT, meaning + where, partial(formula, log, in_ideal))
    yield KnownBug(
        "grades lost",
        "every relevant label gains 1",
        lambda x: x | RELEVANCE(tuple(min(1, r) for r in x[RELEVANCE])),
        options=(("max_grade", 1),),
    )


# fmt: off
BUGS: dict[str, list[KnownBug]] = {
    "hit": [_bug(_SUM, "it counts the relevant labels among the first k", lambda q: len(q.found))],
    "precision": [
        _bug(_DIVISOR, f"{_LENGTH} where that is less than k",
             lambda q: len(q.found) / min(q.k, len(q.listed))),
        _bug(_DIVISOR, f"{_LENGTH}, not by k", lambda q: len(q.found) / len(q.listed)),
        _bug(_DIVISOR, "it divides by the relevant labels where they are fewer than k",
             lambda q: len(q.found) / min(q.k, len(q.relevant))),
        _bug(_SUM, "it adds up the grades", lambda q: sum(q.listed[: q.k]) / q.k),
        _optimistic(lambda q, found: len(found) / q.k),
    ],
    "recall": [
        _bug(_DIVISOR, "it divides by at most k",
             lambda q: len(q.found) / min(q.k, len(q.relevant))),
        _bug(_DIVISOR, "it divides by the relevant ids in the list, not by all",
             lambda q: len(q.found) / sum(map(bool, q.listed))),
        _bug(_DIVISOR, "it divides by the sum of the grades",
             lambda q: len(q.found) / sum(q.relevant)),
        _bug(_SUM, "it adds up the grades", lambda q: sum(q.listed[: q.k]) / sum(q.relevant)),
        _optimistic(lambda q, found: len(found) / len(q.relevant)),
    ],
    "reciprocal_rank": [
        _bug(_SUM, "it adds 1/position for every relevant label, not just the first",
             lambda q: sum(1 / p for p in q.found)),
        _bug(_SUM, "it is the mean of 1/position over the relevant labels that are found",
             lambda q: sum(1 / p for p in q.found) / max(1, len(q.found))),
        _bug(_SUM, "it is the mean of 1/position over all the relevant labels",
             lambda q: sum(1 / p for p in q.found) / len(q.relevant)),
        _bug(_SUM, "it takes the last relevant label, not the first",
             lambda q: 1 / max(q.found, default=math.inf)),
        _bug(BASE, "the position is counted one too high",
             lambda q: 1 / (1 + min(q.found, default=math.inf))),
    ],
    "average_precision": [
        _bug(_DIVISOR, "it divides by k", lambda q: q.precisions / q.k),
        _bug(_DIVISOR, _LENGTH, lambda q: q.precisions / min(q.k, len(q.listed))),
        _bug(_DIVISOR, "it divides by the relevant ids in the whole list",
             lambda q: q.precisions / sum(map(bool, q.listed))),
        _bug(_DIVISOR, "it divides by at most the length of the list",
             lambda q: q.precisions / min(q.k, len(q.listed), len(q.relevant))),
        _bug(_SUM, "it adds 1/position, not the precision there",
             lambda q: sum(1 / p for p in q.found) / len(q.relevant)),
    ],
    "dcg": [*_discount_bugs(normalised=False), _optimistic(_dcg_at)],
    "ndcg": [
        _bug(_IDEAL, "it is made from the first k alone, not from all the relevant labels",
             lambda q: q.over(sorted(q.listed[: q.k], reverse=True))),
        _bug(_IDEAL, "it is made from the retrieved ids, not from all the relevant ones",
             lambda q: q.over(sorted(q.listed, reverse=True))),
        _bug(_IDEAL, "it is cut at the length of the list, not at k",
             lambda q: q.over(q.relevant[: len(q.listed)])),
        _bug(_IDEAL, "it is not cut at k",
             lambda q: q.dcg(q.listed) / q._replace(k=len(q.relevant)).dcg(q.relevant)),
        _bug(_IDEAL, "it has k relevant labels, however many there are",
             lambda q: q.over(q.relevant[:1] * q.k)),
        _bug(_IDEAL, "it has the other gain",
             lambda q: q.dcg(q.listed) / q._replace(exponential=not q.exponential).dcg(q.relevant)),
        *_discount_bugs(normalised=True),
        _optimistic(lambda q, found: _dcg_at(q, found) / q.dcg(q.relevant)),
    ],
    "coverage": [
        gives(BASE, "the position counts from 0", lambda right, q: right - 1),
        _optimistic(lambda q, found: max(found)[0]),
    ],
}
# fmt: on


def pair_bugs(as_auc: bool) -> Iterator[KnownBug]:
    """The bugs of the AUC, or of 1 less it, by the sum of the relevant labels' rising ranks."""

    def by_ranks(ties: PositionTies, right: Fraction, q: Question) -> Fraction:
        ranks = exactrank.score_positions([-x for x in q.input[SCORES]], ties=ties)
        own = [rank for rank, r in zip(ranks, q.input[RELEVANCE], strict=True) if r]
        auc = (sum(own) - math.comb(len(own) + 1, 2)) / Fraction(len(own) * (q.m - len(own)))
        return auc if as_auc else 1 - auc

    def narrowed(
        parts: str, flip: bool, narrow: Narrowing, right: Fraction, q: Question
    ) -> Fraction:
        def maybe(part: str, value: Fraction | int) -> Fraction | int:
            return narrow(int(value)) + value % 1 if part in parts else value

        others = q.input[RELEVANCE].count(0)
        n = q.m - others if flip != as_auc else others  # the side whose ranks are added
        pairs, least = others * (q.m - others), n * (n + 1)
        ranks = maybe("ranks", (1 - right if flip else right) * pairs + least // 2)
        count = maybe("count", ranks - Fraction(maybe("least", least), 2))
        share = Fraction(count, maybe("pairs", pairs))
        return 1 - share if flip else share

    for ties, place in (("min", "least"), ("max", "greatest"), ("dense", "dense")):
        meaning = f"tied scores get their {place} rank, so a tied pair does not count as a half"
        yield gives("ties missed", meaning, partial(by_ranks, cast(PositionTies, ties)))
    parts = ("pairs", "count", "ranks", "least", "pairs count", "pairs least", "pairs least ranks")
    yield from overflows(*(partial(narrowed, *some) for some in product(parts, (False, True))))
