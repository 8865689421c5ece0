"""Ripper's rules: their conditions, the rows that they cover, and their description lengths."""

import math
import operator
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from exactrank.data import Floats, Indices
from exactrank.learn.inputs import Mask
from exactrank.learn.inputs.training import TrainingSet
from exactrank.learn.learners.bins import Bins, columns_by_kind

RowSet: TypeAlias = int
"""A set of rows, as the bits of an integer."""

_OPERATORS = {"=": operator.eq, "<=": operator.le, ">=": operator.ge}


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


def subset_length(n: float, k: float, q: float) -> float:
    """S(n, k, q): the cost of naming k things among n, if each is named with probability q."""
    bits = 0.0
    if k > 0:
        bits -= k * math.log2(q) if q > 0 else -math.inf
    if n > k:
        bits -= (n - k) * math.log2(1 - q) if q < 1 else -math.inf
    return bits


@lru_cache(maxsize=1024)
def rule_length(k: int, possible: int) -> float:
    """The cost of a rule with k of the `possible` conditions, halved since they are redundant."""
    if k == 0:
        return 0.0
    size = math.log2(k) + (2 * math.log2(math.log2(k)) if k > 1 else 0)
    return (size + subset_length(possible, k, k / possible)) / 2


def data_length(c: float, u: float, fp: float, fn: float, r: float) -> float:
    """The cost of `fp` false positives in c covered rows and `fn` false negatives in u others.

    `r` is the part of all errors that is expected to be false positives.
    """
    if c > u:
        q_covered, q_uncovered = r * (fp + fn) / c, fn / u if u else 0
    else:
        q_covered, q_uncovered = fp / c if c else 0, (1 - r) * (fp + fn) / u
    errors = subset_length(c, fp, q_covered) + subset_length(u, fn, q_uncovered)
    return math.log2(c + u + 1) + errors
