"""The command `reproduce`: the options and the reports of the published experiments."""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path

from exactrank import plots
from exactrank.cli import learning
from exactrank.cli.options import add_json, at_least
from exactrank.cli.output import (
    csv_table,
    markdown_table,
    print_json,
    print_line,
    print_table,
    progress,
)
from exactrank.errors import InvalidInputError
from exactrank.experiments import benchmarks, table1, toy
from exactrank.experiments.table1 import DECIMALS, Cell, contests, sign_test
from exactrank.learn.validation.experiment import parse_protocol

TITLES = {"c45": "C4.5", "ripper": "Ripper", "naive-bayes": "Naive Bayes", "stump": "Stump"}
OTHER_PROTOCOL = "†"
BENCHMARK_LEARNERS = ("logistic", "forest")
TOY_SIZES = (10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000)


def _add_folders(parser: argparse.ArgumentParser, source: str) -> None:
    parser.add_argument(
        "--data", type=Path, metavar="DIR", help=f"the folder of the data (required); {source}"
    )
    parser.add_argument(
        "--work",
        type=Path,
        default=Path(".exactrank-work"),
        metavar="DIR",
        help="where finished folds are saved (default .exactrank-work)",
    )


def add_table1(parser: argparse.ArgumentParser) -> None:
    """Repeat the experiment of Hüllermeier and Fürnkranz: PR, RIC and RIC-P on 18 UCI data sets.

    Prints our position errors beside their Table 1, with PR under both tie rules, and then the
    wins and losses of Table 2. Finished folds are saved, so the same command resumes an
    interrupted run. The whole table takes under an hour of CPU time; a few data sets take
    seconds.

    example:
      exactrank reproduce table1 --data data/uci --dataset iris --dataset zoo
      exactrank reproduce table1 --data data/uci --jobs 8 --format markdown > table1.md
    """
    _add_folders(parser, table1.SOURCE)
    for option, names in (
        ("dataset", tuple(table1.TABLE_1)),
        ("learner", table1.LEARNER_NAMES),
        ("strategy", table1.STRATEGY_NAMES),
    ):
        parser.add_argument(
            f"--{option}",
            action="extend",
            nargs="+",
            choices=names,
            metavar="NAME",
            help=f"only these of {', '.join(names)}",
        )
    parser.add_argument(
        "--protocol",
        default="auto",
        metavar="P",
        help="loo, kfold:K or split:N; the default, auto, is loo except in a few slow cells, "
        "which are marked. letter always trains on its first 16,000 rows",
    )
    learning.add_tie_options(parser, of="a tie in ric and ric-p")
    learning.add_worker_options(parser)
    forms = ("table", "json", "csv", "markdown")
    learning.add_format(parser, forms, "how to print the results; CSV holds Table 1 only")
    parser.add_argument("--plot", metavar="FILE", help="draw our figures against the paper's")


def run_table1(arguments: argparse.Namespace) -> int:
    if arguments.data is None:
        raise InvalidInputError(f"--data DIR is required; {table1.SOURCE}")
    if arguments.protocol != "auto":
        parse_protocol(arguments.protocol)
    files = table1.find_files(arguments.data, arguments.dataset)
    columns = [
        (learner, strategy)
        for learner in dict.fromkeys(arguments.learner or table1.LEARNER_NAMES)
        for strategy in dict.fromkeys(arguments.strategy or table1.strategies_of(learner))
    ]
    if arguments.plot is not None:
        plots.check_plot(arguments.plot, files.values())
        if not any(table1.printed_error(name, *column) for name in files for column in columns):
            raise InvalidInputError("--plot has nothing to draw: the paper has none of these cells")
    run = partial(learning.score_folds, arguments=arguments, saved=arguments.work)
    cells = table1.compute(files, columns, arguments.protocol, arguments.ties, arguments.seed, run)
    if arguments.format == "json":
        rows = [_record(cell) | {"c_distribution": cell.result.c_distribution} for cell in cells]
        print_json({"table1": rows, "table2": list(map(_contest_record, contests(cells)))})
    elif arguments.format == "csv":
        values = (["" if x is None else x for x in _record(cell).values()] for cell in cells)
        print(csv_table(list(_record(cells[0])), values), end="")
    else:
        _print_tables(cells, markdown=arguments.format == "markdown")
    if arguments.plot is not None:
        _plot_table1(cells, arguments.plot)
    return 0


