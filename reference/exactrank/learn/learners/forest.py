"""A random forest: bagged trees, each cut chosen among a few random attributes.

Many trees grow at once, a level at a time. An *entry* is a row in the sample of one tree. One sort
orders the entries by node, and within each node by an attribute of its own. Running sums then score
every cut. Rows count in whole numbers, so those sums are exact.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isqrt
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from exactrank.data import Attribute, Floats, Indices
from exactrank.errors import InvalidInputError, require_within
from exactrank.learn.arrays import TrainingSet, blocks
from exactrank.learn.estimator import require_int
from exactrank.learn.learners.base import Classifier
from exactrank.learn.learners.bins import margin

MAX_TREES = 100_000
MAX_FOREST_ROWS = 2_000_000
"""A row's node, rank and kind must fit into 63 bits together."""
MAX_FOREST_WORK = 1_000_000_000
"""Of trees times rows times classes with rows."""
MAX_TREE_CELLS = 100_000_000
"""Of rows times classes with rows."""
MAX_DRAWS = 10**9
"""The square of a tree's sample size must fit into 63 bits."""
CELLS_AT_ONCE = 100_000
"""Trees grow and predict in groups, whose arrays have about this size and so stay in the cache."""
ATTRIBUTE_ORDERS = 64
"""A node tries the attributes in one of this many random orders, from a random start."""

