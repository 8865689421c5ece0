"""A data frame as the rows of a CSV file, so that both have the same layouts and options."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Protocol, cast, runtime_checkable

from exactrank.errors import InvalidInputError
from exactrank.formats.names import repeated
from exactrank.formats.reading import quoted
from exactrank.formats.table import Row

# How pandas, Polars and numpy print a missing value.
_MISSING = ("None", "nan", "<NA>", "NaT")


@runtime_checkable
class Frame(Protocol):
    """A table with named columns, such as a `DataFrame` of pandas or Polars."""

    @property
    def columns(self) -> Iterable[object]: ...

    def __getitem__(self, column: str, /) -> Iterable[object]: ...


def frame_rows(frame: Frame) -> Iterator[Row]:
    """The header as row 1, and the rows that are not empty. The frame's index is not read."""
    names = list(frame.columns)
    if twice := repeated(list(map(str, names))):
        raise InvalidInputError(f"the data frame has two columns called {quoted(twice)}")
    columns = (map(_cell, frame[cast(str, name)]) for name in names)
    rows = chain([tuple(map(str, names))], zip(*columns, strict=True))
    return (row for row in enumerate(rows, start=1) if "".join(row[1]).strip())


def _cell(value: object) -> str:
    if isinstance(value, str):
        return value
    text = str(value)  # a column of ints with gaps is one of floats
    return "" if text in _MISSING else text.removesuffix(".0")
