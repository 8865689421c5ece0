"""Growing many unpruned trees at once, one level at a time, in a few array operations.

An *entry* is a row in the sample of one tree. The entries of the nodes that are still open lie side
by side, so one sort orders every node by its own attribute, and one running sum scores every cut.
Rows count in whole numbers, so those sums are exact.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from exactrank.data import Floats, Indices

Integers: TypeAlias = NDArray[np.int64]

ATTRIBUTE_ORDERS = 64
"""A node tries the attributes in one of this many random orders, from a random start."""
NO_CUT = -1.0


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
    children, parted between the entries `below` and `above`.
    """

    totals: Integers
    parents: Indices
    attributes: Indices
    below: Indices
    above: Indices


def grow(entries: Entries, m: int, tried: int, rng: np.random.Generator) -> Iterator[Level]:
    """Cut each node by the best of `tried` random attributes, until it is pure or cannot be cut."""
    d = len(entries.ranks)
    orders = rng.permuted(np.tile(np.arange(d), (ATTRIBUTE_ORDERS, 1)), axis=1)
    active, sizes = np.arange(len(entries.classes)), entries.sizes
    draw = rng.integers(max(1, orders.size), size=len(sizes))
    failed = np.zeros(len(sizes), dtype=np.intp)  # attributes found constant in the node
    while True:
        cell = np.repeat(np.arange(len(sizes)), sizes) + entries.classes[active] * len(sizes)
        sums = np.bincount(cell, entries.counts[active], minlength=m * len(sizes))
        totals = sums.astype(np.int64).reshape(m, -1)
        is_open = (totals.max(axis=0) < totals.sum(axis=0)) & (failed < d)
        parents = np.flatnonzero(is_open)
        if not len(parents):
            yield Level(totals, parents, parents, parents, parents)
            return
        active, sizes = active[np.repeat(is_open, sizes)], sizes[parents]
        draw, failed = draw[parents], failed[parents]
        candidates = orders[draw // d, (draw + failed + np.arange(tried)[:, None]) % d]
        attributes, active, left = _best_cuts(
            entries, active, sizes, totals[:, parents], candidates
        )
        last_left = np.cumsum(sizes) - sizes + left - 1
        yield Level(totals, parents, attributes, active[last_left], active[last_left + 1])

        cut = attributes >= 0
        children = np.column_stack([np.where(cut, left, 0), np.where(cut, sizes - left, sizes)])
        sizes = children[children > 0]
        failed = np.repeat(np.where(cut, 0, failed + tried), 1 + cut)
        draw = np.where(
            failed, np.repeat(draw, 1 + cut), rng.integers(orders.size, size=len(sizes))
        )


def _best_cuts(
    entries: Entries, active: Indices, sizes: Indices, totals: Integers, candidates: Indices
) -> tuple[Indices, Indices, Indices]:
    """Each node's best attribute or -1, the entries sorted by it, and how many of them go left.

    Of equally good cuts, the one taken is the lowest of the attribute that was drawn first.
    """
    starts, places = np.cumsum(sizes) - sizes, np.arange(len(active))
    order, distinct = _sort_within_nodes(entries, active, sizes, candidates)
    gains = _gini_gains(entries.classes[active], entries.counts[active], sizes, totals, order)
    gains = np.where(distinct, gains, NO_CUT)
    gains[:, starts + sizes - 1] = NO_CUT

    best_of_each = np.maximum.reduceat(gains, starts, axis=1)
    winner, best = best_of_each.argmax(axis=0), best_of_each.max(axis=0)
    won = np.repeat(winner * len(active), sizes) + places
    hits = np.flatnonzero(gains.take(won) == np.repeat(best, sizes))
    left = hits[np.searchsorted(hits, starts)] - starts + 1
    attributes = np.where(best == NO_CUT, -1, candidates[winner, np.arange(len(sizes))])
    return attributes, active[order.take(won)], left


def _sort_within_nodes(
    entries: Entries, active: Indices, sizes: Indices, candidates: Indices
) -> tuple[Indices, NDArray[np.bool_]]:
    """For each candidate, the places in sorted order, and whether the next value differs.

    Node, rank and place share one integer, since numpy sorts values much faster than indices.
    """
    place_bits = len(active).bit_length()
    rank_bits = 63 - place_bits - len(sizes).bit_length()
    keys = entries.ranks.take(
        np.repeat(candidates * entries.ranks.shape[1], sizes, axis=1) + active
    )
    keys <<= place_bits
    keys += np.repeat(np.arange(len(sizes)) << (rank_bits + place_bits), sizes) + np.arange(
        len(active)
    )
    keys.sort(axis=1)
    order = keys & ((1 << place_bits) - 1)
    keys >>= place_bits
    distinct = np.zeros(keys.shape, dtype=np.bool_)
    np.not_equal(keys[:, :-1], keys[:, 1:], out=distinct[:, :-1])
    return order, distinct


def _gini_gains(
    classes: Indices, counts: Integers, sizes: Indices, totals: Integers, order: Indices
) -> Floats:
    """The fall in Gini impurity from a cut after each place, times a constant of the node.

    With N rows in the node and L to the left, of which N_c and L_c have class c, it is
    Σ_c (N·L_c - L·N_c)² / (L·(N - L)). Each bracket is a running sum that ends at 0 in each node.
    """
    node_totals = totals.sum(axis=0)
    whole = np.repeat(node_totals, sizes)
    left = counts.take(order).cumsum(axis=1)
    left -= np.repeat(np.cumsum(node_totals) - node_totals, sizes)
    left *= whole - left
    left[:, np.cumsum(sizes) - 1] = 1  # no cut there, and so no division by 0

    squares = np.zeros(order.shape)
    for c in range(1 if len(totals) == 2 else len(totals)):  # two classes give equal terms
        steps = counts * (whole * (classes == c) - np.repeat(totals[c], sizes))
        squares += np.square(steps.take(order).cumsum(axis=1), dtype=np.float64)
    squares /= left
    return squares
