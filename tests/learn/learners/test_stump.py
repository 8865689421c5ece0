import math
from collections import Counter

import numpy as np
import pytest

from exactrank.errors import InvalidInputError
from exactrank.learn.learners import stump
from exactrank.learn.learners.stump import Stump
from tests.learn.learners.samples import (
    WEKA_FILES,
    assert_shortcut_equals_retraining,
    awkward,
    distance_from_weka,
    uci,
)

CRITERIA = ["entropy", "error"]


@pytest.mark.parametrize("name", WEKA_FILES)
def test_matches_weka(shared, name):
    assert distance_from_weka(Stump(), shared, name, "DecisionStump") < 1e-6


def impurity(data, branches, criterion):
    total = 0
    for branch in set(branches):
        weights = Counter()
        for other, label, weight in zip(branches, data.classes, data.weights, strict=True):
            if other == branch:
                weights[label] += weight
        size = weights.total()
        if criterion == "error":
            total += size - max(weights.values())
        else:
            total += sum(w * math.log2(size / w) for w in weights.values())
    return total


def every_test(data):
    for j, attribute in enumerate(data.attributes):
        column = data.values[:, j].tolist()
        known = sorted({x for x in column if not math.isnan(x)})
        for v in range(len(attribute.values)) if attribute.nominal else known[:-1]:
            left = [x == v if attribute.nominal else x <= v for x in column]
            yield j, [2 if math.isnan(x) else 1 - a for x, a in zip(column, left, strict=True)]


@pytest.mark.parametrize("criterion", CRITERIA)
def test_takes_the_first_of_the_best_tests(criterion):
    for seed in range(60):
        data = awkward(seed, most_rows=20)
        scored = [(impurity(data, test[1], criterion), test) for test in every_test(data)]
        least = min((score for score, _ in scored), default=0)
        expected = next((test for score, test in scored if score < least + 1e-9), None)
        test = Stump(criterion=criterion)._train(data).test
        assert (test and (test.column, test.branches(data.values).tolist())) == expected


@pytest.mark.parametrize("criterion", CRITERIA)
def test_leave_one_out_equals_retraining(criterion):
    for seed in range(60):
        assert_shortcut_equals_retraining(Stump(criterion=criterion), awkward(seed))


@pytest.mark.parametrize("name", ["autos", "iris", "zoo"])
def test_leave_one_out_equals_retraining_on_real_data(shared, name):
    assert_shortcut_equals_retraining(Stump(), uci(shared, name))


def test_leave_one_out_with_one_very_heavy_row():
    for seed in range(10):
        data = awkward(seed)
        data.weights[0] = 1e17
        assert_shortcut_equals_retraining(Stump(), data)


def test_working_in_blocks_changes_nothing(monkeypatch):
    sets = [awkward(seed) for seed in range(20)]
    whole = [Stump()._leave_one_out(data, np.arange(len(data))) for data in sets]
    monkeypatch.setattr(stump, "_BLOCK", 8)
    for data, expected in zip(sets, whole, strict=True):
        np.testing.assert_allclose(Stump()._leave_one_out(data, np.arange(len(data))), expected)


def test_the_criteria_can_disagree():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 0], [0, 0], [1, 1]], list("aaabbb")
    weights = [14, 17, 9, 30, 10, 1e-6]
    # x0 parts the classes 31:10 and 9:30 (19 errors); x1 parts them 23:40 and 17:0 (23 errors).
    assert Stump(criterion="error").fit(X, y, weights).model_.test.column == 0
    assert Stump(criterion="entropy").fit(X, y, weights).model_.test.column == 1


def test_empty_branches_borrow_their_predictions():
    fitted = Stump().fit([[1], [2], [3]], list("abb"))
    np.testing.assert_allclose(
        fitted.predict_proba([[1.5], [1.51], [None]]), [[1, 0], [0, 1], [1 / 3, 2 / 3]]
    )
    fitted = Stump().fit([["red"], ["red"], [None]], list("aab"))
    assert fitted.model_.probabilities(np.array([[1.0]])).tolist() == [[0, 1]]


@pytest.mark.parametrize("pair", [(1 + 2**-52, 1 + 2**-51), (1e308, 1.7e308), (0, 5e-324)])
def test_separates_any_two_floats(pair):
    X = [[x] for x in pair]
    assert Stump().fit(X, ["a", "b"]).predict(X).tolist() == ["a", "b"]


def test_refuses_an_unknown_criterion():
    with pytest.raises(InvalidInputError, match="'entropy' or 'error', not 'gini'"):
        Stump(criterion="gini").fit([[0], [1]], [0, 1])
