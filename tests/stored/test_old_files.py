"""What release 0.1.0 wrote still opens. The files in by_0.1.0/ are its own, and are never written again.

A run that it paused, with its state and review decisions, is resumed in tests/live/test_run.py.
"""

import json
import tarfile
from pathlib import Path

import pytest

from triage_swarm.agents.model import Prompt
from triage_swarm.agents.prompts import Statement
from triage_swarm.agents.routing import Queues
from triage_swarm.evidence.index import Index
from triage_swarm.graph.edges import EDGES, parse_edges
from triage_swarm.graph.why import Why
from triage_swarm.replay.recording import Recording
from triage_swarm.report.files import write_runs
from triage_swarm.report.trace import read_trace, trace

OLD = Path(__file__).with_name("by_0.1.0")


def keeps_all_of(old, new):
    if isinstance(old, dict):
        return all(name in new and keeps_all_of(value, new[name]) for name, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(keeps_all_of, old, new))
    return old == new


def test_a_trace_is_read_whole():
    old = (OLD / "trace.jsonl").read_text(encoding="utf-8")
    again = trace(read_trace(OLD / "trace.jsonl"))
    for before, after in zip(old.splitlines(), again.splitlines(), strict=True):
        assert keeps_all_of(json.loads(before) | {"format": None}, json.loads(after) | {"format": None})


def test_a_trace_can_be_questioned_and_drawn(tmp_path):
    [run] = read_trace(OLD / "trace.jsonl")
    explanation = Why(run).about("LP-2006")
    assert [step.agent for step in explanation.steps] == ["retrieval", "summarizer", "triage_1", "triage_1"]
    assert "the claim says 4.2.2" in explanation.steps[-1].reason
    write_runs([run], tmp_path)
    for name in ("report.html", "triage.csv", "digest.md"):
        assert "LP-2006" in (tmp_path / name).read_text(encoding="utf-8")


def test_a_cassette_replays_its_reply_vector_and_score():
    with Recording("cassette", OLD).playing() as recording:
        [call], [judged] = recording.chat.lines(), recording.scores.lines()
        prompt = Prompt(*(message["content"] for message in call["request"]["messages"]))
        reply = recording.model().ask("intake", prompt, Statement)
        [vector] = recording.embedder.embed(["Added a Dutch translation."])
        assert recording.judge.score([tuple(judged["input"])]) == [0.942806]
    assert reply.sentence.startswith("Customers report that search results for accented words")
    assert vector[:2] == pytest.approx([0.0053215, 0.04455566])


def test_an_index_is_searched_with_nothing_embedded_again(tmp_path):
    class NoModel:
        name = "vowels"

        def embed(self, texts):
            raise AssertionError(f"{texts} should be in the index")

    with tarfile.open(OLD / "index.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    index = Index({"pdf": "export to PDF crashes", "mail": "reset mail never arrives"}, NoModel(), tmp_path)
    assert index.search(["PDF crashes"], 2) == [[("pdf", 0.7617, 0.707), ("mail", 0.4308, 0.8617)]]


def test_settings_files_mean_what_they_did():
    assert parse_edges(str(OLD / "gates.toml")) == EDGES
    queues = Queues.read(OLD / "queues.toml")
    assert list(queues.queues) == ["bugs", "billing", "accounts", "questions"]
    assert list(queues.priorities) == ["urgent", "high", "normal", "low"]
