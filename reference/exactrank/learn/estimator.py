"""What every estimator does with its parameters and arguments, by scikit-learn's conventions.

scikit-learn is not imported. Its classes are looked up among the loaded modules: where they are
needed, it is running.
"""

import copy
import inspect
import sys
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from functools import cache
from numbers import Integral
from typing import Any, Self, TypeAlias

import numpy as np

from exactrank.data import Attribute, Classes, Features, Floats, Indices
from exactrank.errors import InvalidInputError
from exactrank.learn.arrays import Cells, Mask, TrainingSet
from exactrank.learn.inputs import TableLike, TargetLike, WeightsLike
from exactrank.learn.inputs.features import as_features, as_queries, has_names
from exactrank.learn.inputs.targets import (
    as_classes,
    as_test_classes,
    index_labels,
    require_same_rows,
    weights_of_labelled,
)
from exactrank.ranking import natural_order

Request: TypeAlias = bool | str | None
"""Whether a method wants some metadata, or the other name under which it is passed."""


class NotFittedError(InvalidInputError, AttributeError):
    """An estimator was asked for a prediction before `fit`."""

    def __reduce__(self) -> tuple[object, ...]:
        return not_fitted, self.args


def not_fitted(message: str) -> NotFittedError:
    """The error to raise. In a program that has loaded scikit-learn, it is theirs as well."""
    theirs = sys.modules.get("sklearn.exceptions")
    return (_also_sklearns(theirs.NotFittedError) if theirs else NotFittedError)(message)


@cache
def _also_sklearns(theirs: type) -> type[NotFittedError]:
    return type("NotFittedError", (NotFittedError, theirs), {})


def unfitted_copy(thing: object) -> object:
    """What `clone` gives: an estimator without what it has learned, or else a deep copy."""
    clone = None if isinstance(thing, type) else getattr(thing, "__sklearn_clone__", None)
    return clone() if clone else copy.deepcopy(thing)


def routing(owner: object, requests: Mapping[str, Mapping[str, Request]]) -> object:
    """What `get_metadata_routing` returns, from the requests of each method."""
    found = sys.modules["sklearn.utils.metadata_routing"].MetadataRequest(type(owner).__name__)
    for method, wanted in requests.items():
        for name, request in wanted.items():
            getattr(found, method).add_request(param=name, alias=request)
    return found


