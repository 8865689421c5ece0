"""Data sets, queries and costs from ARFF, CSV and frames: what each column and row is for."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from exactrank.data import Attribute, Classes, Dataset, Features, Preferences
from exactrank.errors import InvalidInputError
from exactrank.formats import features
from exactrank.formats.arff import declared_labels, is_arff, read_arff
from exactrank.formats.csv_table import read_csv, read_frame
from exactrank.formats.decimals import NOT_AVAILABLE, are_measurements, is_number
from exactrank.formats.headings import says, words
from exactrank.formats.offers import Offer
from exactrank.formats.options import DecimalMark, Names, RankingColumns
from exactrank.formats.orders import looks_like_order
from exactrank.formats.reading import Frame, Source, listed, read_file
from exactrank.formats.table import Column, Table, may_be_a_total, refs, titles, without
from exactrank.formats.targets import MANY_CLASSES, YES_OR_NO, plainly_orders, read_target

# Pickles of release 0.1.0 name the data types here.
__all__ = ["Attribute", "Classes", "Dataset", "Features", "Preferences"]

# `says` matches these against the words of a heading.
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
    table = _table(source, [])
    kinds = {x: kind for kind in ("numeric", "nominal") for x in table.named(kind)}
    kept = _kept_columns(table, chosen := table.named("target"))
    labels = [x for x in declared_labels(table) if x in kept and x not in kinds]
    columns = chosen or labels[:1] or _default_target(table, kept)
    if others := [x for x in labels if x not in columns]:
        offers = [without(*others)] if chosen else _uses_of_labels(labels, labels[:3])
        raise source.error(f"the file declares {titles(labels)} as labels, not features", *offers)
    if not (used := [x for x in kept if x not in columns and (x in kinds or not _is_id(x))]):
        raise source.error("it has a target but no features")
    target, layout = read_target(table, columns)
    classes = columns[0] if layout == "classes" else None
    if isinstance(target, Classes) and (lacking := target.codes < 0).any():
        if lacking.all():
            raise source.error(f"no row has a class in {classes}; name the class with --target")
        more = f", as are {lacking.sum() - 1:,} more" if lacking.sum() > 1 else ""
        line = table.cells.lines[lacking.argmax()]
        source.warn(f"this row has no class in {classes}, and is left out{more}", line)
        table.keep(~lacking)
        target = target[~lacking]
    if may_have_totals := source.options.names != "exact" and source.format != "ARFF":
        table.refuse_totals(columns)
    attributes, values = [], np.empty((len(table), len(used)))
    for j, column in enumerate(used):
        attribute, values[:, j] = features.read_attribute(column, kinds.get(column, column.kind))
        attributes.append(attribute)
    found = Features(tuple(attributes), values)
    if may_have_totals and classes:
        _refuse_sums(found, classes)
    skipped = sorted(set(table.columns) - {*used, *columns}, key=lambda x: x.index)
    roles = {"columns": used, "target": columns, "skipped": skipped}
    how = source.read_as(layout, **{key: tuple(x.name for x in roles[key]) for key in roles})
    return Dataset(found, target, table.weights, how)


def _table(source: Source, wanted: list[str]) -> Table:
    """The columns of a training file, or of queries if the training data's are `wanted`."""
    if source.frame is not None:
        return read_frame(source, source.frame, queries=bool(wanted))
    return read_arff(source) if is_arff(source) else read_csv(source, wanted, queries=bool(wanted))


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
            below = Offer("the next row is the header", skip_lines=table.cells.lines[0] - 1)
            raise table.error(f"{column} has no name", without(column), below)
    if len(kept) < 2:
        cause = "a data set needs a feature and a target, but the columns are only "
        cause += f"[{listed(list(kept))}]; if the cells are not split, give --delimiter"
        raise table.error(cause, Offer("spaces separate the cells", delimiter="space"))
    return list(kept.values())


def queries_in(source: Source, training: Dataset) -> tuple[Features, list[str] | None]:
    """The queries in a source, and each one's text in the `id` column if there is one."""
    attributes, options = training.features.attributes, source.options
    table, ids = _table(source, wanted := [attribute.name for attribute in attributes]), None
    headless = options.header is False and source.format != "ARFF"
    if len(columns := table.columns) != len(wanted) or not headless:
        if headless:
            table.named("ignore")  # if one is missing, the columns have shifted
        found = {table.find(name): name for name in wanted}
        columns = [column for column in found if column]
        if lacking := sorted(set(wanted) - {found[x] for x in columns}, key=wanted.index):
            untrained = Offer(f"training leaves out {listed(lacking)}", ignore=lacking)
            cause = f"it lacks the training data's {listed(lacking)}"
            raise source.error(f"{cause}, and has {titles(table.columns)}", untrained)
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


