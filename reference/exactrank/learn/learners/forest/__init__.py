"""A random forest: bagged trees, each cut chosen among a few random attributes."""

from dataclasses import dataclass
from math import isqrt

import numpy as np
from numpy.typing import NDArray

from exactrank.data import Attribute, Floats, Indices
from exactrank.errors import InvalidInputError, require_within
from exactrank.learn.arrays import blocks
from exactrank.learn.estimator import require_whole
from exactrank.learn.inputs.training import TrainingSet
from exactrank.learn.learners.base import Classifier
from exactrank.learn.learners.bins import margin
from exactrank.learn.learners.forest.growth import Entries, Integers, Level, grow

MAX_TREES = 100_000
MAX_FOREST_ROWS = 2_000_000
"""A row's node, rank and kind must fit into 63 bits together."""
MAX_FOREST_WORK = 1_000_000_000
"""Of trees times rows times classes with rows."""
MAX_TREE_CELLS = 100_000_000
"""Of rows times classes with rows."""
MOST_DRAWS = 10**9
"""The square of a tree's sample size must fit into 63 bits."""
CELLS_AT_ONCE = 100_000
"""Trees grow and predict in groups, whose arrays have about this size and so stay in the cache."""


class Forest(Classifier):
    """A random forest: the mean class frequencies of `trees` unpruned trees on bootstrap samples.

    Each node takes the cut of least Gini impurity among `attributes_per_split` random attributes
    (by default the square root of their number, rounded down). Rows are drawn in proportion to
    their weights. Each tree gives the values of a nominal attribute its own random order, and
    puts the missing values of an attribute at random below or above all others. The model depends
    on `seed`, and neither on the order of the rows nor on origins and units.
    """

    def __init__(
        self, *, trees: int = 50, attributes_per_split: int | None = None, seed: int = 0
    ) -> None:
        self.trees = trees
        self.attributes_per_split = attributes_per_split
        self.seed = seed

    def _train(self, data: TrainingSet) -> "ForestModel":
        trees, d = require_whole(self.trees, "trees", 1), len(data.attributes)
        require_within(trees, MAX_TREES, "trees in a forest")
        require_within(len(data), MAX_FOREST_ROWS, "training rows for a forest")
        tried = max(1, isqrt(d))
        if self.attributes_per_split is not None:
            tried = min(d, require_whole(self.attributes_per_split, "attributes_per_split", 1))
        rng = np.random.default_rng(require_whole(self.seed, "seed"))

        cells = len(data) * np.count_nonzero(data.class_weights)
        require_within(int(cells), MAX_TREE_CELLS, "rows times classes for a forest")
        require_within(trees * int(cells), MAX_FOREST_WORK, "trees times rows times classes")

        rows = DistinctRows.of(data)
        draws = round(min(max(len(data), data.weights.sum()), MOST_DRAWS))
        at_once = max(
            1, CELLS_AT_ONCE // (len(rows.classes) * max(1, tried, len(rows.present) // 8))
        )
        groves = []
        for done in range(0, trees, at_once):
            counts = rng.multinomial(draws, rows.shares, size=min(at_once, trees - done))
            groves.append(plant(rows, counts, tried, rng))
        return ForestModel(groves, rows.present, data.m)


@dataclass(frozen=True)
class DistinctRows:
    """The training rows in sorted order, with equal rows merged and their shares added.

    `classes` index `present`, the classes that have rows. `ranks[a, row]` is 0 where a value is
    missing, and otherwise counts the distinct values up to it.
    """

    attributes: tuple[Attribute, ...]
    values: Floats
    ranks: Integers
    present: Indices
    classes: Indices
    shares: Floats

    @staticmethod
    def of(data: TrainingSet) -> "DistinctRows":
        ranks = np.zeros(data.values.T.shape, dtype=np.int64)
        for a, column in enumerate(data.values.T):
            known = ~np.isnan(column)
            ranks[a, known] = np.unique(column[known], return_inverse=True)[1] + 1
        present, classes = np.unique(data.classes, return_inverse=True)
        table = np.vstack([classes, ranks])
        order = np.lexsort(table)
        starts = np.flatnonzero(np.diff(table[:, order], prepend=-1).any(axis=0))
        shares = np.add.reduceat(data.weights[order] / data.weights.max(), starts)
        kept = order[starts]
        return DistinctRows(
            data.attributes,
            data.values[kept],
            np.ascontiguousarray(ranks[:, kept]),
            present,
            classes[kept],
            shares / shares.sum(),
        )


