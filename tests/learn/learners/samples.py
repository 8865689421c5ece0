"""Training sets for the tests of the base learners."""

from functools import cache

import numpy as np

from exactrank import formats
from exactrank.data import Attribute
from exactrank.learn.arrays import TrainingSet
from exactrank.learn.inputs.features import as_features
from exactrank.learn.inputs.targets import as_classes
from exactrank.learn.learners.base import Learner

WEKA_FILES = [
    "audiology",
    "autos",
    "glass",
    "heart-c",
    "heart-h",
    "iris",
    "lymph",
    "primary-tumor",
    "zoo",
]


@cache
def uci(shared, name):
    return read_training_set(shared / "data" / "uci" / f"{name}.arff")


def read_training_set(path):
    dataset = formats.read_dataset(path)
    features, target = dataset.features, dataset.target
    return TrainingSet(
        features.attributes, features.values, target.codes, len(target.labels), dataset.weights
    )


def distance_from_weka(learner, shared, name, weka_name):
    data = uci(shared, name)
    path = shared / "expected" / "weka-probabilities" / f"{name}.{weka_name}.csv"
    expected = np.loadtxt(path, delimiter=",", skiprows=1)
    return np.abs(learner._train(data).probabilities(data.values) - expected).max()


def awkward(seed, most_rows=40):
    """A small set with ties, lone values, outliers, gaps, empty classes and perhaps weights."""
    rng = np.random.default_rng(seed)
    n, m = int(rng.integers(2, most_rows)), int(rng.integers(2, 5))
    classes = rng.integers(0, m, n)
    attributes, columns = [], []
    for j in range(rng.integers(1, 5)):
        kind, declared = rng.integers(4), int(rng.integers(1, 5))
        x = rng.normal(size=n) + classes * rng.random() * 2
        if kind == 0:
            x = np.floor(x) % declared
        elif kind == 1:
            x = np.round(x, rng.integers(2))
        elif kind == 2:
            x *= 10.0 ** rng.integers(-6, 3)
            x[rng.integers(n)] *= 1e9
        x[rng.random(n) < rng.choice([0, 0, 0.2, 0.9])] = np.nan
        attributes.append(Attribute(f"x{j}", tuple("abcd"[:declared]) if kind == 0 else None))
        columns.append(x)
    weights = [np.ones(n), np.ones(n), rng.integers(1, 4, n) * 1.0, rng.lognormal(size=n)][seed % 4]
    declared_classes = m + int(rng.integers(2))
    return TrainingSet(tuple(attributes), np.array(columns).T, classes, declared_classes, weights)


def assert_shortcut_equals_retraining(learner, data, rows=None):
    rows = np.arange(len(data))[::-1] if rows is None else rows
    retrained = Learner._leave_one_out(learner, data, rows)
    np.testing.assert_allclose(learner._leave_one_out(data, rows), retrained, 1e-9, 1e-300, False)


def training_set(X, y):
    labels, codes = as_classes(y)
    return TrainingSet.of(as_features(X), codes, labels, np.ones(len(codes)))
