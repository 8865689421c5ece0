"""The operations on counted ballots, and their cases."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain, combinations, groupby, product
from typing import cast

from exactrank import Ballot, Profile, Ranking, Relation, hard_votes, tally, weighted_votes
from exactrank.ballots import Tiers, Unranked
from exactrank.fast.elections import relation_from_wins
from exactrank.oracle.kinds.answer import Question, Solution, Tolerance
from exactrank.oracle.kinds.ballots import BALLOTS, UNRANKED, M, voters_of
from exactrank.oracle.kinds.field import Input
from exactrank.oracle.kinds.numeric import Bounds, Matrix, Vector
from exactrank.oracle.kinds.orders import by_least, by_scores
from exactrank.oracle.operations import work
from exactrank.oracle.operations.aggregators import (
    ENUMERATED_CYCLE,
    KEMENY_SIZES,
    WINS_LESS_LOSSES,
    hard_relations,
    solve_kemeny,
    sorted_by,
)
from exactrank.oracle.operations.operation import (
    Cases,
    Flagged,
    FlaggedJson,
    Operation,
    Sampler,
    matrix_sizes,
)
from exactrank.oracle.operations.scores import patterns

# Past 31 and 32 bits, and then past what float32 or float64 can count. The lead is the least
# that the arithmetic can tell.
_MANY_VOTERS = {
    "float32": ((2**31, 2**8), (2**32, 2**9)),
    "float64": ((2**31, 1), (2**32, 1), (2**35, 1)),
    "exact": ((2**31, 1), (2**32, 1), (2**53, 1)),
}


def strict(order: Sequence[int]) -> Tiers:
    return tuple((label,) for label in order)


def _by_level(labels: Sequence[int], levels: Sequence[int]) -> Tiers:
    pairs = sorted(zip(levels, labels, strict=True), key=lambda pair: pair[0])
    return tuple(tuple(a for _, a in tier) for _, tier in groupby(pairs, lambda pair: pair[0]))


def _tiers(s: Sampler, tied: bool, short: bool, absent: int = -1) -> Tiers:
    labels = [label for label in s.order() if label != absent] or [0]
    labels = labels[: s.rng.randint(1, len(labels))] if short else labels
    return _by_level(labels, s.rng.choices(range(s.m), k=len(labels))) if tied else strict(labels)


def election(s: Sampler, ballots: Sequence[Tiers], voters: Sequence[int] = ()) -> Input:
    return M(s.m) | BALLOTS(
        tuple(map(Ballot, ballots, voters or s.rng.choices(range(1, 10), k=len(ballots))))
    )


def _elections(s: Sampler) -> Iterator[Flagged]:
    m, few = s.m, s.rng.randint(2, 6)
    # Among many labels, some whole rankings keep the ties in the result small.
    whole = [_tiers(s, False, False) for _ in range(3 if m > 6 else 0)]
    yield (
        "tied-ballots unranked-labels",
        election(s, whole + [_tiers(s, True, True) for _ in range(few)]),
    )
    yield "inverse-permutation", election(s, [_tiers(s, False, False) for _ in range(few)])
    if m > 33:
        return
    a, b = _tiers(s, False, False), _tiers(s, True, True)
    many, lead = s.rng.choice(_MANY_VOTERS[s.arithmetic])
    yield "many-voters", election(s, [a, b, _tiers(s, False, False)], [many + lead, 3, many // 2])
    if m > 12:
        return
    if 4 <= m <= 9:
        # Code that takes m! steps for each ballot must show that it is slow while m is small.
        count = 1100 if m == 9 else 300
        yield "many-voters", election(s, [_tiers(s, i % 3 == 0, i % 4 == 0) for i in range(count)])
    absent = s.rng.choice((0, m - 1))
    yield "unranked-labels", election(s, [_tiers(s, False, i > 0, absent) for i in range(few)])
    yield "tied-ballots", election(s, whole + [_tiers(s, True, False) for _ in range(few)])
    yield "repeated-order", election(s, [a, b, a, *whole])
    if m <= 6:
        yield "many-voters near-tie", election(s, [a[::-1], a], [many, many + lead])
        yield "ties", election(s, [a, a[::-1]], [2, 2])
        yield "ties cycle", election(s, [a[i:] + a[:i] for i in range(m)], [1] * m)


def _with_margins(s: Sampler, relation: Relation[int]) -> Input:
    """After McGarvey: two ballots put a label before some others, and cancel on every other pair.

    Each binary digit of the margins has its own two, which keeps the voters few.
    """
    ballots, voters = [], []
    for a, digit in product(range(s.m), (1, 2, 4, 8)):
        margins = {b: int(16 * relation[a, b]) - 8 for b in range(s.m) if b != a}
        if beaten := [b for b, margin in margins.items() if margin > 0 and margin & digit]:
            rest = [b for b in margins if b not in beaten]
            ballots += [strict([a, *beaten, *rest]), strict([*rest[::-1], a, *beaten[::-1]])]
            voters += [digit, digit]
    return election(s, ballots, voters)


def kemeny_elections(s: Sampler) -> Iterator[Flagged]:
    """Among many labels, random voters disagree only within small groups."""
    yield from (("local-optimum", _with_margins(s, hard)) for hard, _ in hard_relations(s))
    if s.m <= ENUMERATED_CYCLE:
        yield from _elections(s)
        return
    order = s.order()
    groups = [order[start : start + 5] for start in range(0, s.m, 5)]
    ballots = [
        strict([a for group in groups for a in s.rng.sample(group, len(group))]) for _ in range(5)
    ]
    yield "cycle", election(s, ballots, [3, 4, 5, 6, 7])


def _every(s: Sampler) -> Iterator[Input]:
    """Every ballot alone, and up to m = 3 every two."""
    if s.m > 4 + s.thorough:
        return
    parts = (part for size in range(1, s.m + 1) for part in combinations(range(s.m), size))
    ballots = [_by_level(part, levels) for part in parts for levels in patterns(len(part))]
    yield from (election(s, [ballot]) for ballot in ballots)
    for two in combinations(ballots, 2) if s.m <= 3 else ():
        yield election(s, two, s.rng.choice(((1, 1), (2, 1), (1, 2))))


def _one(tiers: list[list[int]], voters: int = 1) -> list[object]:
    return [{"tiers": tiers, "voters": Fraction(voters)}]


_TIED = M(3) | BALLOTS((Ballot(((0, 1), (2,)), 3), Ballot(strict([2, 0, 1]), 2)))
_SHORT = M(3) | BALLOTS((Ballot(((0,),), 2), Ballot(strict([1, 0, 2]), 1)))
_INVALID: tuple[FlaggedJson, ...] = (
    ("no-labels", {"m": 0}),
    ("repeated-label", {"ballots": _one([[0], [1, 0]])}),
    ("out-of-range", {"ballots": _one([[0], [3]])}),
    ("out-of-range", {"ballots": _one([[0], [1]], 2) + _one([[1], [0]], -1)}),
)

ELECTION_CASES = Cases(
    [("tied-ballots", _TIED), ("unranked-labels", _SHORT)],  # Borda 13/2, 9/2, 4; either can win
    _elections,
    _every,
    M(3) | BALLOTS((Ballot(((0, 1, 2),), 1),)),
    _INVALID,
    wanted=lambda x: bool(x[BALLOTS]),
)


_FIELDS = (M, BALLOTS, UNRANKED)


def _voters(x: Input) -> int:
    return voters_of(x[BALLOTS])


def wins_of(x: Input) -> list[list[int]]:
    named = sum(len(tier) for ballot in x[BALLOTS] for tier in ballot.tiers)
    work.require_tally(x.m, named, _voters(x))
    profile = Profile(tuple(map(str, range(x.m))), x[BALLOTS])
    return tally(profile, unranked=cast(Unranked, x[UNRANKED]))


def _relation(x: Input) -> Relation[int]:
    return relation_from_wins(range(x.m), wins_of(x), _voters(x))


def _borda(x: Input) -> Solution:
    voters = _voters(x)
    return sorted_by({a: voters * votes for a, votes in weighted_votes(_relation(x)).items()})


class _Duels(Vector):
    """Copeland's scores. Where floats cannot count the voters, a close duel may go either way."""

    def bounds(self, question: Question, tolerance: Tolerance) -> Bounds:
        voters = _voters(question.input)
        if tolerance.exact or voters < 1 / tolerance.epsilon:
            return super().bounds(question, tolerance)
        wins, hair, bounds = wins_of(question.input), tolerance.regret * voters, []
        for a, row in enumerate(wins):
            leads = [count - wins[b][a] for b, count in enumerate(row) if b != a]
            bounds.append(
                (Fraction(sum(x > hair for x in leads)), Fraction(sum(x >= -hair for x in leads)))
            )
        return bounds


