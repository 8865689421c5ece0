"""Ranking through iterated choice (HF Algorithm 1) and its pairwise form (HF section 6.4)."""

from collections.abc import Callable, Collection, Iterable, Mapping
from fractions import Fraction

from exactrank.errors import InvalidInputError
from exactrank.fast.likeliest import Shortcut, likeliest
from exactrank.optima import ChosenOptima, Optima
from exactrank.ranking import L
from exactrank.relation import Relation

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

    def checked(remaining: tuple[L, ...]) -> Collection[L]:
        chosen = choose(remaining)
        listed = isinstance(chosen, Collection) and not isinstance(chosen, str | Mapping)
        if not listed or len(chosen) == 0 or not set(chosen) <= set(remaining):
            raise InvalidInputError(
                f"the choice function returned {chosen!r}; "
                f"it must return a list or set of one or more of {list(remaining)!r}"
            )
        return chosen

    return ChosenOptima(labels, checked, max_subsets)


def ric_p(relation: Relation[L, Fraction], *, max_subsets: int = MAX_SUBSETS) -> Optima[L]:
    """RIC-P: in each round, solve (21) again for the labels that remain and take a likeliest one.

    This is not a sort by the first solution: removing a label can reorder the others. With more
    than a few labels, an exact shortcut finds the likeliest without the whole solution.
    """
    if len(relation.labels) > FEW_LABELS:
        return iterated_choice(
            relation.labels, Shortcut(relation).likeliest, max_subsets=max_subsets
        )
    return iterated_choice(
        relation.labels,
        lambda remaining: likeliest(relation.restricted_to(remaining)),
        max_subsets=max_subsets,
    )
