"""From a file to its lines; where in it something is wrong; and how it was read."""

import json
import re
import sys
import warnings
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from exactrank.errors import InvalidInputError, LimitError, require_within
from exactrank.formats.offers import Offer, UnsettledError, offer

# What each layout is, in words.
LAYOUTS = {
    "orders": "an order in each cell",
    "places": "an alternative in each cell, best first",
    "positions": "positions, 1 being best",
    "scores": "scores, the greatest being best",
    "long positions": "a row for each voter and alternative, with its position",
    "long scores": "a row for each voter and alternative, with its score",
    "duels": "duels",
    "ballots": "ballots",
    "classes": "classes",
}
_NAMES_SHOWN = 8


@dataclass(frozen=True)
class ReadAs:
    """A file's `format` and `layout`, and what became of its columns.

    `columns` hold the ballots, or the features of a data set. `count` is the column that counts
    voters, and `warnings` tell what was passed over. `unranked` is `"last"` if the file declares
    choices, as BLT and headings such as `1st choice` do: a choice beats all that are left off.
    """

    format: str
    layout: str
    columns: tuple[str, ...] = ()
    target: tuple[str, ...] = ()
    count: str | None = None
    skipped: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    unranked: Literal["last"] | None = None

    def __str__(self) -> str:
        parts = {
            "target": self.target,
            "features" if self.target else "from": self.columns,
            "voters counted by": () if self.count is None else (self.count,),
            "skipped": self.skipped,
        }
        named = (f"{what} {_some(names)}" for what, names in parts.items() if names)
        return "; ".join([f"{self.format}, {LAYOUTS[self.layout]}", *named])


def _some(names: tuple[str, ...]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
    titles = (x if re.fullmatch(r"column \d+", x) else repr(x) for x in names[:_NAMES_SHOWN])
    return ", ".join(titles) + more


STANDARD_INPUT = "-"

MAX_FILE_BYTES = 500_000_000
MAX_LINES = 20_000_000
MAX_LINE_CHARACTERS = 10_000_000

_CODE_PAGES = {"cp1252": "Western European", "cp1250": "Central European", "cp1251": "Cyrillic"}


@dataclass
class Place:
    """A block whose errors start with `where`. It is cheap enough to enter for every row."""

    where: str

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, UnsettledError):
            raise UnsettledError(f"{self.where}: {error}", error.offers) from None
        if isinstance(error, InvalidInputError | LimitError):
            raise type(error)(f"{self.where}: {error}") from None


@dataclass(frozen=True)
class Source:
    """The lines of a file, and the means to say where in it something is wrong."""

    path: str
    lines: list[str]
    format: str = "CSV"
    unit: str = "line"
    warnings: list[str] = field(default_factory=list)

    @property
    def suffix(self) -> str:
        """The file's extension, in lower case and without its dot."""
        return Path(self.path).suffix.lower()[1:]

    def where(self, line: int | None = None) -> str:
        """The file's name, and the line (from 1) if there is one."""
        return f"{self.path}, {self.unit} {line}" if line else self.path

    def at(self, line: int | None = None) -> Place:
        """A block whose errors are about this line."""
        return Place(self.where(line))

    def error(
        self, cause: object, line: int | None = None, offers: Iterable[Offer] = ()
    ) -> InvalidInputError:
        """A refusal to raise, with the options that may settle it."""
        return UnsettledError(f"{self.where(line)}: {cause}", offers)

    def warn(self, cause: str, line: int | None = None) -> None:
        """Tell of something that leaves the result right."""
        self.warnings.append(f"{self.unit} {line}: {cause}" if line else cause)
        warnings.warn(f"{self.where(line)}: {cause}", stacklevel=2)

    def read_as(self, layout: str, count: str | None = None, **names: Iterable[str]) -> ReadAs:
        """How the file was read, with the warnings so far. `names` are fields of `ReadAs`."""
        fields: dict[str, Any] = {name: tuple(columns) for name, columns in names.items()}
        return ReadAs(self.format, layout, count=count, warnings=tuple(self.warnings), **fields)


def source_of(path: str | Path, data: bytes, encoding: str | None, skip_lines: int = 0) -> Source:
    """The lines in a file's bytes. Skipped ones become blank, so numbering is kept."""
    source = Source(_name(path), [])
    text = _text(source, data, encoding)
    require_within(text.count("\n"), MAX_LINES, f"{source.path}: lines")
    lines = text.split("\n")
    longest = max(lines, key=len)
    what = f"{source.where(lines.index(longest) + 1)}: characters in a line"
    require_within(len(longest), MAX_LINE_CHARACTERS, what)
    if skip_lines < 0:
        raise InvalidInputError(f"cannot skip {skip_lines} lines")
    lines[:skip_lines] = [""] * min(skip_lines, len(lines))
    if not any(map(str.strip, lines)):
        raise source.error("no line is left after --skip-lines" if skip_lines else "it is empty")
    return replace(source, lines=lines)


def read_bytes(path: str | Path) -> bytes:
    """The content of a file, or of standard input, which can be read only once."""
    data, what = bytearray(), f"{_name(path)}: bytes in a file"
    if path == STANDARD_INPUT and sys.stdin is None:
        raise InvalidInputError("standard input is closed")
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else open(path, "rb") as file:
            if path != STANDARD_INPUT:
                require_within(Path(path).stat().st_size, MAX_FILE_BYTES, what)
            while block := file.read(1 << 20):  # a pipe does not tell its size
                data += block
                require_within(len(data), MAX_FILE_BYTES, what)
    except OSError as error:
        raise InvalidInputError(f"cannot read {_name(path)}: {error.strerror}") from error
    return bytes(data)


def read_text(path: str | Path) -> str:
    """The text of a file in UTF-8, UTF-16 or UTF-32, with `\\n` for each line end."""
    return "\n".join(source_of(path, read_bytes(path), None).lines)


def _name(path: str | Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def _text(source: Source, data: bytes, encoding: str | None) -> str:
    advice = "give its --encoding, such as cp1252; save a workbook as CSV, and unpack an archive"
    try:
        text = data.decode(encoding or json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = len(error.object[: error.end].splitlines())
        pages = {} if encoding else _CODE_PAGES
        offers = (offer(f"it is {kind} text of Windows", encoding=x) for x, kind in pages.items())
        raise source.error(f"the text is not {error.encoding}; {advice}", line, offers) from None
    except (LookupError, ValueError):
        raise InvalidInputError(f"{encoding!r} is not an encoding; try cp1252 or gbk") from None
    text = text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    for control in "\0\x1a":
        if control in text:
            line = text.count("\n", 0, text.index(control)) + 1
            raise source.error(f"{control!r} is not text; delete it, or {advice}", line)
    return text


def quoted(text: str) -> str:
    """A piece of a file for a message: in quotes, and cut if it is long."""
    return repr(text if len(text) <= 60 else f"{text[:57]}...")
