"""The target of a table: a class, a column of orders, or a column for each label."""

import re
from collections.abc import Collection, Sequence
from typing import Literal, TypeAlias, get_args

import numpy as np

from exactrank.data import Classes, Floats, Preferences
from exactrank.errors import InvalidInputError
from exactrank.formats.decimals import NOT_AVAILABLE, NumberReader, is_number
from exactrank.formats.names import (
    composed,
    in_natural_order,
    listed,
    loosely,
    rearranged,
    warn_of_near_duplicates,
)
from exactrank.formats.orders import looks_like_order
from exactrank.formats.preferences import preferences_of, require_room
from exactrank.formats.reading import quoted
from exactrank.formats.table import Table, first_row

RankingColumns: TypeAlias = Literal["positions", "order", "scores"]

_OR_TARGET = "if these columns are no ranking, name the class with --target"
_MANY_CLASSES = 20
_ROWS_TO_JUDGE = 4
_ROWS_TESTED = 1_000
_TARGET_NAMES = ("class", "label", "target")


def require_reading(ranking_columns: str) -> None:
    """Refuse anything but one of `RankingColumns`."""
    if ranking_columns not in get_args(RankingColumns):
        cause = f"ranking_columns is scores, positions or order, not {ranking_columns!r}"
        raise InvalidInputError(cause)


def label_columns(table: Table, ignored: Collection[int]) -> list[int]:
    """The columns L1..Lm in that order, or none if the table has no such target."""
    numbered = sorted(
        (int(found[1]), column)
        for column, name in enumerate(table.names)
        if (found := re.fullmatch("[Ll]([0-9]{1,6})", name))
    )
    columns = [column for _, column in numbered if column not in ignored]
    if len(columns) < 2:
        return []
    if [number for number, _ in numbered] != list(range(1, len(numbered) + 1)):
        names = listed([table.columns[column].name for column in columns])
        raise table.source.error(f"the columns {names} are not L1..Lm in full; {_OR_TARGET}")
    if len(columns) < len(numbered):
        raise table.source.error("--ignore cannot drop only some of the columns L1..Lm")
    return columns


def default_target(table: Table, columns: Sequence[int], nominal: Collection[int]) -> int:
    """The last column, unless another is declared a ranking or alone holds orders."""
    last = columns[-1]
    if declared := [j for j in columns if table.columns[j].kind == "ranking"]:
        return declared[-1]
    undeclared = [j for j in columns if table.columns[j].kind in (None, "string")]
    orders = [j for j in undeclared if j not in nominal and _is_all_orders(table, j)]
    if len(orders) == 1 and orders != [last] and ">" not in table.joined(last):
        name = quoted(table.columns[orders[0]].name)
        table.source.warn(f"the target is {name}, which holds orders; --target names another")
        return orders[0]
    name = quoted(table.columns[last].name)
    warn_of_another_target(table, columns, [last], f"the last column, {name}")
    return last


def warn_of_another_target(
    table: Table, columns: Sequence[int], target: Collection[int], described: str
) -> None:
    """Warn if the default target leaves a CSV column such as `class` among the features."""
    undeclared = (j for j in columns if table.columns[j].kind is None)
    called_so = [j for j in undeclared if loosely(table.columns[j].name) in _TARGET_NAMES]
    if called_so and set(called_so).isdisjoint(target):
        other = quoted(table.columns[called_so[0]].name)
        table.source.warn(f"the target is {described}; --target may name {other}")


def _is_all_orders(table: Table, column: int) -> bool:
    if ">" not in table.joined(column):
        return False
    texts = [text for text in table.texts(column)[0] if text is not None]
    orders = [text for text in texts if looks_like_order(text)]
    return len(orders) > 1 and all("=" in x and "<" not in x for x in set(texts) - set(orders))


def from_scores(
    table: Table, columns: Sequence[int], numbers: NumberReader, labels: tuple[str, ...]
) -> Preferences:
    """Each column holds the score of a label, the greatest being best. Equal scores tie."""
    require_room(len(table), len(columns), table.source.where())
    return Preferences.from_positions(labels, -np.column_stack([numbers.read(j) for j in columns]))


def from_positions(
    table: Table, columns: Sequence[int], numbers: NumberReader, labels: tuple[str, ...]
) -> Preferences:
    """Each column holds the position of a label, 1 being best. Equal positions tie."""
    m = len(columns)
    require_room(len(table), m, table.source.where())
    advice = f"; if Lk is the label in place k, give --ranking-columns order; {_OR_TARGET}"
    positions = np.column_stack([numbers.read(column, advice) for column in columns])
    wrong = (positions < 1) | (positions > m) | (positions % 0.5 > 0)
    if wrong.any():
        row, j = np.argwhere(wrong)[0]
        cause = (
            f"{positions[row, j]:g} is not a position from 1 (best) to {m}; "
            "leave an unranked label empty, or give --ranking-columns scores if the greatest "
            f"number is best; {_OR_TARGET}"
        )
        raise table.error(cause, columns[j], row)
    return Preferences.from_positions(labels, positions)


