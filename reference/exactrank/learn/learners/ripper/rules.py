"""Ripper's rules: their conditions, the rows that they cover, and how one is grown."""

import operator
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from exactrank.data import Floats, Indices
from exactrank.learn.inputs import Mask
from exactrank.learn.inputs.training import TrainingSet
from exactrank.learn.learners.bins import Bins, columns_by_kind

LEAST_POSITIVES = 2
"""A condition must leave this weight of positive rows."""

RowSet: TypeAlias = int
"""A set of rows, as the bits of an integer."""

_OPERATORS = {"=": operator.eq, "<=": operator.le, ">=": operator.ge}
_SIGNS = tuple(_OPERATORS)


class Condition(NamedTuple):
    """A comparison of an attribute with a value. A missing value satisfies none."""

    column: int
    sign: str
    value: float

    def holds(self, x: Floats) -> Mask:
        """Which of the attribute's values `x` satisfy it."""
        result: Mask = _OPERATORS[self.sign](x, self.value)
        return result


Rule: TypeAlias = tuple[Condition, ...]


def matches(rule: Rule, columns: Floats) -> Mask:
    """Which rows satisfy every condition, given the values of each attribute."""
    matching = np.ones(columns.shape[1], dtype=np.bool_)
    for condition in rule:
        matching &= condition.holds(columns[condition.column])
    return matching


