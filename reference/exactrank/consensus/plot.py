"""A leaderboard as a picture: each alternative's position, with its interval."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from unicodedata import east_asian_width

import numpy as np

from exactrank.plots import drawable, figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from exactrank.consensus.resampling import Stability

LONGEST_NAME = 48
BAR, DOT = "#8fb4d9", "#12355b"


def plot_stability(results: Sequence["Stability"], path: str | Path) -> None:
    """Draw a panel for each method, in the order of the first. Up to 100 rows fit on a page."""
    leader = results[0]
    names = sorted(leader.first, key=lambda a: (sum(leader.observed[a]), -leader.first[a]))
    m, marks = len(names), {a: f" ({mark})" for x in results for a, mark in x.marks.items()}
    pitch = min(0.22, max(0.085, 8.5 / m))  # inches a row
    points = min(9.0, 66 * pitch)
    short = zip(names, _shortened(names), strict=True)
    labels, fonts = drawable([cut + marks.get(a, "") for a, cut in short], path)
    margin = points / 72 * 0.6 * max(map(_width, labels))
    size = margin + 0.3 + 4.2 * len(results), 1.3 + pitch * m
    with figure(path, *size, dpi=300, names=True) as drawing:
        row = drawing.subplots(1, len(results), squeeze=False, sharey=True)[0]
        for axes, result in zip(row, results, strict=True):
            _panel(axes, result, names, points)
        row[0].set_yticks(range(m), labels, fontsize=points, fontfamily=fonts)
        handles = [row[0].lines[0], row[0].containers[0]]
        tied = any(least < most for x in results for least, most in x.observed.values())
        meanings = [
            "position" + " (a line if tied)" * tied,
            f"95% of {leader.resamples:,} resamples",
        ]
        drawing.legend(
            handles, meanings, loc="outside lower center", ncols=2, frameon=False, fontsize=8
        )


def _panel(axes: "Axes", result: "Stability", names: Sequence[str], points: float) -> None:
    m, heights = len(names), range(len(names))
    axes.set_title(result.method, fontsize=10)
    for y in heights[::2]:
        axes.axhspan(y - 0.5, y + 0.5, color="0.96", linewidth=0, zorder=0)
    least, greatest = np.transpose([result.positions[a] for a in names])
    axes.barh(heights, greatest - least + 0.8, 0.6, least - 0.4, color=BAR, zorder=2)
    least, greatest = np.transpose([result.observed[a] for a in names])
    axes.plot((least + greatest) / 2, heights, "o", color=DOT, markersize=points / 2, zorder=3)
    axes.hlines(heights, least, greatest, DOT, zorder=3)
    step = next(step for step in (1, 2, 5, 10, 20, 50, 100, m) if m <= 12 * step)
    axes.set_xticks(sorted({1, *range(step, m + 1, step)}))
    axes.set(xlim=(0.4, m + 0.6), ylim=(m - 0.5, -0.5))
    axes.set_xlabel("position (1 is best)", fontsize=9)
    axes.tick_params(axis="x", labelsize=8, top=m > 40, labeltop=m > 40)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color="0.88", linewidth=0.5, zorder=1)
    axes.spines[["left", "right"]].set_visible(False)
    axes.spines["top"].set_visible(m > 40)
    shares = {y: percent(result.first[a]) for y, a in enumerate(names) if result.first[a]}
    for y, text in ({-1: "first"} | shares).items():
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
