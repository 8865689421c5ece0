"""What estimators take as `X`, `y` and `sample_weight`, and how each is read."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Protocol, SupportsFloat, TypeAlias, TypeVar

from numpy.typing import ArrayLike, NDArray

from exactrank.data import Classes, Features, Preferences

if TYPE_CHECKING:
    import typing_extensions
    from typing_extensions import Buffer

    Label = typing_extensions.TypeVar("Label", covariant=True, default=Any)
    NewLabel = typing_extensions.TypeVar("NewLabel", default=Any)
else:
    Label, NewLabel = TypeVar("Label", covariant=True), TypeVar("NewLabel")


class _Target(Protocol[Label]):
    @property
    def labels(self) -> tuple[Label, ...]: ...
    @property
    def shape(self) -> tuple[int, ...]: ...


class _Array(Protocol):
    def __array__(self) -> NDArray[Any]: ...


TableLike: TypeAlias = Features | ArrayLike | Iterable[object]
"""A row is an `object`, since that is what a type checker makes of rows of mixed cells."""
TargetLike: TypeAlias = Classes | Preferences | ArrayLike | Iterable[object]
ClassesLike: TypeAlias = "Iterable[NewLabel] | _Target[NewLabel] | _Array | complex | Buffer"
"""`TargetLike`, with `ArrayLike` taken apart so that a type checker can see the labels' type."""
Declared: TypeAlias = Iterable[object] | None
WeightsLike: TypeAlias = ArrayLike | Iterable[SupportsFloat] | None
