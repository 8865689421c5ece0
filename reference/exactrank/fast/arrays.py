"""Long lists of scores in numpy. Scores are only compared, and all that is counted is whole.

With fewer than 2³⁰ scores, the product of two counts fits in an int64.
"""

from collections.abc import Sequence
from contextlib import suppress
from math import comb
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from exactrank import checks
from exactrank.checks import PositionTies, Relevance, Scores, Ties

Integers: TypeAlias = NDArray[np.int64]


def _as_array(values: Any) -> NDArray[Any]:
    """An array as it is, or a list of one type of number. Anything else gives an empty one."""
    if type(values) is np.ndarray and values.ndim == 1:
        return values
    if isinstance(values, list | tuple) and len(kinds := set(map(type, values))) == 1:
        kind = kinds.pop()
        if kind in (int, float, bool) or issubclass(kind, np.number | np.bool):
            with suppress(OverflowError):
                return np.array(values, kind)
    return np.empty(0, object)


def comparable(scores: Scores, what: str) -> NDArray[Any]:
    """An array whose entries compare as the scores do."""
    if (array := _as_array(scores)).dtype.kind in "iuf" and not np.isnan(array).any():
        return array
    values = checks.checked_scores(scores, what)
    with suppress(OverflowError):
        if (array := np.array(values, np.float64)).tolist() == values:
            return array
    place = {value: i for i, value in enumerate(sorted(set(values)))}
    return np.array([place[value] for value in values])


def boundaries(ordered: NDArray[Any]) -> Integers:
    """Where each run of equal values starts, and then the length."""
    return np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))


def falling(scores: Scores, what: str) -> tuple[Integers, Integers]:
    """The labels by decreasing score, and the boundaries of the ties among them."""
    keys = comparable(scores, what)
    order = np.argsort(keys)[::-1]
    return order, boundaries(keys[order])


def _by_label(order: Integers, starts: Integers, of_tie: Integers) -> Integers:
    """Give each label the value of its tie."""
    values = np.empty_like(order)
    values[order] = of_tie if len(of_tie) == len(order) else np.repeat(of_tie, np.diff(starts))
    return values


def twice_positions(scores: Scores, ties: PositionTies, what: str = "scores") -> Integers:
    """Twice `score_positions`, which makes each a whole number."""
    order, starts = falling(scores, what)
    first = np.arange(1, len(starts)) if ties == "dense" else starts[:-1] + 1
    last = starts[1:] if ties in ("max", "average") else first
    return _by_label(order, starts, first + last if ties == "average" else 2 * last)


def _untied(starts: Integers) -> int:
    """The pairs that stand in different runs."""
    sizes = np.diff(starts)
    return comb(int(starts[-1]), 2) - int(sizes @ (sizes - 1)) // 2


def count_pairs(x: Scores, y: Scores) -> tuple[int, int, int, int]:
    """Concordant less discordant pairs, those untied in x and in y, and the fewer distinct."""
    (by_x, x_starts), (by_y, y_starts) = falling(x, "x"), falling(y, "y")
    checks.require_pair(len(by_x), len(by_y))
    distinct_x, distinct_y = len(x_starts) - 1, len(y_starts) - 1
    second = _by_label(by_y, y_starts, np.arange(distinct_y))[by_x]
    untied_x, untied_y = _untied(x_starts), _untied(y_starts)
    untied_in_both = untied_y
    if distinct_x < len(by_x):  # sort each tie of x by y
        first = np.repeat(np.arange(distinct_x) * distinct_y, np.diff(x_starts))
        pairs = np.sort(first + second)
        second, untied_in_both = pairs - first, untied_x + untied_y - _untied(boundaries(pairs))
    return untied_in_both - 2 * inversions(second), untied_x, untied_y, min(distinct_x, distinct_y)


def inversions(values: Integers) -> int:
    """The pairs in which the greater stands first, among m values from 0 to m - 1, by merge sort.

    The last bit of a key says whether it came from the right half of its block. Each such key moves
    left past the greater keys of the left half, so the count is how far they all move.
    """
    keys, m = values.astype(np.uint32) << 1, len(values)
    pairs, half = 0, 1
    while half < m:
        whole = m - m % (2 * half)
        for blocks in (keys[:whole].reshape(-1, 2 * half), keys[None, whole:]):
            rows, width = blocks.shape
            if rows and width > half:
                blocks &= ~np.uint32(1)
                blocks |= (places := np.arange(width)) >= half
                blocks.sort()
                before = rows * (comb(width, 2) - comb(half, 2))
                pairs += before - int((blocks & 1).sum(axis=0, dtype=np.int64) @ places)
        half *= 2
    return pairs


def midrank_products(x: Scores, y: Scores) -> tuple[int, int, int]:
    """u · v, u · u and v · v, where u and v are twice the average positions, less their mean."""
    u, v = (twice_positions(s, "average", what) - (len(s) + 1) for s, what in ((x, "x"), (y, "y")))
    checks.require_pair(m := len(u), len(v))
    starts = np.arange(0, m, (2**63 - 1) // m**2)  # of parts whose sums cannot overflow
    uv, uu, vv = (sum(np.add.reduceat(a * b, starts).tolist()) for a, b in ((u, v), (u, u), (v, v)))
    return uv, uu, vv


def _grades(relevance: Relevance, m: int) -> Integers | None:
    """None unless there are m grades that are right, and fit in int64."""
    grades = _as_array(relevance)
    if len(grades) != m or grades.dtype.kind not in "iub":
        return None
    right = grades.min() >= 0 and 0 < int(grades.max()) < 2**63
    return grades.astype(np.int64) if right else None  # a memoryview needs numpy's own byte order


def tiers(scores: Scores, relevance: Relevance, ties: Ties) -> tuple[Sequence[int], ...] | None:
    """The fields of `retrieval.Tiers`, or None if the grades are for plain Python to judge."""
    if (grades := _grades(relevance, len(scores))) is None:
        return None
    order, starts = falling(scores, "scores")
    if ties in ("best", "worst", "index") and len(starts) <= len(order):
        within = order if ties == "index" else grades[order] * (-1 if ties == "best" else 1)
        order = order[np.lexsort((within, np.repeat(starts[:-1], np.diff(starts))))]
        starts = np.arange(len(order) + 1)
    grades = grades[order]
    aboves = np.append(0, np.cumsum(grades > 0))[starts]
    return grades.data, starts.data, aboves.data  # a memoryview gives Python's own integers


def last_relevant_tie(scores: Scores, relevance: Relevance) -> tuple[int, Scores, Relevance]:
    """How many scores are above the least relevant one, and the labels that tie with it."""
    if (grades := _grades(relevance, len(scores))) is None:
        return 0, scores, relevance
    keys = comparable(scores, "scores")
    least = keys[grades > 0].min()
    return int(np.count_nonzero(keys > least)), keys[tie := keys == least], grades[tie]


def misordered(starts: Sequence[int], aboves: Sequence[int]) -> tuple[int, int]:
    """The pairs of a relevant label and another in which the other is above it, and level."""
    others, relevant = np.subtract(starts, aboves), np.diff(aboves)
    return int(relevant @ others[:-1]), int(relevant @ np.diff(others))
