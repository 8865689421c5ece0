"""What scikit-learn's tools ask of estimators and scorers, without depending on scikit-learn.

Its classes are looked up among the loaded modules: where they are needed, it is running.
"""

import copy
import sys
import warnings
from collections.abc import Mapping
from functools import cache
from typing import TypeAlias

from exactrank.errors import InvalidInputError

Request: TypeAlias = bool | str | None
"""Whether a method wants some metadata, or the other name under which it is passed."""


class NotFittedError(InvalidInputError, AttributeError):
    """An estimator was asked for a prediction before `fit`."""

    def __reduce__(self) -> tuple[object, ...]:
        return not_fitted, self.args


def not_fitted(message: str) -> NotFittedError:
    """The error to raise. In a program that has loaded scikit-learn, it is theirs as well."""
    theirs = sys.modules.get("sklearn.exceptions")
    return (_also(theirs.NotFittedError) if theirs else NotFittedError)(message)


@cache
def _also(theirs: type) -> type[NotFittedError]:
    return type("NotFittedError", (NotFittedError, theirs), {})


def warn_of_column() -> None:
    """Warn, in scikit-learn's words, of a `y` that is a table with one column."""
    category = getattr(sys.modules.get("sklearn.exceptions"), "DataConversionWarning", UserWarning)
    message = "A column-vector y was passed when a 1d array was expected; it is read as one"
    warnings.warn(message, category, stacklevel=3)


def unfitted_copy(thing: object) -> object:
    """What `clone` gives: an estimator without what it has learned, or else a deep copy."""
    clone = None if isinstance(thing, type) else getattr(thing, "__sklearn_clone__", None)
    return clone() if clone else copy.deepcopy(thing)


def tags(*, classifier: bool, weak: bool) -> object:
    """An estimator's tags. A `weak` classifier is not expected to tell three blobs apart."""
    utils = sys.modules["sklearn.utils"]
    return utils.Tags(
        estimator_type="classifier" if classifier else None,
        target_tags=utils.TargetTags(required=True),
        classifier_tags=utils.ClassifierTags(poor_score=weak) if classifier else None,
        input_tags=utils.InputTags(allow_nan=True, string=True),
    )


def routing(owner: object, requests: Mapping[str, Mapping[str, Request]]) -> object:
    """What `get_metadata_routing` returns, from the requests of each method."""
    found = sys.modules["sklearn.utils.metadata_routing"].MetadataRequest(type(owner).__name__)
    for method, wanted in requests.items():
        for name, request in wanted.items():
            getattr(found, method).add_request(param=name, alias=request)
    return found
