"""From the ways of writing preferences in Python to the pairs that each row orders."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from exactrank.ballots import Unranked
from exactrank.data import Classes, Preferences
from exactrank.errors import InvalidInputError
from exactrank.formats.orders import looks_like_order, parse_chains
from exactrank.formats.preferences import closure, require_room
from exactrank.learn.inputs import Cells, Mask
from exactrank.learn.inputs.features import MISSING_TEXT, is_missing
from exactrank.learn.inputs.labels import index_labels, plain, with_new_labels
from exactrank.ranking import Ranking, distinct_labels

Chain: TypeAlias = list[list[object]]
"""Tiers of tied labels, best first."""

_FORMS = "a Ranking, text such as 'a>b', a list of pairs, or a mapping from label to position"
_SEQUENCES = (list, tuple, np.ndarray)
_CLASSES = (
    "y holds class labels, such as {!r}, where rankings are needed; "
    "for classes use a classifier, such as OneVsOne(learner, votes='soft')"
)


def as_preferences(
    y: object,
    classes: Iterable[object] | None = None,
    unranked: Unranked = "unknown",
    *,
    testing: bool = False,
) -> tuple[Cells, Mask]:
    """The labels, and `weak_preferences` among them. `RPC` lists the forms of `y`.

    The labels are `classes` if given, or those that `y` declares, or else its own, sorted. When
    `testing`, labels that only `y` names come after `classes`.
    """
    declared = None if classes is None else list(classes)
    own, given = _read(y, declared, unranked, testing)
    if declared is not None and testing:
        if own and set(own).isdisjoint(declared):
            raise InvalidInputError(f"y names none of the predicted labels, but {own[0]!r}")
        declared = with_new_labels(declared, own)
    if not (own or declared):
        raise InvalidInputError("y names no label; declare the labels with classes=")
    labels, places = index_labels(distinct_labels(own), own if declared is None else declared)
    require_room(len(given), len(labels), "y")
    before = np.zeros((len(given), len(labels), len(labels)), dtype=np.bool_)
    before[:, places[:, None], places] = given.before
    tiers = np.full(before.shape[:2], -1, dtype=np.int32)
    tiers[:, places] = _tiers(given)
    return labels, weak_preferences(with_unranked(Preferences((), before, tiers), unranked))


def weak_preferences(preferences: Preferences) -> Mask:
    """`before`, with each tied pair True in both directions."""
    tiers, m = _tiers(preferences), preferences.before.shape[1]
    rising = np.sort(tiers, axis=1)
    if not ((rising[:, 1:] == rising[:, :-1]) & (rising[:, 1:] >= 0)).any():
        return preferences.before  # which may be too large to copy
    weak: Mask = tiers[:, :, None] == tiers[:, None, :]
    weak &= tiers[:, :, None] >= 0
    weak &= ~np.eye(m, dtype=np.bool_)
    weak |= preferences.before
    return weak


def with_unranked(preferences: Preferences, unranked: Unranked) -> Preferences:
    """Under "last", each label that a row names comes before each that it leaves out.

    Those left out are not compared with each other: a top-k list does not say that they tie.
    """
    if unranked == "unknown":
        return preferences
    tiers = _tiers(preferences)
    before = preferences.before | ((tiers >= 0)[:, :, None] & (tiers < 0)[:, None, :])
    return replace(preferences, before=before, tiers=tiers)


def _tiers(preferences: Preferences) -> Cells:
    if preferences.tiers is not None:
        return preferences.tiers
    named = preferences.before.any(axis=1) | preferences.before.any(axis=2)
    return np.where(named, np.arange(named.shape[1], dtype=np.int32), -1)


def _read(
    y: Any, classes: list[object] | None, unranked: Unranked, testing: bool
) -> tuple[list[object], Preferences]:
    """The labels that `y` names or declares, and its preferences among them."""
    if isinstance(y, Preferences):
        return list(y.labels), y
    if isinstance(y, Classes):
        raise InvalidInputError(_CLASSES.format(*y.labels[:1]))
    if y is None:
        raise InvalidInputError("learning requires y to be passed, but the target y is None")
    if isinstance(y, np.ma.MaskedArray):
        y = np.where(np.ma.getmaskarray(y), np.array(None), y.data)
    if hasattr(y, "columns") and _width(y) > 1:
        return list(y.columns), _from_positions(np.asarray(y, dtype=object))
    if hasattr(y, "__array__") and not isinstance(y, Iterable):
        y = np.asarray(y)
    if isinstance(y, str | Mapping | Set | Ranking) or not isinstance(y, Iterable):
        raise InvalidInputError(f"y must hold preferences for each row, not a {type(y).__name__}")
    rows = list(np.asarray(y)[:, 0] if _width(y) == 1 else y)
    if not rows:
        raise InvalidInputError("there are no rows")
    if not all(map(_is_row_of_numbers, rows)):
        lists = testing and unranked == "last" and all(isinstance(row, str) for row in rows)
        _refuse_classes(rows, classes or [], lists)  # a test fold may hold only top-1 lists
        return _from_chains(rows, testing or unranked == "last" or classes is not None)
    table = _from_positions(rows)
    m = table.before.shape[1]
    if classes is not None and len(classes) != m:
        raise InvalidInputError(f"y has {m} positions a row, for {len(classes)} labels")
    return classes or list(range(m)), table


def _refuse_classes(rows: list[object], labels: list[object], lists: bool) -> None:
    """Refuse a `y` in which no row could be an order, or in which an order is a label's name."""
    texts = {row for row in rows if isinstance(row, str)}
    if named := [x for x in labels if isinstance(x, str) and x in texts and looks_like_order(x)]:
        raise InvalidInputError(_CLASSES.format(named[0]))
    given = [] if lists else [row for row in rows if not _is_empty(row)]
    if given and not any(
        (looks_like_order(row) or _is_one_tie(row))
        if isinstance(row, str)
        else isinstance(row, Ranking | Mapping | Set | list | tuple | np.ndarray)
        for row in given
    ):
        raise InvalidInputError(_CLASSES.format(plain(given[0])))


