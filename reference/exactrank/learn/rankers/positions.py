"""A table of positions that knows whose columns it has."""

from typing import Any

import numpy as np

from exactrank.data import Indices
from exactrank.errors import InvalidInputError


class Positions(np.ndarray[Any, np.dtype[np.intp]]):
    """What `RPC.predict` returns: an array, with the labels of its columns as `classes_`.

    `cross_val_predict` stacks the tables of its folds, which may have learned different labels.
    That is refused here. What is computed or cut from the table has no labels.
    """

    classes_: list[object] | None = None

    @staticmethod
    def of(table: Indices, labels: list[object] | None) -> "Positions":
        """The `table`, whose columns are these `labels`."""
        named = table.view(Positions)
        named.classes_ = labels
        return named

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if function is np.concatenate and len(args) == 1 and not kwargs.get("axis"):
            named = [t.classes_ for t in args[0] if isinstance(t, Positions) and t.classes_]
            if others := [labels for labels in named if labels != named[0]]:
                raise InvalidInputError(
                    f"predictions for the labels {named[0]} and {others[0]} cannot be stacked; "
                    "list all the labels in fit(classes=), or in cross_val_predict's "
                    "params={'classes': ...}"
                )
        return super().__array_function__(function, types, args, kwargs)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()]

    def __reduce__(self) -> tuple[Any, ...]:
        return Positions.of, (np.asarray(self), self.classes_)

    def __repr__(self) -> str:
        return repr(np.asarray(self))
