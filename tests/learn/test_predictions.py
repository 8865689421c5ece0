"""What a ranker shows besides its rankings: ties, positions, pair models and exact relations."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import exactrank as er
from exactrank import InvalidInputError
from exactrank.learn import (
    PR,
    RIC,
    RICP,
    Baseline,
    Logistic,
    OneVsOne,
    Prediction,
    Stump,
    exact_relation,
)
from tests.learn.test_rpc import blobs, with_relation


@pytest.mark.parametrize("ties", ["coin", "frequency"])
@pytest.mark.parametrize("ranker", [PR, RIC, RICP, OneVsOne])
def test_ties_and_positions_are_those_of_the_ranking(ranker, ties):
    fitted = ranker(Baseline(), ties=ties).fit([[0]] * 9, list("aaabbccdd"), classes="fedcba")
    queries = np.arange(8)[:, None]
    found = fitted.predict_with_ties(queries), fitted.predict_positions(queries).tolist()
    for ranking, prediction, positions in zip(fitted.predict_ranking(queries), *found, strict=True):
        order = ranking.order
        assert prediction == (order, (order[1:4], order[4:]))
        assert str(prediction) == "a>{}={}={}>{}={}".format(*order[1:])
        assert positions == [ranking.position(label) for label in "abcdef"]
    assert fitted.predict_with_ties([[0]], top=1) == [(("a",), ())]
    ((order, (tied,)),) = fitted.predict_with_ties([[0]], top=2)
    assert (order, sorted(tied)) == (found[0][0].order[:2], ["b", "c", "d"])


@pytest.mark.parametrize(
    ("loss", "rule"),
    [("spearman", er.weighted_voting), ("kendall", er.kemeny), ("position", er.ric_p)],
)
def test_the_ties_are_the_choices_among_the_exact_optima(loss, rule):
    rng, with_ties = np.random.default_rng(0), 0
    for seed in range(40):
        tenths = {pair: int(rng.choice([2, 5, 8])) for pair in combinations("abcd", 2)}
        exact = er.Relation.from_pairs({pair: Fraction(r, 10) for pair, r in tenths.items()})
        ((order, tied),) = with_relation(tenths, loss=loss, seed=seed).predict_with_ties([[0]])
        expected = []
        for k in range(4):
            rivals = {other.order[k] for other in rule(exact) if other.order[:k] == order[:k]}
            if len(rivals) > 1 and not any(rivals <= earlier for earlier in expected):
                expected.append(rivals)
        assert list(map(set, tied)) == expected
        with_ties += bool(tied)
    assert 5 < with_ties < 40


def test_ties_that_are_not_runs_follow_the_order():
    assert str(Prediction(tuple("abc"), (("a", "c"),))) == "a>b>c (tied: a=c)"
    assert str(Prediction(tuple("abc"), (("a", "b"), ("b", "c")))) == "a>b>c (tied: a=b; b=c)"
    assert str(Prediction(("a",), (("a", "b"),))) == "a (tied: a=b)"


@pytest.mark.parametrize("ranker", [RICP, OneVsOne])
def test_pair_models_print_and_predict(ranker):
    fitted = ranker(Stump()).fit([[1], [2], [8]], list("aab"), classes="abc")
    models = fitted.pair_models_
    assert list(models) == [("a", "b"), ("a", "c"), ("b", "c")]
    assert str(models["a", "b"]).splitlines()[:2] == ["x0 <= 5: a (2 of 2)", "x0 > 5: b (1 of 1)"]
    assert str(models["b", "c"]) == "always: b 1, c 0"
    assert models["a", "b"].predict_proba([[9]]).tolist() == [[0, 1]]
    assert not hasattr(ranker(Stump()), "pair_models_")


def test_the_printed_log_odds_are_those_of_the_model():
    X, y = [[10 * k, "uv"[k % 2]] for k in range(8)], list("aababbab")
    model = OneVsOne(Logistic(), votes="soft").fit(X, y).pair_models_["a", "b"]
    head, *terms = str(model).splitlines()
    assert [term.split(" * ")[1] for term in terms] == ["(x0 - 35)", "[x1 = u]", "[x1 = v]"]
    slope, _, v = (float(term.split()[0]) for term in terms)
    a, b = model.predict_proba([[50, "v"]])[0]
    assert float(head.split()[-1]) + 15 * slope + v == pytest.approx(np.log(b / a), abs=0.005)


def test_someone_elses_pair_model_can_be_reached():
    X, y = blobs(30, 3)
    model = RICP(LogisticRegression()).fit(X, y).pair_models_[1, 2]
    assert model.classifier.coef_ == pytest.approx(
        LogisticRegression().fit(X[y > 0], y[y > 0]).coef_
    )
    assert str(model) == "LogisticRegression(), in which class 0 is 1, 1 is 2"


def test_one_call_makes_a_float_relation_exact():
    X, y = blobs(30, 4)
    fitted = OneVsOne(Logistic(), votes="soft").fit(X, y)
    for matrix, ranking in zip(fitted.predict_relation(X), fitted.predict_ranking(X), strict=True):
        relation = exact_relation(fitted.classes_, matrix)
        assert all(relation[i, j] == Fraction(matrix[i, j]) for i, j in combinations(range(4), 2))
        assert ranking in er.weighted_voting(relation)
    assert [type(label) for label in relation.labels] == [int] * 4


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[0, 0.6], [0.6, 0]], "'a', 'b'"),
        ([[0, 2], [-1, 0]], "'a', 'b'"),
        ([[0, np.nan], [0.5, 0]], "'a', 'b'"),
        ([[[0, 1], [0, 0]]], r"predict_relation\(X\)\[0\]"),
        ([[0, "x"], [0, 0]], "matrix of numbers"),
    ],
)
def test_what_is_no_relation_is_refused(matrix, message):
    with pytest.raises(InvalidInputError, match=message):
        exact_relation("ab", matrix)