def _cost(x: Input, ranking: Ranking[int]) -> Fraction:
    """How many strict preferences of voters the ranking contradicts."""
    wins = wins_of(x)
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


def _by_points(points: Callable[[int, Tiers, int], Fraction | int]) -> Operation:
    """Borda's count, if `points(m, tiers, i)` go to each label in tier i, and none to the rest."""

    def solve(x: Input) -> Solution:
        scores = dict.fromkeys(range(x.m), Fraction(0))
        for ballot in x[BALLOTS]:
            for i, tier in enumerate(ballot.tiers):
                scores |= {
                    a: scores[a] + ballot.voters * points(x.m, ballot.tiers, i) for a in tier
                }
        return sorted_by(scores)

    return replace(_BORDA, solve=solve)


def _by_duels(base: Operation, points: Callable[[int, int, int], Fraction | int]) -> Operation:
    """The operation, if a label gets `points(wins, losses, voters)` against each other one."""

    def solve(x: Input) -> Solution:
        wins, voters = wins_of(x), _voters(x)
        each = [
            [Fraction(points(won, wins[b][a], voters) * (a != b)) for b, won in enumerate(row)]
            for a, row in enumerate(wins)
        ]
        if isinstance(base.result, Matrix):
            return Solution(tuple(chain(*each)))
        return sorted_by({a: sum(row, Fraction(0)) for a, row in enumerate(each)})

    return replace(base, solve=solve)


