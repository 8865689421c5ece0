"""Ballots that list their alternatives, best first: in one cell, or in a column for each place."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, pairwise

from exactrank.ballots import Profile
from exactrank.errors import InvalidInputError
from exactrank.formats.counting import KEEP_FIRST, once_each, with_usual_names
from exactrank.formats.headings import (
    ALTERNATIVE,
    ORDER,
    POINTS,
    counts_up,
    is_mark,
    is_no_choice,
    number_in,
    place_in,
    says,
    worst_first,
)
from exactrank.formats.marks import AS_POSITIONS, AS_SCORES
from exactrank.formats.name_checks import check_names
from exactrank.formats.names import composed, folded, listed, repeated
from exactrank.formats.offers import Offer, offer
from exactrank.formats.orders import Chain, Tier, looks_like_order, parse_ballot
from exactrank.formats.reading import quoted
from exactrank.formats.sheet import Layout, Line, Sheet

AS_ORDER = offer("the cells are alternatives, best first", ranking_columns="order")

_HALF_BRACKET = re.compile(r"\{.*|.*\}|\[[^\]]*|[^\[]*\]|\([^)]*", re.DOTALL)
_IN_BRACKETS = re.compile(r"""\[(?:\s*+(?:"[^"]*+"|'[^']*+'|\d++)\s*+,?)*+\]""")
_SEPARATORS = ";,|\n "


def claim_orders(sheet: Sheet) -> Iterator[Layout]:
    """Each column of orders such as `a>b=c`, or of lists that put their items in various orders."""
    for j in sheet.open:
        cells = sheet.sample(j)
        orders = set(filter(looks_like_order, cells))
        if orders and (len(sheet.open) == 1 or not sheet.headed or _holds_orders(sheet, j, orders)):
            yield Layout("orders", (j,), sheet.only([j]))
        elif cells and not orders and (sign := _separator(sheet, j)):
            yield Layout("orders", (j,), sheet.only([j]), separator=sign)


def _holds_orders(sheet: Sheet, column: int, orders: Collection[str]) -> bool:
    """Remarks may have a `>` too, but are not mostly made of names that recur in various orders."""
    cells = sheet.sample(column)
    parts = {cell: _items(cell.replace("=", ">"), ">") for cell in cells}
    names = {name for order in orders for name in parts[order]}
    ballots = [cell for cell in cells if names.issuperset(parts[cell])]
    recur = repeated([name for cell in set(ballots) for name in parts[cell]]) is not None
    declared = says(sheet.names[column], f"(.* )?({ORDER}|rank)( .*)?")
    return 2 * len(ballots) > len(cells) and (declared or recur)


def _items(cell: str, separator: str) -> tuple[str, ...]:
    if separator == "," and _IN_BRACKETS.fullmatch(cell):  # as Python and JSON write lists
        return tuple("".join(x) for x in re.findall(r""""([^"]*)"|'([^']*)'|(\d+)""", cell))
    if separator == "\n":  # lines may have their numbers
        cell = re.sub(r"(?m)^\d++[.:)] ", "", cell)
    return tuple(filter(None, map(str.strip, cell.split(separator))))


def _separator(sheet: Sheet, column: int) -> str | None:
    """The sign between the items of lists. Ticked boxes are lists too, but all in one order."""
    cells = sheet.sample(column)
    declared = column in sheet.chosen or says(sheet.names[column], ORDER)
    for sign in _SEPARATORS if not sheet.is_numeric(column) else ():
        if 2 * sum(sign in cell for cell in cells) < len(cells) + (not declared):
            continue
        lists = [_items(cell, sign) for cell in cells]
        steps = {step for items in lists for step in pairwise(items)}
        ends = {(items[0], items[-1]) for items in lists if items[1:]}
        alike = 2 * max(Counter(map(frozenset, lists)).values()) > len(lists)
        varied = any(pair[::-1] in steps or pair[::-1] in ends for pair in steps | ends)
        if sign == " ":  # two words that never part are one name, and so the list cannot be split
            joined = any(
                all(b in x[x.index(a) + 1 :][:1] for x in lists if a in x) for a, b in steps
            )
            alike = alike and all(re.search(r"\w", item) for item in lists[0])  # as `<` is not
            if alike and varied and (declared or (sheet.headed and len(steps) > 2 and not joined)):
                return sign
        elif steps and (
            (varied and (alike or sign == ";"))
            or (alike and (len(set(lists)) > 1 or cells[0].endswith(";")) and sign == ";")
            or (declared and (varied or sign != ","))
        ):
            return sign
    return None


def offer_lists(sheet: Sheet) -> Iterator[Offer]:
    """The columns whose cells may be lists in order, though nothing shows it."""
    for j in sheet.open if sheet.open[1:] and not sheet.chosen else ():
        cells = sheet.sample(j)
        for sign in f">{_SEPARATORS}" if not sheet.is_numeric(j) else ():
            lists = [_items(cell, sign) for cell in cells if sign in cell]
            same = len(set(map(frozenset, lists))) == 1 < len(set(lists))
            if 2 * len(lists) > len(cells) and (same or sign in ">;"):
                means = f"{sheet.title(j)} lists alternatives such as {listed(lists[0])} in order"
                yield Offer(means, sheet.only([j]))


def claim_places(sheet: Sheet) -> Iterator[Layout]:
    """Each run of headings that count 1..k under one stem, such as `Rank 1` and `Rank 2`."""
    groups: dict[tuple[str, bool, int], dict[int, int]] = {}
    seen: Counter[tuple[str, int, bool]] = Counter()
    for j in sheet.open:
        if j < sheet.headed and (found := place_in(sheet.names[j])):
            stem, place, worded = found
            groups.setdefault((stem, worded, seen[found]), {})[place] = j  # a repeat is a new race
            seen[found] += 1
    worded_places = [x for key, group in groups.items() if key[1] for x in group.items()]
    if counts_up([place for place, _ in worded_places]):  # the stems may differ
        stems = [key[0] for key in groups if key[1]]
        groups = {key: group for key, group in groups.items() if not key[1]}
        groups[stems[0], True, 0] = dict(worded_places)
    for (stem, worded, _), group in groups.items():
        columns = tuple(group[place] for place in sorted(group))
        whole = min(group) <= 1 or sheet.options.column or sheet.options.ignore
        if not (whole and columns[1:] and any(map(sheet.sample, columns))):
            continue
        if worded or (counts_up(list(group)) and _holds_places(sheet, stem, columns)):
            last = worded or (stem and columns[2:])
            yield Layout(
                "places", columns, sheet.only(columns, stem), unranked="last" if last else None
            )


def _holds_places(sheet: Sheet, stem: str, columns: Sequence[int]) -> bool:
    """Whether columns that are merely numbered hold orders, and not marks, answers or sides."""
    if any(map(sheet.is_numeric, columns)):
        return sheet.options.reading == "order"
    if sheet.options.reading == "order" or (len(sheet.open) == len(columns) > 2):
        return True
    if len(columns) == 2 or says(stem, ALTERNATIVE):
        return len(sheet.open) == len(columns) and not says(stem, ALTERNATIVE, "p")
    rows = [[cell for cell in row if cell] for row in sheet.top(*columns)]
    plain = 2 * sum(repeated(row) is None for row in rows) > len(rows)
    return plain and len(lone_columns(sheet, columns)) < len(columns)


def names_in(sheet: Sheet, *columns: int) -> set[str]:
    """The names in these columns, whatever their case."""
    return {folded(x) for cell in sheet.values(*columns) for x in re.split("[>=]", cell)} - {""}


def lone_columns(sheet: Sheet, columns: Sequence[int]) -> list[int]:
    """The columns that share no name with the others."""
    names = {j: names_in(sheet, j) for j in columns}
    uses = Counter(chain.from_iterable(names.values()))
    return [j for j in columns if names[j] and all(uses[x] == 1 for x in names[j])]


def further_places(sheet: Sheet, columns: Sequence[int], others: Iterable[int]) -> list[int]:
    """Those `others` that mostly name more of the alternatives that are in these columns."""
    pool = {cell for row in sheet.top(*columns) for cell in row if not is_no_choice(cell)}
    further = []
    for j in others:
        if not (sheet.is_numeric(j) or pool.isdisjoint(sheet.sample(j))):
            rows = [row for row in sheet.top(j, *columns) if row[0]]
            if 2 * sum(row[0] in pool and row[0] not in row[1:] for row in rows) > len(rows):
                further.append(j)
    return further


def unheaded_places(sheet: Sheet) -> Layout:
    """All open columns as places, where no heading says so. They must hold one pool of names."""
    options, source = sheet.options, sheet.source
    columns = [j for j in sheet.open if sheet.sample(j)]
    if not columns:
        raise source.error("no column is left for the ballots")
    named = sheet.headed > columns[-1] and not says(sheet.names[columns[-1]], ORDER)
    confirmed = sheet.chosen or (options.count_column == "none" and not named)
    cells = sheet.values(*columns)
    if not named and columns[1:] and all(is_mark(x) or is_no_choice(x) for x in cells):
        _check_numbers(sheet, columns, confirmed=bool(confirmed))
    elif columns[1:] and not confirmed:
        lone = lone_columns(sheet, columns)
        # Voters may all agree on a place, but hardly on a date or a number among names.
        names = not all(re.search(r"\d", cell) for cell in cells)
        odd = {j for j in lone if names and re.fullmatch(r"[\d\W]+|.*@.*", sheet.sample(j)[0])}
        strays = [j for j in lone if named or j in odd or len(sheet.values(j)) > 1]
        if strays and (len(strays) < len(columns) or len(sheet.lines) > 2):
            cause = f"nothing says how a row is a ballot, or what is in {sheet.titles(strays)}"
            many = named and strays[1:] and len(sheet.lines) > 2  # then they are hardly places
            raise sheet.doubt(strays, cause, keep=() if many else columns)
    if named and columns[1:] and options.reading != "order":
        if sheet.questions and _mostly_repeat(sheet, columns):
            cause = f"the words under {sheet.titles(columns)} may be grades; write them as numbers"
            raise source.error(cause)
        header = options.header and source.format == "CSV"  # a frame has one unasked
        trusted = (header or sheet.chosen) and len(cells) != len(columns) > 2
        if not (trusted or (header and len(cells) == 2)):
            cause = f"the headings {sheet.titles(columns)} do not say how a row is a ballot"
            raise source.error(cause, offers=[AS_ORDER])
    if len(sheet.lines) == 1 and not sheet.headed and options.header is None:
        offers = [offer("it is a ballot", header=False)]
        raise source.error("the only row may be a header", sheet.lines[0], offers)
    return Layout("places", tuple(columns))


def _check_numbers(sheet: Sheet, columns: Sequence[int], *, confirmed: bool) -> None:
    """Numbers without a header are alternatives, positions or scores; one may be a count or id."""
    rows = [[cell for cell in row if cell] for row in sheet.top(*columns)]
    if not confirmed and len(set(map(frozenset, rows))) > 1:
        for j in (columns[0], columns[-1]):
            rest = [k for k in columns if k != j]
            largest = max(sheet.values(*columns), key=lambda cell: (len(cell), cell))
            one_pool = rest[1:] and len(set(map(frozenset, sheet.top(*rest)))) == 1
            if sheet.is_whole(j) and (one_pool or largest not in sheet.values(*rest)):
                raise sheet.doubt([j], f"{sheet.title(j)} is unlike the others", keep=columns)
    if sheet.options.reading != "order":
        offers = [AS_ORDER, AS_POSITIONS, AS_SCORES]
        raise sheet.source.error("no header says what the numbers are", offers=offers)


def read_places(sheet: Sheet, layout: Layout) -> Profile:
    """The ballots of the layouts `orders` and `places`."""
    keep_first, names = sheet.options.repeats == "first", sheet.names
    if all(says(names[j], POINTS) for j in layout.columns):
        by_points = sorted(layout.columns, key=lambda j: -int(number_in(names[j]) or 0))
        layout = replace(layout, columns=tuple(by_points))
    settled = sheet.options.reading or (layout.kind == "orders" and not layout.separator)  # by `>`
    if any(worst_first(names[j]) for j in layout.columns[:1]) and not settled:
        cause = f"{sheet.title(layout.columns[0])} may put the worst first; write the best first"
        raise sheet.source.error(cause, offers=[AS_ORDER])

    @cache
    def without_blanks(names: Tier) -> Tier:
        return tuple(name for name in names if not sheet.is_blank(name))

    tier = cache(lambda cell: () if sheet.is_blank(cell) else _tier(cell))

    def order_of(row: Line) -> Chain:
        tiers: Iterable[Tier]
        if layout.kind == "places" or layout.separator:
            tiers = map(tier, _items(row[0], layout.separator) if layout.separator else row)
        else:
            tiers = () if row[0] == "?" or sheet.is_blank(row[0]) else parse_ballot(row[0])
        order = tuple(filter(None, map(without_blanks, tiers)))
        return once_each(order, keep_first=keep_first, offers=_offers(sheet, layout, order))

    tally = with_usual_names(
        sheet.source, sheet.tally(layout.columns, order_of), sheet.options.names
    )
    check_names(sheet, layout, tally)
    return sheet.profile(layout.kind, layout, tally)


def _offers(sheet: Sheet, layout: Layout, order: Chain) -> Iterator[Offer]:
    """For a name that comes twice: it may fill the places that are left, or be ranked again."""
    twice = repeated(list(chain.from_iterable(order))) or ""
    rows = [[cell for cell in row if cell] for row in sheet.top(*layout.columns) if twice in row]
    if is_no_choice(twice) or 2 * sum(row[-1] == twice != row[0] for row in rows) > len(rows):
        yield offer(f"{quoted(twice)} marks no choice", blank=[twice])
    if not (is_no_choice(twice) or _mostly_repeat(sheet, layout.columns)):
        yield KEEP_FIRST


def _mostly_repeat(sheet: Sheet, columns: Sequence[int]) -> bool:
    """Whether most rows have a cell twice, as grades such as `good` do and ballots do not."""
    top = sheet.top(*columns)
    chosen = ([x for x in row if not (is_no_choice(x) or sheet.is_blank(x))] for row in top)
    return sum(map(bool, map(repeated, chosen))) > max(2, len(top) / 2)


def _tier(cell: str) -> Tier:
    """The alternatives in one place: `a`, or the tie `a=b`. But `=1+1` and `<=5` are names."""
    if cell in ("", "?"):
        return ()
    if _HALF_BRACKET.fullmatch(cell):
        raise InvalidInputError(
            f"{quoted(cell)} has a stray bracket; write an order as a,b,c and a tie as a=b"
        )
    parts = [part.strip() for part in cell.split("=")]
    if all(parts) and not re.search("[<>]=", cell):
        return tuple(sorted(map(composed, parts)))
    return (composed(cell),)
