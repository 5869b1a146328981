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


@dataclass(frozen=True)
class Folder:
    """Any of the four documents may be absent."""

    path: Path
    sweep: Record | None
    problems: list[Problem]
    profile: Record | None
    check: Record | None
    history: Record | None

    def stacks(self, stacks: Record) -> str:
        """The folded stacks that a profile names, which have to be the folder's own."""
        return (self.path / "stacks" / Path(stacks["folded"]).name).read_text(errors="replace")


def value_text(value: object) -> str:
    """A knob's value as the user wrote it."""
    return value if isinstance(value, str) else json.dumps(value)


def label(knobs: Record) -> str:
    return " ".join(f"{name}={value_text(knobs[name])}" for name in sorted(knobs)) or "(no knobs)"


def read_document(file: Path) -> Record | None:
    if not file.exists():
        return None
    try:
        document = json.loads(file.read_text(encoding="utf-8"))
    except ValueError as error:
        raise ValueError(f"{file}: is damaged: {error}") from error
    if not isinstance(document, dict) or "format" not in document:
        raise ValueError(f"{file}: is not a file of skytune's results")
    if document["format"] != FORMAT:
        raise ValueError(f"{file}: has format {document['format']}, not {FORMAT}; upgrade skytune")
    return document


def read_problems(folder: Path, summary: Record) -> list[Problem]:
    query = """SELECT knobs, started, wall_s, phase = 'confirm'
               FROM samples JOIN configs
               ON configs.problem = samples.problem AND configs.id = config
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


def read_folder(path: Path) -> Folder:
    sweep, profile, check, history = (
        read_document(path / f"{name}.json") for name in ("summary", "profile", "check", "history")
    )
    if not (sweep or profile or check or history):
        raise ValueError(f"{path}: holds no results of a sweep, a profile or a check")
    return Folder(path, sweep, read_problems(path, sweep) if sweep else [], profile, check, history)
