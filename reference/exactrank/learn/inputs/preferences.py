"""From the ways of writing preferences in Python to the pairs that each row orders."""

import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from itertools import groupby
from numbers import Real
from typing import Any, TypeAlias, TypeVar

import numpy as np

from exactrank.data import Classes, Preferences
from exactrank.errors import InvalidInputError
from exactrank.formats.orders import looks_like_order, parse_chains
from exactrank.formats.preferences import closure, require_room
from exactrank.learn.inputs import Cells, Mask
from exactrank.learn.inputs.features import is_missing
from exactrank.learn.inputs.labels import as_classes, label_array
from exactrank.ranking import Ranking, distinct_labels

T = TypeVar("T")
Chain: TypeAlias = list[list[object]]
"""Tiers of tied labels, best first."""

_FORMS = "a Ranking, text such as 'a>b', a list of pairs, or a mapping from label to position"
_SEQUENCES = (list, tuple, np.ndarray)
_SEVERAL = (Ranking, Mapping, Set, *_SEQUENCES)


def rereadable(items: T) -> T | list[object]:
    """The items as they are, or as a list if reading them would use them up."""
    return list(items) if isinstance(items, Iterator) else items


def holds_preferences(y: object, labels: Iterable[object] | None = None) -> bool:
    """Whether `y` says more about a row than one class label. One of `labels` is not an order."""
    if isinstance(y, Preferences | Classes | str | Mapping) or not isinstance(y, Iterable):
        return isinstance(y, Preferences)
    if _width(y) > 1:
        return True
    names = set() if labels is None else {x for x in labels if isinstance(x, str)}
    return any(
        isinstance(row, _SEVERAL)
        or (isinstance(row, str) and row not in names and looks_like_order(row))
        for row in _rows(y)
    )


def as_preferences(y: object, classes: Iterable[object] | None = None) -> tuple[Cells, Mask]:
    """The labels, and `before` as in `Preferences`. `RPC.fit` lists the forms of `y`.

    The labels are `classes` if given, or those that `y` declares, or else its own, sorted.
    """
    declared = None if classes is None else list(classes)
    if isinstance(y, Preferences):
        return _declared(list(y.labels), y.before, declared)
    if hasattr(y, "columns") and _width(y) > 1:
        return _declared(list(y.columns), _from_positions(np.asarray(y, dtype=object)), declared)
    rows = _rows(y)
    if rows and all(map(_is_row_of_numbers, rows)):
        before = _from_positions(rows)
        m = before.shape[1]
        if declared is not None and len(declared) != m:
            raise InvalidInputError(f"y has {m} positions a row, for {len(declared)} labels")
        return _declared(declared or list(range(m)), before, declared)
    return _from_chains(rows, declared)


def _width(y: object) -> int:
    shape: tuple[int, ...] = getattr(y, "shape", ())
    return int(shape[1]) if len(shape) == 2 else 0


def _rows(y: Any) -> list[object]:
    return list(np.asarray(y)[:, 0] if _width(y) == 1 else y)


def _is_row_of_numbers(row: object) -> bool:
    if not isinstance(row, _SEQUENCES):
        return False
    return len(row) > 0 and all(isinstance(cell, Real) or cell is None for cell in row)


def _from_positions(rows: Any) -> Mask:
    try:
        positions = np.array([[np.nan if is_missing(x) else float(x) for x in r] for r in rows])
    except (TypeError, ValueError, OverflowError):
        raise InvalidInputError(
            "a table y needs a position, or None, for each label in each row; "
            "write an order as Ranking.from_order(labels)"
        ) from None
    if not len(positions):
        raise InvalidInputError("there are no rows")
    m = positions.shape[1]
    if (wrong := (positions < 1) | (positions > m)).any():
        row, column = np.argwhere(wrong)[0]
        raise InvalidInputError(
            f"a table y holds positions from 1 (best) to {m}, but row {row} has "
            f"{positions[row, column]:g}; write an order as Ranking.from_order(labels)"
        )
    require_room(len(positions), m, "y")
    return Preferences.from_positions((), positions).before


def _declared(own: list[object], before: Mask, classes: list[object] | None) -> tuple[Cells, Mask]:
    """Preferences among the labels `own`, moved to their places among `classes`."""
    listed = label_array(distinct_labels(own))
    labels, places = as_classes(listed, own if classes is None else classes)
    require_room(len(before), len(labels), "y")
    moved = np.zeros((len(before), len(labels), len(labels)), dtype=np.bool_)
    moved[:, places[:, None], places] = before
    return labels, moved


def _from_chains(rows: list[object], classes: list[object] | None) -> tuple[Cells, Mask]:
    parsed = []
    for k, row in enumerate(rows):
        with _in_row(k):
            parsed.append(_chains(row))
    seen = {label for chains in parsed for chain in chains for tier in chain for label in tier}
    if classes is None:
        _warn_of_class_names(rows, parsed)
    if not seen and not classes:
        raise InvalidInputError("y names no label; declare the labels with classes=")
    labels, _ = as_classes(label_array(list(seen)), classes)
    index = {label: i for i, label in enumerate(labels.tolist())}
    require_room(len(rows), len(labels), "y")
    before, names = np.empty((len(rows), len(index), len(index)), np.bool_), list(map(str, index))
    for k, chains in enumerate(parsed):
        numbered = [[[index[label] for label in tier] for tier in chain] for chain in chains]
        with _in_row(k):
            before[k] = closure(numbered, names)
    return labels, before


def _warn_of_class_names(rows: list[object], parsed: list[list[Chain]]) -> None:
    """One class called `x>5` makes all of `y` look like orders, most of them of one label."""
    alone: list[object] = []
    compared = set()
    for row, chains in zip(rows, parsed, strict=True):
        labels = [label for chain in chains for tier in chain for label in tier]
        if len(labels) > 1:
            compared.update(labels)
        elif isinstance(row, str):
            alone += labels
    if lone := [label for label in alone if label not in compared]:
        warnings.warn(
            f"y is read as orders, but none compares {lone[0]!r} with another label; "
            "if y holds class labels, list them in classes=",
            stacklevel=6,
        )


@contextmanager
def _in_row(row: int) -> Iterator[None]:
    try:
        yield
    except (InvalidInputError, TypeError) as error:  # a label may be unhashable
        raise InvalidInputError(f"y, row {row}: {error}") from None


def _chains(row: object) -> list[Chain]:
    if isinstance(row, Ranking):
        return [[[label] for label in row.order]]
    if isinstance(row, str):
        chains = parse_chains(row) if row.strip() else []
        return [[list(tier) for tier in chain] for chain in chains]
    if isinstance(row, Mapping):
        known = {label: place for label, place in row.items() if not is_missing(place)}
        if not all(isinstance(place, Real) and float(place) >= 1 for place in known.values()):
            raise InvalidInputError("a mapping gives each label its position, from 1 (best)")
        tiers = groupby(sorted(known, key=known.__getitem__), known.__getitem__)
        return [[list(tier) for _, tier in tiers], *([[x]] for x in row if x not in known)]
    if is_missing(row):
        return []
    if isinstance(row, Collection) and all(isinstance(x, _SEQUENCES) and len(x) == 2 for x in row):
        return [[[label] for label in distinct_labels(pair)] for pair in row]
    raise InvalidInputError(f"write preferences as {_FORMS}; for an order, Ranking.from_order")
