"""From a table to its one layout, and so to its ballots.

Each module lists the layouts that the table's shape allows, with the strength of their claims.
Claims are counted, not fits, so that one bad cell never picks another race. A lone strongest claim
is read, and must account for every column and row. Any other choice is the user's.
"""

import re
from contextlib import suppress
from itertools import chain

from exactrank.ballots import Profile
from exactrank.errors import InvalidInputError
from exactrank.formats import duels, marks, places
from exactrank.formats.headings import GROUP, MAY_COUNT, ORDER, PERSON, SUMMARY, VOTES, is_no_choice
from exactrank.formats.names import repeated
from exactrank.formats.options import Offer, UnsettledError, flag
from exactrank.formats.orders import SIGNS, names_in
from exactrank.formats.reading import quoted
from exactrank.formats.sheet import Claim, Columns, Layout, Sheet, most, top, values
from exactrank.formats.table import Column, titles, without

_ONE_CELL = Offer("a line is one order, and its delimiter is part of names", delimiter="tab")
_DOWN = Offer("each column is a ballot, with the best at the top", transpose=True)
_RACE = "(contest|race|office|election|poll|question|category|position|award)( (id|name))?"
_NO_COUNT = (
    f"(.* )?({GROUP}|id|years?|class|grade|zip|postcode|phone|duration|minutes|progress|page|batch"
    "|style|attendance|turns?|moves|elo|rating|rank|score|goals|points|pts|wk|day|matchday|month"
    "|seat|table|room|floor|board|section|semester|level|version|code|participant|subject|student"
    "|member|employee)( (of|in) .*)?|(?!total).* (number|no|nr)"
)
_PART = "share|weight(s|ing)?|percent(age)?|pct|proportion|anteil|fraction|prob(ability)?"
_SHARE = f"((vote|voter|survey|sample|sampling|final) )?({_PART})( of .*)?|{VOTES}"
_NAME = f"((first|last|full|your) )?name|({PERSON}|student|participant)( name)?"
# One person may vote for many, as under `Delegates` or `Shares held`.
_AMOUNT = r"(.* )?\w\w+s( .*)?|size|multiplier|(number|num|no|n) .*"
_ONE_RESPONSE = re.compile(r"\d:\d\d|\w@\w")  # a time of day, or an e-mail address


def read_sheet(sheet: Sheet) -> Profile:
    """The ballots in the layout that the options name, or that alone claims the table."""
    if sheet.headed > 1 and sheet.options.names != "exact":
        sheet.refuse_totals()
    if sheet.options.reading == "wins" and not sheet.options.pair_scores:
        return duels.read_wins(sheet)
    last = sheet.kept[-1].index + 1 if sheet.kept else 0
    if last > sheet.headed > 0 and not sheet.columns[sheet.headed - 1].says(ORDER):  # of `2,a,b`
        cause = f"{last} cells under a header of {sheet.headed}; quote a cell that holds the "
        cause += "delimiter, or give --skip-lines if the header is further down"
        raise sheet.error(cause, line=sheet.kept[-1].line_of(sheet.kept[-1].sample[0]))
    if sheet.options.transpose:
        return marks.read_transposed(sheet)
    layouts = _named(sheet) or _candidates(sheet)
    claim = max((layout.claim for layout in layouts), default=Claim.POSSIBLE)
    strongest = [layout for layout in layouts if layout.claim == claim]
    if claim < Claim.DECLARED and not sheet.chosen:
        _refuse_marks_by_rank(sheet)
    if claim in (Claim.POSSIBLE, Claim.LIKELY):
        grids = (x for x in layouts if x.kind == "grid" and x.claim == Claim.DEFAULT)
        strongest += [x for x in grids if marks.holds_positions(x.columns)]
        cause = f"nothing says how a row of {titles(sheet.kept)} is a ballot"
        cause = cause if sheet.filled else "no column is left for the ballots"
        raise sheet.error(cause, *(layout.offer for layout in strongest))
    if strongest[1:]:
        return _read_agreed(sheet, strongest)
    try:
        return _read(sheet, strongest[0])
    except InvalidInputError as error:
        weaker = [x.offer for x in layouts if x.claim < claim == Claim.DEFAULT or x.offer is _DOWN]
        if sheet.count and not sheet.count.is_whole:  # as a body's weight
            weaker.append(without(sheet.count))
        raise UnsettledError(error.cause, chain(getattr(error, "offers", ()), weaker)) from None


