import asyncio
import operator
import os
import subprocess
import sys
from dataclasses import dataclass, field
from typing import Annotated, Literal, NotRequired, TypedDict

import pytest
from langchain.agents import create_agent
from langchain_core.documents import Document
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
from langchain_core.retrievers import BaseRetriever
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, MessagesState, StateGraph, add_messages
from langgraph.prebuilt import ToolNode, ToolRuntime, tools_condition
from langgraph.runtime import Runtime
from langgraph.types import Command, Send, interrupt
from pydantic import BaseModel

from tests.gate.scripted import (
    FACT,
    FALSE,
    LOOK_UP,
    QUESTION,
    STREAM_MODES,
    THREAD,
    TRUE,
    WordForWord,
    both_ways,
    call,
    chat,
    events_of,
    last_text,
    look_up,
)
from triage_swarm.gate import CitationsExist, GateMiddleware, MemoryStore, gate_edge
from triage_swarm.gate.replies.policy import WITHHELD

OUTCOMES = pytest.mark.parametrize(
    ("replies", "sent"), [([TRUE], TRUE), ([FALSE, TRUE], TRUE), ([FALSE], WITHHELD)]
)
WITH_PAGE = {**QUESTION, "pages": [Document(FACT)]}


class Chat(MessagesState):
    pages: list[Document]
    answer: str
    seen: Annotated[list, operator.add]


def speaking(model):
    return lambda state: {"messages": [model.invoke(state["messages"])]}


def tool_loop(*replies, **options):
    builder = StateGraph(MessagesState).add_node("agent", speaking(chat(*replies)))
    builder.add_node("tools", ToolNode([look_up])).add_edge(START, "agent").add_edge("tools", "agent")
    builder.add_conditional_edges("agent", tools_condition)
    gate_edge(builder, "agent", END, WordForWord(), key="messages", **options)
    return builder.compile(InMemorySaver())


def writer(write, state=Chat, key="messages", **options):
    builder = StateGraph(state).add_node("write", write).add_edge(START, "write")
    gate_edge(builder, "write", END, WordForWord(), key=key, **options)
    return builder.compile(InMemorySaver())


@both_ways
@OUTCOMES
def test_a_conversation_keeps_its_question_and_tool_results(run, replies, sent):
    messages = run(tool_loop(call("look_up", FALSE, order="B-7"), *replies), QUESTION, THREAD)["messages"]
    assert [message.text for message in messages] == ["Where is order B-7?", "", FACT, sent]
    assert messages[1].tool_calls[0]["id"] == messages[2].tool_call_id


def test_no_stream_shows_a_blocked_reply():
    streamed = list(tool_loop(LOOK_UP, FALSE, TRUE).stream(QUESTION, THREAD, stream_mode=STREAM_MODES))
    for shown in (str(streamed), str(events_of(tool_loop(LOOK_UP, FALSE, TRUE), QUESTION, THREAD))):
        assert "Friday" not in shown
        assert "automatic check" not in shown
    assert [data[0].text for mode, data in streamed if mode == "messages"] == ["", FACT, TRUE]


@both_ways
def test_a_person_decides_and_the_sender_does_not_run_again(run):
    app = tool_loop(LOOK_UP, FALSE, "Order B-7 was lost.", on_fail="interrupt", retries=0)
    assert run(app, QUESTION, THREAD)["__interrupt__"][0].value["text"] == FALSE
    assert last_text(run(app, Command(resume=True), THREAD)) == FALSE


@pytest.mark.parametrize("on_fail", ["withhold", "interrupt"])
def test_what_a_sender_hears_from_the_user_is_kept(on_fail):
    app = writer(lambda _: {"messages": [HumanMessage(interrupt("Well?"))]}, on_fail=on_fail)
    app.invoke(QUESTION, THREAD)
    assert last_text(app.invoke(Command(resume=FALSE), THREAD)) == FALSE


