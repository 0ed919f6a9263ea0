import json
import os
import tempfile
import webbrowser
from argparse import Namespace
from pathlib import Path

import pytest

from triage_swarm.cli.browser import run_then_open
from triage_swarm.cli.main import main


@pytest.fixture
def opened(monkeypatch, tmp_path):
    urls = []

    def chatty_browser(url):
        os.write(1, b"Opening in existing browser session.\n")
        urls.append(url)
        return True

    monkeypatch.setattr(webbrowser, "open", chatty_browser)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return urls


def test_open_without_out_uses_a_temporary_folder_and_keeps_json_clean(opened, tmp_path, capfd):
    assert main(["demo", "--open", "--json"]) == 0
    [report] = tmp_path.glob("triage-swarm-*/report.html")
    assert opened == [report.resolve().as_uri()]
    assert len(json.loads(capfd.readouterr().out)["runs"]) == 2


def test_an_eval_opens_its_plots(opened, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["eval", "cascade", "--open", "--out", "my results"]) == 0
    report = Path("my results/report.html")
    assert opened == [report.resolve().as_uri()]
    assert "lies through" in report.read_text(encoding="utf-8")


def test_an_earlier_runs_report_is_not_opened(opened, tmp_path):
    (tmp_path / "report.html").write_text("yesterday")
    assert run_then_open(Namespace(out=tmp_path, main=lambda args: 1)) == 1
    assert opened == []


def test_with_no_browser_the_address_is_printed(monkeypatch, tmp_path, capfd):
    def command(args):
        (args.out / "report.html").write_text("today")
        return 1

    monkeypatch.setattr(webbrowser, "open", lambda url: False)
    assert run_then_open(Namespace(out=tmp_path, main=command)) == 1
    assert f"Open {(tmp_path / 'report.html').resolve().as_uri()} yourself" in capfd.readouterr().err
