"""The operations on counted ballots, and their cases."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain, combinations, groupby, pairwise, permutations, product
from typing import TypeAlias, TypeVar

import exactrank
from exactrank import Ballot, Profile, Ranking, Relation
from exactrank.ballots import Tiers, Unranked
from exactrank.checks import Strength, untied_ballots
from exactrank.fast.elections import (
    first_choices,
    relation_from_wins,
    runoff_winners,
    schulze_links,
    strongest_paths,
    unbeaten,
)
from exactrank.oracle.kinds.answer import Question, Solution, Tolerance, Value
from exactrank.oracle.kinds.ballots import (
    BALLOTS,
    NOBODY,
    UNRANKED,
    M,
    Winners,
    is_tied,
    strict,
    voters_of,
)
from exactrank.oracle.kinds.bugs import KnownBug, computes
from exactrank.oracle.kinds.field import Choice, Input, Numbers
from exactrank.oracle.kinds.numeric import Bounds, Matrix, Vector, rows_of
from exactrank.oracle.kinds.orders import by_least, by_scores
from exactrank.oracle.operations import work
from exactrank.oracle.operations.aggregators import (
    ENUMERATED_CYCLE,
    KEMENY_SIZES,
    WINS_LESS_LOSSES,
    hard_relations,
    solve_kemeny,
)
from exactrank.oracle.operations.operation import (
    Cases,
    Flagged,
    Operation,
    Sampler,
    Sizes,
    matrix_sizes,
    usual_rounds,
)
from exactrank.oracle.operations.scores import patterns
from exactrank.scalar import HALF, Exact

# Past 31 and 32 bits, and then past what float32 or float64 can count. The lead is the least
# that the arithmetic can tell.
_MANY_VOTERS = {
    "float32": ((2**31, 2**8), (2**32, 2**9)),
    "float64": ((2**31, 1), (2**32, 1), (2**35, 1)),
    "exact": ((2**31, 1), (2**32, 1), (2**53, 1)),
}


def _by_level(labels: Sequence[int], levels: Sequence[int]) -> Tiers:
    pairs = sorted(zip(levels, labels, strict=True), key=lambda pair: pair[0])
    return tuple(tuple(a for _, a in tier) for _, tier in groupby(pairs, lambda pair: pair[0]))


def _tiers(s: Sampler, tied: bool, short: bool, absent: int = -1) -> Tiers:
    labels = [label for label in s.order() if label != absent] or [0]
    labels = labels[: s.rng.randint(1, len(labels))] if short else labels
    return _by_level(labels, s.rng.choices(range(s.m), k=len(labels))) if tied else strict(labels)


def _election(s: Sampler, ballots: Sequence[Tiers], voters: Sequence[int] = ()) -> Input:
    voters = voters or s.rng.choices(range(1, 10), k=len(ballots))
    return M(s.m) | BALLOTS(tuple(map(Ballot, ballots, voters)))


def _elections(s: Sampler) -> Iterator[Flagged]:
    m, few = s.m, s.rng.randint(2, 6)
    # Among many labels, some whole rankings keep the ties in the result small.
    whole = [_tiers(s, False, False) for _ in range(3 if m > 6 else 0)]
    tied_and_short = [_tiers(s, True, True) for _ in range(few)]
    yield "tied-ballots unranked-labels", _election(s, whole + tied_and_short)
    yield "inverse-permutation", _election(s, [_tiers(s, False, False) for _ in range(few)])
    if m > 33:
        return
    a, b = _tiers(s, False, False), _tiers(s, True, True)
    many, lead = s.rng.choice(_MANY_VOTERS[s.arithmetic])
    yield "many-voters", _election(s, [a, b, _tiers(s, False, False)], [many + lead, 3, many // 2])
    if m > 12:
        return
    if 4 <= m <= 9:
        # Code that takes m! steps for each ballot must show that it is slow while m is small.
        count = 1100 if m == 9 else 300
        yield "many-voters", _election(s, [_tiers(s, i % 3 == 0, i % 4 == 0) for i in range(count)])
    absent = s.rng.choice((0, m - 1))
    yield "unranked-labels", _election(s, [_tiers(s, False, i > 0, absent) for i in range(few)])
    yield "tied-ballots", _election(s, whole + [_tiers(s, True, False) for _ in range(few)])
    yield "repeated-order", _election(s, [a, b, a, *whole])
    if m <= 6:
        yield "many-voters near-tie", _election(s, [a[::-1], a], [many, many + lead])
        yield "ties", _election(s, [a, a[::-1]], [2, 2])
        yield "ties cycle", _election(s, [a[i:] + a[:i] for i in range(m)], [1] * m)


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
    return _election(s, ballots, voters)


def _kemeny_elections(s: Sampler) -> Iterator[Flagged]:
    """Among many labels, random voters disagree only within small groups."""
    yield from (("local-optimum", _with_margins(s, hard)) for hard, _ in hard_relations(s))
    if s.m <= ENUMERATED_CYCLE:
        yield from _elections(s)
        return
    order = s.order()
    groups = [order[start : start + 5] for start in range(0, s.m, 5)]
    ballots = [strict(a for g in groups for a in s.rng.sample(g, len(g))) for _ in range(5)]
    yield "cycle", _election(s, ballots, [3, 4, 5, 6, 7])


def _every(s: Sampler) -> Iterator[Input]:
    """Every ballot alone, and up to m = 3 every two."""
    if s.m > 4 + s.thorough:
        return
    parts = (part for size in range(1, s.m + 1) for part in combinations(range(s.m), size))
    ballots = [_by_level(part, levels) for part in parts for levels in patterns(len(part))]
    yield from (_election(s, [ballot]) for ballot in ballots)
    for two in combinations(ballots, 2) if s.m <= 3 else ():
        yield _election(s, two, s.rng.choice(((1, 1), (2, 1), (1, 2))))


def _countable(s: Sampler) -> Iterator[Flagged]:
    """The usual elections, but for those whose voters float32 cannot count."""
    usual = _elections(s)
    return (x for x in usual if s.arithmetic != "float32" or voters_of(x[1][BALLOTS]) < 2**23)


def _runoffs(s: Sampler) -> Iterator[Flagged]:
    """Close races. Ties multiply the work, so among many labels each is somebody's first."""
    yield from _countable(s) if s.m <= 6 else ()
    for short, most in product((False, True), (2, 8, 50) if s.m <= 7 else (8, 50)):
        firsts = [*range(s.m), *s.rng.choices(range(s.m), k=s.rng.randint(0, 2 * s.m))]
        unloved = s.rng.randrange(2 * s.m)
        orders = [list(dict.fromkeys([a, *s.order()])) for a in firsts if a != unloved]
        ballots = [strict(order[: s.rng.randint(1, s.m) if short else s.m]) for order in orders]
        voters = [s.rng.randint(1, most) for _ in ballots]
        flag = "unranked-labels" if short else "ties"
        yield flag, _election(s, s.rng.sample(ballots, len(ballots)), voters)


