"""Ballots that list their alternatives, best first: in one cell, or in a column for each place."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, count, pairwise

from exactrank.ballots import Profile
from exactrank.errors import InvalidInputError
from exactrank.formats import headings, orders
from exactrank.formats.header import NO_HEADER
from exactrank.formats.headings import ORDER, is_mark, is_no_choice, place_in, place_of, says
from exactrank.formats.names import composed, folded, rearranged, repeated
from exactrank.formats.options import AS_ORDER, AS_POSITIONS, AS_SCORES, AS_WRITTEN, Offer
from exactrank.formats.orders import Chain, looks_like_order, names_in, once_each, parse_ballot
from exactrank.formats.reading import listed, quoted
from exactrank.formats.sheet import Claim, Columns, Layout, Line, Sheet, holder, most, top, values
from exactrank.formats.table import Column

_RACES_TRIED = 40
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
    for x in sheet.filled:
        if any(map(looks_like_order, x.sample)):
            alone = len(sheet.open) == 1 or not sheet.headed
            yield Layout("orders", [x], Claim.DECLARED if alone else _as_orders(x), sheet.only([x]))
        elif not x.is_numeric:
            claims = {sign: _as_lists(x, sign, chosen=x in sheet.chosen) for sign in ";,|\n "}
            sign = max(claims, key=claims.__getitem__)
            yield Layout("orders", [x], claims[sign], sheet.only([x]), separator=sign)


def _as_orders(column: Column) -> Claim:
    """Remarks may have a `>` too, but are not mostly made of names that recur in various orders."""
    parts = {cell: _items(cell.replace("=", ">"), ">") for cell in column.sample}
    names = {name for cell in filter(looks_like_order, parts) for name in parts[cell]}
    if not most(names.issuperset(parts[cell]) for cell in column.sample):
        return Claim.NONE
    recur = repeated([name for items in parts.values() for name in items if name in names])
    return Claim.DECLARED if recur or column.says(f"(.* )?({ORDER}|rank)( .*)?") else Claim.POSSIBLE


def _as_lists(column: Column, sign: str, *, chosen: bool) -> Claim:
    """Lists are orders if they put the same items in various orders. Ticked boxes do not."""
    lists, headed = [_items(cell, sign) for cell in column.sample], chosen or column.says(ORDER)
    if 2 * sum(len(items) > 1 for items in lists) < len(lists) + (not headed):
        return Claim.NONE
    usual = Counter(map(frozenset, lists)).most_common(1)[0][0]
    alike = [items for items in lists if usual == frozenset(items)]
    varied = 2 * len(alike) > len(lists) and len(set(alike)) > 1
    if sign == " ":  # `<` is no name, and two words that never part may be one
        if not (varied and column.heading and all(re.search(r"\w", item) for item in usual)):
            return Claim.NONE
        joined = set.intersection(*(set(pairwise(items)) for items in alike))
        return Claim.DECLARED if headed or (len(usual) > 2 and not joined) else Claim.POSSIBLE
    steps = {step for items in lists for step in pairwise(items)}
    disagree = any(step[::-1] in steps for step in steps)  # as `Doe, J` and `Roe, K` do not
    unanimous = alike == lists and column.sample[0].endswith(";")  # as forms end lists
    if varied or unanimous or (headed and (disagree or sign != ",")):
        return Claim.DECLARED
    return Claim.POSSIBLE if sign == ";" or disagree else Claim.NONE


def _items(cell: str, separator: str) -> tuple[str, ...]:
    if separator == "," and _IN_BRACKETS.fullmatch(cell):  # as Python and JSON write lists
        return tuple("".join(x) for x in re.findall(r""""([^"]*)"|'([^']*)'|(\d+)""", cell))
    cell = re.sub(r"(?m)^\d++[.:)] ", "", cell) if separator == "\n" else cell  # numbered lines
    return tuple(filter(None, map(str.strip, cell.split(separator))))


