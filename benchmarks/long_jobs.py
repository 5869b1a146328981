"""Usage: python benchmarks/long_jobs.py DIR [memory] [checkpoint] [ranks]

Times what a memory limit and a checkpoint cost, and what a second MPI rank gains. DIR gets up to
20 GB, and TMPDIR 8 GB. Every variant must give the rows of the plain run.
"""

import filecmp
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from match_peers import SKYTUNE

Command = list[str]


def catalogues(rows: str) -> Command:
    names = [f"a{rows}.fits", f"b{rows}.fits"]
    if not Path(names[1]).exists():
        generate = [SKYTUNE, "generate", "--rows", rows, "-o", names[0], "--partner", names[1]]
        subprocess.run(generate, check=True)
    return names


def timed(command: Command, output: str, sync: bool = False) -> tuple[float, int]:
    """Seconds and peak bytes, with the inputs in the page cache and nothing left to write."""
    Path(output).unlink(missing_ok=True)
    shutil.rmtree("progress", ignore_errors=True)
    inputs = [word for word in command if word.endswith(".fits")]
    subprocess.run(["cat", *inputs], stdout=subprocess.DEVNULL, check=True)
    os.sync()
    start = time.perf_counter()
    with subprocess.Popen([*command, "-o", output], stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    if sync:
        with Path(output).open("rb") as file:
            os.fsync(file)
    return time.perf_counter() - start, 1024 * usage.ru_maxrss


def compare(title: str, runs: list[Callable[[], tuple[float, int]]], repeats: int) -> None:
    samples = [[run() for run in runs] for _ in range(repeats)]
    medians = [statistics.median(row[i][0] for row in samples) for i in range(2)]
    peaks = [max(row[i][1] for row in samples) / 2**20 for i in range(2)]
    print(
        f"{title:30} {medians[0]:6.2f} s, {peaks[0]:6.0f} MiB | {medians[1]:6.2f} s, "
        f"{peaks[1]:6.0f} MiB | {medians[1] / medians[0]:.3f} times as long",
        flush=True,
    )


def memory() -> None:
    match = [SKYTUNE, "match", *catalogues("100M"), "--radius=1", "--tuned=none"]
    limited = [*match, "--memory-limit=1G"]
    runs = [lambda: timed(match, "one.fits"), lambda: timed(limited, "two.fits")]
    compare("100M x 100M, and in 1G", runs, 2)
    assert filecmp.cmp("one.fits", "two.fits", shallow=False)


def checkpoint_of(title: str, words: Command, extension: str) -> None:
    plain = [SKYTUNE, *words, "--tuned=none"]
    runs = [
        lambda: timed(plain, "one" + extension, sync=True),
        lambda: timed([*plain, "--checkpoint=progress"], "two" + extension),
    ]
    compare(title + ", and checkpointed", runs, 5)
    assert words[0] == "skymap" or filecmp.cmp("one" + extension, "two" + extension, shallow=False)


def checkpoint() -> None:
    convert = ["convert", catalogues("30M")[0], "--add-coords=galactic", "--where=dec>0"]
    checkpoint_of("to FITS", convert, ".fits")
    checkpoint_of("to Parquet", convert, ".parquet")
    checkpoint_of("match", ["match", *catalogues("10M"), "--radius=1"], ".fits")
    checkpoint_of("skymap", ["skymap", *2 * catalogues("100M"), "--order=8"], ".fits")


def ranks_of(title: str, words: Command) -> None:
    launcher = ["mpirun", "--mca", "pml", "ob1", "--mca", "btl", "self,sm", "--oversubscribe"]
    launcher += ["--allow-run-as-root"] if os.geteuid() == 0 else []
    job = [f"{SKYTUNE}-mpi", *words, "--set=threads=1"]
    runs = [
        lambda: timed([*launcher, "-n", "2", *job], "two.fits"),
        lambda: timed([*launcher, "-n", "1", *job], "one.fits"),
    ]
    compare(title + ", 2 ranks and 1", runs, 3)
    assert words[0] != "match" or filecmp.cmp("one.fits", "two.fits", shallow=False)


def ranks() -> None:
    ranks_of("skymap", ["skymap", *2 * catalogues("100M"), "--order=8", "--value=mag:sum"])
    ranks_of("stats", ["stats", *2 * catalogues("100M")])
    match = ["match", *catalogues("30M"), "--radius=1"]
    ranks_of("match", match)
    ranks_of("match in 1G", [*match, "--memory-limit=1G"])


if __name__ == "__main__":
    studies = {study.__name__: study for study in (memory, checkpoint, ranks)}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(studies):
        sys.exit(__doc__)
    Path(sys.argv[1]).mkdir(exist_ok=True)
    os.chdir(sys.argv[1])
    for name in sys.argv[2:] or studies:
        studies[name]()