def read_costs(path: str | Path, labels: Sequence[str], **keywords: Any) -> dict[str, float]:
    """The positive cost of each of the `labels`, from a CSV file's columns `label` and `cost`.

    The keywords are those of `read_dataset`.
    """

    def read(source: Source) -> dict[str, float]:
        table, costs = read_csv(source, ["label", "cost"], queries=False), dict[str, float]()
        if not ((named := table.find("label")) and (numbers := table.find("cost"))):
            raise source.error("it needs the columns 'label' and 'cost'")
        codes = features.matching_values(named, tuple(labels))
        amounts = features.read_numbers(numbers)[0].tolist()
        for line, name, cost in zip(table.cells.lines, named.texts, amounts, strict=True):
            if not name:
                raise source.error("the label is missing", line=line)
            if (label := labels[codes[name]] if name in codes else name) in costs:
                raise source.error(f"{listed([label])} already has a cost", line=line)
            if not cost > 0:
                raise source.error(f"{listed([label])} needs a cost above 0", line=line)
            costs[label] = cost
        others = listed(sorted(costs.keys() - set(labels)))
        if lacking := [label for label in labels if label not in costs]:
            instead = others and f"; it names {others}, which the data lacks"
            raise source.error(f"there is no cost for {listed(lacking)}{instead}")
        if others:
            source.warn(f"the data has no label {others}, so that cost is not used")
        return {label: costs[label] for label in labels}

    return read_file(read, path, **keywords)


def _default_target(table: Table, columns: Sequence[Column]) -> list[Column]:
    """L1..Lm, a column of orders, the one called `class`, or the last. A doubt is refused."""
    if declared := [x for x in columns if x.kind == "ranking"]:
        return declared[-1:]
    last, called_so = columns[-1], [x for x in columns if x.says(_TARGET)]
    numbers = {x: int(x.name[1:]) for x in table.columns if re.fullmatch("[Ll][0-9]{1,6}", x.name)}
    if len(ranked := sorted(numbers.keys() & columns, key=numbers.__getitem__)) > 1:
        if sorted(numbers.values()) != list(range(1, len(ranked) + 1)):
            others = [] if last in ranked else [[last]]
            _ask(f"{titles(ranked)} are not L1..Lm in full", *others, ranked)
        if called_so:
            _ask("the target may be L1..Lm or a class", ranked, called_so[:1])
        return ranked
    nominal = table.named("nominal")
    orders = [x for x in columns if x not in nominal and _is_all_orders(x)]
    named = list(dict.fromkeys(orders + called_so))
    target = named[0] if named and last not in named else last
    if target not in nominal + orders and last not in called_so:
        _refuse_part_of_ranking(columns[1 : columns.index(target) + 1])
        _refuse_one_of_labels(columns[: columns.index(target) + 1])
        if target is not last or not last.says(f"(.* )?({_TARGET})"):
            _refuse_unlikely_class(target, columns)
    arff, rivals = table.source.format == "ARFF", []  # whose target is by custom the last
    answers = set(map(str.lower, last.uses))
    outcome = last.says(_OUTCOME) or (len(answers) == 2 and answers <= YES_OR_NO)
    if target is not last and (named[1:] or outcome or (arff and called_so)):
        rivals = named
    elif not (named or arff or outcome):
        coordinates = any(x.says("x") for x in columns)
        rivals = [x for x in columns if x.says(_RIVAL) and not (coordinates and x.says("y"))]
        if table.options.header is False:  # many such files start with the class, in letters
            worded = [x for x in columns if not any(map(is_number, x.uses))]
            rivals = worded if worded == [columns[0]] else []
        rivals = list(filter(_may_be_class, rivals))
    if rivals:
        _ask(f"the target may be {titles(rivals)} or the last column", *zip([*rivals, last]))
    return [target]


def _ask(cause: str, *targets: Sequence[Column]) -> NoReturn:
    offers = (Offer(f"the target is {titles(x)}", target=refs(x)) for x in targets)
    raise targets[0][0].table.error(f"{cause}; give --target", *offers)


def _is_all_orders(column: Column) -> bool:
    signs = any(">" in batch for batch in column.table.cells.batches(column.index))
    texts = column.uses if signs and column.kind in (None, "string") else [""]
    orders = all(looks_like_order(x) or ("=" in x and "<" not in x) for x in texts)
    return orders and plainly_orders(column)


def _may_be_class(column: Column) -> bool:
    return 1 < len(column.uses) <= min(MANY_CLASSES, len(column.table) - 1)


def _refuse_part_of_ranking(columns: Sequence[Column]) -> None:
    """Refuse the last column if it and some before it are headed as places, or rank in each row."""
    for m in range(min(len(columns), MANY_CLASSES), 1, -1):
        block = columns[-m:]
        varied = len(block[0].top) >= _ROWS_TO_JUDGE and len(set(block[0].top)) > 1
        if varied and (all(x.says(_PLACE, _ORDINAL) for x in block) or _are_rankings(block)):
            _ask(f"{titles(block)} may together be the target", block, block[-1:])


