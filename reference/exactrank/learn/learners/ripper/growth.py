"""How Ripper grows a rule: by the condition of greatest information gain, again and again.

Ties go to the earlier attribute, to `<=` before `>=`, and to the threshold that is tight on the
covered rows. Counts have the positive rows first on their first axis, and then the negative ones.
"""

from collections.abc import Callable, Iterator
from math import isqrt
from typing import Any, TypeAlias

import numpy as np

from exactrank.data import Floats, Indices
from exactrank.learn.inputs import Mask
from exactrank.learn.learners.bins import running_totals
from exactrank.learn.learners.ripper.rules import Condition, RowSet, Rule, Table

LEAST_POSITIVES = 2
"""A condition must leave this weight of positive rows."""
MANY_VALUES = 3000
"""With more numbers than this in the positive rows, they are searched in blocks."""

_SIGNS = "=", "<=", ">="

_Gain: TypeAlias = Callable[[Floats, Floats], Floats]
"""The gains of conditions, from the positive and the negative weight that each leaves."""
_Best: TypeAlias = tuple[float, float, int, int] | None
"""A condition's gain, the positive weight that it leaves, its bin, and its place in `_SIGNS`."""


class Grower:
    """Grows rules for the rows `positive`."""

    def __init__(self, table: Table, positive: RowSet) -> None:
        self._table, self._is_positive = table, np.zeros(len(table.classes), dtype=np.bool_)
        self._is_positive[listed := table.unpack(positive)] = True
        self._logs = np.log2(np.arange(len(table.classes) + 1) + 1.0)
        kept = np.isnan(table.bin_values)
        kept[table.codes.take(listed, axis=0)] = True
        many = np.count_nonzero(kept[table.nominal_bins :]) > MANY_VALUES
        self._search = _Blocks(table, self._is_positive) if many else _Values(table, listed, kept)

    def grow(self, rule: Rule, rows: Indices) -> Iterator[Condition]:
        """The conditions of `rule`, then those of greatest gain on `rows` while there is a gain."""
        yield from rule
        for condition in rule:
            rows = self._satisfying(rows, condition)
        while 0 < (positives := int(np.count_nonzero(self._is_positive.take(rows)))) < len(rows):
            if (added := self._best_condition(rows, positives)) is None:
                break
            if len(left := self._satisfying(rows, added)) == len(rows):
                break  # its gain came from rounding the weights
            yield added
            rows = left

    def _satisfying(self, rows: Indices, condition: Condition) -> Indices:
        holds = condition.holds(self._table.columns[condition.column].take(rows))
        return rows.take(holds.nonzero()[0])

    def _best_condition(self, rows: Indices, positives: int) -> Condition | None:
        table = self._table
        weights = table.weights.take(rows) if table.weighted else None
        if weights is None:
            before = self._logs.item(positives) - self._logs.item(len(rows))
        else:
            positive = weights[self._is_positive.take(rows)].sum()
            before = np.log2((positive + 1) / (weights.sum() + 1))

        def log(counts: Floats) -> Floats:
            return np.log2(counts + 1) if counts.dtype.kind == "f" else self._logs.take(counts)

        repeated = None if weights is None else weights.repeat(len(table.columns))
        best = self._search.best(rows, repeated, lambda p, n: (log(p) - log(p + n) - before) * p)
        if best is None:
            return None
        gain, left, at, sign = best
        if gain <= 1e-9 * left or left < LEAST_POSITIVES - 1e-6:
            return None
        return Condition(table.bin_columns.item(at), _SIGNS[sign], table.bin_values.item(at))


