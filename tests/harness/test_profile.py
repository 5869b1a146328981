import json
import os
from pathlib import Path

import pytest
from running import BIN, planted, refusal, skytune, write

pytestmark = pytest.mark.usefixtures("no_report")


def profile(*options):
    write("c.toml", 'workload = "costs"\n[problem]')
    done = planted(
        "profile", "c.toml", "-o", "out", "--duration", "0.6s", "--set", "threads=2", *options
    )
    return json.loads(Path("out/profile.json").read_text())["problems"][0], done.stdout


@pytest.mark.parametrize("runtime", ["openmp", "tbb"])
def test_a_hot_function_on_another_thread_comes_out_on_top(runtime):
    result, printed = profile(
        "--set", "work=200", "--set", "nap_ms=0", "--set", f"runtime={runtime}"
    )
    cpu = result["profiles"][0]["cpu"]
    assert (cpu["hottest"][0]["name"], cpu["hottest"][0]["mostly_in"]) == (
        "planted::hot_function",
        "planted::inlined_hot_spot",
    )
    assert "planted::hot_function" in printed
    folded = Path("out", cpu["folded"]).read_text()
    assert "planted::hot_function;planted::inlined_hot_spot (inlined) " in folded
    assert any("main;" in line and "lukewarm_function" in line for line in folded.splitlines())


def test_the_difference_names_the_function():
    result, _ = profile("--set", "work=100", "--versus", "work=0")
    change = result["difference"][0]
    assert (change["name"], change["before"]) == ("planted::hot_function", 0)


def test_the_heap_waiting_and_scaling():
    result, printed = profile("--set", "megabytes=50")
    (measured,) = result["profiles"]
    greedy = measured["heap_at_peak"]["hottest"][0]
    assert (greedy["name"], greedy["self"]) == ("planted::greedy_function", 50e6)
    modest = measured["heap_at_peak"]["hottest"][1]
    assert modest["name"] == "planted::modest_function"
    assert modest["self"] == pytest.approx(0.5e6, abs=64)
    nap = measured["stages"][0]
    assert nap["name"] == "nap"
    assert nap["blocked_s"] > nap["working_s"]
    assert nap["idle_s"] == pytest.approx(nap["wall_s"], rel=0.01)
    if len(os.sched_getaffinity(0)) > 1:
        assert result["scaling"]["measured"][0]["threads"] == 1
        assert (
            result["scaling"]["projected"][0]["threads"]
            > result["scaling"]["measured"][-1]["threads"]
        )
        assert "projected by Amdahl's law" in printed


def test_a_sweep_of_a_command_profiles_its_winner_against_the_default():
    write("data", "")
    write(
        "c.toml",
        f'command = ["{BIN}/planted", "costs", "data", "--set", "threads=2", "--set", "work={{work}}"]\n[knobs]\nwork = [400, 0]',
    )
    skytune("sweep", "c.toml", "-o", "out", "--profile")
    (result,) = json.loads(Path("out/profile.json").read_text())["problems"]
    assert [each["knobs"] for each in result["profiles"]] == [{"work": 0}, {"work": 400}]
    assert result["difference"][0]["name"] == "planted::hot_function"


def test_mistakes_are_refused_before_anything_runs():
    assert "did you mean 'index'" in refusal(
        "profile", "match", "-o", "out", "--versus", "indx=tree"
    )
    assert "unknown problem" in refusal("profile", "match", "-o", "out", "--problem", "huge")
