"""From probabilities to orders, for many rows in floats: iterated choice, coupling and voting.

`relations[row, i, j]` is the probability that label i comes before label j. The diagonal is
ignored. The exact definitions are `couple`, `ric_p`, `weighted_votes`, `hard_votes` and `kemeny`.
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
from exactrank.learn.arrays import Mask, blocks
from exactrank.learn.estimator import require_int
from exactrank.learn.inputs.targets import plain
from exactrank.learn.ties import (
    TOLERANCE,
    Search,
    TieBreaker,
    likeliest,
    sorted_search,
)
from exactrank.ranking import K, distinct_labels

TIE_BUDGET = 32
"""How many label subsets beyond those of one ranking an evaluation may visit for a row."""

Choice: TypeAlias = Callable[[Indices, Mask], Floats]
"""For each of some rows, the probabilities of all m labels given that its label is in a subset.

A row may come several times. The subsets of one call have the same size, which is 2 or more.
"""


Duel: TypeAlias = Callable[[int, int, Indices], Floats]
"""For labels i < j and some rows, the share of the pair's vote that goes to i in each row."""
MAX_KEMENY_SECONDS = 60
"""For one row."""
KEMENY_DECIMALS = 9
SUM_TOLERANCE = 1e-6
"""How far from 1 the two probabilities of a pair may sum. Single precision stays within it."""


def over_cost(choice: Choice, costs: Floats | None) -> Choice:
    """The choice by probability over cost, HF section 3.3, if there are costs."""
    return choice if costs is None else lambda rows, subsets: choice(rows, subsets) / costs


def iterated_orders(choice: Choice, seen: Mask, ties: TieBreaker, places: int) -> Indices:
    """The first `places` labels of each row's order. Labels that are not `seen` tie for last."""
    rows = np.arange(len(seen))
    remaining = np.ones(seen.shape, dtype=np.bool_)
    orders = np.empty((len(seen), places), dtype=np.intp)
    for turn in range(places):
        tied = _likeliest_of(choice, rows, remaining & seen)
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
    known = seen[np.arange(n), targets]
    costs, paid = np.ones(m) if costs is None else costs, np.zeros(n)
    ahead = np.where(seen, 0, seen.sum(axis=1, keepdims=True))[~known]
    last = sorted_search(ahead, targets[~known], ties[~known], costs)
    positions[~known], paid[~known] = last.positions, last.costs
    rows = np.flatnonzero(known)
    remaining, mass = seen[rows], np.ones(len(rows))
    for turn in range(m):
        if len(rows) == 0:
            break
        tied = _likeliest_of(choice, rows, remaining)
        if ties.frequencies is not None:
            tied = ties[rows].pick(tied)[:, None] == np.arange(m)
        branch, label = np.nonzero(tied)
        rows, mass = rows[branch], (mass / tied.sum(axis=1))[branch]
        remaining = remaining[branch] & (np.arange(m) != label[:, None])
        paid += np.bincount(rows, mass * costs[label], minlength=n)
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


def _likeliest_of(choice: Choice, rows: Indices, subsets: Mask) -> Mask:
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


def soft_votes(relations: Floats) -> Floats:
    """For each row and label i, the sum of R(i, j) over the other labels j, HF (12)."""
    votes: Floats = relations.sum(axis=2, where=~np.eye(relations.shape[1], dtype=np.bool_))
    return votes


def hard_votes(relations: Floats) -> Floats:
    """For each row and label, the duels that it wins plus half of those that it draws."""
    return soft_votes(outcomes(relations))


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
        relation = exact_relation(
            labels, relations[row][np.ix_(labels, labels)], places=KEMENY_DECIMALS
        )
        found = proved_search(relation, MAX_KEMENY_SECONDS)
        orders[row] = order = found.ranking.order
        if ties.recorded is not None and (found.optima is None or found.optima.count > 1):
            for turn in range(m - 1):
                rest = proved_search(relation.restricted_to(order[turn:]), MAX_KEMENY_SECONDS)
                ties.record(row, rest.winners(time_limit=MAX_KEMENY_SECONDS))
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
    m, scale = len(names), None if places is None else require_int(places, "places")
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
        if not (abs(forth + back - 1) <= SUM_TOLERANCE and min(forth, back) >= -SUM_TOLERANCE):
            raise InvalidInputError(
                f"R({names[i]!r}, {names[j]!r}) = {forth} and R({names[j]!r}, {names[i]!r}) = "
                f"{back} are not probabilities that sum to 1"
            )
        share = Fraction(min(max(forth, 0), 1))
        rows[i][j] = share if scale is None else round(share, scale)
        rows[j][i] = 1 - rows[i][j]
    return Relation(names, rows)
