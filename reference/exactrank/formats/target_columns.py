"""Which columns of a data set are its target, where no option names them."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NoReturn

from exactrank.formats.arff import is_arff
from exactrank.formats.attributes import DATE
from exactrank.formats.decimals import NOT_AVAILABLE, are_measurements
from exactrank.formats.headings import place_in, says, words
from exactrank.formats.names import listed, loosely
from exactrank.formats.offers import Offer, offer
from exactrank.formats.orders import looks_like_order
from exactrank.formats.reading import quoted
from exactrank.formats.table import Table
from exactrank.formats.targets import MANY_CLASSES, YES_OR_NO, plainly_orders

_TARGET = {"class", "label", "target"}
# Headings that are the target's wherever they stand, unless the last column is an outcome too.
_RIVAL = (
    "y|outcome|diagnosis|species|survived|churn|attrition|classes|labels"
    "|(class|label|target) (class|label|name|id|variable)"
)
_OUTCOME = (
    "(.* )?(class|label|target|result|response|category|ranking|status|decision|satisfaction"
    f"|{_RIVAL})( .*)?"
)
_REMARK = "(.* )?(year|date|timestamp|id|split|k?fold|(note|comment|remark|description)s?)"
_DATE = re.compile(rf"(19|20)\d\d|{DATE}")
_ROWS_TO_JUDGE = 4
_ROWS_TESTED = 1_000


def default_target(table: Table, columns: Sequence[int], nominal: Collection[int]) -> list[int]:
    """L1..Lm, a column of orders, the one called `class`, or the last. A doubt is refused."""
    last = columns[-1]
    if declared := [j for j in columns if table.columns[j].kind == "ranking"]:
        return declared[-1:]
    called_so = [j for j in columns if loosely(table.names[j]) in _TARGET]
    if ranked := _label_columns(table, columns):
        if called_so:
            _ask(table, "the target may be L1..Lm or a class", [ranked, called_so[:1]])
        return ranked
    orders = [j for j in columns if j not in nominal and _is_all_orders(table, j)]
    found = [last] if last in (*called_so, *orders) else [*dict.fromkeys(orders + called_so)]
    if not found or found == [last]:
        found = [last]
    elif found[1:] or _looks_like_outcome(table, last) or (called_so and is_arff(table.source)):
        names = listed([table.names[j] for j in (*found, last)])
        _ask(table, f"the target may be any of {names}", [[j] for j in (*found, last)])
    if found[0] not in (*nominal, *orders):
        _require_likely_class(table, columns, found[0])
    if not (called_so or orders or is_arff(table.source) or _looks_like_outcome(table, last)):
        coordinates = "x" in map(loosely, table.names)
        rivals = [
            [j]
            for j in columns
            if says(name := table.names[j], _RIVAL)
            and not (coordinates and loosely(name) == "y")
            and _may_be_class(table, j)
        ]
        if rivals:
            cause = f"the target may be {quoted(table.names[rivals[0][0]])} or the last column"
            _ask(table, cause, [*rivals, [last]])
    return found


def _label_columns(table: Table, columns: Sequence[int]) -> list[int]:
    """The columns L1..Lm in that order, or none if `columns` hold no such target."""
    numbered = sorted(
        (int(found[1]), column)
        for column, name in enumerate(table.names)
        if (found := re.fullmatch("[Ll]([0-9]{1,6})", name))
    )
    kept = set(columns)
    ranked = [column for _, column in numbered if column in kept]
    if len(ranked) < 2:
        return []
    if [number for number, _ in numbered] != list(range(1, len(ranked) + 1)):
        cause = f"the columns {listed([table.names[j] for j in ranked])} are not L1..Lm in full"
        _ask(table, cause, [ranked] if columns[-1] in ranked else [columns[-1:], ranked])
    return ranked


def _ask(table: Table, cause: str, targets: Sequence[Sequence[int]]) -> NoReturn:
    raise table.source.error(f"{cause}; give --target", offers=_offers(table, targets))


def _offers(table: Table, targets: Sequence[Sequence[int]]) -> Iterator[Offer]:
    for columns in targets:
        names = [table.names[j] for j in columns]
        what = "rank the labels" if names[1:] else "is the target"
        yield offer(f"{listed(names)} {what}", target=names)


def _is_all_orders(table: Table, column: int) -> bool:
    if table.columns[column].kind not in (None, "string") or ">" not in table.joined(column):
        return False
    texts = [text for text in table.texts(column)[0] if text is not None]
    others = (text for text in texts if not looks_like_order(text))
    return all("=" in x and "<" not in x for x in others) and plainly_orders(table, column)


def _values(table: Table, column: int) -> set[str]:
    return {text for text in table.texts(column)[0] if text is not None}


def _looks_like_outcome(table: Table, column: int) -> bool:
    values = set(map(str.lower, _values(table, column)))
    return says(table.names[column], _OUTCOME) or (len(values) == 2 and values <= YES_OR_NO)


def _may_be_class(table: Table, column: int) -> bool:
    return 1 < len(_values(table, column)) <= min(MANY_CLASSES, len(table) - 1)


def _require_likely_class(table: Table, columns: Sequence[int], column: int) -> None:
    """Refuse a remark, a date, a measurement, or the end of a ranking."""
    name, values, rows = table.names[column], _values(table, column), len(table)
    undeclared = table.columns[column].values is None
    if column == columns[-1] and _TARGET.intersection(words(name)[-1:]):
        return
    if rows >= _ROWS_TO_JUDGE and (ranked := _ranking_that_ends_with(table, columns, column)):
        cause = f"{listed([table.names[j] for j in ranked])} may together be the target"
        _ask(table, cause, [ranked, [column]])
    sentences = 2 * sum(x.count(" ") > 3 for x in values) > len(values) > rows / 4
    dates = bool(values) and all(map(_DATE.fullmatch, values))
    remark = dates or sentences or says(name, _REMARK)
    varied = 2 * len(values) > rows and len(values) >= 2 * _ROWS_TO_JUDGE
    measured = undeclared and len(values) > 2 and are_measurements(values)
    if (
        not values
        or (undeclared and remark and not says(name, _OUTCOME))
        or (rows >= _ROWS_TO_JUDGE and (len(values) == 1 or varied or measured))
    ):
        few = [[j] for j in reversed(columns[-100:]) if j != column and _may_be_class(table, j)]
        few.sort(key=lambda found: not says(table.names[found[0]], _OUTCOME))
        cause = f"{quoted(name)}, with {len(values):,} values in {rows:,} rows, may be no class"
        # Beside one feature, or as `cluster_id`, it is the class unless another column could be.
        likely = not columns[2:] or (words(name)[-1:] == ("id",) and not varied)
        if not likely or (few and (remark or varied) and not says(name, _OUTCOME)):
            _ask(table, cause, [*few[:3], [column]])


def _ranking_that_ends_with(table: Table, columns: Sequence[int], column: int) -> list[int]:
    """The most columns up to this one that hold positions, or the same values, in every row."""
    before = columns[1 : columns.index(column) + 1][-MANY_CLASSES:]
    rows: list[list[str]] = [[] for _ in range(min(len(table), _ROWS_TESTED))]
    found: list[int] = []
    for m, j in enumerate(reversed(before), start=1):
        texts, codes = table.texts(j)
        for row, code in zip(rows, codes.tolist(), strict=False):
            if (cell := texts[code] or "").lower() not in NOT_AVAILABLE:
                row.append(cell.removesuffix(".0"))
        contents = {tuple(sorted(row, key=lambda x: (len(x), x))) for row in rows}
        pool = set().union(*contents)
        places = {str(k + 1): k for k in range(m)}
        positions = all(places.get(x, m) <= k for row in contents for k, x in enumerate(row))
        strict = all(len(set(row)) == len(row) for row in contents)
        same = len(contents) == 1 and (len(pool) > 2 or len(rows) > 2 * _ROWS_TO_JUDGE)
        named = all(_is_place(table.names[j]) for j in before[-m:])
        if m > 1 and (same or named or (positions and len(pool) == m and (strict or m > 2))):
            found = list(before[-m:]) if len(_values(table, j)) > 1 or found else found
    return found


def _is_place(name: str) -> bool:
    place = place_in(name)
    return bool(place and place[2]) or says(name, "(.* )?(rank|place|choice|pref(erence)?)( .*)?")
