"""Stopping and resuming. SKYTUNE_KILLS sets how many times each job is killed."""

import os
import random
import sqlite3
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path

import polars
import pyarrow.parquet as pq
import pytest
from astropy.table import Table
from long_jobs import assert_same_table, counts_in
from running import BIN, skytune, wait_until
from tables import columns

pytestmark = pytest.mark.usefixtures("crowded")

KILLS = int(os.environ.get("SKYTUNE_KILLS", "2"))
SMALL_BATCHES = ["--checkpoint=progress", "--set=checkpoint_batch=1", "--set=block_rows=40"]
BAD_FILE = Path("parts/part9.fits")


def start(*arguments):
    return subprocess.Popen([BIN / "skytune", *arguments], stderr=subprocess.DEVNULL)


def assert_same_output(actual, expected, job):
    if actual.endswith((".fits", ".csv", ".vot")) and not job.startswith(("skymap", "stats")):
        assert Path(actual).read_bytes() == Path(expected).read_bytes()
    else:
        assert_same_table(actual, expected)


def assert_tidy():
    assert [file.name for file in Path("progress").iterdir()] == ["checkpoint.db"]
    assert list(Path().glob(".skytune*")) == []


@pytest.mark.parametrize(
    ("job", "extension"),
    [
        ("convert parts --where mag>0 --add-coords galactic", ".fits"),
        ("convert a.fits", ".vot"),
        ("convert b.csv", ".csv.gz"),
        ("convert b.csv --add-healpix 5", ".fits"),
        ("convert a.fits b.fits", ".parquet"),
        ("match parts b.csv --radius 5 --find all --join 1or2", ".csv"),
        ("match a.fits b.fits --radius 20 --set partition_rows=60", ".fits"),
        ("group parts --radius 15", ".fits"),
        ("skymap a.fits b.fits --order 10 --value mag:median --value mag:mean", ".fits"),
        ("stats b.csv --by band", ".arrow"),
    ],
)
def test_kills_at_any_moment_lose_and_repeat_nothing(job, extension):
    expected, actual = "expected" + extension, "actual" + extension
    unbroken = skytune(*job.split(), "-o", expected)
    command = [*job.split(), *SMALL_BATCHES, "-o", actual]
    began = time.monotonic()
    skytune(*command)
    duration = time.monotonic() - began
    moments = random.Random(job)
    kills = 0
    while kills < KILLS:
        Path(actual).unlink()
        for _ in range(2):
            with start(*command) as process, suppress(subprocess.TimeoutExpired):
                try:
                    assert process.wait(moments.uniform(0.1, 1) * duration) == 0
                finally:
                    process.kill()
            kills += process.returncode != 0
            if Path(actual).exists():
                assert_same_output(actual, expected, job)
        said = counts_in(skytune(*command).stderr)
        assert_same_output(actual, expected, job)
        assert_tidy()
        if "finished by an earlier run" not in "".join(said):
            assert set(counts_in(unbroken.stderr)) <= set(said)


def stop_at_the_bad_file(*command):
    good = BAD_FILE.read_bytes()
    BAD_FILE.write_bytes(good[:6000])
    assert str(BAD_FILE) in skytune(*command, status=2).stderr
    BAD_FILE.write_bytes(good)


def spoil_unnoticed(file):
    """Only a run that reads it again can tell."""
    status = file.stat()
    file.write_bytes(b"x" * status.st_size)
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize(
    ("job", "extension"),
    [
        ("convert parts", ".fits"),
        ("convert parts", ".parquet"),
        ("convert parts", ".arrow"),
        ("match b.fits parts --radius 20", ".fits"),
        ("skymap parts --order 12 --value mag:sum", ".fits"),
        ("stats parts --by band --quantiles median", ".fits"),
    ],
)
def test_a_bad_file_keeps_the_progress(job, extension):
    skytune(*job.split(), "-o", "expected" + extension)
    command = [*job.split(), *SMALL_BATCHES, "-o", "actual" + extension]
    stop_at_the_bad_file(*command)
    assert not Path("actual" + extension).exists()
    spoil_unnoticed(Path("parts/part4.fits"))
    assert "resuming at file 9 of 15" in skytune(*command).stderr
    assert_same_output("actual" + extension, "expected" + extension, job)
    assert_tidy()


