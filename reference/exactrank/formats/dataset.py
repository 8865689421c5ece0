"""Data sets, queries and the costs of labels, from ARFF and CSV files and from data frames."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from exactrank.data import Attribute, Classes, Dataset, Features, Preferences
from exactrank.errors import InvalidInputError
from exactrank.formats import roles
from exactrank.formats.arff import declared_labels, is_arff, read_arff
from exactrank.formats.csv_table import read_csv, read_frame
from exactrank.formats.decimals import DecimalMark
from exactrank.formats.names import Names, listed
from exactrank.formats.offers import offer, one_or_several, tried
from exactrank.formats.reading import quoted, read_bytes, source_of
from exactrank.formats.rows import Frame
from exactrank.formats.table import (
    Column,
    Options,
    RankingColumns,
    Table,
    matching_values,
    names_of,
    read_attribute,
    read_like,
    read_numbers,
)
from exactrank.formats.targets import read_target

# Pickles of release 0.1.0 name the data types here.
__all__ = ["Attribute", "Classes", "Dataset", "Features", "Preferences"]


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
    keywords = {key: value for key, value in locals().items() if key != "path"}
    for key in ("target", "ignore", "nominal", "numeric"):  # an iterator would not last a trial
        keywords[key] = () if keywords[key] is None else one_or_several(keywords[key])
    data = b"" if isinstance(path, Frame) else read_bytes(path)
    return tried(lambda **given: dataset_in(path, data, Options(**given)), keywords)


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
    keywords = {key: value for key, value in locals().items() if key not in ("path", "training")}
    data = b"" if isinstance(path, Frame) else read_bytes(path)
    return tried(lambda **given: queries_in(path, data, training, Options(**given))[0], keywords)


def dataset_in(path: str | Path | Frame, data: bytes, options: Options) -> Dataset:
    """The data set in a file's bytes. The offers of a refusal are not yet tried."""
    table = _table(path, data, options, [])
    source, nominal = table.source, table.named(options.nominal, "--nominal")
    kinds = dict.fromkeys(table.named(options.numeric, "--numeric"), "numeric")
    kinds |= dict.fromkeys(nominal, "nominal")
    chosen = table.named(options.target, "--target")
    kept = _kept_columns(table, chosen)
    labels = [x for x in declared_labels(table) if x in kept and x not in kinds]
    columns = chosen or labels[:1] or roles.default_target(table, kept, nominal)
    if others := [x.name for x in labels if x not in columns]:
        offers = roles.uses_of_labels(labels, labels[:3])
        cause = f"the file declares the labels {listed(names_of(labels))}, which are no features"
        raise source.error(
            cause, offers=[offer("they are left out", ignore=others)] if chosen else offers
        )
    used = [x for x in kept if x not in columns]
    for column in [x for x in used if x not in kinds and roles.is_id(x)]:
        source.warn(f"column {column} is an id, and is left out")
        used.remove(column)
    if not used:
        raise source.error("it has a target but no features")
    target, layout = read_target(table, columns)
    if isinstance(target, Classes) and (target.codes < 0).any():
        if (target.codes < 0).all():
            raise source.error(f"no row has a class in {columns[0]}; name the class with --target")
        table.leave_out(target.codes < 0, f"no class in {columns[0]}")
        target = target[target.codes >= 0]
    if options.names != "exact" and source.format != "ARFF":
        roles.refuse_totals(table, columns[0] if layout == "classes" else None)
    attributes, values = [], np.empty((len(table), len(used)))
    for j, column in enumerate(used):
        attribute, values[:, j] = read_attribute(table, column, kinds.get(column, column.kind))
        attributes.append(attribute)
    skipped = names_of(sorted(set(table.columns) - {*used, *columns}, key=lambda x: x.index))
    how = source.read_as(layout, columns=names_of(used), target=names_of(columns), skipped=skipped)
    return Dataset(Features(tuple(attributes), values), target, table.weights, how)


def _table(path: str | Path | Frame, data: bytes, options: Options, features: list[str]) -> Table:
    """The columns of a training file, or of queries if the training data's `features` are given."""
    if isinstance(path, Frame):
        return read_frame(path, options, queries=bool(features))
    if is_arff(source := source_of(path, data, options.encoding, options.skip_lines)):
        return read_arff(source, options)
    return read_csv(source, options, features, queries=bool(features))


def _ignored(table: Table) -> set[Column]:
    """The columns that `ignore` names. Rows that it names, as `COLUMN=CELL` or `CELL`, go."""
    columns = set()
    for name in one_or_several(table.options.ignore):
        try:
            columns.update(table.named(name, "--ignore"))
        except InvalidInputError:
            heading, sign, cell = str(name).partition("=")
            among, cell = (
                (table.named(heading, "--ignore"), cell) if sign else (table.columns, heading)
            )
            rows = np.any([column.coded({cell: 0}) == 0 for column in among], axis=0)
            if str(name).isdecimal() or rows.all() or not rows.any():
                raise
            table.leave_out(rows, quoted(cell))
    return columns


