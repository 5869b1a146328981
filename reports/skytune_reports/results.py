"""Reads what the harness stored. All statistics are the harness's; none are redone here."""

import json
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Record = dict[str, Any]

FORMAT = 1


@dataclass(frozen=True)
class Sample:
    """One verified run."""

    label: str
    started: float
    wall_s: float
    confirming: bool


@dataclass(frozen=True)
class Problem:
    facts: Record
    configs: list[Record]
    samples: list[Sample]

    @property
    def timed(self) -> list[Record]:
        """The winner first, then by speed."""
        return [row for row in self.configs if "ratio" in row]

    @property
    def faulty(self) -> list[Record]:
        return [row for row in self.configs if "message" in row]

    @property
    def knobs(self) -> list[str]:
        return sorted({name for row in self.configs for name in row["knobs"]})


def value_text(value: object) -> str:
    """A knob's value as the user wrote it."""
    return value if isinstance(value, str) else json.dumps(value)


def label(knobs: Record) -> str:
    return " ".join(f"{name}={value_text(knobs[name])}" for name in sorted(knobs)) or "(no knobs)"


def read_document(file: Path) -> Record | None:
    if not file.exists():
        return None
    try:
        document: Record = json.loads(file.read_text(encoding="utf-8"))
    except ValueError as error:
        raise ValueError(f"{file}: is damaged: {error}") from error
    if document.get("format") != FORMAT:
        raise ValueError(f"{file}: is not of format {FORMAT}; upgrade skytune")
    return document


def read_problems(folder: Path, summary: Record) -> list[Problem]:
    query = """SELECT knobs, started, wall_s, phase = 'confirm'
               FROM samples JOIN configs ON configs.problem = samples.problem AND configs.id = config
               WHERE samples.problem = ? AND outcome = 'ok' ORDER BY samples.id"""
    address = (folder / "results.db").resolve().as_uri() + "?mode=ro"
    with closing(sqlite3.connect(address, uri=True)) as database:
        return [
            Problem(
                facts,
                [row for row in summary["configs"] if row["problem"] == facts["name"]],
                [
                    Sample(label(json.loads(knobs)), started, wall_s, bool(confirming))
                    for knobs, started, wall_s, confirming in database.execute(query, (number,))
                ],
            )
            for number, facts in enumerate(summary["problems"])
        ]
