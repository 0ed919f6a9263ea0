"""Edit the roster in a copy of the package, as a newcomer would, and see that everything follows."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PASSES_ALL_ON = """
from triage_swarm.agents.handoff import Handoff


def night_shift(name, inbox, desk, model):
    received = Handoff.merged(inbox)
    claims = [note.passed_on(name) for note in received.claims]
    return Handoff.of([*claims, *received.readings, *received.abstentions])
"""


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(ROOT / "triage_swarm", tmp_path / "triage_swarm")
    for name in ("corpus", "evals", "graphs"):
        (tmp_path / name).symlink_to(ROOT / name)
    return tmp_path


def edit_roster(checkout, old, new):
    roster = checkout / "triage_swarm/agents/roster.py"
    assert old in roster.read_text()
    roster.write_text(roster.read_text().replace(old, new))


def command(checkout, *words):
    return subprocess.run(
        [sys.executable, "-m", "triage_swarm", *words], cwd=checkout, capture_output=True, text=True
    )


def test_a_seventh_triage_agent_and_a_new_role_show_in_every_count_and_picture(checkout):
    (checkout / "triage_swarm/agents/night_shift.py").write_text(PASSES_ALL_ON)
    edit_roster(checkout, "agents=6", "agents=7")
    edit_roster(
        checkout,
        '"summarizer": Role(reads=["retrieval"]),',
        '"night_shift": Role(reads=["retrieval"]), "summarizer": Role(reads=["night_shift"]),',
    )
    demo = command(checkout, "demo", "--out", "out")
    assert demo.returncode == 0, demo.stderr
    for shown in (demo.stdout, (checkout / "out/report.html").read_text()):
        assert "Gated: 18 of 18 edges" in shown
        assert "night_shift" in shown
        assert " of 12" in shown and " of 7 " in shown
        assert " of 10 agents" not in shown and " of 6 agents" not in shown and " of 6 triage" not in shown
    assert "triage_7 --> gate_triage_7" in command(checkout, "graph", "--gate", "recommended").stdout


def test_a_new_edge_is_one_word(checkout):
    edit_roster(checkout, 'reads=["retrieval"]', 'reads=["intake", "retrieval"]')
    assert "intake:summarizer" in json.loads(command(checkout, "edges", "--json").stdout)


@pytest.mark.parametrize("role", ["orchestrator", "summarizer", "retreival"])
def test_a_role_that_reads_no_role_above_it_is_refused(checkout, role):
    edit_roster(checkout, 'reads=["retrieval"]', f'reads=["{role}"]')
    refused = command(checkout, "edges")
    assert refused.returncode == 2
    assert f"summarizer reads '{role}'" in refused.stderr
