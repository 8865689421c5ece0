"""From a table to its one layout, and so to its ballots.

Each module lists the layouts that the table's shape allows, with the strength of their claims.
Claims are counted, not fits, so that one bad cell never picks another race. A lone strongest claim
is read, and must account for every column and row. Any other choice is the user's.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain, pairwise

from exactrank.ballots import Profile
from exactrank.errors import InvalidInputError
from exactrank.formats import duels, grid, marks, places
from exactrank.formats.headings import MAY_COUNT, ORDER, SUMMARY, is_no_choice, says
from exactrank.formats.offers import UnsettledError, offer
from exactrank.formats.reading import quoted
from exactrank.formats.sheet import Claim, Layout, Sheet, most

_READERS: dict[str, Callable[[Sheet, Layout], Profile]] = {
    "orders": places.read_places,
    "places": places.read_places,
    "grid": grid.read_grid,
    "long": marks.read_long,
    "duels": duels.read_duels,
    "pair scores": duels.read_duels,
    "wins": duels.read_wins,
}
# The layouts that each value of `--ranking-columns` leaves.
_KINDS: dict[str | None, tuple[str, ...]] = {
    "order": ("orders", "places", "downward"),
    "positions": ("grid", "transposed", "long", "duels"),
    "scores": ("grid", "transposed", "long", "duels", "pair scores"),
}
_DUELS = "duels", "pair scores"
_RACE = "(contest|race|office|election|poll|question|category)( (id|name))?"
_NO_COUNT = (
    "(.* )?(id|year|age|class|grade|round|week|season|precinct|ward|district|zip|postcode|phone"
    "|seed|duration|minutes|progress|page|batch|style|attendance|turns?|moves|elo|rating|rank"
    "|score|goals|points|pts|years|wk|day|matchday|month|seat|table|room|floor|board|section"
    "|semester|level|version|code|participant|subject|student|member|employee)"
    "( (of|in) .*)?|(?!total).* (number|no|nr)"
)
_SHARE = (
    "((vote|voter|survey|sample|sampling|final) )?(share|weight(s|ing)?|percent(age)?|pct"
    "|proportion|anteil|fraction|prob(ability)?)( of .*)?|(of )?(voters|votes)"
)
_PERSON = "((first|last|full|your) )?name|(voter|respondent|judge|student|participant)( name)?"
# One person may vote for many, as under `Delegates` or `Shares held`.
_AMOUNT = r"(.* )?\w\w+s( .*)?|size|multiplier|(number|num|no|n) .*"
_ONE_RESPONSE = re.compile(r"\d:\d\d|\w@\w")  # a time of day, or an e-mail address


def read_sheet(sheet: Sheet) -> Profile:
    """The ballots in the layout that the options name, or that alone claims the table."""
    _refuse_stray_rows(sheet)
    if sheet.options.transpose and sheet.options.reading != "wins":
        return grid.read_transposed(sheet)
    layouts = _named(sheet) or _candidates(sheet)
    claim = max((layout.claim for layout in layouts), default=Claim.POSSIBLE)
    strongest = [layout for layout in layouts if layout.claim == claim]
    if claim < Claim.DECLARED:
        grid.refuse_marks_by_rank(sheet, sheet.open)
    if claim in (Claim.POSSIBLE, Claim.LIKELY):
        grids = (x for x in layouts if x.kind == "grid" and x.claim == Claim.DEFAULT)
        strongest += [x for x in grids if grid.holds_positions(sheet, x.columns)]
        cause = f"nothing says how a row of {sheet.titles(*sheet.kept)} is a ballot"
        cause = cause if any(map(sheet.sample, sheet.open)) else "no column is left for the ballots"
        raise sheet.error(cause, *(layout.offer for layout in strongest))
    if strongest[1:]:
        return _read_agreed(sheet, strongest)
    try:
        return _read(sheet, strongest[0])
    except InvalidInputError as error:
        weaker = (x for x in layouts if x.claim < claim == Claim.DEFAULT or x.kind == "downward")
        offers = chain(getattr(error, "offers", ()), (layout.offer for layout in weaker))
        if sheet.count is not None and not sheet.is_whole(sheet.count):  # as a body's weight
            offers = chain(offers, sheet.without([sheet.count]))
        raise UnsettledError(error.cause, offers) from None


def _read(sheet: Sheet, layout: Layout) -> Profile:
    others = sorted(set(filter(sheet.sample, sheet.open)).difference(layout.columns))
    _refuse_more_ballots(sheet, layout, others)
    _refuse_counts(sheet, layout, others)
    _refuse_races(sheet, layout, others)
    return _READERS[layout.kind](sheet, layout)


def _named(sheet: Sheet) -> list[Layout]:
    """The layout that an option names, if one does."""
    options = sheet.options
    if columns := [sheet.require(name, options.naming) for name in options.named]:
        distinct = columns[:2] if options.pairs else columns
        if len(set(distinct)) < len(distinct):
            raise sheet.error(f"{options.naming} needs different columns, not {options.named}")
        layout = marks.long_layout if options.long else duels.duel_layout
        return [layout(sheet, Claim.DECLARED, *columns)]
    wins = Layout("wins", sheet.open, Claim.DECLARED, grid.AS_WINS)
    return [wins] if options.reading == "wins" else []


def _candidates(sheet: Sheet) -> list[Layout]:
    """The layouts that the table's shape and the options allow, likeliest first."""
    found = [*places.downward_layouts(sheet), *duels.duel_layouts(sheet)]
    if sheet.options.outcomes:
        return [layout for layout in found if layout.kind == "duels"]
    if not any(x.kind in _DUELS and x.claim >= Claim.LIKELY for x in found):
        found[:0] = *marks.long_layouts(sheet), *grid.transposed_layouts(sheet)
    found += [*places.order_layouts(sheet), *places.place_layouts(sheet), *grid.grid_layouts(sheet)]
    if sheet.options.reading == "order" or not any(layout.kind == "grid" for layout in found):
        found += places.plain_places(sheet)
    kinds = _KINDS.get(sheet.options.reading)
    found = [x for x in found if x.claim and (kinds is None or x.kind in kinds)]
    # Some columns are declared twice: `rating_a` belongs to a duel, and `Rank 1` is no item.
    declared = [layout for layout in found if layout.claim == Claim.DECLARED]
    if any(layout.kind in _DUELS for layout in declared):
        return [x for x in declared if x.kind not in ("grid", "places") or x.columns[3:]]
    placed = {j for layout in declared if layout.kind == "places" for j in layout.columns}
    chosen = set(filter(sheet.sample, sheet.open)) if sheet.chosen else set()
    found = [x for x in found if x.kind != "grid" or placed.isdisjoint(x.columns)]
    return [x for x in found if x.claim != Claim.DECLARED or chosen <= set(x.columns)]


