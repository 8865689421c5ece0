"""What every estimator does with its parameters and arguments, by scikit-learn's conventions."""

import inspect
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable
from numbers import Integral
from typing import Any, Self

import numpy as np

from exactrank.data import Attribute, Classes, Floats, Indices
from exactrank.errors import InvalidInputError
from exactrank.learn.inputs import Cells, Mask, TableLike, TargetLike, WeightsLike
from exactrank.learn.inputs.features import as_features, as_queries, has_names
from exactrank.learn.inputs.labels import (
    as_classes,
    as_test_classes,
    as_weights,
    check_undeclared,
    require_same_rows,
)
from exactrank.learn.inputs.training import TrainingSet


class NotFittedError(InvalidInputError, AttributeError):
    """An estimator was asked for a prediction before `fit`."""


def require_whole(number: object, name: str, least: int = 0) -> int:
    """The parameter as an int. Anything but a whole number of `least` or more is refused."""
    if not isinstance(number, Integral) or int(number) < least:
        raise InvalidInputError(f"{name} must be a whole number of {least} or more, not {number!r}")
    return int(number)


def require_one_of(value: object, name: str, choices: tuple[str, ...]) -> None:
    """Refuse a parameter that is none of the choices."""
    if value not in choices:
        listed = " or ".join(map(repr, choices))
        raise InvalidInputError(f"{name} must be one of {listed}, not {value!r}")


class Estimator(ABC):
    """An object whose `__init__` only stores its parameters, each under its own name.

    What `fit` learns is kept in attributes whose names end in an underscore.
    """

    _estimator_type: str | None = "classifier"
    classes_: Cells
    attributes_: tuple[Attribute, ...]

    @abstractmethod
    def _learn(self, data: TrainingSet) -> None: ...

    @abstractmethod
    def predict(self, X: TableLike) -> Cells: ...

    def fit(
        self,
        X: TableLike,
        y: TargetLike,
        sample_weight: WeightsLike = None,
        *,
        classes: Iterable[object] | None = None,
    ) -> Self:
        """Learn from rows `X` with labels `y`. `classes` may declare labels that have no rows."""
        self._check_parameters()
        features = as_features(X)
        vars(self).pop("classes_", None)  # a fit that fails must not leave half of an earlier one
        self.attributes_, self.n_features_in_ = features.attributes, len(features.attributes)
        self._by_name = has_names(X)
        labels, target = self._read_target(y, classes)
        require_same_rows(len(features), len(target))
        data = TrainingSet.of(features, target, len(labels), as_weights(sample_weight, len(target)))
        self._learn(data)
        self.class_weights_, self.classes_ = data.class_weights, labels
        return self

    def score(self, X: TableLike, y: TargetLike, sample_weight: WeightsLike = None) -> float:
        """The accuracy of `predict`."""
        predicted = self.predict(X)
        labels, codes = as_test_classes(y, self.classes_, len(predicted))
        right = predicted.astype(object) == labels.astype(object)[codes]
        return float(np.average(right, weights=as_weights(sample_weight, len(codes))))

    def _check_parameters(self) -> None:  # noqa: B027
        """Refuse a bad parameter, before any work."""

    def _read_target(
        self, y: object, classes: Iterable[object] | None
    ) -> tuple[Cells, Indices | Mask]:
        labels, codes = as_classes(y, classes)
        if len(codes) and classes is None and not isinstance(y, Classes):
            check_undeclared(labels)
        return labels, codes

    def _read_queries(self, X: TableLike) -> Floats:
        self._require_fitted()
        return as_queries(X, self.attributes_, by_name=self._by_name)

    @classmethod
    def _defaults(cls) -> dict[str, object]:
        return {name: p.default for name, p in inspect.signature(cls).parameters.items()}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters; if `deep`, also those of a base learner, as `learner__name`."""
        params = {name: getattr(self, name) for name in self._defaults()}
        for name, value in list(params.items()):
            if deep and hasattr(value, "get_params") and not isinstance(value, type):
                params |= {f"{name}__{key}": inner for key, inner in value.get_params().items()}
        return params

    def set_params(self, **params: object) -> Self:
        """Change parameters, named as by `get_params`."""
        known = self._defaults()
        # A base learner is replaced before its own parameters are set.
        for key in sorted(params, key=lambda key: "__" in key):
            name, _, inner = key.partition("__")
            if name not in known or (inner and not hasattr(getattr(self, name), "set_params")):
                raise InvalidInputError(
                    f"{type(self).__name__} has no parameter {key!r}; "
                    f"it has {', '.join(self.get_params()) or 'none'}"
                )
            if inner:
                getattr(self, name).set_params(**{inner: params[key]})
            else:
                setattr(self, name, params[key])
        return self

    def __repr__(self) -> str:
        changed = (
            f"{name}={getattr(self, name)!r}"
            for name, default in self._defaults().items()
            if repr(getattr(self, name)) != repr(default)
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"this {type(self).__name__} is not fitted: call fit(X, y) first")

    def __sklearn_tags__(self) -> object:
        utils = sys.modules["sklearn.utils"]  # only scikit-learn calls this, so it is loaded
        classifier = self._estimator_type == "classifier"
        return utils.Tags(
            estimator_type=self._estimator_type,
            target_tags=utils.TargetTags(required=True),
            classifier_tags=utils.ClassifierTags() if classifier else None,
            input_tags=utils.InputTags(allow_nan=True, string=True),
        )
