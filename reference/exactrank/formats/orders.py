"""Orders of names: from text such as `a>b=c` or the two chains `a>b; c>d`, and into a profile.

A label that holds one of the signs goes in double quotes: `"<=50K" > ">50K"`.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain

from exactrank.ballots import Ballot, Profile, Tiers
from exactrank.errors import InvalidInputError, require_within
from exactrank.formats.names import composed, in_natural_order, loosely, repeated, usual_names
from exactrank.formats.options import Offer, Result, UnsettledError
from exactrank.formats.reading import ReadAs, Source, quoted
from exactrank.ranking import Ranking, distinct_labels

Chain = tuple[tuple[str, ...], ...]  # tiers, best first; the labels of each are sorted

MAX_ALTERNATIVES = 100_000
KEEP_FIRST = Offer("an alternative that is ranked twice keeps its best place", repeats="first")
_BEFORE = ">≻＞"
SIGNS = f"[{_BEFORE}=;]"
_LABEL_AND_SIGN = re.compile(rf'\s*+(?:"((?:[^"]|"")*+)"\s*+|([^{_BEFORE}=;]*+))({SIGNS}|\Z)')
_BETWEEN_LABELS = re.compile(rf"[^\s{_BEFORE}=<-]\s*+[{_BEFORE}]\s*+[^\s{_BEFORE}=]")
_MORE_THAN_BEFORE = re.compile(rf'[{_BEFORE[1:]}=;"<]|->')


def looks_like_order(text: str) -> bool:
    """Whether `>` stands between two labels, as it does not in the class names `>50` or `a->b`."""
    return _BETWEEN_LABELS.search(text) is not None


def names_in(cells: Iterable[str], signs: str = SIGNS) -> set[str]:
    """The names in the cells if they were ballots, whatever their case and brackets."""
    return {x.strip().strip("[]").casefold() for y in {*cells} for x in re.split(signs, y)} - {""}


def parse_order(text: str) -> Ranking[str]:
    """The ranking written as `a>b>c`, best first. Ties and several chains are refused.

    >>> parse_order("tea > coffee > water").position("coffee")
    2
    """
    if not (order := parse_ballot(text)):
        raise InvalidInputError("the order is empty; write one as a>b>c")
    if tied := next((" with ".join(map(quoted, tier[:2])) for tier in order if tier[1:]), None):
        raise InvalidInputError(f"{quoted(text)} ties {tied}; a ranking has no ties")
    return Ranking.from_order(label for (label,) in order)


def parse_chains(text: str) -> list[Chain]:
    """The chains of `a>b=c; d>e`. No label appears twice in one chain."""
    chains = _chains(text)
    for order in chains:
        distinct_labels([label for tier in order for label in tier])
    return chains


def parse_ballot(text: str) -> Chain:
    """The one chain of a ballot, which may be empty. Its reader decides on labels that repeat."""
    order, *others = _chains(text) if text.strip() else [()]
    if others:
        raise InvalidInputError(f"{quoted(text)} has several chains; write one, as a>b>c")
    return order


def _chains(text: str) -> list[Chain]:
    if not _MORE_THAN_BEFORE.search(text) and all(labels := [*map(str.strip, text.split(">"))]):
        return [tuple(zip(map(composed, labels)))]  # the usual case, and much the faster
    if text.count("->") == text.count(">") > 0 and '"' not in text:  # but A>A->B ranks grades
        advice = "write an order as a>b>c, with a space after a label that ends in '-'"
        raise InvalidInputError(f"{quoted(text)} has arrows; {advice}")
    chains: list[list[list[str]]] = [[[]]]
    for in_quotes, bare, sign in _LABEL_AND_SIGN.findall(text.strip().removesuffix(";")):
        if "<" in bare or not (label := in_quotes.replace('""', '"') or bare.strip()):
            fault = "has '<'" if "<" in bare else "lacks a label beside a sign"
            advice = "write the best first, as a>b>c; a label with >, <, = or ; needs double quotes"
            raise InvalidInputError(f"{quoted(text)} {fault}; {advice}")
        chains[-1][-1].append(composed(label))
        if not sign:
            break
        if sign == ";":
            chains.append([])
        if sign != "=":
            chains[-1].append([])
    return [tuple(tuple(sorted(tier)) for tier in order) for order in chains]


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
