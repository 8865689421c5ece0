"""Grids: a column for each alternative, with its mark in each row; or the same transposed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import combinations, pairwise
from statistics import median_low

from exactrank.ballots import Profile
from exactrank.formats import headings, marks
from exactrank.formats.header import HEADER_OR_NOT, Head
from exactrank.formats.headings import ALTERNATIVE, BOOKKEEPING, TASK, VOTER, number_in, place_of
from exactrank.formats.names import composed, listed, loosely, repeated, usual_names
from exactrank.formats.offers import offer
from exactrank.formats.orders import Chain
from exactrank.formats.places import AS_ORDER, AS_POSITIONS, AS_SCORES, names_in, read_places
from exactrank.formats.rows import Cells
from exactrank.formats.sheet import Claim, Layout, Line, Sheet, most

AS_WINS = offer("a cell is how often its row beat its column", ranking_columns="wins")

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
    asked = {j for items in sheet.questions.values() for j in items}
    alone = sheet.head.stacked or all(j in asked or sheet.says(j, BOOKKEEPING) for j in numeric)
    board = names is not None and sheet.says(names, ALTERNATIVE) and sheet.all_differ(names)
    for stem, every in sheet.questions.items():
        marked = {j: _has_marks(sheet, j) for j in every if j in free}
        items = [j for j in marked if marked[j] or not headings.says(every[j], _ADDED)]
        if len(items) < 2 or not most(marked[j] for j in items if sheet.sample(j)):
            continue
        # A stem that asks nothing may be part of some names, as in `Llama [7B]` beside `Mistral`.
        if (not board and (alone or headings.says(stem, _ASKS))) or holds_positions(sheet, items):
            boxes = all(set(sheet.sample(j)) <= {"0", "1"} for j in items)
            claim, way = Claim.DEFAULT if boxes else Claim.DECLARED, sheet.only(items, stem)
            found.append(Layout("grid", items, claim, way, labels=tuple(every[j] for j in items)))
    if not found and numeric[1:] and (sheet.headed or sheet.options.reading):
        found.append(Layout("grid", numeric, Claim.DEFAULT, sheet.only(numeric)))
    return found


def _has_marks(sheet: Sheet, column: int) -> bool:
    """Whether the column holds marks, which may be worded as `2. Wahl`."""
    cells = {cell for cell in sheet.sample(column) if not headings.is_no_choice(cell)}
    return sheet.is_numeric(column) or most(map(number_in, cells))


def _numeric_columns(sheet: Sheet) -> list[int]:
    """The columns of a grid that no heading declares. One that is empty may be among them."""
    columns = [j for j in sheet.open if sheet.is_numeric(j)]
    if len(columns) < 2 and sheet.options.reading:
        columns = [j for j in sheet.open if sheet.chosen or _has_marks(sheet, j)]
    if sheet.chosen or len(columns) < 2:
        return sheet.open if columns[1:] else columns
    empty = [j for j in sheet.open if all(map(headings.is_no_choice, sheet.sample(j)))]
    columns = sorted([*columns, *(j for j in empty if not sheet.says(j, BOOKKEEPING))])
    rest = [j for j in columns if not sheet.says(j, BOOKKEEPING)]  # but `Time` may be ranked too
    needless = sheet.options.reading != "scores" and not holds_positions(sheet, columns)
    if needless and rest[1:] and holds_positions(sheet, rest):
        return rest
    return [j for j in columns if not re.search("(_id|_ID|[a-z]I[dD])$", sheet.names[j])]


def holds_positions(sheet: Sheet, columns: Sequence[int]) -> bool:
    """Whether the marks in the top rows are worded as places, or follow the rule for positions."""
    rows = Counter(sheet.top(*columns))
    cells = {cell for row in rows for cell in row if not sheet.is_blank(cell)}
    numbers = marks.numbers_in(cells, "point", len(columns))
    return bool(numbers) and (all(map(place_of, numbers)) or marks.are_positions(rows, numbers))


def read_grid(sheet: Sheet, layout: Layout) -> Profile:
    """Positions if the cells are worded as places or follow the rule; else as an option says."""
    source, columns, scores = sheet.source, layout.columns, sheet.options.reading == "scores"
    own = (sheet.names[j] if sheet.headed else str(k + 1) for k, j in enumerate(columns))
    labels = tuple(composed(label, source.where()) for label in layout.labels or own)
    if repeated(labels) or usual_names(source, Counter(labels), sheet.options.names, [labels]):
        raise sheet.error(f"the header names an alternative twice: {listed(labels)}")
    ranked = columns if scores else _ranked_columns(sheet, columns)
    numbers = marks.marks_in(sheet, ranked, len(ranked))
    if not layout.labels:
        _check_undeclared(sheet, columns, numbers)
    if not scores:
        marks.require_positions(sheet, ranked, numbers, sheet.rows(ranked), len(ranked))
    names, given = sheet.row_names, sheet.options.lower_is_better
    names = names if names is not None and (given or sheet.all_differ(names)) else None
    lower = marks.lower_for(sheet, names, columns) if scores else lambda _: True

    def order_of(row: Line) -> Chain:
        return marks.ordered(zip(labels, row, strict=False), numbers, least_first=lower(row[-1]))

    tally = sheet.tally([*columns, names] if names is not None and given else columns, order_of)
    layout = replace(layout, labels=labels, unranked_last=marks.are_choices(numbers))
    return sheet.profile("scores" if scores else "positions", layout, tally)


def _ranked_columns(sheet: Sheet, columns: Sequence[int]) -> Sequence[int]:
    """All that the voters ranked, of which the options may have chosen some."""
    if not (sheet.chosen or sheet.options.ignore) or holds_positions(sheet, columns):
        return columns
    every = (j for j in range(len(sheet.names)) if j != sheet.count)
    numeric = [j for j in every if sheet.is_numeric(j) and not sheet.says(j, VOTER)]
    wider = [x for x in [*map(list, sheet.questions.values()), numeric] if set(x) > set(columns)]
    return next((x for x in wider if holds_positions(sheet, x)), columns)


def refuse_marks_by_rank(sheet: Sheet, columns: Sequence[int]) -> None:
    """Some vote records have a column of 0 or 1 for each candidate and each rank."""
    groups: dict[str, list[int]] = {}
    for j in (j for j in columns if set(sheet.sample(j)) <= {"0", "1"}):
        groups.setdefault(re.sub(r"\d+", "", sheet.names[j]), []).append(j)
    ranks = [sheet.top(*group) for group in groups.values() if group[1:]]
    twice = [row.count("1") > 1 for rows in ranks for row in rows]
    if ranks[1:] and 10 * sum(twice) < len(twice) and not sheet.chosen:
        cause = "a column for each alternative and each rank is not read; write one for each rank"
        raise sheet.error(cause)


def _check_undeclared(sheet: Sheet, columns: Sequence[int], numbers: marks.Marks) -> None:
    """Where no heading declares the grid, each of its columns must be like an alternative's."""
    names, reading = [sheet.names[j] for j in columns], sheet.options.reading
    if not sheet.headed and reading == "scores" and sheet.options.header is None:
        raise sheet.error("the first row may be a header", *HEADER_OR_NOT, line=sheet.lines[0])
    rows = ([*filter(None, row)] for row in sheet.top(*columns))
    ids = all(map(str.isdecimal, numbers)) and not any(map(repeated, rows))
    numbered = headings.numbered(names) and not re.fullmatch("[Ll][0-9]+", names[0])
    if ids and numbered and not reading:
        cause = f"the numbers under {listed(names)} may be alternatives or positions"
        raise sheet.error(cause, AS_ORDER, AS_POSITIONS, AS_SCORES)
    if sheet.chosen:
        return
    plain = reading != "scores" and not any(map(place_of, numbers))
    if plain and (strays := list(_strays(sheet, columns, numbers))):
        means, keywords = sheet.only(columns)
        offers = [x for found in strays[:2] for x in sheet.without(found)[: 1 if found[1:] else 2]]
        offers += [offer(means, **keywords, **AS_POSITIONS.keywords), AS_SCORES]
        raise sheet.error(f"the rows are rankings without {sheet.titles(*strays[0])}", *offers)
    _refuse_odd_columns(sheet, columns)
    if notes := sorted(set(sheet.open).difference(columns, [0])):
        sheet.source.warn(f"left out, as no part of the ballots: {sheet.titles(*notes)}")


