"""Marks, which are positions or scores; and long tables, which have a row for each mark."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import groupby, permutations
from typing import TypeAlias

from exactrank.ballots import Profile
from exactrank.errors import InvalidInputError
from exactrank.formats import headings
from exactrank.formats.counting import KEEP_FIRST, alternatives, with_usual_names
from exactrank.formats.decimals import NOT_AVAILABLE, DecimalMark, to_decimal
from exactrank.formats.headings import COSTS, LAST, bare, is_no_choice, number_in, place_of, says
from exactrank.formats.names import composed, listed
from exactrank.formats.offers import offer
from exactrank.formats.orders import Chain
from exactrank.formats.places import AS_POSITIONS, AS_SCORES, refuse_no_choices
from exactrank.formats.reading import quoted
from exactrank.formats.sheet import Claim, Layout, Line, Sheet, most

Marks: TypeAlias = Mapping[str, Decimal]
"""The number in each cell that has one. It is not rounded, so that makes no tie."""

LOWER = offer("the least number is best", lower_is_better=["all"])

_VOTES = "(voter|ballot|respondent|judge|user|rater|annotator|participant|cvr)( ?(id|name|number))?"
_SCORE = "score|rating|points|stars|accuracy|acc|f 1|auc"
_METRIC = "(metric|measure)( name)?"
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


def marks_in(sheet: Sheet, columns: Sequence[int], last: int) -> Marks:
    """The marks in these columns. Any other text is refused, and among scores so are places."""
    scores = sheet.options.reading == "scores"
    marks = numbers_in(sheet.values(*columns), sheet.mark(columns), None if scores else last)
    bad = sorted(x for x in sheet.values(*columns) - {*marks} if x.lower() not in NOT_AVAILABLE)
    if bad:
        holders = [j for j in columns if not sheet.values(j).isdisjoint(bad)]
        offers = sheet.without(holders) if len(holders) < len(columns) - 1 else []
        if not (bad[5:] or any(re.match(r"[^#]*\d", x) or place_of(x) for x in bad)):
            offers.insert(0, offer(f"no mark is given by {listed(bad)}", blank=bad))
        raise sheet.bad_cell(columns, bad[0], "is not a number as the others are", *offers)
    return marks


def given(row: Iterable[str], marks: Marks) -> list[Decimal]:
    """The numbers in a row, sorted."""
    return sorted(marks[cell] for cell in row if cell in marks)


def is_permutation(numbers: Collection[Decimal]) -> bool:
    """Whether the numbers are 1..k."""
    return sorted(numbers) == list(range(1, len(numbers) + 1))


def are_positions(rows: Mapping[Line, int], marks: Marks) -> bool:
    """The rule that tells positions from ratings: each row is a ranking, and at most half tie.

    Rankings number a tie as 1, 2, 2, 3, or give it one of the positions that it spans.
    """
    tied = 0
    for row, times in rows.items():
        if not is_permutation(numbers := given(row, marks)):
            ties = groupby(enumerate(numbers, start=1), lambda pair: pair[1])
            spans = ((number, [k for k, _ in tie]) for number, tie in ties)
            if not (is_permutation(set(numbers)) or all(k[0] <= x <= k[-1] for x, k in spans)):
                return False
            tied += times
    return 2 * tied <= sum(rows.values())


def require_positions(
    sheet: Sheet, columns: Sequence[int], marks: Marks, rows: Mapping[Line, int], last: int
) -> None:
    """Refuse marks unless an option, their words or the rule says that they are positions."""
    names = [sheet.names[j] for j in columns]
    worded = [cell for cell in marks if not headings.is_mark(cell)]
    places = any(map(place_of, marks)) and not worded
    rated = not places and all(says(x, headings.RATED) for x in worded or names)
    rated |= headings.worst_first(sheet.head.caption) or all(map(headings.worst_first, names))
    ranked = all(says(name, r"(.* )?rank\w*( .*)?", headings.POSITION) for name in names)
    numbers = (given(row, marks) for row in rows)  # a long table may hold part of each ranking
    untied = (is_permutation(x) or (last == LAST and len(set(x)) == len(x)) for x in numbers)
    fits = not rated and (places or (ranked and most(untied)) or are_positions(rows, marks))
    sure = sheet.options.reading == "positions" or (fits and not worded)
    outside = sorted(cell for cell, n in marks.items() if not 1 <= n <= last or 2 * n % 1)
    if sure and not outside:
        return
    offers = [AS_SCORES, LOWER if outside else AS_POSITIONS]
    if (fits and not outside) or all(says(name, COSTS) for name in names):
        offers.reverse()
    strict = (is_permutation(given((x for x in row if x not in outside), marks)) for row in rows)
    if len({marks[cell] for cell in outside}) == 1 and (sure or most(strict)):
        offers.insert(0, offer(f"{listed(outside)} means unranked", blank=outside))
    if sure:
        raise sheet.bad_cell(columns, outside[0], "is not a position, with 1 for the best", *offers)
    raise sheet.error("the numbers may be positions or scores", *offers)


def are_choices(marks: Marks) -> bool:
    """Whether the marks are worded as choices, which beat all that a ballot leaves off."""
    return any(place_of(cell) and re.search("(?i)choice|pref", cell) for cell in marks)


def lower_for(sheet: Sheet, voter: int | None, scores: Sequence[int]) -> Callable[[str], bool]:
    """Whether lower scores are better for the voter of a given name, in the column `voter`."""
    named = list(map(str, sheet.options.lower_is_better))
    voters = set() if voter is None else sheet.values(voter)
    if voter is not None and not named and len(voters) < 100:
        rows = sheet.rows([voter, *(j for j in sheet.kept if sheet.says(j, _METRIC))])
        if costs := sorted({row[0] for row in rows for x in row if says(x, COSTS) or "↓" in x}):
            lower = offer(f"lower is better in {listed(costs)}", lower_is_better=costs)
            greater = offer("greater is better in all", lower_is_better=["none"])
            raise sheet.error(f"lower may be better in {listed(costs)}", lower, greater)
    columns = sheet.find(sorted(set(named) - {"all", "none", *voters}), "--lower-is-better")
    if columns and not columns.issuperset(scores):
        raise sheet.error("--lower-is-better takes all, or rows; or with --transpose, columns")
    return lambda name: bool(columns) or "all" in named or name in named


def ordered(marked: Iterable[tuple[str, str]], marks: Marks, *, least_first: bool) -> Chain:
    """The order of alternatives, each of which comes with its cell. Equal marks tie."""
    at: dict[Decimal, list[str]] = {}
    percentages = set()
    for label, cell in marked:
        if (number := marks.get(cell)) is not None:
            at.setdefault(number, []).append(label)
            percentages.add("%" in cell)
    if len(percentages) > 1:
        raise InvalidInputError("only some scores are percentages; write them all alike")
    return tuple(tuple(sorted(at[number])) for number in sorted(at, reverse=not least_first))


def long_layout(sheet: Sheet, claim: Claim, *columns: int) -> Layout:
    """The layout of a voter's column, an alternative's and a mark's."""
    means = "each {} ranks each {} by {}".format(*map(sheet.titles, columns))
    return Layout("long", columns, claim, offer(means, long=sheet.refs(*columns)))


