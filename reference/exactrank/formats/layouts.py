"""From a table to its one layout, and so to its ballots.

Each layout claims the columns that headings or cells declare, and must then account for every
cell in them. Claims are counted, not fits, so that one bad cell never picks another race.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, pairwise

from exactrank.ballots import Profile
from exactrank.errors import InvalidInputError
from exactrank.formats import grid, long, matches, places, wins
from exactrank.formats.decimals import to_float
from exactrank.formats.duels import read_duels
from exactrank.formats.header import Head
from exactrank.formats.headings import (
    ALTERNATIVE,
    BOOKKEEPING,
    COUNT,
    MAY_COUNT,
    POSITION,
    RATED,
    SUMMARY,
    VOTER,
    is_no_choice,
    number_in,
    place_of,
    says,
    words,
)
from exactrank.formats.names import repeated
from exactrank.formats.offers import Offer, UnsettledError, offer
from exactrank.formats.reading import quoted
from exactrank.formats.rows import Cells
from exactrank.formats.sheet import DOWNWARD, Layout, Sheet

_RACE = "(contest|race|office|election|poll|question|category)( (id|name))?"
_ONE_VOTER = "(.* )?(id|uuid|date|time|timestamp|e ?mail|name|comments?|remarks?|age|class|grade)"
_READERS: dict[str, Callable[[Sheet, Layout], Profile]] = {
    "orders": places.read_places,
    "places": places.read_places,
    "grid": grid.read_grid,
    "duels": read_duels,
    "pair scores": read_duels,
    "pair wins": wins.read_pair_wins,
    "wins": wins.read_wins,
    "long": long.read_long,
}


def read_sheet(sheet: Sheet) -> Profile:
    """The ballots in the layout that the options name, or that alone claims the table."""
    _refuse_footer(sheet)
    if layout := _named(sheet):
        _refuse_counts(sheet, layout, named=True)
        _refuse_races(sheet, layout)
        return _read(sheet, layout)
    if sheet.options.transpose:
        return _transposed(sheet)
    claims = _claims(sheet)
    if not claims:
        return _unclaimed(sheet)
    if len(claims) > 1:
        return _agreed(sheet, claims)
    _check_other_columns(sheet, claims[0])
    _refuse_counts(sheet, claims[0], named=False)
    _refuse_races(sheet, claims[0])
    return _read(sheet, claims[0])


def _read(sheet: Sheet, layout: Layout) -> Profile:
    return _READERS[layout.kind](sheet, layout)


def _refuse_footer(sheet: Sheet) -> None:
    """A total or a note below a table would count as a voter, or as an alternative."""
    if sheet.headed < 2 or sheet.options.names == "exact":
        return
    spaced = len(sheet.lines) > 1 and sheet.lines[1] > sheet.lines[0] + 1
    for (above, _), (line, cells) in pairwise(sheet.last):
        name, *others = filter(None, map(str.strip, cells))
        total = says(name, SUMMARY) and len(words(name)) < 3
        apart = line == sheet.lines[-1] > above + 1 and not spaced
        uses = (sheet.cells(j).count(name) for j in range(len(cells)))
        if (total or (not others and (apart or not words(name)))) and sum(uses) == 1:
            offers = [offer("it is no ballot", ignore=[name]), offer("it is one", names="exact")]
            raise sheet.source.error(f"{quoted(name)} may be a total or a note", line, offers)


def _refuse_races(sheet: Sheet, layout: Layout) -> None:
    """Refuse a column such as `contest` that parts the rows into races with names of their own."""
    named = {"places": layout.columns, "long": layout.columns[1:2]}.get(layout.kind, ())
    for j in sheet.open if named else ():
        if j not in layout.columns and says(sheet.names[j], _RACE):
            pairs = {(row[0], x) for row in sheet.rows([j, *named]) for x in row[1:]}
            pairs = {(race, x) for race, x in pairs if not (is_no_choice(x) or sheet.is_blank(x))}
            races, (ref,) = sorted({race for race, _ in pairs}), sheet.refs(j)
            if races[1:] and len(pairs) - len({x for _, x in pairs}) < len(races):
                others = {
                    x: [f"{ref}={y}" for y in races if y != x] for x in races if not races[6:]
                }
                offers = [offer(f"the race is {quoted(x)}", ignore=others[x]) for x in others]
                offers.append(offer("it is all one race", ignore=[ref]))
                raise sheet.source.error(f"{sheet.title(j)} has several races", offers=offers)


def _named(sheet: Sheet) -> Layout | None:
    options = sheet.options
    for option, names in (
        ("--pairs", options.pairs),
        ("--pair-scores", options.pair_scores),
        ("--long", options.long),
    ):
        if columns := [sheet.require(name, option) for name in names]:
            distinct = columns[:2] if options.pairs else columns
            if len(set(distinct)) < len(distinct):
                raise sheet.source.error(f"{option} needs different columns, not {names}")
            return (long.long_layout if options.long else matches.duel_layout)(sheet, *columns)
    return wins.wins_layout(sheet) if options.reading == "wins" else None


def _claims(sheet: Sheet) -> list[Layout]:
    options = sheet.options
    duels = [] if options.ranking_columns else list(matches.claim_duels(sheet))
    if options.lower_is_better:
        duels = [duel for duel in duels if duel.kind == "pair scores"]
    if options.outcomes:
        if not duels:
            cause = "--outcomes needs the columns of the duels: --pairs A B WINNER"
            raise sheet.source.error(cause, offers=matches.offer_duels(sheet))
        return duels
    others: list[Layout] = []
    if options.reading in (None, "order"):
        others += [*places.claim_orders(sheet), *places.claim_places(sheet)]
    if options.reading != "order":
        named = {j for layout in others for j in layout.columns}
        grids = (x for x in grid.claim_grids(sheet) if named.isdisjoint(x.columns))
        others += [*(x for x in grids if not duels or x.columns[3:]), *long.claim_long(sheet)]
    taken = {j for duel in duels for j in duel.columns}
    others = [layout for layout in others if not taken.issuperset(layout.columns)]
    if sheet.chosen:  # then the ballots are in all the chosen columns
        others = [x for x in others if set(x.columns) >= set(filter(sheet.sample, sheet.free))]
    return duels + others


def _agreed(sheet: Sheet, claims: list[Layout]) -> Profile:
    """Duels may be declared twice, as by a result and by scores. Any other choice is the user's."""
    if all(layout.kind in ("duels", "pair scores") for layout in claims):
        with suppress(InvalidInputError):
            profiles = [_read(sheet, layout) for layout in claims]
            if len(set(profiles)) == 1:
                return profiles[0]
    offers = [Offer(f"the ballots are in {sheet.titles(x.columns)}", x.keywords) for x in claims]
    if all(layout.kind == "grid" for layout in claims):
        every = sheet.only([j for layout in claims for j in layout.columns])
        offers.append(Offer("all of them are one ballot", every))
    if not sheet.headed:
        offers = [offer("a line is one order, and its delimiter is part of names", delimiter="tab")]
    first, second = (sheet.titles(layout.columns) for layout in claims[:2])
    raise sheet.source.error(f"there are ballots in {first}, and in {second}", offers=offers)


