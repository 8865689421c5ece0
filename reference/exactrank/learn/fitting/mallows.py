"""The Mallows model of greatest likelihood: Kemeny's order, and the φ that fits its distance."""

import math
import warnings
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from exactrank import Distribution, Mallows, Optima, Ranking, marginals
from exactrank.ballots import Profile
from exactrank.consensus.tally import ballot_distribution
from exactrank.errors import InvalidInputError
from exactrank.learn.fitting.choices import Counted, T, counted
from exactrank.learn.inputs.labels import plain
from exactrank.learn.orders.kemeny import solved
from exactrank.ranking import require_ranking


@dataclass(frozen=True)
class MallowsFit:
    """The best `centers`, which may tie, their dispersion `phi`, and the log-likelihood."""

    centers: Optima[Any]
    phi: float
    log_likelihood: float

    @property
    def model(self) -> Mallows[Any, Fraction]:
        """The exact model that has this φ. Where several centers tie, it is a `TieError`."""
        return Mallows(self.centers.only(), Fraction(self.phi))


def fit_mallows(
    rankings: Profile | Counted[Ranking[T]], *, time_limit: float | None = 60
) -> MallowsFit:
    """The maximum-likelihood Mallows model of complete rankings: a list, or a mapping to counts.

    The center is Kemeny's order, found exactly within `time_limit` seconds. If all the rankings are
    the same, then φ is 0 and θ = -log φ has no finite estimate, which gives a warning.

    >>> fit = fit_mallows({Ranking.from_order("ab"): 4, Ranking.from_order("ba"): 1})
    >>> str(fit.centers.only()), round(fit.phi, 9)
    ('a>b', 0.25)
    """
    observed, voters = _distribution(rankings)
    found = solved(marginals(observed), time_limit, "in the search for the center")
    if (centers := found.optima) is None:
        warnings.warn("other centers may tie with this one, and are not listed", stacklevel=2)
        centers = Optima.from_rankings([found.ranking])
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
