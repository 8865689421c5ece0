"""Data sets, queries and costs from ARFF, CSV and frames: what each column and row is for."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from exactrank.data import Attribute, Classes, Dataset, Features, Preferences
from exactrank.errors import InvalidInputError
from exactrank.formats.arff import declared_labels, is_arff, read_arff
from exactrank.formats.csv_table import read_csv, read_frame
from exactrank.formats.decimals import NOT_AVAILABLE, DecimalMark, are_measurements, is_number
from exactrank.formats.headings import says, words
from exactrank.formats.names import Names, listed, loosely
from exactrank.formats.offers import Offer, offer, one_or_several, tried
from exactrank.formats.orders import looks_like_order
from exactrank.formats.reading import quoted, read_bytes, source_of
from exactrank.formats.rows import Frame
from exactrank.formats.table import (
    DATE,
    Column,
    Options,
    RankingColumns,
    Table,
    matching_values,
    names_of,
    read_attribute,
    read_like,
    read_numbers,
    uses_of,
)
from exactrank.formats.targets import MANY_CLASSES, YES_OR_NO, plainly_orders, read_target

# Pickles of release 0.1.0 name the data types here.
__all__ = ["Attribute", "Classes", "Dataset", "Features", "Preferences"]

# `says` matches these against the words of a heading or a cell.
_TARGET = "class|label|target"
_RIVAL = (  # the target wherever it stands, unless the last column is an outcome too
    "y|outcome|diagnosis|species|survived|churn|attrition|classes|labels"
    f"|({_TARGET}) (class|label|name|id|variable)"
)
_RESULT = "result|response|category|ranking|status|decision|satisfaction|fraud|spam|event"
_OUTCOME = f"(.* )?({_TARGET}|{_RIVAL}|{_RESULT})( .*)?"
_REMARK = "(.* )?(year|date|timestamp|id|split|k?fold|(note|comment|remark|description)s?)"
_PLACE = r"(.* )?(rank|place|choice|pref(erence)?|(pos(ition)?|ranking) \d+)( .*)?"
_ORDINAL = r"first|second|third|fourth|fifth|last|\d+ (st|nd|rd|th)"
_ID = "(.* )?(id|uuid|guid|rowid|userid)( .*)?"
_COUNTER = "(no|nr|num|index|idx|key|row|rownames|serial|unnamed)"
_MAYBE_ID = rf"(?!(no|nr|num) )(.* )?({_COUNTER}( .*)?|number|sno|\w{{3,}}id)"  # not `no of rooms`
_TOTAL = r"(.* )?(sub)?totals?( .*)?|sums?"

_ROWS_TO_JUDGE = 4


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
    columns = chosen or labels[:1] or _default_target(table, kept, nominal)
    if others := [x.name for x in labels if x not in columns]:
        offers = _uses_of_labels(labels, labels[:3])
        cause = f"the file declares the labels {listed(names_of(labels))}, which are no features"
        raise source.error(
            cause, offers=[offer("they are left out", ignore=others)] if chosen else offers
        )
    used = [x for x in kept if x not in columns]
    for column in [x for x in used if x not in kinds and _is_id(x)]:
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
        _refuse_totals(table, columns[0] if layout == "classes" else None)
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


def _default_target(table: Table, columns: Sequence[Column], nominal: list[Column]) -> list[Column]:
    """L1..Lm, a column of orders, the one called `class`, or the last. A doubt is refused."""
    if declared := [x for x in columns if x.kind == "ranking"]:
        return declared[-1:]
    last, called_so = columns[-1], [x for x in columns if says(x.name, _TARGET)]
    numbers = {x: int(x.name[1:]) for x in table.columns if re.fullmatch("[Ll][0-9]{1,6}", x.name)}
    if len(ranked := sorted(numbers.keys() & columns, key=numbers.__getitem__)) > 1:
        if sorted(numbers.values()) != list(range(1, len(ranked) + 1)):
            cause = f"{listed(names_of(ranked))} are not L1..Lm in full"
            _ask(cause, [ranked] if last in ranked else [[last], ranked])
        if called_so:
            _ask("the target may be L1..Lm or a class", [ranked, called_so[:1]])
        return ranked
    orders = [x for x in columns if x not in nominal and _is_all_orders(x)]
    named = list(dict.fromkeys(orders + called_so))
    target = named[0] if named and last not in named else last
    if target not in nominal + orders and last not in called_so:
        _refuse_part_of_ranking(columns[1 : columns.index(target) + 1])
        _refuse_one_of_labels(columns[: columns.index(target) + 1])
        if target is not last or not says(last.name, f"(.* )?({_TARGET})"):
            _refuse_unlikely_class(target, columns)
    arff = table.source.format == "ARFF"  # whose target is by custom the last
    rivals = []
    if target is not last and (named[1:] or _is_outcome(last) or (arff and called_so)):
        rivals = named
    elif not (named or arff or _is_outcome(last)):
        coordinate = "y" if any(loosely(x.name) == "x" for x in columns) else None
        rivals = [x for x in columns if says(x.name, _RIVAL) and loosely(x.name) != coordinate]
        if table.options.header is False:  # many such files start with the class, in letters
            worded = [x for x in columns if not any(map(is_number, x.uses))]
            rivals = worded if worded == [columns[0]] else []
        rivals = list(filter(_may_be_class, rivals))
    if rivals:
        cause = f"the target may be {listed(names_of(rivals))} or the last column"
        _ask(cause, [[x] for x in (*rivals, last)])
    return [target]


def _ask(cause: str, targets: Sequence[Sequence[Column]]) -> NoReturn:
    names = ([x.name for x in columns] for columns in targets)
    offers = [offer(f"the target is {listed(x)}", target=x) for x in names]
    raise targets[0][0].source.error(f"{cause}; give --target", offers=offers)


def _is_all_orders(column: Column) -> bool:
    signs = any(">" in batch for batch in column.cells.batches(column.index))
    if column.kind not in (None, "string") or not signs:
        return False
    orders = all(looks_like_order(x) or ("=" in x and "<" not in x) for x in column.uses)
    return orders and plainly_orders(column)


def _is_outcome(column: Column) -> bool:
    values = set(map(str.lower, column.uses))
    return says(column.name, _OUTCOME) or (len(values) == 2 and values <= YES_OR_NO)


def _may_be_class(column: Column) -> bool:
    return 1 < len(column.uses) <= min(MANY_CLASSES, len(column) - 1)


def _refuse_part_of_ranking(columns: Sequence[Column]) -> None:
    """Refuse the last column if it and some before it are headed as places, or rank in each row."""
    tops = [x.cells.top(x.index) for x in columns[-MANY_CLASSES:] if len(x) >= _ROWS_TO_JUDGE]
    for m in range(len(tops), 1, -1):
        block = columns[-m:]
        places = all(says(x.name, _PLACE, _ORDINAL) for x in block)
        if len(set(tops[-m])) > 1 and (places or _are_rankings(tops[-m:])):
            _ask(f"{listed(names_of(block))} may together be the target", [block, block[-1:]])


def _are_rankings(columns: list[list[str]]) -> bool:
    """Whether every row holds positions, or the same values in some order."""
    m, rows = len(columns), set()
    if len(set().union(*columns)) > 2 * m + len(NOT_AVAILABLE):
        return False
    for row in zip(*columns, strict=True):
        cells = (cell.removesuffix(".0") for cell in row if cell.lower() not in NOT_AVAILABLE)
        rows.add(tuple(sorted(cells, key=lambda cell: (len(cell), cell))))
    pool, places = set().union(*rows), {str(k + 1): k for k in range(m)}
    if len(rows) == 1 and (len(pool) > 2 or len(columns[0]) > 2 * _ROWS_TO_JUDGE):
        return True
    positions = all(places.get(cell, m) <= k for row in rows for k, cell in enumerate(row))
    return positions and len(pool) == m and (m > 2 or all(len(set(x)) == len(x) for x in rows))


def _refuse_one_of_labels(columns: Sequence[Column]) -> None:
    """Refuse the last column if it ends a run of columns of 0 and 1, which may all be labels.

    Labels show by a word that their headings share, or as three or more in a table that starts
    with measurements. A heading such as `outcome` that the one before lacks settles it, and so
    do neighbours such as `sex_f` and `sex_m`, which code one feature.
    """
    last = columns[-1]
    flags = {"0", "1", "-1", "0.0", "1.0"} if any(map(is_number, last.uses)) else {"true", "false"}
    run = list(takewhile(lambda x: flags.issuperset(map(str.lower, x.uses)), reversed(columns)))
    settled = [says(x.name, _OUTCOME) for x in run[:2]] == [True, False]
    if settled or len(run) < 2 or len(last) < _ROWS_TO_JUDGE:
        return
    stem = {word for word in words(last.name) if word in words(run[1].name) and word.isalpha()}
    alike = [x for x in columns if stem.intersection(words(x.name))]
    by_heading = 1 < len(alike) < len(columns) and alike[::-1] == run[: len(alike)]
    before = columns[: -len(run)]
    one_hot = any(words(a.name)[:-1] == words(b.name)[:-1] != () for a, b in pairwise(run[1:]))
    by_place = len(run) > 2 and before and all(are_measurements(x.uses) for x in before[:3])
    if by_heading or (by_place and not one_hot):
        labels = alike if by_heading else run[::-1]
        features = offer(f"the class is {last}, and the others are features", target=[last.name])
        cause = f"{listed(names_of(labels))} may all be labels, and not features"
        raise last.source.error(cause, offers=[*_uses_of_labels(labels, [last]), features])


def _uses_of_labels(labels: Sequence[Column], classes: Sequence[Column]) -> list[Offer]:
    """The offers to rank several labels of 0 and 1, or to take one of the `classes` alone."""
    names = [x.name for x in labels]
    offers = [offer("a label of 1 beats one of 0", target=names, ranking_columns="scores")]
    for column in classes:
        others = [name for name in names if name != column.name]
        means = f"the class is {column}, and the other labels are left out"
        offers.append(offer(means, target=[column.name], ignore=others))
    return offers


def _refuse_unlikely_class(column: Column, columns: Sequence[Column]) -> None:
    """Refuse a remark, a date, a constant or a measurement."""
    name, values, rows = column.name, column.uses, len(column)
    sentences = 2 * sum(x.count(" ") > 3 for x in values) > len(values) > rows / 4
    dates = all(re.fullmatch(rf"(19|20)\d\d|{DATE}", x) for x in values)
    remark = (dates or sentences or says(name, _REMARK)) and not says(name, _OUTCOME)
    varied = 2 * len(values) > rows and len(values) >= 2 * _ROWS_TO_JUDGE
    measured = len(values) > 2 and are_measurements(values) and rows >= _ROWS_TO_JUDGE
    constant = not values or (len(values) == 1 and rows >= _ROWS_TO_JUDGE)
    if constant or varied or (column.values is None and (remark or measured)):
        others = [x for x in reversed(columns[-100:]) if x is not column and _may_be_class(x)]
        others.sort(key=lambda x: not says(x.name, _OUTCOME))
        # Beside one feature, or as `cluster_id`, it is the class unless another column could be.
        likely = not columns[2:] or (says(name, "(.* )?id") and not varied)
        if not likely or (others and (remark or varied) and not says(name, _OUTCOME)):
            cause = f"{column}, with {len(values):,} values in {rows:,} rows, may be no class"
            _ask(cause, [[x] for x in (*others[:3], column)])


def _is_id(column: Column) -> bool:
    """Whether its heading and distinct cells make the column an id. A doubtful one is refused.

    Real tables repeat a few of their rows, so one cell in ten may come again.
    """
    name = "id" if column.is_index else re.sub("#$", " no", column.name)
    if not says(name, _ID, _MAYBE_ID) or len(column.uses) < max(2, 0.9 * sum(column.uses.values())):
        return False
    numbers = [int(x) for x in column.uses if x.isdecimal() and len(x) < 20]
    counts_up = len(numbers) == len(column.uses) and (np.diff(numbers) == 1).all()
    if says(name, _ID) or (counts_up and says(name, f"{_COUNTER}( {_COUNTER}| number| 0)*")):
        return True
    if are_measurements(column.uses):  # such as a refractive index
        return False
    cause = f"column {column} hardly repeats, and may be an id"
    raise column.source.error(cause, offers=uses_of(column))


def _refuse_totals(table: Table, classes: Column | None) -> None:
    """Refuse a first or last row that sums up the rest, and so would become a class or a case.

    A lone `Mean` shows it, and so do any two of `Total`, a class of its own, and sums. `Average` is
    also a grade, so its numbers must show it. A lone class at the left of an empty row is a note.
    """
    first = [next(table.cells.each(column.index)) for column in table.columns]
    for row in (table.cells.last[-1][1], first):
        cells = dict(zip(table.columns, map(str.strip, row), strict=True))
        lone = classes is None or classes.uses.get(cells[classes]) == 1
        for column, cell in cells.items():
            note = column.index == 0 and len(row) > 2 and not "".join(row[1:]).strip()
            plain = says(cell, "mean|median|avg") or (lone and (note or says(cell, _TOTAL)))
            suspect = says(cell, _TOTAL, "average") or (lone and column is classes)
            once = column.uses.get(cell) == 1
            if (plain and once) or (suspect and _sums_up(table, column, cells)):
                name = column.name or column.index + 1
                texts = [x for x in column.uses if x == cell or says(x, "(.* )?(sub)?totals?")]
                offers = [offer("it is left out", ignore=[f"{name}={text}" for text in texts])]
                offers.append(offer("it is a row like the others", names="exact"))
                raise column.refusal(cell, "may mark a total or a note", offers)


def _sums_up(table: Table, marked: Column, cells: dict[Column, str]) -> bool:
    """Whether most other `cells` of a row, and of any marked like it, sum up their columns."""
    rows, average = marked.coded({cells[marked]: 0}) == 0, says(cells[marked], "average")
    shown: list[bool | np.bool_] = []
    for column in (x for x in cells if x is not marked and cells[x] in x.uses and not rows.all()):
        try:
            numbers = read_numbers(table, column)[0]
        except InvalidInputError:
            if column.uses[cells[column]] > rows.sum():  # a category, as a case has
                shown.append(False)
            continue
        own, rest = np.nansum(numbers[rows]), numbers[~rows & ~np.isnan(numbers)]
        if average and len(rest):  # which may be rounded
            shown.append(rows.sum() == 1 and np.isclose(own, rest.mean(), rtol=0.01))
        else:
            shown.append(np.count_nonzero(rest.round(6)) > 2 and np.isclose(own, rest.sum()))
    return 2 * shown.count(True) > len(shown)
