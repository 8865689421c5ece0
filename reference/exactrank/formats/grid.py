"""Grids: a column for each alternative, with its position or its score in each row."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import combinations, islice, pairwise
from typing import TypeAlias

from exactrank.ballots import Profile
from exactrank.formats.header import HEADER_OR_NOT
from exactrank.formats.headings import (
    ALTERNATIVE,
    BOOKKEEPING,
    MAY_COUNT,
    RATED,
    SUMMARY,
    TASK,
    VOTER,
    is_mark,
    is_no_choice,
    number_in,
    numbered,
    says,
    worst_first,
)
from exactrank.formats.marks import (
    AS_POSITIONS,
    AS_SCORES,
    COSTS,
    LOWER,
    Marks,
    are_positions,
    is_permutation,
    marks_in,
    ordered,
    which_is_best,
)
from exactrank.formats.names import composed, listed, repeated, usual_names
from exactrank.formats.offers import Offer, offer
from exactrank.formats.orders import Chain
from exactrank.formats.places import AS_ORDER
from exactrank.formats.reading import quoted
from exactrank.formats.sheet import Layout, Line, Sheet

Numbers: TypeAlias = Sequence[Sequence[Decimal | None]]

_ASKS = r"(.* )?(rank\w*|rate|ratings?|scores?|order|prefer\w*|positions?|q \d+)( .*)?"
_ADDED = r"(.* )?(other|write in|text|specify|comments?)( .*)?"
_NO_TASK = r"(.* )?(rank|params?|parameters|size|context|votes|likes|downloads|ci|std)( .*)?"
_COLUMNS_TRIED = 60
_ROWS_TRIED = 200
_TRANSPOSE = offer("each row is an alternative, and each column a voter", transpose=True)


def claim_grids(sheet: Sheet) -> list[Layout]:
    """Each question whose items are headings over marks. Ticked boxes claim only if alone."""
    asked = {j for items in sheet.questions.values() for j in items}
    others = (j for j in sheet.open if j not in asked and not says(sheet.names[j], BOOKKEEPING))
    alone = sheet.stacked or not any(map(sheet.is_numeric, others))
    names = row_names(sheet)  # in a leaderboard, headings such as `sums_score` are tasks
    board = (
        names is not None and says(sheet.names[names], ALTERNATIVE) and _all_differ(sheet, names)
    )
    free, found, boxes = set(sheet.free), list[Layout](), list[Layout]()
    for stem, every_item in sheet.questions.items():
        added = {j for j, x in every_item.items() if says(x, _ADDED) and not _has_marks(sheet, j)}
        items = {j: x for j, x in every_item.items() if j in free and j not in added}
        cells = {cell for j in items for cell in sheet.sample(j)}
        marked = [_has_marks(sheet, j) for j in items if sheet.sample(j)]
        places = numbered(list(items.values())) and not any(map(is_mark, cells))
        if len(items) < 2 or 2 * sum(marked) <= len(marked) or places:
            continue
        # A stem that asks nothing may be part of some names, as in `Llama [7B]` beside `Mistral`.
        rows = ([Decimal(x) for x in map(number_in, row) if x] for row in sheet.top(*items))
        if (not board and (alone or says(stem, _ASKS))) or _mostly_strict(list(rows)):
            layout = Layout("grid", tuple(items), sheet.only(items, stem), tuple(items.values()))
            (boxes if cells <= {"0", "1"} else found).append(layout)
    return found or (boxes if sheet.options.reading else [])


def _has_marks(sheet: Sheet, column: int) -> bool:
    """Whether the column holds marks, which may be worded as `3 stars`."""
    cells = {cell for cell in sheet.sample(column) if not is_no_choice(cell)}
    return sheet.is_numeric(column) or 2 * sum(map(bool, map(number_in, cells))) > len(cells)


def numeric_columns(sheet: Sheet) -> list[int]:
    """The open columns of marks. If an option says that there are marks, they may be worded."""
    columns = [j for j in sheet.open if sheet.is_numeric(j)]
    if len(columns) < 2 and sheet.options.reading:
        return [j for j in sheet.open if sheet.chosen or _has_marks(sheet, j)]
    return columns


def plain_grid(sheet: Sheet) -> Layout:
    """All numeric columns as alternatives, where no heading declares them."""
    source, options = sheet.source, sheet.options
    numeric = set(numeric_columns(sheet))
    unused = {j for j in sheet.open if all(map(is_no_choice, sheet.sample(j)))}
    unused = {j for j in unused if sheet.headed and not says(sheet.names[j], BOOKKEEPING)}
    columns = sheet.open if sheet.chosen else sorted(numeric | unused)
    if not sheet.chosen:  # but `Face ID` may be an alternative
        columns = [j for j in columns if not re.search("(_id|_ID|[a-z]I[dD])$", sheet.names[j])]
    if not sheet.headed and options.reading == "scores" and options.header is None:
        raise source.error("the first row may be a header", sheet.lines[0], HEADER_OR_NOT)
    if len(columns) < 2:
        cause = "a grid needs a column of numbers for each of two or more alternatives"
        raise source.error(cause, offers=[_TRANSPOSE] * _may_transpose(sheet))
    if options.reading != "scores" and not sheet.chosen:
        columns = _without_bookkeeping(sheet, columns)
    if (j := row_names(sheet)) is not None and says(sheet.names[j], ALTERNATIVE):
        voters = offer(f"each {sheet.title(j)} is a voter", ignore=sheet.refs(j))
        cause = f"{sheet.title(j)} may name the alternatives"
        by_task = any(says(sheet.names[k], TASK) for k in sheet.kept)  # so it is a long table
        raise source.error(cause, offers=[_TRANSPOSE] if by_task else [_TRANSPOSE, voters])
    if unnamed := [j for j in columns if not sheet.names[j]]:
        raise sheet.doubt(unnamed, f"there is no name for {sheet.titles(unnamed)}")
    if notes := sorted(set(sheet.open).difference(columns, [0] if sheet.headed else [])):
        if sheet.headed:
            source.warn(f"left out, as no part of the ballots: {sheet.titles(notes)}")
        else:
            raise sheet.doubt(notes, f"there are no numbers in {sheet.titles(notes)}")
    labels = (sheet.names[j] if sheet.headed else str(k + 1) for k, j in enumerate(columns))
    return Layout("grid", tuple(columns), labels=tuple(labels))


def _without_bookkeeping(sheet: Sheet, columns: list[int]) -> list[int]:
    """Less the columns such as `year` that cannot hold positions, if the others do."""
    positions = {str(k + 1) for k in range(len(columns))}
    named = (j for j in columns if says(sheet.names[j], BOOKKEEPING))
    odd = {j for j in named if not all(x in positions or is_no_choice(x) for x in sheet.sample(j))}
    rest = [j for j in columns if j not in odd]
    return rest if odd and rest[1:] and hold_positions(sheet, rest) else columns


def hold_positions(sheet: Sheet, columns: Sequence[int]) -> bool:
    """Whether the numbers in these columns follow the rule for positions."""
    marks = marks_in(sheet, columns, strict=False)
    return are_positions(marks.of(sheet.rows(columns)), sheet.times(columns))


def row_names(sheet: Sheet) -> int | None:
    """The column that names the rows: one headed as alternatives are, or else the first text."""
    filled = list(filter(sheet.sample, sheet.kept))
    text = [j for j in filled if not sheet.is_numeric(j) or (j == 0 and not sheet.names[j])]
    headed = [j for j in text or filled if says(sheet.names[j], ALTERNATIVE)]
    return min(headed or text, key=lambda j: not _all_differ(sheet, j), default=None)


def _all_differ(sheet: Sheet, column: int) -> bool:
    return len(set(rows := sheet.top(column))) == len(rows) and all(map(all, rows))


def _may_transpose(sheet: Sheet) -> bool:
    j = row_names(sheet)
    if j is None or says(sheet.names[j], VOTER, TASK):
        return False
    named = says(sheet.names[j], ALTERNATIVE, "name") or not says(sheet.names[j], BOOKKEEPING)
    return named and _all_differ(sheet, j) and len(sheet.lines) > 1


def doubtful_columns(sheet: Sheet, columns: Sequence[int]) -> list[int]:
    """Columns that are empty, or that may sum up the others, count voters or number the rows."""
    scores = sheet.options.reading == "scores"
    kinds = [SUMMARY, *([BOOKKEEPING, MAY_COUNT] * scores), *([_NO_TASK] * sheet.options.transpose)]
    found = {j for j in columns if not sheet.sample(j) or says(sheet.names[j], *kinds)}
    if scores and len(sheet.lines) > 2:
        first = [int(x) for (x,) in sheet.top(columns[0]) if x.isdecimal() and len(x) < 10]
        steps = {b - a for a, b in pairwise(first)}
        if len(first) == len(sheet.top(columns[0])) and len(steps) == 1 and min(steps) > 0:
            found.add(columns[0])
        found.update(_summaries(sheet, [j for j in columns if j not in found]))
    return sorted(found)


def _summaries(sheet: Sheet, columns: Sequence[int]) -> Iterator[int]:
    """Those called `score`, the sum or the mean of the others, and sizes among measurements."""
    yield from (j for j in columns if says(sheet.names[j], "score"))
    marks = marks_in(sheet, columns, strict=False)
    rows = [[float(x or 0) for x in row] for row in marks.of(sheet.top(*columns)[:_ROWS_TRIED])]
    greatest = dict(zip(columns, map(max, zip(*rows, strict=True)), strict=True))
    measured = [x for j, x in greatest.items() if not sheet.is_whole(j)]
    for j in filter(sheet.is_whole, columns) if 2 * len(measured) > len(columns) else ():
        if greatest[j] > max(100, 2 * max(measured)) and not says(sheet.names[j], COSTS):
            yield j
    for k in (0, -1) if len(columns) > 2 and len(set(map(tuple, rows))) > 2 else ():
        for n in (1, len(columns) - 1):
            if all(abs((sum(row) - row[k]) / n - row[k]) <= abs(row[k]) / 500 for row in rows):
                yield columns[k]


def read_grid(sheet: Sheet, layout: Layout) -> Profile:
    """Positions if the cells are worded as places or follow the rule; else as an option says."""
    source, reading, columns = sheet.source, sheet.options.reading, layout.columns
    labels = tuple(composed(label, source.where()) for label in layout.labels)
    if repeated(labels) or usual_names(source, Counter(labels), sheet.options.names, [labels]):
        raise source.error(f"the header names an alternative twice: {listed(labels)}")
    _refuse_marks_by_rank(sheet, columns)
    ranked = _ranked_columns(sheet, columns)
    marks = marks_in(sheet, columns, last=len(ranked))
    rows = marks.of(sheet.rows(columns))
    plain = not (layout.keywords or sheet.chosen)
    if reading is None and (not marks.are_places or worst_first(sheet.names[columns[0]])):
        _require_positions(sheet, layout, marks, rows, ranked)
    if reading != "scores":
        _require_range(sheet, columns, marks, len(ranked))
    if plain and not (sheet.options.count_column == "none" and not sheet.headed):
        strays = doubtful_columns(sheet, columns)
        if not strays and reading != "scores" and not marks.are_places:
            found = _strays(columns, rows, sure=reading is not None)
            strays = next((x for x in found if 2 * len(x) < len(columns)), [])
        if strays:
            cause = f"there may be no alternative in {sheet.titles(strays)}"
            raise sheet.doubt(strays, cause, keep=columns)
    layout = replace(layout, labels=labels, unranked="last" if marks.are_choices else None)
    if reading == "scores":
        return sheet.profile("scores", layout, _by_score(sheet, layout, marks))
    tally = sheet.tally(columns, lambda row: ordered(zip(labels, row, strict=True), marks))
    return sheet.profile("positions", layout, tally)


def _ranked_columns(sheet: Sheet, columns: Sequence[int]) -> Sequence[int]:
    """All that the voters ranked, of which the options may have chosen some."""
    if not (sheet.chosen or sheet.options.ignore) or sheet.options.reading == "scores":
        return columns
    every = (j for j in range(len(sheet.names)) if j != sheet.count)
    numeric = [j for j in every if sheet.is_numeric(j) and not says(sheet.names[j], VOTER)]
    wider = [x for x in [*map(list, sheet.questions.values()), numeric] if set(x) > set(columns)]
    return next((x for x in wider if hold_positions(sheet, x)), columns)


def _refuse_marks_by_rank(sheet: Sheet, columns: Sequence[int]) -> None:
    """Some vote records have a column of 0 or 1 for each candidate and each rank."""
    groups: dict[str, list[int]] = {}
    for j in columns:
        if set(sheet.sample(j)) <= {"0", "1"}:
            groups.setdefault(re.sub(r"\d+", "", sheet.names[j]), []).append(j)
    ranks = [sheet.top(*group) for group in groups.values() if group[1:]]
    twice = [row.count("1") > 1 for rows in ranks for row in rows]
    if ranks[1:] and 10 * sum(twice) < len(twice) and not sheet.chosen:
        raise sheet.source.error(
            "it seems to have a column for each alternative and each rank, which is not read; "
            "write a column for each alternative, or one for each rank"
        )


def _require_positions(
    sheet: Sheet, layout: Layout, marks: Marks, rows: Numbers, ranked: Sequence[int]
) -> None:
    """Refuse numbers that may be ratings, or alternatives, or the ranks of other columns' rows."""
    columns, names = layout.columns, [sheet.names[j] for j in layout.columns]
    declared = bool(layout.keywords) and says(names[0], r"(.* )?rank\w*( .*)?")
    fits = len(ranked) > len(columns) or are_positions(rows, sheet.times(columns))
    fits = not marks.are_worded and (fits or (declared and _mostly_strict(rows)))
    offers: list[Offer] = []
    cause = "the numbers may be positions or scores"
    if worst_first(sheet.caption) or all(worst_first(x) or says(x, RATED) for x in names):
        fits = False
    if numbered(names) and not re.fullmatch(r"[Ll]\d+", names[0]) and _may_be_ids(rows):
        fits, cause = False, f"the numbers under {listed(names)} may be alternatives or positions"
        offers.append(AS_ORDER)
    by_column = (len(set(x) - {None}) > 1 and is_permutation(x) for x in zip(*rows, strict=True))
    if _may_transpose(sheet) and all(by_column) and not all(map(is_permutation, rows)):
        fits = False
        offers.append(_TRANSPOSE)
    if fits:
        return
    if not (layout.keywords or sheet.chosen or _TRANSPOSE in offers):
        for strays in islice(_strays(columns, rows, sure=False), 2):
            offers += islice(sheet.without(strays), 1 if strays[1:] else 2)
    outside = marks.outside(len(ranked))
    if len(set(outside.values())) == 1:
        kept = [[None if x in outside.values() else x for x in row] for row in rows]
        if _mostly_strict(kept):
            offers.append(offer(f"{listed([*outside])} means unranked", blank=[*outside]))
    offers += [AS_SCORES, AS_POSITIONS if not outside else LOWER]
    offers += [_TRANSPOSE] * _may_transpose(sheet)
    raise sheet.source.error(cause, offers=offers)