def _read_agreed(sheet: Sheet, layouts: Sequence[Layout]) -> Profile:
    """Duels may be declared twice, as by a result and by scores. Other claims are two races."""
    offers = [layout.offer for layout in layouts] if sheet.headed else [places.ONE_CELL]
    if all(layout.kind in _DUELS for layout in layouts):
        with suppress(InvalidInputError):
            if len(profiles := {_read(sheet, layout) for layout in layouts}) == 1:
                return profiles.pop()
    if all(layout.kind == "grid" for layout in layouts):
        offers.append(sheet.only([j for layout in layouts for j in layout.columns]))
    first, second = (sheet.titles(*layout.columns) for layout in layouts[:2])
    raise sheet.error(f"there are ballots in {first}, and in {second}", *offers)


def _refuse_stray_rows(sheet: Sheet) -> None:
    """Refuse a row that is longer than the header, and a total or a note below the table."""
    beyond = [j for j in sheet.kept if j >= sheet.headed > 0]
    if beyond and not sheet.says(sheet.headed - 1, ORDER):  # as in `count,order` over `2,a,b`
        raise sheet.error(
            f"{beyond[-1] + 1} cells under a header of {sheet.headed}; quote a cell that holds "
            "the delimiter, or give --skip-lines if the header is further down",
            line=sheet.line_of(beyond[-1:], (sheet.sample(beyond[-1])[0],)),
        )
    if sheet.headed < 2 or sheet.options.names == "exact":
        return
    for (above, _), (line, cells) in pairwise(sheet.last):
        name, *others = filter(None, map(str.strip, cells))
        total = says(name, SUMMARY) and len(name.split()) < 3
        apart = line == sheet.lines[-1] and line - above > sheet.lines[1] - sheet.lines[0]
        uses = (sheet.cells(j).count(name) for j in range(len(cells)))
        if (total or (not others and (apart or says(name, "")))) and sum(uses) == 1:
            offers = offer("it is no ballot", ignore=[name]), offer("it is one", names="exact")
            raise sheet.error(f"{quoted(name)} may be a total or a note", *offers, line=line)


