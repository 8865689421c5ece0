"""Votes, the top label from few duels, and Kemeny's rule, for a stack of relations in floats.

`exactrank.weighted_votes`, `hard_votes` and `kemeny` are the exact definitions.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import combinations
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from exactrank import Relation
from exactrank.data import Floats, Indices
from exactrank.errors import InvalidInputError
from exactrank.fast.kemeny.search import proved_search
from exactrank.learn.estimator import require_whole
from exactrank.learn.inputs.labels import plain
from exactrank.learn.rankers.ties import TOLERANCE, TieBreaker, labels_ahead
from exactrank.ranking import K, distinct_labels

Duel: TypeAlias = Callable[[int, int, Indices], Floats]
"""For labels i < j and some rows, the share of the pair's vote that goes to i in each row."""
MAX_KEMENY_SECONDS = 60
"""For one row."""
PLACES = 9
ROUNDING = 1e-6
"""How far from 1 the two probabilities of a pair may sum. Single precision stays within it."""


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
        found = proved_search(relation, MAX_KEMENY_SECONDS)
        orders[row] = order = found.ranking.order
        if ties.noted is not None and (found.optima is None or found.optima.count > 1):
            for turn in range(m - 1):
                rest = proved_search(relation.restricted_to(order[turn:]), MAX_KEMENY_SECONDS)
                ties.note(row, rest.winners(time_limit=MAX_KEMENY_SECONDS))
    return orders


def exact_relation(
    labels: Iterable[K], matrix: ArrayLike, *, places: int | None = None
) -> Relation[K, Fraction]:
    """One `matrix` of `predict_relation` as an exact `Relation` among the `labels`.

    Each float above the diagonal is taken exactly, or rounded to so many decimal `places`. The one
    below becomes 1 minus that, and must have been within 1e-6 of it.

    >>> exact_relation("ab", [[0, 0.1], [0.9, 0]], places=9)["b", "a"]
    Fraction(9, 10)
    """
    names = distinct_labels(map(plain, labels))
    m, scale = len(names), None if places is None else require_whole(places, "places")
    try:
        floats = np.asarray(matrix, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InvalidInputError(f"the relation must be a matrix of numbers: {error}") from None
    if floats.shape != (m, m):
        raise InvalidInputError(
            f"{m} labels need one matrix of shape {(m, m)}, such as predict_relation(X)[0], "
            f"not {floats.shape}"
        )
    given, rows = floats.tolist(), [[Fraction(0)] * m for _ in names]
    for i, j in combinations(range(m), 2):
        forth, back = given[i][j], given[j][i]
        if not (abs(forth + back - 1) <= ROUNDING and min(forth, back) >= -ROUNDING):
            raise InvalidInputError(
                f"R({names[i]!r}, {names[j]!r}) = {forth} and R({names[j]!r}, {names[i]!r}) = "
                f"{back} are not probabilities that sum to 1"
            )
        share = Fraction(min(max(forth, 0), 1))
        rows[i][j] = share if scale is None else round(share, scale)
        rows[j][i] = 1 - rows[i][j]
    return Relation(names, rows)
