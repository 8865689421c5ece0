"""From a file to its lines; where in it something is wrong; and how it was read."""

import json
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Protocol, runtime_checkable

from exactrank.errors import InvalidInputError, LimitError, require_within
from exactrank.formats.options import Offer, Options, Result, UnsettledError, tried

STANDARD_INPUT = "-"
MAX_FILE_BYTES = 500_000_000
MAX_LINES = 20_000_000
MAX_LINE_CHARACTERS = 10_000_000

_NAMES_SHOWN = 8
_CODE_PAGES = {"cp1252": "Western European", "cp1250": "Central European", "cp1251": "Cyrillic"}
_LAYOUTS = {
    "orders": "an order in each cell",
    "places": "an alternative in each cell, best first",
    "positions": "positions, 1 being best",
    "scores": "scores, the greatest being best",
    "long positions": "a row for each voter and alternative, with its position",
    "long scores": "a row for each voter and alternative, with its score",
}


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
        named = (f"{what} {listed(names, repr)}" for what, names in parts.items() if names)
        return "; ".join([f"{self.format}, {_LAYOUTS.get(self.layout, self.layout)}", *named])


def quoted(text: str) -> str:
    """A piece of a file for a message: in quotes, and cut if it is long."""
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def listed(names: Sequence[str], quote: Callable[[str], str] = quoted) -> str:
    """The first few names, for a message."""
    more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
    shown = (x if re.fullmatch(r"column \d+", x) else quote(x) for x in names[:_NAMES_SHOWN])
    return ", ".join(shown) + more


@runtime_checkable
class Frame(Protocol):
    """A table with named columns, such as a `DataFrame` of pandas or Polars."""

    @property
    def columns(self) -> Iterable[object]: ...

    def __getitem__(self, column: str, /) -> Iterable[object]: ...


@dataclass
class Source:
    """A file's lines or a frame, the options for reading it, and the means to say what is wrong.

    The trials of a refusal share what is `parsed`.
    """

    path: str
    options: Options = field(default_factory=Options)
    format: str = "CSV"
    unit: str = "line"
    suffix: str = ""
    lines: list[str] = field(default_factory=list)
    frame: Frame | None = None
    delimiter: str = ","
    warnings: list[str] = field(default_factory=list)
    parsed: dict[str, Any] = field(default_factory=dict)

    def where(self, line: int | None = None, column: object = None) -> str:
        """The file's name, and any line (from 1) and column."""
        return ", ".join(str(x) for x in (self.path, line and f"{self.unit} {line}", column) if x)

    @contextmanager
    def at(self, line: int | None = None, column: object = None) -> Iterator[None]:
        """A block whose errors are about this place."""
        try:
            yield
        except UnsettledError as error:
            raise UnsettledError(f"{self.where(line, column)}: {error}", error.offers) from None
        except (InvalidInputError, LimitError) as error:
            raise type(error)(f"{self.where(line, column)}: {error}") from None

    def error(self, cause: str, *offers: Offer, line: int | None = None) -> InvalidInputError:
        """A refusal to raise, with the options that may settle it."""
        return UnsettledError(f"{self.where(line)}: {cause}", offers)

    def warn(self, cause: str, line: int | None = None) -> None:
        """Tell of something that leaves the result right."""
        self.warnings.append(f"{self.unit} {line}: {cause}" if line else cause)
        warnings.warn(f"{self.where(line)}: {cause}", stacklevel=2)

    def read_as(self, layout: str, **fields: Any) -> ReadAs:
        """How the file was read, with the warnings so far."""
        return ReadAs(self.format, layout, warnings=tuple(self.warnings), **fields)


def read_file(read: Callable[[Source], Result], path: str | Path | Frame, **given: Any) -> Result:
    """What `read` finds under the `given` options, or a refusal with readings that work."""
    source, options = opened(path), asdict(Options(**given))  # an iterator would not last a trial
    return tried(lambda **keywords: read(source(**keywords)), options)


def opened(path: str | Path | Frame) -> Callable[..., Source]:
    """What gives the source under any keywords. The file is read once, as a pipe must be."""
    if isinstance(path, Frame):
        frame = Source("the data frame", format="data frame", unit="row", frame=path)
        return lambda **given: replace(frame, options=Options(**given), warnings=[])
    if not isinstance(path, str | PathLike):
        cause = f"give a file's name or a data frame, not a {type(path).__name__}"
        raise InvalidInputError(f"{cause}; parse_ballots and parse_duels take lists")
    name = "standard input" if path == STANDARD_INPUT else str(path)
    decoded = lru_cache(1)(partial(_decoded, Source(name), _bytes(path, name)))

    def source(**given: Any) -> Source:
        options = Options(**given)
        return replace(decoded(options.encoding, options.skip_lines), options=options, warnings=[])

    return source


def _bytes(path: str | Path, name: str) -> bytes:
    data, what = bytearray(), f"{name}: bytes in a file"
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
        raise InvalidInputError(f"cannot read {name}: {error.strerror}") from error
    return bytes(data)


def _decoded(source: Source, data: bytes, encoding: str | None, skip_lines: int) -> Source:
    """The source with its lines. Skipped ones become blank, so numbering is kept."""
    advice = "give its --encoding, such as cp1252; save a workbook as CSV, and unpack an archive"
    try:
        text = data.decode(encoding or json.detect_encoding(data))
    except UnicodeDecodeError as error:
        offers = [Offer(f"it is {x} text of Windows", encoding=y) for y, x in _CODE_PAGES.items()]
        cause, before = f"the text is not {error.encoding}; {advice}", error.object[: error.end]
        raise source.error(cause, *offers * (not encoding), line=len(before.splitlines())) from None
    except (LookupError, ValueError):
        raise InvalidInputError(f"{encoding!r} is not an encoding; try cp1252 or gbk") from None
    text = text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    if control := next((x for x in "\0\x1a" if x in text), None):
        line = text.count("\n", 0, text.index(control)) + 1
        raise source.error(f"{control!r} is not text; delete it, or {advice}", line=line)
    require_within(text.count("\n"), MAX_LINES, f"{source.path}: lines")
    longest = max(lines := text.split("\n"), key=len)
    with source.at(lines.index(longest) + 1):
        require_within(len(longest), MAX_LINE_CHARACTERS, "characters in a line")
    lines[:skip_lines] = [""] * min(skip_lines, len(lines))
    if not any(map(str.strip, lines)):
        raise source.error("no line is left after --skip-lines" if skip_lines else "it is empty")
    return replace(source, lines=lines, suffix=Path(source.path).suffix.lower()[1:], parsed={})
