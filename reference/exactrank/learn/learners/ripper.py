"""Ripper: for each class in turn, rules that are grown, pruned and then optimised."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import accumulate
from math import isqrt
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from exactrank.data import Attribute, Floats, Indices
from exactrank.learn.arrays import Mask, TrainingSet
from exactrank.learn.estimator import require_int
from exactrank.learn.learners.base import ReadableClassifier, condition_text, leaf_text
from exactrank.learn.learners.bins import Bins, columns_by_kind, running_totals

OPTIMISATIONS = 2
SURPLUS = 64
"""Rules are added until their description is this many bits longer than the shortest so far."""

MIN_POSITIVES = 2
"""A condition must leave this weight of positive rows."""
MANY_VALUES = 3000
"""With more numbers than this in the positive rows, they are searched in blocks."""


RowSet: TypeAlias = int
"""A set of rows, as the bits of an integer."""

_OPERATORS = {"=": operator.eq, "<=": operator.le, ">=": operator.ge}
_SIGNS = tuple(_OPERATORS)

_Gain: TypeAlias = Callable[[Floats, Floats], Floats]
"""The gains of conditions, from the positive and the negative weight that each leaves."""
_Best: TypeAlias = tuple[float, float, int, int] | None
"""A condition's gain, the positive weight that it leaves, its bin, and its place in `_SIGNS`."""


class Ripper(ReadableClassifier):
    """Cohen's Ripper rule list, with the defaults of Weka's JRip.

    A rule is grown on a random two thirds of the rows and pruned on the rest. The model depends
    on `seed` and on the rows, but not on their order.
    """

    def __init__(self, *, seed: int = 0) -> None:
        self.seed = seed

    def _train(self, data: TrainingSet) -> "RuleList":
        return self._train_for(data, None)

    def _train_for(self, data: TrainingSet, queries: Floats | None) -> "RuleList":
        """Given `queries`, no further class is learned once each of them has matched a rule."""
        require_int(self.seed, "seed")
        table = Table(data)
        rng = np.random.default_rng([self.seed, table.fingerprint])
        sizes = np.bincount(table.classes, table.weights, data.m)
        order = np.lexsort((rng.random(data.m), sizes))
        strata = order.argsort()[table.classes].astype(np.float64)
        rules: list[tuple[Rule, int, RowSet]] = []
        left = table.everything
        for place, label in enumerate(order[:-1].tolist()):
            if positive := left & table.pack(table.classes == label):
                share = float(sizes[label] / sizes[order[place:]].sum())
                for rule in _OneClass(table, left, positive, share, strata, rng).learn():
                    rules.append((rule, label, table.covered(rule, left)))
                    left ^= rules[-1][2]
                    if queries is not None:
                        queries = queries[~matches(rule, queries.T)]
            if queries is not None and len(queries) == 0:
                break
        rules.append(((), int(order[-1]), left))
        matched = [table.unpack(rows) for _, _, rows in rules]
        counts = [np.bincount(table.classes[i], table.weights[i], data.m) for i in matched]
        return RuleList([r[0] for r in rules], [r[1] for r in rules], np.array(counts, np.float64))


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


@dataclass(frozen=True, eq=False)
class RuleList:
    """Rules, of which the last has no conditions, and the class that each was learned for."""

    rules: list[Rule]
    classes: list[int]
    counts: Floats
    """For each rule, the class weights of the training rows that it is the first to match."""

    def probabilities(self, values: Floats) -> Floats:
        """The class frequencies of the first rule that each row matches."""
        first, columns = np.empty(len(values), dtype=np.intp), values.T.copy()
        for k, rule in reversed(list(enumerate(self.rules))):
            first[matches(rule, columns)] = k
        return self._frequencies().take(first, axis=0)

    def _frequencies(self) -> Floats:
        """A rule that matches no training row predicts its own class."""
        counts = self.counts.copy()
        counts[np.arange(len(counts)), self.classes] += ~counts.any(axis=1)
        frequencies: Floats = counts / counts.sum(axis=1, keepdims=True)
        return frequencies

    def lines(self, attributes: Sequence[Attribute], labels: Sequence[str]) -> list[str]:
        """A line for each rule."""
        lines: list[str] = []
        for rule, predicted, seen in zip(self.rules, self._frequencies(), self.counts, strict=True):
            tests = " and ".join(condition_text(attributes[j], sign, v) for j, sign, v in rule)
            premise = f"if {tests}" if rule else "otherwise" if lines else "always"
            lines.append(f"{premise}: {leaf_text(labels, predicted, seen)}")
        return lines


