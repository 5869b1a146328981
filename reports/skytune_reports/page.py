"""Fills the page's template and saves it."""

import os
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from . import profile_charts, sweep_charts, units
from .results import label, read_document, read_problems, value_text


def render(folder: Path) -> str:
    summary = read_document(folder / "summary.json")
    profile = read_document(folder / "profile.json")
    if summary is not None:
        subject = summary["workload"] or " ".join(summary["command"])
    elif profile is not None:
        subject = profile["subject"]
    else:
        raise ValueError(f"{folder}: holds neither summary.json nor profile.json")

    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        duration=units.duration, size=units.size, events=units.count, label=label, text=value_text
    )
    return templates.get_template("page.html").render(
        subject=subject,
        summary=summary,
        problems=read_problems(folder, summary) if summary else [],
        profile=profile,
        sweep_charts=sweep_charts,
        profile_charts=profile_charts,
    )


def write_report(folder: Path) -> None:
    """Replaces report.html whole or not at all."""
    unfinished = folder / f".report-{os.getpid()}.part"
    try:
        unfinished.write_text(render(folder), encoding="utf-8")
        unfinished.replace(folder / "report.html")
    finally:
        unfinished.unlink(missing_ok=True)
