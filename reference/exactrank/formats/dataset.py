"""Data sets, queries and costs from ARFF, CSV and frames: what each column and row is for."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise, zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from exactrank.data import Attribute, Classes, Dataset, Features, Preferences  # noqa: F401 (pickles)
from exactrank.errors import InvalidInputError
from exactrank.formats import features
from exactrank.formats.arff import declared_labels, is_arff, read_arff
from exactrank.formats.decimals import are_measurements, is_number
from exactrank.formats.header import find_header
from exactrank.formats.headings import TOTAL, says
from exactrank.formats.names import composed, loosely
from exactrank.formats.options import DecimalMark, Names, Offer, RankingColumns
from exactrank.formats.reading import Frame, Source, listed, read_file
from exactrank.formats.rows import Cells, Row, delimiter_of, read_rows
from exactrank.formats.table import Column, Table, titles, without
from exactrank.formats.targets import default_target, read_target

# `says` matches these against the words of a heading.
_ID = "(.* )?(id|identifier|uuid|guid|rowid|userid)( .*)?"
_COUNTER = "(no|nr|num|index|idx|key|row|rownames|serial|unnamed|^(record|obs)$)"
_MAYBE_ID = rf"(?!(no|nr|num) )(.* )?({_COUNTER}( .*)?|number|sno|\w{{3,}}id)"  # not `no of rooms`
_SUM = "(.* )?(sub)?totals?( .*)?|sums?|gesamt|summe"


def read_dataset(
    path: str | Path | Frame,
    *,
    target: str | int | Iterable[str | int] | None = None,
    ignore: Iterable[str | int] = (),
    id: str | None = None,
    nominal: Iterable[str | int] = (),
    numeric: Iterable[str | int] = (),
    ranking_columns: RankingColumns | None = None,
    names: Names | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: DecimalMark | None = None,
    skip_lines: int = 0,
    encoding: str | None = None,
) -> Dataset:
    """The data set in an ARFF or CSV file, or in a data frame. The `path` `"-"` is standard input.

    Columns are given by name, or by number from 1. `target` is a column of classes or orders, or
    several that hold positions, scores or places, as `ranking_columns` says. By default it is
    L1..Lm, a column of orders, the one called `class`, or the last. `ignore` drops columns, or
    the rows with a cell such as `Total`, and `id` drops its column if there is one. `nominal` and
    `numeric` keep columns as that kind. `names` says whether `Yes` and `yes` are one. `header`,
    `delimiter`, `decimal`, `skip_lines` and `encoding` describe the text. A file with two readings
    is refused, and the error's `readings` give the options for each.
    """
    return read_file(dataset_in, **locals())


def read_queries(
    path: str | Path | Frame,
    training: Dataset,
    *,
    ignore: Iterable[str | int] = (),
    names: Names | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: DecimalMark | None = None,
    skip_lines: int = 0,
    encoding: str | None = None,
) -> Features:
    """The rows to rank, with columns and nominal values matched to the `training` data by name.

    Other columns are not read. A value that the training data lacks counts as missing, with a
    warning. With `header=False` the file holds either the features alone, in order, or the same
    columns as a training file without a header. The keywords are those of `read_dataset`.
    """
    given = {key: value for key, value in locals().items() if key != "training"}
    return read_file(lambda source: queries_in(source, training)[0], **given)


def dataset_in(source: Source) -> Dataset:
    """The data set in a source. The offers of a refusal are not yet tried."""
    if source.options.has("wins"):
        raise InvalidInputError("ranking_columns of a data set is not 'wins'")
    table = _table(source)
    kinds = {x: kind for kind in ("numeric", "nominal") for x in table.named(kind)}
    kept = _kept_columns(table, chosen := table.named("target"))
    labels = [x for x in declared_labels(table) if x in kept and x not in kinds]
    columns = chosen or (kept and default_target(table, kept, labels))
    if others := [x for x in labels if x not in columns]:
        raise source.error(f"the file declares {titles(others)} as labels", without(*others))
    if not (used := [x for x in kept if x not in columns and (x in kinds or not _is_id(x))]):
        cause = f"it has no features, only [{titles(kept)}]; to split the cells, give --delimiter"
        raise source.error(cause, Offer("spaces separate the cells", delimiter="space"))
    target, layout = read_target(table, columns)
    attributes, values = [], np.empty((len(table), len(used)))
    for j, column in enumerate(used):
        attribute, values[:, j] = features.read_attribute(column, kinds.get(column, column.kind))
        attributes.append(attribute)
    found = Features(tuple(attributes), values)
    if source.options.names != "exact" and source.format != "ARFF":
        _refuse_totals(table, columns, found)
    how = source.read_as(layout, **table.roles(columns=used, target=columns))
    weights = np.array([table.weights.get(line, 1.0) for line in table.cells.lines])
    return Dataset(found, target, weights, how)


def _table(source: Source, expected: Sequence[str] = (), *, queries: bool = False) -> Table:
    """The columns of a frame or a file. In CSV, the row with the `expected` names is the header."""
    if source.frame is not None:
        return _from_frame(source, source.frame, queries=queries)
    if is_arff(source):
        return read_arff(source)
    alone = [loosely(source.lines[0])] == list(map(loosely, expected))  # so a comma is in a cell
    source.delimiter = "\t" if alone and not source.options.delimiter else delimiter_of(source)
    head, (line, written), body = find_header(source, read_rows(source), expected)
    width = len(head.names)
    if queries:
        body = _with_empty_rows(source, line if head.height else 0, width)
    cells = Cells(source, _checked(source, body, width, written[: width * head.height]))
    with source.at(line):
        names = list(map(composed, head.names))
    return Table(source, names, cells)


def _with_empty_rows(source: Source, header: int, width: int) -> Iterator[Row]:
    """Empty queries count, unless they are padding at the end, or blank lines between all rows."""
    spaced = not any(all(map(str.strip, pair)) for pair in pairwise(source.lines))
    empty: list[Row] = []
    for line, cells in (row for row in read_rows(source, blank=True) if row[0] > header):
        # A program writes `""` for a row, but a spreadsheet does not quote its padding.
        if cells and ("".join(cells).strip() or '"' in source.lines[line - 1]):
            yield from (*empty, (line, cells))
            empty = []
        elif len(cells) > 1 or (width == 1 and not spaced):
            empty.append((line, [""] * width))
    if empty and width > 1:
        source.warn("empty rows at the end are no queries; write ? in one to rank it", empty[0][0])


def _checked(source: Source, rows: Iterable[Row], width: int, head: Sequence[str]) -> Iterator[Row]:
    """The rows, which must have this width, less the `head` that joined files repeat."""
    words = len(head) > 1 and not any(is_number(name.strip()) for name in head)
    for done, (line, cells) in enumerate(rows):
        if len(cells) != width and (len(cells) < width or "".join(cells[width:]).strip()):
            cause = f"{len(cells)} cells in a table of {width} columns; quote a cell that holds "
            cause += "the delimiter, or give --delimiter, or --skip-lines for text above the header"
            offers = [] if done else [Offer("this row is the header", skip_lines=line - 1)]
            raise source.error(cause, *offers, line=line)
        if words and cells[:width] == head:
            source.warn("the header comes again, and is skipped", line)
        else:
            yield line, cells[:width]


def _from_frame(source: Source, frame: Any, *, queries: bool) -> Table:
    """The frame as its CSV file would be, but a categorical column is nominal."""
    _, names = next(read_rows(source, blank=True))
    rows = (row for row in read_rows(source, blank=queries) if row[0] > 1)
    table = Table(source, list(map(composed, names)), Cells(source, rows))
    for column, name in zip_longest(reversed(table.columns), reversed([*frame.columns])):
        column.is_index = name is None
        dtype = "" if name is None else str(getattr(frame[name], "dtype", "")).lower()
        column.kind = "nominal" if dtype.startswith(("categor", "enum")) else None
        column.decimal = "point" if "float" in dtype else None
    return table


def _kept_columns(table: Table, target: list[Column]) -> list[Column]:
    """The columns to read. One without a name is padding, or the row names of R or pandas."""
    ignored, kept = table.ignored(), dict[str, Column]()
    if both := ignored.intersection(target):
        raise table.error(f"{min(both)} is both the target and ignored")
    row_ids = None if table.options.id is None else table.find(table.options.id)
    for column in (x for x in table.columns if x in target or not (x in ignored or x is row_ids)):
        if column.heading or column in target or table.options.header is False:
            if (first := kept.setdefault(column.name, column)) is not column:
                cause = f"columns {first.index + 1} and {column.index + 1} are both called"
                raise table.error(f"{cause} {titles([column])}; rename one", without(column))
        elif column.index == 0 and column.uses and len(set(column.texts)) == len(table):
            table.source.warn("the first column has no name, and is left out as row names")
        elif column.uses:
            raise table.error(f"{column} has no name", without(column), *features.as_header(table))
    return list(kept.values())


def queries_in(source: Source, training: Dataset) -> tuple[Features, list[str] | None]:
    """The queries in a source, and each one's text in the `id` column if there is one."""
    attributes, options = training.features.attributes, source.options
    table, ids = _table(source, wanted := [x.name for x in attributes], queries=True), None
    headless = options.header is False and source.format != "ARFF"
    if len(columns := table.columns) != len(wanted) or not headless:
        if headless:
            table.named("ignore")  # if one is missing, the columns have shifted
        found = {column: name for name in wanted if (column := table.find(name))}
        if lacking := sorted(set(wanted) - set(found.values()), key=wanted.index):
            cause = f"it lacks the training data's {listed(lacking)}, and has {titles(columns)}"
            raise source.error(cause, Offer(f"train without {listed(lacking)}", ignore=lacking))
        columns = list(found)
    if options.id is not None:
        if (column := table.require("id", options.id)) in columns:
            source.warn(f"the --id {column} is also a feature; train with --ignore")
        ids = [text or "" for text in column.texts]
    values = np.full((len(table), len(attributes)), np.nan)
    for j, column in enumerate(columns):
        try:
            values[:, j] = features.read_like(column, attributes[j])
        except InvalidInputError:
            # A column that is empty in the training data has no type to hold the query to.
            if not np.isnan(training.features.values[:, j]).all():
                raise
    return Features(attributes, values), ids


