"""The report in a real browser, at the width of a phone."""

import html
import json
import re
import shutil
import subprocess

import flukecheck as fc
import pytest
from sweeps import skilled

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
NAME = "<img src=x onerror=alert(1)>" + "a_long_name_" * 12

# The report allows no script, so a page around it does the measuring.
FRAME = """<iframe style="width: 375px; height: 700px" srcdoc="{report}" onload="
const page = this.contentDocument, root = page.documentElement;
document.title = JSON.stringify({{
  heading: page.querySelector('h1').innerText,
  name: page.querySelector('tbody th').innerText,
  pictures: [...page.images].map(image => image.naturalWidth > 0),
  overflow: root.scrollWidth - root.clientWidth,
  fetched: this.contentWindow.performance.getEntriesByType('resource').length,
}})"></iframe>"""


@pytest.mark.skipif(BROWSER is None, reason="needs Chromium or Chrome")
def test_the_report_fits_a_phone_loads_nothing_and_keeps_names_as_text(tmp_path):
    report = fc.gate(dict(zip([NAME, *"abcdefghijk"], skilled().T, strict=True))).to_html()
    (page := tmp_path / "frame.html").write_text(FRAME.format(report=html.escape(report)))
    flags = "--headless", "--no-sandbox", "--disable-background-networking", f"--user-data-dir={tmp_path}", "--dump-dom"
    shown = subprocess.run([BROWSER, *flags, page.as_uri()], capture_output=True, text=True, timeout=120).stdout
    assert json.loads(html.unescape(re.search("<title>(.*?)</title>", shown)[1])) == {
        "heading": "Pass: 1 of 12 candidates clears the gate.",
        "name": NAME,
        "pictures": [True] * 7,
        "overflow": 0,
        "fetched": 0,
    }
