"""What each knob of a sweep is worth, alone and in pairs."""

import math

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.patches import Rectangle

from . import units
from .figure import GREEN, PALETTE, chart, log_ticks, new_axes, rows_axes, shortened
from .results import Problem, Record, value_text


def best_by_value(problem: Problem) -> dict[str, dict[str, float]]:
    """The best ratio reached with each value, fastest first, for the weightiest knob first."""
    best: dict[str, dict[str, float]] = {name: {} for name in problem.knobs}
    for row in problem.timed:
        for name, value in row["knobs"].items():
            best[name].setdefault(value_text(value), row["ratio"]["value"])
    varied = [(name, ratios) for name, ratios in best.items() if len(ratios) > 1]
    return dict(sorted(varied, key=lambda knob: -max(knob[1].values())))


@chart
def importance(problem: Problem) -> Axes:
    rows = []
    for number, (name, ratios) in enumerate(list(best_by_value(problem).items())[:12]):
        values = list(ratios.items())
        for value, ratio in values[:5] + values[5:][-1:]:
            rows.append((f"{name}={value}", ratio, PALETTE[number % len(PALETTE)]))
    axes = rows_axes([text for text, _, _ in rows])
    for place, (_, ratio, colour) in enumerate(rows):
        axes.plot([1, ratio], [place, place], "-o", color=colour, markevery=[1], ms=5)
        axes.annotate(
            f"{ratio:.2f}×", (max(ratio, 1), place), (7, 0), textcoords="offset points", va="center"
        )
    axes.set_xscale("log")
    log_ticks(axes.xaxis, lambda ratio: f"{ratio:g}×")
    axes.set_xlabel("best time with this value, relative to the winner")
    return axes


def heat_map_pairs(problem: Problem) -> list[tuple[str, str]]:
    """Threads against the block size, and the two knobs that matter most."""
    names = list(best_by_value(problem))
    pairs = [(name, "threads") for name in names if "threads" in names and "block" in name]
    if len(names) > 1 and {names[0], names[1]} not in map(set, pairs):
        pairs.append((names[0], names[1]))
    return [pair for pair in pairs if any(set(pair) <= set(row["knobs"]) for row in problem.timed)]


def _values_of(problem: Problem, knob: str, most: int) -> list[str]:
    """The best, in rising order if they are numbers."""
    values = list(best_by_value(problem)[knob])[:most]
    try:
        return sorted(values, key=float)
    except ValueError:
        return values


@chart
def heat_map(problem: Problem, across: str, down: str) -> Axes:
    columns, rows = _values_of(problem, across, 14), _values_of(problem, down, 14)
    cells: dict[tuple[int, int], Record] = {}
    for row in problem.timed:
        x, y = (value_text(row["knobs"].get(knob)) for knob in (across, down))
        if x in columns and y in rows:
            cells.setdefault((columns.index(x), rows.index(y)), row)
    # A floor on the range, so that differences of a percent or two do not look large.
    scale = LogNorm(1, max([1.25] + [row["ratio"]["value"] for row in cells.values()]), clip=True)
    axes = new_axes(0.8 + 0.48 * len(rows), min(10, 2 + 1.3 * len(columns)))
    for (x_place, y_place), row in cells.items():
        shade = float(scale(row["ratio"]["value"]))
        corner = x_place - 0.49, y_place - 0.47
        edge = GREEN if row is problem.timed[0] else "none"
        axes.add_patch(
            Rectangle(
                corner, 0.98, 0.94, fc=colormaps["cividis_r"](shade), ec=edge, lw=3, clip_on=False
            )
        )
        text = f"{row['ratio']['value']:.2f}×\n{units.duration(row['median_s'])}"
        axes.text(
            x_place,
            y_place,
            text,
            ha="center",
            va="center",
            size=8,
            color="white" if shade > 0.45 else "black",
        )
    width = math.floor(100 / len(columns))
    axes.set_xticks(range(len(columns)), [shortened(value, min(width, 16)) for value in columns])
    axes.set_yticks(range(len(rows)), [shortened(value, 16) for value in rows])
    axes.set(
        xlim=(-0.5, len(columns) - 0.5), ylim=(len(rows) - 0.5, -0.5), xlabel=across, ylabel=down
    )
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return axes
