"""Growing many unpruned trees at once, one level at a time, in a few array operations.

An *entry* is a row in the sample of one tree. One sort orders the entries by node, and within each
node by an attribute of its own. Running sums then score every cut. Rows count in whole numbers, so
those sums are exact.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from exactrank.data import Floats, Indices

Integers: TypeAlias = NDArray[np.int64]

ATTRIBUTE_ORDERS = 64
"""A node tries the attributes in one of this many random orders, from a random start."""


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
        self._keys = entries.ranks.astype(_holding(self.span)) << self.kind_bits
        self._keys += kind
        self._holders = np.zeros((len(entries.ranks), ranks), dtype=np.intp)
        for holders, ranked in zip(self._holders, entries.ranks, strict=True):
            holders[ranked] = np.arange(len(kind))

    def of(self, attributes: Indices, active: Indices, nodes: Indices) -> Integers:
        """The keys of the entries `active`, each under the attributes of its node."""
        places = (attributes * self._keys.shape[1]).take(nodes, axis=-1)
        places += active
        keys: Integers = self._keys.take(places)
        return keys

    def holder(self, attributes: Indices, keys: Integers) -> Indices:
        """An entry that has the rank of each key."""
        entries: Indices = self._holders[attributes, keys >> self.kind_bits]
        return entries


def _holding(size: int) -> type[np.signedinteger[Any]]:
    """The narrower of two types that holds numbers below `size`. It sorts twice as fast."""
    return np.int32 if size < 2**31 else np.int64


def grow(entries: Entries, m: int, tried: int, rng: np.random.Generator) -> Iterator[Level]:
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
        beside = keys.holder(attributes, low), keys.holder(attributes, high)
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
    offsets = (numbers * keys.span).astype(_holding(len(numbers) * keys.span))
    ordered = keys.of(candidates, active, nodes) + offsets.take(nodes)
    ordered.sort(axis=1)
    kinds = (ordered & ((1 << keys.kind_bits) - 1)).astype(np.intp)
    counts, classes, sizes = keys.counts.take(kinds), keys.classes.take(kinds), np.bincount(nodes)
    cuts = _worth_scoring(ordered >> keys.kind_bits, classes, sizes)
    at = (ordered.take(cuts) // keys.span).astype(np.intp)
    gains = _gini_gains(counts, classes, sizes, totals, cuts, at)

    best, last_left = np.full(len(numbers), -np.inf), np.full(len(numbers), ordered.size - 2)
    np.maximum.at(best, at, gains)
    hits = (gains == best.take(at)).nonzero()[0]
    np.minimum.at(last_left, at.take(hits), cuts.take(hits))
    low, high = (ordered.take(place) % keys.span for place in (last_left, last_left + 1))
    return best > -np.inf, candidates[last_left // len(active), numbers], low, high


def _worth_scoring(ranks: Integers, classes: Indices, sizes: Indices) -> Indices:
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
