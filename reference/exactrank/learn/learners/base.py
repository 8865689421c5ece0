"""What the strategies ask of a base learner, ours as scikit-learn classifiers, and their text."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, cast

import numpy as np

from exactrank.data import Attribute, Floats, Indices
from exactrank.learn.arrays import Cells, TrainingSet
from exactrank.learn.estimator import Estimator
from exactrank.learn.inputs import TableLike


class Model(Protocol):
    """A trained base learner."""

    def probabilities(self, values: Floats) -> Floats:
        """For each encoded row, the probabilities of all m declared classes."""
        ...


def probabilities_of(models: Sequence[Model], values: Floats) -> Iterable[Floats]:
    """Those of each model. Models of a class that has `joint_probabilities` share their work."""
    if len({*map(type, models)}) == 1 and hasattr(models[0], "joint_probabilities"):
        return cast(Iterable[Floats], models[0].joint_probabilities(models, values))
    return (model.probabilities(values) for model in models)


class Learner(ABC):
    """Turns a training set into a model, and is not changed by doing so."""

    @abstractmethod
    def _train(self, data: TrainingSet) -> Model:
        """Learn from at least one row."""

    def _train_for(self, data: TrainingSet, queries: Floats | None) -> Model:
        """As `_train`. Given `queries`, a learner may leave out what they do not depend on."""
        return self._train(data)

    def _train_pairs(self, pairs: Iterable[TrainingSet]) -> Iterable[Model]:
        """`_train` on each. Pairs of labels that every row orders share `values` and `weights`."""
        return map(self._train, pairs)

    def _trainer(self, data: TrainingSet) -> Callable[[Indices, Floats | None], Model]:
        """`_train_for` on any ascending rows of `data`.

        A learner may override this to carry work over from one call to the next.
        """
        _ = data.sorted_rows  # every subset inherits this order
        return lambda rows, queries: self._train_for(data.subset(rows), queries)

    def _leave_one_out(self, data: TrainingSet, rows: Indices) -> Floats:
        """For each of `rows`, its probabilities under the model trained on all the other rows.

        `data` has at least two rows. A learner may override this with a faster way to the same.
        """
        held_out, _ = np.empty((len(rows), data.m)), data.sorted_rows
        for k, row in enumerate(rows):
            query = data.values[[row]]
            held_out[k] = self._train_for(data.without(row), query).probabilities(query)[0]
        return held_out


class Classifier(Estimator, Learner):
    """A base learner that can also be used alone, as in scikit-learn."""

    def _learn(self, data: TrainingSet) -> None:
        self.model_ = self._train(data)

    def predict_proba(self, X: TableLike) -> Floats:
        """For each row of `X`, the probability of each label of `classes_`."""
        values = self._read_queries(X)
        return self.model_.probabilities(values)

    def predict(self, X: TableLike) -> Cells:
        """The likeliest label of each row of `X`; in a tie, the first in `classes_`."""
        likeliest: Indices = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class ReadableClassifier(Classifier):
    """A classifier that, once fitted, prints as its model."""

    def __str__(self) -> str:
        if not self.__sklearn_is_fitted__():
            return repr(self)
        return model_text(self.model_, self.attributes_, self.classes_)


@dataclass(frozen=True)
class Constant:
    """The model that gives every row the same probabilities."""

    distribution: Floats

    def probabilities(self, values: Floats) -> Floats:
        """`distribution`, once for each row."""
        return np.tile(self.distribution, (len(values), 1))

    def lines(self, attributes: Sequence[Attribute], labels: Sequence[str]) -> list[str]:
        """One line, with the probability of each label."""
        shares = zip(labels, self.distribution, strict=True)
        return ["always: " + ", ".join(f"{label} {share:.3g}" for label, share in shares)]


class Baseline(ReadableClassifier):
    """The constant baseline: every row gets the class frequencies of the training rows."""

    _poor_score = True

    def _train(self, data: TrainingSet) -> Constant:
        return Constant(data.class_weights / data.weights.sum())


def model_text(model: Model, attributes: Sequence[Attribute], labels: Iterable[object]) -> str:
    """The model's `lines`, or just its kind if it has none."""
    names = [shown_name(str(label)) for label in labels]
    if not hasattr(model, "lines"):
        return f"{type(model).__name__} of {', '.join(names)}"
    return "\n".join(model.lines(attributes, names))


def shown_name(name: str) -> str:
    """The name, in quotes if it is empty or cannot be printed."""
    return name if name and name.isprintable() else repr(name)


def condition_text(attribute: Attribute, operator: str, value: float | None = None) -> str:
    """Such as `colour = red`, `width <= 0.6` or, without a value, `width is missing`."""
    subject = f"{shown_name(attribute.name)} {operator}"
    if value is None:
        return subject
    if attribute.values is None:
        return f"{subject} {value:.15g}"
    return f"{subject} {shown_name(attribute.values[int(value)])}"


def leaf_text(labels: Sequence[str], predicted: Floats, seen: Floats) -> str:
    """Such as `yes (47 of 48)`: the likeliest label, and its part of the weight `seen` there."""
    best = int(predicted.argmax())
    if not seen.any():
        return f"{labels[best]} (no rows)"
    return f"{labels[best]} ({_weight_text(seen[best])} of {_weight_text(seen.sum())})"


def _weight_text(weight: float) -> str:
    return f"{round(weight, 2):.12g}" if weight >= 1 else f"{weight:.2g}"
