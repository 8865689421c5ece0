"""Figures, drawn by matplotlib without a display and written atomically."""

import io
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unicodedata import category

from exactrank.errors import InvalidInputError, needs_extra
from exactrank.formats.writing import check_output, write_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PLOT_FORMATS = ("png", "svg", "pdf")
MARKERS = "os^Dv<>"
MOST_PIXELS = 10_000
# Fonts are of the kind that publishers ask for, and equal runs give equal files.
_SETTINGS = {"pdf.fonttype": 42, "svg.hashsalt": "0", "text.usetex": False}
_UNDATED: dict[str, Any] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def check_plot(path: str | Path, inputs: Iterable[str | Path] = ()) -> None:
    """Refuse, before any long work, a plot that could not be written."""
    check_output(path, inputs)
    if _format(path) not in PLOT_FORMATS:
        raise InvalidInputError(f"{path}: the name of a plot must end in .png, .svg or .pdf")
    with needs_extra("plot", "--plot"):
        import matplotlib  # noqa: F401


@contextmanager
def figure(
    path: str | Path, width: float = 6, height: float = 4, dpi: float = 100, names: bool = False
) -> Iterator["Figure"]:
    """A figure of this size in inches, written to `path` when the block ends.

    If it shows `names` from `drawable`, an SVG file keeps its text for the viewer's fonts.
    """
    check_plot(path)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    kind, image = _format(path), io.BytesIO()
    settings: Any = _SETTINGS | {"svg.fonttype": "none" if names else "path"}
    with rc_context(settings), warnings.catch_warnings():
        if names and kind == "svg":
            warnings.filterwarnings("ignore", "Glyph .* missing from")
        drawing = Figure(figsize=(width, height), layout="constrained")
        yield drawing
        dpi = min(dpi, MOST_PIXELS / max(width, height))
        drawing.savefig(image, format=kind, dpi=dpi, metadata=_UNDATED[kind])
    write_file(path, image.getvalue())


def drawable(names: Sequence[str], path: str | Path) -> tuple[list[str], list[str]]:
    """The names as this file can show them, and the families of the fonts that it takes.

    A control character is written as its escape. So, except in SVG, is one that no font has.
    """
    check_plot(path)
    from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

    characters = set("".join(names))
    escaped = {c for c in characters if category(c) in ("Cc", "Cn", "Cs", "Zl", "Zp")}
    missing, families = characters - escaped, ["sans-serif"]
    # Matplotlib's "Last Resort" has every character, as a box.
    upright = [x for x in fontManager.ttflist if x.style == "normal" and "Resort" not in x.name]
    upright.sort(key=lambda font: (font.weight != 400, font.name))
    usual = findfont(FontProperties(family=families))
    for family, file in [(families[0], usual), *((font.name, font.fname) for font in upright)]:
        with suppress(OSError, RuntimeError):  # a font of pictures, which cannot be scaled
            if found := {c for c in missing if get_font(file).get_char_index(ord(c))}:
                missing -= found
                families += [family] * (family not in families)
    if missing and _format(path) != "svg":
        escaped |= missing
        warnings.warn(
            f"no installed font has {min(missing)!r}, so {path} shows such characters as escapes; "
            "install one, or write an .svg file, which keeps the text",
            stacklevel=1,
        )
    escapes = {ord(c): c.encode("unicode_escape").decode() for c in escaped}
    escapes[ord("$")] = r"\$"  # or else it would start a formula
    return [name.translate(escapes) for name in names], families


def _format(path: str | Path) -> str:
    return Path(path).suffix[1:].lower()


def plot_c_distributions(curves: Mapping[str, Sequence[float]], path: str | Path) -> None:
    """Draw C(k) against k for each named ranker, as in HF Fig. 1."""
    with figure(path, names=True) as drawing:
        axes = drawing.subplots()
        lines = [
            axes.plot(range(1, len(c) + 1), c, marker=marker, markersize=4)[0]
            for c, marker in zip(curves.values(), cycle(MARKERS))
        ]
        axes.set(xlabel="position k", ylabel="C(k): share of true labels in the first k")
        axes.locator_params(axis="x", integer=True)
        axes.grid(alpha=0.3)
        names, fonts = drawable(list(curves), path)
        axes.legend(lines, names, loc="lower right", prop={"family": fonts})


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
