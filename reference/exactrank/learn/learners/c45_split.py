"""How C4.5 chooses the test at a node: the best gain ratio among the tests of at least mean gain."""

import math
from typing import NamedTuple

import numpy as np

from exactrank.formats.dataset import Floats, Indices
from exactrank.learn.learners.bins import (
    Bins,
    columns_by_kind,
    entropy,
    histogram,
    midpoint,
    running_totals,
    xlogx,
)
from exactrank.learn.training import TrainingSet

EPSILON = 1e-6
"""Weights, gains and estimated errors that differ by no more than this are equal."""
LEAST_BRANCH = 2
"""A test needs two branches of this weight."""
LEAST_GAP = 1e-5
"""No cut falls between closer numbers. For an attribute whose range is below SMALL_RANGE, this
and EPSILON are parts of that range, so that data in small units still grow a tree."""
SMALL_RANGE = 0.01

_BLOCK = 1 << 21  # cells of a table worked on at once


class Test(NamedTuple):
    """A branch for each value of a nominal attribute or, given a `cut`, `x <= cut` and the rest."""

    column: int
    cut: float | None = None


class _Score(NamedTuple):
    test: Test
    gain: float
    ratio: float


class _Rows(NamedTuple):
    """The rows at a node, with their classes numbered among the `m` that occur there."""

    rows: Indices
    classes: Indices
    m: int
    weights: Floats
    total: float