def _strays(sheet: Sheet, columns: Sequence[int], numbers: marks.Marks) -> Iterator[list[int]]:
    """Columns without which the rows become permutations: one, or all but a run of neighbours."""
    m, rows, taken = len(columns), sheet.top(*columns)[:_ROWS_TRIED], set[int]()

    def strict(kept: Sequence[int]) -> Iterator[bool]:
        return (marks.is_permutation(marks.given((x[k] for k in kept), numbers)) for x in rows)

    enough = most if sheet.options.reading else all
    if m > _COLUMNS_TRIED or enough(strict(range(m))) or (sheet.options.reading and not rows[2:]):
        return
    tries = [[k for k in range(m) if k != stray] for stray in range(m)]
    tries += [list(range(*run)) for run in combinations(range(m + 1), 2) if rows[2:]]
    for kept in sorted(tries, key=len, reverse=True):
        if 1 < len(kept) < m and taken.isdisjoint(kept) and all(strict(kept)):
            taken.update(kept)
            yield [j for k, j in enumerate(columns) if k not in kept]


def _refuse_odd_columns(sheet: Sheet, columns: Sequence[int]) -> None:
    """Refuse columns that are empty, or by their heading or their numbers are unlike the rest."""
    options, kinds = sheet.options, [headings.SUMMARY, "(over|under)votes?( .*)?"]
    if sheet.chosen or not (options.reading or holds_positions(sheet, columns)):
        return  # what the numbers are is asked first
    if scores := options.reading == "scores":
        kinds += [BOOKKEEPING, headings.MAY_COUNT, "score", *[_NO_TASK] * options.transpose]
    odd = [j for j in columns if not (sheet.sample(j) and sheet.names[j]) or sheet.says(j, *kinds)]
    rest = sorted(set(columns).difference(odd))
    if odd := sorted({*odd, *(_odd_scores(sheet, rest) if scores and rest[1:] else ())}):
        what = "voter" if options.transpose else "alternative"
        cause = f"there may be no {what} in {sheet.titles(*odd)}"
        raise sheet.error(cause, *sheet.without(odd), sheet.only(columns))


