"""The rules on ballots, as the profile was read: what its file declares, and what it leaves open.

A profile that a reader made knows whether it holds duels, and whether its ballots put the unranked
last. Where its result would rest on pairs that few voters compared, or none, it is refused until
the shares are chosen. A profile that was built by hand gets the definitions of `spec.elections`.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import chain, combinations, permutations

from exactrank import checks
from exactrank.ballots import Profile, Shares, Unranked
from exactrank.distribution import Distribution
from exactrank.errors import InvalidInputError, LimitError, Reading, require_type
from exactrank.fast import elections
from exactrank.fast.choice import ric_p
from exactrank.fast.duels import reachable
from exactrank.fast.elections import Counts, count_pairs
from exactrank.fast.kemeny.subsets import MAX_COMPONENT, kemeny
from exactrank.optima import Optima
from exactrank.ranking import L, Ranking
from exactrank.relation import Relation

ALIASES = {
    "borda": "weighted-voting",
    "plackett-luce": "bradley-terry",
    **{name: name for name in ("weighted-voting", "ric-p", "bradley-terry")},
}
NAMED = 8

_READINGS = (
    Reading(
        ("--shares", "compared"),
        "a pair's shares are among the voters who compared it, and a pair that never met is drawn",
    ),
    Reading(("--shares", "all"), "a voter who did not compare a pair gives half a vote to each"),
    Reading(("--unranked", "last"), "the alternatives on a ballot beat those that it leaves off"),
)


def method_name(text: str) -> str:
    """The name of the method that `text` stands for, in any case and with `-` or `_`."""
    return ALIASES.get(text.lower().replace("_", "-"), text.lower().replace("-", "_"))


def tally(profile: Profile, *, unranked: Unranked | None = None) -> list[list[int]]:
    """`[a][b]` is the number of the `profile`'s voters who strictly prefer alternative a to b.

    `unranked` says what it means to leave an alternative off a ballot: nothing (`"unknown"`), or
    that those on the ballot beat it (`"last"`). The default is "last" if the file declares it.
    """
    return _counts(profile, unranked).wins


def borda_scores(
    profile: Profile, *, unranked: Unranked | None = None, shares: Shares | None = None
) -> dict[str, Fraction]:
    """Each alternative's Borda score: the `profile`'s voters times the sum of its pairwise shares.

    `unranked` is as for `tally`, and `shares` as for `ballot_relation`. Without `shares`, duels
    have "compared" and other ballots "all", and a profile that a reader made is refused if the
    choice, or a pair that never met, could decide the order.
    """
    counts = _counts(profile, unranked)
    if shares is None:
        require_settled("weighted-voting", profile, unranked, counts)
    return dict(zip(profile.labels, counts.borda_scores(shares_of(profile, shares)), strict=True))


def borda(
    profile: Profile, *, unranked: Unranked | None = None, shares: Shares | None = None
) -> Optima[str]:
    """Every ranking by decreasing `borda_scores`: weighted voting, HF (13), on ballots.

    The `profile`, `unranked` and `shares` are as for those scores.
    """
    return Optima.from_scores(borda_scores(profile, unranked=unranked, shares=shares))


def ballot_copeland(
    profile: Profile, *, unranked: Unranked | None = None, shares: Shares | None = None
) -> Optima[str]:
    """Every ranking by Copeland's rule: a beats b if more of the `profile`'s voters prefer a.

    `unranked` is as for `tally`. A profile that a reader made is refused if pairs that never met
    decide the order. With either kind of `shares` they count as drawn.
    """
    counts = _counts(profile, unranked)
    if shares_of(profile, shares) != shares:
        require_settled("copeland", profile, unranked, counts)
    return Optima.from_scores(dict(zip(profile.labels, counts.copeland_scores(), strict=True)))


def ballot_kemeny(
    profile: Profile, *, unranked: Unranked | None = None, max_labels: int = MAX_COMPONENT
) -> Optima[str]:
    """Every ranking that contradicts the fewest strict preferences in the `profile`.

    `unranked` is as for `tally`, and `max_labels` limits a majority cycle, as in `kemeny`.
    """
    return kemeny(ballot_relation(profile, unranked=unranked), max_labels=max_labels)


def instant_runoff(profile: Profile) -> set[str]:
    """Those who win under some way of breaking ties for last place. No ballot may have a tie.

    Each ballot of the `profile` votes for its first choice that is left, and an alternative with
    the fewest votes leaves.
    """
    ballots = checks.untied_ballots(profile)
    if holds_duels(profile) and len(profile.labels) > 2:
        raise InvalidInputError("a runoff counts first choices, and a duel names no first choice")
    return {profile.labels[a] for a in elections.runoff_winners(len(profile.labels), ballots)}


def schulze(
    profile: Profile,
    *,
    strength: checks.Strength = "winning_votes",
    unranked: Unranked | None = None,
) -> set[str]:
    """Schulze's winners: those whose strongest path to each other is as strong as any path back.

    A link is a duel that is won in the `profile`, whose `strength` is its "winning_votes" or its
    "margin". A path is as strong as its weakest link. `unranked` is as for `tally`.
    """
    links = elections.schulze_links(tally(profile, unranked=unranked), strength)
    return {profile.labels[a] for a in elections.unbeaten(elections.strongest_paths(links))}


def ballot_relation(
    profile: Profile, *, unranked: Unranked | None = None, shares: Shares = "all"
) -> Relation[str]:
    """The share of voters who prefer a to b, for all pairs of alternatives.

    A voter who ties a pair gives half a vote to each side. So does one who says nothing about it,
    which keeps the counts that Kemeny's rule needs; with `shares="compared"` such a voter is not
    counted. `unranked` is as for `tally`. A relation does not know which pairs met, so where they
    met unevenly, take `borda` or `consensus.aggregate` in place of a rule that adds up its shares.
    """
    return _counts(profile, unranked).relation(profile.labels, shares_of(profile, shares))


def ballot_distribution(
    profile: Profile, *, unranked: Unranked | None = None
) -> Distribution[Ranking[str]]:
    """The share of voters who cast each ranking. A tied or incomplete ballot is refused.

    `unranked` is as for `tally`. If it is "last", a ballot that leaves off one is complete.
    """
    reading = unranked_of(profile, unranked)
    return Distribution.from_weights(strict_rankings(profile.labels, profile, reading))


def strict_rankings(
    labels: Sequence[L], profile: Profile, unranked: Unranked
) -> list[tuple[Ranking[L], int]]:
    """Each ballot that was cast as a ranking of these labels, and its voters."""
    rankings, everyone = [], set(range(len(labels)))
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
        rankings.append((Ranking.from_order([labels[a] for a in order]), ballot.voters))
    return rankings


def _counts(profile: Profile, unranked: Unranked | None) -> Counts:
    return count_pairs(profile, unranked_of(profile, unranked))


def holds_duels(profile: Profile) -> bool:
    """Whether a reader made the profile from duels."""
    return profile.read_as is not None and profile.read_as.layout == "duels"


def unranked_of(profile: Profile, given: Unranked | None) -> Unranked:
    """What it means to be left off a ballot: as given, or else as the file declares."""
    require_type(profile, Profile, "the ballots", "parse_ballots and read_ballots make one")
    if given == "last" and holds_duels(profile) and len(profile.labels) > 2:
        raise InvalidInputError(
            "with --unranked last, the loser of a duel would beat all who took no part",
            [Reading(("--unranked", "unknown"), "a duel says nothing about the others")],
        )
    declared = profile.read_as.unranked if profile.read_as else None
    return (declared or "unknown") if given is None else given


def shares_of(profile: Profile, given: Shares | None) -> Shares:
    """Among whom a pair's shares are taken: as given, or else as suits the ballots."""
    if given not in (None, "all", "compared"):
        raise InvalidInputError(f"shares must be 'all' or 'compared', not {given!r}")
    return given or ("compared" if holds_duels(profile) else "all")


