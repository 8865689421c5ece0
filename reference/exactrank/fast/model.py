"""What every model of rankings offers."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic

from exactrank.distribution import Distribution, distribution_of
from exactrank.errors import InvalidInputError, shown
from exactrank.ranking import (
    MAX_ENUMERATED_LABELS,
    L,
    Ranking,
    all_rankings,
    require_ranking,
    require_same_labels,
)
from exactrank.relation import Relation
from exactrank.scalar import FractionByDefault, S, whole


class RankingModel(FractionByDefault, ABC, Generic[L, S]):
    """A distribution over all rankings of `labels`, given by a formula."""

    @property
    @abstractmethod
    def labels(self) -> tuple[L, ...]:
        """The labels that are ranked."""

    def probability(self, ranking: Ranking[L]) -> S:
        """The probability of one ranking."""
        require_ranking(ranking, "the outcome")
        require_same_labels(self.labels, ranking.order, "the model and the ranking")
        return self._probability(ranking)

    @abstractmethod
    def _probability(self, ranking: Ranking[L]) -> S:
        """The model's formula."""

    @abstractmethod
    def marginals(self) -> Relation[L, S]:
        """The pairwise probabilities, in closed form."""

    @abstractmethod
    def _draw(self, rng: random.Random) -> Sequence[L]:
        """One random order."""

    def distribution(
        self, *, max_labels: int = MAX_ENUMERATED_LABELS
    ) -> Distribution[Ranking[L], S]:
        """All m! probabilities."""
        rankings = all_rankings(self.labels, max_labels=max_labels)
        return distribution_of({ranking: self._probability(ranking) for ranking in rankings})

    def sample(self, n: int, *, seed: int) -> list[Ranking[L]]:
        """`n` independent rankings, drawn with integers so that no probability is rounded."""
        if whole(n, "the size of the sample") < 0:
            raise InvalidInputError(f"the size of the sample is negative: {shown(n)}")
        rng = random.Random(whole(seed, "the seed"))
        return [Ranking.from_order(self._draw(rng)) for _ in range(n)]
