"""The columns of CSV ballots that count the voters, or name them."""

from itertools import pairwise

from exactrank.formats.csv.header import COUNT, NUMBER, all_numbers, place_of
from exactrank.formats.csv.sheet import Sheet
from exactrank.formats.names import loosely
from exactrank.formats.reading import quoted


def count_column(sheet: Sheet) -> int | None:
    """The column that counts voters, if its heading or its cells show one."""
    return _named_count(sheet) if sheet.headed else _unnamed_count(sheet)


def _named_count(sheet: Sheet) -> int | None:
    found = [j for j in sheet.columns if COUNT.fullmatch(loosely(sheet.names[j]))]
    if len(found) > 1 or (found and _could_be_an_alternative(sheet, found[0])):
        raise sheet.source.error(
            f"column {quoted(sheet.names[found[0]])} may count the voters; give "
            "--count-column with the column that does, or --count-column none"
        )
    return found[0] if found else None


def _could_be_an_alternative(sheet: Sheet, column: int) -> bool:
    """As `n` among letters, or `weight` among criteria where it holds the free position."""
    if all(len(name) == 1 for name in sheet.headings()):
        return True
    positions = {str(k + 1) for k in range(len(sheet.columns))}
    return (
        not any(map(place_of, sheet.headings()))
        and sheet.distinct(sheet.columns) <= positions
        and all(row.count(row[column]) == 1 for _, row in sheet.rows if column < len(row))
    )


def _unnamed_count(sheet: Sheet) -> int | None:
    """Without a header: a first or last column of numbers that is unlike the others."""
    if len(sheet.columns) < 2:
        return None
    for column in (sheet.columns[0], sheet.columns[-1]):
        cells = sheet.cells(column)
        if all(map(NUMBER.fullmatch, set(cells))):
            others = sheet.beside(column)
            if not all_numbers(others) and not set(cells) & others:
                return _count_beside_names(sheet, column, cells)
            _refuse_stray_numbers(sheet, column, set(cells), others)
    if all(len(c) > 1 and c[-1].isdecimal() and not c[-2].isdecimal() for _, c in sheet.rows):
        raise sheet.source.error(
            "each row ends with a number; if it counts voters, move it to the first column, "
            "or else give --count-column none"
        )
    return None


def _count_beside_names(sheet: Sheet, column: int, cells: list[str]) -> int:
    """Numbers count voters, unless they rise or tell equal ballots apart as ids would."""
    rising = all((len(a), a) < (len(b), b) for a, b in pairwise(cells))
    orders = {(*row[:column], *row[column + 1 :]) for _, row in sheet.rows}
    if len(cells) > 1 and (rising or len(orders) < len(cells) == len(set(cells))):
        raise sheet.source.error(f"the numbers differ in every row; {_what_is(column)}")
    raise sheet.source.error(f"column {column + 1} may be the number of voters; {_what_is(column)}")


def _refuse_stray_numbers(sheet: Sheet, column: int, cells: set[str], others: set[str]) -> None:
    """Where alternatives are numbers too, one above the rest may be a count or an id."""
    largest = max(cells | others, key=lambda cell: (len(cell), cell))
    if largest not in others and len({frozenset(row) for _, row in sheet.rows}) > 1:
        cause = f"{quoted(largest)} occurs only in column {column + 1}; {_what_is(column)}"
        raise sheet.source.error(cause)


def refuse_voter_names(sheet: Sheet) -> None:
    """Refuse a first or last place that differs in every row, and from all other places."""
    for column in (sheet.columns[0], sheet.columns[-1]):
        cells = sheet.values[column]
        if len(cells) == len(sheet.rows) > 2 and place_of(sheet.names[column]) is None:
            others = sheet.beside(column)
            if others and not cells & others:
                cause = f"column {column + 1} differs in every row; {_what_is(column)}"
                raise sheet.source.error(cause)


def _what_is(column: int) -> str:
    return (
        f"give --count-column {column + 1} if it counts voters, --ignore {column + 1} if it "
        "identifies them, or --count-column none if it holds alternatives"
    )
