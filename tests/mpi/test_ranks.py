"""skytune-mpi on this machine alone, against one process."""

import os
from pathlib import Path

import pytest
from astropy.table import Table
from long_jobs import GROUPS, MAPS, MATCHES, STATISTICS, assert_same_table, counts_in
from running import BIN, needs, run, skytune

pytestmark = [
    needs("mpirun"),
    pytest.mark.skipif(not (BIN / "skytune-mpi").exists(), reason="skytune-mpi was not built"),
    pytest.mark.usefixtures("crowded"),
]


def on_ranks(ranks, *arguments, **options):
    launcher = ["mpirun", "--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl", "self,sm"]
    if os.geteuid() == 0:
        launcher.append("--allow-run-as-root")
    return run([*launcher, "-n", ranks, BIN / "skytune-mpi", *arguments], **options)


def assert_as_in_one_process(ranks, job, *options):
    alone = skytune(*job.split(), "-o", "alone.arrow")
    together = on_ranks(ranks, *job.split(), "--set=block_rows=200", *options, "-o", "team.arrow")
    assert_same_table("team.arrow", "alone.arrow")
    assert counts_in(together.stderr) == counts_in(alone.stderr)


@pytest.mark.parametrize("ranks", [1, 2, 3, 4])
@pytest.mark.parametrize("job", [MATCHES[0], MAPS[0], STATISTICS[1]])
def test_any_number_of_ranks_gives_the_same_rows(ranks, job):
    assert_as_in_one_process(ranks, job)


@pytest.mark.parametrize(
    ("number", "job"),
    list(enumerate([*MATCHES[2:5], *MATCHES[15:20:2], *GROUPS[::3], *MAPS[2:], *STATISTICS[::3]])),
)
def test_other_jobs_give_the_same_rows(number, job):
    spilling = ["--set=partition_rows=150", "--set=cache_percent=0"] if number % 2 else []
    assert_as_in_one_process(2 + number % 3, job, *spilling)


def test_ranks_may_outnumber_the_rows():
    Table({"ra": [1.0, 2.0], "dec": [3.0, 4.0]}).write("two.fits")
    assert_as_in_one_process(4, "match two.fits two.fits --radius 1 --join 1or2")


def test_a_failing_rank_ends_the_job_with_its_message():
    bad = Path("parts/part13.fits")
    bad.write_bytes(bad.read_bytes()[:6000])
    before = sorted(Path().iterdir())
    done = on_ranks(3, "skymap", "parts", "--order=4", "-o", "map.fits", status=2)
    assert f"rank 2: {bad}" in done.stderr
    assert sorted(Path().iterdir()) == before


def test_a_fault_that_all_ranks_meet_is_told_once():
    done = on_ranks(2, "stats", "a.fits", "--by=nothing", status=2)
    assert done.stderr.count("unknown column 'nothing'") == 1
