"""The gate on a suite against a git ref, in a small repository made here."""

import json
import os
import shutil
from pathlib import Path

import pytest
from running import BIN, ROOT, cases, commit, git, needs, planted, refusal, run, skytune, write

pytestmark = pytest.mark.usefixtures("no_report", "repository")

BUILD = 'build = ["sh", "-c", "cp tool.sh built.sh; echo >> $BUILDS"]\nthreshold = "300%"\n'


def suite_case(name, more=""):
    return f'[[case]]\nname = "{name}"\ncommand = ["sh", "built.sh", "{name}"]\n{more}\n'


@pytest.fixture
def repository(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("BUILDS", str(tmp_path_factory.mktemp("log") / "builds"))
    write(".gitignore", "built.sh\nout\n*.db\n")
    write("tool.sh", "sleep 0.003")
    write("suite.toml", BUILD + suite_case("a") + suite_case("b") + suite_case("gone"))
    commit()


def check(*options, status, program=skytune, suite="suite.toml", **more):
    return program(
        "check",
        suite,
        "--base-ref",
        "HEAD",
        "-o",
        "out",
        "--overwrite",
        *options,
        status=status,
        **more,
    )


def verdicts():
    return {name: row["verdict"] for name, row in cases().items()}


def test_uncommitted_work_is_compared_with_the_ref_and_left_alone():
    write("tool.sh", "case $1 in b) sleep 0.1;; *) sleep 0.003;; esac")
    write("suite.toml", BUILD + suite_case("a") + suite_case("b") + suite_case("fresh"))
    before = git("status", "--porcelain"), git("diff"), sorted(Path(".git").rglob("*"))
    # As in a git hook.
    check(
        status=1,
        env=os.environ
        | {
            "GIT_DIR": str(Path(".git").resolve()),
            "GIT_INDEX_FILE": str(Path(".git/index").resolve()),
        },
    )
    assert verdicts() == {
        "a": "no regression",
        "b": "regression",
        "fresh": "no regression",
        "gone": "disappeared",
    }
    assert (git("status", "--porcelain"), git("diff"), sorted(Path(".git").rglob("*"))) == before
    assert json.loads(Path("out/check.json").read_text())["base"]["commit"] == git(
        "rev-parse", "HEAD"
    )

    check("--accept", "b", status=1)
    check("--accept", "b", "--accept", "gone", status=0)
    # This checkout three times, and the base once.
    assert Path(os.environ["BUILDS"]).read_text() == "\n" * 4


def test_the_cached_checkout_follows_the_ref():
    check(status=0)
    write("tool.sh", "echo changed")
    check(status=1)
    commit()
    check(status=0)


def test_knobs_problems_thresholds_and_files_that_git_lacks():
    Path("perf").mkdir()
    write("perf/data", "untracked")
    write(
        "perf/s.toml",
        'build = ["cp", "{root}/tool.sh", "{root}/built.sh"]\n[[case]]\nname = "c"\nthreshold = "5000%"\n'
        'command = ["sh", "-c", "sh ../built.sh; cat {here}/data; echo {k} {size}"]\n'
        'knobs = {k = [1, 2]}\nproblem = [{name = "small", size = 1}]',
    )
    write("tool.sh", "sleep 0.02")
    check(suite="perf/s.toml", status=0)
    assert verdicts() == {"c/small/k=1": "no regression", "c/small/k=2": "no regression"}


def test_a_new_case_that_the_base_cannot_run_passes_but_must_work():
    write(
        "suite.toml",
        Path("suite.toml").read_text() + '[[case]]\nname = "n"\ncommand = ["sh", "novel.sh"]',
    )
    check(status=1)
    assert verdicts()["n"] == "failed"
    write("novel.sh", "true")
    check(status=0)
    assert verdicts()["n"] == "new case"


def test_a_workload_that_regressed_names_the_function(monkeypatch):
    monkeypatch.delenv("SKYTUNE_PYTHON")
    script = f'#!/bin/sh\nPLANTED_WORK=%d exec {BIN}/planted "$@"'
    Path(write("program", script % 0)).chmod(0o755)
    write(
        "suite.toml",
        'program = "program"\nthreshold = "300%"\n[[case]]\nname = "w"\nworkload = "costs"\nproblem = {}\nknobs = {nap_ms = 1, threads = 2}',
    )
    commit()
    write("program", script % 100)
    assert "most of all in planted::hot_function" in check(status=1, program=planted).stdout
    assert "planted::hot_function" in Path("out/report.html").read_text()


def test_mistakes_name_their_place():
    def message(*options):
        return refusal("check", "suite.toml", "-o", "out", *options)

    assert "--base-ref" in message()
    assert "'nope' is no commit" in message("--base-ref", "nope")
    write("suite.toml", BUILD + suite_case("a", "treshold = 0.1"))
    assert (
        "suite.toml:6: case.treshold: unknown key 'treshold'; did you mean 'threshold'"
        in message("--base-ref", "HEAD")
    )
    write("suite.toml", BUILD + suite_case("a") * 2)
    assert "two cases have this name" in message("--base-ref", "HEAD")
    write("suite.toml", 'build = ["sh", "-c", "echo the cause; exit 4"]\n' + suite_case("a"))
    errors = check(status=2).stderr
    assert "the cause" in errors
    assert "building this checkout" in errors


def test_our_own_suite_is_valid():
    shutil.copy(ROOT / "configs" / "gate" / "suite.toml", "suite.toml")
    assert "'nope' is no commit" in refusal("check", "suite.toml", "--base-ref", "nope")


@needs("actionlint")
def test_the_workflow_passes_actionlint():
    run(["actionlint", *(ROOT / ".github" / "workflows").glob("*.yml")])
