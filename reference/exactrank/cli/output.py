"""Results on standard output, as a table or as JSON; progress on standard error."""

import json
import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.markup import escape
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from exactrank.cli.text import naming_standard_output, printable

SECONDS_BETWEEN_LOG_LINES = 10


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
    head, *body = lines = [[printable(str(value)) for value in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    rule = "─" * (sum(widths) + 3 * (len(widths) - 1))
    if sys.stdout.isatty() and len(rule) > (console := Console()).width:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for name, text in zip(header, head, strict=True):
            table.add_column(
                Text(text), justify="right" if name in right else "left", overflow="fold"
            )
        for row in body:
            table.add_row(*map(Text, row))
        with console.capture() as capture:  # which wraps the cells, and is slow
            console.print(table)
        shown = capture.get().splitlines()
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


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yield `report(done, total)`: a bar on a terminal, elsewhere a line now and then."""
    description = printable(description)
    if sys.stderr.isatty():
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
