"""The Mallows model with Kendall's distance."""

import math
import random
from bisect import bisect
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Any, cast, overload

from exactrank import checks
from exactrank.errors import require_within
from exactrank.fast.distances import kendall
from exactrank.fast.model import RankingModel
from exactrank.ranking import K, L, Ranking, require_ranking
from exactrank.relation import Relation, relation_of
from exactrank.scalar import Exact, S, Sym, exact

MAX_SAMPLING_BITS = 2**32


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
    """φ^kendall(ranking, center), over the sum of the same for all rankings; 0 ≤ φ ≤ 1."""
    return Mallows(center, phi).probability(ranking)
