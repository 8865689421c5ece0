"""Keeping text as text: no label acts on a terminal, a spreadsheet, Markdown or a plot."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

# Control characters, line separators, lone surrogates, and marks that reverse the text after them.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")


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


def plot_text(text: str) -> str:
    """The text for matplotlib, which reads formulas between dollar signs."""
    return printable(text).replace("$", r"\$")


def csv_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """CSV in which a cell that a spreadsheet would run as a formula starts with an apostrophe."""

    def cell(value: object) -> str:
        text = printable(str(value))
        formula = text.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)
        return f"'{text}" if formula else text

    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(cell, row) for row in (header, *rows))
    return out.getvalue()


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table whose cells hold no markup."""

    def line(row: Sequence[object]) -> str:
        cells = (re.sub(r"[\\`*_\[\]<>|$&~]", r"\\\g<0>", printable(str(value))) for value in row)
        return f"| {' | '.join(cells)} |\n"

    return line(header) + "|---" * len(header) + "|\n" + "".join(map(line, rows))
