"""Jobs that do not fit in memory, against the same jobs in memory."""

import os
import resource
from pathlib import Path

import numpy as np
import pytest
from astropy.table import Table
from long_jobs import GROUPS, MAPS, MATCHES, STATISTICS, assert_same_table, counts_in
from running import peak_bytes, refusal, skytune

SPILLING = ["--set=cache_percent=0", "--set=block_rows=200"]


def assert_as_in_memory(job, *options):
    whole = skytune(*job.split(), "-o", "whole.arrow", "--overwrite")
    parted = skytune(*job.split(), *options, "-o", "parted.arrow", "--overwrite")
    assert_same_table("parted.arrow", "whole.arrow")
    assert counts_in(parted.stderr) == counts_in(whole.stderr)


@pytest.mark.usefixtures("crowded")
@pytest.mark.parametrize("job", MATCHES + GROUPS + MAPS + STATISTICS)
def test_partitions_give_the_same_rows(job):
    assert_as_in_memory(job, "--set=partition_rows=90", *SPILLING)


@pytest.mark.usefixtures("crowded")
@pytest.mark.parametrize(
    "knobs",
    [
        "spill_compression=lz4 spill_writers=3",
        "spill_compression=zstd small_table_bytes=0 threads=1",
        "cache_percent=80 runtime=tbb threads=3",
    ],
)
def test_the_knobs_of_the_cache_change_nothing(knobs):
    options = ["--set=partition_rows=400", *(f"--set={knob}" for knob in knobs.split())]
    for job in ("match parts b.csv --radius 20 --join 1or2", MAPS[2]):
        assert_as_in_memory(job, *([] if "percent" in knobs else SPILLING), *options)


def test_a_chain_of_one_to_one_pairs_may_cross_every_zone():
    """The gaps widen northward, so that the first row decides every pair."""
    dec = np.cumsum(10 + np.arange(801) / 100) / 3600
    for start in (0, 1):
        Table({"ra": np.zeros(400), "dec": dec[1::2]}).write("b.fits", overwrite=True)
        rows = dec[2 * start :: 2]
        Table({"ra": np.zeros(len(rows)), "dec": rows}).write("a.fits", overwrite=True)
        job = "match a.fits b.fits --radius 20 --pairs"
        assert_as_in_memory(job, "--set=partition_rows=50")
        pairs = Table.read(skytune(*job.split(), "--set=partition_rows=50").stdout, format="csv")
        assert pairs["Row_1"].tolist() == pairs["Row_2"].tolist() == list(range(400))


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Each takes about as much memory as the limit leaves."""
    folder = tmp_path_factory.mktemp("large")
    skytune("generate", "--sky=galaxy", "--rows=3M", "-o", "a.fits", "--partner=b.fits", cwd=folder)
    return folder


@pytest.mark.parametrize(
    "job",
    [
        "match {0}/a.fits {0}/b.fits --radius 1 --join 1or2",
        "group {0}/a.fits --radius 30",
        "skymap {0}/a.fits {0}/b.fits --order 20 --value ra:max --value dec:min",
        "skymap {0}/a.fits {0}/b.fits --order 0 --value ra:median",
        "stats {0}/a.fits {0}/b.fits --quantiles median",
    ],
)
def test_the_limit_holds(large, job):
    words = job.format(large).split()
    limit = 128 << 20
    assert peak_bytes(*words, "-o", "whole.fits") > limit
    assert peak_bytes(*words, "-o", "parted.fits", "--memory-limit=128M") < limit
    if words[0] == "stats":
        assert_same_table("parted.fits", "whole.fits")
    else:
        assert Path("parted.fits").read_bytes() == Path("whole.fits").read_bytes()


def test_rows_of_one_declination_are_divided_too():
    ra = np.random.default_rng(1).uniform(0, 360, 1_000_000)
    Table({"ra": ra, "dec": np.full(len(ra), 12.0)}).write("ring.fits")
    assert_as_in_memory("match ring.fits ring.fits --radius 0.1 --pairs", "--memory-limit=128M")


def test_a_crowd_that_cannot_be_divided_is_refused():
    Table({"ra": np.zeros(1_000_000), "dec": np.zeros(1_000_000)}).write("pile.fits")
    message = refusal("match", "pile.fits", "pile.fits", "--radius=1", "--memory-limit=128M")
    assert "too crowded" in message
    assert "--memory-limit" in message


def test_a_bad_cell_is_named_by_its_row_in_the_table():
    ra = ["10:00:00"] * 500
    ra[433] = "10:99:00"
    Table({"ra": ra, "dec": ["+20:00:00"] * 500}).write("t.fits")
    assert "row 434" in refusal("group", "t.fits", "--radius=1", "--set=partition_rows=50")


def test_too_small_a_limit_is_refused(catalogues):
    assert "128M" in refusal("match", *catalogues, "--radius=1", "--memory-limit=20M")


def test_a_limit_that_parquet_would_pass_is_refused():
    Table(np.zeros((3, 150))).write("wide.fits")
    assert "Parquet" in refusal("convert", "wide.fits", "--memory-limit=256M", "-o", "w.parquet")
    skytune("convert", "wide.fits", "--memory-limit=512M", "-o", "w.parquet")


def test_a_full_spill_disk_is_named_and_nothing_is_left(catalogues):
    Path("spill").mkdir()
    message = refusal(
        *("match", *catalogues, "--radius=1", "--set=partition_rows=500", *SPILLING, "-o", "m.csv"),
        env=os.environ | {"TMPDIR": "spill"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
    )
    assert "spill: cannot write a temporary file (TMPDIR sets where): File too large" in message
