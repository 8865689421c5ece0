"""The decision stump: one test of one attribute, with branches left, right and missing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from exactrank.data import Attribute, Floats, Indices
from exactrank.learn.arrays import TrainingSet
from exactrank.learn.estimator import require_one_of
from exactrank.learn.learners.base import ReadableClassifier, condition_text, leaf_text
from exactrank.learn.learners.bins import (
    Bins,
    columns_by_kind,
    entropy,
    histogram,
    margin,
    midpoint,
    running_totals,
)

TIE = 1e-10
"""Tests tie if their impurities for each unit of weight differ by no more than this."""

LEFT, RIGHT, MISSING = range(3)
_BLOCK = 1 << 21  # cells of a table worked on at once

Impurity: TypeAlias = Callable[[Floats], Floats]


def _errors(table: Floats) -> Floats:
    result: Floats = table.sum(axis=0) - table.max(axis=0)
    return result


_CRITERIA: dict[str, Impurity] = {"entropy": entropy, "error": _errors}


class Stump(ReadableClassifier):
    """The one test of one attribute that leaves the least class entropy, or the fewest errors.

    `criterion` says which: "entropy" or "error".

    The test is `attribute = value` or `attribute <= threshold`, and missing values take a third
    branch. Of equally good tests the first wins: attributes in order, then values ascending.
    """

    _poor_score = True

    def __init__(self, *, criterion: Literal["entropy", "error"] = "entropy") -> None:
        self.criterion = criterion

    def _impurity(self) -> Impurity:
        require_one_of(self.criterion, "criterion", tuple(_CRITERIA))
        return _CRITERIA[self.criterion]

    def _train(self, data: TrainingSet) -> "StumpModel":
        best = _near_best_tests(data, self._impurity(), slack=TIE * data.weights.sum())
        if len(best.columns) == 0:
            return StumpModel(None, np.outer([1, 0, 0], data.class_weights))
        test = best.test(0)
        return StumpModel(test, _branch_table(data, test.branches(data.values), data.weights))

    def _leave_one_out(self, data: TrainingSet, rows: Indices) -> Floats:
        impurity, total = self._impurity(), data.weights.sum()
        # No test gains more from losing a row than one whose other rows are all of another class.
        heaviest = data.weights[rows].max(initial=0)
        slack = float(impurity(np.array([heaviest, total]))) + 2 * TIE * total
        tests = _near_best_tests(data, impurity, slack)
        held_out = np.full((len(rows), data.m), np.nan)
        if len(tests.columns):
            winners = _winners(data, rows, tests, impurity)
            for winner in np.unique(winners):
                won = winners == winner
                held_out[won] = _predict_without(data, rows[won], tests.test(winner))
        retrain = np.isnan(held_out[:, 0])
        held_out[retrain] = super()._leave_one_out(data, rows[retrain])
        return held_out


class _Test(NamedTuple):
    column: int
    nominal: bool
    value: float
    margin: float = 0.0

    def branches(self, values: Floats) -> Indices:
        low = self.value if self.nominal else -np.inf
        return _branches(values[:, self.column], low, self.value + self.margin)


def _branches(x: Floats, low: Floats | float, high: Floats | float) -> Indices:
    return np.where(np.isnan(x), MISSING, (x < low) | (x > high))


@dataclass(frozen=True, eq=False)
class StumpModel:
    """A test, if there is any to make, and the weight of each class in each branch."""

    test: _Test | None
    table: Floats

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Protocols 0 and 1 do not fill in the margin of a test that was pickled without one."""
        vars(self).update(state, test=state["test"] and _Test(*state["test"]))

    def probabilities(self, values: Floats) -> Floats:
        """The class frequencies of each row's branch."""
        branches = self.test.branches(values) if self.test else np.full(len(values), LEFT)
        return _frequencies(self.table).take(branches, axis=0)

    def lines(self, attributes: Sequence[Attribute], labels: Sequence[str]) -> list[str]:
        """A line for each branch."""
        pairs = zip(_frequencies(self.table), self.table, strict=True)
        leaves = [leaf_text(labels, predicted, seen) for predicted, seen in pairs]
        if self.test is None:
            return [leaves[LEFT]]
        attribute = attributes[self.test.column]
        operators = ("=", "!=") if self.test.nominal else ("<=", ">")
        tests = [condition_text(attribute, operator, self.test.value) for operator in operators]
        tests.append(condition_text(attribute, "is missing"))
        return [f"{test}: {leaf}" for test, leaf in zip(tests, leaves, strict=True)]


def _branch_table(data: TrainingSet, branches: Indices, weights: Floats) -> Floats:
    return histogram(data.classes[:, None], data.m, branches, 3, weights)


def _frequencies(table: Floats) -> Floats:
    """An empty side predicts as the missing branch does, and that, if empty, as all rows do."""
    missing = table[..., MISSING, None, :]
    default = np.where(missing.any(-1, keepdims=True), missing, table.sum(-2, keepdims=True))
    filled = np.where(table.any(-1, keepdims=True), table, default)
    frequencies: Floats = filled / filled.sum(-1, keepdims=True)
    return frequencies


