"""Fitted models as text."""

from collections.abc import Sequence
from typing import Protocol, cast

from exactrank.data import Attribute, Floats
from exactrank.learn.learners.base import Classifier


class _Describable(Protocol):
    def lines(self, attributes: Sequence[Attribute], labels: Sequence[str]) -> list[str]: ...


class ReadableClassifier(Classifier):
    """A classifier that, once fitted, prints as its model."""

    def __str__(self) -> str:
        if not self.__sklearn_is_fitted__():
            return repr(self)
        labels = [_shown(str(label)) for label in self.classes_]
        return "\n".join(cast(_Describable, self.model_).lines(self.attributes_, labels))


def _shown(name: str) -> str:
    return name if name and name.isprintable() else repr(name)


def condition_text(attribute: Attribute, operator: str, value: float | None = None) -> str:
    """Such as `colour = red`, `width <= 0.6` or, without a value, `width is missing`."""
    subject = f"{_shown(attribute.name)} {operator}"
    if value is None:
        return subject
    if attribute.values is None:
        return f"{subject} {value:.15g}"
    return f"{subject} {_shown(attribute.values[int(value)])}"


def verdict_text(labels: Sequence[str], predicted: Floats, seen: Floats) -> str:
    """Such as `yes (47 of 48)`: the likeliest label, and its part of the weight `seen` there."""
    best = int(predicted.argmax())
    if not seen.any():
        return f"{labels[best]} (no rows)"
    return f"{labels[best]} ({_weight_text(seen[best])} of {_weight_text(seen.sum())})"


def _weight_text(weight: float) -> str:
    return f"{round(weight, 2):.12g}" if weight >= 1 else f"{weight:.2g}"
