"""Marks, which are positions or scores; and long tables, which have a row for each mark."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from decimal import Decimal
from itertools import groupby, permutations
from typing import TypeAlias

from exactrank.ballots import Profile
from exactrank.errors import InvalidInputError
from exactrank.formats import headings
from exactrank.formats.counting import KEEP_FIRST, once_each
from exactrank.formats.decimals import NOT_AVAILABLE, to_decimal
from exactrank.formats.headings import BOOKKEEPING, COSTS, LAST, bare, number_in, place_of, says
from exactrank.formats.names import composed
from exactrank.formats.offers import AS_POSITIONS, AS_SCORES, Offer
from exactrank.formats.options import DecimalMark
from exactrank.formats.orders import Chain
from exactrank.formats.places import refuse_no_choices
from exactrank.formats.reading import listed
from exactrank.formats.sheet import Claim, Columns, Layout, Line, Sheet, holder, most, top, values
from exactrank.formats.table import Column

Marks: TypeAlias = Mapping[str, Decimal]
"""The number in each cell that has one. It is not rounded, so that makes no tie."""

LOWER = Offer("the least number is best", lower_is_better=["all"])

_VOTES = "(voter|ballot|respondent|judge|user|rater|annotator|participant|cvr)( ?(id|name|number))?"
_SCORE = "score|rating|points|stars|accuracy|acc|f 1|auc"
_COLUMNS_TRIED = 12


def numbers_in(cells: Collection[str], mark: DecimalMark, last: int | None) -> Marks:
    """The marks: numbers, words such as `3 stars`, and places if there is a `last` one."""
    numbers = {x: n for x in cells if (n := to_decimal(bare(x), mark)) is not None}
    places = {x: k for x in cells if x not in numbers and (k := place_of(x))}
    worded = {x: w for x in cells if x not in numbers and x not in places and (w := number_in(x))}
    steps = len(set(worded.values())) == len(worded) and all(int(n) <= 10 for n in worded.values())
    if numbers:  # a short scale may have ends such as `5 (best)`, but `#DIV/0!` and `2k` are none
        alike = steps and max(numbers.values()) <= 10 and all(x[0].isdecimal() for x in worded)
    else:  # as `3 stars` and `1 star`, but not `90 ms` and `2 s`
        alike = steps or len({re.sub(r"\d+|s\b", "", cell) for cell in worded}) == 1
    numbers |= {cell: Decimal(n) for cell, n in worded.items() if alike}
    if last is not None:
        numbers |= {x: Decimal(last if k == LAST else k) for x, k in places.items()}
    return numbers


def marks_in(sheet: Sheet, columns: Columns, last: int) -> Marks:
    """The marks in these columns. Any other text is refused, and among scores so are places."""
    cells, scores = values(columns), sheet.options.reading == "scores"
    marks = numbers_in(cells, sheet.mark(columns), None if scores else last)
    if bad := sorted(x for x in cells - {*marks} if x.lower() not in NOT_AVAILABLE):
        holders = [x for x in columns if not x.values.isdisjoint(bad)]
        offers = sheet.strays(holders) if len(holders) < len(columns) - 1 else []
        if not (bad[5:] or any(re.match(r"[^#]*\d", x) or place_of(x) for x in bad)):
            offers.insert(0, Offer(f"no mark is given by {listed(bad)}", blank=bad))
        raise holder(columns, bad[0]).refusal(bad[0], "is not a number as the others are", *offers)
    return marks


def is_permutation(row: Iterable[str], marks: Marks) -> bool:
    """Whether the row's numbers are 1..k."""
    return all(x == k for k, x in enumerate(sorted(marks[x] for x in row if x in marks), start=1))


def are_positions(rows: Mapping[Line, int], marks: Marks) -> bool:
    """The rule that tells positions from ratings: each row is a ranking, and at most half tie.

    Rankings number a tie as 1, 2, 2, 3, or give it one of the positions that it spans.
    """
    tied = [row for row in rows if not is_permutation(row, marks)]
    for row in tied:
        ties = groupby(enumerate(sorted(marks[x] for x in row if x in marks), 1), lambda x: x[1])
        spans = {number: [k for k, _ in tie] for number, tie in ties}
        dense = list(spans) == list(range(1, len(spans) + 1))
        if not (dense or all(span[0] <= x <= span[-1] for x, span in spans.items())):
            return False
    return 2 * sum(rows[row] for row in tied) <= sum(rows.values())


