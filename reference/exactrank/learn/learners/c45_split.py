"""How C4.5 chooses the test at a node: the best gain ratio among tests of at least mean gain."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from exactrank.data import Floats, Indices
from exactrank.learn.arrays import TrainingSet
from exactrank.learn.learners.bins import (
    Bins,
    columns_by_kind,
    entropy,
    histogram,
    margin,
    midpoint,
    xlogx,
)

EPSILON = 1e-6
"""Weights, gains and estimated errors that differ by no more than this are equal."""
MIN_BRANCH_WEIGHT = 2
"""A test needs two branches of this weight."""
CELLS_AT_ONCE = 30_000
"""Nodes are scored in batches, whose arrays have about this size and so stay in the cache."""


class Test(NamedTuple):
    """A branch for each value of a nominal attribute or, given a `cut`, `x <= cut` and the rest."""

    column: int
    cut: float | None = None


_Score: TypeAlias = tuple[int, int, float, float, float, float]
"""A node, an attribute's column, gain and gain ratio, and the values beside its cut or NaN."""

Sample: TypeAlias = tuple[Indices, Floats, float]
"""The rows at a node, their weights there, and the sum of those."""


class _Batch:
    """The samples of several nodes, one after the other."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        rows, weights, totals = zip(*samples, strict=True)
        self.rows, self.weights = np.concatenate(rows), np.concatenate(weights)
        self.totals: Floats = np.array(totals)
        self.unweighted = not (self.weights != 1).any()
        self._nodes = np.arange(len(rows)).repeat(list(map(len, rows)))[:, None]

    def codes(self, codes: Indices, size: int) -> Indices:
        """These rows of `codes`, which are below `size`, with a range of its own for each node."""
        taken = codes.take(self.rows, axis=0)
        if len(self.totals) > 1:
            taken += self._nodes * size
        return taken


class Splitter:
    """Chooses tests for the nodes of trees on `data`, or on part of it."""

    def __init__(self, data: TrainingSet, least_gap: float) -> None:
        self._data = data
        nominal, numeric = columns_by_kind(data)
        self._nominal = Bins.nominal(data, nominal)
        self._numeric = _Cuts(data, Bins.numeric(data, numeric), least_gap)
        self.many_valued = frozenset[int]()
        """All that the choice at a node depends on, besides the rows there."""

    def many_valued_in(self, rows: Indices) -> frozenset[int]:
        """The nominal attributes that stay out of the mean gain in a tree trained on `rows`."""
        declared = self._nominal.last - self._nominal.first
        many = declared >= 0.3 * self._data.weights[rows].sum() - EPSILON
        everything = len(self._numeric.bins) == 0 and many.all()
        return frozenset(() if everything else self._nominal.columns[many].tolist())

    def choose(self, samples: Sequence[Sample]) -> Iterator[Test | None]:
        """The test for each node; None if none is worth making."""
        for batch in self._batches(samples):
            scores = self._nominal_scores(batch) if len(self._nominal) else []
            if len(self._numeric.bins):
                scores += self._numeric.scores(batch)
            by_node: list[list[_Score]] = [[] for _ in batch.totals]
            for score in scores:
                by_node[score[0]].append(score)
            yield from map(self._best, by_node)

    def _batches(self, samples: Sequence[Sample]) -> Iterator[_Batch]:
        """Weight fills a batch as rows do, so a heavy node's rounding never reaches a light one."""
        start, cells, table = 0, 0.0, self._data.m * len(self._nominal)
        for k, (rows, _, total) in enumerate(samples):
            needed = max(len(rows), total) * len(self._data.attributes) + table
            if cells + needed > CELLS_AT_ONCE and k > start:
                yield _Batch(samples[start:k])
                start, cells = k, 0
            cells += needed
        if samples:
            yield _Batch(samples[start:])

    def _best(self, scores: list[_Score]) -> Test | None:
        gains = [score[2] for score in scores if score[1] not in self.many_valued]
        if not gains:
            return None
        best, best_ratio, enough = None, 0.0, sum(gains) / len(gains) - 1e-3
        for _, column, gain, ratio, low, high in sorted(scores):
            if gain >= enough and ratio > best_ratio + EPSILON:
                cut = None if math.isnan(low) else midpoint(low, high) + margin(low, high)
                best, best_ratio = Test(column, cut), ratio
        return best

    def _nominal_scores(self, batch: _Batch) -> list[_Score]:
        bins, classes = self._nominal, self._data.classes.take(batch.rows)
        present, classes = _renumbered(classes, self._data.m)
        codes, size = batch.codes(bins.codes, len(bins)), len(batch.totals) * len(bins)
        table = histogram(codes, size, classes, len(present), batch.weights)
        table = table.reshape(len(present), -1, len(bins))  # class, node, bin
        sizes = table.sum(axis=0)
        big = (sizes >= MIN_BRANCH_WEIGHT - EPSILON) & (bins.values >= 0)
        usable = nodes, owners = (np.add.reduceat(big, bins.first, axis=1) >= 2).nonzero()
        if len(nodes) == 0:
            return []
        logs, totals = xlogx(sizes), batch.totals.take(nodes)
        split = xlogx(totals) - np.add.reduceat(logs, bins.first, axis=1)[usable]
        table[:, :, bins.last] = logs[:, bins.last] = 0
        after = np.add.reduceat(logs - xlogx(table).sum(axis=0), bins.first, axis=1)
        bits = (entropy(np.add.reduceat(table, bins.first, axis=2)) - after)[usable]
        no_cut = np.full(len(nodes), np.nan)
        return _listed(
            nodes, bins.columns.take(owners), bits / totals, bits / split, no_cut, no_cut
        )