def _record(cell: Cell) -> dict[str, object]:
    return {
        "dataset": cell.dataset,
        "m": len(cell.result.c_distribution or ()),
        "learner": cell.learner,
        "strategy": cell.strategy,
        "ties": cell.ties,
        "protocol": cell.plan.protocol,
        "position_error": cell.error,
        "paper": cell.paper,
        "sampled_rows": cell.result.sampled_rows,
        "tie_budget": cell.plan.tie_budget,
        "as_in_paper": cell.as_in_paper,
    }


def _contest_record(contest: table1.Contest) -> dict[str, object]:
    one_sided, two_sided = map(str, sign_test(contest.wins, contest.losses))
    paper = contest.paper and dict(zip(("wins", "losses"), contest.paper, strict=True))
    return asdict(contest) | {"p_one_sided": one_sided, "p_two_sided": two_sided, "paper": paper}


def _print_tables(cells: Sequence[Cell], *, markdown: bool) -> None:
    for title, records in _tables(cells):
        header, rows = list(records[0]), [list(record.values()) for record in records]
        if markdown:
            print(f"### {title}\n\n{markdown_table(header, rows)}")
        else:
            print_line(title)
            print_table(header, rows)
            print_line()
    marked = [cell for cell in cells if not cell.as_in_paper]
    if others := sorted({cell.plan.protocol for cell in marked if not cell.reordered}):
        print_line(f"{OTHER_PROTOCOL} {', '.join(others)} instead of the paper's protocol.")
    if any(cell.reordered for cell in cells):
        print_line(
            f"{OTHER_PROTOCOL} letter has other test rows than the paper's: its order differs."
        )
    if sampled := sum(bool(cell.result.sampled_rows) for cell in cells):
        print_line(
            f"In {sampled} of the cells some ties were settled by seeded coins instead of being "
            "averaged; JSON and CSV give sampled_rows."
        )


def _tables(cells: Sequence[Cell]) -> Iterator[tuple[str, list[dict[str, object]]]]:
    """The title and rows of Table 1 for each learner, then of Table 2 if it has any."""
    for learner in dict.fromkeys(cell.learner for cell in cells):
        own = [cell for cell in cells if cell.learner == learner]
        rows: dict[str, dict[str, object]] = {}
        for cell in own:
            row = rows.setdefault(cell.dataset, {"data": cell.dataset, "m": _record(cell)["m"]})
            mark = "" if cell.as_in_paper else OTHER_PROTOCOL
            paper = "" if cell.paper is None else f" ({cell.paper:.{DECIMALS}f})"
            row[_column(cell.strategy, cell.ties)] = f"{cell.error:.{DECIMALS}f}{mark}{paper}"
        beside = "" if own[0].paper is None else " (the paper's in brackets)"
        yield f"Table 1, {TITLES[learner]}: position error{beside}", list(rows.values())
    if table2 := list(map(_contest_row, contests(cells))):
        yield "Table 2: wins and losses, with the exact sign test", table2


def _contest_row(contest: table1.Contest) -> dict[str, object]:
    p_values = map(float, sign_test(contest.wins, contest.losses))
    one_sided, two_sided = (f"{p:.4f}" if p >= 0.00005 else "under 0.0001" for p in p_values)
    rival = _column(contest.rival, contest.rival_ties)
    return {
        "learner": TITLES[contest.learner],
        "contest": f"{contest.strategy.upper()} against {rival}",
        "wins/losses": f"{contest.wins}/{contest.losses}",
        "draws": contest.draws,
        "p one-sided": one_sided,
        "p two-sided": two_sided,
        "paper": "/".join(map(str, contest.paper or ())),
    }


