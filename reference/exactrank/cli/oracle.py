"""The commands `oracle check`, `oracle serve` and `oracle vectors`."""

import argparse
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from exactrank.cli.options import add_json, at_least, load_function, users_code
from exactrank.cli.output import print_json, print_line, print_table, progress
from exactrank.errors import InvalidInputError
from exactrank.numerals import format_number
from exactrank.oracle import CheckFailedError, check
from exactrank.oracle.adapters.extra_cases import NanPolicy
from exactrank.oracle.adapters.program import CALLS_IN_A_TIMEOUT, ChildError, Connection, Program
from exactrank.oracle.engine.plan import Plan
from exactrank.oracle.engine.runner import CALL_SECONDS
from exactrank.oracle.json_values import JsonObject, abridged, to_json
from exactrank.oracle.kinds.calling import Arithmetic, Returns
from exactrank.oracle.operations import OPERATIONS
from exactrank.oracle.report import Report
from exactrank.oracle.wire import schema_files, serve, vector_file

MAX_HANGS = 2

_WORDS = {"yes": True, "no": False}
_OF_A_FUNCTION: dict[str, dict[str, Any]] = {
    "arguments": {"metavar": "TEXT", "help": 'what it is passed, such as "relevance, scores, k=k"'},
    "rankings": {"choices": ("order", "positions"), "help": "how it writes a ranking"},
    "base": {"type": int, "choices": (0, 1), "help": "the least number in a ranking"},
    "arrays": {
        "nargs": "?",
        "const": "yes",
        "metavar": "yes|no|int32|MODULE:NAME",
        "help": "pass numpy arrays, or what this function makes of them",
    },
    "batched": {
        "nargs": "?",
        "const": "yes",
        "choices": (*_WORDS, "row"),
        "help": "pass many inputs at once, for an answer each or (row) their mean",
    },
    "arithmetic": {"choices": get_args(Arithmetic), "help": "its precision (default: float64)"},
    "returns": {"choices": get_args(Returns), "help": "the form of its result"},
    "lower_is_better": {"action": "store_const", "const": True, "help": "the least score is first"},
    **{
        name: {"action": "append", "help": "its convention; repeat it if it takes several"}
        for name in ("loss", "ties", "gain", "divisor", "unranked", "strength")
    },
    "nan": {"choices": get_args(NanPolicy), "help": "also pass NaN, and expect this"},
    "definition": {"metavar": "MODULE:NAME", "help": "your own plain function, in place of ours"},
    "tolerance": {"type": float, "metavar": "SHARE", "help": "the error allowed to floats"},
    **{
        name: {"type": at_least(1), "metavar": "N", "help": "a size that it is meant for"}
        for name in ("min_labels", "max_grade", "max_voters", "max_batch")
    },
}
"""The options of `check` that a program does not have."""


def _add_case_options(parser: argparse.ArgumentParser, default_ops: str) -> None:
    """Add the options that say which cases to make."""
    parser.add_argument(
        "--op",
        action="append",
        choices=OPERATIONS,
        metavar="OP",
        help=f"an operation; may be repeated (default: {default_ops}). One of: %(choices)s",
    )
    parser.add_argument(
        "--seed", type=at_least(0), default=0, metavar="N", help="seed of the cases (default: 0)"
    )
    parser.add_argument("--thorough", action="store_true", help="many more cases, and larger ones")
    parser.add_argument(
        "--max-labels", type=at_least(2), metavar="M", help="use at most M labels in a case"
    )


def _plans(arguments: argparse.Namespace) -> list[Plan]:
    """One plan for each operation that was named, or for every operation."""
    return [
        Plan(OPERATIONS[name], arguments.seed, arguments.thorough, max_labels=arguments.max_labels)
        for name in dict.fromkeys(arguments.op or OPERATIONS)
    ]


