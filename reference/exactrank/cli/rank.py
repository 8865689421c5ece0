"""The commands `train` and `rank`."""

import argparse
from collections.abc import Sequence

import numpy as np

from exactrank.cli import learning
from exactrank.cli.options import add_json, at_least
from exactrank.cli.output import csv_table, print_json, print_line, print_table, progress
from exactrank.cli.reading import (
    add_dataset_options,
    load_dataset,
    load_queries,
    load_training_and_queries,
    reading_fields,
)
from exactrank.data import Classes, Dataset, Features
from exactrank.errors import InvalidInputError
from exactrank.formats.writing import check_output
from exactrank.learn import PR, RIC, RICP, Prediction, load_model, save_model
from exactrank.learn.learners import LEARNERS
from exactrank.learn.learners.base import Learner
from exactrank.learn.rankers import STRATEGIES, strategy_named
from exactrank.learn.rankers.base import Ranker, prediction_text

ROWS_PER_STEP = 2000
NO_COSTS = "--costs needs the strategy pr, ric or ric-p: votes are not probabilities"


def add_train(parser: argparse.ArgumentParser) -> None:
    """Train a ranker on an ARFF or CSV file, and save it for `exactrank rank --model`.

    The model file is JSON, and loading it runs no code. It keeps any costs and the rule for
    ties. A model of the strategy ric, or of the learner knn, holds the training rows.

    example:
      exactrank train faults.csv --learner naive-bayes --strategy ric-p --model pumps.json
    """
    parser.add_argument("file", metavar="FILE", help="the training data, as ARFF or CSV")
    parser.add_argument("--learner", required=True, metavar="L", help=", ".join(sorted(LEARNERS)))
    parser.add_argument("--strategy", required=True, metavar="S", help=learning.STRATEGY_HELP)
    parser.add_argument("--model", required=True, metavar="FILE", help="the file to write")
    learning.add_ranker_options(parser, "rank by probability over cost")
    add_dataset_options(parser)
    add_json(parser)


def run_train(arguments: argparse.Namespace) -> int:
    if learning.learner_named(arguments.learner) not in LEARNERS:
        raise InvalidInputError(
            f"a model file holds only our own learners, not {arguments.learner!r}; "
            f"use {', '.join(sorted(LEARNERS))}"
        )
    arguments.strategy = strategy_named(arguments.strategy)
    check_output(arguments.model, filter(None, (arguments.file, arguments.costs)))
    learner = learning.load_learner(arguments.learner, arguments.seed)
    training = load_dataset(arguments.file, arguments, learning.check)
    save_model(_fitted(learner, training, arguments), arguments.model)
    if arguments.json:
        about = {key: getattr(arguments, key) for key in ("model", "learner", "strategy")}
        size = {"rows": len(training), "labels": training.labels}
        print_json({**about, **size, **reading_fields(training)})
    else:
        print_line(f"Read as: {training.read_as}.")
        print_line(
            f"Saved {arguments.model}: {arguments.learner}, {arguments.strategy}; "
            f"{len(training):,} rows, {len(training.labels)} labels."
        )
    return 0


def _fitted(learner: Learner, training: Dataset, arguments: argparse.Namespace) -> Ranker:
    """The ranker that `--strategy`, `--costs`, `--ties` and `--seed` describe, fitted."""
    strategy = STRATEGIES[arguments.strategy]
    costs = learning.load_costs(arguments, training.labels)
    if costs is not None and not strategy.uses_costs:
        raise InvalidInputError(NO_COSTS)
    options = {"costs": costs, "ties": arguments.ties, "seed": arguments.seed}
    if strategy.ranker is None or isinstance(training.target, Classes):
        ranker = strategy.classifier(learner, **options)
    else:
        ranker = strategy.ranker(learner, unranked=arguments.unranked or "unknown", **options)
    return ranker.fit(training.features, training.target, training.weights)


def add_rank(parser: argparse.ArgumentParser) -> None:
    """Rank the labels for each row of QUERY, with a saved model or after training on TRAIN.

    Columns and nominal values are matched by name. The query file needs no target column.
    Labels that tied are joined by =, in the order in which the tie was broken.

    example:
      exactrank rank faults.csv pumps.csv --learner naive-bayes --strategy pr
      exactrank rank --model pumps.json pumps.csv --costs costs.csv --id pump --top 3 --format csv
    """
    parser.usage = (
        "%(prog)s TRAIN QUERY --learner L --strategy S [options]\n"
        "       %(prog)s --model FILE QUERY [options]"
    )
    # With nargs="?", argparse would refuse an option between the two files.
    for name, about in (
        ("train", "the training data, as ARFF or CSV"),
        ("query", "the rows to rank"),
    ):
        parser.add_argument(name, metavar=name.upper(), help=about).required = False
    parser.add_argument("--learner", metavar="L", help=learning.LEARNER_HELP)
    parser.add_argument("--strategy", metavar="S", help=learning.STRATEGY_HELP)
    parser.add_argument("--model", metavar="FILE", help="a model that exactrank train has saved")
    learning.add_ranker_options(parser, "rank by probability over cost")
    parser.add_argument("--top", type=at_least(1), metavar="K", help="give only the first K labels")
    parser.add_argument(
        "--id", metavar="COLUMN", help="name each row by this column of QUERY, which is no feature"
    )
    parser.set_defaults(ties=None, seed=None)  # a saved model has its own
    add_dataset_options(parser)
    learning.add_format(parser, ("table", "json", "csv"), "how to print the rankings")


