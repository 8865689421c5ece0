"""The known bugs of the retrieval measures, as formulas in floats."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import product
from typing import TypeAlias

import exactrank
from exactrank import InvalidInputError
from exactrank.checks import PositionTies, Ties
from exactrank.oracle.kinds.answer import Cause, KnownBug, Question, computes, gives
from exactrank.oracle.kinds.field import Input
from exactrank.oracle.kinds.numeric import Narrowing, overflows
from exactrank.oracle.kinds.scores import (
    DEPTH,
    GAIN,
    LIST_DEPTH,
    RELEVANCE,
    RETRIEVED,
    SCORES,
    TIES,
    distinct,
    relevant_labels,
)
from exactrank.scalar import Exact

Discount: TypeAlias = Callable[[int], float]


def _log(position: int) -> float:
    return math.log2(position + 1)


def _dcg(hits: Iterable[tuple[int, int]], exponential: bool, discount: Discount = _log) -> float:
    return sum((2.0**grade - 1 if exponential else grade) / discount(p) for p, grade in hits)


def depth_of(x: Input) -> int:
    """How many places count."""
    if RETRIEVED in x:
        return x[LIST_DEPTH] if LIST_DEPTH in x else max(1, len(x[RETRIEVED]))
    return (DEPTH(x.m) | x)[DEPTH]


class _Query:
    """The grades of what is `listed`, best first; those of the `relevant` labels; and `k`.

    `hits` has the position and the grade of each relevant label within k, and `found` the
    positions. If `optimistic`, a tie stands at its first position. Otherwise the code's tie rule
    may be any, so a query with a tie is no evidence.
    """

    def __init__(self, x: Input, optimistic: bool) -> None:
        order = x[RETRIEVED] if RETRIEVED in x else exactrank.sort_scores(x[SCORES]).first().order
        positions: Sequence[int] = range(1, len(order) + 1)
        if optimistic and SCORES in x:
            positions = sorted(map(int, exactrank.score_positions(x[SCORES], ties="min")))
        elif optimistic or (SCORES in x and distinct(x[SCORES]) < x.m):
            raise InvalidInputError("the formula does not apply")
        self.k, self.exponential = depth_of(x), GAIN in x and x[GAIN] == "exponential"
        self.listed = [x[RELEVANCE][label] for label in order]
        self.relevant = sorted(filter(None, x[RELEVANCE]), reverse=True)
        placed = zip(positions, self.listed, strict=True)
        self.hits = [(p, grade) for p, grade in placed if grade and p <= self.k]
        self.found = [position for position, _ in self.hits]
        self.precisions = sum(i / position for i, position in enumerate(self.found, start=1))

    def dcg(self, discount: Discount = _log) -> float:
        return _dcg(self.hits, self.exponential, discount)

    def ideal(self, grades: Sequence[int], discount: Discount = _log) -> float:
        """The DCG of the best order of these grades, or 1 if that is 0."""
        best = sorted(grades, reverse=True)[: self.k]
        return _dcg(enumerate(best, start=1), self.exponential, discount) or 1


def _bug(name: str, meaning: str, formula: Callable[[_Query], float]) -> KnownBug:
    return computes(meaning, lambda x: formula(_Query(x, name == Cause.OPTIMISTIC)), name)


_divisor, _sum = partial(_bug, "wrong divisor"), partial(_bug, "wrong sum")
_ideal, _discount = partial(_bug, "wrong ideal"), partial(_bug, "wrong discount")
_optimistic = partial(_bug, Cause.OPTIMISTIC, TIES.effects["best"])

_LENGTH = "it divides by the length of the list"
_DISCOUNTS: dict[str, Discount] = {
    "it is off by one: log2(position + 2), not + 1": lambda i: math.log2(i + 2),
    "it is off by one: log2(position), so the first two are alike": lambda i: math.log2(max(2, i)),
    "it is the position, not its logarithm": float,
    "the logarithm is natural, not to base 2": lambda i: math.log(i + 1),
}
_GRADES_LOST = KnownBug(
    "grades lost",
    "every relevant label gains 1",
    lambda x: RELEVANCE(tuple(min(1, r) for r in x[RELEVANCE])),
    options=(("max_grade", 1),),
)


def _ndcg_discount_bugs() -> Iterator[KnownBug]:
    def ndcg(own: Discount, in_ideal: Discount, q: _Query) -> float:
        return q.dcg(own) / q.ideal(q.relevant, in_ideal)

    for meaning, discount in _DISCOUNTS.items():
        yield _discount(meaning, partial(ndcg, discount, discount))
        yield _discount(f"{meaning}, but right in the ideal", partial(ndcg, discount, _log))


def _pair_bugs(as_auc: bool) -> Iterator[KnownBug]:
    """The bugs of the AUC, or of 1 less it, by the sum of the relevant labels' rising ranks."""

    def by_ranks(ties: PositionTies, x: Input) -> Fraction:
        ranks = exactrank.score_positions([-score for score in x[SCORES]], ties=ties)
        own = [ranks[label] for label in relevant_labels(x)]
        auc = (sum(own) - math.comb(len(own) + 1, 2)) / Fraction(len(own) * (x.m - len(own)))
        return auc if as_auc else 1 - auc

    def narrowed(parts: str, flip: bool, narrow: Narrowing, right: Fraction, q: Question) -> Exact:
        def maybe(part: str, value: Exact) -> Exact:
            return narrow(int(value)) + value % 1 if part in parts else value

        others = q.input[RELEVANCE].count(0)
        n = q.m - others if flip != as_auc else others  # the side whose ranks are added
        pairs, least = others * (q.m - others), n * (n + 1)
        ranks = maybe("ranks", (1 - right if flip else right) * pairs + least // 2)
        count = maybe("count", ranks - Fraction(maybe("least", least), 2))
        share = Fraction(count, maybe("pairs", pairs))
        return 1 - share if flip else share

    places: dict[PositionTies, str] = {"min": "least", "max": "greatest", "dense": "dense"}
    for ties, place in places.items():
        meaning = f"tied scores get their {place} rank, so a tied pair does not count as a half"
        yield computes(meaning, partial(by_ranks, ties), "ties missed")
    parts = ("pairs", "count", "ranks", "least", "pairs count", "pairs least", "pairs least ranks")
    yield from overflows(*(partial(narrowed, *some) for some in product(parts, (False, True))))


def _auc_under(ties: Ties, meaning: str) -> KnownBug:
    return computes(
        meaning, lambda x: 1 - exactrank.misordered_pairs(*x.values, ties=ties), "ties missed"
    )


# fmt: off
RETRIEVAL_BUGS: dict[str, list[KnownBug]] = {
    "hit": [_sum("it counts the relevant labels among the first k", lambda q: len(q.found))],
    "precision": [
        _divisor(f"{_LENGTH} where that is less than k",
                 lambda q: len(q.found) / min(q.k, len(q.listed))),
        _divisor(f"{_LENGTH}, not by k", lambda q: len(q.found) / len(q.listed)),
        _divisor("it divides by the relevant labels where they are fewer than k",
                 lambda q: len(q.found) / min(q.k, len(q.relevant))),
        _sum("it adds up the grades", lambda q: sum(q.listed[: q.k]) / q.k),
        _optimistic(lambda q: len(q.found) / q.k),
    ],
    "recall": [
        _divisor("it divides by at most k", lambda q: len(q.found) / min(q.k, len(q.relevant))),
        _divisor("it divides by the relevant ids in the list, not by all",
                 lambda q: len(q.found) / sum(map(bool, q.listed))),
        _divisor("it divides by the sum of the grades", lambda q: len(q.found) / sum(q.relevant)),
        _sum("it adds up the grades", lambda q: sum(q.listed[: q.k]) / sum(q.relevant)),
        _optimistic(lambda q: len(q.found) / len(q.relevant)),
    ],
    "reciprocal_rank": [
        _sum("it adds 1/position for every relevant label, not just the first",
             lambda q: sum(1 / p for p in q.found)),
        _sum("it is the mean of 1/position over the relevant labels that are found",
             lambda q: sum(1 / p for p in q.found) / max(1, len(q.found))),
        _sum("it is the mean of 1/position over all the relevant labels",
             lambda q: sum(1 / p for p in q.found) / len(q.relevant)),
        _sum("it takes the last relevant label, not the first",
             lambda q: 1 / max(q.found, default=math.inf)),
        _bug(Cause.BASE, "the position is counted one too high",
             lambda q: 1 / (1 + min(q.found, default=math.inf))),
    ],
    "average_precision": [
        _divisor("it divides by k", lambda q: q.precisions / q.k),
        _divisor(_LENGTH, lambda q: q.precisions / min(q.k, len(q.listed))),
        _divisor("it divides by the relevant ids in the whole list",
                 lambda q: q.precisions / sum(map(bool, q.listed))),
        _divisor("it divides by at most the length of the list",
                 lambda q: q.precisions / min(q.k, len(q.listed), len(q.relevant))),
        _sum("it adds 1/position, not the precision there",
             lambda q: sum(1 / p for p in q.found) / len(q.relevant)),
    ],
    "dcg": [
        *(_discount(meaning, partial(_Query.dcg, discount=f)) for meaning, f in _DISCOUNTS.items()),
        _GRADES_LOST,
        _optimistic(_Query.dcg),
    ],
    "ndcg": [
        _ideal("it is made from the first k alone, not from all the relevant labels",
               lambda q: q.dcg() / q.ideal(q.listed[: q.k])),
        _ideal("it is made from the retrieved ids, not from all the relevant ones",
               lambda q: q.dcg() / q.ideal(q.listed)),
        _ideal("it is cut at the length of the list, not at k",
               lambda q: q.dcg() / q.ideal(q.relevant[: len(q.listed)])),
        _ideal("it is not cut at k",
               lambda q: q.dcg() / _dcg(enumerate(q.relevant, 1), q.exponential)),
        _ideal("it has k relevant labels, however many there are",
               lambda q: q.dcg() / q.ideal(q.relevant[:1] * q.k)),
        _ideal("it has the other gain",
               lambda q: q.dcg() / _dcg(enumerate(q.relevant[: q.k], 1), not q.exponential)),
        *_ndcg_discount_bugs(),
        _GRADES_LOST,
        _optimistic(lambda q: q.dcg() / q.ideal(q.relevant)),
    ],
    "coverage": [
        gives(Cause.BASE, "the position counts from 0", lambda right, q: right - 1),
        _optimistic(lambda q: max(q.found)),
    ],
    "misordered_pairs": list(_pair_bugs(as_auc=False)),
    "auc": [
        _auc_under("best", "a tied pair counts as right, not a half"),
        _auc_under("worst", "a tied pair counts as wrong, not a half"),
        _auc_under("index", "the lower label wins a tie"),
        gives("folded", "an area under 1/2 is turned round", lambda area, q: max(area, 1 - area)),
        *_pair_bugs(as_auc=True),
    ],
}
# fmt: on
