"""The command `evaluate`."""

import argparse
import os
from itertools import product

from exactrank import plots
from exactrank.cli import learning
from exactrank.cli.options import add_json, at_least
from exactrank.cli.output import print_json, print_line, print_table
from exactrank.cli.reading import add_dataset_options, load_dataset, reading_fields
from exactrank.data import Classes
from exactrank.errors import InvalidInputError
from exactrank.learn import Evaluation
from exactrank.learn.inputs.targets import as_costs
from exactrank.learn.learners import LEARNERS
from exactrank.learn.rankers import STRATEGIES, strategy_named
from exactrank.learn.rankers.orders import TIE_BUDGET
from exactrank.learn.validation.evaluation import with_unranked_labels
from exactrank.learn.validation.experiment import Experiment, Settings, parse_protocol

DEFAULT_FOLDS = 10
SHOWN_PLACES = 3
CLASS_FIELDS = ("position_error", "c_distribution", "sampled_rows", "folds", "spread")
RANKING_FIELDS = ("kendall_tau", "spearman_rho", "folds", "spread")
COST_FIELDS = ("search_cost", "search_cost_folds", "search_cost_spread")


def add_evaluate(parser: argparse.ArgumentParser) -> None:
    """Cross-validate base learners and ranking strategies on an ARFF or CSV file.

    With one class a row, the result is the position error: the mean position of the true label,
    1 being best. With a ranked target it is Kendall's tau and Spearman's rho. The spread is the
    standard deviation over the folds.

    example:
      exactrank evaluate iris.arff --learner c45 --strategy pr --strategy ric --protocol loo
    """
    parser.add_argument("file", nargs="?", metavar="FILE", help="the data, as ARFF or CSV")
    for name, choices in ("learner", learning.LEARNER_HELP), ("strategy", learning.STRATEGY_HELP):
        parser.add_argument(
            f"--{name}",
            action="extend",
            nargs="+",
            required=True,
            metavar=name[0].upper(),
            help=f"one or more of {choices}",
        )
    parser.add_argument(
        "--protocol",
        metavar="P",
        help="loo (leave one out), kfold:K, or split:N (the first N rows train); "
        f"the default is kfold:{DEFAULT_FOLDS}, or loo with fewer rows than that",
    )
    learning.add_ranker_options(
        parser, "report the search cost; pr, ric and ric-p rank by probability over cost"
    )
    parser.add_argument(
        "--per-fold", action="store_true", help="also print the figure of each fold"
    )
    parser.add_argument(
        "--tie-budget",
        type=at_least(0),
        default=TIE_BUDGET,
        metavar="N",
        help="ric and ric-p follow ties into N further label subsets a row, then flip coins "
        f"(default {TIE_BUDGET})",
    )
    learning.add_worker_options(parser)
    parser.add_argument("--plot", metavar="FILE", help="draw the C-distributions (PNG, SVG or PDF)")
    add_dataset_options(parser)
    add_json(parser)


def _find_file(arguments: argparse.Namespace) -> str:
    """FILE, which argparse takes for one more learner or strategy when it comes right after."""
    if arguments.file is not None:
        return str(arguments.file)
    for words, known in ((arguments.strategy, STRATEGIES), (arguments.learner, LEARNERS)):
        for word in words[1:]:
            if word not in known and os.path.exists(word):
                words.remove(word)
                return str(word)
    raise InvalidInputError("name a data file that exists, as in: exactrank evaluate iris.arff")


