"""A leaderboard as a picture: each alternative's position, with its interval."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import east_asian_width

from exactrank.plots import drawable, figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LONGEST_NAME = 48
BAR, DOT = "#8fb4d9", "#12355b"


class Row(NamedTuple):
    """An alternative's least and greatest position, its interval, and how often it comes first."""

    observed: tuple[int, int]
    interval: tuple[int, int]
    first: float


def plot_positions(
    names: Sequence[str], panels: Mapping[str, Sequence[Row]], resamples: int, path: str | Path
) -> None:
    """Draw a panel for each method, with a row for each name. Up to 100 rows fit on a page."""
    m = len(names)
    pitch = min(0.22, max(0.085, 8.5 / m))  # inches a row
    points = min(9.0, 66 * pitch)
    labels, fonts = drawable(_shortened(names), path)
    margin = points / 72 * 0.6 * max(map(_width, labels))
    with figure(
        path, margin + 0.3 + 4.2 * len(panels), 1.3 + pitch * m, dpi=300, names=True
    ) as drawing:
        row = drawing.subplots(1, len(panels), squeeze=False, sharey=True)[0]
        for axes, (method, rows) in zip(row, panels.items(), strict=True):
            _panel(axes, rows, points)
            axes.set_title(method, fontsize=10)
        row[0].set_yticks(range(m), labels, fontsize=points, fontfamily=fonts)
        handles = [row[0].lines[0], row[0].containers[0]]
        meanings = ["position", f"95% of {resamples:,} resamples"]
        drawing.legend(
            handles, meanings, loc="outside lower center", ncols=2, frameon=False, fontsize=8
        )


def _panel(axes: "Axes", rows: Sequence[Row], points: float) -> None:
    m, heights = len(rows), range(len(rows))
    for y in heights[::2]:
        axes.axhspan(y - 0.5, y + 0.5, color="0.96", linewidth=0, zorder=0)
    widths = [row.interval[1] - row.interval[0] + 0.8 for row in rows]
    axes.barh(heights, widths, 0.6, [row.interval[0] - 0.4 for row in rows], color=BAR, zorder=2)
    middles = [sum(row.observed) / 2 for row in rows]
    axes.plot(middles, heights, "o", color=DOT, markersize=points / 2, zorder=3)
    least, greatest = zip(*(row.observed for row in rows), strict=True)
    axes.hlines(heights, least, greatest, DOT, zorder=3)  # which only a tie shows
    step = next(step for step in (1, 2, 5, 10, 20, 50, 100, m) if m <= 12 * step)
    axes.set_xticks(sorted({1, *range(step, m + 1, step)}))
    axes.set(xlim=(0.4, m + 0.6), ylim=(m - 0.5, -0.5))
    axes.set_xlabel("position (1 is best)", fontsize=9)
    axes.tick_params(axis="x", labelsize=8, top=m > 40, labeltop=m > 40)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color="0.88", linewidth=0.5, zorder=1)
    axes.spines[["left", "right"]].set_visible(False)
    axes.spines["top"].set_visible(m > 40)
    shares = [
        (-1, "first"),
        *((y, percent(row.first)) for y, row in enumerate(rows) if row.first),
    ]
    for y, text in shares:
        axes.annotate(
            text, (1, y), (3.4 * points, 0), ("axes fraction", "data"), "offset points",
            annotation_clip=False, ha="right", va="center", fontsize=points,
        )  # fmt: skip


def percent(part: float) -> str:
    """A share in whole percent, which is 0% or 100% only if it is so exactly."""
    return "<1%" if 0 < part < 0.01 else ">99%" if 0.99 < part < 1 else f"{part:.0%}"


def _shortened(names: Sequence[str]) -> list[str]:
    """Long names lose their middle, unless two would then look alike."""
    half = LONGEST_NAME // 2
    short = [x if len(x) <= LONGEST_NAME else f"{x[:half]}…{x[1 - half :]}" for x in names]
    return [cut if short.count(cut) == 1 else x for x, cut in zip(names, short, strict=True)]


def _width(text: str) -> int:
    return sum(1 + (east_asian_width(character) in "WF") for character in text)
