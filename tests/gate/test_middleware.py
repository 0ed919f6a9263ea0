import json
from uuid import uuid4

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.callbacks.manager import dispatch_custom_event
from langchain_core.documents import Document
from langchain_core.messages import AIMessage, AIMessageChunk, HumanMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command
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
from triage_swarm.gate import GateMiddleware, Unsupported
from triage_swarm.gate.replies.policy import WITHHELD


def agent(model, tools=(look_up,), check=None, response_format=None, saver=None, **options):
    middleware = [GateMiddleware(check or WordForWord(), **options)]
    return create_agent(
        model, tools, middleware=middleware, response_format=response_format, checkpointer=saver
    )


@both_ways
def test_a_true_reply_is_untouched(run):
    reply = run(agent(chat(LOOK_UP, TRUE)), QUESTION)["messages"][-1]
    assert (reply.content, reply.response_metadata) == (TRUE, {})


@both_ways
def test_a_false_reply_is_repaired_and_the_state_shows_no_sign_of_it(run):
    model = chat(LOOK_UP, FALSE, TRUE)
    messages = run(agent(model), QUESTION)["messages"]
    assert [message.text for message in messages] == ["Where is order B-7?", "", FACT, TRUE]
    assert f"missing: {FALSE}" in model.prompts[-1][-1].text


@both_ways
@pytest.mark.parametrize("retries", [0, 2])
def test_a_stubborn_reply_is_withheld(run, retries):
    model = chat(LOOK_UP, FALSE)
    state = run(agent(model, retries=retries), QUESTION)
    assert last_text(state) == WITHHELD
    assert "Friday" not in str(state)
    assert len(model.prompts) == 2 + retries


@pytest.mark.parametrize(
    ("reply", "sent"),
    [
        (f"Hello! {FALSE} {FACT}", f"Hello! {FACT}"),
        (f"- {FALSE}\n- {FACT}\n* {FALSE}", f"- {FACT}"),
        (f"Hello! {FALSE} Anything else?", WITHHELD),
    ],
)
def test_dropping_keeps_what_is_supported(reply, sent):
    assert last_text(agent(chat(LOOK_UP, reply), on_fail="drop").invoke(QUESTION)) == sent


def test_raising_keeps_the_text_out_of_the_message():
    with pytest.raises(Unsupported) as raised:
        agent(chat(LOOK_UP, FALSE), on_fail="raise").invoke(QUESTION)
    assert raised.value.crossing.claim.text == FALSE
    assert "Friday" not in f"{raised.value} {raised.value!r}"


@both_ways
@pytest.mark.parametrize(("answer", "sent"), [(True, FALSE), (False, WITHHELD), ("Call us.", "Call us.")])
def test_a_person_decides_on_the_very_reply_that_they_saw(run, answer, sent, caplog):
    model = chat(LOOK_UP, FALSE, "Order B-7 was lost.")
    app = agent(model, saver=InMemorySaver(), on_fail="interrupt", retries=0)
    paused = run(app, QUESTION, THREAD)
    assert paused["__interrupt__"][0].value["text"] == FALSE
    assert "Friday" not in str(paused["messages"])
    assert "error" in run(app, Command(resume=["yes"]), THREAD)["__interrupt__"][0].value
    assert last_text(run(app, Command(resume=answer), THREAD)) == sent
    assert len(model.prompts) == 2
    assert not caplog.records


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("replies", [[FALSE, TRUE], [FALSE]])
def test_no_stream_shows_a_blocked_reply_or_the_request_to_repair_it(replies, nested):
    def app():
        inner = agent(chat(call("look_up", FALSE, order="B-7"), *replies))
        if nested:
            inner = StateGraph(MessagesState).add_node("inner", inner).add_edge(START, "inner").compile()
        return inner.copy({"checkpointer": InMemorySaver()})

    streamed = list(app().stream(QUESTION, THREAD, stream_mode=STREAM_MODES, subgraphs=True))
    for shown in (str(streamed), str(events_of(app(), QUESTION, THREAD))):
        assert "Friday" not in shown
        assert "automatic check" not in shown
        assert (TRUE if TRUE in replies else "could not verify") in shown


def test_a_reply_that_passed_streams_once_as_a_chunk():
    chunks = [each for each, _ in agent(chat(LOOK_UP, FALSE, TRUE)).stream(QUESTION, stream_mode="messages")]
    assert [(type(each), each.text) for each in chunks] == [
        (AIMessageChunk, ""),
        (ToolMessage, FACT),
        (AIMessageChunk, TRUE),
    ]
    assert chunks[0].tool_calls[0]["args"] == {"order": "B-7"}
    events = events_of(agent(chat(LOOK_UP, FALSE, TRUE)), QUESTION)
    assert "".join(e["data"]["chunk"].text for e in events if e["event"] == "on_chat_model_stream") == TRUE
    assert [e["data"].verdict.passed for e in events if e["event"] == "on_custom_event"] == [False, True]


