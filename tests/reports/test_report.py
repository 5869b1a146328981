from html.parser import HTMLParser
from pathlib import Path

import pytest
from running import planted, refusal, skytune, summary, write


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.text += data


def report():
    return Page(Path("out/report.html").read_text())


@pytest.mark.usefixtures("catalogues")
def test_a_sweeps_report_is_self_contained_and_names_the_winner():
    write(
        "c.toml",
        'workload = "match"\n[problem]\ninputs = ["a.fits", "b.fits"]\nradius = 1\n[knobs]\nindex = "*"\nthreads = [1, 2]\nblock_rows = [512, 4096]',
    )
    assert (
        "Report: out/report.html"
        in skytune(
            "sweep", "c.toml", "-o", "out", "--profile", "--search", "grid", "--rounds", 1
        ).stdout
    )
    page = report()
    assert summary()["problems"][0]["headline"] in page.text
    assert page.tags.count("svg") >= 5
    assert all(link.startswith(("#", "data:")) for link in page.links)
    for heading in (
        "Ranking",
        "Stages",
        "How much each knob matters",
        "threads × block_rows",
        "Time against memory",
        "Samples in the order taken",
        "CPU time per run",
        "How this was measured",
    ):
        assert heading in page.text


@pytest.mark.usefixtures("catalogues")
def test_a_sweep_with_no_winner_still_reports_why():
    write(
        "c.toml",
        'workload = "faulty-match"\n[problem]\ninputs = ["a.fits", "b.fits"]\nradius = 1\n[knobs]\nfault = "loses-pairs"',
    )
    planted("sweep", "c.toml", "-o", "out", status=1)
    assert "expected 2,100 rows" in report().text
    assert "svg" not in report().tags


def sweep_awkward_names():
    write(
        "c.toml",
        """command = ["true", "{a}", "{b}"]\n[problem]\nname = "<b>"\n[knobs]\na = ['<script>alert(1)</script>', '$\\bad{$', '星 & =1+1']\nb = [1]""",
    )
    skytune("sweep", "c.toml", "-o", "out", "--search", "grid")


def test_users_text_stays_text():
    sweep_awkward_names()
    page = report()
    assert (page.tags.count("script"), page.tags.count("b")) == (1, 0)
    # Once in the table, and again in the charts.
    for value in ("<script>alert(1)</script>", "$\\bad{$", "星 & =1+1"):
        assert page.text.count(value) >= 2


def test_only_sections_with_data_are_shown():
    skytune("sweep", write("c.toml", 'command = ["true"]'), "-o", "out")
    for heading in ("Stages", "scaling", "each knob", "against memory", "Verdicts", "Out of the"):
        assert heading not in report().text


def test_the_winning_command_is_given_as_it_can_be_typed():
    write(
        "c.toml", 'command = ["sleep", "{nap}"]\nenv = {NOTE = "a {nap}"}\n[knobs]\nnap = [0.1, 0]'
    )
    skytune("sweep", "c.toml", "-o", "out")
    assert "To use it: NOTE='a 0' sleep 0" in report().text
    assert "times as fast as the default" in report().text


def test_several_results_make_one_page_and_a_newer_one_is_refused():
    skytune("sweep", write("c.toml", 'command = ["true"]'), "-o", "out")
    skytune("check", "--base", "true", "--new", "false", "-o", "gate", status=1)
    skytune("report", "out", "gate", "-o", "all.html")
    assert Page(Path("all.html").read_text()).tags.count("h1") == 2
    assert "--overwrite" in refusal("report", "out", "-o", "all.html")

    page = Path("gate/report.html").read_text()
    for text, message in [
        ('{"format": 2}', "has format 2"),
        ('{"form', "is damaged"),
        ('{"format": 1}', "damaged"),
    ]:
        write("gate/check.json", text)
        assert message in refusal("report", "gate")
        assert (Path("gate/check.json").read_text(), Path("gate/report.html").read_text()) == (
            text,
            page,
        )


def test_steps_are_drawn_as_a_waterfall_with_a_profile_of_each():
    steps = [
        ("plain", "nap_ms = 60, work = 1"),
        ("shorter naps", "nap_ms = 1"),
        ("more work", "work = 100"),
    ]
    tables = "".join(f'[[step]]\nname = "{name}"\nknobs = {{{knobs}}}\n' for name, knobs in steps)
    write("c.toml", 'workload = "costs"\n[problem]\n' + tables)
    assert "shorter naps" in planted("sweep", "c.toml", "-o", "out").stdout
    found = summary()["problems"][0]["steps"]
    assert [step["knobs"] for step in found] == [
        {"nap_ms": 60, "work": 1},
        {"nap_ms": 1, "work": 1},
        {"nap_ms": 1, "work": 100},
    ]
    assert found[1]["gain"]["value"] == pytest.approx(found[0]["time_s"] / found[1]["time_s"])
    assert len(summary()["configs"]) == 3
    for text in ("Step by step", "step 1: plain", "step 3: more work", "Difference in CPU time"):
        assert text in report().text

    write("c.toml", 'workload = "costs"\n[problem]\n' + tables.replace("work = 100", "threads = 1"))
    assert "c.toml:11: step.knobs.threads: must be in the first step" in refusal(
        "sweep", "c.toml", "-o", "other", program=planted
    )
