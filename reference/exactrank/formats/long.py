"""Long tables: a row for each voter and alternative, with its position or its score."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from itertools import permutations

from exactrank.ballots import Profile
from exactrank.formats.counting import KEEP_FIRST, alternatives, with_usual_names
from exactrank.formats.headings import (
    ALTERNATIVE,
    BOOKKEEPING,
    TASK,
    VOTER,
    is_mark,
    is_no_choice,
    says,
)
from exactrank.formats.marks import (
    AS_SCORES,
    COSTS,
    LOWER,
    are_positions,
    marks_in,
    ordered,
    which_is_best,
)
from exactrank.formats.name_checks import refuse_marks
from exactrank.formats.names import composed
from exactrank.formats.offers import Offer
from exactrank.formats.orders import Chain
from exactrank.formats.reading import quoted
from exactrank.formats.sheet import Layout, Sheet

_VOTES = "(voter|ballot|respondent|judge|user|rater|annotator|participant|cvr)( ?(id|name|number))?"
_POSITION = "rank|ranking|position|place|preference"
_SCORE = "score|rating|points|stars|accuracy|acc|f 1|auc"
_COLUMNS_TRIED = 12


def claim_long(sheet: Sheet) -> Iterator[Layout]:
    """Three columns whose headings name a voter, an alternative, and a position or a score."""
    kinds = [_VOTES], [ALTERNATIVE, "choice"], [_POSITION, _SCORE]
    voters, items, values = ([j for j in sheet.free if says(sheet.names[j], *x)] for x in kinds)
    items.sort(key=sheet.is_numeric)  # names before ids
    if voters and items and len(sheet.values(voters[0])) < len(sheet.lines):
        for j in filter(sheet.is_numeric, values):
            yield long_layout(sheet, voters[0], items[0], j)


def long_layout(sheet: Sheet, *columns: int) -> Layout:
    """The layout of a voter's column, an alternative's and a value's."""
    return Layout("long", columns, {"long": sheet.refs(*columns)})


def offer_long(sheet: Sheet) -> Iterator[Offer]:
    """The likeliest ways in which two columns cross, with no pair twice, beside one of numbers."""
    columns, found = sheet.kept[:_COLUMNS_TRIED], []
    for v, a in permutations(columns, 2):
        rows = sheet.top(v, a)
        voters, items = (set(cells) for cells in zip(*rows, strict=True))
        names = not all(map(is_mark, items))
        crossed = len(set(rows)) == len(rows) > max(len(voters), len(items)) and len(items) > 1
        crossed = crossed and not says(sheet.names[a], "(.* )?(date|time|timestamp|comments?)")
        if crossed:
            headed = says(sheet.names[a], ALTERNATIVE, "to( .*)?") + says(
                sheet.names[v], _VOTES, TASK
            )
            found.append(((headed, names), v, a))
    best = max(found, default=((0, False),))[0]
    books = {j for j in columns if says(sheet.names[j], VOTER, BOOKKEEPING)}
    values = [j for j in columns if sheet.is_numeric(j) and (j not in books or _is_cost(sheet, j))]
    for fit, v, a in found:
        rest = [j for j in values if j not in (v, a)]
        if fit == best and (fit[0] or (fit[1] and len(rest) == 1 and (v not in values or v < a))):
            for j in rest:
                means = f"each {sheet.title(v)} ranks each {sheet.title(a)} by {sheet.title(j)}"
                yield Offer(means, long_layout(sheet, v, a, j).keywords)


def _is_cost(sheet: Sheet, column: int) -> bool:
    return says(sheet.names[column], COSTS)


def read_long(sheet: Sheet, layout: Layout) -> Profile:
    """A ballot for each voter. An option, the heading or the values say which way is best."""
    source, options, (v, a, value) = sheet.source, sheet.options, layout.columns
    marks = marks_in(sheet, [value], last=len(sheet.values(a)))
    ballots = _ballots(sheet, layout, marks.numbers)
    name, reading = sheet.names[value], options.reading
    if reading is None and says(name, _SCORE):
        reading = "scores"
    elif reading is None and not marks.are_places:
        rows = marks.of(tuple(cells.values()) for cells in ballots.values())
        declared = says(name, _POSITION) and 2 * sum(len(set(x)) == len(x) for x in rows) > len(
            rows
        )
        if marks.are_worded or not (declared or are_positions(rows)):
            offers = [AS_SCORES, LOWER][:: -1 if _is_cost(sheet, value) else 1]
            raise source.error(
                f"nothing says which end of {sheet.title(value)} is best", offers=offers
            )
    if reading != "scores" and (low := [x for x, n in marks.numbers.items() if n < 1]):
        offers = [Offer(f"{quoted(low[0])} means unranked", {"blank": low}), LOWER, AS_SCORES]
        line = sheet.line_of([value], (low[0],))
        raise source.error(f"{quoted(low[0])} is not a position from 1 (best)", line, offers)
    lower = which_is_best(sheet, v, [value]) if reading == "scores" else lambda _: True
    counts = sheet.rows([v]) if sheet.count is not None else {}
    sizes, tally = Counter(sheet.cells(v)), Counter[Chain]()
    if counts and len(set(zip(sheet.cells(v), sheet.cells(sheet.count or 0), strict=True))) > len(
        sizes
    ):
        raise sheet.doubt([sheet.count or 0], "a voter's rows differ in their count")
    for voter, cells in ballots.items():
        with source.at():
            order = ordered(cells.items(), marks, greatest_first=not lower(voter))
        tally[order] += counts[voter,] // sizes[voter] if counts else 1
    merged = with_usual_names(source, tally, options.names)
    refuse_marks(sheet, alternatives(source, merged), [a])
    cast = says(sheet.names[v], "(voter|ballot|cvr).*") or marks.are_choices
    layout = replace(layout, unranked="last" if cast and reading != "scores" else None)
    return sheet.profile(
        "long " + ("scores" if reading == "scores" else "positions"), layout, merged
    )


def _ballots(
    sheet: Sheet, layout: Layout, numbers: Mapping[str, Decimal]
) -> dict[str, dict[str, str]]:
    """Each voter's cell for each alternative."""
    ballots: dict[str, dict[str, str]] = {}
    blank = {x for x in set(sheet.cells(layout.columns[1])) if not x or sheet.is_blank(x)}
    for line, voter, name, cell in zip(sheet.lines, *map(sheet.cells, layout.columns), strict=True):
        if not voter:
            raise sheet.source.error(
                f"there is no voter under {sheet.title(layout.columns[0])}", line
            )
        cells = ballots.setdefault(voter, {})
        if name in blank or cell not in numbers:
            continue
        label = composed(name, sheet.source.path)
        if label in cells and (
            sheet.options.repeats != "first" or sheet.options.reading == "scores"
        ):
            ranks = says(sheet.names[layout.columns[2]], _POSITION)
            mark = Offer(f"{quoted(name)} marks no choice", {"blank": [name]})
            offers = [mark] if is_no_choice(name) else [KEEP_FIRST] * ranks
            raise sheet.source.error(f"{quoted(voter)} has {quoted(name)} twice", line, offers)
        cells[label] = min(cell, cells.get(label, cell), key=numbers.__getitem__)
    return ballots