def _odd_scores(sheet: Sheet, columns: Sequence[int]) -> Iterator[int]:
    """A column that numbers the rows, sums up the others, or is on another scale than most."""
    numbers = marks.numbers_in(sheet.values(*columns), sheet.mark(columns), None)
    exact = [[numbers.get(x, Decimal()) for x in row] for row in sheet.top(*columns)[:_ROWS_TRIED]]
    rows = [tuple(map(float, row)) for row in exact]
    steps, several = {b[0] - a[0] for a, b in pairwise(rows)}, len(set(rows)) > 2
    if several and len(steps) == 1 and min(steps) > 0 and sheet.is_whole(columns[0]):
        yield columns[0]
    for k in (0, -1) if several and columns[2:] else ():
        for n in (1, len(columns) - 1):  # the sum, or the mean
            if all(abs((sum(row) - row[k]) / n - row[k]) <= abs(row[k]) / 500 for row in rows):
                yield columns[k]
    digits = [[-int(x.as_tuple().exponent) for x in column] for column in zip(*exact, strict=True)]
    decimals = [min(3, max(column)) for column in digits]  # longer numbers were not rounded
    greatest = [max(map(abs, column)) for column in zip(*rows, strict=True)]
    usual, scale = median_low(decimals), median_low(greatest)
    rounded = several and most(own == usual for own in decimals)
    for j, own, top in zip(columns, decimals, greatest, strict=True):
        # Tasks and alternatives are often far apart, so another scale alone is no sign.
        odd = rounded and own != usual and top > scale * _SCALES_APART
        if sheet.options.transpose:  # sizes and years stand beside tasks
            odd |= (rounded and own == 0 < usual) or all(map(_YEAR.fullmatch, sheet.sample(j)))
        if odd and not sheet.says(j, headings.COSTS, _MEASURE):
            yield j