def long_layouts(sheet: Sheet) -> list[Layout]:
    """Headings for a voter, an alternative and a mark; or else two columns that cross."""
    kinds = [_VOTES], [headings.ALTERNATIVE, "choice"], [headings.POSITION, _SCORE]
    voters, items, values = ([j for j in sheet.kept if sheet.says(j, *x)] for x in kinds)
    values = [j for j in values if sheet.is_numeric(j) and j in sheet.open]
    if voters and items and values and len(sheet.values(voters[0])) < len(sheet.lines):
        item = min(items, key=sheet.is_numeric)  # names before ids
        return [long_layout(sheet, Claim.DECLARED, voters[0], item, j) for j in values]
    columns = sheet.open[:_COLUMNS_TRIED]
    columns = [
        j for j in columns if sheet.says(j, COSTS) or not sheet.says(j, headings.BOOKKEEPING)
    ]
    values += [j for j in columns if sheet.is_numeric(j) and j not in values]
    fits = dict(_crossings(sheet, set(columns))) if values else {}
    return [
        long_layout(sheet, Claim.LIKELY if fit else Claim.POSSIBLE, voter, item, j)
        for (voter, item), fit in fits.items()
        for j in values
        if fit == max(fits.values()) and j not in (voter, item)
    ]


def _crossings(sheet: Sheet, columns: set[int]) -> Iterator[tuple[tuple[int, int], int]]:
    """Columns in which no voter has an alternative twice, and how much speaks for each pair."""
    for voter, item in permutations(sheet.kept[:_COLUMNS_TRIED], 2):
        headed, named = (
            sheet.says(item, headings.ALTERNATIVE, "to( .*)?"),
            not sheet.is_numeric(item),
        )
        if headed or (named and item in columns and len(columns - {voter, item}) == 1):
            rows = sheet.top(voter, item)
            voters, items = map(set, zip(*rows, strict=True))
            if len(set(rows)) == len(rows) > max(len(voters), len(items)) and len(items) > 1:
                votes = sheet.says(voter, _VOTES, headings.TASK)
                apart = named and voters.isdisjoint(items) and not sheet.is_numeric(voter)
                yield (voter, item), 2 * headed + votes + apart


