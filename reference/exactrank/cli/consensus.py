"""The methods of `exactrank aggregate`: each turns an election into its consensus."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations, count, islice

from exactrank import (
    Distribution,
    KemenyResult,
    Relation,
    copeland,
    expected_loss,
    footrule_median,
    hamming_median,
    hard_votes,
    kemeny_search,
    ric_p,
    risk_minimizers,
    weighted_votes,
    weighted_voting,
)
from exactrank.ballots import Profile, Unranked
from exactrank.cli.output import progress
from exactrank.consensus.tally import pairwise_wins, relation_from_wins, strict_rankings
from exactrank.errors import InvalidInputError, LimitError, require_within
from exactrank.losses import RANKING_LOSSES
from exactrank.optima import Optima
from exactrank.ranking import Ranking

MEDIANS = {"footrule": footrule_median, "hamming": hamming_median}
ENUMERATED = ("cayley", "ulam", "zero_one")
METHODS = ("weighted-voting", "copeland", "kemeny", "ric-p", *RANKING_LOSSES)

MAX_RIC_P_LABELS = 500
# Counting takes time for each set of labels that ties reach: about m² for RIC-P, m for a median.
MAX_RIC_P_COUNTING_STEPS = 10_000_000
MAX_MEDIAN_COUNTING_STEPS = 400_000


@dataclass(frozen=True)
class Consensus:
    """One method's answer. Labels are indices into the profile's names.

    `objective` is a loss's total over the voters, and `least_cost` the proven bound on `cost`.
    """

    method: str
    orders: list[Ranking[int]]
    count: int | None
    cost: int
    scores: list[Fraction] | None = None
    objective: Fraction | None = None
    search: KemenyResult[int] | None = None
    least_cost: Fraction | None = None


class Election:
    """Ballots, and how to read and aggregate them. `limit` is the most orders to list."""

    def __init__(
        self,
        profile: Profile,
        *,
        unranked: Unranked,
        limit: int,
        time_limit: float | None,
        max_evaluations: int,
    ) -> None:
        self.profile, self.unranked, self.voters = profile, unranked, profile.voters
        self._limit, self._time_limit, self._max_evaluations = limit, time_limit, max_evaluations
        self._wins = pairwise_wins(profile, unranked)
        # Kendall's loss charges half for each (voter, pair) without a preference, in any order.
        pairs = math.comb(len(profile.labels), 2)
        self._undecided = Fraction(self.voters * pairs - sum(map(sum, self._wins)), 2)

    @cached_property
    def relation(self) -> Relation[int]:
        """The share of voters who prefer each alternative to each other."""
        return relation_from_wins(range(len(self._wins)), self._wins, self.voters)

    def check(self, method: str) -> None:
        """Refuse a method that cannot run, before any other has taken time."""
        m = len(self.profile.labels)
        if method == "ric-p":
            require_within(m, MAX_RIC_P_LABELS, "alternatives for ric-p")
        if method in MEDIANS or method in ENUMERATED:
            try:
                distinct = len(self._distribution.outcomes)
            except InvalidInputError as error:
                raise InvalidInputError(
                    f"for {method}, {error}; kendall and spearman take any ballots"
                ) from error
            if method in ENUMERATED:
                what = f"evaluations of {method} ({m}! orders for each distinct ballot)"
                work = math.factorial(m) * distinct
                require_within(work, self._max_evaluations, what, "--max-evaluations")

    def consensus(self, method: str) -> Consensus:
        """The answer of one of `METHODS`."""
        if method in ("kemeny", "kendall"):
            return self._kemeny(method)
        optima, scores = self._optima(method)
        orders = list(islice(optima, self._limit))
        return Consensus(
            method,
            orders,
            len(orders) if len(orders) < self._limit else _count(optima),
            self._cost(orders[0]),
            scores=None if scores is None else list(scores.values()),
            objective=self._objective(method, orders[0]),
        )

    @cached_property
    def _distribution(self) -> Distribution[Ranking[int]]:
        return strict_rankings(range(len(self._wins)), self.profile, self.unranked)

    def _optima(self, method: str) -> tuple[Optima[int], Mapping[int, Fraction] | None]:
        relation, m = self.relation, len(self.relation.labels)
        if method in ("weighted-voting", "spearman"):
            borda = {a: self.voters * votes for a, votes in weighted_votes(relation).items()}
            return weighted_voting(relation), borda
        if method == "copeland":
            return copeland(relation), hard_votes(relation)
        if method == "ric-p":
            return ric_p(relation, max_subsets=max(2 * m, MAX_RIC_P_COUNTING_STEPS // m**2)), None
        if method in MEDIANS:
            budget = max(2 * m, MAX_MEDIAN_COUNTING_STEPS // m)
            return MEDIANS[method](self._distribution, max_subsets=budget), None
        return self._enumerate(method, RANKING_LOSSES[method]), None

    def _enumerate(
        self, method: str, loss: Callable[[Ranking[int], Ranking[int]], int]
    ) -> Optima[int]:
        work = math.factorial(len(self.relation.labels)) * len(self._distribution.outcomes)
        calls = count()
        with progress(f"{method}: evaluations") as report:

            def counted(predicted: Ranking[int], true: Ranking[int]) -> int:
                if (done := next(calls)) % 10_000 == 0:
                    report(done, work)
                return loss(predicted, true)

            return risk_minimizers(self._distribution, counted, max_evaluations=work)

    def _kemeny(self, method: str) -> Consensus:
        search = self._search
        optima = search.optima
        orders = list(islice(optima, self._limit)) if optima else [search.ranking]
        return Consensus(
            method,
            orders,
            optima.count if optima else None,
            self._cost(orders[0]),
            objective=self._objective(method, orders[0]),
            search=search,
            least_cost=self._as_cost(search.lower_bound),
        )

    @cached_property
    def _search(self) -> KemenyResult[int]:
        with progress("kemeny: proven lower bound, of the best cost so far") as report:
            return kemeny_search(
                self.relation,
                time_limit=self._time_limit,
                progress=lambda *risks: report(*(int(self._as_cost(risk)) for risk in risks)),
            )

    def _as_cost(self, risk: Fraction) -> Fraction:
        return self.voters * risk - self._undecided

    def _cost(self, ranking: Ranking[int]) -> int:
        return sum(self._wins[b][a] for a, b in combinations(ranking.order, 2))

    def _objective(self, method: str, ranking: Ranking[int]) -> Fraction | None:
        if method == "kendall":
            return self._cost(ranking) + self._undecided
        if method == "spearman":
            # Spearman's distance charges 2(j - i) for a discordant pair at positions i < j.
            pairs = combinations(enumerate(ranking.order), 2)
            charges = (2 * (j - i) * self.relation[b, a] for (i, a), (j, b) in pairs)
            return self.voters * sum(charges, Fraction(0))
        if method in RANKING_LOSSES:
            return self.voters * expected_loss(self._distribution, RANKING_LOSSES[method], ranking)
        return None


def _count(optima: Optima[int]) -> int | None:
    try:
        return optima.count
    except LimitError:
        return None
