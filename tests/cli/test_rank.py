"""`exactrank rank`."""

import os
import subprocess
import sys

import pytest

from exactrank.learn.rankers import STRATEGIES

TRAIN = """@relation r
@attribute colour {red, green, blue}
@attribute size numeric
@attribute class {b, a, never}
@data
red, 5, a
red, 5, a
green, 5, b
"""


@pytest.fixture
def rank(cli, tmp_path):
    def run(train, query, learner, strategy, *more):
        files = [tmp_path / "train", tmp_path / "query"]
        for k, text in enumerate((train, query)):
            files[k] = files[k].with_suffix(".arff" if text.startswith("@") else ".csv")
            files[k].write_text(text, encoding="utf-8")
        return cli("rank", *files, "--learner", learner, "--strategy", strategy, *more)

    return run


def test_pr_gives_probabilities_in_the_order_of_the_labels(rank):
    document = rank(TRAIN, "size,colour\n?,blue\n", "naive-bayes", "pr", "--json").json
    # Priors 2/6, 3/6 and 1/6, times 1/4, 1/5 and 1/3 for blue.
    assert document["labels"] == ["b", "a", "never"]
    assert document["predictions"] == [
        {"order": ["a", "b", "never"], "probabilities": pytest.approx([15 / 43, 18 / 43, 10 / 43])}
    ]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_columns_and_values_are_matched_by_name(rank, strategy):
    query = (
        "@relation q\n@attribute class {a, b}\n@attribute size numeric\n"
        "@attribute colour {green, red}\n@data\n?, 5, green\n?, 5, red\n"
    )
    predictions = rank(TRAIN, query, "stump", strategy, "--ties", "frequency", "--json").json
    orders = [prediction["order"] for prediction in predictions["predictions"]]
    assert orders == [["b", "a", "never"], ["a", "b", "never"]]


@pytest.mark.parametrize("strategy", ["rpc", "ovo", "ric-p"])
def test_a_ranked_target(rank, strategy):
    train = "x,L1,L2,L3\n1,2,3,1\n2,2,3,1\n8,1,2,3\n9,1,2,3\n"
    predictions = rank(train, "x\n0\n10\n", "stump", strategy, "--json").json["predictions"]
    assert predictions == [{"order": ["L3", "L1", "L2"]}, {"order": ["L1", "L2", "L3"]}]


def test_the_table_shows_labels_as_text_and_says_how_ties_fell(rank):
    out = rank("x,y\n1,[red]\n2,[red]\n8,\x1b[2J猫\n", "x\n1\n", "stump", "pr").out
    assert "[red] (1) > \\x1b[2J猫 (0)" in out
    assert "coin flips" in out


def test_the_seed_draws_the_coins(rank):
    words = ("x,y\n1,a\n1,b\n", "x\n1\n", "stump", "ric", "--json", "--seed")
    assert {rank(*words, seed).json["predictions"][0]["order"][0] for seed in range(8)} == {
        "a",
        "b",
    }


@pytest.mark.parametrize(
    ("train", "query", "message"),
    [(TRAIN, "size\n1\n", "colour"), ("x,L1,L2\n1,1,2\n", "x\n1\n", "the target is a ranking")],
)
def test_bad_input_is_refused_with_its_cause(rank, train, query, message):
    finished = rank(train, query, "stump", "pr")
    assert (finished.status, finished.out) == (2, "")
    assert message in finished.err


@pytest.mark.parametrize(
    "train", ["x,y\n1,a>b\n1,a>c\n1,b>c\n1,b\n1,b\n", "x,L1,L2,L3\n1,1,2,\n1,,1,\n1,,1,2\n"]
)
def test_unranked_labels_may_come_last(rank, cli, tmp_path, train):
    def winner(*more):
        document = rank(train, "x\n1\n", "stump", "rpc", "--json", *more).json
        return document["labels"].index(document["predictions"][0]["order"][0])

    assert (winner(), winner("--unranked", "last")) == (0, 1)
    words = (tmp_path / "train.csv", "--learner", "stump", "--strategy", "rpc", "--json")
    taus = [
        cli("evaluate", *words, *more).json["results"][0]["kendall_tau"]
        for more in ((), ("--unranked", "last"))
    ]
    assert taus[0] != taus[1]


def test_csv_is_utf_8_whatever_the_locale(tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n1,Łódź\n9,猫\n", encoding="utf-8")
    words = ["rank", "t.csv", "t.csv", "--learner", "stump", "--strategy", "pr", "--format", "csv"]
    command = [sys.executable, "-m", "exactrank", *words]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, check=True)
    assert "1,Łódź,猫," in done.stdout.decode()


@pytest.mark.parametrize(
    ("alias", "name"),
    [("borda", "rpc"), ("Copeland", "ovo"), ("weighted_voting", "rpc"), ("RIC_P", "ric-p")],
)
def test_an_alias_works_in_every_command(rank, cli, tmp_path, alias, name):
    assert (
        rank(TRAIN, TRAIN, "NaiveBayes", alias).out == rank(TRAIN, TRAIN, "naive-bayes", name).out
    )
    words = (tmp_path / "train.arff", "--learner", "C4.5", "--strategy", alias, "--json")
    assert cli("evaluate", *words).json["results"][0]["strategy"] == name
    assert cli("train", *words, "--model", tmp_path / "m").json["strategy"] == name


def test_a_saved_model_keeps_the_declared_order_and_the_units(cli, tmp_path):
    train, query, model = (tmp_path / name for name in ("t", "q.csv", "m"))
    words = ("--learner", "stump", "--strategy", "pr", "--model", model)
    train.write_text(TRAIN)
    cli("train", train, *words)
    assert cli("rank", "--model", model, train, "--json").json["labels"] == ["b", "a", "never"]
    train.write_text("mass,class\n1 kg,a\n2 kg,a\n9 kg,b\n")
    query.write_text("mass\n900 g\n")
    assert cli("train", train, *words).status == 0
    refused = cli("rank", "--model", model, query)
    assert (refused.status, "kg" in refused.err) == (2, True)
