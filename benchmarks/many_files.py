"""Usage: python benchmarks/many_files.py DIR

Times 7,000 FITS files of about 1,000 rows via a filter, Galactic coordinates and a FITS file:
each value of the `pipeline` knob, and STILTS's tcat. All must give the same rows. Then times the
knob on the same rows in 7,000 CSV files with gzip.
"""

import gzip
import os
import statistics
import subprocess
import sys
from itertools import islice
from pathlib import Path

import numpy as np
from astropy.io import fits
from match_peers import SKYTUNE, STILTS, timed

FILES, ROWS = 7000, 1000


def make_files() -> None:
    """Cuts a generated catalogue into pieces of uneven length, and lists them in `files`."""
    whole = "whole.fits"
    rows = str(FILES * ROWS)
    subprocess.run([SKYTUNE, "generate", "--rows", rows, "-o", whole, "--overwrite"], check=True)
    table = fits.open(whole)[1]
    width = table.header["NAXIS1"]
    cells = np.fromfile(whole, "u1", FILES * ROWS * width, offset=table.fileinfo()["datLoc"])
    cuts = np.arange(1, FILES) * ROWS + np.random.default_rng(1).integers(-400, 400, FILES - 1)
    names = [f"part{number}.fits" for number in range(FILES)]
    for name, piece in zip(names, np.split(cells, cuts * width), strict=True):
        table.header["NAXIS2"] = len(piece) // width
        header = fits.PrimaryHDU().header.tostring() + table.header.tostring()
        Path(name).write_bytes(header.encode() + piece.tobytes() + bytes(-len(piece) % 2880))
    Path("files").write_text("\n".join(names))

    subprocess.run([SKYTUNE, "convert", whole, "-o", "whole.csv", "--overwrite"], check=True)
    with Path("whole.csv").open("rb") as lines:
        heading = next(lines)
        for number in range(FILES):
            text = heading + b"".join(islice(lines, ROWS))
            Path(f"part{number}.csv.gz").write_bytes(gzip.compress(text, compresslevel=1))
    os.sync()


def time_pipelines(inputs: str, repeats: int) -> dict[str, list[float]]:
    ours = [SKYTUNE, "convert", inputs, "--where", "dec > -30", "--add-coords", "galactic"]
    ours += ["--tuned=none", "-o", "ours.fits"]
    times: dict[str, list[float]] = {"sequential": [], "staged": [], "fused": []}
    for _ in range(repeats):
        for pipeline, samples in times.items():
            samples.append(timed([*ours, "--set", f"pipeline={pipeline}"], "ours.fits"))
    return times


def show(times: dict[str, list[float]]) -> None:
    for name, samples in times.items():
        ratio = statistics.median(samples) / statistics.median(times["fused"])
        print(f"{name:11} {statistics.median(samples):7.3f} s, {ratio:.2f} times the fused")


def main(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    os.chdir(folder)
    make_files()
    times = time_pipelines("@files", 7)
    steps = 'ocmd=select "dec > -30"; addskycoords icrs galactic ra dec GLON GLAT'
    theirs = [*STILTS, "tcat", "in=@files", "lazy=true", "ifmt=fits"]
    times["STILTS"] = [timed([*theirs, steps, "ofmt=fits-basic", "out=theirs.fits"], "theirs.fits")]

    one, other = fits.getdata("ours.fits"), fits.getdata("theirs.fits")
    assert np.array_equal(one["id"], other["id"])
    assert np.allclose(one["GLAT"], other["GLAT"], rtol=0, atol=1e-4)
    show(times)
    show(time_pipelines("part*.csv.gz", 3))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
