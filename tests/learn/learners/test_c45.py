import copy
import inspect
import pickle
import sys

import numpy as np
import pytest
from scipy import stats

from exactrank import InvalidInputError
from exactrank.learn.learners import c45, c45_split
from exactrank.learn.learners.c45 import C45, estimated_errors
from tests.learn.learners.samples import (
    WEKA_FILES,
    assert_shortcut_equals_retraining,
    awkward,
    distance_from_weka,
    training_set,
    uci,
)


@pytest.mark.parametrize("name", WEKA_FILES)
def test_matches_weka(shared, name):
    assert distance_from_weka(C45(least_gap=1e-5), shared, name, "J48") < 1e-9


def test_leave_one_out_equals_retraining():
    for seed in range(32):
        assert_shortcut_equals_retraining(C45(), awkward(seed))


@pytest.mark.parametrize("name", ["autos", "glass", "heart-h", "primary-tumor"])
def test_leave_one_out_equals_retraining_on_real_data(shared, name):
    data = uci(shared, name)
    assert_shortcut_equals_retraining(C45(), data, np.arange(0, len(data), len(data) // 12))


@pytest.mark.parametrize(
    "x",
    [
        [k * 1e-7 for k in range(8)] + [1],
        [1.7e9 + k * 1e-6 for k in range(8)] + [2e9],
        [1 + k * 2.0**-52 for k in range(8)] + [1e300],
    ],
)
def test_close_values_are_cut_apart_beside_an_outlier(x):
    X, y = np.array(x)[:, None], list("aaaabbbbb")
    assert C45().fit(X, y).predict(X).tolist() == y
    assert C45()._leave_one_out(training_set(X, y), np.array([0, 8])).tolist() == [[1, 0], [0, 1]]
    assert str(C45(least_gap=1e-5).fit(X, y)) == "b (5 of 9)"


@pytest.mark.parametrize("gap", [-1, np.nan, "0"])
def test_the_least_gap_must_be_0_or_more(gap):
    with pytest.raises(InvalidInputError, match="least_gap"):
        C45(least_gap=gap).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize("remembered", [0, c45._CACHE_BYTES])
def test_trees_that_share_subtrees_equal_those_trained_alone(shared, monkeypatch, remembered):
    monkeypatch.setattr(c45, "_CACHE_BYTES", remembered)
    for data in [uci(shared, "autos"), uci(shared, "zoo"), *map(awkward, range(8))]:
        train = C45()._trainer(data)
        for dropped in range(data.m):
            rows = np.flatnonzero(data.classes >= min(dropped, data.classes.max()))
            alone = C45()._train(data.subset(rows)).probabilities(data.values)
            np.testing.assert_allclose(train(rows, None).probabilities(data.values), alone)


def test_a_tree_does_not_depend_on_which_nodes_grow_together(monkeypatch):
    sets = [awkward(seed, most_rows=150) for seed in range(16)]
    for data in sets[::4]:
        data.weights[data.classes == 0] *= 1e15
    together = [C45()._train(data).probabilities(data.values) for data in sets]
    monkeypatch.setattr(c45, "_ROWS_AT_ONCE", 1)
    monkeypatch.setattr(c45_split, "CELLS_AT_ONCE", 1)
    for data, expected in zip(sets, together, strict=True):
        assert (C45()._train(data).probabilities(data.values) == expected).all()


def test_estimated_errors():
    assert estimated_errors(2, 0) == pytest.approx(1)  # (1 - 1/2)^2 is the confidence, 1/4
    assert estimated_errors(2, 1.5) == 2
    assert estimated_errors(6, 0.5) == pytest.approx(
        (estimated_errors(6, 0) + estimated_errors(6, 1)) / 2
    )
    wilson = stats.binomtest(3, 20).proportion_ci(0.5, method="wilsoncc").high
    assert estimated_errors(20, 3) == pytest.approx(20 * wilson)


def test_a_threshold_is_a_training_value():
    fitted = C45().fit([[1], [2], [3], [7], [8], [9]], list("aaabbb"))
    assert fitted.predict([[3], [3.1]]).tolist() == ["a", "b"]


def test_a_missing_value_goes_down_every_branch():
    X, y = [["u"]] * 6 + [["v"]] * 3 + [[None]], list("aaaaaabbba")
    # The last row adds 2/3 of an a to the six under u, and 1/3 to the three b under v.
    predicted = C45().fit(X, y).predict_proba([["u"], ["v"], [None]])
    np.testing.assert_allclose(predicted, [[1, 0], [0.1, 0.9], [0.7, 0.3]])


def test_a_tree_deeper_than_the_recursion_limit():
    # Each attribute marks four rows of class 1, so each test peels off only those.
    depth = 120
    X = np.vstack([np.eye(depth).repeat(4, axis=0), np.zeros((600, depth))])
    y, limit = X.sum(axis=1).astype(int), sys.getrecursionlimit()
    weights = np.full(len(y), 10)
    sys.setrecursionlimit(len(inspect.stack(0)) + depth // 2)
    try:
        fitted = copy.deepcopy(pickle.loads(pickle.dumps(C45().fit(X, y, weights))))
        predicted, text = fitted.predict(X), str(fitted)
    finally:
        sys.setrecursionlimit(limit)
    assert (predicted == y).all()
    assert "|   " * (depth - 1) in text


def test_weights_may_be_a_field_of_packed_records():
    rng = np.random.default_rng(0)
    X, records = rng.random((200, 2)), np.ones(200, [("flag", "i1"), ("weight", "f8")])
    y = X.sum(axis=1) + rng.normal(size=200) / 3 > 1
    assert str(C45().fit(X, y, records["weight"])) == str(C45().fit(X, y))
