"""From lists, arrays and series to each row's class and weight, and each label's cost."""

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from decimal import Decimal
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from numbers import Real
from typing import Any, SupportsFloat, TypeAlias, TypeVar, cast

import numpy as np

from exactrank.data import Classes, Floats, Indices, Preferences
from exactrank.errors import InvalidInputError, LimitError, shown
from exactrank.formats.decimals import NOT_AVAILABLE, is_number
from exactrank.formats.orders import Chain, looks_like_order, parse_chains
from exactrank.learn.inputs import Cells
from exactrank.learn.inputs.features import MISSING_TEXT, is_missing, repeated
from exactrank.ranking import Ranking, is_keyed, natural_order

T = TypeVar("T")

MAX_WEIGHT = 1e100
"""Far above this, weighted sums overflow."""


_RANKED = "y holds rankings, and a classifier needs one class a row; use RPC"
Costs: TypeAlias = Mapping[Any, SupportsFloat]
LEAST_COST, MOST_COST = 1e-100, 1e100
"""Between these, neither a probability over a cost nor a sum of costs overflows."""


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
        sure = {*known, *(declared or ())}
        gaps = _gaps({*cells, *sure}) - sure
        present = [row for row, x in enumerate(cells) if not (is_missing(x) or x in gaps)]
    except TypeError as error:
        raise InvalidInputError(
            f"y must hold one label a row: {error}; for rankings use RPC"
        ) from None
    found = [cells[row] for row in present]
    if _are_rankings(set(found) - sure):
        raise InvalidInputError(f"{_RANKED}, or if they are classes, list them in classes=")
    labels, indices = index_labels(found, declared)
    codes = np.full(len(cells), -1, dtype=np.intp)
    codes[present] = indices
    return labels, codes


def _gaps(labels: Set[object]) -> set[object]:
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
        raise InvalidInputError(f"classes names {repeated(listed)!r} twice")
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


def _as_order(label: object) -> list[Chain]:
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


def _labels_of_rows(y: object) -> list[object]:
    if y is None:
        raise InvalidInputError("learning requires y to be passed, but the target y is None")
    if isinstance(y, Preferences):
        raise InvalidInputError(_RANKED)
    if hasattr(y, "__array__") and not isinstance(y, Iterable):
        y = np.asarray(y)
    if isinstance(y, str | Mapping | Set) or not isinstance(y, Iterable):
        raise InvalidInputError(f"y must hold one label a row, but is a {type(y).__name__}")
    if hasattr(y, "shape") and len(y.shape) != 1:
        if tuple(y.shape[1:]) != (1,):
            raise InvalidInputError(
                f"y must hold one label a row, but has shape {y.shape}; for rankings use RPC"
            )
        y = y[:, 0] if np.ma.isMaskedArray(y) else np.asarray(y)[:, 0]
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
        if not is_between(cost, LEAST_COST, MOST_COST):
            raise InvalidInputError(
                f"the cost of label {label!r} must be a positive number, from {LEAST_COST:g} to "
                f"{MOST_COST:g}, not {shown(cost, repr)}"
            )
        found.append(float(cost))
    return np.array(found)
