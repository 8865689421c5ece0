"""`exactrank rank` printing its table, beside the same command printing CSV.

Run as `python -m tests.tools.benchmarks.rank_output`. Times are CPU seconds of the whole command
but for its imports, the least of three runs, with the output thrown away.
"""

import os
import time
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from exactrank.cli.main import main as exactrank

ROWS, LABELS, ATTRIBUTES = 50_000, 8, 4


def seconds(file, strategy, form):
    command = ["rank", file, file, "--learner", "naive-bayes", "--strategy", strategy]
    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere):
        start = time.process_time()
        assert exactrank([*command, "--format", form]) == 0
        return time.process_time() - start


def main():
    rng = np.random.default_rng(0)
    classes = rng.integers(LABELS, size=ROWS)
    values = rng.normal(rng.normal(size=(LABELS, ATTRIBUTES))[classes]).round(2).tolist()
    header = ",".join([*(f"x{j}" for j in range(ATTRIBUTES)), "class"])
    rows = (",".join([*map(str, row), f"c{k}"]) for row, k in zip(values, classes, strict=True))
    print(f"{'strategy':10}{'table':>7}{'CSV':>7}{'ratio':>7}")
    with TemporaryDirectory() as folder:
        (file := Path(folder, "rows.csv")).write_text("\n".join([header, *rows]))
        for strategy in ("pr", "rpc"):
            table, csv = (
                min(seconds(str(file), strategy, form) for _ in range(3))
                for form in ("table", "csv")
            )
            print(f"{strategy:10}{table:7.2f}{csv:7.2f}{table / csv:7.2f}")


if __name__ == "__main__":
    main()
