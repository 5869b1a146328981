"""The look that all charts share, and their conversion to inline SVG."""

import io
import re
import warnings
from collections.abc import Callable
from functools import wraps

import matplotlib
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

# Okabe and Ito's palette, which people with colour blindness can tell apart.
BLUE, ORANGE, GREEN, GREY = "#0072b2", "#e69f00", "#009e73", "#8a8f98"
RED = "#d55e00"
PALETTE = [BLUE, ORANGE, GREEN, "#cc79a7", "#56b4e9", RED, "#f0e442", GREY]

# Drawn in this colour, which then becomes the page's text colour, light or dark.
_INK = "#010203"

matplotlib.rcdefaults()
matplotlib.rcParams.update(
    {
        "svg.fonttype": "none",
        "svg.hashsalt": "skytune",
        "text.parse_math": False,
        "font.sans-serif": ["DejaVu Sans"],
        "font.size": 9,
        "text.color": _INK,
        "axes.labelcolor": _INK,
        "axes.edgecolor": GREY,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "xtick.color": GREY,
        "ytick.color": GREY,
        "xtick.labelcolor": _INK,
        "ytick.labelcolor": _INK,
        "grid.color": GREY,
        "grid.alpha": 0.25,
        "legend.frameon": False,
    }
)


def chart[**P](draw: Callable[P, Axes]) -> Callable[P, Markup]:
    """Makes a function that draws return SVG. matplotlib escapes the text in it."""

    @wraps(draw)
    def to_svg(*args: P.args, **kwargs: P.kwargs) -> Markup:
        figure = draw(*args, **kwargs).get_figure(root=True)
        assert figure is not None
        text = io.StringIO()
        with warnings.catch_warnings():
            # The browser draws the text, with fonts of its own.
            warnings.filterwarnings("ignore", "Glyph")
            figure.savefig(text, format="svg", transparent=True)
        svg = text.getvalue()
        start, rest = svg[svg.index("<svg") :].split("<metadata>", 1)
        svg = start + rest.split("</metadata>", 1)[1]
        return Markup(re.sub(f"(fill|stroke): {_INK}", r"\1: currentColor", svg))

    return to_svg


def new_axes(height_inches: float, width_inches: float = 10) -> Axes:
    return Figure(figsize=(width_inches, height_inches), layout="constrained").add_subplot()


def rows_axes(labels: list[str], row_inches: float = 0.24) -> Axes:
    """Axes with a labelled row for each label, from the top down."""
    axes = new_axes(1.0 + row_inches * len(labels))
    axes.set_yticks(range(len(labels)), [shortened(text) for text in labels])
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    return axes


def stack_bars(axes: Axes, parts: list[tuple[str, str, list[float]]]) -> None:
    """Lays parts end to end. Each is a name, a colour and a width for every row."""
    starts = [0.0] * len(axes.get_yticks())
    for name, colour, widths in parts:
        axes.barh(range(len(widths)), widths, 0.7, starts, color=colour, label=name)
        starts = [start + width for start, width in zip(starts, widths, strict=True)]


def legend_above(axes: Axes, columns: int = 8) -> None:
    handles, labels = axes.get_legend_handles_labels()
    once = dict(zip(labels, handles, strict=True))
    axes.legend(
        once.values(),
        once,
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=columns,
        columnspacing=1.2,
    )


def log_ticks(axis: Axis, text_of: Callable[[float], str]) -> None:
    """Readable ticks on a logarithmic axis, whether it spans a few percent or many decades."""
    low, high = axis.get_view_interval()
    if high < 4 * low:
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    else:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 500 * low else (1,)))
    axis.set_major_formatter(FuncFormatter(lambda value, _: text_of(value)))
    axis.set_minor_formatter(NullFormatter())


def shortened(text: str, most: int = 64) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= most else text[: most - 1] + "…"