def require_int(number: object, name: str, least: int = 0) -> int:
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
    _poor_score = False
    """Whether it cannot be expected to tell three blobs apart."""
    _requests: Mapping[str, Mapping[str, Request]] = {
        "fit": {"sample_weight": True, "classes": True},
        "score": {"sample_weight": True},
    }
    _empty: tuple[int, ...] = ()
    """The columns in which no training row has a value."""
    _declared: tuple[int, ...] | None = None
    """Where each label of `classes_` was declared, if they were not declared in order."""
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
        """Learn from the rows `X`, with their targets `y` and any `sample_weight`; return `self`.

        `classes` declares the labels, of which some may have no rows.
        """
        self._check_parameters()
        features = as_features(X)
        vars(self).pop("classes_", None)  # a fit that fails must not leave half of an earlier one
        if not features.attributes and not isinstance(X, Features):
            raise InvalidInputError(
                f"X has 0 feature(s) (shape={features.shape}) while a minimum of 1 is required."
            )
        labels, target, weights = self._read_target(y, classes, sample_weight, len(features))
        self._check_labels(labels)
        if not weights.all():
            features = as_features(X, weights > 0)
        self.attributes_, self.n_features_in_ = features.attributes, len(features.attributes)
        self._by_name = has_names(X)
        self._empty = tuple(np.flatnonzero(np.isnan(features.values).all(axis=0)).tolist())
        data = TrainingSet.of(features, target, labels, weights)
        self._learn(data)
        self.class_weights_, self.classes_ = data.class_weights, labels
        return self

    def score(self, X: TableLike, y: TargetLike, sample_weight: WeightsLike = None) -> float:
        """The accuracy of `predict` on the rows `X`, whose classes are `y`, by `sample_weight`."""
        predicted, known = self.predict(X).tolist(), self.classes_.tolist()
        labels, codes, weights = as_test_classes(y, sample_weight, known, len(predicted))
        return float(np.average(index_labels(predicted, labels)[1] == codes, weights=weights))

    def _check_parameters(self) -> None:  # noqa: B027
        """Refuse a bad parameter, before any work."""

    def _check_labels(self, labels: Cells) -> None:  # noqa: B027
        """Refuse a parameter that does not suit these labels."""

    def _read_target(
        self, y: object, classes: Iterable[object] | None, sample_weight: object, rows: int
    ) -> tuple[Cells, Indices | Mask, Floats]:
        """The labels, and each row's target and weight. scikit-learn's tools need sorted labels."""
        if getattr(y, "shape", ())[1:] == (1,):
            theirs = sys.modules.get("sklearn.exceptions")
            message = "A column-vector y was passed when a 1d array was expected; it is read as one"
            warnings.warn(message, getattr(theirs, "DataConversionWarning", None), stacklevel=3)
        declared, codes = as_classes(y, classes)
        require_same_rows(rows, len(codes))
        weights, listed = weights_of_labelled(sample_weight, codes), declared.tolist()
        fractional = declared.dtype.kind == "f" and not all(map(float.is_integer, listed))
        if fractional and classes is None and not isinstance(y, Classes):
            raise InvalidInputError("y looks continuous; if its numbers are labels, give classes=")
        labels, places = index_labels(listed, natural_order(listed))
        self._declared = None if labels.tolist() == listed else tuple(places.argsort().tolist())
        return labels, places[codes], weights

    def _read_queries(self, X: TableLike) -> Floats:
        self._require_fitted()
        return as_queries(X, self.attributes_, by_name=self._by_name, owner=type(self).__name__)

    @property
    def feature_names_in_(self) -> Cells:
        """The names of the training columns. It is there only if they had names."""
        if not (self.__sklearn_is_fitted__() and self._by_name):
            raise AttributeError("feature_names_in_ needs a fit on columns that have names")
        return np.array([attribute.name for attribute in self.attributes_], dtype=object)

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
        """Change the parameters `params`, named as by `get_params`; return `self`."""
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
            raise not_fitted(f"this {type(self).__name__} is not fitted: call fit(X, y) first")

    def __sklearn_tags__(self) -> object:
        weak = self._poor_score or getattr(getattr(self, "learner", None), "_poor_score", False)
        utils = sys.modules["sklearn.utils"]
        return utils.Tags(
            estimator_type=self._estimator_type,
            target_tags=utils.TargetTags(required=True),
            classifier_tags=self._estimator_type and utils.ClassifierTags(poor_score=weak),
            input_tags=utils.InputTags(allow_nan=True, string=True),
        )

    def __sklearn_clone__(self) -> Self:
        params = self.get_params(deep=False)
        clone = type(self)(**{name: unfitted_copy(params[name]) for name in params})
        clone._requests = self._requests
        return clone

    def get_metadata_routing(self) -> object:
        """For scikit-learn's metadata routing. Weights and classes are requested by default."""
        return routing(self, self._requests)

    def set_fit_request(self, **requests: Request) -> Self:
        """Say whether routing passes `sample_weight` and `classes` to `fit`; return `self`.

        Each of the `requests` is True, False, None (an error if it is passed) or another name.
        """
        return self._request("fit", requests)

    def set_score_request(self, **requests: Request) -> Self:
        """As `set_fit_request`, with `requests` for the `sample_weight` of `score`."""
        return self._request("score", requests)

    def _request(self, method: str, requests: Mapping[str, Request]) -> Self:
        for name in requests:
            require_one_of(name, f"a request of {method}", tuple(self._requests[method]))
        self._requests = {**self._requests, method: {**self._requests[method], **requests}}
        return self
