"""ARFF, the format of Weka: declared attributes, then dense or sparse rows."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import takewhile, zip_longest
from pathlib import Path
from xml.etree.ElementTree import ParseError, parse

from exactrank.errors import InvalidInputError
from exactrank.formats.decimals import to_number
from exactrank.formats.names import composed, folded, repeated
from exactrank.formats.reading import Source, quoted
from exactrank.formats.rows import Cells, Row, require_size
from exactrank.formats.table import Column, Table

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_BARE = r"""[^\s,%{}'"][^\s,%{}]*+"""  # a quote opens a value only at its start, unlike in O'Neill
# For Weka a space is as good as a comma. Other programs leave `dark green` without quotes.
_WORD = re.compile(f"{_QUOTED}|{_BARE}")
_VALUE = re.compile(rf"{_QUOTED}|{_BARE}(?:[^\S\t]++{_BARE})*+")
_LIST = rf"\s*+(?:(?:{_WORD.pattern})(?![^\s,{{}}])\s*+,?\s*+)*+"
_ROW = re.compile(rf"(?:\{{({_LIST})\}}[\s,]*+|({_LIST}))(?:\{{([^,}}]*+)\}})?(.*)")
_PLAIN_ROW = re.compile(r"""[^'"{}\t]*+|(?: *+(?:'[^'\\,]*+'|[^'"{}\t,]*+) *+(?:,|\Z))*+""")
_DECLARES = rf"""(?i:@attribute)\s++(?P<name>{_QUOTED}|[^\s{{'"][^\s{{]*+)\s*+"""  # such as `fat%`
_BEFORE_COMMENT = re.compile(rf"""(\s*+(?:{_DECLARES})?+(?:{_WORD.pattern}|[^%'"])*+)%""")
_ATTRIBUTE = re.compile(
    rf"(?i){_DECLARES}(?:(?:numeric|real|integer)\s*+(?:[\[(][^\])]*+[\])])?"
    rf"|(?P<other>string|date|relational)\b.*|(?P<ranking>ranking)?\s*+\{{(?P<values>{_LIST})\}})"
)
_ESCAPE = re.compile(r"\\(u(?!0000|[dD][89a-fA-F])[0-9a-fA-F]{4}|.)")  # not NUL or a surrogate
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_FIRST_VALUE = "\x1a"  # stands for a column's first value, however long that is; no line holds it
_MAX_XML_BYTES = 10_000_000


def is_arff(source: Source) -> bool:
    """Whether the file starts as ARFF does, or its name says so."""
    declares = re.match(r"(?i)@(relation|attribute)(\s|$)", next(_content(source), (0, ""))[1])
    return bool(declares) or source.suffix in ("arff", "xarff")


def read_arff(source: Source) -> Table:
    """The file's columns with their declared types, and the weight of each row."""
    source.format, lines, attributes = "ARFF", _content(source), []
    for number, line in takewhile(lambda numbered: numbered[1].lower() != "@data", lines):
        if line.split(maxsplit=1)[0].lower() != "@relation":
            with source.at(number):
                attributes.append(_attribute(line, lines))
    data = list(lines)
    require_size(source, len(data), len(attributes))  # before sparse rows are filled in
    defaults = {"numeric": "0", "nominal": _FIRST_VALUE}
    left_out = {str(j): defaults.get(kind, "?") for j, (_, kind, _) in enumerate(attributes)}
    weights: dict[int, float] = {}

    def rows() -> Iterator[Row]:
        for number, line in data:
            cells = line.split(",")  # which is much the faster
            if len(cells) != len(attributes) or not cells[-1] or not _PLAIN_ROW.fullmatch(line):
                with source.at(number):
                    cells, weights[number] = _row(line, left_out)
            yield number, cells

    table = Table(source, [name for name, _, _ in attributes], Cells(source, rows()))
    table.weights = weights
    for column, (_, kind, listing) in zip(table.columns, attributes, strict=True):
        column.kind, column.decimal, column.meaning = kind, "point", partial(_meaning, column)
        if listing is not None:  # `{y z}` is two values, unless the rows have it as one
            split, whole = _values(listing, _WORD), _values(listing, _VALUE)
            spaced = set(whole).difference(split)
            used = spaced and not spaced.isdisjoint(_values("\t".join(set(column.cells)), _VALUE))
            column.declared = whole if used or repeated(split) else split
    return table


def _meaning(column: Column, cell: str) -> str | None:
    if cell == _FIRST_VALUE:
        return column.declared[0] if column.declared else None
    return None if cell == "?" else _unquoted(cell)


def declared_labels(table: Table) -> list[Column]:
    """The labels of a multi-label file: MEKA's `name: -C n`, or those in MULAN's XML beside it."""
    if table.source.format != "ARFF":
        return []
    path, first = Path(table.source.path), next(_content(table.source))[1]
    if found := re.match(r"(?i:@relation)\s[^:]*+:(?:.*?\s)?-[Cc]\s++(-?[0-9]{1,9})", first):
        return table.columns[:n] if (n := int(found[1])) >= 0 else table.columns[n:]
    for xml in sorted(path.parent.glob("*.xml")) if path.is_file() else ():
        with suppress(OSError, ValueError, ParseError):
            if xml.is_file() and xml.stat().st_size < _MAX_XML_BYTES:
                names = {label.get("name") for label in parse(xml).iterfind(".//{*}label")}
                labels = [column for column in table.columns if column.name in names]
                if len(labels) == len(names) > 0:
                    return labels
    return []


def _content(source: Source) -> Iterator[tuple[int, str]]:
    """The numbered lines, without comments."""
    for number, line in enumerate(source.lines, start=1):
        found = _BEFORE_COMMENT.match(line) if "%" in line else None
        if text := (found[1] if found else line).strip():
            yield number, text


def _attribute(line: str, later: Iterator[tuple[int, str]]) -> tuple[str, str, str | None]:
    """Its name, kind and text in braces. A long list or a relational one takes `later` lines."""
    while "{" in _WORD.sub("", line[:1000]) and not line.endswith("}"):
        line += "\t" + (more := next(later, (0, "@"))[1])
        if more[0] == "@":
            raise InvalidInputError("the values do not end with '}'")
    if not (found := _ATTRIBUTE.fullmatch(line)):
        forms = "@attribute NAME numeric, @attribute NAME {a,b}, or @data on a line of its own"
        advice = "a name with spaces needs quotes, as does a value that is empty or holds a sign"
        raise InvalidInputError(f"expected {forms}, not {quoted(line)}; {advice}")
    name, listing = composed(_unquoted(found["name"])), found["values"]
    if (twice := repeated(_values(listing or "", _VALUE))) is not None:
        raise InvalidInputError(f"attribute {quoted(name)} declares {quoted(twice)} twice")
    kind = found["other"] or found["ranking"] or ("numeric" if listing is None else "nominal")
    ends = (folded(_unquoted(x[4:].strip())) for _, x in later if x[:4].lower() == "@end")
    if kind.lower() == "relational" and not any(x in ("", folded(name)) for x in ends):
        raise InvalidInputError(f"attribute {quoted(name)} has no @end with its name")
    return name, kind.lower(), listing


def _values(listing: str, value: re.Pattern[str]) -> tuple[str, ...]:
    return tuple(composed(_unquoted(text)) for text in value.findall(listing))


def _row(line: str, left_out: dict[str, str]) -> tuple[list[str], float]:
    """The cells and the weight of a row. `left_out` has, by index, what a sparse row omits."""
    sparse, dense, weighted, rest = _ROW.findall(line)[0]
    if rest:
        fault = "a brace or a quote is not closed, a comma is missing, or an empty value needs a ?"
        raise InvalidInputError(f"at {quoted(rest)}, {fault}")
    weight = to_number(weighted.strip(), "point") if weighted else 1
    if weight is None or not 0 <= float(weight) < float("inf"):
        raise InvalidInputError(f"the weight {quoted(weighted)} is not a number of 0 or more")
    if line[0] == "{":
        words, given = _WORD.findall(sparse), dict[str, str]()
        for index, value in zip_longest(words[::2], words[1::2]):
            if (j := index.lstrip("0") or "0") in given or j not in left_out or value is None:
                rule = f"a value for each index, and distinct indices from 0 to {len(left_out) - 1}"
                raise InvalidInputError(f"at {quoted(index)}, a sparse row needs {rule}")
            given[j] = value
        return list((left_out | given).values()), float(weight)
    if len(cells := _VALUE.findall(dense)) < len(left_out):
        cells = _WORD.findall(dense)
    if len(cells) != len(left_out):
        raise InvalidInputError(f"{len(cells)} values, but {len(left_out)} attributes are declared")
    return cells, float(weight)


def _unquoted(text: str) -> str:
    def unescaped(found: re.Match[str]) -> str:
        return chr(int(found[1][1:], 16)) if found[1][1:] else _ESCAPED.get(found[1], found[1])

    return _ESCAPE.sub(unescaped, text[1:-1]) if text.startswith(("'", '"')) else text