def _cycles(s: Sampler) -> Iterator[Flagged]:
    """Majority cycles. After McGarvey, two ballots that cancel on all other pairs make a link."""
    yield from _countable(s)
    order = s.order()
    ring, chords = list(pairwise([*order, order[0]])), [s.order()[:2] for _ in range(s.m)]
    for links in (ring, [*ring, *chords], chords * 2) if 3 <= s.m <= 33 else ():
        ballots = []
        for link in links:
            rest = [label for label in s.order() if label not in link]
            ballots += [strict([*link, *rest]), strict([*rest[::-1], *link])]
        voters = [n for n in s.rng.choices(range(1, 9 + s.m), k=len(links)) for _ in range(2)]
        yield "cycle", _election(s, ballots, voters)
    for _ in range(3 if 3 <= s.m <= 12 else 0):
        pairs = [(a, b) for a, b in permutations(range(s.m), 2) if s.rng.random() < 0.8]
        yield "cycle unranked-labels", _election(s, list(map(strict, pairs)))
        turns = [strict(order[i:] + order[:i]) for i in range(s.m)]
        cuts = s.rng.choices(range(1, s.m), k=2)
        tied = [(tuple(order[:cut]), tuple(order[cut:])) for cut in cuts]
        yield "cycle tied-ballots", _election(s, [*turns, tied[0], tied[1][::-1]])


def _json_ballot(tiers: list[list[int]], voters: int = 1) -> object:
    return {"tiers": tiers, "voters": Fraction(voters)}


