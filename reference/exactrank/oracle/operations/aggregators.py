"""The operations on a relation, and their cases."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from importlib.resources import files
from itertools import chain, combinations, product, repeat
from operator import sub
from typing import TypedDict

import exactrank
from exactrank import LimitError, Optima, Ranking, Relation, couple, kendall_risk
from exactrank.errors import require_within
from exactrank.fast.duels import majority_components
from exactrank.oracle.json_values import JsonObject
from exactrank.oracle.kinds.answer import (
    ANOTHER,
    CONVENTION,
    NORMALISED,
    TOLERANCES,
    Answer,
    KnownBug,
    Question,
    Solution,
    Tolerance,
    shown,
)
from exactrank.oracle.kinds.field import Input
from exactrank.oracle.kinds.numeric import Bounds, Vector
from exactrank.oracle.kinds.orders import Orders, by_least, by_scores
from exactrank.oracle.kinds.relations import RELATION, relation_from
from exactrank.oracle.operations import work
from exactrank.oracle.operations.operation import (
    FIRST_SIZES,
    Cases,
    Flagged,
    Operation,
    Sampler,
    Sizes,
    matrix_sizes,
)
from exactrank.scalar import HALF

ENUMERATED_CYCLE = 12
"""The longest majority cycle that Kemeny's rule solves by dynamic programming."""


class StoredCertificate(TypedDict):
    """The parts of a Kemeny certificate that a case needs."""

    relation: list[list[str]]
    order: list[int]


def _hidden(s: Sampler, entry: Callable[[int, int], Fraction]) -> Relation[int]:
    """`entry(a, b)` gives R for the places a < b of a hidden order of the labels."""
    pairs = combinations(s.order(), 2)
    return relation_from(s.m, (entry(a, b) if a < b else 1 - entry(b, a) for a, b in pairs))


