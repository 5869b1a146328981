"""The charts of a profile."""

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from . import units
from .figure import BLUE, GREY, ORANGE, chart, legend_above, new_axes, rows_axes, stack_bars
from .results import Record


@chart
def stages(profile: Record) -> Axes:
    rows = profile["stages"]
    axes = rows_axes([stage["name"] for stage in rows])
    parts = []
    for part, colour in [("working", BLUE), ("blocked", ORANGE), ("idle", GREY)]:
        widths = [stage[f"{part}_s"] / profile["threads"] for stage in rows]
        parts.append((part, colour, widths))
    stack_bars(axes, parts)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: units.duration(seconds)))
    axes.set_xlabel("time of the average thread")
    legend_above(axes)
    return axes


@chart
def scaling(result: Record) -> Axes:
    axes = new_axes(3)
    measured = result["measured"]
    projected = result["fitted"][-1:] + result["projected"]
    for points, style, colour, name in [
        (projected, "--", GREY, "projected by Amdahl's law, not measured"),
        (result["fitted"], "-", GREY, "Amdahl's law, fitted"),
        (measured, "o", BLUE, "measured"),
    ]:
        threads = [point["threads"] for point in points]
        axes.plot(threads, [point["speedup"] for point in points], style, color=colour, label=name)
    counts = [point["threads"] for point in measured + result["projected"]]
    axes.set_xscale("log")
    axes.set_xticks(counts, map(str, counts))
    axes.minorticks_off()
    axes.set_ylim(bottom=0)
    axes.grid(axis="y")
    axes.set_xlabel("threads")
    axes.set_ylabel("speed-up over one thread (×)")
    legend_above(axes)
    return axes
