"""The paper's figures, the sign test, and our cells against the paper and a run of Weka."""

import csv
from fractions import Fraction

import pytest
from scipy.stats import binomtest

from exactrank.experiments import fingerprint
from exactrank.experiments.table1 import (
    COLUMNS,
    TABLE_1,
    TABLE_2,
    Cell,
    Plan,
    contests,
    plan_of,
    printed_error,
    sign_test,
)
from exactrank.formats import read_dataset
from exactrank.learn import Evaluation, evaluate
from exactrank.learn.learners import LEARNERS

NAMES = {"C4.5": "c45", "Ripper": "ripper", "NB": "naive-bayes", "stump": "stump"}


def figures(path):
    rows = csv.DictReader(path.read_text().splitlines())
    return {
        (row["dataset"], NAMES[row["learner"]], row["strategy"].lower()): float(
            row["position_error"]
        )
        for row in rows
    }


def cell(dataset, learner, strategy, error, ties="coin"):
    return Cell(dataset, learner, strategy, ties, Plan("loo"), Evaluation(position_error=error))


@pytest.mark.parametrize(("wins", "losses"), [(13, 3), (3, 13), (8, 7), (4, 4), (1, 0), (0, 18)])
def test_the_sign_test_is_the_binomial_test(wins, losses):
    expected = [
        binomtest(wins, wins + losses, alternative=a).pvalue for a in ("greater", "two-sided")
    ]
    assert list(map(float, sign_test(wins, losses))) == pytest.approx(expected)


def test_the_sign_test_is_exact():
    assert sign_test(13, 3) == (Fraction(1 + 16 + 120 + 560, 2**16), Fraction(697, 2**15))
    assert sign_test(0, 0) == (1, 1)


def test_the_papers_table_1_gives_its_table_2_except_for_one_misprint():
    cells = [cell(name, *c, printed_error(name, *c)) for name in TABLE_1 for c in COLUMNS]
    found = {(c.learner, c.strategy, c.rival): (c.wins, c.losses) for c in contests(cells)}
    assert found == TABLE_2 | {("c45", "ric-p", "ric"): (9, 6)}


def test_contests_take_each_tie_rule_and_compare_three_decimals():
    cells = [
        cell("iris", "stump", "pr", 1.2001),
        cell("iris", "stump", "pr", 1.3, ties="frequency"),
        cell("iris", "stump", "ric", 1.2004),
    ]
    found = [(c.rival_ties, c.wins, c.losses, c.draws) for c in contests(cells)]
    assert found == [("coin", 0, 0, 1), ("frequency", 1, 0, 0)]


def test_only_auto_departs_from_the_protocol_asked_for():
    assert plan_of("abalone", "c45", "pr", "auto").protocol == "kfold:10"
    assert (
        plan_of("abalone", "c45", "ric", "loo")
        == plan_of("iris", "c45", "ric", "auto")
        == Plan("loo")
    )
    assert plan_of("letter", "c45", "pr", "kfold:5") == Plan("split:16000")


def test_the_printed_figures_are_the_papers(shared):
    ours = {(name, *column): printed_error(name, *column) for name in TABLE_1 for column in COLUMNS}
    assert ours == figures(shared / "expected/table1-paper.csv")


@pytest.mark.parametrize("name", [name for name, row in TABLE_1.items() if row.rows < 1000])
def test_naive_bayes_is_within_half_a_percent_of_the_paper(shared, name):
    dataset = read_dataset(shared / f"data/uci/{name}.arff")
    assert (len(dataset), fingerprint(dataset)) == TABLE_1[name][:2]
    found = evaluate(dataset, LEARNERS["naive-bayes"](), "pr", protocol="loo").position_error
    assert found == pytest.approx(printed_error(name, "naive-bayes", "pr"), rel=0.005)


@pytest.mark.parametrize("learner", ["stump", "c45"])
@pytest.mark.parametrize("name", ["iris", "zoo"])
def test_small_cells_agree_with_weka(shared, name, learner):
    dataset, weka = (
        read_dataset(shared / f"data/uci/{name}.arff"),
        figures(shared / "expected/table1-weka.csv"),
    )
    for strategy, tolerance in (
        ("pr", 5e-5),
        ("ric", 0.02),
        ("ric-p", 0.02),
    ):  # Weka drew its coins
        found = evaluate(dataset, LEARNERS[learner](), strategy, protocol="loo").position_error
        assert found == pytest.approx(weka[name, learner, strategy], abs=tolerance)
