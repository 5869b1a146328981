"""The charts of a sweep."""

from itertools import pairwise
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from . import units
from .figure import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PALETTE,
    chart,
    legend_above,
    log_ticks,
    new_axes,
    rows_axes,
    stack_bars,
)
from .results import Problem, Record, label, value_text


def _leaders(problem: Problem, count: int) -> list[Record]:
    """The fastest, then the default and the slowest if they are not among those."""
    timed = problem.timed
    rest = [row for row in timed[count:] if row["default"] or row is timed[-1]]
    return timed[:count] + rest


def _values(problem: Problem, rows: list[Record]) -> list[str]:
    """Labels that leave out the knobs' names when they would not fit."""
    labels = [label(row["knobs"]) for row in rows]
    if max(map(len, labels)) <= 56:
        return labels
    names = problem.knobs
    return [" · ".join(value_text(row["knobs"].get(name, "-")) for name in names) for row in rows]


@chart
def ranking(problem: Problem) -> Axes:
    rows = _leaders(problem, 20)
    axes = rows_axes(_values(problem, rows))
    kinds = ["winner"] + ["tied" if row["tied"] else "slower" for row in rows[1:]]
    for kind, colour, marker in [
        ("winner", GREEN, "D"),
        ("tied", BLUE, "o"),
        ("slower", GREY, "s"),
    ]:
        places = [place for place, each in enumerate(kinds) if each == kind]
        if not places:
            continue
        ratios = [rows[place]["ratio"] for place in places]
        axes.hlines(places, [r["low"] for r in ratios], [r["high"] for r in ratios], colour)
        axes.plot([r["value"] for r in ratios], places, marker, color=colour, ms=5, label=kind)
    for place, row in enumerate(rows):
        if row["default"]:
            where = row["ratio"]["value"], place
            axes.plot(*where, "o", ms=11, mfc="none", mec=ORANGE, mew=1.5, label="default")
    axes.axvline(1, color=GREEN, linewidth=0.8)
    axes.set_xscale("log")
    log_ticks(axes.xaxis, lambda ratio: f"{ratio:g}×")
    axes.set_xlabel("time relative to the winner, with 95% interval")
    legend_above(axes)
    return axes


@chart
def waterfall(steps: list[Record]) -> Axes:
    """On a logarithmic axis, so that a bar's length is its step's factor."""
    axes = rows_axes([step["name"] for step in steps], row_inches=0.34)
    times = [step["time_s"] for step in steps]
    floor = min(times) / 1.6
    axes.barh(0, times[0] - floor, 0.6, floor, color=GREY, label="start")
    for place, (before, after) in enumerate(pairwise(times), 1):
        kind, colour = ("faster", BLUE) if after < before else ("slower", ORANGE)
        axes.barh(place, abs(after - before), 0.6, min(before, after), color=colour, label=kind)
        axes.vlines(before, place - 1.3, place + 0.3, GREY, lw=0.8)
    for place, step in enumerate(steps):
        text = units.duration(step["time_s"])
        if place > 0:
            text += ", {value:.2f}× ({low:.2f} to {high:.2f})".format(**step["gain"])
        right = max(times[max(place - 1, 0) : place + 1])
        axes.annotate(text, (right, place), (6, 0), textcoords="offset points", va="center")
    axes.set(xscale="log", xlim=(floor, max(times) * (max(times) / floor) ** 0.35))
    log_ticks(axes.xaxis, units.duration)
    axes.set_xlabel("time after each step, and its speed-up with 95% interval")
    legend_above(axes)
    return axes


@chart
def time_against_memory(problem: Problem) -> Axes:
    axes = new_axes(3.2)

    def plot(rows: list[Record], style: str, **look: Any) -> None:
        axes.plot(
            [row["peak_bytes"] for row in rows], [row["median_s"] for row in rows], style, **look
        )

    front: list[Record] = []
    for row in sorted(problem.timed, key=lambda row: (row["peak_bytes"], row["median_s"])):
        if not front or row["median_s"] < front[-1]["median_s"]:
            front.append(row)
    plot(problem.timed[:5000], ".", color=GREY, ms=5, label="configuration")
    plot(
        front,
        "o-",
        color=BLUE,
        ms=4,
        lw=1,
        drawstyle="steps-post",
        label="nothing is both faster and smaller",
    )
    plot(problem.timed[:1], "D", color=GREEN, ms=6, label="winner")
    if default := [row for row in problem.timed if row["default"]]:
        plot(default, "o", ms=12, mfc="none", mec=ORANGE, mew=1.5, label="default")
    axes.set(xscale="log", yscale="log", xlabel="peak memory", ylabel="median time")
    log_ticks(axes.xaxis, units.size)
    log_ticks(axes.yaxis, units.duration)
    axes.grid()
    legend_above(axes)
    return axes


@chart
def stages(problem: Problem) -> Axes:
    rows = _leaders(problem, 6)
    axes = rows_axes(_values(problem, rows))
    times = [{stage["name"]: stage["wall_s"] for stage in row["stages"]} for row in rows]
    parts = []
    for number, name in enumerate(dict.fromkeys(name for each in times for name in each)):
        shares = [100 * each.get(name, 0) / (sum(each.values()) or 1) for each in times]
        parts.append((name, PALETTE[number % len(PALETTE)], shares))
    stack_bars(axes, parts)
    for place, row in enumerate(rows):
        axes.text(101, place, units.duration(row["median_s"]), va="center")
    axes.set_xlim(0, 100)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{share:g}%"))
    axes.set_xlabel("share of the run's time")
    legend_above(axes)
    return axes


@chart
def samples(problem: Problem) -> Axes:
    axes = new_axes(3)
    winner = label(problem.timed[0]["knobs"])
    counted = {label(row["knobs"]) for row in problem.timed}
    kept = [sample for sample in problem.samples if sample.label in counted]
    start = min(sample.started for sample in kept)
    for name, colour, marker in [("others", GREY, "."), ("winner", GREEN, "D")]:
        chosen = [sample for sample in kept if (sample.label == winner) == (name == "winner")]
        # Beyond a few thousand, more points only make the page heavy.
        chosen = chosen[:: len(chosen) // 3000 + 1]
        times = [sample.started - start for sample in chosen]
        walls = [sample.wall_s for sample in chosen]
        axes.plot(times, walls, marker, color=colour, ms=3.5, label=name)
    if confirming := [sample.started - start for sample in kept if sample.confirming]:
        span = confirming[0], confirming[-1]
        axes.axvspan(*span, color=BLUE, alpha=0.1, linewidth=0, label="confirming")
    axes.set_yscale("log")
    log_ticks(axes.yaxis, units.duration)
    axes.grid(axis="y")
    axes.set(xlabel="seconds since the first sample", ylabel="time of one run")
    legend_above(axes)
    return axes