_TIED = M(3) | BALLOTS((Ballot(((0, 1), (2,)), 3), Ballot(strict([2, 0, 1]), 2)))
_SHORT = M(3) | BALLOTS((Ballot(((0,),), 2), Ballot(strict([1, 0, 2]), 1)))
_EXHAUSTED = M(3) | BALLOTS(tuple(Ballot(((a,),), n) for a, n in enumerate((2, 1, 1))))
_ELECTIONS = Cases(
    _elections,
    _every,
    M(3) | BALLOTS((Ballot(((0, 1, 2),), 1),)),
    invalid=[
        ("no-labels", {"m": 0}),
        ("repeated-label", {"ballots": [_json_ballot([[0], [1, 0]])]}),
        ("out-of-range", {"ballots": [_json_ballot([[0], [3]])]}),
        ("out-of-range", {"ballots": [_json_ballot([[0], [1]], 2), _json_ballot([[1], [0]], -1)]}),
    ],
    # Borda's counts are 13/2, 9/2 and 4. With the short ballots, either of two can win.
    fixed=[("tied-ballots", _TIED), ("unranked-labels", _SHORT)],
    precondition=lambda x: bool(x[BALLOTS]),
)
_RUNOFFS = Cases(
    _runoffs,
    _every,
    _EXHAUSTED,
    invalid=[*_ELECTIONS.invalid, ("tied-ballots", {"ballots": [_json_ballot([[0, 1]])]})],
    fixed=[("unranked-labels", _EXHAUSTED)],
    rounds=lambda m, thorough: usual_rounds(m, thorough) * (12 if 3 <= m <= 5 else 3),
    precondition=lambda x: bool(x[BALLOTS]) and not any(map(is_tied, x[BALLOTS])),
)
_CYCLES = replace(
    _ELECTIONS,
    drawn=_cycles,
    rounds=lambda m, thorough: usual_rounds(m, thorough) * (3 if 3 <= m <= 9 else 1),
)

_STRENGTH = Choice[Strength](
    "strength",
    {
        "winning_votes": "a link is as strong as the votes for its winner",
        "margin": "a link is as strong as its lead, which matters with ties or short ballots",
    },
)
_IMPLIED_UNRANKED = Choice[Unranked]("unranked", UNRANKED.effects, extra=["last"], implied=True)


def _voters(x: Input) -> int:
    return voters_of(x[BALLOTS])


def _profile(x: Input) -> Profile:
    return Profile(tuple(map(str, range(x.m))), x[BALLOTS])


def _wins(x: Input) -> list[list[int]]:
    named = sum(len(tier) for ballot in x[BALLOTS] for tier in ballot.tiers)
    work.require_tally(x.m, named, _voters(x))
    return exactrank.tally(
        _profile(x), unranked=x[UNRANKED if UNRANKED in x else _IMPLIED_UNRANKED]
    )


def _relation(x: Input) -> Relation[int]:
    return relation_from_wins(range(x.m), _wins(x), _voters(x))


def _borda(x: Input) -> Value:
    voters = _voters(x)
    return {a: voters * votes for a, votes in exactrank.weighted_votes(_relation(x)).items()}


class _Duels(Vector):
    """Copeland's scores. Where floats cannot count the voters, a close duel may go either way."""

    def bounds(self, question: Question, tolerance: Tolerance) -> Bounds:
        x, voters = question.input, _voters(question.input)
        if tolerance.exact or voters < 1 / tolerance.epsilon:
            return super().bounds(question, tolerance)
        hair = tolerance.regret * voters
        least = _by_duels(lambda won, lost, n: won - lost > hair, x)
        most = _by_duels(lambda won, lost, n: won - lost >= -hair, x)
        return [(least[label], most[label]) for label in least]


def _cost(x: Input, ranking: Ranking[int]) -> Fraction:
    """How many strict preferences of voters the ranking contradicts."""
    wins = _wins(x)
    return Fraction(sum(wins[b][a] for a, b in combinations(ranking.order, 2)))


def _kemeny(x: Input) -> Solution:
    solution = solve_kemeny(_relation(x))
    assert solution.optima is not None
    return replace(solution, numbers=(_cost(x, solution.optima.first()),))


