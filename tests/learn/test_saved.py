"""Saved folds are reused exactly when data, settings and version are the same."""

import importlib
import json
from dataclasses import replace
from pathlib import Path

import pytest

from exactrank.errors import InvalidInputError
from exactrank.learn import Stump
from exactrank.learn.learners.foreign import as_learner
from exactrank.learn.validation import saved
from exactrank.learn.validation.evaluation import run_experiments
from exactrank.learn.validation.experiment import Experiment, Settings
from tests.learn.toy_learners import Always, only_classes, random_classes

DATA, SETTINGS = random_classes(0), Settings(Stump(), "ric", "kfold:4")


def run(folder, dataset=DATA, settings=SETTINGS):
    """The result, and how many folds were found saved."""
    reports = []
    experiment = Experiment(dataset, settings)
    result = run_experiments(
        [experiment], saved=folder, report=lambda done, _: reports.append(done)
    )
    return result, reports[0]


def test_a_second_run_repeats_nothing(tmp_path):
    result, found = run(tmp_path)
    assert (found, result) == (0, run(None)[0])
    assert run(tmp_path) == (result, 4)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[: len(text) // 2],
        lambda text: b"",
        lambda text: b"\xff\x00" + text,
        lambda text: b"[" * 100_000,
        lambda text: b"[1]",
        lambda text: text.replace(b'"coin": [', b'"coin": [1'),
        lambda text: text.replace(b'"coin": [', b'"coin": [9, '),
        lambda text: text.replace(b"kfold:4", b"kfold:5"),
    ],
)
def test_a_damaged_file_is_computed_again(tmp_path, damage):
    result, _ = run(tmp_path)
    file = min(tmp_path.iterdir())
    file.write_bytes(damage(file.read_bytes()))
    assert run(tmp_path) == (result, 3)
    assert run(tmp_path) == (result, 4)


def test_any_change_is_new_work(tmp_path, monkeypatch):
    run(tmp_path)
    for change in (
        {"learner": Stump(criterion="error")},
        {"strategy": "ric-p"},
        {"ties": ("frequency",)},
        {"seed": 1},
        {"tie_budget": 0},
    ):
        assert run(tmp_path, settings=replace(SETTINGS, **change))[1] == 0
    features = replace(DATA.features, values=DATA.features.values * [2, 1])
    assert run(tmp_path, replace(DATA, features=features))[1] == 0
    assert run(tmp_path, replace(DATA, weights=DATA.weights * 2))[1] == 0
    monkeypatch.setattr(saved, "RESULTS_VERSION", "99")
    assert run(tmp_path)[1] == 0


def test_the_work_of_someone_elses_learner_is_not_reused(tmp_path):
    dataset = only_classes([0, 1, 0, 0], 2)
    for answer, error in ((0, 1), (1, 2)):
        settings = Settings(as_learner(Always(answer)), "pr", "split:2")
        (result,), found = run(tmp_path, dataset, settings)
        assert (result["coin"].position_error, found) == (error, 0)


def test_version_1_opens_and_a_newer_version_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("exactrank.__version__", "99")
    importlib.reload(saved)
    now = saved.RESULTS_VERSION
    monkeypatch.setattr(saved, "RESULTS_VERSION", "0.1.0")
    dataset, settings = only_classes([0, 0, 1, 0, 1, 1], 2), Settings(Stump(), "pr", "split:3")
    run(tmp_path, dataset, settings)
    (file,) = tmp_path.iterdir()
    frozen = Path(__file__).with_name("saved-fold-v1.json").read_text()
    file.write_text(frozen)
    (result,), found = run(tmp_path, dataset, settings)
    assert (result["coin"].position_error, found) == (5 / 3, 1)
    file.write_text(json.dumps(json.loads(frozen) | {"version": 2}))
    with pytest.raises(InvalidInputError, match="format version 2"):
        run(tmp_path, dataset, settings)
    file.write_text(frozen)
    monkeypatch.setattr(saved, "RESULTS_VERSION", now)  # whose figures may differ
    assert run(tmp_path, dataset, settings)[1] == 0