def _refuse_more_ballots(sheet: Sheet, layout: Layout, others: Sequence[int]) -> None:
    """Refuse other columns that have no heading, or that mostly name more of the alternatives."""
    if sheet.options.named or layout.kind in ("long", "wins"):
        return
    if more := [j for j in others if j >= sheet.headed]:
        cut = places.names_in(sheet, *layout.columns) & places.names_in(sheet, *more)
        offers = [places.ONE_CELL] if cut else sheet.without(more)
        cause = "stands beside the ballots; an order goes in quotes if it holds the delimiter"
        raise sheet.bad_cell(more[:1], sheet.sample(more[0])[0], cause, *offers)
    named = layout.columns if layout.kind == "places" else layout.columns[:2]
    pool = {cell for j in named for cell in sheet.sample(j) if not is_no_choice(cell)}
    for j in others if layout.kind in ("places", *_DUELS) else ():
        further = (cell in pool and cell not in row for cell, *row in sheet.top(j, *named) if cell)
        if not sheet.is_numeric(j) and most(further):
            more.append(j)
    if more:
        means, keywords = sheet.only(sorted([*named, *more]))
        offers = [*sheet.without(more), offer(means, **keywords, ranking_columns="order")]
        raise sheet.error(f"more of the alternatives are in {sheet.titles(*more)}", *offers)


def _refuse_counts(sheet: Sheet, layout: Layout, others: Sequence[int]) -> None:
    """Refuse another column of whole numbers, unless something shows that it counts no voters.

    That is its heading, or else the rows: each is one response to a form, one named person's
    ballot, or one duel of a log.
    """
    if sheet.count is not None or sheet.options.count_column or sheet.options.reading == "wins":
        return
    shares = [j for j in others if sheet.says(j, _SHARE) or sheet.names[j] == "%"]
    if layout.kind in ("orders", "places", "grid") and any(map(sheet.is_numeric, shares)):
        cause = f"{sheet.titles(*shares)} may weigh the ballots, as only whole counts can"
        raise sheet.error(cause, *sheet.without(shares))
    whole = list(filter(sheet.may_count, others))
    if layout.kind in ("pair scores", "long"):  # beside scores, a total is theirs
        whole = [j for j in whole if not sheet.says(j, SUMMARY)]
    counts = [j for j in whole if not sheet.says(j, _NO_COUNT) and {*sheet.sample(j)} - {"0", "1"}]
    counts = [j for j in counts if not (sheet.steps(j) == {1} and sheet.lines[2:])]  # row numbers
    if layout.kind == "long":  # a count is the same in all of a voter's rows
        voter = layout.columns[0]
        counts = [j for j in counts if len(sheet.rows([voter, j])) == len(sheet.values(voter))]
    people = (j for j in sheet.kept if sheet.says(j, _PERSON) and not sheet.is_numeric(j))
    if any(map(sheet.all_differ, people)):
        counts = [j for j in counts if sheet.says(j, _AMOUNT)]
    rows = sheet.top(*layout.columns)
    log = layout.kind in _DUELS and (counts[1:] or len(set(rows)) < len(rows))
    stamped = (most(map(_ONE_RESPONSE.search, sheet.sample(j))) for j in sheet.kept)
    if counts and (log or sheet.head.stacked or any(stamped)):
        counts = []
    if counts := [j for j in whole if sheet.says(j, MAY_COUNT)] or counts:
        raise sheet.error(f"{sheet.titles(*counts)} may count the voters", *sheet.without(counts))


def _refuse_races(sheet: Sheet, layout: Layout, others: Sequence[int]) -> None:
    """Refuse a column such as `contest` that parts the rows into races with names of their own."""
    named = {"places": layout.columns, "long": layout.columns[1:2]}.get(layout.kind, ())
    for j in (j for j in others if named and sheet.says(j, _RACE)):
        pairs = {(race, name) for race, *names in sheet.rows([j, *named]) for name in names}
        pairs = {(race, x) for race, x in pairs if not (is_no_choice(x) or sheet.is_blank(x))}
        races, (ref,) = sorted({race for race, _ in pairs}), sheet.refs(j)
        if races[1:] and len(pairs) - len({name for _, name in pairs}) < len(races):
            rest = {x: [f"{ref}={y}" for y in races if y != x] for x in races if not races[6:]}
            offers = [offer(f"the race is {quoted(race)}", ignore=rest[race]) for race in rest]
            one = offer("it is all one race", ignore=[ref])
            raise sheet.error(f"{sheet.titles(j)} has several races", *offers, one)