def add_check(parser: argparse.ArgumentParser) -> None:
    """Test a Python function, or a program that speaks the protocol, and explain its mistakes.

    The program is started, sent one request a line and ended. Sizes grow while it answers
    quickly. The exit status is 1 if an answer is wrong, if the program misbehaves, if it
    declines what it should answer, if an operation named by --op is not supported, or if no
    case was checked.

    example:
      exactrank oracle check --op kendall -- ./my-program --its-option
      exactrank oracle check --op ndcg --function sklearn.metrics:ndcg_score
    """
    parser.usage = "%(prog)s [options] (-- COMMAND... | --op OP --function MODULE:NAME)"
    parser.add_argument("command", nargs="*", metavar="COMMAND", help="the program and its words")
    _add_case_options(parser, "all that the program lists")
    parser.add_argument(
        "--strict",
        action="store_true",
        help="also check that it refuses invalid input, ignores a diagonal and honours a limit",
    )
    parser.add_argument(
        "--require-labels",
        type=at_least(1),
        default=0,
        metavar="M",
        help="fail an operation unless a case of M labels was judged",
    )
    parser.add_argument(
        "--correctly-rounded", action="store_true", help="a float must be the nearest to the answer"
    )
    parser.add_argument(
        "--heuristic", action="store_true", help="pass any ranking, and report the worst regret"
    )
    parser.add_argument(
        "--timeout",
        type=_seconds,
        metavar="SECONDS",
        help="the longest wait for a reply; sizes grow while replies take under a tenth of it "
        "(default: 10, or 100 with --thorough)",
    )
    add_json(parser)
    group = parser.add_argument_group("a Python function, with the options of oracle.check")
    group.add_argument(
        "--function", metavar="MODULE:NAME", help="check this, in place of a program"
    )
    for name, settings in _OF_A_FUNCTION.items():
        group.add_argument(f"--{name.replace('_', '-')}", **settings)


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < 1e9:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a positive number of seconds")


def run_check(arguments: argparse.Namespace) -> int:
    if bool(arguments.command) == bool(arguments.function):
        raise InvalidInputError("give either a program, after --, or --function MODULE:NAME")
    for name in ("strict", "timeout") if arguments.function else _OF_A_FUNCTION:
        if getattr(arguments, name) is not None and getattr(arguments, name) is not False:
            other = "a program" if arguments.function else "--function"
            raise InvalidInputError(f"--{name.replace('_', '-')} is only for {other}")
    about: JsonObject = {"name": None, "arithmetic": None, "seed": arguments.seed}
    reports = (_of_function if arguments.function else _of_program)(arguments, about)
    # An operation counts if it was named, or if the program lists it and was asked.
    counted = [r for r in reports if arguments.op or r.status != "unsupported" or r.declined]
    passed = {report.status for report in counted} == {"passed"}
    if arguments.json:
        print(to_json({**about, "passed": passed, "operations": list(map(_document, reports))}))
    else:
        _print(reports, about, named=bool(arguments.op))
    return 0 if passed else 1


def _of_function(arguments: argparse.Namespace, about: JsonObject) -> list[Report]:
    if not arguments.op:
        raise InvalidInputError("--function needs --op: the operation is never guessed")
    shared = ("seed", "thorough", "max_labels", "correctly_rounded", "heuristic")
    options = {name: getattr(arguments, name) for name in (*_OF_A_FUNCTION, *shared)}
    options = {name: value for name, value in options.items() if value is not None}
    options["require_labels"] = arguments.require_labels or None
    about |= {"name": arguments.function, "arithmetic": options.get("arithmetic", "float64")}
    reports = []
    with users_code(arguments.function):
        function = load_function(arguments.function)
        for name, value in options.items():
            value = value[0] if isinstance(value, list) and len(value) == 1 else value
            if isinstance(value, str) and (":" in value or name == "definition"):
                value = load_function(value)
            options[name] = _WORDS.get(value, value) if isinstance(value, str) else value
        for op in dict.fromkeys(arguments.op):
            try:
                reports.append(check(function, op, **options))
            except CheckFailedError as failure:
                reports.append(failure.report)
    return reports


def _of_program(arguments: argparse.Namespace, about: JsonObject) -> list[Report]:
    timeout = arguments.timeout or CALL_SECONDS[arguments.thorough] * CALLS_IN_A_TIMEOUT
    with _ended_by_signals(), closing(Connection(arguments.command, timeout)) as connection:
        try:
            program = Program(connection, arguments.correctly_rounded, arguments.heuristic)
        except ChildError as error:
            notes = (f"no case was checked, because hello failed: {error}",)
            return [Report(op, "failed", notes=notes) for op in arguments.op or ["hello"]]
        about |= {"name": program.name, "arithmetic": program.arithmetic}
        return list(_reports(program, connection, arguments))


