"""ARFF, the format of Weka: declared attributes, then dense or sparse rows."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import ParseError, parse

import numpy as np

from exactrank.errors import InvalidInputError
from exactrank.formats.decimals import to_plain_float
from exactrank.formats.names import composed, repeated
from exactrank.formats.reading import Source, quoted
from exactrank.formats.rows import Row, require_size
from exactrank.formats.table import FIRST_VALUE, Column, Table

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
# A quote opens a value only at its start, so that O'Neill needs none.
_PIECE = re.compile(rf"""{_QUOTED}|[^\s,%{{}}'"][^\s,%{{}}]*+|%.*|\s++|.""")
_ATTRIBUTE = re.compile(rf"""@attribute\s++({_QUOTED}|[^\s{{'"][^\s{{]*+)\s*+(.*)""", re.IGNORECASE)
_NEEDS_CARE = re.compile(r"""['"%{}\t]""")
_SIMPLY_QUOTED = re.compile(r"""(?: *+(?:'[^'\\,]*+'|[^'"%{}\t,]*+) *+(?:,|\Z))*+""")
_NUMERIC = re.compile(r"(?:numeric|real|integer)\s*+(?:[\[(][^\])]*+[\])])?\s*+(?:%.*)?", re.I)
_OTHER_KINDS = re.compile(r"(string|date|relational)\b", re.IGNORECASE)
_RANKING = re.compile(r"ranking\s*+(?=\{)", re.IGNORECASE)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")
_MAX_XML_BYTES = 10_000_000
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}


def is_arff(source: Source) -> bool:
    """Whether the file starts as ARFF does, or its name says so."""
    first = next(_content(source), (0, ""))[1]
    return source.suffix in ("arff", "xarff") or bool(
        re.match(r"(?i)@(relation|attribute)\s", first)
    )


def read_arff(source: Source) -> Table:
    """The file's cells, with the declared type of each column and the weight of each row."""
    source = replace(source, format="ARFF")
    lines = _content(source)
    columns = _declarations(source, lines)
    data = list(lines)
    require_size(source, len(data), len(columns))  # before sparse rows are filled in
    left_out = [_left_out(column) for column in columns]
    weights = np.ones(len(data))

    def rows() -> Iterator[Row]:
        for row, (number, line) in enumerate(data):
            plain = not _NEEDS_CARE.search(line) or _SIMPLY_QUOTED.fullmatch(line)
            cells = line.split(",")
            if not plain or len(cells) != len(columns) or not cells[-1]:
                with source.at(number):
                    cells, weights[row] = _row(line, left_out)
            yield number, cells

    table = Table(source, columns, rows(), _meaning)
    table.weights = weights
    for j, column in enumerate(columns):
        # Weka splits `{y z}` into two values. Other writers mean one, and then their rows use it.
        if column.words:
            columns[j] = replace(column, values=column.words)
            if not {composed(x) for x in table.texts(j)[0] if x is not None} <= set(column.words):
                columns[j] = column
    return table


def declared_labels(table: Table) -> list[int]:
    """The labels of a multi-label file: MEKA's `name: -C n`, or those in MULAN's XML beside it."""
    source, columns = table.source, range(len(table.columns))
    first = next(_content(source), (0, ""))[1]
    if found := re.match(r"(?i:@relation)\s[^:]*+:(?:.*?\s)?-[Cc]\s++(-?[0-9]{1,9})", first):
        return list(columns[:n] if (n := int(found[1])) >= 0 else columns[n:])
    path = Path(source.path)
    for other in sorted(path.parent.glob("*.xml")) if source.format == "ARFF" else ():
        with suppress(OSError, ValueError, ParseError):
            if other.is_file() and other.stat().st_size < _MAX_XML_BYTES and path.is_file():
                labels = parse(other).iterfind(".//{*}label[@name]")
                if listed := [table.names.index(label.attrib["name"]) for label in labels]:
                    return sorted(set(listed))
    return []


def _content(source: Source) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(source.lines, start=1):
        if (text := line.strip()) and text[0] != "%":
            yield number, text


def _declarations(source: Source, lines: Iterator[tuple[int, str]]) -> list[Column]:
    """The attributes, taking the lines up to `@data`."""
    columns: dict[str, Column] = {}
    depth = 0  # the attributes inside a relational one are no columns
    for number, line in lines:
        keyword = line.split(maxsplit=1)[0].partition("%")[0].lower()
        if keyword == "@data" and columns and not depth:
            if line[len(keyword) :].partition("%")[0].strip():
                raise source.error("the rows start on the line after @data", number)
            return list(columns.values())
        if keyword == "@end" and depth:
            depth -= 1
        elif keyword == "@attribute":
            with source.at(number):
                column = _attribute(line, lines)
            if not depth and columns.setdefault(column.name, column) is not column:
                raise source.error(f"attribute {quoted(column.name)} is declared twice", number)
            require_size(source, 0, len(columns))
            depth += column.kind == "relational"
        elif keyword != "@relation":
            expected = "@end" if depth else "@attribute or @data" if columns else "@attribute"
            raise source.error(f"expected {expected}, not {quoted(line)}", number)
    raise source.error("it has no @data line")


