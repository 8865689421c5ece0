"""How C4.5 chooses the test at a node: the best gain ratio among tests of at least mean gain."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from exactrank.data import Floats, Indices
from exactrank.learn.inputs.training import TrainingSet
from exactrank.learn.learners.bins import Bins, columns_by_kind, entropy, histogram, midpoint, xlogx

EPSILON = 1e-6
"""Weights, gains and estimated errors that differ by no more than this are equal."""
LEAST_BRANCH = 2
"""A test needs two branches of this weight."""
LEAST_GAP = 1e-5
"""No cut falls between closer numbers. For an attribute whose range is below SMALL_RANGE, this
and EPSILON are parts of that range, so that data in small units still grow a tree."""
SMALL_RANGE = 0.01


class Test(NamedTuple):
    """A branch for each value of a nominal attribute or, given a `cut`, `x <= cut` and the rest."""

    column: int
    cut: float | None = None


_Score: TypeAlias = tuple[int, float, float, float | None]
"""A usable attribute's column, gain, gain ratio and cut."""


class Splitter:
    """Chooses tests for the nodes of trees on `data`, or on part of it."""

    def __init__(self, data: TrainingSet) -> None:
        self._data = data
        nominal, numeric = columns_by_kind(data)
        self._nominal = Bins.nominal(data, nominal)
        self._numeric = _Cuts(data, Bins.numeric(data, numeric))
        self._numbers = data.values.T[numeric]
        self._units = np.ones(len(data.attributes))
        self._many_valued: frozenset[int] = frozenset()

    def use(self, rows: Indices) -> tuple[bytes, frozenset[int]]:
        """Take `rows` as the whole training set. Returns all that a choice depends on in it."""
        numbers = self._numbers.take(rows, axis=1)
        with np.errstate(over="ignore"):
            ranges = np.fmax.reduce(numbers, axis=1) - np.fmin.reduce(numbers, axis=1)
        units = np.where((ranges > 0) & (ranges < SMALL_RANGE), ranges, 1)
        self._units[self._numeric.bins.columns], self._gaps = units, LEAST_GAP * units
        declared = self._nominal.last - self._nominal.first
        many = declared >= 0.3 * self._data.weights[rows].sum() - EPSILON
        everything = many.all() and len(units) == 0
        self._many_valued = frozenset(() if everything else self._nominal.columns[many].tolist())
        return units.tobytes(), self._many_valued

    def tolerance(self, column: int) -> float:
        """How far above a threshold a value of this attribute still goes left."""
        return EPSILON * float(self._units[column])

    def choose(self, rows: Indices, weights: Floats, counts: Floats) -> Test | None:
        """The test for these rows, whose classes weigh `counts`; None if none is worth making."""
        total = math.fsum(counts.tolist())
        scores = self._nominal_scores(rows, weights, counts, total) if len(self._nominal) else []
        if len(self._gaps):
            scores += self._numeric.scores(rows, weights, total, self._gaps)
        gains = [gain for column, gain, _, _ in scores if column not in self._many_valued]
        if not gains:
            return None
        best, best_ratio, enough = None, 0.0, sum(gains) / len(gains) - 1e-3
        for column, gain, ratio, cut in sorted(scores):
            if gain >= enough and ratio > best_ratio + EPSILON:
                best, best_ratio = Test(column, cut), ratio
        return best

    def _nominal_scores(
        self, rows: Indices, weights: Floats, counts: Floats, total: float
    ) -> list[_Score]:
        bins, present = self._nominal, (counts > 0).cumsum()
        classes = (present - 1).take(self._data.classes.take(rows))
        table = histogram(bins.codes.take(rows, axis=0), len(bins), classes, present[-1], weights)
        sizes = table.sum(axis=0)
        big = (sizes >= LEAST_BRANCH - EPSILON) & (bins.values >= 0)
        usable = (np.add.reduceat(big, bins.first) >= 2).nonzero()[0]
        if len(usable) == 0:
            return []
        logs = xlogx(sizes)
        split = _xlogx(total) - np.add.reduceat(logs, bins.first)[usable]
        after = logs - xlogx(table).sum(axis=0)
        after[bins.last] = 0
        known = counts[counts > 0, None] - table.take(bins.last[usable], axis=1)
        bits = entropy(known) - np.add.reduceat(after, bins.first)[usable]
        fields = bins.columns[usable].tolist(), bits.tolist(), split.tolist()
        return [(j, b / total, b / s, None) for j, b, s in zip(*fields, strict=True)]


