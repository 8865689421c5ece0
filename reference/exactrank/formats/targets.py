"""The target of a data set: a class, a column for each label or place, or orders as text."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from exactrank.data import Classes, Preferences
from exactrank.errors import InvalidInputError, require_within
from exactrank.formats.decimals import NOT_AVAILABLE, are_measurements, is_number
from exactrank.formats.headings import says
from exactrank.formats.names import (
    Names,
    composed,
    in_natural_order,
    listed,
    rearranged,
    usual_names,
)
from exactrank.formats.offers import Offer, offer
from exactrank.formats.orders import looks_like_order, parse_chains
from exactrank.formats.reading import Place, Source, quoted
from exactrank.formats.table import Column, Table, names_of, read_numbers
from exactrank.ranking import distinct_labels

MAX_PREFERENCE_CELLS = 500_000_000
MANY_CLASSES = 20
YES_OR_NO = {"0", "1", "yes", "no", "y", "n", "true", "false"}


def read_target(table: Table, columns: Sequence[Column]) -> tuple[Classes | Preferences, str]:
    """The target in these columns, and its layout. A class that is missing has the code -1."""
    reading = table.options.ranking_columns
    if columns[1:] and reading == "order":
        return _from_places(table, columns), "places"
    if columns[1:]:
        return _from_numbers(table, columns), reading or "positions"
    column, names = columns[0], table.options.names
    nominal = column in table.named(table.options.nominal, "--nominal")
    if column.kind == "ranking" or (not nominal and _holds_orders(column, reading)):
        orders = [text or "" for text in column.texts]
        labels = column.values if column.kind == "ranking" else None
        if labels and "|" not in "".join(labels):  # WEKA-LR's sign between chains
            orders = [text.replace("|", ";") for text in orders]
        return _from_orders(table.source, orders, labels, names, column.where), "orders"
    classes = Classes(*column.nominal(names))
    return classes if nominal or column.values else _checked_classes(column, classes), "classes"


def _as_classes(column: Column) -> Offer:
    return offer(f"each value of {column} is a class", nominal=[column.name])


def _checked_classes(column: Column, classes: Classes) -> Classes:
    """Classes that nothing declares, unless they may be numbers or orders."""
    labels, codes = classes.labels, classes.codes
    measured = len(labels) > MANY_CLASSES and are_measurements(labels)
    if measured or column.kind not in (None, "nominal", "string"):
        cause = f"the target {column} is {column.kind or 'numeric'}; give --target or --nominal"
        raise column.source.error(cause, offers=[_as_classes(column)])
    if pair := rearranged(labels):
        cause = f"{listed(pair)} may be orders; if so, write them best first as a>b>c"
        raise column.source.error(cause, offers=[_as_classes(column)])
    # Among numbers, or yes and no, `NA` is missing. Elsewhere it may be North America.
    kept = [i for i, label in enumerate(labels) if label.lower() not in NOT_AVAILABLE]
    if len(kept) > 1 and all(is_number(labels[i]) or labels[i].lower() in YES_OR_NO for i in kept):
        codes = np.where(np.isin(codes, kept), np.searchsorted(kept, codes), -1)
        labels = tuple(labels[i] for i in kept)
    return Classes(labels, codes)


def _holds_orders(column: Column, reading: str | None) -> bool:
    """Whether the cells are orders. If they may also be classes, they are refused."""
    orders = {text: rows for text, rows in column.uses.items() if looks_like_order(text)}
    if orders and reading != "order":
        untied = (x for x in column.uses if not re.search(r"[^<\s]\s*+=", x))
        others = sum(column.uses[x] for x in untied if x not in orders)
        if others >= sum(orders.values()) or not plainly_orders(column):
            offers = [_as_classes(column), offer("they are orders", ranking_columns="order")]
            raise column.refusal(next(iter(orders)), "may be a class or an order", offers)
    return bool(orders)


def plainly_orders(column: Column) -> bool:
    """Whether the heading or the cells rule out classes such as `Home > Garden` and `pH>7`.

    Orders disagree with each other, or one starts with a label that another has further down.
    """
    if says(column.name, "(.* )?(rank|ranking|order|ordering|pref|preference)s?( .*)?"):
        return True
    texts = (part for text in column.uses for part in text.split(";"))
    chains = [[label.strip() for label in re.split("[>≻＞=]", text)] for text in texts]
    later = {label for chain in chains for label in chain[1:]}
    paths = says(column.name, "(.* )?(class|category|label|path|type)( .*)?")
    if not paths and any(chain[0] in later and chain[0] not in chain[1:] for chain in chains):
        return True
    graph: TopologicalSorter[str] = TopologicalSorter()
    for better, worse in {pair for chain in chains for pair in pairwise(chain)}:
        graph.add(worse, *{better} - {worse})
    try:
        graph.prepare()
    except CycleError:
        return True
    return False


def _from_numbers(table: Table, columns: Sequence[Column]) -> Preferences:
    """Each column holds a label's position, 1 being best, or its score. Equal numbers tie."""
    m, reading = len(columns), table.options.ranking_columns
    labels = names_of(columns) if table.options.target else _numbered_labels(m)
    require_room(len(table), m, table.source.path)
    offers = [] if reading else [offer("each column is a place", ranking_columns="order")]
    cells = np.column_stack([read_numbers(table, column, offers)[0] for column in columns])
    if reading == "scores":
        return Preferences.from_positions(labels, -cells)
    scores = offer("the greatest number is best", ranking_columns="scores")
    if (wrong := (cells < 1) | (cells > m) | (cells % 0.5 > 0)).any():
        row, j = np.argwhere(wrong)[0]
        cause = f"{cells[row, j]:g} is not a position from 1 (best) to {m}; count from 1, "
        cause += "leave an unranked label empty, or name another --target"
        raise columns[j].error(cause, row, [] if reading else [scores])
    # Positions start at 1 and leave no gap wider than a tie. Ratings on a small scale need not.
    unlike = (np.sort(cells) > np.arange(1, m + 1)).any(axis=1)
    unlike &= (np.diff(np.sort(cells)) == 0).any(axis=1) & (cells % 1 == 0).all(axis=1)
    if not reading and labels != _numbered_labels(m) and unlike.any():
        offers = [scores, offer("1 is best", ranking_columns="positions")]
        raise columns[0].error("the numbers may be positions or scores", unlike.argmax(), offers)
    return Preferences.from_positions(labels, cells)


