"""Counts of wins: a square table of how often each row beat each column, or a row for each pair."""

from collections import Counter

from exactrank.ballots import Profile
from exactrank.errors import InvalidInputError
from exactrank.formats.counting import with_usual_names
from exactrank.formats.decimals import whole_number
from exactrank.formats.duels import duel_order
from exactrank.formats.grid import row_names
from exactrank.formats.headings import VOTER, is_no_choice, says
from exactrank.formats.names import composed, listed, loosely, repeated
from exactrank.formats.offers import offer
from exactrank.formats.orders import Chain
from exactrank.formats.reading import quoted
from exactrank.formats.sheet import Layout, Sheet


def refuse_square(sheet: Sheet) -> None:
    """Refuse a grid whose rows have the names of its columns, unless they are headed as voters."""
    if (names := row_names(sheet)) is None or says(sheet.names[names], VOTER):
        return
    rows = {loosely(name): i for i, (name,) in enumerate(sheet.top(names))}
    diagonal = {j: rows[name] for j in sheet.open if (name := loosely(sheet.names[j])) in rows}
    if len(diagonal) >= max(2, len(rows) - 1, len(sheet.open) - 3):
        wins = offer("a cell is how often its row beat its column", ranking_columns="wins")
        offers = [wins, offer("its column beat its row", **wins.keywords, transpose=True)]
        if not any(sheet.cells(j)[i] == "0" for j, i in diagonal.items()):
            offers.append(offer("each row is a voter", ignore=sheet.refs(names)))
        raise sheet.source.error("the rows have the names of the columns", offers=offers)


def wins_layout(sheet: Sheet) -> Layout:
    """The columns of wins. If only rows or only columns have names, both are in that order."""
    names = row_names(sheet)
    columns = tuple(j for j in sheet.open if j != names)
    labels = [sheet.names[j] if sheet.headed else str(k + 1) for k, j in enumerate(columns)]
    if names is not None and not sheet.headed:
        labels = sheet.cells(names)
    return Layout("wins", columns, labels=tuple(map(composed, labels)))


def read_pair_wins(sheet: Sheet, layout: Layout) -> Profile:
    """A duel for each win of the first contestant, each of the second, and each tie."""
    tally: Counter[Chain] = Counter()
    for outcome, j in enumerate(layout.columns[2:]):
        columns, counts = (*layout.columns[:2], j), sheet.counts(j)
        for line, a, b, cell in zip(sheet.lines, *map(sheet.cells, columns), strict=True):
            with sheet.source.at(line):
                tally[duel_order(a, b, outcome)] += counts[cell]
    return sheet.profile(
        "duels", layout, with_usual_names(sheet.source, tally, sheet.options.names)
    )


def read_wins(sheet: Sheet, layout: Layout) -> Profile:
    """A duel for each win."""
    source, columns, labels = sheet.source, layout.columns, layout.labels
    index = {loosely(label): label for label in labels} | {label: label for label in labels}
    rows = labels if (names := row_names(sheet)) is None else sheet.cells(names)
    winners = [index.get(name) or index.get(loosely(name), name) for name in rows]
    square = len(sheet.lines) == len(columns) == len(labels)
    if not square or repeated(labels) or Counter(winners) != Counter(labels):
        strays = sorted(set(winners).symmetric_difference(labels))
        offers = [offer(f"leave out {listed(strays)}", ignore=strays)] * (len(strays) < 4)
        cause = "a table of wins has the same names on its rows as on its columns"
        raise source.error(cause, offers=offers)
    mark = sheet.mark(sheet.values(*columns), columns, whole=True)
    tally: dict[Chain, int] = {}
    for j, loser in zip(columns, labels, strict=True):
        for line, winner, cell in zip(sheet.lines, winners, sheet.cells(j), strict=True):
            if is_no_choice(cell) or sheet.is_blank(cell) or (winner == loser and cell in "xX×"):
                continue
            with source.at(line):
                if (wins := whole_number(cell, mark)) and winner == loser:
                    raise InvalidInputError(f"{quoted(loser)} cannot have beaten itself")
                tally[duel_order(winner, loser, int(sheet.options.transpose))] = wins
    return sheet.profile("duels", layout, tally)