Rule = TypeVar("Rule")
Points: TypeAlias = Callable[[int, int, int], Exact]
"""What a label gets against another, for its wins, its losses and the number of voters."""


def _each_duel(points: Points, x: Input) -> Numbers:
    wins, voters, pairs = _wins(x), _voters(x), product(range(x.m), repeat=2)
    each = (0 if a == b else points(wins[a][b], wins[b][a], voters) for a, b in pairs)
    return tuple(map(Fraction, each))


def _by_duels(points: Points, x: Input) -> dict[int, Fraction]:
    return {a: sum(row, Fraction(0)) for a, row in enumerate(rows_of(_each_duel(points, x)))}


def _by_tiers(points: Callable[[int, Tiers, int], int], x: Input) -> Value:
    """Borda's count, if `points(m, tiers, i)` go to each label in tier i, and none to the rest."""
    scores = dict.fromkeys(range(m := x.m), Fraction(0))
    for ballot in x[BALLOTS]:
        for i, tier in enumerate(ballot.tiers):
            for label in tier:
                scores[label] += ballot.voters * points(m, ballot.tiers, i)
    return scores


_NOT_THE_TALLY: dict[str, Points] = {
    "a tie or an unranked pair counts for both labels": lambda won, lost, n: n - lost,
    "a tie or an unranked pair is a half for each": lambda won, lost, n: HALF * (n + won - lost),
    "it gives the margins": lambda won, lost, n: won - lost,
}
_NOT_COPELAND: dict[str, Points] = {
    "a drawn duel scores nothing, not a half": lambda won, lost, n: won > lost,
    "a drawn duel scores as a win": lambda won, lost, n: won >= lost,
    "a duel is won only by a majority of all the voters": lambda won, lost, n: (
        HALF if 2 * won == n else 2 * won > n
    ),
    "it adds up the margins, not the duels won": lambda won, lost, n: won - lost,
}
_NOT_BORDA: dict[str, Callable[[int, Tiers, int], int]] = {
    "points go by the number of the tier, so a tie takes up one place": lambda m, t, i: m - 1 - i,
    "points go by the length of the ballot, not by m": lambda m, t, i: len(t) - 1 - i,
    "points run from m down to 1 by tier, not from m - 1 down to 0": lambda m, t, i: m - i,
    "tied labels all get the points of their best": lambda m, t, i: m - 1 - sum(map(len, t[:i])),
    "only first places count": lambda m, t, i: i == 0,
}
_ONLY_WINS = computes(
    "a label scores only for those that it beats, and nothing for a tie or an unranked pair",
    partial(_by_duels, lambda won, lost, n: won),
)


def _bugs(solve: Callable[[Rule, Input], Value], rules: Mapping[str, Rule]) -> list[KnownBug]:
    return [computes(meaning, partial(solve, rule)) for meaning, rule in rules.items()]


def _runoff(x: Input, depth: int | None = None) -> list[int]:
    """The winners, if each ballot is read only to this depth."""
    orders = untied_ballots(_profile(x))
    return sorted(runoff_winners(x.m, [(order[:depth], voters) for order, voters in orders]))


def _by_rounds(leaving: Callable[[dict[int, int]], Iterable[set[int]]], x: Input) -> list[int]:
    """The winners, if `leaving` gives each set that may leave next. If all leave, they tie."""
    ballots, rounds, winners = untied_ballots(_profile(x)), [set(range(x.m))], set()
    for left in rounds:
        for out in leaving(first_choices(ballots, left)):
            if left == out or len(left) == 1:
                winners |= left
            elif left - out not in rounds:
                rounds.append(left - out)
    return sorted(winners)


def _last(votes: dict[int, int]) -> set[int]:
    return {a for a, n in votes.items() if n == min(votes.values())}


def _last_with_votes(votes: dict[int, int]) -> list[set[int]]:
    some = {a: n for a, n in votes.items() if n}
    return [{a} for a in _last(some)] if len(some) > 1 else [votes.keys() - some or set(votes)]


def _but_two(votes: dict[int, int]) -> list[set[int]]:
    best = sorted(votes.values(), reverse=True)[: min(2, len(votes) - 1)]
    stay = permutations(votes, len(best))
    return [votes.keys() - two for two in stay if [votes[a] for a in two] == best]


