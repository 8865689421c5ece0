"""The target of a data set: a class, a column for each label or place, or orders as text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from exactrank.data import Classes, Preferences
from exactrank.errors import InvalidInputError, require_within
from exactrank.formats.decimals import NOT_AVAILABLE, are_measurements, is_number
from exactrank.formats.features import read_nominal, read_numbers
from exactrank.formats.names import composed, in_natural_order, rearranged, usual_names
from exactrank.formats.offers import AS_ORDER, AS_POSITIONS, AS_SCORES, Offer
from exactrank.formats.options import Options
from exactrank.formats.orders import looks_like_order, parse_chains
from exactrank.formats.reading import Source, listed, quoted
from exactrank.formats.table import Column, Table
from exactrank.ranking import distinct_labels

MAX_PREFERENCE_CELLS = 500_000_000
MANY_CLASSES = 20
YES_OR_NO = {"0", "1", "yes", "no", "y", "n", "true", "false"}


def read_target(table: Table, columns: Sequence[Column]) -> tuple[Classes | Preferences, str]:
    """The target in these columns, and its layout. A class that is missing has the code -1."""
    reading, (column, *others) = table.options.ranking_columns, columns
    if others and reading == "order":
        return _from_places(table, columns), "places"
    if others:
        return _from_numbers(table, columns), reading or "positions"
    nominal = column in table.named("nominal")
    if column.kind == "ranking" or (not nominal and _holds_orders(column, reading)):
        labels = column.declared if column.kind == "ranking" else None
        sign = "|" if labels and "|" not in "".join(labels) else ";"  # WEKA-LR's, between chains
        orders = [(text or "").replace(sign, ";") for text in column.texts]
        return _from_orders(table.source, table.cells.lines, orders, labels), "orders"
    classes = Classes(*read_nominal(column, table.options.names))
    return classes if nominal or column.declared else _checked_classes(column, classes), "classes"


def _as_classes(column: Column) -> Offer:
    return Offer(f"each value of {column} is a class", nominal=[column.ref])


def _checked_classes(column: Column, classes: Classes) -> Classes:
    """Classes that nothing declares, unless they may be numbers or orders."""
    labels, codes = classes.labels, classes.codes
    measured = len(labels) > MANY_CLASSES and are_measurements(labels)
    if measured or column.kind not in (None, "nominal", "string"):
        cause = f"{column} is {column.kind or 'numeric'}; give another --target, or --nominal"
        raise column.table.error(cause, _as_classes(column))
    if pair := rearranged(labels):
        cause = f"{listed(pair)} may be orders; if so, write them best first as a>b>c"
        raise column.table.error(cause, _as_classes(column))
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
            offers = _as_classes(column), Offer("they are orders", ranking_columns="order")
            raise column.refusal(next(iter(orders)), "may be a class or an order", *offers)
    return bool(orders)


def plainly_orders(column: Column) -> bool:
    """Whether the heading or the cells rule out classes such as `Home > Garden` and `pH>7`.

    Orders disagree with each other, or one starts with a label that another has further down.
    """
    texts = (part for text in column.uses for part in text.split(";"))
    chains = [[label.strip() for label in re.split("[>≻＞=]", text)] for text in texts]
    steps = {pair for chain in chains for pair in pairwise(chain) if pair[0] != pair[1]}
    if rearranged(column.uses) or any(step[::-1] in steps for step in steps):
        return True
    later = {label for chain in chains for label in chain[1:]}
    paths = column.says("(.* )?(class|category|label|path|type)( .*)?")
    moves = not paths and any(chain[0] in later and chain[0] not in chain[1:] for chain in chains)
    return moves or column.says("(.* )?(rank|ranking|order|ordering|pref|preference)s?( .*)?")


def _from_numbers(table: Table, columns: Sequence[Column]) -> Preferences:
    """Each column holds a label's position, 1 being best, or its score. Equal numbers tie."""
    m, reading, lines = len(columns), table.options.ranking_columns, table.cells.lines
    labels = tuple(x.name for x in columns) if table.options.target else _numbered_labels(m)
    require_room(len(table), m, table.source.path)
    cells = np.column_stack([read_numbers(x, [] if reading else [AS_ORDER])[0] for x in columns])
    if reading == "scores":
        return Preferences.from_positions(labels, -cells)
    if (wrong := (cells < 1) | (cells > m) | (cells % 0.5 > 0)).any():
        row, j = np.argwhere(wrong)[0]
        fault = f"is not a position from 1 (best) to {m}; count from 1, "
        fault += "leave an unranked label empty, or name another --target"
        raise columns[j].refusal(columns[j].texts[row], fault, *[] if reading else [AS_SCORES])
    # Positions start at 1 and leave no gap wider than a tie. Ratings on a small scale need not.
    unlike = (np.sort(cells) > np.arange(1, m + 1)).any(axis=1)
    unlike &= (np.diff(np.sort(cells)) == 0).any(axis=1) & (cells % 1 == 0).all(axis=1)
    if not reading and labels != _numbered_labels(m) and unlike.any():
        cause = "the numbers may be positions or scores"
        raise table.error(cause, AS_SCORES, AS_POSITIONS, line=lines[unlike.argmax()])
    return Preferences.from_positions(labels, cells)