def _attribute(line: str, later: Iterator[tuple[int, str]]) -> Column:
    if not (found := _ATTRIBUTE.fullmatch(line)):
        raise InvalidInputError("write an attribute as @attribute NAME TYPE")
    name, kind = composed(_unquoted(found[1])), found[2]
    if _NUMERIC.fullmatch(kind):
        return Column(name, "numeric")
    if other := _OTHER_KINDS.match(kind):
        return Column(name, other[1].lower())
    ranking = _RANKING.match(kind)  # WEKA-LR's
    kind = kind[ranking.end() :] if ranking else kind
    if not kind.startswith("{"):
        raise InvalidInputError(
            f"attribute {quoted(name)} has the unknown type {quoted(kind)}; "
            "a name with spaces needs quotes"
        )
    pieces = _pieces(kind)
    while pieces[-1] != "}":  # a long list may go on over several lines
        line = next(later, (0, "@"))[1]
        if line.startswith("@"):
            raise InvalidInputError(f"the values of {quoted(name)} do not end with '}}'")
        pieces += ["\t", *_pieces(line)]
    values, words = (
        tuple(composed(_unquoted(cell)) for cell in _cells(pieces[1:-1], at_spaces=at_spaces))
        for at_spaces in (bool(ranking), True)
    )
    if (twice := repeated(values)) is not None:
        raise InvalidInputError(f"attribute {quoted(name)} declares {quoted(twice)} twice")
    split = words != values and repeated(words) is None
    return Column(name, "ranking" if ranking else "nominal", values, words if split else ())


def _pieces(line: str) -> list[str]:
    """The line as values, signs and runs of white space, without its comment."""
    pieces: list[str] = _PIECE.findall(line)
    while pieces and (pieces[-1][0] == "%" or pieces[-1].isspace()):
        pieces.pop()
    if "'" in pieces or '"' in pieces:
        raise InvalidInputError("a quote is not closed")
    return pieces


def _cells(pieces: list[str], *, at_spaces: bool = False) -> list[str]:
    """The values between commas or tabs. Bare words with only spaces between are one value."""
    cells: list[list[str]] = []
    gap = ","
    for piece in pieces:
        if piece in ("{", "}"):
            raise InvalidInputError(
                f"{piece!r} is out of place; a value that holds it needs quotes"
            )
        if piece == "," and gap == ",":
            raise InvalidInputError("a value is empty; write ? for a missing one")
        if piece == "," or piece.isspace():
            gap = gap if gap == "," else piece
            continue
        in_quotes = piece[0] in "'\"" or (cells and cells[-1][0][0] in "'\"")
        if gap == "," or "\t" in gap or (gap and (at_spaces or in_quotes)):
            cells.append([piece])
        elif in_quotes:
            raise InvalidInputError(f"a comma is missing before {quoted(piece)}")
        else:
            cells[-1] += (gap, piece)
        gap = ""
    return list(map("".join, cells))


def _row(line: str, left_out: list[str]) -> tuple[list[str], float]:
    """The cells and the weight of a row."""
    pieces, weight = _without_weight(_pieces(line))
    if pieces[0] == "{":
        return _sparse(pieces, left_out), weight
    cells = _cells(pieces)
    if len(cells) < len(left_out):  # for Weka a space is as good as a comma
        cells = _cells(pieces, at_spaces=True)
    if len(cells) != len(left_out):
        raise InvalidInputError(f"{len(cells)} values, but {len(left_out)} attributes are declared")
    return cells, weight


def _without_weight(pieces: list[str]) -> tuple[list[str], float]:
    if pieces[-1] != "}" or "{" not in pieces[1:]:
        return pieces, 1.0
    start = pieces.index("{", 1)
    text = "".join(pieces[start + 1 : -1]).strip()
    weight = to_plain_float(text)
    if weight is None or not 0 <= weight < math.inf:
        raise InvalidInputError(f"the weight {quoted(text)} is not a number of 0 or more")
    while start > 1 and (pieces[start - 1] == "," or pieces[start - 1].isspace()):
        start -= 1
    return pieces[:start], weight


def _sparse(pieces: list[str], left_out: list[str]) -> list[str]:
    if pieces[-1] != "}":
        raise InvalidInputError("a sparse row does not end with '}'")
    words = _cells(pieces[1:-1], at_spaces=True)
    if len(words) % 2:
        raise InvalidInputError("a sparse row holds pairs of index and value, as {0 1.5, 3 yes}")
    cells, seen = left_out.copy(), set()
    for word, value in zip(words[::2], words[1::2], strict=True):
        if not (word.isdecimal() and len(word) < 10 and int(word) < len(cells)):
            raise InvalidInputError(f"{quoted(word)} is not an index from 0 to {len(cells) - 1}")
        if int(word) in seen:
            raise InvalidInputError(f"index {word} appears twice")
        seen.add(int(word))
        cells[int(word)] = value
    return cells


def _left_out(column: Column) -> str:
    """What a sparse row means by leaving the column out: zero, or the first nominal value."""
    if column.values and column.kind == "nominal":
        return FIRST_VALUE
    return "0" if column.kind == "numeric" else "?"


def _meaning(cell: str) -> str | None:
    text = cell.strip()
    return None if text == "?" else _unquoted(text)


def _unquoted(text: str) -> str:
    if not text.startswith(("'", '"')):
        return text
    return _ESCAPE.sub(_unescaped, text[1:-1])


def _unescaped(found: re.Match[str]) -> str:
    if len(found[1]) == 1:
        return _ESCAPED.get(found[1], found[1])
    code = int(found[1][1:], 16)
    return found[0] if code == 0 or 0xD800 <= code <= 0xDFFF else chr(code)
