"""The scorers, and the pairwise estimators inside scikit-learn's tools."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import kendalltau, spearmanr
from sklearn.base import clone, is_classifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from exactrank import InvalidInputError, LimitError, Ranking
from exactrank.formats import Dataset, parse_preferences
from exactrank.learn import (
    PR,
    RPC,
    Baseline,
    Forest,
    Logistic,
    OneVsOne,
    evaluate,
    ranking_score,
    scorer,
)
from exactrank.learn.inputs.features import as_features

pytestmark = pytest.mark.filterwarnings("error")

RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 3))
ORDERS = np.argsort(-X + RNG.normal(size=X.shape) / 4, axis=1)
POSITIONS = np.argsort(ORDERS, axis=1) + 1
RANKINGS = [Ranking.from_order(order) for order in ORDERS.tolist()]
TOP = np.array(list("abc"))[ORDERS[:, 0]]


@pytest.fixture(scope="module")
def always_adbc():
    return RPC(Logistic()).fit([[0]], ["a>d>b>c"])


@pytest.mark.parametrize(
    ("name", "expected"),
    [  # against d > b > a > c
        ("kendall_tau", 1 / 3),
        ("spearman_rho", 2 / 5),
        ("kendall", -2),
        ("spearman", -6),
        ("footrule", -4),
        ("hamming", -3),
        ("cayley", -2),
        ("ulam", -1),
        ("zero_one", -1),
    ],
)
def test_ranking_scorers(always_adbc, name, expected):
    score = pickle.loads(pickle.dumps(scorer(name)))
    assert score(always_adbc, [[0]], ["d>b>a>c"]) == pytest.approx(expected)
    assert score(always_adbc, [[0]], [[3, 2, 4, 1]]) == pytest.approx(expected)


def test_position_scorers(always_adbc):
    rows, y = [[0]] * 2, ["d", "c"]
    assert scorer("position_error")(always_adbc, rows, y, [3, 1]) == -2.5
    assert scorer("normalized_position_error")(always_adbc, rows, y) == pytest.approx(-2 / 3)
    assert scorer("top_k", k=2)(always_adbc, rows, y) == -0.5
    assert scorer("position_error")(always_adbc, [[0]], ["never seen"]) == -5


def test_score_is_tau_over_the_rows_that_order_a_pair(always_adbc):
    assert always_adbc.score([[0]] * 4, ["a>b", "c>b", "", "a=b"], [3, 1, 9, 9]) == 0.5


def test_ties_in_the_truth_count_as_in_tau_b():
    model = RPC(Logistic()).fit([[0]], ["a>b>c>d>e"])
    for y, tau in (("a>b=c=d=e", 4 / 40**0.5), ("a=b>c", 2 / 6**0.5), ("a>b; a>c", 1)):
        assert model.score([[0]], [y]) == pytest.approx(tau)
    rho = spearmanr([1, 2, 3, 4, 5], [1, 2, 2, 2, 2]).statistic
    assert scorer("spearman_rho")(model, [[0]], ["a>b=c=d=e"]) == pytest.approx(rho)
    data = Dataset(
        as_features([[0], [0]]), parse_preferences(["a>b>c>d>e", "a>b=c=d=e"]), np.ones(2)
    )
    result = evaluate(data, Logistic(), "rpc", protocol="split:1")
    assert (result.kendall_tau, result.spearman_rho) == pytest.approx((4 / 40**0.5, rho))


@pytest.mark.parametrize(
    ("name", "peer"), [("kendall_tau", kendalltau), ("spearman_rho", spearmanr)]
)
def test_two_tables_score_as_in_scipy(name, peer):
    true, predicted = np.random.default_rng(0).integers(1, 5, (2, 30, 6))
    expected = [peer(*row).statistic for row in zip(true, predicted, strict=True)]
    assert ranking_score(true, predicted - 9.5, name) == pytest.approx(np.mean(expected))
    frames = (
        pd.DataFrame(true, columns=list("abcdef")),
        pd.DataFrame(predicted, columns=list("abcdef")),
    )
    assert ranking_score(frames[0], frames[1].iloc[:, ::-1], name) == pytest.approx(
        np.mean(expected)
    )
    assert ranking_score(true, np.zeros((30, 6)), name) == 0


@pytest.mark.parametrize(
    ("predicted", "named"),
    [
        (pd.DataFrame({"a": [1], "B": [2]}), "'b'"),
        ([[1, np.nan]], "NaN"),
        ([[1, 2, 3]], "3 columns"),
    ],
)
def test_a_table_that_does_not_match_is_refused(predicted, named):
    with pytest.raises(InvalidInputError, match=named):
        ranking_score(pd.DataFrame({"a": [1], "b": [2]}), predicted)


def test_predicted_ties_are_averaged_over_in_a_loss():
    assert ranking_score([[1, 2, 3]], [[0, 0, 0]], "kendall") == -1.5
    assert ranking_score([[1, 2, 3]], [[0, 0, 1]], "zero_one") == -0.5
    with pytest.raises(LimitError, match="row 0"):
        ranking_score(np.arange(1, 10)[None], np.zeros((1, 9)), "ulam")


def test_any_estimator_that_predicts_numbers_is_scored():
    regressor = make_pipeline(StandardScaler(), LinearRegression()).fit(X, POSITIONS)
    predicted = regressor.predict(X)
    expected = np.mean(
        [kendalltau(*row).statistic for row in zip(predicted, POSITIONS, strict=True)]
    )
    for y in (POSITIONS, RANKINGS, pd.DataFrame(POSITIONS, columns=list("zyx"))):
        assert scorer("kendall_tau")(regressor, X, y) == pytest.approx(expected)
    places = predicted.argsort().argsort()[np.arange(60), ORDERS[:, 0]] + 1
    for y in (TOP, ORDERS[:, 0]):
        assert scorer("position_error")(regressor, X, y) == pytest.approx(-places.mean())


def test_a_label_unknown_in_training_counts_as_predicted_last(always_adbc):
    assert always_adbc.score([[0]] * 2, ["a>b>new", "new>a"], [3, 1]) == 0.5
    assert scorer("kendall")(always_adbc, [[0]] * 2, ["new>a>d>b>c", "d>a>b>c"]) == -2.5
    y = ["9>" + str(RANKINGS[0]), *map(str, RANKINGS[1:])]
    for scoring in (None, scorer("footrule")):
        grid = {"learner": [Baseline(), Logistic()]}
        search = GridSearchCV(RPC(Baseline()), grid, scoring=scoring, cv=3).fit(X, y)
        assert search.best_index_ == 1


def test_the_truth_is_read_as_the_estimator_reads_its_target():
    model = RPC(Logistic(), unranked="last").fit([[0]], ["a>b>c>d"])
    assert model.score([[0]], ["b>c"]) == pytest.approx(1 / 5)
    assert model.score([[0]], ["b"]) == pytest.approx(1 / 3)
    assert scorer("kendall_tau", unranked="unknown")(model, [[0]], ["b>c"]) == 1


@pytest.mark.parametrize(
    ("name", "k", "y", "message"),
    [
        ("tau", None, ["a>b"], "'tau'"),
        ("top_k", None, ["a"], "needs k"),
        ("kendall", 2, ["a>b"], "top_k"),
        ("top_k", 9, ["a"], "outside 1..4"),
        ("kendall_tau", None, ["a"], "rankings are needed"),
        ("position_error", None, ["a>b"], "'a>b'"),
        ("ulam", None, ["a>b>c=d"], "ulam.*row 0"),
        ("spearman_rho", None, ["a>b; c>d"], "spearman_rho"),
        ("kendall_tau", None, ["A>B"], "'A'"),
        ("kendall_tau", None, ["a>b", "a>b"], "X.* 1 .*y.* 2"),
    ],
)
def test_misuse_is_named(always_adbc, name, k, y, message):
    with pytest.raises(InvalidInputError, match=message):
        scorer(name, k=k)(always_adbc, [[0]], y)


def test_a_plain_classifier_is_told_how_to_rank():
    with pytest.raises(InvalidInputError, match="in PR"):
        scorer("position_error")(Logistic().fit(X, TOP), X, TOP)


def test_clone_copies_the_parameters_and_not_the_fit():
    copy = clone(RPC(Forest(trees=3), loss="kendall").fit(X, RANKINGS))
    assert repr(copy) == "RPC(learner=Forest(trees=3), loss='kendall')"
    assert not hasattr(copy, "classes_")
    assert is_classifier(clone(OneVsOne()))


@pytest.mark.parametrize(
    "y",
    [RANKINGS, POSITIONS, pd.DataFrame(POSITIONS, columns=list("abc")), list(map(str, RANKINGS))],
    ids=["rankings", "positions", "frame", "text"],
)
def test_cross_val_score_gives_each_folds_tau(y):
    expected = []
    for train, test in KFold(3).split(X):
        votes = RPC(Logistic()).fit(X[train], POSITIONS[train]).predict_votes(X[test])
        rows = zip(-votes, POSITIONS[test], strict=True)
        expected.append(np.mean([kendalltau(*row).statistic for row in rows]))
    assert cross_val_score(RPC(Logistic()), X, y, cv=3) == pytest.approx(expected)


def test_scorers_reach_through_pipelines_and_searches():
    pipeline = make_pipeline(FunctionTransformer(np.negative), RPC(Logistic()))
    grid = {"rpc__learner__penalty": [1e6, 1], "rpc__loss": ["spearman", "kendall"]}
    search = GridSearchCV(pipeline, grid, scoring=scorer("footrule"), cv=2).fit(X, RANKINGS)
    assert search.best_params_["rpc__learner__penalty"] == 1
    alone = clone(search.best_estimator_[-1]).fit(-X, RANKINGS)
    assert scorer("kendall_tau")(search, X, RANKINGS) == alone.score(-X, RANKINGS) > 0.7


@pytest.mark.parametrize(
    "learner",
    [
        make_pipeline(StandardScaler(), LogisticRegression()),
        DecisionTreeClassifier(random_state=0),
        LinearSVC(),  # which has no probabilities
    ],
    ids=["pipeline", "tree", "svm"],
)
def test_scikit_learn_classifiers_are_base_learners(learner):
    assert cross_val_score(RPC(learner), X, RANKINGS, cv=2).mean() > 0.5


@pytest.mark.parametrize(
    "ranker", [OneVsOne(), OneVsOne(Forest(trees=9), votes="soft"), PR(Logistic())], ids=repr
)
def test_top_1_loss_is_the_error_rate(ranker):
    accuracy = cross_val_score(ranker, X, TOP, cv=3)
    loss = cross_val_score(ranker, X, TOP, cv=3, scoring=scorer("top_k", k=1))
    assert accuracy == pytest.approx(1 + loss)
    assert accuracy.mean() > 1 / 3
