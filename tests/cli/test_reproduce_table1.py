"""`exactrank reproduce table1`, mostly on a made-up file that is passed off as iris."""

import csv
import re
import subprocess
import sys
import time

import numpy as np
import pytest

from exactrank.experiments import fingerprint
from exactrank.experiments.table1 import TABLE_1
from exactrank.formats import read_dataset

COMMAND = ("reproduce", "table1", "--data", "data")
IRIS = (*COMMAND, "--dataset", "iris")


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x = np.random.default_rng(0).normal(np.arange(150) % 3, 0.5).round(1)
    rows = "".join(f"{value},{'abc'[k % 3]}\n" for k, value in enumerate(x))
    (tmp_path / "data").mkdir()
    (tmp_path / "data/iris.arff").write_text(
        f"@relation r\n@attribute x real\n@attribute class {{a,b,c}}\n@data\n{rows}"
    )
    made_up = fingerprint(read_dataset("data/iris.arff"))
    monkeypatch.setitem(TABLE_1, "iris", TABLE_1["iris"]._replace(fingerprint=made_up))


def test_all_four_forms_hold_the_figures_of_evaluate(cli):
    words = (*IRIS, "--learner", "c45", "--protocol", "kfold:3")
    document = cli(*words, "--json").json
    lines = list(csv.DictReader(cli(*words, "--format", "csv").out.splitlines()))
    table, markdown = cli(*words).out, cli(*words, "--format", "markdown").out
    assert [(cell["strategy"], cell["ties"], cell["paper"]) for cell in document["table1"]] == [
        ("pr", "coin", 1.073),
        ("pr", "frequency", 1.073),
        ("ric", "coin", 1.053),
        ("ric-p", "coin", 1.053),
    ]
    for cell, line in zip(document["table1"], lines, strict=True):
        options = ("--strategy", cell["strategy"], "--ties", cell["ties"], *words[-4:], "--json")
        error = cli("evaluate", "data/iris.arff", *options).json["results"][0]["position_error"]
        assert cell["position_error"] == float(line["position_error"]) == error
        assert f" {error:.3f}† ({cell['paper']})" in table
        assert f"| {error:.3f}† ({cell['paper']}) |" in markdown
    assert "† kfold:3 instead of the paper's protocol" in table
    assert [contest["paper"] for contest in document["table2"]] == [None] * 5  # it has 18 sets
    assert all(c["p_one_sided"] == ("1/2" if c["wins"] else "1") for c in document["table2"])


def test_by_default_it_leaves_one_out_on_the_files_that_it_finds(cli, tmp_path):
    finished = cli(*COMMAND, "--learner", "naive-bayes", "stump", "--json", "--plot", "p.png")
    assert "does not hold abalone.arff" in finished.err
    cells = [(c["learner"], c["strategy"], c["protocol"]) for c in finished.json["table1"]]
    assert cells == [("naive-bayes", "pr", "loo")] * 2 + [
        ("stump", strategy, "loo") for strategy in ("pr", "pr", "ric", "ric-p")
    ]
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_a_killed_run_resumes_to_the_same_result(cli, tmp_path):
    words = (*IRIS, "--learner", "ripper", "--protocol", "kfold:20", "--json")
    expected = cli(*words, "--work", "whole").json

    def saved():
        return {file: file.stat().st_mtime_ns for file in tmp_path.glob("killed/*.json")}

    program = (
        "import runpy; from exactrank.experiments.table1 import TABLE_1, Row;"
        f"TABLE_1['iris'] = {TABLE_1['iris']}; runpy.run_module('exactrank', run_name='__main__')"
    )
    with subprocess.Popen([sys.executable, "-c", program, *words, "--work", "killed"]) as child:
        while len(saved()) < 3 and child.poll() is None:
            time.sleep(0.002)
        child.kill()
    before = saved()
    assert len(before) >= 3
    assert cli(*words, "--work", "killed").json == expected
    assert before.items() <= saved().items()
    assert len(saved()) == 60


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: text.rindex("\n", 0, -1)], "149 rows"),
        (lambda text: text.replace(",a\n", ",b\n", 1), "other values"),
        (lambda text: text.replace(",a\n", "1,a\n", 1), "other values"),
        (lambda text: text.replace(",a\n", ",a,{2}\n", 1), "other values"),
        (lambda text: text.replace("{a,b,c}", "{a,b,c,d}"), "other values"),
    ],
)
def test_data_that_is_cut_short_or_altered_is_refused(cli, tmp_path, damage, cause):
    path = tmp_path / "data/iris.arff"
    path.write_text(damage(path.read_text()))
    finished = cli(*IRIS, "--learner", "naive-bayes")
    assert (finished.status, finished.out) == (2, "")
    assert "iris.arff" in finished.err
    assert cause in finished.err


def test_another_layout_of_the_same_rows_is_accepted(cli, tmp_path):
    path, words = tmp_path / "data/iris.arff", (*IRIS, "--learner", "naive-bayes")
    expected, lines = cli(*words).out, path.read_text().replace(" x ", " z ").splitlines()
    path.write_text("\r\n".join(["% a comment", *lines[:4], *reversed(lines[4:])]))
    assert cli(*words).out == expected != ""


def test_the_public_files_are_accepted(shared):
    for name in TABLE_1.keys() - {"iris", "letter"}:
        dataset = read_dataset(shared / f"data/uci/{name}.arff")
        assert fingerprint(dataset) == TABLE_1[name].fingerprint


def test_letter_in_another_order_is_marked(cli, tmp_path, shared):
    words = (*COMMAND, "--dataset", "letter", "--learner", "naive-bayes")
    assert "2.515 (2.515)" in cli(*words, "--data", shared / "data").out
    header, rows = (shared / "data/uci/letter.arff").read_text().split("@data")
    rows = "\n".join(reversed(rows.splitlines()))
    (tmp_path / "data/letter.arff").write_text(f"{header}@data\n{rows}")
    assert "† (2.515)" in cli(*words).out


@pytest.mark.parametrize("command", ["table1", "benchmarks"])
@pytest.mark.parametrize("words", [(), ("--data", "absent")])
def test_without_data_the_commands_say_where_it_is(cli, command, words):
    finished = cli("reproduce", command, *words)
    assert (finished.status, "docs/experiments.md" in finished.err) == (2, True)


def test_the_ring_count_of_abalone_may_be_declared_as_a_number(cli, tmp_path, shared):
    text = (shared / "data/uci/abalone.arff").read_text()
    (tmp_path / "data/abalone.arff").write_text(re.sub(r"Class \{.*\}", "Rings integer", text))
    finished = cli(*COMMAND, "--dataset", "abalone", "--learner", "naive-bayes", "--json")
    assert finished.json["table1"][1]["position_error"] == pytest.approx(4.346, rel=0.005)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--data", "absent"), "absent does not hold"),
        (("--dataset", "zoo"), "does not hold zoo.arff; the files are in the GitHub repository"),
        (("--protocol", "quick"), "protocol must be"),
        (("--work", "data/iris.arff"), "iris.arff"),
        (("--learner", "stump", "--plot", "p.png"), "nothing to draw"),
    ],
)
def test_bad_input_is_refused_with_its_cause(cli, words, message):
    finished = cli(*IRIS, *words)
    assert (finished.status, finished.out) == (2, "")
    assert message in finished.err