def _kept_columns(table: Table, target: list[Column]) -> list[Column]:
    """The columns to read. One without a name is padding, or the row names of R or pandas."""
    source, ignored, kept = table.source, _ignored(table), dict[str, Column]()
    if both := ignored.intersection(target):
        raise source.error(f"{both.pop()} is both the target and ignored")
    if table.options.id is not None and (j := table.header.find(table.options.id)) is not None:
        ignored |= {table.columns[j]}.difference(target)
    for column in (x for x in table.columns if x not in ignored):
        number = column.index + 1
        offers = [offer(f"column {number} is left out", ignore=[number])]
        if column.name or column in target:
            if (first := kept.setdefault(column.name, column)) is not column:
                cause = f"columns {first.index + 1} and {number} are both called {column}"
                raise source.error(f"{cause}; rename one", offers=offers)
        elif number == 1 and len(set(column.texts)) == len(column) and column.uses:
            source.warn("the first column has no name, and is left out as row names")
        elif column.uses:
            offers.append(offer("the next row is the header", skip_lines=table.cells.lines[0] - 1))
            raise source.error(f"column {number} has no name", offers=offers)
    if len(kept) < 2:
        raise source.error(
            "a data set needs a feature and a target, but the columns are only "
            f"[{listed(list(kept))}]; if the cells are not split, give --delimiter",
            offers=[offer("spaces separate the cells", delimiter="space")],
        )
    return list(kept.values())


def queries_in(
    path: str | Path | Frame, data: bytes, training: Dataset, options: Options
) -> tuple[Features, list[str] | None]:
    """The queries in a file's bytes, and each one's text in the `id` column if there is one."""
    attributes = training.features.attributes
    wanted = [attribute.name for attribute in attributes]
    table, ids = _table(path, data, options, wanted), None
    columns = _matching_columns(table, wanted)
    for column in table.named(options.id, "--id"):
        if column in columns:
            table.source.warn(f"the --id column {column} is also a feature; train with --ignore")
        ids = [text or "" for text in column.texts]
    values = np.full((len(table), len(attributes)), np.nan)
    for j, (column, attribute) in enumerate(zip(columns, attributes, strict=True)):
        try:
            values[:, j] = read_like(table, column, attribute)
        except InvalidInputError:
            # A column that is empty in the training data has no type to hold the query to.
            if not np.isnan(training.features.values[:, j]).all():
                raise
    return Features(attributes, values), ids


def _matching_columns(table: Table, wanted: list[str]) -> list[Column]:
    if table.options.header is False and table.source.format != "ARFF":
        if len(table.columns) == len(wanted):
            return table.columns
        table.named(table.options.ignore, "--ignore")  # if one is missing, columns have shifted
    found = {j: name for name in wanted if (j := table.header.find(name)) is not None}
    if lacking := sorted(set(wanted).difference(found.values()), key=wanted.index):
        raise table.source.error(
            f"it lacks the training data's {'columns' if lacking[1:] else 'column'} "
            f"{listed(lacking)}; its own are {listed(names_of(table.columns))}",
            offers=[offer(f"training leaves out {listed(lacking)}", ignore=lacking)],
        )
    return [table.columns[j] for j in found]


def read_costs(path: str | Path, labels: Sequence[str], **keywords: Any) -> dict[str, float]:
    """The positive cost of each of the `labels`, from a CSV file's columns `label` and `cost`.

    The keywords are those of `read_dataset`.
    """
    data = read_bytes(path)

    def read(**given: Any) -> dict[str, float]:
        source = source_of(path, data, given.get("encoding"))
        table = read_csv(source, Options(**given), ["label", "cost"], queries=False)
        (names,), (numbers,) = (table.named(x, "the costs file's") for x in ("label", "cost"))
        codes, costs = matching_values(table, names, tuple(labels)), dict[str, float]()
        for row, cost in enumerate(read_numbers(table, numbers)[0].tolist()):
            if not (name := names.texts[row]):
                raise names.error("the label is missing", row)
            if (label := labels[codes[name]] if name in codes else name) in costs:
                raise names.error(f"{quoted(label)} already has a cost", row)
            if not cost > 0:
                raise numbers.error(f"{quoted(label)} needs a cost above 0", row)
            costs[label] = cost
        others = sorted(costs.keys() - set(labels))
        if lacking := [label for label in labels if label not in costs]:
            instead = f"; it names {listed(others)}, which the data lacks" if others else ""
            raise source.error(f"there is no cost for {listed(lacking)}{instead}")
        if others:
            source.warn(f"the data has no label {listed(others)}, so that cost is not used")
        return {label: costs[label] for label in labels}

    return tried(read, keywords)
