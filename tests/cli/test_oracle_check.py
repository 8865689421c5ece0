"""`exactrank oracle check` against right, wrong and badly behaved programs."""

import asyncio
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path

import pytest

from exactrank.cli import oracle
from exactrank.oracle.operations import OPERATIONS

ROOT = Path(__file__).parents[2]
PROGRAM = [sys.executable, "-S", ROOT / "tests/oracle/program.py"]
needs_ps = pytest.mark.skipif(
    os.name != "posix" or not shutil.which("ps"), reason="needs POSIX signals and ps"
)


@pytest.fixture
def checked(cli):
    def run(fault, *options, op="kendall", largest=4):
        words = ["--json", "--op", op, "--max-labels", largest, *options, "--", *PROGRAM, fault]
        finished = cli("oracle", "check", *words)
        (report,) = finished.json["operations"]
        assert finished.status == (report["status"] != "passed")
        return report

    return run


def test_the_server_passes_its_own_strict_check_on_every_operation(cli):
    server = [sys.executable, "-m", "exactrank", "oracle", "serve"]
    finished = cli("oracle", "check", "--json", "--strict", "--max-labels", 2, "--", *server)
    assert finished.status == 0
    statuses = {report["op"]: report["status"] for report in finished.json["operations"]}
    assert statuses == dict.fromkeys(OPERATIONS, "passed")


def test_a_function_is_checked_with_the_options_of_check_as_flags(cli):
    words = ["oracle", "check", "--op", "score_positions", "--function", "scipy.stats:rankdata"]
    words += ["--max-labels", 3]
    failed = cli(*words)
    assert (failed.status, "lower_is_better=True" in failed.out) == (1, True)
    passed = cli(
        *words, "--lower-is-better", "--ties", "min", "--ties", "max", "--arrays", "--json"
    )
    assert 'ties", arrays=True' in passed.json["operations"][0]["call"]
    assert passed.status == 0


def test_a_program_can_be_checked_inside_a_running_event_loop(checked):
    async def as_in_a_notebook():
        return checked("none", largest=2)

    assert asyncio.run(as_in_a_notebook())["status"] == "passed"


def test_the_table_shows_what_the_program_lists(cli):
    finished = cli("oracle", "check", "--max-labels", 3, "--", *PROGRAM, "chatter")
    assert finished.status == 0
    assert re.search(r"kendall +passed +41 +3\n", finished.out)  # 1 + 2² + 6² pairs
    assert re.search(r"weighted_voting +passed", finished.out)
    assert "ulam" not in finished.out


def test_a_float_program_gets_exact_json_numbers_and_a_tolerance(checked):
    assert checked("float32", op="weighted_voting", largest=17)["status"] == "passed"
    assert "rounding" in checked("float64 in name", op="weighted_voting")["diagnosis"]


def test_a_wrong_program_gets_a_minimal_input_and_a_command_that_shows_it(checked):
    report = checked("inverse")
    found = report["counterexample"]
    assert report["diagnosis"].startswith("inverse permutation")
    assert found["input"] == {"predicted": {"order": [0, 2, 1]}, "true": {"order": [1, 2, 0]}}
    assert (found["expected"], found["actual"]) == ("3", 1)
    assert "asked again" not in str(report["notes"])
    again = subprocess.run(["sh", "-c", found["code"]], capture_output=True, check=True)
    assert json.loads(again.stdout.splitlines()[-1]) == {"id": 1, "result": 1}


def test_a_program_that_crashes_on_label_0_is_tried_with_labels_from_1(checked):
    assert checked("from 1")["diagnosis"].startswith("0 against 1 base")


@pytest.mark.parametrize(
    ("fault", "problem"),
    [
        ("one of many", "the number of optima is 2, not 1"),
        ("unsorted", "lexicographically first"),
        ("twice", "listed twice"),
        ("two answers", "is not optimal"),
    ],
)
def test_a_program_that_lists_the_optima_answers_for_all_of_them(checked, fault, problem):
    report = checked(fault, op="weighted_voting", largest=2)
    assert problem in report["counterexample"]["problem"]
    assert report["diagnosis"] is None


