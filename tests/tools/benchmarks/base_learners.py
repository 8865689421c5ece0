"""CPU seconds and peak memory of the base learners: beside scikit-learn, and at ten times the rows.

python -m tests.tools.benchmarks.base_learners DATA [letter] [neighbours] [growth]

DATA holds uci/ and label-ranking/. Memory is the peak that Python and numpy allocate, in a run of
its own.
"""

import sys
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import MinMaxScaler
from sklearn.tree import DecisionTreeClassifier

from exactrank.cli.output import print_table
from exactrank.formats import read_dataset
from exactrank.learn import C45, RPC, Forest, NaiveBayes, Neighbours, Ripper, Stump

TRAINING_ROWS, SEEDS = 16_000, 3
SIZES = 20_000, 200_000


def seconds(learner, X, y):
    start = time.process_time()
    learner.fit(X, y)
    return time.process_time() - start


def megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:.0f}"


def on_pendigits(path):
    """Fit on nine tenths of the rows, and give the rest the probability of each pair's order."""
    data = read_dataset(path, ranking_columns="positions")
    tested = np.arange(len(data)) % 10 == 0
    training, queries = data[~tested], data.features.values[tested]
    X, pairs = training.features.values, np.triu_indices(len(data.labels), 1)

    def ours():
        return RPC(Neighbours()).fit(X, training.target).predict_relation(queries)[:, *pairs]

    def peer():
        scale = MinMaxScaler().fit(X).transform
        fitted = KNeighborsRegressor().fit(scale(X), training.target.before[:, *pairs])
        return fitted.predict(scale(queries))

    def timed(side):
        start = time.process_time()
        side()
        return time.process_time() - start

    # The peer keeps only some of the rows that tie for fifth nearest, and we keep all.
    scale = MinMaxScaler().fit(X).transform
    distances = KNeighborsRegressor(6).fit(scale(X), X).kneighbors(scale(queries))[0]
    untied = distances[:, 5] - distances[:, 4] > 1e-9
    np.testing.assert_allclose(ours()[untied], peer()[untied])
    mine, theirs = np.min([(timed(ours), timed(peer)) for _ in range(7)], axis=0)
    times = f"{mine:.3f}", f"{theirs:.3f}", f"{mine / theirs:.1f}"
    return [*times, megabytes(ours), megabytes(peer), f"{untied.sum()} of {len(queries)}"]


def on_letter(path):
    """The least time and the mean accuracy over some seeds, with the two sides taking turns."""
    letter = read_dataset(path)
    X, queries = np.split(letter.features.values, [TRAINING_ROWS])
    y, truth = np.split(letter.target.codes, [TRAINING_ROWS])
    contests = {
        "forest": lambda seed: (Forest(seed=seed), RandomForestClassifier(50, random_state=seed)),
        "C4.5": lambda seed: (C45(), DecisionTreeClassifier(random_state=seed)),
    }
    for name, sides in contests.items():
        runs = np.array(
            [
                [(seconds(side, X, y), side.score(queries, truth)) for side in sides(seed)]
                for seed in range(SEEDS)
            ]
        )
        (ours, peer), accuracies = runs[:, :, 0].min(axis=0), runs[:, :, 1].mean(axis=0)
        yield [name, *(f"{figure:.3f}" for figure in (ours, peer, ours / peer, *accuracies))]


def size(learner):
    """The nodes of a tree, or the conditions of a rule list."""
    if isinstance(learner, C45):
        return len(list(learner.model_.root.descendants()))
    if isinstance(learner, Ripper):
        return sum(map(len, learner.model_.rules))
    return learner.tree_.node_count if isinstance(learner, DecisionTreeClassifier) else ""


def fitted(learner, rows, columns, runs):
    """Time, size and memory on two overlapping classes, which two normal attributes tell apart."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns))
    y = X[:, :2].sum(axis=1) + rng.normal(size=rows) / 2 > 0
    least = min(seconds(learner, X, y) for _ in range(runs))
    return least, str(size(learner)), megabytes(partial(learner.fit, X, y))


def at_ten_times_the_rows():
    learners = [Stump(), NaiveBayes(), C45(), Ripper(), DecisionTreeClassifier(random_state=0)]
    for learner, columns in [(Stump(criterion="error"), 1), *((each, 8) for each in learners)]:
        (small, few, low), (large, many, high) = (
            fitted(learner, rows, columns, runs=3) for rows in SIZES
        )
        times = f"{small:.3f}", f"{large:.3f}", f"{large / small:.1f}"
        yield [repr(learner), str(columns), *times, few, many, low, high]


def main(folder, *parts):
    if "letter" in parts or not parts:
        rows = list(on_letter(Path(folder, "uci/letter.arff")))
        print_table(["learner", "fit", "peer", "ratio", "accuracy", "peer"], rows)
    if "neighbours" in parts or not parts:
        row = on_pendigits(Path(folder, "label-ranking/pendigits.csv"))
        print_table(["RPC(Neighbours())", "peer", "ratio", "MB", "peer", "compared"], [row])
    if "growth" in parts or not parts:
        header = ["learner", "attributes", "20,000 rows", "200,000 rows", "ratio"]
        print_table([*header, "size", "size", "MB", "MB"], list(at_ten_times_the_rows()))


if __name__ == "__main__":
    main(*sys.argv[1:])
