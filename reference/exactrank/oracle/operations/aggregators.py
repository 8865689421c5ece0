"""The operations on a relation, and their cases."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from importlib.resources import files
from itertools import chain, combinations, product
from typing import Any

import exactrank
from exactrank import LimitError, Optima, Ranking, Relation, kendall_risk
from exactrank.errors import require_within
from exactrank.fast.duels import majority_components
from exactrank.oracle import json_values as js
from exactrank.oracle.kinds.answer import (
    TOLERANCES,
    Answer,
    Question,
    Solution,
    Tolerance,
    Value,
    shown,
)
from exactrank.oracle.kinds.bugs import Cause, KnownBug, summing_to_one
from exactrank.oracle.kinds.calling import Argument, CallingConvention, Notation
from exactrank.oracle.kinds.field import EACH_ENTRY_UP_TO, Field, Input, Numbers, Renaming, rounded
from exactrank.oracle.kinds.numeric import Bounds, Vector, rows_of, without_diagonal
from exactrank.oracle.kinds.orders import Orders, Regrets, by_least, by_scores
from exactrank.oracle.operations import work
from exactrank.oracle.operations.operation import (
    FIRST_SIZES,
    Case,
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
MAX_SEARCHED_CYCLE = 250
MAX_SEARCH_SECONDS = 30


def relation_from(m: int, upper: Iterable[Fraction]) -> Relation[int]:
    """The relation with this upper triangle, row by row."""
    rows = [[Fraction(0)] * m for _ in range(m)]
    for (i, j), r in zip(combinations(range(m), 2), upper, strict=True):
        rows[i][j], rows[j][i] = r, 1 - r
    return Relation(range(m), rows)


class RelationField(Field[Relation[int]]):
    """An m × m matrix of P(i before j). Its diagonal is not looked at."""

    schema = js.MATRIX

    def from_json(self, value: object) -> Relation[int]:
        rows = js.read_square(value, self.what)
        entries = js.read_numbers(without_diagonal(rows), f"an entry of {self.what}")
        return Relation(range(len(rows)), rows_of(entries))

    def to_json(self, value: Relation[int], notation: Notation) -> object:
        return list(map(notation.numbers, value.matrix))

    def argument(self, name: str, given: Input, calling: CallingConvention) -> Argument:
        return calling.real(list(map(calling.numbers, given[self].matrix)))

    def size(self, value: Relation[int]) -> int:
        return len(value.labels)

    def restricted(self, value: Relation[int], kept: Renaming, given: Input) -> Relation[int]:
        return relation_from(len(kept), (value[pair] for pair in combinations(kept, 2)))

    def shrink(self, value: Relation[int], m: int) -> Iterator[Relation[int]]:
        upper = tuple(value[pair] for pair in combinations(range(m), 2))
        return (relation_from(m, entries) for entries in rounded(upper, m <= EACH_ENTRY_UP_TO))

    def known_bugs(self) -> Iterator[KnownBug]:
        def transposed(x: Input) -> Input:
            return self(Relation(range(x.m), list(zip(*x[self].matrix, strict=True))))

        yield KnownBug(Cause.TRANSPOSED, "entry [i][j] is taken for P(j before i)", transposed)


RELATION = RelationField("relation")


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


def _cyclic_election(s: Sampler) -> Relation[int]:
    """An election, preferably one whose labels all lie on one cycle of majorities."""
    elections = (_election(s) for _ in range(10 if 12 < s.m <= 24 else 0))
    cyclic = (relation for relation in elections if len(majority_components(relation)) == 1)
    return next(cyclic, None) or _election(s)


def _election(s: Sampler) -> Relation[int]:
    """The shares of 15 weighted voters, whose agreement grows with m to keep Kemeny quick."""
    agreement, weights = max(0, s.m - 24) / 80, [2] * 14 + [4]
    marks = [(w, [s.rng.random() + agreement * i / s.m for i in range(s.m)]) for w in weights]
    return _hidden(s, lambda a, b: Fraction(sum(w for w, mark in marks if mark[a] < mark[b]), 32))


def _relations(s: Sampler, tied_up_to: int = 12, large_tie: bool = False) -> Iterator[Flagged]:
    """Every kind among few labels, and fewer kinds among more."""
    m = s.m
    all_tied = m <= tied_up_to or (large_tie and m == 24)  # 24! is past 64 bits
    kinds: list[tuple[bool, str, Callable[[Sampler], Relation[int]]]] = [
        (True, "transposed-relation", lambda s: _grid(s, s.denominator() if m <= 65 else 16)),
        (m <= 12, "cycle local-optimum", _cyclic_election),
        (m <= 12, "cycle", _blocks),
        (m <= 33, "near-tie", _near_tie),
        (m <= 33, "certainty cycle", lambda s: _grid(s, 1)),
        (m <= 33, "ties", _twins),
        (m <= 12, "ties", lambda s: _grid(s, 4)),
        (m <= 12, "inverse-permutation another-loss", _transitive),
        (m <= tied_up_to, "ties cycle", _circle),
        (all_tied, "ties", lambda s: _hidden(s, lambda a, b: HALF)),
    ]
    return ((flags, RELATION(draw(s))) for wanted, flags, draw in kinds if wanted)


@cache
def stored_certificates() -> list[dict[str, Any]]:
    """Proofs of the optima of relations that tests/oracle/make_hard_kemeny.py made."""
    text = files(__package__).joinpath("hard_kemeny.jsonl").read_text(encoding="utf-8")
    return list(map(json.loads, text.splitlines()))


def hard_relations(s: Sampler) -> Iterator[tuple[Relation[int], Ranking[int]]]:
    """Relations that defeat local search, with the labels shuffled, each with an optimum."""
    for stored in stored_certificates() if s.long_cycles or s.m <= ENUMERATED_CYCLE else ():
        if len(stored["order"]) == s.m:
            old = s.order()
            upper = (Fraction(stored["relation"][a][b]) for a, b in combinations(old, 2))
            best = Ranking.from_order(list(map(old.index, stored["order"])))
            yield relation_from(s.m, upper), best


def _kemeny_relations(s: Sampler) -> Iterator[Flagged]:
    """Among many labels, only the kinds whose optimum can be proved quickly."""
    if s.m <= ENUMERATED_CYCLE:
        yield from (("local-optimum", RELATION(relation)) for relation, _ in hard_relations(s))
        yield from _relations(s)
        return
    for relation, best in hard_relations(s):
        certified = Solution((kendall_risk(relation, best),), Optima.from_rankings([best]), False)
        yield "local-optimum", RELATION(relation), certified
    for _ in range(2 if s.m <= 50 and s.long_cycles else 0):
        yield "cycle local-optimum", RELATION(_cyclic_election(s))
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


def _matrix(*rows: str) -> js.JsonObject:
    return {"relation": [list(map(Fraction, row.split())) for row in rows]}


_RELATIONS = Cases(
    fixed=(
        ("ties cycle", _upper("2/3 1/3 2/3")),  # the ballots abc, bca, cab
        ("ties cycle", _upper("3/5 2/5 9/10")),  # hard votes tie, soft votes do not
        ("ties cycle", _upper("5/8 3/8 7/8")),
        ("tied-ballots", _upper("7/10 3/5 3/5")),  # 3 × {a,b},c and 2 × c,a,b
        ("unranked-labels", _upper("2/3 1 2/3")),  # 2 × a and 1 × b,a,c, where unranked means last
        ("unranked-labels", _upper("1/3 2/3 2/3")),  # and where it means unknown
        ("one-sort", _upper("9/10 3/5 3/5")),  # RIC-P gives abc; one sort of its first round, acb
        ("one-sort", _upper("7/8 5/8 5/8")),
    ),
    drawn=_relations,
    exhaustive=_every,
    example=_upper("1/2 1/2 1/2"),
    invalid=(
        ("no-labels", _matrix()),
        ("out-of-range", _matrix("0 2", "-1 0")),
        ("not-reciprocal", _matrix("0 1/2", "1/4 0")),
    ),
    protocol_only=(("diagonal", _matrix("0 3/4 5/8", "1/4 1/2 7/8", "3/8 1/8 4")),),
)


def _weighted_voting(x: Input) -> Value:
    work.require_votes(x[RELATION])
    return exactrank.weighted_votes(x[RELATION])


class _HardVotes(Vector):
    """Copeland's scores. Floats may take a duel that is won by a hair for a draw."""

    def bounds(self, question: Question, tolerance: Tolerance) -> Bounds:
        if tolerance.exact:
            return super().bounds(question, tolerance)
        hair, rows, bounds = float(tolerance.regret), question.input[RELATION].matrix, []
        for score, row in zip(question.solution.numbers, rows, strict=True):
            close = [r for r in row if abs(float(r) - 0.5) <= hair]
            won, lost = sum(r > HALF for r in close), sum(r < HALF for r in close)
            bounds.append((score - won * HALF, score + lost * HALF))
        return bounds


