"""Ballots in a CSV file, one a row.

A row is an order in one cell (`a>b=c`), or an alternative in each cell from best to worst, or a
position under each alternative's name. `layout` finds out which.
"""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, dropwhile

from exactrank.ballots import Profile
from exactrank.errors import InvalidInputError, require_within
from exactrank.formats.csv.header import NUMBER, split_header
from exactrank.formats.csv.layout import Layout, Options
from exactrank.formats.csv.rows import delimiter_of, read_rows, trimmed
from exactrank.formats.elections.counting import MAX_ALTERNATIVES, profile_of, whole_number
from exactrank.formats.names import (
    composed,
    in_natural_order,
    listed,
    rearranged,
    repeated,
    warn_of_near_duplicates,
)
from exactrank.formats.orders import Chain, Tier, looks_like_order, parse_chains
from exactrank.formats.reading import Source, quoted
from exactrank.formats.tables.decimals import NOT_AVAILABLE
from exactrank.formats.tables.table import Row

_COUNT_FIRST = re.compile(r"(\d++)\s*+(?::(?!\d\d\b)|[×*]|x\s)\s*+(.*)", re.DOTALL)
_HALF_BRACKET = re.compile(r"\{.*|.*\}|\[[^\]]*|[^\[]*\]|\([^)]*", re.DOTALL)
_NO_CHOICE = NOT_AVAILABLE | {"-", "blank", "skipped", "undervote", "overvote"}


def read_csv_ballots(source: Source, options: Options) -> Profile:
    """The profile. Alternatives are sorted by name, unless the header lists them."""
    delimiter = options.delimiter
    rows: Sequence[Row] = _rows(source, delimiter_of(source, delimiter, ragged=True))
    if options.count_column is None and all(_COUNT_FIRST.fullmatch(cells[0]) for _, cells in rows):
        rows = [(n, (*_COUNT_FIRST.split(cells[0])[1:3], *cells[1:])) for n, cells in rows]
        options = replace(options, count_column="1")
    if delimiter is None and not any(
        len(c) > 1 or looks_like_order(c[0]) or "=" in c[0] for _, c in rows
    ):
        _refuse_unsplit_orders(source, {cells[0]: None for _, cells in rows})
    names, rows = split_header(source, rows, options.header)
    layout = Layout(source, names, rows, options)
    tally = _tally(source, layout, rows)
    tiers = set(chain.from_iterable(tally))
    named = set(chain.from_iterable(tiers))
    require_within(len(named), MAX_ALTERNATIVES, f"{source.where()}: alternatives")
    labels = layout.labels or in_natural_order(named)
    if not layout.labels:
        if options.count_column is None:
            _refuse_counts_in_names(source, labels)
        if delimiter is None and labels and all(sum(map(len, order)) < 2 for order in tally):
            _refuse_unsplit_orders(source, labels)
            source.warn("no ballot ranks two alternatives; if rows are not split, give --delimiter")
        _warn_of_strays(source, labels, list(tally))
    warn_of_near_duplicates(source, labels, "alternatives")
    index = {label: i for i, label in enumerate(labels)}
    coded = {tier: tuple(sorted(index[label] for label in tier)) for tier in tiers}
    return profile_of(
        source, labels, {tuple(map(coded.__getitem__, order)): n for order, n in tally.items()}
    )


def _rows(source: Source, delimiter: str) -> list[Row]:
    """Trimmed rows below any `# comments`. Equal cells are one string, to save memory."""
    tidy = cache(str.strip)
    rows = list(
        dropwhile(_is_comment, (trimmed(row, tidy) for row in read_rows(source, delimiter)))
    )
    if not rows:
        raise source.error("it has no ballots")
    return rows


def _is_comment(row: Row) -> bool:
    return len(row[1]) == 1 and bool(re.match(r"#(\s|$)", row[1][0]))


def _tally(source: Source, layout: Layout, rows: Iterable[Row]) -> dict[Chain, int]:
    """The voters of each distinct order. Equal tiers are one tuple, to save memory."""
    tally: dict[Chain, int] = {}
    shared: dict[Tier, Tier] = {}
    order_of = _order_reader(layout)
    width = max([*layout.columns, layout.count or 0]) + 1
    for line, row in rows:
        cells = row if len(row) >= width else [*row, *[""] * (width - len(row))]
        with source.at(line):
            order = order_of(list(map(cells.__getitem__, layout.columns)))
            voters = 1 if layout.count is None else whole_number(cells[layout.count])
        order = tuple(map(shared.setdefault, order, order))
        tally[order] = tally.get(order, 0) + voters
    return tally


def _order_reader(layout: Layout) -> Callable[[list[str]], Chain]:
    tier, position = cache(_tier), cache(_position)
    if layout.kind == "text":
        return lambda cells: _one_chain(cells[0])
    if layout.kind == "positions":
        return lambda cells: _by_position(layout.labels, map(position, cells))
    return lambda cells: _without_repeats(tuple(filter(None, map(tier, cells))))


def _one_chain(text: str) -> Chain:
    if text in ("", "?"):
        return ()
    order, *others = parse_chains(text)
    if others:
        raise InvalidInputError(f"{quoted(text)} has several chains, but a ballot is one order")
    return order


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


def _without_repeats(order: Chain) -> Chain:
    if twice := repeated(list(chain.from_iterable(order))):
        raise InvalidInputError(
            f"alternative {quoted(twice)} appears twice; leave a cell empty for no choice, and "
            "give --count-column or --ignore for a column that is no part of the order"
        )
    return order


def _position(cell: str) -> float | None:
    if cell.lower() in NOT_AVAILABLE:
        return None
    found = NUMBER.fullmatch(cell)
    if not found or (position := float(found[1].replace(",", "."))) % 0.5 != 0:
        raise InvalidInputError(f"{quoted(cell)} is not a position; --ignore drops a column")
    return position


def _by_position(labels: Sequence[str], positions: Iterable[float | None]) -> Chain:
    at: dict[float, list[str]] = {}
    for label, position in zip(labels, positions, strict=True):
        if position is None:
            continue
        if not 1 <= position <= len(labels):
            raise InvalidInputError(
                f"{position:g} under {quoted(label)} is not a position from 1 (best) to "
                f"{len(labels)}; leave an unranked alternative empty, and give --count-column or "
                "--ignore for a column that is no alternative"
            )
        at.setdefault(position, []).append(label)
    return tuple(tuple(at[position]) for position in sorted(at))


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


def _refuse_unsplit_orders(source: Source, labels: Iterable[str]) -> None:
    """`a b c` and `b a c` are orders with another delimiter, not two single choices."""
    if pair := rearranged(labels):
        raise source.error(
            f"no ballot ranks two alternatives, and {listed(pair)} would be two names; "
            "give --delimiter, or write orders best first as a>b>c"
        )


def _warn_of_strays(source: Source, labels: Iterable[str], orders: Sequence[Chain]) -> None:
    """Warn of a mark for no choice, and of a note above or below the ballots."""
    for label in labels:
        if label.lower() in _NO_CHOICE:
            source.warn(
                f"{quoted(label)} is read as an alternative; for none, leave the cell empty"
            )
    if len(orders) > 2:
        inner = set(chain.from_iterable(set(chain.from_iterable(orders[1:-1]))))
        for order in (orders[0], orders[-1]):
            if order and len(inner) > 1 and inner.isdisjoint(chain.from_iterable(order)):
                source.warn(f"{quoted(order[0][0])} is read as a ballot, though unlike the others")
