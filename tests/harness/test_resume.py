"""Interrupts, resuming, locking, shards, and the stored format."""

import signal
import subprocess
from pathlib import Path

import pytest
from running import BIN, by_knob, query, refusal, skytune, summary, wait_until, write

pytestmark = pytest.mark.usefixtures("no_report")

SWEEP = ["sweep", "c.toml", "-o", "out", "--search", "grid", "--rounds", "4"]
CONFIG = 'command = ["./tool", "script", "{k}"]\n[problem]\ninputs = ["data"]\n[knobs]\nk = [1, 2, 3, 4, 5]\n'


@pytest.fixture(autouse=True)
def _files(_private_folder):
    write("c.toml", CONFIG)
    write("data", "rows")
    Path(write("tool", '#!/bin/sh\nexec sh "$@"\n')).chmod(0o755)
    # The ninth run stalls for as long as the file `stall` exists.
    write(
        "script",
        "echo >> runs; [ -e stall ] && [ $(wc -l < runs) = 9 ] && echo $$ > stalled && exec sleep 600; true",
    )


def start_and_stall():
    Path("stall").touch()
    process = subprocess.Popen(
        [BIN / "skytune", *SWEEP],
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: Path("stalled").exists() and Path("stalled").read_text())
    return process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_killed_sweep_loses_only_the_sample_in_flight(number):
    process = start_and_stall()
    process.send_signal(number)
    assert process.wait() == -number
    wait_until(lambda: not Path("/proc", Path("stalled").read_text().strip()).exists())
    before = query("SELECT * FROM samples")
    assert len(before) == 7  # Nine runs, less the reference and the stalled one.

    assert "Resuming from 7 samples" in skytune(*SWEEP).stderr
    assert query("SELECT * FROM samples")[:7] == before
    assert (
        query("SELECT count(*) FROM samples WHERE phase = 'search' GROUP BY config") == [(4,)] * 5
    )
    assert sorted(path.name for path in Path("out").iterdir()) == [
        "report.html",
        "results.db",
        "summary.json",
    ]


def test_a_second_sweep_into_a_folder_in_use_is_refused():
    process = start_and_stall()
    try:
        assert "another run is using this folder" in refusal(*SWEEP, "--overwrite")
    finally:
        process.kill()
        process.wait()


def test_a_finished_sweep_runs_nothing_again_whatever_its_comments():
    skytune(*SWEEP)
    before = summary(), Path("runs").read_text()
    write("c.toml", "# A note\n" + CONFIG.replace(" = ", "="))
    Path("data").touch()
    skytune(*SWEEP)
    assert (summary()["configs"], Path("runs").read_text()) == (before[0]["configs"], before[1])


@pytest.mark.parametrize(
    ("file", "what"),
    [
        ("c.toml", "the config"),
        ("data", "the input data"),
        ("tool", "the program ./tool"),
        ("script", "the file script"),
    ],
)
def test_a_change_is_never_mixed_with_old_samples(file, what):
    skytune(*SWEEP)
    before = Path("out/results.db").read_bytes()
    write(file, Path(file).read_text().replace("5]", "6]") + "\n")
    assert f"{what} has changed" in refusal(*SWEEP)
    assert Path("out/results.db").read_bytes() == before
    assert "Resuming" not in skytune(*SWEEP, "--overwrite").stderr


def test_an_input_that_changes_during_a_sweep_stops_it():
    write("script", "echo >> runs; [ $(wc -l < runs) != 5 ] || echo more >> data")
    assert "data: changed during the sweep" in skytune(*SWEEP, status=2).stderr


def test_shards_merge_and_the_merged_sweep_confirms():
    for shard in (1, 2):
        skytune(
            "sweep",
            "c.toml",
            "-o",
            f"s{shard}",
            "--search",
            "grid",
            "--rounds",
            4,
            "--shard",
            f"{shard}/2",
        )
    assert (sorted(by_knob("k", "s1")), sorted(by_knob("k", "s2"))) == ([1, 2, 4], [1, 3, 5])
    skytune("merge", "s1", "s2", "s1", "-o", "out")
    assert {k: row["runs"] for k, row in by_knob("k").items()} == {1: 8, 2: 4, 3: 4, 4: 4, 5: 4}
    assert not summary()["problems"][0]["confirmed"]
    skytune(*SWEEP)
    assert summary()["problems"][0]["confirmed"]
    assert query("SELECT count(*) FROM samples WHERE phase = 'search'") == [(24,)]

    skytune("sweep", "c.toml", "-o", "other", "--set", "k=1,9")
    assert "other: the config is not the same" in refusal("merge", "s1", "other", "-o", "mixed")


def test_a_damaged_or_newer_file_is_refused_and_left_alone():
    skytune(*SWEEP)
    query("PRAGMA user_version = 99")
    newer = Path("out/results.db").read_bytes()
    for content, message in [(newer, "has format 99"), (b"not a database" * 99, "not a database")]:
        Path("out/results.db").write_bytes(content)
        assert message in refusal(*SWEEP)
        assert message in refusal("report", "out")
        assert Path("out/results.db").read_bytes() == content


def test_files_of_the_user_are_not_replaced():
    Path("out").mkdir()
    write("out/report.html", "mine")
    assert "report.html: already exists" in refusal(*SWEEP)
