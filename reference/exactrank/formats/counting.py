"""What the readers of ballots share: from orders and their voters to a profile."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from itertools import chain

from exactrank.ballots import Ballot, Profile, Tiers
from exactrank.errors import require_within
from exactrank.formats.names import Names, in_natural_order, loosely, repeated, usual_names
from exactrank.formats.offers import Offer, UnsettledError, offer
from exactrank.formats.orders import Chain
from exactrank.formats.reading import ReadAs, Source, quoted

MAX_ALTERNATIVES = 100_000

KEEP_FIRST = offer("an alternative that is ranked twice keeps its best place", repeats="first")


def profile_of(
    source: Source, labels: tuple[str, ...], tally: Mapping[Tiers, int], read_as: ReadAs
) -> Profile:
    """The profile of the ballots that somebody cast."""
    ballots = tuple(Ballot(tiers, voters) for tiers, voters in tally.items() if voters)
    if not (ballots and labels):
        raise source.error("it has no ballots")
    return Profile(labels, ballots, replace(read_as, warnings=tuple(source.warnings)))


def named_profile(
    source: Source, tally: Mapping[Chain, int], read_as: ReadAs, labels: tuple[str, ...] = ()
) -> Profile:
    """The same from orders of names. Without `labels`, the alternatives are sorted by name."""
    labels = labels or in_natural_order(alternatives(source, tally))
    index = {label: i for i, label in enumerate(labels)}
    tiers = set(chain.from_iterable(tally))
    coded = {tier: tuple(sorted(index[label] for label in tier)) for tier in tiers}
    numbered = {tuple(map(coded.__getitem__, order)): n for order, n in tally.items()}
    return profile_of(source, labels, numbered, read_as)


def alternatives(source: Source, orders: Collection[Chain]) -> set[str]:
    """The names in the orders."""
    named = set(chain.from_iterable(set(chain.from_iterable(orders))))
    require_within(len(named), MAX_ALTERNATIVES, f"{source.where()}: alternatives")
    return named


def with_usual_names(
    source: Source, tally: Mapping[Chain, int], names: Names | None
) -> Mapping[Chain, int]:
    """The tally with each name in its commonest form, so that `ada` and `Ada` are one."""
    named = alternatives(source, tally)
    if len(set(map(loosely, named))) == len(named):
        return tally
    ballots = [list(chain.from_iterable(order)) for order in tally]
    uses: Counter[str] = Counter()
    for ballot, voters in zip(ballots, tally.values(), strict=True):
        uses.update(dict.fromkeys(ballot, voters))
    usual = usual_names(source, uses, names, ballots)
    merged: Counter[Chain] = Counter()
    for order, voters in tally.items():
        renamed = tuple(tuple(sorted(usual.get(x, x) for x in tier)) for tier in order)
        with source.at():
            merged[once_each(renamed, keep_first=False, offers=())] += voters
    return merged


def once_each(
    order: Chain,
    *,
    keep_first: bool,
    offers: Iterable[Offer] = (KEEP_FIRST,),
    show: Callable[[str], str] = quoted,
) -> Chain:
    """The order, in which an alternative that comes again is refused or keeps its best place."""
    if (twice := repeated(list(chain.from_iterable(order)))) is None:
        return order
    if not keep_first:
        raise UnsettledError(f"alternative {show(twice[:60])} appears twice", offers)
    seen: set[str] = set()
    tiers = []
    for tier in order:
        tiers.append(tuple(sorted(set(tier) - seen)))
        seen.update(tier)
    return tuple(filter(None, tiers))
