"""Ballots that list their alternatives, best first: in one cell, or in a column for each place."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, pairwise
from typing import NoReturn

from exactrank.ballots import Profile
from exactrank.errors import InvalidInputError
from exactrank.formats import headings
from exactrank.formats.counting import KEEP_FIRST, alternatives, once_each, with_usual_names
from exactrank.formats.headings import ORDER, is_mark, is_no_choice, place_in, place_of, says
from exactrank.formats.names import composed, folded, listed, rearranged, repeated
from exactrank.formats.offers import Offer, offer
from exactrank.formats.orders import Chain, Tier, looks_like_order, parse_ballot
from exactrank.formats.reading import quoted
from exactrank.formats.sheet import Claim, Layout, Line, Sheet, most

AS_ORDER = offer("the cells are alternatives, best first", ranking_columns="order")
AS_POSITIONS = offer("the numbers are positions, and 1 is best", ranking_columns="positions")
AS_SCORES = offer("the greatest number is best", ranking_columns="scores")
ONE_CELL = offer("a line is one order, and its delimiter is part of names", delimiter="tab")
_AS_WRITTEN = offer("each name is an alternative, as it is written", names="exact")

_POINTS = "points?|pts?"
_ORDERS = (  # stems that say that the numbered headings are places
    r"(.* )?(rank\w*|order|choices?|places?|pref\w*|priorit\w+|top|favou?rites?|platz|rang|wahl"
    r"|wunsch|choix|opci[oó]n|opção|lugar|puesto|scelta|keuze|voorkeur|miejsce|место)( .*)?"
)
_CODE = r"(?!q$)([a-z]|\d+)( ([a-z]|\d+))*"  # a stem that names nothing, as of `V1` or `Q1[1]`
_PICKS = "|(.* )?(option|candidate|pick|vote|selection|nominee|alternative)"  # empty in `#1`
_CHOSEN = "chosen|selected|picked|(correct )?answer|correct|best|worst"
_HALF_BRACKET = re.compile(r"\{.*|.*\}|\[[^\]]*|[^\[]*\]|\([^)]*", re.DOTALL)
_IN_BRACKETS = re.compile(r"""\[(?:\s*+(?:"[^"]*+"|'[^']*+'|\d++)\s*+,?)*+\]""")
_NOTATION = re.compile(r"(?<!^)[~≈∼≥≻{}]|(?:^|\s)#\s|[:*×]\s\d++$")
_BESIDE_A_COUNT = re.compile(r"^\d++(?:x?\W|$)|[\s(][x×]?\d++\)?$")
_PUNCTUATION = re.compile(r"[^\w\s.'’-]++|(?<=\s)-(?=\s)|(?<=\s)x?\d++$|^\d++[x.]?\s")


def order_layouts(sheet: Sheet) -> Iterator[Layout]:
    """Each column of orders such as `a>b=c`, or of lists."""
    for j in sheet.open:
        if any(map(looks_like_order, sheet.sample(j))):
            yield Layout("orders", [j], _claim_of_orders(sheet, j), sheet.only([j]))
        elif sheet.sample(j) and not sheet.is_numeric(j):
            claims = {sign: _claim_of_lists(sheet, j, sign) for sign in ";,|\n "}
            sign = max(claims, key=claims.__getitem__)
            yield Layout("orders", [j], claims[sign], sheet.only([j]), separator=sign)


def _claim_of_orders(sheet: Sheet, column: int) -> Claim:
    """Remarks may have a `>` too, but are not mostly made of names that recur in various orders."""
    if len(sheet.open) == 1 or not sheet.headed:
        return Claim.DECLARED
    parts = {cell: _items(cell.replace("=", ">"), ">") for cell in sheet.sample(column)}
    names = {name for cell in filter(looks_like_order, parts) for name in parts[cell]}
    ballots = {cell for cell in parts if names.issuperset(parts[cell])}
    if not most(cell in ballots for cell in sheet.sample(column)):
        return Claim.NONE
    recur = repeated([name for cell in ballots for name in parts[cell]])
    headed = sheet.says(column, f"(.* )?({ORDER}|rank)( .*)?")
    return Claim.DECLARED if recur or headed else Claim.POSSIBLE


def _claim_of_lists(sheet: Sheet, column: int, sign: str) -> Claim:
    """Lists are orders if they put the same items in various orders. Ticked boxes do not."""
    lists = [_items(cell, sign) for cell in sheet.sample(column)]
    headed = column in sheet.chosen or sheet.says(column, ORDER)
    if 2 * sum(len(items) > 1 for items in lists) < len(lists) + (not headed):
        return Claim.NONE
    usual = Counter(map(frozenset, lists)).most_common(1)[0][0]
    alike = [items for items in lists if usual == frozenset(items)]
    varied = 2 * len(alike) > len(lists) and len(set(alike)) > 1
    if sign == " ":  # `<` is no name, and two words that never part may be one
        if not (varied and sheet.headed and all(re.search(r"\w", item) for item in usual)):
            return Claim.NONE
        joined = set.intersection(*(set(pairwise(items)) for items in alike))
        return Claim.DECLARED if headed or (len(usual) > 2 and not joined) else Claim.POSSIBLE
    steps = {step for items in lists for step in pairwise(items)}
    disagree = any(step[::-1] in steps for step in steps)  # as `Doe, J` and `Roe, K` do not
    unanimous = alike == lists and sheet.sample(column)[0].endswith(";")  # as forms end lists
    if varied or unanimous or (headed and (disagree or sign != ",")):
        return Claim.DECLARED
    return Claim.POSSIBLE if sign == ";" or disagree else Claim.NONE


def _items(cell: str, separator: str) -> tuple[str, ...]:
    if separator == "," and _IN_BRACKETS.fullmatch(cell):  # as Python and JSON write lists
        return tuple("".join(x) for x in re.findall(r""""([^"]*)"|'([^']*)'|(\d+)""", cell))
    if separator == "\n":  # lines may have their numbers
        cell = re.sub(r"(?m)^\d++[.:)] ", "", cell)
    return tuple(filter(None, map(str.strip, cell.split(separator))))


def place_layouts(sheet: Sheet) -> Iterator[Layout]:
    """Each run of headings that count up under one stem, such as `Rank 1` and `Rank 2`."""
    found = {j: x for j in sheet.open if j < sheet.headed and (x := place_in(sheet.names[j]))}
    worded = [(stem, place) for stem, place, is_worded in found.values() if is_worded]
    one_race = headings.counts_up([place for _, place in worded])  # then the stems may differ
    groups: dict[tuple[str, bool, int], dict[int, int]] = {}
    seen: Counter[tuple[str, int, bool]] = Counter()  # a heading that comes again is a new race
    for j, heading in found.items():
        stem, place, is_worded = heading
        stem = worded[0][0] if one_race and is_worded else stem
        groups.setdefault((stem, is_worded, seen[heading]), {})[place] = j
        seen[heading] += 1
    for (stem, is_worded, _), group in groups.items():
        columns = [group[place] for place in sorted(group, reverse=says(stem, _POINTS))]
        whole = min(group) <= 1 or sheet.options.column or sheet.options.ignore
        declared = whole if is_worded else _are_places(sheet, stem, group)
        if declared and columns[1:] and any(map(sheet.sample, columns)):
            way, last = sheet.only(columns, stem), is_worded or bool(stem and columns[2:])
            if sheet.options.reading != "order" and _may_be_on_offer(sheet, stem, columns):
                yield Layout("places", columns, Claim.LIKELY, AS_ORDER)
            else:
                yield Layout("places", columns, Claim.DECLARED, way, unranked_last=last)


def _are_places(sheet: Sheet, stem: str, numbered: dict[int, int]) -> bool:
    """Whether numbered headings declare an order, as `Platz 1` does and `Topping 1` does not."""
    columns, told = list(numbered.values()), sheet.options.reading == "order"
    if not (headings.counts_up(list(numbered)) or says(stem, _POINTS)):
        return False
    if told or any(map(sheet.is_numeric, columns)):
        return told
    pooled = len(columns) > 2 and _lone_columns(sheet, columns) != columns
    declared = not stem or says(stem, _ORDERS, _POINTS) or (says(stem, _CODE, _PICKS) and pooled)
    return declared and not _mostly_repeat(sheet, columns)


def _may_be_on_offer(sheet: Sheet, stem: str, columns: Sequence[int]) -> bool:
    """Whether `Option 1..3` may list what was on offer, and another column decide among them."""
    others = [j for j in sheet.open if j not in columns and sheet.sample(j)]
    chosen = any(sheet.says(j, _CHOSEN) for j in others)
    if not (stem and says(stem, _PICKS)):
        return chosen and says(sheet.names[columns[0]], r"choice \d")
    picks = names_in(sheet, *columns) | {folded(sheet.names[j]) for j in columns}
    picks |= {code for k in range(len(columns)) for code in (folded(str(k + 1)), chr(ord("a") + k))}
    return chosen or any(
        sheet.says(j, r".* \d") or picks.issuperset(map(folded, sheet.sample(j)))  # as `Share 1`
        for j in others
        if not sheet.says(j, headings.BOOKKEEPING)
    )


def downward_layouts(sheet: Sheet) -> Iterator[Layout]:
    """Each column may be a ballot, if names come twice in a row but never in a column."""
    text = [j for j in sheet.open if sheet.sample(j) and not sheet.is_numeric(j)]
    across = (repeated([*filter(None, row)]) for row in sheet.top(*text))
    if text[2:] and not any(repeated(sheet.sample(j)) for j in text) and any(across):
        down = offer("each column is a ballot, with the best at the top", transpose=True)
        yield Layout("downward", text, Claim.LIKELY, down)


def plain_places(sheet: Sheet) -> Iterator[Layout]:
    """All open columns as places. That is the default, unless headings say something else."""
    options, columns = sheet.options, list(filter(sheet.sample, sheet.open))
    named = columns[1:] and columns[1] < sheet.headed  # one heading may stand over all the places
    two_names = options.header and sheet.source.format == "CSV" and len(sheet.values(*columns)) == 2
    if columns and (not named or two_names or options.reading == "order"):
        yield Layout("places", columns, Claim.DEFAULT, AS_ORDER)
    elif columns and not _mostly_repeat(sheet, columns):
        yield Layout("places", columns, Claim.POSSIBLE, AS_ORDER)


def names_in(sheet: Sheet, *columns: int) -> set[str]:
    """The names in these columns, whatever their case."""
    return {folded(x) for cell in sheet.values(*columns) for x in re.split("[>=]", cell)} - {""}


def _lone_columns(sheet: Sheet, columns: Sequence[int]) -> list[int]:
    """The columns that share no name with the others."""
    names = {j: names_in(sheet, j) for j in columns}
    uses = Counter(chain.from_iterable(names.values()))
    return [j for j in columns if names[j] and all(uses[name] == 1 for name in names[j])]


def _mostly_repeat(sheet: Sheet, columns: Sequence[int]) -> bool:
    """Whether most rows have a cell twice, as grades such as `good` do and ballots do not."""
    top = sheet.top(*columns)
    chosen = ([x for x in row if not (is_no_choice(x) or sheet.is_blank(x))] for row in top)
    return sum(map(bool, map(repeated, chosen))) > max(2, len(top) / 2)


def _check_undeclared(sheet: Sheet, columns: Sequence[int]) -> None:
    """Where no heading declares the places, all columns must draw on one pool of names."""
    options, cells = sheet.options, sheet.values(*columns)
    numbers = columns[1:] and all(is_mark(cell) or is_no_choice(cell) for cell in cells)
    confirmed = sheet.chosen or (options.count_column == "none" and not sheet.headed)
    if columns[1:] and not confirmed:
        with sheet.source.at(sheet.lines[0]):
            _tier(sheet.cells(columns[0])[0])  # in `[a,b,c]` the brackets are the cause
        strays = list((_odd_ends if numbers else _odd_columns)(sheet, columns))
        if strays and (len(strays) < len(columns) or len(sheet.lines) > 2):
            keep = sheet.only(columns) if sheet.headed else offer("keep it", count_column="none")
            offers = sheet.without(strays) + ([] if sheet.headed and strays[1:] else [keep])
            raise sheet.error(f"{sheet.titles(*strays)} may be no part of the ballots", *offers)
    if numbers and options.reading != "order":
        raise sheet.error("no header says what the numbers are", AS_ORDER, AS_POSITIONS, AS_SCORES)
    if len(sheet.lines) == 1 and not sheet.headed and options.header is None:
        ballot = offer("it is a ballot", header=False)
        raise sheet.error("the only row may be a header", ballot, line=sheet.lines[0])


def _odd_columns(sheet: Sheet, columns: Sequence[int]) -> Iterator[int]:
    """The lone columns. Voters may all agree on a place, but hardly on a date among names."""
    names = not all(re.search(r"\d", cell) for cell in sheet.values(*columns))
    for j in _lone_columns(sheet, columns):
        date = names and re.fullmatch(r"[\d\W]+|.*@.*", sheet.sample(j)[0])
        if date or len(sheet.values(j)) > 1 or (j < sheet.headed and not sheet.says(j, ORDER)):
            yield j


def _odd_ends(sheet: Sheet, columns: Sequence[int]) -> list[int]:
    """Among numbers, a count or an id stands at one end, and is greatest or spoils the pool."""

    def same_items(those: Sequence[int]) -> bool:
        return len({frozenset(filter(None, row)) for row in sheet.top(*those)}) == 1

    greatest = max(sheet.values(*columns), key=lambda cell: (len(cell), cell))
    for j, rest in ((columns[0], columns[1:]), (columns[-1], columns[:-1])):
        odd = greatest not in sheet.values(*rest) or (rest[1:] and same_items(rest))
        if odd and not same_items(columns):
            return [j]
    return []


def read_places(sheet: Sheet, layout: Layout) -> Profile:
    """The ballots of the layouts `orders` and `places`."""
    columns, options = layout.columns, sheet.options
    by_signs = layout.kind == "orders" and not layout.separator
    if layout.claim == Claim.DEFAULT:
        _check_undeclared(sheet, columns)
    if headings.worst_first(sheet.names[columns[0]]) and not (options.reading or by_signs):
        cause = f"{sheet.titles(columns[0])} may put the worst first; write the best first"
        raise sheet.error(cause, *([] if layout.separator else [AS_ORDER]))
    without_blanks = cache(lambda names: tuple(x for x in names if not sheet.is_blank(x)))
    tier = cache(lambda cell: () if sheet.is_blank(cell) else _tier(cell))

    def order_of(row: Line) -> Chain:
        tiers: Iterable[Tier]
        if by_signs:
            tiers = () if row[0] == "?" or sheet.is_blank(row[0]) else parse_ballot(row[0])
        else:
            tiers = map(tier, _items(row[0], layout.separator) if layout.separator else row)
        order = tuple(filter(None, map(without_blanks, tiers)))
        offers = _offers_for_repeats(sheet, columns, order)
        return once_each(order, keep_first=options.repeats == "first", offers=offers)

    tally = with_usual_names(sheet.source, sheet.tally(columns, order_of), options.names)
    _check_names(sheet, layout, tally)
    return sheet.profile(layout.kind, layout, tally)


def _tier(cell: str) -> Tier:
    """The alternatives in one place: `a`, or the tie `a=b`. But `=1+1` and `<=5` are names."""
    if cell in ("", "?"):
        return ()
    if _HALF_BRACKET.fullmatch(cell):
        raise InvalidInputError(
            f"{quoted(cell)} has a stray bracket; write an order as a,b,c and a tie as a=b"
        )
    parts = [part.strip() for part in cell.split("=")]
    tied = all(parts) and not re.search("[<>]=", cell)
    return tuple(sorted(map(composed, parts if tied else [cell])))


def _offers_for_repeats(sheet: Sheet, columns: Sequence[int], order: Chain) -> Iterator[Offer]:
    """A name that comes twice may fill the places that are left, or be ranked again."""
    twice = repeated(list(chain.from_iterable(order))) or ""
    rows = [[*filter(None, row)] for row in sheet.top(*columns) if twice in row]
    if is_no_choice(twice) or most(row[-1] == twice != row[0] for row in rows):
        yield offer(f"{quoted(twice)} marks no choice", blank=[twice])
    if not (is_no_choice(twice) or _mostly_repeat(sheet, columns)):
        yield KEEP_FIRST


def refuse_no_choices(sheet: Sheet, labels: Collection[str], columns: Sequence[int]) -> None:
    """Refuse a name that may mark no choice, such as `undervote`, or a lone word among ids."""
    others = {label for label in labels if not (label[0].isdecimal() and is_mark(label))}
    odd = others if len(labels) - len(others) > max(1, len(others)) else {"0"}
    found = sorted(label for label in labels if is_no_choice(label) or label in odd)
    if found and sheet.options.names != "exact":
        offers = [offer(f"no choice is marked by {listed(found)}", blank=found), _AS_WRITTEN]
        raise sheet.bad_cell(columns, found[0], "may be an alternative, or mark no choice", *offers)


def _check_names(sheet: Sheet, layout: Layout, orders: Collection[Chain]) -> None:
    """Any text is a valid name, so refuse those that may be marks, notes, counts or notation."""
    options, labels = sheet.options, sorted(alternatives(sheet.source, orders))
    ballots = [list(chain.from_iterable(order)) for order in orders if order]
    if max(map(len, ballots), default=0) == 1 and not (options.delimiter or layout.unranked_last):
        _refuse_unsplit(sheet, labels)
    refuse_no_choices(sheet, labels, layout.columns)
    if options.names == "exact" or (options.reading == "order" and layout.kind == "orders"):
        return
    ranks = (place_of(x) and (not layout.unranked_last or x[-1].isalpha()) for x in labels)
    if options.reading != "order" and most(ranks):
        raise sheet.error(f"{listed(labels)} may be positions or names", AS_POSITIONS, _AS_WRITTEN)
    quotes = layout.kind == "orders"  # there a name with `>` was put in quotes
    noted = (x for x in labels if _NOTATION.search(x) or (">" in x[1:] and not quotes))
    if name := next(chain(_with_more_attached(labels, ballots), noted), None):
        offers = [offer("a colon sets off a count or a voter", delimiter=":")] * (":" in name)
        moves = len({ballot[0] == name for ballot in ballots if name in ballot}) > 1
        if moves or not (_NOTATION.search(name) or _BESIDE_A_COUNT.search(name)):
            offers.append(_AS_WRITTEN)
        raise sheet.error(
            f"{quoted(name)} may be more than a name; write a tie as a=b, an order as a>b, or "
            "3: a>b with its count, and no remark; --names exact takes names as they are",
            *offers,
        )
    uses = Counter(chain.from_iterable(ballots))
    for end in (0, -1) if ballots[2:] and 0 in layout.columns and sheet.count is None else ():
        cell, names = sheet.cells(0)[end], ballots[end]
        alone = all(uses[x] == 1 for x in names) and len(uses) > len(names) + 1
        if alone and folded(names[0]) in folded(cell):
            note = offer("it is a note", ignore=[cell])
            raise sheet.bad_cell([0], cell, "is unlike the other ballots", note, _AS_WRITTEN)


def _refuse_unsplit(sheet: Sheet, labels: Sequence[str]) -> NoReturn:
    """Where no ballot ranks two alternatives, the rows may have another delimiter."""
    whole_lines = sheet.source.format == "CSV" and len(sheet.names) == 1
    signs = [sign for sign in "|:/ " if whole_lines and most(sign in name for name in labels)]
    offers = [offer(f"{x!r} parts the places", delimiter=x.replace(" ", "space")) for x in signs]
    if not (rearranged(labels) or all(map(str.isdecimal, labels))):
        offers.append(offer("each ballot is a single choice", delimiter=sheet.delimiter))
    raise sheet.error(f"no ballot ranks two of {listed(labels)}; write an order as a>b>c", *offers)


def _with_more_attached(labels: Sequence[str], ballots: Sequence[list[str]]) -> Iterator[str]:
    """Names such as `a: 5`, `Ann a` or `a/b`, which may be one alternative with more attached.

    No ballot has two of them. Either punctuation sets off a name; or every ballot has one, and
    all hold the shortest; or they end alike and only begin ballots, or the reverse.
    """
    words = {name: ["0"] if name.isdecimal() else re.findall(r"\w+", name) for name in labels}
    holders, by_word = defaultdict[str, set[int]](set), defaultdict[str, set[str]](set)
    if not repeated([word for name in labels for word in set(words[name])]):
        return
    for number, ballot in enumerate(ballots):
        for name in ballot:
            holders[name].add(number)
    for name in labels:
        parts = (part.strip() for part in _PUNCTUATION.split(name))
        if any(x != name and x in holders and holders[x].isdisjoint(holders[name]) for x in parts):
            yield name
        for word in words[name]:
            by_word[word].add(name)
    firsts, lasts = {ballot[0] for ballot in ballots}, {ballot[-1] for ballot in ballots}
    firsts = firsts if all(firsts.isdisjoint(ballot[1:]) for ballot in ballots) else set()
    lasts = lasts if all(lasts.isdisjoint(ballot[:-1]) for ballot in ballots) else set()
    for word, names in by_word.items():
        having = [number for name in names for number in holders[name]]
        if 1 < len(names) < len(labels) and len(set(having)) == len(having):
            shortest = set(words[min(sorted(names), key=len)])
            held = len(having) == len(ballots) and all(shortest <= {*words[x]} for x in names)
            at_an_end = [x for x in names & firsts if words[x][-1] == word][1:]
            if held or at_an_end or [x for x in names & lasts if words[x][0] == word][1:]:
                yield max(sorted(names), key=len)