def test_other_programs_read_parquet_that_was_resumed():
    skytune("convert", "parts", "--exclude=flux", "-o", "expected.parquet")
    command = ["convert", "parts", "--exclude=flux", *SMALL_BATCHES, "-o", "actual.parquet"]
    stop_at_the_bad_file(*command)
    skytune(*command)
    assert columns(pq.read_table("actual.parquet")) == columns(pq.read_table("expected.parquet"))
    assert polars.read_parquet("actual.parquet").equals(polars.read_parquet("expected.parquet"))


CONVERT = ["convert", "parts", *SMALL_BATCHES, "-o", "out.fits"]


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda: Path("parts/part2.fits").touch(), [], "part2.fits"),
        (lambda: Path("parts/part3.fits").unlink(), [], "part3.fits"),
        (lambda: None, ["--where=mag>0"], "--where was '' and is now 'mag>0'"),
        (lambda: None, ["--format=csv"], "--format"),
        (lambda: os.truncate(next(Path().glob(".skytune*")), 100), [], "cut short"),
    ],
)
def test_a_change_is_refused(change, options, cause):
    stop_at_the_bad_file(*CONVERT)
    change()
    assert cause in skytune(*CONVERT, *options, status=2).stderr
    assert not Path("out.fits").exists()


def test_a_refusal_keeps_the_progress_and_other_knobs_give_the_same_table():
    skytune("convert", "parts", "-o", "expected.fits")
    stop_at_the_bad_file(*CONVERT)
    skytune(*CONVERT, "--where=mag>0", status=2)
    assert "resuming" in skytune(*CONVERT, "--set=threads=1").stderr
    Path("out.fits").unlink()
    stop_at_the_bad_file(*CONVERT)
    skytune("convert", "parts", "--checkpoint=progress", "-o", "out.fits")
    assert Path("out.fits").read_bytes() == Path("expected.fits").read_bytes()


def test_a_finished_job_is_done_again_only_if_something_changed():
    skytune(*CONVERT)
    assert "finished by an earlier run" in skytune(*CONVERT).stderr
    BAD_FILE.unlink()
    assert "already exists" in skytune(*CONVERT, status=2).stderr
    skytune(*CONVERT, "--overwrite")
    assert len(Table.read("out.fits")) == 1400


def test_a_bad_row_keeps_its_number_across_batches():
    Path("t.csv").write_text("ra,dec\n" + "10:00:00,+20:00:00\n" * 900 + "10:99:00,+20:00:00\n")
    for _ in range(2):
        done = skytune("skymap", "t.csv", "--order=1", *SMALL_BATCHES, "-o", "m.fits", status=2)
        assert "row 901" in done.stderr


def test_what_cannot_be_resumed_is_refused():
    assert "-o" in skytune("convert", "a.fits", "--checkpoint=progress", status=2).stderr
    piped = skytune(
        "convert", "-", "--checkpoint=progress", "-o", "o.csv", input="a\n1\n", status=2
    )
    assert "inputs that are files" in piped.stderr


def test_one_run_at_a_time_holds_a_checkpoint():
    skytune("generate", "--rows=2M", "-o", "long.fits")
    command = ["convert", "long.fits", *SMALL_BATCHES, "-o", "out.csv"]
    with start(*command) as first:
        wait_until(lambda: list(Path().glob(".skytune*")))
        message = skytune(*command, status=2).stderr
        first.kill()
    assert "another run" in message


def test_a_newer_checkpoint_is_left_as_it_is():
    stop_at_the_bad_file(*CONVERT)
    with closing(sqlite3.connect("progress/checkpoint.db", autocommit=True)) as database:
        database.execute("PRAGMA user_version = 2")
    before = Path("progress/checkpoint.db").read_bytes()
    assert "upgrade skytune" in skytune(*CONVERT, status=2).stderr
    assert Path("progress/checkpoint.db").read_bytes() == before
    assert len(list(Path().glob(".skytune*"))) == 1