def _are_rankings(columns: Sequence[Column]) -> bool:
    """Whether every row holds positions, or the same values in some order."""
    m, rows = len(columns), set()
    if len(set().union(*(x.top for x in columns))) > 2 * m + len(NOT_AVAILABLE):
        return False
    for row in zip(*(x.top for x in columns), strict=True):
        cells = (cell.removesuffix(".0") for cell in row if cell.lower() not in NOT_AVAILABLE)
        rows.add(tuple(sorted(cells, key=lambda cell: (len(cell), cell))))
    pool, places = set().union(*rows), {str(k + 1): k for k in range(m)}
    if len(rows) == 1 and (len(pool) > 2 or len(columns[0].top) > 2 * _ROWS_TO_JUDGE):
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
    settled = [x.says(_OUTCOME) for x in run[:2]] == [True, False]
    if settled or len(run) < 2 or len(last.table) < _ROWS_TO_JUDGE:
        return
    stem = {word for word in words(last.name) if word in words(run[1].name) and word.isalpha()}
    alike = [x for x in columns if stem.intersection(words(x.name))]
    by_heading = 1 < len(alike) < len(columns) and alike[::-1] == run[: len(alike)]
    before = columns[: -len(run)]
    one_hot = any(words(a.name)[:-1] == words(b.name)[:-1] != () for a, b in pairwise(run[1:]))
    by_place = len(run) > 2 and before and all(are_measurements(x.uses) for x in before[:3])
    if by_heading or (by_place and not one_hot):
        labels = alike if by_heading else run[::-1]
        alone = Offer(f"the class is {last}, and the others are features", target=[last.ref])
        cause = f"{titles(labels)} may all be labels, and not features"
        raise last.table.error(cause, *_uses_of_labels(labels, [last]), alone)


def _uses_of_labels(labels: Sequence[Column], classes: Sequence[Column]) -> list[Offer]:
    """The offers to rank several labels of 0 and 1, or to take one of the `classes` alone."""
    offers = [Offer("a label of 1 beats one of 0", target=refs(labels), ranking_columns="scores")]
    for column in classes:
        means = f"the class is {column}, and the other labels are left out"
        offers += [Offer(means, target=[column.ref], ignore=refs(x for x in labels if x != column))]
    return offers


def _refuse_unlikely_class(column: Column, columns: Sequence[Column]) -> None:
    """Refuse a remark, a date, a constant or a measurement."""
    values, rows = column.uses, len(column.table)
    sentences = 2 * sum(x.count(" ") > 3 for x in values) > len(values) > rows / 4
    dates = all(re.fullmatch(rf"(19|20)\d\d|{features.DATE}", x) for x in values)
    remark = (dates or sentences or column.says(_REMARK)) and not column.says(_OUTCOME)
    varied = 2 * len(values) > rows and len(values) >= 2 * _ROWS_TO_JUDGE
    measured = len(values) > 2 and are_measurements(values) and rows >= _ROWS_TO_JUDGE
    constant = not values or (len(values) == 1 and rows >= _ROWS_TO_JUDGE)
    if constant or varied or (column.declared is None and (remark or measured)):
        others = [x for x in reversed(columns[-100:]) if x is not column and _may_be_class(x)]
        others.sort(key=lambda x: not x.says(_OUTCOME))
        # Beside one feature, or as `cluster_id`, it is the class unless another column could be.
        likely = not columns[2:] or (column.says("(.* )?id") and not varied)
        if not likely or (others and (remark or varied) and not column.says(_OUTCOME)):
            cause = f"{column}, with {len(values):,} values in {rows:,} rows, may be no class"
            _ask(cause, *zip([*others[:3], column]))


def _is_id(column: Column) -> bool:
    """Whether its heading and distinct cells make the column an id. A doubtful one is refused.

    Real tables repeat a few of their rows, so one cell in ten may come again.
    """
    name = "id" if column.kind == "index" else re.sub("#$", " no", column.heading)
    if not says(name, _ID, _MAYBE_ID) or len(column.uses) < max(2, 0.9 * sum(column.uses.values())):
        return False
    counts_up = column.steps == {1} and all(map(str.isdecimal, column.uses))
    if says(name, _ID) or (counts_up and says(name, f"{_COUNTER}( {_COUNTER}| number| 0)*")):
        column.table.source.warn(f"{column} is an id, and is left out")
        return True
    if are_measurements(column.uses):  # such as a refractive index
        return False
    raise column.table.error(f"{column} hardly repeats, as an id does", *features.uses_of(column))


def _refuse_sums(found: Features, classes: Column) -> None:
    """Refuse a first or last row that has a class of its own, and sums in most numeric columns."""
    for row in (0, -1):
        if (name := classes.texts[row]) and classes.uses[name] == 1:
            kinds = zip(found.values.T, found.attributes, strict=True)
            numbers = [x for x, kind in kinds if not (kind.nominal or np.isnan(x[row]))]
            several = (x for x in numbers if np.count_nonzero(x.round(6)) > 3)
            sums = (np.isclose(2 * x[row], np.nansum(x)) for x in several)
            if 2 * sum(sums) > len(numbers):
                raise may_be_a_total(classes, name)
