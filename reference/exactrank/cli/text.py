"""Keeping text as text: no label acts on a terminal, a spreadsheet or Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache

# Control characters, line separators, lone surrogates, and marks that reverse the text after them.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*+[=+@-])')


def printable(text: str) -> str:
    """The text with each control character written as its escape."""
    return _ACTIVE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


@contextmanager
def naming_standard_output() -> Iterator[None]:
    """Let an error in the block, such as a full disk, say which file it is about."""
    try:
        yield
    except OSError as error:
        error.filename = "standard output"
        raise


def csv_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """CSV in which text that a spreadsheet would run as a formula starts with an apostrophe.

    That holds for each cell and, since many spreadsheets split at `;` whatever the quotes say, for
    what follows a semicolon.
    """

    @cache
    def cell(value: str) -> str:
        text = printable(value)
        text = text if _NUMBER.fullmatch(text) else _FORMULA.sub("'", text)
        return '"{}"'.format(text.replace('"', '""')) if re.search('[,;"]', text) else text

    return "".join(",".join(map(cell, map(str, row))) + "\n" for row in (header, *rows))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table whose cells hold no markup."""

    def line(row: Sequence[object]) -> str:
        cells = (re.sub(r"[\\`*_\[\]<>|$&~]", r"\\\g<0>", printable(str(value))) for value in row)
        return f"| {' | '.join(cells)} |\n"

    return line(header) + "|---" * len(header) + "|\n" + "".join(map(line, rows))
