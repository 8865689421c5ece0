"""Long tables: a row for each voter and alternative, with its position or its score."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import permutations

from exactrank.ballots import Profile
from exactrank.formats.counting import KEEP_FIRST, alternatives, with_usual_names
from exactrank.formats.headings import (
    ALTERNATIVE,
    BOOKKEEPING,
    POSITION,
    RATED,
    TASK,
    VOTER,
    is_mark,
    is_no_choice,
    says,
    worst_first,
)
from exactrank.formats.marks import (
    AS_SCORES,
    COSTS,
    LOWER,
    Marks,
    are_positions,
    marks_in,
    ordered,
    which_is_best,
)
from exactrank.formats.name_checks import refuse_marks
from exactrank.formats.names import composed
from exactrank.formats.offers import Offer, offer
from exactrank.formats.orders import Chain
from exactrank.formats.reading import quoted
from exactrank.formats.sheet import Layout, Sheet

_VOTES = "(voter|ballot|respondent|judge|user|rater|annotator|participant|cvr)( ?(id|name|number))?"
_SCORE = "score|rating|points|stars|accuracy|acc|f 1|auc"
_COLUMNS_TRIED = 12


def claim_long(sheet: Sheet) -> Iterator[Layout]:
    """Three columns whose headings name a voter, an alternative, and a position or a score."""
    kinds = [_VOTES], [ALTERNATIVE, "choice"], [POSITION, _SCORE]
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
        voter, item = sheet.names[v], sheet.names[a]
        if crossed and not says(item, "(.* )?(date|time|timestamp|comments?)"):
            headed = says(item, ALTERNATIVE, "to( .*)?") + says(voter, _VOTES, TASK)
            found.append(((headed, names), v, a))
    best = max(found, default=((0, False),))[0]
    values = [
        j
        for j in columns
        if says(sheet.names[j], COSTS) or not says(sheet.names[j], VOTER, BOOKKEEPING)
    ]
    values = list(filter(sheet.is_numeric, values))
    values.sort(key=lambda j: not says(sheet.names[j], POSITION, _SCORE))
    for fit, v, a in found:
        rest = [j for j in values if j not in (v, a)]
        if fit == best and (fit[0] or (fit[1] and len(rest) == 1 and (v not in values or v < a))):
            for j in rest:
                means = f"each {sheet.title(v)} ranks each {sheet.title(a)} by {sheet.title(j)}"
                yield Offer(means, long_layout(sheet, v, a, j).keywords)


def read_long(sheet: Sheet, layout: Layout) -> Profile:
    """A ballot for each voter."""
    source, (v, a, value) = sheet.source, layout.columns
    marks = marks_in(sheet, [value], last=len(sheet.values(a)))
    ballots = _ballots(sheet, layout, marks)
    scores = _are_scores(sheet, value, marks, ballots.values())
    lower = which_is_best(sheet, v, [value]) if scores else lambda _: True
    voters = dict.fromkeys(ballots, 1)
    if sheet.count is not None:
        counts, pairs = (
            sheet.counts(sheet.count),
            zip(sheet.cells(v), sheet.cells(sheet.count), strict=True),
        )
        if len(counted := {(voter, counts[cell]) for voter, cell in pairs}) > len(ballots):
            raise sheet.doubt([sheet.count], "a voter's rows differ in their count")
        voters = dict(counted)
    tally: Counter[Chain] = Counter()
    with source.at():
        for voter, cells in ballots.items():
            tally[ordered(cells.items(), marks, greatest_first=not lower(voter))] += voters[voter]
    merged = with_usual_names(source, tally, sheet.options.names)
    refuse_marks(sheet, alternatives(source, merged), [a])
    if not scores and (says(sheet.names[v], "(voter|ballot|cvr).*") or marks.are_choices):
        layout = replace(layout, unranked="last")
    return sheet.profile("long scores" if scores else "long positions", layout, merged)


def _are_scores(sheet: Sheet, value: int, marks: Marks, ballots: Iterable[dict[str, str]]) -> bool:
    """Whether the values are scores or positions, as an option, the heading or the rule says."""
    name, reading = sheet.names[value], sheet.options.reading
    if reading == "scores" or (reading is None and says(name, _SCORE)):
        return True
    if reading is None and not marks.are_places:
        rows = marks.of(tuple(cells.values()) for cells in ballots)
        untied = sum(len(set(row)) == len(row) for row in rows)
        declared = says(name, POSITION) and 2 * untied > len(rows)
        rated = marks.are_worded or worst_first(name) or says(name, RATED)
        if rated or not (declared or are_positions(rows)):
            offers = [LOWER, AS_SCORES] if says(name, COSTS) else [AS_SCORES, LOWER]
            cause = f"nothing says which end of {sheet.title(value)} is best"
            raise sheet.source.error(cause, offers=offers)
    if low := [cell for cell, number in marks.numbers.items() if number < 1]:
        offers = [offer(f"{quoted(low[0])} means unranked", blank=low), LOWER, AS_SCORES]
        line = sheet.line_of([value], (low[0],))
        raise sheet.source.error(f"{quoted(low[0])} is not a position from 1 (best)", line, offers)
    return False


def _ballots(sheet: Sheet, layout: Layout, marks: Marks) -> dict[str, dict[str, str]]:
    """Each voter's cell for each alternative."""
    source, (v, a, value) = sheet.source, layout.columns
    ranks = says(sheet.names[value], POSITION) or sheet.options.reading == "positions"
    keep_first = ranks and sheet.options.repeats == "first" and sheet.options.reading != "scores"
    labels = {name: composed(name, source.path) for name in sheet.values(a)}
    ballots: dict[str, dict[str, str]] = {}
    for line, voter, name, cell in zip(sheet.lines, *map(sheet.cells, layout.columns), strict=True):
        if not voter:
            raise source.error(f"there is no voter under {sheet.title(v)}", line)
        cells = ballots.setdefault(voter, {})
        if (label := labels.get(name)) and cell in marks.numbers:
            if label in cells and not keep_first:
                mark = offer(f"{quoted(name)} marks no choice", blank=[name])
                offers = [mark if is_no_choice(name) else KEEP_FIRST]
                raise source.error(f"{quoted(voter)} has {quoted(name)} twice", line, offers)
            cells[label] = min(cell, cells.get(label, cell), key=marks.numbers.__getitem__)
    return ballots