def _read(sheet: Sheet, layout: Layout) -> Profile:
    others = sorted(set(sheet.filled).difference(layout.columns))
    if not (sheet.options.pairs or sheet.options.pair_scores or layout.kind == "long"):
        _refuse_more_ballots(sheet, layout, others)
    if not (sheet.count or sheet.options.count_column or sheet.options.reading == "wins"):
        _refuse_counts(sheet, layout, others)
    _refuse_races(sheet, layout)
    readers = {"grid": marks.read_grid, "long": marks.read_long, "duels": duels.read_duels}
    return readers.get(layout.kind, places.read_places)(sheet, layout)


def _named(sheet: Sheet) -> list[Layout]:
    """The layout that an option names, if one does."""
    for option in filter(sheet.options.has, ("pairs", "pair_scores", "long")):
        columns = [sheet.require(option, name) for name in getattr(sheet.options, option)]
        if repeated([str(x.index) for x in (columns[:2] if option == "pairs" else columns)]):
            raise sheet.error(f"{flag(option)} needs different columns, not {titles(columns)}")
        return [Layout.named(option, Claim.DECLARED, *columns)]
    return []


def _candidates(sheet: Sheet) -> list[Layout]:
    """The layouts that the table's shape and the options allow, likeliest first."""
    reading, text = sheet.options.reading, sheet.text
    found = [] if reading == "order" else list(duels.duel_layouts(sheet))
    if sheet.options.outcomes:
        return [layout for layout in found if not layout.columns[3:]]
    if reading != "order" and not any(layout.claim >= Claim.LIKELY for layout in found):
        found[:0] = *marks.long_layouts(sheet), *marks.transposed_layouts(sheet)
    grids = [] if reading == "order" else marks.grid_layouts(sheet)
    if reading in (None, "order"):
        across = (repeated([*filter(None, row)]) for row in top(text))
        if text[2:] and not any(repeated(x.sample) for x in text) and any(across):
            found.insert(0, Layout("transposed", text, Claim.LIKELY, _DOWN))
        found += [*places.order_layouts(sheet), *places.place_layouts(sheet)]
        found += () if grids else places.plain_places(sheet)
    # Some columns are declared twice: `rating_a` belongs to a duel, and `Rank 1` is no item.
    declared = [x for x in found + grids if x.claim == Claim.DECLARED]
    if any(layout.kind == "duels" for layout in declared):
        return [x for x in declared if x.kind not in ("grid", "places") or x.columns[3:]]
    placed = {x for layout in declared if layout.kind == "places" for x in layout.columns}
    found += [layout for layout in grids if placed.isdisjoint(layout.columns)]
    chosen = set(sheet.filled) if sheet.chosen else set()
    return [x for x in found if x.claim and (x.claim != Claim.DECLARED or chosen <= {*x.columns})]


def _read_agreed(sheet: Sheet, layouts: list[Layout]) -> Profile:
    """Duels may be declared twice, as by a result and by scores. Other claims are two races."""
    offers = [layout.offer for layout in layouts] if sheet.headed else [_ONE_CELL]
    if all(layout.kind == "duels" for layout in layouts):
        with suppress(InvalidInputError):
            if len(profiles := {_read(sheet, layout) for layout in layouts}) == 1:
                return profiles.pop()
    if all(layout.kind == "grid" for layout in layouts):
        offers.append(sheet.only([x for layout in layouts for x in layout.columns]))
    first, second = (titles(layout.columns) for layout in layouts[:2])
    raise sheet.error(f"there are ballots in {first}, and in {second}", *offers)


