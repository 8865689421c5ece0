"""Iterated choice (HF Algorithm 1) and pairwise coupling (HF (21)), for many rows, in floats.

`relations[row, i, j]` is the probability that label i comes before label j. The diagonal is
ignored. `exactrank.couple` and `exactrank.ric_p` are the exact definitions.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from exactrank.data import Floats, Indices
from exactrank.learn.arrays import blocks
from exactrank.learn.inputs import Mask
from exactrank.learn.rankers.ties import TieBreaker, likeliest

TIE_BUDGET = 32
"""How many label subsets beyond those of one ranking an evaluation may visit for a row."""

Choice: TypeAlias = Callable[[Indices, Mask], Floats]
"""For each of some rows, the probabilities of all m labels given that its label is in a subset.

A row may come several times. The subsets of one call have the same size, which is 2 or more.
"""


class Search(NamedTuple):
    """For each row, over the coin flips that break its ties: where its target is found."""

    positions: Floats
    """The distribution of the target's position."""
    costs: Floats
    """The mean cost of the labels up to and including the target."""
    sampled: Mask
    """Whether some coins were drawn, and not averaged over."""


def over_cost(choice: Choice, costs: Floats | None) -> Choice:
    """The choice by probability over cost, HF section 3.3, if there are costs."""
    return choice if costs is None else lambda rows, subsets: choice(rows, subsets) / costs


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


def iterated_search(
    choice: Choice,
    seen: Mask,
    targets: Indices,
    ties: TieBreaker,
    budget: int,
    costs: Floats | None = None,
) -> Search:
    """How the search for each row's target goes under iterated choice.

    A branch is a row, the labels that remain, and the probability of the coin flips that lead
    there. It ends where the target is placed. A row whose branches would pass the budget goes on
    with one, drawn by its probability, which keeps the expectation.
    """
    n, m = seen.shape
    positions, sampled, spent = np.zeros((n, m)), np.zeros(n, dtype=np.bool_), np.zeros(n)
    placeable = seen[np.arange(n), targets]
    prices, paid = np.ones(m) if costs is None else costs, np.zeros(n)
    ahead = np.where(seen, 0, seen.sum(axis=1, keepdims=True))[~placeable]
    last = sorted_search(ahead, targets[~placeable], ties[~placeable], prices)
    positions[~placeable], paid[~placeable] = last.positions, last.costs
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
        paid += np.bincount(rows, mass * prices[label], minlength=n)
        placed = label == targets[rows]
        positions[:, turn] += np.bincount(rows[placed], mass[placed], minlength=n)
        rows, remaining, mass = _merged(rows[~placed], remaining[~placed], mass[~placed])
        extra = np.maximum(np.bincount(rows, minlength=n) - 1, 0)
        over = spent + extra > budget
        spent += np.where(over, 0, extra)
        sampled |= over
        mass = _drawn(rows, mass, np.flatnonzero(over), ties, turn)
        rows, remaining, mass = rows[mass > 0], remaining[mass > 0], mass[mass > 0]
    return Search(positions, paid, sampled)


def sorted_search(
    ahead: Indices, targets: Indices, ties: TieBreaker, costs: Floats | None = None
) -> Search:
    """How the search for each row's target goes, given how many labels are `ahead` of each label.

    Coins spread the target evenly over the places of its tie, whose mean is the mid-rank. Each
    other label of the tie then comes before it half of the time.
    """
    rows, places = np.arange(len(ahead)), np.arange(ahead.shape[1])
    first = ahead[rows, targets][:, None]
    earlier, tied = ahead < first, ahead == first
    if ties.frequencies is not None:
        precedence = ties.precedence(len(places))
        earlier |= tied & (precedence < precedence[rows, targets][:, None])
        first, tied = earlier.sum(axis=1, keepdims=True), places == targets[:, None]
    size, prices = tied.sum(axis=1, keepdims=True), np.ones(len(places)) if costs is None else costs
    positions = ((first <= places) & (places < first + size)) / size
    paid = earlier @ prices + (tied @ prices + prices[targets]) / 2
    return Search(positions, paid, np.zeros(len(rows), dtype=np.bool_))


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


def couple(relations: Floats) -> Floats:
    """For each relation, the solution of (m - 1) p_i = Σ_j R_ij (p_i + p_j) that sums to 1."""
    m = relations.shape[1]
    diagonal = np.arange(m)
    system = -relations
    system[:, diagonal, diagonal] = 0
    system[:, diagonal, diagonal] = m - 1 + system.sum(axis=2)
    system[:, -1] = 1  # the equations add up to 0 = 0, so the last gives way to Σ p_i = 1
    p: Floats = np.maximum(np.linalg.solve(system, np.eye(m)[-1]), 0)
    return p


def coupling_choice(relations: Floats) -> Choice:
    """The choice of RIC-P (HF section 6.4): couple the relation among the labels that remain."""

    def choice(rows: Indices, subsets: Mask) -> Floats:
        labels = np.nonzero(subsets)[1].reshape(len(rows), -1)
        p = np.zeros(subsets.shape)
        for block in blocks(len(labels), labels.shape[1] ** 2):
            kept = labels[block]
            among = relations[rows[block, None, None], kept[:, :, None], kept[:, None, :]]
            np.put_along_axis(p[block], kept, couple(among), axis=1)
        return p

    return choice


def ric_p_orders(
    relations: Floats, ties: TieBreaker, places: int | None = None, costs: Floats | None = None
) -> Indices:
    """For each relation, one order that RIC-P can give, best first, or its first `places`."""
    n, m, _ = relations.shape
    choice = over_cost(coupling_choice(relations), costs)
    return iterated_orders(choice, np.ones((n, m), np.bool_), ties, places or m)
