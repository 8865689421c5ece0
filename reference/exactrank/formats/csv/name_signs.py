"""Signs that names in a table of ballots are no alternatives, but ranks, marks or notation."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain

from exactrank.formats.csv.header import place_of
from exactrank.formats.csv.layout import Layout
from exactrank.formats.csv.options import Options
from exactrank.formats.csv.surveys import list_separator
from exactrank.formats.decimals import NOT_AVAILABLE
from exactrank.formats.names import listed, rearranged, repeated
from exactrank.formats.orders import Chain, looks_like_order
from exactrank.formats.reading import Source, quoted
from exactrank.formats.table import Row

_NO_CHOICE = re.compile(
    r"(?i)[-–—]++|\W*+(?:blank|skipped|none|exhausted|(?:under|over) ?vote|no selection)\W*+"
)
_PUNCTUATION = re.compile(r"[^\w\s.'’-]++|(?<=\s)-(?=\s)|(?<=\s)x?\d++$")
_NOTATION = re.compile(r"[~≈∼≥{}]|=>|(?:^|\s)#\s|:\s\d++$")


def refuse_unsplit_rows(source: Source, rows: Sequence[Row]) -> None:
    """Before a header is sought: rows of one cell may be orders with another delimiter."""
    if not any(len(c) > 1 or looks_like_order(c[0]) or "=" in c[0] for _, c in rows):
        cells = [cells[0] for _, cells in rows]
        if not list_separator(cells[1:]):
            _refuse_unsplit_orders(source, dict.fromkeys(cells))


def _refuse_unsplit_orders(source: Source, labels: Iterable[str]) -> None:
    """`a b c` and `b a c` are orders with another delimiter, not two single choices."""
    if pair := rearranged(labels):
        raise source.error(
            f"no ballot ranks two alternatives, and {listed(pair)} would be two names; "
            "give --delimiter, or write orders best first as a>b>c"
        )


def check_names(
    source: Source, layout: Layout, labels: Sequence[str], orders: Sequence[Chain], options: Options
) -> None:
    """Test that the names which the cells gave are all alternatives."""
    if options.count_column is None:
        _refuse_counts_in_names(source, labels)
    if options.delimiter is None and labels and all(sum(map(len, x)) < 2 for x in orders):
        _refuse_unsplit_orders(source, labels)
        raise source.error(
            "no ballot ranks two alternatives; if rows are not split, give --delimiter"
        )
    _refuse_strays(source, labels, orders if layout.count is None else ())
    if options.ranking_columns == "order":
        return
    if layout.kind == "places" and not layout.headed_by_places:
        _refuse_ranks(source, layout, labels, options)
    signs = _names_that_hold_others, _names_with_other_words, _names_at_one_end
    held = chain.from_iterable(sign(labels, orders) for sign in signs)
    if name := next(chain(held, filter(_NOTATION.search, labels)), None):
        raise source.error(
            f"{quoted(name)} reads as one alternative; write a tie as a=b and an order as a>b, "
            "or 3: a>b with its count, and no remark; give --delimiter : if a colon sets off a "
            "count or a voter, or --ranking-columns order if it is a name"
        )


def _refuse_counts_in_names(source: Source, labels: Collection[str]) -> None:
    """`3 a>b` beside `b>a` has a count, not an alternative called `3 a`."""
    known = set(labels)
    for label in labels:
        found = re.fullmatch(r"\d++(?:\s*+x\s|[\s:×*,;.)])\s*+(\D.*)", label)
        if found and found[1] in known:
            raise source.error(
                f"{quoted(label)} looks like a count and {quoted(found[1])}; start every row with "
                "its count, as 3: a>b>c, or give --count-column none if it is a name"
            )


def _refuse_strays(source: Source, labels: Sequence[str], orders: Sequence[Chain]) -> None:
    """Warn of a mark for no choice, and of a note above or below the ballots."""
    marks = NOT_AVAILABLE if sum(map(str.isdecimal, labels)) > 1 else {*NOT_AVAILABLE, "0"}
    for label in labels:
        if _NO_CHOICE.fullmatch(label) or label.lower() in marks:
            name = quoted(label)
            raise source.error(
                f"{name} reads as an alternative; give --blank {name} if it marks none"
            )
    if len(orders) > 2:
        inner = set(chain.from_iterable(set(chain.from_iterable(orders[1:-1]))))
        for order in (orders[0], orders[-1]):
            if order and len(inner) > 1 and inner.isdisjoint(chain.from_iterable(order)):
                raise source.error(
                    f"{quoted(order[0][0])} reads as a ballot, though unlike the others"
                )


def _refuse_ranks(source: Source, layout: Layout, labels: Sequence[str], options: Options) -> None:
    """Alternatives that may be words for ranks; or a header that does not say which end is best."""
    m, headings = len(layout.columns), layout.headings()
    under_names = len(headings) == m >= max(len(labels), 3 if options.header else 2)
    if under_names or 2 * sum(bool(place_of(label)) for label in labels) > len(labels):
        raise source.error(
            f"{listed(labels[:3])} reads as alternatives, best first; give --ranking-columns "
            "order if they are; if they are ranks, put its number in each and give "
            "--ranking-columns positions"
        )
    if len(headings) == m > 1 and (m == 2 < len(labels) or not (options.header or options.column)):
        raise source.error(
            f"{listed(headings)} reads as places, best first; give --ranking-columns order if "
            "they are, --pairs A B WINNER for duels, or --pairs W L W for a winner and a loser"
        )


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
