"""The retrieval measures on a list of retrieved ids in place of scores, and their cases."""

import random
from collections.abc import Iterator, Set
from dataclasses import replace
from functools import partial
from itertools import permutations, product

from exactrank.oracle.kinds.answer import Solution, shown
from exactrank.oracle.kinds.calling import CallingConvention
from exactrank.oracle.kinds.field import Choice, Input
from exactrank.oracle.kinds.scores import (
    DEPTH,
    DIVISOR,
    LIST_DEPTH,
    RELEVANCE,
    RETRIEVED,
    SCORES,
    TIES,
)
from exactrank.oracle.operations.operation import Cases, Edge, Flagged, Operation, Sampler
from exactrank.oracle.operations.scores import INFINITE, whole_scores


def on_lists(operation: Operation, arguments: Set[str]) -> Operation:
    """The measure of a list. A function that does not take k counts the whole list."""
    depth = [LIST_DEPTH] if LIST_DEPTH.name in arguments else []
    choices = [f for f in operation.fields if isinstance(f, Choice) and f is not TIES]
    # Without k, some code cuts the best order at the list's length, and some does not.
    open_ended = not depth and (bool(operation.normalises) or DIVISOR in choices)

    def wanted(x: Input) -> bool:
        short = 0 < len(set(x[RETRIEVED])) < x.m - x[RELEVANCE].count(0)
        unclear = open_ended and short and (DIVISOR not in x or x[DIVISOR] == "capped")
        return operation.cases.wanted(x) and not unclear

    edges = [*(edge for edge in operation.cases.edges if edge is not INFINITE), _EMPTY, _REPEAT]
    caveat = "without k, lists shorter than the relevant ids have no one answer, and were not asked"
    return replace(
        operation,
        fields=(RETRIEVED, RELEVANCE, *depth, *choices),
        solve=lambda x: operation.solve(_as_scores(x)),
        cases=Cases(
            (), partial(_lists, operation), _every_list, Input({}), (), wanted=wanted, edges=edges
        ),
        variants={},
        caveat=caveat if open_ended and DIVISOR not in choices else "",
    )


def depth_of(x: Input) -> int:
    """The k of a list."""
    return x[LIST_DEPTH] if LIST_DEPTH in x else max(1, len(x[RETRIEVED]))


def _as_scores(x: Input) -> Input:
    """The list, irrelevant labels up to k, and then the relevant ones that are not in it.

    An id that comes again holds its place, and earns nothing.
    """
    left, k = dict(enumerate(x[RELEVANCE])), depth_of(x)
    grades = [left.pop(label, 0) for label in x[RETRIEVED]]
    grades += [0] * (k - len(grades)) + [grade for grade in left.values() if grade]
    scores = SCORES(whole_scores(range(len(grades), 0, -1)))
    return x | scores | RELEVANCE(tuple(grades)) | DEPTH(k) | TIES("index")


def _lists(operation: Operation, s: Sampler) -> Iterator[Flagged]:
    """The queries with scores, whole and cut to lengths around k. Some k are past m."""
    for flags, query, *_ in operation.cases.drawn(s):
        order = sorted(s.order(), key=query[SCORES].__getitem__, reverse=True)
        k, cut = query[DEPTH], s.rng.randint(1, s.m)
        others = [label for label in order if not query[RELEVANCE][label]]
        lists = [(order, k), (order[:cut], s.rng.choice((cut, cut + 1, s.m, 2 * s.m, 10)))]
        lists += [(order[:cut], s.rng.randint(1, cut)), (others, k)] if s.m <= 33 else []
        for ids, depth in lists[: 4 if s.m <= 12 else 2]:
            if ids:
                yield flags, query | RETRIEVED(tuple(ids)) | LIST_DEPTH(depth)


def _every_list(s: Sampler) -> Iterator[Input]:
    """Every list with every set of relevant ids; up to m = 3, with every k."""
    m = s.m
    for length in range(1, m + 1) if m <= 4 else ():
        for ids, relevant in product(permutations(range(m), length), product((0, 1), repeat=m)):
            for k in range(1, m + 2) if m <= 3 else [s.rng.randint(1, m + 1)]:
                grades = tuple(r * s.rng.choice((1, 1, 2, 3)) for r in relevant)
                yield RETRIEVED(ids) | RELEVANCE(grades) | LIST_DEPTH(k)


def _with_repeats(x: Input, rng: random.Random, calling: CallingConvention) -> Iterator[Input]:
    ids = x[RETRIEVED]
    for label in (ids[0], rng.choice(ids), max(ids, key=x[RELEVANCE].__getitem__)):
        at = rng.choice((ids.index(label), rng.randint(0, len(ids)), len(ids)))
        repeated = x | RETRIEVED((*ids[:at], label, *ids[at:]))
        yield from (repeated, repeated | LIST_DEPTH(len(ids) + 1))


def _either_reading(operation: Operation, x: Input) -> Solution:
    removed = x | RETRIEVED(tuple(dict.fromkeys(x[RETRIEVED])))
    both = [operation.solve(given) for given in (removed, x)]
    among = tuple(solution.numbers[0] for solution in both)
    upper = max(solution.upper or solution.numbers[0] for solution in both)
    stated = f"{shown(among[0])} without the repeat, or {shown(among[1])} if it earns nothing"
    return Solution((min(among),), upper=upper, among=among, stated=stated)


_EMPTY = Edge(
    "an empty list",
    lambda x, rng, calling: [x | RETRIEVED(())],
    lambda x: not x[RETRIEVED],
    in_batches=True,
)
_REPEAT = Edge(
    "an id twice",
    _with_repeats,
    lambda x: len(set(x[RETRIEVED])) < len(x[RETRIEVED]),
    _either_reading,
)
