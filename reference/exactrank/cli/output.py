"""Results on standard output, as a table or as JSON; progress on standard error."""

import json
import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.markup import escape
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from exactrank.cli.text import naming_standard_output, printable

SECONDS_BETWEEN_LOG_LINES = 10
UNWRAPPED_WIDTH = 100_000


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
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in header:
        table.add_column(
            Text(printable(name)), justify="right" if name in right else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(printable(str(value))) for value in row))
    console = Console(width=None if sys.stdout.isatty() else UNWRAPPED_WIDTH)
    with console.capture() as capture:
        console.print(table)
    for line in capture.get().splitlines():
        _print(line.rstrip())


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
