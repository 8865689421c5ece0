"""A pool and a Dask cluster give the results of one process, and get each data set once."""

import multiprocessing
import subprocess
import sys
import threading

import pytest

from exactrank.errors import ExactrankError, InvalidInputError
from exactrank.learn import Ripper, Stump
from exactrank.learn.learners.foreign import as_learner
from exactrank.learn.validation.evaluation import run_experiments
from exactrank.learn.validation.experiment import Experiment, Settings
from tests.learn.toy_learners import Always, Dies, Tracked, random_classes


def experiments(dataset, learner):
    return [
        Experiment(dataset, Settings(learner, strategy, "kfold:5", tie_budget=1))
        for strategy in ("pr", "ric", "ric-p")
    ]


@pytest.fixture(scope="module")
def expected():
    return run_experiments(experiments(random_classes(0), Ripper()))


def arrivals(log):
    """How many processes got the data set, given that none got it twice."""
    processes = log.read_text().split()
    assert len(processes) == len(set(processes))
    return len(processes)


def test_a_pool(expected, tmp_path):
    dataset = Tracked(random_classes(0), tmp_path / "log")
    assert run_experiments(experiments(dataset, Ripper()), jobs=2) == expected
    assert 1 <= arrivals(tmp_path / "log") <= 2


def test_a_pool_reports_a_dead_worker(tmp_path):
    with pytest.raises(ExactrankError, match="a worker process died"):
        run_experiments(experiments(random_classes(0), Dies(Stump(), tmp_path / "dead")), jobs=2)


def test_a_learner_that_cannot_be_copied_or_sent_is_refused():
    with pytest.raises(InvalidInputError, match="Always"):
        as_learner(Always(0, threading.Lock()))
    learner = as_learner(Always(0, lambda: None))
    with pytest.raises(InvalidInputError, match="cannot be sent to another process"):
        run_experiments(experiments(random_classes(0), learner), jobs=2)


def test_ctrl_c_ends_a_pool_without_a_traceback(monkeypatch):
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    errors = []
    monkeypatch.setattr(threading, "excepthook", errors.append)
    with pytest.raises(KeyboardInterrupt):
        run_experiments(experiments(random_classes(0), Ripper()), jobs=2, report=interrupt)
    assert (errors, multiprocessing.active_children()) == ([], [])


def test_a_dask_cluster_whose_worker_dies(expected, tmp_path):
    distributed = pytest.importorskip("distributed")
    dataset, learner = (
        Tracked(random_classes(0), tmp_path / "log"),
        Dies(Ripper(), tmp_path / "dead"),
    )
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path,
    ) as cluster:
        found = run_experiments(experiments(dataset, learner), scheduler=cluster.scheduler_address)
        assert not any(name.startswith("exactrank") for name in cluster.scheduler.worker_plugins)
    assert (tmp_path / "dead").exists()
    assert found == expected
    assert 2 <= arrivals(tmp_path / "log") <= 3  # the third is the dead worker's successor


def test_a_scheduler_address_must_make_sense():
    pytest.importorskip("distributed")
    with pytest.raises(InvalidInputError, match="Dask scheduler"):
        run_experiments(experiments(random_classes(0), Stump()), scheduler="nonsense://")


def test_a_scheduler_that_lacks_exactrank_gets_one_line(cli, tmp_path):
    pytest.importorskip("distributed")
    code = (
        "import sys; sys.modules['exactrank'] = None; from distributed import LocalCluster\n"
        "cluster = LocalCluster(n_workers=1, processes=False, protocol='tcp', host='127.0.0.1',\n"
        "    dashboard_address=None, scheduler_kwargs={'dashboard_address': '127.0.0.1:0'})\n"
        "print(cluster.scheduler_address, flush=True); sys.stdin.read(); cluster.close()"
    )
    (tmp_path / "d.csv").write_text("x,y\n1,a\n2,b\n3,a\n4,b\n")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, text=True, **pipes) as other:
        words = (
            "--learner",
            "stump",
            "--strategy",
            "pr",
            "--scheduler",
            other.stdout.readline().strip(),
        )
        done = cli("evaluate", tmp_path / "d.csv", *words)
        other.communicate()
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert "the Dask scheduler and every worker need exactrank" in done.err
