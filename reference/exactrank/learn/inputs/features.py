"""From lists, arrays and data frames to the encoded rows that learners work on.

A column of numbers is numeric. A column of text or of booleans is nominal, and so is a data
frame's categorical column. None, NaN, "?" and "" are missing, and among numbers so are "NA" and
its like, as in a file.
"""

import math
import warnings
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from datetime import date, time, timedelta
from numbers import Real
from typing import Any

import numpy as np

from exactrank.data import Attribute, Dataset, Features, Floats, digest
from exactrank.errors import InvalidInputError
from exactrank.formats.decimals import NOT_AVAILABLE, is_number
from exactrank.formats.features import unit_suits
from exactrank.formats.names import loosely
from exactrank.learn.arrays import Cells, Mask

MISSING_TEXT = ("?", "")


@dataclass(frozen=True)
class _Column:
    name: str
    cells: Cells
    declared: tuple[str, ...] | None = None
    """The values that a categorical column's type lists, which may be none."""


def has_names(X: object) -> bool:
    """Whether the columns of `X` have names, and not just places."""
    named_frame = hasattr(X, "columns") and any(isinstance(name, str) for name in X.columns)
    return named_frame or isinstance(X, Features)


def as_features(X: object, counted: Mask | None = None) -> Features:
    """Encode training rows. Columns without names are called x0, x1, ...

    `counted` marks the rows that have weight. The others add no value to a nominal attribute.
    """
    if isinstance(X, Features):
        return _checked(X)
    columns, rows = _columns(X)
    if counted is not None:
        columns = [replace(column, cells=_as_missing(column.cells, ~counted)) for column in columns]
    return _encode(columns, tuple(map(_attribute, columns)), rows)


def as_queries(
    X: object, attributes: tuple[Attribute, ...], *, by_name: bool, owner: str
) -> Floats:
    """Encode rows as the training rows were: by name if both have names, or else by place.

    A nominal value that the training rows did not declare counts as missing, with a warning.
    """
    if isinstance(X, Features):
        _require_units(_checked(X), attributes if by_name else ())
        if X.attributes == attributes:
            return X.values
    columns, rows = _columns(X)
    if by_name and has_names(X):
        named = {column.name: column for column in columns}
        if absent := [a.name for a in attributes if a.name not in named]:
            raise InvalidInputError(f"X lacks columns that were used in training: {absent}")
        columns = [named[attribute.name] for attribute in attributes]
    elif len(columns) != len(attributes):
        raise InvalidInputError(
            f"X has {len(columns)} features, but {owner} is expecting {len(attributes)} features "
            f"as input (it has {len(columns)} columns, but the training rows had {len(attributes)})"
        )
    return _encode(columns, attributes, rows).values


def _require_units(X: Features, trained: tuple[Attribute, ...]) -> None:
    """Refuse a column from a file whose unit is known not to be that of training."""
    units = {attribute.name: attribute.unit for attribute in trained}
    for own, cells in zip(X.attributes, X.values.T, strict=True):
        both = own.unit, units.get(own.name)
        if not (None in both or unit_suits(*both) or np.isnan(cells).all()):
            cause = "has the unit {!r}, but in training it had {!r}".format(*both)
            raise InvalidInputError(f"column {own.name!r} {cause}")


def most_common(items: Iterable[object]) -> object:
    """The item that comes most often."""
    return Counter(items).most_common(1)[0][0]


def is_missing(cell: object) -> bool:
    """Whether the cell is None, NaN, or a data frame's NA or NaT."""
    if isinstance(cell, float | np.floating):
        return math.isnan(cell)
    return cell is None or type(cell).__name__ in ("NAType", "NaTType")


def unmasked(table: Any) -> Any:
    """A masked array with None in its masked cells, and anything else as it is."""
    if isinstance(table, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(table), np.array(None), table.data)
    return table


def _columns(X: Any) -> tuple[list[_Column], int]:
    """The columns, and the number of rows."""
    if isinstance(X, Features):
        return list(map(_decoded, X.attributes, X.values.T)), len(X)
    if isinstance(X, Dataset):
        raise InvalidInputError("X is a whole Dataset; pass its features as X and its target as y")
    X = unmasked(X)
    if hasattr(X, "columns"):
        names = [str(name) for name in X.columns]
        if len(set(names)) < len(names):
            raise InvalidInputError(f"X has two columns named {most_common(names)!r}")
        return [_frame_column(str(name), X[name]) for name in X.columns], len(X)
    if hasattr(X, "toarray"):
        raise InvalidInputError("sparse matrices are not supported: pass X.toarray()")
    table = np.asarray(X, dtype=None if hasattr(X, "dtype") else object)
    if table.ndim != 2:
        raise InvalidInputError(
            "X must be a table with rows of equal length. Reshape your data: for one row write "
            "[row], and for one attribute [[x] for x in values]"
        )
    return [_Column(f"x{j}", cells) for j, cells in enumerate(table.T)], len(table)


def _as_missing(cells: Cells, rows: Mask) -> Cells:
    return np.where(rows, np.array(None), cells) if cells.dtype.kind in "OUS" else cells


def _decoded(attribute: Attribute, cells: Floats) -> _Column:
    if attribute.values is None:
        return _Column(attribute.name, cells)
    names = np.array([*attribute.values, None], dtype=object)
    return _Column(attribute.name, names[np.nan_to_num(cells, nan=-1).astype(np.intp)])


def _frame_column(name: str, series: Any) -> _Column:
    categories = getattr(series.dtype, "categories", None)
    if categories is None:
        return _Column(name, np.asarray(series))
    # The categories of a Polars Categorical are no list of its own, but shared with other tables.
    own = categories if hasattr(categories, "to_list") else ()
    return _Column(name, np.asarray(series, object), tuple(dict.fromkeys(map(_text, own))))