def require_settled(
    method: str, profile: Profile, unranked: Unranked | None, counts: Counts
) -> None:
    """Refuse a method that needs the shares to be chosen for this profile."""
    if method not in ("weighted-voting", "spearman", "ric-p", "copeland"):
        return
    pairs = combinations(range(len(profile.labels)), 2)
    even = all(counts.compared[a][b] == counts.voters for a, b in pairs)
    if even or profile.read_as is None or unranked_of(profile, unranked) == "last":
        return
    duels = holds_duels(profile)
    if doubt := _unmet(method, profile.labels, counts, duels) or _uneven(method, counts, duels):
        raise InvalidInputError(
            f"{doubt}, so {method} needs the shares to be chosen; "
            "the methods bradley-terry and kemeny suit uneven schedules",
            _READINGS[method == "spearman" : 2 if duels else 3],
        )


def _unmet(method: str, names: Sequence[str], counts: Counts, duels: bool) -> str | None:
    """Why a pair that never met cannot just count as drawn."""
    unmet = [(a, b) for a, b in permutations(range(len(names)), 2) if not counts.compared[a][b]]
    if not unmet:
        return None

    def scores_of(counts: Counts) -> list[Fraction]:
        return counts.copeland_scores() if method == "copeland" else counts.borda_scores("compared")

    scores = scores_of(counts)
    if len(groups := groups_that_met(counts.compared)) > 1 and len(set(scores)) > 1:
        return never_met(names, groups)
    # If the order is right, then it stands when each such pair goes the way that it predicts.
    wins, compared = list(map(list, counts.wins)), list(map(list, counts.compared))
    for a, b in unmet:
        wins[a][b], compared[a][b] = int(scores[a] > scores[b]), 1
    again = scores_of(Counts(wins, compared, counts.voters))
    order = sorted(range(len(names)), key=lambda a: (scores[a], again[a]))
    if (duels and method != "copeland") or [again[a] for a in order] != sorted(again):
        a, b = unmet[0]
        others = f" (one of {len(unmet) // 2:,} such pairs)" * (len(unmet) > 2)
        return f"{names[a]!r} and {names[b]!r} never met{others}, which would count as a draw"
    return None