class _Cuts:
    """Scores every cut of every numeric attribute, at the same cost for any number of classes.

    With f(x) = x log x, a cut of a weight K into L and R gains, in bits,

        sum over the classes of [f(L_c) + f(R_c) - f(K_c)]  -  [f(L) + f(R) - f(K)].

    As the cut passes a value, only the terms of the classes with that value change. So the rows
    are counted in cells (attribute, class, value), and the changes are summed along the values.
    """

    def __init__(self, data: TrainingSet, bins: Bins) -> None:
        self.bins, self._m = bins, data.m
        owners = np.arange(len(bins.columns))
        keys = (owners * data.m + data.classes[:, None]) * len(bins) + bins.codes
        cells, places = np.unique(keys, return_inverse=True)
        self._cells = places.reshape(keys.shape)
        self._cell_groups, self._cell_bins = np.divmod(cells, max(len(bins), 1))
        self._cell_known = ~np.isnan(bins.values[self._cell_bins])
        self._groups = np.arange(len(owners) * data.m + 1)

    def scores(self, rows: Indices, weights: Floats, total: float, gaps: Floats) -> list[_Score]:
        """The score of each usable attribute, whose cuts need neighbours more than `gaps` apart."""
        bins = self.bins
        cells, codes = _renumbered(self._cells.take(rows, axis=0).ravel(), len(self._cell_bins))
        in_cells = np.bincount(codes, weights.repeat(len(gaps))) * self._cell_known.take(cells)
        by_class = _Sides(in_cells, self._cell_groups.take(cells), self._groups).information()
        changes = by_class.copy()
        changes[1:] -= by_class[:-1]  # it is 0 at the end of each group

        used, codes = _renumbered(self._cell_bins.take(cells), len(bins))
        values, owners = bins.values.take(used), bins.owners.take(used)
        sides = _Sides(np.bincount(codes, in_cells), owners, self._groups[: len(gaps) + 1])
        least = np.minimum(np.maximum(0.1 * sides.known / self._m, LEAST_BRANCH), 25) - EPSILON
        admissible = np.minimum(sides.left, sides.right) >= least.take(owners)
        admissible[:-1] &= (values + gaps.take(owners))[:-1] < values[1:]
        cuts = admissible.nonzero()[0]
        if len(cuts) == 0:
            return []
        bits = np.bincount(codes, changes).cumsum() - sides.information()

        scores: list[_Score] = []
        for owner, (cut, gain) in _best_cuts(cuts, bits.take(cuts) / total, owners, total).items():
            left, right = sides.left.item(cut), sides.right.item(cut)
            split = _xlogx(total) - _xlogx(left) - _xlogx(right) - _xlogx(total - left - right)
            middle = midpoint(values.item(cut), values.item(cut + 1))
            scores.append((bins.columns.item(owner), gain, gain * total / split, middle))
        return scores


class _Sides:
    """For weights in ascending groups: how much of its group is up to each one, and beyond it."""

    def __init__(self, weights: Floats | Indices, groups: Indices, numbers: Indices) -> None:
        totals = np.zeros(len(weights) + 1)
        weights.cumsum(out=totals[1:])
        ends = totals.take(groups.searchsorted(numbers))
        self._groups, self.known = groups, ends[1:] - ends[:-1]
        self.left = totals[1:] - ends.take(groups)
        self.right = ends[1:].take(groups) - totals[1:]

    def information(self) -> Floats:
        """f(left) + f(right) - f(left + right)."""
        return xlogx(self.left) + xlogx(self.right) - xlogx(self.known).take(self._groups)


def _renumbered(codes: Indices, size: int) -> tuple[Indices, Indices]:
    """The distinct `codes`, which are below `size`, and each code's place among them."""
    if size > 2000 + 100 * len(codes):  # a small node must not cost as much as the root
        return np.unique(codes, return_inverse=True)
    flags = np.zeros(size, dtype=np.bool_)
    flags[codes] = True
    used = flags.nonzero()[0]
    places = np.empty(size, dtype=np.intp)
    places[used] = np.arange(len(used))
    return used, places.take(codes)


def _best_cuts(
    cuts: Indices, gains: Floats, owners: Indices, total: float
) -> dict[int, tuple[int, float]]:
    """Each attribute's best cut, and its gain less the cost of naming it, where that is positive.

    A later cut is better only if it gains EPSILON more.
    """
    owners = owners.take(cuts)
    counts = np.bincount(owners)
    top, penalties = np.zeros(len(counts)), np.log2(np.maximum(counts, 1)) / total
    np.maximum.at(top, owners, gains)
    near = (gains >= np.maximum(top, penalties).take(owners) - 100 * EPSILON).nonzero()[0]
    owners = owners.take(near)
    fields = owners.tolist(), cuts.take(near).tolist(), (gains[near] - penalties[owners]).tolist()
    best: dict[int, tuple[int, float]] = {}
    for owner, cut, gain in zip(*fields, strict=True):
        if owner not in best or gain > best[owner][1] + EPSILON:
            best[owner] = cut, gain
    return {owner: found for owner, found in best.items() if found[1] > EPSILON}


def _xlogx(weight: float) -> float:
    return weight * math.log2(weight) if weight >= EPSILON else 0.0