def _from_places(table: Table, columns: Sequence[Column]) -> Preferences:
    """Column k holds the label in place k: its number from 1, or its name."""
    texts = {text for column in columns for text in column.uses}
    numbers = {x: f"L{n[1]}" for x in texts if (n := re.fullmatch(r"[Ll]?0*(\d+)([.,]0*)?", x))}
    labels = _numbered_labels(len(columns)) if 2 * len(numbers) >= len(texts) else None
    names = {text: '"' + text.replace('"', '""') + '"' for text in texts}
    if labels:
        names = {x: numbers.get(x, names[x]) for x in texts if x.lower() not in NOT_AVAILABLE}
    rows = zip(*(column.texts for column in columns), strict=True)
    orders = [">".join(names[text] for text in row if text in names) for row in rows]
    return _from_orders(table.source, table.cells.lines, orders, labels)


def _numbered_labels(m: int) -> tuple[str, ...]:
    return tuple(f"L{number}" for number in range(1, m + 1))


def parse_preferences(orders: Iterable[str], *, labels: Iterable[str] | None = None) -> Preferences:
    """A row of preferences for each text such as `a>b=c; d>e`. An empty text orders nothing.

    The labels are those that occur, sorted, unless `labels` gives them.

    >>> parse_preferences(["b>c; a>b"]).before[0].astype(int).tolist()
    [[0, 1, 1], [0, 0, 1], [0, 0, 0]]
    """
    texts = [orders] if isinstance(orders, str) else list(orders)
    source = Source("the orders", Options(names="exact"), unit="row")
    return _from_orders(source, range(1, len(texts) + 1), texts, labels)


def require_room(rows: int, labels: int, where: str) -> None:
    """Refuse a ranked target whose table of pairs would not fit in memory."""
    what = f"{where}: rows x labels x labels of a ranked target ({rows:,} x {labels:,}²)"
    require_within(rows * labels * labels, MAX_PREFERENCE_CELLS, what)


def _from_orders(
    source: Source, lines: Sequence[int], texts: Sequence[str], labels: Iterable[str] | None
) -> Preferences:
    """`parse_preferences` of the texts on these lines of a source."""
    rows: dict[str, list[int]] = {}
    for row, text in (pair for pair in enumerate(texts) if pair[1].strip()):
        rows.setdefault(text, []).append(row)

    def labels_in(text: str) -> list[str]:  # to parse again takes far less memory than to keep it
        with source.at(lines[rows[text][0]]):
            return [label for chain in parse_chains(text) for tier in chain for label in tier]

    usual: dict[str, str] = {}
    if labels is None:
        uses = Counter(label for text in rows for label in labels_in(text) * len(rows[text]))
        with source.at():
            usual = usual_names(uses, source.options.names, map(labels_in, rows))
        labels = in_natural_order(uses.keys() - usual)
    labels = distinct_labels(labels)
    require_room(len(texts), len(labels), source.path)
    index = {composed(label): i for i, label in enumerate(labels)}
    index |= {name: index[label] for name, label in usual.items()}
    positions, closed = np.full((len(texts), len(labels)), np.nan), {}
    for text, alike in rows.items():
        with source.at(lines[alike[0]]):
            try:
                chains = [[[index[x] for x in tier] for tier in c] for c in parse_chains(text)]
            except KeyError as error:
                raise InvalidInputError(f"{quoted(*error.args)} is not one of the labels") from None
            places = {label: place for place, tier in enumerate(chains[0]) for label in tier}
            if chains[1:] or len(places) < sum(map(len, chains[0])):
                closed[text] = closure(chains, labels)
            else:  # one chain needs no closure, and is much the faster
                positions[alike] = [places.get(i, np.nan) for i in range(len(labels))]
    preferences = Preferences.from_positions(labels, positions)
    for text in closed:
        preferences.before[rows[text]], np.asarray(preferences.tiers)[rows[text]] = closed[text]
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