class _Cuts:
    """Scores every cut of every numeric attribute, at the same cost for any number of classes.

    With f(x) = x log x, a cut of a weight K into L and R gains, in bits,

        sum over the classes of [f(L_c) + f(R_c) - f(K_c)]  -  [f(L) + f(R) - f(K)].

    As the cut passes a value, only the terms of the classes with that value change. So the rows
    are counted in cells (node, attribute, class, value), and the changes are summed along values.
    """

    def __init__(self, data: TrainingSet, bins: Bins, least_gap: float) -> None:
        self.bins, self._m, self._least_gap = bins, data.m, least_gap
        owners = np.arange(len(bins.columns))
        keys = (owners * data.m + data.classes[:, None]) * len(bins) + bins.codes
        cells, places = np.unique(keys, return_inverse=True)
        self._cells = places.reshape(keys.shape)
        self._cell_groups, self._cell_bins = np.divmod(cells, max(len(bins), 1))
        self._known = ~np.isnan(bins.values[self._cell_bins])
        self._whole_xlogx = xlogx(np.arange(len(data) + 1.0))
        """Rows of weight 1 are counted in integers, which sum faster and can be looked up."""

    def scores(self, batch: _Batch) -> list[_Score]:
        """The score of each usable attribute at each node."""
        bins, size, count = self.bins, len(self._cell_bins), len(batch.totals)
        width = len(bins.columns)
        cells, codes = _renumbered(batch.codes(self._cells, size).ravel(), count * size)
        nodes = cells // size
        cells -= nodes * size
        weights = None if batch.unweighted else batch.weights.repeat(width)
        in_cells = np.bincount(codes, weights) * self._known.take(cells)
        f = self._whole_xlogx.take if batch.unweighted else xlogx
        groups = self._cell_groups.take(cells) + nodes * (width * self._m)
        by_class = _Sides(in_cells, groups).information(f)
        changes = by_class.copy()
        changes[1:] -= by_class[:-1]  # it is 0 at the end of each group

        used, codes = _renumbered(
            self._cell_bins.take(cells) + nodes * len(bins), count * len(bins)
        )
        nodes = used // len(bins)
        used -= nodes * len(bins)
        values, attributes = bins.values.take(used), bins.owners.take(used)
        owners = attributes + nodes * width
        sides = _Sides(np.bincount(codes, in_cells).astype(in_cells.dtype, copy=False), owners)
        least = np.minimum(np.maximum(0.1 * sides.known / self._m, MIN_BRANCH_WEIGHT), 25) - EPSILON
        admissible = np.minimum(sides.left, sides.right) >= least.take(owners)
        admissible[:-1] &= values[:-1] + self._least_gap < values[1:]
        cuts = admissible.nonzero()[0]
        if len(cuts) == 0:
            return []
        bits = np.bincount(codes, changes).cumsum() - sides.information(f)

        cuts, gains = _best_cuts(cuts, bits, owners, batch.totals.repeat(width))
        nodes, left, right = nodes.take(cuts), sides.left.take(cuts), sides.right.take(cuts)
        totals = batch.totals.take(nodes)
        parts = np.array([left, right, totals - left - right])
        split = xlogx(totals) - xlogx(parts * (parts >= EPSILON)).sum(axis=0)
        columns, ratios = bins.columns.take(attributes.take(cuts)), gains * totals / split
        return _listed(nodes, columns, gains, ratios, values.take(cuts), values.take(cuts + 1))


