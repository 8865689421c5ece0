"""The command `train`."""

import argparse

from exactrank.cli import learning
from exactrank.cli.options import add_json
from exactrank.cli.output import print_json, print_line
from exactrank.cli.reading import add_dataset_options, load_dataset, reading_fields
from exactrank.errors import InvalidInputError
from exactrank.formats.writing import check_output
from exactrank.learn import save_model
from exactrank.learn.learners import LEARNERS
from exactrank.learn.rankers import strategy_named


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
    save_model(learning.trained(learner, training, arguments), arguments.model)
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