class _Values:
    """Scores every value of the positive rows `listed`, since no other is in a best condition.

    Each run of bins between those that are `kept` becomes one bin. Every condition is then a range
    of bins, above `after` and up to `until`, and one running total scores them all.
    """

    def __init__(self, table: Table, listed: Indices, kept: Mask) -> None:
        missing = np.isnan(table.bin_values)
        merged = (kept | np.roll(kept, 1)).cumsum()
        self._size = size = int(merged.max(initial=0)) + 1
        self._cells = merged.astype(np.min_scalar_type(2 * size)).take(table.codes)
        self._cells[listed] += size
        values = (kept & ~missing).nonzero()[0]
        equal, ordered = np.split(values, [values.searchsorted(table.nominal_bins)])
        ends = np.concatenate([[0], merged[missing]])
        attribute = missing.cumsum()[ordered]
        bins = np.concatenate([equal, ordered, ordered[::-1]])
        signs = np.repeat(np.arange(3), [len(equal), len(ordered), len(ordered)])
        after = np.concatenate([merged[equal] - 1, ends[attribute], merged[ordered[::-1]] - 1])
        until = np.concatenate([merged[equal], merged[ordered], ends[attribute[::-1] + 1] - 1])
        order = table.bin_columns[bins].argsort(kind="stable")
        self._bins, self._signs = bins[order], signs[order]
        self._after, self._until = (np.add.outer([size, 0], end[order]) for end in (after, until))

    def best(self, rows: Indices, weights: Floats | None, gain: _Gain) -> _Best:
        if len(self._bins) == 0:
            return None
        cells = self._cells.take(rows, axis=0).ravel()
        totals = np.bincount(cells, weights, 2 * self._size).cumsum()
        counts = totals.take(self._until)
        counts -= totals.take(self._after)
        k = (gains := gain(counts[0], counts[1])).argmax()
        return gains.item(k), counts.item(0, k), self._bins.item(k), self._signs.item(k)


class _Blocks:
    """Counts the rows in blocks of neighbouring bins, and sorts only those of promising blocks.

    No threshold in a block gains more than one that kept all its positive rows and no negative one.
    """

    def __init__(self, table: Table, positive: Mask) -> None:
        self._table, self._negative = table, ~positive
        sizes, missing = (
            np.bincount(table.codes.ravel(), None, len(table.bin_values)),
            np.isnan(table.bin_values),
        )
        step = isqrt(len(positive))  # rows in a block, which balances the two kinds of work
        alone = missing | (sizes >= step) | (np.arange(len(sizes)) < table.nominal_bins)
        opens = alone | np.roll(alone, 1) | (np.diff(sizes.cumsum() // step, prepend=0) > 0)
        self._blocks, first = opens.cumsum() - 1, opens.nonzero()[0]
        self._cells = self._blocks.astype(np.min_scalar_type(2 * len(first))).take(table.codes)
        self._cells[self._negative] += len(first)
        ends, attribute = self._blocks[missing], (missing.cumsum() - missing)[first]
        self._starts, self._ends = np.append(0, ends + 1)[attribute], ends[attribute]
        self._known, self._several = ~missing[first], ~alone[first]
        self._numeric = (first >= table.nominal_bins) & self._known

    def best(self, rows: Indices, weights: Floats | None, gain: _Gain) -> _Best:
        cells, size = self._cells.take(rows, axis=0).ravel().astype(np.intp), len(self._known)
        own = np.bincount(cells, weights, 2 * size).reshape(2, size) * self._known
        totals = running_totals(own)
        below = totals[:, :-1] - totals.take(self._starts, axis=1)
        above = totals.take(self._ends, axis=1) - totals[:, 1:]
        beside = np.stack([below, above], axis=1) * self._numeric
        p, n = beside + own[:, None]
        bounds = gain(p, np.where(self._several, beside[1], n)).max(axis=0)
        promising = (bounds >= gain(p, n).max() * (1 - 1e-9)) & (bounds > 0) & (own[0] > 0)
        places = np.tile(promising, 2).take(cells).nonzero()[0]
        if len(places) == 0:
            return None

        row, attribute = np.divmod(places, self._cells.shape[1])
        row = rows.take(row)
        bins, codes = np.unique(self._table.codes[row, attribute], return_inverse=True)
        codes += self._negative.take(row) * len(bins)
        weights = None if weights is None else weights.take(places)
        at: Any = np.bincount(codes, weights, 2 * len(bins))
        at, blocks = at.reshape(2, -1), self._blocks.take(bins)
        totals = running_totals(at)
        up_to = totals[:, 1:] - totals.take(blocks.searchsorted(blocks), axis=1)
        down_to = totals.take(blocks.searchsorted(blocks, "right"), axis=1) - totals[:, :-1]
        p, n = beside.take(blocks, axis=2) + np.stack([up_to, down_to], axis=1)
        gains = gain(p, n)
        sides, tied = (gains == gains.max()).nonzero()
        order = np.lexsort((tied * (1 - 2 * sides), sides, self._table.bin_columns[bins[tied]]))
        side, k = sides.item(order[0]), tied.item(order[0])
        sign = (1 + side) * self._numeric.item(blocks[k])
        return gains.item(side, k), p.item(side, k), bins.item(k), sign