_TALLY = Operation(
    "tally",
    _FIELDS,
    Matrix("the voters who prefer j to i", counted=True),
    solve=lambda x: Solution(tuple(map(Fraction, chain(*wins_of(x))))),
    scale=_voters,
    sizes=matrix_sizes(129, 257),
    cases=ELECTION_CASES,
)
_COPELAND = replace(
    _BORDA,
    name="ballot_copeland",
    result=by_scores(_Duels("score")),
    solve=lambda x: sorted_by(hard_votes(_relation(x))),
    scale=lambda x: max(1, x.m - 1),
    known_bugs=[WINS_LESS_LOSSES],
)
_NOT_THE_TALLY = {
    "a tie or an unranked pair counts for both labels": lambda won, lost, n: n - lost,
    "a tie or an unranked pair counts a half for each": lambda won, lost, n: Fraction(
        n + won - lost, 2
    ),
    "it gives the margins": lambda won, lost, n: won - lost,
}
_NOT_COPELAND = {
    "a drawn duel scores nothing, not a half": lambda won, lost, n: won > lost,
    "a drawn duel scores as a win": lambda won, lost, n: won >= lost,
    "a duel is won only by a majority of all the voters": lambda won, lost, n: Fraction(
        1 + (2 * won > n) - (2 * won < n), 2
    ),
    "it adds up the margins, not the duels won": lambda won, lost, n: won - lost,
}
_NOT_BORDA = {
    "points go by the number of the tier, so a tie takes up one place": lambda m, t, i: m - 1 - i,
    "points go by the length of the ballot, not by m": lambda m, t, i: len(t) - 1 - i,
    "points run from m down to 1 by tier, not from m - 1 down to 0": lambda m, t, i: m - i,
    "tied labels all get the points of the best of them": lambda m, t, i: (
        m - 1 - sum(map(len, t[:i]))
    ),
    "only first places count": lambda m, t, i: i == 0,
}
_ONLY_WINS = (
    "a label scores only for those that it beats, and nothing for a tie or an unranked pair"
)

ELECTIONS = (
    replace(_TALLY, rivals=[(words, _by_duels(_TALLY, f)) for words, f in _NOT_THE_TALLY.items()]),
    replace(
        _BORDA,
        rivals=[
            (_ONLY_WINS, _by_duels(_BORDA, lambda won, lost, n: won)),
            *((words, _by_points(points)) for words, points in _NOT_BORDA.items()),
        ],
    ),
    replace(
        _COPELAND, rivals=[(words, _by_duels(_COPELAND, f)) for words, f in _NOT_COPELAND.items()]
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
