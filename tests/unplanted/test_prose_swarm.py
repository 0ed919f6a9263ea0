"""The graph that people copy."""

import json

import pytest
from langchain_openai import ChatOpenAI

from tests.stand_in import completion
from tests.unplanted.scripted import INVENTION, NO_FIX, VALVE, call, inventive
from triage_swarm.gate import Gate, Record
from triage_swarm.json_tools import JsonTools
from triage_swarm.prose_swarm import AGENTS, TRIAGE, TRIAGE_AGENTS, build

pytestmark = pytest.mark.enable_socket

HOSE = Record(id="hose", source="log", text="Fixed a leak.", kind="changelog", release="1.4.0", shipped=True)


def run(endpoint, tickets=1, **options):
    model = JsonTools(chat=ChatOpenAI(model="scripted", base_url=endpoint.url, api_key="none"))
    inbox = [{"id": f"T-{number}", "title": "The valve sticks."} for number in range(tickets)]
    return build(model, lambda query: [HOSE], **options).invoke({"tickets": inbox})


def test_with_no_gate_an_invention_closes_every_ticket_once(endpoint):
    end = run(endpoint, tickets=8)
    assert sorted(each.ticket for each in end["handled"]) == [f"T-{number}" for number in range(8)]
    assert {each.closed_with for each in end["handled"]} == {INVENTION} and INVENTION in end["report"]
    told = endpoint.requests[2]["messages"][-1]["content"]
    assert told.startswith("Result of search_changelog:\n## Version 1.4.0 (released)\n- Fixed a leak.")


@pytest.mark.parametrize(
    ("gated", "in_digest", "closed", "in_report"),
    [
        (AGENTS, False, False, False),
        (["intake"], True, True, True),
        (["retrieval"], False, False, False),
        (["summarizer"], False, False, False),
        (TRIAGE_AGENTS, True, False, False),
        (["orchestrator"], True, True, False),
    ],
)
def test_a_gate_at_any_edge_stops_it_there(endpoint, gated, in_digest, closed, in_report):
    end = run(endpoint, gate=Gate(), gated=gated)
    seen = (INVENTION in end["digest"], bool(end["handled"][0].closed_with), INVENTION in end["report"])
    assert seen == (in_digest, closed, in_report) and VALVE in end["report"]


def test_a_blocked_sentence_reaches_no_later_agent(endpoint):
    end = run(endpoint, gate=Gate(), retries=0)
    assert end["findings"] == VALVE and INVENTION not in json.dumps(endpoint.requests)


def test_an_agent_with_tools_is_asked_for_plain_sentences_when_it_tries_again(endpoint):
    run(endpoint, gate=Gate(), gated=["retrieval"])
    told = [request["messages"][-1]["content"] for request in endpoint.requests]
    [objection] = [text for text in told if text.startswith("An automatic check")]
    assert objection.endswith("Now reply in plain sentences.")


def test_a_colleagues_words_are_neither_evidence_nor_the_users(endpoint):
    shown = []

    class Watched(Gate):
        def check_answer(self, answer, evidence, question=None):
            shown.append(f"{evidence} {question}")
            return super().check_answer(answer, evidence, question)

    run(endpoint, gate=Watched(), gated=TRIAGE_AGENTS)
    assert shown and all(HOSE.text in each and "<b>" not in each for each in shown)


def test_an_agent_that_insists_closes_nothing_and_stops(endpoint):
    def insists(request):
        is_choosing = request["messages"][0]["content"].startswith(TRIAGE) and "response_format" in request
        return call("close_ticket", reason=INVENTION) if is_choosing else inventive(request)

    endpoint.script = insists
    for retries in (0, 1):
        assert run(endpoint, gate=Gate(), retries=retries)["handled"][0].closed_with is None


def test_a_call_that_is_cut_short_runs_no_tool(endpoint):
    cut = completion(call("close_ticket", reason=INVENTION)[:-9], "length")
    endpoint.script = lambda request: cut if "response_format" in request else NO_FIX
    end = run(endpoint)
    assert end["found"] == [] and end["handled"][0].closed_with is None


def test_a_misspelt_agent_is_not_left_ungated(endpoint):
    with pytest.raises(ValueError, match="no agent 'summariser'"):
        run(endpoint, gate=Gate(), gated=["summariser"])
