"""Ballots that give each alternative a mark, which is a position or a score.

A grid has a column for each alternative, or with `transpose` a row. A long table has a row for
each mark.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from itertools import combinations, permutations
from statistics import median_low

import numpy as np

from exactrank.ballots import Profile
from exactrank.errors import InvalidInputError
from exactrank.formats import headings
from exactrank.formats.decimals import NOT_AVAILABLE, to_number
from exactrank.formats.header import HEADER, NO_HEADER, Head
from exactrank.formats.headings import ALTERNATIVE, BOOKKEEPING, COSTS, COUNT, LAST, place_of, says
from exactrank.formats.names import composed, loosely, repeated, usual_names
from exactrank.formats.options import AS_ORDER, AS_POSITIONS, AS_SCORES, DecimalMark, Offer
from exactrank.formats.orders import KEEP_FIRST, Chain, names_in, once_each
from exactrank.formats.places import read_places, refuse_no_choices
from exactrank.formats.reading import listed
from exactrank.formats.rows import FEW_COLUMNS, FEW_ROWS, Cells
from exactrank.formats.sheet import Claim, Columns, Layout, Line, Sheet, holder, most, top, values
from exactrank.formats.table import Column, refs, titles

Marks = Mapping[str, Decimal]  # each cell's number, not rounded: that could make a tie

LOWER = Offer("the least number is best", lower_is_better=["all"])
_WINS = Offer("a cell is how often its row beat its column", ranking_columns="wins")

_VOTES = f"({headings.PERSON}|ballot|user|rater|annotator|participant|cvr)( ?(id|name|number))?"
_SCORE = "score|rating|points|stars|accuracy|acc|f 1|auc"
_ASKS = r"(.* )?(rank\w*|rate|ratings?|scores?|order|prefer\w*|positions?|q \d+)( .*)?"
_ADDED = r"(.* )?(other|write in|text|specify|comments?)( .*)?"
_NO_TASK = (
    r"(.* )?(rank|place|pos|params?|parameters|size|layers|dim\w*|context|tokens|memory"
    r"|[gt]?flo ?ps|gb|mb|kg|year|released?|price|cost|usd|eur|votes|likes|downloads|ci|std"
    r"|samples|epochs|v?ram|version|preis|prix|precio)( .*)?"
)
_MEASURE = r"(.* )?(elo|score|rating|accuracy|acc|bleu)( .*)?"
_CHOICE = re.compile(r"(?i)(choice|pref|preference)[\W\d_]*$")  # it beats all that are left off
_YEAR = re.compile(r"(199\d|20[0-4]\d)([.,]\d+)?")
_LONG_COLUMNS_TRIED = 12
_SCALES_APART = 4


def _numbers_in(cells: Collection[str], mark: DecimalMark, last: int | None) -> Marks:
    """The marks: numbers, words such as `3 stars`, and places if there is a `last` one."""
    numbers = {x: n for x in cells if (n := to_number(headings.bare(x), mark)) is not None}
    places = {x: k for x in cells if x not in numbers and (k := place_of(x))}
    worded = {x: w for x in {*cells} - {*numbers, *places} if (w := headings.number_in(x))}
    steps = len(set(worded.values())) == len(worded) and all(int(n) <= 10 for n in worded.values())
    if numbers:  # a short scale may have ends such as `5 (best)`, but `#DIV/0!` and `2k` are none
        alike = steps and max(numbers.values()) <= 10 and all(x[0].isdecimal() for x in worded)
    else:  # as `3 stars` and `1 star`, but not `90 ms` and `2 s`
        alike = steps or len({re.sub(r"\d+|s\b", "", cell) for cell in worded}) == 1
    numbers |= {cell: Decimal(n) for cell, n in worded.items() if alike}
    return numbers | {x: Decimal(last if k == LAST else k) for x, k in places.items() if last}


def _marks_in(sheet: Sheet, columns: Columns, last: int) -> Marks:
    """The marks in these columns. Any other text is refused, and among scores so are places."""
    cells, scores = values(columns), sheet.options.reading == "scores"
    marks = _numbers_in(cells, sheet.mark(columns), None if scores else last)
    if bad := sorted(x for x in cells - {*marks} if x.lower() not in NOT_AVAILABLE):
        holders = [x for x in columns if not x.values.isdisjoint(bad)]
        offers = sheet.strays(holders) if len(holders) < len(columns) - 1 else []
        if not (bad[5:] or any(re.match(r"[^#]*\d", x) or place_of(x) for x in bad)):
            offers.insert(0, Offer(f"no mark is given by {listed(bad)}", blank=bad))
        raise holder(columns, bad[0]).refusal(bad[0], "is not a number as the others are", *offers)
    return marks


def _is_permutation(row: Iterable[str], marks: Marks) -> bool:
    """Whether the row's numbers are 1..k."""
    return all(x == k for k, x in enumerate(sorted(marks[x] for x in row if x in marks), start=1))