def place_layouts(sheet: Sheet) -> Iterator[Layout]:
    """Each run of headings that count up under one stem, such as `Rank 1` and `Rank 2`."""
    found = {x: heading for x in sheet.open if (heading := place_in(x.heading))}
    worded = [heading for heading in found.values() if heading[2]]
    one_race = headings.counts_up([place for _, place, _ in worded])  # then the stems may differ
    groups: dict[tuple[str, bool, int], dict[int, Column]] = defaultdict(dict)
    for x, (stem, place, is_worded) in found.items():
        stem = worded[0][0] if one_race and is_worded else stem
        race = next(k for k in count() if place not in groups[stem, is_worded, k])
        groups[stem, is_worded, race][place] = x  # a heading that comes again starts another race
    for (stem, is_worded, _), group in [x for x in groups.items() if len(x[1]) > 1][:_RACES_TRIED]:
        columns = [group[place] for place in sorted(group, reverse=says(stem, _POINTS))]
        whole = min(group) <= 1 or sheet.chosen or sheet.options.ignore
        counted = whole if is_worded else headings.counts_up(list(group)) or says(stem, _POINTS)
        if counted and any(x.sample for x in columns):
            claim = _as_places(sheet, stem, columns, worded=is_worded)
            way = sheet.only(columns, stem) if claim == Claim.DECLARED else AS_ORDER
            last = is_worded or bool(stem and columns[2:])
            yield Layout("places", columns, claim, way, unranked_last=last)


def _as_places(sheet: Sheet, stem: str, columns: Columns, *, worded: bool) -> Claim:
    """`Platz 1` declares an order, and `Topping 1` does not. `Option 1` may be what was offered."""
    if sheet.options.reading == "order":
        return Claim.DECLARED
    pooled = len(columns) > 2 and says(stem, _CODE, _PICKS) and _odd_columns(columns) != columns
    declared = pooled or not stem or says(stem, _ORDERS, _POINTS)
    if not worded and (not declared or any(x.is_numeric for x in columns) or _repeat(columns)):
        return Claim.NONE
    picks = names_in([*values(columns), *(x.heading for x in columns), *"123456789abcde"])
    others = [x for x in {*sheet.filled} - {*columns} if not x.says(headings.BOOKKEEPING)]
    chosen = columns[0].says(r"choice \d") and any(x.says(_CHOSEN) for x in others)
    picked = (x.says(_CHOSEN, r".* \d") or picks >= names_in(x.sample) for x in others)
    offered = chosen or (stem and says(stem, _PICKS) and any(picked))
    return Claim.LIKELY if offered else Claim.DECLARED


def plain_places(sheet: Sheet) -> Iterator[Layout]:
    """All open columns as places. That is the default, unless headings say something else."""
    options, columns = sheet.options, sheet.filled
    named = columns[1:] and columns[1].index < sheet.headed  # one may head all the places
    two_names = options.header and sheet.source.frame is None and len(values(columns)) == 2
    if columns and (not named or two_names or options.reading == "order"):
        yield Layout("places", columns, Claim.DEFAULT, AS_ORDER)
    elif columns and not _repeat(columns):
        yield Layout("places", columns, Claim.POSSIBLE, AS_ORDER)


def _repeat(columns: Columns) -> bool:
    """Whether most rows have a cell twice, as grades such as `good` do and ballots do not."""
    repeats = [bool(repeated([x for x in row if not is_no_choice(x)])) for row in top(columns)]
    return sum(repeats) > 2 and most(repeats)


