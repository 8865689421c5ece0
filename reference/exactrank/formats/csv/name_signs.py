"""Signs that names in a table of ballots are no alternatives, but ranks, marks or notation."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain

from exactrank.formats.csv.header import place_of
from exactrank.formats.csv.layout import Layout
from exactrank.formats.csv.options import Options
from exactrank.formats.csv.surveys import list_separator
from exactrank.formats.names import listed, rearranged
from exactrank.formats.orders import Chain, looks_like_order
from exactrank.formats.reading import Source, quoted
from exactrank.formats.tables.decimals import NOT_AVAILABLE
from exactrank.formats.tables.table import Row

_NO_CHOICE = NOT_AVAILABLE | {"-", "--", "–", "—", "blank", "skipped", "undervote", "overvote"}
_PUNCTUATION = re.compile(r"[^\w\s.'’-]++|(?<=\s)-(?=\s)|(?<=\s)x?\d++$")
_COUNT_LAST = re.compile(r"\W[(\[x]?\d{1,9}[)\]x]?$")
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
        source.warn("no ballot ranks two alternatives; if rows are not split, give --delimiter")
    _warn_of_strays(source, labels, orders)
    if options.ranking_columns == "order":
        return
    if layout.kind == "places" and not layout.headed_by_places:
        _warn_of_ranks(source, layout, labels, options)
    held = chain(_names_that_hold_others(labels, orders), _names_with_other_words(labels, orders))
    if name := next(chain(held, filter(_NOTATION.search, labels)), None):
        source.warn(
            f"{quoted(name)} is read as one alternative; write a tie as a=b and an order as a>b, "
            "with no remark; give --delimiter : if a colon sets off a count or a voter, or "
            "--ranking-columns order if it is a name"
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


def _warn_of_strays(source: Source, labels: Sequence[str], orders: Sequence[Chain]) -> None:
    """Warn of a mark for no choice, and of a note above or below the ballots."""
    numbered = sum(map(str.isdecimal, labels)) > 1
    for label in labels:
        if label.lower().replace(" ", "") in _NO_CHOICE or (label == "0" and not numbered):
            name = quoted(label)
            source.warn(f"{name} is read as an alternative; give --blank {name} if it marks none")
    if len(orders) > 2:
        inner = set(chain.from_iterable(set(chain.from_iterable(orders[1:-1]))))
        for order in (orders[0], orders[-1]):
            if order and len(inner) > 1 and inner.isdisjoint(chain.from_iterable(order)):
                source.warn(f"{quoted(order[0][0])} is read as a ballot, though unlike the others")


def _warn_of_ranks(source: Source, layout: Layout, labels: Sequence[str], options: Options) -> None:
    """Alternatives that are mostly words for ranks, or could be ranks of what the header names."""
    m = len(layout.columns)
    under_names = len(layout.headings()) == m >= max(len(labels), 3 if options.header else 2)
    if under_names or 2 * sum(bool(place_of(label)) for label in labels) > len(labels):
        source.warn(
            f"{listed(labels[:3])} are read as alternatives; give --ranking-columns order if they "
            "are; if they are ranks, put its number in each and give --ranking-columns positions"
        )


def _names_that_hold_others(labels: Sequence[str], orders: Sequence[Chain]) -> Iterator[str]:
    """Names such as `a: 5` beside `a`, or `Ann: a` beside `Bob: a`, that never share a ballot."""
    owner = {label: label for label in labels}
    pairs = []
    ends = {order[-1][-1] for order in orders if order}
    counted = (
        ends
        if all(map(_COUNT_LAST.search, ends)) and not all(map(_COUNT_LAST.search, labels))
        else ()
    )
    for label in labels:
        if label in counted:
            pairs.append((label, owner.setdefault(_COUNT_LAST.sub("", label), label)))
        parts = (part.strip() for part in _PUNCTUATION.split(label))
        pairs += [(label, part) for part in parts if part != label and owner.get(part) == part]
        if ":" in label and "://" not in label:
            pairs.append((label, owner.setdefault(label.rpartition(":")[2].strip(), label)))
    ballots: dict[str, set[int]] = {name: set() for name in chain.from_iterable(pairs)}
    for number, order in enumerate(orders if pairs else ()):
        for name in filter(ballots.__contains__, chain.from_iterable(order)):
            ballots[name].add(number)
    return (
        name for name, other in pairs if name != other and ballots[name].isdisjoint(ballots[other])
    )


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
