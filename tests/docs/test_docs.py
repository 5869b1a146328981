"""The manual agrees with the program."""

import json
import re

import pytest
from running import ROOT, skytune, write
from variants import knobs_of

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_knob_table_of_the_crossmatch():
    text = "".join((ROOT / "docs" / f"{page}.md").read_text() for page in ("match", "long-jobs"))
    for knob in json.loads(skytune("knobs", "match", "--json").stdout)["workloads"][0]["knobs"]:
        values = (
            ", ".join(knob["values"]) if "values" in knob else f"{knob['min']} to {knob['max']}"
        )
        default = "the usable cores" if knob["name"] == "threads" else knob["default"]
        assert f"| `{knob['name']}` | {values} | {default} | {knob['help']} |" in text


@pytest.mark.parametrize("workload", ["skymap", "stats", "plot"])
def test_a_reductions_knobs_are_described_and_its_configs_are_sound(workload):
    text = "".join(
        (ROOT / "docs" / f"{page}.md").read_text() for page in ("skymap", "long-jobs", workload)
    )
    for knob in knobs_of(workload):
        values = [] if knob["name"] in ("runtime", "spill_compression") else knob.get("values", [])
        assert [word for word in [knob["name"], *values] if f"`{word}`" not in text] == []
    configs = list((ROOT / "configs").glob(f"*{workload}*.toml"))
    assert f"tune-{workload}" in [config.stem for config in configs]
    for config in configs:
        assert "configurations" in skytune("sweep", config, "--dry-run").stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)# ]*)#?([^) ]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", each).replace(" ", "-").lower() for each in headings
            ]


def test_options_in_examples_exist():
    for page in PAGES:
        examples = "".join(re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL))
        for command, rest in re.findall(r"^skytune (\w+) (.*)", examples, re.MULTILINE):
            usage = skytune(command, "--help").stdout
            for option in re.findall(r" (--[a-z-]+)", rest):
                assert option in usage, (page.name, command, option)


def test_the_tutorial_quotes_the_example():
    source = "".join(file.read_text() for file in (ROOT / "examples" / "wordcount").iterdir())
    snippets = re.findall(
        r"```cpp\n(.*?)```", (ROOT / "docs" / "own-workload.md").read_text(), re.DOTALL
    )
    assert [snippet in source for snippet in snippets] == [True] * 3


def test_the_config_for_any_program_runs():
    config = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / "sweeps.md").read_text(), re.DOTALL)[
        1
    ]
    write("words.txt", "b\na\n")
    assert "4 configurations" in skytune("sweep", write("c.toml", config), "--dry-run").stdout