def _refuse_marks_by_rank(sheet: Sheet) -> None:
    """Some vote records have a column of 0 or 1 for each candidate and each rank."""
    groups: dict[str, list[Column]] = {}
    for x in (x for x in sheet.open if x.heading and set(x.sample) <= {"0", "1"}):
        groups.setdefault(re.sub(r"\d+", "", x.heading), []).append(x)
    ranks = [top(group) for group in groups.values() if group[1:]]
    twice = [row.count("1") > 1 for rows in ranks for row in rows]
    if ranks[1:] and 10 * sum(twice) < len(twice):
        raise sheet.error("a column for each alternative and rank is not read; write one a rank")


def _refuse_more_ballots(sheet: Sheet, layout: Layout, others: Columns) -> None:
    """Refuse other columns that have no heading, or that mostly name more of the alternatives."""
    if more := [x for x in others if x.index >= sheet.headed]:
        cut = names_in(values(layout.columns)) & names_in(values(more))
        cause = "stands beside the ballots; an order goes in quotes if it holds the delimiter"
        raise more[0].refusal(more[0].sample[0], cause, *[_ONE_CELL] if cut else sheet.strays(more))
    named = {"places": layout.columns, "duels": layout.columns[:2]}.get(layout.kind, ())
    pool = {cell for x in named for cell in x.sample if not is_no_choice(cell)}
    for x in (x for x in others if named and not x.is_numeric):
        if most(cell in pool and cell not in row for cell, *row in top([x, *named]) if cell):
            more.append(x)
    every = sheet.only(sorted([*named, *more]), ranking_columns="order")
    sheet.refuse(more, "may hold more of the alternatives", every)


def _refuse_counts(sheet: Sheet, layout: Layout, others: Columns) -> None:
    """Refuse another column of whole numbers, unless something shows that it counts no voters.

    That is its heading, or else the rows: each is one response to a form, one named person's
    ballot, or one duel of a log.
    """
    shares = [x for x in others if x.is_numeric and (x.says(_SHARE) or x.heading == "%")]
    if layout.kind not in ("long", "duels"):
        sheet.refuse(shares, "may weigh the ballots, as only whole counts can")
    scored = layout.kind == "long" or (layout.kind == "duels" and layout.columns[3:])
    whole = [x for x in others if x.may_count and not (scored and x.says(SUMMARY))]
    counts = [x for x in whole if not x.says(_NO_COUNT) and {*x.sample} - {"0", "1"}]
    counts = [x for x in counts if not (x.steps == {1} and len(sheet) > 2)]  # row numbers
    if layout.kind == "long":  # a count is the same in all of a voter's rows
        voter = layout.columns[0]
        counts = [x for x in counts if len(sheet.rows([voter, x])) == len(voter.values)]
    if any(x.says(_NAME) and x.all_differ and not x.is_numeric for x in sheet.kept):
        counts = [x for x in counts if x.says(_AMOUNT)]
    rows = top(layout.columns)
    log = layout.kind == "duels" and (counts[1:] or len(set(rows)) < len(rows))
    stamped = (most(map(_ONE_RESPONSE.search, x.sample)) for x in sheet.kept)
    counts = [] if counts and (log or sheet.head.height > 1 or any(stamped)) else counts
    sheet.refuse([x for x in whole if x.says(MAY_COUNT)] or counts, "may count the voters")


def _refuse_races(sheet: Sheet, layout: Layout) -> None:
    """Refuse a column such as `contest` that parts the rows into races with names of their own."""
    named = {"long": layout.columns[1:2], "grid": (), "duels": ()}.get(layout.kind, layout.columns)
    for column in (x for x in sheet.kept if named and x.says(_RACE) and x not in layout.columns):
        rows, signs = sheet.rows([column, *named]), re.escape(layout.separator or "") or SIGNS
        pairs = {(race, name) for race, *row in rows for name in names_in(row, signs)}
        pairs = {(race, x) for race, x in pairs if sheet.is_filled(x) and not is_no_choice(x)}
        races = sorted({race for race, _ in pairs})
        if races[1:] and len(pairs) - len({name for _, name in pairs}) < len(races):
            rest = {x: [f"{column.ref}={y}" for y in races[:7] if y != x] for x in races[:5]}
            offers = [Offer(f"the race is {quoted(x)}", ignore=rest[x]) for x in rest]
            raise sheet.error(f"{column} has several races", *offers, without(column))