def _are_positions(rows: Mapping[Line, int], marks: Marks) -> bool:
    """The rule that tells positions from ratings: each row is a ranking, and at most half tie.

    Rankings number a tie as 1, 2, 2, 3, or give it one of the positions that it spans.
    """
    tied = [row for row in rows if not _is_permutation(row, marks)]
    for row in tied:
        own = sorted(marks[x] for x in row if x in marks)
        dense = set(own) == set(range(1, len(set(own)) + 1))
        if not (dense or all(bisect_left(own, x) + 1 <= x <= bisect_right(own, x) for x in own)):
            return False
    return 2 * sum(rows[row] for row in tied) <= sum(rows.values())


def _require_positions(sheet: Sheet, columns: Columns, marks: Marks, rows: Counter[Line]) -> None:
    """Refuse marks unless an option, their words or the rule says that they are positions."""
    names, worded = [x.heading for x in columns], [x for x in marks if not headings.is_mark(x)]
    places = any(map(place_of, marks)) and not worded
    rated = not places and all(says(x, headings.RATED) for x in worded or names)
    rated |= headings.worst_first(sheet.head.caption) or all(map(headings.worst_first, names))
    ranked = all(says(name, r"(.* )?rank\w*( .*)?", headings.POSITION) for name in names)
    last = len(columns) if columns[1:] else LAST  # a long table may hold a part of each ranking
    untied = (len(set(x)) == len(x) if last == LAST else _is_permutation(x, marks) for x in rows)
    fits = not rated and (places or (ranked and most(untied)) or _are_positions(rows, marks))
    sure = sheet.options.reading == "positions" or (fits and not worded)
    outside = sorted(cell for cell, n in marks.items() if not 1 <= n <= last or 2 * n % 1)
    offers = [AS_SCORES, LOWER if outside else AS_POSITIONS]
    if (fits and not outside) or all(says(name, COSTS) for name in names):
        offers.reverse()
    strict = (_is_permutation((x for x in row if x not in outside), marks) for row in rows)
    if len({marks[cell] for cell in outside}) == 1 and (sure or most(strict)):
        offers.insert(0, Offer(f"{listed(outside)} means unranked", blank=outside))
    if not sure:
        square = [_WINS] if len(sheet) == len(columns) > 2 and not sheet.row_names else []
        raise sheet.error("the numbers may be positions or scores", *offers, *square)
    if outside:
        raise holder(columns, outside[0]).refusal(outside[0], "is not a position from 1", *offers)


def lower_for(sheet: Sheet, voter: Column | None, scores: Columns) -> Callable[[str], bool]:
    """Whether lower scores are better for the voter of a given name, in the column `voter`."""
    named, voters = set(map(str, sheet.options.lower_is_better)), voter.values if voter else set()
    if voter and not named and len(voters) < 100:
        rows = sheet.rows([voter, *(x for x in sheet.kept if x.says("(metric|measure)( name)?"))])
        if costs := sorted({row[0] for row in rows for x in row if says(x, COSTS) or "↓" in x}):
            lower = Offer(f"lower is better in {listed(costs)}", lower_is_better=costs)
            greater = Offer("greater is better in all", lower_is_better=["none"])
            raise sheet.error(f"lower may be better in {listed(costs)}", lower, greater)
    words = sorted(named - {"all", "none", *voters})
    if words and not set(sheet.named("lower_is_better", *words)).issuperset(scores):
        raise sheet.error("--lower-is-better takes all, or rows; or with --transpose, columns")
    return lambda name: bool(words) or "all" in named or name in named


