"""Grids: a column for each alternative, with its mark in each row; or the same transposed."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import combinations
from statistics import median_low
from typing import Any

import numpy as np

from exactrank.ballots import Profile
from exactrank.errors import InvalidInputError
from exactrank.formats import headings, marks
from exactrank.formats.header import HEADER, NO_HEADER, Head
from exactrank.formats.headings import ALTERNATIVE, BOOKKEEPING, COUNT, TASK, VOTER, number_in, says
from exactrank.formats.names import composed, loosely, repeated, usual_names
from exactrank.formats.offers import AS_ORDER, AS_POSITIONS, AS_SCORES, Offer
from exactrank.formats.places import names_in, read_places
from exactrank.formats.reading import listed
from exactrank.formats.rows import Cells
from exactrank.formats.sheet import Claim, Columns, Layout, Sheet, most, top, values
from exactrank.formats.table import Column, refs, titles

AS_WINS = Offer("a cell is how often its row beat its column", ranking_columns="wins")

_ASKS = r"(.* )?(rank\w*|rate|ratings?|scores?|order|prefer\w*|positions?|q \d+)( .*)?"
_ADDED = r"(.* )?(other|write in|text|specify|comments?)( .*)?"
_NO_TASK = (
    r"(.* )?(rank|place|pos|params?|parameters|size|layers|dim\w*|context|tokens|memory"
    r"|[gt]?flo ?ps|gb|mb|kg|year|released?|price|cost|usd|eur|votes|likes|downloads|ci|std"
    r"|samples|epochs|v?ram|version|preis|prix|precio)( .*)?"
)
_MEASURE = r"(.* )?(elo|score|rating|accuracy|acc|bleu)( .*)?"
_YEAR = re.compile(r"(199\d|20[0-4]\d)([.,]\d+)?")
_COLUMNS_TRIED = 60
_ROWS_TRIED = 200
_SCALES_APART = 4


def grid_layouts(sheet: Sheet) -> list[Layout]:
    """Each question whose items are headings over marks, or else all numeric columns."""
    numeric, names, free, found = _numeric_columns(sheet), sheet.row_names, set(sheet.open), []
    asked = {x for items in sheet.questions.values() for x in items}
    alone = sheet.head.height > 1 or all(x in asked or x.says(BOOKKEEPING) for x in numeric)
    board = names and names.says(ALTERNATIVE) and names.all_differ
    for stem, every in sheet.questions.items():
        marked = {x: _has_marks(x) for x in every if x in free}
        items = [x for x in marked if marked[x] or not says(every[x], _ADDED)]
        # A stem that asks nothing may be part of some names, as in `Llama [7B]` beside `Mistral`.
        asks = (not board and (alone or says(stem, _ASKS))) or holds_positions(items)
        if items[1:] and asks and most(marked[x] for x in items if x.sample):
            boxes = all(set(x.sample) <= {"0", "1"} for x in items)
            claim, way = Claim.DEFAULT if boxes else Claim.DECLARED, sheet.only(items, stem)
            found.append(Layout("grid", items, claim, way, labels=tuple(every[x] for x in items)))
    if not found and numeric[1:] and (sheet.headed or sheet.options.reading):
        found.append(Layout("grid", numeric, Claim.DEFAULT, sheet.only(numeric)))
    return found


def _has_marks(column: Column) -> bool:
    """Whether the column holds marks, which may be worded as `2. Wahl`."""
    cells = {cell for cell in column.sample if not headings.is_no_choice(cell)}
    return column.is_numeric or most(map(number_in, cells))


def _numeric_columns(sheet: Sheet) -> list[Column]:
    """The columns of a grid that no heading declares. One that is empty may be among them."""
    columns = sheet.numeric
    if len(columns) < 2 and sheet.options.reading:
        columns = [x for x in sheet.open if sheet.chosen or _has_marks(x)]
    if sheet.chosen or len(columns) < 2:
        return sheet.open if columns[1:] else columns
    empty = (x for x in sheet.open if all(map(headings.is_no_choice, x.sample)))
    columns = sorted([*columns, *(x for x in empty if not x.says(BOOKKEEPING))])
    rest = [x for x in columns if not x.says(BOOKKEEPING)]  # but `Time` may be ranked too
    if sheet.options.reading != "scores" and rest[1:] and holds_positions(rest):
        return columns if holds_positions(columns) else rest
    return [x for x in columns if not re.search("(_id|_ID|[a-z]I[dD])$", x.heading)]


def holds_positions(columns: Columns) -> bool:
    """Whether the marks in the top rows are worded as places, or follow the rule for positions."""
    rows = Counter(top(columns))
    numbers = marks.numbers_in(set().union(*rows), "point", len(columns))
    return bool(numbers) and (
        all(map(headings.place_of, numbers)) or marks.are_positions(rows, numbers)
    )


def read_grid(sheet: Sheet, layout: Layout) -> Profile:
    """Positions if the cells are worded as places or follow the rule; else as an option says."""
    columns, options, scores = layout.columns, sheet.options, sheet.options.reading == "scores"
    own = (x.heading if sheet.headed else str(k + 1) for k, x in enumerate(columns))
    with sheet.source.at():
        labels = tuple(map(composed, layout.labels or own))
        if repeated(labels) or usual_names(Counter(labels), options.names, [labels]):
            raise InvalidInputError(f"the header names an alternative twice: {listed(labels)}")
    ranked, partial = columns, sheet.chosen or options.ignore  # the voters may have ranked more
    if partial and not (scores or holds_positions(columns)):
        numeric = [x for x in sheet.columns if x.is_numeric and not x.says(VOTER, COUNT)]
        wider = (x for x in [*sheet.questions.values(), numeric] if set(x) > set(columns))
        ranked = next(filter(holds_positions, map(list, wider)), columns)
    numbers = marks.marks_in(sheet, ranked, len(ranked))
    if not layout.labels:
        _check_undeclared(sheet, columns, numbers)
    if not scores:
        marks.require_positions(sheet, ranked, numbers, sheet.rows(ranked), len(ranked))
    names, given = sheet.row_names, options.lower_is_better
    names = names if names and (given or names.all_differ) else None
    lower = marks.lower_for(sheet, names, columns) if scores else lambda _: True
    cells = [*columns, names] if names and given else columns
    tally = sheet.tally(
        cells, lambda x: marks.ordered(zip(labels, x, strict=False), numbers, lower(x[-1]))
    )
    kind = "scores" if scores else "positions"
    return sheet.profile(kind, columns, tally, labels, marks.are_choices(numbers))


def _check_undeclared(sheet: Sheet, columns: Columns, numbers: marks.Marks) -> None:
    """Where no heading declares the grid, each of its columns must be like an alternative's."""
    names, reading = [x.heading for x in columns], sheet.options.reading
    if not sheet.headed and reading == "scores" and sheet.options.header is None:
        raise sheet.error("the first row may be a header", HEADER, NO_HEADER)
    rows = ([*filter(None, row)] for row in top(columns))
    ids = all(map(str.isdecimal, numbers)) and not any(map(repeated, rows))
    if ids and headings.numbered(names) and not (reading or columns[0].says(r"l \d+")):
        cause = f"the numbers under {listed(names)} may be alternatives or positions"
        raise sheet.error(cause, AS_ORDER, AS_POSITIONS, AS_SCORES)
    if not (sheet.chosen or reading == "scores" or any(map(headings.place_of, numbers))):
        strays = _strays(columns, numbers, told=bool(reading))
        races = (sheet.only(x, ranking_columns="positions") for x in (strays, columns) if x[1:])
        sheet.refuse(strays, "must go for the rows to be rankings", *races, AS_SCORES)
    _refuse_odd_columns(sheet, columns)
    if notes := sorted(set(sheet.open).difference(columns, sheet.columns[:1])):
        sheet.source.warn(f"left out, as no part of the ballots: {titles(notes)}")


