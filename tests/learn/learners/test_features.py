"""Gaps, near misses and categories in `X`, and what a saved model keeps of them."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from exactrank import InvalidInputError
from exactrank.data import Attribute, Classes, Dataset, Features
from exactrank.learn import PR, RPC, NaiveBayes, evaluate, load_model, save_model
from exactrank.learn.inputs.features import as_features


@pytest.mark.parametrize("gap", ["NA", "n/a", "#N/A", "null", " NaN ", "<NA>", " "])
@pytest.mark.parametrize("table", [list, np.array, pd.DataFrame])
@pytest.mark.parametrize("numbers", [(1.5, 3), ("1.5", "3")])
def test_a_mark_for_a_gap_among_numbers_is_missing(gap, table, numbers):
    X = table([[numbers[0]], [gap], [gap], [gap], [numbers[1]]])
    np.testing.assert_array_equal(as_features(X).values.T, [[1.5, np.nan, np.nan, np.nan, 3]])
    assert NaiveBayes().fit(X, list("aaaab")).predict_proba([[gap]])[0, 0] == pytest.approx(5 / 7)


@pytest.mark.parametrize("gap", ["?", " ?", " "])
def test_a_gap_among_words_may_have_spaces(gap):
    features = as_features([["u"], [gap], ["v"]])
    np.testing.assert_array_equal(features.values.T, [[0, np.nan, 1]])


def test_priors_follow_the_sorted_labels_also_in_evaluate():
    X = Features((Attribute("x"),), np.zeros((6, 1)))
    data = Dataset(X, Classes(("b", "a"), np.array([0, 1, 0, 1, 1, 1])), np.ones(6))
    X.values[2:4] = 1
    learner = GaussianNB(priors=[0.9, 0.1])
    assert PR(learner).fit(X[:4], data.target[:4]).predict(X[4:]).tolist() == ["a", "a"]
    assert evaluate(data, learner, "pr", protocol="split:4").position_error == 1


def test_among_words_it_is_a_name():
    assert as_features([["NA"], ["NA"], ["EU"]]).attributes[0].values == ("EU", "NA")


@pytest.mark.parametrize("stray", ["3,5", "unknown"])
def test_other_text_among_numbers_is_refused_unless_the_column_is_categorical(stray):
    frame = pd.DataFrame({"size": ["1.5", "2.5", stray]})
    with pytest.raises(InvalidInputError, match=f"'size'.*'{stray}'"):
        as_features(frame)
    assert as_features(frame.astype("category")).attributes[0].nominal


@pytest.mark.parametrize(("value", "asked"), [("red", "Red"), ("a b", " A  b"), ("2", "2.0")])
def test_a_query_may_write_a_value_in_another_way(value, asked):
    fitted = NaiveBayes().fit([[value], ["x"], ["y"]], list("abb"))
    assert (fitted.predict_proba([[asked]]) == fitted.predict_proba([[value]])).all()


@pytest.mark.parametrize(
    ("values", "asked"), [(["hid", "hId"], "HID"), (["u", "v"], 1), ([True, False], 0)]
)
def test_a_query_that_is_ambiguous_or_a_code_is_refused(values, asked):
    with pytest.raises(InvalidInputError, match=f"'x0'.*'{asked}'"):
        NaiveBayes().fit([[value] for value in values], list("ab")).predict([[asked]])


def stored(X, tmp_path):
    """A ranker of three rows as it is loaded again, and all that was stored of it."""
    ranker = PR(NaiveBayes()).fit(X, list("aab"))
    save_model(ranker, tmp_path / "model")
    return load_model(tmp_path / "model"), (tmp_path / "model").read_bytes() + pickle.dumps(ranker)


@pytest.mark.parametrize("values", [["red", "red", "green"], ["1", "1", "2"]])
def test_a_polars_categorical_has_only_its_own_values(tmp_path, values):
    other = pl.Series(["secret"], dtype=pl.Categorical)
    X = pl.DataFrame({"c": pl.Series(values, dtype=pl.Categorical)})
    ranker, data = stored(X, tmp_path)
    assert ranker.attributes_ == (Attribute("c", tuple(sorted({*values}))),)
    assert ranker.predict_proba(X)[0, 0] == pytest.approx(3 * 3 / 4 / (3 * 3 / 4 + 2 / 3))
    assert other[0].encode() not in data


@pytest.mark.parametrize(
    "X",
    [
        pd.DataFrame({"c": ["red", "red", "green", "secret"]}, dtype="category")[:3],
        pl.DataFrame({"c": ["red", "red", "green"]}, {"c": pl.Enum(["secret", "red", "green"])}),
    ],
)
def test_a_declared_category_without_rows_counts_but_its_name_is_not_stored(tmp_path, X):
    ranker, data = stored(X, tmp_path)
    assert ranker.predict_proba([["secret"]])[0, 0] == pytest.approx(6 / 11)
    assert b"secret" not in data


def test_once_unused_categories_are_removed_a_model_has_no_trace_of_them(tmp_path):
    column = pd.Series(["red", "red", "green", "secret"], dtype="category")[:3]
    _, data = stored(pd.DataFrame({"c": column.cat.remove_unused_categories()}), tmp_path)
    assert data == stored(pd.DataFrame({"c": ["red", "red", "green"]}), tmp_path)[1]


@pytest.mark.parametrize(("y", "weights"), [("abb", [1, 0, 1]), ("a?b", None)])
@pytest.mark.filterwarnings("ignore:y has no label")
def test_a_row_that_does_not_count_adds_no_value(y, weights):
    X = [["red", 1], ["secret", 2], ["green", 3]]
    with_it, without = NaiveBayes().fit(X, list(y), weights), NaiveBayes().fit(X[::2], list("ab"))
    assert (with_it.predict_proba(X[::2]) == without.predict_proba(X[::2])).all()
    assert b"secret" not in pickle.dumps(with_it)


@pytest.mark.parametrize(
    "learner", [KNeighborsClassifier(4), make_pipeline(KNeighborsClassifier(4))]
)
def test_a_classifier_that_takes_no_weights_gets_a_tie_as_half_a_row(learner):
    fitted = RPC(learner).fit([[0], [0]], ["a=b", "a>b"])
    assert fitted.predict_relation([[0]])[0, 0, 1] == 0.75
