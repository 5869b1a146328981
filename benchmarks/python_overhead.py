"""Times each Python function against a C++ program that does the same work, on 1M rows.

    scripts/build release skytune skytune_python python_baseline
    PYTHONPATH=build/python .conda-env/bin/python benchmarks/python_overhead.py

In C++, match, group and healpix_index are the bare kernels, and the rest are the jobs on a table in
memory. The two sides take turns, and the ratio is the median of those of the rounds.
"""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import skytune

BIN = Path(__file__).resolve().parents[1] / "build" / "bin"
ROUNDS = 15
CALLS = 4


def cases_for(first: Path, second: Path, output: Path) -> dict[str, Callable[[], object]]:
    tables = skytune.read(first), skytune.read(second)
    a, b = ({name: table[name] for name in table.colnames} for table in tables)
    renderer = skytune.Renderer(a, weight="mag")
    return {
        "match": lambda: skytune.match(a["ra"], a["dec"], b["ra"], b["dec"], 1),
        "group": lambda: skytune.group(a["ra"], a["dec"], 1),
        "healpix_index": lambda: skytune.healpix_index(a["ra"], a["dec"], order=12),
        "match_tables": lambda: skytune.match_tables(a, b, radius=1),
        "group_table": lambda: skytune.group_table(a, 1),
        "skymap": lambda: skytune.skymap(a, order=8, values={"mag": "sum"}),
        "stats": lambda: skytune.stats(a),
        "read": lambda: skytune.read(first),
        "write": lambda: skytune.write(a, output, overwrite=True),
        "Renderer": lambda: skytune.Renderer(a, weight="mag"),
        "draw": renderer.draw,
    }


def in_python(case: Callable[[], object]) -> float:
    start = time.perf_counter()
    case()
    return time.perf_counter() - start


def in_cpp(baseline: subprocess.Popen[str], name: str) -> float:
    assert baseline.stdin
    assert baseline.stdout
    print(name, file=baseline.stdin, flush=True)
    return float(baseline.stdout.readline())


def one_turn(timed: Callable[[], float]) -> float:
    # Until the other side's idle threads have stopped spinning.
    time.sleep(0.02)
    return statistics.median([timed() for _ in range(CALLS + 1)][1:])


def main() -> None:
    os.environ["SKYTUNE_TUNED"] = "none"
    with tempfile.TemporaryDirectory() as folder:
        first, second, output = (Path(folder, f"{name}.fits") for name in ("a", "b", "out"))
        generate = ["generate", "--rows", "1M", "-o", str(first), "--partner", str(second)]
        subprocess.run([BIN / "skytune", *generate], check=True)
        command = [BIN / "python_baseline", first, second, output]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as baseline:
            print("function        C++ ms  Python ms  ratio  quartiles")
            for name, case in cases_for(first, second, output).items():
                sides = partial(in_cpp, baseline, name), partial(in_python, case)
                rounds = [[one_turn(side) for side in sides] for _ in range(ROUNDS)]
                cpp, python = (1000 * statistics.median(side) for side in zip(*rounds, strict=True))
                low, ratio, high = statistics.quantiles(ours / theirs for theirs, ours in rounds)
                print(f"{name:14}{cpp:8.2f}{python:11.2f}{ratio:7.2f}  {low:.2f} to {high:.2f}")


if __name__ == "__main__":
    main()