def _check_undeclared(sheet: Sheet, columns: Columns) -> None:
    """Where no heading declares the places, all columns must draw on one pool of names."""
    options = sheet.options
    numbers = columns[1:] and all(is_mark(x) or is_no_choice(x) for x in values(columns))
    if columns[1:] and not (sheet.chosen or (options.count_column == "none" and not sheet.headed)):
        strays = _odd_end(columns) if numbers else _odd_columns(columns)
        keep = sheet.only(columns) if sheet.headed else Offer("keep it", count_column="none")
        if len(strays) < len(columns) or len(sheet) > 2:
            offers = [] if sheet.headed and strays[1:] else [keep]
            sheet.refuse(strays, "may be no part of the ballots", *offers)
    if numbers and options.reading != "order":
        raise sheet.error("no header says what the numbers are", AS_ORDER, AS_POSITIONS, AS_SCORES)
    if len(sheet) == 1 and not sheet.headed and options.header is None:
        raise sheet.error("the only row may be a header", NO_HEADER, line=sheet.cells.lines[0])


def _odd_columns(columns: Columns) -> list[Column]:
    """Those that share no name with the rest. Voters may agree on a place, but hardly on a date."""
    uses = Counter(name for x in columns for name in names_in(x.values))
    names = not all(re.search(r"\d", cell) for cell in values(columns))
    agreed = (x for x in columns if len(x.values) == 1 and (x.says(ORDER) or not x.heading))
    places = {x for x in agreed if not (names and re.fullmatch(r"[\d\W]+|.*@.*", x.sample[0]))}
    lone = (x for x in columns if x.values and all(uses[name] == 1 for name in names_in(x.values)))
    return [x for x in lone if x not in places]


def _odd_end(columns: Columns) -> list[Column]:
    """Among numbers, a count or an id stands at one end, and is greatest or spoils the pool."""
    greatest = max(values(columns), key=lambda cell: (len(cell), cell))
    for end, rest in ((columns[0], columns[1:]), (columns[-1], columns[:-1])):
        pools = [len({frozenset(filter(None, row)) for row in top(x)}) for x in (columns, rest)]
        if pools[0] > 1 and (greatest not in values(rest) or (rest[1:] and pools[1] == 1)):
            return [end]
    return []


def read_places(sheet: Sheet, layout: Layout) -> Profile:
    """The ballots of the layouts `orders` and `places`."""
    columns, by_signs = layout.columns, layout.kind == "orders" and not layout.separator
    if layout.claim == Claim.DEFAULT:
        _check_undeclared(sheet, columns)
    if headings.worst_first(columns[0].heading) and not (sheet.options.reading or by_signs):
        cause = f"{columns[0]} may put the worst first; write the best first"
        raise sheet.error(cause, *([] if layout.separator else [AS_ORDER]))
    without_blanks = cache(lambda names: tuple(filter(sheet.is_filled, names)))
    tier = cache(lambda cell: _tier(cell) if sheet.is_filled(cell) else ())

    def order_of(row: Line) -> Chain:
        tiers: Iterable[Line]
        if by_signs:
            tiers = parse_ballot(row[0]) if row[0] != "?" and sheet.is_filled(row[0]) else ()
        else:
            tiers = map(tier, _items(row[0], layout.separator) if layout.separator else row)
        order = tuple(filter(None, map(without_blanks, tiers)))
        return once_each(sheet.source, order, _offers_for_repeats(columns, order))

    last = layout.unranked_last
    profile = sheet.profile(layout.kind, columns, sheet.tally(columns, order_of), last=last)
    ballots = [[profile.labels[i] for tier in x.tiers for i in tier] for x in profile.ballots]
    _check_names(sheet, layout, sorted(profile.labels), list(filter(None, ballots)))
    return profile


def _tier(cell: str) -> Line:
    """The alternatives in one place: `a`, or the tie `a=b`. But `=1+1` and `<=5` are names."""
    if _HALF_BRACKET.fullmatch(cell):
        advice = "write an order as a,b,c and a tie as a=b"
        raise InvalidInputError(f"{quoted(cell)} has a stray bracket; {advice}")
    parts = [part.strip() for part in cell.split("=")]
    tied = all(parts) and not re.search("[<>]=", cell)
    return () if cell == "?" else tuple(sorted(map(composed, parts if tied else [cell])))


