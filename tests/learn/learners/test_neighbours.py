"""Nearest neighbours against their definition and scikit-learn's, and the constant baseline."""

from unittest import mock

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import MinMaxScaler

from exactrank import InvalidInputError
from exactrank.learn import RPC, Baseline, Neighbours, evaluate, load_model, save_model
from exactrank.learn.learners.neighbours import NeighboursModel
from exactrank.learn.rankers import STRATEGIES
from tests.learn.learners.samples import awkward
from tests.learn.toy_learners import only_classes

pytestmark = pytest.mark.filterwarnings("error")


def by_definition(data, query, k):
    squares = np.zeros(len(data))
    for attribute, column, x in zip(data.attributes, data.values.T, query, strict=True):
        known = np.unique(column[~np.isnan(column)])
        if attribute.nominal:
            squares += column != x
        elif len(known) > 1:
            squares += np.nan_to_num(((column - x) / np.ptp(known)) ** 2, nan=1)
    for radius in np.sort(squares):
        near = squares <= radius + 1e-10
        if data.weights[near].sum() >= k - 1e-9:
            break
    return np.bincount(data.classes[near], data.weights[near], data.m) / data.weights[near].sum()


@pytest.mark.parametrize("k", [1, 4, 1000])
def test_ties_weights_gaps_and_nominal_values(k):
    for data in map(awkward, range(12)):
        queries = np.vstack([data.values[:8], np.full(len(data.attributes), np.nan)])
        expected = [by_definition(data, query, k) for query in queries]
        np.testing.assert_allclose(Neighbours(k=k)._train(data).probabilities(queries), expected)


def test_it_is_scikit_learns_on_scaled_numbers():
    rng = np.random.default_rng(0)
    X, y, queries = (
        rng.normal(size=(200, 3)) * [1, 1e-9, 1e307],
        rng.integers(0, 4, 200),
        rng.normal(size=(50, 3)),
    )
    plain = X / [1, 1e-9, 1e307]
    scale = MinMaxScaler().fit(plain).transform
    expected = KNeighborsClassifier().fit(scale(plain), y).predict_proba(scale(queries))
    assert Neighbours().fit(X, y).predict_proba(queries * [1, 1e-9, 1e307]) == pytest.approx(
        expected
    )


@pytest.mark.parametrize(("last_label", "searches"), [(None, 1), (np.nan, 4), (1, 3)])
@pytest.mark.parametrize("seed", [0, 3])
def test_pairs_with_the_same_rows_share_a_search(tmp_path, last_label, searches, seed):
    rng = np.random.default_rng(seed)
    X = np.where(rng.random((30, 2)) < 0.1, np.nan, rng.integers(5, size=(30, 2)))
    y = rng.permuted(np.tile([1.0, 2, 3, 4], (30, 1)), axis=1)
    if last_label is not None:  # unranked, or tied with the first
        y[:5] = [1, 2, 3, last_label]
    fitted = RPC(Neighbours()).fit(X, y, 1 + seed * rng.random(30))
    save_model(fitted, tmp_path / "model")
    alone = [model.predict_proba(X)[:, 0] for model in fitted.pair_models_.values()]
    for ranker in (fitted, load_model(tmp_path / "model")):
        with mock.patch.object(
            NeighboursModel, "_radius", autospec=True, side_effect=NeighboursModel._radius
        ) as search:
            relations = ranker.predict_relation(X)
        assert (alone == relations[:, *np.triu_indices(4, 1)].T).all()
        assert search.call_count == searches


def test_rpc_averages_the_neighbours_pairs_as_scikit_learn_does():
    rng = np.random.default_rng(0)
    X, y = MinMaxScaler().fit_transform(rng.random((80, 3))), rng.random((80, 4)).argsort() + 1
    before, queries = y[:, :, None] < y[:, None, :], rng.random((20, 3))
    expected = KNeighborsRegressor().fit(X, before.reshape(80, 16)).predict(queries)
    found = RPC(Neighbours()).fit(X, y).predict_relation(queries)
    assert found.reshape(20, 16) == pytest.approx(expected)


def test_a_far_query_no_queries_and_a_bad_k():
    fitted = Neighbours(k=1).fit([[0], [1], [2]], list("abc"))
    assert fitted.predict([[-1e300], [1e300]]).tolist() == ["a", "c"]
    assert fitted.predict_proba(np.empty((0, 1))).shape == (0, 3)
    with pytest.raises(InvalidInputError, match="k must be a whole number of 1 or more"):
        Neighbours(k=0).fit([[0]], ["a"])


def test_the_baseline_gives_the_weighted_class_frequencies():
    fitted = Baseline().fit([[0], [5], [9]], list("abb"), [2, 1, 5], classes="abc")
    assert fitted.predict_proba([[0]]).tolist() == [[0.25, 0.75, 0]]
    assert str(fitted) == "always: a 0.25, b 0.75, c 0"


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("learner", [Baseline(), Neighbours()], ids=repr)
def test_on_equal_rows_each_strategy_ranks_by_frequency(learner, strategy):
    data = only_classes([0] * 5 + [1] * 3 + [2], 3)
    assert evaluate(data, learner, strategy, protocol="loo").position_error == pytest.approx(14 / 9)
