"""scikit-learn's own checks, and the ways in which its tools use an estimator."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    GridSearchCV,
    cross_val_predict,
    cross_val_score,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import RadiusNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_classifiers_train, check_estimator

from exactrank import InvalidInputError, learn
from exactrank.data import Classes
from exactrank.learn import PR, RIC, RICP, RPC, Forest, NaiveBayes, OneVsOne, evaluate, scorer
from exactrank.learn.learners import LEARNERS
from tests.learn.toy_learners import only_classes

X, CODES = load_iris(return_X_y=True)
WEIGHTS = 1.0 + np.arange(150) % 4
RANKERS = (PR, RIC, RICP, OneVsOne)
ESTIMATORS = [
    *(Forest(trees=3) if kind is Forest else kind() for kind in LEARNERS.values()),
    *(ranker(NaiveBayes()) for ranker in RANKERS[:-1]),
    OneVsOne(),
    OneVsOne(NaiveBayes(), votes="soft", loss="kendall"),
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_check_estimator(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert len(results) > 40
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("ranker", [PR, RIC, RICP])
def test_the_one_expected_failure_comes_from_breaking_ties_by_coins(ranker):
    with pytest.raises(AssertionError, match="Arrays are not equal"):
        check_classifiers_train("coin", ranker(learn.Baseline()))
    check_classifiers_train("frequency", ranker(learn.Baseline(), ties="frequency"))


def test_every_public_estimator_is_checked():
    public = {getattr(learn, name) for name in learn.__all__}
    checked = {RPC, learn.Ranker, *map(type, ESTIMATORS)}
    assert {kind for kind in public if hasattr(kind, "fit")} == checked


@pytest.mark.filterwarnings("ignore")
def test_rpc_fails_only_the_checks_that_fit_class_labels():
    results = check_estimator(RPC(NaiveBayes()), on_fail=None, on_skip=None)
    failed = [r["exception"] for r in results if r["status"] == "failed"]
    assert len(results) - len(failed) > 10
    assert all("class labels" in f"{error} {error.__context__}" for error in failed)


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=6, derandomize=True, deadline=None, database=None)
@given(seed=st.integers(0, 999), labels=st.permutations("abcd"), form=st.integers(0, 3))
def test_every_estimator_behaves_as_its_clone(seed, labels, form):
    rng = np.random.default_rng(seed)
    rows, codes, weights = rng.integers(0, 3, (12, 2)), rng.integers(0, 3, 12), rng.random(12) * 3
    named = np.array(labels)[codes]
    y = (Classes(tuple(labels), codes), named, named, named[:, None])[form]
    for estimator in (*ESTIMATORS, RPC(NaiveBayes(), unranked="last")):
        target = rng.integers(1, 5, (12, 4)) if isinstance(estimator, RPC) else y
        original, copy = (
            each.fit(rows, target, weights, classes=labels if form > 1 else None)
            for each in (type(estimator)(**estimator.get_params(deep=False)), clone(estimator))
        )
        assert original.classes_.tolist() == copy.classes_.tolist()
        for name in ("predict", "predict_proba", "predict_positions", "predict_relation"):
            if hasattr(original, name):
                assert (getattr(original, name)(rows) == getattr(copy, name)(rows)).all()


def test_ties_go_by_the_declared_order_although_the_columns_are_sorted():
    fitted = PR(learn.Baseline(), ties="frequency").fit([[0]] * 4, list("abcc"), classes="bca")
    assert fitted.predict_proba([[0]]).tolist() == [[0.25, 0.25, 0.5]]
    assert str(*fitted.predict_ranking([[0]])) == "c>b>a"


@pytest.mark.parametrize("labels", [[1, 2, 3], ["z", "m", "a"]])
@pytest.mark.parametrize(
    "wrap",
    [
        lambda x: x,
        lambda x: make_pipeline(StandardScaler(), x),
        lambda x: GridSearchCV(
            LogisticRegression(max_iter=999), {"class_weight": [x.class_weight]}, cv=2
        ),
    ],
    ids=["alone", "pipeline", "search"],
)
def test_a_class_weight_goes_to_its_class(labels, wrap):
    y = np.array(labels)[CODES]

    def weighted(weights):
        return wrap(LogisticRegression(class_weight=weights, max_iter=999))

    heavy = weighted({labels[1]: 20})
    theirs = clone(heavy).fit(X, y).predict_proba(X)
    assert PR(heavy).fit(X, y).predict_proba(X) == pytest.approx(theirs, abs=0.01)
    for pair, model in RICP(heavy).fit(X, y).pair_models_.items():
        rows = np.isin(y, pair)
        peer = weighted({labels[1]: 20} if labels[1] in pair else None).fit(X[rows], y[rows])
        assert model.predict_proba(X) == pytest.approx(peer.predict_proba(X), abs=0.01)


@pytest.mark.parametrize("ranker", RANKERS)
def test_a_heavy_class_wins_under_every_strategy(ranker):
    for k, heavy in enumerate((3, 1, 2)):
        learner = LogisticRegression(class_weight={heavy: 1000})
        assert ranker(learner).fit([[0]] * 6, [1, 2, 3] * 2).predict([[0]]).tolist() == [heavy]
        learner = GaussianNB(priors=np.roll([0.1, 0.1, 0.8], k))
        rows = [[0]] * 3 + [[1]] * 3
        assert ranker(learner).fit(rows, [1, 2, 3] * 2).predict([[0]]).tolist() == [heavy]


def test_other_parameters_that_name_labels():
    learner = DummyClassifier(strategy="constant", constant=1)
    assert PR(learner).fit([[0]] * 3, [1, 2, 3]).predict([[0]]).tolist() == [1]
    data, learner = only_classes([1, 2, 3, 2], 4), LogisticRegression(class_weight={2: 1000})
    assert evaluate(data, learner, "ric-p", protocol="split:3").position_error == 1
    with pytest.raises(InvalidInputError, match=r"class_weight.* 2"):
        PR(learner).fit([[0]] * 3, list("abc"))


def test_labels_in_an_estimator_of_a_grid_and_for_outliers():
    grid = {"logisticregression": [LogisticRegression(class_weight={2: 1000})]}
    search = GridSearchCV(make_pipeline(LogisticRegression()), grid, cv=2)
    for ranker in (PR(search), RICP(search), PR(RadiusNeighborsClassifier(outlier_label=2))):
        assert ranker.fit([[0]] * 6, [1, 2, 3] * 2).predict([[9]]).tolist() == [2]
    assert grid["logisticregression"][0].class_weight == {2: 1000}


@pytest.mark.parametrize("labels", [[1, 2, 3], list("abc")])
def test_a_weight_inside_one_vs_rest_is_for_the_one(labels):
    y, inner = np.array(labels)[CODES], LogisticRegression(class_weight={1: 10}, max_iter=999)
    for learner in (OneVsRestClassifier(inner), make_pipeline(OneVsRestClassifier(inner))):
        theirs = clone(learner).fit(X, y).predict_proba(X)
        assert PR(learner).fit(X, y).predict_proba(X) == pytest.approx(theirs)


def test_a_frozen_classifier_of_other_classes_is_refused():
    frozen = FrozenEstimator(GaussianNB().fit(X, CODES + 1))
    with pytest.raises(InvalidInputError, match="FrozenEstimator"):
        PR(frozen).fit(X, CODES + 1).predict(X)


def test_the_tools_get_sorted_columns_whatever_order_a_data_set_declares():
    y = Classes(("z", "m", "a"), CODES)
    assert cross_val_score(PR(NaiveBayes()), X, y, cv=3, scoring="roc_auc_ovr").min() > 0.9
    assert PR(NaiveBayes()).fit(X, y).classes_.tolist() == ["a", "m", "z"]


def test_classes_are_refused_by_rpc_and_stratified_for_one_vs_one():
    with pytest.raises(ValueError, match="OneVsOne"):
        cross_val_score(RPC(NaiveBayes()), X, CODES, cv=3)
    assert cross_val_score(OneVsOne(NaiveBayes(), votes="soft"), X, CODES, cv=3).min() > 0.9


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("routing", [False, True])
def test_weights_reach_each_scorer_of_a_dict(routing):
    train, test = np.arange(0, 150, 2), np.arange(1, 150, 2)
    scoring = {"error": scorer("position_error"), "top": scorer("top_k", k=1)}
    search = GridSearchCV(
        PR(NaiveBayes()), {"seed": [0]}, scoring=scoring, refit="error", cv=[(train, test)]
    )
    with sklearn.config_context(enable_metadata_routing=routing):
        search.fit(X, CODES, sample_weight=WEIGHTS)
    fitted = PR(NaiveBayes()).fit(X[train], CODES[train], WEIGHTS[train])
    expected = scoring["error"](fitted, X[test], CODES[test], WEIGHTS[test])
    assert search.best_score_ == expected != scoring["error"](fitted, X[test], CODES[test])


@pytest.mark.parametrize("ranker", RANKERS)
def test_a_pipeline_under_metadata_routing(ranker):
    alone = ranker(NaiveBayes()).fit(X, CODES, WEIGHTS)
    with sklearn.config_context(enable_metadata_routing=True):
        step = ranker(NaiveBayes()).set_fit_request(sample_weight="w")
        pipeline = clone(make_pipeline("passthrough", step)).fit(X, CODES, w=WEIGHTS)
        assert pipeline.score(X, CODES) == alone.score(X, CODES)
        assert pipeline.score(X, CODES, sample_weight=WEIGHTS) == alone.score(X, CODES, WEIGHTS)
    with pytest.raises(InvalidInputError, match="not 'groups'"):
        step.set_score_request(groups=True)


@pytest.mark.parametrize(
    "estimator", [NaiveBayes(), PR(NaiveBayes()), RICP(NaiveBayes())], ids=repr
)
def test_the_tools_get_sorted_columns_whatever_the_order_of_classes(estimator):
    unsorted = {"classes": [2, 0, 1]}
    found = cross_val_predict(estimator, X, CODES, cv=3, method="predict_proba", params=unsorted)
    assert (found.argmax(axis=1) == CODES).mean() > 0.9
    assert (
        cross_val_score(estimator, X, CODES, cv=3, scoring="neg_log_loss", params=unsorted).min()
        > -1
    )
    assert estimator.fit(X, CODES, **unsorted).classes_.tolist() == [0, 1, 2]


def test_their_not_fitted_error_catches_ours():
    with pytest.raises(NotFittedError) as caught:
        PR(NaiveBayes()).predict(X)
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert isinstance(error, NotFittedError)
        assert isinstance(error, InvalidInputError)


def test_feature_names_are_there_only_if_the_columns_have_names():
    ranker = OneVsOne(NaiveBayes())
    assert not hasattr(ranker, "feature_names_in_")
    assert ranker.fit(
        pd.DataFrame(X, columns=list("wxyz")), CODES
    ).feature_names_in_.tolist() == list("wxyz")
    assert not hasattr(ranker.fit(X, CODES), "feature_names_in_")