@OUTCOMES
@pytest.mark.parametrize(
    "shape",
    [
        lambda state, reply: {"messages": reply},
        lambda state, reply: {"messages": [*state["messages"], reply]},
        lambda state, reply: {"messages": [("assistant", reply.text)]},
        lambda state, reply: {"messages": [{"role": "assistant", "content": reply.text}]},
        lambda state, reply: {"messages": [reply.text]},
        lambda state, reply: {"messages": [HumanMessage(reply.text, name="write")]},
        lambda state, reply: {"messages": [reply], "answer": reply.text},
        lambda state, reply: Command(update={"messages": [reply]}),
        lambda state, reply: [Command(update=[("messages", [reply])])],
    ],
)
def test_a_reply_is_found_in_any_shape(shape, replies, sent):
    model = chat(*replies)
    state = writer(lambda state: shape(state, model.invoke(state["messages"]))).invoke(WITH_PAGE, THREAD)
    assert [message.text for message in state["messages"]] == ["Where is order B-7?", sent]
    assert state.get("answer", sent) == sent


class Model(BaseModel):
    history: Annotated[list[AnyMessage], add_messages] = []
    pages: list[Document] = []


@dataclass
class Data:
    history: list[AnyMessage] = field(default_factory=list)
    pages: list = field(default_factory=list)


@OUTCOMES
@pytest.mark.parametrize("schema", [Model, Data])
def test_state_may_be_an_object_and_the_key_may_have_any_name(schema, replies, sent):
    model = chat(*replies)
    app = writer(
        lambda s: schema(history=[*s.history, model.invoke(s.history)], pages=s.pages), schema, "history"
    )
    state = app.invoke({"history": [HumanMessage("Where?")], "pages": [Document(FACT)]}, THREAD)
    assert [message.text for message in state["history"]] == ["Where?", sent]


class Text(TypedDict, total=False):
    question: str
    context: str
    answer: str | None
    feedback: str
    verdicts: list


@both_ways
@OUTCOMES
def test_a_string_is_gated_and_repaired_through_feedback(run, replies, sent):
    model = chat(*replies)
    app = writer(
        lambda s: {**s, "answer": model.invoke(s.get("feedback", "")).text},
        Text,
        "answer",
        evidence="context",
    )
    state = run(app, {"question": "Where?", "context": FACT}, THREAD)
    assert (state["answer"], state.get("feedback")) == (sent, None)
    assert state["verdicts"][0].claim.text == replies[0]
    assert all(f"missing: {FALSE}" in prompt[0].text for prompt in model.prompts[1:])


@pytest.mark.parametrize(
    "hint", [NotRequired[str], Annotated[str, "The reply"], Annotated[str | None, lambda _, new: new]]
)
def test_a_string_is_known_however_it_is_declared(hint):
    app = writer(lambda _: {"answer": FALSE}, TypedDict("State", {"answer": hint}), "answer")
    assert app.invoke({}, THREAD) == {"answer": WITHHELD}


def test_tools_and_retrievers_that_a_sender_calls_itself_are_evidence():
    class Shelf(BaseRetriever):
        def _get_relevant_documents(self, query):
            return [Document("Order B-8 is packed.")]

    def write(_):
        return {"answer": f"{tool(look_up).invoke('B-7')} {Shelf().invoke('B-8')[0].page_content}"}

    assert writer(write, key="answer").invoke({}, THREAD)["answer"] == f"{FACT} Order B-8 is packed."


def test_an_async_sender_gets_its_runtime():
    async def write(state, runtime: Runtime):
        return {"answer": runtime.context["say"]}

    app = writer(write, key="answer")
    assert asyncio.run(app.ainvoke(WITH_PAGE, THREAD, context={"say": TRUE}))["answer"] == TRUE


def test_a_string_streams_once_it_has_passed():
    model = chat(FALSE, TRUE)
    app = writer(lambda state: {"answer": model.invoke(state["messages"]).text}, key="answer")
    assert [chunk.text for chunk, _ in app.stream(WITH_PAGE, THREAD, stream_mode="messages")] == [TRUE]


def test_documents_that_the_sender_finds_itself_are_evidence():
    app = writer(lambda _: {"pages": [Document(FACT)], "answer": TRUE}, key="answer")
    assert app.invoke({}, THREAD)["answer"] == TRUE