class _OneClass:
    """Learns rules that tell the rows `positive` from the rest of `rows`.

    `share` is the class's part of the weight of itself and the classes after it.
    """

    def __init__(
        self,
        table: Table,
        rows: RowSet,
        positive: RowSet,
        share: float,
        strata: Floats,
        rng: np.random.Generator,
    ) -> None:
        self._table, self._rows, self._share = table, rows, share
        self._positive, self._negative = positive, rows & ~positive
        self._strata, self._rng = strata, rng
        self._grower = Grower(table, positive)
        self._weights = lru_cache(128)(self._weigh)  # versions of a rule list cover much the same
        self._totals = self._weights(rows)
        self._covers: dict[Rule, RowSet] = {}

    def learn(self) -> list[Rule]:
        rules = self._extended([])
        for _ in range(OPTIMISATIONS):
            for k in range(len(rules)):
                rules[k] = self._best_version(rules, k)
            rules = self._reduced(self._extended(rules), 0)
        return rules

    def _extended(self, rules: list[Rule]) -> list[Rule]:
        """`rules`, and new ones for the positive rows that they leave."""
        least = min(self._length(rules[:k]) for k in range(len(rules) + 1))
        while (left := self._rows ^ self._covered(rules)) & self._positive:
            growing, pruning = self._split(left)
            rule = self._pruned(self._grower.grow((), growing), pruning, _precision)
            length = self._length([*rules, rule])
            if length > least + SURPLUS or self._mostly_wrong(self._cover(rule) & left):
                break
            rules, least = [*rules, rule], min(least, length)
        return rules

    def _best_version(self, rules: list[Rule], k: int) -> Rule:
        """Rule k, its revision or its replacement: the first with the shortest description."""
        left = self._rows ^ self._covered(rules[:k])
        if not left & self._positive:
            return rules[k]
        growing, pruning = self._split(left)
        pruning &= ~self._covered(rules[k + 1 :])
        grown = (self._grower.grow(start, growing) for start in (rules[k], ()))
        versions = dict.fromkeys([rules[k], *(self._pruned(g, pruning, _accuracy) for g in grown)])

        def length(version: Rule) -> float:
            return self._length(self._reduced([*rules[:k], version, *rules[k + 1 :]], k + 1))

        return min(versions, key=length) if len(versions) > 1 else rules[k]

    def _reduced(self, rules: list[Rule], start: int) -> list[Rule]:
        """`rules` without those from `start` on that do not pay their way, tried last to first."""
        covers = [self._cover(rule) for rule in rules]
        earlier = [0, *accumulate(covers, operator.or_)]
        kept, later, length = [], 0, self._data_length(earlier[-1])
        for k in reversed(range(start, len(rules))):
            without = self._data_length(earlier[k] | later)
            cost = rule_length(len(rules[k]), self._table.possible_conditions)
            if without - length > cost and not self._mostly_wrong(earlier[k + 1] ^ earlier[k]):
                kept.append(rules[k])
                later |= covers[k]
            else:
                length = without
        return rules[:start] + kept[::-1]

    def _split(self, rows: RowSet) -> tuple[Indices, RowSet]:
        """Two thirds of the rows to grow on, and a third to prune on, dealt class by class."""
        listed = self._table.unpack(rows)
        listed = listed.take(_ascending(self._strata.take(listed) + self._rng.random(len(listed))))
        dealt, cut = np.concatenate([listed[::3], listed[1::3], listed[2::3]]), 2 * len(listed) // 3
        marks = np.zeros(len(self._strata), dtype=np.bool_)
        marks[dealt[cut:]] = True
        pruning = self._table.pack(marks)
        # Ascending rows are read faster, but the order of weights decides how their sums round.
        return dealt[:cut] if self._table.weighted else self._table.unpack(rows ^ pruning), pruning

    def _pruned(
        self, growth: Iterator[Condition], rows: RowSet, worth: Callable[[float, float], float]
    ) -> Rule:
        """The prefix of the conditions that is worth most on `rows`; in a tie, the shortest.

        A condition is not grown if shedding all the negative rows could not make a better rule.
        """
        if not rows:
            return tuple(growth)
        p, n = self._weights(rows)
        rule, worths = [], [worth(p, n)]
        while worth(p, 0) > max(worths) and (condition := next(growth, None)):
            rows = self._table.covered((condition,), rows)
            p, n = self._weights(rows)
            rule.append(condition)
            worths.append(worth(p, n))
        return tuple(rule[: worths.index(max(worths))])

    def _weigh(self, rows: RowSet) -> tuple[float, float]:
        """The weight of the positive rows among `rows`, and that of the negative ones."""
        return self._table.weigh(rows & self._positive), self._table.weigh(rows & self._negative)

    def _mostly_wrong(self, rows: RowSet) -> bool:
        p, n = self._weights(rows)
        return n >= p

    def _cover(self, rule: Rule) -> RowSet:
        if rule not in self._covers:
            self._covers[rule] = self._table.covered(rule, self._rows)
        return self._covers[rule]

    def _covered(self, rules: list[Rule]) -> RowSet:
        return reduce(operator.or_, map(self._cover, rules), 0)

    def _length(self, rules: list[Rule]) -> float:
        theory = sum(rule_length(len(rule), self._table.possible_conditions) for rule in rules)
        return theory + self._data_length(self._covered(rules))

    def _data_length(self, covered: RowSet) -> float:
        tp, fp = self._weights(covered)
        fn, tn = self._totals[0] - tp, self._totals[1] - fp
        if self._table.weighted:  # where a difference might be all rounding
            fn, tn = self._weights(~covered)
        return data_length(tp + fp, fn + tn, fp, fn, self._share)


