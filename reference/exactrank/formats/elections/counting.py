"""What the readers of ballots share: counts of voters, and the profile that they add up to."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain

from exactrank.ballots import Ballot, Profile, Tiers
from exactrank.errors import InvalidInputError, require_within
from exactrank.formats.decimals import DecimalMark
from exactrank.formats.names import in_natural_order, repeated, warn_of_near_duplicates
from exactrank.formats.orders import Chain
from exactrank.formats.read_as import ReadAs
from exactrank.formats.reading import Source, quoted
from exactrank.numerals import parse_number

MAX_ALTERNATIVES = 100_000
MAX_COUNT_DIGITS = 100

_GROUPED = re.compile(r"[1-9]\d{0,2}([,. \u00a0\u202f'’])\d{3}(?:\1\d{3})*+")
_SIGN_OF = {"point": ".", "comma": ",", None: None}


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
    labels = labels or alternatives(source, tally)
    warn_of_near_duplicates(source, labels, "alternatives")
    index = {label: i for i, label in enumerate(labels)}
    tiers = set(chain.from_iterable(tally))
    coded = {tier: tuple(sorted(index[label] for label in tier)) for tier in tiers}
    numbered = {tuple(map(coded.__getitem__, order)): n for order, n in tally.items()}
    return profile_of(source, labels, numbered, read_as)


def alternatives(source: Source, orders: Collection[Chain]) -> tuple[str, ...]:
    """The names in the orders, sorted."""
    named = set(chain.from_iterable(set(chain.from_iterable(orders))))
    require_within(len(named), MAX_ALTERNATIVES, f"{source.where()}: alternatives")
    return in_natural_order(named)


def once_each(
    order: Chain,
    *,
    keep_first: bool,
    advice: str = "; --repeats first keeps its best place",
    spell: Callable[[str], str] = quoted,
) -> Chain:
    """The order, in which an alternative that comes again is refused or keeps its best place."""
    if (twice := repeated(list(chain.from_iterable(order)))) is None:
        return order
    if not keep_first:
        name = spell(twice[:60])
        raise InvalidInputError(f"alternative {name} appears twice{advice.format(name=name)}")
    seen: set[str] = set()
    tiers = []
    for tier in order:
        tiers.append(tuple(sorted(set(tier) - seen)))
        seen.update(tier)
    return tuple(filter(None, tiers))


def whole_number(text: str, decimal: DecimalMark | None = None) -> int:
    """A count. `12.0` is 12, and `1,200` or `1.200` is 1200, since a count is whole.

    Only `1.000` is whole in two ways, and needs `decimal`.
    """
    text = text.strip()
    require_within(len(text), MAX_COUNT_DIGITS, "digits in a count")
    if text.isdecimal():
        return int(text)
    if (found := _GROUPED.fullmatch(text)) and found[1] != _SIGN_OF[decimal]:
        if decimal is None and re.fullmatch(r"\d+\.000", text):
            raise InvalidInputError(f"the count {quoted(text)} has two readings; use plain digits")
        return int(text.replace(found[1], ""))
    if found := re.fullmatch(r"(\d+)[.,]0+", text):
        return int(found[1])
    if re.fullmatch(r"[0-9](\.[0-9]+)?[eE]\+?[0-9]{1,2}", text) and parse_number(text) % 1 == 0:
        return int(parse_number(text))
    raise InvalidInputError(f"{quoted(text)} is not a whole number in plain digits, such as 1200")


def count_reader(
    source: Source, counts: Collection[str], decimal: DecimalMark | None, delimiter: str
) -> Callable[[str], int]:
    """`whole_number` for the cells of one column, which together may show the decimal mark."""
    grouped = sorted(text for text in counts if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text))
    if decimal is None and grouped:
        sign = grouped[0][-4]
        either = "give --decimal point or --decimal comma"
        if all(text.endswith(f"{sign}000") for text in counts) and (
            sign == "." or delimiter == ";"
        ):
            raise source.error(f"the count {quoted(grouped[0])} has two readings; {either}")
        if sign == "." and delimiter != ";":
            source.warn(
                f"the count {quoted(grouped[0])} is read as {grouped[0].replace('.', '')}; weights "
                "must be scaled to whole numbers, and --decimal comma confirms this reading"
            )
        decimal = "comma" if sign == "." else "point"
    return partial(whole_number, decimal=decimal)