def _uneven(method: str, counts: Counts, duels: bool) -> str | None:
    """Why the default shares will not do. Duels have "compared", which spearman cannot take."""
    pairs = zip(chain(*counts.compared), chain(*counts.margins()), strict=True)
    alike = all(compared == counts.voters or margin == 0 for compared, margin in pairs)
    if alike or method == "copeland" or (duels and method != "spearman"):
        return None

    def orders(shares: Shares) -> Optima[int]:
        if method == "ric-p":
            return ric_p(counts.relation(range(len(counts.wins)), shares))
        return Optima.from_scores(dict(enumerate(counts.borda_scores(shares))))

    if _same(orders("all"), orders("compared")):
        return None
    return "some pairs were compared more often than others, and that decides the order"


def _same(first: Optima[int], second: Optima[int]) -> bool:
    try:
        return first.first() == second.first() and first == second
    except LimitError:  # with ties too many to count, nothing shows that they are
        return False


def groups_that_met(compared: Iterable[Sequence[int]]) -> list[list[int]]:
    """The groups of alternatives that comparisons join, the smallest first."""
    met = [[b for b, n in enumerate(row) if n or a == b] for a, row in enumerate(compared)]
    groups: dict[int, list[int]] = {}
    for a, reach in enumerate(reachable(met)):
        groups.setdefault(reach, []).append(a)
    return sorted(groups.values(), key=len)


def never_met(names: Sequence[str], groups: Sequence[Sequence[int]]) -> str:
    """A sentence that names groups which never met."""
    shown = (f"{{{_some(repr(names[a]) for a in group)}}}" for group in groups)
    return f"the groups {_some(shown)} never met"


def _some(texts: Iterable[str]) -> str:
    listed = list(texts)
    return ", ".join(listed[:NAMED]) + f" and {len(listed) - NAMED:,} more" * (len(listed) > NAMED)
