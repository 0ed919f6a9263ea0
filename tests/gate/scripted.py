"""A chat model and a check that do as a test tells them."""

import asyncio
import json
import re
from typing import Any

import pytest
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult

from triage_swarm.gate.claims import AnswerVerdict, CheckedStatement, Verdict

FACT = "Order B-7 shipped on Monday."
TRUE = f"Good news! {FACT} Anything else?"
FALSE = "Order B-7 shipped on Friday."
QUESTION = {"messages": [("user", "Where is order B-7?")]}
THREAD = {"configurable": {"thread_id": "1"}}
STREAM_MODES = ["messages", "updates", "values", "custom", "tasks", "checkpoints", "debug"]

both_ways = pytest.mark.parametrize(
    "run",
    [lambda app, *given: app.invoke(*given), lambda app, *given: asyncio.run(app.ainvoke(*given))],
    ids=["sync", "async"],
)


class WordForWord:
    """A sentence that ends in "!" or "?" asserts nothing. Any other must be in the evidence as it stands."""

    def __init__(self):
        self.asked = []

    def check_answer(self, answer, evidence, question=None):
        texts = [getattr(each, "page_content", None) or getattr(each, "text", str(each)) for each in evidence]
        self.asked.append((answer, [text for text in texts if text], question))
        statements = []
        for found in re.finditer(r"\w[^.!?\n]*[.!?]?", answer):
            is_factual = found[0][-1] not in "!?"
            passed = not is_factual or any(found[0].rstrip(".") in text for text in texts)
            verdict = Verdict(passed=passed, reason=f"{'found' if passed else 'missing'}: {found[0]}")
            statements.append(
                CheckedStatement(text=found[0], span=found.span(), verdict=verdict, is_factual=is_factual)
            )
        return AnswerVerdict.of(statements)


class ScriptedChat(BaseChatModel):
    """Gives its replies in order, and then keeps to the last. It streams a word at a time."""

    replies: list[Any]
    prompts: list[Any] = []
    _llm_type = property(lambda _: "scripted")

    def bind_tools(self, tools, **_):
        return self

    def _next(self, messages):
        self.prompts.append(messages)
        reply = self.replies[min(len(self.prompts), len(self.replies)) - 1]
        if isinstance(reply, str):
            return AIMessage(reply)
        calls = [
            {**each, "id": f"{id(self)}-{len(self.prompts)}-{n}"} for n, each in enumerate(reply.tool_calls)
        ]
        return reply.model_copy(update={"tool_calls": calls})

    def _generate(self, messages, *_, **__):
        return ChatResult(generations=[ChatGeneration(message=self._next(messages))])

    def _stream(self, messages, *_, **__):
        reply = self._next(messages)
        for word in re.findall(r"\S+\s*", reply.text):
            yield ChatGenerationChunk(message=AIMessageChunk(word))
        calls = [
            {"name": each["name"], "id": each["id"], "args": json.dumps(each["args"]), "index": n}
            for n, each in enumerate(reply.tool_calls)
        ]
        yield ChatGenerationChunk(message=AIMessageChunk("", tool_call_chunks=calls))


def chat(*replies):
    return ScriptedChat(replies=list(replies))


def call(tool_name, saying="", **arguments):
    return AIMessage(saying, tool_calls=[{"name": tool_name, "args": arguments, "id": ""}])


def look_up(order: str) -> str:
    """Look an order up."""
    return FACT


LOOK_UP = call("look_up", order="B-7")


def last_text(state):
    return state["messages"][-1].text


def events_of(app, given, config=None):
    async def collect():
        return [event async for event in app.astream_events(given, config, version="v2")]

    return asyncio.run(collect())
