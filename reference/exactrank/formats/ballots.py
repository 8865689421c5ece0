"""Ballots, as readers return them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Ballot:
    """One preference and the number of voters who cast it.

    `tiers` holds indices into the profile's labels, best first. Those in one tier are tied, and
    a label in no tier is unranked.
    """

    tiers: tuple[tuple[int, ...], ...]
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