def costs_in(source: Source, labels: Sequence[str]) -> dict[str, float]:
    """The positive cost of each of the `labels`, from the columns `label` and `cost`."""
    table, costs = _table(source, ["label", "cost"]), dict[str, float]()
    if not ((named := table.find("label")) and (numbers := table.find("cost"))):
        raise source.error("it needs the columns 'label' and 'cost'")
    codes, amounts = features.matching_values(named, labels), features.read_numbers(numbers)[0]
    for line, name, cost in zip(table.cells.lines, named.cells, amounts.tolist(), strict=True):
        if (label := labels[codes[name]] if name in codes else name) in costs:
            raise named.refusal(label, "already has a cost", line=line)
        if not cost > 0:
            raise numbers.refusal(label, "needs a cost above 0", line=line)
        costs[label] = cost
    if others := sorted(costs.keys() - set(labels)):
        source.warn(f"the data has no label {listed(others)}, so that cost is not used")
    if lacking := [label for label in labels if label not in costs]:
        raise source.error(f"there is no cost for {listed(lacking)}")
    return {label: costs[label] for label in labels}


def _is_id(column: Column) -> bool:
    """Whether its heading and distinct cells make the column an id. A doubtful one is refused.

    Real tables repeat a few of their rows, so one cell in ten may come again.
    """
    name = "id" if column.is_index else re.sub("#$", " no", column.heading)
    if not says(name, _ID, _MAYBE_ID) or len(column.uses) < max(2, 0.9 * sum(column.uses.values())):
        return False
    counts_up = column.steps == {1} and all(map(str.isdecimal, column.uses))
    if says(name, _ID) or (counts_up and says(name, f"{_COUNTER}( {_COUNTER}| number| 0)*")):
        column.table.source.warn(f"{column} is an id, and is left out")
        return True
    if are_measurements(column.uses):  # such as a refractive index
        return False
    raise column.table.error(f"{column} hardly repeats, as an id does", *features.uses_of(column))


