"""A type checker accepts the documented arguments of estimators, and refuses plainly wrong ones."""

import re
from pathlib import Path

import pytest

PROGRAM = """\
from collections.abc import Iterable
import numpy as np
from numpy.typing import ArrayLike
from exactrank import Ranking
from exactrank.formats import read_dataset
from exactrank.learn import PR, RPC, OneVsOne, Stump, evaluate, scorer

class Mine:
    def fit(self, X: np.ndarray, y: np.ndarray) -> None: ...
    def predict(self, X: np.ndarray) -> list[int]: return []

data = read_dataset("x.csv")
rows: list[tuple[float, str]] = [(1.5, "red")]
PR(Mine()).fit([[1, "red", None]], ["a"], [2], classes="ab").predict(rows)
OneVsOne().fit(data.features, data.target, data.weights).predict([np.zeros(2)])
RPC(Stump()).fit(np.zeros((1, 1)), iter([Ranking.from_order("ab")]))
PR(Stump()).learner.fit([[1]], [1]).predict([[1]])
mixed = [[1.5, "red"], [2.5, None]]
PR(Stump()).fit(mixed, range(2)).predict(mixed)
def loosely(X: ArrayLike, y: ArrayLike | Iterable[int], w: ArrayLike | Iterable[float]) -> float:
    return PR(Stump()).fit(X, y, w).score(X, y, w)
PR(42)  # wrong
PR(Stump()).fit(data, [1])  # wrong
PR(Stump()).fit([[1]], None)  # wrong
PR(Stump()).fit([[1]], [1], data)  # wrong
scorer("kendall")(RPC(Stump()), None, [1])  # wrong
evaluate(data, "stump", "pr")  # wrong
"""


def test_mypy_refuses_just_the_wrong_lines(tmp_path, monkeypatch):
    api = pytest.importorskip("mypy.api")
    monkeypatch.chdir(Path(__file__).parents[2])  # for the project's settings and cache
    (tmp_path / "program.py").write_text(PROGRAM)
    report, _, _ = api.run([str(tmp_path / "program.py")])
    refused = {int(line) for line in re.findall(r"program\.py:(\d+): error", report)}
    assert refused == {k for k, line in enumerate(PROGRAM.splitlines(), 1) if "# wrong" in line}
