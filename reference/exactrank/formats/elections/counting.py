"""What the readers of ballots share: counts of voters, and the profile that they add up to."""

import re
from collections.abc import Mapping

from exactrank.ballots import Ballot, Profile, Tiers
from exactrank.errors import InvalidInputError, require_within
from exactrank.formats.reading import Source, quoted
from exactrank.numerals import parse_number

MAX_ALTERNATIVES = 100_000
MAX_COUNT_DIGITS = 100


def profile_of(source: Source, labels: tuple[str, ...], tally: Mapping[Tiers, int]) -> Profile:
    """The profile of the ballots that somebody cast."""
    ballots = tuple(Ballot(tiers, voters) for tiers, voters in tally.items() if voters)
    if not (ballots and labels):
        raise source.error("it has no ballots")
    return Profile(labels, ballots)


def whole_number(text: str) -> int:
    """A count in a file of ballots. A spreadsheet's `12.0` is 12; `1.000` could be two numbers."""
    text = text.strip()
    require_within(len(text), MAX_COUNT_DIGITS, "digits in a count")
    if text.isdecimal():
        return int(text)
    if found := re.fullmatch(r"(\d+)[.,]00?|(\d{1,3}(?:[\u00a0\u202f']\d{3})+)", text):
        return int(re.sub(r"\D", "", found[1] or found[2]))
    if re.fullmatch(r"[0-9](\.[0-9]+)?[eE]\+?[0-9]{1,2}", text) and parse_number(text) % 1 == 0:
        return int(parse_number(text))
    raise InvalidInputError(f"{quoted(text)} is not a whole number in plain digits, such as 1200")
