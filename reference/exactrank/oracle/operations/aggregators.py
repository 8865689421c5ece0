"""The operations on a relation."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain, repeat
from operator import sub

import exactrank
from exactrank import LimitError, Optima, Ranking, Relation, couple, kendall_risk
from exactrank.errors import require_within
from exactrank.oracle.kinds.answer import (
    ANOTHER,
    CONVENTION,
    NORMALISED,
    TOLERANCES,
    Answer,
    Confusion,
    Question,
    Solution,
    Tolerance,
    shown,
)
from exactrank.oracle.kinds.field import Input
from exactrank.oracle.kinds.numeric import Bounds, Vector
from exactrank.oracle.kinds.orders import Orders, by_least, by_scores
from exactrank.oracle.kinds.relations import RELATION
from exactrank.oracle.operations import work
from exactrank.oracle.operations.operation import FIRST_SIZES, Operation, Sizes, matrix_sizes
from exactrank.oracle.operations.relation_cases import (
    ENUMERATED_CYCLE,
    RELATIONS,
    kemeny_relations,
    relations,
)
from exactrank.scalar import HALF

MAX_SEARCHED_CYCLE = 250
MAX_SEARCH_SECONDS = 30


def sorted_by(scores: Mapping[int, Fraction]) -> Solution:
    """The scores, and the orders that sort them."""
    return Solution(tuple(scores.values()), Optima.from_scores(scores))


def _weighted_voting(x: Input) -> Solution:
    work.require_votes(x[RELATION])
    return sorted_by(exactrank.weighted_votes(x[RELATION]))


class _HardVotes(Vector):
    """Copeland's scores. Floats may take a duel that is won by a hair for a draw."""

    def bounds(self, question: Question, tolerance: Tolerance) -> Bounds:
        if tolerance.exact:
            return super().bounds(question, tolerance)
        hair, bounds = float(tolerance.regret), []
        for score, row in zip(
            question.solution.numbers, question.input[RELATION].matrix, strict=True
        ):
            close = [r for r in row if abs(float(r) - 0.5) <= hair]
            won, lost = sum(r > HALF for r in close), sum(r < HALF for r in close)
            bounds.append((score - won * HALF, score + lost * HALF))
        return bounds


def solve_kemeny(relation: Relation[int]) -> Solution:
    """The least risk and its orders, by dynamic programming or else by the search."""
    work.require(len(relation.labels) ** 2, chain(*relation.matrix), "adding the pairs")
    cycles = work.majority_cycles(relation)
    longest = max((len(cycle.labels) for cycle in cycles), default=0)
    if longest <= ENUMERATED_CYCLE:
        work.require_kemeny(cycles)
        optima = exactrank.kemeny(relation)
        return Solution((kendall_risk(relation, optima.first()),), optima)
    require_within(longest, MAX_SEARCHED_CYCLE, "labels in one majority cycle")
    found = exactrank.kemeny_search(relation, time_limit=MAX_SEARCH_SECONDS)
    if found.stopped_by == "interrupt":
        raise KeyboardInterrupt
    if not found.optimal:
        raise LimitError(
            f"no Kemeny optimum was proved within the limits of the search ({found.stopped_by}; "
            f"it may take {MAX_SEARCH_SECONDS} s)"
        )
    if found.optima is None:
        return Solution((found.risk,), Optima.from_rankings([found.ranking]), False)
    return Solution((found.risk,), found.optima)


def _coupling(x: Input) -> Solution:
    work.require_solves(x[RELATION], 1)
    return Solution(tuple(p for _, p in couple(x[RELATION]).items()))


def _summing_to_one(question: Question, answer: Answer) -> Answer:
    mass = sum(answer.numbers or ())
    return answer.each_number(lambda x: x / mass) if mass > 0 else answer


def _from_second_method(question: Question, answer: Answer) -> Answer:
    """That method minimises the sum of (R(j, i) p(i) - R(i, j) p(j))², with p summing to 1."""
    import numpy as np

    r, ones = np.array(question.input[RELATION].matrix, dtype=float), np.ones((question.m, 1))
    lagrange = np.block([[np.diag((r**2).sum(axis=0)) - r * r.T, ones], [ones.T, 0]])
    second = np.linalg.lstsq(lagrange, np.eye(question.m + 1)[-1])[0]
    # An answer of another length stays wrong.
    errors = chain(map(sub, map(Fraction, second), question.solution.numbers), repeat(0))
    return answer.each_number(lambda x: x - next(errors))


