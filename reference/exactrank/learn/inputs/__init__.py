"""What estimators take as `X`, `y` and `sample_weight`, and how each is read."""

from collections.abc import Iterator
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from exactrank.data import Classes, Features, Preferences

T = TypeVar("T", covariant=True)
Cells: TypeAlias = NDArray[Any]
"""An array of the user's own values: labels, or the cells of a column."""
Mask: TypeAlias = NDArray[np.bool_]


class Array(Protocol):
    """An array, a data frame or a series."""

    def __array__(self) -> Cells: ...


class Listing(Protocol[T]):
    """A list, a tuple or the like. Text is none, since only text can be `in` it."""

    def __iter__(self) -> Iterator[T]: ...
    def __contains__(self, item: object, /) -> bool: ...


TableLike: TypeAlias = Features | Array | Listing[Listing[object] | Array]
TargetLike: TypeAlias = Classes | Preferences | Array | Listing[object] | Iterator[object]
WeightsLike: TypeAlias = Array | Listing[float] | None
