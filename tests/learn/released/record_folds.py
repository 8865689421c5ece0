"""Records a release's saved folds: `python -m tests.learn.released.record_folds FILE`.

Run it with that release installed. Each file is named after the commit that wrote it.
"""

import json
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from exactrank import learn
from exactrank.formats import Attribute, Classes, Dataset, Features, Preferences
from exactrank.learn.validation.evaluation import run_experiments
from exactrank.learn.validation.experiment import Experiment, Settings

ROWS = np.arange(24)


def classes(x, codes, weight=1.0):
    features = Features((Attribute("x"),), np.array(x, dtype=float)[:, None])
    return Dataset(features, Classes(tuple("abc"), np.array(codes)), np.full(len(x), weight))


def rankings(positions):
    return replace(WHOLE, target=Preferences.from_positions(tuple("abc"), positions))


def experiment(dataset, learner, strategy, protocol="kfold:2"):
    return Experiment(dataset, Settings(learner, strategy, protocol))


WHOLE = classes(ROWS % 3 * 4 + ROWS % 7, ROWS % 3)
DECIMALS = classes((ROWS % 3 * 4 + ROWS % 7) / 10, ROWS % 3)
POSITIONS = (ROWS[:, None] * [1, 1, 1] + [0, 1, 2]) % 3 + 1.0
STILL_RIGHT = {
    "c45": experiment(DECIMALS, learn.C45(), "ric"),
    "ripper": experiment(DECIMALS, learn.Ripper(), "ric-p"),
    "stump": experiment(WHOLE, learn.Stump(), "ric", "loo"),
    "stump far from 0": experiment(classes(10**6 + ROWS % 7, ROWS % 3), learn.Stump(), "pr"),
    "naive-bayes": experiment(DECIMALS, learn.NaiveBayes(), "pr", "loo"),
    "logistic": experiment(rankings(POSITIONS), learn.Logistic(), "rpc"),
    "forest": experiment(rankings(POSITIONS), learn.Forest(trees=3), "rpc"),
}
NOW_WRONG = {
    "shares as weights": experiment(
        classes(ROWS % 3, ROWS % 3, 1 / 24), learn.Ripper(), "pr", "split:18"
    ),
    "a half-way value": experiment(
        classes([0.1, 0.7, 0.4], [0, 1, 0]), learn.Stump(), "pr", "split:2"
    ),
    "a value within the margin": experiment(
        classes([-400_000, 399_999, 0], [0, 1, 0]), learn.Stump(), "pr", "split:2"
    ),
    "close values": experiment(
        classes([1000, *(ROWS % 3 * 1e-7)], [2, *(ROWS % 3)]), learn.C45(), "pr", "split:19"
    ),
    "a class without values": experiment(
        classes([*[np.nan] * 6, 1000, 1001, 1002, 1001], [0] * 6 + [1, 1, 1, 0]),
        learn.NaiveBayes(),
        "pr",
        "split:9",
    ),
    "a class without rows": experiment(
        classes([10, 11, 20, 21, 0], [0, 0, 1, 1, 2]), learn.NaiveBayes(), "pr", "split:4"
    ),
    "a far origin": experiment(
        classes([3e9 + 0.1, 3e9 + 0.7, 3e9 + 0.4], [0, 1, 0]), learn.Forest(), "pr", "split:2"
    ),
    "ties": experiment(rankings(POSITIONS.clip(max=2)), learn.Ripper(), "rpc", "split:18"),
}


def saved_files(experiment):
    with tempfile.TemporaryDirectory() as folder:
        run_experiments([experiment], saved=Path(folder))
        return {file.name: file.read_text() for file in sorted(Path(folder).iterdir())}


if __name__ == "__main__":
    files = {name: saved_files(each) for name, each in (STILL_RIGHT | NOW_WRONG).items()}
    Path(sys.argv[1]).write_text(json.dumps(files) + "\n")
