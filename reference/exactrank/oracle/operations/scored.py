"""The operations on scores alone: sorting, positions and correlations."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from math import comb
from operator import mul
from typing import cast

import exactrank
from exactrank import Irrational, Ranking, score_positions
from exactrank.irrational import over_root
from exactrank.oracle.kinds.answer import (
    BASE,
    Answer,
    Confusion,
    Question,
    Solution,
    Tolerance,
    shown,
)
from exactrank.oracle.kinds.field import Input
from exactrank.oracle.kinds.numeric import Number, Real, Vector
from exactrank.oracle.kinds.orders import Orders
from exactrank.oracle.kinds.scores import POSITION_TIES, SCORES, ScoresField, X, Y
from exactrank.oracle.kinds.spelling import Spelling, inverse
from exactrank.oracle.kinds.targets import Numbers
from exactrank.oracle.operations import work
from exactrank.oracle.operations.operation import FIRST_SIZES, WORD_SIZES, Operation, Sizes, number
from exactrank.oracle.operations.score_cases import SCORE_PAIRS, TO_PLACE, TO_SORT, numbers
from exactrank.scored import PositionTies

# At 92,683 the pairs pass 32 bits, and the product of two such counts has passed 63.
LADDER = (*FIRST_SIZES, *WORD_SIZES, 513, 1025, 2345, 8193, 32769, 92683)


def sortable(x: Input, field: ScoresField = SCORES) -> Numbers:
    """The scores, unless sorting them is too much work."""
    work.require_sorting(x[field])
    return x[field]


def _descents(
    question: Question, ranking: Ranking[int], tolerance: Tolerance
) -> Iterator[tuple[Fraction, str]]:
    scores = question.input[SCORES]
    for a, b in pairwise(ranking.order):
        if (lead := scores[b] - scores[a]) > 0:
            yield lead, f"label {a} is before label {b}, which scores {shown(lead)} more"


class _Positions(Vector):
    """They count from 1, unless the function declares a base."""

    def take(self, result: object, m: int, spelling: Spelling) -> Answer:
        answer = super().take(result, m, spelling)
        return answer.each_number(lambda x: x + 1) if spelling.declared_base == 0 else answer

    def in_words(self, solution: Solution, spelling: Spelling) -> str:
        less = spelling.declared_base == 0
        return super().in_words(Solution(tuple(x - less for x in solution.numbers)), spelling)


def _positions(x: Input) -> Solution:
    return Solution(tuple(score_positions(sortable(x), ties=cast(PositionTies, x[POSITION_TIES]))))


def _varies(scores: Numbers) -> bool:
    return any(score != scores[0] for score in scores)


_VARYING = replace(
    SCORE_PAIRS,
    invalid=[
        *SCORE_PAIRS.invalid,
        ("undefined", {"x": list(numbers(1, 1, 1))}),
        ("undefined", {"y": list(numbers(0, 0, 0))}),
    ],
    wanted=lambda x: _varies(x[X]) and _varies(x[Y]),
)


def _correlation(
    name: str, correlation: Callable[[Numbers, Numbers], Fraction | Irrational], result: Number
) -> Operation:
    return Operation(
        name,
        (X, Y),
        result,
        solve=lambda x: number(correlation(sortable(x, X), sortable(x, Y))),
        scale=lambda x: 1,
        sizes=Sizes(92683, 92683, LADDER, least=2, overflow=92683),
        cases=_VARYING,
    )


def _pearson(x: Sequence[Fraction | int], y: Sequence[Fraction | int]) -> Fraction | Irrational:
    u, v = ([len(x) * a - total for a in values] for values, total in ((x, sum(x)), (y, sum(y))))
    return over_root(sum(map(mul, u, v)), sum(map(mul, u, u)) * sum(map(mul, v, v)))


def _rho_without_ties(x: Numbers, y: Numbers) -> Fraction:
    squares = sum((a - b) ** 2 for a, b in zip(score_positions(x), score_positions(y), strict=True))
    return 1 - Fraction(6 * squares, len(x) ** 3 - len(x))


def _by_index(scores: Numbers) -> list[int]:
    return inverse(sorted(range(len(scores)), key=scores.__getitem__))


def _least(scores: Numbers) -> list[Fraction]:
    return score_positions([-score for score in scores], ties="min")


def _gamma(x: Numbers, y: Numbers) -> Fraction:
    both = list(zip(x, y, strict=True))
    tied = [sum(comb(n, 2) for n in Counter(values).values()) for values in (x, y, both)]
    pairs = comb(len(x), 2)
    return exactrank.tau_a(x, y) * Fraction(pairs, pairs - tied[0] - tied[1] + tied[2])


_GAMMA = "it is Goodman and Kruskal's gamma, whose divisor leaves out the tied pairs"
# Floats cannot compute this of scores that are huge, tiny or one step apart.
_PEARSON = (
    "it is Pearson's correlation of the scores themselves",
    replace(
        _correlation("", _pearson, Real()),
        cases=replace(_VARYING, wanted=lambda x: X.is_ordinary(x[X]) and Y.is_ordinary(x[Y])),
    ),
)
_NOT_MIDRANKS: dict[str, Callable[[Numbers, Numbers], Fraction | Irrational]] = {
    "ties are broken by index": lambda x, y: _pearson(_by_index(x), _by_index(y)),
    "a tie gets its least rank, not the mean": lambda x, y: _pearson(_least(x), _least(y)),
    "it is 1 - 6D/(m³ - m), which holds only without ties": _rho_without_ties,
}

SCORED = (
    Operation(
        "sort_scores",
        (SCORES,),
        Orders(_descents),
        solve=lambda x: Solution((), exactrank.sort_scores(sortable(x))),
        scale=lambda x: 0,  # comparing floats needs no rounding
        sizes=Sizes(32769, 92683, LADDER),
        cases=TO_SORT,
    ),
    Operation(
        "score_positions",
        (SCORES, POSITION_TIES),
        _Positions("1-based position"),
        solve=_positions,
        scale=lambda x: x.m,
        sizes=Sizes(32769, 92683, LADDER),
        cases=TO_PLACE,
        confusions=[
            Confusion(
                BASE,
                "the positions count from 0",
                corrected=lambda q, answer: answer.each_number(lambda x: x + 1),
            )
        ],
    ),
    replace(
        _correlation("tau_a", exactrank.tau_a, Number()),
        cases=SCORE_PAIRS,
        rivals=[(_GAMMA, _correlation("", _gamma, Number()))],
    ),
    _correlation("tau_b", exactrank.tau_b, Real()),
    _correlation("tau_c", exactrank.tau_c, Number()),
    replace(
        _correlation("midrank_rho", exactrank.midrank_rho, Real()),
        rivals=[
            _PEARSON,
            *((words, _correlation("", rho, Real())) for words, rho in _NOT_MIDRANKS.items()),
        ],
    ),
)
