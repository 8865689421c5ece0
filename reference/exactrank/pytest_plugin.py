"""Ends a pytest run with what the oracle's passing checks did not ask.

pytest loads this in every project beside which exactrank is installed, so it imports nothing.
"""

from typing import Any

SHOWN = 10
_PROPERTY = "exactrank: not asked"
_pending: list[list[str]] = []
"""For each run of pytest in this process, the lines of the test that is running."""


def record(line: str) -> None:
    """Keep a line for the summary, if pytest is running."""
    if _pending:
        _pending[-1].append(line)


def pytest_configure(config: Any) -> None:
    _pending.append([])
    config.add_cleanup(_pending.pop)


def pytest_runtest_makereport(item: Any) -> None:
    """A test's properties also reach the summary from a worker process."""
    item.user_properties += [(_PROPERTY, line) for line in _pending[-1]]
    _pending[-1].clear()


def pytest_terminal_summary(terminalreporter: Any) -> None:
    lines = dict.fromkeys(
        f"{report.nodeid}, {line}"
        for report in terminalreporter.getreports("passed")
        for name, line in report.user_properties
        if name == _PROPERTY
    )
    shown = len(lines) if terminalreporter.verbosity > 0 else SHOWN
    if lines:
        terminalreporter.section("exactrank: passed, but not asked")
        terminalreporter.write_line("\n".join(list(lines)[:shown]))
    if len(lines) > shown:
        terminalreporter.write_line(f"and {len(lines) - shown:,} more, which -v shows")
