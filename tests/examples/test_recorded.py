"""The RAG example with a real model's recorded replies, and the real gate.

To record again, delete rag.json, and with OPENAI_BASE_URL and OPENAI_API_KEY set:

    python -m tests.examples.test_recorded
"""

import json
from pathlib import Path

import pytest
import vcr
from langchain_openai import ChatOpenAI
from vcr.patch import PATCHER_NAMES

from examples import rag
from triage_swarm.gate.replies.editing import feedback
from triage_swarm.replay.recording import NOWHERE

CASSETTE = Path(__file__).with_name("rag.json")
MODEL = "granite-3.3-2b-instruct-q4_0"
QUESTIONS = ["How many days of leave do I get?", "Who approves my leave, and how early must I ask?"]


def without_address(request):
    if not request.path.endswith("/chat/completions"):
        return None
    request.uri, request.headers = f"{NOWHERE}/chat/completions", {}
    return request


def meaning(request):
    """The gate may word its reasons anew, so a request to repair is known by its first line."""
    body, opening = json.loads(request.body), feedback([]).splitlines()[0]
    texts = [message["content"] for message in body["messages"]]
    return body["model"], [opening if text.startswith(opening) else text for text in texts]


def ask_all(record_mode, **endpoint):
    """Return the tries that the gate saw, and the reply that it sent, for each question."""
    recorder = vcr.VCR(
        serializer="json",
        record_mode=record_mode,
        decode_compressed_response=True,
        before_record_request=without_address,
        before_record_response=lambda reply: {**reply, "headers": {"content-type": ["application/json"]}},
        match_on=["meaning"],
    )
    recorder.register_matcher("meaning", lambda one, other: meaning(one) == meaning(other))
    only_httpx = [name for name in PATCHER_NAMES if not name.startswith("httpx")]
    with recorder.use_cassette(str(CASSETTE), skip_patchers=only_httpx) as cassette:
        model = ChatOpenAI(
            model=MODEL,
            temperature=0,
            seed=0,
            max_tokens=120,
            timeout=900,
            disable_streaming=True,
            **endpoint,
        )
        handbook, runs = rag.build(model), []
        for question in QUESTIONS:
            parts = list(
                handbook.stream({"messages": [("user", question)]}, stream_mode=["custom", "values"])
            )
            passed = [part.verdict.passed for mode, part in parts if mode == "custom"]
            runs.append((passed, parts[-1][1]["messages"][-1].text))
    return runs, cassette


@pytest.mark.needs_models
def test_the_models_true_reply_passes_and_its_unsupported_one_is_repaired():
    runs, cassette = ask_all("none", base_url=NOWHERE, api_key="none")
    bodies = [json.loads(response["body"]["string"]) for response in cassette.responses]
    true, _, repaired = [body["choices"][0]["message"]["content"] for body in bodies]
    assert runs == [([True], true), ([False, True], repaired)]
    assert cassette.all_played


if __name__ == "__main__":
    print(*ask_all("once")[0], sep="\n")
