import json
import random
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from running import BIN, commit, git, refusal, run, skytune, write

pytestmark = pytest.mark.usefixtures("no_report")


def benchmark_json(name, milliseconds, day=1):
    row = {"name": "sort", "run_type": "iteration", "real_time": milliseconds, "time_unit": "ms"}
    return write(
        name,
        json.dumps({"context": {"date": f"2026-01-{day:02}T10:00:00+01:00"}, "benchmarks": [row]}),
    )


def series():
    document = json.loads(skytune("history", "h.db", "--json").stdout)
    return {(each["name"], each["metric"]): each for each in document["series"]}


def test_a_step_is_found_by_commit_order_whatever_the_order_of_import():
    commits = [commit() for _ in range(16)]
    generator = random.Random(1)
    for place in generator.sample(range(16), 16):
        time = (10 if place < 9 else 15) * generator.uniform(0.98, 1.02)
        skytune(
            "history",
            "h.db",
            "--import",
            benchmark_json("r.json", time),
            "--commit",
            commits[place],
        )
    result = series()["sort", "time"]
    assert [point["commit"] for point in result["points"]] == commits
    (step,) = result["steps"]
    assert step["ratio"] == pytest.approx(1.5, rel=0.03)
    assert step["range"] in skytune("history", "h.db").stdout
    assert git("rev-list", step["range"]) == commits[9]


def test_machines_are_kept_apart_and_versions_outside_git_go_by_date():
    for day in (4, 2, 3, 1):
        skytune(
            "history",
            "h.db",
            "--import",
            benchmark_json("r.json", 10 if day < 3 else 20, day),
            "--commit",
            f"v{day}",
            "--machine",
            f"m{day // 3}",
        )
    document = json.loads(skytune("history", "h.db", "--json").stdout)
    assert [
        ([point["commit"] for point in each["points"]], each["steps"])
        for each in document["series"]
    ] == [(["v1", "v2"], []), (["v3", "v4"], [])]
    assert document["series"][0]["points"][0]["time"] == 1767258000


def test_real_google_benchmark_output_with_aggregates_units_errors_and_nan():
    run([BIN / "planted_benchmarks", "new", "--benchmark_out=r.json", "--benchmark_min_time=0.01s"])
    assert ": NaN" in Path("r.json").read_text()
    assert (
        "errs/manual_time is left out: planted"
        in skytune("history", "h.db", "--import", "r.json", "--commit", "v1").stderr
    )
    times = {
        name.split("/")[0]: each["points"][0]["value"]
        for (name, _), each in series().items()
        if name != "loop"
    }
    assert times == pytest.approx(
        {"same<a*b>(c[0])+$": 1e-3, "slower": 2e-3, "faster": 1e-3, "added": 1e-3}
    )


def test_the_gate_records_its_own_steps_but_not_uncommitted_work():
    write("suite.toml", 'threshold = "300%"\n[[case]]\nname = "a"\ncommand = ["sh", "tool.sh"]')
    write("tool.sh", "sleep 0.003")
    base = commit()
    options = "check", "suite.toml", "--base-ref", base, "--history", "h.db"
    write("tool.sh", "sleep 0.1")
    assert "differ from HEAD" in skytune(*options, status=1).stderr
    assert series() == {}
    Path("h.db").rename(".git/h.db")
    slow = commit()
    skytune(*options, "--accept", "a")
    (step,) = series()["a", "time"]["steps"]
    assert (step["from"], step["to"], step["evidence"]) == (
        base,
        slow,
        "measured side by side, and accepted",
    )
    assert series()["a", "peak memory"]["points"][0]["value"] > 1e5


def test_a_level_that_the_gate_disproves_is_put_down_to_the_machine():
    for day in range(1, 9):
        skytune(
            "history",
            "h.db",
            "--import",
            benchmark_json("r.json", 10 if day < 5 else 20, day),
            "--commit",
            f"v{day}",
        )
    with closing(sqlite3.connect("h.db", autocommit=True)) as database:
        database.execute(
            "UPDATE points SET base_commit = 'v4', ratio = 1, low = 0.97, high = 1.03, change = 'no regression' WHERE commit_id = 'v5'"
        )
    assert [step["in_code"] for step in series()["sort", "time"]["steps"]] == [False]


def test_concurrent_jobs_lose_nothing():
    benchmark_json("r.json", 10)
    jobs = [
        subprocess.Popen(
            [BIN / "skytune", "history", "h.db", "--import", "r.json", "--commit", f"v{number}"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        for number in range(12)
    ]
    assert [job.wait() for job in jobs] == [0] * 12
    assert len(series()["sort", "time"]["points"]) == 12


def test_a_damaged_foreign_or_newer_file_is_refused_and_left_alone():
    importing = "history", "h.db", "--import", benchmark_json("r.json", 10), "--commit", "v1"
    skytune(*importing)
    contents = {"not a database": b"text" * 300, "damaged": Path("h.db").read_bytes()[:4200]}
    for message, pragma in [
        ("has format 9", "user_version = 9"),
        ("not a file of skytune's history", "application_id = 1"),
    ]:
        with closing(sqlite3.connect("h.db")) as database:
            database.execute(f"PRAGMA {pragma}")
        contents[message] = Path("h.db").read_bytes()
    checking = "check", "--base", "true", "--new", "true", "--history", "h.db", "--commit", "v1"
    for message, content in contents.items():
        Path("h.db").write_bytes(content)
        for command in (importing, checking, ("history", "h.db"), ("report", "h.db")):
            assert message in refusal(*command)
        assert Path("h.db").read_bytes() == content


@pytest.mark.parametrize(
    "text",
    ["", "{}", '{"benchmarks": [{"name": 1}]}', '{"benchmarks": [', "[" * 100_000],
    ids=range(5),
)
def test_what_is_not_benchmark_json_adds_nothing(text):
    files = "--import", benchmark_json("good.json", 1), "--import", write("r.json", text)
    assert "r.json: is " in refusal("history", "h.db", *files, "--commit", "v1")
