"""Ballots in a CSV file, one a row.

A row is an order in one cell (`a>b=c`), or an alternative in each cell from best to worst, or a
position under each alternative's name. `ballot_layout` finds out which.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from exactrank.errors import InvalidInputError, LimitError, require_within
from exactrank.formats.ballot_layout import Layout, find_layout
from exactrank.formats.ballots import MAX_ALTERNATIVES, Profile, Tiers, profile_of, whole_number
from exactrank.formats.decimals import NOT_AVAILABLE
from exactrank.formats.delimited import delimiter_of, read_rows
from exactrank.formats.names import composed, in_natural_order, warn_of_near_duplicates
from exactrank.formats.orders import looks_like_order, parse_chains
from exactrank.formats.reading import Source, quoted
from exactrank.formats.table import Row

NamedTiers = tuple[tuple[str, ...], ...]

_COUNT_AND_COLON = re.compile(r"(\d++)\s*+:(?!\d\d\b)\s*+(.*)", re.DOTALL)
_POSITION = re.compile(r"(\d{1,9}(?:[.,][05]0?)?)(?:st|nd|rd|th|\.)?")


def read_csv_ballots(
    source: Source,
    *,
    header: bool | None,
    count_column: str | None,
    ignore: Iterable[str],
    ranking_columns: str | None,
    delimiter: str | None,
) -> Profile:
    """The profile. Alternatives are sorted by name, unless the header lists them."""
    rows = _rows(source, delimiter_of(source, delimiter, ragged=True))
    if count_column is None and all(_COUNT_AND_COLON.fullmatch(cells[0]) for _, cells in rows):
        rows = [(n, (*map(str.strip, cells[0].split(":", 1)), *cells[1:])) for n, cells in rows]
        count_column = "1"
    layout = find_layout(source, rows, header, count_column, ignore, ranking_columns)
    tally = _tally(source, layout)
    labels = layout.labels or in_natural_order(x for tier in _distinct_tiers(tally) for x in tier)
    require_within(len(labels), MAX_ALTERNATIVES, f"{source.where()}: alternatives")
    if delimiter is None and all(sum(map(len, tiers)) < 2 for tiers in tally):
        _require_split(source, labels)
    warn_of_near_duplicates(source, labels, "alternatives")
    index = {label: i for i, label in enumerate(labels)}
    coded = {tier: tuple(sorted(index[x] for x in tier)) for tier in _distinct_tiers(tally)}
    numbered: dict[Tiers, int] = {
        tuple(map(coded.__getitem__, tiers)): voters for tiers, voters in tally.items()
    }
    return profile_of(source, labels, numbered)


def _rows(source: Source, delimiter: str) -> list[Row]:
    """Trimmed rows in which equal cells are one string, to save memory."""
    tidy = cache(str.strip)
    rows: list[Row] = []
    for line, raw in read_rows(source, delimiter):
        cells = list(map(tidy, raw))
        while not cells[-1]:
            cells.pop()
        if rows or not re.match(r"#(\s|$)", cells[0]) or len(cells) > 1:
            rows.append((line, tuple(cells)))
    if not rows:
        raise source.error("it has no ballots")
    return rows


def _tally(source: Source, layout: Layout) -> Counter[NamedTiers]:
    tally: Counter[NamedTiers] = Counter()
    shared: dict[tuple[str, ...], tuple[str, ...]] = {}
    tier_of, position_of = cache(_tier), cache(_position)
    for line, row in layout.rows:
        cells = [row[column] for column in layout.columns[: len(row)] if column < len(row)]
        try:
            if layout.kind == "positions":
                tiers = _by_position(layout.labels, map(position_of, cells))
            elif layout.kind == "text":
                tiers = _chain(cells[0]) if cells and cells[0] else []
            else:
                tiers = _without_repeats([tier_of(cell) for cell in cells if cell not in ("", "?")])
        except (InvalidInputError, LimitError) as error:
            raise type(error)(f"{source.where(line)}: {error}") from None
        voters = 1
        if layout.count is not None:
            voters = whole_number(
                row[layout.count] if layout.count < len(row) else "", source, line
            )
        tally[tuple(map(shared.setdefault, tiers, tiers))] += voters
    return tally


def _distinct_tiers(ballots: Iterable[NamedTiers]) -> set[tuple[str, ...]]:
    tiers: set[tuple[str, ...]] = set()
    for ballot in ballots:
        tiers.update(ballot)
    return tiers


def _chain(text: str) -> list[tuple[str, ...]]:
    chain, *others = parse_chains(text)
    if others:
        raise InvalidInputError(f"{quoted(text)} has several chains, but a ballot is one order")
    return [tuple(tier if len(tier) == 1 else sorted(tier)) for tier in chain]


def _tier(cell: str) -> tuple[str, ...]:
    """The alternatives in one place: `a`, or the tie `a=b`. But `=1+1` and `<=5` are names."""
    if cell.startswith("{") != cell.endswith("}") or re.fullmatch(r"\{.*,.*\}", cell):
        raise InvalidInputError(f"{quoted(cell)} has a brace; write a tie in one cell, as a=b")
    parts = [part.strip() for part in cell.split("=")]
    if len(parts) > 1 and all(parts) and not re.search("[<>]=", cell):
        return tuple(sorted(map(composed, parts)))
    if looks_like_order(cell):
        raise InvalidInputError(
            f"{quoted(cell)} is an order, but the other ballots have an alternative in each cell"
        )
    return (composed(cell),)


def _without_repeats(tiers: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    listed = [label for tier in tiers for label in tier]
    if len(set(listed)) < len(listed):
        twice = Counter(listed).most_common(1)[0][0]
        raise InvalidInputError(
            f"alternative {quoted(twice)} appears twice; leave a cell empty for no choice, and "
            "give --count-column or --ignore for a column that is no part of the order"
        )
    return tiers


def _position(cell: str) -> float | None:
    if cell.lower() in NOT_AVAILABLE:
        return None
    if not (found := _POSITION.fullmatch(cell)):
        raise InvalidInputError(f"{quoted(cell)} is not a position; drop its column with --ignore")
    return float(found[1].replace(",", "."))


def _by_position(labels: Sequence[str], positions: Iterable[float | None]) -> list[tuple[str, ...]]:
    at: dict[float, list[str]] = {}
    for label, position in zip(labels, positions, strict=False):
        if position is None:
            continue
        if not 1 <= position <= len(labels):
            raise InvalidInputError(
                f"{position:g} under {quoted(label)} is not a position from 1 (best) to "
                f"{len(labels)}; leave an unranked alternative empty, and give --count-column or "
                "--ignore for a column that is no alternative"
            )
        at.setdefault(position, []).append(label)
    return [tuple(at[position]) for position in sorted(at)]


def _require_split(source: Source, labels: Iterable[str]) -> None:
    """Refuse `a b c` and `b a c` as two single choices: they are orders with another delimiter."""
    seen: dict[frozenset[str], str] = {}
    for label in labels:
        words = frozenset(re.findall(r"\w+", label))
        if len(words) > 1 and seen.setdefault(words, label) != label:
            raise source.error(
                f"no ballot ranks two alternatives, and {quoted(label)} would be one name; "
                "give --delimiter, or write orders as a>b>c"
            )
    source.warn("no ballot ranks two alternatives; if the cells are not split, give --delimiter")
