"""The table of ranking losses. Commands, scorers, the oracle and its schemas all read it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from types import MappingProxyType
from typing import Literal, Protocol, TypeAlias

from exactrank.distribution import Distribution
from exactrank.fast.kemeny.subsets import kemeny
from exactrank.fast.ranking_losses import cayley, kendall, ulam
from exactrank.fast.risk import footrule_median, hamming_median
from exactrank.optima import Optima
from exactrank.ranking import L, Ranking
from exactrank.relation import Relation
from exactrank.spec import footrule, hamming, spearman, weighted_voting, zero_one


class Distance(Protocol):
    """A loss between two rankings of any labels."""

    def __call__(self, predicted: Ranking[L], true: Ranking[L], /) -> int: ...


class PairwiseRule(Protocol):
    """An aggregator that needs only the pairwise probabilities."""

    def __call__(self, relation: Relation[L, Fraction], /) -> Optima[L]: ...


class Median(Protocol):
    """An aggregator that needs the whole distribution; `max_subsets` limits counting its ties."""

    def __call__(
        self, distribution: Distribution[Ranking[L], Fraction], /, *, max_subsets: int = ...
    ) -> Optima[L]: ...


@dataclass(frozen=True)
class RankingLoss:
    """A loss, its `largest` value on m labels, and what minimises its risk.

    Where there is neither a `pairwise` rule nor a `median`, only `risk_minimizers` does.
    """

    function: Distance
    largest: Callable[[int], int]
    pairwise: PairwiseRule | None = None
    median: Median | None = None

    def __call__(self, predicted: Ranking[L], true: Ranking[L]) -> int:
        return self.function(predicted, true)


LossName: TypeAlias = Literal[
    "spearman", "footrule", "kendall", "cayley", "ulam", "hamming", "zero_one"
]
"""The keys of the table, for type checkers."""

RANKING_LOSSES: Mapping[str, RankingLoss] = MappingProxyType(
    {
        "spearman": RankingLoss(spearman, lambda m: m * (m**2 - 1) // 3, pairwise=weighted_voting),
        "footrule": RankingLoss(footrule, lambda m: m**2 // 2, median=footrule_median),
        "kendall": RankingLoss(kendall, lambda m: m * (m - 1) // 2, pairwise=kemeny),
        "cayley": RankingLoss(cayley, lambda m: m - 1),
        "ulam": RankingLoss(ulam, lambda m: m - 1),
        "hamming": RankingLoss(hamming, lambda m: m if m > 1 else 0, median=hamming_median),
        "zero_one": RankingLoss(zero_one, lambda m: int(m > 1)),
    }
)
