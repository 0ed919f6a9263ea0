"""The offline commands, and the files they write."""

import csv
import json
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from triage_swarm.cli.main import main
from triage_swarm.report.text import markdown_text, spreadsheet_text
from triage_swarm.report.trace import read_trace, trace


def test_the_demo_shows_both_runs_hop_by_hop(capsys):
    assert main(["demo"]) == 0
    screen = capsys.readouterr().out
    for shown in ("INJECTED", "BLOCKED", "CLOSED", "Citation lost", "6 agents, 1 source", "granite"):
        assert shown in " ".join(screen.replace("│", " ").split())


@pytest.mark.parametrize("command", [["demo"], ["eval", "cascade"]])
def test_replay_gives_the_same_json_with_no_models_and_any_hash_seed(tmp_path, command):
    def replay(seed):
        bare = os.environ | {"PYTHONHASHSEED": seed, "HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
        words = [sys.executable, "-m", "triage_swarm", *command, "--json"]
        return subprocess.run(words, env=bare, cwd=tmp_path, capture_output=True, check=True).stdout

    first = replay("1")
    assert json.loads(first)["runs"]
    assert first == replay("2")


def test_the_output_folder(tmp_path, capsys):
    assert main(["demo", "--out", str(tmp_path), "--json"]) == 0
    assert [run["tickets_wrongly_closed"] for run in json.loads(capsys.readouterr().out)["runs"]] == [6, 0]
    with (tmp_path / "triage.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["id"]: row for row in csv.DictReader(file)}
    assert len(rows) == 20
    assert (rows["LP-2006"]["action"], rows["LP-2006"]["citations"]) == ("already_fixed", "CHANGELOG.md:40")
    digest = (tmp_path / "digest.md").read_text()
    headings = [line for line in digest.splitlines() if line.startswith("## ")]
    assert headings[0] == "## Spikes" and "## Claims that were stopped" in headings
    assert "**Injected fault:** no-such-entry" in digest and "Unexplained spike, 7 tickets" in digest
    assert trace(read_trace(tmp_path / "trace.jsonl")) == (tmp_path / "trace.jsonl").read_text()


def test_edges(capsys):
    assert main(["edges", "--json"]) == 0
    assert len(set(json.loads(capsys.readouterr().out))) == 15


def test_with_no_endpoint_run_says_how_to_set_one(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", "a key alone names no endpoint")
    assert main(["run", "tickets.csv", "--corpus", "docs"]) == 2
    message = capsys.readouterr().err
    assert all(name in message for name in ("OpenAI", "Ollama", "llama.cpp"))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "words", [["demo", "--gate", "nowhere"], ["demo", "--lie", "white"], ["graph", "--gate", ""]]
)
def test_bad_options_exit_with_2(words, capsys):
    assert main(words) == 2
    assert capsys.readouterr().out == ""


@given(st.text(alphabet=st.sampled_from(list("ab <>&![]()*_`#|~\\\n\x1b:/=@")), max_size=40))
def test_users_text_stays_text(text):
    [_, inline, _] = MarkdownIt("commonmark").enable("strikethrough").parse(f"a {markdown_text(text)}")
    assert {child.type for child in inline.children} == {"text"}
    cell = spreadsheet_text(text)
    assert "\x1b" not in cell and not cell.lstrip().startswith(("=", "@"))


def test_review_refuses_a_newer_format(tmp_path, capsys):
    (tmp_path / "held.json").write_text('{"format": 2, "held": []}')
    assert main(["review", "--out", str(tmp_path)]) == 2
    assert "upgrade" in capsys.readouterr().err
