"""Small data sets, and learners whose behaviour a test can predict or watch."""

import os
from pathlib import Path

import numpy as np

from exactrank.data import Attribute, Classes, Dataset, Features
from exactrank.learn.learners.base import Classifier, Constant


def random_classes(seed, *, weighted=False):
    """Coarse values, so many ties. One class has no rows and one has a single row."""
    rng = np.random.default_rng(seed)
    codes = rng.permutation([0] * 6 + [2] * 6 + [3] * 5 + [5] * 2 + [4])
    values = np.column_stack([rng.integers(0, 3, 20) + codes // 3, rng.integers(0, 3, 20)])
    values = np.where(rng.random(values.shape) < 0.1, np.nan, values)
    attributes = (Attribute("size"), Attribute("colour", ("red", "green", "blue")))
    weights = rng.integers(0, 4, 20) / 2 if weighted else np.ones(20)
    return Dataset(Features(attributes, values), Classes(tuple("abcdef"), codes), weights)


def only_classes(codes, m):
    """Rows that differ in nothing but their class."""
    features = Features((Attribute("x"),), np.zeros((len(codes), 1)))
    return Dataset(
        features, Classes(tuple(map(str, range(m))), np.array(codes)), np.ones(len(codes))
    )


class Prior(Classifier):
    """Predicts the class frequencies, and lists the classes of each training set it was given."""

    def __init__(self):
        self.trained = []

    def __deepcopy__(self, memo):
        return self

    def _train(self, data):
        self.trained.append(tuple(data.classes.tolist()))
        return Constant(data.class_weights / data.weights.sum())


class Always:
    """Someone else's classifier, whose repr does not show what it will answer."""

    def __init__(self, answer, baggage=None):
        self.answer, self.baggage = answer, baggage

    def __repr__(self):
        return "Always()"

    def fit(self, X, y):
        return self

    def predict(self, X):
        return [self.answer] * len(X)


class Dies(Classifier):
    """The learner given, except that the first process to train it ends on the spot."""

    def __init__(self, learner, marker):
        self.learner, self.marker = learner, marker

    def _train(self, data):
        try:
            Path(self.marker).touch(exist_ok=False)
        except FileExistsError:
            return self.learner._train(data)
        os._exit(1)


class Tracked(Dataset):
    """A data set that notes in the file `log` each process that unpickles it."""

    def __init__(self, dataset, log):
        vars(self).update(vars(dataset), log=log)

    def __reduce__(self):
        return _arrive, (Dataset(self.features, self.target, self.weights), self.log)


def _arrive(dataset, log):
    with open(log, "a") as file:
        print(os.getpid(), file=file)
    return dataset