def _mostly_strict(rows: Numbers) -> bool:
    return 2 * sum(map(is_permutation, rows)) > len(rows)


def _may_be_ids(rows: Numbers) -> bool:
    """Whether each row has distinct whole numbers, from a small pool."""
    pool = {x for row in rows for x in row if x is not None}
    whole = all(x == x.to_integral_value() for x in pool) and len(pool) <= 5 * len(rows[0])
    return whole and all(len(set(row) - {None}) == len(row) - row.count(None) for row in rows)


def _require_range(sheet: Sheet, columns: Sequence[int], marks: Marks, last: int) -> None:
    if outside := marks.outside(last):
        cell = min(outside)
        holders = [j for j in columns if not sheet.values(j).isdisjoint(outside)]
        j = next(j for j in holders if cell in sheet.values(j))
        offers = [*sheet.without(holders)] if len(holders) < len(columns) - 1 else []
        if len(outside) == 1:
            offers.append(offer(f"{quoted(cell)} means unranked", blank=[cell]))
        cause = f"{quoted(cell)} under {sheet.title(j)} is not a position from 1 (best) to {last}"
        raise sheet.source.error(cause, sheet.line_of([j], (cell,)), [*offers, AS_SCORES, LOWER])


def _strays(columns: Sequence[int], rows: Numbers, *, sure: bool) -> Iterator[list[int]]:
    """Columns without which the rows are permutations: one, or all but a run of neighbours.

    If an option is `sure` that the numbers are positions, most rows must be none with them.
    """
    m, rows = len(columns), rows[:_ROWS_TRIED]
    settled = (_mostly_strict(rows) or not rows[2:]) if sure else all(map(is_permutation, rows))
    if settled or m > _COLUMNS_TRIED:
        return
    tries = [[k for k in range(m) if k != stray] for stray in range(m)]
    runs = combinations(range(m + 1), 2) if rows[2:] else ()
    taken: set[int] = set()
    for kept in sorted([*tries, *([*range(*run)] for run in runs)], key=len, reverse=True):
        parts = ([row[k] for k in kept] for row in rows)
        if 1 < len(kept) < m and taken.isdisjoint(kept) and all(map(is_permutation, parts)):
            taken.update(kept)
            yield [j for k, j in enumerate(columns) if k not in kept]
    for k in range(m) if m > 3 and not (taken or sure) else ():  # or one that is always tied
        marked = [row for row in rows if row[k] is not None]
        not_last = any(row[k] != max(filter(None, row), default=0) for row in marked)
        if not_last and all(row.count(row[k]) > 1 for row in marked):
            yield [columns[k]]


def _by_score(sheet: Sheet, layout: Layout, marks: Marks) -> dict[Chain, int]:
    """Scores are compared within each row, whose name may say that lower is better."""
    j = row_names(sheet)
    if j is not None and not (sheet.options.lower_is_better or _all_differ(sheet, j)):
        j = None
    lower = which_is_best(sheet, j, layout.columns)

    def order_of(row: Line) -> Chain:
        cells = zip(layout.labels, row, strict=False)
        return ordered(cells, marks, greatest_first=not lower(row[-1]))

    named = [j] if j is not None and sheet.options.lower_is_better else []
    return sheet.tally([*layout.columns, *named], order_of)
