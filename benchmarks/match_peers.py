"""Usage: python benchmarks/match_peers.py DIR [CASE...]

Times `skytune match` and `group` beside STILTS as whole processes, from FITS to FITS, and the match
in memory beside scipy's cKDTree. Ours runs before and after each run of the peer, and the two must
agree. The cases are 1k, 1M, field, group, 10M and memory; by default all.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from astropy.io import fits
from numpy.typing import NDArray
from scipy.spatial import cKDTree

BIN = Path(__file__).resolve().parents[1] / "build" / "bin"
SKYTUNE = str(BIN / "skytune")
STILTS = ["stilts", "-Xmx14g", "-memory"]
SKY = ["matcher=sky", "progress=none", "runner=parallel", "ofmt=fits-basic", "out=theirs.fits"]
# The sky, the rows, and how often the peer runs.
CASES = {
    "1k": ("uniform", "1000", 3),
    "1M": ("uniform", "1M", 2),
    "field": ("field", "1M", 2),
    "group": ("field", "1M", 2),
    "10M": ("uniform", "10M", 1),
    "memory": ("uniform", "10M", 1),
}


def timed(command: list[str], output: str) -> float:
    Path(output).unlink(missing_ok=True)
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def sorted_rows(file: str, names: list[str]) -> NDArray[np.int64]:
    table = fits.getdata(file)
    # The two mark a null GroupSize by different numbers, both below 1.
    rows: NDArray[np.int64] = np.maximum(np.stack([table[name] for name in names], 1), 0)
    return rows[rows[:, 0].argsort()]


def beside_stilts(case: str, runs: int) -> tuple[list[float], list[float]]:
    if case == "group":
        ours = [SKYTUNE, "group", "a.fits", "--radius=2"]
        theirs = [*STILTS, "tmatch1", "in=a.fits", "values=ra dec", "params=2", "action=identify"]
    else:
        ours = [SKYTUNE, "match", "a.fits", "b.fits", "--radius=1"]
        theirs = [
            *STILTS,
            "tmatch2",
            "in1=a.fits",
            "in2=b.fits",
            "values1=ra dec",
            "values2=ra dec",
            "params=1",
        ]
    ours += ["--tuned=none", "-o", "ours.fits"]
    our_s, their_s = [timed(ours, "ours.fits") for _ in range(5)], []
    for _ in range(runs):
        their_s.append(timed(theirs + SKY, "theirs.fits"))
        our_s += [timed(ours, "ours.fits") for _ in range(5)]

    names = ["id", "GroupSize"] if case == "group" else ["id_1", "id_2"]
    one, other = sorted_rows("ours.fits", names), sorted_rows("theirs.fits", names)
    if not np.array_equal(one, other):
        # Where rows compete, STILTS's `best` drops pairs that the one-to-one rule keeps.
        extra = set(map(tuple, other.tolist())) - set(map(tuple, one.tolist()))
        print(f"{case}: {len(one):,} rows against {len(other):,}, of which {len(extra):,} differ")
        assert case != "group"
        assert len(extra) < 1e-4 * len(one) < 1e-4 * 1.01 * len(other)
    return our_s, their_s


def beside_kdtree() -> tuple[list[float], list[float]]:
    def ours() -> float:
        command = [
            str(BIN / "skytune-cliffs"),
            "--benchmark_filter=^uniform",
            "--benchmark_format=json",
        ]
        return (
            float(json.loads(subprocess.check_output(command))["benchmarks"][0]["real_time"]) / 1e3
        )

    tables = [
        [np.array(fits.getdata(name)[axis], float) for axis in ("ra", "dec")]
        for name in ("a.fits", "b.fits")
    ]
    before = ours()
    start = time.perf_counter()
    points = [
        np.stack([np.cos(dec) * np.cos(ra), np.cos(dec) * np.sin(ra), np.sin(dec)], 1)
        for ra, dec in map(np.radians, tables)
    ]
    tree = cKDTree(points[1], balanced_tree=False, compact_nodes=False)
    distances, _ = tree.query(points[0], distance_upper_bound=np.radians(1 / 3600), workers=-1)
    their_s = time.perf_counter() - start

    timed(
        [
            SKYTUNE,
            "match",
            "a.fits",
            "b.fits",
            "--radius=1",
            "--find=best1",
            "--pairs",
            "-o",
            "ours.fits",
        ],
        "ours.fits",
    )
    assert np.array_equal(
        fits.getdata("ours.fits")["Row_1"], np.flatnonzero(np.isfinite(distances))
    )
    return [before, ours()], [their_s]


def main(folder: Path, cases: list[str]) -> None:
    folder.mkdir(exist_ok=True)
    os.chdir(folder)
    for case in cases or CASES:
        sky, rows, runs = CASES[case]
        files = ["-o", "a.fits", "--partner", "b.fits", "--overwrite"]
        subprocess.run(
            [SKYTUNE, "generate", "--sky", sky, "--rows", rows, *files],
            check=True,
            capture_output=True,
        )
        os.sync()
        our_s, their_s = beside_kdtree() if case == "memory" else beside_stilts(case, runs)
        ours, theirs = statistics.median(our_s), min(their_s)
        print(
            f"{case:7} ours {ours:.3f} s, peer {theirs:.2f} s: {theirs / ours:.1f} times",
            flush=True,
        )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2:])
