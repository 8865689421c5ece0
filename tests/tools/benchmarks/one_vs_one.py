"""One-vs-one on letter beside scikit-learn's OneVsOneClassifier, and the duels QWeighted asks.

Run as `python -m tests.tools.benchmarks.one_vs_one DIR/letter.arff`. The first 16,000 rows
train and the last 4,000 are predicted.
Both sides get the same standardised arrays, on which scikit-learn's
solver is at its fastest. Times are CPU seconds, the least of three runs.
"""

import sys
import time

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsOneClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import scale
from sklearn.tree import DecisionTreeClassifier

from exactrank.cli.output import print_table
from exactrank.formats import read_dataset
from exactrank.learn import Logistic, NaiveBayes, OneVsOne, Stump

TRAINING_ROWS = 16_000
PEERS = {
    "logistic": (Logistic(), LogisticRegression()),
    "naive Bayes": (NaiveBayes(), GaussianNB()),
    "stump": (Stump(criterion="error"), DecisionTreeClassifier(max_depth=1, random_state=0)),
}


def timed(estimator, X, y, queries, runs=3):
    """The seconds to fit and to predict, and the predictions."""
    fits, predictions = [], []
    for _ in range(runs):
        start = time.process_time()
        model = clone(estimator).fit(X, y)
        fitted = time.process_time()
        predicted = model.predict(queries)
        fits.append(fitted - start)
        predictions.append(time.process_time() - fitted)
    return min(fits), min(predictions), predicted


def tenfold(X, rng):
    """Ten noisy copies of each row, rounded to whole numbers as letter's attributes are."""
    return np.round(np.tile(X, (10, 1)) + rng.normal(scale=0.3, size=(10 * len(X), X.shape[1])))


def main(path):
    letter = read_dataset(path)
    raw, y = letter.features.values, letter.target.codes
    X, queries = np.split(scale(raw), [TRAINING_ROWS])
    y, truth = np.split(y, [TRAINING_ROWS])
    rng = np.random.default_rng(0)
    more = scale(np.vstack([tenfold(part, rng) for part in np.split(raw, [TRAINING_ROWS])]))
    more_X, more_queries = np.split(more, [10 * TRAINING_ROWS])
    speeds, growth = [], []
    for name, (learner, peer) in PEERS.items():
        ours = timed(OneVsOne(learner), X, y, queries)
        theirs = timed(OneVsOneClassifier(peer), X, y, queries)
        larger = timed(OneVsOne(learner), more_X, np.tile(y, 10), more_queries, runs=2)
        accuracies = [np.mean(side[2] == truth) for side in (ours, theirs)]
        figures = [ours[0], theirs[0], ours[1], theirs[1], *accuracies]
        speeds.append([name, *(f"{figure:.3f}" for figure in figures)])
        duels = OneVsOne(learner).fit(X, y).predict_top(queries).duels.mean()
        growth.append([name, *(f"{larger[k] / ours[k]:.1f}" for k in (0, 1)), f"{duels:.1f}"])
    print_table(["learner", "fit", "peer", "predict", "peer", "accuracy", "peer"], speeds)
    print()
    print_table(["learner", "fit, 10 × the rows", "predict, 10 × the rows", "duels of 325"], growth)


if __name__ == "__main__":
    main(sys.argv[1])
