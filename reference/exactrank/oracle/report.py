"""The outcome of checking one operation."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal

from exactrank import pytest_plugin
from exactrank.oracle.json_values import abridged, to_json

LONGEST_LINE, ABRIDGED_WIDTH = 1500, 160


@dataclass(frozen=True)
class Counterexample:
    """The smallest failing input that was found, both answers, and code that reproduces it.

    `input` and `expected` are written as in the protocol, and `actual` as it was given (None if
    there was no answer). `problem` says what is wrong.
    """

    labels: int | None
    input: dict[str, Any]
    expected: Any
    actual: Any
    problem: str
    code: str


@dataclass(frozen=True)
class Report:
    """What a check found: its `status`, how many `cases` it judged, and the `largest` m of them.

    A failure has a `counterexample` unless nothing could be checked, and a `diagnosis` if a known
    bug explains every case. `notes` say what was left out, and why. A pass says what its
    cases `covered`, what is `not_covered`, and how many the implementation `declined`. That of a
    heuristic has its `worst_regret`, and the `worst_input` as in the protocol.

    For a function, `call` is the check with every option that was given or worked out, and
    `passing_call` is the same under another convention, if the answers fit one.
    """

    op: str
    status: Literal["passed", "failed", "unsupported"]
    cases: int = 0
    largest: int = 0
    counterexample: Counterexample | None = None
    diagnosis: str | None = None
    notes: tuple[str, ...] = ()
    covered: tuple[str, ...] = ()
    not_covered: tuple[str, ...] = ()
    declined: int = 0
    worst_regret: Fraction | None = None
    worst_input: dict[str, Any] | None = None
    call: str = ""
    passing_call: str = ""

    def __str__(self) -> str:
        title, found = f"{self.op}: {self.status}", self.counterexample
        rows: list[tuple[str, str | None]] = []
        if found:
            title += f" at m = {found.labels:,}" if found.labels else ""
            rows = [("problem", found.problem), ("input", to_json(found.input))]
            rows.append(("expected", to_json(found.expected)))
            rows.append(("actual", None if found.actual is None else to_json(found.actual)))
        elif self.cases:
            title += " after" if self.status == "failed" else ""
            title += f" {self.cases:,} cases, up to m = {self.largest:,}"
            rows.append(("covered", "; ".join(self.covered)))
            rows.append(("not asked", "; ".join(self.not_covered)))
        rows += [("diagnosis", self.diagnosis), ("if meant", self.passing_call)]
        rows += [("called as", self.call), *(("note", note) for note in self.notes)]
        lines = [title, *(f"  {name + ':':11}{text}" for name, text in rows if text)]
        if found:
            code = [f"    {line}" for line in found.code.splitlines()]
            whole = all(len(line) <= LONGEST_LINE for line in code)
            lines.append("  reproduce:" if whole else "  reproduce (whole in counterexample.code):")
            lines += code
        return "\n".join(abridged(x, ABRIDGED_WIDTH) if len(x) > LONGEST_LINE else x for x in lines)


def noted(report: Report, *notes: str) -> Report:
    """The report with more notes."""
    return replace(report, notes=(*report.notes, *filter(None, notes)))


def require_pass(report: Report) -> Report:
    """The report if it has passed. Otherwise raise it."""
    __tracebackhide__ = True
    if report.status != "passed":
        raise CheckFailedError(report)
    pytest_plugin.record(f"{report.op}: {'; '.join(report.not_covered)}")
    return report


class CheckFailedError(AssertionError):
    """An implementation failed its check. The message is its `report`."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report