def run_evaluate(arguments: argparse.Namespace) -> int:
    arguments.file = _find_file(arguments)
    strategies = dict.fromkeys(map(strategy_named, arguments.strategy))
    if arguments.protocol is not None:
        parse_protocol(arguments.protocol)
    if arguments.plot is not None:
        plots.check_plot(arguments.plot, filter(None, (arguments.file, arguments.costs)))
    learners = {name: learning.load_learner(name, arguments.seed) for name in arguments.learner}
    dataset = load_dataset(arguments.file, arguments, learning.check)
    dataset = with_unranked_labels(dataset, arguments.unranked or "unknown")
    if arguments.plot is not None and not isinstance(dataset.target, Classes):
        raise InvalidInputError("--plot draws C-distributions, which a ranked target does not have")
    few = (dataset.weights > 0).sum() < DEFAULT_FOLDS
    protocol = arguments.protocol or ("loo" if few else f"kfold:{DEFAULT_FOLDS}")
    names = list(product(learners, strategies))
    costs = learning.load_costs(arguments, dataset.labels)
    listed = None if costs is None else tuple(as_costs(costs, dataset.labels).tolist())
    common = (protocol, (arguments.ties,), arguments.seed, arguments.tie_budget, listed)
    experiments = [Experiment(dataset, Settings(learners[name], s, *common)) for name, s in names]
    found = learning.score_folds(experiments, arguments)
    results = {name: by[arguments.ties] for name, by in zip(names, found, strict=True)}
    if arguments.json:
        fields = CLASS_FIELDS if isinstance(dataset.target, Classes) else RANKING_FIELDS
        keys = (*fields, *(COST_FIELDS if costs else ()))
        records = [
            {"learner": learner, "strategy": strategy} | {key: getattr(result, key) for key in keys}
            for (learner, strategy), result in results.items()
        ]
        about = {"protocol": protocol, "ties": arguments.ties, "seed": arguments.seed}
        size = {"rows": len(dataset), "labels": dataset.labels}
        print_json({**size, **reading_fields(dataset), **about, "results": records})
    else:
        print_line(f"Read as: {dataset.read_as}.")
        print_line(
            f"{len(dataset):,} rows, {len(dataset.labels)} labels; protocol {protocol}; "
            f"ties by {learning.TIE_WORDS[arguments.ties]}"
        )
        _print_results(results)
        if arguments.per_fold:
            _print_folds(results)
    if arguments.plot is not None:
        curves = {", ".join(name): r.c_distribution or () for name, r in results.items()}
        plots.plot_c_distributions(curves, arguments.plot)
    return 0


def _print_results(results: dict[tuple[str, str], Evaluation]) -> None:
    figures = {name: _figures(result) for name, result in results.items()}
    if not any(result.sampled_rows for result in results.values()):
        for row in figures.values():
            row.pop("sampled rows", None)
    header = list(next(iter(figures.values())))
    rows = ([*name, *row.values()] for name, row in figures.items())
    print_table(["learner", "strategy", *header], rows, right=header)


def _figures(result: Evaluation) -> dict[str, str]:
    spread = {} if result.spread is None else {"spread": _shown(result.spread)}
    if result.c_distribution is None:
        tau, rho = _shown(result.kendall_tau), _shown(result.spearman_rho)
        return {"Kendall's tau": tau, **spread, "Spearman's rho": rho}
    first = result.c_distribution[:-1][:SHOWN_PLACES]
    costs = {"search cost": result.search_cost, "cost spread": result.search_cost_spread}
    return {
        "position error": _shown(result.position_error),
        **spread,
        **{f"in top {k}": f"{share:.1%}" for k, share in enumerate(first, 1)},
        **{name: _cost(cost) for name, cost in costs.items() if cost is not None},
        "sampled rows": f"{result.sampled_rows:,}",
    }


def _print_folds(results: dict[tuple[str, str], Evaluation]) -> None:
    named = {", ".join(name): result for name, result in results.items()}
    columns = {name: map(_shown, r.folds) for name, r in named.items()}
    columns |= {
        f"{name}: cost": map(_cost, r.search_cost_folds)
        for name, r in named.items()
        if r.search_cost_folds
    }
    rows = ([k, *row] for k, row in enumerate(zip(*columns.values(), strict=True), 1))
    print_line()
    print_table(["fold", *columns], rows, right=["fold", *columns])


def _cost(cost: float | None) -> str:
    """Four digits in any unit, and thousands as they are written."""
    return "n/a" if cost is None else f"{cost:,.0f}" if 999.9 < cost < 1e15 else f"{cost:#.4g}"


def _shown(figure: float | None) -> str:
    return "n/a" if figure is None else f"{figure:.3f}"
