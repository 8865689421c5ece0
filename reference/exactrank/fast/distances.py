"""Ranking errors: distances and correlations between two rankings (HF section 3.1)."""

from bisect import bisect_left
from fractions import Fraction

from exactrank.errors import InvalidInputError
from exactrank.ranking import L, Ranking, require_ranking, require_same_labels


def spearman(predicted: Ranking[L], true: Ranking[L]) -> int:
    """The sum of squared differences of positions, HF (4)."""
    return sum((i - t) ** 2 for i, t in enumerate(_true_positions(predicted, true), start=1))


def spearman_rho(predicted: Ranking[L], true: Ranking[L]) -> Fraction:
    """Spearman's rank correlation, 1 - 6D / (m(m² - 1)), for m ≥ 2."""
    distance, m = spearman(predicted, true), size_of_two_or_more(predicted, "Spearman's rho")
    return 1 - Fraction(6 * distance, m * (m**2 - 1))


def footrule(predicted: Ranking[L], true: Ranking[L]) -> int:
    """The sum of absolute differences of positions, HF (5)."""
    return sum(abs(i - t) for i, t in enumerate(_true_positions(predicted, true), start=1))


def kendall(predicted: Ranking[L], true: Ranking[L]) -> int:
    """The number of pairs that the rankings order differently, HF (6), in O(m log m).

    The printed (6) counts only one direction of disagreement; both count here.
    """
    return _inversions(_true_positions(predicted, true))


def kendall_tau(predicted: Ranking[L], true: Ranking[L]) -> Fraction:
    """Kendall's rank correlation, 1 - 4D / (m(m - 1)), for m ≥ 2."""
    distance, m = kendall(predicted, true), size_of_two_or_more(predicted, "Kendall's tau")
    return 1 - Fraction(4 * distance, m * (m - 1))


def cayley(predicted: Ranking[L], true: Ranking[L]) -> int:
    """The fewest swaps of any two labels: m less the cycles of the permutation between them."""
    unvisited = dict(enumerate(_true_positions(predicted, true), start=1))
    cycles = 0
    while unvisited:
        start, position = unvisited.popitem()
        while position != start:
            position = unvisited.pop(position)
        cycles += 1
    return len(predicted) - cycles


def ulam(predicted: Ranking[L], true: Ranking[L]) -> int:
    """The fewest moves of one label: m less the longest common subsequence, in O(m log m)."""
    ends: list[int] = []  # ends[k] is the least end of an increasing subsequence of length k + 1
    for position in _true_positions(predicted, true):
        k = bisect_left(ends, position)
        ends[k : k + 1] = [position]
    return len(predicted) - len(ends)


def hamming(predicted: Ranking[L], true: Ranking[L]) -> int:
    """The number of labels whose positions differ, HF (7)."""
    return sum(i != t for i, t in enumerate(_true_positions(predicted, true), start=1))


def zero_one(predicted: Ranking[L], true: Ranking[L]) -> int:
    """0 if the rankings are the same and 1 otherwise (HF section 5.2)."""
    return int(hamming(predicted, true) > 0)


def _true_positions(predicted: Ranking[L], true: Ranking[L]) -> list[int]:
    """The true positions of the labels predicted first, second, and so on."""
    require_ranking(predicted, "the prediction")
    require_ranking(true, "the true ranking")
    if predicted.labels != true.labels:
        require_same_labels(predicted.order, true.order, "the two rankings")
    return list(map(true.position, predicted.order))


def _inversions(positions: list[int]) -> int:
    """The pairs out of order in a permutation of 1..m, counted with a Fenwick tree."""
    m = len(positions)
    tree = [0] * (m + 1)
    inversions = 0
    for position in reversed(positions):
        node = position
        while node:  # add how many smaller positions stand to the right
            inversions += tree[node]
            node &= node - 1
        node = position
        while node <= m:  # record this one
            tree[node] += 1
            node += node & -node
    return inversions


def size_of_two_or_more(ranking: Ranking[L], measure: str) -> int:
    """m, for a measure that divides by m - 1."""
    if len(ranking) < 2:
        raise InvalidInputError(f"{measure} is undefined for one label: it divides by m - 1")
    return len(ranking)
