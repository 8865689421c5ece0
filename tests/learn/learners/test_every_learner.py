"""What holds for the stump, naive Bayes, C4.5 and Ripper alike."""

from dataclasses import replace

import numpy as np
import pytest

from exactrank.data import Attribute, Features
from exactrank.learn import C45, NaiveBayes, Ripper, Stump
from exactrank.learn.arrays import TrainingSet
from tests.learn.learners.samples import awkward

every_learner = pytest.mark.parametrize(
    "learner", [Stump, NaiveBayes, C45, Ripper], ids=lambda kind: kind.__name__
)
pytestmark = pytest.mark.filterwarnings("error")


def fitted_probabilities(learner, data, queries):
    return learner()._train(data).probabilities(queries)


def rows_of(data, rows):
    values, classes = data.values[rows], data.classes[rows]
    return TrainingSet(data.attributes, values, classes, data.m, data.weights[rows])


@every_learner
def test_every_declared_class_gets_a_probability(learner):
    for data in map(awkward, range(30)):
        queries = np.vstack([data.values, np.full(len(data.attributes), np.nan)])
        p = fitted_probabilities(learner, data, queries)
        assert p.shape == (len(data) + 1, data.m)
        assert (p >= 0).all()
        np.testing.assert_allclose(p.sum(axis=1), 1)


@every_learner
@pytest.mark.parametrize("x", [[5], [5, 5, 5], [np.nan] * 3])
@pytest.mark.parametrize("columns", [0, 1])
def test_nothing_to_learn_from(learner, x, columns):
    classes, values = np.array([0, 0, 1][: len(x)]), np.array(x, float)[:, None][:, :columns]
    data = TrainingSet((Attribute("x"),) * columns, values, classes, 2, np.ones(len(x)))
    assert fitted_probabilities(learner, data, values).argmax(axis=1).tolist() == [0] * len(x)
    assert fitted_probabilities(learner, data, values[:0]).shape == (0, 2)


@every_learner
def test_a_declared_value_without_rows_is_no_surprise(learner):
    colour = (Attribute("colour", ("red", "green", "blue")),)
    fitted = learner().fit(Features(colour, np.repeat([[0.0], [1]], [6, 9], 0)), [0] * 6 + [1] * 9)
    assert fitted.predict(Features(colour, np.array([[0.0], [1], [2]]))).tolist() == [0, 1, 1]


@every_learner
def test_two_thousand_attributes(learner):
    y = np.arange(30) % 3
    X = np.random.default_rng(0).normal(size=(30, 2000)) + 10 * y[:, None]
    p = learner().fit(X, y).predict_proba(X)
    np.testing.assert_allclose(p.sum(axis=1), 1)
    assert p[np.arange(30), y].min() >= 0.5


@every_learner
@pytest.mark.parametrize("unit", [1e-200, 1e-9, 1e9, 1e200])
def test_other_units_give_the_same_model(learner, unit):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 3))
    y = X.sum(axis=1) + rng.normal(size=80) > 0
    expected = learner().fit(X[:60], y[:60]).predict_proba(X)
    assert len(np.unique(expected[:, 0])) > 1
    scaled = learner().fit(X[:60] * unit, y[:60]).predict_proba(X * unit)
    np.testing.assert_allclose(scaled, expected, rtol=1e-9)


@every_learner
def test_the_order_of_the_rows_does_not_matter(learner):
    for data in map(awkward, range(16)):
        shuffled = rows_of(data, np.random.default_rng(0).permutation(len(data)))
        np.testing.assert_allclose(
            fitted_probabilities(learner, shuffled, data.values),
            fitted_probabilities(learner, data, data.values),
        )


@every_learner
def test_a_query_alone_or_in_a_batch(learner):
    for data in map(awkward, range(12)):
        model = learner()._train(data)
        alone = np.vstack([model.probabilities(row[None]) for row in data.values])
        assert (model.probabilities(np.tile(data.values, (5, 1)))[: len(data)] == alone).all()


@pytest.mark.parametrize("learner", [Stump, NaiveBayes, C45])
def test_a_weight_is_so_many_copies(learner):
    for data in map(awkward, range(2, 80, 4)):
        copies = rows_of(data, np.repeat(np.arange(len(data)), data.weights.astype(int)))
        np.testing.assert_allclose(
            fitted_probabilities(learner, replace(copies, weights=copies.weights**0), data.values),
            fitted_probabilities(learner, data, data.values),
        )


@every_learner
def test_weights_can_reverse_a_prediction(learner):
    X, y = [[0]] * 18 + [[1]] * 30, [0] * 12 + [1] * 6 + [0] * 30
    assert learner().fit(X, y).predict([[0], [1]]).tolist() == [0, 0]
    assert learner().fit(X, y, 1 + 4 * np.array(y)).predict([[0], [1]]).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("learner", "expected"),
    [
        (
            Stump,
            "size <= 1.5: no (12 of 12)\nsize > 1.5: 'y\\x1bs' (6 of 9)\n"
            "size is missing: no (no rows)",
        ),
        (
            C45,
            "size <= 1: no (12 of 12)\nsize > 1\n"
            "|   colour = red: 'y\\x1bs' (6 of 6)\n|   colour = blue: no (3 of 3)",
        ),
        (Ripper, "if size >= 2 and colour = red: 'y\\x1bs' (6 of 6)\notherwise: no (15 of 15)"),
    ],
)
def test_a_fitted_model_prints_with_names_and_without_control_characters(learner, expected):
    attributes = Attribute("size"), Attribute("colour", ("red", "blue"))
    values = np.repeat([[1.0, 0], [2, 0], [2, 1]], [12, 6, 3], axis=0)
    y = ["no"] * 12 + ["y\x1bs"] * 6 + ["no"] * 3
    assert str(learner()) == f"{learner.__name__}()"
    assert str(learner().fit(Features(attributes, values), y)) == expected


def test_limits_are_refused_at_once(capped):
    finished = capped("""
import numpy as np
from exactrank.errors import LimitError
from exactrank.learn import C45, Stump
X = np.arange(30_000.0)[:, None]
from exactrank.learn.inputs.features import as_features
from exactrank.learn.arrays import TrainingSet
data = TrainingSet.of(as_features(X), np.arange(30_000) % 2, np.arange(2), np.ones(30_000))
for work in [
    lambda: Stump().fit(X, np.arange(30_000) // 3),
    lambda: C45()._leave_one_out(data, np.arange(30_000)),
]:
    try:
        work()
    except LimitError as error:
        print(error)
""")
    counts, rows = finished.out.splitlines()
    assert counts.startswith("classes times values of attributes: 300,010,000 is past the limit")
    assert rows.endswith("(kfold:K has no limit): 30,000 is past the limit of 25,000")