def _ordered(labels: Iterable[str], cells: Iterable[str], marks: Marks, lower: bool) -> Chain:
    """The labels in the order of their cells' marks, the greater or the `lower` first."""
    at, percentages = dict[Decimal, list[str]](), set()
    for label, cell in zip(labels, cells, strict=False):
        if cell in marks:
            at.setdefault(marks[cell], []).append(label)
            percentages.add("%" in cell)
    if len(percentages) > 1:
        raise InvalidInputError("only some scores are percentages; write them all alike")
    return tuple(tuple(sorted(at[number])) for number in sorted(at, reverse=not lower))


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
    return column.is_numeric or most(map(headings.number_in, cells))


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
    marks = _numbers_in(set().union(*rows), "point", len(columns))
    return bool(marks) and (all(map(place_of, marks)) or _are_positions(rows, marks))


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
        numeric = [x for x in sheet.columns if x.is_numeric and not x.says(headings.VOTER, COUNT)]
        wider = (x for x in [*sheet.questions.values(), numeric] if set(x) > set(columns))
        ranked = next(filter(holds_positions, map(list, wider)), columns)
    marks = _marks_in(sheet, ranked, len(ranked))
    if not layout.labels:
        _check_undeclared(sheet, columns, marks)
    if not scores:
        _require_positions(sheet, ranked, marks, sheet.rows(ranked))
    names, given = sheet.row_names, options.lower_is_better
    names = names if names and (given or names.all_differ) else None
    lower = lower_for(sheet, names, columns) if scores else lambda _: True
    cells = [*columns, names] if names and given else columns
    tally = sheet.tally(cells, lambda row: _ordered(labels, row, marks, lower(row[-1])))
    last = not scores and any(map(_CHOICE.search, marks))
    kind = "scores or costs" if set(given) - {"none"} else "scores" if scores else "positions"
    return sheet.profile(kind, columns, tally, labels, last)


def _check_undeclared(sheet: Sheet, columns: Columns, marks: Marks) -> None:
    """Where no heading declares the grid, each of its columns must be like an alternative's."""
    names, reading = [x.heading for x in columns], sheet.options.reading
    if not sheet.headed and reading == "scores" and sheet.options.header is None:
        raise sheet.error("the first row may be a header", HEADER, NO_HEADER)
    rows = ([*filter(None, row)] for row in top(columns))
    ids = all(map(str.isdecimal, marks)) and not any(map(repeated, rows))
    if ids and headings.numbered(names) and not (reading or columns[0].says(r"l \d+")):
        cause = f"the numbers under {listed(names)} may be alternatives or positions"
        raise sheet.error(cause, AS_ORDER, AS_POSITIONS, AS_SCORES)
    if not (sheet.chosen or reading == "scores" or any(map(place_of, marks))):
        strays = _strays(columns, marks, told=bool(reading))
        races = (sheet.only(x, ranking_columns="positions") for x in (strays, columns) if x[1:])
        sheet.refuse(strays, "must go for the rows to be rankings", *races, AS_SCORES)
    _refuse_odd_columns(sheet, columns)
    if notes := sorted(set(sheet.open).difference(columns, sheet.columns[:1])):
        sheet.source.warn(f"left out, as no part of the ballots: {titles(notes)}")


def _strays(columns: Columns, marks: Marks, *, told: bool) -> list[Column]:
    """Columns without which the rows become permutations: one, or all but a run of neighbours."""

    def strict(kept: Columns) -> Iterator[bool]:
        return (_is_permutation(row, marks) for row in top(kept)[:FEW_ROWS])

    m, several = len(columns), len(columns[0].top) > 2
    if m > FEW_COLUMNS or (told and (most(strict(columns)) or not several)):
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
    numbers = _numbers_in(values(columns), sheet.mark(columns), None)
    exact = [[numbers.get(cell, Decimal()) for cell in x.top[:FEW_ROWS]] for x in columns]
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
        if odd and not x.says(COSTS, _MEASURE):
            yield x


