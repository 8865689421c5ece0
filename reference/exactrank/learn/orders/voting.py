"""Soft and hard votes for a stack of relations, and the top label from few duels.

`exactrank.weighted_votes` and `exactrank.hard_votes` are the exact definitions.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from exactrank.data import Floats, Indices
from exactrank.learn.orders.ties import TOLERANCE, TieBreaker, labels_ahead

Duel: TypeAlias = Callable[[int, int, Indices], Floats]
"""For labels i < j and some rows, the share of the pair's vote that goes to i in each row."""


def soft_votes(relations: Floats) -> Floats:
    """For each row and label i, the sum of R(i, j) over the other labels j, HF (12)."""
    votes: Floats = relations.sum(axis=2, where=~np.eye(relations.shape[1], dtype=np.bool_))
    return votes


def hard_votes(relations: Floats) -> Floats:
    """For each row and label, the duels that it wins plus half of those that it draws."""
    return soft_votes(outcomes(relations))


def ahead_by_soft_votes(relations: Floats) -> Indices:
    """For each row and label, how many labels have clearly more soft votes."""
    return labels_ahead(soft_votes(relations), relative=False)


def ahead_by_hard_votes(relations: Floats) -> Indices:
    """For each row and label, how many labels have more hard votes."""
    return ahead_by_soft_votes(outcomes(relations))


def outcomes(probabilities: Floats) -> Floats:
    """1 for a duel won, 0 for one lost, and 1/2 where the two sides tie within the tolerance."""
    lead = 2 * probabilities - 1
    return np.where(np.abs(lead) <= TOLERANCE, 0.5, lead > 0)


def qweighted(duel: Duel, m: int, ties: TieBreaker) -> tuple[Indices, Indices]:
    """For each row of `ties`, the label with the most votes, and the number of duels asked.

    The label that has lost the fewest votes so far meets the best label that it has not met. Once
    it has met them all it is a winner, since no other label can win back what it has lost. Ties go
    by the same coins as in full voting, so the same winner comes out.
    """
    precedence = ties.precedence(m)
    n = len(precedence)
    lost, met = np.zeros((n, m)), np.tile(np.eye(m, dtype=np.bool_), (n, 1, 1))
    leaders, asked = np.zeros(n, dtype=np.intp), np.zeros(n, dtype=np.intp)
    rows = np.arange(n)
    while True:
        leaders[rows] = _least(lost[rows], precedence[rows])
        rows = rows[~met[rows, leaders[rows]].all(axis=1)]
        if not len(rows):
            return leaders, asked
        rivals = _least(np.where(met[rows, leaders[rows]], np.inf, lost[rows]), precedence[rows])
        pairs = np.minimum(leaders[rows], rivals) * m + np.maximum(leaders[rows], rivals)
        for pair in np.unique(pairs).tolist():
            (i, j), asking = divmod(pair, m), rows[pairs == pair]
            share = duel(i, j, asking)
            lost[asking, i] += 1 - share
            lost[asking, j] += share
            met[asking, i, j] = met[asking, j, i] = True
        asked[rows] += 1


def _least(lost: Floats, precedence: Floats) -> Indices:
    tied = lost <= lost.min(axis=1, keepdims=True) + TOLERANCE
    least: Indices = np.where(tied, precedence, np.inf).argmin(axis=1)
    return least
