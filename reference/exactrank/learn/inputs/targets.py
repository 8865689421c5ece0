"""From the ways of writing `y` to each row's class or preferences; also weights and costs."""

import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager, suppress
from dataclasses import replace
from decimal import Decimal
from graphlib import CycleError, TopologicalSorter
from itertools import groupby, pairwise
from numbers import Real
from typing import Any, SupportsFloat, TypeAlias, TypeVar, cast

import numpy as np

from exactrank.ballots import Unranked
from exactrank.data import Classes, Floats, Indices, Preferences, closure, require_room
from exactrank.errors import InvalidInputError, LimitError, shown
from exactrank.formats.decimals import NOT_AVAILABLE, is_number
from exactrank.formats.orders import looks_like_order, parse_chains
from exactrank.learn.arrays import Cells, Mask
from exactrank.learn.inputs.features import (
    MISSING_TEXT,
    is_missing,
    is_missing_text,
    most_common,
    unmasked,
)
from exactrank.ranking import Ranking, distinct_labels, is_keyed, natural_order

T = TypeVar("T")

MAX_WEIGHT = 1e100
"""Far above this, weighted sums overflow."""


_RANKED = "y holds rankings, and a classifier needs one class a row; use RPC"
Costs: TypeAlias = Mapping[Any, SupportsFloat]
MIN_COST, MAX_COST = 1e-100, 1e100
"""Between these, neither a probability over a cost nor a sum of costs overflows."""


Chain: TypeAlias = Sequence[Sequence[Any]]
"""Tiers of tied labels, best first."""

_FORMS = "a Ranking, text such as 'a>b', a list of pairs, or a mapping from label to position"
_SEQUENCES = (list, tuple, np.ndarray)
_CLASSES = (
    "y holds class labels, such as {!r}, where rankings are needed; "
    "for classes use a classifier, such as OneVsOne(learner, votes='soft')"
)


def as_classes(
    y: object, classes: Iterable[object] | None = None, known: Iterable[object] = ()
) -> tuple[Cells, Indices]:
    """The labels, and each row's index among them, which is -1 if its class is missing.

    The labels are `classes` if given, or those that `y` declares, or else its own, sorted. A label
    is never parsed. One that is declared, or `known` from training, is a class whatever it says.
    """
    if isinstance(y, Classes):
        if classes is None:
            return label_array(y.labels), y.codes
        y = label_array(y.labels)[y.codes]
    cells, declared = _labels_of_rows(y), None if classes is None else list(classes)
    try:
        always = {*known, *(declared or ())}
        missing = _missing_texts({*cells, *always}) - always
        present = [row for row, x in enumerate(cells) if not (is_missing(x) or x in missing)]
    except TypeError as error:
        raise InvalidInputError(
            f"y must hold one label a row: {error}; for rankings use RPC"
        ) from None
    found = [cells[row] for row in present]
    if _are_rankings(set(found) - always):
        raise InvalidInputError(f"{_RANKED}, or if they are classes, list them in classes=")
    labels, indices = index_labels(found, declared)
    codes = np.full(len(cells), -1, dtype=np.intp)
    codes[present] = indices
    return labels, codes


def _missing_texts(labels: Set[object]) -> set[object]:
    """The texts that stand for no class. As in a file, "NA" and its like do so among numbers."""
    texts: dict[object, str] = {x: x.strip().lower() for x in labels if isinstance(x, str)}
    others = [x for x in labels if not is_missing(x) and texts.get(x) not in NOT_AVAILABLE]
    numbers = others and all(is_number(str(x).strip()) for x in others)
    return {x for x in texts if texts[x] in (NOT_AVAILABLE if numbers else MISSING_TEXT)}


def index_labels(cells: Sequence[object], labels: Iterable[object] | None) -> tuple[Cells, Indices]:
    """The `labels`, or else the distinct cells sorted, and the index of each cell among them."""
    own = natural_order(sorted(set(cells), key=repr)) if labels is None else labels
    listed = list(map(plain, own))
    index = {label: k for k, label in enumerate(listed)}
    if len(index) < len(listed):
        raise InvalidInputError(f"classes names {most_common(listed)!r} twice")
    try:
        return label_array(listed), np.array([index[cell] for cell in cells], dtype=np.intp)
    except KeyError as error:
        raise InvalidInputError(f"y holds {error.args[0]!r}, which is not in classes") from None


def _are_rankings(labels: Set[object]) -> bool:
    """Whether these are `Ranking`s, or mostly text orders that no hierarchy could have as paths.

    Paths never lead in a circle, and no two pass through the same three or more names.
    """
    if any(isinstance(label, Ranking) for label in labels):
        return True
    orders, graph, named = list(filter(None, map(_as_order, labels))), TopologicalSorter[str](), []
    if 2 * len(orders) < len(labels):
        return False
    for chains in orders:
        named.append(frozenset(name for chain in chains for tier in chain for name in tier))
        for better, worse in (pair for chain in chains for pair in pairwise(chain)):
            for name in worse:
                graph.add(name, *better)
    try:
        graph.prepare()
    except CycleError:
        return True
    return any(len(names) > 2 and count > 1 for names, count in Counter(named).items())


def _as_order(label: object) -> Sequence[Chain]:
    """The chains that this label would be if it were an order; none if it cannot be one."""
    with suppress(InvalidInputError):
        return parse_chains(label) if isinstance(label, str) and looks_like_order(label) else []
    return []


def weights_of_labelled(sample_weight: object, codes: Indices) -> Floats:
    """`as_weights`, with 0 for each row whose class is missing."""
    weights = as_weights(sample_weight, len(codes))
    if (missing := np.flatnonzero(codes < 0)).size:
        weights = np.where(codes < 0, 0.0, weights)
        if not weights.any():
            raise InvalidInputError("y has no label in any row that has weight")
        cause = f"y has no label in {len(missing):,} of its rows, first in row {missing[0]}"
        warnings.warn(f"{cause}; they are left out", stacklevel=3)
    return weights