def _check_other_columns(sheet: Sheet, layout: Layout) -> None:
    """Headings that declare the ballots account for other columns, unless those may matter."""
    others = sorted(set(filter(sheet.sample, sheet.open)).difference(layout.columns))
    if unheaded := [j for j in others if j >= sheet.headed]:
        line = sheet.line_of(unheaded[:1], (sheet.sample(unheaded[0])[0],))
        offers = list(sheet.without(unheaded))
        if places.names_in(sheet, *layout.columns) & places.names_in(sheet, *unheaded):
            offers = [offer("the delimiter is part of names", delimiter="tab")]
        raise sheet.source.error(
            f"{sheet.title(unheaded[0])} stands beside a column of orders; a ballot is one order "
            "such as a>b=c, in quotes if it holds the delimiter",
            line,
            offers,
        )
    named = layout.columns if layout.kind == "places" else layout.columns[:2]
    pooled = layout.kind in ("places", "duels", "pair scores") and not sheet.chosen
    if pooled and (further := places.further_places(sheet, named, others)):
        cause = f"more of the alternatives are in {sheet.titles(further)}"
        raise sheet.doubt(further, cause, _as_places(sheet, {*named, *further}))


def _refuse_counts(sheet: Sheet, layout: Layout, *, named: bool) -> None:
    """Refuse a column that may count voters, by its heading or since the table is like a tally.

    A tally has each ballot once, perhaps for each district, and says nothing of a single voter.
    """
    if sheet.count is not None or sheet.options.count_column or sheet.options.reading == "wins":
        return
    others = [j for j in sheet.open if j not in layout.columns]
    counts = [j for j in others if sheet.is_whole(j) and not says(sheet.names[j], BOOKKEEPING)]
    if layout.kind in ("pair scores", "long"):  # beside scores, a total is theirs
        counts, tally = [j for j in counts if not says(sheet.names[j], "total")], False
    else:
        personal = any(says(sheet.names[j], VOTER, _ONE_VOTER) for j in sheet.free)
        alone = len(sheet.free) == len(set(layout.columns)) + 1
        tally = not named and (alone or not (personal or layout.kind == "duels"))
    keys = [*layout.columns, *(j for j in others if j not in counts)]
    if not (tally and counts and len(sheet.rows(keys)) == len(sheet.lines)):
        counts = [j for j in counts if says(sheet.names[j], MAY_COUNT)]
    if counts:
        raise sheet.doubt(counts, f"{sheet.titles(counts)} may count the voters")


