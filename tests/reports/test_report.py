import os
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from running import needs, planted, run, skytune, summary, write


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
        'workload = "match"\n[problem]\ninputs = ["a.fits", "b.fits"]\nradius = 1\n[knobs]\nindex = "*"\nthreads = [1, 2]',
    )
    assert "Report: out/report.html" in skytune("sweep", "c.toml", "-o", "out", "--profile").stdout
    page = report()
    assert summary()["problems"][0]["headline"] in page.text
    assert page.tags.count("svg") >= 5
    assert all(link.startswith(("#", "data:")) for link in page.links)
    for heading in (
        "Ranking",
        "Stages",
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
    assert not {"script", "b"} & set(page.tags)
    # Once in the table, and again in the charts.
    for value in ("<script>alert(1)</script>", "$\\bad{$", "星 & =1+1"):
        assert page.text.count(value) >= 2


@needs("chromium")
def test_a_browser_shows_it_without_complaint(tmp_path):
    sweep_awkward_names()
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --enable-logging=stderr"
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    done = run(
        [
            "chromium",
            *flags.split(),
            *as_root,
            f"--user-data-dir={tmp_path}/browser",
            "--dump-dom",
            (tmp_path / "out/report.html").as_uri(),
        ]
    )
    assert Page(done.stdout).tags.count("svg") == report().tags.count("svg") > 0
    assert not re.search("CONSOLE", done.stderr)
