"""Make the README's picture from a real run: python -m docs.images.make_cascade

It needs the `browser` extra, and Chromium on PATH.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.chromium import launch

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    subprocess.run([sys.executable, "-m", "triage_swarm", "demo", "--out", folder], check=True)
    page = launch(playwright).new_page(viewport={"width": 1200, "height": 900}, device_scale_factor=1.25)
    page.goto(Path(folder, "report.html").as_uri())
    page.locator(".thread:visible").screenshot(path=Path(__file__).with_name("cascade.png"))
