"""The target of a table: a class, a column of orders, or a column for each label."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Literal, TypeAlias

import numpy as np

from exactrank.data import Classes, Floats, Preferences
from exactrank.formats.decimals import NOT_AVAILABLE, NumberReader, are_measurements, is_number
from exactrank.formats.headings import words
from exactrank.formats.names import (
    Names,
    composed,
    in_natural_order,
    listed,
    loosely,
    rearranged,
    usual_names,
)
from exactrank.formats.offers import Offer, offer
from exactrank.formats.orders import looks_like_order, parse_chains
from exactrank.formats.preferences import preferences_of, require_room
from exactrank.formats.reading import quoted
from exactrank.formats.table import Table, first_row

RankingColumns: TypeAlias = Literal["positions", "order", "scores"]

MANY_CLASSES = 20
YES_OR_NO = {"0", "1", "yes", "no", "y", "n", "true", "false"}

_SCORES = offer("the greatest number is best", ranking_columns="scores")
_ORDER_HEADING = re.compile(r"(?:rank|ranking|order|ordering|pref|preference)s?")
_CLASS_HEADING = re.compile(r"class|category|label|path|type")


def from_numbers(
    table: Table,
    columns: Sequence[int],
    numbers: NumberReader,
    labels: tuple[str, ...],
    reading: RankingColumns | None,
) -> Preferences:
    """Each column holds a label's position, 1 being best, or its score. Equal numbers tie."""
    m = len(columns)
    require_room(len(table), m, table.source.where())
    offers = [] if reading else [offer("each column is a place", ranking_columns="order")]
    cells = np.column_stack([numbers.read(column, offers) for column in columns])
    if reading == "scores":
        return Preferences.from_positions(labels, -cells)
    wrong = (cells < 1) | (cells > m) | (cells % 0.5 > 0)
    if wrong.any():
        row, j = np.argwhere(wrong)[0]
        cause = (
            f"{cells[row, j]:g} is not a position from 1 (best) to {m}; count from 1, leave an "
            "unranked label empty, or name another --target"
        )
        raise table.error(cause, columns[j], row, [] if reading else [_SCORES])
    # Positions start at 1 and leave no gap wider than a tie. Ratings on a small scale need not.
    unlike = (np.sort(cells) > np.arange(1, m + 1)).any(axis=1)
    tied = (np.diff(np.sort(cells)) == 0).any(axis=1) & (cells % 1 == 0).all(axis=1)
    if not reading and labels != numbered_labels(m) and (unlike & tied).any():
        cause = "the numbers may be positions or scores; give --ranking-columns"
        offers = [_SCORES, offer("1 is best", ranking_columns="positions")]
        raise table.error(cause, columns[0], first_row(unlike & tied), offers)
    return Preferences.from_positions(labels, cells)


def from_order(table: Table, columns: Sequence[int], names: Names | None) -> Preferences:
    """Lk holds the label in place k: its number from 1, or its name."""
    read = [table.texts(column) for column in columns]
    texts = {text for distinct, _ in read for text in distinct if text is not None}
    numbers = {x: int(n[1]) for x in texts if (n := re.fullmatch(r"[Ll]?(\d{1,9})(?:[.,]0*)?", x))}
    if 2 * len(numbers) >= len(texts):
        labels = numbered_labels(len(columns))
        name_of = {x: f"L{numbers.get(x)}" for x in texts if x.lower() not in NOT_AVAILABLE}
    else:
        name_of = {text: composed(text, table.source.where()) for text in texts}
        by_column = ([name_of.get(x[code] or "", "") for code in codes] for x, codes in read)
        usual = _usual_labels(table, zip(*by_column, strict=True), names)
        name_of = {text: usual.get(name, name) for text, name in name_of.items()}
        labels = in_natural_order(name_of.values())
    require_room(len(table), len(labels), table.source.where())
    index = {label: i for i, label in enumerate(labels)}
    positions: Floats = np.full((len(table), len(labels)), np.nan)
    for place, (column, (distinct, codes)) in enumerate(zip(columns, read, strict=True)):
        known = [index.get(name_of[text], -2) if text in name_of else -1 for text in distinct]
        chosen = np.array(known)[codes]
        rows = np.flatnonzero(chosen != -1)
        if (chosen == -2).any():
            row = first_row(chosen == -2)
            cause = f"{quoted(str(distinct[codes[row]]))} is not a label from 1 to {len(labels)}"
            raise table.error(cause, column, row)
        if (again := ~np.isnan(positions[rows, chosen[rows]])).any():
            row = rows[first_row(again)]
            raise table.error(f"label {quoted(labels[chosen[row]])} appears twice", column, row)
        positions[rows, chosen[rows]] = place
    return Preferences.from_positions(labels, positions)


def numbered_labels(m: int) -> tuple[str, ...]:
    """L1..Lm."""
    return tuple(f"L{number}" for number in range(1, m + 1))


