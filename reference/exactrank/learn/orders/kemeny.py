"""Kemeny's rule for a stack of floating-point relations, by way of the exact layer."""

from fractions import Fraction

import numpy as np

from exactrank import KemenyResult, Relation, kemeny_search
from exactrank.data import Floats, Indices
from exactrank.errors import LimitError
from exactrank.learn.orders.exact import exact_relation
from exactrank.learn.orders.ties import TieBreaker
from exactrank.learn.orders.voting import hard_votes
from exactrank.ranking import K

MAX_KEMENY_SECONDS = 60
"""For one row."""
PLACES = 9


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
        relation = exact_relation(labels, relations[row][np.ix_(labels, labels)], places=PLACES)
        found = _solved(relation)
        orders[row] = order = found.ranking.order
        if ties.noted is not None and (found.optima is None or found.optima.count > 1):
            for turn in range(m - 1):
                ties.note(row, _first_labels(relation.restricted_to(order[turn:])))
    return orders


def solved(relation: Relation[K, Fraction], seconds: float | None, advice: str) -> KemenyResult[K]:
    """The search's result if it is proved optimal in time, and otherwise an error."""
    found = kemeny_search(relation, time_limit=seconds)
    if found.stopped_by == "interrupt":
        raise KeyboardInterrupt
    if not found.optimal:
        m = len(relation.labels)
        raise LimitError(f"Kemeny's rule for {m} labels reached its {found.stopped_by} {advice}")
    return found


def _solved(relation: Relation[int, Fraction]) -> KemenyResult[int]:
    advice = f"(the limit is {MAX_KEMENY_SECONDS} seconds a row); loss='spearman' takes any number"
    return solved(relation, MAX_KEMENY_SECONDS, advice)


def _first_labels(relation: Relation[int, Fraction]) -> list[int]:
    """The labels with which some optimal order starts."""
    risks = {}
    for label in relation.labels:
        others = [other for other in relation.labels if other != label]
        lost = sum(relation[other, label] for other in others)
        if 2 * lost <= len(others):  # or else it would do better last than first
            risks[label] = lost + _solved(relation.restricted_to(others)).risk
    return [label for label, risk in risks.items() if risk == min(risks.values())]