def _column(strategy: str, ties: str) -> str:
    return f"{strategy.upper()}, {ties}" if strategy == "pr" or ties != "coin" else strategy.upper()


def _plot_table1(cells: Sequence[Cell], path: str) -> None:
    panels: dict[str, dict[str, list[tuple[float, float]]]] = {}
    for cell in cells:
        if cell.paper is not None:
            series = panels.setdefault(TITLES[cell.learner], defaultdict(list))
            series[_column(cell.strategy, cell.ties)].append((cell.paper, cell.error))
    plots.plot_against_paper(panels, path)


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
    _add_folders(parser, benchmarks.SOURCE)
    parser.add_argument(
        "--dataset", action="append", metavar="NAME", help="run only this one; may be repeated"
    )
    parser.add_argument(
        "--learner",
        action="append",
        metavar="L",
        help=f"{learning.LEARNER_HELP}; may be repeated "
        f"(default: {' and '.join(BENCHMARK_LEARNERS)})",
    )
    parser.add_argument(
        "--missing",
        type=_probability,
        default=0.0,
        metavar="P",
        help="delete each label of each training ranking with probability P, such as 0.3",
    )
    learning.add_seed(parser)
    learning.add_worker_options(parser)
    add_json(parser)


def _probability(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) <= 1:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a probability from 0 to 1, such as 0.3")


def run_benchmarks(arguments: argparse.Namespace) -> int:
    if arguments.data is None:
        raise InvalidInputError(f"--data DIR is required; {benchmarks.SOURCE}")
    names = list(dict.fromkeys(arguments.learner or BENCHMARK_LEARNERS))
    seed, missing = arguments.seed, arguments.missing
    learners = {name: learning.load_learner(name, seed) for name in names}
    found = benchmarks.load_benchmarks(arguments.data, arguments.dataset or ())
    run = partial(learning.score_folds, arguments=arguments, saved=arguments.work)
    taus = benchmarks.compute(found, learners, missing, seed, run)
    if arguments.json:
        about = {"protocol": benchmarks.PROTOCOL, "missing": missing, "seed": seed}
        print_json({**about, "datasets": list(map(_benchmark_record, found, taus))})
        return 0
    figures = [*names, "published RPC", "best published"]
    print_table(
        ["data set", "read as", "rows", "m", *figures, "by"],
        map(_benchmark_row, found, taus),
        right=["rows", "m", *figures],
    )
    print_line()
    print_line(f"Kendall's tau of RPC in 10-fold cross-validation, with seed {seed}.")
    if missing:
        print_line(f"Training labels were deleted with probability {missing:g}.")
        print_line("The published figures are for complete training rankings.")
    return 0


def _benchmark_record(benchmark: benchmarks.Benchmark, taus: dict[str, float]) -> dict[str, object]:
    return {
        "dataset": benchmark.name,
        "reading": benchmark.reading,
        "rows": len(benchmark.dataset),
        "labels": list(benchmark.dataset.labels),
        "results": [{"learner": name, "kendall_tau": tau} for name, tau in taus.items()],
        "published": [asdict(figure) for figure in benchmark.published],
    }


def _benchmark_row(benchmark: benchmarks.Benchmark, taus: dict[str, float]) -> list[object]:
    published, data = benchmark.published, benchmark.dataset
    rpc = next((x for x in published if x.method == benchmarks.PUBLISHED_RPC), None)
    best = max(published, key=lambda figure: figure.kendall_tau, default=None)
    return [
        *(benchmark.name, f"{benchmark.reading}s", len(data), len(data.labels)),
        *(f"{tau:.3f}" for tau in taus.values()),
        *("" if figure is None else f"{figure.kendall_tau:.3f}" for figure in (rpc, best)),
        "" if best is None else f"{best.method} ({best.source})",
    ]


