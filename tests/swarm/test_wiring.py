import json

import pytest

from tests.stand_in import agreeable
from triage_swarm.agents.handoff import Handoff, Note
from triage_swarm.errors import UserError
from triage_swarm.gate import Verdict
from triage_swarm.graph.edges import EDGES, ends, parse_edges
from triage_swarm.graph.guard import Guard
from triage_swarm.graph.swarm import AGENTS, build_swarm, draw, run_swarm

CANARY = "The canary sings."


class ScriptedModel:
    def __init__(self):
        self.asked = []

    def ask(self, agent, prompt, reply):
        self.asked.append((agent, json.dumps(prompt)))
        form = {"json_schema": {"schema": reply.model_json_schema()}}
        return reply.model_validate_json(
            agreeable({"response_format": form, "messages": [{"content": prompt[1]}]})
        )


class StopCanary:
    def check(self, claims):
        return [Verdict(passed=CANARY not in claim.text, reason="canary") for claim in claims]


@pytest.mark.parametrize("edge", EDGES)
def test_a_blocked_claim_reaches_no_prompt_by_any_route(desk, edge):
    def plant(on, handoff):
        canary = Note.new(ends(edge)[0], "topic-1", "description", CANARY, [])
        return Handoff.of([*handoff.claims, canary, *handoff.decisions]) if on == edge else handoff

    def seen(guards):
        model = ScriptedModel()
        run = run_swarm(desk, model, guards, plant)
        return CANARY in str([model.asked, run.topics])

    assert seen({})
    assert not seen({edge: Guard(StopCanary())})


def test_each_of_the_ten_agents_calls_the_model(desk):
    model = ScriptedModel()
    run_swarm(desk, model, {})
    assert {agent for agent, _ in model.asked} == set(AGENTS)
    assert len(AGENTS) == 10


def test_only_a_gated_edge_has_a_node(desk):
    nodes = set(build_swarm(desk, ScriptedModel(), {"summarizer:triage_2": Guard(StopCanary())}).nodes)
    assert nodes - {*AGENTS, "report"} == {"gate_summarizer_to_triage_2"}
    assert "summarizer --> gate_summarizer_to_triage_2" in draw(["summarizer:triage_2"])
    assert "gate_" not in draw([])


def test_a_guard_on_an_unknown_edge_is_refused(desk):
    with pytest.raises(ValueError, match="no such edge"):
        build_swarm(desk, ScriptedModel(), {"intake:report": Guard(StopCanary())})


def test_tickets_whose_decisions_never_arrive_go_to_a_person(desk):
    run = run_swarm(desk, ScriptedModel(), {}, lambda edge, sent: Handoff() if "triage_2:" in edge else sent)
    assert [outcome.id for outcome in run.outcomes] == list(desk.tickets)
    assert {o.action for o in run.outcomes if o.agent == "triage_2"} == {"escalate"}


@pytest.mark.parametrize(
    ("spec", "edges"),
    [
        ("all", EDGES),
        ("None", ()),
        ("first-hop", ("retrieval:summarizer",)),
        ("end-only", ("orchestrator:report",)),
        ("summarizer:triage", EDGES[2:8]),
        ("*:orchestrator", EDGES[8:14]),
        (" Orchestrator:Report , triage_3:orchestrator,", ("triage_3:orchestrator", "orchestrator:report")),
    ],
)
def test_gate_settings(spec, edges):
    assert parse_edges(spec) == edges


def test_a_gate_setting_from_a_file(tmp_path):
    (tmp_path / "mine.toml").write_text('gate = ["triage:orchestrator"]')
    assert parse_edges(str(tmp_path / "mine.toml")) == EDGES[8:14]
    (tmp_path / "typo.toml").write_text('gates = ["triage:orchestrator"]')
    with pytest.raises(UserError, match="gates"):
        parse_edges(str(tmp_path / "typo.toml"))


@pytest.mark.parametrize(
    "spec", ["", ",", "everything", "summarizer:triage_7", "report:orchestrator", "no.toml"]
)
def test_a_bad_gate_setting_never_means_no_gates(spec):
    with pytest.raises(UserError):
        parse_edges(spec)
