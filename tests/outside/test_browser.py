"""Opens reports in headless Chromium, which prints what a script added to the page found."""

import html
import json
import os
import re
import subprocess
from xml.etree import ElementTree

import pytest

QUIET = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
WATCH = "<script>const errors = []; onerror = (message) => errors.push(message); alert = onerror;</script>"


@pytest.fixture
def look(tmp_path):
    def look(folder, script):
        """Runs the script in the report at a phone's width, and gives what it returns."""
        answer = f"document.title = JSON.stringify([(() => {{ {script} }})(), errors])"
        page = (folder / "report.html").read_text().replace("<head>", f"<head>{WATCH}")
        (tmp_path / "page.html").write_text(page.replace("</body>", f"<script>{answer}</script></body>"))
        flags = [*QUIET.split(), "--disable-sync", "--window-size=500,900", f"--user-data-dir={tmp_path / 'profile'}"]
        flags += ["--no-sandbox"] if os.geteuid() == 0 else []
        command = ["chromium", "--headless", *flags, "--dump-dom", (tmp_path / "page.html").as_uri()]
        dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
        result, errors = json.loads(html.unescape(re.search("<title>(.*?)</title>", dom)[1]))
        assert errors == []
        return result

    return look


def test_the_card_table_sorts_and_filters_seven_thousand_cards(reignsim, look, tmp_path):
    flags = ["--policy", "random", "--reigns", "20k", "--out", tmp_path / "run"]
    cards = reignsim("run", "benches/decks/court-7070", *flags)["policies"]["random"]["cards"]
    rows, first, found, overflow, fetched = look(
        tmp_path / "run",
        """const ids = () => [...table.tBodies[0].rows].map((row) => row.cells[0].textContent.split(" ")[0]);
        const rows = ids().length;
        [...table.querySelectorAll("th button")].find((button) => button.textContent === "Reach").click();
        const first = ids()[0];
        find.value = "7070"; find.oninput();
        const page = document.documentElement;
        return [rows, first, ids(), page.scrollWidth - page.clientWidth, performance.getEntriesByType("resource")];""",
    )
    assert (rows, found, overflow, fetched) == (100, ["7070"], 0, [])
    assert cards[first]["reach"]["value"] == max(card["reach"]["value"] for card in cards.values())


def test_a_decks_markup_is_shown_and_never_run(reignsim, look, tmp_path):
    evil = "</script><img src=x onerror=alert(1)><!--"
    (tmp_path / "cards.csv").write_text(f"id,bearer,question,yes_a,no_a\n{evil},,{evil},10,-10\nb,end>{evil}\x01,,,\n")
    reignsim("run", tmp_path / "cards.csv", "--reigns", "2k", "--out", tmp_path / "run")
    script = "return [document.images.length, table.tBodies[0].rows[0].cells[1].textContent];"
    assert look(tmp_path / "run", script) == [0, evil]
    assert evil in "".join(ElementTree.parse(tmp_path / "run/plots/endings.svg").getroot().itertext())
