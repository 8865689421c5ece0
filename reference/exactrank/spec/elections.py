"""Counted ballots, which may have ties and may leave alternatives off.

With `unranked="last"` the alternatives on a ballot beat those left off it, and with "unknown" the
ballot says nothing about them.
"""

from fractions import Fraction
from itertools import combinations, pairwise, permutations, product

from exactrank import checks
from exactrank.ballots import Profile, Unranked
from exactrank.checks import Strength
from exactrank.optima import Optima, argmin
from exactrank.ranking import MAX_ENUMERATED_LABELS, Ranking
from exactrank.relation import Relation
from exactrank.spec.duels import copeland
from exactrank.spec.voting import weighted_votes

__all__ = ["tally", "borda_scores", "borda", "ballot_copeland", "ballot_kemeny"]
__all__ += ["instant_runoff", "schulze"]


def tally(profile: Profile, *, unranked: Unranked = "unknown") -> list[list[int]]:
    """`[a][b]` is the number of the `profile`'s voters who strictly prefer alternative a to b."""
    ballots, everyone = checks.cast_ballots(profile, unranked), range(len(profile.labels))
    wins = [[0 for _ in everyone] for _ in everyone]
    for ballot in ballots:
        left_off = set(everyone).difference(*ballot.tiers) if unranked == "last" else ()
        for upper, lower in combinations([*ballot.tiers, left_off], 2):
            for a, b in product(upper, lower):
                wins[a][b] += int(ballot.voters)
    return wins


def _shares(profile: Profile, unranked: Unranked) -> Relation[str]:
    """R(a, b) is the share of voters who prefer a, plus half of those who prefer neither."""
    wins, n = tally(profile, unranked=unranked), profile.voters

    def share(a: int, b: int) -> Fraction:
        return (wins[a][b] + Fraction(n - wins[a][b] - wins[b][a], 2)) / n

    everyone = range(len(wins))
    return Relation(profile.labels, [[share(a, b) for b in everyone] for a in everyone])


def borda_scores(profile: Profile, *, unranked: Unranked = "unknown") -> dict[str, Fraction]:
    """From each voter in the `profile`: 1 for each one beaten, 1/2 for each tied or uncompared."""
    return {a: profile.voters * s for a, s in weighted_votes(_shares(profile, unranked)).items()}


def borda(profile: Profile, *, unranked: Unranked = "unknown") -> Optima[str]:
    """Every ranking by decreasing Borda score: weighted voting, HF (13), on a `profile`."""
    return Optima.from_scores(borda_scores(profile, unranked=unranked))


def ballot_copeland(profile: Profile, *, unranked: Unranked = "unknown") -> Optima[str]:
    """Copeland's rule: a wins its duel with b if more of the `profile`'s voters prefer a than b."""
    return copeland(_shares(profile, unranked))


def ballot_kemeny(profile: Profile, *, unranked: Unranked = "unknown") -> Optima[str]:
    """Every ranking that contradicts the fewest strict preferences in the `profile`."""
    wins, index = tally(profile, unranked=unranked), profile.labels.index

    def cost(ranking: Ranking[str]) -> int:
        return sum(wins[b][a] for a, b in combinations(map(index, ranking.order), 2))

    return argmin(profile.labels, cost)


def instant_runoff(profile: Profile) -> set[str]:
    """Those who win under some way of breaking ties for last place. No ballot may have a tie.

    Each ballot of the `profile` votes for its first choice that is left, and one with the fewest
    votes leaves.
    """
    ballots = checks.untied_ballots(profile, most=MAX_ENUMERATED_LABELS)

    def winners(left: set[int]) -> set[int]:
        votes = dict.fromkeys(left, 0)
        for order, voters in ballots:
            if standing := [a for a in order if a in left]:
                votes[standing[0]] += voters
        last = [a for a in left if votes[a] == min(votes.values())]
        return left if len(left) == 1 else {b for a in last for b in winners(left - {a})}

    return {profile.labels[a] for a in winners(set(range(len(profile.labels))))}


def schulze(
    profile: Profile, *, strength: Strength = "winning_votes", unranked: Unranked = "unknown"
) -> set[str]:
    """Those whose strongest path to each other alternative is as strong as any path back.

    A link is a duel that is won in the `profile`, whose `strength` is its "winning_votes" or its
    "margin". A path is as strong as its weakest link.
    """
    checks.require_option(strength, Strength, "strength")
    checks.cast_ballots(profile, unranked, most=MAX_ENUMERATED_LABELS)
    wins, everyone = tally(profile, unranked=unranked), range(len(profile.labels))
    paths = [path for n in everyone[1:] for path in permutations(everyone, n + 1)]

    def link(a: int, b: int) -> int:
        margin = wins[a][b] - wins[b][a]
        return 0 if margin <= 0 else margin if strength == "margin" else wins[a][b]

    def strongest(a: int, b: int) -> int:
        between = [path for path in paths if (path[0], path[-1]) == (a, b)]
        return max((min(link(*step) for step in pairwise(path)) for path in between), default=0)

    unbeaten = [a for a in everyone if all(strongest(a, b) >= strongest(b, a) for b in everyone)]
    return {profile.labels[a] for a in unbeaten}
