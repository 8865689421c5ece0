"""Pictures, drawn by matplotlib without a display and written atomically."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING

from exactrank.cli.text import plot_text
from exactrank.errors import InvalidInputError, needs_extra
from exactrank.formats.writing import check_output, write_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLOT_FORMATS = ("png", "svg", "pdf")
MARKERS = "os^Dv<>"


def check_plot(path: str | Path, inputs: Iterable[str | Path] = ()) -> None:
    """Refuse, before any long work, a plot that could not be written."""
    check_output(path, inputs)
    if _format(path) not in PLOT_FORMATS:
        raise InvalidInputError(f"{path}: the name of a plot must end in .png, .svg or .pdf")
    with needs_extra("plot", "--plot"):
        import matplotlib  # noqa: F401


@contextmanager
def figure(path: str | Path, width: float = 6, height: float = 4) -> Iterator["Figure"]:
    """A figure of this size in inches, written to `path` when the block ends."""
    check_plot(path)
    from matplotlib.figure import Figure

    drawing, image = Figure(figsize=(width, height), layout="constrained"), io.BytesIO()
    yield drawing
    drawing.savefig(image, format=_format(path), dpi=100)
    write_file(path, image.getvalue())


def _format(path: str | Path) -> str:
    return Path(path).suffix[1:].lower()


def plot_c_distributions(curves: Mapping[str, Sequence[float]], path: str | Path) -> None:
    """Draw C(k) against k for each named ranker, as in HF Fig. 1."""
    with figure(path) as drawing:
        axes = drawing.subplots()
        lines = [
            axes.plot(range(1, len(c) + 1), c, marker=marker, markersize=4)[0]
            for c, marker in zip(curves.values(), cycle(MARKERS))
        ]
        axes.set(xlabel="position k", ylabel="C(k): share of true labels in the first k")
        axes.locator_params(axis="x", integer=True)
        axes.grid(alpha=0.3)
        axes.legend(lines, map(plot_text, curves), loc="lower right")


def plot_against_paper(
    panels: Mapping[str, Mapping[str, Sequence[tuple[float, float]]]], path: str | Path
) -> None:
    """For each panel and each named series, draw pairs (the paper's position error, ours)."""
    with figure(path, 3.6 * len(panels), 3.8) as drawing:
        row = drawing.subplots(1, len(panels), squeeze=False, sharex=True, sharey=True)[0]
        for axes, (title, series) in zip(row, panels.items(), strict=True):
            axes.set(xscale="log", yscale="log")
            axes.axline((1, 1), (2, 2), color="grey", linewidth=0.8)
            for (name, points), marker in zip(series.items(), cycle(MARKERS)):
                axes.plot(*zip(*points, strict=True), marker, fillstyle="none", label=name)
            axes.set(title=title, xlabel="the paper's position error")
            axes.legend(loc="upper left", fontsize="small")
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_formatter("{x:g}")
                axis.set_minor_formatter("{x:g}")
        row[0].set_ylabel("our position error")