@pytest.mark.parametrize(
    ("fault", "problem"),
    [
        ("exit", "exited with status 1 before it replied. Its standard error ends: out of"),
        ("signal", "crashed with signal 9"),
        ("flood", "floods its output"),
        ("rubbish", "it printed 'debug: "),
        ("wrong id", "but the id of the request is"),
        ("empty", 'needs either a "result" or an "error"'),
        ("nan", "'NaN' is not a number"),
        ("huge", "past the limit"),
        ("invalid_input", 'it replied {"kind": "invalid_input"'),
    ],
)
def test_bad_behaviour_gets_a_clear_report(checked, fault, problem):
    found = checked(fault, largest=3)["counterexample"]
    assert problem in found["problem"]
    assert found["input"]["predicted"] == found["input"]["true"]
    assert found["labels"] == (1 if fault == "empty" else 3)


def test_what_a_program_prints_cannot_act_on_the_terminal(cli):
    finished = cli("oracle", "check", "--op", "kendall", "--", *PROGRAM, "exit")
    assert "out of \\x1b[2Jcheese" in finished.out
    assert "\x1b" not in finished.out + finished.err


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


def is_gone(pid):
    """Whether the process has ended. It may be a zombie that nobody has waited for."""

    def state(pid):
        command = ["ps", "-o", "stat=", "-p", str(pid)]
        return subprocess.run(command, capture_output=True, check=False).stdout

    assert state(os.getpid())
    return state(pid).strip()[:1] in (b"", b"Z")


@needs_ps
def test_a_program_that_hangs_is_ended_with_all_that_it_started(cli, monkeypatch):
    monkeypatch.setattr(oracle, "MAX_HANGS", 1)
    ops = ["--op", "kendall", "--op", "weighted_voting"]
    finished = cli("oracle", "check", "--json", "--timeout", 3, *ops, "--", *PROGRAM, "hang")
    hung, later = finished.json["operations"]
    problem = hung["counterexample"]["problem"]
    assert (finished.status, later["status"], later["cases"]) == (1, "failed", 0)
    assert "it hangs" in problem
    program, helper = map(int, problem.split()[-2:])
    wait_until(lambda: is_gone(program) and is_gone(helper))


def test_a_solver_that_gets_stuck_on_a_larger_problem_is_slow_and_not_wrong(checked):
    report = checked("stuck", "--timeout", 3, op="kemeny", largest=10)
    assert (report["status"], report["largest"]) == ("passed", 8)
    assert "stopped at m = 9, which is not judged" in report["notes"][0]


@needs_ps
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_ending_the_check_ends_the_program(tmp_path, name):
    end = signal.Signals[name]
    if signal.getsignal(end) == signal.SIG_IGN:
        pytest.skip("the tests run with this signal ignored")
    note = tmp_path / "pid"
    command = [sys.executable, "-m", "exactrank", "oracle", "check", "--timeout", "600", "--"]
    silent = ["sh", "-c", 'read hello; echo $$ > "$0"; exec sleep 600', note]
    with subprocess.Popen([*command, *silent], stderr=subprocess.PIPE, text=True) as check:
        wait_until(lambda: note.exists() and note.read_text())
        check.send_signal(end)
        assert check.stderr.read() == "exactrank: interrupted\n"
    wait_until(lambda: is_gone(int(note.read_text())))


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ([*PROGRAM, "no ops"], "No case was checked"),
        ([*PROGRAM, "unsupported"], "No case was checked"),
        ([*PROGRAM, "protocol 2"], 'needs "protocol": 1'),
        (["true"], "exited with status 0"),
        (["cat"], 'needs either a "result" or an "error"'),
        (["yes"], "it printed 'y'"),
    ],
)
def test_zero_cases_is_a_failure(cli, command, words):
    finished = cli("oracle", "check", "--max-labels", 2, "--", *command)
    assert finished.status == 1
    assert words in finished.out


def test_an_operation_that_was_asked_for_must_be_supported(checked):
    assert checked("none", op="ulam")["status"] == "unsupported"


def test_a_program_may_answer_that_a_size_is_past_its_limit(checked):
    report = checked("limit at 7", largest=8)
    assert (report["status"], report["largest"]) == ("passed", 6)
    assert "from m = 7" in report["notes"][0]


@pytest.mark.parametrize("fault", ["limit", "stub"])
def test_a_program_that_answers_only_tiny_sizes_fails_unless_that_is_the_maximum(checked, fault):
    assert checked(fault, largest=8)["counterexample"]["labels"] == 3
    assert checked(fault, largest=2)["status"] == "passed"


