"""A saved ranker gives the same answers in another process, and a bad file gets a clear error."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

from exactrank import InvalidInputError, LimitError
from exactrank.data import Features
from exactrank.learn import (
    C45,
    PR,
    RIC,
    RICP,
    RPC,
    Forest,
    Logistic,
    OneVsOne,
    Stump,
    load_model,
    save_model,
)
from exactrank.learn.learners import LEARNERS
from exactrank.learn.rankers import saved
from tests.learn.released.record import answers, data_sets

CLASSES, RANKINGS = data_sets()
ELSEWHERE = """
import json, sys
from exactrank.learn import load_model
from tests.learn.released.record import answers, data_sets
print(json.dumps([answers(load_model(path), data_sets()[0]) for path in sys.argv[1:]]))
"""


def every_ranker():
    costs = dict(zip("abcd", (3, 1, 2.5, 1), strict=True))
    for kind in LEARNERS.values():
        learner = Forest(trees=3) if kind is Forest else kind()
        for ranker in (
            PR(learner, costs=costs),
            RIC(learner, seed=5),
            RICP(learner, ties="frequency"),
            OneVsOne(learner),
        ):
            yield ranker.fit(CLASSES.features, CLASSES.target, CLASSES.weights)
        for loss in ("spearman", "kendall", "position"):
            yield RPC(learner, loss=loss).fit(RANKINGS.features, RANKINGS.target)
    yield OneVsOne().fit(CLASSES.features, CLASSES.target)


def test_every_learner_and_strategy_answers_identically_in_another_process(tmp_path):
    rankers = list(every_ranker())
    paths = [tmp_path / f"{k}.json" for k in range(len(rankers))]
    for ranker, path in zip(rankers, paths, strict=True):
        save_model(ranker, path)
        assert repr(load_model(path)).replace(".0", "") == repr(ranker)
    command, root = [sys.executable, "-c", ELSEWHERE, *paths], Path(__file__).parents[2]
    found = json.loads(subprocess.run(command, cwd=root, capture_output=True, check=True).stdout)
    assert found == [answers(ranker, CLASSES) for ranker in rankers]


@pytest.mark.parametrize("version", range(1, saved.FORMAT_VERSION + 1))
def test_files_of_each_version_load_and_answer_as_they_did(version):
    folder = Path(__file__).with_name(f"models-v{version}")
    said = json.loads((folder / "answers.json").read_text())
    assert len(said) >= 8
    for name, expected in said.items():
        found = answers(load_model(folder / f"{name}.json"), CLASSES[:6])
        assert all(found[key] == pytest.approx(expected[key]) for key in found), name


@pytest.mark.parametrize("labels", [[3, 1], [True, False], ["\ud800", "猫\n"], [(1, "a"), 2.5]])
def test_labels_keep_their_types(labels, tmp_path):
    save_model(PR(Stump()).fit([[0], [1]], labels, classes=labels), tmp_path / "m")
    assert repr(load_model(tmp_path / "m").predict([[0], [1]]).tolist()) == repr(labels)


def test_a_tree_deeper_than_json_can_nest(tmp_path):
    X, y = np.arange(1100.0)[:, None], np.arange(1100) % 2
    fitted = PR(C45()).fit(X, y, np.full(1100, 1000))
    save_model(fitted, tmp_path / "m")
    assert (load_model(tmp_path / "m").predict(X) == y).all()


@pytest.fixture
def path(tmp_path):
    save_model(PR(Forest(trees=1)).fit(CLASSES.features, CLASSES.target), tmp_path / "m.json")
    return tmp_path / "m.json"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-40], "is damaged"),
        (lambda text: b"", "is not a model file"),
        (lambda text: b"[" * 100_000, "is not a model file"),
        (lambda text: b"9" * 5000, "is not a model file"),
        (lambda text: b'{"version": 1}', "is not a model file"),
        (lambda text: pickle.dumps(Stump()), "is not a model file"),
        (lambda text: text.replace(b'"red"', b'"rod"'), "checksum"),
        (lambda text: text.replace(b'"version": 2,', b""), "is damaged"),
        (lambda text: text.replace(b'"version": 2', b'"version": 3'), "version 3.*upgrade"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(path, damage, message):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InvalidInputError, match=message):
        load_model(path)


def test_a_file_past_the_size_limit_is_refused_unread(path):
    with path.open("ab") as file:
        file.truncate(saved.MAX_FILE_BYTES + 1)  # sparse
    with pytest.raises(LimitError, match=r"m\.json.*500,000,001"):
        load_model(path)


def test_sigterm_while_a_model_is_written_leaves_only_the_old_file(path):
    before, program = (
        path.read_bytes(),
        """
