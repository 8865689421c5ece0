"""The methods of aggregation: each turns an election into its consensus."""

import math
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations, count, islice
from typing import TypeAlias

from exactrank import (
    Distribution,
    KemenyResult,
    Optima,
    Ranking,
    Relation,
    copeland,
    expected_loss,
    hard_votes,
    iterated_choice,
    kemeny_search,
    risk_minimizers,
    tally,
    weighted_votes,
    weighted_voting,
)
from exactrank.ballots import Profile, Shares, Unranked
from exactrank.consensus.tally import comparisons, relation_among, strict_rankings
from exactrank.errors import InvalidInputError, LimitError, require_within
from exactrank.fast.elections import relation_from_wins
from exactrank.fast.ric import likeliest_among
from exactrank.losses import RANKING_LOSSES, RankingLoss

Report: TypeAlias = Callable[[int, int], None]

METHODS = ("weighted-voting", "copeland", "kemeny", "ric-p", *RANKING_LOSSES)

MAX_RIC_P_LABELS = 500
# Counting takes time for each set of labels that ties reach: about m² for RIC-P, m for a median.
MAX_RIC_P_COUNTING_STEPS = 10_000_000
MAX_MEDIAN_COUNTING_STEPS = 400_000

# What a loss charges for a discordant pair at positions i < j, if it is a sum of such charges.
# Only such a loss has a total over ballots with ties or gaps.
_CHARGES: Mapping[str, Callable[[int, int], int]] = {
    "kendall": lambda i, j: 1,
    "spearman": lambda i, j: 2 * (j - i),
}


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


