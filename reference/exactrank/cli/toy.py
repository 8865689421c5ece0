"""The command `toy`."""

import argparse
from dataclasses import asdict

from exactrank import plots
from exactrank.cli.learning import add_seed
from exactrank.cli.options import add_json, at_least
from exactrank.cli.output import print_json, print_line, print_table, progress
from exactrank.experiments.toy import SETTINGS, ToyPoint, simulate, theoretical_slope

SIZES = (10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000)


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
        default=SIZES,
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
    add_seed(parser)
    parser.add_argument("--plot", metavar="FILE", help="draw the curves, as .png, .svg or .pdf")
    add_json(parser)


def run_toy(arguments: argparse.Namespace) -> int:
    if arguments.plot is not None:
        plots.check_plot(arguments.plot)
    sizes = sorted(set(arguments.sizes))
    with progress("simulations") as report:
        curves = simulate(sizes, arguments.simulations, arguments.seed, report)
    if arguments.json:
        settings = [
            {
                "setting": name,
                "alpha": alpha,
                "theoretical_slope": theoretical_slope(alpha),
                "points": [asdict(point) for point in curves[name]],
            }
            for name, alpha in SETTINGS.items()
        ]
        print_json(
            {"simulations": arguments.simulations, "seed": arguments.seed, "settings": settings}
        )
    else:
        _print(curves, sizes)
        print_line()
        print_line(f"Mean Kendall distance ± its standard error, {arguments.simulations} runs.")
        print_line("The slope is the power of n in the bound; --plot FILE draws both.")
    if arguments.plot is not None:
        _plot(curves, arguments.plot)
    return 0


def _print(curves: dict[str, list[ToyPoint]], sizes: list[int]) -> None:
    header = ["n", *curves]
    columns = [
        [f"{p.kendall_distance:.2f} ± {p.standard_error:.2f}" for p in points]
        for points in curves.values()
    ]
    slopes = [f"{theoretical_slope(SETTINGS[name]):.3f}" for name in curves]
    rows = zip((f"{n:,}" for n in sizes), *columns, strict=True)
    print_table(header, [*rows, ["slope", *slopes]], right=header)


def _plot(curves: dict[str, list[ToyPoint]], path: str) -> None:
    with plots.figure(path, 8, 3.6) as drawing:
        panels = drawing.subplots(1, len(curves))
        for axes, (name, points) in zip(panels, curves.items(), strict=True):
            sizes, means = [p.n for p in points], [p.kendall_distance for p in points]
            bars = [2 * p.standard_error for p in points]
            axes.errorbar(sizes, means, bars, marker="o", markersize=3, label="mean ± 2 s.e.")
            # The bound has no stated constant, so its line is laid through the first point.
            slope = theoretical_slope(SETTINGS[name])
            bound = [means[0] * (n / sizes[0]) ** slope for n in sizes]
            axes.plot(sizes, bound, "--", label=f"slope {slope:.3f} of the bound")
            axes.set(xscale="log", yscale="log", xlabel="training rows n", ylim=(0.3, 20))
            axes.set_yticks([0.5, 1, 2, 5, 10], ["0.5", "1", "2", "5", "10"])
            axes.set_title(f"{name} (α = {SETTINGS[name]})")
            axes.grid(alpha=0.3)
            axes.legend()
        panels[0].set_ylabel("Kendall distance to the Bayes ranking")
