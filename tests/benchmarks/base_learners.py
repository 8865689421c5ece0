"""CPU seconds to fit the base learners: on letter beside scikit-learn, and at ten times the rows.

python -m tests.benchmarks.base_learners DIR/letter.arff
"""

import sys
import time

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from exactrank.cli.output import print_table
from exactrank.formats import read_dataset
from exactrank.learn import C45, Forest, NaiveBayes, Ripper, Stump

TRAINING_ROWS, SEEDS = 16_000, 3
SIZES = 20_000, 200_000


def seconds(learner, X, y):
    start = time.process_time()
    learner.fit(X, y)
    return time.process_time() - start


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
    """Time and size on two classes that overlap, told apart by the first two normal attributes."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns))
    y = X[:, :2].sum(axis=1) + rng.normal(size=rows) / 2 > 0
    return min(seconds(learner, X, y) for _ in range(runs)), size(learner)


def at_ten_times_the_rows():
    learners = [Stump(), NaiveBayes(), C45(), Ripper(), DecisionTreeClassifier(random_state=0)]
    for learner, columns in [(Stump(criterion="error"), 1), *((each, 8) for each in learners)]:
        (small, few), (large, many) = (fitted(learner, rows, columns, runs=2) for rows in SIZES)
        times = f"{small:.3f}", f"{large:.3f}", f"{large / small:.1f}"
        yield [repr(learner), str(columns), *times, str(few), str(many)]


def main(path):
    print_table(["learner", "fit", "peer", "ratio", "accuracy", "peer"], list(on_letter(path)))
    print()
    header = ["learner", "attributes", "20,000 rows", "200,000 rows", "ratio", "size", "size"]
    print_table(header, list(at_ten_times_the_rows()))


if __name__ == "__main__":
    main(sys.argv[1])
