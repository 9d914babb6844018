"""The style and helpers that all figures share. Figures are built without pyplot, so they change no global state."""

import io
import math
import unicodedata
import warnings
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib import rc_context, rcParams
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, NullLocator

from symfrp.report.fonts import add_fallback_fonts
from symfrp.workers import nothing, share_out

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
"""Okabe and Ito's palette, which stays distinct under every common colour blindness."""
GREY = COLOURS[-1]
MARKERS = "osD^v"
DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
"""Five markers and five dashes, against seven or eight colours, so that a combination seldom repeats."""

PRINT_DPI = 300
_SVG_DPI = 150
_PNG_EFFORT = 3
"""The PNG compression level, out of 9. At the usual 6, compressing a picture takes longer than drawing it."""
_MOST_DRAWN = 700
_LEGEND_SIZE = 9
_LEGEND_KEY, _LEGEND_ROW = 0.65, 0.2
"""The width of a legend entry without its text, and its height, in inches."""


class _Figure(Figure):
    def draw(self, renderer: Any) -> None:
        """Choose the fonts, then draw. The fonts then also apply when the user calls the figure's own `savefig`."""
        _choose_fonts(self)
        super().draw(renderer)

    def _repr_png_(self) -> bytes:
        """Return the figure as PNG for a notebook, which otherwise shows only pyplot's figures."""
        stream = io.BytesIO()
        self.savefig(stream, format="png")
        return stream.getvalue()


def literal(text: object) -> str:
    """Escape the user's text for Matplotlib, which would read a pair of $ as mathematics."""
    return str(text).replace("$", r"\$")


def panels(
    count: int, columns: int = 3, width: float = 3.3, height: float = 2.6, **sharing: Any
) -> tuple[Figure, list[Any]]:
    """Create a figure with `count` axes in a grid, each `width` by `height` inches."""
    columns = max(min(columns, count), 1)
    rows = max(math.ceil(count / columns), 1)
    figure = _Figure(figsize=(width * columns, height * rows), layout="constrained")
    grid = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
    for axes in grid:
        axes.spines[["top", "right"]].set_visible(False)
    for spare in grid[count:]:
        spare.remove()
    return figure, grid[:count]


def label_edges(grid: Sequence[Any], across: str, up: str, columns: int = 3) -> None:
    """Label the axes of only the panels at the bottom and on the left."""
    grid[0].figure.get_layout_engine().set(hspace=0.06)  # otherwise a title looks like the label of the axis above
    for place, axes in enumerate(grid):
        axes.set(xlabel=across if place >= len(grid) - columns else "", ylabel="" if place % columns else up)


def text_width(text: str, size: float) -> float:
    """Estimate the width of text in inches, for a font of `size` points. The estimate tends to be high."""
    ems = (1.0 if unicodedata.east_asian_width(each) in "WF" or each in "mwMW%" else 0.64 for each in text)
    return sum(ems) * size / 72


def legend_above(figure: Figure, grid: Sequence[Any]) -> None:
    """Add one legend for all the panels, in as many columns as fit. The figure grows to hold it."""
    entries: dict[str, Any] = {}
    for axes in grid:
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
            entries.setdefault(label, handle)
    widths = [_LEGEND_KEY + text_width(label, _LEGEND_SIZE) for label in entries]
    width, height = figure.get_size_inches()
    columns = len(widths) if sum(widths) <= width else max(int(width / max(widths)), 1)
    rows = math.ceil(len(entries) / columns)
    figure.set_size_inches(max(width, *widths), height + _LEGEND_ROW * rows)
    look: dict[str, Any] = {
        "loc": "outside upper center",
        "frameon": False,
        "fontsize": _LEGEND_SIZE,
        "handlelength": 2.6,
    }
    figure.legend(list(entries.values()), list(entries), ncols=math.ceil(len(entries) / rows), **look)


def name_levels(axes: Any, levels: Sequence[object], counts: Sequence[int] = ()) -> None:
    """Label the x axis with a category's levels, at 0, 1, 2 and so on. The labels are slanted if they would touch."""
    names = [short(each, 18) for each in levels]
    is_crowded = len(names) * max(text_width(str(each), 8) for each in (*names, "(100)")) > 2.6
    for place, count in enumerate(counts):
        names[place] += f" ({count})" if is_crowded else f"\n({count})"
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
    axes.set_xticks(range(len(names)), names, fontsize=8, **slant)


