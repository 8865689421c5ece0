"""The `exactrank` command: finds the subcommand, and turns errors into exit statuses.

A command NAME is two functions in its group's module: `add_NAME(parser)`, whose docstring is its
`--help` and ends in an example, and `run_NAME(arguments) -> status`. Only that module is imported.
"""

import argparse
import io
import json
import os
import sys
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from inspect import getdoc
from typing import NoReturn

from exactrank import __version__
from exactrank.cli.output import naming_standard_output, printable
from exactrank.errors import ExactrankError, InvalidInputError

# Each command's module within `cli`, and its summary.
COMMANDS = {
    "verify": ("proofs", "check the claims of the papers"),
    "check-certificate": ("proofs", "re-check certificates independently"),
    "decide": ("analysis", "decide whether pairwise probabilities can minimise a loss"),
    "worst-case": ("analysis", "give the most that an aggregator can lose"),
    "distance": ("distance", "give every loss between two orders"),
    "aggregate": ("aggregate", "find the consensus of ballots"),
    "evaluate": ("evaluate", "cross-validate learners and ranking strategies"),
    "train": ("rank", "train a ranker, and save it"),
    "rank": ("rank", "rank the labels for new rows"),
    "reproduce": ("reproduce", "run the published experiments"),
    "oracle": ("oracle", "test other implementations"),
}
SUBCOMMANDS = {
    "reproduce": {
        "table1": ("reproduce", "Tables 1 and 2 of Hüllermeier and Fürnkranz"),
        "benchmarks": ("reproduce", "RPC on the label-ranking benchmarks"),
        "toy": ("reproduce", "the simulation of Clémençon and Vogel"),
    },
    "oracle": {
        "serve": ("oracle", "answer the protocol on standard input and output"),
        "check": ("oracle", "test a function or a program"),
        "vectors": ("oracle", "write test vectors"),
    },
}
GROUP_EXAMPLES = {
    (): "exactrank distance 'a>b>c' 'b>a>c'",
    ("reproduce",): "exactrank reproduce toy",
    ("oracle",): "exactrank oracle check --op kendall -- ./my-program",
}

BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 2, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    sys.stderr = sys.stderr or io.StringIO()
    if sys.stdout is None:
        return _fail("standard output is closed")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _say("warning", message)
            status = _run(list(sys.argv[1:] if argv is None else argv))
        with naming_standard_output():
            sys.stdout.flush()
    except BrokenPipeError:
        return CLOSED_PIPE
    except KeyboardInterrupt:
        print("exactrank: interrupted", file=sys.stderr)
        return INTERRUPTED
    except OSError as error:
        return _fail(_described(error))
    except MemoryError as error:
        error.__traceback__ = None  # which frees what the command held
        return _fail(f"out of memory: {error}".removesuffix(": "))
    finally:
        _flush_for_good()
    return status


def _flush_for_good() -> None:
    """Python flushes once more on exit, which must not fail again."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _fail(message: object) -> int:
    _say("error", message)
    return BAD_INPUT


def _say(kind: str, message: object) -> None:
    with suppress(OSError):  # there is nowhere left to say it
        print(f"exactrank: {kind}: {printable(str(message))}", file=sys.stderr)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


def _run(words: list[str]) -> int:
    try:
        arguments = parse(words)
    except SystemExit as stop:
        return int(stop.code or 0)
    try:
        return int(arguments.run(arguments))
    except BrokenPipeError:
        raise
    except (ExactrankError, OSError) as error:
        as_json = getattr(arguments, "json", False) or getattr(arguments, "format", "") == "json"
        return _refuse(error, as_json=as_json)


def _refuse(error: Exception, *, as_json: bool) -> int:
    """Say why there is no answer, and which options would give one."""
    refusal = (
        error if isinstance(error, InvalidInputError) else InvalidInputError(_described(error))
    )
    cause, readings = refusal.cause, refusal.readings
    _fail(cause)
    with suppress(OSError):
        for reading in readings:
            print(f"  {printable(str(reading))}", file=sys.stderr)
        if as_json:
            print(json.dumps({"error": cause, "readings": [r._asdict() for r in readings]}))
    return BAD_INPUT


def _described(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def parse(words: list[str]) -> argparse.Namespace:
    """The arguments of a command line, with the command's function as `run`."""
    parser = _Parser(
        prog="exactrank",
        description="The executable specification of label ranking by pairwise comparison.",
    )
    parser.add_argument("--version", action="version", version=f"exactrank {__version__}")
    _add_commands(parser, (), COMMANDS, words)
    return parser.parse_args(words)


def _add_commands(
    parser: argparse.ArgumentParser,
    path: tuple[str, ...],
    commands: Mapping[str, tuple[str, str]],
    words: list[str],
) -> None:
    _add_example(parser, GROUP_EXAMPLES[path])
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, (module_name, summary) in commands.items():
        command = choices.add_parser(name, help=summary, allow_abbrev=False)
        if words[:1] != [name]:
            continue
        if name in SUBCOMMANDS:
            command.description = f"{summary.capitalize()}."
            _add_commands(command, (name,), SUBCOMMANDS[name], words[1:])
            continue
        module = import_module(f"exactrank.cli.{module_name}")
        add, run = (getattr(module, f"{verb}_{name.replace('-', '_')}") for verb in ("add", "run"))
        command.description, _, example = (getdoc(add) or "").partition("\n\nexample:\n")
        _add_example(command, example)
        add(command)
        command.set_defaults(run=run)


def _add_example(parser: argparse.ArgumentParser, example: str) -> None:
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = f"example:\n  {example.lstrip()}"
