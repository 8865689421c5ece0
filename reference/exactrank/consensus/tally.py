"""From ballots to what the aggregators take: a relation, or a distribution over rankings."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from exactrank import Distribution, Relation
from exactrank.ballots import Ballot, Profile, Tiers, Unranked
from exactrank.errors import InvalidInputError, require_type, require_within
from exactrank.ranking import L, Ranking

MAX_TALLIED_LABELS = 1_000
_ADVICE = "read_ballots makes one"


def ballot_relation(profile: Profile, *, unranked: Unranked = "unknown") -> Relation[str]:
    """The share of voters who prefer a to b, for all pairs of alternatives.

    A voter who ties a pair, or says nothing about it, gives half a vote to each side. With
    `unranked="last"`, the alternatives on a ballot beat those that are left off it.
    """
    require_type(profile, Profile, "the ballots", _ADVICE)
    return relation_from_wins(profile.labels, pairwise_wins(profile, unranked), profile.voters)


def ballot_distribution(
    profile: Profile, *, unranked: Unranked = "unknown"
) -> Distribution[Ranking[str]]:
    """The share of voters who cast each ranking. A tied or incomplete ballot is refused.

    With `unranked="last"`, a ballot that leaves off one alternative is complete.
    """
    require_type(profile, Profile, "the ballots", _ADVICE)
    return strict_rankings(profile.labels, profile, unranked)


def strict_rankings(
    labels: Sequence[L], profile: Profile, unranked: Unranked
) -> Distribution[Ranking[L]]:
    """`ballot_distribution`, with these labels in place of the names."""
    weights = []
    for ballot, tiers in _readings(profile, unranked):
        if len(tiers) < len(profile.labels):
            fault = "has a tie" if any(len(tier) > 1 for tier in ballot.tiers) else "is incomplete"
            shown = ">".join("=".join(profile.labels[a] for a in tier) for tier in ballot.tiers)
            raise InvalidInputError(
                f"every ballot must rank all {len(profile.labels)} alternatives without ties, "
                f"but {shown[:200]!r} {fault}"
            )
        weights.append((Ranking.from_order([labels[a] for (a,) in tiers]), ballot.voters))
    return Distribution.from_weights(weights)


def pairwise_wins(profile: Profile, unranked: Unranked) -> list[list[int]]:
    """`[a][b]` is the number of voters who strictly prefer alternative a to b."""
    m = len(profile.labels)
    require_within(m, MAX_TALLIED_LABELS, "alternatives to compare in pairs")
    # A row is one long number with a field for each b, so a ballot costs an addition a label.
    width = profile.voters.bit_length()
    fields = [1 << width * b for b in range(m)]
    rows = [0] * m
    for ballot, tiers in _readings(profile, unranked):
        below = 0
        for tier in reversed(tiers):
            for a in tier:
                rows[a] += below
            for b in tier:
                below += ballot.voters * fields[b]
    return [[(row >> width * b) % (1 << width) for b in range(m)] for row in rows]


def relation_from_wins(labels: Sequence[L], wins: list[list[int]], n: int) -> Relation[L]:
    """The relation in which those of the n voters who prefer neither side are split in half."""
    each = range(len(labels))
    matrix = [[Fraction(n + wins[a][b] - wins[b][a], 2 * n) for b in each] for a in each]
    return Relation(labels, matrix)


def _readings(profile: Profile, unranked: Unranked) -> Iterator[tuple[Ballot, Tiers]]:
    """Each ballot that someone cast, and its tiers as `unranked` reads them."""
    if unranked not in ("unknown", "last"):
        raise InvalidInputError(f"unranked must be 'unknown' or 'last', not {unranked!r}")
    if profile.voters == 0:
        raise InvalidInputError("there are no voters, so there is no consensus")
    everyone = set(range(len(profile.labels)))
    for ballot in profile.ballots:
        listed = [a for tier in ballot.tiers for a in tier]
        distinct = set(listed)
        if ballot.voters < 0 or len(distinct) < len(listed) or not distinct <= everyone:
            raise InvalidInputError(
                f"{ballot} must have 0 or more voters, and list each index of a label at most once"
            )
        rest = tuple(everyone - distinct) if unranked == "last" else ()
        if ballot.voters:
            yield ballot, tuple(tier for tier in (*ballot.tiers, rest) if tier)
