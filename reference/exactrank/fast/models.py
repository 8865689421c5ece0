"""The Plackett-Luce model (CV Definition 3, their BTLP) and Mallows's, in closed form."""

import math
import random
from abc import ABC, abstractmethod
from bisect import bisect
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Any, Generic, cast, overload

from exactrank import checks
from exactrank.distribution import Distribution, distribution_of
from exactrank.errors import InvalidInputError, require_within, shown
from exactrank.fast.optima import draw
from exactrank.fast.ranking_losses import kendall
from exactrank.ranking import (
    MAX_ENUMERATED_LABELS,
    K,
    L,
    Ranking,
    all_rankings,
    require_ranking,
    require_same_labels,
)
from exactrank.relation import Relation, relation_of
from exactrank.scalar import Exact, FractionByDefault, S, Sym, exact, scale_to_integers, whole

MAX_SAMPLING_BITS = 2**32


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


class PlackettLuce(RankingModel[L, S]):
    """Draw the labels one by one, each in proportion to its positive weight among those left."""

    _weights: dict[L, S]

    @overload
    def __init__(self: "PlackettLuce[K, Fraction]", weights: Mapping[K, Exact]) -> None: ...
    @overload
    def __init__(self: "PlackettLuce[K, Sym]", weights: Mapping[K, Sym]) -> None: ...
    def __init__(self, weights: Mapping[Any, Any]) -> None:
        self._weights = checks.label_weights(weights)

    @property
    def labels(self) -> tuple[L, ...]:
        """The labels, in the order of the weights."""
        return tuple(self._weights)

    def _probability(self, ranking: Ranking[L]) -> S:
        """The product, over the positions, of the label's weight over the weight from there on."""
        worst_first = [self._weights[label] for label in reversed(ranking.order)]
        shares = (w / rest for w, rest in zip(worst_first, accumulate(worst_first), strict=True))
        return cast(S, math.prod(shares))

    def marginals(self) -> Relation[L, S]:
        """P(a before b) = w_a / (w_a + w_b)."""
        w = self._weights
        return relation_of(self.labels, lambda a, b: cast(S, w[a] / (w[a] + w[b])))

    @cached_property
    def _tickets(self) -> list[int]:
        return scale_to_integers([exact(w, "a weight") for w in self._weights.values()])

    def _draw(self, rng: random.Random) -> Sequence[L]:
        left = dict(zip(self.labels, self._tickets, strict=True))
        order: list[L] = []
        while left:
            order.append(draw(rng, list(left), list(left.values())))
            del left[order[-1]]
        return order


class Mallows(RankingModel[L, S]):
    """P(τ) is in proportion to φ^kendall(τ, center): certain at φ = 0, and uniform at φ = 1."""

    _center: Ranking[L]
    _phi: Any  # an `S`, with powers

    @overload
    def __init__(self: "Mallows[K, Fraction]", center: Ranking[K], phi: Exact) -> None: ...
    @overload
    def __init__(self: "Mallows[K, Sym]", center: Ranking[K], phi: Sym) -> None: ...
    def __init__(self, center: Ranking[Any], phi: Exact | Sym) -> None:
        require_ranking(center, "the center")
        self._center = center
        self._phi = checks.dispersion(phi)

    @cached_property
    def _powers(self) -> list[Any]:
        return [self._phi**k for k in range(len(self._center))]

    @cached_property
    def _sums(self) -> list[Any]:
        """[k] is 1 + φ + ... + φ^k."""
        return list(accumulate(self._powers))

    @property
    def labels(self) -> tuple[L, ...]:
        """The labels, in the order of the center."""
        return self._center.order

    def _probability(self, ranking: Ranking[L]) -> S:
        """φ^distance / Z, where Z is the product of 1 + φ + ... + φ^k over k < m."""
        return cast(S, self._phi ** kendall(ranking, self._center) / math.prod(self._sums))

    def marginals(self) -> Relation[L, S]:
        """The pairwise probabilities, in closed form.

        Two labels g places apart in the center keep their order with the probability
        (1 + 2φ + ... + g φ^(g-1)) / ((1 + ... + φ^(g-1)) (1 + ... + φ^g)).
        """
        numerators = list(accumulate(k * power for k, power in enumerate(self._powers, start=1)))
        kept = {
            g: numerators[g - 1] / (self._sums[g - 1] * self._sums[g])
            for g in range(1, len(self._center))
        }

        def before(a: L, b: L) -> S:
            gap = self._center.position(b) - self._center.position(a)
            return cast(S, kept[gap] if gap in kept else 1 - kept[-gap])

        return relation_of(self.labels, before)

    @cached_property
    def _bounds(self) -> list[int]:
        """The same sums as integers, over their common denominator."""
        m, (a, b) = len(self._center), exact(self._phi, "phi").as_integer_ratio()
        bits = m * m * (b - 1).bit_length()
        require_within(bits, MAX_SAMPLING_BITS, "m² times the bits of phi's denominator, to sample")
        powers = accumulate(range(m - 1), lambda power, _: power // b * a, initial=b ** (m - 1))
        return list(accumulate(powers))

    def _draw(self, rng: random.Random) -> Sequence[L]:
        # Insert the center's labels in turn. Passing k earlier ones adds k to the distance.
        order: list[L] = []
        for placed, label in enumerate(self.labels):
            passed = bisect(self._bounds, rng.randrange(self._bounds[placed]))
            order.insert(placed - passed, label)
        return order


def mallows_probability(center: Ranking[L], phi: Exact, ranking: Ranking[L]) -> Fraction:
    """φ^kendall(`ranking`, `center`), over the sum of that for all rankings; 0 ≤ `phi` ≤ 1."""
    return Mallows(center, phi).probability(ranking)
