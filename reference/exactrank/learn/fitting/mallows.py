"""The Mallows model of greatest likelihood: Kemeny's order, and the φ that fits its distance."""

import math
import random
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Generic, NoReturn, overload

import numpy as np

from exactrank import Distribution, Mallows, Optima, Ranking, Relation, kendall_risk, marginals
from exactrank.ballots import Profile
from exactrank.errors import InvalidInputError, LimitError
from exactrank.fast.kemeny.search import proved_search
from exactrank.learn.fitting.choices import Counted, T, counted
from exactrank.learn.inputs.targets import plain
from exactrank.profiles import ballot_distribution
from exactrank.ranking import require_ranking


@dataclass(frozen=True)
class MallowsFit(Generic[T]):
    """The best `centers`, which may tie, their dispersion `phi`, and the `log_likelihood`."""

    centers: Optima[T]
    phi: float
    log_likelihood: float

    @property
    def model(self) -> Mallows[T, Fraction]:
        """The exact model that has this φ. Where several centers tie, it is a `TieError`."""
        return Mallows(self.centers.only(), Fraction(self.phi))


class _UncountedCenters(Optima[T]):
    """Kemeny's optima, where the search cannot count them. Listing them takes further searches."""

    def __init__(self, relation: Relation[T], risk: Fraction, time_limit: float | None) -> None:
        super().__init__(relation.labels)
        self._relation, self._risk, self._time_limit = relation, risk, time_limit

    @property
    def count(self) -> NoReturn:
        raise LimitError("counting the centers is past its limit; they can be tested and listed")

    def __iter__(self) -> Iterator[Ranking[T]]:
        pending: list[tuple[T, ...]] = [()]
        while pending:
            placed = pending.pop()
            if rest := [label for label in self.labels if label not in placed]:
                found = proved_search(self._relation.restricted_to(rest), self._time_limit)
                pending += [(*placed, a) for a in found.winners(time_limit=self._time_limit)[::-1]]
            else:
                yield Ranking.from_order(placed)

    def _holds(self, order: tuple[T, ...]) -> bool:
        return kendall_risk(self._relation, Ranking.from_order(order)) == self._risk

    def _draw(self, rng: random.Random) -> Sequence[T]:
        raise LimitError("drawing a center needs their count, which is past its limit")


@overload
def fit_mallows(rankings: Profile, *, time_limit: float | None = 60) -> MallowsFit[str]: ...
@overload
def fit_mallows(
    rankings: Counted[Ranking[T]], *, time_limit: float | None = 60
) -> MallowsFit[T]: ...
def fit_mallows(
    rankings: Profile | Counted[Ranking[T]], *, time_limit: float | None = 60
) -> MallowsFit[Any]:
    """The maximum-likelihood Mallows model of complete `rankings`: a list, or counts of each.

    The center is Kemeny's order, found exactly within `time_limit` seconds. If all the rankings are
    the same, then φ is 0 and θ = -log φ has no finite estimate, which gives a warning.

    >>> fit = fit_mallows({Ranking.from_order("ab"): 4, Ranking.from_order("ba"): 1})
    >>> str(fit.centers.only()), round(fit.phi, 9)
    ('a>b', 0.25)
    """
    observed, voters = _distribution(rankings)
    relation = marginals(observed)
    found = proved_search(relation, time_limit)
    centers = found.optima or _UncountedCenters(relation, found.risk, time_limit)
    if found.risk == 0:
        cause = f"every ranking is {found.ranking}, so phi is 0"
        warnings.warn(f"{cause}, and theta = -log phi has no finite estimate", stacklevel=2)
        return MallowsFit(centers, 0.0, 0.0)
    m, distance = len(found.ranking), float(found.risk)
    phi = 1.0 if 4 * found.risk == m * (m - 1) else _dispersion(distance, m)
    log_normaliser = np.log(np.cumsum(phi ** np.arange(m))).sum()
    return MallowsFit(centers, phi, float(voters * (distance * math.log(phi) - log_normaliser)))


def _distribution(
    rankings: Profile | Counted[Ranking[T]],
) -> tuple[Distribution[Ranking[Any], Fraction], float]:
    if isinstance(rankings, Profile):
        return ballot_distribution(rankings), rankings.voters
    if not (counts := counted(rankings, "rankings")):
        raise InvalidInputError("there is nothing to fit: give some rankings")
    for ranking in counts:
        require_ranking(ranking, "each of the rankings")
    exact = {ranking: Fraction(plain(count)) for ranking, count in counts.items()}
    return Distribution.from_weights(exact), float(sum(exact.values()))


def _dispersion(distance: float, m: int) -> float:
    """The φ whose mean distance from the center is this one, by bisection: the mean grows with φ.

    The label in place k + 1 passes j ≤ k earlier ones with a probability in proportion to φ^j.
    """
    passed, low, high = np.arange(m), 0.0, 1.0
    while low < (phi := (low + high) / 2) < high:
        powers = phi**passed
        mean = (np.cumsum(passed * powers) / np.cumsum(powers)).sum()
        low, high = (phi, high) if mean < distance else (low, phi)
    return high
