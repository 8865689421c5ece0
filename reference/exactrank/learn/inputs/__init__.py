"""What estimators take as `X`, `y` and `sample_weight`, and how each is read."""

from collections.abc import Iterable
from typing import Any, SupportsFloat, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from exactrank.data import Classes, Features, Preferences

Cells: TypeAlias = NDArray[Any]
"""An array of the user's own values: labels, or the cells of a column."""
Mask: TypeAlias = NDArray[np.bool_]

TableLike: TypeAlias = Features | ArrayLike | Iterable[object]
"""A row is an `object`, since that is what a type checker makes of rows of mixed cells."""
TargetLike: TypeAlias = Classes | Preferences | ArrayLike | Iterable[object]
WeightsLike: TypeAlias = ArrayLike | Iterable[SupportsFloat] | None