def _usual_labels(
    table: Table, rows: Iterable[Sequence[str]], names: Names | None
) -> dict[str, str]:
    named = [[label for label in row if label] for row in rows]
    return usual_names(table.source, Counter(x for row in named for x in row), names, named)


def from_one_column(
    table: Table, column: int, reading: RankingColumns | None, names: Names | None, *, nominal: bool
) -> Classes | Preferences:
    """Orders such as `a>b>c`, or else classes, with the code -1 where the class is missing."""
    declared = table.columns[column]
    name = quoted(declared.name)
    as_classes = offer(f"each value of {name} is a class", nominal=[declared.name])
    if declared.kind == "ranking" or (
        not nominal and _holds_orders(table, column, reading, as_classes)
    ):
        return _orders(table, column, names)
    advice = "name another --target, or give --nominal"
    if not nominal and declared.kind not in (None, "nominal", "string"):
        cause = f"the target {name} is {declared.kind}; {advice}"
        raise table.source.error(cause, offers=[as_classes])
    labels, codes = table.nominal(column, names)
    if nominal or declared.values is not None:
        return Classes(labels, codes)
    if len(labels) > MANY_CLASSES and are_measurements(labels):
        cause = f"the {len(labels):,} values of {name} look like measurements; {advice}"
        raise table.source.error(cause, offers=[as_classes])
    if pair := rearranged(labels):
        cause = f"{listed(pair)} may be orders; if so, write them best first as a>b>c"
        raise table.source.error(cause, offers=[as_classes])
    # Among numbers, or yes and no, `NA` is missing. Elsewhere it may be North America.
    kept = [i for i, label in enumerate(labels) if label.lower() not in NOT_AVAILABLE]
    if len(kept) > 1 and all(is_number(labels[i]) or labels[i].lower() in YES_OR_NO for i in kept):
        codes = np.where(np.isin(codes, kept), np.searchsorted(kept, codes), -1)
        labels = tuple(labels[i] for i in kept)
    return Classes(labels, codes)


def _orders(table: Table, column: int, names: Names | None) -> Preferences:
    texts, codes = table.texts(column)
    declared = table.columns[column]
    given = declared.values if declared.kind == "ranking" else None
    if given and "|" not in "".join(given):  # WEKA-LR's sign between chains
        texts = [text and text.replace("|", ";") for text in texts]
    orders = [texts[code] or "" for code in codes.tolist()]
    read = preferences_of(orders, given, lambda row: table.where(column, row))
    if given or len(set(map(loosely, read.labels))) == len(read.labels):
        return read
    rows = [parse_chains(text) if text else [] for text in orders]
    named = ([x for chain in row for tier in chain for x in tier] for row in rows)
    usual = _usual_labels(table, named, names)
    written = {x: '"' + usual.get(x, x).replace('"', '""') + '"' for x in read.labels}
    orders = [
        ";".join(">".join("=".join(written[x] for x in tier) for tier in chain) for chain in row)
        for row in rows
    ]
    return preferences_of(orders, None, lambda row: table.where(column, row))


def plainly_orders(table: Table, column: int) -> bool:
    """Whether the heading or the cells rule out classes such as `Home > Garden` and `pH>7`.

    Orders disagree with each other, or one starts with a label that another has further down.
    """
    heading = words(table.names[column])
    if any(map(_ORDER_HEADING.fullmatch, heading)):
        return True
    texts = filter(None, table.texts(column)[0])
    chains = [[*map(str.strip, re.split("[>≻＞=]", x))] for text in texts for x in text.split(";")]
    later = {label for chain in chains for label in chain[1:]}
    if not any(map(_CLASS_HEADING.fullmatch, heading)) and any(
        chain[0] in later and chain[0] not in chain[1:] for chain in chains
    ):
        return True
    graph: TopologicalSorter[str] = TopologicalSorter()
    for better, worse in {pair for chain in chains for pair in pairwise(chain)}:
        graph.add(worse, *{better} - {worse})
    try:
        graph.prepare()
    except CycleError:
        return True
    return False


def _holds_orders(
    table: Table, column: int, reading: RankingColumns | None, as_classes: Offer
) -> bool:
    texts, codes = table.texts(column)
    orders = np.array([text is not None and looks_like_order(text) for text in texts])[codes]
    if reading == "order" or not orders.any():
        return bool(orders.any())
    others = np.array([t is not None and not re.search(r"[^<\s]\s*+=", t) for t in texts])[codes]
    if np.sum(others & ~orders) >= np.sum(orders) or not plainly_orders(table, column):
        row = first_row(orders)
        cause = f"{quoted(str(texts[codes[row]]))} may be a class or an order"
        as_orders = offer("the cells are orders, best first", ranking_columns="order")
        raise table.error(cause, column, row, [as_classes, as_orders])
    return True
