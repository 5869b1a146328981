"""Tuned defaults. The `costs` workload naps for 40 ms by default, so gains are planted."""

import json
import os
import re
import subprocess
import tomllib
from pathlib import Path

import pytest
from running import BIN, planted, query, refusal, run, skytune, summary, write

pytestmark = pytest.mark.usefixtures("no_report")


def tuned_file():
    return Path(os.environ["XDG_CONFIG_HOME"], "planted", "tuned.toml")


def entries():
    return tomllib.loads(tuned_file().read_text())["entry"]


def sweep(naps, folder="out", *options):
    """A finished sweep, recorded as if the machine had been idle."""
    write("data", "x" * 100_000)
    write("c.toml", f'workload = "costs"\n[problem]\ninputs = ["data"]\n[knobs]\nnap_ms = {naps}')
    planted("sweep", "c.toml", "-o", folder, "--overwrite", *options)
    query("UPDATE samples SET foreign_cpu_s = 0", folder)


def explained(*options, prefix=()):
    """Each knob's value and origin, and any other lines."""
    lines = run(
        [*prefix, BIN / "planted", "costs", "data", "--explain", *options]
    ).stderr.splitlines()
    found = [re.fullmatch(r"(\w+) = (\S+) +(.*)", line) for line in lines]
    return {m[1]: (m[2], m[3]) for m in found if m}, [
        line for line, m in zip(lines, found, strict=True) if not m
    ]


def edit(pattern, replacement):
    tuned_file().write_text(re.sub(pattern, replacement, tuned_file().read_text()))


@pytest.fixture
def tuned():
    sweep([40, 1])
    return planted("tune", "--from", "out")


def test_a_confirmed_gain_is_stored_with_its_evidence_and_loaded(tuned):
    assert "nap_ms=1 (adopted" in tuned.stdout
    (entry,) = entries()
    assert (entry["workload"], entry["class"], entry["cache"], entry["knobs"]) == (
        "costs",
        "small",
        "warm",
        {"nap_ms": 1},
    )
    assert entry["evidence"]["runs"] >= 6

    knobs, notices = explained()
    assert knobs["nap_ms"] == ("1", f"tuned for small warm inputs, in {tuned_file()}")
    assert knobs["work"] == ("0", "built in")
    assert notices == []
    assert explained("--set", "nap_ms=2")[0]["nap_ms"] == ("2", "--set")
    assert explained("--tuned", "none")[0]["nap_ms"] == ("40", "built in")
    tuned_file().rename("pinned.toml")
    assert explained("--tuned", "pinned.toml")[0]["nap_ms"][0] == "1"


@pytest.mark.usefixtures("tuned")
def test_another_class_of_problem_keeps_the_built_in_defaults():
    write("data", "x" * 9_000_000)
    knobs, notices = explained()
    assert (knobs["nap_ms"], notices) == (("40", "built in"), [])


@pytest.mark.usefixtures("tuned")
def test_sweeps_ignore_tuned_defaults_unless_asked():
    for options, default in [([], 40), (["--tuned", tuned_file()], 1)]:
        sweep([40, 1], "again", *options)
        assert [row["knobs"] for row in summary("again")["configs"] if row["default"]] == [
            {"nap_ms": default}
        ]


@pytest.mark.usefixtures("tuned")
def test_a_command_under_test_ignores_them_too():
    explaining = f"{BIN}/planted costs data --explain 2> said"
    planted("check", "--base", "true", "--new", f"sh -c '{explaining}'", status=1)
    assert re.search("nap_ms = 40 +built in", Path("said").read_text())


def test_no_default_changes_without_a_confirmed_gain():
    sweep([40, 200])
    assert "nothing was clearly faster" in planted("tune", "--from", "out").stdout
    sweep([40, 1], "out", "--search", "grid", "--shard", "1/2")
    assert "before a winner was confirmed" in planted("tune", "--from", "out").stdout
    sweep([40, 1])
    query("UPDATE samples SET foreign_cpu_s = 1000")
    assert "too busy" in planted("tune", "--from", "out").stdout
    assert [entry["knobs"] for entry in entries()] == [{}]
    sweep([2, 1])
    assert "no time for the default now in force" in refusal(
        "tune", "--from", "out", program=planted
    )