import os, signal, sys
from exactrank.learn import RIC, Stump, save_model
os.fsync = lambda _: signal.raise_signal(signal.SIGTERM)
save_model(RIC(Stump()).fit([[0], [1]], ["a", "b"]), sys.argv[1])
""",
    )
    assert subprocess.run([sys.executable, "-c", program, path], check=False).returncode != 0
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], before)


def test_a_file_may_be_laid_out_again(path):
    document = json.loads(path.read_text())
    path.write_text(json.dumps(document, indent=2, sort_keys=True), "utf-8-sig", newline="\r\n")
    assert load_model(path).classes_.tolist() == list("abcd")


def loop_back(document):
    grove = document["fitted"]["model"]["groves"][0]
    grove["target"] = saved._encoded(np.zeros(grove["target"]["shape"], dtype=int))


@pytest.mark.parametrize(
    "edit",
    [
        lambda document: document["ranker"].update(kind="pathlib.Path"),
        lambda document: document["fitted"].pop("model"),
        lambda document: document["labels"].pop(),
        lambda document: document["fitted"]["attributes"]["items"].pop(),
        loop_back,
    ],
)
def test_parts_that_do_not_fit_are_refused_even_with_a_right_checksum(path, edit):
    document = json.loads(path.read_text())
    del document["sha256"]
    edit(document)
    path.write_text(json.dumps(document | {"sha256": saved._digest(document)}))
    with pytest.raises(InvalidInputError, match="is damaged"):
        load_model(path)


def changed(thing):
    """Copies of part of a document, each with one field out of range or of the wrong shape."""
    if isinstance(thing, dict) and thing["kind"] == "array":
        array = saved._decoded(thing)
        middle = np.arange(array.size).reshape(array.shape) == array.size // 2
        others = (array[..., :-1], *(np.where(middle, x, array) for x in (999, -999, np.nan)))
        yield from map(saved._encoded, others)
    elif isinstance(thing, dict):
        yield from (thing | {key: x} for key in thing if key != "kind" for x in changed(thing[key]))
    elif isinstance(thing, list) and thing:
        yield from (thing[:-1], *([*thing[:-1], x] for x in changed(thing[-1])))
    else:
        yield from (999, None, "x", [[]], -1.5)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "ranker", [PR(Forest(trees=2)), PR(C45()), RIC(Logistic()), RICP(Stump())], ids=repr
)
def test_with_any_field_changed_a_model_gives_probabilities_or_is_called_damaged(ranker, path):
    save_model(ranker.fit(CLASSES.features, CLASSES.target), path)
    document, refusals = json.loads(path.read_text()), []
    del document["sha256"]
    body = {key: document[key] for key in ("ranker", "labels")}
    edits = [{"fitted": x} for x in changed(document["fitted"] | {"kind": None})]
    for edit in (*edits, *changed(body | {"kind": None})):
        edited = document | edit
        path.write_text(json.dumps(edited | {"sha256": saved._digest(edited)}))
        try:
            loaded = load_model(path)
            rows = Features(loaded.attributes_, CLASSES.features.values)
            positions, p = loaded.predict_positions(rows), loaded.predict_proba(rows)
            loaded.predict_with_ties(rows[:1]), repr(loaded)
        except InvalidInputError as error:
            refusals.append(str(error))
        else:
            assert (np.sort(positions) == [1, 2, 3, 4]).all()
            assert p.min() >= 0
            assert p.sum(axis=1) == pytest.approx(1)
    assert len(refusals) > 10
    assert all("m.json is damaged" in text for text in refusals)


def test_a_loaded_model_prints_and_saves_as_it_did(path):
    save_model(fitted := RICP(C45()).fit(CLASSES.features, CLASSES.target), path)
    loaded = load_model(path)
    assert str(loaded.pair_models_["a", "b"]) == str(fitted.pair_models_["a", "b"])
    save_model(loaded, path)
    assert load_model(path).predict_ranking(CLASSES.features) == fitted.predict_ranking(
        CLASSES.features
    )


def test_a_loaded_model_and_its_positions_pickle_under_public_names(path):
    save_model(RPC(Stump()).fit(RANKINGS.features, RANKINGS.target), path)
    positions = (loaded := load_model(path)).predict(RANKINGS.features)
    data = pickle.dumps((loaded, positions))
    assert b"exactrank.learn." not in data
    model, table = pickle.loads(data)
    assert table.classes_ == positions.classes_
    assert table.tolist() == model.predict(RANKINGS.features).tolist() == positions.tolist()


def test_what_cannot_be_saved_leaves_the_file_alone(path):
    before = path.read_bytes()
    for thing, message in (
        (PR(GaussianNB()).fit([[0], [1]], [0, 1]), "GaussianNB"),
        (PR(Stump()).fit([[0]], [frozenset()]), "frozenset"),
        (PR(Stump()), "not fitted"),
        (Stump().fit([[0]], [0]), "only PR, RIC"),
    ):
        with pytest.raises(InvalidInputError, match=message):
            save_model(thing, path)
    assert path.read_bytes() == before
