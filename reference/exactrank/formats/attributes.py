"""From a table's columns to features: numeric or nominal, as declared or as their cells show."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from exactrank.data import Attribute, Floats, Indices
from exactrank.formats.decimals import CURRENCY, NumberReader, are_measurements, is_number
from exactrank.formats.headings import words
from exactrank.formats.names import Names, composed, digest, folded, listed, loosely
from exactrank.formats.offers import Offer, offer
from exactrank.formats.reading import quoted
from exactrank.formats.table import Table, first_row

_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*+"
DATE = (
    r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
    rf"|(?:\d\d?[- ]{_MONTH}|{_MONTH} \d\d?),?[- ]\d{{2,4}})(?:[ T].*)?"
)
# What is surely no category: an amount with a currency or a usual unit, a date, a time of day.
_QUANTITY = re.compile(
    rf"[-+<>~(]?{CURRENCY} ?-?\d[\d.,]*+[kKMB)]?|{DATE}|\d\d?:\d\d(?::\d\d)?"
    rf"|[-+<>~]?\d[\d.,]*+(?: ?(?:[%°]|{CURRENCY})\w?| \w{{1,3}}|[mck]?[gm]|lbs?|ms)"
)
_SURELY_ID = {"id", "uuid", "guid", "rowid", "userid"}
_MAYBE_ID = {"no", "nr", "num", "index", "idx", "key", "row", "rownames", "serial", "unnamed"}
_ENDS_AS_ID = re.compile(r"number|sno|\w{3,}id")
_FEW_CATEGORIES = 10


def is_id(table: Table, column: int) -> bool:
    """Whether the heading and distinct cells make the column an id. A doubtful one is refused.

    Real tables repeat a few of their rows, so one cell in ten may come again.
    """
    heading = ("id",) if table.columns[column].index else words(table.names[column])
    heading += ("no",) * ("#" in table.names[column][-1:])
    named = (_SURELY_ID | _MAYBE_ID).intersection(heading)
    counts = heading[1:] and heading[0] in ("no", "nr", "num")  # such as `no of rooms`
    if not (named or _ENDS_AS_ID.fullmatch("".join(heading[-1:]))) or counts:
        return False
    texts, codes = table.texts(column)
    cells = [text for text in texts if text is not None]
    if len(cells) < max(2, 0.9 * np.array([text is not None for text in texts])[codes].sum()):
        return False
    if _SURELY_ID.intersection(heading):
        return True
    if all(x.isdecimal() and len(x) < 20 for x in cells):
        counts_up = (np.diff(list(map(int, cells))) == 1).all()
        if counts_up and _MAYBE_ID.issuperset(set(heading) - {"0", "number"}):
            return True
    elif are_measurements(cells):
        return False  # such as a refractive index
    cause = f"column {quoted(table.names[column])} hardly repeats, and may be an id"
    raise table.source.error(cause, offers=_uses(table, column))


def _uses(table: Table, column: int) -> list[Offer]:
    name = table.names[column]
    numeric = all(is_number(text) for text in table.texts(column)[0] if text)
    kept = offer("it holds a measurement", numeric=[name])
    return [
        offer(f"{quoted(name)} is left out", ignore=[name]),
        kept if numeric else offer(f"{quoted(name)} holds categories", nominal=[name]),
    ]


def read_attribute(
    table: Table, column: int, numbers: NumberReader, kind: str | None, names: Names | None
) -> tuple[Attribute, Floats]:
    """One column of a training file, of the `kind` that an option or the file declares, if any."""
    name = table.names[column]
    if kind is None and (values := numbers.plain(column)) is not None:
        return Attribute(name, unit=""), values
    kind = kind or _kind(table, column, numbers)
    if kind == "nominal":
        categories, codes = table.nominal(column, names)
        return Attribute(name, categories or None), _with_nan(codes)
    if kind != "numeric":
        cause = f"attribute {quoted(name)} is of type {kind}; give --ignore or --nominal"
        raise table.source.error(cause, offers=_uses(table, column))
    values = numbers.read(column, () if table.columns[column].kind else _if_text(table, column))
    return Attribute(name, unit=numbers.unit(column)), values


def _if_text(table: Table, column: int) -> Iterator[Offer]:
    """What text among numbers may be: a second header, or a category among codes."""
    columns = (table.texts(j) for j in range(len(table.columns)))
    top = ((texts[0] or "", (codes == 0).sum()) for texts, codes in columns)
    if not any(n > 1 or is_number(x) or _QUANTITY.fullmatch(x) or ">" in x for x, n in top):
        yield offer("this row is the header", skip_lines=table.lines[0] - 1)
    elif not are_measurements([x for x in table.texts(column)[0] if x and is_number(x)]):
        yield from _uses(table, column)[::-1]


def _kind(table: Table, column: int, numbers: NumberReader) -> str:
    """Numeric if at least half the cells are. Else nominal, unless that would lose their sense."""
    texts, codes = table.texts(column)
    present, rows = numbers.present(texts), np.bincount(codes).tolist()
    total = sum(rows[code] for code in present)
    numeric = sum(rows[code] for code, text in present.items() if is_number(text))
    if 2 * numeric >= total:
        return "numeric"
    amounts = sum(rows[code] for code, text in present.items() if _QUANTITY.fullmatch(text))
    many = len(present) > _FEW_CATEGORIES  # `2WD` and `4WD` are categories; `1h` to `24h` are not
    if numbers.unit(column) and (amounts or many or len(present) == len(table) > 2):
        return "numeric"
    few_words = 2 * sum(map(is_number, present.values())) >= len(present)
    forms = {re.sub(r"\d[\d.,]*+", "0", text) for text in present.values()}
    mixed = len(present) > 2 * _FEW_CATEGORIES and sum(x[0] == "0" for x in forms) == len(forms) < 5
    if few_words or mixed or 4 * (numeric + amounts) > total:
        code = next(code for code, text in present.items() if not is_number(text))
        cause = f"{quoted(present[code])} is no plain number; rewrite it if it is an amount or date"
        raise table.error(cause, column, first_row(codes == code), _uses(table, column))
    if len(present) == len(table) >= _FEW_CATEGORIES:
        cause = f"column {quoted(table.names[column])} differs in every row, as ids and notes do"
        raise table.source.error(cause, offers=_uses(table, column))
    return "nominal"


def read_like(
    table: Table, column: int, numbers: NumberReader, attribute: Attribute, names: Names | None
) -> Floats:
    """One column of a query file, coded as the training file's attribute is."""
    if attribute.values is None:
        amounts = numbers.read(column)
        if not (unit_suits(numbers.unit(column), attribute.unit) or np.isnan(amounts).all()):
            cause = f"the unit is not that of the training data, {attribute.unit or 'none'}"
            raise table.error(cause, column, first_row(~np.isnan(amounts)))
        return amounts
    values, codes = table.nominal(column, "exact")
    places = {value: i for i, value in enumerate(attribute.values)}
    known = {value: places[digest(value)] for value in values if digest(value) in places}
    # A spreadsheet may have saved the value 2 as 2.0.
    keys: list[Callable[[str], str]] = [_amount] if names == "exact" else [folded, loosely]
    for key in (composed, *keys):
        alike: dict[str, list[int]] = {}
        for i, value in enumerate(attribute.values):
            alike.setdefault(key(value), []).append(i)
        for code, value in enumerate(values):
            if value not in known and (found := alike.get(key(value))):
                if found[1:] and (codes == code).any():
                    cause = f"{quoted(value)} may be {listed([attribute.values[i] for i in found])}"
                    raise table.error(cause, column, first_row(codes == code))
                known[value] = found[0]
    matched: Indices = np.array([*(known.get(value, -1) for value in values), -1])[codes]
    if (unknown := (matched < 0) & (codes >= 0)).any():
        new = [values[code] for code in np.unique(codes[unknown])]
        cause = f"the training data has no value {listed(new)}, only {listed(attribute.values)}"
        if table.source.encoding and not "".join(new).isascii():
            advice = "if the files differ in encoding, save both as UTF-8; if it is new, write ?"
            raise table.error(f"{cause}; {advice}", column, first_row(unknown))
        cause = f"column {quoted(attribute.name)}: {cause}; a new value counts as missing"
        table.source.warn(cause, table.lines[first_row(unknown)])
    return _with_nan(matched)


def unit_suits(unit: str | None, trained: str | None) -> bool:
    """Whether a query may have this unit. Bare numbers suit any but percent: 0.4 may be 40%."""
    return unit == trained or (not unit and trained != "%")


def _amount(value: str) -> str:
    return loosely(value) if is_number(value) else value


def _with_nan(codes: Indices) -> Floats:
    return np.where(codes < 0, np.nan, codes)
