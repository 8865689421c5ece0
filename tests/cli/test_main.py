"""What all commands have in common."""

import os
import shlex
import subprocess
import sys

import pytest

from exactrank.cli import distance
from exactrank.cli.main import COMMANDS, SUBCOMMANDS
from tests.test_docs import parse_commands

EVERY_COMMAND = [
    "",
    *COMMANDS,
    *(f"{group} {name}" for group, names in SUBCOMMANDS.items() for name in names),
]


@pytest.mark.parametrize("command", EVERY_COMMAND)
def test_help_has_an_example_that_parses(cli, command):
    shown = cli(*command.split(), "--help")
    assert shown.status == 0
    example = shown.out.partition("example:\n")[2]
    assert f"exactrank {command}" in example
    parse_commands("\n".join(line.strip() for line in example.splitlines()))


@pytest.mark.parametrize("words", [[], ["nonsense"], ["oracle"], ["distance", "a>b"]])
def test_bad_usage_has_status_2(cli, words):
    refusal = cli(*words)
    assert (refusal.status, refusal.out) == (2, "")
    assert "usage: exactrank" in refusal.err


def test_ctrl_c_gives_no_traceback(cli, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(distance, "run_distance", interrupt)
    stopped = cli("distance", "a", "a")
    assert (stopped.status, stopped.err) == (130, "exactrank: interrupted\n")


@pytest.mark.parametrize("words", [["distance", "a>b", "b>a"], ["distance", "a", "a", "--json"]])
def test_a_closed_pipe_gives_no_traceback(words):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "exactrank", *words]
    child = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (child.returncode, child.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full and a POSIX shell")
@pytest.mark.parametrize(
    ("rest", "unbuffered", "message"),
    [
        ("> /dev/full", "", "standard output: No space left on device"),
        ("--json > /dev/full", "1", "standard output: No space left on device"),
        (">&-", "", "standard output is closed"),
    ],
)
def test_output_that_cannot_be_written_gives_one_line(rest, unbuffered, message):
    command = f"{shlex.quote(sys.executable)} -m exactrank distance a a {rest}"
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    child = subprocess.run(command, shell=True, env=environment, capture_output=True, check=False)
    assert (child.returncode, child.stderr.decode()) == (2, f"exactrank: error: {message}\n")


def test_running_out_of_memory_gives_one_line(cli, monkeypatch):
    monkeypatch.setattr(distance, "run_distance", lambda _: bytearray(sys.maxsize // 2))
    stopped = cli("distance", "a", "a")
    assert (stopped.status, stopped.err) == (2, "exactrank: error: out of memory\n")


@pytest.mark.parametrize(
    "words", [["distance", "a", "a", "\x1b[2J"], ["oracle", "serve", "--\x1b[2J"]]
)
def test_a_wrong_argument_is_shown_as_text(cli, words):
    refusal = cli(*words)
    assert (refusal.status, "\x1b" in refusal.err, r"\x1b[2J" in refusal.err) == (2, False, True)
