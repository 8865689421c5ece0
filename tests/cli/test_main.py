"""What all commands have in common."""

import os
import subprocess
import sys

import pytest

from exactrank.cli.commands import distance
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

    monkeypatch.setattr(distance, "run", interrupt)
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
