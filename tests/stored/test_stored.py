"""All that the release at 11e0d88 stores still opens, whole, and answers as it did."""

import json
import lzma
import pickle
from pathlib import Path

import pytest

from exactrank.learn import load_model
from exactrank_proofs import check_certificate
from tests.cli.test_oracle_vectors import VECTORS, replayed
from tests.stored.record import content, predictions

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
