"""RPC and one-vs-one as estimators."""

import pickle
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import cross_val_predict
from sklearn.multiclass import OneVsOneClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import exactrank
from exactrank import InvalidInputError, Ranking, Relation
from exactrank.formats import Classes, parse_preferences, read_dataset
from exactrank.learn import (
    RPC,
    Baseline,
    Forest,
    Logistic,
    NaiveBayes,
    Neighbours,
    OneVsOne,
    Stump,
    ranking_score,
)

pytestmark = pytest.mark.filterwarnings("error")
order = Ranking.from_order


def counted(y, weights=None, classes=None, **options):
    """Fitted on equal rows, where a stump gives each pair's weighted frequency."""
    return RPC(Stump(), **options).fit([[0]] * len(y), y, weights, classes=classes)


def with_relation(tenths, **options):
    y = [pair for a, b in tenths for pair in ([(a, b)], [(b, a)])]
    return counted(y, [w for r in tenths.values() for w in (r, 10 - r)], **options)


def blobs(rows, m, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % m
    return rng.normal(size=(rows, 2)) + 2 * np.column_stack([np.cos(y), np.sin(y)]), y


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        (["c>a>b", "b>a", ""], None),
        (np.array([["a>b; c>a"], ["b>a"], ["?"]]), None),
        (pd.Series(["c > a > b", "b>a", None]), None),
        ([order("cab"), order("ba"), order("c")], None),
        ([[("c", "a"), ("a", "b")], {("b", "a")}, []], None),
        ([{"a": 2, "b": 3, "c": 1}, {"a": 9, "b": 4, "c": None}, {"a": 1}], None),
        ([[2, 3, 1], [2, 1, None], [1, None, None]], "abc"),
        (np.array([[2, 3, 1], [3, 1, np.nan], [np.nan] * 3]), "abc"),
        (pd.DataFrame({"a": [2, 2, None], "b": [3, 1, None], "c": [1, None, 1]}), None),
        (
            pd.DataFrame({"c": [1, None, 1], "a": [2, 2, None], "b": [3, 1, None]}, dtype="Int64"),
            "abc",
        ),
        (parse_preferences(["c>a>b", "b>a", ""], labels="bca"), "abc"),
    ],
)
def test_every_form_teaches_just_the_pairs_that_it_orders(y, classes):
    model = counted(y, [3, 1, 5], classes)
    assert model.classes_.tolist() == ["a", "b", "c"]
    assert model.predict_relation([[0]]).tolist() == [[[0, 0.75, 0], [0.25, 0, 0], [1, 1, 0]]]


def test_a_bare_table_holds_the_positions_of_the_labels_0_1_2():
    assert counted([[2, 3, 1]]).predict_ranking([[0]]) == [order([2, 0, 1])]


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        ([0, 1, 2], None),
        (np.array([[1], [2]]), None),
        (pd.Series(["cat", "dog", None]), ["cat", "dog"]),
        ([">50K", "<=50K"], None),
        (["low", "mid", "x>5"], None),
        (["Home > Garden", "Toys > Lego"], ["Home > Garden", "Toys > Lego"]),
        (Classes(("a", "b"), np.arange(2)), None),
    ],
)
def test_class_labels_are_refused(y, classes):
    with pytest.raises(InvalidInputError, match="OneVsOne"):
        counted(y, classes=classes)


@pytest.mark.parametrize(
    "learner",
    [
        Stump(),
        Baseline(),
        Logistic(),
        LogisticRegression(),
        Neighbours(),
    ],
    ids=repr,
)
@pytest.mark.parametrize(
    ("tie", "order"), [("a=b", "b>a"), ([1, 1], [2, 1]), ("b=a; a=b", {"b": 1, "a": 2})]
)
def test_a_tie_teaches_half_of_each_order(learner, tie, order):
    model = RPC(learner).fit([[0]] * 100, [tie] * 99 + [order])
    assert model.predict_relation([[0]])[0, 1, 0] == pytest.approx(0.505, abs=1e-4)


def test_a_tie_is_not_an_unknown_pair_in_a_data_set():
    for first, share in (("a>b=c", 0.75), ("a>b; a>c", 1), ("a>b; b=c", 0.75)):
        model = counted(parse_preferences(["", first, "c>b"])[1:])
        assert model.predict_relation([[0]])[0, 2, 1] == share