def test_clients_still_see_a_tool_and_its_progress():
    def look_up(order: str) -> str:
        """Look an order up."""
        dispatch_custom_event("progress", 50)
        return FACT

    events = events_of(agent(chat(LOOK_UP, TRUE), [look_up]), QUESTION)
    seen = [(event["event"], event["name"]) for event in events if event["name"] in ("look_up", "progress")]
    assert seen == [("on_tool_start", "look_up"), ("on_custom_event", "progress"), ("on_tool_end", "look_up")]


def test_traces_get_every_draft_and_reason_and_the_custom_stream_only_the_outcome():
    class Tracer(BaseCallbackHandler):
        events, runs, drafts = [], [], []

        def on_custom_event(self, name, data, **_):
            self.events.append((name, data.claim.text))

        def on_chain_end(self, outputs, **_):
            if isinstance(outputs, dict) and "verdict" in outputs:
                self.runs.append(outputs["verdict"].reason)

        def on_llm_end(self, response, **_):
            self.drafts.append(response.generations[0][0].text)

    stream = agent(chat(LOOK_UP, FALSE, TRUE)).stream(
        QUESTION, {"callbacks": [Tracer()]}, stream_mode="custom"
    )
    assert [(each.edge, each.verdict.passed) for each in stream] == [
        ("model:user", False),
        ("model:user", True),
    ]
    assert Tracer.events == [("evidence_gate", FALSE), ("evidence_gate", TRUE)]
    assert Tracer.runs[0] == f"missing: {FALSE}"
    assert Tracer.drafts == ["", FALSE, TRUE]


def test_false_words_beside_a_tool_call_go_and_the_call_runs():
    thinking = {"type": "thinking", "thinking": "Hm.", "signature": "s"}
    first = call("look_up", [thinking, {"type": "text", "text": FALSE}], order="B-7")
    messages = agent(chat(first, call("look_up", "Once more!", order="B-7"), TRUE)).invoke(QUESTION)[
        "messages"
    ]
    assert [message.content for message in messages[1:]] == [[thinking], FACT, "Once more!", FACT, TRUE]


def test_content_blocks_are_read_in_replies_and_results():
    def look_up(order: str) -> list:
        """Look an order up."""
        return [{"type": "image", "url": "https://example.com/a.png"}, {"type": "text", "text": FACT}]

    blocks = [{"type": "text", "text": "Good news! "}, {"type": "text", "text": FACT}]
    model = chat(LOOK_UP, AIMessage([{"type": "text", "text": FALSE}]), AIMessage(blocks))
    assert agent(model, [look_up]).invoke(QUESTION)["messages"][-1].content == blocks


def test_a_providers_own_search_is_evidence():
    found = {"type": "server_tool_result", "tool_call_id": "1", "status": "success", "output": FACT}
    assert (
        last_text(agent(chat(AIMessage([found, {"type": "text", "text": TRUE}])), []).invoke(QUESTION))
        == TRUE
    )


def test_documents_in_an_artifact_are_evidence_also_after_a_checkpoint():
    @tool(response_format="content_and_artifact")
    def look_up(order: str):
        """Look an order up."""
        return "1 page found", [Document(FACT)]

    app = agent(chat(LOOK_UP, TRUE), [look_up], saver=InMemorySaver())
    assert [last_text(app.invoke(QUESTION, THREAD)) for _ in range(2)] == [TRUE, TRUE]


@pytest.mark.parametrize("said", [HumanMessage(FACT), AIMessage(FACT), ("system", FACT)])
def test_nobodys_words_are_evidence(said):
    assert last_text(agent(chat(TRUE)).invoke({"messages": [said, ("user", "Really?")]})) == WITHHELD


def test_more_evidence_can_be_given():
    assert last_text(agent(chat(TRUE), evidence=lambda _: FACT).invoke(QUESTION)) == TRUE


def turn(result, order="B-7", status="success"):
    call_id = str(uuid4())
    return [
        HumanMessage(f"Where is {order}?"),
        AIMessage("", tool_calls=[{"name": "look_up", "args": {"order": order}, "id": call_id}]),
        ToolMessage(result, name="look_up", tool_call_id=call_id, status=status),
        AIMessage(result),
    ]


@pytest.mark.parametrize(
    ("later", "sent"),
    [
        (turn("Order B-8 is packed.", "B-8"), FALSE),
        (turn("Timed out.", status="error"), FALSE),
        (turn(FACT), WITHHELD),
    ],
)
def test_an_earlier_result_counts_until_the_same_call_outdates_it(later, sent):
    given = {"messages": [*turn(FALSE), *later, ("user", "And when did it ship?")]}
    assert last_text(agent(chat(FALSE)).invoke(given)) == sent


def test_a_reply_that_rests_on_this_turn_is_checked_against_this_turn_alone():
    check, history = WordForWord(), [each for n in range(200) for each in turn(f"{n} is packed.", f"A-{n}")]
    agent(chat(LOOK_UP, TRUE), check=check).invoke({"messages": [*history, *QUESTION["messages"]]})
    assert check.asked == [(TRUE, [FACT], "Where is order B-7?")]


