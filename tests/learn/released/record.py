"""Records what a release pickles and answers: `python -m tests.learn.released.record FOLDER`.

Run it with that release installed. The files beside this one come from version 0.1.0.
"""

import json
import lzma
import pickle
import sys
from pathlib import Path

import numpy as np

from exactrank import learn
from exactrank.formats import Attribute, Classes, Dataset, Features, Preferences

FIGURES = ("position_error", "c_distribution", "sampled_rows", "kendall_tau", "spearman_rho")


class Threshold:
    """Someone else's classifier."""

    def fit(self, X, y, sample_weight=None):
        self.labels_, self.cut_ = np.unique(y), X[:, 0].mean()

    def predict(self, X):
        return self.labels_[np.where(X[:, 0] > self.cut_, -1, 0)]


def data_sets(rows=36):
    """One with classes, of which the last has no rows, and one with partial rankings."""
    k = np.arange(rows)
    values = np.column_stack([k % 3 * 2 + k * 7 % 5 * 0.7, (k + k // 7) % 3])
    values[::11, 0] = values[5::13, 1] = np.nan
    features = Features((Attribute("size"), Attribute("colour", ("red", "green", "blue"))), values)
    positions = (np.arange(4) + (k % 3 + k // 30)[:, None]) % 4.0
    positions[::5, 1] = np.nan
    targets = Classes(tuple("abcd"), k % 3), Preferences.from_positions(tuple("abcd"), positions)
    return [Dataset(features, target, 1.0 + k % 2) for target in targets]


def learners():
    plain = (learn.Stump, learn.NaiveBayes, learn.C45, learn.Ripper, learn.Logistic)
    return [*(kind() for kind in plain), learn.Forest(trees=2)]


def estimators(classes, rankings):
    """Unfitted estimators, each with the data set to fit it on."""
    found = [(learner, classes) for learner in [*learners(), learn.OneVsOne()]]
    for learner in [*learners(), Threshold()]:
        rankers = (learn.PR, learn.RIC, learn.RICP, learn.RPC, learn.OneVsOne)
        found += [(ranker(learner, seed=3), classes) for ranker in rankers]
        found.append((learn.RPC(learner, loss="kendall", votes="hard"), rankings))
    return found


def fitted(estimator, data):
    return pickle.loads(pickle.dumps(estimator)).fit(data.features, data.target, data.weights)


def answers(estimator, data):
    """All that a fitted estimator says about these rows."""
    ranks = isinstance(estimator, learn.RPC)  # whose predict gave the top label in 0.1.0
    same_kind = ranks == isinstance(data.target, Preferences)
    said = {"score": estimator.score(data.features, data.target)} if same_kind else {}
    for method in ("predict", "predict_proba", "predict_relation", "predict_votes"):
        if hasattr(estimator, method):
            said[method] = getattr(estimator, method)(data.features).ravel().tolist()
    if ranks:
        said["predict"] = estimator.classes_[estimator.predict(data.features).argmin(1)].tolist()
    if hasattr(estimator, "predict_ranking"):
        return said | {"rankings": list(map(str, estimator.predict_ranking(data.features)))}
    return said | {"text": str(estimator)}


def evaluations(classes, rankings):
    tasks = [(classes, name) for name in ("pr", "ric", "ric-p", "rpc", "ovo")]
    tasks += [(rankings, name) for name in ("ric-p", "rpc", "ovo")]
    return [learn.evaluate(data, learn.Stump(), name, protocol="loo") for data, name in tasks]


def record(folder):
    classes, rankings = data_sets()
    cases = [(e, fitted(e, data), data) for e, data in estimators(classes, rankings)]
    results = evaluations(classes, rankings)
    stored = {
        "cases": cases,
        "evaluations": results,
        "scorer": learn.scorer("top_k", k=2),
        "top": cases[6][1].predict_top(classes.features),
    }
    (folder / "stored.pickle.xz").write_bytes(lzma.compress(pickle.dumps(stored)))
    said = {
        "cases": [answers(model, data[:6]) for _, model, data in cases],
        "evaluations": [[getattr(result, name) for name in FIGURES] for result in results],
    }
    (folder / "answers.json").write_text(json.dumps(said) + "\n")


if __name__ == "__main__":
    from tests.learn.released.record import record  # so that pickles name this module

    record(Path(sys.argv[1]))