def _listed(*fields: Floats | Indices) -> list[_Score]:
    return list(zip(*(field.tolist() for field in fields), strict=True))


class _Sides:
    """For weights in ascending groups: how much of its group is up to each one, and beyond it."""

    def __init__(self, weights: Floats | Indices, groups: Indices) -> None:
        totals = np.zeros(len(weights) + 1, dtype=weights.dtype)
        opens = np.ones(len(totals), dtype=np.bool_)
        weights.cumsum(out=totals[1:])
        np.not_equal(groups[1:], groups[:-1], out=opens[1:-1])
        starts = opens.nonzero()[0]
        ends, self._sizes = totals.take(starts), starts[1:] - starts[:-1]
        self.known = ends[1:] - ends[:-1]
        self.left = totals[1:] - ends[:-1].repeat(self._sizes)
        self.right = ends[1:].repeat(self._sizes) - totals[1:]

    def information(self, f: Callable[[Any], Floats]) -> Floats:
        """f(left) + f(right) - f(left + right)."""
        return f(self.left) + f(self.right) - f(self.known).repeat(self._sizes)


def _renumbered(codes: Indices, size: int) -> tuple[Indices, Indices]:
    """The distinct `codes`, which are below `size`, and each code's place among them."""
    if size > 2000 + 12 * len(codes):  # a small node must not cost as much as the root
        bits = len(codes).bit_length()  # numpy sorts values much faster than indices
        ordered = np.sort(codes << bits | np.arange(len(codes)))
        order, opens = ordered & ((1 << bits) - 1), np.ones(len(codes), dtype=np.bool_)
        ordered >>= bits
        np.not_equal(ordered[1:], ordered[:-1], out=opens[1:])
        places = np.empty_like(order)
        places[order] = opens.cumsum() - 1
        return ordered.compress(opens), places
    flags = np.zeros(size, dtype=np.bool_)
    flags[codes] = True
    used = flags.nonzero()[0]
    places = np.empty(size, dtype=np.intp)
    places[used] = np.arange(len(used))
    return used, places.take(codes)


def _best_cuts(
    cuts: Indices, bits: Floats, owners: Indices, totals: Floats
) -> tuple[Indices, Floats]:
    """Each owner's best cut, and its gain less the cost of naming it, where that is positive.

    An owner is an attribute at a node. A later cut is better only if it gains EPSILON more.
    """
    owners = owners.take(cuts)
    gains, counts = bits.take(cuts) / totals.take(owners), np.bincount(owners, None, len(totals))
    penalties = np.log2(np.maximum(counts, 1)) / totals
    top = penalties.copy()
    np.maximum.at(top, owners, gains)
    near = (gains >= (top - 100 * EPSILON).take(owners)).nonzero()[0]
    cuts, owners = cuts.take(near), owners.take(near)
    gains, listed = gains.take(near) - penalties.take(owners), owners.tolist()
    best, to_beat = dict[int, int](), 0.0
    for k, gain in enumerate(gains.tolist()):
        if listed[k] not in best or gain > to_beat:
            best[listed[k]], to_beat = k, gain + EPSILON
    chosen = np.fromiter(best.values(), np.intp)
    chosen = chosen[gains.take(chosen) > EPSILON]
    return cuts.take(chosen), gains.take(chosen)
