"""How stable a consensus is: the voters are drawn again with replacement, and the method rerun."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

import numpy as np

from exactrank.ballots import Profile, Shares, Unranked
from exactrank.consensus.election import SEARCHES, Election, known_method, whole_from
from exactrank.consensus.plot import plot_stability
from exactrank.distribution import Distribution
from exactrank.errors import require_within
from exactrank.fast.counting import BallotArrays
from exactrank.fast.elections import Counts
from exactrank.fast.optima import position_bounds
from exactrank.losses import RANKING_LOSSES
from exactrank.pool import MAX_JOBS, process_pool
from exactrank.profiles import strict_rankings
from exactrank.spec.risk import MAX_EVALUATIONS

Span: TypeAlias = tuple[int, int]
"""The least and the greatest position of an alternative."""
_Outcome: TypeAlias = tuple[list[int], list[Span]]

RESAMPLES = 1000
MAX_RESAMPLES = 1_000_000
MAX_VOTERS = 2**62
TAIL = Fraction(1, 40)
"""The share of the resamples that an interval may leave out at each end."""
BATCHES_A_JOB = 50
RARE = 1e-9


@dataclass(frozen=True)
class Stability:
    """A method's results on so many `resamples` of the voters.

    `first` is the share of them that each alternative wins; tied winners share one. `positions`
    holds its position in 95% of them or more, and `observed` is its position on the ballots
    themselves, a range if it ties. Kemeny has an exact `lead`: the least extra cost of an order
    with another winner. Bradley-Terry `marks` those that are unbeaten or never win. They are so in
    every resample, so their intervals are too narrow if they met few others.
    """

    method: str
    resamples: int
    seed: int
    first: dict[str, float]
    positions: dict[str, Span]
    observed: dict[str, Span]
    lead: int | None
    marks: dict[str, str]

    def plot(self, path: str | Path) -> None:
        """Draw the intervals in a .pdf, .svg or .png file."""
        plot_stability([self], path)


def stability(
    profile: Profile,
    method: str,
    *,
    resamples: int = RESAMPLES,
    seed: int = 0,
    jobs: int = 1,
    unranked: Unranked | None = None,
    shares: Shares | None = None,
    time_limit: float | None = None,
    max_evaluations: int = MAX_EVALUATIONS,
    progress: Callable[[int, int], object] | None = None,
) -> Stability:
    """Who wins how often, and an interval for each position, when the voters are resampled.

    The result depends on the `seed`, and not on the number of processes (`jobs`). After each
    resample it calls `progress(done, resamples)`. The other arguments are as for `aggregate`,
    but a Kemeny search that reaches `time_limit` is a `LimitError`.
    """
    check_resampling(resamples, seed, jobs)
    election = Election(profile, unranked, shares, 1, time_limit, max_evaluations)
    election.check(method := known_method(method))
    return resample(election, method, resamples, seed, jobs, progress)


def check_resampling(resamples: int, seed: int, jobs: int) -> None:
    """Refuse these numbers before any work."""
    require_within(whole_from(1, resamples, "resamples"), MAX_RESAMPLES, "resamples")
    require_within(whole_from(1, jobs, "jobs"), MAX_JOBS, "jobs")
    whole_from(0, seed, "seed")


def resample(
    election: Election,
    method: str,
    resamples: int,
    seed: int,
    jobs: int,
    progress: Callable[[int, int], object] | None,
) -> Stability:
    """`stability`, for an election and numbers that have been checked."""
    names, m, voters = election.profile.labels, election.m, election.counts.voters
    require_within(voters, MAX_VOTERS, "voters to resample")
    observed, lead = _spans(election, method), None
    if method in SEARCHES and m > 1:
        lead = int(voters * election.search.lead(time_limit=election.time_limit))
    first, ends = [Fraction(0)] * m, np.zeros((m, 2, m + 1), np.intp)
    outcomes = _outcomes(_Urn(election, method, seed), resamples, jobs)
    for done, (winners, spans) in enumerate(outcomes, start=1):
        for a in winners:
            first[a] += Fraction(1, len(winners) * resamples)
        ends[np.arange(m)[:, None], [0, 1], spans] += 1
        if progress:
            progress(done, resamples)
    at_most, left_out = ends.cumsum(axis=2), int(TAIL * resamples)
    least = (at_most[:, 0] > left_out).argmax(axis=1).tolist()
    greatest = (at_most[:, 1] >= resamples - left_out).argmax(axis=1).tolist()
    return Stability(
        method,
        resamples,
        seed,
        first=dict(zip(names, map(float, first), strict=True)),
        positions=dict(zip(names, zip(least, greatest, strict=True), strict=True)),
        observed=dict(zip(names, observed, strict=True)),
        lead=lead,
        marks=election.standings.named(names).marks if method == "bradley-terry" else {},
    )


class _Urn:
    """The distinct ballots in the one form that a method needs, from which voters are drawn."""

    def __init__(self, election: Election, method: str, seed: int) -> None:
        profile, loss = election.profile, RANKING_LOSSES.get(method)
        cast = [ballot for ballot in profile.ballots if ballot.voters]
        self._method, self._seed, self._voters = method, seed, election.counts.voters
        self._chances = np.array([ballot.voters / self._voters for ballot in cast])
        # Each is drawn from the chance that is left, where rounding would lose a rare ballot.
        self._turns = np.argsort(self._chances.clip(max=RARE), kind="stable")
        options = election.unranked, election.shares, 1, election.time_limit
        self._blank = Election(Profile(profile.labels, ()), *options)
        self._choices = election.choices if method == "bradley-terry" else None
        self._rankings = self._arrays = None
        if loss and not loss.pairwise:
            self._rankings = [x for x, _ in strict_rankings(range(election.m), profile, options[0])]
        elif not self._choices:
            self._arrays = BallotArrays.from_tiers(election.m, [ballot.tiers for ballot in cast])

    def outcomes(self, numbers: range) -> list[_Outcome]:
        return list(map(self.outcome, numbers))

    def outcome(self, number: int) -> _Outcome:
        """The winners and the positions in one resample.

        An alternative that is in none of its comparisons may tie for first place, but has not won.
        """
        rng, drawn = np.random.default_rng([self._seed, number]), np.empty_like(self._turns)
        drawn[self._turns] = rng.multinomial(self._voters, self._chances[self._turns])
        election, absent = copy(self._blank), [False] * self._blank.m
        if self._choices:
            election.choices = replace(self._choices, counts=drawn.astype(float))
            absent = election.standings.absent.tolist()
        if self._rankings:
            cast = zip(self._rankings, drawn.tolist(), strict=True)
            election.distribution = Distribution.from_weights((x, n) for x, n in cast if n)
        if self._arrays:
            pairs = self._arrays.count(drawn.tolist())
            election.counts = Counts.of(*pairs, self._voters, election.unranked)
            absent = [sum(row) == row[a] for a, row in enumerate(election.counts.compared)]
        spans = _spans(election, self._method)
        tied = [a for a, (least, _) in enumerate(spans) if least == 1]
        return [a for a in tied if not absent[a]] or tied, spans


def _outcomes(urn: _Urn, resamples: int, jobs: int) -> Iterator[_Outcome]:
    if jobs == 1:
        yield from map(urn.outcome, range(resamples))
        return
    starts = [*range(0, resamples, max(1, resamples // (BATCHES_A_JOB * jobs))), resamples]
    with process_pool(jobs) as pool:
        for batch in pool.map(urn.outcomes, [range(*ends) for ends in pairwise(starts)]):
            yield from batch


def _spans(election: Election, method: str) -> list[Span]:
    """Bounds on each alternative's position in the tied orders. Just the winners' start at 1."""
    m = election.m
    if method == "bradley-terry":
        above = election.standings.above
        least, greatest = 1 + above.sum(axis=0), m - above.sum(axis=1)
        return list(zip(least.tolist(), greatest.tolist(), strict=True))
    if method in SEARCHES and election.search.stopped_by == "interrupt":
        raise KeyboardInterrupt
    if optima := election.optima(method, lambda done, total: None):
        return list(map(position_bounds(optima).__getitem__, range(m)))
    winners = election.search.winners(time_limit=election.time_limit)
    return [(1 if a in winners else 2, m) for a in range(m)]
