"""HF section 3.1: the ranking error, a distance between a predicted and a true ranking.

Each function takes two rankings of the same labels, `predicted` and `true`. A distance is an `int`,
and a correlation a `Fraction`. `positions` holds the paper's (τ'(i), τ(i)) for each label i.
"""

from collections.abc import Callable
from fractions import Fraction
from itertools import combinations

from exactrank.checks import two_or_more
from exactrank.errors import require_within
from exactrank.ranking import L, Ranking, positions, true_positions

__all__ = ["spearman", "spearman_rho", "footrule", "kendall", "kendall_tau"]
__all__ += ["cayley", "ulam", "hamming", "zero_one"]

MAX_EDITED_LABELS = 8


def spearman(predicted: Ranking[L], true: Ranking[L]) -> int:
    """The sum of squared differences of the positions in `predicted` and `true`, HF (4)."""
    return sum((p - t) ** 2 for p, t in positions(predicted, true))


def spearman_rho(predicted: Ranking[L], true: Ranking[L]) -> Fraction:
    """Spearman's rank correlation of `predicted` and `true`, 1 - 6D / (m(m² - 1)), for m ≥ 2."""
    distance, m = spearman(predicted, true), two_or_more(len(true), "Spearman's rho")
    return 1 - Fraction(6 * distance, m * (m**2 - 1))


def footrule(predicted: Ranking[L], true: Ranking[L]) -> int:
    """The sum of absolute differences of the positions in `predicted` and `true`, HF (5)."""
    return sum(abs(p - t) for p, t in positions(predicted, true))


def kendall(predicted: Ranking[L], true: Ranking[L]) -> int:
    """The number of pairs that `predicted` and `true` order differently, HF (6).

    The printed (6) counts only one direction of disagreement; both count here.
    """
    pairs = combinations(positions(predicted, true), 2)
    return sum((p_i < p_j) != (t_i < t_j) for (p_i, t_i), (p_j, t_j) in pairs)


def kendall_tau(predicted: Ranking[L], true: Ranking[L]) -> Fraction:
    """Kendall's rank correlation of `predicted` and `true`, 1 - 4D / (m(m - 1)), for m ≥ 2."""
    distance, m = kendall(predicted, true), two_or_more(len(true), "Kendall's tau")
    return 1 - Fraction(4 * distance, m * (m - 1))


def cayley(predicted: Ranking[L], true: Ranking[L], *, max_labels: int = MAX_EDITED_LABELS) -> int:
    """The fewest swaps of any two labels that turn `predicted` into `true`.

    Every sequence of swaps is tried, so more than `max_labels` labels are refused.
    """
    return _fewest_edits(predicted, true, _swaps, max_labels)


def ulam(predicted: Ranking[L], true: Ranking[L], *, max_labels: int = MAX_EDITED_LABELS) -> int:
    """The fewest moves of one label to another place that turn `predicted` into `true`.

    Every sequence of moves is tried, so more than `max_labels` labels are refused.
    """
    return _fewest_edits(predicted, true, _moves, max_labels)


def _swaps(order: tuple[L, ...]) -> list[tuple[L, ...]]:
    """The results of exchanging any two labels."""
    pairs = combinations(order, 2)
    return [tuple([b if c == a else a if c == b else c for c in order]) for a, b in pairs]


def _moves(order: tuple[L, ...]) -> list[tuple[L, ...]]:
    """The results of taking one label out and putting it back anywhere."""

    def moves_of(a: L) -> list[tuple[L, ...]]:
        others = [b for b in order if b != a]
        return [(*others[:i], a, *others[i:]) for i in range(len(order))]

    return [moved for a in order for moved in moves_of(a)]


def _fewest_edits(
    predicted: Ranking[L],
    true: Ranking[L],
    edit: Callable[[tuple[L, ...]], list[tuple[L, ...]]],
    max_labels: int,
) -> int:
    """The least number of edits that reach the true order. `edit` lists the results of one."""
    m = len(true_positions(predicted, true))
    require_within(m, max_labels, "labels for trying every sequence of edits", "max_labels")
    edits, reached = 0, {predicted.order}
    while true.order not in reached:
        reached = {edited for order in reached for edited in edit(order)}
        edits += 1
    return edits


def hamming(predicted: Ranking[L], true: Ranking[L]) -> int:
    """The number of labels whose positions in `predicted` and `true` differ, HF (7)."""
    return sum(p != t for p, t in positions(predicted, true))


def zero_one(predicted: Ranking[L], true: Ranking[L]) -> int:
    """0 if `predicted` and `true` are the same ranking, and 1 otherwise (HF section 5.2)."""
    return int(any(p != t for p, t in positions(predicted, true)))
