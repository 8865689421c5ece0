"""Data sets and queries from ARFF and CSV files."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from exactrank.data import Attribute, Classes, Dataset, Features, Preferences
from exactrank.errors import InvalidInputError
from exactrank.formats import targets
from exactrank.formats.arff import is_arff, meka_labels, read_arff
from exactrank.formats.attributes import read_attribute, read_like
from exactrank.formats.csv.table import read_csv
from exactrank.formats.decimals import DecimalMark, NumberReader
from exactrank.formats.names import Header, listed, one_or_several
from exactrank.formats.reading import Source, quoted, read_source
from exactrank.formats.table import Table, first_row
from exactrank.formats.targets import RankingColumns

# Pickles of release 0.1.0 name the data types here.
__all__ = ["Attribute", "Classes", "Dataset", "Features", "Preferences"]


def read_dataset(
    path: str | Path,
    *,
    target: str | int | Iterable[str | int] | None = None,
    ignore: Iterable[str | int] = (),
    id: str | None = None,
    nominal: Iterable[str | int] = (),
    ranking_columns: RankingColumns = "positions",
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: DecimalMark | None = None,
    skip_lines: int = 0,
    encoding: str | None = None,
) -> Dataset:
    """Read an ARFF or CSV file whose target is a class, a column of orders, or several columns.

    The target is what `target` names, or else L1..Lm, or else the last column. Several columns hold
    each label's position; or its score, or the label in each place, as `ranking_columns` says.
    `ignore` drops columns, and `nominal` takes columns as categories whatever they look like.
    A column of the name `id`, if there is one, is no feature.
    The other options settle a file that can be read in two ways; an error says when one is needed.
    Rows without a class are left out, with a warning. The data set's `read_as` says how the file
    was read, and the path `"-"` is standard input.
    """
    targets.require_reading(ranking_columns)
    table = _read_table(read_source(path, encoding, skip_lines), header, delimiter)
    names, numbers = Header(table.source, table.names), NumberReader(table, decimal)
    ignored = names.require_all(ignore, "--ignore")
    as_nominal = names.require_all(nominal, "--nominal")
    wanted = () if target is None else one_or_several(target)
    chosen = list(dict.fromkeys(names.require(name, "--target") for name in wanted))
    if both := ignored.intersection(chosen):
        raise table.source.error(f"{quoted(table.names[min(both)])} is both the target and ignored")
    kept = _kept_columns(table, ignored, chosen)
    columns = chosen or _default_target(table, kept, ignored, as_nominal)
    called = [name or f"column {j + 1}" for j, name in enumerate(table.names)]
    labels = tuple(called[j] for j in columns)
    read: Classes | Preferences
    if len(columns) == 1:
        read = targets.from_one_column(
            table, columns[0], nominal=columns[0] in as_nominal, ranking_columns=ranking_columns
        )
        layout = "classes" if isinstance(read, Classes) else "orders"
    elif ranking_columns == "order":
        read, layout = targets.from_order(table, columns), "places"
    else:
        reader = targets.from_scores if ranking_columns == "scores" else targets.from_positions
        ranked = labels if chosen else targets.numbered_labels(len(columns))
        read, layout = reader(table, columns, numbers, ranked), ranking_columns
    if isinstance(read, Classes) and not chosen and columns[0] not in as_nominal:
        targets.warn_of_unlikely_classes(table, columns[0], read)
    kept = [j for j in kept if j in columns or id is None or j != names.find(id)]
    used = sorted(set(kept) - set(columns))
    _warn_of_labels_as_features(table, used)
    features = _features(table, used, numbers, as_nominal)
    dataset = _with_a_class(Dataset(features, read, table.weights), table, columns[0])
    skipped = [called[j] for j in sorted(set(range(len(called))) - set(kept))]
    read_as = table.source.read_as(
        layout, columns=[called[j] for j in used], target=labels, skipped=skipped
    )
    return replace(dataset, read_as=read_as)


def read_queries(
    path: str | Path,
    training: Dataset,
    *,
    ignore: Iterable[str | int] = (),
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: DecimalMark | None = None,
    skip_lines: int = 0,
    encoding: str | None = None,
) -> Features:
    """Read rows to rank, matching columns and nominal values with the training data by name.

    Other columns, such as the target, may be present and are not read. A nominal value that the
    training data lacks counts as missing, with a warning. With `header=False` the file holds
    either the features alone, in order, or the same columns as a training file without a header.
    """
    source = read_source(path, encoding, skip_lines)
    return read_identified(source, training, None, ignore, header, delimiter, decimal)[0]


def read_identified(
    source: Source,
    training: Dataset,
    id_column: str | None,
    ignore: Iterable[str | int],
    header: bool | None,
    delimiter: str | None,
    decimal: DecimalMark | None,
) -> tuple[Features, list[str] | None]:
    """`read_queries`, and each row's text in the `id_column` if there is one."""
    attributes = training.features.attributes
    wanted = [attribute.name for attribute in attributes]
    table, ids = _read_table(source, header, delimiter, wanted), None
    numbers = NumberReader(table, decimal)
    columns = _matching_columns(table, wanted, ignore, by_place=header is False)
    if id_column is not None:
        column = Header(source, table.names).require(id_column, "--id")
        if column in columns:
            name = quoted(wanted[columns.index(column)])
            source.warn(f"the --id column {name} is also a feature; train with --ignore {name}")
        texts, codes = table.texts(column)
        ids = [texts[code] or "" for code in codes.tolist()]
    _warn_of_empty_rows(table)
    values = np.full((len(table), len(attributes)), np.nan)
    for j, (column, attribute) in enumerate(zip(columns, attributes, strict=True)):
        try:
            values[:, j] = read_like(table, column, numbers, attribute)
        except InvalidInputError:
            # A column that is empty in the training data has no type to hold the query to.
            if not np.isnan(training.features.values[:, j]).all():
                raise
    return Features(attributes, values), ids


