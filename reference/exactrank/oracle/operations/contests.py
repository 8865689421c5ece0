"""The winners of a runoff and by Schulze's rule, and Bradley and Terry's weights; their cases."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain, pairwise, permutations, product
from typing import cast

from exactrank import Ballot, Profile
from exactrank.checks import CountedOrders, Strength, untied_ballots
from exactrank.fast.duels import reachable
from exactrank.fast.elections import (
    Matrix,
    first_choices,
    runoff_winners,
    schulze_links,
    strongest_paths,
    unbeaten,
)
from exactrank.oracle.kinds.answer import TOLERANCES, KnownBug, Solution
from exactrank.oracle.kinds.ballots import BALLOTS, UNRANKED, M, voters_of
from exactrank.oracle.kinds.contests import NOBODY, WINS, Fitted, Winners
from exactrank.oracle.kinds.field import Choice, Input
from exactrank.oracle.kinds.numeric import gives_each
from exactrank.oracle.operations import work
from exactrank.oracle.operations.bradley_terry import bradley_terry
from exactrank.oracle.operations.elections import ELECTION_CASES, election, strict, wins_of
from exactrank.oracle.operations.operation import (
    Cases,
    Flagged,
    Operation,
    Sampler,
    Sizes,
    matrix_sizes,
    usual_rounds,
)


def _elected(rule: Callable[[Input], Iterable[int]], x: Input) -> Solution:
    return Solution(tuple(map(Fraction, sorted(set(rule(x))))))


def _with_rivals(base: Operation, rules: dict[str, Callable[[Input], Iterable[int]]]) -> Operation:
    rivals = [(words, replace(base, solve=partial(_elected, f))) for words, f in rules.items()]
    return replace(base, rivals=rivals)


def _countable(s: Sampler) -> Iterator[Flagged]:
    """The usual elections, but for those whose voters float32 cannot count."""
    usual = ELECTION_CASES.drawn(s)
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
        yield (
            "unranked-labels" if short else "ties",
            election(s, s.rng.sample(ballots, len(ballots)), voters),
        )


def _orders(x: Input) -> CountedOrders:
    return untied_ballots(Profile(tuple(map(str, range(x.m))), x[BALLOTS]))


def _runoff(x: Input) -> list[int]:
    return runoff_winners(x.m, _orders(x))


def _rounds(leaving: Callable[[dict[int, int]], Iterable[set[int]]], x: Input) -> Iterator[int]:
    """The winners, if `leaving` gives each set that may leave next. If all leave, they tie."""
    ballots, counts = _orders(x), [set(range(x.m))]
    for left in counts:
        for out in leaving(first_choices(ballots, left)):
            if left == out or len(left) == 1:
                yield from left
            elif left - out not in counts:
                counts.append(left - out)


def _last(votes: dict[int, int]) -> set[int]:
    return {a for a, n in votes.items() if n == min(votes.values())}


def _last_with_votes(votes: dict[int, int]) -> list[set[int]]:
    some = {a: n for a, n in votes.items() if n}
    return [{a} for a in _last(some)] if len(some) > 1 else [votes.keys() - some or set(votes)]


def _but_two(votes: dict[int, int]) -> list[set[int]]:
    best = sorted(votes.values(), reverse=True)[: min(2, len(votes) - 1)]
    stay = permutations(votes, len(best))
    return [votes.keys() - two for two in stay if [votes[a] for a in two] == best]


def _cut(depth: int, x: Input) -> list[int]:
    return runoff_winners(x.m, [(order[:depth], voters) for order, voters in _orders(x)])


def _of_all_voters(x: Input) -> list[int]:
    lead = [sum(n if a in order else -n for order, n in _orders(x)) for a in range(x.m)]
    return [a if lead[a] > 0 else NOBODY for a in _runoff(x)]


_EXHAUSTED = M(3) | BALLOTS(tuple(Ballot(((a,),), n) for a, n in enumerate((2, 1, 1))))
_RUNOFF = Operation(
    "instant_runoff",
    (M, BALLOTS),
    Winners(),
    solve=partial(_elected, _runoff),
    scale=lambda x: 0,
    sizes=Sizes(12, 20, erratic=True),
    cases=replace(
        ELECTION_CASES,
        known=[("unranked-labels", _EXHAUSTED)],
        drawn=_runoffs,
        example=_EXHAUSTED,
        invalid=[
            *ELECTION_CASES.invalid,
            ("tied-ballots", {"ballots": [{"tiers": [[0, 1]], "voters": Fraction(1)}]}),
        ],
        rounds=lambda m, thorough: usual_rounds(m, thorough) * (12 if 3 <= m <= 5 else 3),
        wanted=lambda x: {len(tier) for b in x[BALLOTS] for tier in b.tiers} == {1},
    ),
)
_NOT_THE_RUNOFF: dict[str, Callable[[Input], Iterable[int]]] = {
    "the majority that it waits for counts the exhausted ballots": _of_all_voters,
    "only first choices count": partial(_cut, 1),
    "a ballot is passed on only to its second choice": partial(_cut, 2),
    "all that tie for last place leave at once": partial(_rounds, lambda votes: [_last(votes)]),
    "a label with no votes is never the one to leave": partial(_rounds, _last_with_votes),
    "all but the first two leave at once": partial(_rounds, _but_two),
}

STRENGTH = Choice(
    "strength",
    ("winning_votes", "margin"),
    usual="winning_votes",
    effects={
        "winning_votes": "a link is as strong as the votes for its winner",
        "margin": "a link is as strong as its lead, which matters with ties or short ballots",
    },
)
_UNRANKED = Choice("unranked", ["unknown"], "unknown", ["last"], UNRANKED.effects, implied=True)


def _cycles(s: Sampler) -> Iterator[Flagged]:
    """Majority cycles. After McGarvey, two ballots that cancel on all other pairs make a link."""
    yield from _countable(s)
    order = s.order()
    ring, chords = list(pairwise([*order, order[0]])), [s.order()[:2] for _ in range(s.m)]
    for links in (ring, [*ring, *chords], chords * 2) if 3 <= s.m <= 33 else ():
        rests = [[c for c in s.order() if c not in link] for link in links]
        both = [
            ([*link, *rest], [*rest[::-1], *link]) for link, rest in zip(links, rests, strict=True)
        ]
        voters = [n for n in s.rng.choices(range(1, 9 + s.m), k=len(links)) for _ in range(2)]
        yield "cycle", election(s, list(map(strict, chain(*both))), voters)
    for _ in range(3 if 3 <= s.m <= 12 else 0):
        pairs = [(a, b) for a, b in permutations(range(s.m), 2) if s.rng.random() < 0.8]
        yield "cycle unranked-labels", election(s, list(map(strict, pairs)))
        turns = [strict(order[i:] + order[:i]) for i in range(s.m)]
        tied = [
            (tuple(order[:cut]), tuple(order[cut:])) for cut in s.rng.choices(range(1, s.m), k=2)
        ]
        yield "cycle tied-ballots", election(s, [*turns, tied[0], tied[1][::-1]])


def _tally(x: Input) -> Matrix:
    work.require_steps(x.m**3 / 3, "the strongest paths")
    return wins_of(x | UNRANKED(x[_UNRANKED]))


def _links(x: Input) -> Matrix:
    return schulze_links(_tally(x), cast(Strength, x[STRENGTH]))


def _pivot_inside(x: Input) -> list[int]:
    paths = _links(x)
    for a, b, via in permutations(range(x.m), 3):
        paths[a][b] = max(paths[a][b], min(paths[a][via], paths[via][b]))
    return unbeaten(paths) or [NOBODY]


def _greatest(scores: Iterable[int]) -> list[int]:
    listed = list(scores)
    return [a for a, score in enumerate(listed) if score == max(listed)]


def _strictly(x: Input) -> list[int]:
    paths = strongest_paths(_links(x))
    beats = [sum(n > paths[b][a] for b, n in enumerate(row)) for a, row in enumerate(paths)]
    return [a for a, n in enumerate(beats) if n == x.m - 1] or [NOBODY]


_SCHULZE = Operation(
    "schulze",
    (M, BALLOTS, STRENGTH, _UNRANKED),
    Winners(),
    solve=partial(_elected, lambda x: unbeaten(strongest_paths(_links(x)))),
    scale=lambda x: 0,
    sizes=replace(matrix_sizes(33, 129), in_vectors=17),
    cases=replace(
        ELECTION_CASES,
        drawn=_cycles,
        rounds=lambda m, thorough: usual_rounds(m, thorough) * (3 if 3 <= m <= 9 else 1),
    ),
)
_NOT_SCHULZE: dict[str, Callable[[Input], Iterable[int]]] = {
    "it follows no paths, so a cycle has no winner": lambda x: unbeaten(_links(x)) or [NOBODY],
    "a lost or drawn duel is a link too": lambda x: unbeaten(strongest_paths(_tally(x))),
    "the loop over the middle label is the innermost, not the outermost": _pivot_inside,
    "a winner must beat every other, so a tie has none": _strictly,
    "it is minimax: the least worst defeat wins": lambda x: _greatest(
        -max(column) for column in zip(*_links(x), strict=True)
    ),
}


def _wins(m: int, count: Callable[[int, int], int]) -> Input:
    return WINS(tuple(tuple(Fraction(a != b and count(a, b)) for b in range(m)) for a in range(m)))


def _leagues(s: Sampler) -> Iterator[Flagged]:
    """Dense and sparse ones; and among few labels, those on which an iteration is slow."""
    m, place, draw = s.m, s.order(), s.rng.randint
    yield "transposed-relation", _wins(m, lambda a, b: draw(1, 9) + 9 * (place[a] < place[b]))
    yield "certainty", _wins(m, lambda a, b: draw(0, 1) * draw(1, 9) + ((a + 1) % m == b))
    yield "unranked-labels", _wins(m, lambda a, b: draw(1, 9) * ((place[a] - place[b]) % 2))
    if m <= 6:
        yield "ties", _wins(m, lambda a, b: 1 + a + b)
        yield "many-voters", _wins(m, lambda a, b: draw(100, 999))
        yield "certainty", _wins(m, lambda a, b: draw(1, 3) * (30 if place[a] == 0 else 1))
        yield (
            "local-optimum",
            _wins(m, lambda a, b: {1: 1, -1: draw(2, 4)}.get(place[a] - place[b], 0)),
        )


def _has_an_estimate(x: Input) -> bool:
    beaten = [[b for b, n in enumerate(row) if n] for row in x[WINS]]
    return set(reachable(beaten)) == {2**x.m - 1}


def _fit(x: Input) -> Solution:
    work.require(10 * x.m**3, chain(*x[WINS]), "the fit")
    return Solution(tuple(bradley_terry(x[WINS])))


def _shares(rate: bool, x: Input) -> list[Fraction]:
    games = [sum(row) + sum(other[a] for other in x[WINS]) for a, row in enumerate(x[WINS])]
    scores = [Fraction(sum(row), n if rate else 1) for row, n in zip(x[WINS], games, strict=True)]
    return [score / sum(scores) for score in scores]


def _padded(more: Fraction, x: Input) -> Input:
    rows = enumerate(x[WINS])
    return WINS(tuple(tuple(n + more * (a != b) for b, n in enumerate(row)) for a, row in rows))


_FIXED_POINT, _THREE_TO_ONE = "wrong fixed point", _wins(2, lambda a, b: 3 - 2 * a)
_ROUGHLY = replace(TOLERANCES["float64"], regret=Fraction(1, 100))
_BRADLEY_TERRY = Operation(
    "bradley_terry",
    (WINS,),
    Fitted("weight"),
    solve=_fit,
    scale=lambda x: 1,
    sizes=Sizes(33, 65, least=2, in_vectors=17),
    cases=Cases(
        [("transposed-relation", _THREE_TO_ONE)],
        _leagues,
        lambda s: (),
        _THREE_TO_ONE,
        [
            (flag, {"wins": [[Fraction(0), Fraction(3)], [Fraction(n), Fraction(0)]]})
            for flag, n in (("undefined", 0), ("out-of-range", -1))
        ],
        wanted=_has_an_estimate,
    ),
    known_bugs=[
        gives_each(_FIXED_POINT, "the weights go by the total wins", partial(_shares, False)),
        gives_each(
            _FIXED_POINT, "the weights go by the share of games won", partial(_shares, True)
        ),
        *(
            KnownBug(_FIXED_POINT, f"a prior adds {n} to each count", partial(_padded, n))
            for n in (Fraction(1), Fraction(1, 2))
        ),
        KnownBug("not converged", "it is near: it stops early, or has a prior", tolerance=_ROUGHLY),
    ],
)

CONTESTS = (
    _with_rivals(_RUNOFF, _NOT_THE_RUNOFF),
    _with_rivals(_SCHULZE, _NOT_SCHULZE),
    _BRADLEY_TERRY,
)