def _ric_p(x: Input) -> Solution:
    # One order takes m solves, which shrink as the labels go: about m / 4 of the first.
    work.require_solves(x[RELATION], x.m // 4 + 1)
    return Solution(
        (), exactrank.ric_p(x[RELATION], max_subsets=work.affordable_subsets(x[RELATION]))
    )


def _regrets_in_rounds(
    question: Question, ranking: Ranking[int], tolerance: Tolerance
) -> Iterator[tuple[Fraction, str]]:
    """Each round is judged among the labels that the answer itself has left."""
    for done, label in enumerate(ranking.order[:-1]):
        p = couple(question.input[RELATION].restricted_to(ranking.order[done:]))
        best = max(p.outcomes, key=p.probability)
        lead = p.probability(best) - p.probability(label)
        yield lead, f"round {done + 1} takes label {label}, but {best} is likelier by {shown(lead)}"


_WEIGHTED_VOTING = Operation(
    "weighted_voting",
    (RELATION,),
    by_scores(Vector("score")),
    solve=_weighted_voting,
    scale=lambda x: max(1, x.m - 1),
    sizes=matrix_sizes(257, 513),
    cases=replace(RELATIONS, drawn=partial(relations, large_tie=True)),
)
_KEMENY_LADDER = (*FIRST_SIZES[:14], 18, 20, 22, 24, 27, 30, 33, 40, 50, 65)
KEMENY_SIZES = Sizes(65, 65, _KEMENY_LADDER, in_vectors=65, drawn=False, erratic=True)
_ONE_SORT = (
    "the labels are sorted by one coupling, which is not solved again in each round",
    replace(_WEIGHTED_VOTING, solve=lambda x: sorted_by(dict(couple(x[RELATION]).items()))),
)
_UNSCALED = "the numbers are in the right ratio but do not sum to 1"
WINS_LESS_LOSSES = Confusion(
    CONVENTION,
    'the scores are wins less losses, which sort alike: it is right with returns="any_scores"',
    corrected=lambda q, answer: answer.each_number(lambda x: (x + q.m - 1) / 2),
)
_SECOND_METHOD = Confusion(
    ANOTHER,
    "it is Wu, Lin and Weng's second method, as in libsvm, and not their first",
    corrected=_from_second_method,
    # libsvm stops its iteration early.
    tolerance=replace(TOLERANCES["float32"], value=Fraction(1, 50)),
)

AGGREGATORS = (
    _WEIGHTED_VOTING,
    replace(
        _WEIGHTED_VOTING,
        name="copeland",
        result=by_scores(_HardVotes("score")),
        solve=lambda x: sorted_by(exactrank.hard_votes(x[RELATION])),
        confusions=[WINS_LESS_LOSSES],
    ),
    Operation(
        "kemeny",
        (RELATION,),
        by_least("risk", lambda x, ranking: kendall_risk(x[RELATION], ranking)),
        solve=lambda x: solve_kemeny(x[RELATION]),
        scale=lambda x: max(1, x.m * (x.m - 1) // 2),
        sizes=KEMENY_SIZES,
        cases=replace(RELATIONS, drawn=kemeny_relations),
    ),
    Operation(
        "coupling",
        (RELATION,),
        Vector("probability"),
        solve=_coupling,
        scale=lambda x: 1,
        sizes=matrix_sizes(65, 129),
        cases=RELATIONS,
        confusions=[Confusion(NORMALISED, _UNSCALED, corrected=_summing_to_one), _SECOND_METHOD],
    ),
    Operation(
        "ric_p",
        (RELATION,),
        Orders(_regrets_in_rounds),
        solve=_ric_p,
        scale=lambda x: 1,
        sizes=matrix_sizes(33, 65, erratic=True),
        # Where everything ties, counting the orders takes 2^m solves.
        cases=replace(RELATIONS, drawn=partial(relations, tied_up_to=6)),
        rivals=[_ONE_SORT],
    ),
)
