"""Logistic regression against scikit-learn's, and against the conditions for its optimum."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from exactrank import InvalidInputError
from exactrank.learn import Logistic
from exactrank.learn.learners import logistic

pytestmark = pytest.mark.filterwarnings("error")


def noisy_classes(rows, columns, m, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns))
    y = (X @ rng.normal(size=(columns, m)) + rng.gumbel(size=(rows, m))).argmax(axis=1)
    return X * rng.uniform(0.1, 50, columns) + 7, y, rng.uniform(0.2, 3, rows)


def peer(penalty):
    model = LogisticRegression(solver="newton-cg", tol=1e-11, max_iter=1000)
    has_alpha = "alpha" in model.get_params()  # it replaces C from scikit-learn 1.10
    return model.set_params(**{"alpha": penalty} if has_alpha else {"C": 1 / penalty})


@pytest.mark.parametrize("m", [2, 3, 5])
@pytest.mark.parametrize("penalty", [0.01, 5])
@pytest.mark.parametrize("largest_hessian", [0, 1000])
def test_matches_scikit_learn_on_standardised_rows(m, penalty, largest_hessian, monkeypatch):
    monkeypatch.setattr(logistic, "LARGEST_HESSIAN", largest_hessian)
    X, y, weights = noisy_classes(150, 4, m)
    Z = StandardScaler().fit_transform(X, sample_weight=weights)
    expected = peer(penalty).fit(Z, y, sample_weight=weights).predict_proba(Z)
    found = Logistic(penalty=penalty).fit(X, y, weights).predict_proba(X)
    assert found == pytest.approx(expected, abs=1e-6)


def test_nominal_values_and_gaps_are_indicator_columns():
    rng = np.random.default_rng(1)
    colour = rng.choice(np.array(["red", "green", "blue", None]), 120)
    size = np.where(rng.random(120) < 0.2, np.nan, rng.normal(5, 2, 120))
    y = (rng.random(120) < 0.2 + 0.5 * (colour == "red") + 0.2 * np.isnan(size)).astype(int)
    standard = np.nan_to_num((size - np.nanmean(size)) / np.nanstd(size))
    indicators = [colour == value for value in ("red", "green", "blue", None)]
    Z = np.column_stack([standard, np.isnan(size), *indicators])
    X = [list(row) for row in zip(colour, size, strict=True)]
    found = Logistic(penalty=1).fit(X, y).predict_proba(X)
    assert found == pytest.approx(peer(1).fit(Z, y).predict_proba(Z), abs=1e-6)


@pytest.mark.parametrize("penalty", [1e-8, 0.01])
def test_separable_rows_give_the_finite_optimum(penalty):
    p = Logistic(penalty=penalty).fit([[-1], [1]], ["no", "yes"]).predict_proba([[1]])[0]
    # The objective 2 log(1 + exp(-w)) + penalty w² / 2 is least where 2 P(no) = penalty w.
    assert 2 * p[0] == pytest.approx(penalty * np.log(p[1] / p[0]), rel=1e-3)


@pytest.mark.parametrize("unit", [1e-200, 3.7, -1e200])
def test_units_and_row_order_do_not_matter(unit):
    X, y, _ = noisy_classes(60, 3, 3)
    other = Logistic().fit((X[::-1] + 100) * unit, y[::-1]).predict_proba((X + 100) * unit)
    assert other == pytest.approx(Logistic().fit(X, y).predict_proba(X), abs=1e-8)


def test_a_weight_counts_as_copies_of_the_row():
    X, y, _ = noisy_classes(40, 3, 3)
    copies = np.arange(40) % 4
    repeated = Logistic().fit(X.repeat(copies, axis=0), y.repeat(copies)).predict_proba(X)
    assert Logistic().fit(X, y, copies).predict_proba(X) == pytest.approx(repeated, abs=1e-8)


def test_useless_columns_leave_the_class_frequencies():
    model = Logistic().fit([[5, None]] * 3, list("aab"), classes="abc")
    assert model.predict_proba([[9, 1]])[0] == pytest.approx([2 / 3, 1 / 3, 0])


def test_one_class_is_certain():
    model = Logistic().fit([[1], [2]], ["b", "b"], classes="ab")
    assert model.predict_proba([[0]]).tolist() == [[0, 1]]


def test_a_far_query_and_repeated_columns_stay_finite():
    model = Logistic(penalty=1e-12).fit([[x, x] for x in (0, 1e-9, 2e-9, 3e-9)], [0, 1, 0, 1])
    assert model.predict_proba([[1e308, 1e308], [-1e308, -1e308]]).tolist() == [[0, 1], [1, 0]]


def test_two_thousand_attributes():
    X, y, _ = noisy_classes(30, 2000, 3)
    model = Logistic().fit(X, y)
    assert model.predict_proba(X).sum(axis=1) == pytest.approx(1)
    assert model.score(X, y) == 1


@pytest.mark.parametrize("penalty", [0, -1, np.inf, np.nan, "1"])
def test_the_penalty_must_be_positive(penalty):
    with pytest.raises(InvalidInputError, match="penalty must be a positive number"):
        Logistic(penalty=penalty).fit([[0], [1]], [0, 1])


def test_stopping_short_of_the_optimum_is_refused(monkeypatch):
    monkeypatch.setattr(logistic, "NEWTON_STEPS", 1)
    with pytest.raises(InvalidInputError, match="penalty"):
        Logistic().fit([[0], [1]], [0, 1])


@pytest.mark.parametrize("weight", [1e9, 1e14, 1e30])
def test_heavy_separable_rows_reach_the_optimum(weight):
    p = Logistic().fit([[-1], [1]], ["no", "yes"], [weight] * 2).predict_proba([[1]])[0]
    assert 2 * weight * p[0] == pytest.approx(0.01 * np.log(p[1] / p[0]), rel=1e-5)


@pytest.mark.parametrize("weight", [1e8, 1e14, 1e90])
def test_heavy_rows_with_dependent_columns_give_their_frequencies(weight):
    X, y = [["u"]] * 4 + [["v"]] * 5, list("aabc") + list("abbcc")
    found = Logistic().fit(X, y, [weight] * 9).predict_proba([["u"], ["v"]])
    assert found == pytest.approx(np.array([[0.5, 0.25, 0.25], [0.2, 0.4, 0.4]]), abs=1e-6)


@pytest.mark.parametrize("weight", [1e6, 1e12, 1e15, 1e18, 1e30, 1e90])
@pytest.mark.parametrize("largest_hessian", [0, 1000])
def test_light_rows_beside_heavy_ones_are_fitted_or_refused(weight, largest_hessian, monkeypatch):
    monkeypatch.setattr(logistic, "LARGEST_HESSIAN", largest_hessian)
    X, y = [["u"]] * 2 + [["v"]] * 2, list("abab")
    try:
        fitted = Logistic(penalty=1e-4).fit(X, y, [weight, weight, 3, 1])
    except InvalidInputError:
        assert weight > 1e6
    else:
        assert fitted.predict_proba([["u"], ["v"]])[:, 0] == pytest.approx([0.5, 0.75], abs=1e-4)


def test_ids_as_a_column_or_as_the_target_are_refused_before_they_fill_the_memory(capped):
    done = capped("""
from exactrank import LimitError
from exactrank.learn import Logistic
ids = range(30_000)
for X, y in ([[f"id{i}"] for i in ids], [0, 1] * 15_000), ([[0]] * 30_000, ids):
    try:
        Logistic().fit(X, y)
    except LimitError as error:
        print(error)
""")
    column, target = done.out.splitlines()
    assert column.startswith("rows times columns for logistic regression")
    assert target.startswith("classes times (rows + columns)")


def test_an_overwhelming_penalty_leaves_the_class_frequencies():
    fitted = Logistic(penalty=1e308).fit([[1], [2], [3], [4]], list("aaab"))
    np.testing.assert_allclose(fitted.predict_proba([[4]]), [[3 / 4, 1 / 4]])
