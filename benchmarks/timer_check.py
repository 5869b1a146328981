"""Usage: python benchmarks/timer_check.py

Times `true` with skytune and with `hyperfine -N`, turn about, and prints the medians.
"""

import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

SKYTUNE = Path(__file__).resolve().parents[1] / "build" / "bin" / "skytune"


def main() -> None:
    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "c.toml").write_text('command = ["/bin/true"]')
        for _ in range(5):
            for command in (
                [
                    str(SKYTUNE),
                    "sweep",
                    "c.toml",
                    "-o",
                    "out",
                    "--overwrite",
                    "--search=grid",
                    "--rounds=100",
                ],
                ["hyperfine", "-N", "--runs=100", "--export-json=theirs.json", "/bin/true"],
            ):
                environment = os.environ | {"SKYTUNE_PYTHON": "true"}
                subprocess.run(
                    command, cwd=folder, env=environment, check=True, capture_output=True
                )
            ours.append(
                json.loads((folder / "out/summary.json").read_text())["configs"][0]["median_s"]
            )
            theirs.append(json.loads((folder / "theirs.json").read_text())["results"][0]["median"])
    for name, medians in [("skytune", ours), ("hyperfine", theirs)]:
        print(f"{name} {1e3 * statistics.median(medians):.2f} ms")


if __name__ == "__main__":
    main()
