"""Ranking through iterated choice (HF Algorithm 1) for many rows at once, in floating point."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from exactrank.data import Floats, Indices
from exactrank.learn.inputs import Mask
from exactrank.learn.orders.ties import TieBreaker, likeliest

TIE_BUDGET = 32
"""How many label subsets beyond those of one ranking an evaluation may visit for a row."""

Choice: TypeAlias = Callable[[Indices, Mask], Floats]
"""For each of some rows, the probabilities of all m labels given that its label is in a subset.

A row may come several times. The subsets of one call have the same size, which is 2 or more.
"""


def iterated_orders(choice: Choice, seen: Mask, ties: TieBreaker, places: int) -> Indices:
    """The first `places` labels of each row's order. Labels that are not `seen` tie for last."""
    rows = np.arange(len(seen))
    remaining = np.ones(seen.shape, dtype=np.bool_)
    orders = np.empty((len(seen), places), dtype=np.intp)
    for turn in range(places):
        tied = _best(choice, rows, remaining & seen)
        tied |= remaining & ~tied.any(axis=1, keepdims=True)
        orders[:, turn] = ties.pick(tied, turn)
        remaining[rows, orders[:, turn]] = False
    return orders


def target_positions(
    choice: Choice, seen: Mask, targets: Indices, ties: TieBreaker, budget: int
) -> tuple[Floats, Mask]:
    """For each row, the distribution of its target's position, and whether that was sampled.

    A branch is a row, the labels that remain, and the probability of the coin flips that lead
    there. It ends where the target is placed. A row whose branches would pass the budget goes on
    with one, drawn by its probability, which keeps the expectation.
    """
    n, m = seen.shape
    positions, sampled, spent = np.zeros((n, m)), np.zeros(n, dtype=np.bool_), np.zeros(n)
    placeable = seen[np.arange(n), targets]
    positions[~placeable] = sorted_positions(
        np.where(seen, 0, seen.sum(axis=1, keepdims=True))[~placeable],
        targets[~placeable],
        ties[~placeable],
    )
    rows = np.flatnonzero(placeable)
    remaining, mass = seen[rows], np.ones(len(rows))
    for turn in range(m):
        if len(rows) == 0:
            break
        tied = _best(choice, rows, remaining)
        if ties.frequencies is not None:
            tied = ties[rows].pick(tied)[:, None] == np.arange(m)
        branch, label = np.nonzero(tied)
        rows, mass = rows[branch], (mass / tied.sum(axis=1))[branch]
        remaining = remaining[branch] & (np.arange(m) != label[:, None])
        placed = label == targets[rows]
        positions[:, turn] += np.bincount(rows[placed], mass[placed], minlength=n)
        rows, remaining, mass = _merged(rows[~placed], remaining[~placed], mass[~placed])
        extra = np.maximum(np.bincount(rows, minlength=n) - 1, 0)
        over = spent + extra > budget
        spent += np.where(over, 0, extra)
        sampled |= over
        mass = _drawn(rows, mass, np.flatnonzero(over), ties, turn)
        rows, remaining, mass = rows[mass > 0], remaining[mass > 0], mass[mass > 0]
    return positions, sampled


def sorted_positions(ahead: Indices, targets: Indices, ties: TieBreaker) -> Floats:
    """The distribution of each target's position, given how many labels are `ahead` of each label.

    Coins spread the target evenly over the places of its tie, whose mean is the mid-rank.
    """
    rows, places = np.arange(len(ahead)), np.arange(ahead.shape[1])
    first = ahead[rows, targets][:, None]
    tied = ahead == first
    size = tied.sum(axis=1, keepdims=True)
    if ties.frequencies is not None:
        precedence = ties.precedence(len(places))
        beaten_by = tied & (precedence < precedence[rows, targets][:, None])
        first, size = first + beaten_by.sum(axis=1, keepdims=True), 1
    positions: Floats = ((first <= places) & (places < first + size)) / size
    return positions


def _best(choice: Choice, rows: Indices, subsets: Mask) -> Mask:
    """The likeliest labels of each subset. A lone label needs no model."""
    best, sizes = subsets.copy(), subsets.sum(axis=1)
    for size in np.unique(sizes[sizes > 1]):
        alike = sizes == size
        best[alike] = likeliest(choice(rows[alike], subsets[alike]), subsets[alike])
    return best


def _merged(rows: Indices, remaining: Mask, mass: Floats) -> tuple[Indices, Mask, Floats]:
    """The branches by row, with those that have reached the same subset as one."""
    if (np.diff(rows) > 0).all():
        return rows, remaining, mass
    keys = np.column_stack([rows, np.packbits(remaining, axis=1)])
    _, first, group = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    return rows[first], remaining[first], np.bincount(group.ravel(), mass).astype(np.float64)


def _drawn(rows: Indices, mass: Floats, over: Indices, ties: TieBreaker, turn: int) -> Floats:
    """The masses after each row of `over` has given all of its own to one branch."""
    mass, coins = mass.copy(), ties[over].precedence(1, turn)[:, 0]
    for row, coin in zip(over, coins, strict=True):
        start, stop = np.searchsorted(rows, [row, row + 1])
        sums = np.cumsum(mass[start:stop])
        mass[start:stop] = 0
        mass[start + np.searchsorted(sums, coin * sums[-1])] = sums[-1]
    return mass
