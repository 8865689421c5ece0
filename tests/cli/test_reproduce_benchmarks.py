"""`exactrank reproduce benchmarks`."""

import numpy as np
import pytest

from exactrank.experiments.benchmarks import KEBI, delete_labels, load_benchmarks
from exactrank.formats import Preferences
from exactrank.learn import Logistic, evaluate

PUBLISHED = """\
dataset,method,kendall_tau,reading,source
cold,RPC-logistic,0.9,order,First
cold,Low,0.1,position,Second
cold,High,0.2,position,Third
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delitem(KEBI, "cold")  # so that a made-up file may have the name
    rows = [f"{x},2,3,1\n{-x},1,2,3\n" for x in range(10, 25)]
    for name in ("cold", "plain"):
        (tmp_path / f"{name}.csv").write_text("A1,L1,L2,L3\n" + "".join(rows))
    (tmp_path / "published.csv").write_text(PUBLISHED)
    return tmp_path


@pytest.fixture
def run(cli, folder):
    return lambda *words: cli(
        "reproduce", "benchmarks", "--data", folder, "--learner", "logistic", *words
    )


def test_yeast_files_are_read_both_ways_and_the_others_as_positions(folder):
    wins = {
        (found.name, found.reading): found.dataset.target.before[0].sum(axis=1).tolist()
        for found in load_benchmarks(folder)
    }
    assert wins == {
        ("plain", "position"): [1, 0, 2],
        ("cold", "order"): [0, 2, 1],
        ("cold", "position"): [1, 0, 2],
    }


def test_a_published_figure_stands_only_beside_its_own_reading(run):
    lines = [" ".join(line.split()) for line in run().out.splitlines()]
    assert lines[2:5] == [
        "plain positions 30 3 1.000",
        "cold orders 30 3 1.000 0.900 0.900 RPC-logistic (First)",
        "cold positions 30 3 1.000 0.200 High (Third)",
    ]


def test_missing_labels_are_deleted_from_training_rows_only(run):
    def tau(missing):
        found = run("--dataset", "plain", "--missing", missing, "--json").json
        return found["datasets"][0]["results"][0]["kendall_tau"]

    assert (tau(0.2), tau(1)) == (1, 0)


def test_a_deleted_label_takes_all_its_pairs_with_it():
    complete = Preferences.from_positions(tuple("abcd"), np.tile(np.arange(4.0), (4000, 1)))
    pairs = delete_labels(complete, 0.3, seed=0).before
    assert not (pairs & ~complete.before).any()
    assert set(pairs.sum(axis=(1, 2))) == {0, 1, 3, 6}
    assert pairs.sum() / complete.before.sum() == pytest.approx(0.7**2, abs=0.02)


def test_a_deleted_label_is_tied_with_none():
    tiers = delete_labels(Preferences.from_positions(tuple("ab"), np.ones((1000, 2))), 0.3, 0).tiers
    assert (tiers == -1).mean() == pytest.approx(0.3, abs=0.03)


def test_an_interrupted_run_keeps_its_finished_folds(run, monkeypatch):
    train, calls = Logistic._train, []

    def interrupted_once(self, data):
        calls.append(len(data))
        if len(calls) == 11:
            raise KeyboardInterrupt
        return train(self, data)

    monkeypatch.setattr(Logistic, "_train", interrupted_once)
    assert run("--dataset", "plain").status == 130
    assert "1.000" in run("--dataset", "plain").out
    assert len(calls) == 10 * 2 + 1  # two contested pairs a fold, and the call that was cut short


@pytest.mark.parametrize(
    ("words", "files", "message"),
    [
        (["--missing", "30"], {}, "not a probability"),
        (["--missing", "nan"], {}, "not a probability"),
        (["--dataset", "warm"], {}, "has no warm.csv; it has cold, plain"),
        (["--data", "nowhere"], {}, "not a folder of label-ranking data sets"),
        ([], {"plain.csv": "x,class\n1,a\n2,b\n"}, "plain.csv has no ranked target"),
        ([], {"published.csv": "dataset,tau\ncold,1\n"}, "has no column 'method'"),
        ([], {"published.csv": PUBLISHED + "cold,X,nan,order,Y\n"}, "published.csv, line 5"),
        ([], {"published.csv": PUBLISHED + "cold,X\n"}, "published.csv, line 5"),
    ],
)
def test_bad_input_is_named(run, folder, words, files, message):
    for name, text in files.items():
        (folder / name).write_text(text)
    done = run(*words)
    assert done.status == 2
    assert message in done.err


@pytest.mark.filterwarnings("default")
def test_it_runs_without_published_figures(run, folder):
    (folder / "published.csv").unlink()
    done = run("--dataset", "plain")
    assert done.status == 0
    assert "no published figure is shown" in done.err


@pytest.mark.parametrize(("kept", "cause"), [(100, "100 rows"), (150, "other values")])
def test_a_benchmark_that_is_cut_short_or_altered_is_refused(run, folder, shared, kept, cause):
    header, _, *rows = (shared / "data/label-ranking/iris.csv").read_text().splitlines()
    (folder / "iris.csv").write_text("\n".join([header, *rows, rows[-1]][: kept + 1]))
    done = run("--dataset", "iris")
    assert (done.status, "iris.csv" in done.err, cause in done.err) == (2, True, True)


def test_logistic_regression_reaches_the_nine_published_rpc_figures(shared):
    names = ["iris", "glass", "vehicle", "vowel", "cold", "diau", "dtt", "heat", "spo"]
    folder = shared / "data" / "label-ranking"
    for benchmark in load_benchmarks(folder, names):
        for rpc in (x for x in benchmark.published if x.method == "RPC-logistic"):
            tau = evaluate(benchmark.dataset, Logistic(), "rpc").kendall_tau
            assert tau >= rpc.kendall_tau - 0.01, benchmark.name
            names.remove(benchmark.name)
    assert names == []
