"""The methods of aggregation: each turns an election into its consensus."""

import math
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations, count, islice
from typing import TypeAlias

from exactrank.ballots import Profile, Shares, Unranked
from exactrank.consensus.bradley_terry import Leaderboard, Standings
from exactrank.distribution import Distribution
from exactrank.errors import InvalidInputError, LimitError, require_within, shown
from exactrank.fast.choice import iterated_choice, likeliest_among
from exactrank.fast.elections import Counts, count_pairs
from exactrank.fast.kemeny.search import KemenyResult, Stop, search_until_stopped
from exactrank.learn.fitting.choices import Choices, as_choices
from exactrank.learn.fitting.plackett_luce import NoEstimateError
from exactrank.losses import RANKING_LOSSES, RankingLoss
from exactrank.optima import Optima
from exactrank.profiles import (
    groups_that_met,
    method_name,
    never_met,
    require_settled,
    shares_of,
    strict_rankings,
    unranked_of,
)
from exactrank.ranking import Ranking
from exactrank.relation import Relation
from exactrank.scalar import whole
from exactrank.spec.risk import MAX_EVALUATIONS, expected_loss, risk_minimizers

Report: TypeAlias = Callable[[int, int], None]

METHODS = ("weighted-voting", "copeland", "kemeny", "bradley-terry", "ric-p", *RANKING_LOSSES)
SEARCHES = ("kemeny", "kendall")

LISTED_ORDERS = 1000
MAX_LISTED_LABELS = 5_000_000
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
    """One method's answer: the first of its tied `orders`, and their `count` if that is known.

    `cost` is the number of voters' preferences that the first order contradicts. Where the method
    has them, there are Borda's or Copeland's `scores`, a loss's total (`objective`), the fit of
    bradley-terry (`leaderboard`), and for Kemeny the proven `lower_bound` on any order's cost.
    """

    method: str
    orders: list[Ranking[str]]
    count: int | None
    cost: int
    scores: dict[str, Fraction] | None = None
    objective: Fraction | None = None
    leaderboard: Leaderboard | None = None
    lower_bound: Fraction | None = None
    stopped_by: Stop | None = None


def aggregate(
    profile: Profile,
    method: str,
    *,
    unranked: Unranked | None = None,
    shares: Shares | None = None,
    limit: int = LISTED_ORDERS,
    time_limit: float | None = None,
    max_evaluations: int = MAX_EVALUATIONS,
) -> Consensus:
    """The consensus of the ballots by a method such as "kemeny", as `exactrank aggregate` gives it.

    `unranked` and `shares` are as for `borda_scores`, and `limit` is the most tied orders to list.
    After `time_limit` seconds Kemeny's search gives its best order, and sets `stopped_by`.
    `max_evaluations` limits a loss that tries every order.
    """
    election = Election(profile, unranked, shares, limit, time_limit, max_evaluations)
    election.check(method := known_method(method))
    if (result := election.consensus(method)).stopped_by == "interrupt":
        raise KeyboardInterrupt
    return result


def known_method(text: str) -> str:
    """The one of `METHODS` that the text names."""
    if not isinstance(text, str) or method_name(text) not in METHODS:
        raise InvalidInputError(f"{shown(text, repr)} is not one of {', '.join(METHODS)}")
    return method_name(text)


def whole_from(least: int, value: int, what: str) -> int:
    """The value, if it is an `int` and at least this."""
    if whole(value, what) < least:
        raise InvalidInputError(f"{what} must be {least} or more, not {shown(value)}")
    return int(value)


def _silent(what: str) -> AbstractContextManager[Report]:
    return nullcontext(lambda done, total: None)