def _unclaimed(sheet: Sheet) -> Profile:
    """A grid of all the numeric columns, or else places. Duels and long tables are only offered."""
    reading, numeric = sheet.options.reading, grid.numeric_columns(sheet)
    as_grid = reading != "order" and bool(reading or (sheet.headed and numeric[1:]))
    settled = reading == "order" or (as_grid and sheet.chosen)
    if as_grid and not settled:
        _refuse_other_shapes(sheet)
    try:
        return _read(sheet, grid.plain_grid(sheet) if as_grid else places.unheaded_places(sheet))
    except UnsettledError as error:
        offers = error.offers if settled else _other_offers(sheet, error, as_grid=as_grid)
        raise UnsettledError(error.cause, offers) from None


def _refuse_other_shapes(sheet: Sheet) -> None:
    """Numbers in a square of names, beside two contestants or in a long table make no grid."""
    source = sheet.source
    wins.refuse_square(sheet)
    if pairs := matches.meeting_columns(sheet):
        pool = sorted(set(chain(*pairs)))
        offers = [*matches.offer_duels(sheet), *[_as_places(sheet, pool)] * (len(pool) > 2)]
        offers += long.offer_long(sheet)
        if grid.hold_positions(sheet, grid.numeric_columns(sheet)):
            offers += sheet.without(pool)
        raise source.error(f"{sheet.titles(pairs[0])} may be contestants in duels", offers=offers)
    items = [j for j in sheet.kept if says(sheet.names[j], ALTERNATIVE)]
    if items and (offers := list(long.offer_long(sheet))):
        raise source.error(f"each row may be about one {sheet.title(items[0])}", offers=offers)


def _as_places(sheet: Sheet, columns: Iterable[int]) -> Offer:
    return offer(places.AS_ORDER.means, **places.AS_ORDER.keywords, **sheet.only(sorted(columns)))