def _text(cell: object) -> str:
    """The name of a nominal value. Beside a NaN, a frame turns 1 into 1.0, the same value."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def is_missing_text(name: str) -> bool:
    """Whether the text is blank or "?"."""
    return name.strip() in MISSING_TEXT


def _number(cell: Any) -> float | None:
    if is_missing(cell) or (isinstance(cell, str) and cell.strip().lower() in NOT_AVAILABLE):
        return math.nan
    try:
        return float(cell)
    except (TypeError, ValueError):
        return None
    except OverflowError:
        return math.inf


def _attribute(column: _Column) -> Attribute:
    if column.cells.dtype.kind in "iuf":
        return Attribute(column.name)
    known = [cell for cell in column.cells.tolist() if not is_missing(cell)]
    if column.declared:
        used = {*map(_text, known)}
        return Attribute(
            column.name,
            tuple(v if v in used or is_missing_text(v) else digest(v) for v in column.declared),
        )
    _require_numbers_or_text(column)
    if known and all(isinstance(cell, bool | np.bool_) for cell in known):
        return Attribute(column.name, ("False", "True"))
    # numpy turns a table of numbers and text into text, so text that is all numbers is numeric.
    if column.declared is None:
        if any(isinstance(cell, Real) for cell in known):
            return Attribute(column.name)
        numbers = list(map(_number, known))
        if None not in numbers:
            return Attribute(column.name)
        if numbers.count(None) <= sum(x is not None and not math.isnan(x) for x in numbers):
            raise InvalidInputError(
                f"column {column.name!r} holds numbers, and also {known[numbers.index(None)]!r}; "
                "write None for a missing value, or make the column categorical"
            )
    return Attribute(
        column.name, tuple(sorted({v for v in map(_text, known) if not is_missing_text(v)}))
    )


def _require_numbers_or_text(column: _Column) -> None:
    if (dtype := column.cells.dtype).kind in "mMc":
        cause = f"column {column.name!r} holds {dtype}; convert it to real numbers or text"
        raise InvalidInputError("Complex data not supported: " * (dtype.kind == "c") + cause)
    for row, cell in enumerate(column.cells.tolist()):
        is_time = isinstance(cell, date | time | timedelta) and not is_missing(cell)
        if is_time or not isinstance(cell, Hashable):
            raise InvalidInputError(
                f"column {column.name!r}: row {row} holds {cell!r}, not a single number or text"
            )


def _encode(columns: list[_Column], attributes: tuple[Attribute, ...], rows: int) -> Features:
    values = np.empty((rows, len(attributes)))
    for j, (column, attribute) in enumerate(zip(columns, attributes, strict=True)):
        nominal = attribute.values
        values[:, j] = _numeric(column) if nominal is None else _nominal(column, nominal)
    return _checked(Features(attributes, values))


def _numeric(column: _Column) -> Cells:
    if column.cells.dtype.kind in "iufb":
        return column.cells
    _require_numbers_or_text(column)
    cells = column.cells.tolist()
    numbers = [_number(cell) for cell in cells]
    if None in numbers:
        row = numbers.index(None)
        raise InvalidInputError(
            f"column {column.name!r} is numeric, but row {row} holds {cells[row]!r}; "
            "write None for a missing value"
        )
    return np.array(numbers, dtype=np.float64)


def _nominal(column: _Column, values: tuple[str, ...]) -> Floats:
    index: dict[str | None, float] = {None: math.nan}
    index |= {value: k for k, value in enumerate(values)}
    names = [None if is_missing(cell) else _text(cell) for cell in column.cells.tolist()]
    if unknown := dict.fromkeys(name for name in names if name not in index):
        index |= dict.fromkeys(unknown, math.nan)
        index |= _match_loosely(
            column.name, [x for x in unknown if x and not is_missing_text(x)], values
        )
    return np.array([index[name] for name in names], dtype=np.float64)


def _match_loosely(
    column: str, names: list[str], values: tuple[str, ...]
) -> dict[str | None, float]:
    """The code of each name that is not among the `values` as it stands; NaN for a new value."""
    exact, alike = {value: k for k, value in enumerate(values)}, dict[str, list[int]]()
    for k, value in enumerate(values):
        alike.setdefault(loosely(value), []).append(k)
    has_numbers = not values or any(map(is_number, values))
    codes = dict[str | None, float]()
    for name in names:
        found = [exact[digest(name)]] if digest(name) in exact else alike.get(loosely(name), [])
        if len(found) > 1 or (not found and is_number(name) and not has_numbers):
            examples = " and ".join(repr(values[k]) for k in found or range(min(2, len(values))))
            raise InvalidInputError(
                f"column {column!r} holds {name!r}, but in training it held {examples}"
            )
        codes[name] = found[0] if found else math.nan
    if unseen := [name for name, code in codes.items() if math.isnan(code)]:
        warnings.warn(
            f"column {column!r} holds values unknown in training, such as {unseen[0]!r}; "
            "they count as missing",
            stacklevel=2,
        )
    return codes


def _checked(features: Features) -> Features:
    if features.shape[1:] != (len(features.attributes),):
        raise InvalidInputError(
            f"X must be a table with a column for each of its {len(features.attributes)} "
            f"attributes, but has shape {features.shape}; for row 3 alone, write X[[3]]"
        )
    if np.isinf(features.values).any():
        row, j = np.argwhere(np.isinf(features.values))[0]
        raise InvalidInputError(f"column {features.attributes[j].name!r} is infinite in row {row}")
    return features