def _is_one_tie(text: str) -> bool:
    return "=" in text and "<" not in text and all(map(str.strip, re.split("[=>]", text)))


def _is_empty(row: object) -> bool:
    return is_missing(row) or (isinstance(row, str) and row.strip() in MISSING_TEXT)


def _width(y: object) -> int:
    shape: tuple[int, ...] = getattr(y, "shape", ())
    return int(shape[1]) if len(shape) == 2 else 0


def _is_row_of_numbers(row: object) -> bool:
    if not isinstance(row, _SEQUENCES):
        return False
    return len(row) > 0 and all(isinstance(cell, Real) or is_missing(cell) for cell in row)


def _from_positions(rows: Any) -> Preferences:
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
    return Preferences.from_positions((), positions)


def _from_chains(rows: list[object], lone: bool) -> tuple[list[object], Preferences]:
    """Unless `lone`, a label that only ever stands alone is taken for a class, and refused."""
    parsed, seen, compared = [], set[object](), set[object]()
    for k, row in enumerate(rows):
        with _in_row(k):
            parsed.append(chains := _chains(row))
            named = [label for chain in chains for tier in chain for label in tier]
            seen.update(named, row if isinstance(row, Mapping) else ())
            compared.update(named if len(named) > 1 or not isinstance(row, str) else ())
            compared.update(row if isinstance(row, Mapping) else ())
    labels = index_labels(list(seen), None)[0].tolist()
    if not lone and (alone := [label for label in labels if label not in compared]):
        cause = _CLASSES.format(alone[0])
        raise InvalidInputError(f"{cause}; for top-k lists give unranked='last'")
    index = {label: i for i, label in enumerate(labels)}
    require_room(len(rows), len(labels), "y")
    before, names = np.empty((len(rows), len(index), len(index)), np.bool_), list(map(str, index))
    tiers = np.empty(before.shape[:2], dtype=np.int32)
    for k, chains in enumerate(parsed):
        numbered = [[[index[label] for label in tier] for tier in chain] for chain in chains]
        with _in_row(k):
            before[k], tiers[k] = closure(numbered, names)
    return labels, Preferences((), before, tiers)


@contextmanager
def _in_row(row: int) -> Iterator[None]:
    try:
        yield
    except (InvalidInputError, TypeError) as error:  # a label may be unhashable
        raise InvalidInputError(f"y, row {row}: {error}") from None


def _chains(row: object) -> list[Chain]:
    if _is_empty(row):
        return []
    if isinstance(row, Ranking):
        return [[[label] for label in row.order]]
    if isinstance(row, str):
        return [[list(tier) for tier in chain] for chain in parse_chains(row)]
    if isinstance(row, Mapping):
        known = {label: place for label, place in row.items() if not is_missing(place)}
        if not all(isinstance(place, Real) and float(place) >= 1 for place in known.values()):
            raise InvalidInputError("a mapping gives each label its position, from 1 (best)")
        tiers = groupby(sorted(known, key=known.__getitem__), known.__getitem__)
        return [[list(tier) for _, tier in tiers]]
    if isinstance(row, Collection) and all(isinstance(x, _SEQUENCES) and len(x) == 2 for x in row):
        return [[[label] for label in distinct_labels(pair)] for pair in row]
    raise InvalidInputError(f"write preferences as {_FORMS}; for an order, Ranking.from_order")