class _Candidates(NamedTuple):
    """Tests, along the last axis. Left is `low <= x <= high`, and `above` is the next value."""

    columns: Indices
    low: Floats
    high: Floats
    above: Floats
    tables: Floats  # class, branch, test
    scores: Floats

    def select(self, which: Indices) -> "_Candidates":
        return _Candidates._make(field[..., which] for field in self)

    def near_best(self, slack: float) -> "_Candidates":
        return self.select(np.flatnonzero(self.scores <= self.scores.min(initial=np.inf) + slack))

    def test(self, k: int) -> _Test:
        column, value, above = int(self.columns[k]), float(self.high[k]), float(self.above[k])
        if self.low[k] == value:
            return _Test(column, True, value)
        return _Test(column, False, midpoint(value, above), margin(value, above))


def _near_best_tests(data: TrainingSet, impurity: Impurity, slack: float) -> _Candidates:
    """The tests within `slack` of the best, in the order in which they win ties."""
    nominal, numeric = columns_by_kind(data)
    blocks = [_candidates(data, Bins.nominal(data, nominal), impurity, nominal=True)]
    width = max(1, _BLOCK // (len(data) * data.m))
    for start in range(0, len(numeric), width):
        bins = Bins.numeric(data, numeric[start : start + width])
        blocks.append(_candidates(data, bins, impurity, nominal=False).near_best(slack))
    fields = zip(*blocks, strict=True)
    best = _Candidates._make(np.concatenate(field, axis=-1) for field in fields).near_best(slack)
    return best.select(np.argsort(best.columns, kind="stable"))


def _candidates(data: TrainingSet, bins: Bins, impurity: Impurity, *, nominal: bool) -> _Candidates:
    table = histogram(bins.codes, len(bins), data.classes, data.m, data.weights)
    totals = running_totals(table)
    known = ~np.isnan(bins.values)
    at = np.flatnonzero(known if nominal else known[:-1] & known[1:])
    owners = bins.owners[at]
    first, last = bins.first[owners], bins.last[owners]
    tables = np.empty((data.m, 3, len(at)))
    before = totals.take(first, axis=1)
    tables[:, LEFT] = table.take(at, axis=1) if nominal else totals.take(at + 1, axis=1) - before
    tables[:, RIGHT] = totals.take(last, axis=1) - before - tables[:, LEFT]
    tables[:, MISSING] = table.take(last, axis=1)
    scores = impurity(tables[:, :MISSING]).sum(axis=0) + impurity(table[:, bins.last])[owners]
    high = bins.values[at]
    low = high if nominal else np.full(len(at), -np.inf)
    return _Candidates(bins.columns[owners], low, high, bins.values[at + 1], tables, scores)


def _by_class_and_weight(data: TrainingSet, rows: Indices) -> Iterator[Indices]:
    """Places in `rows`, in groups of one class and one weight."""
    order = np.lexsort((data.weights[rows], data.classes[rows]))
    classes, weights = data.classes[rows[order]], data.weights[rows[order]]
    changes = (classes[1:] != classes[:-1]) | (weights[1:] != weights[:-1])
    return filter(len, np.split(order, np.flatnonzero(changes) + 1))


def _winners(data: TrainingSet, rows: Indices, tests: _Candidates, impurity: Impurity) -> Indices:
    """For each row, which of the tests is best once that row has left its branch."""
    winners = np.empty(len(rows), dtype=np.intp)
    total, before = data.weights.sum(), impurity(tests.tables)
    for group in _by_class_and_weight(data, rows):
        label, weight = data.classes[rows[group[0]]], data.weights[rows[group[0]]]
        tables = tests.tables.copy()
        tables[label] = np.maximum(tables[label] - weight, 0)
        scores = tests.scores - before + impurity(tables)  # by the branch that loses the row
        tie = TIE * (total - weight)
        possible = np.flatnonzero(scores.min(axis=0) <= scores.max(axis=0).min() + tie)
        for part in np.array_split(group, 1 + len(group) * len(possible) // _BLOCK):
            x = data.values[rows[part, None], tests.columns[possible]]
            mine = scores[_branches(x, tests.low[possible], tests.high[possible]), possible]
            winners[part] = possible[(mine <= mine.min(axis=1, keepdims=True) + tie).argmax(axis=1)]
    return winners


def _predict_without(data: TrainingSet, rows: Indices, test: _Test) -> Floats:
    """Each row's probabilities under `test` fitted to the other rows; NaN if it must be retrained.

    That is so for a row that holds up the threshold, being the only one with the value next to
    it, and for one so heavy that subtracting its weight would lose the weight of the others.
    """
    branches = test.branches(data.values)
    table = _branch_table(data, branches, data.weights)
    counts = _branch_table(data, branches, np.ones(len(data)))
    each, cell = np.arange(len(rows)), (branches[rows], data.classes[rows])
    weights = data.weights[rows]
    remaining = table[cell] - weights
    retrain = (counts[cell] > 1) & (remaining < 1e-3 * weights)
    retrain |= weights > 0.99 * table.sum()
    if not test.nominal:
        x = data.values[:, test.column]
        for neighbour in (x[branches == LEFT].max(), x[branches == RIGHT].min()):
            if np.count_nonzero(x == neighbour) == 1:
                retrain |= x[rows] == neighbour
    tables = np.tile(table, (len(rows), 1, 1))
    tables[(each, *cell)] = np.where(retrain, 1, remaining)
    return np.where(retrain[:, None], np.nan, _frequencies(tables)[each, branches[rows]])
