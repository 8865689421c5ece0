"""The oracle follows the table of losses, has true types, and answers as its first release did."""

import ast
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import get_args

from exactrank.oracle import engine
from exactrank.oracle.json_values import to_json
from exactrank.oracle.operations import OPERATIONS, OperationName
from exactrank.oracle.wire import reply_to

A_NEW_LOSS = """
from exactrank import losses

def first_differs(predicted, true):
    return int(predicted.order[0] != true.order[0])

losses.RANKING_LOSSES = {**losses.RANKING_LOSSES, "top": losses.RankingLoss(first_differs, lambda m: 1)}

from exactrank.oracle import check
from exactrank.oracle.wire import schema_files

check(lambda a, b: a[0] != b[0], "top", max_labels=5)
check(lambda ys, ps, x: sum(p for y, p in zip(ys, ps) if y[0] != x[0]), "risk", loss="top", max_labels=3)
assert all('"top"' in text for text in schema_files().values())
"""  # noqa: E501

USER_SCRIPT = """\
from exactrank.oracle import LossName, OperationName, check

op: OperationName = "risk"
loss: LossName = "kendall"
check(len, op, loss=loss)
check(len, "ndcg", ties="first")  # misuse
check(len, "risk", loss="kendal")  # misuse
check(len, "kendal")  # misuse
check(len, "kendall", arithmetic="float")  # misuse
"""


def test_a_new_row_in_the_table_of_losses_is_an_operation():
    subprocess.run([sys.executable, "-c", A_NEW_LOSS], check=True)


def test_the_type_of_the_names_lists_every_operation():
    assert get_args(OperationName) == tuple(OPERATIONS)


def test_the_engine_names_no_operation_and_no_field():
    names = {*OPERATIONS, *(field.name for op in OPERATIONS.values() for field in op.fields)}
    for file in Path(engine.__file__).parent.glob("*.py"):
        nodes = ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        assert not names & {node.value for node in nodes if isinstance(node, ast.Constant)}, file


def test_a_misspelt_name_is_a_type_error(tmp_path):
    (tmp_path / "user.py").write_text(USER_SCRIPT)
    command = [sys.executable, "-m", "mypy", "--strict", "user.py"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    flagged = {int(line) for line in re.findall(r"user\.py:(\d+): error", report.stdout)}
    lines = enumerate(USER_SCRIPT.splitlines(), start=1)
    assert flagged == {n for n, line in lines if line.endswith("# misuse")}, report.stdout


def test_the_replies_of_version_0_1_still_stand():
    """The file has each request on a line, and on the next what that version replied."""
    lines = (Path(__file__).parent / "replies-0.1.jsonl").read_bytes().splitlines()
    for request, reply in zip(lines[::2], lines[1::2], strict=True):
        now, then = json.loads(to_json(reply_to(request))), json.loads(reply)
        for refusal in filter(None, (now.get("error"), then.get("error"))):
            del refusal["message"]  # its kind must stay, and its words may change
        assert now == then
    assert len({json.loads(request)["op"] for request in lines[::2]}) == 24
