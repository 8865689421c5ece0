"""Signs that a table's columns were misread: some hold no part of the orders, or they are voters.

Each sign names the option that settles it.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from itertools import chain, groupby, pairwise

from exactrank.formats.csv.header import position_of
from exactrank.formats.csv.layout import Layout
from exactrank.formats.csv.options import Options
from exactrank.formats.csv.rows import padded
from exactrank.formats.decimals import NOT_AVAILABLE
from exactrank.formats.elections.duels import is_draw
from exactrank.formats.names import listed, loosely
from exactrank.formats.reading import Source, quoted

_ROWS_TESTED = 1_000
_COLUMNS_TRIED = 60
_STRAYS_AT_AN_END = 3

_KINDS_OF_ALTERNATIVE = re.compile(
    r"(?:alternative|candidate|item|method|model|option|system|team)s?"
)
_SUMMARY = re.compile(r"(?i)total|sum|mean|median|average|avg\.?|overall")
_WHICH_IS_BEST = (
    "give --ranking-columns scores if the greatest number is best, or "
    "--ranking-columns positions if 1 is"
)

Numbers = Sequence[float | None]


def check_columns(source: Source, layout: Layout, options: Options) -> None:
    """Test that the columns are all part of the orders, and that the rows are the voters."""
    confirmed = bool(options.column) or options.count_column == "none"
    if (
        layout.kind == "places"
        and len(layout.rows) == 1
        and not layout.headed
        and options.header is None
    ):
        raise source.error(
            "the only row reads as a ballot, not as a header; --no-header confirms it"
        )
    if layout.kind == "places" and not (confirmed or layout.headed_by_places):
        _refuse_lone_place(source, layout)
    if layout.kind in ("positions", "scores") and not options.transpose:
        _check_direction(source, layout, options)
    if layout.count is None and not (confirmed or layout.header.export):
        _refuse_unused_counts(source, layout)
    if layout.labels and not options.column:
        _refuse_summaries(source, layout)
    if layout.kind == "scores" and not confirmed:
        _refuse_columns_without_scores(source, layout)
    worded = [cell for cell in layout.positions if not position_of(cell, layout.last_position)]
    if worded and not options.ranking_columns:
        raise source.error(f"{quoted(min(worded))} reads as a position; {_WHICH_IS_BEST}")
    if layout.kind == "positions" and not options.column:
        cells = list(dict.fromkeys(_sample(layout)))
        if all(x in layout.positions or x.lower() in NOT_AVAILABLE for x in chain(*cells)):
            rows = [list(map(layout.positions.get, row)) for row in cells]
            ties = sum(len(set(row) - {None}) < len(row) - row.count(None) for row in rows)
            rated = not all(map(_is_ranking, rows)) or 2 * ties > len(rows)
            if not confirmed and options.ranking_columns is None:
                _refuse_stray_columns(source, layout, rows)
            if options.ranking_columns is None and rated:
                raise source.error(f"the rows may be ratings; {_WHICH_IS_BEST}")


def _refuse_lone_place(source: Source, layout: Layout) -> None:
    """A column that shares no value with the other places.

    Without a header it needs two values, since all voters may agree on a place; and a first row
    with a name of its own or an empty corner is left out, as it may be a header that was missed.
    """
    rows = layout.rows
    below = {cell for _, row in rows[1:] for cell in row}
    if not (layout.headed or (rows[0][1][0] and set(rows[0][1]) <= below)):
        rows = rows[1:]
    cells = {j: {row[j] for _, row in rows if j < len(row)} for j in layout.columns}
    names = {j: {x.strip() for cell in cells[j] for x in cell.split("=")} - {""} for j in cells}
    columns_with = Counter(chain.from_iterable(names.values()))
    for j in layout.columns if len(rows) > 1 else ():
        own = sorted(name for name in names[j] if columns_with[name] == 1)
        first = sum(x not in columns_with for x in layout.values[j] - cells[j])  # the row left out
        varies = layout.headed or len(cells[j] - {""}) + first > 1
        if 0 < len(own) == len(names[j]) < len(columns_with) and (varies or is_draw(own[0])):
            raise source.error(
                f"column {j + 1} ({listed(own[:3])}) shares no value with the other places; give "
                f"--ignore {j + 1} if it is no part of the order, --pairs A B WINNER if the rows "
                "are duels, or --count-column none if it holds alternatives"
            )


def _refuse_unused_counts(source: Source, layout: Layout) -> None:
    for j in sorted(layout.left_out):
        if layout.values[j] and all(map(str.isdecimal, layout.values[j])):
            name = quoted(layout.names[j])
            raise source.error(
                f"column {name} is left out; give --count-column {name} if it counts voters, or "
                f"else --ignore {name}"
            )


def _refuse_summaries(source: Source, layout: Layout) -> None:
    """A total or a mean is neither an alternative nor a voter."""
    for label in filter(_SUMMARY.fullmatch, layout.labels):
        _doubt_column(source, label, "reads as an alternative")
    line, (name, *_) = layout.rows[-1]
    if _SUMMARY.fullmatch(name):
        raise source.error(
            f"{quoted(name)} reads as a voter; remove it if it sums up the others", line
        )


def _refuse_columns_without_scores(source: Source, layout: Layout) -> None:
    """An empty column; or a first one that rises in equal steps, as the rows' numbers would."""
    for j in layout.columns:
        if not layout.values[j]:
            _doubt_column(source, layout.names[j], "has no score")
    cells = layout.cells(layout.columns[0])
    if len(cells) > 2 and all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        steps = {int(b) - int(a) for a, b in pairwise(cells)}
        if len(steps) == 1 and min(steps) > 0:
            _doubt_column(source, layout.names[layout.columns[0]], "rises in equal steps")


