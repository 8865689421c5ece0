"""Results on standard output, and progress on standard error.

No label acts on a terminal, a spreadsheet or Markdown. rich is slow to load, so it is imported only
where it is used.
"""

import json
import re
import shutil
import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache

SECONDS_BETWEEN_LOG_LINES = 10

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


def _print(line: str) -> None:
    with naming_standard_output():
        print(line)


def print_json(document: object) -> None:
    """Print one JSON document."""
    _print(json.dumps(document, allow_nan=False))


def print_line(text: str = "") -> None:
    """Print one line that may hold a user's labels."""
    _print(printable(text))


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, right: Collection[str] = ()
) -> None:
    """Print a table, aligning the columns named in `right` to the right. No cell is cut short."""
    from rich.cells import cell_len

    lines = [[printable(str(value)) for value in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    rule = "─" * (sum(widths) + 3 * (len(widths) - 1))
    if sys.stdout.isatty() and len(rule) > shutil.get_terminal_size().columns:
        shown = _wrapped(lines, [name in right for name in header])
    else:
        pads = [str.rjust if name in right else str.ljust for name in header]
        shown = [
            "   ".join(
                pad(text, width + len(text) - cell_len(text))
                for pad, text, width in zip(pads, line, widths, strict=True)
            )
            for line in lines
        ]
        shown.insert(1, rule)
    _print("\n".join(map(str.rstrip, shown)))


def _wrapped(lines: list[list[str]], to_the_right: list[bool]) -> list[str]:
    """A table as wide as the terminal, with its cells wrapped, which is slow."""
    from rich import box, console, table, text

    shown = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, right in zip(lines[0], to_the_right, strict=True):
        shown.add_column(text.Text(name), justify="right" if right else "left", overflow="fold")
    for row in lines[1:]:
        shown.add_row(*map(text.Text, row))
    with (terminal := console.Console()).capture() as capture:
        terminal.print(shown)
    return capture.get().splitlines()


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yield `report(done, total)`: a bar on a terminal, elsewhere a line now and then."""
    description = printable(description)
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(escape(description), total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
        return
    last = time.monotonic()

    def report(done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_BETWEEN_LOG_LINES:
            last = time.monotonic()
            print(f"{description}: {done:,} of {total:,}", file=sys.stderr, flush=True)

    yield report
