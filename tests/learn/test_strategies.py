"""PR, RIC and RIC-P as estimators, alone and inside scikit-learn."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from exactrank import Ranking
from exactrank.errors import InvalidInputError
from exactrank.learn import PR, RIC, RICP, NaiveBayes, Stump, evaluate
from tests.learn.toy_learners import Prior, random_classes

each_strategy = pytest.mark.parametrize("strategy", [PR, RIC, RICP])
IRIS = load_iris(return_X_y=True)


def test_retraining_a_stump_reverses_two_labels_as_in_figure_2():
    diamonds = [[x, y] for x in (1, 2, 4) for y in (1, 2, 5, 6)]
    stars = [[2, 4], [3, 5], [6, 4], [7, 6], [8, 5], [9, 6]]
    bullets = [[3, 2], [6, 1], [7, 3], [8, 1], [9, 2]]
    X, y = diamonds + stars + bullets, ["diamond"] * 12 + ["star"] * 6 + ["bullet"] * 5
    query, pr = [[3, 1]], PR(Stump()).fit(X, y, classes=["diamond", "star", "bullet"])
    assert pr.predict_proba(query)[0] == pytest.approx([1 / 15, 12 / 15, 2 / 15])
    assert str(pr.predict_ranking(query)[0]) == "diamond>star>bullet"
    assert Stump().fit(X[12:], y[12:]).predict_proba(query).tolist() == [[1, 0]]
    assert str(RIC(Stump()).fit(X, y).predict_ranking(query)[0]) == "diamond>bullet>star"


def test_with_nominal_naive_bayes_all_three_strategies_agree():
    rng = np.random.default_rng(0)
    X, y = rng.choice(list("uvw"), (200, 4)), rng.integers(0, 5, 200)
    pr, ric, ric_p = (s(NaiveBayes()).fit(X, y) for s in (PR, RIC, RICP))
    assert pr.predict_ranking(X) == ric.predict_ranking(X) == ric_p.predict_ranking(X)
    assert ric_p.predict_proba(X) == pytest.approx(pr.predict_proba(X))
    assert ric.predict_proba(X) == pytest.approx(pr.predict_proba(X))


@pytest.mark.parametrize(("strategy", "name"), [(PR, "pr"), (RIC, "ric"), (RICP, "ric-p")])
def test_rankings_have_the_position_error_that_evaluate_reports(strategy, name):
    data = random_classes(4)
    train, test = data[:10], data[10:]
    fitted = strategy(Stump(), ties="frequency").fit(train.features, train.target)
    rankings = zip(fitted.predict_ranking(test.features), test.target.codes, strict=True)
    error = np.mean([ranking.position(data.labels[code]) for ranking, code in rankings])
    assert (
        error == evaluate(data, Stump(), name, protocol="split:10", ties="frequency").position_error
    )


@each_strategy
def test_a_query_gets_the_same_ranking_alone_and_in_a_batch(strategy):
    data = random_classes(0)
    fitted = strategy(Stump()).fit(data.features, data.target)
    batch = fitted.predict_ranking(data.features)
    assert batch == [fitted.predict_ranking(data.features[[row]])[0] for row in range(20)]
    assert batch == pickle.loads(pickle.dumps(fitted)).predict_ranking(data.features)
    assert fitted.predict(data.features).tolist() == [ranking.order[0] for ranking in batch]
    assert {ranking.labels for ranking in batch} == {frozenset(data.labels)}
    assert fitted.predict_ranking(data.features[:0]) == []


@each_strategy
def test_labels_without_rows_come_last_in_an_order_that_the_seed_draws(strategy):
    def order(**options):
        fitted = strategy(Prior(), **options).fit([[0]] * 3, list("bbd"), classes="abcd")
        return "".join(fitted.predict_ranking([[0]])[0].order)

    assert {order(seed=seed) for seed in range(12)} == {"bdac", "bdca"}
    assert {order(seed=seed, ties="frequency") for seed in range(12)} == {"bdac"}


def test_ric_trains_a_subset_once_and_only_when_needed():
    learner = Prior()
    fitted = RIC(learner).fit([[0]] * 6, list("aaabbc"))
    fitted.predict([[0]])
    assert len(learner.trained) == 1
    fitted.predict_ranking([[0], [1]])
    fitted.predict_ranking([[2]])
    assert learner.trained == [(0, 0, 0, 1, 1, 2), (1, 1, 2)]


def test_ric_is_not_changed_by_later_changes_to_its_arguments():
    X, weights = IRIS[0].copy(), np.ones(150)
    expected = RIC(Stump()).fit(X, IRIS[1]).predict_ranking(X)
    fitted = RIC(Stump()).fit(X, IRIS[1], weights)
    X[:], weights[:100] = 0, 1e-9
    assert fitted.predict_ranking(IRIS[0]) == expected


@each_strategy
def test_it_works_in_pipelines_and_cross_validation(strategy):
    estimator = strategy(NaiveBayes(), seed=3)
    assert is_classifier(estimator)
    assert repr(clone(estimator)) == f"{strategy.__name__}(learner=NaiveBayes(), seed=3)"
    pipeline = make_pipeline(StandardScaler(), estimator)
    assert cross_val_score(pipeline, *IRIS, cv=3).mean() > 0.9
    assert -0.5 < cross_val_score(pipeline, *IRIS, cv=3, scoring="neg_log_loss").mean() < 0


def test_a_grid_search_reaches_the_base_learner():
    grid = {"learner": [DecisionTreeClassifier(random_state=0)], "learner__max_depth": [1, 3]}
    search = GridSearchCV(PR(Stump()), grid, cv=3).fit(*IRIS)
    assert search.best_estimator_.get_params()["learner__max_depth"] == 3
    with pytest.raises(InvalidInputError, match="no parameter 'depth'"):
        PR(Stump()).set_params(learner__depth=2)


def test_a_foreign_learner_gives_its_own_probabilities_in_the_right_columns():
    X, y, weights = IRIS[0], IRIS[1] * 2, np.linspace(1, 2, 150)
    learner = LogisticRegression(max_iter=500)
    p = PR(learner).fit(X, y, weights, classes=range(5)).predict_proba(X)
    assert not hasattr(learner, "coef_")
    assert p[:, ::2] == pytest.approx(clone(learner).fit(X, y, weights).predict_proba(X))
    assert not p[:, 1::2].any()


@each_strategy
@pytest.mark.parametrize(
    "learner", [LinearSVC(), DecisionTreeClassifier(), KNeighborsClassifier(1)]
)
def test_a_foreign_learner_takes_nominal_and_missing_values(strategy, learner):
    X = [["red", 0.1], ["red", None], ["green", 0.2], ["green", 0.1], ["blue", 0.2], ["blue", 0.1]]
    fitted = strategy(learner).fit(X * 2, list("aabbcc") * 2)
    assert fitted.predict(X).tolist() == list("aabbcc")
    assert len(fitted.predict_ranking([[None, None]])[0]) == 3


def test_a_failing_foreign_learner_is_named():
    with pytest.raises(InvalidInputError, match=r"KNeighborsClassifier\.fit failed.*sample_weight"):
        PR(KNeighborsClassifier()).fit([[0], [1]], [0, 1], [1, 2])

    class Unsound:
        def fit(self, X, y):
            pass

        def predict_proba(self, X):
            return np.full((len(X), 2), np.nan)

    with pytest.raises(InvalidInputError, match="Unsound"):
        PR(Unsound()).fit([[0], [1]], [0, 1]).predict([[0]])


@each_strategy
def test_predicting_needs_a_successful_fit(strategy):
    estimator = strategy(Stump()).fit([[0], [1]], ["a", "b"])
    assert estimator.predict_ranking([[1]]) == [Ranking.from_order("ba")]
    with pytest.raises(InvalidInputError, match=r"X.* 1 .*y.* 2"):
        estimator.fit([[0, 1]], [0, 1])
    with pytest.raises(InvalidInputError, match="not fitted"):
        estimator.predict([[0, 1]])