def read_long(sheet: Sheet, layout: Layout) -> Profile:
    """A ballot for each voter."""
    source, (voter, item, value), reading = sheet.source, layout.columns, sheet.options.reading
    marks = marks_in(sheet, [value], last=len(sheet.values(item)))
    scores = reading == "scores" or (reading is None and sheet.says(value, _SCORE))
    labels = {name: composed(name, source.path) for name in sheet.values(item)}
    ballots: dict[str, dict[str, str]] = {}
    for line, who, name, cell in zip(sheet.lines, *map(sheet.cells, layout.columns), strict=True):
        if not who:
            raise sheet.error(f"there is no voter under {sheet.titles(voter)}", line=line)
        cells = ballots.setdefault(who, {})
        if (label := labels.get(name)) and cell in marks:
            if label in cells and (scores or sheet.options.repeats != "first"):
                blank = offer(f"{quoted(name)} marks no choice", blank=[name])
                way = blank if is_no_choice(name) else KEEP_FIRST
                raise sheet.error(f"{quoted(who)} has {quoted(name)} twice", way, line=line)
            cells[label] = min(cell, cells.get(label, cell), key=marks.__getitem__)
    if not scores:
        rows = Counter(tuple(cells.values()) for cells in ballots.values())
        require_positions(sheet, [value], marks, rows, LAST)
        if are_choices(marks) or sheet.says(voter, "(voter|ballot|cvr).*"):
            layout = replace(layout, unranked_last=True)
    lower = lower_for(sheet, voter, [value]) if scores else lambda _: True
    if sheet.count is not None and len(sheet.rows([voter, sheet.count])) > len(ballots):
        raise sheet.error("a voter's rows differ in their count", *sheet.without([sheet.count]))

    def order_of(row: Line) -> Chain | None:
        return ordered(ballots[row[0]].items(), marks, least_first=lower(row[0]))

    tally = sheet.tally([voter], order_of, once=True)
    merged = with_usual_names(source, tally, sheet.options.names)
    refuse_no_choices(sheet, alternatives(source, merged), [item])
    return sheet.profile("long scores" if scores else "long positions", layout, merged)