class Election:
    """Ballots, and how to read and aggregate them. Labels are indices into the profile's names.

    The arguments are those of `aggregate`. `progress(what)` yields `report(done, total)`.
    """

    def __init__(
        self,
        profile: Profile,
        unranked: Unranked | None = None,
        shares: Shares | None = None,
        limit: int = LISTED_ORDERS,
        time_limit: float | None = None,
        max_evaluations: int = MAX_EVALUATIONS,
        progress: Callable[[str], AbstractContextManager[Report]] = _silent,
    ) -> None:
        self.profile, self.unranked = profile, unranked_of(profile, unranked)
        self.shares, self._shares_chosen = shares_of(profile, shares), shares is not None
        self.m, self.limit, self.time_limit = len(profile.labels), limit, time_limit
        self.max_evaluations, self.progress = max_evaluations, progress
        listed = whole_from(1, limit, "limit") * self.m
        require_within(listed, MAX_LISTED_LABELS, "--limit times the alternatives")

    def check(self, *methods: str) -> None:
        """Refuse methods that cannot run, before any has taken time."""
        counts = self.counts
        for method in methods:
            self._check_input(method)
        for method in () if self._shares_chosen else methods:
            require_settled(method, self.profile, self.unranked, counts)

    def _check_input(self, method: str) -> None:
        if method == "ric-p":
            require_within(self.m, MAX_RIC_P_LABELS, "alternatives for ric-p")
        if method == "bradley-terry" and len(self.groups) > 1:
            names = self.profile.labels
            error = NoEstimateError(
                f"{never_met(names, self.groups)}, so bradley-terry cannot weigh one against "
                "another; rank each on its own"
            )
            error.labels = tuple(names[a] for group in self.groups[:-1] for a in group)
            raise error
        if (loss := RANKING_LOSSES.get(method)) and not loss.pairwise:
            try:
                work = math.factorial(self.m) * len(self.distribution.outcomes)
            except InvalidInputError as error:
                raise InvalidInputError(
                    f"for {method}, {error}; {' and '.join(_CHARGES)} take any ballots"
                ) from error
            if not loss.median:
                what = f"evaluations of {method} ({self.m}! orders for each distinct ballot)"
                require_within(work, self.max_evaluations, what, "--max-evaluations")

    def consensus(self, method: str) -> Consensus:
        """The answer of one of `METHODS`."""
        search, names = self.search if method in SEARCHES else None, self.profile.labels
        with self.progress(f"{method}: steps") as report:
            if optima := self.optima(method, report):
                orders = list(islice(optima, self.limit))
                tied = len(orders) if len(orders) < self.limit else _count(optima)
            else:
                orders, tied = [self.search.ranking], None
        scores = self.scores(method)
        return Consensus(
            method,
            [Ranking.from_order([names[a] for a in ranking.order]) for ranking in orders],
            tied,
            cost=sum(self.counts.wins[b][a] for a, b in combinations(orders[0].order, 2)),
            scores=dict(zip(names, scores, strict=True)) if scores else None,
            objective=self._objective(method, orders[0]),
            leaderboard=self.standings.named(names) if method == "bradley-terry" else None,
            lower_bound=self._as_cost(search.lower_bound) if search else None,
            stopped_by=search.stopped_by if search else None,
        )

    @cached_property
    def counts(self) -> Counts:
        """The tally."""
        return count_pairs(self.profile, self.unranked)

    @cached_property
    def relation(self) -> Relation[int]:
        """The shares among all voters."""
        return self.counts.relation(range(self.m))

    @cached_property
    def groups(self) -> list[list[int]]:
        """The groups that comparisons join, the smallest first."""
        return groups_that_met(self.counts.compared)

    @cached_property
    def distribution(self) -> Distribution[Ranking[int]]:
        """The share of each ranking, if all ballots are rankings."""
        return Distribution.from_weights(
            strict_rankings(range(self.m), self.profile, self.unranked)
        )

    @cached_property
    def choices(self) -> Choices:
        """The ballots as the fit takes them."""
        return as_choices(self.profile, unranked=self.unranked)[1]

    @cached_property
    def standings(self) -> Standings:
        """The fit of bradley-terry."""
        return Standings(self.choices)

    def optima(self, method: str, report: Report) -> Optima[int] | None:
        """All of a method's orders, or None where Kemeny's search does not know them."""
        if scores := self.scores(method):
            return Optima.from_scores(dict(enumerate(scores)))
        if method in SEARCHES:
            return self.search.optima
        if method == "bradley-terry":
            return self.standings.optima()
        if method == "ric-p":
            return self._ric_p(report)
        loss = RANKING_LOSSES[method]
        if loss.pairwise:
            return loss.pairwise(self.relation)
        if loss.median:
            budget = max(2 * self.m, MAX_MEDIAN_COUNTING_STEPS // self.m)
            return loss.median(self.distribution, max_subsets=budget)
        return self._enumerate(loss, report)

    def scores(self, method: str) -> list[Fraction] | None:
        """The exact scores of a method that sorts by them."""
        if method in ("weighted-voting", "spearman"):
            return self.counts.borda_scores("all" if method == "spearman" else self.shares)
        return self.counts.copeland_scores() if method == "copeland" else None

    def _ric_p(self, report: Report) -> Optima[int]:
        """A step is one round. The first order takes m - 1; listing and counting ties take more."""
        budget = max(2 * self.m, MAX_RIC_P_COUNTING_STEPS // self.m**2)
        choose, rounds = likeliest_among(self.counts.relation(range(self.m), self.shares)), count()
        at_most = self.limit * self.m + budget

        def counted(remaining: tuple[int, ...]) -> list[int]:
            done = next(rounds)
            report(done, self.m - 1 if done < self.m - 1 else at_most)
            return choose(remaining)

        return iterated_choice(range(self.m), counted, max_subsets=budget)

    def _enumerate(self, loss: RankingLoss, report: Report) -> Optima[int]:
        work, calls = math.factorial(self.m) * len(self.distribution.outcomes), count()

        def counted(predicted: Ranking[int], true: Ranking[int]) -> int:
            if (done := next(calls)) % 10_000 == 0:
                report(done, work)
            return loss.function(predicted, true)

        return risk_minimizers(self.distribution, counted, max_evaluations=work)

    @cached_property
    def search(self) -> KemenyResult[int]:
        """Kemeny's search, which Ctrl-C stops with its best order so far."""
        with self.progress("kemeny: proven lower bound, of the best cost so far") as report:
            return search_until_stopped(
                self.relation,
                time_limit=self.time_limit,
                progress=lambda *risks: report(*(int(self._as_cost(risk)) for risk in risks)),
            )

    def _as_cost(self, risk: Fraction) -> Fraction:
        """Kendall's loss charges half for each (voter, pair) without a preference, in any order."""
        voters, decided = self.counts.voters, sum(map(sum, self.counts.wins))
        return voters * risk - Fraction(voters * math.comb(self.m, 2) - decided, 2)

    def _objective(self, method: str, ranking: Ranking[int]) -> Fraction | None:
        voters, wins = self.counts.voters, self.counts.wins
        if charge := _CHARGES.get(method):
            pairs = combinations(enumerate(ranking.order), 2)
            against = ((i, j, voters + wins[b][a] - wins[a][b]) for (i, a), (j, b) in pairs)
            return Fraction(sum(charge(i, j) * half_votes for i, j, half_votes in against), 2)
        if loss := RANKING_LOSSES.get(method):
            with suppress(InvalidInputError):  # a pairwise rule took ballots with ties or gaps
                return voters * expected_loss(self.distribution, loss, ranking)
        return None


def _count(optima: Optima[int]) -> int | None:
    try:
        return optima.count
    except LimitError:
        return None