def _strays(columns: Columns, numbers: marks.Marks, *, told: bool) -> list[Column]:
    """Columns without which the rows become permutations: one, or all but a run of neighbours."""

    def strict(kept: Columns) -> Iterator[bool]:
        return (marks.is_permutation(row, numbers) for row in top(kept)[:_ROWS_TRIED])

    m, several = len(columns), len(columns[0].top) > 2
    if m > _COLUMNS_TRIED or (told and (most(strict(columns)) or not several)):
        return []
    tries = [columns, *([x for x in columns if x != stray] for stray in columns)]
    tries += [columns[i:j] for i, j in combinations(range(m + 1), 2) if several]
    longest = sorted((x for x in tries if x[1:]), key=len, reverse=True)
    kept = next((x for x in longest if all(strict(x))), columns)
    return [x for x in columns if x not in kept]


def _refuse_odd_columns(sheet: Sheet, columns: Columns) -> None:
    """Refuse columns that are empty, or by their heading or their numbers are unlike the rest."""
    options, kinds = sheet.options, [headings.SUMMARY, "(over|under)votes?( .*)?"]
    if sheet.chosen or not (options.reading or holds_positions(columns)):
        return  # what the numbers are is asked first
    if scores := options.reading == "scores":
        kinds += [BOOKKEEPING, headings.MAY_COUNT, "score", *[_NO_TASK] * options.transpose]
    named = (x for x in columns if x.sample and (x.heading or not sheet.headed))
    rest = [x for x in named if not x.says(*kinds)]
    like = set(rest).difference(_odd_scores(sheet, rest) if scores and rest[1:] else ())
    fault = f"may be no {'voter' if options.transpose else 'alternative'}"
    sheet.refuse([x for x in columns if x not in like], fault, sheet.only(columns))


