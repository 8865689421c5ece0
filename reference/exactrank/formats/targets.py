"""The target of a data set: which columns hold it, and the classes or preferences in them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile
from typing import NoReturn

import numpy as np

from exactrank.data import Classes, Preferences, closure, require_room
from exactrank.errors import InvalidInputError
from exactrank.formats.decimals import NOT_AVAILABLE, are_measurements, is_number
from exactrank.formats.features import DATE, as_header, read_nominal, read_numbers
from exactrank.formats.headings import says, words
from exactrank.formats.names import composed, in_natural_order, rearranged, usual_names
from exactrank.formats.options import AS_ORDER, AS_POSITIONS, AS_SCORES, Offer, Options
from exactrank.formats.orders import SIGNS, looks_like_order, parse_chains
from exactrank.formats.reading import Source, listed, quoted
from exactrank.formats.table import Column, Table, refs, titles
from exactrank.ranking import distinct_labels

# `says` matches these against the words of a heading.
_TARGET = "class|label|target"
_CLASS = "y|outcome|diagnosis|species|survived|churn|attrition|classes|labels"
_RIVAL = f"{_CLASS}|({_TARGET}) (class|label|name|id|variable)"  # of the last column, as the target
_RESULT = "result|response|category|ranking|status|decision|satisfaction|fraud|spam|event|grade$"
_OUTCOME = f"(.* )?({_TARGET}|{_RIVAL}|{_RESULT})( .*)?"
_REMARK = "(.* )?(year|date|timestamp|id|split|k?fold|(note|comment|remark|description)s?)"
_PLACE = r"(.* )?(rank|place|choice|pref(erence)?|(pos(ition)?|ranking) \d+)( .*)?"
_ORDINAL = r"first|second|third|fourth|fifth|last|\d+ (st|nd|rd|th)"
_YES_OR_NO = {"0", "1", "yes", "no", "y", "n", "true", "false"}
_MANY_CLASSES = 20
_ROWS_TO_JUDGE = 4


def default_target(table: Table, columns: list[Column], labels: list[Column]) -> list[Column]:
    """What is declared, L1..Lm, a column of orders or called `class`, or the last; or a refusal."""
    if labels[1:]:
        _ask(f"the file declares {titles(labels)} as labels", labels, *labels[:3])
    if declared := labels or [x for x in columns if x.kind == "ranking"]:
        return declared[-1:]
    last, called_so = columns[-1], [x for x in columns if x.says(_TARGET)]
    numbers = {x: int(x.name[1:]) for x in table.columns if re.fullmatch("[Ll][0-9]{1,6}", x.name)}
    if len(ranked := sorted(numbers.keys() & columns, key=numbers.__getitem__)) > 1:
        if called_so or sorted(numbers.values()) != list(range(1, len(ranked) + 1)):
            others = [x for x in called_so or [last] if x not in ranked]
            _ask(f"{titles(ranked)} are not L1..Lm in full, or have a rival", ranked, *others)
        return ranked
    nominal = table.named("nominal")
    untyped = (x for x in columns if x.kind in (None, "string") and x not in nominal)
    orders = [x for x in untyped if _are_orders(x) and all(re.search(SIGNS, y) for y in x.uses)]
    if last in (named := list(dict.fromkeys(orders + called_so))):
        return [last]
    if (target := named[0] if named else last) not in nominal + orders:
        _refuse_part_of_ranking(columns[1 : columns.index(target) + 1])
        _refuse_one_of_labels(columns[: columns.index(target) + 1])
        if named or not last.says(f"(.* )?({_TARGET})"):
            _refuse_unlikely_class(target, columns)
    arff, rivals = table.source.format == "ARFF", []  # whose target is by custom the last
    answers = set(map(str.lower, last.uses))
    outcome = last.says(_OUTCOME) or (len(answers) == 2 and answers <= _YES_OR_NO)
    if named[1:] or outcome or (arff and called_so):
        rivals = named
    elif not (named or arff):
        coordinates = any(x.says("x") for x in columns)
        rivals = [x for x in columns if x.says(_RIVAL) and not (coordinates and x.says("y"))]
        if table.options.header is False:  # many such files start with the class, in letters
            worded = [x for x in columns if not any(map(is_number, x.uses))]
            rivals = worded if worded == [columns[0]] != [last] else []
        rivals = list(filter(_may_be_class, rivals))
    if rivals:
        _ask(f"the target may be {titles(rivals)} or the last column", *rivals, last)
    return [target]


def _ask(cause: str, *targets: Column | Sequence[Column], first: Sequence[Offer] = ()) -> NoReturn:
    """Refuse the file, with the offer of each of these targets."""
    lists = [[x] if isinstance(x, Column) else x for x in targets]
    offers = (Offer(f"the target is {titles(x)}", target=refs(x)) for x in lists)
    raise lists[0][0].table.error(f"{cause}; give --target", *first, *offers)


def _may_be_class(column: Column) -> bool:
    return 1 < len(column.uses) <= min(_MANY_CLASSES, len(column.table) - 1)


def _refuse_part_of_ranking(columns: Sequence[Column]) -> None:
    """Refuse the last column if it and some before it are headed as places, or rank in each row."""
    for m in range(min(len(columns), _MANY_CLASSES), 1, -1):
        block = columns[-m:]
        varied = len(block[0].top) >= _ROWS_TO_JUDGE and len(set(block[0].top)) > 1
        if varied and (all(x.says(_PLACE, _ORDINAL) for x in block) or _are_rankings(block)):
            _ask(f"{titles(block)} may together be the target", block, block[-1])


def _are_rankings(columns: Sequence[Column]) -> bool:
    """Whether every row holds positions, or the same values in some order."""
    m, rows = len(columns), set()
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
        alone = Offer(f"only {last} is used", target=[last.ref], ignore=refs(labels[:-1]))
        _ask(f"{titles(labels)} may all be labels, and not features", labels, last, first=[alone])


def _refuse_unlikely_class(column: Column, columns: Sequence[Column]) -> None:
    """Refuse a remark, a date, a constant or a measurement."""
    values, rows = column.uses, len(column.table)
    sentences = 2 * sum(x.count(" ") > 3 for x in values) > len(values) > rows / 4
    dates = all(re.fullmatch(rf"(19|20)\d\d|{DATE}", x) for x in values)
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
            _ask(cause, *others[:3], column)


def read_target(table: Table, columns: list[Column]) -> tuple[Classes | Preferences, str]:
    """The target in these columns, and its layout. Rows without a class leave the table."""
    reading, lines, (column, *others) = table.options.ranking_columns, table.cells.lines, columns
    numbered = tuple(f"L{k + 1}" for k in range(len(columns)))
    if others and reading == "order":
        return _from_places(table, columns, numbered), "places"
    if others:
        return _from_numbers(table, columns, numbered), reading or "positions"
    labels = column.declared if column.kind == "ranking" else None
    told = reading == "order" and any(map(looks_like_order, column.uses))
    if labels is None and (column in table.named("nominal") or not (told or _are_orders(column))):
        return _from_classes(table, column), "classes"
    sign = "|" if labels and "|" not in "".join(labels) else ";"  # WEKA-LR's, between chains
    orders = {lines[k]: (x or "").replace(sign, ";") for k, x in enumerate(column.texts)}
    return _from_orders(table.source, orders, labels, column), "orders"


def _from_classes(table: Table, column: Column) -> Classes:
    """The classes. Unless they are declared as that, they must not look like orders or numbers."""
    classes, nominal = set(column.uses), column in table.named("nominal")
    as_classes = Offer(f"each value of {column} is a class", nominal=[column.ref])
    if not nominal and (cell := next(filter(looks_like_order, column.uses), None)):
        as_orders = Offer("they are orders", ranking_columns="order")
        raise column.refusal(cell, "may be a class or an order", as_classes, as_orders)
    if not (nominal or column.declared):
        measured = len(classes) > _MANY_CLASSES and are_measurements(classes)
        if measured or column.kind not in (None, "nominal", "string"):
            cause = f"{column} is {column.kind or 'numeric'}; give another --target, or --nominal"
            raise table.error(cause, as_classes)
        if pair := rearranged(column.uses):
            cause = f"{listed(pair)} may be orders; if so, write them best first as a>b>c"
            raise table.error(cause, as_classes)
        # Among numbers, or yes and no, `NA` is missing. Elsewhere it may be North America.
        given = {x for x in classes if x.lower() not in NOT_AVAILABLE}
        if len(given) > 1 and all(is_number(x) or x.lower() in _YES_OR_NO for x in given):
            classes = given
        first, *later = column.uses or [""]
        heading = not is_number(first) and later[1:] and all(map(is_number, later))
        if (heading or says(first, _TARGET)) and (header := as_header(table)):
            raise column.refusal(first, "may be a class or a heading", *header, as_classes)
    if not classes:
        raise table.error(f"no row has a class in {column}; name the class with --target")
    if not all(kept := [text in classes for text in column.texts]):
        cause = f"this row has no class in {column}, and is left out ({kept.count(False):,} in all)"
        table.source.warn(cause, table.cells.lines[kept.index(False)])
        table.keep(kept)
    labels, codes = read_nominal(column, table.options.names)
    return Classes(labels, codes.astype(np.intp))


def _are_orders(column: Column) -> bool:
    """Whether the cells are mostly orders, and no classes such as `Home > Garden` and `pH>7`.

    The heading says so; or they disagree; or one starts with a label that another has further down.
    """
    if not any(sign in x for x in column.table.cells.batches(column.index) for sign in ">≻＞"):
        return False
    orders = sum(rows for text, rows in column.uses.items() if looks_like_order(text))
    others = (x for x in column.uses if not (looks_like_order(x) or re.search(r"[^<\s]\s*+=", x)))
    if orders <= sum(column.uses[x] for x in others):
        return False
    texts = (part for text in column.uses for part in text.split(";"))
    chains = [[label.strip() for label in re.split(SIGNS, text)] for text in texts]
    steps = {pair for chain in chains for pair in pairwise(chain) if pair[0] != pair[1]}
    if rearranged(column.uses) or any(step[::-1] in steps for step in steps):
        return not (column.says("class") and max(map(len, chains)) == 2 < len(steps))  # as `C>T`
    later = {label for chain in chains for label in chain[1:]}
    paths = column.says("(.* )?(class|category|label|path|type)( .*)?")
    moves = not paths and any(chain[0] in later and chain[0] not in chain[1:] for chain in chains)
    return moves or column.says("(.* )?(rank|ranking|order|ordering|pref|preference)s?( .*)?")


def _from_numbers(table: Table, columns: list[Column], numbered: tuple[str, ...]) -> Preferences:
    """Each column holds a label's position, 1 being best, or its score. Equal numbers tie."""
    m, reading, lines = len(columns), table.options.ranking_columns, table.cells.lines
    labels = tuple(x.name for x in columns) if table.options.target else numbered
    require_room(len(table), m, table.source.path)
    cells = np.column_stack([read_numbers(x, [] if reading else [AS_ORDER])[0] for x in columns])
    if reading == "scores":
        return Preferences.from_positions(labels, -cells)
    if (wrong := (cells < 1) | (cells > m) | (cells % 0.5 > 0)).any():
        row, j = np.argwhere(wrong)[0]
        fault = f"is not a position from 1 (best) to {m}; count from 1, "
        fault += "leave an unranked label empty, or name another --target"
        raise columns[j].refusal(columns[j].texts[row], fault, *[] if reading else [AS_SCORES])
    # Positions start at 1 and leave no gap wider than a tie. Ratings on a small scale need not.
    unlike = (np.sort(cells) > np.arange(1, m + 1)).any(axis=1)
    unlike &= (np.diff(np.sort(cells)) == 0).any(axis=1) & (cells % 1 == 0).all(axis=1)
    if not reading and labels != numbered and unlike.any():
        cause = "the numbers may be positions or scores"
        raise table.error(cause, AS_SCORES, AS_POSITIONS, line=lines[unlike.argmax()])
    return Preferences.from_positions(labels, cells)


