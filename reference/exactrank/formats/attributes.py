"""From a table's columns to features: numeric or nominal, as declared or as their cells show."""

import re
from collections import Counter

import numpy as np

from exactrank.data import Attribute, Floats, Indices
from exactrank.formats.decimals import NumberReader, is_number
from exactrank.formats.names import listed, loosely, warn_of_near_duplicates
from exactrank.formats.reading import quoted
from exactrank.formats.table import Table, first_row

# An amount with its currency or unit, a date, or a time of day.
_QUANTITY = re.compile(
    r"[-+<>~]?[$€£¥] ?-?\d[\d.,]*+|[-+<>~]?\d[\d.,]*+(?: ?[%$€£¥°]\w?| \w{1,3})"
    r"|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(?:[ T].*)?|\d\d?:\d\d(?::\d\d)?"
)
_ROWS_TO_TELL_AN_ID = 10


def read_attribute(
    table: Table, column: int, numbers: NumberReader, *, nominal: bool
) -> tuple[Attribute, Floats]:
    """One column of a training file."""
    name, kind = table.columns[column].name, table.columns[column].kind
    if nominal or kind == "nominal":
        return _nominal(table, column)
    if kind == "numeric":
        return Attribute(name), numbers.read(column)
    either = f"drop it with --ignore {quoted(name)}, or take it as nominal with --nominal"
    if kind is not None:
        raise table.source.error(f"attribute {quoted(name)} is of type {kind}; {either}")
    values = numbers.plain(column)
    if values is None:
        texts, codes = table.texts(column)
        present, rows = numbers.present(texts), np.bincount(codes).tolist()
        total = sum(rows[code] for code in present)
        numeric = sum(rows[code] for code, text in present.items() if is_number(text))
        if 2 * numeric < total:
            amounts = sum(rows[code] for code, text in present.items() if _QUANTITY.fullmatch(text))
            few_words = 2 * sum(map(is_number, present.values())) >= len(present)
            if few_words or 4 * (numeric + amounts) > total:
                table.source.warn(
                    f"column {quoted(name)} is read as nominal, since cells such as "
                    f"{quoted(next(t for t in present.values() if not is_number(t)))} are no plain "
                    "numbers; rewrite them, or give --ignore or --nominal"
                )
            elif len(present) == len(table) >= _ROWS_TO_TELL_AN_ID:
                table.source.warn(f"column {quoted(name)} differs in every row; {either}")
            return _nominal(table, column)
        advice = f"; correct it, or give --nominal {quoted(name)} if the column is not numeric"
        if not is_number(texts[0] or "0") and not any(map(is_number, table.top_row())):
            advice += "; a header takes one row, and --skip-lines skips those above it"
        values = numbers.read(column, advice)
    if loosely(name) == "id" and len(np.unique(values)) == len(table):
        table.source.warn(f"column {quoted(name)} is used as a feature; --ignore drops it")
    return Attribute(name), values


def _nominal(table: Table, column: int) -> tuple[Attribute, Floats]:
    declared = table.columns[column]
    values, codes = table.nominal(column)
    if declared.values is None:
        warn_of_near_duplicates(table.source, values, f"values of {quoted(declared.name)}")
    return Attribute(declared.name, values or None), _with_nan(codes)


def read_like(table: Table, column: int, numbers: NumberReader, attribute: Attribute) -> Floats:
    """One column of a query file, coded as the training file's attribute is."""
    if attribute.values is None:
        return numbers.read(column, ", but the column is numeric in the training data")
    values, codes = table.nominal(column)
    index = {value: i for i, value in enumerate(attribute.values)}
    # A spreadsheet may have saved the value 2 as 2.0.
    amounts = [loosely(value) if is_number(value) else None for value in attribute.values]
    uses = Counter(amounts)
    by_amount = {x: i for i, x in enumerate(amounts) if x is not None and uses[x] == 1}
    known = [index.get(value, by_amount.get(loosely(value), -1)) for value in values]
    matched: Indices = np.array([*known, -1])[codes]
    if (unknown := (matched < 0) & (codes >= 0)).any():
        names = listed([values[code] for code in np.unique(codes[unknown])])
        table.source.warn(
            f"the training data has no value {names} in column {quoted(attribute.name)}, so it "
            f"counts as missing; the values are {listed(attribute.values)}",
            table.lines[first_row(unknown)],
        )
    return _with_nan(matched)


def _with_nan(codes: Indices) -> Floats:
    return np.where(codes < 0, np.nan, codes)
