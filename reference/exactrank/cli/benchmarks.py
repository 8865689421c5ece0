"""The command `benchmarks`."""

import argparse
from dataclasses import asdict
from pathlib import Path
from typing import cast

from exactrank.cli.learning import (
    LEARNER_HELP,
    add_seed,
    add_work_folder,
    add_worker_options,
    load_learner,
    score_folds,
)
from exactrank.cli.options import add_json
from exactrank.cli.output import print_json, print_line, print_table
from exactrank.data import Preferences
from exactrank.errors import InvalidInputError
from exactrank.experiments.benchmarks import (
    SOURCE,
    Benchmark,
    Figure,
    delete_labels,
    load_benchmarks,
)
from exactrank.learn.validation.experiment import Experiment, Settings

DEFAULT_LEARNERS = ("logistic", "forest")
PROTOCOL = "kfold:10"


def add_benchmarks(parser: argparse.ArgumentParser) -> None:
    """Cross-validate RPC on the label-ranking benchmarks, beside the published figures.

    DIR holds NAME.csv for each data set, and published.csv. Each figure is the mean Kendall's
    tau of weighted voting in one 10-fold cross-validation; tied votes count as coin flips would
    on average. The five yeast files hold orders, but later papers read them as positions, so
    they are run both ways. Logistic regression takes about a minute on all files, and the
    forest about half an hour. Finished folds are saved, so the same command resumes an
    interrupted run; those of a module:Class learner are not, since its code may change.

    example:
      exactrank reproduce benchmarks --data data/label-ranking --learner logistic
    """
    parser.add_argument(
        "--data", type=Path, metavar="DIR", help=f"the folder of the data (required); {SOURCE}"
    )
    parser.add_argument(
        "--dataset", action="append", metavar="NAME", help="run only this one; may be repeated"
    )
    parser.add_argument(
        "--learner",
        action="append",
        metavar="L",
        help=f"{LEARNER_HELP}; may be repeated (default: {' and '.join(DEFAULT_LEARNERS)})",
    )
    parser.add_argument(
        "--missing",
        type=_probability,
        default=0.0,
        metavar="P",
        help="delete each label of each training ranking with probability P, such as 0.3",
    )
    add_seed(parser)
    add_work_folder(parser)
    add_worker_options(parser)
    add_json(parser)


def _probability(text: str) -> float:
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a probability from 0 to 1, such as 0.3")


def run_benchmarks(arguments: argparse.Namespace) -> int:
    if arguments.data is None:
        raise InvalidInputError(f"--data DIR is required; {SOURCE}")
    names = list(dict.fromkeys(arguments.learner or DEFAULT_LEARNERS))
    seed, missing = arguments.seed, arguments.missing
    settings = [Settings(load_learner(name, seed), "rpc", PROTOCOL, seed=seed) for name in names]
    benchmarks = load_benchmarks(arguments.data, arguments.dataset or ())
    experiments = []
    for benchmark in benchmarks:
        complete = cast(Preferences, benchmark.dataset.target)
        taught = delete_labels(complete, missing, seed) if missing else None
        experiments += [Experiment(benchmark.dataset, each, taught) for each in settings]
    evaluations = score_folds(experiments, arguments, saved=arguments.work)
    in_order = (cast(float, found["coin"].kendall_tau) for found in evaluations)
    results = [(benchmark, {name: next(in_order) for name in names}) for benchmark in benchmarks]
    if arguments.json:
        rows = [_document(*result) for result in results]
        print_json({"protocol": PROTOCOL, "missing": missing, "seed": seed, "datasets": rows})
        return 0
    figures = [*names, "published RPC", "best published"]
    print_table(
        ["data set", "read as", "rows", "m", *figures, "by"],
        (_row(*result) for result in results),
        right=["rows", "m", *figures],
    )
    print_line()
    print_line(f"Kendall's tau of RPC in 10-fold cross-validation, with seed {seed}.")
    if missing:
        print_line(f"Training labels were deleted with probability {missing:g}.")
        print_line("The published figures are for complete training rankings.")
    return 0


def _document(benchmark: Benchmark, taus: dict[str, float]) -> dict[str, object]:
    return {
        "dataset": benchmark.name,
        "reading": benchmark.reading,
        "rows": len(benchmark.dataset),
        "labels": list(benchmark.dataset.labels),
        "results": [{"learner": name, "kendall_tau": tau} for name, tau in taus.items()],
        "published": [asdict(figure) for figure in benchmark.published],
    }


def _row(benchmark: Benchmark, taus: dict[str, float]) -> list[object]:
    def shown(figure: Figure | None) -> str:
        return "" if figure is None else f"{figure.kendall_tau:.3f}"

    best, data = benchmark.best, benchmark.dataset
    about = [benchmark.name, f"{benchmark.reading}s", len(data), len(data.labels)]
    ours = [f"{tau:.3f}" for tau in taus.values()]
    by = "" if best is None else f"{best.method} ({best.source})"
    return [*about, *ours, shown(benchmark.rpc), shown(best), by]