def _grid(s: Sampler, denominator: int) -> Relation[int]:
    """Independent multiples of 1 / denominator: a tournament for 1, many draws for 2."""
    pairs = range(s.m * (s.m - 1) // 2)
    share = cache(lambda k: Fraction(k, denominator))
    return relation_from(s.m, (share(s.rng.randrange(denominator + 1)) for _ in pairs))


def _transitive(s: Sampler) -> Relation[int]:
    """The majorities agree with one order, by margins that can make the votes disagree."""
    return _hidden(s, lambda a, b: Fraction(s.rng.randint(9, 16), 16))


def _circle(s: Sampler) -> Relation[int]:
    """Each label beats the half of the circle that follows it, so that all scores tie."""
    win, half = s.rng.choice((Fraction(1), Fraction(3, 4))), Fraction(s.m, 2)
    return _hidden(s, lambda a, b: HALF if b - a == half else win if b - a < half else 1 - win)


def _twins(s: Sampler) -> Relation[int]:
    """Two labels that nothing tells apart."""
    r = _grid(s, s.denominator()).matrix
    return _hidden(s, lambda a, b: HALF if b == 1 else r[max(a, 1)][b])


def _near_tie(s: Sampler) -> Relation[int]:
    """A relation full of ties, with each entry moved by a hair or not at all."""
    gap, spread, between = s.gap(), s.rng.randint(0, 1), s.rng.randint
    return _hidden(s, lambda a, b: Fraction(2 + between(-spread, spread), 4) + between(-1, 1) * gap)


def _blocks(s: Sampler) -> Relation[int]:
    """Groups of up to six labels with cycles inside, each of which beats the later ones."""
    return _hidden(s, lambda a, b: Fraction(s.rng.randint(0 if a // 6 == b // 6 else 9, 16), 16))


def voters(s: Sampler) -> Relation[int]:
    """An election, preferably one whose labels all lie on one cycle of majorities."""
    elections = (_election(s) for _ in range(10 if 12 < s.m <= 24 else 0))
    cyclic = (relation for relation in elections if len(majority_components(relation)) == 1)
    return next(cyclic, None) or _election(s)


def _election(s: Sampler) -> Relation[int]:
    """The shares of 15 weighted voters, whose agreement grows with m to keep Kemeny quick."""
    agreement, weights = max(0, s.m - 24) / 80, [2] * 14 + [4]
    marks = [(w, [s.rng.random() + agreement * i / s.m for i in range(s.m)]) for w in weights]
    return _hidden(s, lambda a, b: Fraction(sum(w for w, mark in marks if mark[a] < mark[b]), 32))


def relations(s: Sampler, tied_up_to: int = 12, large_tie: bool = False) -> Iterator[Flagged]:
    """Every kind among few labels, and fewer kinds among more."""
    m = s.m
    kinds: list[tuple[bool, str, Callable[[Sampler], Relation[int]]]] = [
        (True, "transposed-relation", lambda s: _grid(s, s.denominator() if m <= 65 else 16)),
        (m <= 12, "cycle local-optimum", voters),
        (m <= 12, "cycle", _blocks),
        (m <= 33, "near-tie", _near_tie),
        (m <= 33, "certainty cycle", lambda s: _grid(s, 1)),
        (m <= 33, "ties", _twins),
        (m <= 12, "ties", lambda s: _grid(s, 4)),
        (m <= 12, "inverse-permutation another-loss", _transitive),
        (m <= tied_up_to, "ties cycle", _circle),
        # 24! is past 64 bits.
        (
            m <= tied_up_to or (large_tie and m == 24),
            "ties",
            lambda s: _hidden(s, lambda a, b: HALF),
        ),
    ]
    return ((flags, RELATION(draw(s))) for wanted, flags, draw in kinds if wanted)


@cache
def stored_certificates() -> list[StoredCertificate]:
    """Proofs of the optima of relations that tests/oracle/make_hard_kemeny.py made."""
    text = files(__package__).joinpath("hard_kemeny.jsonl").read_text(encoding="utf-8")
    return list(map(json.loads, text.splitlines()))


def hard_relations(s: Sampler) -> Iterator[tuple[Relation[int], Ranking[int]]]:
    """Relations that defeat local search, with the labels shuffled, each with an optimum."""
    for stored in stored_certificates() if s.long_cycles or s.m <= ENUMERATED_CYCLE else ():
        if len(stored["order"]) == s.m:
            old = s.order()
            upper = (Fraction(stored["relation"][a][b]) for a, b in combinations(old, 2))
            yield (
                relation_from(s.m, upper),
                Ranking.from_order(list(map(old.index, stored["order"]))),
            )


def kemeny_relations(s: Sampler) -> Iterator[Flagged]:
    """Among many labels, only the kinds whose optimum can be proved quickly."""
    for relation, best in hard_relations(s):
        certified = Solution((kendall_risk(relation, best),), Optima.from_rankings([best]), False)
        given = RELATION(relation)
        yield (
            ("local-optimum", given)
            if s.m <= ENUMERATED_CYCLE
            else ("local-optimum", given, certified)
        )
    if s.m <= ENUMERATED_CYCLE:
        yield from relations(s)
        return
    for _ in range(2 if s.m <= 50 and s.long_cycles else 0):
        yield "cycle local-optimum", RELATION(voters(s))
    yield "cycle", RELATION(_blocks(s))


def _every(s: Sampler) -> Iterator[Input]:
    if s.m <= 4 + s.thorough:
        steps = 4 if s.m <= 3 else 2 if s.m == 4 and s.thorough else 1
        grid = [Fraction(k, steps) for k in range(steps + 1)]
        for upper in product(grid, repeat=s.m * (s.m - 1) // 2):
            yield RELATION(relation_from(s.m, upper))


def _upper(entries: str) -> Input:
    """The relation with these R(a, b), R(a, c) and R(b, c)."""
    return RELATION(relation_from(3, map(Fraction, entries.split())))


def _matrix(*rows: str) -> JsonObject:
    return {"relation": [list(map(Fraction, row.split())) for row in rows]}


RELATIONS = Cases(
    known=(
        ("ties cycle", _upper("2/3 1/3 2/3")),  # the ballots abc, bca, cab
        ("ties cycle", _upper("3/5 2/5 9/10")),  # hard votes tie, soft votes do not
        ("ties cycle", _upper("5/8 3/8 7/8")),
        ("tied-ballots", _upper("7/10 3/5 3/5")),  # 3 × {a,b},c and 2 × c,a,b
        ("unranked-labels", _upper("2/3 1 2/3")),  # 2 × a and 1 × b,a,c, where unranked means last
        ("unranked-labels", _upper("1/3 2/3 2/3")),  # and where it means unknown
        ("one-sort", _upper("9/10 3/5 3/5")),  # RIC-P gives abc; one sort of its first round, acb
        ("one-sort", _upper("7/8 5/8 5/8")),
    ),
    drawn=relations,
    every=_every,
    example=_upper("1/2 1/2 1/2"),
    invalid=(
        ("no-labels", _matrix()),
        ("out-of-range", _matrix("0 2", "-1 0")),
        ("not-reciprocal", _matrix("0 1/2", "1/4 0")),
    ),
    fine_print=(("diagonal", _matrix("0 3/4 5/8", "1/4 1/2 7/8", "3/8 1/8 4")),),
)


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
WINS_LESS_LOSSES = KnownBug(
    CONVENTION,
    'the scores are wins less losses, which sort alike: it is right with returns="any_scores"',
    corrected=lambda q, answer: answer.each_number(lambda x: (x + q.m - 1) / 2),
    options=(("returns", "any_scores"),),
)
_SECOND_METHOD = KnownBug(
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
        known_bugs=[WINS_LESS_LOSSES],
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
        known_bugs=[KnownBug(NORMALISED, _UNSCALED, corrected=_summing_to_one), _SECOND_METHOD],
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
