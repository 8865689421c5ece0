"""What the readers of ballots share: from orders and their voters to a profile."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain

from exactrank.ballots import Ballot, Profile, Tiers
from exactrank.errors import InvalidInputError, require_within
from exactrank.formats.names import in_natural_order, loosely, repeated, usual_names
from exactrank.formats.options import Offer, Result, UnsettledError
from exactrank.formats.orders import Chain
from exactrank.formats.reading import ReadAs, Source, quoted

MAX_ALTERNATIVES = 100_000

KEEP_FIRST = Offer("an alternative that is ranked twice keeps its best place", repeats="first")


def named_profile(
    source: Source, tally: Mapping[Chain, int], read_as: ReadAs, labels: tuple[str, ...] = ()
) -> Profile:
    """The profile of these orders. Without `labels`, names are sorted and `ada` may be `Ada`."""
    tiers, uses, usual = set(chain.from_iterable(tally)), Counter[str](), {}
    named = set(chain.from_iterable(tiers))
    require_within(len(labels or named), MAX_ALTERNATIVES, f"{source.path}: alternatives")
    if twice := repeated(labels):
        raise source.error(f"two alternatives are called {quoted(twice)}")
    if not labels and len(set(map(loosely, named))) < len(named):
        ballots = [list(chain.from_iterable(order)) for order in tally]
        for ballot, voters in zip(ballots, tally.values(), strict=True):
            uses.update(dict.fromkeys(ballot, voters))
        with source.at():
            usual = usual_names(uses, source.options.names, ballots)
        if twice := max(repeated([usual.get(x, x) for x in ballot]) or "" for ballot in ballots):
            raise source.error(f"alternative {quoted(twice)} appears twice")
    index = {label: i for i, label in enumerate(labels or in_natural_order(named - usual.keys()))}
    if unknown := named - usual.keys() - index.keys():
        raise source.error(f"{quoted(min(unknown))} is not one of the labels")
    coded = {tier: tuple(sorted(index[usual.get(x, x)] for x in tier)) for tier in tiers}
    numbered: Counter[Tiers] = Counter()
    for order, voters in tally.items():
        numbered[tuple(map(coded.__getitem__, order))] += voters
    if not (index and numbered.total()):
        raise source.error("it has no ballots")
    return Profile(tuple(index), tuple(Ballot(*x) for x in numbered.items() if x[1]), read_as)


def by_number(numbers: list[str], known: Mapping[str, Result]) -> list[Result]:
    """The alternatives that a ballot gives by their numbers."""
    if unknown := [number for number in map(str.strip, numbers) if number not in known]:
        raise InvalidInputError(f"{quoted(unknown[0])} is not one of the alternatives")
    return [known[number.strip()] for number in numbers]


def once_each(source: Source, order: Chain, offers: Iterable[Offer] = (KEEP_FIRST,)) -> Chain:
    """The order, in which an alternative that comes again is refused or keeps its best place."""
    if (twice := repeated(list(chain.from_iterable(order)))) is None:
        return order
    if source.options.repeats != "first":
        raise UnsettledError(f"alternative {quoted(twice)} appears twice", offers)
    best = {name: tier for tier in reversed(order) for name in tier}
    tiers = (tuple(sorted({x for x in tier if best[x] == tier})) for tier in dict.fromkeys(order))
    return tuple(filter(None, tiers))