def add_toy(parser: argparse.ArgumentParser) -> None:
    """Simulate Clémençon and Vogel's toy example: the error against n, and the theory's slope.

    One-vs-one stumps learn to rank 8 labels on [0, 1] from n top labels, in a noisy and a
    separated setting. The error is the mean Kendall distance to the Bayes ranking, with tied
    votes counting 1/2. The default run takes about two minutes.

    example:
      exactrank reproduce toy --simulations 20 --plot toy.png
    """
    parser.add_argument(
        "--sizes",
        type=at_least(1),
        nargs="+",
        default=TOY_SIZES,
        metavar="N",
        help="the numbers of training rows (default 10 30 100 ... 100000)",
    )
    parser.add_argument(
        "--simulations",
        type=at_least(2),
        default=100,
        metavar="N",
        help="training sets for each size and setting (default 100)",
    )
    learning.add_seed(parser)
    parser.add_argument("--plot", metavar="FILE", help="draw the curves, as .png, .svg or .pdf")
    add_json(parser)


def run_toy(arguments: argparse.Namespace) -> int:
    if arguments.plot is not None:
        plots.check_plot(arguments.plot)
    sizes = sorted(set(arguments.sizes))
    with progress("simulations") as report:
        curves = toy.simulate(sizes, arguments.simulations, arguments.seed, report)
    if arguments.json:
        settings = [
            {
                "setting": name,
                "alpha": alpha,
                "theoretical_slope": toy.theoretical_slope(alpha),
                "points": [asdict(point) for point in curves[name]],
            }
            for name, alpha in toy.SETTINGS.items()
        ]
        print_json(
            {"simulations": arguments.simulations, "seed": arguments.seed, "settings": settings}
        )
    else:
        _print_toy(curves, sizes)
        print_line()
        print_line(f"Mean Kendall distance ± its standard error, {arguments.simulations} runs.")
        print_line("The slope is the power of n in the bound; --plot FILE draws both.")
    if arguments.plot is not None:
        _plot_toy(curves, arguments.plot)
    return 0


def _print_toy(curves: dict[str, list[toy.ToyPoint]], sizes: list[int]) -> None:
    header = ["n", *curves]
    columns = [
        [f"{p.kendall_distance:.2f} ± {p.standard_error:.2f}" for p in points]
        for points in curves.values()
    ]
    slopes = [f"{toy.theoretical_slope(toy.SETTINGS[name]):.3f}" for name in curves]
    rows = zip((f"{n:,}" for n in sizes), *columns, strict=True)
    print_table(header, [*rows, ["slope", *slopes]], right=header)


def _plot_toy(curves: dict[str, list[toy.ToyPoint]], path: str) -> None:
    with plots.figure(path, 8, 3.6) as drawing:
        panels = drawing.subplots(1, len(curves))
        for axes, (name, points) in zip(panels, curves.items(), strict=True):
            sizes, means = [p.n for p in points], [p.kendall_distance for p in points]
            bars = [2 * p.standard_error for p in points]
            axes.errorbar(sizes, means, bars, marker="o", markersize=3, label="mean ± 2 s.e.")
            # The bound has no stated constant, so its line is laid through the first point.
            slope = toy.theoretical_slope(toy.SETTINGS[name])
            bound = [means[0] * (n / sizes[0]) ** slope for n in sizes]
            axes.plot(sizes, bound, "--", label=f"slope {slope:.3f} of the bound")
            axes.set(xscale="log", yscale="log", xlabel="training rows n", ylim=(0.3, 20))
            axes.set_yticks([0.5, 1, 2, 5, 10], ["0.5", "1", "2", "5", "10"])
            axes.set_title(f"{name} (α = {toy.SETTINGS[name]})")
            axes.grid(alpha=0.3)
            axes.legend()
        panels[0].set_ylabel("Kendall distance to the Bayes ranking")