def _other_offers(sheet: Sheet, error: UnsettledError, *, as_grid: bool) -> Iterator[Offer]:
    """The refusal's offers, and those of the layouts that claimed nothing, likeliest first."""
    duels = list(matches.offer_duels(sheet))
    others = [*places.offer_lists(sheet), *duels, *long.offer_long(sheet)]
    if not as_grid and _lists_in_columns(sheet):
        yield DOWNWARD
    if as_grid or any(len(set(x.keywords.get("pairs", ()))) == 2 for x in duels):  # no outcome
        yield from chain(error.offers, others)
    elif others and sheet.headed and not matches.meeting_columns(sheet)[1:]:
        yield from others  # the headings name no places, so they would only mislead
    else:
        yield from chain(others, error.offers)


def _lists_in_columns(sheet: Sheet) -> bool:
    """Whether names come twice in a row, but never in a column."""
    text = [j for j in sheet.open if sheet.sample(j) and not sheet.is_numeric(j)]
    once = not any(repeated(sheet.sample(j)) for j in text)
    return once and any(repeated([*filter(None, row)]) for row in sheet.top(*text))


def _transposed(sheet: Sheet) -> Profile:
    """Each column as a voter. Options name the columns of the file as it is written."""
    options, source = sheet.options, sheet.source
    numeric = [j for j in sheet.free if sheet.is_numeric(j)]
    text = [j for j in sheet.open if sheet.sample(j) and not sheet.is_numeric(j)]
    in_order = options.reading == "order" or (not options.reading and text[1:] and not numeric[1:])
    names = grid.row_names(sheet) if not in_order else numeric[0] if numeric and text else None
    voters = [j for j in ((text or numeric) if in_order else numeric) if j != names]
    if not voters:
        raise source.error("no column is left for the voters")
    strays = [] if in_order or sheet.chosen else grid.doubtful_columns(sheet, voters)
    if strays:
        raise sheet.doubt(strays, f"there may be no voter in {sheet.titles(strays)}", keep=voters)
    labels = [str(k + 1) for k in range(len(sheet.lines))] if names is None else sheet.cells(names)
    if "" in labels:
        raise source.error("this row has no name", sheet.lines[labels.index("")])
    lower = [name for name in options.lower_is_better if name in ("all", "none")]
    named = [name for name in options.lower_is_better if name not in lower]
    lower += sheet.refs(*sheet.find(named, "--lower-is-better").intersection(voters))
    reading = "order" if in_order else options.reading
    inner = replace(options, column=(), ignore=(), transpose=False, ranking_columns=reading)
    inner, source = replace(inner, lower_is_better=tuple(lower)), replace(source, unit="column")
    corner = "" if names is None else sheet.names[names]
    heads = [sheet.names[j] for j in voters]  # under `voters` they are counts, unless they count up
    counted = says(corner, COUNT) and all(map(str.isdecimal, heads))
    counted = counted and {int(b[:9]) - int(a[:9]) for a, b in pairwise(heads)} != {1}
    heads = heads if counted else sheet.refs(*voters)
    cells = Cells(
        source, ((j + 1, [x, *sheet.cells(j)]) for j, x in zip(voters, heads, strict=True))
    )
    head = Head(1, [corner if counted else "voter", *labels])
    swapped = Sheet(source, head, cells, inner, sheet.delimiter)
    columns, headings = [j for j in swapped.free if j], swapped.names
    if in_order:
        numbers = {j: to_float(headings[j], "point") or number_in(headings[j]) for j in columns}
        place = {j: float(place_of(headings[j]) or numbers[j] or 0) for j in columns}
        if says(corner, RATED, POSITION) or {*place.values()} >= {*range(1, len(place))}:
            columns.sort(key=place.__getitem__, reverse=says(corner, RATED))
        layout = Layout("places", tuple(columns))
    else:
        layout = Layout(
            "grid", tuple(columns), {"transpose": True}, tuple(headings[j] for j in columns)
        )
    profile = _read(swapped, layout)
    used, skipped = sheet.used_and_skipped(voters if names is None else [names, *voters])
    read_as = profile.read_as and replace(profile.read_as, columns=used, skipped=skipped)
    return replace(profile, read_as=read_as)