def _offers_for_repeats(columns: Columns, order: Chain) -> Iterator[Offer]:
    """A name that comes twice may fill the places that are left, or be ranked again."""
    twice = repeated(list(chain.from_iterable(order))) or ""
    rows = [[*filter(None, row)] for row in top(columns) if twice in row]
    if is_no_choice(twice) or most(row[-1] == twice != row[0] for row in rows):
        yield Offer(f"{quoted(twice)} marks no choice", blank=[twice])
    if not (is_no_choice(twice) or _repeat(columns)):
        yield orders.KEEP_FIRST


def refuse_no_choices(sheet: Sheet, labels: Collection[str], columns: Columns) -> None:
    """Refuse a name that may mark no choice, such as `undervote`, or a lone word among ids."""
    others = {label for label in labels if not (label[0].isdecimal() and is_mark(label))}
    odd = others if len(labels) - len(others) > max(1, len(others)) else {"0"}
    odd |= {"0", "99", "999"} - columns[0].values if columns[1:] else set()  # never a first choice
    found = sorted(label for label in labels if is_no_choice(label) or label in odd)
    if found and sheet.options.names != "exact":
        offers = Offer(f"no choice is marked by {listed(found)}", blank=found), AS_WRITTEN
        raise holder(columns, found[0]).refusal(found[0], "may be a name, or no choice", *offers)


def _check_names(sheet: Sheet, layout: Layout, labels: list[str], ballots: list[list[str]]) -> None:
    """Any text is a valid name, so refuse those that may be marks, notes, counts or notation."""
    options, first = sheet.options, sheet.columns[0]
    if max(map(len, ballots), default=0) == 1 and not (options.delimiter or layout.unranked_last):
        signs = [x for x in "|:/ " if not sheet.columns[1:] and most(x in name for name in labels)]
        offers = [Offer("it parts the places", delimiter=x.replace(" ", "space")) for x in signs]
        if not (rearranged(labels) or all(map(str.isdecimal, labels))):
            offers += [Offer("each ballot is a single choice", delimiter=sheet.source.delimiter)]
        raise sheet.error(f"no ballot ranks two of {listed(labels)}, as a>b does", *offers)
    refuse_no_choices(sheet, labels, layout.columns)
    if options.names == "exact" or (options.reading == "order" and layout.kind == "orders"):
        return
    ranks = (place_of(x) and (not layout.unranked_last or x[-1].isalpha()) for x in labels)
    if options.reading != "order" and most(ranks):
        raise sheet.error(f"{listed(labels)} may be positions or names", AS_POSITIONS, AS_WRITTEN)
    quotes = layout.kind == "orders"  # there a name with `>` was put in quotes
    noted = (x for x in labels if _NOTATION.search(x) or (">" in x[1:] and not quotes))
    if name := next(chain(_with_more_attached(labels, ballots), noted), None):
        offers = [Offer("a colon sets off a count or a voter", delimiter=":")] * (":" in name)
        moves = len({ballot[0] == name for ballot in ballots if name in ballot}) > 1
        if moves or not (_NOTATION.search(name) or _BESIDE_A_COUNT.search(name)):
            offers.append(AS_WRITTEN)
        cause = f"{quoted(name)} may be more than a name; write a tie as a=b, an order as a>b, or "
        cause += "3: a>b with its count, and no remark; --names exact takes names as they are"
        raise sheet.error(cause, *offers)
    uses = Counter(chain.from_iterable(ballots))
    for end in (0, -1) if ballots[2:] and first in layout.columns and not sheet.count else ():
        cell, names = first.cells[end], ballots[end]
        alone = all(uses[x] == 1 for x in names) and len(uses) > len(names) + 1
        if alone and folded(names[0]) in folded(cell):
            note = Offer("it is a note", ignore=[f"{first.ref}={cell}"])
            raise first.refusal(cell, "is unlike the other ballots", note, AS_WRITTEN)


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
