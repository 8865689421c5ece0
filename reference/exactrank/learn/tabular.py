"""What every estimator that learns from a table does with its arguments."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactrank.data import Attribute, Classes, Features, Floats
from exactrank.learn import inputs
from exactrank.learn.estimator import Estimator
from exactrank.learn.labels import (
    as_classes,
    as_test_classes,
    as_weights,
    check_undeclared,
    require_same_rows,
)
from exactrank.learn.training import TrainingSet


class TabularEstimator(Estimator):
    """Remembers the training columns and labels, so that queries are read in the same way."""

    classes_: NDArray[Any]
    attributes_: tuple[Attribute, ...]
    n_features_in_: int
    _by_name: bool

    def _read_features(self, X: Any) -> Features:
        features = inputs.as_features(X)
        vars(self).pop("classes_", None)  # a fit that fails must not leave half of an earlier one
        self.attributes_, self.n_features_in_ = features.attributes, len(features.attributes)
        self._by_name = inputs.has_names(X)
        return features

    def _read_training(
        self, X: Any, y: Any, sample_weight: Any, classes: Iterable[Any] | None
    ) -> tuple[NDArray[Any], TrainingSet]:
        """The labels, and the rows that have weight. Set `classes_` once training has succeeded."""
        features = self._read_features(X)
        labels, codes = as_classes(y, classes)
        require_same_rows(len(features), len(codes))
        weights = as_weights(sample_weight, len(codes))
        if classes is None and not isinstance(y, Classes):
            check_undeclared(labels)
        data = TrainingSet(features.attributes, features.values, codes, len(labels), weights)
        return labels, data if weights.all() else data.subset(weights > 0)

    def _read_queries(self, X: Any) -> Floats:
        self._require_fitted()
        return inputs.as_queries(X, self.attributes_, by_name=self._by_name)

    def _accuracy(self, predicted: NDArray[Any], y: Any, sample_weight: Any) -> float:
        labels, codes = as_test_classes(y, self.classes_, len(predicted))
        right = predicted.astype(object) == labels.astype(object)[codes]
        return float(np.average(right, weights=as_weights(sample_weight, len(codes))))
