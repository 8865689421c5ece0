"""Counted ballots: one pass tallies every pair, and each rule goes by the tally."""

import math
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import TypeAlias

from exactrank import checks
from exactrank.ballots import Ballot, Profile, Shares, Unranked
from exactrank.errors import require_within
from exactrank.ranking import L
from exactrank.relation import Relation
from exactrank.scalar import HALF

Matrix: TypeAlias = list[list[int]]

MAX_RUNOFF_STEPS = 20_000_000
MANY_BALLOTS = 2_000
"""From this many distinct ballots on, numpy counts them."""


@dataclass(frozen=True)
class Counts:
    """`wins[a][b]` of the `voters` prefer a to b, and `compared[a][b]` prefer one or tie them."""

    wins: Matrix
    compared: Matrix
    voters: int

    @staticmethod
    def of(above: Matrix, together: Matrix, voters: int, unranked: Unranked) -> "Counts":
        """From the voters who name both of a pair, and those of them who put a above b."""
        if unranked == "unknown":
            return Counts(above, together, voters)
        each = range(len(above))
        only = [[together[a][a] - together[a][b] for b in each] for a in each]
        return Counts(
            [[above[a][b] + only[a][b] for b in each] for a in each],
            [[together[b][b] + only[a][b] for b in each] for a in each],
            voters,
        )

    def margins(self) -> Matrix:
        """`[a][b]` is how many more voters prefer a than prefer b."""
        rows = zip(self.wins, zip(*self.wins, strict=True), strict=True)
        return [[won - lost for won, lost in zip(*row, strict=True)] for row in rows]

    def relation(self, labels: Sequence[L], shares: Shares = "all") -> Relation[L]:
        """Each pair's shares of the votes. Whoever prefers neither side is split in half."""
        if shares == "all":
            return relation_from_wins(labels, self.wins, self.voters)
        matrix = [
            [Fraction(n + margin, 2 * n) if n else HALF for n, margin in zip(*row, strict=True)]
            for row in zip(self.compared, self.margins(), strict=True)
        ]
        return Relation(labels, matrix)

    def borda_scores(self, shares: Shares = "all") -> list[Fraction]:
        """The voters times the weighted votes of `relation`, added up in whole numbers."""
        others, scores = len(self.wins) - 1, []
        for compared, margins in zip(self.compared, self.margins(), strict=True):
            if shares == "all":
                common, net = self.voters, sum(margins)
            else:
                common = math.lcm(*set(compared) - {0})
                net = sum(common // n * x for n, x in zip(compared, margins, strict=True) if x)
            scores.append(Fraction(self.voters * (others * common + net), 2 * common))
        return scores

    def copeland_scores(self) -> list[Fraction]:
        """The duels that each alternative wins, and half of those that it draws."""
        others = len(self.wins) - 1
        return [Fraction(others + sum((x > 0) - (x < 0) for x in row), 2) for row in self.margins()]


def count_pairs(profile: Profile, unranked: Unranked) -> Counts:
    """The tally of a profile, which is checked on the way."""
    if counts := _count_many(profile, unranked):
        return counts
    ballots = checks.cast_ballots(profile, unranked)
    return Counts.of(*_count_few(len(profile.labels), ballots), profile.voters, unranked)


def _count_many(profile: Profile, unranked: Unranked) -> Counts | None:
    """None for few ballots, and for anything unusual, which `checks` then names or lets pass."""
    if not (isinstance(profile, Profile) and len(profile.ballots) >= MANY_BALLOTS):
        return None
    from exactrank.fast.counting import BallotArrays

    m, ballots = len(profile.labels), profile.ballots
    checks.cast_ballots(Profile(profile.labels, (Ballot((), 1),)), unranked)
    if set(map(type, ballots)) == {Ballot}:
        voters = [ballot.voters for ballot in ballots]
        if set(map(type, voters)) == {int} and min(voters) >= 0 and any(voters):
            with suppress(TypeError, ValueError, OverflowError):
                arrays = BallotArrays.from_tiers(m, [ballot.tiers for ballot in ballots])
                return Counts.of(*arrays.count(voters), sum(voters), unranked)
    return None


def _count_few(m: int, ballots: Sequence[Ballot]) -> tuple[Matrix, Matrix]:
    """A row is one long number with a field for each b, so a ballot takes one addition a row."""
    width = sum(int(ballot.voters) for ballot in ballots).bit_length()
    fields = [1 << width * b for b in range(m)]
    above, together = [0] * m, [0] * m
    for ballot in ballots:
        tiers = [int(ballot.voters) * sum(map(fields.__getitem__, tier)) for tier in ballot.tiers]
        below = named = sum(tiers)
        for tier, members in zip(ballot.tiers, tiers, strict=True):
            below -= members
            for a in tier:
                above[a] += below
                together[a] += named

    def unpacked(rows: Iterable[int]) -> Matrix:
        return [[(row >> width * b) % (1 << width) for b in range(m)] for row in rows]

    return unpacked(above), unpacked(together)


def relation_from_wins(labels: Sequence[L], wins: Matrix, n: int) -> Relation[L]:
    """The relation in which those of the n voters who prefer neither side are split in half."""
    each = range(len(labels))
    matrix = [[Fraction(n + wins[a][b] - wins[b][a], 2 * n) for b in each] for a in each]
    return Relation(labels, matrix)


def strongest_paths(links: Matrix) -> Matrix:
    """`[a][b]` is the weakest link on the strongest path from a to b, by Floyd and Warshall."""
    for via in range(len(links)):
        onward = {n: [y if y < n else n for y in links[via]] for n in {row[via] for row in links}}
        links = [
            [x if x > y else y for x, y in zip(row, onward[row[via]], strict=True)] for row in links
        ]
    return links


def schulze_links(wins: Matrix, strength: checks.Strength) -> Matrix:
    """The strength of each duel that is won, and otherwise 0."""
    checks.require_option(strength, checks.Strength, "strength")
    each, less = range(len(wins)), strength == "margin"
    return [
        [(wins[a][b] - less * wins[b][a]) * (wins[a][b] > wins[b][a]) for b in each] for a in each
    ]


def unbeaten(strengths: Matrix) -> list[int]:
    """Each a for which no `[b][a]` is greater than `[a][b]`."""
    each = range(len(strengths))
    return [a for a in each if all(strengths[a][b] >= strengths[b][a] for b in each)]


def first_choices(ballots: checks.CountedOrders, left: Collection[int]) -> dict[int, int]:
    """The votes of each alternative that is left."""
    votes = dict.fromkeys(left, 0)
    for order, voters in ballots:
        if (first := next(filter(votes.__contains__, order), None)) is not None:
            votes[first] += voters
    return votes


def runoff_winners(m: int, ballots: checks.CountedOrders) -> list[int]:
    """Each set that can be left is counted once.

    Those who together have fewer votes than any other leave first in any case, and so at once.
    """
    size, seen = m + sum(len(order) for order, _ in ballots), {frozenset(range(m))}
    counts = list(seen)
    for left in counts:
        votes = first_choices(ballots, left)
        rising = sorted(left, key=votes.__getitem__)
        sums = list(accumulate(votes[a] for a in rising))
        hopeless = [n for n in range(1, len(left)) if sums[n - 1] < votes[rising[n]]]
        last = [{a} for a in left if votes[a] == sums[0] and len(left) > 1]
        new = {left - out for out in ([{*rising[: hopeless[-1]]}] if hopeless else last)} - seen
        seen |= new
        counts += new
        require_within(
            (len(seen) - m) * size, MAX_RUNOFF_STEPS, "steps to follow the runoff's ties"
        )
    return sorted(a for left in seen if len(left) == 1 for a in left)
