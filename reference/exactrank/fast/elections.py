"""Counted ballots: a tally in one addition for each alternative on a ballot, and Kemeny's rule."""

from collections.abc import Sequence
from fractions import Fraction

from exactrank import checks
from exactrank.ballots import Profile, Unranked
from exactrank.fast.kemeny.subsets import MAX_COMPONENT, kemeny
from exactrank.optima import Optima
from exactrank.ranking import L
from exactrank.relation import Relation


def tally(profile: Profile, *, unranked: Unranked = "unknown") -> list[list[int]]:
    """`[a][b]` is the number of voters who strictly prefer alternative a to b."""
    ballots, m = checks.cast_ballots(profile, unranked), len(profile.labels)
    # A row is one long number with a field for each b.
    width = profile.voters.bit_length()
    fields = [1 << width * b for b in range(m)]
    rows, everyone = [0] * m, sum(fields)
    for ballot in ballots:
        voters = int(ballot.voters)
        tiers = [sum(map(fields.__getitem__, tier)) for tier in ballot.tiers]
        below = everyone if unranked == "last" else sum(tiers)
        for tier, members in zip(ballot.tiers, tiers, strict=True):
            below -= members
            for a in tier:
                rows[a] += voters * below
    return [[(row >> width * b) % (1 << width) for b in range(m)] for row in rows]


def relation_from_wins(labels: Sequence[L], wins: list[list[int]], n: int) -> Relation[L]:
    """The relation in which those of the n voters who prefer neither side are split in half."""
    each = range(len(labels))
    matrix = [[Fraction(n + wins[a][b] - wins[b][a], 2 * n) for b in each] for a in each]
    return Relation(labels, matrix)


def ballot_kemeny(
    profile: Profile, *, unranked: Unranked = "unknown", max_labels: int = MAX_COMPONENT
) -> Optima[str]:
    """Every ranking that contradicts the fewest strict preferences of voters.

    `max_labels` limits a majority cycle, as in `kemeny`.
    """
    wins = tally(profile, unranked=unranked)
    return kemeny(relation_from_wins(profile.labels, wins, profile.voters), max_labels=max_labels)
