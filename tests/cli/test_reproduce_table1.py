"""`exactrank reproduce table1`, on a made-up file with the size and the name of iris."""

import csv
import subprocess
import sys
import time

import numpy as np
import pytest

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
    assert [contest["paper"]["wins"] for contest in document["table2"]] == [13, 13, 13, 13, 8]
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

    with subprocess.Popen([sys.executable, "-m", "exactrank", *words, "--work", "killed"]) as child:
        while len(saved()) < 3 and child.poll() is None:
            time.sleep(0.002)
        child.kill()
    before = saved()
    assert len(before) >= 3
    assert cli(*words, "--work", "killed").json == expected
    assert before.items() <= saved().items()
    assert len(saved()) == 60


def test_another_edition_of_a_data_set_gets_a_warning(cli, tmp_path):
    (tmp_path / "data/iris.arff").rename(tmp_path / "data/zoo.arff")
    words = (*COMMAND, "--dataset", "zoo", "--learner", "naive-bayes")
    assert "the paper's figures are for 101 and 7" in cli(*words).err


@pytest.mark.parametrize(("command", "page"), [("table1", "table1"), ("benchmarks", "preferences")])
@pytest.mark.parametrize("words", [(), ("--data", "absent")])
def test_without_data_the_commands_say_where_it_is(cli, command, page, words):
    finished = cli("reproduce", command, *words)
    assert (finished.status, f"docs/{page}.md says how" in finished.err) == (2, True)


def test_the_ring_count_of_abalone_may_be_declared_as_a_number(cli, tmp_path):
    columns = "".join(f"@attribute x{j} integer\n" for j in range(9))
    rows = "".join(f"{'0,' * 8}{rings}\n" for rings in (7, 7, 7, 12, 12, 12))
    (tmp_path / "data/abalone.arff").write_text(f"@relation r\n{columns}@data\n{rows}")
    finished = cli(*COMMAND, "--dataset", "abalone", "--learner", "naive-bayes", "--json")
    # Left out, a row leaves its own class the rarer one.
    assert [cell["position_error"] for cell in finished.json["table1"]] == [2, 2]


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
