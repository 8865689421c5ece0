"""`exactrank evaluate`."""

import sys

import pytest

PETS = "weight,pet\n" + "".join(
    f"{base + k},{pet}\n" for k in range(4) for base, pet in ((1, "cat"), (20, "dog"), (90, "pig"))
)
RANKED = "x,L1,L2,L3\n" + "".join(f"{k},1,2,3\n{k + 50},2,3,1\n" for k in range(6))
STUMP = ("--learner", "stump", "--strategy", "pr")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "pets.csv").write_text(PETS)
    (tmp_path / "ranked.csv").write_text(RANKED)


def test_iris_gives_the_papers_figure(cli, shared):
    words = ("--learner", "naive-bayes", "--strategy", "pr", "--protocol", "loo")
    assert " 1.047 " in cli("evaluate", shared / "data/uci/iris.arff", *words).out


def test_json_has_a_result_for_each_learner_and_strategy(cli):
    more = ("--learner", "naive-bayes", "--strategy", "ric-p", "--protocol", "split:9", "--json")
    document = cli("evaluate", "pets.csv", *STUMP, *more).json
    assert (document["rows"], document["labels"]) == (12, ["cat", "dog", "pig"])
    # The stump sets the cats apart, and leaves dogs and pigs tied.
    assert document["results"][0] == {
        "learner": "stump",
        "strategy": "pr",
        "position_error": 4 / 3,
        "c_distribution": [2 / 3, 1, 1],
        "sampled_rows": 0,
        "folds": [4 / 3],
        "spread": None,
    }
    assert [
        (r["learner"], r["strategy"], r["position_error"]) for r in document["results"][1:]
    ] == [
        ("stump", "ric-p", 1),
        ("naive-bayes", "pr", 1),
        ("naive-bayes", "ric-p", 1),
    ]


def test_frequency_and_the_budget_reach_the_evaluation(cli, tmp_path):
    (tmp_path / "level.csv").write_text("x,y\n0,a\n0,b\n0,c\n0,c\n")
    words = (
        "evaluate",
        "level.csv",
        "--learner",
        "stump",
        "--strategy",
        "ric",
        "--protocol",
        "split:3",
    )
    assert cli(*words, "--json").json["results"][0]["position_error"] == 2
    assert cli(*words, "--json", "--ties", "frequency").json["results"][0]["position_error"] == 3
    assert "sampled rows" not in cli(*words).out
    assert "sampled rows" in cli(*words, "--tie-budget", 0).out


def test_the_default_protocol_suits_a_tiny_file(cli, tmp_path):
    (tmp_path / "tiny.csv").write_text("x,y\n1,a\n2,a\n8,b\n")
    assert cli("evaluate", "tiny.csv", *STUMP, "--json").json["protocol"] == "loo"
    assert cli("evaluate", "pets.csv", *STUMP, "--json").json["protocol"] == "kfold:10"


def test_the_file_may_come_anywhere(cli):
    expected = cli("evaluate", "pets.csv", *STUMP).out
    assert "position error" in expected
    assert cli("evaluate", *STUMP, "pets.csv").out == expected
    assert cli("evaluate", *STUMP[:2], "pets.csv", *STUMP[2:]).out == expected
    assert "name a data file" in cli("evaluate", *STUMP).err


def test_a_ranked_target_gives_rank_correlations(cli):
    words = ("evaluate", "ranked.csv", "--learner", "stump", "--strategy", "rpc", "ovo", "ric-p")
    for result in cli(*words, "--json").json["results"]:
        assert (result["kendall_tau"], result["spearman_rho"]) == (1, 1)
    assert "Kendall's tau" in cli(*words).out


def test_a_learner_from_the_current_folder_runs_in_a_pool(cli, tmp_path):
    (tmp_path / "my_learner.py").write_text(
        "class Last:\n"
        "    def fit(self, X, y): self.last = max(y)\n"
        "    def predict(self, X): return [self.last] * len(X)\n"
    )
    words = ("--learner", "my_learner:Last", "--strategy", "ric", "--jobs", 2, "--json")
    (result,) = cli("evaluate", "pets.csv", *words).json["results"]
    assert result["c_distribution"] == [1 / 3, 2 / 3, 1]