def _from_places(table: Table, columns: list[Column], numbered: tuple[str, ...]) -> Preferences:
    """Column k holds the label in place k: its number from 1, or its name."""
    texts = {text for column in columns for text in column.uses}
    names = {x: f"L{n[1]}" for x in texts if (n := re.fullmatch(r"[Ll]?0*(\d+)([.,]0*)?", x))}
    if labels := numbered if 2 * len(names) >= len(texts) else None:
        for column, text in ((x, text) for x in columns for text in x.uses):
            if names.get(text) not in labels and text.lower() not in NOT_AVAILABLE:
                raise column.refusal(text, f"is not a label from 1 to {len(labels)}")
    else:
        names = {text: '"' + text.replace('"', '""') + '"' for text in texts}
    rows = zip(table.cells.lines, *(column.texts for column in columns), strict=True)
    orders = {line: ">".join(names[x] for x in row if x in names) for line, *row in rows}
    return _from_orders(table.source, orders, labels)


def parse_preferences(orders: Iterable[str], *, labels: Iterable[str] | None = None) -> Preferences:
    """A row of preferences for each text such as `a>b=c; d>e`. An empty text orders nothing.

    The labels are those that occur, sorted, unless `labels` gives them.

    >>> parse_preferences(["b>c; a>b"]).before[0].astype(int).tolist()
    [[0, 1, 1], [0, 0, 1], [0, 0, 0]]
    """
    texts = dict(enumerate([orders] if isinstance(orders, str) else orders, start=1))
    return _from_orders(Source("the orders", Options(names="exact"), unit="row"), texts, labels)


