"""Train on one file, and rank the labels for each row of another.

Columns and nominal values are matched by name. The query file needs no target column.
"""

import argparse
from typing import NotRequired, TypedDict

from exactrank.cli.commands.learn import learning
from exactrank.cli.options import add_json
from exactrank.cli.output import print_json, print_line, print_table, progress
from exactrank.cli.reading import add_dataset_options, load_dataset, load_queries
from exactrank.data import Features
from exactrank.learn import PR
from exactrank.learn.rankers.base import Ranker
from exactrank.learn.rankers.strategies import STRATEGIES, require_suitable

EXAMPLE = "exactrank rank train.csv new.csv --learner naive-bayes --strategy pr"
ROWS_A_STEP = 2000


class _Prediction(TypedDict):
    order: tuple[str, ...]
    probabilities: NotRequired[list[float]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("train", metavar="TRAIN", help="the training data, as ARFF or CSV")
    parser.add_argument("query", metavar="QUERY", help="the rows to rank the labels for")
    parser.add_argument("--learner", required=True, metavar="L", help=learning.LEARNER_HELP)
    parser.add_argument(
        "--strategy", required=True, choices=STRATEGIES, metavar="S", help=learning.STRATEGY_HELP
    )
    learning.add_tie_options(parser)
    add_dataset_options(parser)
    add_json(parser)


def run(arguments: argparse.Namespace) -> int:
    learner = learning.load_learner(arguments.learner, arguments.seed)
    training = load_dataset(arguments.train, arguments)
    queries = load_queries(arguments.query, training, arguments)
    require_suitable(training, arguments.strategy, (arguments.ties,))
    options = {"ties": arguments.ties, "seed": arguments.seed}
    ranker = STRATEGIES[arguments.strategy].ranker(learner, **options)
    predictions: list[_Prediction] = []
    with progress("rows ranked") as report:
        ranker.fit(training.features, training.target, training.weights)
        for start in range(0, len(queries), ROWS_A_STEP):
            predictions += _predict(ranker, queries[start : start + ROWS_A_STEP])
            report(len(predictions), len(queries))
    if arguments.json:
        print_json({"labels": training.labels, **options, "predictions": predictions})
        return 0
    rows = ([row, _describe(p, training.labels)] for row, p in enumerate(predictions, 1))
    print_table(["row", "labels, best first"], rows, right=["row"])
    print_line(f"Any ties were broken by {learning.TIE_WORDS[arguments.ties]}.")
    return 0


def _predict(ranker: Ranker, queries: Features) -> list[_Prediction]:
    predictions = [_Prediction(order=ranking.order) for ranking in ranker.predict_ranking(queries)]
    if isinstance(ranker, PR):
        for prediction, p in zip(predictions, ranker.predict_proba(queries), strict=True):
            prediction["probabilities"] = p.tolist()
    return predictions


def _describe(prediction: _Prediction, labels: tuple[str, ...]) -> str:
    if "probabilities" not in prediction:
        return " > ".join(prediction["order"])
    p = dict(zip(labels, prediction["probabilities"], strict=True))
    return " > ".join(f"{label} ({p[label]:.3g})" for label in prediction["order"])
