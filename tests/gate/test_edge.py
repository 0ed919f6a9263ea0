import asyncio
import operator
import subprocess
import sys
from dataclasses import dataclass, field
from typing import Annotated, TypedDict

import pytest
from langgraph.channels import Topic
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt
from pydantic import BaseModel

from triage_swarm.gate.claims import Claim, Verdict
from triage_swarm.gate.wiring import gate_edge

TRUE, FALSE, OTHER = Claim(text="true"), Claim(text="false"), Claim(text="also true")


class WordCheck:
    def check(self, claims):
        return [Verdict(passed="true" in claim.text, reason=f"it says {claim.text}") for claim in claims]


class Plain(TypedDict):
    claims: list
    verdicts: list
    seen: list


class Appending(TypedDict):
    claims: Annotated[list, operator.add]
    checked: Annotated[list, operator.add]
    verdicts: Annotated[list, operator.add]
    seen: list


class Model(BaseModel):
    claims: Annotated[list[Claim], operator.add] = []
    verdicts: list = []
    seen: list = []


@dataclass
class Data:
    claims: list = field(default_factory=list)
    verdicts: list = field(default_factory=list)
    seen: list = field(default_factory=list)


def graph(state=Appending, claims=(TRUE, FALSE), reads="claims"):
    builder = StateGraph(state)
    builder.add_node("write", lambda _: {"claims": list(claims)})
    builder.add_node("read", lambda s: {"seen": s[reads] if isinstance(s, dict) else getattr(s, reads)})
    builder.add_edge(START, "write")
    return builder


@pytest.mark.parametrize("state", [Plain, Appending, Model, Data])
@pytest.mark.parametrize("run", [lambda app: app.invoke({}), lambda app: asyncio.run(app.ainvoke({}))])
def test_a_blocked_claim_reaches_neither_the_receiver_nor_the_result(state, run):
    builder = graph(state)
    gate_edge(builder, "write", "read", WordCheck())
    result = run(builder.compile())
    assert result["seen"] == result["claims"] == [TRUE]
    assert [(c.edge, c.claim, c.verdict.passed) for c in result["verdicts"]] == [
        ("write:read", TRUE, True),
        ("write:read", FALSE, False),
    ]


def test_the_gate_is_a_node_that_replaces_the_direct_edge():
    builder = graph()
    builder.add_edge("write", "read")
    name = gate_edge(builder, "write", "read", WordCheck())
    edges = {(edge.source, edge.target) for edge in builder.compile().get_graph().edges}
    assert edges == {(START, "write"), ("write", name), (name, "read"), ("read", END)}


def test_everything_can_be_blocked_on_the_last_edge():
    builder = graph(claims=[FALSE])
    gate_edge(builder, "write", END, WordCheck())
    assert builder.compile().invoke({})["claims"] == []


def test_items_cross_in_the_form_they_came_in():
    builder = graph(claims=["true", {"text": "true too"}, {"text": "false"}])
    gate_edge(builder, "write", "read", WordCheck())
    assert builder.compile().invoke({})["seen"] == ["true", {"text": "true too"}]


def test_verdicts_are_streamed_when_the_state_has_no_place_for_them():
    builder = graph(TypedDict("Small", {"claims": list, "seen": list}), claims=[{"says": "false"}])
    gate_edge(builder, "write", "read", WordCheck(), to_claim=lambda item: Claim(text=item["says"]))
    assert [c.verdict.reason for c in builder.compile().stream({}, stream_mode="custom")] == ["it says false"]


@pytest.mark.parametrize("senders", ["write", ["write", "slow"]])
def test_a_parallel_branch_loses_no_claim_and_the_join_runs_once(senders):
    builder = graph()
    builder.add_node("wait", lambda _: {}).add_node("slow", lambda _: {"claims": [OTHER]})
    builder.add_edge(START, "wait").add_edge("wait", "slow").add_edge(["write", "slow"], "read")
    gate_edge(builder, senders, "read", WordCheck())
    updates = [update["read"] for update in builder.compile().stream({}) if "read" in update]
    assert updates == [{"seen": [TRUE, OTHER]}]


def test_into_keeps_the_drafts_and_adds_each_claim_once():
    builder = graph(reads="checked")
    gate_edge(builder, "write", "read", WordCheck(), into="checked")
    builder.add_conditional_edges("read", lambda s: "write" if len(s["claims"]) < 4 else END)
    result = builder.compile().invoke({})
    assert (result["claims"], result["seen"]) == ([TRUE, FALSE] * 2, [TRUE])


def test_a_check_can_pause_for_a_person():
    class Person:
        def check(self, claims):
            return [Verdict(passed=yes, reason="by review") for yes in interrupt(len(claims))]

    builder, thread = graph(claims=["a", "b"]), {"configurable": {"thread_id": "1"}}
    gate_edge(builder, "write", "read", Person())
    app = builder.compile(InMemorySaver())
    assert "seen" not in app.invoke({}, thread)
    assert app.invoke(Command(resume=[False, True]), thread)["seen"] == ["b"]


def test_a_check_that_skips_a_claim_stops_the_run():
    class Short:
        def check(self, claims):
            return [Verdict(passed=True, reason="")]

    builder = graph()
    gate_edge(builder, "write", "read", Short())
    with pytest.raises(ValueError, match="shorter"):
        builder.compile().invoke({})


@pytest.mark.parametrize(
    ("wire", "options", "message"),
    [
        (lambda b: None, {"key": "facts"}, "no key 'facts'"),
        (lambda b: None, {"verdicts": "log"}, "no key 'log'"),
        (lambda b: b.add_conditional_edges("write", lambda _: "read", ["read"]), {}, "around the gate"),
        (lambda b: b.add_conditional_edges("write", lambda _: "read"), {}, "around the gate"),
        (
            lambda b: b.add_node("other", lambda _: {}).add_edge("other", "read"),
            {},
            "before the gate has run",
        ),
        (lambda b: gate_edge(b, "write", END, WordCheck()), {}, "already has a gate"),
    ],
)
def test_wiring_that_could_leak_is_refused(wire, options, message):
    builder = graph()
    wire(builder)
    with pytest.raises(ValueError, match=message):
        gate_edge(builder, "write", "read", WordCheck(), **options)


def test_a_channel_that_cannot_give_a_claim_back_is_refused():
    builder = graph(TypedDict("Topics", {"claims": Annotated[list, Topic(Claim, accumulate=True)]}))
    with pytest.raises(ValueError, match="a Topic"):
        gate_edge(builder, "write", "read", WordCheck())


def test_importing_the_gate_loads_none_of_the_swarm():
    code = (
        "import sys, triage_swarm.gate, triage_swarm.gate.wiring, triage_swarm.gate.llm_judge;"
        "print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    packages = {name.split(".")[1] for name in loaded.split() if name.startswith("triage_swarm.")}
    assert {"gate"} <= packages <= {"gate", "evidence", "errors", "hub", "onnx_session"}
    assert not {"chromadb", "langchain", "langchain_core", "langgraph", "vcr"} & set(loaded.split())