def solve_kemeny(relation: Relation[int]) -> Solution:
    """The least risk and its orders, by dynamic programming or else by the search."""
    work.require_additions(len(relation.labels) ** 2, chain(*relation.matrix), "adding the pairs")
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
        return Solution((found.risk,), Optima.from_rankings([found.ranking]), complete=False)
    return Solution((found.risk,), found.optima)


def _coupling(x: Input) -> Numbers:
    work.require_solves(x[RELATION], 1)
    return tuple(p for _, p in exactrank.couple(x[RELATION]).items())


def _second_method(x: Input) -> Value:
    """That method minimises the sum of (R(j, i) p(i) - R(i, j) p(j))², with p summing to 1."""
    import numpy as np

    r, ones = np.array(x[RELATION].matrix, dtype=float), np.ones((x.m, 1))
    lagrange = np.block([[np.diag((r**2).sum(axis=0)) - r * r.T, ones], [ones.T, 0]])
    return map(Fraction, np.linalg.lstsq(lagrange, np.eye(x.m + 1)[-1])[0][:-1])


def _ric_p(x: Input) -> Value:
    # One order takes m solves, which shrink as the labels go: about m / 4 of the first.
    work.require_solves(x[RELATION], x.m // 4 + 1)
    return exactrank.ric_p(x[RELATION], max_subsets=work.affordable_subsets(x[RELATION]))


def _regrets_in_rounds(question: Question, ranking: Ranking[int], tolerance: Tolerance) -> Regrets:
    """Each round is judged among the labels that the answer itself has left."""
    for done, label in enumerate(ranking.order[:-1]):
        p = exactrank.couple(question.input[RELATION].restricted_to(ranking.order[done:]))
        best = max(p.outcomes, key=p.probability)
        lead = p.probability(best) - p.probability(label)
        yield lead, f"round {done + 1} takes label {label}, but {best} is likelier by {shown(lead)}"


def _from_one_sort(question: Question, answer: Answer) -> Answer:
    """A right answer in place of orders that sort one coupling, and no answer for any other."""
    one_sort = replace(_WEIGHTED_VOTING, solve=lambda x: dict(enumerate(_coupling(x))))
    optima = question.solution.optima
    if optima is None or Case(one_sort, question.input).judge(answer, TOLERANCES["float32"]):
        return Answer()
    return Answer(orders=(optima.first().order,) if answer.orders else ())


_WEIGHTED_VOTING = Operation(
    "weighted_voting",
    (RELATION,),
    by_scores(Vector("score")),
    _weighted_voting,
    matrix_sizes(257, 513),
    replace(_RELATIONS, drawn=partial(_relations, large_tie=True)),
    scale=lambda x: max(1, x.m - 1),
)
_KEMENY_LADDER = (*FIRST_SIZES[:14], 18, 20, 22, 24, 27, 30, 33, 40, 50, 65)
KEMENY_SIZES = Sizes(65, 65, _KEMENY_LADDER, in_vectors=65, drawn=False, erratic=True)
_ONE_SORT = "the labels are sorted by one coupling, which is not solved again in each round"
_UNSCALED = "the numbers are in the right ratio but do not sum to 1"
WINS_LESS_LOSSES = KnownBug(
    Cause.CONVENTION,
    'the scores are wins less losses, which sort alike: it is right with returns="any_scores"',
    corrected=lambda q, answer: answer.each_number(lambda x: (x + q.m - 1) / 2),
    options=(("returns", "any_scores"),),
)
_SECOND_METHOD = KnownBug(
    Cause.ANOTHER,
    "it is Wu, Lin and Weng's second method, as in libsvm, and not their first",
    solve=_second_method,
    tolerance=replace(TOLERANCES["float32"], value=Fraction(1, 50)),  # libsvm stops early
)

AGGREGATORS = (
    _WEIGHTED_VOTING,
    replace(
        _WEIGHTED_VOTING,
        name="copeland",
        result=by_scores(_HardVotes("score")),
        solve=lambda x: exactrank.hard_votes(x[RELATION]),
        known_bugs=[WINS_LESS_LOSSES],
    ),
    Operation(
        "kemeny",
        (RELATION,),
        by_least("risk", lambda x, ranking: kendall_risk(x[RELATION], ranking)),
        lambda x: solve_kemeny(x[RELATION]),
        KEMENY_SIZES,
        replace(_RELATIONS, drawn=_kemeny_relations),
        scale=lambda x: max(1, x.m * (x.m - 1) // 2),
    ),
    Operation(
        "coupling",
        (RELATION,),
        Vector("probability"),
        _coupling,
        matrix_sizes(65, 129),
        _RELATIONS,
        [KnownBug(Cause.NORMALISED, _UNSCALED, corrected=summing_to_one), _SECOND_METHOD],
    ),
    Operation(
        "ric_p",
        (RELATION,),
        Orders(_regrets_in_rounds),
        _ric_p,
        matrix_sizes(33, 65, erratic=True),
        # Where everything ties, counting the orders takes 2^m solves.
        replace(_RELATIONS, drawn=partial(_relations, tied_up_to=6)),
        [KnownBug(Cause.ANOTHER, _ONE_SORT, corrected=_from_one_sort)],
    ),
)
