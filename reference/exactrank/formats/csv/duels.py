"""A log of duels: two contestants and the winner in each row, or a winner and a loser."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from operator import itemgetter

from exactrank.ballots import Profile
from exactrank.formats.csv.header import COUNT, TITLE_ROWS, VOTER, all_numbers
from exactrank.formats.csv.options import Options
from exactrank.formats.csv.rows import padded
from exactrank.formats.elections.counting import count_reader, named_profile
from exactrank.formats.elections.duels import Duel, is_draw, tally_duels
from exactrank.formats.names import Header, listed, loosely
from exactrank.formats.orders import looks_like_order
from exactrank.formats.reading import Source, quoted
from exactrank.formats.table import Row, require_size

_COLUMNS_TRIED = 40
_NAME_THEM = "name the columns with --pairs A B WINNER"


@dataclass(frozen=True)
class Log:
    """The line of a log's header (0 if it has none), and the columns A, B and WINNER."""

    line: int
    names: Sequence[str]
    columns: tuple[int, ...]


def find_log(source: Source, top: Sequence[Row], options: Options) -> Log | None:
    """The log that `pairs` names, or that a column called `winner` shows, in a file's top rows."""
    if options.pairs:
        return _named_log(source, top, options)
    if options.ranking_columns or options.transpose or options.header is False:
        return None
    for at, (line, cells) in enumerate(top[:TITLE_ROWS]):
        if "winner" in map(loosely, cells) and len(cells) > 1:
            below = [padded(row, len(cells)) for _, row in top[at + 1 :] if row != cells]
            words = {cell for row in below for cell in row}
            if "winner" in map(loosely, words) or all(
                any(map(looks_like_order, row)) for row in below
            ):
                return None  # it is an alternative, or the rows are orders
            columns = _columns_of_duels(source, cells, below, options)
            return Log(line, cells, columns) if columns else None
        if sum(map(bool, cells)) > 2:  # no title
            break
    return None


def _named_log(source: Source, top: Sequence[Row], options: Options) -> Log:
    width = max(len(cells) for _, cells in top)
    require_size(source, 0, width)
    line, names = top[0][0], padded(top[0][1], width)
    wanted = {loosely(str(name)) for name in options.pairs if not str(name).isdecimal()}
    if wanted:
        line, names = max(top[:TITLE_ROWS], key=lambda row: len(wanted & {*map(loosely, row[1])}))
    numbered = [f"column {j + 1}" for j in range(width)]
    header = Header(source, names if wanted and options.header is not False else numbered)
    columns = tuple(header.require(name, "--pairs") for name in options.pairs)
    if columns[0] == columns[1]:
        raise source.error("--pairs needs the contestants in two different columns")
    headed = options.header
    if headed is None:
        headed = bool(wanted) or _starts_with_header(source, top, columns)
    return Log(line, names, columns) if headed else Log(0, numbered, columns)


def _starts_with_header(source: Source, top: Sequence[Row], columns: Sequence[int]) -> bool:
    first, *others = (itemgetter(*columns)(padded(cells, max(columns) + 1)) for _, cells in top)
    if any(name in first[:2] for row in others for name in row[:2]):
        return False
    if loosely(first[2]) == "winner" or not (is_draw(first[2]) or first[2] in first[:2]):
        return True
    if columns[2] in columns[:2] and others:
        cause = "give --header if this row is a header, or --no-header if it is a duel"
        raise source.error(f"no other row nearby names {listed(first[:2])}; {cause}", top[0][0])
    return False


def _columns_of_duels(
    source: Source, names: Sequence[str], rows: Sequence[Sequence[str]], options: Options
) -> tuple[int, ...]:
    """The two columns among which most winners are found, and the winner's; or none."""
    require_size(source, 0, len(names))
    header = Header(source, names)
    chosen = header.require_all(options.column, "--column") or set(range(len(names)))
    chosen -= header.require_all(options.ignore, "--ignore")
    winner, loser = header.require("winner", "--pairs"), header.find("loser")
    if winner not in chosen:
        return ()
    others = [j for j in sorted(chosen - {winner, loser}) if not _is_bookkeeping(names[j])]
    cells = {j: [loosely(row[j]) for row in rows] for j in (winner, *others[:_COLUMNS_TRIED])}
    # Numbers may be the positions of an alternative called `winner`, unless every row is a duel.
    numbered = all_numbers(cells[winner])
    needed = len(rows) if numbered else sum(map(bool, cells[winner])) // 2 + 1

    def fit(pair: tuple[int, int]) -> tuple[int, int]:
        a, b = (cells[j] for j in pair)
        headings = names[pair[0]], names[pair[1]]
        sides = {} if numbered and all_numbers({*a, *b}) else _sides(*headings)
        duels = [
            (x, y, w) for x, y, w in zip(a, b, cells[winner], strict=True) if x and y and x != y
        ]
        decided = sum(w in (x, y) or w in sides or is_draw(w) for x, y, w in duels)
        return decided, len(set(a) & set(b) - {""}) + _are_twins(*headings)

    ranked = sorted(
        ((fit(pair), pair) for pair in combinations(others[:_COLUMNS_TRIED], 2)), reverse=True
    )
    if rows and ranked and ranked[0][0][0] >= needed:
        if len(ranked) > 1 and ranked[0][0] == ranked[1][0]:
            raise source.error(f"it is not clear which columns hold the contestants; {_NAME_THEM}")
        return (*ranked[0][1], winner)
    if loser is not None and loser in chosen:
        columns = [winner, loser, *others]
        return () if _are_positions(rows, columns) else (winner, loser, winner)
    # Winners such as 1 and 0 are not understood, and the error will say what to write.
    twins = [pair for _, pair in ranked if _are_twins(*(names[j] for j in pair))]
    named = len(twins) == 1 and not all_numbers(cells[twins[0][0]])
    return (*twins[0], winner) if named and numbered else ()