def from_order(table: Table, columns: Sequence[int]) -> Preferences:
    """Lk holds the label in place k: its number from 1, or its name."""
    read = [table.texts(column) for column in columns]
    texts = {text for distinct, _ in read for text in distinct if text is not None}
    numbers = {x: int(n[1]) for x in texts if (n := re.fullmatch(r"[Ll]?(\d{1,9})(?:[.,]0*)?", x))}
    if 2 * len(numbers) >= len(texts):
        labels = numbered_labels(len(columns))
        name_of = {x: f"L{numbers.get(x)}" for x in texts if x.lower() not in NOT_AVAILABLE}
    else:
        name_of = {text: composed(text, table.source.where()) for text in texts}
        labels = in_natural_order(name_of.values())
        warn_of_near_duplicates(table.source, labels, "labels")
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


def from_one_column(
    table: Table, column: int, *, nominal: bool, ranking_columns: RankingColumns
) -> Classes | Preferences:
    """Orders such as `a>b>c`, or else classes, with the code -1 where the class is missing."""
    declared = table.columns[column]
    is_ranking = declared.kind == "ranking"
    if is_ranking or (not nominal and _holds_orders(table, column, ranking_columns)):
        texts, codes = table.texts(column)
        given = declared.values if is_ranking else None
        if given and "|" not in "".join(given):  # WEKA-LR's sign between chains
            texts = [text and text.replace("|", ";") for text in texts]
        orders = [texts[code] or "" for code in codes.tolist()]
        preferences = preferences_of(orders, given, lambda row: table.where(column, row))
        warn_of_near_duplicates(table.source, preferences.labels, "labels", declared=is_ranking)
        return preferences
    advice = f"name the class with --target, or give --nominal {quoted(declared.name)}"
    if not nominal and declared.kind not in (None, "nominal", "string"):
        raise table.source.error(f"the target {quoted(declared.name)} is {declared.kind}; {advice}")
    labels, codes = table.nominal(column)
    if not nominal and declared.values is None and len(labels) > _MANY_CLASSES:
        cause = f"the target {quoted(declared.name)} has {len(labels):,} different values"
        if _are_measurements(labels):
            raise table.source.error(f"{cause}, which look like measurements; {advice}")
        if 2 * len(labels) > len(table):
            table.source.warn(f"{cause} in {len(table):,} rows; {advice}")
    if not nominal and declared.values is None and (pair := rearranged(labels)):
        table.source.warn(
            f"{listed(pair)} are read as classes; if they are orders, write them best first as "
            "a>b>c, and if not, --nominal silences this"
        )
    warn_of_near_duplicates(table.source, labels, "classes", declared=declared.values is not None)
    return Classes(labels, codes)


def warn_of_unlikely_classes(table: Table, column: int, classes: Classes) -> None:
    """Warn of a target that nobody named, if it is constant, measured or seldom the same."""
    found = len(np.unique(classes.codes[classes.codes >= 0]))
    if len(table) < _ROWS_TO_JUDGE or len(table.columns) < 3 or found > _MANY_CLASSES:
        return
    measured = table.columns[column].values is None and _are_measurements(classes.labels)
    many = 2 * found > len(table) and found >= 2 * _ROWS_TO_JUDGE
    if found == 1 or (measured and found > 2) or many:
        values = "one value" if found == 1 else f"{found} different values"
        table.source.warn(
            f"the target is the last column, {quoted(table.columns[column].name)}, which has "
            f"{values} in {len(table):,} rows; name the class with --target"
        )
    elif all(map(str.isdecimal, classes.labels)) and (
        names := _ranking_that_ends_with(table, column)
    ):
        table.source.warn(
            f"the target is the last column alone, but {listed(names)} hold a ranking in every "
            "row; give --target for each, or for the one that is the class"
        )


def _ranking_that_ends_with(table: Table, column: int) -> Sequence[str]:
    """The names of the last m columns, if each row has the numbers 1 to m in them."""
    cells: list[list[str | None]] = []
    for j in range(column, max(column - _MANY_CLASSES, 0), -1):
        texts, codes = table.texts(j)
        cells.append([texts[code] for code in codes[:_ROWS_TESTED].tolist()])
        positions = {str(k + 1) for k in range(len(cells))}
        if all(set(row) == positions for row in zip(*cells, strict=True)):
            return table.names[j : column + 1]
    return ()


def _are_measurements(labels: Collection[str]) -> bool:
    return all(map(is_number, labels)) and any(re.search("[.,]0*[1-9]", x) for x in labels)


def _holds_orders(table: Table, column: int, ranking_columns: RankingColumns) -> bool:
    texts, codes = table.texts(column)
    orders = np.array([text is not None and looks_like_order(text) for text in texts])[codes]
    if not orders.any():
        return False
    others = np.array([t is not None and not re.search(r"[^<\s]\s*+=", t) for t in texts])[codes]
    if ranking_columns != "order" and np.sum(others & ~orders) >= np.sum(orders):
        row = first_row(orders)
        cause = (
            f"{quoted(str(texts[codes[row]]))} looks like an order, but other cells do not; give "
            f"--nominal {quoted(table.columns[column].name)} if they are classes, or "
            "--ranking-columns order if they are orders"
        )
        raise table.error(cause, column, row)
    return True
