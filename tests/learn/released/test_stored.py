"""What release 0.1.0 pickled still loads, and gives the answers that it gave then."""

import copy
import json
import lzma
import pickle
from pathlib import Path

import pytest
from sklearn.base import clone

from exactrank.learn import load_model, save_model
from tests.learn.released.record import FIGURES, answers, data_sets, evaluations, fitted

FOLDER = Path(__file__).parent
SAID = json.loads((FOLDER / "answers.json").read_text())


@pytest.fixture(scope="module")
def stored():
    return pickle.loads(lzma.decompress((FOLDER / "stored.pickle.xz").read_bytes()))


def test_estimators_answer_as_before_whether_they_were_fitted_then_or_now(stored):
    for (unfitted, model, data), said in zip(stored["cases"], SAID["cases"], strict=True):
        if type(unfitted) is not type(model):  # an RPC that was fitted on classes
            unfitted = clone(model)
        # Naive Bayes then put a class without rows at 0, so only its stored models are the same.
        changed = "NaiveBayes" in repr(model)
        for estimator in (model,) if changed else (model, fitted(unfitted, data)):
            found = answers(estimator, data[:6])
            for key, expected in said.items():
                assert found[key] == pytest.approx(expected, abs=1e-9), (repr(model), key)


def test_a_ranker_that_was_pickled_takes_costs_and_can_be_saved(stored, tmp_path):
    for (_, model, data), said in zip(stored["cases"], SAID["cases"], strict=True):
        if "rankings" in said and "Threshold" not in repr(model):
            save_model(model, tmp_path / "m")
            loaded = load_model(tmp_path / "m").predict_with_ties(data.features[:6])
            assert [">".join(prediction.order) for prediction in loaded] == said["rankings"]
    _, ranker, data = copy.deepcopy(stored["cases"][7])
    ranker.set_params(costs={"a": 1, "b": 1e-9, "c": 1, "d": 1})
    p = ranker.predict_proba(data.features)[:, 1]
    assert ((ranker.predict(data.features) == "b") == (p > 0)).all()


def test_evaluations_are_as_before(stored):
    for results in (stored["evaluations"], evaluations(*data_sets())):
        for result, said in zip(results, SAID["evaluations"], strict=True):
            for name, expected in zip(FIGURES, said, strict=True):
                assert getattr(result, name) == pytest.approx(expected)


def test_a_scorer_and_top_labels(stored):
    _, model, data = stored["cases"][6]
    assert stored["top"].labels.tolist() == model.predict(data.features).tolist()
    missed = [
        ranking.position(data.labels[code]) > 2
        for ranking, code in zip(
            model.predict_ranking(data.features), data.target.codes, strict=True
        )
    ]
    assert stored["scorer"](model, data.features, data.target) == -sum(missed) / len(missed)
