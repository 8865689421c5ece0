"""Any text is a valid name, so names are checked: they may be marks, counts or notation."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from exactrank.formats.counting import alternatives
from exactrank.formats.decimals import is_number
from exactrank.formats.headings import is_no_choice, place_of
from exactrank.formats.marks import AS_POSITIONS
from exactrank.formats.names import listed, rearranged, repeated
from exactrank.formats.offers import offer
from exactrank.formats.orders import Chain
from exactrank.formats.reading import quoted
from exactrank.formats.sheet import Layout, Sheet

_PUNCTUATION = re.compile(r"[^\w\s.'’-]++|(?<=\s)-(?=\s)|(?<=\s)x?\d++$")
_NOTATION = re.compile(r"[~≈∼≥≻>{}]|(?:^|\s)#\s|[:*×]\s\d++$")
_COUNT_AND_NAME = re.compile(r"\d++(?:\s*+x\s|[\s:×*,;.)])\s*+(\D.*)")
_BESIDE_A_COUNT = re.compile(r"^\d++(?:x?\W|$)|[\s(][x×]?\d++\)?$")
_AS_WRITTEN = offer("each name is an alternative, as it is written", names="exact")


def refuse_marks(sheet: Sheet, labels: Collection[str], columns: Sequence[int]) -> None:
    """Refuse a name that may mark no choice, such as `undervote`, or a lone word among ids."""
    others = {label for label in labels if not (label[0].isdecimal() and is_number(label))}
    numbered = len(labels) - len(others) > max(1, len(others))
    marks = [x for x in labels if is_no_choice(x) or (x in others if numbered else x == "0")]
    if marks and sheet.options.names != "exact":
        marks.sort()
        lines = (sheet.line_of([j], (marks[0],)) for j in columns if marks[0] in sheet.values(j))
        offers = [offer(f"no choice is marked by {listed(marks)}", blank=marks), _AS_WRITTEN]
        cause = f"{listed(marks)} may be an alternative, or mark no choice"
        raise sheet.source.error(cause, min(lines, default=None), offers)


def check_names(sheet: Sheet, layout: Layout, tally: Collection[Chain]) -> None:
    """Refuse names that may be no alternatives, unless they are to be taken exactly."""
    source, options, orders = sheet.source, sheet.options, list(tally)
    labels = sorted(alternatives(source, orders))
    if labels and all(sum(map(len, order)) < 2 for order in orders):
        _refuse_unsplit(sheet, layout, labels)
    refuse_marks(sheet, labels, layout.columns)
    if options.names == "exact":
        return
    if 0 in layout.columns and sheet.count is None:
        _refuse_notes(sheet, orders)
    ranks = [x for x in labels if place_of(x) and (not layout.unranked or x[-1].isalpha())]
    if options.reading != "order" and 2 * len(ranks) > len(labels):
        offers = [AS_POSITIONS, _AS_WRITTEN]
        raise source.error(f"{listed(labels[:3])} may be positions or names", offers=offers)
    if options.reading == "order" and layout.kind == "orders":
        return
    known = set(labels)
    counted = (x for x in labels if (n := _COUNT_AND_NAME.fullmatch(x)) and n[1] in known)
    signs = _names_that_hold_others, _names_with_other_words, _names_at_one_end
    held = chain.from_iterable(sign(labels, orders) for sign in signs)
    quotes = layout.kind == "orders"  # there a name with `>` was put in quotes
    noted = [x for x in labels if _NOTATION.search(x.replace(">", "") if quotes else x)]
    noted = [x for x in noted if not re.match("[<>]", x)]
    if name := next(chain(counted if options.count_column is None else (), held, noted), None):
        offers = [offer("a colon sets off a count or a voter", delimiter=":")] * (
            ":" in name and not sheet.headed
        )
        ends = {name in order[0] for order in orders if name in chain(*order)}
        if len(ends) > 1 or not (_NOTATION.search(name) or _BESIDE_A_COUNT.search(name)):
            offers.append(_AS_WRITTEN)
        raise source.error(
            f"{quoted(name)} may be more than a name; write a tie as a=b, an order as a>b, or "
            "3: a>b with its count, and no remark; --names exact takes names as they are",
            offers=offers,
        )


def _refuse_unsplit(sheet: Sheet, layout: Layout, labels: Sequence[str]) -> None:
    """Where no ballot ranks two alternatives, the rows may have another delimiter."""
    if sheet.options.delimiter is None and not layout.unranked:
        signs = [x for x in "|:/ " if 2 * sum(x in label for label in labels) > len(labels)]
        offers = [
            offer(f"{sign!r} separates the places", delimiter=sign.replace(" ", "space"))
            for sign in signs[: sheet.source.format == "CSV"]  # a frame is split already
        ]
        if not (rearranged(labels) or all(map(str.isdecimal, labels))):
            offers.append(offer("each ballot is a single choice", delimiter=sheet.delimiter))
        cause = f"no ballot ranks two of {listed(labels[:3])}; write an order as a>b>c"
        raise sheet.source.error(cause, offers=offers)


def _refuse_notes(sheet: Sheet, orders: Sequence[Chain]) -> None:
    """A first or last row that shares no name with the other ballots may be a note."""
    inner = set(chain.from_iterable(set(chain.from_iterable(orders[1:-1]))))
    for end in (0, -1) if len(inner) > 1 else ():
        order, cell = orders[end], sheet.cells(0)[end]
        apart = set(chain(*order)).isdisjoint(chain(inner, *orders[~end]))
        if order and order[0][0] in cell and apart:
            offers = [offer("it is a note", ignore=[cell]), _AS_WRITTEN]
            cause = f"{quoted(cell)} is unlike the other ballots"
            raise sheet.source.error(cause, sheet.lines[end], offers)


def _names_that_hold_others(labels: Sequence[str], orders: Sequence[Chain]) -> Iterator[str]:
    """Names such as `a: 5` beside `a`, or `a/b` beside `b/a`, that never share a ballot."""
    known = set(labels)
    pairs = [pair] if (pair := rearranged(labels)) else []
    for label in labels:
        parts = (part.strip() for part in _PUNCTUATION.split(label))
        pairs += [(label, part) for part in parts if part != label and part in known]
    ballots: dict[str, set[int]] = {name: set() for name in chain.from_iterable(pairs)}
    for number, order in enumerate(orders if pairs else ()):
        for name in filter(ballots.__contains__, chain.from_iterable(order)):
            ballots[name].add(number)
    return (name for name, other in pairs if ballots[name].isdisjoint(ballots[other]))


def _names_with_other_words(labels: Sequence[str], orders: Sequence[Chain]) -> Iterator[str]:
    """Names such as `Ann a` and `a or b` beside `a`, where each ballot has just one of them."""
    known = set(labels)
    holders: dict[str, set[str]] = {}
    for label in labels:
        words = re.findall(r"\w+", label)
        for part in map(" ".join, (words[:1], words[1:], words[:-1], words[-1:])):
            if part != label and part in known:
                holders.setdefault(part, {part}).add(label)
    for part, names in holders.items():
        if all(len(names.intersection(chain.from_iterable(order))) == 1 for order in orders):
            yield min(names - {part})


def _names_at_one_end(labels: Sequence[str], orders: Sequence[Chain]) -> Iterator[str]:
    """Names such as `Ann: a` and `Bob: a`, or bare numbers, that only begin or end every ballot."""
    words = {label: re.findall(r"\w+", label) for label in labels}
    for end, rest, inward in ((0, slice(1, None), -1), (-1, slice(-1), 0)):
        inner = set(chain.from_iterable({tier for order in orders for tier in order[rest]}))
        if any(inner.issuperset(order[end]) for order in orders if order):
            continue
        stems = {x: w[inward] for x, w in words.items() if w[1:]}
        stems |= {x: "" for x in labels if x.isdecimal()}
        usual = {stems.get(name) for name in inner}
        own = [x for x in stems if stems[x] not in usual]
        if (stem := repeated([stems[x] for x in own])) is not None and len(own) < len(labels):
            yield next(x for x in own if stems[x] == stem)