class Table:
    """A training set in an order that depends on neither the order of its rows nor their units."""

    def __init__(self, data: TrainingSet) -> None:
        nominal, numeric = columns_by_kind(data)
        a, b = Bins.nominal(data, nominal), Bins.numeric(data, numeric)
        codes = np.hstack([a.codes, b.codes + len(a)])
        self.bin_values = np.concatenate([a.values, b.values])
        self.bin_columns = np.concatenate([nominal[a.owners], numeric[b.owners]])
        self.nominal_bins = len(a)
        self.possible_conditions = len(a) - len(nominal) + 2 * (len(b) - len(numeric))

        hashes = data.classes.astype(np.uint64) + codes.astype(np.uint64) @ np.cumprod(
            np.full(codes.shape[1], 0x9E3779B97F4A7C15, dtype=np.uint64)
        )
        order = np.lexsort((data.weights, hashes))
        self.fingerprint = int(hashes.sum())
        self.codes, self.columns = codes.take(order, 0), data.values.take(order, 0).T.copy()
        self.classes, self.weights = data.classes[order], data.weights[order]
        self.weighted = bool((self.weights != 1).any())
        self.everything: RowSet = (1 << len(data)) - 1
        self._satisfying: dict[Condition, RowSet] = {}

    def pack(self, chosen: Mask) -> RowSet:
        """The rows that are marked."""
        return int.from_bytes(np.packbits(chosen, bitorder="little").tobytes(), "little")

    def unpack(self, rows: RowSet) -> Indices:
        """The rows' numbers, ascending."""
        packed = np.frombuffer(rows.to_bytes(len(self.classes) // 8 + 1, "little"), np.uint8)
        return np.unpackbits(packed, bitorder="little").view(np.bool_).nonzero()[0]

    def weigh(self, rows: RowSet) -> float:
        """The rows' total weight."""
        return float(self.weights[self.unpack(rows)].sum()) if self.weighted else rows.bit_count()

    def covered(self, rule: Rule, rows: RowSet) -> RowSet:
        """Those of `rows` that satisfy every condition."""
        for condition in rule:
            if condition not in self._satisfying:
                holds = condition.holds(self.columns[condition.column])
                self._satisfying[condition] = self.pack(holds)
            rows &= self._satisfying[condition]
        return rows


class _Search(NamedTuple):
    """Rows, and conditions to try on them.

    A cell is a bin for the negative rows or for the positive ones. Cells are numbered from 1, and
    a condition holds in one range of each kind: those above `after`, up to `until`.
    """

    rows: Indices
    cells: Indices  # row, attribute
    size: int
    conditions: Indices
    homes: Indices  # the positive cell of each condition's own value
    after: Indices  # positive or negative, condition
    until: Indices

    def narrowed(self, rows: Indices, places: Indices) -> "_Search":
        """With only `rows`, at these places; if they are few, without what they leave empty."""
        cells = self.cells.take(places, axis=0)
        if self.size < 10_000 + 4 * cells.size:
            return _Search(rows, cells, *self[2:])
        used = np.zeros(self.size, dtype=np.bool_)
        used[cells] = True
        numbers, kept = used.cumsum(), used.take(self.homes).nonzero()[0]
        ranges = (numbers.take(cell.take(kept, axis=-1)) for cell in self[4:])
        size = int(numbers[-1]) + 1
        return _Search(rows, numbers.take(cells), size, self.conditions.take(kept), *ranges)


class Grower:
    """Grows rules for the rows `positive`.

    Only their values can be in a best condition, so each run of bins between those values becomes
    one bin. Every condition is then a range of bins, and one running total scores them all.
    """

    def __init__(self, table: Table, positive: RowSet) -> None:
        self._table, everything = table, np.arange(len(table.classes))
        self._is_positive = np.zeros(len(everything), dtype=np.bool_)
        self._is_positive[listed := table.unpack(positive)] = True
        self._logs = np.log2(np.arange(len(everything) + 1) + 1.0)
        missing = np.isnan(table.bin_values)
        kept = missing.copy()
        kept[table.codes.take(listed, axis=0)] = True
        merged = (kept | np.roll(kept, 1)).cumsum()
        size = int(merged.max(initial=0)) + 1
        cells = merged.astype(np.min_scalar_type(2 * size)).take(table.codes)
        cells[listed] += size

        # Ties go to the earlier attribute, and to the threshold that is tight on the covered rows.
        values = (kept & ~missing).nonzero()[0]
        equal, ordered = np.split(values, [values.searchsorted(table.nominal_bins)])
        ends = np.concatenate([[0], merged[missing]])
        attribute = missing.cumsum()[ordered]
        self._bins = np.concatenate([equal, ordered, ordered[::-1]])
        self._signs = np.repeat(np.arange(3), [len(equal), len(ordered), len(ordered)])
        after = np.concatenate([merged[equal] - 1, ends[attribute], merged[ordered[::-1]] - 1])
        until = np.concatenate([merged[equal], merged[ordered], ends[attribute[::-1] + 1] - 1])
        order = table.bin_columns[self._bins].argsort(kind="stable")
        ranges = (np.add.outer([size, 0], end[order]) for end in (after, until))
        homes = merged[self._bins[order]] + size
        self._search = _Search(everything, cells, 2 * size, order, homes, *ranges)

    def grow(self, rule: Rule, rows: Indices) -> Iterator[Condition]:
        """The conditions of `rule`, then those of greatest gain on `rows` while there is a gain."""
        yield from rule
        for condition in rule:
            rows = rows.take(self._places(rows, condition))
        search, places = self._search, rows
        while 0 < (positives := int(np.count_nonzero(self._is_positive.take(rows)))) < len(rows):
            search = search.narrowed(rows, places)
            if (added := self._best_condition(search, positives)) is None:
                break
            if len(places := self._places(rows, added)) == len(rows):
                break  # its gain came from rounding the weights
            yield added
            rows = rows.take(places)

    def _places(self, rows: Indices, condition: Condition) -> Indices:
        return condition.holds(self._table.columns[condition.column].take(rows)).nonzero()[0]

    def _best_condition(self, search: _Search, positives: int) -> Condition | None:
        if len(search.conditions) == 0:
            return None
        table = self._table
        weights = table.weights.take(search.rows) if table.weighted else None
        repeated = None if weights is None else weights.repeat(search.cells.shape[1])
        totals = np.bincount(search.cells.ravel(), repeated, search.size).cumsum()
        counts = totals.take(search.until)
        counts -= totals.take(search.after)
        p, t = counts[0], counts[1]
        t += p
        if weights is None:
            logs = self._logs.take(counts)
            before = self._logs.item(positives) - self._logs.item(len(search.rows))
        else:
            logs, positive = np.log2(counts + 1), self._is_positive.take(search.rows)
            before = np.log2((weights[positive].sum() + 1) / (weights.sum() + 1))
        gains = logs[0] - logs[1]
        gains -= before
        gains *= p
        left = p.item(best := gains.argmax())
        if gains.item(best) <= 1e-9 * left or left < LEAST_POSITIVES - 1e-6:
            return None
        at, sign = self._bins.item(k := search.conditions.item(best)), _SIGNS[self._signs.item(k)]
        return Condition(table.bin_columns.item(at), sign, table.bin_values.item(at))
