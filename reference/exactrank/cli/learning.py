"""What the commands that train models share: learners by name, costs, ties, workers."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from exactrank.ballots import Unranked
from exactrank.cli.options import at_least, load_object
from exactrank.cli.output import progress
from exactrank.data import Dataset
from exactrank.errors import InvalidInputError
from exactrank.formats.dataset import costs_in
from exactrank.formats.reading import read_file
from exactrank.learn.learners import LEARNERS
from exactrank.learn.learners.base import Learner
from exactrank.learn.learners.foreign import as_learner
from exactrank.learn.rankers import STRATEGIES, require_suitable, strategy_named
from exactrank.learn.ties import TIE_RULES, TieRule
from exactrank.learn.validation.evaluation import Evaluation, run_experiments
from exactrank.learn.validation.experiment import Experiment

LEARNER_HELP = f"{', '.join(sorted(LEARNERS))}, or module:Class for any scikit-learn classifier"
STRATEGY_HELP = ", ".join(f"{name} ({row.summary})" for name, row in STRATEGIES.items())
STRATEGY_HELP += "; borda or weighted-voting is rpc, and copeland is ovo"
TIE_WORDS = {"coin": "coin flips", "frequency": "class frequency"}


def learner_named(text: str) -> str:
    """The key in `LEARNERS` of a name or a class's name, whatever its case and signs; or `text`."""
    names = {name.replace("-", ""): name for name in LEARNERS}
    names |= {kind.__name__.lower(): name for name, kind in LEARNERS.items()}
    return names.get(re.sub("[-_.]", "", text.lower()), text)


def load_learner(name: str, seed: int) -> Learner:
    """The learner of this name. `seed` becomes its seed, or any random state that is unset."""
    name = learner_named(name)
    if name not in LEARNERS and ":" not in name:
        raise InvalidInputError(f"there is no learner {name!r}; use {LEARNER_HELP}")
    found = LEARNERS.get(name) or load_object(name)
    try:
        learner = found() if callable(found) and _is_factory(found) else found
    except Exception as error:  # the user's code may raise anything
        raise InvalidInputError(f"cannot call {name}(): {type(error).__name__}: {error}") from error
    if hasattr(learner, "get_params") and hasattr(learner, "set_params"):
        for key, value in learner.get_params().items():
            unset = key.endswith("random_state") and value is None
            if unset or (key == "seed" and name in LEARNERS):
                learner.set_params(**{key: seed % 2**32 if unset else seed})
    return as_learner(learner)


def _is_factory(found: object) -> bool:
    return isinstance(found, type) or not hasattr(found, "fit")


def check(training: Dataset, arguments: argparse.Namespace) -> None:
    """Refuse a data set that `--strategy`, `--ties` or `--costs` does not suit."""
    given = arguments.strategy
    for name in [given] if isinstance(given, str) else given:
        require_suitable(training, strategy_named(name), (arguments.ties,))
    load_costs(arguments, training.labels)


def add_ranker_options(parser: argparse.ArgumentParser, use_of_costs: str) -> None:
    """Add `--unranked`, `--costs`, `--ties` and `--seed`."""
    parser.add_argument(
        "--unranked",
        choices=get_args(Unranked),
        help="labels that a ranked target leaves out are unknown (the default), or come last, "
        "as in top-k lists",
    )
    about = f"a CSV file with the columns label and cost: {use_of_costs}"
    parser.add_argument("--costs", metavar="FILE", help=about)
    add_tie_options(parser)


def load_costs(arguments: argparse.Namespace, labels: Sequence[str]) -> dict[str, float] | None:
    """The cost of each label, if there is a `--costs`."""
    if arguments.costs is None:
        return None
    options = {name: getattr(arguments, name) for name in ("decimal", "encoding", "names")}
    return read_file(lambda source: costs_in(source, labels), arguments.costs, **options)


def add_format(parser: argparse.ArgumentParser, forms: tuple[str, ...], about: str) -> None:
    """Add `--format`, and `--json` as short for one of its values."""
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--format", choices=forms, default="table", help=f"{about} (default table)")
    form.add_argument(
        "--json", dest="format", action="store_const", const="json", help="print one JSON document"
    )


def add_tie_options(parser: argparse.ArgumentParser, of: str = "a tie") -> None:
    """Add `--ties` and `--seed`."""
    parser.add_argument(
        "--ties",
        choices=TIE_RULES,
        default="coin",
        help=f"break {of} by coin flips (the default), or for the class with more training rows",
    )
    add_seed(parser)


def add_seed(parser: argparse.ArgumentParser) -> None:
    """Add `--seed`."""
    parser.add_argument(
        "--seed", type=at_least(0), default=0, metavar="N", help="seed of all chance (default 0)"
    )


def add_worker_options(parser: argparse.ArgumentParser) -> None:
    """Add `--jobs` and `--scheduler`."""
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--jobs", type=at_least(1), default=1, metavar="N", help="work in N processes (default 1)"
    )
    where.add_argument("--scheduler", metavar="ADDRESS", help="work on this Dask cluster")


def score_folds(
    experiments: Sequence[Experiment], arguments: argparse.Namespace, saved: Path | None = None
) -> list[dict[TieRule, Evaluation]]:
    """Run the experiments on the workers that the options name, showing progress."""
    jobs, scheduler = arguments.jobs, arguments.scheduler
    with progress("folds") as report:
        return run_experiments(
            experiments, jobs=jobs, scheduler=scheduler, saved=saved, report=report
        )