def _are_positions(rows: Sequence[Sequence[str]], columns: Sequence[int]) -> bool:
    """Whether the rows rank the columns, as no log does but one of two contestants, 1 and 2."""
    given = {tuple(sorted(filter(None, (row[j] for j in columns)))) for row in rows}
    ranked = all(set(row) == {str(k + 1) for k in range(len(row))} for row in given)
    return ranked and any(len(row) != 2 for row in given)


def _is_bookkeeping(name: str) -> bool:
    return not name or any(pattern.fullmatch(loosely(name)) for pattern in (VOTER, COUNT))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", name.casefold())


def _differing(first: str, second: str) -> tuple[str, str]:
    """The parts in which two headings differ: `a` and `b`, of `model_a` and `model_b`."""
    x, y = _words(first), _words(second)
    return " ".join(w for w in x if w not in y), " ".join(w for w in y if w not in x)


def _are_twins(first: str, second: str) -> bool:
    return _differing(first, second) in (("a", "b"), ("1", "2"))


def _sides(first: str, second: str) -> dict[str, int]:
    """The texts that name a winner by its column, 0 or 1."""
    joined = ([sign.join(_words(name)) for name in (first, second)] for sign in " _")
    ways = ("1-0", "0-1"), _differing(first, second), *joined, (first, second)
    return {
        loosely(text): side
        for way in ways
        if way[0] != way[1]
        for side, text in enumerate(way)
        if text
    }


def read_log(
    source: Source,
    log: Log,
    top: Sequence[Row],
    rest: Iterable[Row],
    options: Options,
    delimiter: str,
) -> Profile:
    """A ballot for each duel. No row is kept, so a long log takes little room."""
    names, (a, b, winner) = log.names, log.columns
    count = _count_column(source, log, options)
    pick = itemgetter(a, b, winner, a if count is None else count)
    times: dict[tuple[str, ...], int] = {}
    first_line: dict[tuple[str, ...], int] = {}
    for line, cells in chain(top, rest):
        if line < log.line:
            source.warn(f"{quoted(', '.join(cells))} is skipped as a title", line)
        elif line > log.line:
            if len(cells) > len(names) and "".join(cells[len(names) :]).strip():
                raise source.error(f"{len(cells)} cells in a table of {len(names)} columns", line)
            key = pick(padded(cells, len(names)))
            times[key] = times.get(key, 0) + 1
            first_line.setdefault(key, line)
    again = pick(names) if log.line else None  # the header, where files were joined
    rows = {key: [x.strip() for x in key] for key in times}
    rows = {key: cells for key, cells in rows.items() if tuple(cells) != again}
    counts = () if count is None else {cells[3] for cells in rows.values()}
    voters_of = count_reader(source, counts, options.decimal, delimiter)
    duels = []
    for key, (x, y, won, voters) in rows.items():
        with source.at(first_line[key]):
            n = times[key] * (1 if count is None else voters_of(voters))
        played = options.blank.isdisjoint(map(loosely, (x, y, won))) if options.blank else True
        duels.append(Duel(x, y, won, n, first_line[key]) if played else None)
    sides = _sides(names[a], names[b]) if log.line and winner not in (a, b) else {}
    tally = tally_duels(source, filter(None, duels), sides)
    skipped = [j for j in range(len(names)) if j not in (*log.columns, count) and names[j]]
    if not (options.pairs or options.column):
        _refuse_skipped(source, log, top, skipped, options)
    read_as = source.read_as(
        "duels",
        columns=[names[j] for j in dict.fromkeys(log.columns)],
        count=None if count is None else names[count],
        skipped=[names[j] for j in skipped],
    )
    return named_profile(source, tally, read_as)


def _count_column(source: Source, log: Log, options: Options) -> int | None:
    header = Header(source, log.names)
    if options.count_column == "none":
        return None
    if options.count_column is not None:
        return header.require(options.count_column, "--count-column")
    taken = {*log.columns, *header.require_all(options.ignore, "--ignore")}
    found = [j for j, x in enumerate(log.names) if j not in taken and COUNT.fullmatch(loosely(x))]
    if len(found) > 1:
        raise source.error(
            f"{listed([log.names[j] for j in found])} may each count the duels; give "
            "--count-column with the column that does, or --count-column none"
        )
    return found[0] if found else None


def _refuse_skipped(
    source: Source, log: Log, top: Sequence[Row], skipped: Iterable[int], options: Options
) -> None:
    """Warn of a column that might change the result: of counts, draws or more contestants."""
    rows = [padded(cells, len(log.names)) for line, cells in top if line > log.line]
    contestants = {row[j] for row in rows for j in log.columns[:2]}
    ignored = Header(source, log.names).require_all(options.ignore, "--ignore")
    for j in skipped:
        name, cells = log.names[j], {row[j] for row in rows} - {""}
        if j in ignored or _is_bookkeeping(name) or re.fullmatch(r"loser|.*[ _]id", loosely(name)):
            continue
        counts = bool(cells) and all(map(str.isdecimal, cells))
        if counts or cells & contestants or any(map(is_draw, (name, *cells))):
            raise source.error(
                f"column {quoted(name)} is left out of the duels; give --count-column "
                f"{quoted(name)} if it counts them, --ranking-columns order if the rows are "
                f"orders, or --ignore {quoted(name)} if it plays no part"
            )
