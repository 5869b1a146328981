"""Help, knobs, and what happens on bad input or a failed write."""

import json
import os
import pty
import resource
import subprocess
from pathlib import Path

import pytest
from astropy.io import fits
from running import BIN, refusal, run, skytune, write

pytestmark = pytest.mark.usefixtures("catalogues")

MATCH = ["match", "a.fits", "b.fits", "-o", "out.fits"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--radius", "-1"], "radius: '-1' is negative"),
        (["--radius", "-1arcsec"], "is negative"),
        (["--radius", "1parsec"], "unknown unit"),
        ([], "--radius is required"),
        (["--raduis", "1"], "unknown option '--raduis'; did you mean '--radius'?"),
        (["--radius", "1", "--ra2", "rra"], "b.fits: unknown column 'rra'; did you mean 'ra'?"),
        (["--radius", "1", "--dec1", "mag:rad"], "none is valid"),
        (["--radius", "1", "--find", "bets"], "did you mean 'best'?"),
        (["--radius", "1", "--join", "1ro2"], "unknown join"),
        (["--radius", "1", "--set", "indx=hash"], "unknown knob 'indx'; did you mean 'index'?"),
        (["--radius", "1", "--set", "index=hahs"], "did you mean 'hash'?"),
        (["--radius", "1", "--set", "threads=0"], "outside 1 to 4096"),
        (["--radius", "1", "--set", "threads"], "expected KNOB=VALUE"),
        (["--radius", "1", "--format", "xls"], "unknown format"),
        (["--radius", "1", "--tuned", "absent.toml"], "absent.toml: cannot open"),
    ],
)
def test_bad_options(options, message):
    assert message in refusal(*MATCH, *options)


def test_missing_and_truncated_files():
    Path("b.fits").write_bytes(
        Path("b.fits").read_bytes()[: fits.open("b.fits").fileinfo(1)["datLoc"] + 1382 * 32 + 16]
    )
    assert (
        "b.fits: truncated: the header gives 3,000 rows, but the file ends in row 1,383"
        in refusal(*MATCH, "--radius", 1)
    )
    Path("b.fits").unlink()
    assert "b.fits: cannot open: No such file" in refusal(*MATCH, "--radius", 1)
    Path("empty").mkdir()
    assert "empty: " in refusal("match", "empty", "a.fits", "--radius", 1)
    assert "two tables" in refusal("match", "a.fits", "--radius", 1)
    assert "did you mean 'match'" in refusal("mtach")


def test_an_existing_output_is_replaced_only_on_request_and_only_by_a_whole_one():
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))

    write("out.fits", "precious")
    assert "--overwrite" in refusal(*MATCH, "--radius", 1)
    assert "out.fits: cannot write" in refusal(
        *MATCH, "--radius", 1, "--overwrite", preexec_fn=small_disk
    )
    assert Path("out.fits").read_text() == "precious"
    skytune(*MATCH, "--radius", 1, "--overwrite")
    assert Path("out.fits").read_bytes().startswith(b"SIMPLE")


def test_fits_can_go_down_a_pipe():
    skytune(*MATCH, "--radius", 1)
    command = [BIN / "skytune", "match", "a.fits", "b.fits", "--radius", "1", "--format", "fits"]
    assert subprocess.check_output(command) == Path("out.fits").read_bytes()


def test_explain_gives_each_knob_and_its_origin():
    lines = skytune(*MATCH, "--radius", 1, "--set", "index=hash", "--explain").stderr.splitlines()
    assert lines[0].split() == ["index", "=", "hash", "--set"]
    assert lines[1].split() == ["distance", "=", "chord", "built", "in"]


def test_knobs_lists_the_table():
    (workload,) = json.loads(skytune("knobs", "match", "--json").stdout)["workloads"]
    knobs = {knob["name"]: knob for knob in workload["knobs"]}
    assert list(knobs)[:7] == [
        "index",
        "distance",
        "pixelizer",
        "coverage",
        "runtime",
        "threads",
        "block_rows",
    ]
    assert knobs["index"]["values"] == ["tree", "hash", "sorted"]
    assert "libm, fast-asin, chord" in skytune("knobs", "match").stdout


def test_default_threads_follow_affinity_but_not_openmp_binding():
    def threads(*prefix, **environment):
        listing = run(
            [*prefix, BIN / "skytune", "knobs", "--json"], env=os.environ | environment
        ).stdout
        return json.loads(listing)["workloads"][0]["knobs"][5]["default"]

    assert threads("taskset", "-c", min(os.sched_getaffinity(0))) == 1
    assert threads(OMP_PROC_BIND="true") == threads()


@pytest.mark.parametrize(
    "command",
    [
        "match",
        "group",
        "skymap",
        "stats",
        "plot",
        "generate",
        "knobs",
        "sweep",
        "merge",
        "tune",
        "profile",
        "check",
        "calibrate",
        "history",
        "report",
    ],
)
def test_help_has_an_example(command):
    assert f"Example:\n  skytune {command} " in skytune(command, "--help").stdout


@pytest.mark.usefixtures("no_report")
def test_long_work_shows_a_progress_bar_on_a_terminal_only():
    write("c.toml", 'command = ["sleep", "0.2"]')
    reader, terminal = pty.openpty()
    subprocess.run(
        [BIN / "skytune", "sweep", "c.toml", "-o", "one"],
        stderr=terminal,
        stdout=subprocess.DEVNULL,
        check=True,
    )
    os.close(terminal)
    assert b"% " in os.read(reader, 10000)
    assert "\r" not in skytune("sweep", "c.toml", "-o", "two").stderr


def test_without_a_conda_tool_the_scripts_say_what_to_install(tmp_path):
    for tool in ("bash", "dirname", "cmp"):
        (tmp_path / tool).symlink_to(f"/usr/bin/{tool}")
    environment = {"PATH": str(tmp_path), "SKYTUNE_ENV": str(tmp_path / "absent")}
    assert (
        "micromamba" in run([BIN.parents[1] / "scripts" / "demo"], status=2, env=environment).stderr
    )