def _read_table(
    source: Source, header: bool | None, delimiter: str | None, expected: Sequence[str] = ()
) -> Table:
    return read_arff(source) if is_arff(source) else read_csv(source, header, delimiter, expected)


def _default_target(
    table: Table, kept: list[int], ignored: Collection[int], nominal: Collection[int]
) -> list[int]:
    if columns := targets.label_columns(table, ignored):
        targets.warn_of_another_target(table, kept, columns, "L1..Lm")
    return columns or [targets.default_target(table, kept, nominal)]


def _warn_of_labels_as_features(table: Table, features: Collection[int]) -> None:
    labels = [table.columns[j].name for j in meka_labels(table.source, len(table.columns))]
    if not {table.columns[j].name for j in features}.isdisjoint(labels):
        table.source.warn(
            f"the relation's name makes {listed(labels)} labels, but some are read as features; "
            "give --target for each and --ranking-columns scores, or --target for one and "
            "--ignore for the others"
        )


def _kept_columns(table: Table, ignored: Collection[int], target: Collection[int]) -> list[int]:
    """The columns to read. One without a name is padding, or the row names of R or pandas."""
    kept: dict[str, int] = {}
    for column, name in enumerate(table.names):
        if column in ignored:
            continue
        if name or column in target:
            if kept.setdefault(name, column) != column:
                raise table.source.error(
                    f"columns {kept[name] + 1} and {column + 1} are both called {quoted(name)}; "
                    f"rename one, or give --ignore {column + 1}"
                )
        elif any(table.texts(column)[0]):
            if column > 0:
                raise table.source.error(
                    f"column {column + 1} has no name; name it, or give --ignore {column + 1}, "
                    "or --skip-lines if the header is further down"
                )
            table.source.warn("the first column has no name, and is left out as row names")
    if len(kept) < 2:
        raise table.source.error(
            "a data set needs a feature and a target, but the columns are only "
            f"[{listed(list(kept))}]; if the cells are not split, give --delimiter"
        )
    return list(kept.values())


def _features(
    table: Table, columns: list[int], numbers: NumberReader, nominal: Collection[int]
) -> Features:
    if not columns:
        raise table.source.error("it has a target but no features")
    attributes, values = [], np.empty((len(table), len(columns)))
    for j, column in enumerate(columns):
        attribute, values[:, j] = read_attribute(table, column, numbers, nominal=column in nominal)
        attributes.append(attribute)
    return Features(tuple(attributes), values)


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


def _warn_of_empty_rows(table: Table) -> None:
    """A row of empty cells may be a query with nothing known, and skipping it shifts the rest."""
    if table.columns[0].kind is not None:
        return
    for line in range(table.lines[0], table.lines[-1]):
        text = table.source.lines[line - 1].strip(" ")
        if not text.strip(f' "{table.delimiter}') and (text or len(table.columns) == 1):
            cause = "an empty row is skipped and gets no prediction; write ? in a cell to keep it"
            table.source.warn(cause, line)
            return


def _matching_columns(
    table: Table, wanted: list[str], ignore: Iterable[str | int], *, by_place: bool
) -> list[int]:
    names = Header(table.source, table.names)
    if by_place and table.columns[0].kind is None:
        if len(table.columns) == len(wanted):
            return list(range(len(wanted)))
        names.require_all(ignore, "--ignore")  # if one is missing, the columns have shifted
    found = [names.find(name) for name in wanted]
    owner = {column: name for name, column in zip(wanted, found, strict=True)}
    lacking = [n for n, c in zip(wanted, found, strict=True) if c is None or owner[c] != n]
    if lacking:
        raise table.source.error(
            f"it lacks the training data's {'columns' if lacking[1:] else 'column'} "
            f"{listed(lacking)}; its own are {listed(table.names)}; --ignore drops a column "
            "from the training data"
        )
    return [column for column in found if column is not None]
