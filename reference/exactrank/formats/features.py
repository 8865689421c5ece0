"""The cells of a data set's column as a feature: numeric or nominal."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from exactrank.data import Attribute, Floats, digest
from exactrank.formats.decimals import NOT_AVAILABLE, decimal_mark, is_number, shown_mark, to_number
from exactrank.formats.headings import TOTAL, says
from exactrank.formats.names import composed, in_natural_order, loosely, usual_names
from exactrank.formats.options import Names, Offer
from exactrank.formats.reading import listed
from exactrank.formats.table import Column, Table, without

_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*+"
_DATE_IN_WORDS = rf"(?:\d\d?[- ]{_MONTH}|{_MONTH} \d\d?),?[- ]\d{{2,4}}"
DATE = rf"(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|{_DATE_IN_WORDS})(?:[ T].*)?"
_CURRENCY = r"(?:[A-Z]{0,3}[$¢-¥₠-⃀]|USD|EUR|GBP|CHF|INR|JPY|CNY|CAD|AUD|Rs\.?|Rp)"
_AMOUNT = re.compile(  # a sign, a currency, the number, and any unit
    rf"([-+−]?)({_CURRENCY}?)\s?([-+−]?[.,]?\d(?:[\d.,'’]|\s(?=\d))*+)\s?(\D{{0,12}})"
)
# What is surely no category: an amount with a currency or a usual unit, a date, a time of day.
_QUANTITY = re.compile(
    rf"[-+<>~(]?{_CURRENCY} ?-?\d[\d.,]*+[kKMB)]?|{DATE}|\d\d?:\d\d(?::\d\d)?"
    rf"|[-+<>~]?\d[\d.,]*+(?: ?(?:[%°]|{_CURRENCY})\w?| \w{{1,3}}|[mck]?[gm]|lbs?|ms)"
)
_FEW_CATEGORIES = 10


def read_attribute(column: Column, kind: str | None) -> tuple[Attribute, Floats]:
    """One column of a training file, of the `kind` that an option or the file declares, if any."""
    if kind is None and (numbers := _plain_numbers(column)) is not None:
        return Attribute(column.name, unit=""), numbers
    if (kind := kind or _kind(column)) == "nominal":
        values, codes = read_nominal(column, column.table.options.names)
        return Attribute(column.name, values or None), codes
    if kind != "numeric":
        raise column.table.error(f"{column} is of type {kind}; give --ignore", *uses_of(column))
    numbers, unit = read_numbers(column, () if column.kind else _if_text(column))
    return Attribute(column.name, unit=unit), numbers


def uses_of(column: Column) -> list[Offer]:
    """The offers to leave a doubtful column out, or to keep it."""
    kind = "numeric" if all(map(is_number, column.uses)) else "nominal"
    return [without(column), Offer(f"{column} is a {kind} feature", **{kind: [column.ref]})]


def _kind(column: Column) -> str:
    """Numeric if at least half the cells are. Else nominal, unless that would lose their sense."""
    (present, unit), rows = _without_unit(column), len(column.table)
    numbers, quantities = set(filter(is_number, present)), set(filter(_QUANTITY.fullmatch, present))
    filled = sum(column.uses[x] for x in present)
    many = len(present) > _FEW_CATEGORIES  # `2WD` and `4WD` are categories; `1h` to `24h` are not
    measured = unit and (quantities or many or len(present) == rows > 2)
    if measured or sum(column.uses[x] for x in numbers) >= filled / 2:
        return "numeric"
    amounts = len(present) > 2 * _FEW_CATEGORIES and all(map(_AMOUNT.fullmatch, present))
    often = sum(column.uses[x] for x in numbers | quantities) > filled / 4
    if amounts or often or 2 * len(numbers) >= len(present):
        fault = "is no plain number; rewrite it if it is an amount or date"
        raise column.refusal(next(x for x in present if x not in numbers), fault, *uses_of(column))
    if len(present) == rows >= _FEW_CATEGORIES:
        raise column.table.error(f"{column} differs in every row, as ids do", *uses_of(column))
    return "nominal"


def as_header(table: Table) -> list[Offer]:
    """The offer to take the first row of data as the header, if it is words that do not recur."""
    tops, line = (column.top for column in table.columns), table.cells.lines[0]
    data = any(x in rest or is_number(x) or _QUANTITY.match(x) or ">" in x for x, *rest in tops)
    return [] if data else [Offer(f"line {line} is the header", skip_lines=line - 1)]


def _if_text(column: Column) -> Iterator[Offer]:
    """What text among numbers may be: a total, a second header, or a category among codes."""
    if totals := [f"{column.ref}={x}" for x in column.uses if says(x, TOTAL)]:
        yield Offer("the rows of totals are left out", ignore=totals)
    yield from (header := as_header(column.table))
    if not (header or any(is_number(x) and re.search("[.,]0*[1-9]", x) for x in column.uses)):
        yield from reversed(uses_of(column))


def read_nominal(column: Column, fold: Names | None) -> tuple[tuple[str, ...], Floats]:
    """The declared values, or else those that occur; and each row's index there, or NaN.

    Values that look alike need `fold` to say whether they are one, unless both are declared.
    """
    uses = Counter(dict.fromkeys(column.declared or (), 0))
    with column.table.source.at(column=column):
        for text, rows in column.uses.items():
            uses[composed(text)] += rows
        usual = usual_names(uses, fold or ("exact" if column.declared else None), None)
    every = in_natural_order(uses) if column.declared is None else column.declared
    values = tuple(dict.fromkeys(usual.get(value, value) for value in every))
    index = {value: i for i, value in enumerate(values)}
    codes = {text: index.get(usual.get(x := composed(text), x), -1) for text in column.uses}
    if undeclared := [text for text in codes if codes[text] < 0]:
        raise column.refusal(undeclared[0], "is not among the declared values")
    return values, _coded(column, codes)


def _coded(column: Column, codes: Mapping[str, float]) -> Floats:
    return np.array([np.nan if x is None else codes.get(x, np.nan) for x in column.texts], float)


def read_numbers(column: Column, offers: Iterable[Offer] = ()) -> tuple[Floats, str]:
    """The column, with NaN where a cell is missing, and its unit. `offers` go with refused text.

    `1,234` and `1.234` are numbers with either mark. The rest of the column decides, or else the
    other columns, and if nothing does then the option must.
    """
    if (plain := _plain_numbers(column)) is not None:
        return plain, ""
    (bare, unit), table, source = _without_unit(column), column.table, column.table.source
    mark = column.decimal or source.options.decimal or shown_mark(bare.values()) or table.decimal
    if not mark and unit.startswith(("$", "£")) and source.delimiter != ";":
        mark = "point"
    written = {digits: text for text, digits in bare.items()}
    mark = mark or decimal_mark(source, written, lambda x: column.line_of(written[x]), whole=False)
    numbers: dict[str, float] = {}
    for text, digits in bare.items():
        number = to_number(digits, mark)
        if number is None and not is_number(digits):
            raise column.refusal(text, "is not a number", *offers)
        if number is None or (column.kind and re.search("[, ]", text)):  # as ARFF has no thousands
            raise column.refusal(text, f"is not a number with a decimal {mark}, as others are")
        if np.isinf(float(number)):
            raise column.refusal(text, "is past the limit of floating point, about 1.8e308")
        numbers[text] = float(number)
    return _coded(column, numbers), unit


def _plain_numbers(column: Column) -> Floats | None:
    """Quickly, a column of numbers as programs write them; None for any other column."""
    text = "\0".join(column.table.cells.batches(column.index))
    cells = text.replace(",", ".").split("\0")
    gaps = dict.fromkeys(("?", " ?") if column.kind else ("?", "", "NA"), "nan")
    try:
        numbers = np.fromiter(map(float, map(gaps.get, cells, cells)), np.float64, len(cells))
    except ValueError:
        return None
    declared = column.decimal or column.table.options.decimal
    marks = {mark for mark, sign in (("point", "."), ("comma", ",")) if sign in text}
    sure = not marks or marks == {declared or shown_mark(column.sample)}
    return numbers if sure and "_" not in text and not np.isinf(numbers).any() else None


def _without_unit(column: Column) -> tuple[dict[str, str], str]:
    """Each text that is present, less its currency or unit if all share one; and that unit."""
    texts = [x for x in column.uses if x.lower() not in (["nan"] if column.kind else NOT_AVAILABLE)]
    amounts = [found for found in map(_AMOUNT.fullmatch, texts) if found]
    units = {found[2] + found[4] for found in amounts}
    if column.kind or len(amounts) < len(texts) or len(units) != 1:
        return {text: text for text in texts}, ""
    return {found[0]: found[1] + found[3] for found in amounts}, units.pop()


def read_like(column: Column, attribute: Attribute) -> Floats:
    """One column of a query file, coded as the training file's attribute is."""
    if attribute.values is None:
        numbers, unit = read_numbers(column)
        if not (unit_suits(unit, attribute.unit) or np.isnan(numbers).all()):
            fault = f"does not have the unit of the training data, {attribute.unit or 'none'}"
            raise column.refusal(next(iter(_without_unit(column)[0])), fault)
        return numbers
    codes = matching_values(column, attribute.values)
    if new := [text for text in column.uses if text not in codes]:
        if column.table.options.encoding and not "".join(new).isascii():
            advice = "if the files differ in encoding, save both as UTF-8; if it is new, write ?"
            raise column.refusal(new[0], f"is not in the training data; {advice}")
        cause = f"{column}: the training data has no value {listed(new)}, only "
        cause += f"{listed(attribute.values)}; a new value counts as missing"
        column.table.source.warn(cause, column.line_of(new[0]))
    return _coded(column, codes)


def matching_values(column: Column, values: Sequence[str]) -> dict[str, int]:
    """The index among `values` of each text that is one, as written or else loosely."""
    read_nominal(column, "exact")  # which holds an ARFF file to its own declaration
    index, alike, codes = {value: i for i, value in enumerate(values)}, defaultdict(list), {}
    for value in values:
        alike[loosely(value)].append(value)
    for text in column.uses:
        found = [x for x in (composed(text), digest(composed(text))) if x in index][:1]
        if column.table.options.names != "exact" or is_number(text):  # 2 may be saved as 2.0
            found = found or alike[loosely(text)]
        if found[1:]:
            raise column.refusal(text, f"may be {listed(found)}")
        if found:
            codes[text] = index[found[0]]
    return codes


def unit_suits(unit: str | None, trained: str | None) -> bool:
    """Whether a query may have this unit. Bare numbers suit any but percent: 0.4 may be 40%."""
    return unit == trained or (not unit and trained != "%")
