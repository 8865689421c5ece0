"""The finite families that checks run through. Labels are 0, ..., m - 1."""

import math
import random
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import chain, combinations, combinations_with_replacement, permutations, product
from typing import TypeAlias

from exactrank import Distribution, Ranking, Relation, all_rankings
from exactrank.errors import InvalidInputError, require_within, shown
from exactrank.relation import relation_of
from exactrank.scalar import scale_to_integers, whole

TINY = Fraction(1, 10**60 + 7)  # lost by floats, by decimals and by any rounding

MAX_PROFILES = 1_000_000
MAX_VOTERS = 100
USUAL_PROFILES = 25_000

Tiers: TypeAlias = tuple[tuple[int, ...], ...]
Tournament: TypeAlias = frozenset[tuple[int, int]]  # the pairs (winner, loser)


@cache
def rankings(m: int) -> tuple[Ranking[int], ...]:
    """S_m in lexicographic order, so that 0>1>...>m-1 is first."""
    return tuple(all_rankings(range(m)))


def from_digits(positions: str, m: int = 0) -> Ranking[int]:
    """A position vector as HF write it, such as 2413, with further labels last up to m."""
    return Ranking.from_positions([*map(int, positions), *range(len(positions) + 1, m + 1)])


def weak_orders(labels: Sequence[int]) -> Iterator[Tiers]:
    """Every order with ties, as its tiers of tied labels, best first."""
    if not labels:
        yield ()
    for size in range(1, len(labels) + 1):
        for top in combinations(labels, size):
            for rest in weak_orders([label for label in labels if label not in top]):
                yield (top, *rest)


def tie_patterns(m: int) -> Iterator[Tiers]:
    """One weak order for each sequence of sizes of tiers, with the labels shuffled."""
    rng = random.Random(m)
    for count in range(m):
        for cuts in combinations(range(1, m), count):
            labels = rng.sample(range(m), m)
            yield tuple(tuple(labels[i:j]) for i, j in zip((0, *cuts), (*cuts, m), strict=True))


def levels(tiers: Tiers) -> dict[int, int]:
    """Scores with these ties: 1 for the last tier, 2 for the one before it, and so on."""
    return dict(sorted((a, len(tiers) - i) for i, tier in enumerate(tiers) for a in tier))


def tie_breaks(tiers: Tiers) -> list[Ranking[int]]:
    """Every ranking that keeps the tiers in order."""
    return [Ranking.from_order(chain(*parts)) for parts in product(*map(permutations, tiers))]


def subsets(m: int) -> Iterator[tuple[int, ...]]:
    """Every set of two or more labels, smallest first."""
    return chain.from_iterable(combinations(range(m), size) for size in range(2, m + 1))


def tournaments(m: int) -> Iterator[Tournament]:
    """Every way to decide all the duels."""
    return map(frozenset, product(*(((a, b), (b, a)) for a, b in combinations(range(m), 2))))


def tournaments_up_to_renaming(m: int) -> Iterator[Tournament]:
    """At least one from each isomorphism class: add a label in every way to each smaller class."""
    if m == 1:
        yield frozenset()
        return
    new = m - 1
    for smaller in sorted({_canonical(t, new) for t in tournaments_up_to_renaming(new)}):
        for duels in product(*(((a, new), (new, a)) for a in range(new))):
            yield frozenset((*smaller, *duels))


def _canonical(tournament: Tournament, m: int) -> tuple[tuple[int, int], ...]:
    """The least of the renamed copies that number the labels by their wins."""
    wins = [sum(winner == a for winner, _ in tournament) for a in range(m)]
    tiers = tuple(tuple(a for a in range(m) if wins[a] == w) for w in sorted(set(wins)))
    return min(
        tuple(sorted((names.position(a) - 1, names.position(b) - 1) for a, b in tournament))
        for names in tie_breaks(tiers)
    )


def certain(tournament: Tournament, m: int) -> Relation[int]:
    """The relation of zeros and ones."""
    return relation_of(range(m), lambda a, b: Fraction((a, b) in tournament))


def profiles(m: int, max_voters: int) -> Iterator[tuple[int, ...]]:
    """Every list of voters, the fewest first. A voter is an index in `rankings(m)`."""
    for count in range(1, max_voters + 1):
        yield from combinations_with_replacement(range(math.factorial(m)), count)


def count_profiles(m: int, max_voters: int) -> int:
    return math.comb(math.factorial(m) + max_voters, max_voters) - 1


def most_voters(m: int, asked: int | None, usual: int) -> int:
    """The voters asked for, if not too many. By default, as many up to `usual` as is quick."""
    if asked is None:
        quick = (n for n in range(1, usual + 1) if count_profiles(m, n) <= USUAL_PROFILES)
        return max(quick, default=1)
    if (asked := whole(asked, "max_voters")) < 1:
        raise InvalidInputError(f"max_voters is {shown(asked)}, and there must be a voter")
    require_within(asked, MAX_VOTERS, "voters in a search")
    require_within(count_profiles(m, asked), MAX_PROFILES, f"profiles of up to {asked} voters")
    return asked


def ballots(p: Distribution[Ranking[int]]) -> dict[Ranking[int], int]:
    """The fewest voters whose shares are the distribution."""
    return dict(zip(p.outcomes, scale_to_integers([x for _, x in p.items()]), strict=True))


def describe(p: Distribution[Ranking[int]]) -> str:
    """Such as: the voters 2 × 0>1>2, 1 × 2>1>0."""
    return "the voters " + ", ".join(f"{count} × {tau}" for tau, count in ballots(p).items())


def sampled_distributions(m: int) -> Iterator[Distribution[Ranking[int]]]:
    """Seeded distributions on two to five rankings. Small weights make ties and cycles common."""
    rng = random.Random(m)
    for _ in range(40 if m <= 5 else 10):
        support = rng.choices(rankings(m), k=rng.randint(2, 5))
        yield Distribution.from_weights((tau, rng.randint(1, 3)) for tau in support)


def sampled_relations(m: int) -> Iterator[Relation[int]]:
    """Seeded relations with entries in tenths, 0 and 1 included."""
    rng = random.Random(m)
    for _ in range(12):
        pairs = combinations(range(m), 2)
        yield Relation.from_pairs({pair: Fraction(rng.randint(0, 10), 10) for pair in pairs})
