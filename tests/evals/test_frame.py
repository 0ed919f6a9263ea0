"""An eval is one folder and one name in EVALS. The terminal and the page show the same findings."""

import json
import subprocess
import sys

import pytest

from triage_swarm import evals
from triage_swarm.cli import eval as eval_command
from triage_swarm.cli.main import main
from triage_swarm.shipped_files import shipped

FOLDER = {
    "__init__.py": 'QUESTION = "Is the coin fair?"',
    "experiment.py": """
from triage_swarm.evals.frame import Output, Result, open_recording
from triage_swarm.rates import Rate

class Tosses(Result):
    heads: Rate

def run(args):
    with open_recording(args) as recording:
        return Output(Tosses(heads=Rate.of(9, 10)), recording, failed=True)
""",
    "figures.py": """
from triage_swarm.evals.coin import QUESTION
from triage_swarm.report.figures import Findings, compared, listed

def figures(result):
    table = compared("Tosses", "", "coin", {"<penny>": {"heads": result.heads}})
    details = [listed("Aside", ["It is bent."])]
    return Findings(QUESTION, "It is not.", [table, listed("Nothing", [])], details)
""",
}


@pytest.fixture
def coin(tmp_path, monkeypatch):
    (tmp_path / "coin").mkdir()
    for name, code in FOLDER.items():
        (tmp_path / "coin" / name).write_text(code)
    for file in shipped("evals/cassettes/drift").iterdir():
        (tmp_path / "coin" / file.name).write_bytes(file.read_bytes())
    monkeypatch.setattr(evals, "__path__", [*evals.__path__, str(tmp_path)])
    monkeypatch.setattr(eval_command, "EVALS", (*evals.EVALS, "coin"))
    return ["eval", "coin", "--cassettes", str(tmp_path)]


def test_a_new_eval_gets_its_screen_page_json_and_exit_status(coin, tmp_path, capsys):
    assert main([*coin, "--out", str(tmp_path / "out")]) == 1
    screen, page = capsys.readouterr().out, (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert screen.startswith("Is the coin fair?\nIt is not.\n") and "bent" not in screen
    for shown in (screen, page):
        assert "9/10 (60%-98%)" in shown and "Nothing" not in shown
    assert (
        page.index("It is not.")
        < page.index("&lt;penny&gt;")
        < page.index('id="details"')
        < page.index("bent")
    )

    main([*coin, "--details"])
    assert "It is bent." in capsys.readouterr().out
    main([*coin, "--json"])
    result = json.loads(capsys.readouterr().out)
    assert result == json.loads((tmp_path / "out/coin.json").read_text()) and result["recording"]["calls"]


def test_listing_the_evals_imports_nothing_slow():
    code = "import argparse, sys, triage_swarm.cli.eval as e; e.add_arguments(argparse.ArgumentParser())"
    words = [sys.executable, "-c", f"{code}; print(*sys.modules)"]
    loaded = subprocess.run(words, capture_output=True, text=True, check=True).stdout.split()
    assert "triage_swarm.evals.debate" in loaded and not {"pydantic", "numpy", "langgraph"} & set(loaded)
