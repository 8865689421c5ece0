"""`exactrank train`, `rank --model`, and the options that come with costs."""

import csv
import shutil
from pathlib import Path

import pandas as pd
import pytest

from exactrank import InvalidInputError
from exactrank.formats import read_dataset
from exactrank.formats.dataset import costs_in
from exactrank.formats.reading import opened
from exactrank.learn import PR, NaiveBayes, save_model
from exactrank.learn.rankers import STRATEGIES

BAYES = ("--learner", "naive-bayes", "--strategy")
COSTS = "label,cost\nbearing,90\nimpeller,120\nseal,30\nfilter,10.5\nsensor,5\n"


@pytest.fixture(autouse=True)
def examples(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[2] / "docs" / "examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def model(cli):
    assert cli("train", "faults.csv", *BAYES, "pr", "--model", "m.json").status == 0
    return ("rank", "--model", "m.json", "pumps.csv")


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_saved_model_ranks_as_training_anew_does(cli, strategy):
    options = ("--learner", "ripper", "--strategy", strategy, "--seed", "4", "--json")
    cli("train", "faults.csv", *options, "--model", "m.json")
    saved = cli("rank", "--model", "m.json", "pumps.csv", "--json").json
    anew = cli("rank", "faults.csv", *options, "pumps.csv").json
    assert saved == {key: anew[key] for key in ("labels", "ties", "seed", "predictions")}


def test_costs_order_by_probability_over_cost_whenever_they_are_given(cli, model):
    costs = {"bearing": 90, "impeller": 120, "seal": 30, "filter": 10, "sensor": 5}
    document = cli(*model, "--costs", "costs.csv", "--json").json
    for prediction in document["predictions"]:
        p = dict(zip(document["labels"], prediction["probabilities"], strict=True))
        assert prediction["order"] == sorted(costs, key=lambda label: -p[label] / costs[label])
    assert cli(*model, "--json").json != document
    anew = cli("rank", "faults.csv", "pumps.csv", *BAYES, "pr", "--costs", "costs.csv", "--json")
    assert anew.json["predictions"] == document["predictions"]
    cli("train", "faults.csv", *BAYES, "pr", "--model", "m.json", "--costs", "costs.csv")
    assert cli(*model, "--json").json == document


@pytest.mark.parametrize("words", ["evaluate", "train --model m.json"])
def test_the_target_is_named(cli, words):
    command = (*words.split(), "faults.csv", *BAYES, "pr")
    assert "target 'fault'" in cli(*command).out
    assert cli(*command, "--target", "noise", "--json").json["target"] == "noise"


def test_top_id_and_csv(cli):
    Path("train.csv").write_text("Name,x,y\np,1,=a\nq,1,b\nr,9,c\n")
    Path("new.csv").write_text('x,name\n1,007\n9,"@x, y"\n')
    options = ("--learner", "stump", "--strategy", "pr", "--id", "name", "--ties", "frequency")
    words = ("rank", "train.csv", "new.csv", *options, "--top")
    assert list(csv.reader(cli(*words, 1, "--format", "csv").out.splitlines())) == [
        ["name", "place 1", "tied"],
        ["007", "'=a", "'=a = b"],
        ["'@x, y", "c", ""],
    ]
    assert cli(*words, 9, "--json").json["predictions"][0] == {
        "id": "007",
        "order": ["=a", "b", "c"],
        "probabilities": [0.5, 0.5, 0],
        "tied": [["=a", "b"]],
    }
    read_as = cli(*words, 1, "--json").json["read_as"]
    assert (read_as["columns"], read_as["skipped"]) == (["x"], ["Name"])
    assert "=a (0.5) = b (0.5)\n" in cli(*words, 2).out


def test_an_id_gets_a_warning_only_if_it_is_a_feature(cli):
    Path("train.csv").write_text("id,x,y\n1,1,a\n2,1,b\n3,9,a\n")
    assert cli("rank", "train.csv", "train.csv", *BAYES, "pr", "--id", "id").err == ""
    cli("train", "train.csv", *BAYES, "pr", "--model", "m.json")
    for words in (("train.csv", *BAYES, "pr", "--id", "2"), ("--model", "m.json", "--id", "x")):
        assert "--id column 'x' is also a feature" in cli("rank", "train.csv", *words).err


@pytest.mark.parametrize(("cost", "shown"), [(12000, "12,000"), (0.0002, "0.0002000")])
def test_a_search_cost_is_legible_in_any_unit(cli, cost, shown):
    Path("train.csv").write_text("x,y\n1,a\n1,a\n")
    Path("c.csv").write_text(f"label,cost\na,{cost}\n")
    found = cli("evaluate", "train.csv", *BAYES, "pr", "--costs", "c.csv", "--per-fold")
    assert found.out.split().count(shown) == 3


def test_a_column_that_was_empty_in_training_may_hold_anything(cli):
    Path("train.csv").write_text("note,x,y\n,1,a\n,9,b\n")
    Path("new.csv").write_text("note,x\nurgent,9\n")
    cli("train", "train.csv", "--learner", "stump", "--strategy", "ric", "--model", "m.json")
    assert "b > a" in cli("rank", "--model", "m.json", "new.csv").out


@pytest.mark.parametrize("strategy", ["pr", "ric", "ric-p"])
def test_evaluate_reports_the_search_cost_and_each_fold(cli, strategy):
    options = ("--costs", "costs.csv", "--protocol", "kfold:3")
    words = ("evaluate", "faults.csv", *BAYES, strategy, "rpc", *options)
    heeding, ignoring = cli(*words, "--json").json["results"]
    assert heeding["search_cost"] < ignoring["search_cost"]
    assert sum(heeding["folds"]) / 3 == pytest.approx(heeding["position_error"])
    assert sum(heeding["search_cost_folds"]) / 3 == pytest.approx(heeding["search_cost"])
    assert cli(*words, "--per-fold").out.splitlines()[-1].split()[:2] == [
        "3",
        f"{heeding['folds'][2]:.3f}",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + COSTS.replace("\n", "\r\n"),
        COSTS.replace(",", ";").replace(".", ","),
        "Prices\n\n" + COSTS.replace("label,cost", " Label , COST "),
        "cost,note,label\n"
        + "".join("{1},x,{0}\n".format(*x.split(",")) for x in COSTS.split()[1:]),
    ],
)
def test_a_costs_file_as_people_save_it(text):
    Path("c.csv").write_bytes(text.encode())
    assert costs_in(opened("c.csv")(), ["sensor", "filter", "seal", "impeller", "bearing"]) == {
        "bearing": 90,
        "impeller": 120,
        "seal": 30,
        "filter": 10.5,
        "sensor": 5,
    }


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("label,cost\n", "", "'label', 'cost'"),
        ("label,cost", "labels,costs", "'label', 'cost'"),
        ("seal,30", "sael,30", "'sael'"),
        ("seal,30", "seal,0", "line 4, column 'cost': 'seal'"),
        ("seal,30", "seal,", "'seal' needs a cost above 0"),
        ("seal,30", "seal,$30", "line 4, column 'cost': '$30'"),
        ("seal,30", "seal,1e200", "'seal'"),
        ("seal,30", "seal,30\nseal,31", "line 5, column 'label': 'seal'"),
    ],
)
def test_a_bad_costs_file_is_refused(cli, model, old, new, message):
    Path("c.csv").write_text(COSTS.replace(old, new))
    done = cli(*model, "--costs", "c.csv")
    assert (done.status, done.out) == (2, "")
    assert message in done.err