def _ascending(keys: Floats) -> Indices:
    """`keys.argsort()` for keys of 0 or more.

    numpy sorts values much faster than indices, so the index takes the place of the last bits.
    """
    if len(keys) > 500:
        last_bits = (1 << len(keys).bit_length()) - 1
        packed: Indices = (keys * (2**62 / (keys.max() + 1))).astype(np.int64) & ~last_bits
        packed |= np.arange(len(keys))
        packed.sort()
        if (packed[1:] ^ packed[:-1]).min() > last_bits:
            return packed & last_bits
    return keys.argsort()


def _precision(p: float, n: float) -> float:
    return (p + 1) / (p + n + 2)


def _accuracy(p: float, n: float) -> float:
    """The rows that a rule gets right, less the constant number of negative rows."""
    return p - n


class Grower:
    """Grows rules for the rows `positive`, by the condition of greatest information gain.

    Ties go to the earlier attribute, to `<=` before `>=`, and to the threshold that is tight on the
    covered rows.
    """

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
        if gain <= 1e-9 * left or left < MIN_POSITIVES - 1e-6:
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
    Counts have the positive rows first on their first axis, and then the negative ones.
    """

    def __init__(self, table: Table, positive: Mask) -> None:
        self._table, self._negative = table, ~positive
        sizes = np.bincount(table.codes.ravel(), minlength=len(table.bin_values))
        missing = np.isnan(table.bin_values)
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
