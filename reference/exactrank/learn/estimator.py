"""scikit-learn's conventions for parameters, without depending on scikit-learn."""

import inspect
import sys
from numbers import Integral
from typing import Any, Self

from exactrank.errors import InvalidInputError


class NotFittedError(InvalidInputError, AttributeError):
    """An estimator was asked for a prediction before `fit`."""


def require_whole(number: object, name: str, least: int = 0) -> int:
    """The parameter as an int. Anything but a whole number of `least` or more is refused."""
    if not isinstance(number, Integral) or int(number) < least:
        raise InvalidInputError(f"{name} must be a whole number of {least} or more, not {number!r}")
    return int(number)


class Estimator:
    """An object whose `__init__` only stores its parameters, each under its own name.

    What `fit` learns is kept in attributes whose names end in an underscore.
    """

    _estimator_type: str | None = None

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return {name: p.default for name, p in inspect.signature(cls).parameters.items()}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters; if `deep`, also those of a base learner, as `learner__name`."""
        params = {name: getattr(self, name) for name in self._defaults()}
        for name, value in list(params.items()):
            if deep and hasattr(value, "get_params") and not isinstance(value, type):
                params |= {f"{name}__{key}": inner for key, inner in value.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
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

    def __sklearn_tags__(self) -> Any:
        utils = sys.modules["sklearn.utils"]  # only scikit-learn calls this, so it is loaded
        classifier = self._estimator_type == "classifier"
        return utils.Tags(
            estimator_type=self._estimator_type,
            target_tags=utils.TargetTags(required=True),
            classifier_tags=utils.ClassifierTags() if classifier else None,
            input_tags=utils.InputTags(allow_nan=True, string=True),
        )
