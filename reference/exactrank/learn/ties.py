"""When floating-point scores tie, how a tie is broken, and where a tied label stands on average."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from exactrank.data import Floats, Indices, Rows
from exactrank.learn.arrays import Mask

TOLERANCE = 1e-9
"""Probabilities tie within this share of the larger one; votes within this difference."""

TieRule: TypeAlias = Literal["coin", "frequency"]
TIE_RULES: tuple[TieRule, ...] = ("coin", "frequency")


def labels_ahead(scores: Floats, *, relative: bool) -> Indices:
    """For each row and label, how many labels have a clearly higher score.

    Neighbours in sorted order tie if they are within the tolerance, and tied labels share a count.
    """
    order = np.argsort(-scores, axis=1)
    falling = np.take_along_axis(scores, order, axis=1)
    starts = np.ones(scores.shape, dtype=np.bool_)
    starts[:, 1:] = -np.diff(falling) > TOLERANCE * (falling[:, :-1] if relative else 1)
    counts = np.maximum.accumulate(starts * np.arange(scores.shape[1]), axis=1)
    ahead = np.empty_like(order)
    np.put_along_axis(ahead, order, counts, axis=1)
    return ahead


def ahead_by_probability(probabilities: Floats) -> Indices:
    """`labels_ahead` for probabilities, which may be tiny."""
    return labels_ahead(probabilities, relative=True)


def likeliest(probabilities: Floats, among: Mask) -> Mask:
    """In each row, those labels of `among` that tie for its highest probability."""
    tied: Mask = among & (ahead_by_probability(np.where(among, probabilities, 0)) == 0)
    return tied


@dataclass(frozen=True)
class TieBreaker:
    """Seeded coins for each row, or class frequencies for each row if there are any.

    A row's coins depend on its key alone, so not on the batch or the worker that it is in.
    """

    keys: NDArray[np.uint64]
    frequencies: Floats | None = None
    recorded: NDArray[np.object_] | None = None
    """If ties are to be shown: for each row, a list that receives each set of tied labels."""
    declared: tuple[int, ...] | None = None
    """Where each label was declared, if they have been sorted since."""

    @staticmethod
    def for_rows(seed: int, rows: Indices) -> "TieBreaker":
        """Coins for the numbered rows of a data set."""
        return TieBreaker(_keys(seed, (b"%d" % row for row in rows)))

    @staticmethod
    def for_queries(seed: int, values: Floats) -> "TieBreaker":
        """Coins for encoded queries: the same query always gets the same ones."""
        canonical = np.where(np.isnan(values), np.inf, values + 0.0).astype("<f8")
        return TieBreaker(_keys(seed, (row.tobytes() for row in canonical)))

    def with_rule(self, rule: TieRule, frequencies: Floats) -> "TieBreaker":
        """This one for "coin"; for "frequency", one that prefers the more frequent class."""
        by_row = np.broadcast_to(frequencies, (len(self.keys), frequencies.shape[-1]))
        return replace(self, frequencies=by_row if rule == "frequency" else None)

    def recording(self) -> "TieBreaker":
        """The same, with an empty list of ties for each row."""
        return replace(self, recorded=np.fromiter(([] for _ in self.keys), object, len(self.keys)))

    def record(self, row: int | np.intp, tied: Iterable[int]) -> None:
        """Record that labels tie for a place, unless it is one label or what is left of a tie."""
        group = set(tied)
        if (
            self.recorded is not None
            and len(group) > 1
            and not any(map(group.issubset, self.recorded[row]))
        ):
            self.recorded[row].append(group)

    def __getitem__(self, rows: Rows) -> "TieBreaker":
        frequencies = None if self.frequencies is None else self.frequencies[rows]
        recorded = None if self.recorded is None else self.recorded[rows]
        return TieBreaker(self.keys[rows], frequencies, recorded, self.declared)

    def precedence(self, m: int, turn: int = 0) -> Floats:
        """A number for each row and label; the least wins a tie. Each turn has fresh coins."""
        places = np.array(self.declared or range(m), dtype=np.intp)
        if self.frequencies is not None:
            return ahead_by_probability(self.frequencies) + places / m
        steps = (turn * m + places).astype(np.uint64)
        return _uniform(np.add.outer(self.keys, steps))

    def pick(self, tied: Mask, turn: int = 0) -> Indices:
        """One of each row's tied labels."""
        for row in () if self.recorded is None else np.flatnonzero(tied.sum(axis=1) > 1):
            self.record(row, np.flatnonzero(tied[row]).tolist())
        winners: Indices = np.where(tied, self.precedence(tied.shape[1], turn), np.inf).argmin(1)
        return winners

    def sort(self, ahead: Indices) -> Indices:
        """For each row, the labels in order, given how many are `ahead` of each."""
        if self.recorded is not None:
            for row in np.flatnonzero((np.sort(ahead) != np.arange(ahead.shape[1])).any(axis=1)):
                for count in np.flatnonzero(np.bincount(ahead[row]) > 1):
                    self.record(row, np.flatnonzero(ahead[row] == count).tolist())
        return np.lexsort((self.precedence(ahead.shape[1]), ahead), axis=1)


def _keys(seed: int, rows: Iterable[bytes]) -> NDArray[np.uint64]:
    digests = (hashlib.blake2b(b"%d:%b" % (seed, row), digest_size=8).digest() for row in rows)
    return np.frombuffer(b"".join(digests), dtype="<u8")


def _uniform(counters: NDArray[np.uint64]) -> Floats:
    """The SplitMix64 generator at these steps, as numbers in [0, 1)."""
    z = counters * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> 27)) * np.uint64(0x94D049BB133111EB)
    return ((z ^ (z >> 31)) >> 11).astype(np.float64) / 2**53


class Search(NamedTuple):
    """For each row, over the coin flips that break its ties: where its target is found."""

    positions: Floats
    """The distribution of the target's position."""
    costs: Floats
    """The mean cost of the labels up to and including the target."""
    sampled: Mask
    """Whether some coins were drawn, and not averaged over."""


def sorted_search(
    ahead: Indices, targets: Indices, ties: TieBreaker, costs: Floats | None = None
) -> Search:
    """How the search for each row's target goes, given how many labels are `ahead` of each label.

    Coins spread the target evenly over the places of its tie, whose mean is the mid-rank. Each
    other label of the tie then comes before it half of the time.
    """
    rows, places = np.arange(len(ahead)), np.arange(ahead.shape[1])
    first = ahead[rows, targets][:, None]
    earlier, tied = ahead < first, ahead == first
    if ties.frequencies is not None:
        precedence = ties.precedence(len(places))
        earlier |= tied & (precedence < precedence[rows, targets][:, None])
        first, tied = earlier.sum(axis=1, keepdims=True), places == targets[:, None]
    size, costs = tied.sum(axis=1, keepdims=True), np.ones(len(places)) if costs is None else costs
    positions = ((first <= places) & (places < first + size)) / size
    paid = earlier @ costs + (tied @ costs + costs[targets]) / 2
    return Search(positions, paid, np.zeros(len(rows), dtype=np.bool_))
