"""Fitted models as text."""

from collections.abc import Iterable, Sequence

from exactrank.data import Attribute, Floats
from exactrank.learn.learners.base import Classifier, Model


class ReadableClassifier(Classifier):
    """A classifier that, once fitted, prints as its model."""

    def __str__(self) -> str:
        if not self.__sklearn_is_fitted__():
            return repr(self)
        return model_text(self.model_, self.attributes_, self.classes_)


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


def verdict_text(labels: Sequence[str], predicted: Floats, seen: Floats) -> str:
    """Such as `yes (47 of 48)`: the likeliest label, and its part of the weight `seen` there."""
    best = int(predicted.argmax())
    if not seen.any():
        return f"{labels[best]} (no rows)"
    return f"{labels[best]} ({_weight_text(seen[best])} of {_weight_text(seen.sum())})"


def _weight_text(weight: float) -> str:
    return f"{round(weight, 2):.12g}" if weight >= 1 else f"{weight:.2g}"
