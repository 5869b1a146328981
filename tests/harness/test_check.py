"""The gate on two commands and on two Google Benchmark programs.

Planted changes are tenfold and thresholds are wide, so no noise can turn a verdict."""

import re
import resource
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from running import BIN, cases, needs, refusal, skytune

pytestmark = pytest.mark.usefixtures("no_report")

BENCHMARKS = BIN / "planted_benchmarks"


def check(base, new, *options, status, threshold="300%"):
    done = skytune(
        "check",
        "--base",
        base,
        "--new",
        new,
        "--threshold",
        threshold,
        "-o",
        "out",
        "--overwrite",
        *options,
        status=status,
    )
    return done.stdout


def case():
    (only,) = cases().values()
    return only


@pytest.mark.parametrize(
    ("base", "new", "verdict", "status"),
    [
        ("0.003", "0.1", "regression", 1),
        ("0.1", "0.003", "improvement", 0),
        ("0.01", "0.01", "no regression", 0),
    ],
)
def test_each_verdict_on_time(base, new, verdict, status):
    printed = check(f"sleep {base}", f"sleep {new}", status=status)
    result = case()
    assert result["verdict"] == verdict
    assert verdict in printed
    assert result["low"] <= result["ratio"] <= result["high"]
    assert len(result["samples"]) == result["pairs"] >= 8
    suite = ElementTree.parse("out/junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("1", str(status))
    assert verdict in Path("out/summary.md").read_text()


def test_pairs_are_shuffled():
    orders = set()
    for _ in range(3):
        check("true", "true", status=0)
        orders.add(tuple(pair["base_first"] for pair in case()["samples"]))
    assert len(orders) > 1


def test_two_programs_are_read_afresh_from_the_disk_and_one_is_left_alone():
    if subprocess.check_output(["stat", "-f", "-c", "%T", "."], text=True).strip() == "tmpfs":
        pytest.skip("the temporary folder is in memory")
    padding = 16_000_000
    for name in ("old", "new"):
        with Path(shutil.copy("/bin/true", name)).open("ab") as program:
            program.write(bytes(padding))

    def bytes_from_disk(base, new):
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_inblock
        check(base, new, status=0)
        return 512 * (resource.getrusage(resource.RUSAGE_CHILDREN).ru_inblock - before)

    assert bytes_from_disk("./old", "./new") >= 1.9 * padding
    assert bytes_from_disk("./old", "./old") < padding


def test_too_small_a_budget_is_inconclusive_and_says_what_it_needs():
    printed = check("sleep 0.1", "sleep 0.1", "--budget", "0.7s", status=3)
    assert case()["verdict"] == "inconclusive"
    needed = re.search(r"--budget (\d+s)", printed)[1]
    assert ElementTree.parse("out/junit.xml").find(".//skipped") is not None
    check("sleep 0.1", "sleep 0.1", "--budget", f"{3 * int(needed[:-1])}s", status=0)


def test_peak_memory_is_gated():
    small, large = (
        f"dd if=/dev/zero of=/dev/null bs={size} count=1 status=none" for size in ("20M", "30M")
    )
    assert "peak memory +" in check(small, large, status=1, threshold="2000%")
    assert case()["memory"]["ratio"] == pytest.approx(1.5, abs=0.1)
    assert (case()["verdict"], case()["memory"]["verdict"]) == ("regression", "regression")
    check(small, large, "--memory-threshold", "none", status=0, threshold="2000%")


def test_mapped_files_are_not_the_programs_memory_even_under_a_wrapper():
    Path("library").write_bytes(bytes(30_000_000))
    Path("load.py").write_text(
        "import mmap, sys, time\n"
        "file = open('library', 'rb')\n"
        "held = {'idle': bytes, 'read': file.read,\n"
        "        'map': lambda: mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)}[sys.argv[1]]()\n"
        "held[::4096]\n"
        "time.sleep(0.03)\n"
    )
    idle, mapping, reading = (
        f"sh -c '{sys.executable} -S load.py {how}; true'" for how in ("idle", "map", "read")
    )
    check(idle, mapping, "--memory-threshold", "50%", status=0, threshold="2000%")
    assert case()["memory"]["verdict"] == "no regression"
    assert "peak memory +" in check(mapping, reading, status=1, threshold="2000%")


def test_a_changed_answer_fails_unless_accepted_and_a_crash_even_then():
    assert "stdout: byte 1 differs" in check("echo a", "echo b", status=1)
    assert case()["verdict"] == "changed answer"
    check("echo a", "echo b", "--accept", "command", status=0)
    assert (case()["verdict"], case()["accepted"], case()["pairs"] > 0) == (
        "changed answer",
        True,
        True,
    )

    check("sh -c 'echo 1.0 > $0' {output}", "sh -c 'echo 1.001 > $0' {output}", status=1)
    check(
        "sh -c 'echo 1.0 > $0' {output}",
        "sh -c 'echo 1.001 > $0' {output}",
        "--tolerance",
        "1%",
        status=0,
    )
    assert "signal 11" in check("true", "sh -c 'kill -SEGV $$'", "--accept", "command", status=1)
    assert (case()["verdict"], case()["accepted"]) == ("failed", False)
    assert "still running" in check("true", "sleep 600", "--timeout", "1s", status=1)


def test_a_late_crash_is_not_missed():
    check("true", "sh -c 'echo >> runs; [ $(wc -l < runs) -lt 5 ]'", status=1)
    assert case()["verdict"] == "failed"


def test_a_base_that_fails_or_varies_is_no_pass():
    assert "the base failed" in check("false", "true", status=2)
    assert "disagrees with itself" in check("date +%N", "date +%N", status=2)
    check("date +%N", "date +%N", "--verify", "none", status=0)


def test_google_benchmark_programs():
    check(
        f"{BENCHMARKS} base",
        f"{BENCHMARKS} new",
        "--gbench",
        "--accept",
        "loop",
        "--budget",
        "3s",
        status=1,
        threshold="50%",
    )
    results = cases()
    assert {
        name.split("/")[0]: row["verdict"] for name, row in results.items() if name != "loop"
    } == {
        "same<a*b>(c[0])+$": "no regression",
        "slower": "regression",
        "faster": "improvement",
        "added": "new case",
        "removed": "disappeared",
        "errs": "failed",
    }
    assert results["slower/repeats:2/manual_time"]["ratio"] == pytest.approx(2)
    assert results["slower/repeats:2/manual_time"]["base"] == pytest.approx(1e-3)


@needs("valgrind")
def test_instructions_give_an_exact_count():
    busy = BIN.parent / "libexec" / "skytune-busy"
    options = "--metric", "instructions"
    check(f"{busy} 2000000", f"{busy} 2000000", *options, status=0, threshold="1%")
    assert case()["ratio"] == pytest.approx(1, abs=1e-4)
    check(
        f"sh -c '{busy} 2000000; true'",
        f"sh -c '{busy} 2200000; true'",
        *options,
        status=1,
        threshold="5%",
    )
    assert 1.04 < case()["ratio"] < 1.1

    only = "--benchmark_filter=loop"
    check(
        f"{BENCHMARKS} base {only}",
        f"{BENCHMARKS} new {only}",
        "--gbench",
        *options,
        status=1,
        threshold="5%",
    )
    assert case()["ratio"] == pytest.approx(1.1, abs=0.002)


def test_a_name_stays_text_in_xml_and_markdown():
    name = "<script>&\"'`` | =1+1 @team\x01\n" + "\udcff"
    check("true", "false", "--name", name, status=1)
    shown = "<script>&\"'`` | =1+1 @team  \ufffd"
    assert ElementTree.parse("out/junit.xml").find(".//testcase").get("name") == shown
    assert (
        f"| ``` {shown.replace('|', '\\|')} ``` | **failed** |"
        in Path("out/summary.md").read_text()
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "give --base and --new"),
        (["--new", "a | b"], "sh -c"),
        (["--new", "absent"], "--new: absent: there is no such program"),
        (["--new", "true {output}"], "the same {output}"),
        (["--new", "true", "--threshold", "5"], "write 5% or 500%"),
        (["--new", "true", "--threshold", "0"], "above 0"),
        (["--new", "true", "--accept", "comand"], "did you mean 'command'"),
        (["--new", "true", "--gbench"], "lists no benchmarks"),
        (["--new", "true", "--metric", "cycles"], "unknown metric"),
        (["--new", "true", "--history", "h.db"], "--commit"),
    ],
)
def test_bad_usage(options, message):
    assert message in refusal("check", "--base", "true", "-o", "out", *options)


def test_results_are_replaced_only_on_request():
    check("true", "true", status=0)
    assert "--overwrite" in refusal("check", "--base", "true", "--new", "true", "-o", "out")


def test_calibration_replays_and_runs_live():
    printed = skytune(
        "calibrate", "--command", "true", "--duration", "0.3s", "--threshold", "300%", "--live", 2
    ).stdout
    flagged = re.search(r"^check +1 +([\d.]+)% +[\d.]+% .* ([\d.]+)% ", printed, re.MULTILINE)
    assert float(flagged[1]) <= 1
    assert float(flagged[2]) >= 90
    assert "U test, 30 then 30" in printed
    assert "0 of 2 flagged" in printed
