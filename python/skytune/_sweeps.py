"""The results of a sweep, as a table."""

import json
from pathlib import Path
from typing import Any

from skytune import _native
from skytune._calls import File, file_name
from skytune._table import Table

_FORMAT = 1


def _flattened(config: dict[str, Any]) -> dict[str, Any]:
    row = {key: value for key, value in config.items() if not isinstance(value, dict | list)}
    if ratio := config.get("ratio"):
        row.update(ratio=ratio["value"], ratio_low=ratio["low"], ratio_high=ratio["high"])
    return row | {f"{stage['name']}_s": stage["wall_s"] for stage in config.get("stages", [])}


def _column(rows: list[dict[str, Any]], name: str) -> list[Any]:
    """A knob that has both words and numbers becomes text."""
    cells = [row.get(name) for row in rows]
    has_text = any(isinstance(cell, str) for cell in cells)
    return [str(cell) if has_text and cell is not None else cell for cell in cells]


def sweep_results(folder: File) -> Table:
    """A row for each configuration of ``skytune sweep -o FOLDER``, each problem's winner first.

    The columns are the knobs; then `status`, `runs`, `median_s`, `peak_bytes`, `ratio` to the
    winner with `ratio_low` and `ratio_high`, the counters, and `STAGE_s` for each stage. What was
    not measured is masked. A knob whose name is taken gets "knob_" before it.
    """
    file = Path(file_name(folder)) / "summary.json"
    try:
        summary = json.loads(file.read_bytes())
        if summary["format"] != _FORMAT:
            raise _native.Error(f"{file}: is of format {summary['format']}; upgrade skytune")
        knobs = [config["knobs"] for config in summary["configs"]]
        measures = [_flattened(config) for config in summary["configs"]]
    except (json.JSONDecodeError, KeyError, TypeError) as error:
        raise _native.Error(f"{file}: is damaged, or is not a sweep's summary") from error
    names = dict.fromkeys(name for row in measures for name in row)
    measured = {name: _column(measures, name) for name in names}
    settings = {
        f"knob_{name}" if name in measured else name: _column(knobs, name)
        for name in dict.fromkeys(name for row in knobs for name in row)
    }
    return Table(settings | measured)
