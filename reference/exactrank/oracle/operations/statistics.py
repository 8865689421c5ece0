"""Statistics of scores: the area under the ROC curve, percentiles, and the p-value of tau."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import permutations
from typing import Any, cast

import exactrank
from exactrank.checks import PositionTies
from exactrank.oracle.kinds.answer import BASE, NORMALISED, Answer, KnownBug, Question, Solution
from exactrank.oracle.kinds.field import Input
from exactrank.oracle.kinds.numeric import Number, Probability, Vector, gives, gives_each
from exactrank.oracle.kinds.scores import POSITION_TIES, RELEVANCE, SCORES, X, Y, distinct
from exactrank.oracle.operations.operation import (
    FIRST_SIZES,
    Flagged,
    Operation,
    Sampler,
    Sizes,
    number,
)
from exactrank.oracle.operations.retrieval import RETRIEVAL
from exactrank.oracle.operations.retrieval_bugs import pair_bugs
from exactrank.oracle.operations.scores import (
    INFINITE,
    LADDER,
    SCORE_PAIRS,
    TO_PLACE,
    numbers,
    palettes,
    positions_of_many,
    sortable,
    whole_scores,
)


def _auc_if_a_tie_counts(ties: str, right: Fraction, q: Question) -> Fraction:
    x = q.input
    return 1 - exactrank.misordered_pairs(x[SCORES], x[RELEVANCE], ties=cast(Any, ties))


_AUC = replace(
    next(operation for operation in RETRIEVAL if operation.name == "misordered_pairs"),
    name="auc",
    fields=(SCORES, RELEVANCE),
    result=Number(),
    solve=lambda x: number(exactrank.auc(sortable(x), x[RELEVANCE])),
    known_bugs=[
        *(
            gives("ties missed", f"a tied pair {how}, not a half", partial(_auc_if_a_tie_counts, t))
            for t, how in (("best", "counts as right"), ("worst", "counts as wrong"))
        ),
        gives("ties missed", "the lower label wins a tie", partial(_auc_if_a_tie_counts, "index")),
        gives("folded", "an area under 1/2 is turned round", lambda area, q: max(area, 1 - area)),
        *pair_bugs(as_auc=True),
    ],
)


def _percentiles(x: Input) -> list[Fraction]:
    return exactrank.percentile_rank(sortable(x), ties=cast(PositionTies, x[POSITION_TIES]))


def _rescaled(formula: Callable[[Fraction, Input], Fraction], x: Input) -> list[Fraction]:
    positions = exactrank.score_positions(x[SCORES], ties=cast(PositionTies, x[POSITION_TIES]))
    return [formula(position, x) for position in positions]


def _last(x: Input) -> int:
    return distinct(x[SCORES]) if x[POSITION_TIES] == "dense" else x.m


def _percentiles_of_many(choices: Input, scores: Any) -> Any:
    positions = positions_of_many(choices, scores)
    return positions / (positions.max() if choices[POSITION_TIES] == "dense" else len(positions))


_DIVISOR = "wrong divisor"
_NOT_PERCENTILES: list[tuple[str, str, Callable[[Fraction, Input], Fraction]]] = [
    (
        _DIVISOR,
        "dense positions are divided by m, not by the distinct scores",
        lambda p, x: p / x.m,
    ),
    (_DIVISOR, "it divides by the distinct scores", lambda p, x: p / distinct(x[SCORES])),
    (_DIVISOR, "it divides by m + 1", lambda p, x: p / (_last(x) + 1)),
    (_DIVISOR, "it is (position - 1)/(m - 1), as in SQL", lambda p, x: (p - 1) / (_last(x) - 1)),
    (BASE, "the positions count from 0", lambda p, x: (p - 1) / _last(x)),
    (NORMALISED, "the answer is in percent", lambda p, x: 100 * p / _last(x)),
]
_PERCENTILE = Operation(
    "percentile_rank",
    (SCORES, POSITION_TIES),
    Vector("percentile"),
    solve=lambda x: Solution(tuple(_percentiles(x))),
    scale=lambda x: 1,
    sizes=Sizes(32769, 92683, LADDER),
    cases=TO_PLACE,
    known_bugs=[
        *(gives_each(name, words, partial(_rescaled, f)) for name, words, f in _NOT_PERCENTILES),
        gives_each(
            _DIVISOR,
            "it divides by the greatest position, which a tie lowers",
            lambda x: [share / max(shares) for shares in [_percentiles(x)] for share in shares],
        ),
    ],
    on_arrays=_percentiles_of_many,
)


def _untied_pairs(s: Sampler) -> Iterator[Flagged]:
    """Orders at random, at and near either end, and with tau at or next to 0."""
    m, pairs = s.m, math.comb(s.m, 2)
    near = [("rounding", 0), ("nearly-equal", 1), ("reversed-order", pairs), ("ties", pairs // 2)]
    for flag, count in [*near, ("off-by-one", pairs // 2 + 1), ("another-loss", pairs // 3)]:
        left, order = list(range(m)), []
        while left:  # taking the i-th least of those left makes i inversions
            order.append(left.pop(i := min(count, len(left) - 1)))
            count -= i
        yield flag, (X(whole_scores(range(m))) | Y(whole_scores(order))).restricted(s.order())
    for flag, palette in palettes(s) if m <= 12 else palettes(s)[:1]:
        yield flag, X(tuple(map(palette, s.order()))) | Y(tuple(map(palette, s.order())))


def _every_order(s: Sampler) -> Iterator[Input]:
    for order in permutations(range(s.m)) if s.m <= 5 else ():
        yield X(whole_scores(s.order())) | Y(whole_scores(order))


def _p_value(x: Input) -> Fraction:
    return exactrank.tau_p_value(sortable(x, X), sortable(x, Y))


def _agreement(q: Question) -> int:
    return int(exactrank.tau_a(q.input[X], q.input[Y]) * math.comb(q.m, 2))


def _tail(m: int, agreement: int) -> Fraction:
    """The share of the orders whose concordant less discordant pairs are at least so many."""
    orders = [1]
    for i in range(2, m + 1):
        orders = [sum(orders[max(0, d - i + 1) : d + 1]) for d in range(len(orders) + i - 1)]
    return Fraction(sum(orders[: (math.comb(m, 2) - agreement) // 2 + 1]), math.factorial(m))


def _unless_normal(q: Question, answer: Answer) -> Answer:
    """The right answer in place of the normal tail, with or without a correction for continuity."""
    spread = math.sqrt(q.m * (q.m - 1) * (2 * q.m + 5) / 9)
    tails = [math.erfc(max(0, abs(_agreement(q)) - less) / spread) for less in (0, 1)]
    normal = any(
        math.isclose(p, tail, rel_tol=1e-5) for p in answer.numbers or () for tail in tails
    )
    return Answer(q.solution.numbers) if normal else answer


_TAIL = "wrong tail"
_NOT_THE_TAILS: dict[str, Callable[[int, int], Fraction]] = {
    "twice one tail counts tau = 0 twice, and passes 1": lambda m, s: 2 * _tail(m, abs(s)),
    "it is one-sided": lambda m, s: _tail(m, abs(s)),
    "it is one-sided, for a greater tau": _tail,
    "it doubles the upper tail, even where tau < 0": lambda m, s: min(2 * _tail(m, s), Fraction(1)),
    "it leaves out the orders that are just as far": lambda m, s: 2 * _tail(m, abs(s) + 2),
}


def _by_tails(formula: Callable[[int, int], Fraction], right: Fraction, q: Question) -> Fraction:
    return formula(q.m, _agreement(q))


_P_VALUE = Operation(
    "tau_p_value",
    (X, Y),
    Probability(),
    solve=lambda x: number(_p_value(x)),
    scale=_p_value,
    sizes=Sizes(65, 171, (*FIRST_SIZES, 21, 33, 50, 65, 129), least=2, in_vectors=33),
    cases=replace(
        SCORE_PAIRS,
        known=[("ties", X(numbers(0, 1, 2, 3)) | Y(numbers(1, 3, 0, 2)))],
        drawn=_untied_pairs,
        every=_every_order,
        example=X(numbers(1, 2, 3)) | Y(numbers(3, 1, 2)),
        invalid=[*SCORE_PAIRS.invalid, ("undefined", {"y": list(numbers(1, 2, 1))})],
        wanted=lambda x: distinct(x[X]) == distinct(x[Y]) == x.m,
        edges=[INFINITE],
    ),
    known_bugs=[
        *(gives(_TAIL, words, partial(_by_tails, f)) for words, f in _NOT_THE_TAILS.items()),
        KnownBug(
            "approximate",
            "it is the normal tail, at least past some size; max_labels stops a check before it",
            corrected=_unless_normal,
        ),
    ],
)

STATISTICS = (_AUC, _PERCENTILE, _P_VALUE)
