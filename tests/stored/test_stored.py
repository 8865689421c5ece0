"""All that the release at 11e0d88 stores still opens, whole, and answers as it did."""

import io
import json
import lzma
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from exactrank.learn import Stump, load_model
from exactrank_proofs import check_certificate
from tests.cli.test_oracle_vectors import VECTORS, replayed
from tests.stored.record import content, predictions
from tests.tools.api_page import MODULES

FOLDER = Path(__file__).with_name("11e0d88")
PICKLES = pickle.loads(lzma.decompress((FOLDER / "pickles.xz").read_bytes()))
FILES = json.loads(lzma.decompress((FOLDER / "files.json.xz").read_bytes()))


def assert_predicts(estimator, said):
    found = predictions(estimator)
    for method, expected in said.items():
        assert found[method] == pytest.approx(expected, abs=1e-9), (repr(estimator), method)


def within(found, stored):
    """What was found, less the fields that later releases added."""
    if isinstance(stored, dict):
        return {name: within(found[name], stored[name]) for name in stored}
    if isinstance(stored, list) and len(found) == len(stored):
        return list(map(within, found, stored))
    return found


@pytest.mark.parametrize("name", FILES["values"])
def test_a_pickled_value_holds_what_it_held(name):
    value, stored = pickle.loads(PICKLES[name]), FILES["values"][name]
    for copy in (value, pickle.loads(pickle.dumps(value))):
        assert within(content(copy), stored) == stored


def test_pickled_estimators_predict_as_they_did():
    estimators = pickle.loads(PICKLES["estimators"])
    for estimator, said in zip(estimators, FILES["estimators"], strict=True):
        assert_predicts(estimator, said)


@pytest.mark.parametrize("name", ["profile", "kemeny", "prediction", "decision"])
def test_a_pickle_opens_before_anything_is_imported(name):
    script = "import pickle, sys; pickle.load(sys.stdin.buffer)"
    subprocess.run([sys.executable, "-c", script], input=PICKLES[name], check=True)


@pytest.mark.parametrize("protocol", [2, 3, 5])
def test_new_pickles_open_in_each_protocol(protocol):
    for name in ("kemeny", "ric_p", "root", "evaluation", "top"):
        value = pickle.loads(PICKLES[name])
        assert content(pickle.loads(pickle.dumps(value, protocol))) == content(value)
    estimator = pickle.loads(PICKLES["estimators"])[-1]
    assert_predicts(pickle.loads(pickle.dumps(estimator, protocol)), FILES["estimators"][-1])


def test_a_stump_opens_in_the_text_protocol():
    (stump, said), *_ = (
        pair
        for pair in zip(pickle.loads(PICKLES["estimators"]), FILES["estimators"], strict=True)
        if isinstance(pair[0], Stump)
    )
    test = stump.model_.test
    vars(stump.model_)["test"] = tuple.__new__(type(test), test[:3])  # as the release held it
    assert_predicts(pickle.loads(pickle.dumps(stump, 0)), said)


def test_new_pickles_name_only_public_packages():
    named = set()

    class Reader(pickle.Unpickler):
        def find_class(self, module, name):
            named.add((module, name))
            return super().find_class(module, name)

    Reader(io.BytesIO(pickle.dumps(list(map(pickle.loads, PICKLES.values()))))).load()
    assert ("exactrank.learn", "RPC") in named
    assert [x for x in named if x[0].startswith("exactrank") and x[0] not in MODULES] == []


def test_saved_models_predict_as_they_did(tmp_path):
    for text, said in FILES["models"]:
        (tmp_path / "model").write_text(text)
        assert_predicts(load_model(tmp_path / "model"), said)


@pytest.mark.parametrize("name", FILES["certificates"])
def test_a_certificate_is_valid(name):
    assert check_certificate(json.loads(FILES["certificates"][name]))


@pytest.mark.parametrize("name", FILES["vectors"])
def test_vectors_hold(name):
    stored = json.loads(FILES["vectors"][name])
    VECTORS.validate(stored)
    results = [replayed(stored["op"], case)[1]["result"] for case in stored["cases"]]
    assert results == [case["expect"] for case in stored["cases"]]
