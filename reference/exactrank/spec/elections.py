"""Counted ballots, which may have ties and may leave alternatives off.

With `unranked="last"` the alternatives on a ballot beat those left off it, and with "unknown" the
ballot says nothing about them.
"""

from fractions import Fraction
from itertools import combinations, product

from exactrank import checks
from exactrank.ballots import Profile, Unranked
from exactrank.optima import Optima, argmin
from exactrank.ranking import Ranking
from exactrank.relation import Relation
from exactrank.spec.duels import copeland
from exactrank.spec.voting import weighted_votes

__all__ = ["tally", "borda_scores", "borda", "ballot_copeland", "ballot_kemeny"]


def tally(profile: Profile, *, unranked: Unranked = "unknown") -> list[list[int]]:
    """`[a][b]` is the number of voters who strictly prefer alternative a to b."""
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
    """From each voter: 1 for each alternative beaten, and 1/2 for each tied or not compared."""
    return {a: profile.voters * s for a, s in weighted_votes(_shares(profile, unranked)).items()}


def borda(profile: Profile, *, unranked: Unranked = "unknown") -> Optima[str]:
    """Every ranking by decreasing Borda score: weighted voting, HF (13), on ballots."""
    return Optima.from_scores(borda_scores(profile, unranked=unranked))


def ballot_copeland(profile: Profile, *, unranked: Unranked = "unknown") -> Optima[str]:
    """Copeland's rule, where a wins its duel with b if more voters prefer a than prefer b."""
    return copeland(_shares(profile, unranked))


def ballot_kemeny(profile: Profile, *, unranked: Unranked = "unknown") -> Optima[str]:
    """Every ranking that contradicts the fewest strict preferences of voters."""
    wins, index = tally(profile, unranked=unranked), profile.labels.index

    def cost(ranking: Ranking[str]) -> int:
        return sum(wins[b][a] for a, b in combinations(map(index, ranking.order), 2))

    return argmin(profile.labels, cost)
