import itertools
import json
import re

import pytest
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_openai import ChatOpenAI

from tests.stand_in import stand_in
from triage_swarm.agents import prompts
from triage_swarm.agents.endpoint import Endpoint
from triage_swarm.errors import UserError
from triage_swarm.evals.cascade.experiment import evaluate
from triage_swarm.evals.example import worked_example
from triage_swarm.evidence.embeddings import LocalEmbedder
from triage_swarm.gate import NliJudge
from triage_swarm.replay.cassette import digest
from triage_swarm.replay.lines import RecordedLines
from triage_swarm.replay.recording import Recording
from triage_swarm.shipped_files import shipped

SECRET = re.compile(
    r"sk-[\w-]{16,}|bearer |authorization|api[_-]?key|set-cookie|https?://|/home/|/root/", re.I
)
FIRST, SECOND = prompts.digest_line("One."), prompts.digest_line("Two.")


def test_every_possible_request_is_recorded_and_nothing_else_is():
    with worked_example() as example:
        lies = [lie for lie in (None, *example.lies.values()) if example.is_recorded(lie)]
        runs = example.make_every_request((lie, 0) for lie in lies)
        evaluate(example)
    assert [file.unused() for file in example.recording.files] == [set()] * 4
    said = {note.text for run in runs for note in run.claims.values() if note.kind != "count"}
    assert set(example.labels) <= said
    assert said <= {*example.labels, *(lie.text for lie in example.lies.values())}


@pytest.mark.parametrize(
    "path", sorted(shipped("evals/cassettes").rglob("*.jsonl")), ids=lambda p: p.parent.name
)
def test_no_recording_holds_a_secret_or_an_address(path):
    assert not SECRET.search(path.read_text(encoding="utf-8"))


@pytest.mark.needs_models
def test_the_local_models_still_give_what_was_recorded():
    recording = Recording("cascade")
    scores = recording.scores.lines()
    assert recording.scores.header["model"] == NliJudge().name
    # int8 arithmetic differs a little between CPUs.
    assert NliJudge().score([tuple(line["input"]) for line in scores]) == pytest.approx(
        [line["score"] for line in scores], abs=0.1
    )
    texts = [line["input"] for line in recording.vectors.lines()]
    assert LocalEmbedder().embed(texts) == pytest.approx(recording.embedder.embed(texts), abs=0.002)


def ask(folder, prompt, url=None, prune=False):
    endpoint = Endpoint(base_url=url, model="scripted", api_key="sk-" + "x" * 30) if url else None
    with Recording("test", folder, endpoint).playing() as recording:
        sentence = recording.model().ask("summarizer", prompt, prompts.Statement).sentence
        if prune:
            recording.prune()
        return sentence


@pytest.mark.enable_socket
def test_recording_resumes_adds_only_what_is_missing_and_prunes(tmp_path):
    cassette = tmp_path / "test" / "chat.jsonl"
    with stand_in() as server:
        ask(tmp_path, FIRST, server.url)
        with cassette.open("a") as file:
            file.write('{"key": "half a line, as a kill leav')
        ask(tmp_path, FIRST, server.url)
        ask(tmp_path, SECOND, server.url)
        assert len(server.requests) == 2
        assert not SECRET.search(cassette.read_text()) and "cookie-secret" not in cassette.read_text()
        assert (ask(tmp_path, FIRST), ask(tmp_path, SECOND)) == ("One.", "Two.")
        ask(tmp_path, SECOND, server.url, prune=True)
    assert ask(tmp_path, SECOND) == "Two."
    with pytest.raises(UserError, match=r"summarizer's model call.*triage-swarm eval test --record"):
        ask(tmp_path, FIRST)


@pytest.mark.enable_socket
def test_a_failed_call_is_not_recorded_and_stops_the_recording(tmp_path):
    with (
        stand_in(lambda request: (400, {}, "{}")) as server,
        pytest.raises(UserError, match="again to go on"),
    ):
        ask(tmp_path, FIRST, server.url)
    assert len((tmp_path / "test" / "chat.jsonl").read_text().splitlines()) == 1


def test_every_shipped_request_still_has_the_key_that_it_was_filed_under():
    lines = [
        line
        for path in shipped("evals/cassettes").rglob("chat.jsonl")
        for line in RecordedLines(path).lines()
    ]
    assert lines and all(digest(line["request"]) == line["key"] for line in lines)


@pytest.mark.enable_socket
def test_prose_tool_calls_and_logprobs_are_told_apart_and_replay(tmp_path):
    def search(query: str) -> str:
        """Search the changelog."""

    def after_searching(query, call_id="a"):
        call = {"name": "search", "args": {"query": query}, "id": call_id}
        return [
            HumanMessage("Hi"),
            AIMessage("", tool_calls=[call]),
            ToolMessage("None", tool_call_id=call_id),
        ]

    def replies(url, call_id):
        chat = ChatOpenAI(model="scripted", base_url=url, api_key="none", max_retries=0)
        tools = chat.bind_tools([search])
        return [
            reply.content
            for reply in (
                chat.invoke("Hi"),
                chat.invoke([SystemMessage("Hi")]),
                chat.invoke("Hi", logprobs=True),
                chat.invoke("Hi", logprobs=True, top_logprobs=5),
                tools.invoke("Hi"),
                tools.invoke(after_searching("pdf", call_id)),
                tools.invoke(after_searching("mail", call_id)),
            )
        ]

    numbers = itertools.count()
    with (
        stand_in(lambda request: str(next(numbers))) as server,
        Recording("test", tmp_path, Endpoint(base_url=server.url, model="scripted")).playing(),
    ):
        assert replies(server.url, "a") == list("0123456")
    with Recording("test", tmp_path).playing() as recording:
        assert replies(server.url, "b") == list("0123456")
        assert recording.provenance()["calls"] == 7


def test_a_missing_score_is_an_error_and_not_a_blocked_claim(example):
    lie = example.lies["another-bug"].model_copy(update={"text": "Exporting a note to PDF is lovely."})
    with pytest.raises(UserError, match="entailment score"):
        example.run(example.gates("all"), lie)


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "test").mkdir()
    (tmp_path / "test" / "chat.jsonl").write_text(json.dumps({"format": 2}) + "\n")
    with pytest.raises(UserError, match="upgrade"):
        Recording("test", tmp_path)