class Splitter:
    """Chooses tests for the nodes of trees on `data`, or on part of it."""

    def __init__(self, data: TrainingSet) -> None:
        self._data = data
        nominal, self._numeric_columns = columns_by_kind(data)
        self._nominal = Bins.nominal(data, nominal)
        width = max(1, _BLOCK // (len(data) * data.m))
        self._numeric = [
            Bins.numeric(data, self._numeric_columns[start : start + width])
            for start in range(0, len(self._numeric_columns), width)
        ]
        self._numbers = data.values.T[self._numeric_columns]
        self._units = np.ones(len(data.attributes))
        self._many_valued: frozenset[int] = frozenset()

    def use(self, rows: Indices) -> tuple[bytes, frozenset[int]]:
        """Take `rows` as the whole training set. Returns all that a choice depends on in it."""
        numbers = self._numbers.take(rows, axis=1)
        ranges = np.fmax.reduce(numbers, axis=1) - np.fmin.reduce(numbers, axis=1)
        small = (ranges > 0) & (ranges < SMALL_RANGE)
        self._units[self._numeric_columns] = np.where(small, ranges, 1)
        declared = self._nominal.last - self._nominal.first
        many = declared >= 0.3 * self._data.weights[rows].sum() - EPSILON
        everything = many.all() and not self._numeric
        self._many_valued = frozenset(() if everything else self._nominal.columns[many].tolist())
        return self._units.tobytes(), self._many_valued

    def tolerance(self, column: int) -> float:
        """How far above a threshold a value of this attribute still goes left."""
        return EPSILON * float(self._units[column])

    def choose(self, rows: Indices, weights: Floats, counts: Floats) -> Test | None:
        """The test for these rows, whose classes weigh `counts`; None if none is worth making."""
        numbering = (counts > 0).cumsum() - 1
        classes = numbering.take(self._data.classes.take(rows))
        here = _Rows(rows, classes, int(numbering[-1]) + 1, weights, math.fsum(counts.tolist()))
        scores = _nominal_scores(self._nominal, here) if len(self._nominal) else []
        for bins in self._numeric:
            scores += _numeric_scores(bins, here, self._units[bins.columns], self._data.m)
        gains = [score.gain for score in scores if score.test.column not in self._many_valued]
        if not gains:
            return None
        best, best_ratio, enough = None, 0.0, sum(gains) / len(gains) - 1e-3
        for test, gain, ratio in sorted(scores):
            if gain >= enough and ratio > best_ratio + EPSILON:
                best, best_ratio = test, ratio
        return best


def _nominal_scores(bins: Bins, here: _Rows) -> list[_Score]:
    codes = bins.codes.take(here.rows, axis=0)
    table = histogram(codes, len(bins), here.classes, here.m, here.weights)
    sizes = table.sum(axis=0)
    split = _xlogx(here.total) - np.add.reduceat(xlogx(sizes), bins.first)
    table[:, bins.last] = sizes[bins.last] = 0
    usable = (np.add.reduceat(sizes >= LEAST_BRANCH - EPSILON, bins.first) >= 2).nonzero()[0]
    before = entropy(np.add.reduceat(table, bins.first, axis=1))
    bits = (before - np.add.reduceat(entropy(table), bins.first))[usable]
    fields = bins.columns[usable].tolist(), bits.tolist(), split[usable].tolist()
    return [_Score(Test(j), b / here.total, b / s) for j, b, s in zip(*fields, strict=True)]


def _numeric_scores(bins: Bins, here: _Rows, units: Floats, declared_classes: int) -> list[_Score]:
    used, codes = _used_bins(bins, here.rows)
    totals = running_totals(histogram(codes, len(used), here.classes, here.m, here.weights))
    values, owners = bins.values.take(used), bins.owners.take(used[:-1])
    first, last = used.searchsorted(bins.first), used.searchsorted(bins.last)

    sizes = totals.sum(axis=0)
    known = sizes[last] - sizes[first]
    least = np.minimum(np.maximum(0.1 * known / declared_classes, LEAST_BRANCH), 25) - EPSILON
    admissible = values[:-1] + (LEAST_GAP * units).take(owners) < values[1:]
    admissible &= sizes[1:-1] >= (sizes[first] + least).take(owners)
    admissible &= sizes[1:-1] <= (sizes[last] - least).take(owners)
    cuts = admissible.nonzero()[0]
    if len(cuts) == 0:
        return []

    owners = owners.take(cuts)
    start, end = totals.take(first, axis=1), totals.take(last, axis=1)
    middle = totals.take(cuts + 1, axis=1)
    left, right = middle - start.take(owners, axis=1), end.take(owners, axis=1) - middle
    gains = (entropy(end - start).take(owners) - entropy(left) - entropy(right)) / here.total
    penalties = np.log2(np.maximum(np.bincount(owners, minlength=len(first)), 1)) / here.total

    scores = []
    for owner, k in _best_cuts(gains, owners, penalties).items():
        gain, cut = float(gains[k] - penalties[owner]), int(cuts[k])
        if gain > EPSILON:
            below, present = float(sizes[cut + 1] - sizes[first[owner]]), float(known[owner])
            branches = _xlogx(below) + _xlogx(present - below) + _xlogx(here.total - present)
            test = Test(int(bins.columns[owner]), midpoint(*values[cut : cut + 2].tolist()))
            scores.append(_Score(test, gain, gain * here.total / (_xlogx(here.total) - branches)))
    return scores


def _used_bins(bins: Bins, rows: Indices) -> tuple[Indices, Indices]:
    """The bins of missing values and those of `rows`; and the rows' codes as indices into them."""
    codes = bins.codes.take(rows, axis=0)
    if len(bins) > 50_000 + 200 * codes.size:  # a small node must not cost as much as the root
        used = np.union1d(codes, bins.last)
        return used, used.searchsorted(codes)
    flags = np.zeros(len(bins), dtype=np.bool_)
    flags[codes] = flags[bins.last] = True
    used = flags.nonzero()[0]
    places = np.empty(len(bins), dtype=np.intp)
    places[used] = np.arange(len(used))
    return used, places.take(codes)


def _best_cuts(gains: Floats, owners: Indices, penalties: Floats) -> dict[int, int]:
    """For each attribute that may pay its penalty, the last cut to beat those before by EPSILON."""
    top = np.zeros(len(penalties))
    np.maximum.at(top, owners, gains)
    bar = np.where(top > penalties, top - 100 * EPSILON, np.inf)
    near = (gains >= bar.take(owners)).nonzero()[0]
    best: dict[int, int] = {}
    for k, owner in zip(near.tolist(), owners.take(near).tolist(), strict=True):
        if owner not in best or gains[k] > gains[best[owner]] + EPSILON:
            best[owner] = k
    return best


def _xlogx(weight: float) -> float:
    return weight * math.log2(weight) if weight >= EPSILON else 0.0