def _odd_scores(sheet: Sheet, columns: Columns) -> Iterator[Column]:
    """A column that numbers the rows, sums up the others, or is on another scale than most."""
    numbers = marks.numbers_in(values(columns), sheet.mark(columns), None)
    exact = [[numbers.get(cell, Decimal()) for cell in x.top[:_ROWS_TRIED]] for x in columns]
    cells, several = np.array(exact, float), len(set(top(columns))) > 2
    if several and columns[0].is_whole and len(steps := columns[0].steps) == 1 and min(steps) > 0:
        yield columns[0]
    for k in (0, -1) if several and columns[2:] else ():
        rest = cells.sum(axis=0) - cells[k]
        if any(np.allclose(rest / n, cells[k], rtol=0.002, atol=0) for n in (1, len(columns) - 1)):
            yield columns[k]
    # Numbers with more than three decimals were not rounded.
    decimals = [min(3, -min(int(x.as_tuple().exponent) for x in column)) for column in exact]
    usual, sizes = median_low(decimals), abs(cells).max(axis=1)
    rounded, scale = several and most(own == usual for own in decimals), median_low(sizes)
    for x, own, size in zip(columns, decimals, sizes, strict=True):
        # Tasks and alternatives are often far apart, so another scale alone is no sign.
        odd = rounded and own != usual and size > scale * _SCALES_APART
        if sheet.options.transpose:  # sizes and years stand beside tasks
            odd |= (rounded and own == 0 < usual) or all(map(_YEAR.fullmatch, x.sample))
        if odd and not x.says(headings.COSTS, _MEASURE):
            yield x


