"""The charts of a history."""

import statistics
from datetime import UTC, datetime
from itertools import pairwise

from matplotlib.axes import Axes

from . import units
from .figure import BLUE, GREEN, GREY, RED, chart, legend_above, log_ticks, new_axes, shortened
from .results import Record


def ranked(history: Record) -> list[Record]:
    """Series with the latest steps first, and memory after the others."""

    def order(series: Record) -> tuple[float, bool]:
        times = [series["points"][step["place"]]["time"] for step in series["steps"]]
        return -max(times, default=0), series["metric"] == "peak memory"

    return sorted(history["series"], key=order)


def _tick(point: Record) -> str:
    return (
        f"{shortened(point['commit'][:10])}\n{datetime.fromtimestamp(point['time'], UTC):%Y-%m-%d}"
    )


@chart
def series(record: Record) -> Axes:
    axes = new_axes(2.4)
    points = record["points"]
    values = [point["value"] for point in points]
    stride = len(points) // 1000 + 1
    axes.plot(
        range(0, len(points), stride), values[::stride], "o", color=GREY, ms=3.5, label="commit"
    )
    for start, end in pairwise([0, *(step["place"] for step in record["steps"]), len(points)]):
        if start < end:
            axes.hlines(
                statistics.median(values[start:end]), start - 0.5, end - 0.5, BLUE, label="median"
            )
    for step in record["steps"][-20:]:
        kind, colour, style = ("rise", RED, "-") if step["ratio"] > 1 else ("fall", GREEN, "--")
        if not step["in_code"]:
            kind, colour, style = "the machine changed", GREY, ":"
        where = step["place"] - 0.5
        axes.axvline(where, color=colour, linestyle=style, label=kind)
        axes.annotate(
            units.change(step["ratio"]),
            (where, 1),
            (4, -2),
            ("data", "axes fraction"),
            "offset points",
            va="top",
        )
    places = range(0, len(points), len(points) // 8 + 1)
    axes.set_xticks(places, [_tick(points[place]) for place in places])
    axes.set(
        yscale="log",
        ylim=(min(values) / 1.05, max(values) * 1.05 * (max(values) / min(values)) ** 0.12),
        xlabel="commits in order",
        ylabel=record["metric"],
    )
    log_ticks(axes.yaxis, units.METRICS[record["metric"]])
    axes.grid(axis="y")
    legend_above(axes)
    return axes
