"""Lists, arrays and data frames give the same encoded rows, or a clear error."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

from exactrank import Ranking
from exactrank.data import Attribute, Classes, Features
from exactrank.errors import InvalidInputError
from exactrank.formats import parse_preferences
from exactrank.learn import PR, RICP, NaiveBayes, OneVsOne, Stump, scorer
from exactrank.learn.inputs.features import as_features
from exactrank.learn.inputs.targets import as_classes
from tests.learn.toy_learners import only_classes

ROWS = [[1.5, "red"], [None, "blue"], [3, None]]
FRAME = pd.DataFrame({"size": [1.0, 2.0, 8.0, 9.0], "colour": ["red", "red", "blue", "red"]})


@pytest.mark.parametrize(
    "X",
    [
        ROWS,
        tuple(map(tuple, ROWS)),
        np.array(ROWS, dtype=object),
        np.ma.masked_equal(np.array([[1.5, "red"], [-9, "blue"], [3, -9]], dtype=object), -9),
        np.array([["1.5", "red"], ["?", "blue"], ["3", ""]]),
        pd.DataFrame(ROWS),
        pd.DataFrame(ROWS, index=[7, 7, 2]).convert_dtypes(),
    ],
)
def test_every_kind_of_table_reads_alike(X):
    features = as_features(X)
    assert [attribute.values for attribute in features.attributes] == [None, ("blue", "red")]
    np.testing.assert_array_equal(features.values, [[1.5, 1], [np.nan, 0], [3, np.nan]])


def test_masked_numbers_are_missing():
    features = as_features(np.ma.masked_equal([[1.5], [-999.0]], -999))
    np.testing.assert_array_equal(features.values, [[1.5], [np.nan]])


@pytest.mark.filterwarnings("error")
def test_gaps_do_not_make_a_column_of_words_look_numeric():
    assert as_features([["red"], ["?"], [""], ["1"], ["blue"]]).attributes[0].nominal


def test_dates_in_a_query_are_not_taken_for_numbers():
    days = np.array([["2020-01-01"]], dtype="datetime64[ns]")
    with pytest.raises(InvalidInputError, match="holds datetime"):
        Stump().fit([[1], [2]], ["a", "b"]).predict(days)


def test_a_frame_with_some_numbered_columns_is_matched_by_name():
    frame = pd.DataFrame({"x": [1, 9], 2020: [0, 0]})
    assert Stump().fit(frame, ["a", "b"]).predict(frame[[2020, "x"]]).tolist() == ["a", "b"]


def test_categories_and_booleans_are_nominal():
    frame = pd.DataFrame({"n": pd.Categorical([2, None, 3], [3, 2]), "b": [True, False, True]})
    features = as_features(frame)
    assert features.attributes == (Attribute("n", ("3", "2")), Attribute("b", ("False", "True")))
    np.testing.assert_array_equal(features.values, [[1, 1], [np.nan, 0], [0, 1]])


def test_a_declared_value_without_rows_counts_and_an_undeclared_one_is_missing():
    colours = pd.Categorical(["red", "red", "green"], categories=["red", "green", "blue"])
    fitted = PR(NaiveBayes()).fit(pd.DataFrame({"colour": colours}), list("aab"))
    assert fitted.predict_proba([["blue"]])[0, 0] == pytest.approx(6 / 11)
    with pytest.warns(UserWarning, match="'pink'"):
        assert fitted.predict_proba([["pink"]])[0, 0] == pytest.approx(3 / 5)


def test_columns_and_values_are_matched_by_name():
    fitted = NaiveBayes().fit(FRAME, list("aabb"))
    expected = fitted.predict_proba(FRAME)
    reordered = Features(
        (Attribute("colour", ("red", "blue")), Attribute("size")),
        np.array([[0, 1.0], [0, 2], [1, 8], [0, 9]]),
    )
    for X in (FRAME.assign(id=1)[["id", "colour", "size"]], FRAME.to_numpy(), reordered):
        np.testing.assert_array_equal(fitted.predict_proba(X), expected)
    with pytest.raises(InvalidInputError, match=r"lacks columns.*colour"):
        fitted.predict(FRAME.rename(columns={"colour": "color"}))
    with pytest.raises(InvalidInputError, match=r"1 columns.* 2"):
        fitted.predict([[1.0]])


@pytest.mark.parametrize(
    ("y", "labels"),
    [
        ([10, 2, 10], [2, 10]),
        (np.array([[10], [2], [10]]), [2, 10]),
        (pd.Series(["b", "a", "b"], index=[5, 3, 1]), ["a", "b"]),
        ([1, "1", 1], ["1", 1]),
        ([(1, 2), (0, 5), (1, 2)], [(0, 5), (1, 2)]),
        (Classes(("z", "a", "none"), np.array([1, 0, 1])), ["z", "a", "none"]),
    ],
)
@pytest.mark.filterwarnings("ignore:A column-vector")
def test_labels_keep_their_values(y, labels):
    found, codes = as_classes(y)
    assert (found.tolist(), codes.tolist()) == (labels, [1, 0, 1])
    assert Stump().fit([[1], [0], [1]], y).score([[1], [0], [0]], y) == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    "y",
    [
        ["a>b", "b>a"],
        ["a>b", "b>c", "c>a"],
        ["a>b>c", "a>b=c"],
        ["a > b > c", "a=c>b; d>e", "c>a", "b"],
        [Ranking.from_order("ab")] * 2,
        parse_preferences(["a>b"] * 2),
        [{"a": 1, "b": 2}] * 2,
        pd.DataFrame({"a": [1, 2], "b": [2, 1]}),
    ],
)
@pytest.mark.parametrize("classifier", [RICP(Stump()), OneVsOne(), NaiveBayes()], ids=repr)
def test_a_classifier_refuses_a_ranked_target(classifier, y):
    with pytest.raises(InvalidInputError, match="RPC"):
        classifier.fit([[0]] * len(y), y)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("names", "declared"),
    [
        (["Home > Garden", "Toys > Lego"], False),
        (["pH=7", "pH>7"], False),
        (["Home > Garden > Tools", "Home > Tools"], False),
        (["x>y", "y>x"], True),
        (["?", "a"], True),
    ],
)
def test_a_classifier_never_parses_a_label(names, declared):
    X, y = [[0], [1]], names
    fitted = OneVsOne().fit(X, y, classes=y if declared else None)
    assert fitted.predict(X).tolist() == y
    assert (fitted.score(X, y), fitted.score(X, y[::-1])) == (1, 0)
    assert scorer("position_error")(fitted, X, y[::-1]) == -2
    with pytest.raises(InvalidInputError, match="class labels"):
        scorer("kendall_tau")(fitted, X, y)


@pytest.mark.parametrize("gap", ["?", "", None, np.nan])
def test_a_row_without_a_class_is_left_out_as_in_a_file(gap):
    X, y = [[0], [1], [2], [9]], ["a", gap, "b", "b"]
    with pytest.warns(UserWarning, match="row 1"):
        fitted = PR(NaiveBayes()).fit(X, y)
    without = PR(NaiveBayes()).fit([[0], [2], [9]], list("abb"))
    assert fitted.predict_proba(X).tolist() == without.predict_proba(X).tolist()
    with pytest.warns(UserWarning, match="row 1"):
        assert fitted.score(X, y) == without.score([[0], [2], [9]], list("abb"))


def test_text_is_not_scored_against_numbers():
    X, y = [[1], [2]], ["1", "2"]
    fitted = OneVsOne().fit(X, [1, 2])
    for score in (OneVsOne.score, scorer("position_error"), partial(OneVsOne.top_k_risk, k=1)):
        with pytest.raises(InvalidInputError, match=r"'1'.* 1"):
            score(fitted, X, y)


def test_a_row_of_weight_zero_is_as_good_as_absent():
    X, y = [[0], [1], [2], [50]], list("abba")
    with_zero, without = NaiveBayes().fit(X, y, [1, 1, 1, 0]), NaiveBayes().fit(X[:3], y[:3])
    np.testing.assert_array_equal(with_zero.predict_proba(X), without.predict_proba(X))


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"X": [1, 2]}, "X "),
        ({"X": [[1, 2], [3]]}, "equal length"),
        ({"X": [[1], ["many"]]}, "row 1 holds 'many'"),
        ({"X": [[1], [10**400]]}, "row 1"),
        ({"X": [[[1]], [[2, 3]]]}, "row 0 holds"),
        ({"X": pd.DataFrame([[1, 2]] * 2, columns=["a", "a"])}, "'a'"),
        ({"X": pd.DataFrame({"day": pd.to_datetime(["2020-01-01"] * 2)})}, "'day' holds datetime"),
        ({"X": pd.DataFrame({"day": pd.to_datetime([0, 1], utc=True)})}, "row 0 holds Timestamp"),
        ({"X": only_classes([0, 1], 2)}, "whole Dataset"),
        ({"X": np.empty((0, 1)), "y": []}, "no rows"),
        ({"y": ["?", None]}, "^y "),
        ({"y": [[1, 2], [2, 1]]}, "^y "),
        ({"y": np.eye(2)}, "^y "),
        ({"y": [0.25, 1.5]}, "looks continuous"),
        ({"y": "ab"}, "^y "),
        ({"y": {"a", "b"}}, "^y .*set"),
        ({"classes": ["a"]}, "'b', which is not in classes"),
        ({"classes": ["a", "b", "a"]}, "'a' twice"),
        ({"sample_weight": [1]}, "shape"),
        ({"sample_weight": [1, -1]}, "0 or more"),
        ({"sample_weight": [0, 0]}, "not all zero"),
    ],
)
def test_bad_input_is_named(changed, message):
    with pytest.raises(InvalidInputError, match=message):
        Stump().fit(**{"X": [[1], [2]], "y": ["a", "b"]} | changed)


@pytest.mark.parametrize(
    "y",
    [
        ["a", " ?", "b"],
        ["a", " ", "b"],
        [1, "NA", 2],
        ["1", "n/a", "2"],
        np.ma.array([1, 9, 2], mask=[0, 1, 0]),
    ],
)
def test_what_is_no_class_in_a_file_is_none_in_python(y):
    with pytest.warns(UserWarning, match="row 1"):
        assert PR(Stump()).fit([[0]] * 3, y).classes_.tolist() == [y[0], y[2]]


def test_na_among_names_is_a_class():
    assert PR(Stump()).fit([[0]] * 2, ["EU", "NA"]).classes_.tolist() == ["EU", "NA"]


@pytest.mark.parametrize("shape", [(2, 1), (2, 3), (2,), (2, 2, 2)])
def test_features_need_a_column_for_each_attribute(shape):
    attributes, y = (Attribute("x"), Attribute("y")), ["a", "b"]
    fitted = PR(Stump()).fit(Features(attributes, np.eye(2)), y)
    for use in (fitted.predict, lambda X: PR(Stump()).fit(X, y)):
        with pytest.raises(InvalidInputError, match="2 attributes"):
            use(Features(attributes, np.zeros(shape)))


def test_features_give_their_rows_one_by_one():
    features = Features((Attribute("x"), Attribute("y")), np.array([[1.0, 2], [3, 4]]))
    assert features[1].values.tolist() == [3, 4]
    assert [row.values.tolist() for row in features] == [[1, 2], [3, 4]]