def require_positions(
    sheet: Sheet, columns: Columns, marks: Marks, rows: Mapping[Line, int], last: int
) -> None:
    """Refuse marks unless an option, their words or the rule says that they are positions."""
    names, worded = [x.heading for x in columns], [x for x in marks if not headings.is_mark(x)]
    places = any(map(place_of, marks)) and not worded
    rated = not places and all(says(x, headings.RATED) for x in worded or names)
    rated |= headings.worst_first(sheet.head.caption) or all(map(headings.worst_first, names))
    ranked = all(says(name, r"(.* )?rank\w*( .*)?", headings.POSITION) for name in names)
    # A long table may hold only a part of each ranking.
    untied = (len(set(x)) == len(x) if last == LAST else is_permutation(x, marks) for x in rows)
    fits = not rated and (places or (ranked and most(untied)) or are_positions(rows, marks))
    sure = sheet.options.reading == "positions" or (fits and not worded)
    outside = sorted(cell for cell, n in marks.items() if not 1 <= n <= last or 2 * n % 1)
    offers = [AS_SCORES, LOWER if outside else AS_POSITIONS]
    if (fits and not outside) or all(says(name, COSTS) for name in names):
        offers.reverse()
    strict = (is_permutation((x for x in row if x not in outside), marks) for row in rows)
    if len({marks[cell] for cell in outside}) == 1 and (sure or most(strict)):
        offers.insert(0, Offer(f"{listed(outside)} means unranked", blank=outside))
    if not sure:
        raise sheet.error("the numbers may be positions or scores", *offers)
    if outside:
        raise holder(columns, outside[0]).refusal(outside[0], "is not a position from 1", *offers)


def are_choices(marks: Marks) -> bool:
    """Whether the marks are worded as choices, which beat all that a ballot leaves off."""
    return any(place_of(cell) and re.search("(?i)choice|pref", cell) for cell in marks)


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


def ordered(marked: Iterable[tuple[str, str]], marks: Marks, least_first: bool) -> Chain:
    """The order of some labels by the marks in their cells. Equal marks tie."""
    at, percentages = dict[Decimal, list[str]](), set()
    for label, cell in marked:
        if cell in marks:
            at.setdefault(marks[cell], []).append(label)
            percentages.add("%" in cell)
    if len(percentages) > 1:
        raise InvalidInputError("only some scores are percentages; write them all alike")
    return tuple(tuple(sorted(at[number])) for number in sorted(at, reverse=not least_first))


def long_layouts(sheet: Sheet) -> Iterator[Layout]:
    """Headings for a voter, an alternative and a mark; or else two columns that cross."""
    voters = [x for x in sheet.kept if x.says(_VOTES)]
    items = [x for x in sheet.kept if x.says(headings.ALTERNATIVE, "choice")]
    marked = [x for x in sheet.numeric if x.says(headings.POSITION, _SCORE)]
    if voters and items and marked and len(voters[0].values) < len(sheet):
        item = min(items, key=lambda x: x.is_numeric)  # names before ids
        yield from (Layout.named("long", Claim.DECLARED, voters[0], item, x) for x in marked)
        return
    free = [x for x in sheet.open[:_COLUMNS_TRIED] if x.says(COSTS) or not x.says(BOOKKEEPING)]
    marked += [x for x in free if x.is_numeric and x not in marked]
    fits = {}  # columns in which no voter has an alternative twice, and how much speaks for them
    for voter, item in permutations(sheet.kept[:_COLUMNS_TRIED] if marked else (), 2):
        headed, named = item.says(headings.ALTERNATIVE, "to( .*)?"), not item.is_numeric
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
    marks = marks_in(sheet, [value], last=len(item.values))
    scores = reading == "scores" or (reading is None and value.says(_SCORE))
    with sheet.source.at(column=item):
        labels = {name: composed(name) for name in item.values}
    ballots = defaultdict[str, list[tuple[str, str]]](list)
    for who, name, cell in zip(voter.cells, item.cells, value.cells, strict=True):
        if name in labels and cell in marks:
            ballots[who].append((labels[name], cell))
    if not scores:
        rows = Counter(tuple(cell for _, cell in marked) for marked in ballots.values())
        require_positions(sheet, [value], marks, rows, LAST)
    lower = lower_for(sheet, voter, [value]) if scores else lambda _: True
    if sheet.count and len(sheet.rows([voter, sheet.count])) > len(sheet.rows([voter])):
        sheet.refuse([sheet.count], "differs between the rows of a voter")

    def order_of(row: Line) -> Chain:
        if not row[0]:
            raise InvalidInputError(f"there is no voter in {voter}")
        order = ordered(ballots[row[0]], marks, lower(row[0]))
        return once_each(sheet.source, order, [] if scores else [KEEP_FIRST])

    last = not scores and (are_choices(marks) or voter.says("(voter|ballot|cvr).*"))
    kind = "long scores" if scores else "long positions"
    tally = sheet.tally([voter], order_of, once=True)
    profile = sheet.profile(kind, layout.columns, tally, last=last)
    refuse_no_choices(sheet, profile.labels, [item])
    return profile
