"""Runs the built programs as a user does."""

import json
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / "build" / "bin"
SHARED = ROOT.parent / "shared" / "data"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared/data is absent")


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def run(command, status=0, **options):
    done = subprocess.run(
        [str(word) for word in command],
        capture_output=True,
        errors="replace",
        timeout=600,
        **options,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def skytune(*arguments, **options):
    return run([BIN / "skytune", *arguments], **options)


def planted(*arguments, **options):
    return run([BIN / "planted", *arguments], **options)


def refusal(*arguments, program=skytune, **options):
    """The one line with which bad input is refused. Checks that no file is left behind."""
    before = sorted(Path().rglob("*"))
    done = program(*arguments, status=2, **options)
    assert done.stdout == ""
    assert len(done.stderr.splitlines()) == 1, done.stderr
    assert sorted(Path().rglob("*")) == before
    return done.stderr


def peak_bytes(*arguments):
    """A child's peak starts at its parent's size, so a small parent runs it."""
    parent = (
        "import os, sys; child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ);"
        "_, status, usage = os.wait4(child, 0); print(usage.ru_maxrss); sys.exit(status != 0)"
    )
    return 1024 * int(run([sys.executable, "-Sc", parent, BIN / "skytune", *arguments]).stdout)


def write(name, text):
    Path(name).write_text(text)
    return name


def summary(folder="out"):
    return json.loads((Path(folder) / "summary.json").read_text())


def by_knob(knob, folder="out"):
    return {row["knobs"][knob]: row for row in summary(folder)["configs"]}


def cases(folder="out"):
    return {
        row["name"]: row for row in json.loads((Path(folder) / "check.json").read_text())["cases"]
    }


def git(*arguments):
    identity = (
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
        "-c",
        "commit.gpgsign=false",
    )
    return run(["git", *identity, *arguments]).stdout.strip()


def commit():
    """Commits the working folder, as a repository of its own, and returns the commit's id."""
    git("init", "--quiet")
    git("add", "--all")
    git("commit", "--quiet", "--allow-empty", "--message", "test")
    return git("rev-parse", "HEAD")


def query(sql, folder="out"):
    with closing(
        sqlite3.connect(Path(folder) / "results.db", timeout=30, autocommit=True)
    ) as database:
        return database.execute(sql).fetchall()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
