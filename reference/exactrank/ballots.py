"""Ballots: preferences that may have ties and may leave alternatives off."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, TypeAlias

from exactrank.errors import shown

if TYPE_CHECKING:
    from exactrank.formats.reading import ReadAs

Tiers: TypeAlias = tuple[tuple[int, ...], ...]

Unranked: TypeAlias = Literal["unknown", "last"]
"""What leaving an alternative off a ballot means: nothing, or that those on the ballot beat it."""

Shares: TypeAlias = Literal["all", "compared"]
"""Among whom a pair's share of the votes is taken: all voters, or those who compared the pair."""


@dataclass(frozen=True)
class Ballot:
    """One preference and the number of voters who cast it.

    `tiers` holds indices into the profile's labels, best first. Those in one tier are tied, and
    a label in no tier is unranked.
    """

    tiers: Tiers
    voters: int

    def __repr__(self) -> str:
        return f"Ballot(tiers={shown(self.tiers, repr)}, voters={shown(self.voters, repr)})"


@dataclass(frozen=True)
class Profile:
    """The names of the alternatives, the distinct ballots, and how they were read."""

    labels: tuple[str, ...]
    ballots: tuple[Ballot, ...]
    read_as: "ReadAs | None" = field(default=None, compare=False, repr=False)

    @property
    def voters(self) -> int:
        """The number of voters."""
        return sum(int(ballot.voters) for ballot in self.ballots)