@pytest.mark.parametrize(
    "route",
    [
        lambda reply: Command(update={"messages": [reply]}, goto="read"),
        lambda reply: Command(goto=Send("read", {"messages": [reply]})),
        lambda reply: Command(update={"messages": [reply]}, goto=[Send("read", {"answer": reply.text})]),
        lambda reply: {"messages": [reply]},
    ],
)
def test_no_route_carries_a_blocked_reply_to_the_receiver(route):
    builder = StateGraph(Chat).add_node("write", lambda _: route(AIMessage(FALSE))).add_edge(START, "write")
    builder.add_node("read", lambda state: {"seen": [state.get("answer") or last_text(state)]})
    gate_edge(builder, "write", "read", WordForWord(), key="messages")
    assert builder.compile().invoke(WITH_PAGE)["seen"] == [WITHHELD]


def test_a_sender_that_routes_elsewhere_does_not_start_the_receiver():
    builder = StateGraph(Chat).add_node("write", lambda _: Command(goto=END)).add_edge(START, "write")
    builder.add_node("read", lambda _: {"seen": [1]})
    gate_edge(builder, "write", "read", WordForWord(), key="messages")
    assert builder.compile().invoke(QUESTION)["seen"] == []


def test_each_send_is_checked_against_its_own_documents():
    builder = StateGraph(Chat).add_node("write", lambda _: {"seen": [FACT]}).add_node("join", lambda _: {})
    pages = [Document(FACT), Document("Order B-8 is packed.")]
    builder.add_conditional_edges(START, lambda _: [Send("write", {"pages": [page]}) for page in pages])
    gate_edge(builder, "write", "join", WordForWord(), key="seen", evidence="pages")
    updates = list(builder.compile().stream({}, stream_mode=["updates", "values"]))
    assert [data["seen"] for mode, data in updates if mode == "values"][-1] == [FACT, WITHHELD]
    assert sum("join" in data for mode, data in updates if mode == "updates") == 1


def supervised(worker_says, boss_says, gate_on="edge"):
    middleware = [GateMiddleware(WordForWord())] if gate_on == "worker" else []
    clerk = create_agent(chat(LOOK_UP, worker_says), [look_up], middleware=middleware)

    def boss(state) -> Command[Literal["worker", END]]:
        if len(state["messages"]) == 1:
            return Command(goto="worker")
        return Command(update={"messages": [AIMessage(boss_says)]}, goto=END)

    builder = StateGraph(MessagesState).add_node(boss).add_edge(START, "boss").add_edge("worker", "boss")
    builder.add_node("worker", lambda state: {"messages": clerk.invoke(state)["messages"][-1:]})
    if gate_on == "edge":
        gate_edge(builder, "worker", "boss", WordForWord(), key="messages")
    gate_edge(builder, "boss", END, WordForWord(), key="messages")
    return builder.compile(InMemorySaver())


@pytest.mark.parametrize("gate_on", ["edge", "worker"])
@pytest.mark.parametrize(
    ("worker", "boss", "sent"), [(TRUE, TRUE, TRUE), (FALSE, FALSE, WITHHELD), (FALSE, TRUE, TRUE)]
)
def test_evidence_travels_with_a_workers_last_message(gate_on, worker, boss, sent):
    state = supervised(worker, boss, gate_on).invoke(QUESTION, THREAD)
    assert [message.type for message in state["messages"]] == ["human", "ai", "ai"]
    assert last_text(state) == sent


def test_an_ungated_workers_words_support_nothing():
    assert last_text(supervised(FALSE, FALSE, gate_on="nothing").invoke(QUESTION, THREAD)) == WITHHELD


@both_ways
@OUTCOMES
def test_a_whole_agent_as_the_sender_is_repaired_without_repeating_its_tools(run, replies, sent):
    app = writer(create_agent(chat(LOOK_UP, *replies), [look_up]))
    assert [message.text for message in run(app, QUESTION, THREAD)["messages"]][1:] == ["", FACT, sent]
    assert [name for name, _ in app.get_subgraphs()] == ["write"]


def test_a_sender_whose_tools_would_run_again_is_not_retried():
    model = chat(LOOK_UP, FALSE)
    clerk = create_agent(model, [look_up])
    state = writer(lambda state: {"messages": clerk.invoke(state)["messages"][-1:]}).invoke(QUESTION, THREAD)
    assert (last_text(state), len(model.prompts)) == (WITHHELD, 2)