def _doubt_column(source: Source, name: str, cause: str) -> None:
    raise source.error(
        f"{quoted(name)} {cause}; give --ignore {quoted(name)} if it is no alternative, or name "
        "each alternative with --column"
    )


def _check_direction(source: Source, layout: Layout, options: Options) -> None:
    """The columns are rankings, or are headed as voters would be, while the rows are not."""
    advice = "give --transpose if each row is an alternative"
    if options.ranking_columns != "positions" and _columns_are_the_rankings(layout):
        cause = f"each column is a ranking, but not each row; {advice}"
        if layout.kind == "positions" and len(layout.rows) > layout.last_position:
            raise source.error(cause)
        raise source.error(f"{cause}, or --ranking-columns positions if it is a voter")
    if 0 in layout.left_out and _KINDS_OF_ALTERNATIVE.fullmatch(loosely(layout.names[0])):
        name = quoted(layout.names[0])
        raise source.error(f"each {name} reads as a voter; {advice}, or else --ignore {name}")


def _columns_are_the_rankings(layout: Layout) -> bool:
    if not 1 < len(layout.rows) <= _ROWS_TESTED:
        return False
    number = cache(lambda cell: position_of(cell, _ROWS_TESTED))
    rows = [list(map(number, cells)) for cells in _sample(layout)]
    columns = list(zip(*rows, strict=True))
    if any(len(set(column) - {None}) < 2 for column in columns):
        return False
    tests = (_is_permutation, _is_ranking)
    spread = all(_is_ranking(column, dense=False) for column in columns)
    return spread and any(all(map(test, columns)) and not all(map(test, rows)) for test in tests)


def _sample(layout: Layout) -> list[tuple[str, ...]]:
    width = max(layout.columns) + 1
    rows = (padded(cells, width) for _, cells in layout.rows[:_ROWS_TESTED])
    return [tuple(row[j] for j in layout.columns) for row in rows]


def _is_permutation(positions: Numbers) -> bool:
    given = sorted(x for x in positions if x is not None)
    return given == list(range(1, len(given) + 1))


def _is_ranking(positions: Numbers, *, dense: bool = True) -> bool:
    """Whether each tie has one of the positions that it spans; or, if `dense`, 1, 2, 2, 3."""
    given = sorted(x for x in positions if x is not None)
    spans = ((x, [i for i, _ in tie]) for x, tie in groupby(enumerate(given, 1), lambda p: p[1]))
    return all(span[0] <= x <= span[-1] for x, span in spans) or (
        dense and _is_permutation(list(set(given)))
    )


def _refuse_stray_columns(source: Source, layout: Layout, rows: Sequence[Numbers]) -> None:
    """Columns that are empty, or without which the rows are rankings; or two questions in one."""
    m = len(layout.columns)
    empty = [k for k, j in enumerate(layout.columns) if not layout.values[j]]
    index = {j: k for k, j in enumerate(layout.columns)}
    groups = {q: [index[j] for j in items if j in index] for q, items in layout.questions.items()}
    asked = [
        q
        for q, ks in groups.items()
        if ks[1:] and all(_is_ranking([row[k] for k in ks]) for row in rows)
    ]
    if len(asked) > 1:
        raise source.error(f"{listed(asked)} reads as one question; choose one with --column")
    if strays := _needless_columns(rows, m):
        strays, cause = sorted({*strays, *empty}), "the positions make a ranking without"
    elif strays := sorted({*_column_without_a_place(rows, m, empty), *empty}):
        cause = "no ballot gives a position of its own to"
    else:
        return
    names = [layout.names[layout.columns[k]] for k in strays]
    raise source.error(
        f"{cause} {listed(names)}; give --count-column {quoted(names[0])} if it counts voters, "
        f"or name each alternative with --column; or {_WHICH_IS_BEST}"
    )


def _needless_columns(rows: Sequence[Numbers], m: int) -> list[int]:
    """The fewest columns, one or a few at the ends, without which every row is a permutation.

    Or else a ranking with ties, if not every row is one already.
    """
    ends = range(_STRAYS_AT_AN_END + 1)
    tried = [[k] for k in range(m if m <= _COLUMNS_TRIED else 0)]
    tried += sorted(([*range(i), *range(m - j, m)] for i in ends for j in ends if i + j), key=len)
    tests: list[Callable[[Numbers], bool]] = [_is_permutation, _is_ranking]
    for test in tests:
        if all(map(test, rows)):
            break
        for strays in tried:
            kept = [k for k in range(m) if k not in strays]
            fits = len(kept) > max(1, len(strays)) and all(test([r[k] for k in kept]) for r in rows)
            # Among ties, an alternative that is always last may have any number beyond the others.
            if fits and (test is _is_permutation or not _always_last(rows, strays)):
                return strays
    return []


def _always_last(rows: Sequence[Numbers], columns: Iterable[int]) -> bool:
    return all(row[k] in (None, max(filter(None, row), default=0)) for k in columns for row in rows)


def _column_without_a_place(rows: Sequence[Numbers], m: int, empty: Collection[int]) -> list[int]:
    """The only column that never has a position to itself, and is not just always last."""
    uses = [Counter(row) for row in rows]
    placed = {
        k for row, n in zip(rows, uses, strict=True) for k, x in enumerate(row) if x and n[x] == 1
    }
    never = [k for k in range(m) if k not in placed and k not in empty]
    if len(never) == 1 and m > 3 and not _always_last(rows, never):
        return never
    return []
