"""Data sets and queries from ARFF and CSV files."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np

from exactrank.data import Attribute, Classes, Dataset, Features, Preferences
from exactrank.errors import InvalidInputError
from exactrank.formats import targets
from exactrank.formats.arff import declared_labels, is_arff, read_arff
from exactrank.formats.attributes import is_id, read_attribute, read_like
from exactrank.formats.csv_table import cell_meaning, read_csv
from exactrank.formats.decimals import DecimalMark, NumberReader
from exactrank.formats.frames import Frame, frame_rows
from exactrank.formats.names import Header, Names, composed, listed
from exactrank.formats.offers import offer, one_or_several, require_choice, tried
from exactrank.formats.reading import Source, quoted, read_bytes, source_of
from exactrank.formats.table import Column, Table, first_row
from exactrank.formats.target_columns import default_target
from exactrank.formats.targets import RankingColumns

# Pickles of release 0.1.0 name the data types here.
__all__ = ["Attribute", "Classes", "Dataset", "Features", "Preferences"]


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keywords of `read_dataset` and `read_queries`."""

    target: str | int | Iterable[str | int] | None = None
    ignore: Iterable[str | int] = ()
    id: str | None = None
    nominal: Iterable[str | int] = ()
    numeric: Iterable[str | int] = ()
    ranking_columns: RankingColumns | None = None
    names: Names | None = None
    header: bool | None = None
    delimiter: str | None = None
    decimal: DecimalMark | None = None
    skip_lines: int = 0
    encoding: str | None = None

    def __post_init__(self) -> None:
        require_choice("ranking_columns", self.ranking_columns, RankingColumns)
        require_choice("names", self.names, Names)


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
    L1..Lm, a column of orders, the one called `class`, or the last. `ignore` drops columns, as
    `id` does if there is one of that name. `nominal` and `numeric` keep columns as that kind.
    `names` says whether `Yes` and `yes` are one. `header`, `delimiter`, `decimal`, `skip_lines`
    and `encoding` describe the text. A file with two readings is refused, and the error's
    `readings` give the options for each. The result's `read_as` says how the file was read.
    """
    keywords = {key: value for key, value in locals().items() if key != "path"}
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
    header, numbers = Header(table.source, table.names), NumberReader(table, options.decimal)
    ignored = header.require_all(options.ignore, "--ignore")
    nominal = header.require_all(options.nominal, "--nominal")
    kinds = dict.fromkeys(header.require_all(options.numeric, "--numeric"), "numeric")
    kinds |= dict.fromkeys(nominal, "nominal")
    wanted = () if options.target is None else one_or_several(options.target)
    chosen = list(dict.fromkeys(header.require(name, "--target") for name in wanted))
    if both := ignored.intersection(chosen):
        raise table.source.error(f"{quoted(table.names[min(both)])} is both the target and ignored")
    kept = _kept_columns(table, ignored, chosen)
    kept = [j for j in kept if j in chosen or options.id is None or j != header.find(options.id)]
    labels = [j for j in declared_labels(table) if j not in ignored and j not in kinds]
    columns = chosen or labels[:1] or default_target(table, kept, nominal)
    _refuse_labels_as_features(table, labels, columns, chosen)
    used = [j for j in kept if j not in columns]
    for column in [j for j in used if j not in kinds and is_id(table, j)]:
        table.source.warn(f"column {quoted(table.names[column])} is an id, and is left out")
        used.remove(column)
    if not used:
        raise table.source.error("it has a target but no features")
    called = [name or f"column {j + 1}" for j, name in enumerate(table.names)]
    target, reading = tuple(called[j] for j in columns), options.ranking_columns
    read: Classes | Preferences
    if len(columns) == 1:
        j = columns[0]
        read = targets.from_one_column(table, j, reading, options.names, nominal=j in nominal)
        layout = "classes" if isinstance(read, Classes) else "orders"
    elif reading == "order":
        read, layout = targets.from_order(table, columns, options.names), "places"
    else:
        ranked = target if chosen else targets.numbered_labels(len(columns))
        read = targets.from_numbers(table, columns, numbers, ranked, reading)
        layout = reading or "positions"
    attributes, values = [], np.empty((len(table), len(used)))
    for at, j in enumerate(used):
        kind = kinds.get(j, table.columns[j].kind)
        attribute, values[:, at] = read_attribute(table, j, numbers, kind, options.names)
        attributes.append(attribute)
    dataset = Dataset(Features(tuple(attributes), values), read, table.weights)
    dataset = _with_a_class(dataset, table, columns[0])
    skipped = [called[j] for j in sorted(set(range(len(called))) - {*used, *columns})]
    read_as = table.source.read_as(
        layout, columns=[called[j] for j in used], target=target, skipped=skipped
    )
    return replace(dataset, read_as=read_as)


def queries_in(
    path: str | Path | Frame, data: bytes, training: Dataset, options: Options
) -> tuple[Features, list[str] | None]:
    """The queries in a file's bytes, and each one's text in the `id` column if there is one."""
    attributes = training.features.attributes
    wanted = [attribute.name for attribute in attributes]
    table, ids = _table(path, data, options, wanted), None
    numbers = NumberReader(table, options.decimal)
    columns = _matching_columns(table, wanted, options)
    if options.id is not None:
        column = Header(table.source, table.names).require(options.id, "--id")
        if column in columns:
            name = quoted(wanted[columns.index(column)])
            table.source.warn(f"the --id column {name} is also a feature; train with --ignore")
        texts, codes = table.texts(column)
        ids = [texts[code] or "" for code in codes.tolist()]
    values = np.full((len(table), len(attributes)), np.nan)
    for j, (column, attribute) in enumerate(zip(columns, attributes, strict=True)):
        try:
            values[:, j] = read_like(table, column, numbers, attribute, options.names)
        except InvalidInputError:
            # A column that is empty in the training data has no type to hold the query to.
            if not np.isnan(training.features.values[:, j]).all():
                raise
    return Features(attributes, values), ids


def _table(path: str | Path | Frame, data: bytes, options: Options, features: list[str]) -> Table:
    """The cells of a training file, or of queries if the training data's `features` are given."""
    if isinstance(path, Frame):
        return _frame_table(path, empty_rows=bool(features))
    source = source_of(path, data, options.encoding, options.skip_lines)
    if is_arff(source):
        return read_arff(source)
    return read_csv(source, options.header, options.delimiter, features, empty_rows=bool(features))


