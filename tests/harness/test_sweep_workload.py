"""Sweeps of built-in workloads."""

from pathlib import Path

import pytest
from running import SHARED, by_knob, needs_shared, planted, query, refusal, skytune, summary, write

pytestmark = pytest.mark.usefixtures("no_report", "catalogues")

PROBLEM = '[problem]\ninputs = ["a.fits", "b.fits"]\nradius = "1arcsec"\n'


def match_config(knobs, workload="match"):
    return write("c.toml", f'workload = "{workload}"\n{PROBLEM}[knobs]\n{knobs}')


@needs_shared
def test_every_variant_gives_the_ngc188_pairs():
    inputs = [str(SHARED / "sky" / f"ngc188_{name}.fits") for name in ("gaia", "2mass")]
    knobs = "".join(f'{name} = "*"\n' for name in ("index", "distance", "pixelizer", "coverage"))
    write(
        "c.toml", f'workload = "match"\n[problem]\ninputs = {inputs}\nradius = 1\n[knobs]\n{knobs}'
    )
    done = skytune("sweep", "c.toml", "-o", "out", "--search", "grid", "--rounds", 1)
    assert "48 configurations gave the reference answer (4,125 pairs)" in done.stdout
    assert {row["status"] for row in summary()["configs"]} == {"ok"}


def test_a_grid_stores_every_sample_in_shuffled_rounds():
    config = match_config('index = ["tree", "hash"]\nthreads = [1, 2]')
    done = skytune(
        "sweep",
        config,
        "-o",
        "out",
        "--search",
        "grid",
        "--rounds",
        5,
        "--set",
        "index=hash,sorted",
    )
    result = summary()
    assert result["format"] == 1
    assert result["best"] == result["configs"][0]["knobs"]
    assert {(row["knobs"]["index"], row["knobs"]["threads"]) for row in result["configs"]} == {
        ("hash", 1),
        ("hash", 2),
        ("sorted", 1),
        ("sorted", 2),
    }
    assert "index={index} threads={threads} wins".format(**result["best"]) in done.stdout
    assert (
        sum(row["runs"] for row in result["configs"]) == query("SELECT count(*) FROM samples")[0][0]
    )

    orders = [
        order
        for (order,) in query(
            "SELECT group_concat(config) FROM samples WHERE phase = 'search' GROUP BY round"
        )
    ]
    assert [sorted(order.split(",")) for order in orders] == [list("0123")] * 5
    assert len(set(orders)) > 1

    inputs_size = 2 * Path("a.fits").stat().st_size
    for row in result["configs"]:
        assert row["median_s"] > 0
        assert row["cpu_s"] > 0
        assert row["peak_bytes"] > 1e6
        assert 0.9 * inputs_size < row["read_bytes"] < 2 * inputs_size
        assert row["written_bytes"] > 2100 * 72
        assert {"read", "index", "probe", "write"} <= {stage["name"] for stage in row["stages"]}


@pytest.mark.parametrize("search", ["grid", "race"])
def test_a_wrong_variant_is_reported_and_cannot_win_even_when_listed_first(search):
    config = match_config('fault = ["loses-pairs", "crashes", "none"]', "faulty-match")
    done = planted("sweep", config, "-o", "out", "--search", search, status=1)
    assert "WRONG: fault=loses-pairs: 2,0" in done.stdout
    assert summary()["best"] == {"fault": "none"}
    rows = by_knob("fault")
    assert [rows[name]["status"] for name in ("none", "loses-pairs", "crashes")] == [
        "ok",
        "wrong",
        "failed",
    ]
    assert rows["loses-pairs"]["median_s"] is None
    assert "expected 2,100 rows" in rows["loses-pairs"]["message"]
    assert "signal 6" in rows["crashes"]["message"]


def test_with_only_wrong_variants_there_is_no_winner():
    planted("sweep", match_config('fault = ["loses-pairs"]', "faulty-match"), "-o", "out", status=1)
    assert summary()["best"] is None


def test_several_problems_each_get_a_winner():
    write(
        "c.toml",
        f'workload = "match"\n{PROBLEM}name = "narrow"\n{PROBLEM.replace("1arcsec", "2deg")}[knobs]\nindex = ["hash", "sorted"]'.replace(
            "[problem]", "[[problem]]"
        ),
    )
    skytune("sweep", "c.toml", "-o", "out")
    result = summary()
    assert [problem["name"] for problem in result["problems"]] == ["narrow", "problem 2"]
    assert result["problems"][0]["answer"] != result["problems"][1]["answer"]
    assert all(problem["confirmed"] for problem in result["problems"])
    assert len(result["configs"]) == 4
    assert result["best"] in [{"index": "hash"}, {"index": "sorted"}]


def test_paths_are_relative_to_the_config():
    Path("elsewhere").mkdir()
    skytune("sweep", Path("..") / match_config(""), "-o", "out", cwd="elsewhere")
    assert summary("elsewhere/out")["problems"][0]["answer"] == "2,100 pairs"


def test_a_dry_run_counts_and_estimates_but_writes_nothing():
    done = skytune("sweep", match_config('index = "*"\npixelizer = "*"'), "--dry-run", "-o", "out")
    assert "5 configurations from 6 combinations" in done.stdout
    assert "would take about" in done.stdout
    assert not Path("out").exists()


def test_bad_input_leaves_no_folder():
    def message(*options):
        return refusal("sweep", "c.toml", "-o", "out", *options)

    assert "c.toml: cannot open" in message()
    match_config("")
    assert "did you mean 'threads'" in message("--set", "thread=1")
    assert "did you mean 'grid'" in message("--search", "gird")
    assert "from 1 to N" in message("--shard", "0/2")
    write("c.toml", f'workload = "match"\n{PROBLEM}ra1 = "rra"')
    assert "a.fits: unknown column 'rra'; did you mean 'ra'?" in message()
    match_config("")
    Path("b.fits").write_bytes(Path("b.fits").read_bytes()[:9000])
    assert "b.fits: truncated" in message()
    Path("b.fits").unlink()
    assert "b.fits: cannot open" in message()


def test_without_python_the_results_are_still_saved(monkeypatch):
    monkeypatch.setenv("SKYTUNE_PYTHON", "/absent/python")
    assert "The results are saved" in skytune("sweep", match_config(""), "-o", "out").stderr
    assert summary()["configs"][0]["status"] == "ok"
    monkeypatch.delenv("SKYTUNE_PYTHON")
    skytune("report", "out")
    assert "2,100 pairs" in Path("out/report.html").read_text()
