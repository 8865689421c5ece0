"""Pairwise coupling, HF (21), and RIC-P for a stack of relations, in floating point.

`relations[row, i, j]` is the probability that label i comes before label j. The diagonal is
ignored. `exactrank.couple` and `exactrank.ric_p` are the exact definitions.
"""

import numpy as np

from exactrank.data import Floats, Indices
from exactrank.learn.arrays import blocks
from exactrank.learn.inputs import Mask
from exactrank.learn.orders.choice import Choice, iterated_orders, over_cost
from exactrank.learn.orders.ties import TieBreaker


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