@pytest.mark.parametrize(
    "y",
    [
        ["a>b", "c", "", "b=d"],
        [order("ab"), order("c"), None, {"b": 1, "d": 1, "a": None}],
        [[1, 2, None, None], [None, None, 1, None], [None] * 4, [None, 1, None, 1]],
        parse_preferences(["a>b", "c", "", "b=d"]),
    ],
)
def test_the_labels_of_a_top_k_list_beat_those_left_out(y):
    (relation,) = counted(y, classes="abcd", unranked="last").predict_relation([[0]])
    upper = [relation[i, j] for i, j in combinations(range(4), 2)]
    assert upper == pytest.approx([1 / 2, 1 / 2, 1 / 2, 2 / 3, 3 / 4, 1 / 2])


def test_predict_gives_positions_in_the_order_of_the_columns_of_y():
    y = pd.DataFrame({"tea": [1, 3] * 3, "cola": [3, 1] * 3, "water": [2] * 6})
    pipeline = make_pipeline(StandardScaler(), RPC(Stump()))
    assert cross_val_predict(pipeline, [[0], [1]] * 3, y, cv=3).tolist() == y.to_numpy().tolist()
    with pytest.raises(ValueError, match=r"multiclass-multioutput"):
        get_scorer("accuracy")(pipeline.fit([[0], [1]] * 3, y), [[0], [1]] * 3, y)


@pytest.mark.parametrize("middle", ["b>c", "d>b>c"])
def test_folds_with_different_labels_are_not_stacked(middle):
    X, y = [[0]] * 6, ["a>b>c", middle, "b>c", "b>c", "b>c", "b>c>d"]
    with pytest.raises(InvalidInputError, match=r"\['b', 'c', 'd'\].*classes"):
        cross_val_predict(RPC(Stump()), X, y, cv=2)
    found = cross_val_predict(RPC(Stump()), X, y, cv=2, params={"classes": "abcd"})
    assert found.shape == (6, 4)
    assert (found[:, 1] < found[:, 2]).all()


def test_a_prediction_keeps_its_labels_in_a_pickle_and_is_otherwise_an_array():
    predicted = pickle.loads(pickle.dumps(RPC(Stump()).fit([[0]], ["b>a"]).predict([[0]])))
    assert (predicted.classes_, repr(predicted)) == (["a", "b"], "array([[2, 1]])")
    assert (type(predicted.sum()), type(predicted - 1)) == (np.intp, np.ndarray)


def test_a_prediction_is_scored_by_its_labels():
    predicted = RPC(Stump()).fit([[0]], ["c>b>a"], classes="cba").predict([[0]])
    for y in (["c>b>a"], ["c>b"], ["b>a>z"], pd.DataFrame({"a": [3], "b": [2], "c": [1]})):
        assert ranking_score(y, predicted) == 1
    unnamed = RPC(Stump()).fit([[0]], [[3, 2, 1]]).predict([[0]])
    assert ranking_score(pd.DataFrame({"c": [3], "b": [2], "a": [1]}), unnamed) == 1


def test_a_masked_position_is_unranked():
    y = np.ma.array([[1, 2, 3]], mask=[[0, 0, 1]])
    assert RPC(Stump()).fit([[0]], y).predict_votes([[0]]).tolist() == [[1.5, 0.5, 1]]


