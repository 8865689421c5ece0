"""CPU seconds to fit each base learner to 20,000 and to 200,000 rows.

python -m tests.benchmarks.base_learners
"""

import time

import numpy as np

from exactrank.learn import C45, NaiveBayes, Ripper, Stump


def seconds(learner, rows, columns):
    """Two classes that overlap, told apart by the first two normal attributes."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns))
    y = X[:, :2].sum(axis=1) + rng.normal(size=rows) / 2 > 0
    start = time.process_time()
    learner.fit(X, y)
    return time.process_time() - start


def main():
    print(f"{'learner':26}{'attributes':>11}{'20,000':>9}{'200,000':>9}{'ratio':>7}")
    learners = [Stump(), NaiveBayes(), C45(), Ripper()]
    for learner, columns in [(Stump(criterion="error"), 1), *((each, 8) for each in learners)]:
        small, large = (seconds(learner, rows, columns) for rows in (20_000, 200_000))
        print(f"{learner!r:26}{columns:11}{small:9.3f}{large:9.3f}{large / small:7.1f}", flush=True)


if __name__ == "__main__":
    main()