def transposed_layouts(sheet: Sheet) -> Iterator[Layout]:
    """The rows may be alternatives: in a square table of wins, or in a leaderboard."""
    numeric, names = [j for j in sheet.open if sheet.is_numeric(j)], sheet.row_names
    if names is None or not (numeric and sheet.headed) or sheet.says(names, VOTER, TASK):
        return
    rows = {loosely(name): i for i, (name,) in enumerate(sheet.top(names))}
    diagonal = {j: rows[name] for j in sheet.open if (name := loosely(sheet.names[j])) in rows}
    positions = {str(k + 1) for k in range(len(rows))}
    ranks = not sheet.options.reading and all(set(sheet.sample(j)) == positions for j in numeric)
    voters = offer(f"each row of {sheet.titles(names)} is a voter", ignore=sheet.refs(names))
    board = offer(f"the rows are alternatives; {sheet.titles(*numeric)} vote", transpose=True)
    claim, offers = Claim.LIKELY, [board, voters]
    if len(diagonal) >= max(2, len(rows) - 1, len(sheet.open) - 3):
        zero = any(sheet.cells(j)[i] == "0" for j, i in diagonal.items())
        lost = offer("its column beat its row", **AS_WINS.keywords, transpose=True)
        offers = [AS_WINS, lost] if zero else [AS_WINS, lost, voters]
    elif any(sheet.says(j, TASK) for j in sheet.kept) and sheet.says(names, ALTERNATIVE):
        offers = [board]  # it is a long table, whose rows are no voters
    elif not (sheet.says(names, ALTERNATIVE) or (ranks and not holds_positions(sheet, numeric))):
        named = sheet.says(names, "name") or not sheet.says(names, BOOKKEEPING)
        claim, offers = Claim.POSSIBLE, [board] if named and len(rows) > 1 else []
    yield from (Layout("transposed", numeric, claim, way) for way in offers)


def read_transposed(sheet: Sheet) -> Profile:
    """Each column as a voter, with a mark for each row or with the alternatives from the top."""
    numeric = [j for j in sheet.kept if sheet.is_numeric(j) and j in (sheet.chosen or [j])]
    text = [j for j in sheet.open if sheet.sample(j) and not sheet.is_numeric(j)]
    reading = sheet.options.reading
    pooled = repeated([name for j in text for name in names_in(sheet, j)])
    in_order = reading == "order" or (not reading and pooled and not numeric[1:])
    names = sheet.row_names if not in_order else numeric[0] if numeric and text else None
    if not (voters := [j for j in ((text or numeric) if in_order else numeric) if j != names]):
        raise sheet.error("no column is left for the voters")
    swapped = _swapped(sheet, names, voters)
    layout = Layout("places", columns := [*range(1, len(swapped.names))], Claim.DECLARED, AS_ORDER)
    if in_order:
        places = [place_of(x) or int(number_in(x) or 0) for x in swapped.names]
        if all(places[1:]):
            columns.sort(key=places.__getitem__, reverse=swapped.says(0, headings.RATED))
        profile = read_places(swapped, layout)
    else:
        _refuse_odd_columns(sheet, voters)
        profile = read_grid(swapped, replace(layout, labels=tuple(swapped.names[1:])))
    used, skipped = sheet.used_and_skipped(voters if names is None else [names, *voters])
    read_as = profile.read_as and replace(profile.read_as, columns=used, skipped=skipped)
    return replace(profile, read_as=read_as)


def _swapped(sheet: Sheet, names: int | None, voters: Sequence[int]) -> Sheet:
    """A row for each of the `voters`, under the column of `names`. Options follow their columns."""
    labels = [str(k + 1) for k in range(len(sheet.lines))] if names is None else sheet.cells(names)
    if "" in labels:
        raise sheet.error("this row has no name", line=sheet.lines[labels.index("")])
    lower = [name for name in sheet.options.lower_is_better if name in ("all", "none")]
    named = [name for name in sheet.options.lower_is_better if name not in lower]
    lower += sheet.refs(*sheet.find(named, "--lower-is-better").intersection(voters))
    options = replace(sheet.options, column=(), ignore=(), transpose=False)
    options = replace(options, ranking_columns=options.reading, lower_is_better=tuple(lower))
    corner, heads = "" if names is None else sheet.names[names], [sheet.names[j] for j in voters]
    counted = headings.says(corner, headings.COUNT) and all(map(str.isdecimal, heads))
    if not counted or heads == [str(k + 1) for k in range(len(heads))]:  # those are no counts
        corner, heads = corner if headings.says(corner, headings.RATED) else "", sheet.refs(*voters)
    source = replace(sheet.source, unit="column")
    rows = ((j + 1, [head, *sheet.cells(j)]) for j, head in zip(voters, heads, strict=True))
    return Sheet(source, Head(1, [corner, *labels]), Cells(source, rows), options, sheet.delimiter)
