"""Ballots: preferences that may have ties and may leave alternatives off."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Tiers: TypeAlias = tuple[tuple[int, ...], ...]

Unranked: TypeAlias = Literal["unknown", "last"]
"""What leaving an alternative off a ballot means: nothing, or that those on the ballot beat it."""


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
        return sum(int(ballot.voters) for ballot in self.ballots)
