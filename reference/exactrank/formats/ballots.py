"""Ballots, as readers return them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from exactrank.errors import require_within
from exactrank.formats.numbers import parse_number
from exactrank.formats.reading import Source, quoted

MAX_ALTERNATIVES = 100_000
MAX_COUNT_DIGITS = 100

Tiers: TypeAlias = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Ballot:
    """One preference and the number of voters who cast it.

    `tiers` holds indices into the profile's labels, best first. Those in one tier are tied, and
    a label in no tier is unranked.
    """

    tiers: Tiers
    voters: int


@dataclass(frozen=True)
class Profile:
    """The names of the alternatives, and the distinct ballots."""

    labels: tuple[str, ...]
    ballots: tuple[Ballot, ...]

    @property
    def voters(self) -> int:
        """The number of voters."""
        return sum(ballot.voters for ballot in self.ballots)


def profile_of(source: Source, labels: tuple[str, ...], tally: Mapping[Tiers, int]) -> Profile:
    """The profile of the ballots that somebody cast."""
    ballots = tuple(Ballot(tiers, voters) for tiers, voters in tally.items() if voters)
    if not (ballots and labels):
        raise source.error("it has no ballots")
    return Profile(labels, ballots)


def whole_number(text: str, source: Source, line: int) -> int:
    """A count in a file of ballots. A spreadsheet's `12.0` is 12; `1.000` could be two numbers."""
    text = text.strip()
    if len(text) > MAX_COUNT_DIGITS:
        require_within(len(text), MAX_COUNT_DIGITS, f"{source.where(line)}: digits in a count")
    if text.isdecimal():
        return int(text)
    if found := re.fullmatch(r"(\d+)[.,]00?|(\d{1,3}(?:[\u00a0\u202f']\d{3})+)", text):
        return int(re.sub(r"\D", "", found[1] or found[2]))
    if (
        re.fullmatch(r"[0-9](\.[0-9]+)?[eE]\+?[0-9]{1,2}", text)
        and (exact := parse_number(text)) % 1 == 0
    ):
        return int(exact)
    raise source.error(f"{quoted(text)} is not a whole number in plain digits, such as 1200", line)