def _refuse_totals(table: Table, target: list[Column], found: Features) -> None:
    """Refuse a first or last row that sums up the rest, or is a note under the classes.

    A lone `Mean` shows it. `Total` is also a brand, so it needs a class of its own, or gaps beside
    it if it is the class. Any other name that no other row has needs the numbers to show it.
    """
    for _, row in (table.cells.ends[-1], table.cells.ends[0]):
        cells = {x: y.strip() for x, y in zip(table.columns, row, strict=True) if y.strip()}
        own = all(x.uses.get(cells.get(x, ""), 0) < 2 for x in target)
        gaps = len(table.columns) - len(cells)
        note = list(cells) == target == table.columns[:1] and gaps > 1
        named = [x for x in cells if says(cells[x], TOTAL, _SUM)]
        others = (x for x in (*target, *cells) if x in target or not is_number(cells[x]))
        for column in named or islice((x for x in others if x.uses.get(cells.get(x, "")) == 1), 1):
            cell = cells[column]
            total, lone = says(cell, _SUM), column.uses[cell] == 1
            plain = lone and (note or (total and own) or says(cell, "mean|median|avg"))
            if plain or (total and gaps and column in target) or _sums_up(found, column, cell):
                raise column.may_be_a_total(cell)


def _sums_up(found: Features, column: Column, cell: str) -> bool:
    """Whether the rows with this cell sum up most numeric columns, or one `Average` has means."""
    rows = np.array([text == cell for text in column.texts])
    average = rows.sum() == 1 and says(cell, TOTAL) and not says(cell, _SUM)
    shown: list[bool] = []
    for values, attribute in zip(found.values.T, found.attributes, strict=True):
        rest, own = values[~rows & ~np.isnan(values)], values[rows].sum()
        if not (attribute.nominal or np.isnan(own)):  # means and sums may be rounded
            mean = average and len(rest) > 1 and np.allclose(own, rest.mean(), 0.01, atol=0)
            several = bool(own) and int(np.count_nonzero(rest.round(6))) > 2
            shown.append(mean or (several and np.allclose(own, rest.sum(), 0.001, atol=0)))
    return 2 * sum(shown) > len(shown)
