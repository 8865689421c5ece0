"""Saved folds are reused where the data and settings are the same, and the result still holds."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path

import pytest

from exactrank.errors import InvalidInputError
from exactrank.learn import C45, Stump
from exactrank.learn.learners.foreign import as_learner
from exactrank.learn.validation import saved
from exactrank.learn.validation.evaluation import run_experiments
from exactrank.learn.validation.experiment import Experiment, Settings
from tests.learn.released.record_folds import NOW_WRONG, STILL_RIGHT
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


def test_version_1_opens_and_a_newer_version_is_refused(tmp_path):
    dataset, settings = only_classes([0, 0, 1, 0, 1, 1], 2), Settings(Stump(), "pr", "split:3")
    frozen = json.loads(Path(__file__).with_name("saved-fold-v1.json").read_text())
    name = hashlib.sha256(json.dumps(frozen["key"]).encode()).hexdigest()[:32]
    (file := tmp_path / f"Stump-pr-{name}.json").write_text(json.dumps(frozen))
    (result,), found = run(tmp_path, dataset, settings)
    assert (result["coin"].position_error, found) == (5 / 3, 1)
    file.write_text(json.dumps(frozen | {"version": 2}))
    with pytest.raises(InvalidInputError, match="format version 2"):
        run(tmp_path, dataset, settings)


@pytest.fixture(params=["bde197b", "11e0d88"])
def released(request, tmp_path, case):
    """The files that this release saved for the case, put in the folder."""
    files = json.loads((Path(__file__).parent / f"released/folds-{request.param}.json").read_text())
    for name, text in files[case].items():
        (tmp_path / name).write_text(text)
    return files[case]


def sums(texts):
    return sorted(json.loads(text)["sums"]["coin"] for text in texts)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", STILL_RIGHT)
def test_a_releases_folds_are_reused_where_they_still_hold(tmp_path, case, released):
    dataset, settings = STILL_RIGHT[case].dataset, STILL_RIGHT[case].settings
    if case == "c45":  # as `reproduce table1` has it now
        settings = replace(settings, learner=C45(least_gap=1e-5))
    assert run(tmp_path, dataset, settings) == (run(None, dataset, settings)[0], len(released))
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == released


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", NOW_WRONG)
def test_a_fold_that_a_fault_changed_is_computed_again_and_its_file_kept(tmp_path, case, released):
    dataset, settings = NOW_WRONG[case].dataset, NOW_WRONG[case].settings
    with pytest.warns(UserWarning, match=r"^1 .*0\.1\.0") as said:
        result, found = run(tmp_path, dataset, settings)
    assert (result, found, len(said)) == (run(None, dataset, settings)[0], 0, 1)
    files = {file.name: file.read_text() for file in tmp_path.iterdir()}
    assert {name: files.pop(name) for name in released} == released
    assert sums(files.values()) != sums(released.values())
    assert run(tmp_path, dataset, settings) == (result, 1)
