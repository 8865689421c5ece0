"""Kemeny's rule by dynamic programming over the subsets of each majority cycle."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations
from typing import Generic

from exactrank.errors import require_within
from exactrank.fast.duels import majority_components
from exactrank.fast.optima import ChainedOptima, ChosenOptima
from exactrank.optima import Optima, SortedOptima
from exactrank.ranking import L
from exactrank.relation import Relation
from exactrank.scalar import HALF, scale_to_integers

MAX_COMPONENT = 20
SUBSETS_A_STEP = 4096


def kemeny(relation: Relation[L, Fraction], *, max_labels: int = MAX_COMPONENT) -> Optima[L]:
    """Every ranking of least Kendall risk under the `relation`.

    Each optimum keeps the components of the majority graph in order, so they are solved apart. One
    of k labels takes about k · 2^k steps, and more than `max_labels` are refused unless all their
    duels are drawn.
    """
    parts = [relation.restricted_to(labels) for labels in majority_components(relation)]
    hardest = max(0 if _all_drawn(part) else len(part.labels) for part in parts)
    require_within(hardest, max_labels, "labels in one majority cycle for kemeny", "max_labels")
    return ChainedOptima(relation.labels, map(_component_optima, parts))


def _all_drawn(relation: Relation[L, Fraction]) -> bool:
    return all(relation[a, b] == HALF for a, b in combinations(relation.labels, 2))


def _component_optima(relation: Relation[L, Fraction]) -> Optima[L]:
    if _all_drawn(relation):
        return SortedOptima(dict.fromkeys(relation.labels, 0))
    return Table(relation).optima()


class Table(Generic[L]):
    """least(S) = min over a in S of cost(a first in S) + least(S - a), for each bit mask S."""

    def __init__(self, relation: Relation[L, Fraction]) -> None:
        m = len(relation.labels)
        self._bit = {label: 1 << i for i, label in enumerate(relation.labels)}
        shares = [r for row in relation.matrix for r in row]
        *entries, self._scale = scale_to_integers([*shares, Fraction(1)])
        # Putting a first in S costs the sum of R(b, a) over b in S. It is tabulated for each half
        # of S, which takes 2 · 2^(m/2) entries a label in place of 2^m.
        self._half = half = m // 2
        self._sums = [
            (1 << a, _subset_sums(entries[a::m][:half]), _subset_sums(entries[a::m][half:]))
            for a in range(m)
        ]
        self._least = [0]

    def steps(self) -> Iterator[None]:
        """Fill what is left of the table, with a pause now and then."""
        for subset in range(len(self._least), 1 << len(self._bit)):
            if subset % SUBSETS_A_STEP == 0:
                yield
            self._least.append(min(self._costs(subset)))

    def optima(self) -> Optima[L]:
        """Every order of least cost."""
        for _ in self.steps():
            pass
        return ChosenOptima(self._bit, self._best_first, len(self._least))

    def extra_risks(self) -> list[Fraction]:
        """For each label of a full table, what it adds to the least risk to put that one first."""
        costs = self._costs(len(self._least) - 1)
        return [Fraction(cost - self._least[-1], self._scale) for cost in costs]

    def _costs(self, subset: int) -> list[int]:
        (high, low), least = divmod(subset, 1 << self._half), self._least
        return [
            lows[low] + highs[high] + least[subset ^ a]
            for a, lows, highs in self._sums
            if subset & a
        ]

    def _best_first(self, labels: tuple[L, ...]) -> list[L]:
        subset = sum(self._bit[label] for label in labels)
        return [labels[i] for i, c in enumerate(self._costs(subset)) if c == self._least[subset]]


def _subset_sums(values: list[int]) -> list[int]:
    """The sum of the values that each bit mask selects."""
    sums = [0]
    for value in values:
        sums += [earlier + value for earlier in sums]
    return sums
