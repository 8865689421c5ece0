import numpy as np
import pytest
from scipy import integrate, special, stats

from exactrank.data import Attribute, Features
from exactrank.errors import LimitError
from exactrank.learn.learners import naive_bayes
from exactrank.learn.learners.naive_bayes import NaiveBayes, normal_mass
from tests.learn.learners.samples import (
    WEKA_FILES,
    assert_shortcut_equals_retraining,
    awkward,
    distance_from_weka,
    uci,
)


@pytest.mark.parametrize("name", WEKA_FILES)
def test_matches_weka_given_its_tail_formula(shared, name, monkeypatch):
    def plain_difference(lower, upper):
        return special.ndtr(upper) - special.ndtr(lower)

    monkeypatch.setattr(naive_bayes, "normal_mass", plain_difference)
    assert distance_from_weka(NaiveBayes(), shared, name, "NaiveBayes") < 1e-6


@pytest.mark.parametrize("lower", [-18, -9, -0.25, 0, 3, 9, 17.5])
def test_both_tails_are_accurate(lower):
    expected, _ = integrate.quad(stats.norm.pdf, lower, lower + 0.5, epsabs=0)
    mass = normal_mass(np.array([lower]), np.array([lower + 0.5]))
    np.testing.assert_allclose(mass, expected, rtol=1e-11)


def test_a_numeric_attribute_by_hand():
    # The step is 2. Class a has mean 1 and deviation 1; b has mean 4 and the least one, 2/6.
    fitted = NaiveBayes().fit([[0], [2], [4], [None]], list("aabb"))
    a, b = stats.norm(1, 1), stats.norm(4, 2 / 6)
    odds = np.array([a.cdf(3) - a.cdf(1), b.cdf(3) - b.cdf(1)])
    np.testing.assert_allclose(
        fitted.predict_proba([[2.9], [None]]), [odds / odds.sum(), [0.5] * 2]
    )


@pytest.mark.parametrize("origin", [0, 1000, -6])
def test_a_class_with_no_known_value_takes_the_distribution_of_all(origin):
    X = np.array([[0], [2], [4], [6], [np.nan], [np.nan]]) + origin
    fitted = NaiveBayes().fit(X, list("aabbcc"), classes="abcd")
    normals = stats.norm([1, 5, 3], [1, 1, 5**0.5])
    odds = np.append(normals.cdf(1) - normals.cdf(-1), 0)  # d has no rows at all
    assert fitted.predict_proba([[origin]])[0] == pytest.approx(odds / odds.sum())


def test_an_attribute_that_no_row_has_gives_the_prior():
    fitted = NaiveBayes().fit([[np.nan]] * 3, list("aab"), classes="abc")
    np.testing.assert_allclose(fitted.predict_proba([[0], [7]]), [[3 / 6, 2 / 6, 1 / 6]] * 2)


def test_zero_variance_gives_the_prior():
    fitted = NaiveBayes().fit([[5], [5], [5]], list("aab"))
    np.testing.assert_allclose(fitted.predict_proba([[5], [6], [-1e308]]), [[3 / 5, 2 / 5]] * 3)


def test_a_declared_value_without_rows():
    colour = (Attribute("colour", ("red", "green", "blue")),)
    fitted = NaiveBayes().fit(Features(colour, np.array([[0.0], [0], [1]])), list("aab"))
    blue = Features(colour, np.array([[2.0]]))
    np.testing.assert_allclose(fitted.predict_proba(blue), [[6 / 11, 5 / 11]])


def test_leave_one_out_equals_retraining():
    for seed in range(100):
        assert_shortcut_equals_retraining(NaiveBayes(), awkward(seed))


@pytest.mark.parametrize("name", ["autos", "glass", "heart-h", "vowel"])
def test_leave_one_out_equals_retraining_on_real_data(shared, name):
    data = uci(shared, name)
    assert_shortcut_equals_retraining(NaiveBayes(), data, np.arange(0, len(data), len(data) // 100))


@pytest.mark.parametrize("weight", [1e5, 1e17])
def test_leave_one_out_with_one_very_heavy_row(weight):
    for seed in range(10):
        data = awkward(seed)
        data.weights[0] = weight
        assert_shortcut_equals_retraining(NaiveBayes(), data)


@pytest.mark.parametrize("digits", [2, 3, 17])
def test_the_grid_step_without_a_row_is_right_to_the_last_bit(digits):
    x = np.random.default_rng(0).normal(size=400).round(digits)
    expected = []
    for row in range(len(x)):
        gaps = np.diff(np.unique(np.delete(x, row)))
        expected.append(np.cumsum(gaps)[-1] / len(gaps))
    assert naive_bayes._steps_without(x, x).tolist() == expected


@pytest.mark.filterwarnings("error")
def test_a_range_that_would_overflow_is_refused():
    X = [[0], [1e308]]
    assert NaiveBayes().fit(X, ["a", "b"]).predict(X).tolist() == ["a", "b"]
    with pytest.raises(LimitError, match=r"-1\.7e.308 to 1\.7e.308 is past the limit"):
        NaiveBayes().fit([[-1.7e308], [1.7e308]], ["a", "b"])