def run_rank(arguments: argparse.Namespace) -> int:
    ranker, queries, ids, about = (_train if arguments.model is None else _load)(arguments)
    declared = np.argsort(ranker._declared or range(len(ranker.classes_)))
    predictions: list[Prediction] = []
    probabilities: list[list[float]] = []
    with progress("rows ranked") as report:
        for start in range(0, len(queries), ROWS_PER_STEP):
            part = queries[start : start + ROWS_PER_STEP]
            predictions += ranker.predict_with_ties(part, top=arguments.top)
            if isinstance(ranker, PR):
                probabilities += ranker.predict_proba(part)[:, declared].tolist()
            report(len(predictions), len(queries))
    labels = ranker.classes_[declared].tolist()
    heading, names = ("row", range(1, len(queries) + 1)) if ids is None else (arguments.id, ids)
    if arguments.format == "json":
        records = _records(predictions, probabilities, ids)
        options = {"ties": ranker.ties, "seed": ranker.seed}
        print_json({"labels": labels, **options, **about, "predictions": records})
    elif arguments.format == "csv":
        places = [f"place {k}" for k in range(1, len(predictions[0].order) + 1)]
        rows = ([name, *p.order, _ties(p)] for name, p in zip(names, predictions, strict=True))
        print(csv_table([heading, *places, "tied"], rows), end="")
    else:
        first = "best" if ranker.costs is None else "test"
        texts = _texts(predictions, probabilities, labels)
        print_table(
            [heading, f"labels, {first} first"], zip(names, texts, strict=True), right=["row"]
        )
        print_line(f"Any ties were broken by {learning.TIE_WORDS[ranker.ties]}.")
    return 0


_Task = tuple[Ranker, Features, list[str] | None, dict[str, object]]
"""A fitted ranker, the queries and their ids, and the JSON fields about its training file."""


def _train(arguments: argparse.Namespace) -> _Task:
    if None in (arguments.query, arguments.learner, arguments.strategy):
        raise InvalidInputError("give TRAIN QUERY --learner L --strategy S, or --model FILE QUERY")
    arguments.strategy = strategy_named(arguments.strategy)
    arguments.ties, arguments.seed = arguments.ties or "coin", arguments.seed or 0
    learner = learning.load_learner(arguments.learner, arguments.seed)
    files = arguments.train, arguments.query
    training, queries, ids = load_training_and_queries(*files, arguments, learning.check)
    return _fitted(learner, training, arguments), queries, ids, reading_fields(training)


def _load(arguments: argparse.Namespace) -> _Task:
    training = arguments.query or arguments.learner or arguments.strategy or arguments.unranked
    if arguments.train is None or training:
        raise InvalidInputError(
            "--model takes one file, QUERY, and no --learner, --strategy or --unranked: "
            "the model is trained"
        )
    ranker = load_model(arguments.model)
    labels = ranker.classes_.tolist()
    names = tuple(map(str, labels))
    if (costs := learning.load_costs(arguments, names)) is not None:
        if not (isinstance(ranker, PR | RIC | RICP) or getattr(ranker, "loss", "") == "position"):
            raise InvalidInputError(NO_COSTS)
        ranker.set_params(costs={label: costs[str(label)] for label in labels})
    given = {key: getattr(arguments, key) for key in ("ties", "seed")}
    ranker.set_params(**{key: value for key, value in given.items() if value is not None})
    ranker._check_parameters()
    like_training = Dataset(ranker._sample_rows(), Classes(names, np.zeros(1, np.intp)), np.ones(1))
    return ranker, *load_queries(arguments.train, like_training, arguments), {}


def _records(
    predictions: Sequence[Prediction], probabilities: list[list[float]], ids: list[str] | None
) -> list[dict[str, object]]:
    return [
        {
            **({"id": ids[row]} if ids else {}),
            "order": order,
            **({"probabilities": probabilities[row]} if probabilities else {}),
            **({"tied": tied} if tied else {}),
        }
        for row, (order, tied) in enumerate(predictions)
    ]


def _ties(prediction: Prediction) -> str:
    return "; ".join(" = ".join(map(str, group)) for group in prediction.tied)


def _texts(
    predictions: Sequence[Prediction], probabilities: list[list[float]], labels: list[object]
) -> list[str]:
    if not probabilities:
        return [prediction_text(prediction, str, " ") for prediction in predictions]
    names = (
        {x: f"{x} ({p:.3g})" for x, p in zip(labels, row, strict=True)} for row in probabilities
    )
    return [
        prediction_text(p, name.__getitem__, " ")
        for p, name in zip(predictions, names, strict=True)
    ]