Integers: TypeAlias = NDArray[np.int64]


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
        trees, d = require_int(self.trees, "trees", 1), len(data.attributes)
        require_within(trees, MAX_TREES, "trees in a forest")
        require_within(len(data), MAX_FOREST_ROWS, "training rows for a forest")
        tried = max(1, isqrt(d))
        if self.attributes_per_split is not None:
            tried = min(d, require_int(self.attributes_per_split, "attributes_per_split", 1))
        rng = np.random.default_rng(require_int(self.seed, "seed"))

        cells = len(data) * np.count_nonzero(data.class_weights)
        require_within(int(cells), MAX_TREE_CELLS, "rows times classes for a forest")
        require_within(trees * int(cells), MAX_FOREST_WORK, "trees times rows times classes")

        rows = DistinctRows.of(data)
        draws = round(min(max(len(data), data.weights.sum()), MAX_DRAWS))
        cells_per_tree = len(rows.classes) * max(1, tried, len(rows.present) // 8)
        at_once, groves = max(1, CELLS_AT_ONCE // cells_per_tree), []
        for done in range(0, trees, at_once):
            counts = rng.multinomial(draws, rows.shares, size=min(at_once, trees - done))
            groves.append(_grow_grove(rows, counts, tried, rng))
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


def _grow_grove(
    rows: DistinctRows, counts: Integers, tried: int, rng: np.random.Generator
) -> Grove:
    """Grow one tree for each row of `counts`, which says how often it has each training row."""
    m = len(rows.present)
    scales = Scales(rows.attributes, len(counts), rng)
    tree, row = np.nonzero(counts)
    ranks = scales.ranks(rows, tree, row)
    entries = Entries(np.bincount(tree), ranks, rows.classes[row], counts[tree, row])
    levels = list(_grow_levels(entries, m, tried, rng))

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
    attribute, target = attribute.astype(np.int32), target.astype(np.int32)
    return Grove(scales, attribute, threshold, target, frequencies)


def _link(levels: list["Level"]) -> Indices:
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


@dataclass(frozen=True)
class Entries:
    """The samples of several trees, one after the other; tree t has `sizes[t]` entries.

    `ranks[a, e]` orders the entries of a tree by attribute a, and is equal for equal values.
    """

    sizes: Indices
    ranks: Integers
    classes: Indices
    counts: Integers


@dataclass(frozen=True)
class Level:
    """The nodes at one depth, with the count of each class in each: `totals[c, node]`.

    The nodes in `parents` go on to the next level, in that order. One whose `attributes` entry is
    -1 found no cut and appears there once, to try other attributes. The others appear as two
    children, parted between the values of the entries `below` and `above`.
    """

    totals: Integers
    parents: Indices
    attributes: Indices
    below: Indices
    above: Indices


class _Keys:
    """For each attribute and entry, its rank and its *kind* in one integer.

    A kind is a count and a class. So sorted keys tell all that scores a cut, and numpy sorts values
    much faster than indices.
    """

    def __init__(self, entries: Entries, m: int) -> None:
        kinds, kind = np.unique(entries.counts * m + entries.classes, return_inverse=True)
        self.counts, self.classes = kinds // m, (kinds % m).astype(np.min_scalar_type(m))
        self.kind_bits, ranks = (len(kinds) - 1).bit_length(), entries.ranks.max(initial=0) + 1
        self.span = int(ranks) << self.kind_bits
        self._keys = entries.ranks.astype(_int_type(self.span)) << self.kind_bits
        self._keys += kind
        self._entry_by_rank = np.zeros((len(entries.ranks), ranks), dtype=np.intp)
        for entry_by_rank, ranked in zip(self._entry_by_rank, entries.ranks, strict=True):
            entry_by_rank[ranked] = np.arange(len(kind))

    def of(self, attributes: Indices, active: Indices, nodes: Indices) -> Integers:
        """The keys of the entries `active`, each under the attributes of its node."""
        places = (attributes * self._keys.shape[1]).take(nodes, axis=-1)
        places += active
        keys: Integers = self._keys.take(places)
        return keys

    def entry_with(self, attributes: Indices, keys: Integers) -> Indices:
        """An entry that has the rank of each key."""
        entries: Indices = self._entry_by_rank[attributes, keys >> self.kind_bits]
        return entries


def _int_type(size: int) -> type[np.signedinteger[Any]]:
    """The narrower of two types that holds numbers below `size`. It sorts twice as fast."""
    return np.int32 if size < 2**31 else np.int64


def _grow_levels(entries: Entries, m: int, tried: int, rng: np.random.Generator) -> Iterator[Level]:
    """Cut each node by the best of `tried` random attributes, until it is pure or cannot be cut."""
    d, keys, counts = len(entries.ranks), _Keys(entries, m), entries.counts.astype(np.float64)
    orders = rng.permuted(np.tile(np.arange(d), (ATTRIBUTE_ORDERS, 1)), axis=1)
    active, nodes = np.arange(len(counts)), np.arange(len(entries.sizes)).repeat(entries.sizes)
    draw = rng.integers(max(1, orders.size), size=len(entries.sizes))
    failed = np.zeros(len(draw), dtype=np.intp)  # attributes found constant in the node
    while True:
        cells = nodes + entries.classes.take(active) * len(draw)
        sums = np.bincount(cells, counts.take(active), minlength=m * len(draw))
        totals = sums.astype(np.int64).reshape(m, -1)
        is_open = (totals.max(axis=0) < totals.sum(axis=0)) & (failed < d)
        parents = is_open.nonzero()[0]
        if not len(parents):
            yield Level(totals, parents, parents, parents, parents)
            return
        if len(parents) < len(draw):
            going_on = is_open.take(nodes).nonzero()[0]
            active, nodes = active.take(going_on), (is_open.cumsum() - 1).take(nodes.take(going_on))
            draw, failed = draw.take(parents), failed.take(parents)
        candidates = orders.take(draw // d * d + (draw + failed + np.arange(tried)[:, None]) % d)
        cut, attributes, low, high = _best_cuts(
            keys, active, nodes, totals.take(parents, axis=1), candidates
        )
        beside = keys.entry_with(attributes, low), keys.entry_with(attributes, high)
        yield Level(totals, parents, np.where(cut, attributes, -1), *beside)

        right = keys.of(attributes, active, nodes) >= np.where(cut, high, keys.span).take(nodes)
        children = 1 + cut
        nodes = (children.cumsum() - children).take(nodes) + right
        failed = np.where(cut, 0, failed + tried).repeat(children)
        draw = np.where(failed, draw.repeat(children), rng.integers(orders.size, size=len(failed)))


def _best_cuts(
    keys: _Keys, active: Indices, nodes: Indices, totals: Integers, candidates: Indices
) -> tuple[NDArray[np.bool_], Indices, Integers, Integers]:
    """Whether each node has a cut; the best one's attribute, and the keys on either side of it.

    Of equally good cuts, the one taken is the lowest of the attribute that was drawn first.
    """
    numbers = np.arange(totals.shape[1])
    offsets = (numbers * keys.span).astype(_int_type(len(numbers) * keys.span))
    ordered = keys.of(candidates, active, nodes) + offsets.take(nodes)
    ordered.sort(axis=1)
    kinds = (ordered & ((1 << keys.kind_bits) - 1)).astype(np.intp)
    counts, classes, sizes = keys.counts.take(kinds), keys.classes.take(kinds), np.bincount(nodes)
    cuts = _boundary_cuts(ordered >> keys.kind_bits, classes, sizes)
    at = (ordered.take(cuts) // keys.span).astype(np.intp)
    gains = _gini_gains(counts, classes, sizes, totals, cuts, at)

    best, last_left = np.full(len(numbers), -np.inf), np.full(len(numbers), ordered.size - 2)
    np.maximum.at(best, at, gains)
    hits = (gains == best.take(at)).nonzero()[0]
    np.minimum.at(last_left, at.take(hits), cuts.take(hits))
    low, high = (ordered.take(place) % keys.span for place in (last_left, last_left + 1))
    return best > -np.inf, candidates[last_left // len(active), numbers], low, high


def _boundary_cuts(ranks: Integers, classes: Indices, sizes: Indices) -> Indices:
    """The flat places after which a best cut may fall.

    Gini's gain is strictly convex along a run of one class, so it is never greatest between two
    entries of the same class that share their values with no other.
    """
    tied = ranks.ravel()[1:] == ranks.ravel()[:-1]
    worth = np.zeros(ranks.size, dtype=np.bool_)
    np.not_equal(classes.ravel()[1:], classes.ravel()[:-1], out=worth[:-1])
    worth[1:] |= tied
    worth[:-2] |= tied[1:]
    worth[:-1] &= ~tied
    worth.reshape(ranks.shape)[:, sizes.cumsum() - 1] = False
    return worth.nonzero()[0]


def _gini_gains(
    counts: Integers, classes: Indices, sizes: Indices, totals: Integers, cuts: Indices, at: Indices
) -> Floats:
    """The fall in Gini impurity from each cut, times a constant of the node that it is `at`.

    With N rows in the node, L to the left and R to the right, of which N_c, L_c and R_c have class
    c, it is Σ (N·L_c - L·N_c)² / (L·R). For two classes the terms are equal. For more, the sum is
    N·(R·Σ L_c² + L·Σ R_c²) - L·R·Σ N_c², in which a row changes only the terms of its own class.
    """

    def to_the_left(steps: Integers, of_nodes: Integers) -> Integers:
        """The sum of the steps from the node's start to each cut, given each node's whole sum."""
        sums: Integers = steps.cumsum(axis=1).take(cuts) - (of_nodes.cumsum() - of_nodes).take(at)
        return sums

    rows = totals.sum(axis=0)
    whole, left = rows.take(at), to_the_left(counts, rows)
    right, both = whole - left, (whole - left) * left
    if len(totals) == 2:
        gaps = whole * to_the_left(counts * classes, totals[1]) - left * totals[1].take(at)
        sums = np.square(gaps, dtype=np.float64)
    else:
        squares = (totals * totals).sum(axis=0)
        gained, lost = _changes_of_squares(counts, classes, sizes, totals)
        of_node = squares.take(at)
        sums = right * to_the_left(gained, squares).astype(np.float64)
        sums += left * (of_node - to_the_left(lost, squares)).astype(np.float64)
        sums = whole * sums - both * of_node.astype(np.float64)
    gains: Floats = sums / both
    return gains


def _changes_of_squares(
    counts: Integers, classes: Indices, sizes: Indices, totals: Integers
) -> Integers:
    """What Σ L_c² gains, and what Σ R_c² loses, as each place moves to the left of the cut."""
    by_class = classes.argsort(axis=1, kind="stable")
    nodes = np.arange(len(sizes)).repeat(sizes)
    cells = (classes[0].astype(np.intp) * len(sizes) + nodes).take(by_class[0])  # same in each row
    ends = totals.cumsum().take(cells)
    by_class += np.arange(len(counts))[:, None] * counts.shape[1]
    moved = counts.take(by_class)
    twice_passed = 2 * moved.cumsum(axis=1) - moved
    changes = np.empty((2, counts.size), dtype=np.int64)
    changes[0][by_class] = moved * (twice_passed - 2 * (ends - totals.take(cells)))
    changes[1][by_class] = moved * (2 * ends - twice_passed)
    return changes.reshape(2, *counts.shape)