def _of_all_voters(x: Input) -> list[int]:
    orders = untied_ballots(_profile(x))
    lead = [sum(n if a in order else -n for order, n in orders) for a in range(x.m)]
    return sorted({a if lead[a] > 0 else NOBODY for a in _runoff(x)})


_RUNOFF_BUGS = [
    computes("the majority that it waits for counts the exhausted ballots", _of_all_voters),
    computes("only first choices count", partial(_runoff, depth=1)),
    computes("a ballot is passed on only to its second choice", partial(_runoff, depth=2)),
    computes("all that tie for last leave at once", partial(_by_rounds, lambda v: [_last(v)])),
    computes("a label with no votes never leaves", partial(_by_rounds, _last_with_votes)),
    computes("all but the first two leave at once", partial(_by_rounds, _but_two)),
]


def _links(x: Input) -> list[list[int]]:
    work.require_steps(x.m**3 / 3, "the strongest paths")
    return schulze_links(_wins(x), x[_STRENGTH])


def _pivot_inside(x: Input) -> list[int]:
    paths = _links(x)
    for a, b, via in permutations(range(x.m), 3):
        paths[a][b] = max(paths[a][b], min(paths[a][via], paths[via][b]))
    return unbeaten(paths) or [NOBODY]


def _strictly(x: Input) -> list[int]:
    paths = strongest_paths(_links(x))
    beats = [sum(n > paths[b][a] for b, n in enumerate(row)) for a, row in enumerate(paths)]
    return [a for a, n in enumerate(beats) if n == x.m - 1] or [NOBODY]


def _minimax(x: Input) -> list[int]:
    worst = list(map(max, zip(*_links(x), strict=True)))
    return [label for label, defeat in enumerate(worst) if defeat == min(worst)]


_NO_PATHS = "it follows no paths, so a cycle has no winner"
_SCHULZE_BUGS = [
    computes(_NO_PATHS, lambda x: unbeaten(_links(x)) or [NOBODY]),
    computes("a lost or drawn duel is a link too", lambda x: unbeaten(strongest_paths(_wins(x)))),
    computes("the loop over the middle label is the innermost, not the outermost", _pivot_inside),
    computes("a winner must beat every other, so a tie has none", _strictly),
    computes("it is minimax: the least worst defeat wins", _minimax),
]

_TALLY = Operation(
    "tally",
    (M, BALLOTS, UNRANKED),
    Matrix("the voters who prefer j to i", counted=True),
    lambda x: chain(*_wins(x)),
    matrix_sizes(129, 257),
    _ELECTIONS,
    _bugs(_each_duel, _NOT_THE_TALLY),
    scale=_voters,
)

ELECTIONS = (
    _TALLY,
    replace(
        _TALLY,
        name="borda",
        result=by_scores(Vector("score")),
        solve=_borda,
        known_bugs=[_ONLY_WINS, *_bugs(_by_tiers, _NOT_BORDA)],
        scale=lambda x: _voters(x) * max(1, x.m - 1),
    ),
    replace(
        _TALLY,
        name="ballot_copeland",
        result=by_scores(_Duels("score")),
        solve=lambda x: exactrank.hard_votes(_relation(x)),
        known_bugs=[WINS_LESS_LOSSES, *_bugs(_by_duels, _NOT_COPELAND)],
        scale=lambda x: max(1, x.m - 1),
    ),
    Operation(
        "ballot_kemeny",
        _TALLY.fields,
        by_least("cost", _cost),
        _kemeny,
        KEMENY_SIZES,
        replace(_ELECTIONS, drawn=_kemeny_elections),
        scale=lambda x: _voters(x) * max(1, x.m * (x.m - 1) // 2),
    ),
    Operation(
        "instant_runoff",
        (M, BALLOTS),
        Winners(),
        _runoff,
        Sizes(12, 20, erratic=True),
        _RUNOFFS,
        _RUNOFF_BUGS,
    ),
    Operation(
        "schulze",
        (M, BALLOTS, _STRENGTH, _IMPLIED_UNRANKED),
        Winners(),
        lambda x: unbeaten(strongest_paths(_links(x))),
        replace(matrix_sizes(33, 129), in_vectors=17),
        _CYCLES,
        _SCHULZE_BUGS,
    ),
)
