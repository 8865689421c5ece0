"""From ballots to what the aggregators take: a relation, or a distribution over rankings."""

from collections.abc import Sequence
from fractions import Fraction

from exactrank import Distribution, Relation, checks, tally
from exactrank.ballots import Ballot, Profile, Shares, Unranked
from exactrank.errors import InvalidInputError, require_type
from exactrank.fast.elections import relation_from_wins
from exactrank.ranking import L, Ranking
from exactrank.scalar import HALF


def ballot_relation(
    profile: Profile, *, unranked: Unranked = "unknown", shares: Shares = "all"
) -> Relation[str]:
    """The share of voters who prefer a to b, for all pairs of alternatives.

    A voter who ties a pair, or says nothing about it, gives half a vote to each side. With
    `shares="compared"`, which suits duels, one who says nothing is not counted. With
    `unranked="last"`, the alternatives on a ballot beat those that are left off it.
    """
    if shares not in ("all", "compared"):
        raise InvalidInputError(f"shares must be 'all' or 'compared', not {shares!r}")
    wins = tally(profile, unranked=unranked)
    if shares == "all":
        return relation_from_wins(profile.labels, wins, profile.voters)
    return relation_among(profile.labels, wins, comparisons(profile, unranked))


def comparisons(profile: Profile, unranked: Unranked) -> list[list[int]]:
    """`[a][b]` is the number of voters who prefer one of a and b, or tie them on their ballot."""
    untied = (
        Ballot(tuple((a,) for tier in ballot.tiers for a in tier), ballot.voters)
        for ballot in profile.ballots
    )
    wins = tally(Profile(profile.labels, tuple(untied)), unranked=unranked)
    return [[wins[a][b] + wins[b][a] for b in range(len(wins))] for a in range(len(wins))]


def relation_among(
    labels: Sequence[L], wins: list[list[int]], compared: list[list[int]]
) -> Relation[L]:
    """The shares among the voters who compared each pair, and 1/2 if none did."""
    matrix = [
        [Fraction(n + wins[a][b] - wins[b][a], 2 * n) if n else HALF for b, n in enumerate(row)]
        for a, row in enumerate(compared)
    ]
    return Relation(labels, matrix)


def ballot_distribution(
    profile: Profile, *, unranked: Unranked = "unknown"
) -> Distribution[Ranking[str]]:
    """The share of voters who cast each ranking. A tied or incomplete ballot is refused.

    With `unranked="last"`, a ballot that leaves off one alternative is complete.
    """
    require_type(profile, Profile, "the ballots", "parse_ballots and read_ballots make one")
    return strict_rankings(profile.labels, profile, unranked)


def strict_rankings(
    labels: Sequence[L], profile: Profile, unranked: Unranked
) -> Distribution[Ranking[L]]:
    """`ballot_distribution`, with these labels in place of the names."""
    weights, everyone = [], set(range(len(labels)))
    for ballot in checks.cast_ballots(profile, unranked, most=len(labels)):
        order = [a for tier in ballot.tiers for a in tier]
        tied = any(len(tier) > 1 for tier in ballot.tiers)
        if tied or len(order) < len(labels) - (unranked == "last"):
            shown = ">".join("=".join(profile.labels[a] for a in tier) for tier in ballot.tiers)
            raise InvalidInputError(
                f"every ballot must rank all {len(labels)} alternatives without ties, "
                f"but {shown[:200]!r} {'has a tie' if tied else 'is incomplete'}"
            )
        order += everyone.difference(order)
        weights.append((Ranking.from_order([labels[a] for a in order]), ballot.voters))
    return Distribution.from_weights(weights)