@pytest.mark.usefixtures("tuned")
def test_tuning_compares_with_the_default_in_force_even_if_the_config_leaves_it_out():
    write("c.toml", 'workload = "costs"\n[problem]\ninputs = ["data"]\n[knobs]\nnap_ms = [30]')
    assert "nap_ms=1 (kept" in planted("tune", "c.toml").stdout
    assert entries()[0]["evidence"]["finding"].startswith("adopted")
    assert not list(Path().glob(".skytune*"))


@pytest.mark.usefixtures("tuned")
def test_cold_and_warm_are_kept_apart_and_chosen_by_the_page_cache():
    if subprocess.check_output(["stat", "-f", "-c", "%T", "."], text=True).strip() == "tmpfs":
        pytest.skip("the temporary folder is in memory")
    sweep([40, 2], "cold", "--cold")
    planted("tune", "--from", "cold")
    assert explained()[0]["nap_ms"][0] == "2"
    Path("data").read_bytes()
    assert explained()[0]["nap_ms"][0] == "1"


@pytest.mark.usefixtures("tuned")
@pytest.mark.parametrize(
    ("pattern", "replacement", "message"),
    [
        ("planted 1,", "planted 0,", "stale"),
        ('machine = "', 'machine = "other ', "another kind of machine"),
        ("nap_ms = 1", "nap_ms = -1", "negative"),
        ("nap_ms = 1", "naps = 1", "unknown knob"),
        ("cache = ", "cachet = ", "'cache' is missing"),
        (r"\[\[entry", "[[", "not valid TOML"),
        ("format = 1", "format = 2", "upgrade"),
        (r"\npeak_bytes = \d+", r"\npeak_bytes = 1e15", "memory"),
    ],
)
def test_an_unusable_entry_gives_one_notice_and_the_built_in_values(pattern, replacement, message):
    edit(pattern, replacement)
    knobs, notices = explained()
    assert knobs["nap_ms"] == ("40", "built in")
    assert len(notices) == 1
    assert message in notices[0]


@pytest.mark.usefixtures("tuned")
def test_threads_are_clamped_to_the_usable_cores():
    edit("nap_ms = 1", "threads = 64")
    value, origin = explained(prefix=["taskset", "-c", min(os.sched_getaffinity(0))])[0]["threads"]
    assert value == "1"
    assert "clamped from 64" in origin


@pytest.mark.usefixtures("tuned")
def test_storing_keeps_other_machines_entries_and_never_destroys_a_file():
    edit('machine = "', 'machine = "other ')
    (theirs,) = entries()
    planted("tune", "--from", "out")
    assert entries()[0] == theirs
    knobs, notices = explained()
    assert (knobs["nap_ms"][0], notices) == ("1", [])

    edit("format = 1", "format = 2")
    newer = tuned_file().read_text()
    assert "upgrade" in refusal("tune", "--from", "out", program=planted)
    assert tuned_file().read_text() == newer

    tuned_file().write_text("broken [")
    planted("tune", "--from", "out")
    assert [file.read_text() for file in tuned_file().parent.glob("*.damaged*")] == ["broken ["]


@pytest.mark.usefixtures("catalogues")
def test_match_loads_what_tune_stores():
    write("c.toml", 'workload = "match"\n[problem]\ninputs = ["a.fits", "b.fits"]\nradius = 1')
    skytune("tune", "c.toml", "--tuned", "t.toml")
    write(
        "t.toml",
        Path("t.toml").read_text().replace("[entry.knobs]", '[entry.knobs]\nindex = "tree"'),
    )
    message = skytune(
        "match", "a.fits", "b.fits", "--radius", 1, "--tuned", "t.toml", "--explain"
    ).stderr
    assert re.search("index = tree +tuned", message)
    assert "2,100 pairs" in message
    assert (
        json.loads(skytune("knobs", "--json").stdout)["workloads"][0]["knobs"][0]["default"]
        == "sorted"
    )
