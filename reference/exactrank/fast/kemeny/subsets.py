"""Kendall risk from pairwise probabilities, HF (17), and all its minimisers: Kemeny's rule."""

from fractions import Fraction
from itertools import combinations

from exactrank.errors import require_within
from exactrank.fast.majority import majority_components
from exactrank.optima import ChainedOptima, ChosenOptima, Optima, SortedOptima
from exactrank.ranking import L, Ranking, require_ranking, require_same_labels
from exactrank.relation import Relation
from exactrank.scalar import HALF, S, scale_to_integers, total

MAX_COMPONENT = 20


def kendall_risk(relation: Relation[L, S], predicted: Ranking[L]) -> S:
    """The expected Kendall distance, HF (17): the sum of R(b, a) over all a predicted before b.

    The printed last line of (17) has the pair the other way round.
    """
    require_ranking(predicted, "the prediction")
    require_same_labels(relation.labels, predicted.order, "the relation and the ranking")
    return total(relation[b, a] for a, b in combinations(predicted.order, 2))


def kemeny(relation: Relation[L, Fraction], *, max_labels: int = MAX_COMPONENT) -> Optima[L]:
    """Every ranking of least Kendall risk.

    Each optimum keeps the components of the majority graph in order, so they are solved apart.
    One of k labels takes about k · 2^k steps, and more than `max_labels` are refused unless all
    their duels are drawn.
    """
    parts = [relation.restricted_to(labels) for labels in majority_components(relation)]
    hardest = max(0 if _all_drawn(part) else len(part.labels) for part in parts)
    require_within(hardest, max_labels, "labels in one majority cycle for kemeny", "max_labels")
    return ChainedOptima(relation.labels, map(_component_optima, parts))


def _all_drawn(relation: Relation[L, Fraction]) -> bool:
    return all(relation[a, b] == HALF for a, b in combinations(relation.labels, 2))


def _component_optima(relation: Relation[L, Fraction]) -> Optima[L]:
    """Dynamic programming: least(S) = min over a in S of cost(a first in S) + least(S - a)."""
    if _all_drawn(relation):
        return SortedOptima(dict.fromkeys(relation.labels, 0))
    m = len(relation.labels)
    bit = {label: 1 << i for i, label in enumerate(relation.labels)}
    entries = scale_to_integers([r for row in relation.matrix for r in row])

    # Putting a first in S costs the sum of R(b, a) over b in S. It is tabulated for each half
    # of the bit mask S, which takes 2 · 2^(m/2) entries a label in place of 2^m.
    half = m // 2
    tables = [
        (1 << a, _subset_sums(entries[a::m][:half]), _subset_sums(entries[a::m][half:]))
        for a in range(m)
    ]
    least = [0]

    def costs(subset: int) -> list[int]:
        high, low = divmod(subset, 1 << half)
        return [
            lows[low] + highs[high] + least[subset ^ a] for a, lows, highs in tables if subset & a
        ]

    for subset in range(1, 1 << m):
        least.append(min(costs(subset)))

    def best_first(labels: tuple[L, ...]) -> list[L]:
        subset = sum(bit[label] for label in labels)
        return [labels[i] for i, cost in enumerate(costs(subset)) if cost == least[subset]]

    return ChosenOptima(relation.labels, best_first, max_subsets=len(least))


def _subset_sums(values: list[int]) -> list[int]:
    """The sum of the values that each bit mask selects."""
    sums = [0]
    for value in values:
        sums += [earlier + value for earlier in sums]
    return sums