def as_test_classes(
    y: object, sample_weight: object, known: list[object], rows: int
) -> tuple[list[object], Indices, Floats]:
    """For scoring: the `known` labels and then any new ones, and each row's index and weight."""
    own, codes = as_classes(y, known=known)
    require_same_rows(rows, len(codes))
    weights = weights_of_labelled(sample_weight, codes)
    labels = with_new_labels(known, own[np.unique(codes[codes >= 0])].tolist())
    names = set(map(str, known))
    for new in labels[len(known) :]:
        if (chains := _as_order(new)) and all(names.issuperset(t) for c in chains for t in c):
            raise InvalidInputError(f"y holds the order {new!r}, where a class is needed")
    index = {label: k for k, label in enumerate(labels)}
    return labels, np.array([index.get(x, 0) for x in own.tolist()], dtype=np.intp)[codes], weights


def with_new_labels(known: list[object], tested: Iterable[object]) -> list[object]:
    """The labels of training, and after them those that only the test rows name."""
    ours, theirs = set(known), list(tested)
    kinds = [{isinstance(label, str) for label in side} for side in (ours, theirs)]
    if all(kinds) and kinds[0].isdisjoint(kinds[1]):
        raise InvalidInputError(
            f"y holds labels such as {theirs[0]!r}, but those in training were like {known[0]!r}; "
            "only one of the two is text"
        )
    return [*known, *(label for label in theirs if label not in ours)]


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


def _as_iterable(y: Any, what: str) -> Any:
    """`y`, with None in its masked cells. It is refused unless it can hold `what` for each row."""
    if y is None:
        raise InvalidInputError("learning requires y to be passed, but the target y is None")
    if hasattr(y, "__array__") and not isinstance(y, Iterable):
        y = np.asarray(y)
    if isinstance(y, str | Mapping | Set | Ranking) or not isinstance(y, Iterable):
        raise InvalidInputError(f"y must hold {what} for each row, not a {type(y).__name__}")
    return unmasked(y)


def _labels_of_rows(y: Any) -> list[object]:
    if isinstance(y, Preferences):
        raise InvalidInputError(_RANKED)
    y = _as_iterable(y, "one label")
    if hasattr(y, "shape") and len(y.shape) != 1:
        if tuple(y.shape[1:]) != (1,):
            raise InvalidInputError(
                f"y must hold one label a row, but has shape {y.shape}; for rankings use RPC"
            )
        y = np.asarray(y)[:, 0]
    return [None if cell is np.ma.masked else plain(cell) for cell in y]


def plain(cell: T) -> T:
    """A numpy scalar as Python's own, and anything else as it is."""
    return cast(T, cell.item()) if isinstance(cell, np.generic) else cell


def as_costs(costs: Costs, labels: Iterable[object]) -> Floats:
    """The cost of each label. Those of other labels are not looked at: a fold may lack a class.

    Labels from a file are text, so the label "2" also answers to the number 2.
    """
    if not is_keyed(costs):
        raise InvalidInputError(f"costs must map labels to costs, but is a {type(costs).__name__}")
    given, found = {str(label): cost for label, cost in dict(costs).items()} | dict(costs), []
    for label in labels:
        if label not in given:
            raise InvalidInputError(f"label {label!r} has no cost")
        cost = given[label]
        if not is_between(cost, MIN_COST, MAX_COST):
            raise InvalidInputError(
                f"the cost of label {label!r} must be a positive number, from {MIN_COST:g} to "
                f"{MAX_COST:g}, not {shown(cost, repr)}"
            )
        found.append(float(cost))
    return np.array(found)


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
    y = _as_iterable(y, "preferences")
    if hasattr(y, "columns") and _width(y) > 1:
        return list(y.columns), _from_positions(np.asarray(y, dtype=object))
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
    return is_missing(row) or (isinstance(row, str) and is_missing_text(row))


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


def _from_chains(rows: list[object], allow_lone: bool) -> tuple[list[object], Preferences]:
    """Unless `allow_lone`, a label that always stands alone is taken for a class, and refused."""
    parsed, seen, compared = [], set[object](), set[object]()
    for k, row in enumerate(rows):
        with _in_row(k):
            parsed.append(chains := _chains(row))
            named = [label for chain in chains for tier in chain for label in tier]
            seen.update(named, row if isinstance(row, Mapping) else ())
            compared.update(named if len(named) > 1 or not isinstance(row, str) else ())
            compared.update(row if isinstance(row, Mapping) else ())
    labels = index_labels(list(seen), None)[0].tolist()
    if not allow_lone and (alone := [label for label in labels if label not in compared]):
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


def _chains(row: object) -> Sequence[Chain]:
    if _is_empty(row):
        return []
    if isinstance(row, Ranking):
        return [[[label] for label in row.order]]
    if isinstance(row, str):
        return parse_chains(row)
    if isinstance(row, Mapping):
        known = {label: place for label, place in row.items() if not is_missing(place)}
        if not all(isinstance(place, Real) and float(place) >= 1 for place in known.values()):
            raise InvalidInputError("a mapping gives each label its position, from 1 (best)")
        tiers = groupby(sorted(known, key=known.__getitem__), known.__getitem__)
        return [[list(tier) for _, tier in tiers]]
    if isinstance(row, Collection) and all(isinstance(x, _SEQUENCES) and len(x) == 2 for x in row):
        return [[[label] for label in distinct_labels(pair)] for pair in row]
    raise InvalidInputError(f"write preferences as {_FORMS}; for an order, Ranking.from_order")
