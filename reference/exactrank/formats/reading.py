"""From a file to its text and lines, whichever program saved it."""

import codecs
import re
import sys
import warnings
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

from exactrank.errors import InvalidInputError, LimitError, require_within
from exactrank.read_as import ReadAs

STANDARD_INPUT = "-"

MAX_FILE_BYTES = 500_000_000
MAX_LINES = 20_000_000
MAX_LINE_CHARACTERS = 10_000_000

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_MARKS = {
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "utf-32",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "utf-16",
    (codecs.BOM_UTF8,): "utf-8",
}
_LINE_NOT_UTF8 = re.compile("(?<![^\r\n])[^\r\n\udc80-\udcff]*+[\udc80-\udcff][^\r\n]*+")
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or a ZIP archive; save the sheet as CSV, or unpack it",
    b"\xd0\xcf\x11\xe0": "an Excel workbook; save the sheet as CSV",
    b"\x1f\x8b": "compressed with gzip; unpack it",
    b"\xfd7zXZ": "compressed with xz; unpack it",
    b"PAR1\x15": "a Parquet file; save the table as CSV",
    b"%PDF-": "a PDF document, not text",
    b"{\\rtf": "rich text; save it as plain text",
}


@dataclass
class Place:
    """A block whose errors start with `where`. It is cheap enough to enter for every row."""

    where: str

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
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

    def error(self, cause: object, line: int | None = None) -> InvalidInputError:
        """An error to raise."""
        return InvalidInputError(f"{self.where(line)}: {cause}")

    def warn(self, cause: str, line: int | None = None) -> None:
        """Warn of something that was read, but may not be what was meant."""
        self.warnings.append(f"{self.unit} {line}: {cause}" if line else cause)
        warnings.warn(f"{self.where(line)}: {cause}", stacklevel=2)

    def read_as(
        self,
        layout: str,
        *,
        columns: Iterable[str] = (),
        target: Iterable[str] = (),
        count: str | None = None,
        skipped: Iterable[str] = (),
    ) -> ReadAs:
        """How the file was read, with the warnings so far."""
        used = tuple(columns), tuple(target), count, tuple(skipped)
        return ReadAs(self.format, layout, *used, tuple(self.warnings))


def read_source(path: str | Path, encoding: str | None = None, skip_lines: int = 0) -> Source:
    """The file's lines. Skipped ones and a Markdown fence become blank, so numbering is kept."""
    source = _source(path)
    text = _text(source, path, encoding)
    require_within(text.count("\n"), MAX_LINES, f"{source.path}: lines")
    lines = source.lines
    lines += text.split("\n")
    longest = max(lines, key=len)
    what = f"{source.where(lines.index(longest) + 1)}: characters in a line"
    require_within(len(longest), MAX_LINE_CHARACTERS, what)
    if skip_lines < 0:
        raise InvalidInputError(f"cannot skip {skip_lines} lines")
    lines[:skip_lines] = [""] * min(skip_lines, len(lines))
    first = next((i for i, line in enumerate(lines) if line.strip()), None)
    if first is None:
        raise source.error("no line is left after --skip-lines" if skip_lines else "it is empty")
    last = next(i for i in reversed(range(len(lines))) if lines[i].strip())
    if lines[first].startswith("```") and lines[last].strip() == "```":
        lines[first] = lines[last] = ""
    return source


def read_text(path: str | Path, *, encoding: str | None = None) -> str:
    """The text of a file in UTF-8, UTF-16, UTF-32 or Windows-1252, with `\\n` for each line end.

    A byte-order mark decides the encoding; without one, `encoding` does if it is given.
    """
    return _text(_source(path), path, encoding)


def _source(path: str | Path) -> Source:
    return Source("standard input" if path == STANDARD_INPUT else str(path), [])


def _text(source: Source, path: str | Path, encoding: str | None) -> str:
    data = _read_bytes(source, path)
    for start, kind in _NOT_TEXT.items():
        if data.startswith(start):
            raise source.error(f"it is {kind}")
    # Joining files leaves marks inside, and DOS ended a file with Ctrl-Z.
    text = _decoded(source, data, encoding).replace("\ufeff", "").removesuffix("\x1a")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise source.error("a NUL character; the file is not text, or needs --encoding", line)
    return text


def _read_bytes(source: Source, path: str | Path) -> bytes:
    data, what = bytearray(), f"{source.path}: bytes in a file"
    if path == STANDARD_INPUT and sys.stdin is None:
        raise source.error("it is closed")
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else open(path, "rb") as file:
            if path != STANDARD_INPUT:
                require_within(Path(path).stat().st_size, MAX_FILE_BYTES, what)
            while block := file.read(1 << 20):  # a pipe does not tell its size
                data += block
                require_within(len(data), MAX_FILE_BYTES, what)
    except OSError as error:
        raise InvalidInputError(f"cannot read {source.path}: {error.strerror}") from error
    return bytes(data)


def _decoded(source: Source, data: bytes, encoding: str | None) -> str:
    even, odd = data[:4096:2].count(0), data[1:4096:2].count(0)
    # In UTF-16, separators, digits and line ends each have a zero byte, always on one side.
    if not encoding and max(even, odd) > max(len(data[:4096]) // 8, 4 * min(even, odd) - 1):
        encoding = "utf-16-le" if odd > even else "utf-16-be"
    encoding = next((name for mark, name in _MARKS.items() if data.startswith(mark)), encoding)
    try:
        return data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        line = 1 + max(data.count(end, 0, error.start) for end in (b"\n", b"\r"))
    except (LookupError, ValueError):
        raise InvalidInputError(f"{encoding!r} is not an encoding; try cp1251 or gbk") from None
    if not encoding:
        with suppress(UnicodeDecodeError):
            # Line by line, since a UTF-8 file may have had rows added by an older program.
            text = _LINE_NOT_UTF8.sub(
                lambda found: found[0].encode(errors="surrogateescape").decode("cp1252"),
                data.decode(errors="surrogateescape"),
            )
            source.warn("read as Windows-1252; if names are garbled, give --encoding", line)
            return text
    cause = f"the text is not valid {encoding or 'UTF-8 or Windows-1252'}"
    raise source.error(f"{cause}; the file is damaged, or needs another --encoding", line)


def quoted(text: str) -> str:
    """A piece of a file for a message: in quotes, and cut if it is long."""
    return repr(text if len(text) <= 60 else f"{text[:57]}...")