def test_an_operation_that_is_listed_but_never_answered_fails_the_command(cli):
    assert cli("oracle", "check", "--max-labels", 2, "--", *PROGRAM, "no kendall").status == 1


def test_an_unknown_operation_is_reported_as_not_checked(cli):
    finished = cli("oracle", "check", "--max-labels", 2, "--", *PROGRAM, "misspelt")
    assert re.search(r"ulamm +unsupported", finished.out)


def test_a_size_can_be_required(checked):
    assert "m = 7 is" in checked("limit at 7", "--require-labels", 7, largest=7)["notes"][0]


def test_a_size_that_cannot_be_required_is_refused_before_any_check(cli, monkeypatch):
    monkeypatch.setattr(oracle.Program, "check", lambda *_: pytest.fail("it was checked"))
    words = ["--op", "kendall", "--op", "weighted_voting", "--require-labels", 600]
    assert cli("oracle", "check", *words, "--", *PROGRAM, "none").status == 2


def test_a_program_is_asked_with_the_conventions_that_it_declares_or_else_with_all(checked):
    report = checked("ties min", op="score_positions")
    assert (report["status"], report["covered"][-1]) == ("passed", "ties min")
    assert 'right with ties="min"' in checked("ties max", op="score_positions")["diagnosis"]
    assert 'right with ties="min"' in checked("no conventions", op="score_positions")["diagnosis"]
    assert checked("ties best", op="score_positions")["status"] == "unsupported"
    assert '"ties" from among' in checked("ties mean", op="score_positions")["notes"][0]


def test_a_heuristic_program_gets_its_worst_regret(checked):
    report = checked("votes", "--heuristic", op="kemeny", largest=3)
    assert (report["status"], Fraction(report["worst_regret"]) > 0) == ("passed", True)
    assert checked("votes", op="kemeny", largest=3)["status"] == "failed"


def test_correct_rounding_can_be_demanded(checked):
    report = checked("float32", "--correctly-rounded", op="weighted_voting")
    assert "rounded to the nearest float32" in report["counterexample"]["problem"]


def test_only_a_strict_check_sends_invalid_input(checked):
    assert checked("none", largest=2)["status"] == "passed"
    found = checked("none", "--strict", largest=2)["counterexample"]
    assert "(repeated-label) must get the error invalid_input" in found["problem"]


def test_a_strict_check_finds_a_limit_that_is_ignored(checked):
    options = {"op": "weighted_voting", "largest": 2}
    assert checked("strict", "--strict", **options)["status"] == "passed"
    found = checked("strict but for the limit", "--strict", **options)["counterexample"]
    assert "more than the 2 orders" in found["problem"]


def test_the_report_says_when_a_failure_needs_the_earlier_requests(checked):
    assert "asked again, it was right" in checked("stale", largest=3)["notes"][-1]


@pytest.mark.parametrize(
    "words",
    [
        ["--", "./no-such-program"],
        ["--op", "tau", "--", "true"],
        ["--timeout", "nan", "true"],
        [],
        ["--base", "0", "--", "true"],
        ["--function", "operator:ne"],
        ["--op", "zero_one", "--function", "operator:nothing"],
        ["--op", "zero_one", "--function", "operator:ne", "--strict"],
        ["--op", "zero_one", "--function", "operator:ne", "--ties", "min"],
    ],
)
def test_bad_usage_has_status_2(cli, words):
    assert cli("oracle", "check", *words).status == 2


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_the_c_example_passes_and_with_one_line_broken_fails_on_three_labels(cli, tmp_path):
    page = (ROOT / "docs/oracle.md").read_text(encoding="utf-8")
    source = re.search(r"```c file=kendall\.c\n(.*?)```", page, re.DOTALL)[1]

    def built_and_checked(text):
        program = tmp_path / "kendall"
        compiler = ["cc", "-O2", "-Wall", "-Werror", "-xc", "-", "-o", program]
        subprocess.run(compiler, input=text, text=True, check=True)
        finished = cli("oracle", "check", "--json", "--max-labels", 2345, "--", program)
        return next(r for r in finished.json["operations"] if r["op"] == "kendall")

    report = built_and_checked(source)
    assert (report["status"], report["largest"]) == ("passed", 2345)
    report = built_and_checked(source.replace("place[truth[i]] = i", "place[i] = truth[i]"))
    assert (report["status"], report["counterexample"]["labels"]) == ("failed", 3)
    assert report["diagnosis"] == "inverse permutation: order and positions are swapped in true"