def test_a_cost_of_another_label_gets_a_warning(cli, model):
    Path("c.csv").write_text(COSTS + "motor,400\n")
    done = cli(*model, "--costs", "c.csv")
    assert (done.status, "no label 'motor'" in done.err) == (0, True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("rank faults.csv pumps.csv --learner stump", "--strategy S, or --model"),
        ("rank pumps.csv --learner stump --strategy pr", "give TRAIN QUERY"),
        ("rank --model m.json", "takes one file"),
        ("rank --model m.json faults.csv pumps.csv", "takes one file"),
        ("rank --model m.json pumps.csv --learner stump", "no --learner"),
        ("rank --model faults.csv pumps.csv", "faults.csv is not a model file"),
        ("rank --model absent pumps.csv", "cannot read absent"),
        ("rank --model m.json pumps.csv --id tag", "--id 'tag' names no column"),
        ("rank --model m.json pumps.csv --costs costs.csv", "--costs"),
        (
            "train faults.csv --learner stump --strategy rpc --model m.json --costs costs.csv",
            "needs the strategy",
        ),
        ("train faults.csv --learner stump --strategy pr --model faults.csv", "is an input file"),
        ("train faults.csv --learner sklearn.svm:SVC --strategy pr --model m.json", "only our own"),
    ],
)
def test_misuse_is_refused_and_changes_no_file(cli, words, message):
    cli("train", "faults.csv", "--learner", "constant", "--strategy", "ovo", "--model", "m.json")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = cli(*words.split())
    assert (done.status, done.out) == (2, "")
    assert message in done.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_category_without_training_rows_is_known_to_a_saved_model(cli):
    X = pd.DataFrame({"c": pd.Categorical(list("ppppqq"), categories=list("pqz"))})
    save_model(PR(NaiveBayes()).fit(X, list("aaaabb")), "m.json")
    Path("q.csv").write_text("c\nz\n")
    a, b = 5 * 1 / 7, 3 * 1 / 5  # prior times factor, with Laplace's correction
    assert f"a ({a / (a + b):.3g})" in cli("rank", "--model", "m.json", "q.csv").out


def test_python_refuses_another_unit_as_the_command_does(cli):
    for name, unit in (("dollars", "$"), ("euros", "€")):
        rows = "".join(f"{unit}{k + 10 * (k > 4)},{'ab'[k > 4]}\n" for k in range(10))
        Path(f"{name}.csv").write_text("price,class\n" + rows, encoding="utf-8")
    assert cli("rank", "dollars.csv", "euros.csv", *BAYES, "pr").status == 2
    dollars = read_dataset("dollars.csv")
    fitted = PR(NaiveBayes()).fit(dollars.features, dollars.target)
    assert fitted.score(dollars.features, dollars.target) == 1
    with pytest.raises(InvalidInputError, match=r"'price'.*€"):
        fitted.predict(read_dataset("euros.csv").features)
