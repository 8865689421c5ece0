"""RIC and RIC-P for many labels and many ties: the orders are followed only when asked for."""

from collections.abc import Callable, Collection, Iterable
from fractions import Fraction
from functools import partial

from exactrank import checks
from exactrank.fast.likeliest import Shortcut, likeliest
from exactrank.optima import ChosenOptima, Optima
from exactrank.ranking import L
from exactrank.relation import Relation, labels_of

MAX_SUBSETS = 5_000
FEW_LABELS = 8


def iterated_choice(
    labels: Iterable[L],
    choose: Callable[[tuple[L, ...]], Collection[L]],
    *,
    max_subsets: int = MAX_SUBSETS,
) -> Optima[L]:
    """RIC: every ranking that comes from choosing a best label, removing it, and choosing again.

    `choose` gets the labels that remain and returns all that tie for best. Counting the rankings
    stops with a `LimitError` once ties have led to more than `max_subsets` sets of labels.
    """
    return ChosenOptima(labels, partial(checks.choice, choose), max_subsets)


def ric_p(relation: Relation[L, Fraction], *, max_subsets: int = MAX_SUBSETS) -> Optima[L]:
    """RIC-P: in each round, solve (21) again for the labels that remain and take a likeliest one.

    This is not a sort by the first solution: removing a label can reorder the others. With more
    than a few labels, an exact shortcut finds the likeliest without the whole solution.
    """
    return ChosenOptima(labels_of(relation), likeliest_among(relation), max_subsets)


def likeliest_among(relation: Relation[L, Fraction]) -> Callable[[tuple[L, ...]], list[L]]:
    """One round of RIC-P: from the labels that remain to the likeliest of them."""
    few = len(relation.labels) <= FEW_LABELS
    return partial(likeliest, relation) if few else Shortcut(relation).likeliest