def test_the_seed_fixes_a_foreign_learners_chance(cli, tmp_path):
    (tmp_path / "many.csv").write_text("x,y\n" + "".join(f"{k},c{k * k % 11}\n" for k in range(60)))
    words = ("--learner", "sklearn.tree:ExtraTreeClassifier", "--strategy", "ric", "--json")
    first, again = (cli("evaluate", "many.csv", *words).json["results"] for _ in range(2))
    assert first == again


def test_the_plot_names_each_curve(cli, tmp_path):
    assert cli("evaluate", "pets.csv", *STUMP, "ric", "--plot", "c.svg").status == 0
    picture = (tmp_path / "c.svg").read_text()
    assert "stump, pr" in picture
    assert "stump, ric" in picture


def test_a_ranked_target_has_no_plot(cli):
    finished = cli("evaluate", "ranked.csv", *STUMP[:2], "--strategy", "rpc", "--plot", "c.png")
    assert (finished.status, "--plot" in finished.err) == (2, True)


def test_a_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.setitem(sys.modules, "exactrank.learn.validation.cluster", None)
    assert "[plot]" in cli("evaluate", "pets.csv", *STUMP, "--plot", "c.png").err
    assert "[cluster]" in cli("evaluate", "pets.csv", *STUMP, "--scheduler", "nonsense://").err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("absent.csv",), "absent.csv"),
        (("pets.csv", "--protocol", "holdout"), "loo, kfold:K or split:N"),
        (("pets.csv", "--protocol", "split:12"), "there are 12"),
        (("pets.csv", "--learner", "tree"), "no learner 'tree'"),
        (("pets.csv", "--learner", "absent:Tree"), "cannot load absent:Tree"),
        (("pets.csv", "--learner", "math:pi"), "not a learner"),
        (("pets.csv", "--learner", "math:sqrt"), "cannot call math:sqrt()"),
        (("pets.csv", "--plot", "pets.csv"), "is an input file"),
        (("pets.csv", "--plot", "c.doc"), ".png"),
        (("pets.csv", "--jobs", 5000), "limit of 1,024"),
        (("ranked.csv",), "rpc"),
    ],
)
def test_bad_input_is_refused_with_its_cause(cli, words, message):
    finished = cli("evaluate", *words, *STUMP)
    assert (finished.status, finished.out) == (2, "")
    assert message in finished.err


LIMITS = """
import numpy as np
from exactrank.errors import LimitError
from exactrank.data import Attribute, Features
from exactrank.learn import PR, RIC, RICP, Stump, evaluate
from exactrank.data import Classes, Dataset

class Foreign:
    fit = predict = None

def data(n, m):
    features = Features((Attribute("x"),), np.zeros((n, 1)))
    return Dataset(features, Classes(tuple(map(str, range(m))), np.arange(n) % m), np.ones(n))

wide = Features((Attribute("id", tuple(map(str, range(30_000)))),), np.zeros((30_000, 1)))
for call in (
    lambda: evaluate(data(501, 501), Stump(), "ric"),
    lambda: evaluate(data(501, 501), Stump(), "rpc"),
    lambda: RIC(Stump()).fit([[0]] * 501, range(501)),
    lambda: RICP(Stump()).fit([[0]] * 501, range(501)),
    lambda: evaluate(data(20_000, 20_000), Stump(), "pr"),
    lambda: evaluate(data(25_001, 2), Foreign(), "pr", protocol="loo"),
    lambda: PR(Foreign()).fit(wide, np.arange(30_000) % 2),
):
    try:
        call()
    except LimitError as error:
        print(str(error).split()[-1])
"""


def test_each_limit_refuses_at_once(capped):
    limits = ["500"] * 4 + ["100,000,000", "25,000", "500,000,000"]
    assert capped(LIMITS).out.split() == limits
