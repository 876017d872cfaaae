"""The style of all charts, which a user's matplotlib style can override, and the files that charts are saved as."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.figure import Figure

from fer_bench.core.damage import brief_reason
from fer_bench.core.errors import InputError
from fer_bench.reports.document import FIGURE_FORMATS, Picture

# Neighbouring curves differ in their dashes and markers too, so a print in greyscale keeps them apart. The lists have
# different lengths, so that no combination recurs among twenty curves.
_COLOURS = ["#000000", "#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"]
_DASHES = ["-", "--", "-.", ":"]
_MARKERS = ["o", "s", "^", "D", "v", "x", "P", "*", "<"]
MOST_CURVES = 20

_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # TrueType, which publishers ask for.
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titley": 1.0,
    "axes.prop_cycle": cycler(
        color=(_COLOURS * MOST_CURVES)[:MOST_CURVES],
        linestyle=(_DASHES * MOST_CURVES)[:MOST_CURVES],
        marker=(_MARKERS * MOST_CURVES)[:MOST_CURVES],
    ),
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "legend.handlelength": 3,
    "image.cmap": "Blues",
    "grid.color": "#e4e4e4",
}
_ALWAYS: dict[Any, Any] = {"text.parse_math": False, "text.usetex": False}
"""Labels are drawn as they were typed, even with dollar signs."""

_DOTS_PER_INCH = 130
_FAST_PNG = {"compress_level": 2}

_further_style: ContextVar[dict[Any, Any]] = ContextVar("further_style")


@contextmanager
def with_style(style: str | dict[str, Any] | None) -> Iterator[None]:
    """Draw this block's charts in a further style: matplotlib's name for one, an `.mplstyle` file, or settings."""
    settings = _further_style.get({})
    if style:
        import matplotlib.style

        with matplotlib.rc_context(_STYLE | settings):
            before = dict(matplotlib.rcParams)
            try:
                matplotlib.style.use(style)
            except (OSError, ValueError) as error:
                raise InputError(
                    f"Cannot use the style {style} ({brief_reason(error)}). Give an .mplstyle file, or a name such as "
                    "grayscale or seaborn-v0_8-paper."
                ) from None
            settings = settings | {key: value for key, value in matplotlib.rcParams.items() if value != before[key]}
    token = _further_style.set(settings)
    try:
        yield
    finally:
        _further_style.reset(token)


@contextmanager
def styled() -> Iterator[None]:
    """The current style, as a context or a decorator. It is needed both to draw a figure and to render it."""
    with matplotlib.rc_context(_STYLE | _further_style.get({}) | _ALWAYS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


@styled()
def render(figure: Figure, file_format: str, dots_per_inch: int = _DOTS_PER_INCH) -> bytes:
    """The content of a `png`, `pdf` or `svg` file of the figure."""
    buffer = io.BytesIO()
    options: dict[str, Any] = {"pil_kwargs": dict(_FAST_PNG)} if file_format == "png" else {}
    figure.savefig(buffer, format=file_format, dpi=dots_per_inch, **options)
    return buffer.getvalue()


def as_picture(figure: Figure, caption: str) -> Picture:
    """The figure as a block of a report."""
    return Picture(render(figure, "svg"), caption)


def save(figure: Figure, stem: Path, dots_per_inch: int = _DOTS_PER_INCH) -> None:
    """Write the figure as PNG and PDF. `stem` is the files' path without an extension."""
    for file_format in FIGURE_FORMATS:
        stem.with_name(f"{stem.name}.{file_format}").write_bytes(render(figure, file_format, dots_per_inch))
