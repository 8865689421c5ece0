"""Counting the pairs of many ballots in numpy, in whole numbers that cannot overflow."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import iconcat
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from exactrank.ballots import Tiers
from exactrank.ranking import L

Whole: TypeAlias = NDArray[Any]
"""Whole numbers: numpy's, or Python's where the total is past int64."""

# Comparing a pair on all ballots at once is about this much quicker than on each in turn.
DENSE_ADVANTAGE = 100
CELLS_A_BLOCK = 1 << 20
ABSENT = 2**15 - 1


class BallotArrays:
    """Ballots as arrays, which can be counted again and again with other numbers of voters.

    `named` holds the indices of the alternatives, ballot after ballot and best first, `lengths`
    how many each ballot names, and `places` numbers that grow from tier to tier within a ballot.
    A `ValueError` means that an index is out of range, or is twice on a ballot.
    """

    def __init__(self, m: int, named: Whole, lengths: Whole, places: Whole) -> None:
        if named.max(initial=0) >= m:
            raise ValueError("an index is out of range")
        self.m, n = m, len(lengths)
        self._dense: Whole | None = None
        self._by_length: list[tuple[Whole, Whole, Whole]] = []
        if n * m * m <= DENSE_ADVANTAGE * int(lengths @ lengths):
            self._dense = np.full((m, n + -n % 64), ABSENT, np.int16)
            self._dense[named, np.repeat(np.arange(n, dtype=np.int32), lengths)] = places
            repeats = int(np.count_nonzero(self._dense != ABSENT)) < len(named)
        else:
            starts = np.cumsum(lengths) - lengths
            for length in np.unique(lengths):
                ballots = np.flatnonzero(lengths == length)
                cells = starts[ballots, None] + np.arange(length)
                self._by_length.append((ballots, named[cells].astype(np.intp), places[cells]))
            repeats = any(not np.diff(np.sort(rows)).all() for _, rows, _ in self._by_length)
        if repeats:
            raise ValueError("an index is twice on a ballot")

    @staticmethod
    def from_tiers(m: int, ballots: Sequence[Tiers]) -> "BallotArrays":
        """From each ballot's tiers. An index that is no `int` is a `TypeError`."""
        tiers: list[tuple[int, ...]] = reduce(iconcat, ballots, [])
        named = _indices(reduce(iconcat, tiers, []), m)
        lengths = np.fromiter(map(len, ballots), np.intp, len(ballots))
        places = _counting_up(lengths)
        if len(named) != len(tiers) or not all(tiers):
            sizes = _indices(map(len, tiers), m + 1)
            before = np.concatenate([[0], np.cumsum(sizes, dtype=np.intp)])
            lengths = np.diff(before[np.cumsum(lengths)], prepend=0)
            places = np.repeat(places, sizes)
        return BallotArrays(m, named, lengths, places)

    @staticmethod
    def from_orders(labels: Sequence[L], orders: Sequence[Sequence[L]]) -> "BallotArrays":
        """From orders of all the labels."""
        m, index = len(labels), {label: i for i, label in enumerate(labels)}
        named = _indices(map(index.__getitem__, reduce(iconcat, orders, [])), m)
        lengths = np.full(len(orders), m)
        return BallotArrays(m, named, lengths, _counting_up(lengths))

    def count(self, voters: Sequence[int]) -> tuple[list[list[int]], list[list[int]]]:
        """For each pair, the voters who put a above b, and the voters who name both."""
        weights = np.array(voters, np.int64 if sum(voters) < 2**63 else object)
        wins, together = (np.zeros((self.m, self.m), weights.dtype) for _ in range(2))
        if self._dense is not None:
            _count_dense(self._dense, weights, wins, together)
        for ballots, named, places in self._by_length:
            for rows in _blocks(len(ballots), named.shape[1] ** 2):
                cells = named[rows, :, None] * self.m + named[rows, None, :]
                each = np.broadcast_to(weights[ballots[rows], None, None], cells.shape).ravel()
                above = (places[rows, :, None] < places[rows, None, :]).ravel()
                np.add.at(together.ravel(), cells.ravel(), each)
                np.add.at(wins.ravel(), cells.ravel(), each * above)
        return wins.tolist(), together.tolist()


def _count_dense(places: Whole, weights: Whole, wins: Whole, together: Whole) -> None:
    """A set of ballots is a row of bits, and its voters are counted one binary digit at a time."""
    padded = np.concatenate([weights, np.zeros(places.shape[1] - len(weights), weights.dtype)])
    digits = [_bits(padded >> k & 1 != 0) for k in range(int(weights.max()).bit_length())]
    names = _bits(places != ABSENT)
    for a in range(len(places)):
        for total, ballots in (
            (wins, _bits(places[a] < places) & names),
            (together, names[a] & names),
        ):
            for k, digit in enumerate(digits):
                ones = np.bitwise_count(ballots & digit).sum(axis=1, dtype=np.int64)
                total[a] += ones.astype(total.dtype) << k


def _bits(flags: NDArray[np.bool_]) -> Whole:
    return np.packbits(flags, axis=-1).view(np.uint64)


def _indices(values: Iterable[int], bound: int) -> Whole:
    """Unlike numpy, `bytes` and `array` refuse a float, and a number that does not fit."""
    if bound <= 256:
        return np.frombuffer(bytes(values), np.uint8)
    return np.frombuffer(array("H", values), np.uint16)


def _counting_up(lengths: Whole) -> Whole:
    """0, 1, 2, ... up to each length in turn."""
    if (longest := lengths.max()) >= ABSENT:
        raise ValueError("a ballot has too many tiers")
    if longest == lengths.min():
        return np.tile(np.arange(longest, dtype=np.int16), len(lengths))
    starts = np.repeat(np.cumsum(lengths) - lengths, lengths)
    return np.array(np.arange(len(starts)) - starts, np.int16)


def _blocks(rows: int, cells_a_row: int) -> Iterator[slice]:
    step = max(1, CELLS_A_BLOCK // max(1, cells_a_row))
    return (slice(start, start + step) for start in range(0, rows, step))
