"""From the cells of one row to an order, in each layout."""

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import cache

from exactrank.errors import InvalidInputError
from exactrank.formats.csv.header import is_mark, number_in
from exactrank.formats.csv.layout import Layout
from exactrank.formats.csv.options import Options
from exactrank.formats.csv.surveys import items_of
from exactrank.formats.decimals import NOT_AVAILABLE, mark_of, to_decimal
from exactrank.formats.elections.counting import once_each
from exactrank.formats.names import composed, loosely
from exactrank.formats.orders import Chain, Tier, parse_ballot
from exactrank.formats.reading import Source, quoted

_HALF_BRACKET = re.compile(r"\{.*|.*\}|\[[^\]]*|[^\[]*\]|\([^)]*", re.DOTALL)
_IN_ONE_CELL = (
    "; give --repeats first to keep its best place, or --blank {name} if it marks no choice"
)
_IN_TWO_CELLS = (
    f"{_IN_ONE_CELL}; --ignore drops a column that is no part of the order, and "
    "--pairs A B WINNER reads duels"
)


def order_reader(
    source: Source, layout: Layout, options: Options, delimiter: str
) -> Callable[[list[str]], Chain]:
    """The function from a row's cells in `layout.columns` to its order."""
    if layout.kind == "positions":
        return lambda cells: _by_position(layout, cells)
    if layout.kind == "scores":
        return _score_reader(source, layout, options, delimiter)
    tier, keep_first = cache(_tier), options.repeats == "first"

    def places(cells: Iterable[str]) -> Chain:
        return tuple(filter(None, map(tier, cells)))

    def order(cells: list[str]) -> Chain:
        if layout.kind == "places":
            tiers, advice = places(cells), _IN_TWO_CELLS
        elif layout.separator:
            tiers, advice = places(items_of(cells[0], layout.separator)), _IN_ONE_CELL
        else:
            tiers, advice = parse_ballot("" if cells[0] == "?" else cells[0]), _IN_ONE_CELL
        if options.blank:
            tiers = tuple(filter(None, map(without_blanks, tiers)))
        return once_each(tiers, keep_first=keep_first, advice=advice)

    @cache
    def without_blanks(names: Tier) -> Tier:
        return tuple(name for name in names if loosely(name) not in options.blank)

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


def _by_position(layout: Layout, cells: Sequence[str]) -> Chain:
    at: dict[float, list[str]] = {}
    for label, cell in zip(layout.labels, cells, strict=True):
        if (position := layout.positions.get(cell)) is not None:
            at.setdefault(position, []).append(label)
        elif cell.lower() not in NOT_AVAILABLE:
            raise _not_a_position(cell, quoted(label), layout.last_position)
    return tuple(tuple(at[position]) for position in sorted(at))


def _not_a_position(cell: str, name: str, last: int) -> InvalidInputError:
    whole = re.fullmatch(r"-?[0-9]{1,20}", cell)
    advice = ["--ranking-columns scores if the greatest number is best"]
    if whole or not is_mark(cell):
        advice.insert(cell != "0", f"--blank {quoted(cell)} if it means unranked")
    if whole and int(cell) > 0:
        advice.append(f"--count-column {name} if the column counts voters")
    return InvalidInputError(
        f"{cell if whole else quoted(cell)} under {name} is not a position from 1 (best) to "
        f"{last}; {'add 1 to each cell if positions start at 0, or ' if cell == '0' else ''}"
        f"give {', '.join(advice)}, or --ignore {name} if it is no alternative"
    )


def _score_reader(
    source: Source, layout: Layout, options: Options, delimiter: str
) -> Callable[[list[str]], Chain]:
    """Scores are compared as the decimals that they spell, so that rounding makes no tie."""
    cells = layout.distinct(layout.columns)
    numbers = sorted(map(_without_percent, cells))
    with source.at():
        mark = options.decimal or mark_of(numbers, delimiter)
    score = {cell: to_decimal(_without_percent(cell), mark) for cell in cells}
    if not any(map(is_mark, cells)):  # such as `3 points`
        score = {cell: to_decimal(number_in(cell), mark) for cell in cells}

    def order(cells: list[str]) -> Chain:
        at: dict[Decimal, list[str]] = {}
        given = [
            pair
            for pair in zip(layout.labels, cells, strict=True)
            if pair[1].lower() not in NOT_AVAILABLE
        ]
        for label, cell in given:
            if (value := score[cell]) is None:
                raise InvalidInputError(
                    f"{quoted(cell)} under {quoted(label)} is not a number with a decimal {mark}; "
                    f"give --blank {quoted(cell)} if it means no score, or --ignore "
                    f"{quoted(label)} if the column is no alternative"
                )
            at.setdefault(value, []).append(label)
        if len({cell.endswith("%") for _, cell in given}) > 1:
            raise InvalidInputError("only some scores are percentages; write them all alike")
        return tuple(tuple(at[value]) for value in sorted(at, reverse=True))

    return order


def _without_percent(cell: str) -> str:
    return cell.removesuffix("%").rstrip()
