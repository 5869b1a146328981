"""Sweeps of outside programs."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from running import BIN, by_knob, needs, query, refusal, skytune, summary, wait_until, write

pytestmark = pytest.mark.usefixtures("no_report")


def sweep(script, values, top="", *options, status=0):
    """Sweeps a shell script that gets the knob as $1 and the output as $2."""
    write("run.sh", script)
    output = ', "{output}"' if "$2" in script else ""
    write(
        "c.toml",
        f'command = ["sh", "run.sh", "{{k}}"{output}]\n{top}\n[knobs]\nk = {json.dumps(values)}',
    )
    skytune("sweep", "c.toml", "-o", "out", "--overwrite", *options, status=status)
    return by_knob("k")


def statuses(rows):
    return {value: row["status"] for value, row in rows.items()}


def is_alive(process):
    state = Path(f"/proc/{process}/stat")
    return state.exists() and state.read_text().split()[2] != "Z"


GRID = ("--search", "grid", "--rounds", 1)


def test_stdout_and_the_output_file_must_equal_the_first_values():
    script = 'case $1 in says) echo x;; esac; case $1 in writes) echo x > "$2";; omits) ;; *) echo y > "$2";; esac'
    rows = sweep(script, ["first", "same", "says", "writes", "omits"], "", *GRID, status=1)
    assert statuses(rows) == {
        "first": "ok",
        "same": "ok",
        "says": "wrong",
        "writes": "wrong",
        "omits": "wrong",
    }
    assert rows["writes"]["message"] == "output: byte 1 differs"


def test_verification_takes_a_tolerance_and_can_be_switched_off():
    values = ["1.0", "1.001", "1.5"]
    assert statuses(sweep("echo $1", values, "tolerance = 0.01", *GRID, status=1)) == {
        1.0: "ok",
        1.001: "ok",
        1.5: "wrong",
    }
    assert set(statuses(sweep("echo $1", values, 'verify = "none"', *GRID)).values()) == {"ok"}
    assert summary()["verified"] is False
    sweep('echo $1; echo same > "$2"', values, 'verify = {stdout = "none"}', *GRID)
    assert summary()["verified"] is True


def test_an_answer_that_varies_between_runs_is_caught():
    rows = sweep(
        "echo >> runs; [ $1 = steady ] || [ $(wc -l < runs) -lt 6 ] || echo oops",
        ["steady", "flaky"],
        "",
        "--search",
        "grid",
        "--rounds",
        5,
        status=1,
    )
    assert statuses(rows) == {"steady": "ok", "flaky": "wrong"}


@pytest.mark.usefixtures("catalogues")
def test_tables_are_compared_by_content():
    script = f"""{BIN}/skytune match a.fits b.fits --radius 1 --format fits -o "$2" $1"""
    values = ["--find=best", "--set=distance=libm", "--find=all"]
    rows = sweep(script, values, "tolerance = 1e-10", *GRID, status=1)
    assert [rows[value]["status"] for value in values] == ["ok", "ok", "wrong"]
    assert "13 columns, expected 11" in rows["--find=all"]["message"]
    assert (
        "column 'Separation'"
        in sweep(script, values[:2], "", *GRID, status=1)[values[1]]["message"]
    )


def test_a_crash_or_hang_is_one_row_and_a_timeout_ends_the_whole_group():
    script = "case $1 in crash) kill -SEGV $$;; fail) echo why >&2; exit 3;; hang) sleep 600 & echo $! > child; wait;; esac"
    rows = sweep(script, ["crash", "fine", "fail", "hang"], 'timeout = "1s"', *GRID)
    assert statuses(rows) == {"crash": "failed", "fine": "ok", "fail": "failed", "hang": "timeout"}
    assert rows["fail"]["message"] == "exit status 3: why"
    wait_until(lambda: not is_alive(Path("child").read_text().strip()))


def test_a_race_drops_the_slow_and_cuts_off_the_hopeless():
    rows = sweep("sleep $1", ["0.01", "0.2", "600"])
    assert statuses(rows) == {0.01: "ok", 0.2: "dropped", 600: "timeout"}
    assert rows[0.2]["runs"] < rows[0.01]["runs"]
    assert summary()["problems"][0]["confirmed"]


def test_a_budget_stops_even_a_run_in_flight():
    script = "[ -e ran ] && sleep 600; touch ran"
    rows = sweep(script, ["a"], "", "--search", "grid", "--budget", "1s", status=2)
    assert rows["a"]["status"] == "untried"


def test_setup_runs_once_and_reset_before_each_run_and_neither_is_timed():
    top = 'setup = ["sh", "-c", "echo >> setups"]\nreset = [["touch", "fresh"], ["sh", "-c", "echo >> resets; head -c 50000000 /dev/zero > /dev/null"]]'
    rows = sweep("rm fresh", ["a"], top, *GRID)
    assert Path("setups").read_text() == "\n"
    assert len(Path("resets").read_text()) > rows["a"]["runs"]
    assert rows["a"]["written_bytes"] < 1e6


def test_knob_values_reach_the_program_as_they_are():
    values = [
        "a b",
        "$(touch injected); `x` *",
        "'); DROP TABLE samples; --",
        "{output}",
        "é\n",
        "",
    ]
    script = 'printf "%s|%s\\0" "$1" "$CHOICE" >> seen'
    rows = sweep(script, values, 'env = {CHOICE = "<{k}>"}', *GRID)
    assert set(rows) == set(values)
    assert set(Path("seen").read_text().split("\0")[:-1]) == {
        f"{value}|<{value}>" for value in values
    }
    assert not Path("injected").exists()
    assert query("SELECT count(*) FROM samples")[0][0] >= len(values)


def test_peak_memory_is_the_programs_own_and_can_be_capped():
    script = "exec dd if=/dev/zero of=/dev/null bs=$1 count=1"
    rows = sweep(script, ["1k", "60M", "200M"], 'memory_limit = "100M"', *GRID)
    assert rows["1k"]["peak_bytes"] < 6e6
    assert 60 * 2**20 < rows["60M"]["peak_bytes"] < 70e6
    assert rows["60M"]["read_bytes"] == pytest.approx(60 * 2**20, rel=0.01)
    assert (rows["200M"]["status"], rows["200M"]["message"]) == (
        "failed",
        "over the memory limit of 105 MB",
    )


def test_problems_fill_placeholders():
    write("c.toml", 'command = ["seq", "{size}"]\n[[problem]]\nsize = 1\n[[problem]]\nsize = 100')
    skytune("sweep", "c.toml", "-o", "out")
    assert [problem["answer"] for problem in summary()["problems"]] == [
        "2 bytes of stdout",
        "292 bytes of stdout",
    ]


def test_a_busy_machine_is_called_out():
    hogs = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in os.sched_getaffinity(0)]
    try:
        write("c.toml", 'command = ["sleep", "0.2"]')
        assert "too busy to trust" in skytune("sweep", "c.toml", "-o", "out").stderr
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    assert summary()["too_busy"]


def test_what_cannot_run_is_refused():
    write("c.toml", 'command = ["no-such-program"]')
    assert "cannot run no-such-program: No such file" in refusal("sweep", "c.toml", "-o", "out")
    write("c.toml", 'command = ["true"]\nsetup = ["false"]')
    assert "the setup step 'false' failed: exit status 1" in refusal("sweep", "c.toml", "-o", "out")
    write("c.toml", 'command = ["true", "{output}.csv"]')
    assert "did not write {output}.csv" in refusal("sweep", "c.toml", "-o", "out")
    assert "--cold needs" in refusal("sweep", "c.toml", "-o", "out", "--cold")


def test_cold_samples_read_from_the_disk_and_warm_ones_do_not():
    if subprocess.check_output(["stat", "-f", "-c", "%T", "."], text=True).strip() == "tmpfs":
        pytest.skip("the temporary folder is in memory")
    Path("data").write_bytes(os.urandom(4_000_000))
    write("c.toml", 'command = ["cksum", "data"]\n[problem]\ninputs = ["data"]')
    skytune("sweep", "c.toml", "-o", "cold", "--cold")
    skytune("sweep", "c.toml", "-o", "warm")
    assert query("SELECT min(disk_read_bytes) FROM samples", "cold")[0][0] >= 3.8e6
    assert summary("warm")["configs"][0]["disk_read_bytes"] == 0


@pytest.mark.skipif(not os.access("/dev/shm", os.W_OK), reason="there is no /dev/shm")
def test_a_file_that_cannot_be_evicted_is_an_error():
    file = Path(f"/dev/shm/skytune-test-{os.getpid()}")
    file.write_bytes(bytes(1_000_000))
    try:
        write("c.toml", f'command = ["true"]\n[problem]\ninputs = ["{file}"]')
        assert "cannot be made cold" in refusal("sweep", "c.toml", "-o", "out", "--cold")
    finally:
        file.unlink()


@needs("stilts")
def test_the_shipped_stilts_config_runs_and_verifies():
    skytune(
        "sweep",
        "stilts-match",
        "-o",
        "out",
        "--set",
        "runner=sequential,parallel2",
        "--set",
        "tuning=14",
        "--shard",
        "1/2",
        *GRID,
    )
    assert [row["status"] for row in summary()["configs"]] == ["ok", "ok"]