class Scales:
    """How each tree of a group reads every cell as a number that can be cut."""

    def __init__(
        self, attributes: tuple[Attribute, ...], trees: int, rng: np.random.Generator
    ) -> None:
        sizes = np.array([len(attribute.values or ()) for attribute in attributes], dtype=np.intp)
        self.nominal = sizes > 0
        self.first_value = np.cumsum(sizes) - sizes
        self.places = rng.permuted(np.tile(np.arange(1, sizes.sum() + 1), (trees, 1)), axis=1)
        self.missing = rng.choice([-np.inf, np.inf], size=(trees, len(attributes)))

    def read(self, cells: Floats, tree: Indices, attribute: Indices) -> Floats:
        """The cells, which are changed in place, each on the scale of its tree and attribute."""
        missing = np.isnan(cells)
        if self.places.size:
            at = np.flatnonzero(self.nominal[attribute] & ~missing)
            value = self.first_value[attribute[at]] + cells[at].astype(np.intp)
            cells[at] = self.places[tree[at], value]
        if missing.any():
            cells[missing] = self.missing[tree[missing], attribute[missing]]
        return cells

    def ranks(self, rows: DistinctRows, tree: Indices, row: Indices) -> Integers:
        """For each attribute, whole numbers that order these entries as `read` does."""
        ranks = rows.ranks.take(row, axis=1)
        for a in np.flatnonzero(self.nominal | (rows.ranks.min(axis=1) == 0)):
            cells = self.read(rows.values[row, a], tree, np.full(len(row), a))
            if self.nominal[a]:
                ranks[a] = np.unique(cells, return_inverse=True)[1]
            else:
                ranks[a, cells == np.inf] = len(rows.classes)
        return ranks


@dataclass(frozen=True)
class Grove:
    """A group of trees, whose roots are the first nodes.

    An inner node sends a value up to its threshold to node `target`, and a greater one to the
    next. A leaf has attribute -1, and its target is a row of `frequencies`.
    """

    scales: Scales
    attribute: NDArray[np.int32]
    threshold: Floats
    target: NDArray[np.int32]
    frequencies: Floats

    def __post_init__(self) -> None:
        inner = np.flatnonzero(self.attribute >= 0)
        if (self.target[inner] <= inner).any():  # as in a damaged file; a query would never end
            raise InvalidInputError("a node of a forest does not come before its children")

    @property
    def trees(self) -> int:
        return len(self.scales.missing)

    def summed_frequencies(self, values: Floats) -> Floats:
        """For each row, the class frequencies of the leaves that it reaches, added up."""
        n = len(values)
        tree, row = np.repeat(np.arange(self.trees), n), np.tile(np.arange(n), self.trees)
        node = tree.copy()
        moving = np.flatnonzero(self.attribute[node] >= 0)
        while len(moving):
            at = node[moving]
            attribute = self.attribute[at].astype(np.intp)
            cells = self.scales.read(values[row[moving], attribute], tree[moving], attribute)
            node[moving] = child = self.target[at] + (cells > self.threshold[at])
            moving = moving[self.attribute[child] >= 0]
        summed: Floats = self.frequencies[self.target[node].reshape(self.trees, n)].sum(axis=0)
        return summed


def plant(rows: DistinctRows, counts: Integers, tried: int, rng: np.random.Generator) -> Grove:
    """Grow one tree for each row of `counts`, which says how often it has each training row."""
    m = len(rows.present)
    scales = Scales(rows.attributes, len(counts), rng)
    tree, row = np.nonzero(counts)
    ranks = scales.ranks(rows, tree, row)
    entries = Entries(np.bincount(tree), ranks, rows.classes[row], counts[tree, row])
    levels = list(grow(entries, m, tried, rng))

    attribute, target, below, above = _link(levels)
    inner = np.flatnonzero(attribute >= 0)
    low, high = (
        scales.read(rows.values[row[side], attribute[inner]], tree[side], attribute[inner])
        for side in (below[inner], above[inner])
    )
    threshold = np.full(len(attribute), np.inf)
    threshold[inner] = _between(low, high)

    # A node that found no cut hands every row on. Pure leaves share their frequencies.
    leaves = np.flatnonzero(target < 0)
    attribute[(attribute < 0) & (target >= 0)] = 0
    totals = np.hstack([level.totals for level in levels])[:, leaves]
    mixed = totals.max(axis=0) < totals.sum(axis=0)
    target[leaves] = np.where(mixed, m + np.cumsum(mixed) - 1, totals.argmax(axis=0))
    frequencies = np.vstack([np.eye(m), (totals[:, mixed] / totals[:, mixed].sum(axis=0)).T])
    return Grove(
        scales, attribute.astype(np.int32), threshold, target.astype(np.int32), frequencies
    )


def _link(levels: list[Level]) -> Indices:
    """For the nodes of all levels: attribute, first child, and the entries beside the cut."""
    nodes = np.full((4, sum(level.totals.shape[1] for level in levels)), -1, dtype=np.intp)
    start = 0
    for level in levels:
        end = start + level.totals.shape[1]
        children = 1 + (level.attributes >= 0)
        first_child = end + np.cumsum(children) - children
        nodes[:, start + level.parents] = level.attributes, first_child, level.below, level.above
        start = end
    return nodes


def _between(low: Floats, high: Floats) -> Floats:
    """A threshold that `low` does not pass and `high` does, either of which may be infinite."""
    middle = low / 2 + high / 2 + margin(np.nan_to_num(low), np.nan_to_num(high), part=1e-9)
    return np.clip(middle, low, np.nextafter(high, -np.inf))


@dataclass(frozen=True)
class ForestModel:
    """The trees, and which of the m declared classes they have seen."""

    groves: list[Grove]
    present: Indices
    m: int

    def probabilities(self, values: Floats) -> Floats:
        """The mean over the trees. A class without training rows gets 0."""
        summed = np.zeros((len(values), self.m))
        for grove in self.groves:
            for rows in blocks(len(values), grove.trees, CELLS_AT_ONCE):
                summed[rows, self.present] += grove.summed_frequencies(values[rows])
        return summed / sum(grove.trees for grove in self.groves)
