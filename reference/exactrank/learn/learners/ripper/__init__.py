"""Ripper: for each class in turn, rules that are grown, pruned and then optimised."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

import numpy as np

from exactrank.data import Attribute, Floats, Indices
from exactrank.learn.estimator import require_whole
from exactrank.learn.inputs.training import TrainingSet
from exactrank.learn.learners.base import ReadableClassifier, condition_text, verdict_text
from exactrank.learn.learners.ripper.growth import Grower
from exactrank.learn.learners.ripper.rules import (
    Condition,
    RowSet,
    Rule,
    Table,
    data_length,
    matches,
    rule_length,
)

OPTIMISATIONS = 2
SURPLUS = 64
"""Rules are added until their description is this many bits longer than the shortest so far."""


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
        require_whole(self.seed, "seed")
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
            lines.append(f"{premise}: {verdict_text(labels, predicted, seen)}")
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
        covered = 0
        for rule in rules:
            covered |= self._cover(rule)
        return covered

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