def use_log_scale(axes: Any, which: str, low: float, high: float, most_ticks: int | None = None) -> None:
    """Make an axis logarithmic, with plain numbers as labels, if the values span a wide enough range."""
    if low > 0 and high > 5 * low:
        axes.set(**{f"{which}scale": "log"})
        axis = getattr(axes, f"{which}axis")
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,), numticks=most_ticks))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axis.set_minor_formatter(NullFormatter())
        if len(axes.figure.axes) > 1:  # in small panels minor ticks are hardly visible, and take half the time to draw
            axis.set_minor_locator(NullLocator())


def dots(axes: Any, x: Any, y: Any, **style: Any) -> Any:
    """Draw a scatter of points. Many points are rasterised, because the SVG would otherwise be huge."""
    look = {"s": 10, "alpha": 0.55, "linewidths": 0, "rasterized": len(x) > _MOST_DRAWN}
    return axes.scatter(x, y, **look, **(style or {"color": COLOURS[0]}))


def short(text: object, most: int = 34) -> str:
    """Shorten the user's text to fit a label, and escape it."""
    text = " ".join(str(text).split())
    return literal(text if len(text) <= most else f"{text[: most - 1]}…")


def as_svg(figure: Figure) -> bytes:
    """Return the figure as SVG, with its text kept as text. The same figure gives the same bytes."""
    stream = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "symfrp"}), _any_script():
        figure.savefig(stream, format="svg", metadata={"Date": None}, dpi=_SVG_DPI)
    return stream.getvalue()


def save_figures(
    drawings: Mapping[str, Callable[[], Figure]],
    folder: Path,
    with_png: Container[str] = (),
    n_jobs: int = 1,
    meanwhile: Callable[[], object] = nothing,
) -> dict[str, bytes]:
    """Draw each figure, write it as SVG in `folder`/figures, and return the SVGs.

    The figures named in `with_png` are also written as 300 dpi PNG. This thread runs `meanwhile` while the workers begin.
    """
    (folder / "figures").mkdir(exist_ok=True)
    style = {key: rcParams[key] for key in rcParams if key != "backend"}  # a worker lacks the user's changes
    names, images = list(drawings), dict.fromkeys(drawings, b"")
    tasks = [partial(_as_pictures, draw, style, name in with_png) for name, draw in drawings.items()]
    for number, pictures in share_out(tasks, n_jobs, is_thread_safe=False, meanwhile=meanwhile):
        for suffix, content in pictures.items():
            (folder / "figures" / f"{names[number]}.{suffix}").write_bytes(content)
        images[names[number]] = pictures["svg"]
    return images


def _as_pictures(draw: Callable[[], Figure], style: Any, with_png: bool) -> dict[str, bytes]:
    """Return the contents of the figure's files, by suffix."""
    with rc_context(style):
        figure = _laid_out(draw())
        pictures = {"svg": as_svg(figure)}
        if with_png:
            pictures["png"] = _as_png(figure)
    return pictures


def _as_png(figure: Figure) -> bytes:
    stream = io.BytesIO()
    with _any_script():
        figure.savefig(stream, format="png", dpi=PRINT_DPI, pil_kwargs={"compress_level": _PNG_EFFORT})
    figure.clear()
    FigureCanvasBase(figure)  # releases the large bitmap
    return stream.getvalue()


def _laid_out(figure: Figure) -> Figure:
    """Lay out the figure once, then remove its layout engine, with which Matplotlib draws twice for each file."""
    _choose_fonts(figure)
    if (engine := figure.get_layout_engine()) is not None:
        with _any_script():
            engine.execute(figure)
    with rc_context({"figure.autolayout": False, "figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)
    return figure


def _choose_fonts(figure: Figure) -> None:
    for label in figure.findobj(Text):
        add_fallback_fonts(label)


@contextmanager
def _any_script() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the SVG keeps such text, for the browser's fonts
        yield