@contextmanager
def _ended_by_signals() -> Iterator[None]:
    """Take termination or a closed terminal like Ctrl-C, so that no program is left running."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    ends = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]
    # One that is ignored, as under nohup, stays so.
    ends = [number for number in ends if signal.getsignal(number) == signal.SIG_DFL]
    for number in ends:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in ends:
            signal.signal(number, signal.SIG_DFL)


def _reports(
    program: Program, connection: Connection, arguments: argparse.Namespace
) -> Iterator[Report]:
    hangs = 0
    wanted = [replace(plan, required=arguments.require_labels) for plan in _plans(arguments)]
    for plan in wanted:
        if plan.operation.name in program.ops:
            plan.sizes()  # refuses an impossible size before there is a verdict to lose
    for plan in wanted:
        name = plan.operation.name
        if name not in program.ops:
            yield Report(name, "unsupported")
        elif hangs >= MAX_HANGS:
            yield Report(name, "failed", notes=(f"not checked, after {hangs} operations hung",))
        else:
            before = connection.hangs
            with progress(f"{name}, sizes") as report_progress:
                report = program.check(plan, arguments.strict, report_progress)
            hangs += report.status == "failed" and connection.hangs > before
            yield report
    for name in () if arguments.op else dict.fromkeys(program.ops):
        if name not in OPERATIONS and name != "hello":
            note = "not checked: hello lists it, but the oracle has no such operation"
            yield Report(abridged(name), "unsupported", notes=(note,))


def _document(report: Report) -> JsonObject:
    found, regret = report.counterexample, report.worst_regret
    worst = None if regret is None else format_number(regret)
    return vars(report) | {"counterexample": found and vars(found), "worst_regret": worst}


def _print(reports: list[Report], about: JsonObject, named: bool) -> None:
    listed = [r for r in reports if named or r.status != "unsupported" or r.notes]
    if about["name"] is not None:
        name = abridged(str(about["name"]))
        print_line(f"{name} ({about['arithmetic']} arithmetic), seed {about['seed']}")
    if listed:
        rows = [(r.op, r.status, f"{r.cases:,}", f"{r.largest:,}") for r in listed]
        print_table(["op", "status", "cases", "largest m"], rows, right={"cases", "largest m"})
    for report in listed:
        if report.status == "failed":
            for line in ["", *str(report).split("\n")]:
                print_line(line)
        else:
            for line in str(report).split("\n")[1:]:
                print_line(f"{report.op}: {' '.join(line.removeprefix('  note:').split())}")
    if not any(report.cases or report.status == "failed" for report in reports):
        print_line("No case was checked, which is a failure.")


def add_serve(parser: argparse.ArgumentParser) -> None:
    """Answer the oracle protocol exactly: one JSON request a line in, one reply a line out.

    A bad line gets an error reply and the server goes on. It ends when its input does.

    example:
      echo '{"id": 1, "op": "coupling", "input": {"relation": [[0, 0.6], [0.4, 0]]}}' |
        exactrank oracle serve
    """


def run_serve(arguments: argparse.Namespace) -> int:
    if sys.stdin is None:
        raise InvalidInputError("standard input is closed, so there are no requests to read")
    serve(sys.stdin.buffer, sys.stdout.buffer)
    return 0


def add_vectors(parser: argparse.ArgumentParser) -> None:
    """Write test vectors: for each operation a file OP.json of inputs and their right answers.

    Each case has flags that name the mistakes it is meant to catch. The same options give the
    same files.

    example:
      exactrank oracle vectors vectors --op kendall --op ric_p
    """
    parser.add_argument("folder", metavar="DIR", type=Path, help="the folder to write to")
    _add_case_options(parser, "all")
    parser.add_argument(
        "--arithmetic",
        choices=("exact", "float"),
        default="exact",
        help="float: the inputs are JSON numbers that float32 holds exactly (default: exact)",
    )
    parser.add_argument(
        "--schemas", action="store_true", help="also write the JSON Schemas, to DIR/schemas"
    )
    add_json(parser)


def run_vectors(arguments: argparse.Namespace) -> int:
    from exactrank.formats.writing import write_file  # which loads numpy, as `serve` must not

    folder, chosen, written = arguments.folder, _plans(arguments), []
    if folder.exists() and not folder.is_dir():
        raise InvalidInputError(f"{folder} is a file; give the name of a folder")
    with progress("operations") as report:
        for done, plan in enumerate(chosen):
            report(done, len(chosen))
            floats = arguments.arithmetic == "float"
            text, count = vector_file(replace(plan, arithmetic="float32" if floats else "exact"))
            path = folder / f"{plan.operation.name}.json"
            write_file(path, text)
            written.append({"op": plan.operation.name, "count": count, "file": str(path)})
    for name, text in schema_files().items() if arguments.schemas else ():
        write_file(folder / "schemas" / name, text)
    if arguments.json:
        print_json({"files": written})
    else:
        print_table(
            ["op", "cases", "file"], [list(row.values()) for row in written], right={"cases"}
        )
    return 0
