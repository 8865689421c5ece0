"""The Plackett-Luce model, which CV call BTLP (their Definition 3)."""

import math
import random
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Any, cast, overload

from exactrank import checks
from exactrank.fast.model import RankingModel
from exactrank.optima import draw
from exactrank.ranking import K, L, Ranking
from exactrank.relation import Relation, relation_of
from exactrank.scalar import Exact, S, Sym, exact, scale_to_integers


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
