"""Trees, rules and forests of some size come out as release 0.1.0 fitted them.

Its saved folds stay valid only while they do. `python -m tests.learn.released.test_models`, with
that release installed, prints the digests.
"""

import hashlib
from itertools import product

import numpy as np

from exactrank.formats import Attribute, Features
from exactrank.learn import C45, Forest, Ripper

RELEASED = {
    "C45": "eab9dc50 f0f565c0 a8377b4f a6a6eab3 eb86d698 a34ae458",
    "Ripper": "fa2ad093 8b188ad1 ec25ee72 3217ec96 69f94330 5f24db1f",
    "Forest": "afb95be3 2287291c 8fecf607 6bdaa2bb 87dc5f92 26ef2b2f",
}


def digests(learner, rows=900):
    """Of the fitted probabilities: with 2 and 5 classes, each plain, with gaps and with weights."""
    found = []
    for m, kind in product((2, 5), ("plain", "gaps", "weights")):
        rng = np.random.default_rng(m)
        X = np.column_stack([rng.random((rows, 2)), rng.integers([4, 9], size=(rows, 2))])
        y = (X @ [4, 2, 1, 0.2] + rng.random(rows) * 2).astype(int) * m // 12
        X[rng.random(X.shape) < 0.1 * (kind == "gaps")] = np.nan
        names = Attribute("a"), Attribute("b"), Attribute("c", tuple("uvwx")), Attribute("d")
        weights = 0.5 + rng.random(rows) if kind == "weights" else None
        p = learner.fit(Features(names, X), y, weights).predict_proba(Features(names, X))
        found.append(hashlib.sha256(np.round(p * 999_983).astype("<i8")).hexdigest()[:8])
    return " ".join(found)


def every_digest():
    return {type(each).__name__: digests(each) for each in (C45(), Ripper(), Forest(trees=3))}


def test_the_models_are_those_of_the_release():
    assert every_digest() == RELEASED


if __name__ == "__main__":
    print(every_digest())