@pytest.mark.parametrize(
    ("y", "classes", "message"),
    [
        ([[2, 0, 1]], None, "row 0"),
        ([[1, 2], [1, 2, 3]], None, "position"),
        ([[1, 2]], "abc", "2 positions a row, for 3 labels"),
        (pd.DataFrame({"first": ["a"], "second": ["b"]}), None, "Ranking.from_order"),
        ([["a", "b"]], None, "row 0"),
        ([order("ab"), 7], None, "row 1"),
        ([[], [("a", "b"), ("b", "a")]], None, "row 1: .*'[ab]'"),
        ([[("a", "a")]], None, "row 0: .*'a'"),
        ([[(["a"], "b")]], None, "row 0"),
        ([{"a": 0.9, "b": 0.1}], None, "row 0"),
        (["a>b", "a>z"], "ab", "'z', which is not in classes"),
        ([[], []], None, "classes="),
    ],
)
def test_preferences_without_one_meaning_are_refused(y, classes, message):
    with pytest.raises(InvalidInputError, match=message):
        counted(y, classes=classes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"loss": "ulam"}, "loss.*'ulam'"),
        ({"votes": "fuzzy"}, "votes.*'fuzzy'"),
        ({"ties": "frequency"}, "need classes"),
        ({"unranked": "first"}, "unranked.*'first'"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_bad_parameters_are_refused_before_training(options, message):
    with pytest.raises(InvalidInputError, match=message):
        counted(["a>b"], **options)


def test_rows_must_match_and_fit_must_come_first():
    with pytest.raises(InvalidInputError, match=r"X.* 2 .*y.* 1"):
        RPC(Stump()).fit([[0], [1]], ["a>b"])
    for method in ("predict_ranking", "predict_relation", "predict_votes", "predict_top"):
        with pytest.raises(InvalidInputError, match="not fitted"):
            getattr(RPC(Stump()), method)([[0]])


@pytest.mark.parametrize(
    "learner", [Stump(), NaiveBayes(), Logistic(), Forest(), LogisticRegression()], ids=repr
)
def test_a_pair_never_seen_gives_one_half_and_one_seen_one_way_gives_1(learner):
    model = RPC(learner).fit([[0], [1], [2]], ["a>b", "a>b", "b>a"], [1, 1, 0], classes="abc")
    assert model.predict_relation([[5]]).tolist() == [[[0, 1, 0.5], [0, 0, 0.5], [0.5, 0.5, 0]]]


def test_each_pair_model_is_the_learner_on_the_rows_that_order_the_pair():
    rng = np.random.default_rng(0)
    X, positions = rng.normal(size=(60, 2)), rng.random((60, 3)).argsort() + 1.0
    positions[rng.random((60, 3)) < 0.25] = np.nan
    relations = RPC(LogisticRegression()).fit(X, positions).predict_relation(X)
    for i, j in combinations(range(3), 2):
        first, second = positions[:, i] < positions[:, j], positions[:, j] < positions[:, i]
        peer = LogisticRegression().fit(X[first | second], first[first | second])
        assert relations[:, [j, i], [i, j]] == pytest.approx(peer.predict_proba(X), abs=1e-6)


def test_one_fit_ranks_for_each_loss_as_the_exact_layer_does():
    rules = {
        "spearman": exactrank.weighted_voting,
        "kendall": exactrank.kemeny,
        "position": exactrank.ric_p,
    }
    rng, all_differ = np.random.default_rng(0), 0
    for _ in range(25):
        tenths = {pair: int(rng.integers(11)) for pair in combinations("abcde", 2)}
        exact = Relation.from_pairs({pair: Fraction(r, 10) for pair, r in tenths.items()})
        model = with_relation(tenths).set_params(learner=None)  # so it cannot train again
        found = {loss: model.predict_ranking([[0]], loss=loss)[0] for loss in rules}
        for loss, rule in rules.items():
            assert found[loss] in rule(exact)
            (positions,) = model.set_params(loss=loss).predict([[0]])
            assert positions.tolist() == [found[loss].position(label) for label in "abcde"]
        model.set_params(loss="spearman", votes="hard")
        assert model.predict_ranking([[0]])[0] in exactrank.copeland(exact)
        all_differ += len(set(found.values())) == 3
    assert all_differ


def test_a_cycle_ties_the_hard_votes_and_coins_break_it():
    model = with_relation({"ab": 6, "ac": 4, "bc": 9})
    assert model.predict_votes([[0]])[0] == pytest.approx([1, 1.3, 0.7])
    assert model.set_params(votes="hard").predict_votes([[0]]).tolist() == [[1, 1, 1]]
    queries = np.arange(60)[:, None]
    positions = model.predict(queries).tolist()
    assert len(set(map(tuple, positions))) == 6
    assert [model.predict([query])[0].tolist() for query in queries[:9]] == positions[:9]
    assert model.set_params(seed=1).predict(queries).tolist() != positions


@pytest.mark.parametrize("loss", ["spearman", "kendall", "position"])
def test_one_label_and_no_queries(loss):
    model = counted([order("a")], loss=loss)
    assert model.predict_ranking([[0]]) == [order("a")]
    assert model.predict_top([[0]]).duels.tolist() == [0]
    model = counted(["a>b>c"], loss=loss)
    assert model.predict_ranking(np.empty((0, 1))) == []
    assert len(model.predict_top(np.empty((0, 1))).labels) == 0


class Counting(LogisticRegression):
    rows = 0

    def predict_proba(self, X):
        Counting.rows += len(X)
        return super().predict_proba(X)


@pytest.mark.parametrize("votes", ["soft", "hard"])
def test_predict_top_evaluates_only_the_duels_that_it_reports(votes, monkeypatch):
    X, y = blobs(60, 6)
    model = OneVsOne(Counting(), votes=votes).fit(X, y)
    monkeypatch.setattr(Counting, "rows", 0)
    top = model.predict_top(X)
    assert Counting.rows == top.duels.sum() < 60 * 15
    assert (top.labels == model.predict(X)).all()


def test_qweighted_asks_under_a_third_of_the_duels_on_letter(shared):
    letter = read_dataset(shared / "data/uci/letter.arff")
    model = OneVsOne(Logistic()).fit(letter.features[:3000], letter.target[:3000])
    queries = letter.features[16_000:16_100]
    top = model.predict_top(queries)
    assert top.duels.mean() < 325 / 3
    assert (top.labels == model.predict(queries)).all()


def test_one_vs_one_has_the_votes_of_scikit_learns():
    X, y = blobs(100, 5)
    theirs = OneVsOneClassifier(LogisticRegression()).fit(X, y).decision_function(X)
    assert (OneVsOne(LogisticRegression()).fit(X, y).predict_votes(X) == np.round(theirs)).all()


def test_one_vs_one_takes_the_stump_with_fewest_errors_by_default():
    # Cutting at 0.5 makes 5 errors and leaves less entropy; cutting at 1.5 makes 4.
    X, y = [[0]] * 5 + [[1]] * 5 + [[2]] * 10, list("aaaaa" + "aaabb" + "aabbbbbbbb")
    assert OneVsOne().fit(X, y).predict([[1]]).tolist() == ["a"]
    assert OneVsOne(Stump()).fit(X, y).predict([[1]]).tolist() == ["b"]


def test_top_k_risk_averages_over_ties():
    model = OneVsOne().fit([[0]] * 5, list("aabbc"))
    assert [model.top_k_risk([[0]], ["a"], k) for k in (1, 2, 3)] == [0.5, 0, 0]
    assert model.top_k_risk([[0]] * 3, ["b", "c", "new"], 2, [2, 1, 1]) == 0.5
    assert model.top_k_risk([[0]], ["new"], 3) == 1
    assert model.set_params(ties="frequency").top_k_risk([[0]], ["a"], 1) == 0
    with pytest.raises(InvalidInputError, match="k = 4"):
        model.top_k_risk([[0]], ["a"], 4)


def test_a_fitted_model_survives_pickling():
    X, _ = blobs(30, 3)
    model = RPC(Forest(trees=5)).fit(X, X.argsort() + 1)
    assert pickle.loads(pickle.dumps(model)).predict_ranking(X) == model.predict_ranking(X)


def test_too_many_labels_are_refused(capped):
    done = capped(
        "from exactrank.learn import RPC, Logistic\n"
        "RPC(Logistic()).fit([[0]] * 9000, [f'a{i}>b{i}' for i in range(9000)])"
    )
    assert "LimitError: y: rows x labels x labels" in done.err


def test_one_vs_one_ranks_as_rpc_does_on_top_1_lists():
    X, y = blobs(40, 5)
    for loss, votes in product(("spearman", "kendall", "position"), ("soft", "hard")):
        lists = RPC(NaiveBayes(), loss=loss, votes=votes, unranked="last")
        lists.fit(X, [order([label]) for label in y.tolist()])
        classifier = OneVsOne(NaiveBayes(), loss=loss, votes=votes).fit(X, y)
        assert classifier.predict_ranking(X) == lists.predict_ranking(X)
        if votes == "soft":
            assert classifier.top_k_risk(X, y, 1) == pytest.approx(1 - classifier.score(X, y))


@pytest.mark.parametrize(("kind", "y"), [(OneVsOne, ["a", "b"]), (RPC, ["a>b", "b>a"])])
def test_a_generator_is_as_good_as_a_list(kind, y):
    X = [[1], [2]]
    fitted = kind(Stump()).fit(X, iter(y), classes=iter("ab"))
    assert fitted.score(X, iter(y)) == 1
