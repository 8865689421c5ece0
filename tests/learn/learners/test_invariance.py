"""No learner depends on the origin or unit of a number, or on the scale of small weights."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import AdaBoostClassifier

from exactrank.formats import read_dataset
from exactrank.learn import C45, PR, RIC, RICP, Forest, NaiveBayes, evaluate
from exactrank.learn.learners import LEARNERS

every_learner = pytest.mark.parametrize(
    "learner",
    [Forest(trees=5) if kind is Forest else kind() for kind in LEARNERS.values()],
    ids=repr,
)
seeds = st.integers(0, 10**6)
UNITS = [1e-30, 1e-7, 0.1, 1 / 3, 2.54, 1e30]


def whole_numbers(seed):
    """Rows with ties, gaps and an outlier, and queries of which many are half-way between them."""
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=40)
    X = 2.0 * (rng.integers(5, size=(40, 3)) + y[:, None] * [1, 2, 0])
    X[0, 0] = rng.choice([X[0, 0], 1e6])
    X[rng.random(X.shape) < rng.choice([0, 0.1])] = np.nan
    if rng.random() < 0.5:
        X[y == 2, 1] = np.nan
    return X, y, np.vstack([X, rng.integers(-2, 20, size=(60, 3))])


@every_learner
@settings(max_examples=8, derandomize=True, deadline=None)
@given(seed=seeds, origin=st.sampled_from([-7.3, 273.15, 1e4]))
def test_origin_and_unit(learner, seed, origin):
    X, y, queries = whole_numbers(seed)
    if isinstance(learner, NaiveBayes):  # its grid passes through 0, and half-way is a tie
        X, queries = X + 0.1234, queries + 0.1234
        steps = [np.diff(np.unique(x[~np.isnan(x)])).mean() for x in X.T]
        origin = round(origin) * np.array(steps)
    expected = learner.fit(X, y, classes=range(4)).predict_proba(queries)
    for unit in UNITS:
        learner.fit((X + origin) * unit, y, classes=range(4))
        found = learner.predict_proba((queries + origin) * unit)
        np.testing.assert_allclose(found, expected, atol=1e-7)


@every_learner
@settings(max_examples=12, derandomize=True, deadline=None)
@given(
    seed=seeds,
    scale=st.sampled_from([1e-300, 1e-9, 1 / 40, 0.3]),
    ranker=st.sampled_from([PR, RIC, RICP]),
)
def test_small_scales_of_the_weights(learner, seed, scale, ranker):
    X, y, queries = whole_numbers(seed)
    weights = np.random.default_rng(seed).choice([0, 0.1, 0.7, 1, 3], len(y))
    one, other = (ranker(learner).fit(X, y, weights * each) for each in (0.01, scale))
    assert (one.predict_proba(queries) == other.predict_proba(queries)).all()
    assert one.predict_ranking(queries) == other.predict_ranking(queries)


@every_learner
def test_equal_shares_are_no_weights_and_weight_0_is_no_row(learner):
    X, y, queries = whole_numbers(1)
    expected = learner.fit(X[:30], y[:30]).predict_proba(queries)
    assert (learner.fit(X, y, [1 / 30] * 30 + [0] * 10).predict_proba(queries) == expected).all()


def test_weights_are_scaled_once_and_not_for_each_pair():
    X, y, weights = [[0]] * 6, list("abbccc"), np.array([1, 2, 2, 5, 5, 15]) / 30
    relation = RICP(NaiveBayes()).fit(X, y, weights).predict_relation([[0]])[0]
    assert relation[0, 1] == pytest.approx((0.2 + 1) / (0.2 + 0.8 + 2))


@pytest.mark.parametrize("name", ["c45", "ripper", "knn"])
@pytest.mark.parametrize("strategy", ["pr", "ric", "ric-p"])
def test_shares_as_weights_in_a_file(tmp_path, name, strategy):
    rows = "".join(f"{x + 100 * (x > 19)},{'ab'[x > 19]},{{0.025}}\n" for x in range(40))
    header = "@relation w\n@attribute x numeric\n@attribute y {a,b}\n@data\n"
    (path := tmp_path / "shares.arff").write_text(header + rows)
    assert evaluate(read_dataset(path), LEARNERS[name](), strategy).position_error < 1.1


def test_boosting_starts_from_shares():
    X, y = np.arange(40)[:, None], np.arange(40) // 10 % 2
    assert AdaBoostClassifier(C45(), n_estimators=5, random_state=0).fit(X, y).score(X, y) == 1
