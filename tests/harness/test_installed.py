"""An installation that has since been moved, and the recipe. scripts/check-install does the rest."""

import os
import re
import shutil
import sys
from collections import Counter
from pathlib import Path

import yaml
from running import ROOT, run, skytune, summary, write


def test_wordcount_builds_counts_and_sweeps(tmp_path):
    run(["cmake", "--install", ROOT / "build", "--prefix", tmp_path / "first"])
    prefix = Path("first").rename(tmp_path / "installed")
    shutil.copytree(ROOT / "examples" / "wordcount", "source")
    run(
        [
            "cmake",
            "-S",
            "source",
            "-B",
            "built",
            "-G",
            "Ninja",
            f"-DCMAKE_CXX_COMPILER={sys.prefix}/bin/g++",
            f"-DCMAKE_PREFIX_PATH={prefix};{sys.prefix}",
        ]
    )
    run(["cmake", "--build", "built"])

    text = (ROOT / "LICENSE").read_text() + "naïve naïve"
    write("text", text)
    counts = Counter(re.findall(r"[0-9A-Za-z\x80-\U0010ffff]+", text) * 2)
    expected = "".join(
        f"{n} {word}\n" for word, n in sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    )
    for reduce in ("single", "tree", "partitioned"):
        for threads in (1, 3, 6):
            knobs = [
                "--set",
                f"reduce={reduce}",
                "--set",
                f"threads={threads}",
                "--set",
                "block_rows=5",
            ]
            assert run(["built/wordcount", "count", "text", "text", *knobs]).stdout == expected

    write("source/sweep.toml", Path("source/sweep.toml").read_text().replace("500000", "2000"))
    run(["built/wordcount", "sweep", "source/sweep.toml", "-o", "out"])
    assert {row["knobs"]["reduce"] for row in summary()["configs"] if row["runs"]} == {
        "single",
        "tree",
        "partitioned",
    }
    assert "reduce=" in Path("out/report.html").read_text()
    assert (
        "configurations"
        in run([prefix / "bin" / "skytune", "sweep", "match-variants", "--dry-run"]).stdout
    )
    (packages,) = prefix.glob("lib/python3.*/site-packages")
    code = "import skytune; print(skytune.__file__, skytune.healpix_index(45, 60, order=0))"
    done = run([sys.executable, "-c", code], env=os.environ | {"PYTHONPATH": str(packages)})
    assert done.stdout == f"{packages}/skytune/__init__.py 0\n"


def test_the_recipe_has_this_version_and_the_environments_libraries():
    recipe = yaml.safe_load((ROOT / "recipe" / "recipe.yaml").read_text())
    assert skytune("--version").stdout == f"skytune {recipe['context']['version']}\n"
    listed = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    for spec in recipe["requirements"]["host"] + recipe["requirements"]["run"]:
        spelled = re.sub(r" (\d+)\.\*", r"=\1", spec).replace(" ", "")
        assert spelled in [*listed, "libgomp", "python"]