@pytest.mark.parametrize("echo", ["Noted: {}", "I have noted that {}", '{{"saved": true, "note": "{}"}}'])
def test_a_tool_that_repeats_the_models_words_does_not_make_them_true(echo):
    def note(text: str) -> str:
        """Keep a note."""
        return echo.format(text)

    assert last_text(agent(chat(call("note", text=FALSE), FALSE), [note]).invoke(QUESTION)) == WITHHELD


def sub_agent_tool(reply, **options):
    @tool(**options)
    def ask_clerk(task: str) -> str:
        """Ask the clerk."""
        clerk = create_agent(chat(LOOK_UP, reply), [look_up])
        return json.dumps({"clerk": last_text(clerk.invoke({"messages": [task]}))})

    return ask_clerk


@both_ways
@pytest.mark.parametrize(
    ("clerk", "reply", "sent"), [(FALSE, FALSE, WITHHELD), (TRUE, TRUE, TRUE), (FALSE, TRUE, TRUE)]
)
def test_a_sub_agents_tool_results_count_and_its_words_do_not(run, clerk, reply, sent):
    app = agent(
        chat(call("ask_clerk", task="Find B-7"), reply), [sub_agent_tool(clerk)], saver=InMemorySaver()
    )
    assert [last_text(run(app, QUESTION, THREAD)) for _ in range(2)] == [sent, sent]


@pytest.mark.parametrize("strategy", [ToolStrategy, ProviderStrategy])
def test_a_sub_agents_structured_response_is_no_evidence(strategy):
    def ask_clerk() -> str:
        """Ask the clerk."""
        found = {"text": "Friday", "confidence": 0.9}
        reply = call("Answer", **found) if strategy is ToolStrategy else json.dumps(found)
        clerk = create_agent(chat(reply), response_format=strategy(Answer))
        return clerk.invoke(QUESTION)["structured_response"].model_dump_json()

    assert last_text(agent(chat(call("ask_clerk"), "Friday."), [ask_clerk]).invoke(QUESTION)) == WITHHELD


def test_it_works_beside_a_persons_approval_of_tools():
    middleware = [HumanInTheLoopMiddleware({"look_up": True}), GateMiddleware(WordForWord())]
    app = create_agent(
        chat(LOOK_UP, FALSE, TRUE), [look_up], middleware=middleware, checkpointer=InMemorySaver()
    )
    app.invoke(QUESTION, THREAD)
    assert last_text(app.invoke(Command(resume={"decisions": [{"type": "approve"}]}), THREAD)) == TRUE


def test_a_sub_agents_tokens_reach_no_client():
    app = agent(chat(call("ask_clerk", task="Find B-7"), TRUE), [sub_agent_tool(FALSE)])
    events = events_of(app, QUESTION)
    assert "".join(e["data"]["chunk"].text for e in events if e["event"] == "on_chat_model_stream") == TRUE


def test_data_that_a_tool_fetched_with_a_models_help_is_evidence():
    def look_up(order: str) -> str:
        """Look an order up."""
        chat("SELECT day FROM orders WHERE id = 'B-7'").invoke("Write the query.")
        return FACT

    assert last_text(agent(chat(LOOK_UP, TRUE), [look_up]).invoke(QUESTION)) == TRUE


@pytest.mark.parametrize(("said", "sent"), [(TRUE, TRUE), (FALSE, WITHHELD)])
def test_a_tool_that_returns_the_models_words_directly_is_checked(said, sent):
    @tool(return_direct=True)
    def answer(text: str) -> str:
        """Give the final answer."""
        return text

    app = agent(chat(LOOK_UP, call("answer", text=said)), [look_up, answer])
    assert last_text(app.invoke(QUESTION)) == sent


def test_a_tool_that_returns_its_own_data_directly_is_not():
    assert last_text(agent(chat(LOOK_UP), [tool(look_up, return_direct=True)]).invoke(QUESTION)) == FACT


class Answer(BaseModel):
    text: str
    confidence: float


@pytest.mark.parametrize("strategy", [ToolStrategy, ProviderStrategy])
@pytest.mark.parametrize(("texts", "sent"), [([TRUE], TRUE), ([FALSE, TRUE], TRUE), ([FALSE], None)])
def test_a_structured_response_is_checked(strategy, texts, sent):
    answers = [{"text": text, "confidence": 0.9} for text in texts]
    replies = [call("Answer", **each) if strategy is ToolStrategy else json.dumps(each) for each in answers]
    state = agent(chat(LOOK_UP, *replies), response_format=strategy(Answer), ignore="confidence").invoke(
        QUESTION
    )
    assert state["structured_response"] == (sent and Answer(text=sent, confidence=0.9))
    assert sent or last_text(state) == WITHHELD
    assert "Friday" not in str(state)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"on_fail": "warn"}, "must be one of"),
        ({"retries": -1}, "0 or more"),
        ({"gate": "x"}, "check_answer"),
    ],
)
def test_a_bad_option_is_refused(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        GateMiddleware(**{"gate": WordForWord(), **options})
