"""A data frame as the rows of a CSV file, so that both have the same layouts and options."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, Protocol, cast, runtime_checkable

from exactrank.errors import InvalidInputError
from exactrank.formats.names import repeated
from exactrank.formats.reading import quoted
from exactrank.formats.rows import Row

# How pandas, Polars and numpy print a missing value.
_MISSING = ("None", "nan", "<NA>", "NaT")
_UNNAMED = re.compile(r"^(?:Unnamed: |_duplicated_)\d.*")  # and what they call an empty heading


@runtime_checkable
class Frame(Protocol):
    """A table with named columns, such as a `DataFrame` of pandas or Polars."""

    @property
    def columns(self) -> Iterable[object]: ...

    def __getitem__(self, column: str, /) -> Iterable[object]: ...


def frame_rows(frame: Frame) -> Iterator[Row]:
    """The header as row 1, and the rows that are not empty. An index of names comes first."""
    names = list(frame.columns)
    if twice := repeated(list(map(str, names))):
        raise InvalidInputError(f"the data frame has two columns called {quoted(twice)}")
    index: Any = getattr(frame, "index", None)
    levels = [index.get_level_values(k) for k in range(getattr(index, "nlevels", 0))]
    levels = [x for x in levels if x.name not in names and (x.name or x.dtype.kind not in "iu")]
    header = [_heading(name) for name in (*(level.name for level in levels), *names)]
    columns = (map(_cell, x) for x in (*levels, *(frame[cast(str, name)] for name in names)))
    rows = chain([tuple(header)], zip(*columns, strict=True))
    return (row for row in enumerate(rows, start=1) if "".join(row[1]).strip())


def _heading(name: object) -> str:
    if isinstance(name, tuple):
        return " - ".join(filter(None, map(_heading, name)))
    return "" if name is None else _UNNAMED.sub("", str(name))


def _cell(value: object) -> str:
    if isinstance(value, str):
        if "\0" in value:
            raise InvalidInputError(f"the data frame has a NUL character in {quoted(value)}")
        return value
    if isinstance(value, list | tuple) or bool(getattr(value, "ndim", 0)):
        return json.dumps(
            [_cell(item) for item in cast(Iterable[object], value)], ensure_ascii=False
        )
    text = str(value)  # a column of ints with gaps is one of floats
    return "" if text in _MISSING else text.removesuffix(".0")