def _from_orders(
    source: Source, texts: dict[int, str], labels: Iterable[str] | None, column: object = None
) -> Preferences:
    """`parse_preferences` of a source's texts, by their lines."""
    lines, rows = list(texts), dict[str, list[int]]()
    for row, text in (pair for pair in enumerate(texts.values()) if pair[1].strip()):
        rows.setdefault(text, []).append(row)

    def labels_in(text: str) -> list[str]:  # to parse again takes far less memory than to keep it
        with source.at(lines[rows[text][0]], column):
            return [label for chain in parse_chains(text) for tier in chain for label in tier]

    usual: dict[str, str] = {}
    if labels is None:
        uses = Counter(label for text in rows for label in labels_in(text) * len(rows[text]))
        with source.at(column=column):
            usual = usual_names(uses, source.options.names, map(labels_in, rows))
        labels = in_natural_order(uses.keys() - usual)
    labels = distinct_labels(labels)
    require_room(len(texts), len(labels), source.path)
    index = {composed(label): i for i, label in enumerate(labels)}
    index |= {name: index[label] for name, label in usual.items()}
    before = np.zeros((len(texts), len(labels), len(labels)), np.bool_)
    tiers = np.full(before.shape[:2], -1, np.int32)
    for text, alike in rows.items():
        with source.at(lines[alike[0]], column):
            try:
                chains = [[[index[x] for x in tier] for tier in c] for c in parse_chains(text)]
            except KeyError as error:
                raise InvalidInputError(f"{quoted(*error.args)} is not one of the labels") from None
            before[alike], tiers[alike] = closure(chains, labels)
    return Preferences(labels, before, tiers)
