"""Reports in headless Chromium: no console errors, no requests, and controls that work."""

import csv
import io
import json
import os
import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest
from running import needs, planted, skytune, write
from selenium import webdriver
from selenium.webdriver.common.by import By

pytestmark = [needs("chromium"), needs("chromedriver")]

AWKWARD = "</script><script>console.error(1)</script>"


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in [
        "headless",
        "disable-gpu",
        "disable-quic",
        "disable-background-networking",
        "disable-component-update",
        "window-size=1200,900",
    ]:
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


@pytest.fixture
def show(browser):
    """Opens a page. When the test ends, that page must be all that was fetched."""
    opened = []

    def open_page(file):
        opened.append(Path(file).resolve().as_uri())
        browser.get(opened[-1])
        return browser

    browser.get_log("performance")
    yield open_page
    assert browser.get_log("browser") == []
    events = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    requests = [
        event["params"]["request"]["url"]
        for event in events
        if event["method"] == "Network.requestWillBeSent"
    ]
    assert [url for url in requests if not url.startswith("data:")] == opened


def find(within, selector):
    return [each for each in within.find_elements(By.CSS_SELECTOR, selector) if each.is_displayed()]


def test_the_ranking_sorts_filters_and_saves(show):
    write(
        "c.toml",
        f"command = ['true', '{{a}}', '{{b}}']\n[knobs]\na = ['{AWKWARD}', '=1+1']\nb = [10, 9, 1]",
    )
    skytune("sweep", "c.toml", "-o", "out", "--search", "grid")
    (listing,) = find(show("out/report.html"), ".listing")

    def column(number):
        return [cell.text for cell in find(listing, f"td:nth-child({number})")]

    assert set(column(1)) == {AWKWARD, "=1+1"}
    heading = find(listing, "th button")[1]
    heading.click()
    assert column(2) == ["1", "1", "9", "9", "10", "10"]
    heading.click()
    assert column(2) == ["10", "10", "9", "9", "1", "1"]
    find(listing, "input")[0].send_keys("b=1 1+1")
    assert (column(1), column(2), find(listing, "output")[0].text) == (
        ["=1+1"],
        ["1"],
        "1 of 6 rows",
    )

    (link,) = find(listing, "a")
    listing.parent.execute_script("arguments[0].onclick({target: arguments[0]})", link)
    (row,) = csv.DictReader(io.StringIO(unquote(link.get_attribute("href").partition(",")[2])))
    assert row["a"] == "'=1+1"
    assert 0 < float(row["median"]) < 10


def test_flame_graphs_zoom_and_search(show):
    write("c.toml", 'workload = "costs"\n[problem]')
    knobs = ["--set", "threads=2", "--set", "nap_ms=1", "--set", "work=100", "--versus", "work=10"]
    planted("profile", "c.toml", "-o", "out", "--duration", "0.5s", *knobs)
    flame, difference = find(show("out/report.html"), ".flame")[:2]

    def frames(within, name):
        return [frame for frame in find(within, ".frames button") if frame.text == name]

    whole = frames(flame, "all")[0].size["width"]
    (hot,) = frames(flame, "planted::hot_function")
    assert hot.size["width"] < whole
    shown = len(find(flame, ".frames button"))
    hot.click()
    assert hot.size["width"] == whole
    assert len(find(flame, ".frames button")) < shown
    find(flame, ".reset")[0].click()
    assert len(find(flame, ".frames button")) == shown

    find(flame, "input")[0].send_keys("HOT_")
    assert {frame.text for frame in find(flame, ".found")} == {
        "planted::hot_function",
        "planted::inlined_hot_spot (inlined)",
    }
    assert 50 < float(find(flame, "output")[0].text.split()[-1].rstrip("%")) <= 100
    assert "→" in frames(difference, "planted::hot_function")[0].get_attribute("title")


def test_a_check_with_its_history(show):
    for number in range(6):
        row = {"name": AWKWARD, "real_time": 1 + number // 3}
        write("r.json", json.dumps({"benchmarks": [row]}))
        skytune("history", "h.db", "--import", "r.json", "--commit", f"<b>{number}")
    options = ["--threshold", "300%", "--history", "h.db", "--commit", "last", "-o", "out"]
    skytune("check", "--base", "true", "--new", "sleep 0.05", "--name", "=1+1", *options, status=1)
    page = show("out/report.html")
    alerts = [alert.text for alert in find(page, ".alert")]
    assert alerts[0].startswith("Failed")
    assert "=1+1: regression" in alerts[0]
    assert f"+100.0% in the time of {AWKWARD}, in commits <b>2..<b>3" in alerts[1]
    assert len(find(page, "svg")) == 3

    assert skytune("report", "h.db").stdout == "h.db.html\n"
    assert find(show("h.db.html"), "h1")[0].text == "History in h.db"
