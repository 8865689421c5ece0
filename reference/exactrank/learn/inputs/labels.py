"""From lists, arrays and series to the class label and the weight of each row."""

import warnings
from collections.abc import Iterable, Mapping, Sequence, Set
from decimal import Decimal
from numbers import Real
from typing import TypeVar, cast

import numpy as np

from exactrank.data import Classes, Floats, Indices
from exactrank.errors import InvalidInputError, LimitError
from exactrank.formats.orders import looks_like_order
from exactrank.learn.inputs import Cells
from exactrank.learn.inputs.features import MISSING_TEXT, is_missing, repeated
from exactrank.ranking import Ranking, natural_order

T = TypeVar("T")

MAX_WEIGHT = 1e100
"""Far above this, weighted sums overflow."""


def as_classes(y: object, classes: Iterable[object] | None = None) -> tuple[Cells, Indices]:
    """The labels, and each row's index among them.

    The labels are `classes` if given, or those that `y` declares, or else its own, sorted.
    """
    if isinstance(y, Classes):
        if classes is None:
            return label_array(y.labels), y.codes
        y = label_array(y.labels)[y.codes]
    cells = _labels_of_rows(y)
    try:
        labels = list(
            map(plain, natural_order(sorted(set(cells), key=repr)) if classes is None else classes)
        )
        index = {label: k for k, label in enumerate(labels)}
        codes = np.array([index[cell] for cell in cells], dtype=np.intp)
    except KeyError as error:
        raise InvalidInputError(f"y holds {error.args[0]!r}, which is not in classes") from None
    except TypeError as error:
        raise InvalidInputError(f"y must hold one label a row: {error}") from None
    if len(index) < len(labels):
        raise InvalidInputError(f"classes names {repeated(labels)!r} twice")
    return label_array(labels), codes


def check_undeclared(labels: Cells) -> None:
    """Refuse, or warn of, labels found in `y` that may not be meant as classes."""
    listed, advice = labels.tolist(), "if they are classes, give classes="
    if labels.dtype.kind == "f" and not all(map(float.is_integer, listed)):
        raise InvalidInputError("y looks continuous; if its numbers are labels, give classes=")
    if all(isinstance(x, Ranking) or (isinstance(x, str) and looks_like_order(x)) for x in listed):
        cause = "each order in y is taken as one class, but only RPC learns from orders"
        warnings.warn(f"{cause}; {advice}", stacklevel=4)
    if gaps := [x for x in listed if isinstance(x, str) and x in MISSING_TEXT]:
        cause = f"{gaps[0]!r} in y is taken as a class; leave out rows that have none"
        warnings.warn(f"{cause}, or, {advice}", stacklevel=4)


def as_test_classes(y: object, known: Cells, rows: int) -> tuple[Cells, Indices]:
    """`as_classes` for the `rows` on which an estimator with the labels `known` is scored."""
    labels, codes = as_classes(y)
    require_same_rows(rows, len(codes))
    ours, theirs = known.tolist(), labels.tolist()
    if theirs and {isinstance(x, str) for x in ours}.isdisjoint(isinstance(x, str) for x in theirs):
        raise InvalidInputError(
            f"y holds labels such as {theirs[0]!r}, but those in training were like {ours[0]!r}; "
            "only one of the two is text"
        )
    return labels, codes


def label_array(labels: Sequence[object]) -> Cells:
    """The labels as `classes_`: a typed array if that changes none of them, else of objects."""
    kinds = {type(label) for label in labels}
    if len(kinds) == 1 and kinds <= {str, int, float, bool}:
        typed = np.array(labels)
        if typed.tolist() == list(labels):
            return typed
    return np.fromiter(labels, dtype=object, count=len(labels))


def as_weights(sample_weight: object, rows: int) -> Floats:
    """One finite weight of 0 or more for each row, and some weight in all."""
    if rows == 0:
        raise InvalidInputError("there are no rows")
    if sample_weight is None:
        return np.ones(rows)
    try:
        weights = np.asarray(sample_weight, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InvalidInputError(f"sample_weight must hold numbers: {error}") from None
    if weights.shape != (rows,):
        raise InvalidInputError(f"X has {rows} rows, but sample_weight has shape {weights.shape}")
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise InvalidInputError("row weights must be finite, 0 or more, and not all zero")
    if weights.max() > MAX_WEIGHT:
        raise LimitError(
            f"a row's weight: {weights.max():g} is past the limit of {MAX_WEIGHT:g}; "
            "scale the weights to a mean of 1"
        )
    return weights


def is_between(number: object, least: float, most: float) -> bool:
    """Whether this is a real number of any type within these bounds."""
    try:
        return isinstance(number, Real | Decimal) and least <= float(number) <= most
    except OverflowError:
        return False


def require_same_rows(features: int, targets: int) -> None:
    """Refuse an X and a y of different lengths."""
    if features != targets:
        raise InvalidInputError(f"X has {features} rows, but y has {targets}")


def _labels_of_rows(y: object) -> list[object]:
    if y is None:
        raise InvalidInputError("learning requires y to be passed, but the target y is None")
    if hasattr(y, "__array__") and not isinstance(y, Iterable):
        y = np.asarray(y)
    if isinstance(y, str | Mapping | Set) or not isinstance(y, Iterable):
        raise InvalidInputError(f"y must hold one label a row, but is a {type(y).__name__}")
    if hasattr(y, "shape") and len(y.shape) != 1:
        if tuple(y.shape[1:]) != (1,):
            raise InvalidInputError(f"y must hold one label a row, but has shape {y.shape}")
        y = np.asarray(y)[:, 0]
    cells = [plain(cell) for cell in y]
    for row, cell in enumerate(cells):
        if is_missing(cell):
            raise InvalidInputError(f"y has no label in row {row}")
    return cells


def plain(cell: T) -> T:
    """A numpy scalar as Python's own, and anything else as it is."""
    return cast(T, cell.item()) if isinstance(cell, np.generic) else cell
