"""The charts of a check."""

from matplotlib.axes import Axes

from . import units
from .figure import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    RED,
    chart,
    legend_above,
    log_ticks,
    new_axes,
    rows_axes,
)
from .results import Record

_LOOKS = {"regression": (RED, "s"), "improvement": (GREEN, "D"), "no regression": (BLUE, "o")}


def measured(check: Record) -> list[Record]:
    """Those that did not pass, and then those that slowed most."""
    cases = [case for case in check["cases"] if case["ratio"] is not None]
    return sorted(cases, key=lambda case: (case["passed"], -case["ratio"]))


@chart
def intervals(check: Record) -> Axes:
    cases = measured(check)[:40]
    axes = rows_axes([case["name"] for case in cases])
    for place, case in enumerate(cases):
        colour, marker = _LOOKS.get(case["verdict"], (ORANGE, "^"))
        if case["low"] and case["high"]:
            axes.hlines(place, case["low"], case["high"], colour, lw=2)
        axes.plot(case["ratio"], place, marker, color=colour, ms=6, label=case["verdict"])
        axes.vlines(
            1 + case["threshold"], place - 0.5, place + 0.5, GREY, "dashed", label="threshold"
        )
    axes.axvline(1, color=GREY, linewidth=1)
    axes.set_xscale("log")
    log_ticks(
        axes.xaxis, lambda ratio: f"{100 * (ratio - 1):+.3g}%" if abs(ratio - 1) > 1e-9 else "0"
    )
    axes.set_xlabel(f"change in {check['metric']} from base to new, with its interval")
    legend_above(axes)
    return axes


@chart
def samples(case: Record) -> Axes:
    axes = new_axes(2.4)
    pairs = case["samples"][:: len(case["samples"]) // 1000 + 1]
    for side, colour, marker in [("base", BLUE, "o"), ("new", ORANGE, "^")]:
        axes.plot(
            [pair["at_s"] for pair in pairs],
            [pair[side] for pair in pairs],
            marker,
            color=colour,
            ms=3.5,
            label=side,
        )
    axes.set(yscale="log", xlabel="seconds since the case began", ylabel="time of one run")
    log_ticks(axes.yaxis, units.duration)
    axes.grid(axis="y")
    legend_above(axes)
    return axes
