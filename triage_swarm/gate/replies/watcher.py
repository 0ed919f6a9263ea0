"""Watch what runs inside a node or a tool, to learn what evidence it had and what its models wrote."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.documents import Document
from langchain_core.messages import ToolMessage
from langchain_core.outputs import LLMResult
from langgraph.types import Command
from pydantic_core import to_json

from triage_swarm.gate.replies.fields import fields_of, is_prose
from triage_swarm.gate.replies.outputs import messages_in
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
            self.written.append(generation.text)
            for call in getattr(getattr(generation, "message", None), "tool_calls", ()):
                self.written += [value for _, value in fields_of(call["args"]) if is_prose(value)]

    def on_retriever_end(self, documents: Sequence[Document], **_: Any) -> None:
        self.sources += documents

    def on_tool_start(self, serialized: dict[str, Any], input_str: str, *, run_id: UUID, **more: Any) -> None:
        self.tool_calls.append(more.get("tool_call_id"))
        self._running[run_id] = (serialized["name"], more.get("inputs") or input_str, len(self.written))

    def on_tool_end(self, output: Any, *, run_id: UUID, **_: Any) -> None:
        name, arguments, written_before = self._running.pop(run_id)
        if isinstance(output, ToolMessage | Command):
            results = [message for message in messages_in(output) if isinstance(message, ToolMessage)]
        elif documents := documents_in(output):
            results = [ToolMessage("", artifact=documents, name=name, tool_call_id="")]
        else:
            text = output if isinstance(output, str) else to_json(output, fallback=str).decode()
            results = [ToolMessage(text, name=name, tool_call_id="")]
        for result in results:
            self.sources += tool_sources(result, arguments, written=self.written[written_before:])
