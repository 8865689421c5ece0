"""Other people's classifiers, such as scikit-learn's, as base learners."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import numpy as np

from exactrank.data import Attribute, Floats, Indices
from exactrank.errors import ExactrankError, InvalidInputError, require_within
from exactrank.learn.arrays import TrainingSet
from exactrank.learn.estimator import unfitted_copy
from exactrank.learn.learners.base import Constant, Learner, Model
from exactrank.ranking import natural_order

MAX_ONE_HOT_CELLS = 500_000_000


class Predicts(Protocol):
    """A classifier that gives a class for each row."""

    def fit(self, X: Floats, y: Indices, /) -> object: ...
    def predict(self, X: Floats, /) -> object: ...


class GivesProbabilities(Protocol):
    """A classifier that gives the probabilities of the classes for each row."""

    def fit(self, X: Floats, y: Indices, /) -> object: ...
    def predict_proba(self, X: Floats, /) -> object: ...


LearnerLike: TypeAlias = Learner | Predicts | GivesProbabilities


def as_learner(learner: object) -> Learner:
    """One of our learners as it is, or any classifier with `fit` and `predict_proba` or `predict`.

    Such a classifier is copied for each model. It gets nominal attributes as one 0/1 column for
    each value, and the training mean for a missing number unless its tags allow NaN. Its classes
    are numbered from 0, and so are the labels in parameters such as `class_weight`.
    """
    if isinstance(learner, Learner):
        return learner
    if isinstance(learner, type):
        raise InvalidInputError(f"the learner is a class; write {learner.__name__}() instead")
    predicts = hasattr(learner, "predict_proba") or hasattr(learner, "predict")
    if not (predicts and hasattr(learner, "fit")):
        raise InvalidInputError(
            f"{learner!r} is not a learner: it needs fit, and predict_proba or predict"
        )
    _fresh_copy(learner)
    return _Foreign(learner)


def _fresh_copy(classifier: object) -> object:
    try:
        return unfitted_copy(classifier)
    except Exception as error:  # the user's code may raise anything
        raise InvalidInputError(
            f"{type(classifier).__name__} cannot be copied for each model: {error}"
        ) from error


@dataclass(frozen=True)
class _Foreign(Learner):
    prototype: object

    def _train(self, data: TrainingSet) -> Model:
        present = np.flatnonzero(data.class_weights)
        if len(present) == 1:  # which many classifiers refuse
            return Constant(np.eye(1, data.m, int(present[0]))[0])
        classifier: Any = _fresh_copy(self.prototype)
        if data.labels is not None:
            chosen = present.tolist() if data.sides is None else list(data.sides)
            _renumber(classifier, data.labels.tolist(), chosen)
        fill = np.full(len(data.attributes), np.nan) if _allows_nan(classifier) else _means(data)
        model = _ForeignModel(classifier, data.attributes, fill, present, data.m)
        values, classes = data.values, np.searchsorted(present, data.classes)
        weights = {} if (data.weights == 1).all() else {"sample_weight": data.weights}
        halves = weights and data.sides and np.isin(data.weights, (0.5, 1)).all()
        if halves and "sample_weight" not in inspect.signature(classifier.fit).parameters:
            rows = np.arange(len(data)).repeat((2 * data.weights).astype(np.intp))
            values, classes, weights = values[rows], classes[rows], {}  # a tie is half a row
        model.call("fit", values, classes, **weights)
        return model


@dataclass(frozen=True)
class _ForeignModel:
    classifier: object
    attributes: tuple[Attribute, ...]
    fill: Floats
    present: Indices
    m: int

    def call(self, method: str, values: Floats, *more: object, **options: object) -> Any:
        try:
            return getattr(self.classifier, method)(self._numbers(values), *more, **options)
        except ExactrankError:
            raise
        except Exception as error:  # the user's code may raise anything
            raise InvalidInputError(
                f"{type(self.classifier).__name__}.{method} failed: {type(error).__name__}: {error}"
            ) from error

    def _numbers(self, values: Floats) -> Floats:
        width = sum(1 if a.values is None else len(a.values) for a in self.attributes)
        require_within(len(values) * width, MAX_ONE_HOT_CELLS, "rows times one-hot columns")
        columns = [
            np.where(np.isnan(x), fill, x) if a.values is None else x == np.arange(len(a.values))
            for a, x, fill in zip(self.attributes, values.T[:, :, None], self.fill, strict=True)
        ]
        return np.hstack([np.empty((len(values), 0)), *columns])

    def probabilities(self, values: Floats) -> Floats:
        result = np.zeros((len(values), self.m))
        if len(values) == 0:
            return result
        seen = np.arange(len(self.present))
        if hasattr(self.classifier, "predict_proba"):
            p = np.asarray(self.call("predict_proba", values), dtype=np.float64)
            own = getattr(self.classifier, "classes_", seen)
            if not set(own) <= set(seen):
                raise InvalidInputError(
                    f"{type(self.classifier).__name__} has other classes than those that it was "
                    "given: a base learner must learn anew in each fit"
                )
            seen = np.asarray(own, dtype=np.intp)
        else:
            p = (np.reshape(self.call("predict", values), (-1, 1)) == seen).astype(np.float64)
        shaped = p.shape == (len(values), len(seen))
        if not (shaped and (p >= 0).all() and np.allclose(p.sum(axis=1), 1, atol=1e-3)):
            raise InvalidInputError(
                f"{type(self.classifier).__name__} did not give each row {len(seen)} "
                "class probabilities that sum to 1"
            )
        result[:, self.present[seen]] = p / p.sum(axis=1, keepdims=True)
        return result

    def lines(self, attributes: Sequence[Attribute], labels: Sequence[str]) -> list[str]:
        numbered = ", ".join(f"{k} is {labels[i]}" for k, i in enumerate(self.present))
        return [f"{self.classifier!r}, in which class {numbered}"]


def _renumber(classifier: Any, labels: list[object], chosen: list[int]) -> object:
    """Restate the parameters that speak of labels for one model, whose class k is `chosen[k]`.

    Inside scikit-learn's one-vs-rest and its like, they speak of the two sides of a split.
    """
    has_parameters = hasattr(classifier, "get_params") and hasattr(classifier, "set_params")
    if not has_parameters or isinstance(classifier, type):
        return classifier
    parameters = classifier.get_params()
    parts = {"": classifier} | {f"{name}__": value for name, value in parameters.items()}
    binary = tuple(name for name, x in parts.items() if type(x).__module__ == "sklearn.multiclass")
    for name, value in parameters.items():
        if not name.startswith(binary):
            renumbered = _renumbered(name, value, labels, chosen)
            if renumbered is not value:
                classifier.set_params(**{name: renumbered})
    return classifier


def _renumbered(name: str, value: object, labels: list[object], chosen: list[int]) -> object:
    """Labels from a file are text, so the label "2" also answers to the number 2."""
    own = name.rpartition("__")[2]
    if own == "class_weight" and isinstance(value, Mapping):
        known = {*labels}
        given = {key if key in known else str(key): weight for key, weight in value.items()}
        if given.keys() - known and known - given.keys():  # else a fold merely lacks a class
            unknown = next(key for key in value if not {key, str(key)} & known)
            raise InvalidInputError(f"{name} names {unknown!r}, which is not among the labels")
        return {k: given.get(labels[i], 1.0) for k, i in enumerate(chosen)}
    if own in ("priors", "class_prior") and np.shape(np.asarray(value)) == (len(labels),):
        given = dict(zip(natural_order(labels), np.asarray(value, np.float64), strict=True))
        priors = np.array([given[labels[i]] for i in chosen])
        return priors / priors.sum() if priors.any() else np.full(len(chosen), 1 / len(chosen))
    names_one = own in ("constant", "outlier_label") and isinstance(value, str | int | np.integer)
    if names_one and value != "most_frequent":
        found = [k for k, i in enumerate(chosen) if labels[i] in (value, str(value))]
        if not found:
            raise InvalidInputError(f"{name} is {value!r}, but a model has no rows of that label")
        return found[0]
    if own in ("param_grid", "param_distributions") and isinstance(value, list):
        return [_renumbered(name, grid, labels, chosen) for grid in value]
    if own in ("param_grid", "param_distributions") and isinstance(value, Mapping):
        grid = dict(value)
        for key, options in value.items():
            if isinstance(options, list | tuple):
                copies = (_renumber(_fresh_copy(x), labels, chosen) for x in options)
                grid[key] = [_renumbered(key, x, labels, chosen) for x in copies]
        return grid
    return value


def _allows_nan(classifier: Any) -> bool:
    try:
        return bool(classifier.__sklearn_tags__().input_tags.allow_nan)
    except (AttributeError, KeyError):
        return False


def _means(data: TrainingSet) -> Floats:
    known = data.weights @ ~np.isnan(data.values)
    means: Floats = data.weights @ np.nan_to_num(data.values) / np.where(known > 0, known, 1)
    return means
