"""Pairwise coupling, HF (21), and RIC-P for a stack of relations, in floating point.

`relations[row, i, j]` is the probability that label i comes before label j. The diagonal is
ignored. `exactrank.couple` and `exactrank.ric_p` are the exact definitions.
"""

from collections.abc import Iterator

import numpy as np

from exactrank.data import Floats, Indices
from exactrank.learn.choice import Choice, iterated_orders
from exactrank.learn.ties import Mask, TieBreaker

CELLS_A_BLOCK = 2_000_000


def blocks(rows: int, m: int) -> Iterator[slice]:
    """Slices of the rows, each so short that an m × m matrix for each row takes little memory."""
    step = max(1, CELLS_A_BLOCK // m**2)
    return (slice(start, start + step) for start in range(0, max(rows, 1), step))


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
        for block in blocks(*labels.shape):
            kept = labels[block]
            among = relations[rows[block, None, None], kept[:, :, None], kept[:, None, :]]
            np.put_along_axis(p[block], kept, couple(among), axis=1)
        return p

    return choice


def ric_p_orders(relations: Floats, ties: TieBreaker) -> Indices:
    """For each relation, one order that RIC-P can give, best first."""
    n, m, _ = relations.shape
    return iterated_orders(coupling_choice(relations), np.ones((n, m), dtype=np.bool_), ties, m)