@dataclass
class Election:
    """Ballots, and how to read and aggregate them.

    `shares` matters to weighted voting and RIC-P; the other methods go by the counts. `limit` is
    the most orders to list. `progress(what)` yields `report(done, total)` for long work.
    """

    profile: Profile
    unranked: Unranked
    shares: Shares
    limit: int
    time_limit: float | None
    max_evaluations: int
    progress: Callable[[str], AbstractContextManager[Report]]

    def __post_init__(self) -> None:
        self.m, self.voters = len(self.profile.labels), self.profile.voters
        self._wins = tally(self.profile, unranked=self.unranked)
        self.relation: Relation[int] = relation_from_wins(range(self.m), self._wins, self.voters)
        # Kendall's loss charges half for each (voter, pair) without a preference, in any order.
        self._undecided = Fraction(
            self.voters * math.comb(self.m, 2) - sum(map(sum, self._wins)), 2
        )

    def check(self, method: str) -> None:
        """Refuse a method that cannot run, before any other has taken time."""
        if method == "ric-p":
            require_within(self.m, MAX_RIC_P_LABELS, "alternatives for ric-p")
        if (loss := RANKING_LOSSES.get(method)) and not loss.pairwise:
            try:
                work = math.factorial(self.m) * len(self._distribution.outcomes)
            except InvalidInputError as error:
                raise InvalidInputError(
                    f"for {method}, {error}; {' and '.join(_CHARGES)} take any ballots"
                ) from error
            if not loss.median:
                what = f"evaluations of {method} ({self.m}! orders for each distinct ballot)"
                require_within(work, self.max_evaluations, what, "--max-evaluations")

    def consensus(self, method: str) -> Consensus:
        """The answer of one of `METHODS`."""
        search = self._search if method in ("kemeny", "kendall") else None
        with self.progress(f"{method}: steps") as report:
            if optima := search.optima if search else self._optima(method, report):
                orders = list(islice(optima, self.limit))
                tied = len(orders) if len(orders) < self.limit else _count(optima)
            else:
                orders, tied = [self._search.ranking], None
        return Consensus(
            method,
            orders,
            tied,
            cost=sum(self._wins[b][a] for a, b in combinations(orders[0].order, 2)),
            scores=self._scores(method),
            objective=self._objective(method, orders[0]),
            search=search,
            least_cost=self._as_cost(search.lower_bound) if search else None,
        )

    def depends_on_shares(self) -> bool:
        """Whether most (voter, pair)s went uncompared, and that decides weighted voting."""
        pairs = self.voters * math.comb(self.m, 2)
        if 2 * sum(map(sum, self._wins)) >= pairs or sum(map(sum, self._compared)) >= pairs:
            return False
        among = relation_among(range(self.m), self._wins, self._compared)
        return next(iter(weighted_voting(among))) != next(iter(weighted_voting(self.relation)))

    @cached_property
    def _compared(self) -> list[list[int]]:
        return comparisons(self.profile, self.unranked)

    @cached_property
    def _shares(self) -> Relation[int]:
        if self.shares == "all":
            return self.relation
        return relation_among(range(self.m), self._wins, self._compared)

    @cached_property
    def _distribution(self) -> Distribution[Ranking[int]]:
        return strict_rankings(range(self.m), self.profile, self.unranked)

    def _optima(self, method: str, report: Report) -> Optima[int]:
        if method == "weighted-voting":
            return weighted_voting(self._shares)
        if method == "copeland":
            return copeland(self.relation)
        if method == "ric-p":
            return self._ric_p(report)
        loss = RANKING_LOSSES[method]
        if loss.pairwise:
            return loss.pairwise(self.relation)
        if loss.median:
            budget = max(2 * self.m, MAX_MEDIAN_COUNTING_STEPS // self.m)
            return loss.median(self._distribution, max_subsets=budget)
        return self._enumerate(loss, report)

    def _scores(self, method: str) -> list[Fraction] | None:
        if method in ("weighted-voting", "spearman"):
            relation = self.relation if method == "spearman" else self._shares
            return [self.voters * votes for votes in weighted_votes(relation).values()]
        return list(hard_votes(self.relation).values()) if method == "copeland" else None

    def _ric_p(self, report: Report) -> Optima[int]:
        """A step is one round. The first order takes m - 1; listing and counting ties take more."""
        budget = max(2 * self.m, MAX_RIC_P_COUNTING_STEPS // self.m**2)
        choose, rounds = likeliest_among(self._shares), count()
        at_most = self.limit * self.m + budget

        def counted(remaining: tuple[int, ...]) -> list[int]:
            done = next(rounds)
            report(done, self.m - 1 if done < self.m - 1 else at_most)
            return choose(remaining)

        return iterated_choice(range(self.m), counted, max_subsets=budget)

    def _enumerate(self, loss: RankingLoss, report: Report) -> Optima[int]:
        work, calls = math.factorial(self.m) * len(self._distribution.outcomes), count()

        def counted(predicted: Ranking[int], true: Ranking[int]) -> int:
            if (done := next(calls)) % 10_000 == 0:
                report(done, work)
            return loss.function(predicted, true)

        return risk_minimizers(self._distribution, counted, max_evaluations=work)

    @cached_property
    def _search(self) -> KemenyResult[int]:
        with self.progress("kemeny: proven lower bound, of the best cost so far") as report:
            return kemeny_search(
                self.relation,
                time_limit=self.time_limit,
                progress=lambda *risks: report(*(int(self._as_cost(risk)) for risk in risks)),
            )

    def _as_cost(self, risk: Fraction) -> Fraction:
        return self.voters * risk - self._undecided

    def _objective(self, method: str, ranking: Ranking[int]) -> Fraction | None:
        if charge := _CHARGES.get(method):
            pairs, wins = combinations(enumerate(ranking.order), 2), self._wins
            against = ((i, j, self.voters + wins[b][a] - wins[a][b]) for (i, a), (j, b) in pairs)
            return Fraction(sum(charge(i, j) * half_votes for i, j, half_votes in against), 2)
        if loss := RANKING_LOSSES.get(method):
            with suppress(InvalidInputError):  # a pairwise rule took ballots with ties or gaps
                return self.voters * expected_loss(self._distribution, loss, ranking)
        return None


def _count(optima: Optima[int]) -> int | None:
    try:
        return optima.count
    except LimitError:
        return None
