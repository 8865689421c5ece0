"""A type checker accepts the documented arguments of estimators, and refuses plainly wrong ones."""

import re
from pathlib import Path

import pytest

PROGRAM = """\
from collections.abc import Iterable
from typing import Any, assert_type
import numpy as np
from numpy.typing import ArrayLike
from exactrank import Ranking
from exactrank.formats import read_dataset
from exactrank.learn import PR, RIC, RPC, OneVsOne, Ranker, Scorer, Stump, evaluate, scorer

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
assert_type(PR(Stump()).fit(rows, ["a"]).predict_ranking(rows), list[Ranking[str]])
assert_type(OneVsOne().fit(rows, range(1)).predict_with_ties(rows)[0].order, tuple[int, ...])
assert_type(RIC(Stump()).fit(data.features, data.target), RIC[str])
assert_type(RPC(Stump()).fit(rows, ["a>b"]).predict_ranking(rows), list[Ranking[str]])
assert_type(RPC(Stump()).fit(rows, [Ranking.from_order([1, 2])]), RPC[int])
assert_type(RPC(Stump()).fit(rows, np.ones((1, 1))), RPC[Any])
unfitted = RPC(Stump(), unranked="last")
any_ranker: Ranker = unfitted
tau: Scorer = scorer("kendall_tau")
scorer("kendal")  # wrong
evaluate(data, Stump(), "rick")  # wrong
OneVsOne(loss="kendal")  # wrong
unfitted.predict_ranking(rows, loss="kendal")  # wrong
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