def _frame_table(frame: Frame, *, empty_rows: bool) -> Table:
    """The frame as its CSV file would be, but a categorical column is nominal."""
    source, rows = Source("the data frame", [], "data frame", "row"), frame_rows(frame)
    if not (names := next(rows, (0, ()))[1]):
        raise source.error("it has no named columns")
    series = [frame[cast(str, x)] for x in frame.columns]
    columns = [Column(composed(x), index=True) for x in names[: len(names) - len(series)]]
    for name, cells in zip(names[len(columns) :], series, strict=True):
        dtype = str(getattr(cells, "dtype", "")).lower()
        kind = "nominal" if dtype.startswith(("categor", "enum")) else None
        columns.append(Column(composed(name), kind, floats="float" in dtype))
    if empty_rows:
        filled, blank = dict(rows), [""] * len(names)
        rows = ((n, filled.get(n, blank)) for n, _ in enumerate(series[0], start=2))
    return Table(source, columns, rows, cell_meaning)


def _refuse_labels_as_features(
    table: Table, labels: list[int], target: list[int], chosen: list[int]
) -> None:
    if others := [table.names[j] for j in labels if j not in target]:
        names = [table.names[j] for j in labels]
        ranked = offer("a label of 1 beats one of 0", target=names, ranking_columns="scores")
        alone = (
            offer(f"the class is {quoted(x)}", target=[x], ignore=[y for y in names if y != x])
            for x in names[:3]
        )
        offers = [offer("they are left out", ignore=others)] if chosen else [ranked, *alone]
        cause = f"the file declares the labels {listed(names)}, which must not become features"
        raise table.source.error(cause, offers=offers)


def _kept_columns(table: Table, ignored: Collection[int], target: Collection[int]) -> list[int]:
    """The columns to read. One without a name is padding, or the row names of R or pandas."""
    kept: dict[str, int] = {}
    for column, name in enumerate(table.names):
        if column in ignored:
            continue
        drop = [offer(f"column {column + 1} is left out", ignore=[column + 1])]
        if name or column in target:
            if kept.setdefault(name, column) != column:
                cause = f"columns {kept[name] + 1} and {column + 1} are both called {quoted(name)}"
                raise table.source.error(f"{cause}; rename one", offers=drop)
        elif any(texts := table.texts(column)[0]):
            if column > 0 or len(texts) < len(table):
                drop.append(offer("the next row is the header", skip_lines=table.lines[0] - 1))
                raise table.source.error(f"column {column + 1} has no name", offers=drop)
            table.source.warn("the first column has no name, and is left out as row names")
    if len(kept) < 2:
        raise table.source.error(
            "a data set needs a feature and a target, but the columns are only "
            f"[{listed(list(kept))}]; if the cells are not split, give --delimiter",
            offers=[offer("spaces separate the cells", delimiter="space")],
        )
    return list(kept.values())


def _with_a_class(dataset: Dataset, table: Table, column: int) -> Dataset:
    if not isinstance(dataset.target, Classes) or not (unknown := dataset.target.codes < 0).any():
        return dataset
    name = quoted(table.columns[column].name)
    if unknown.all():
        raise table.source.error(f"no row has a class in {name}; name the class with --target")
    others = f", as are {unknown.sum() - 1:,} more" if unknown.sum() > 1 else ""
    cause = f"this row has no class in {name}, and is left out{others}"
    table.source.warn(cause, table.lines[first_row(unknown)])
    return dataset[~unknown]


def _matching_columns(table: Table, wanted: list[str], options: Options) -> list[int]:
    names = Header(table.source, table.names)
    if options.header is False and table.source.format != "ARFF":
        if len(table.columns) == len(wanted):
            return list(range(len(wanted)))
        names.require_all(options.ignore, "--ignore")  # if one is missing, columns have shifted
    found = [names.find(name) for name in wanted]
    owner = {column: name for name, column in zip(wanted, found, strict=True)}
    lacking = [n for n, c in zip(wanted, found, strict=True) if c is None or owner[c] != n]
    if lacking:
        raise table.source.error(
            f"it lacks the training data's {'columns' if lacking[1:] else 'column'} "
            f"{listed(lacking)}; its own are {listed(table.names)}",
            offers=[offer(f"training leaves out {listed(lacking)}", ignore=lacking)],
        )
    return [column for column in found if column is not None]