def transposed_layouts(sheet: Sheet) -> Iterator[Layout]:
    """The rows may be alternatives: in a square table of wins, or in a leaderboard."""
    numeric, names = sheet.numeric, sheet.row_names
    if not (names and numeric and sheet.headed) or names.says(VOTER, TASK):
        return
    rows = {loosely(name): i for i, name in enumerate(names.top)}
    diagonal = [x.top[rows[name]] for x in sheet.open if (name := loosely(x.name)) in rows]
    positions = {str(k + 1) for k in range(len(rows))}
    ranks = not sheet.options.reading and all(set(x.sample) == positions for x in numeric)
    voters = Offer(f"each row of {names} is a voter", ignore=[names.ref])
    board = Offer(f"the rows are alternatives; {titles(numeric)} vote", transpose=True)
    claim, offers = Claim.LIKELY, [board, voters]
    if len(diagonal) >= max(2, len(rows) - 1, len(sheet.open) - 3):
        lost = Offer("its column beat its row", **AS_WINS.keywords, transpose=True)
        offers = [AS_WINS, lost] if "0" in diagonal else [AS_WINS, lost, voters]
    elif any(x.says(TASK) for x in sheet.kept) and names.says(ALTERNATIVE):
        offers = [board]  # it is a long table, whose rows are no voters
    elif not (names.says(ALTERNATIVE) or (ranks and not holds_positions(numeric))):
        named = names.says("name") or not names.says(BOOKKEEPING)
        claim, offers = Claim.POSSIBLE, [board] if named and len(rows) > 1 else []
    yield from (Layout("transposed", numeric, claim, way) for way in offers)


def read_transposed(sheet: Sheet) -> Profile:
    """Each column as a voter, with a mark for each row or with the alternatives from the top."""
    numeric = [x for x in sheet.kept if x.is_numeric and x in (sheet.chosen or [x])]
    text, reading = sheet.text, sheet.options.reading
    pooled = repeated([name for x in text for name in names_in(x)])
    in_order = reading == "order" or (not reading and pooled and not numeric[1:])
    names = sheet.row_names if not in_order else numeric[0] if numeric and text else None
    if not (voters := [x for x in ((text or numeric) if in_order else numeric) if x != names]):
        raise sheet.error("no column is left for the voters")
    swapped = _swapped(sheet, names, voters)
    columns, labels = swapped.columns[1:], tuple(swapped.head.names[1:])
    if not in_order:
        _refuse_odd_columns(sheet, voters)
    elif all(places := [headings.place_of(x) or int(number_in(x) or 0) for x in labels]):
        points = bool(names and names.says(headings.RATED))
        columns.sort(key=lambda x: places[x.index - 1], reverse=points)
    layout = Layout("places", columns, Claim.DECLARED, AS_ORDER, labels)
    profile = (read_places if in_order else read_grid)(swapped, layout)
    roles: dict[str, Any] = sheet.roles([names, *voters] if names else voters)
    return replace(profile, read_as=profile.read_as and replace(profile.read_as, **roles))


def _swapped(sheet: Sheet, names: Column | None, voters: Columns) -> Sheet:
    """A row for each of the `voters`, under the column of `names`. Options follow their columns."""
    if "" in (labels := names.cells if names else [str(k + 1) for k in range(len(sheet))]):
        raise sheet.error("this row has no name", line=sheet.cells.lines[labels.index("")])
    if {"all", "none"}.isdisjoint(lower := sheet.options.lower_is_better):
        lower = tuple(refs(x for x in sheet.named("lower_is_better") if x in voters))
    options = replace(sheet.options, column=(), ignore=(), transpose=False)
    options = replace(options, ranking_columns=options.reading, lower_is_better=lower)
    heads = [x.heading for x in voters]  # under `voters` they are counts, unless they count up
    counted = names and names.says(COUNT) and all(map(str.isdecimal, heads))
    counted = counted and heads != [str(k + 1) for k in range(len(heads))]
    rows = ((x.index + 1, [x.heading if counted else x.ref, *x.cells]) for x in voters)
    source = replace(sheet.source, options=options, unit="column")
    return Sheet(source, Head(["voters" if counted else "", *labels]), Cells(source, rows))
