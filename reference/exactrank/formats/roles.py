"""What a data set's columns and rows are, where no option says: its target, its ids, its totals."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from typing import NoReturn

import numpy as np

from exactrank.errors import InvalidInputError
from exactrank.formats.decimals import NOT_AVAILABLE, are_measurements, is_number
from exactrank.formats.headings import says, words
from exactrank.formats.names import listed, loosely
from exactrank.formats.offers import Offer, offer
from exactrank.formats.orders import looks_like_order
from exactrank.formats.table import DATE, Column, Table, names_of, read_numbers, uses_of
from exactrank.formats.targets import MANY_CLASSES, YES_OR_NO, plainly_orders

# `says` matches these against the words of a heading or a cell.
_TARGET = "class|label|target"
_RIVAL = (  # the target wherever it stands, unless the last column is an outcome too
    "y|outcome|diagnosis|species|survived|churn|attrition|classes|labels"
    f"|({_TARGET}) (class|label|name|id|variable)"
)
_OUTCOME = f"{_TARGET}|{_RIVAL}|result|response|category|ranking|status|decision|satisfaction"
_OUTCOME = f"(.* )?({_OUTCOME})( .*)?"
_REMARK = "(.* )?(year|date|timestamp|id|split|k?fold|(note|comment|remark|description)s?)"
_PLACE = r"(.* )?(rank|place|choice|pref(erence)?|(pos(ition)?|ranking) \d+)( .*)?"
_ORDINAL = r"first|second|third|fourth|fifth|last|\d+ (st|nd|rd|th)"
_ID = "(.* )?(id|uuid|guid|rowid|userid)( .*)?"
_COUNTER = "(no|nr|num|index|idx|key|row|rownames|serial|unnamed)"
_MAYBE_ID = rf"(?!(no|nr|num) )(.* )?({_COUNTER}( .*)?|number|sno|\w{{3,}}id)"  # not `no of rooms`
_TOTAL = r"(.* )?(sub)?totals?( .*)?|sums?|mean|median|average|avg"

_ROWS_TO_JUDGE = 4


def default_target(table: Table, columns: Sequence[Column], nominal: list[Column]) -> list[Column]:
    """L1..Lm, a column of orders, the one called `class`, or the last. A doubt is refused."""
    if declared := [x for x in columns if x.kind == "ranking"]:
        return declared[-1:]
    last, called_so = columns[-1], [x for x in columns if says(x.name, _TARGET)]
    numbers = {x: int(x.name[1:]) for x in table.columns if re.fullmatch("[Ll][0-9]{1,6}", x.name)}
    if len(ranked := sorted(numbers.keys() & columns, key=numbers.__getitem__)) > 1:
        if sorted(numbers.values()) != list(range(1, len(ranked) + 1)):
            cause = f"{listed(names_of(ranked))} are not L1..Lm in full"
            _ask(cause, [ranked] if last in ranked else [[last], ranked])
        if called_so:
            _ask("the target may be L1..Lm or a class", [ranked, called_so[:1]])
        return ranked
    orders = [x for x in columns if x not in nominal and _is_all_orders(x)]
    named = list(dict.fromkeys(orders + called_so))
    target = named[0] if named and last not in named else last
    if target not in nominal + orders and last not in called_so:
        _refuse_part_of_ranking(columns[1 : columns.index(target) + 1])
        _refuse_one_of_labels(columns[: columns.index(target) + 1])
        if target is not last or not says(last.name, f"(.* )?({_TARGET})"):
            _refuse_unlikely_class(target, columns)
    arff = table.source.format == "ARFF"  # whose target is by custom the last
    rivals = []
    if target is not last and (named[1:] or _is_outcome(last) or (arff and called_so)):
        rivals = named
    elif not (named or arff or _is_outcome(last)):
        coordinate = "y" if any(loosely(x.name) == "x" for x in columns) else None
        rivals = [x for x in columns if says(x.name, _RIVAL) and loosely(x.name) != coordinate]
        rivals = list(filter(_may_be_class, rivals))
    if rivals:
        cause = f"the target may be {listed(names_of(rivals))} or the last column"
        _ask(cause, [[x] for x in (*rivals, last)])
    return [target]


def _ask(cause: str, targets: Sequence[Sequence[Column]]) -> NoReturn:
    names = ([x.name for x in columns] for columns in targets)
    offers = [offer(f"the target is {listed(x)}", target=x) for x in names]
    raise targets[0][0].source.error(f"{cause}; give --target", offers=offers)


def _is_all_orders(column: Column) -> bool:
    signs = any(">" in batch for batch in column.cells.batches(column.index))
    if column.kind not in (None, "string") or not signs:
        return False
    orders = all(looks_like_order(x) or ("=" in x and "<" not in x) for x in column.uses)
    return orders and plainly_orders(column)


def _is_outcome(column: Column) -> bool:
    values = set(map(str.lower, column.uses))
    return says(column.name, _OUTCOME) or (len(values) == 2 and values <= YES_OR_NO)


def _may_be_class(column: Column) -> bool:
    return 1 < len(column.uses) <= min(MANY_CLASSES, len(column) - 1)


def _refuse_part_of_ranking(columns: Sequence[Column]) -> None:
    """Refuse the last column if it and some before it are headed as places, or rank in each row."""
    tops = [x.cells.top(x.index) for x in columns[-MANY_CLASSES:] if len(x) >= _ROWS_TO_JUDGE]
    for m in range(len(tops), 1, -1):
        block = columns[-m:]
        places = all(says(x.name, _PLACE, _ORDINAL) for x in block)
        if len(set(tops[-m])) > 1 and (places or _are_rankings(tops[-m:])):
            _ask(f"{listed(names_of(block))} may together be the target", [block, block[-1:]])


def _are_rankings(columns: list[list[str]]) -> bool:
    """Whether every row holds positions, or the same values in some order."""
    m, rows = len(columns), set()
    if len(set().union(*columns)) > 2 * m + len(NOT_AVAILABLE):
        return False
    for row in zip(*columns, strict=True):
        cells = (cell.removesuffix(".0") for cell in row if cell.lower() not in NOT_AVAILABLE)
        rows.add(tuple(sorted(cells, key=lambda cell: (len(cell), cell))))
    pool, places = set().union(*rows), {str(k + 1): k for k in range(m)}
    if len(rows) == 1 and (len(pool) > 2 or len(columns[0]) > 2 * _ROWS_TO_JUDGE):
        return True
    positions = all(places.get(cell, m) <= k for row in rows for k, cell in enumerate(row))
    return positions and len(pool) == m and (m > 2 or all(len(set(x)) == len(x) for x in rows))


def _refuse_one_of_labels(columns: Sequence[Column]) -> None:
    """Refuse the last column if it ends a run of columns of 0 and 1, which may all be labels.

    In CSV two such columns, or a table of nothing else, are features and a class unless some
    headings share a word. A heading such as `outcome` that the one before lacks settles it.
    """
    last = columns[-1]
    flags = {"0", "1", "-1", "0.0", "1.0"} if any(map(is_number, last.uses)) else {"true", "false"}
    run = list(takewhile(lambda x: flags.issuperset(map(str.lower, x.uses)), reversed(columns)))
    settled = [says(x.name, _OUTCOME) for x in run[:2]] == [True, False]
    if settled or len(run) < 2 or len(last) < _ROWS_TO_JUDGE:
        return
    stem = {word for word in words(last.name) if word in words(run[1].name) and word.isalpha()}
    alike = [x for x in columns if stem.intersection(words(x.name))]
    by_heading = 1 < len(alike) < len(columns) and alike[::-1] == run[: len(alike)]
    if by_heading or last.kind or 2 < len(run) < len(columns):
        labels = alike if by_heading else run[::-1]
        features = offer(f"the class is {last}, and the others are features", target=[last.name])
        cause = f"{listed(names_of(labels))} may all be labels, and not features"
        raise last.source.error(cause, offers=[*uses_of_labels(labels, [last]), features])


def uses_of_labels(labels: Sequence[Column], classes: Sequence[Column]) -> list[Offer]:
    """The offers to rank several labels of 0 and 1, or to take one of the `classes` alone."""
    names = [x.name for x in labels]
    offers = [offer("a label of 1 beats one of 0", target=names, ranking_columns="scores")]
    for column in classes:
        others = [name for name in names if name != column.name]
        means = f"the class is {column}, and the other labels are left out"
        offers.append(offer(means, target=[column.name], ignore=others))
    return offers


def _refuse_unlikely_class(column: Column, columns: Sequence[Column]) -> None:
    """Refuse a remark, a date, a constant or a measurement."""
    name, values, rows = column.name, column.uses, len(column)
    sentences = 2 * sum(x.count(" ") > 3 for x in values) > len(values) > rows / 4
    dates = all(re.fullmatch(rf"(19|20)\d\d|{DATE}", x) for x in values)
    remark = (dates or sentences or says(name, _REMARK)) and not says(name, _OUTCOME)
    varied = 2 * len(values) > rows and len(values) >= 2 * _ROWS_TO_JUDGE
    measured = len(values) > 2 and are_measurements(values) and rows >= _ROWS_TO_JUDGE
    constant = not values or (len(values) == 1 and rows >= _ROWS_TO_JUDGE)
    if constant or varied or (column.values is None and (remark or measured)):
        others = [x for x in reversed(columns[-100:]) if x is not column and _may_be_class(x)]
        others.sort(key=lambda x: not says(x.name, _OUTCOME))
        # Beside one feature, or as `cluster_id`, it is the class unless another column could be.
        likely = not columns[2:] or (says(name, "(.* )?id") and not varied)
        if not likely or (others and (remark or varied) and not says(name, _OUTCOME)):
            cause = f"{column}, with {len(values):,} values in {rows:,} rows, may be no class"
            _ask(cause, [[x] for x in (*others[:3], column)])


def is_id(column: Column) -> bool:
    """Whether its heading and distinct cells make the column an id. A doubtful one is refused.

    Real tables repeat a few of their rows, so one cell in ten may come again.
    """
    name = "id" if column.is_index else re.sub("#$", " no", column.name)
    if not says(name, _ID, _MAYBE_ID) or len(column.uses) < max(2, 0.9 * sum(column.uses.values())):
        return False
    numbers = [int(x) for x in column.uses if x.isdecimal() and len(x) < 20]
    counts_up = len(numbers) == len(column.uses) and (np.diff(numbers) == 1).all()
    if says(name, _ID) or (counts_up and says(name, f"{_COUNTER}( {_COUNTER}| number| 0)*")):
        return True
    if are_measurements(column.uses):  # such as a refractive index
        return False
    cause = f"column {column} hardly repeats, and may be an id"
    raise column.source.error(cause, offers=uses_of(column))


def refuse_totals(table: Table, classes: Column | None) -> None:
    """Refuse a first or last row that sums up the rest, and so would become a class or a case.

    Any two of these show it: a word such as `Total`; that no other row has this word, or this
    class; and a sum among its numbers. A lone class at the left of an empty row is a note.
    """
    first = [next(table.cells.each(column.index)) for column in table.columns]
    for cells in (table.cells.last[-1][1], first):
        for column, cell in zip(table.columns, map(str.strip, cells), strict=True):
            word = says(cell, _TOTAL)
            lone = (word or column is classes) and column.uses.get(cell) == 1
            note = column.index == 0 and len(cells) > 2 and not "".join(cells[1:]).strip()
            if (lone and (word or note)) or ((lone or word) and _holds_sum(table, column, cell)):
                name = column.name or column.index + 1
                texts = [x for x in column.uses if x == cell or says(x, "(.* )?(sub)?totals?")]
                offers = [offer("it is left out", ignore=[f"{name}={text}" for text in texts])]
                offers.append(offer("it is a row like the others", names="exact"))
                raise column.refusal(cell, "may mark a total or a note", offers)


def _holds_sum(table: Table, marked: Column, cell: str) -> bool:
    """Whether, in some column of amounts, the rows with this cell add up to all the others."""
    rows = marked.coded({cell: 0}) == 0
    for column in table.columns if 2 * rows.sum() < len(rows) else ():
        with suppress(InvalidInputError):
            numbers = np.nan_to_num(read_numbers(table, column)[0])
            amounts = numbers.min() >= 0 and np.count_nonzero(numbers.round(6)) >= _ROWS_TO_JUDGE
            if amounts and np.isclose(numbers[rows].sum(), numbers[~rows].sum()):
                return True
    return False