@pytest.mark.parametrize("subgraphs", [False, True])
def test_a_subgraph_streams_safely_unopened_or_with_the_middleware(subgraphs):
    middleware = [GateMiddleware(WordForWord())] if subgraphs else []
    app = writer(create_agent(chat(LOOK_UP, FALSE, TRUE), [look_up], middleware=middleware))
    streamed = list(app.stream(QUESTION, THREAD, stream_mode=STREAM_MODES, subgraphs=subgraphs))
    assert "Friday" not in str(streamed)
    assert [data[0].text for *_, mode, data in streamed if mode == "messages"] == ["", FACT, TRUE]


def test_a_hand_off_from_inside_an_agent_is_checked_and_its_echo_is_no_evidence():
    @tool
    def transfer(task: str, runtime: ToolRuntime) -> Command:
        """Hand over."""
        echo = ToolMessage(f"Transferred with: {task}", tool_call_id=runtime.tool_call_id)
        return Command(
            goto="second", update={"messages": [*runtime.state["messages"], echo]}, graph=Command.PARENT
        )

    builder = StateGraph(MessagesState).add_node("second", speaking(chat(FALSE))).add_edge(START, "first")
    builder.add_node("first", create_agent(chat(call("transfer", FALSE, task=FALSE)), [transfer]))
    gate_edge(builder, "first", "second", WordForWord(), key="messages")
    gate_edge(builder, "second", END, WordForWord(), key="messages")
    messages = builder.compile().invoke(QUESTION)["messages"]
    assert [message.text for message in messages[1:]] == ["", f"Transferred with: {FALSE}", WITHHELD]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sender": "nobody"}, "no node 'nobody'"),
        ({"into": "seen"}, "leave out `into`"),
        ({"evidence": "facts"}, "does not read the key 'facts'"),
        ({"evidence": "messages"}, "its own evidence"),
        ({"check": CitationsExist(MemoryStore([]))}, "no `check_answer`"),
        ({"key": "answer"}, "already has a gate"),
    ],
)
def test_what_cannot_be_made_safe_is_refused(options, message):
    builder = StateGraph(Chat).add_node("write", lambda _: {})
    gate_edge(builder, "write", END, WordForWord(), key="answer")
    usual = {"sender": "write", "receiver": END, "check": WordForWord(), "key": "messages"}
    with pytest.raises((ValueError, TypeError), match=message):
        gate_edge(builder, **usual | options)


def test_messages_under_a_key_of_no_type_are_not_taken_for_claims():
    builder = StateGraph(Chat).add_node("write", lambda _: {"seen": [HumanMessage("Hi")]})
    gate_edge(builder.add_edge(START, "write"), "write", END, CitationsExist(MemoryStore([])), key="seen")
    with pytest.raises(TypeError, match=r"list\[AnyMessage\]"):
        builder.compile().invoke({})


RESUME = """
from typing import TypedDict
from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command
from tests.gate.scripted import *
from triage_swarm.gate import Citation, CitationsExist, Claim, GateMiddleware, MemoryStore, Record, gate_edge

claim = Claim(text="a", citations=[Citation(source="a")])
builder = StateGraph(TypedDict("State", {"claims": list, "verdicts": list})).add_edge(START, "write")
builder.add_node("write", lambda _: {"claims": [claim]}).add_node("read", lambda _: {})
gate_edge(builder, "write", "read", CitationsExist(MemoryStore([Record(id="a", source="a", text="a")])))
app = builder.compile(InMemorySaver(), interrupt_before=["read"])
assert app.invoke({}, THREAD) == (state := app.invoke(None, THREAD))
assert state["claims"] == [state["verdicts"][0].claim] == [claim]

gate = GateMiddleware(WordForWord(), on_fail="interrupt")
app = create_agent(chat(LOOK_UP, FALSE), [look_up], middleware=[gate], checkpointer=InMemorySaver())
app.invoke(QUESTION, THREAD)
assert last_text(app.invoke(Command(resume=True), THREAD)) == FALSE
"""


@pytest.mark.parametrize("strict", ["true", "false"])
def test_checkpoints_resume_with_no_warning(strict, pytestconfig):
    done = subprocess.run(
        [sys.executable, "-c", RESUME],
        cwd=pytestconfig.rootpath,
        env={**os.environ, "LANGGRAPH_STRICT_MSGPACK": strict},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
