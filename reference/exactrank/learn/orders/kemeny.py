"""Kemeny's rule for a stack of floating-point relations, by way of the exact layer."""

from fractions import Fraction
from itertools import combinations

import numpy as np

from exactrank import Relation, kemeny_search
from exactrank.data import Floats, Indices
from exactrank.errors import LimitError
from exactrank.learn.orders.ties import TOLERANCE, TieBreaker
from exactrank.learn.orders.voting import hard_votes

MAX_KEMENY_SECONDS = 60
"""For one row."""


def kemeny_orders(relations: Floats, ties: TieBreaker) -> Indices:
    """For each relation, an order of least Kendall risk, HF (17), once it is rounded to 9 places.

    Where every duel is decided and none lies on a cycle, that is the order by hard votes (CV's
    Assumption 1). Elsewhere the exact search runs, on the labels in their order of precedence in
    ties, so that the choice among several optima owes nothing to the order of declaration.
    """
    m, votes = relations.shape[1], hard_votes(relations)
    orders = np.argsort(-votes, axis=1)
    for row in np.flatnonzero((np.sort(votes, axis=1) != np.arange(m)).any(axis=1)):
        labels = np.argsort(ties[row : row + 1].precedence(m)[0]).tolist()
        found = kemeny_search(_rounded(relations[row], labels), time_limit=MAX_KEMENY_SECONDS)
        if found.stopped_by == "interrupt":
            raise KeyboardInterrupt
        if not found.optimal:
            raise LimitError(
                f"Kemeny's rule for a row of {m} labels reached its {found.stopped_by} (the limit "
                f"is {MAX_KEMENY_SECONDS} seconds a row); loss='spearman' takes any number"
            )
        orders[row] = found.ranking.order
    return orders


def _rounded(relation: Floats, labels: list[int]) -> Relation[int, Fraction]:
    steps = round(1 / TOLERANCE)
    pairs = combinations(labels, 2)
    return Relation.from_pairs(
        {pair: Fraction(round(relation[pair] * steps), steps) for pair in pairs}
    )
