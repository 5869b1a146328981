"""Usage: python benchmarks/large_report.py

Sweeps 2,000 configurations of a trivial command, and times the building of their report.
"""

import subprocess
import tempfile
import time
from pathlib import Path

SKYTUNE = str(Path(__file__).resolve().parents[1] / "build" / "bin" / "skytune")
CONFIG = """
command = ["true", "{threads}", "{block_rows}", "{variant}", "{level}"]
[knobs]
threads = {from = 1, to = 8}
block_rows = {from = 1024, to = 524288, times = 2}
variant = ["first", "second", "third", "fourth", "fifth"]
level = {from = 1, to = 5}
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        Path(name, "c.toml").write_text(CONFIG)
        sweep = [SKYTUNE, "sweep", "c.toml", "-o", "out", "--search=grid"]
        subprocess.run(sweep, cwd=name, check=True, capture_output=True)
        start = time.perf_counter()
        subprocess.run([SKYTUNE, "report", "out"], cwd=name, check=True, capture_output=True)
        seconds = time.perf_counter() - start
        print(f"{seconds:.1f} s, {Path(name, 'out/report.html').stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