def _from_places(table: Table, columns: Sequence[Column]) -> Preferences:
    """Column k holds the label in place k: its number from 1, or its name."""
    source, texts = table.source, {text for column in columns for text in column.uses}
    numbers = {x: int(n[1]) for x in texts if (n := re.fullmatch(r"[Ll]?(\d{1,9})(?:[.,]0*)?", x))}
    if 2 * len(numbers) >= len(texts):
        name_of = {x: f"L{numbers.get(x)}" for x in texts if x.lower() not in NOT_AVAILABLE}
        labels = _numbered_labels(len(columns))
    else:
        name_of = {text: composed(text, source.path) for text in texts}
        cells = zip(*(column.texts for column in columns), strict=True)
        rows = [[name_of[text] for text in row if text] for row in cells]
        uses = Counter(name for row in rows for name in row)
        usual = usual_names(source, uses, table.options.names, rows)
        name_of = {text: usual.get(name, name) for text, name in name_of.items()}
        labels = in_natural_order(name_of.values())
    require_room(len(table), len(labels), source.path)
    index = {label: i for i, label in enumerate(labels)}
    codes = {text: index[name] for text, name in name_of.items() if name in index}
    positions = np.full((len(table), len(labels)), np.nan)
    for place, column in enumerate(columns):
        if unknown := [text for text in column.uses if text in name_of and text not in codes]:
            raise column.refusal(unknown[0], f"is not a label from 1 to {len(labels)}")
        filled = np.flatnonzero((chosen := column.coded(codes)) >= 0)
        if len(again := filled[positions[filled, chosen[filled]] >= 0]):
            raise column.error(f"label {quoted(labels[chosen[again[0]]])} appears twice", again[0])
        positions[filled, chosen[filled]] = place
    return Preferences.from_positions(labels, positions)


def _numbered_labels(m: int) -> tuple[str, ...]:
    return tuple(f"L{number}" for number in range(1, m + 1))


