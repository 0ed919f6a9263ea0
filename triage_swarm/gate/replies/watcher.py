"""Watch what runs inside a node or a tool, to learn what evidence it had and what its models wrote."""

import json
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.documents import Document
from langchain_core.messages import ToolMessage
from langchain_core.outputs import LLMResult
from langgraph.types import Command

from triage_swarm.gate.replies.echoes import as_data
from triage_swarm.gate.replies.fields import fields_of
from triage_swarm.gate.replies.outputs import items_of, messages_in
from triage_swarm.gate.replies.sources import documents_in, tool_sources


class Watcher(BaseCallbackHandler):
    run_inline = True
    raise_error = True

    def __init__(self) -> None:
        self.sources: list[Document] = []
        self.written: list[str] = []
        # For each tool that ran, the id of the model's call, or None if code called it.
        self.tool_calls: list[str | None] = []
        self._running: dict[UUID, tuple[str, Any, int]] = {}

    def on_llm_end(self, response: LLMResult, **_: Any) -> None:
        for generation in (each for choices in response.generations for each in choices):
            calls = getattr(getattr(generation, "message", None), "tool_calls", ())
            # Structured output is handed on value by value.
            data = [generation.text, as_data(generation.text), *(call["args"] for call in calls)]
            self.written += [str(value) for _, value in fields_of(data)]

    def on_retriever_end(self, documents: Sequence[Document], **_: Any) -> None:
        self.sources += documents

    def on_tool_start(self, serialized: dict[str, Any], input_str: str, *, run_id: UUID, **more: Any) -> None:
        self.tool_calls.append(more.get("tool_call_id"))
        self._running[run_id] = (serialized["name"], more.get("inputs") or input_str, len(self.written))

    def on_tool_end(self, output: Any, *, run_id: UUID, **_: Any) -> None:
        name, arguments, written_before = self._running.pop(run_id)
        if any(isinstance(each, ToolMessage | Command) for each in items_of(output)):
            messages = [message for each in items_of(output) for message in messages_in(each)]
            # A hand-off may return the whole conversation, with its own result last.
            results = [message for message in messages if isinstance(message, ToolMessage)][-1:]
        elif documents := documents_in(output):
            results = [ToolMessage("", artifact=documents, name=name, tool_call_id="")]
        else:
            text = output if isinstance(output, str) else json.dumps(output, default=str, skipkeys=True)
            results = [ToolMessage(text, name=name, tool_call_id="")]
        for result in results:
            self.sources += tool_sources(result, arguments, written=self.written[written_before:])
