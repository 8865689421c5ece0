"""The operations on counted ballots."""

from dataclasses import replace
from fractions import Fraction
from itertools import chain, combinations
from typing import cast

from exactrank import Profile, Ranking, Relation, hard_votes, tally, weighted_votes
from exactrank.ballots import Unranked
from exactrank.fast.elections import relation_from_wins
from exactrank.oracle.kinds.answer import Question, Solution, Tolerance
from exactrank.oracle.kinds.ballots import BALLOTS, UNRANKED, M, voters_of
from exactrank.oracle.kinds.field import Input
from exactrank.oracle.kinds.numeric import Bounds, Matrix, Vector
from exactrank.oracle.kinds.orders import by_least, by_scores
from exactrank.oracle.operations import work
from exactrank.oracle.operations.aggregators import (
    KEMENY_SIZES,
    WINS_LESS_LOSSES,
    solve_kemeny,
    sorted_by,
)
from exactrank.oracle.operations.ballot_cases import ELECTION_CASES, kemeny_elections
from exactrank.oracle.operations.operation import Operation, matrix_sizes

_FIELDS = (M, BALLOTS, UNRANKED)


def _voters(x: Input) -> int:
    return voters_of(x[BALLOTS])


def _wins(x: Input) -> list[list[int]]:
    named = sum(len(tier) for ballot in x[BALLOTS] for tier in ballot.tiers)
    work.require_tally(x.m, named, _voters(x))
    profile = Profile(tuple(map(str, range(x.m))), x[BALLOTS])
    return tally(profile, unranked=cast(Unranked, x[UNRANKED]))


def _relation(x: Input) -> Relation[int]:
    return relation_from_wins(range(x.m), _wins(x), _voters(x))


def _borda(x: Input) -> Solution:
    voters = _voters(x)
    return sorted_by({a: voters * votes for a, votes in weighted_votes(_relation(x)).items()})


class _Duels(Vector):
    """Copeland's scores. Where floats cannot count the voters, a close duel may go either way."""

    def bounds(self, question: Question, tolerance: Tolerance) -> Bounds:
        voters = _voters(question.input)
        if tolerance.exact or voters < 1 / tolerance.epsilon:
            return super().bounds(question, tolerance)
        wins, hair, bounds = _wins(question.input), tolerance.regret * voters, []
        for a, row in enumerate(wins):
            leads = [count - wins[b][a] for b, count in enumerate(row) if b != a]
            bounds.append(
                (Fraction(sum(x > hair for x in leads)), Fraction(sum(x >= -hair for x in leads)))
            )
        return bounds


def _cost(x: Input, ranking: Ranking[int]) -> Fraction:
    """How many strict preferences of voters the ranking contradicts."""
    wins = _wins(x)
    return Fraction(sum(wins[b][a] for a, b in combinations(ranking.order, 2)))


def _kemeny(x: Input) -> Solution:
    solution = solve_kemeny(_relation(x))
    assert solution.optima is not None
    return replace(solution, numbers=(_cost(x, solution.optima.first()),))


_BORDA = Operation(
    "borda",
    _FIELDS,
    by_scores(Vector("score")),
    solve=_borda,
    scale=lambda x: _voters(x) * max(1, x.m - 1),
    sizes=matrix_sizes(129, 257),
    cases=ELECTION_CASES,
)
_ONLY_WINS = (
    "a label scores only for those that it beats, and nothing for a tie or an unranked pair",
    replace(
        _BORDA, solve=lambda x: sorted_by({a: Fraction(sum(row)) for a, row in enumerate(_wins(x))})
    ),
)

ELECTIONS = (
    Operation(
        "tally",
        _FIELDS,
        Matrix("the voters who prefer j to i", counted=True),
        solve=lambda x: Solution(tuple(map(Fraction, chain(*_wins(x))))),
        scale=_voters,
        sizes=matrix_sizes(129, 257),
        cases=ELECTION_CASES,
    ),
    replace(_BORDA, rivals=[_ONLY_WINS]),
    Operation(
        "ballot_copeland",
        _FIELDS,
        by_scores(_Duels("score")),
        solve=lambda x: sorted_by(hard_votes(_relation(x))),
        scale=lambda x: max(1, x.m - 1),
        sizes=matrix_sizes(129, 257),
        cases=ELECTION_CASES,
        confusions=[WINS_LESS_LOSSES],
    ),
    Operation(
        "ballot_kemeny",
        _FIELDS,
        by_least("cost", _cost),
        solve=_kemeny,
        scale=lambda x: _voters(x) * max(1, x.m * (x.m - 1) // 2),
        sizes=KEMENY_SIZES,
        cases=replace(ELECTION_CASES, drawn=kemeny_elections),
    ),
)