def parse_preferences(orders: Iterable[str], *, labels: Iterable[str] | None = None) -> Preferences:
    """A row of preferences for each text such as `a>b=c; d>e`. An empty text orders nothing.

    The labels are those that occur, sorted, unless `labels` gives them.

    >>> parse_preferences(["b>c; a>b"]).before[0].astype(int).tolist()
    [[0, 1, 1], [0, 0, 1], [0, 0, 0]]
    """
    texts = [orders] if isinstance(orders, str) else list(orders)
    return _from_orders(Source("", []), texts, labels, "exact", lambda row: f"row {row + 1}")


def require_room(rows: int, labels: int, where: str) -> None:
    """Refuse a ranked target whose table of pairs would not fit in memory."""
    what = f"{where}: rows x labels x labels of a ranked target ({rows:,} x {labels:,}²)"
    require_within(rows * labels * labels, MAX_PREFERENCE_CELLS, what)


def _from_orders(
    source: Source,
    texts: Sequence[str],
    labels: Iterable[str] | None,
    names: Names | None,
    where: Callable[[int], str],
) -> Preferences:
    """`parse_preferences`, with `names` for labels that look alike; `where` places a row."""
    first_row: dict[str, int] = {}
    alike = [first_row.setdefault(text, row) for row, text in enumerate(texts)]
    distinct = {row: text for text, row in first_row.items() if text.strip()}

    def labels_in(row: int) -> list[str]:  # parsing again takes far less memory than keeping chains
        with Place(where(row)):
            return [x for chain in parse_chains(texts[row]) for tier in chain for x in tier]

    usual: dict[str, str] = {}
    if labels is None:
        times = Counter(alike)
        uses = Counter[str]()
        for row in distinct:
            uses.update(labels_in(row) * times[row])
        usual = usual_names(source, uses, names, map(labels_in, distinct))
        labels = in_natural_order(uses.keys() - usual)
    labels = distinct_labels(labels)
    require_room(len(texts), len(labels), where(0))
    index = {composed(label): i for i, label in enumerate(labels)}
    index |= {name: index[label] for name, label in usual.items()}
    positions, closed = np.full((len(texts), len(labels)), np.nan), {}
    for row, text in distinct.items():
        with Place(where(row)):
            try:
                chains = [[[index[x] for x in tier] for tier in c] for c in parse_chains(text)]
            except KeyError as error:
                raise InvalidInputError(f"{quoted(*error.args)} is not one of the labels") from None
            places = {label: place for place, tier in enumerate(chains[0]) for label in tier}
            if chains[1:] or len(places) < sum(map(len, chains[0])):
                closed[row] = closure(chains, labels)
            else:  # one chain needs no closure, and is much the faster
                positions[row] = [places.get(i, np.nan) for i in range(len(labels))]
    preferences = Preferences.from_positions(labels, positions[alike])
    tiers = np.asarray(preferences.tiers)
    for row, first in enumerate(alike):
        if first in closed:
            preferences.before[row], tiers[row] = closed[first]
    return preferences


def closure(
    chains: list[list[list[int]]], names: Sequence[str]
) -> tuple[NDArray[np.bool_], list[int]]:
    """One row's `before` and `tiers`. Tied labels share their preferences: `a=b; b>c` gives a>c."""
    m = len(names)
    leader = [-1] * m  # for each label that occurs, one that stands for all those tied with it
    for tier in (tier for chain in chains for tier in chain):
        for label in tier:
            leader[label] = label if leader[label] < 0 else leader[label]
        if tier[1:] and len(tied := {leader[label] for label in tier}) > 1:
            leader = [leader[tier[0]] if x in tied else x for x in leader]
    next_worse: dict[int, set[int]] = {x: set() for x in leader}
    for better, worse in (pair for chain in chains for pair in pairwise(chain)):
        next_worse[leader[better[0]]].add(leader[worse[0]])
    before = np.zeros((m + 1, m + 1), np.bool_)  # the last row and column are those of -1
    try:
        for label in TopologicalSorter(next_worse).static_order():
            for other in next_worse[label]:
                before[label] |= before[other]
                before[label, other] = True
    except CycleError as error:
        name = quoted(names[error.args[1][0]])
        raise InvalidInputError(f"the chains contradict each other about {name}") from None
    return before.take(leader, axis=0).take(leader, axis=1), leader