def transposed_layouts(sheet: Sheet) -> Iterator[Layout]:
    """The rows may be alternatives: in a square table of wins, or in a leaderboard."""
    numeric, names = sheet.numeric, sheet.row_names
    if not (names and numeric and sheet.headed) or names.says(headings.VOTER, headings.TASK):
        return
    rows = {loosely(name): i for i, name in enumerate(names.top)}
    diagonal = [x.top[rows[name]] for x in sheet.open if (name := loosely(x.name)) in rows]
    positions = {str(k + 1) for k in range(len(rows))}
    ranks = not sheet.options.reading and all(set(x.sample) == positions for x in numeric)
    voters = Offer(f"each row of {names} is a voter", ignore=[names.ref])
    board = Offer(f"the rows are alternatives; {titles(numeric)} vote", transpose=True)
    claim, offers = Claim.LIKELY, [board, voters]
    if len(diagonal) >= max(2, len(rows) - 1, len(numeric) - 2):
        lost = Offer("its column beat its row", ranking_columns="wins", transpose=True)
        offers = [_WINS, lost] if "0" in diagonal else [_WINS, lost, voters]
    elif any(x.says(headings.TASK) for x in sheet.kept) and names.says(ALTERNATIVE):
        offers = [board]  # it is a long table, whose rows are no voters
    elif not (names.says(ALTERNATIVE) or (ranks and not holds_positions(numeric))):
        named = names.says("name") or not names.says(BOOKKEEPING)
        claim, offers = Claim.POSSIBLE, [board] if named and len(rows) > 1 else []
    yield from (Layout("transposed", numeric, claim, way) for way in offers)


def read_transposed(sheet: Sheet) -> Profile:
    """Each column as a voter, with a mark for each row or with the alternatives from the top."""
    numeric = [x for x in sheet.kept if x.is_numeric and x in (sheet.chosen or [x])]
    text, reading = sheet.text, sheet.options.reading
    pooled = repeated([name for x in text for name in names_in(x.values)])
    in_order = reading == "order" or (not reading and pooled and not numeric[1:])
    names = sheet.row_names if not in_order else numeric[0] if numeric and text else None
    if not (voters := [x for x in ((text or numeric) if in_order else numeric) if x != names]):
        raise sheet.error("no column is left for the voters")
    swapped = _swapped(sheet, names, voters)
    columns = [x for x in swapped.columns[1:] if x is not swapped.count]
    labels = tuple(x.heading for x in columns)
    if not in_order:
        _refuse_odd_columns(sheet, voters)
    elif all(places := [place_of(x) or int(headings.number_in(x) or 0) for x in labels]):
        points = bool(names and names.says(headings.RATED))
        columns = [x for _, x in sorted(zip(places, columns, strict=True), reverse=points)]
    layout = Layout("places", columns, Claim.DECLARED, AS_ORDER, labels)
    profile = (read_places if in_order else read_grid)(swapped, layout)
    roles = sheet.roles(columns=[names, *voters] if names else voters)
    return replace(profile, read_as=profile.read_as and replace(profile.read_as, **roles))


def _swapped(sheet: Sheet, names: Column | None, voters: Columns) -> Sheet:
    """A row for each of the `voters`, under the column of `names`. Options follow their columns."""
    if "" in (labels := names.cells if names else [str(k + 1) for k in range(len(sheet))]):
        raise sheet.error("this row has no name", line=sheet.cells.lines[labels.index("")])
    if {"all", "none"}.isdisjoint(lower := sheet.options.lower_is_better):
        lower = tuple(refs(x for x in sheet.named("lower_is_better") if x in voters))
        if sheet.options.lower_is_better and not lower:
            raise sheet.error(f"--lower-is-better names none of the voters, {titles(voters)}")
    options = replace(sheet.options, column=(), ignore=(), transpose=False)
    options = replace(options, ranking_columns=options.reading, lower_is_better=lower)
    # Headings such as `3 voters` are counts. So are numbers under `voters`, unless they count up.
    heads = [re.sub(r"(?i) (vote|voter|ballot)s?$", "", x.heading) for x in voters]
    under = names and names.says(COUNT) and heads != [str(k + 1) for k in range(len(heads))]
    counted = all(map(str.isdecimal, heads)) and (under or heads[0] != voters[0].heading)
    firsts = zip(voters, heads if counted else refs(voters), strict=True)
    rows = ((x.index + 1, [first, *x.cells]) for x, first in firsts)
    source = replace(sheet.source, options=options, unit="column")
    return Sheet(source, Head(["voters" if counted else "", *labels]), Cells(source, rows))


def long_layouts(sheet: Sheet) -> Iterator[Layout]:
    """Headings for a voter, an alternative and a mark; or else two columns that cross."""
    voters = [x for x in sheet.kept if x.says(_VOTES)]
    items = [x for x in sheet.kept if x.says(ALTERNATIVE, "choice")]
    marked = [x for x in sheet.numeric if x.says(headings.POSITION, _SCORE)]
    if voters and items and marked and len(voters[0].values) < len(sheet):
        item = min(items, key=lambda x: x.is_numeric)  # names before ids
        yield from (Layout.named("long", Claim.DECLARED, voters[0], item, x) for x in marked)
        return
    free = [x for x in sheet.open[:_LONG_COLUMNS_TRIED] if x.says(COSTS) or not x.says(BOOKKEEPING)]
    marked += [x for x in free if x.is_numeric and x not in marked]
    fits = {}  # columns in which no voter has an alternative twice, and how much speaks for them
    for voter, item in permutations(sheet.kept[:_LONG_COLUMNS_TRIED] if marked else (), 2):
        headed, named = item.says(ALTERNATIVE, "to( .*)?"), not item.is_numeric
        if headed or (named and item in free and len({*free} - {voter, item}) == 1):
            rows, who, what = top([voter, item]), set(voter.top), set(item.top)
            if len(set(rows)) == len(rows) > max(len(who), len(what)) and len(what) > 1:
                apart = named and who.isdisjoint(what) and not voter.is_numeric
                fits[voter, item] = 2 * headed + voter.says(_VOTES, headings.TASK) + apart
    for pair in (pair for pair in fits if fits[pair] == max(fits.values())):
        claim = Claim.LIKELY if fits[pair] else Claim.POSSIBLE
        yield from (Layout.named("long", claim, *pair, x) for x in marked if x not in pair)


def read_long(sheet: Sheet, layout: Layout) -> Profile:
    """A ballot for each voter."""
    (voter, item, value), reading = layout.columns, sheet.options.reading
    marks = _marks_in(sheet, [value], last=len(item.values))
    scores = reading == "scores" or (reading is None and value.says(_SCORE))
    with sheet.source.at(column=item):
        labels = {name: composed(name) for name in item.values}
    ranked, cells = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
    for who, name, cell in zip(voter.cells, item.cells, value.cells, strict=True):
        if name in labels and cell in marks:
            ranked[who].append(labels[name])
            cells[who].append(cell)
    if not scores:
        _require_positions(sheet, [value], marks, Counter(map(tuple, cells.values())))
    lower = lower_for(sheet, voter, [value]) if scores else lambda _: True
    if sheet.count and len(sheet.rows([voter, sheet.count])) > len(sheet.rows([voter])):
        sheet.refuse([sheet.count], "differs between the rows of a voter")

    def order_of(row: Line) -> Chain:
        if not (who := row[0]):
            raise InvalidInputError(f"there is no voter in {voter}")
        order = _ordered(ranked[who], cells[who], marks, lower(who))
        return once_each(sheet.source, order, [] if scores else [KEEP_FIRST])

    last = not scores and (any(map(_CHOICE.search, marks)) or voter.says("(voter|ballot|cvr).*"))
    kind = "long scores" if scores else "long positions"
    tally = sheet.tally([voter], order_of, once=True)
    profile = sheet.profile(kind, layout.columns, tally, last=last)
    refuse_no_choices(sheet, profile.labels, [item])
    return profile
