"""Tool calls from a server that cannot be made to return one, by holding its reply to a JSON schema.

llama.cpp parses no call under Granite 3.3's chat template, and under any template it lets a model write
prose until its tokens run out when a call is required. It does enforce a schema from the first token.
"""

import json
from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_function
from pydantic import BaseModel, ValidationError

Function = dict[str, Any]

# Made to name a tool at once, a small model tends to pick the first. Nobody is shown its thought.
HOW_TO_CALL = (
    "To call one, reply with only one line of JSON: "
    '{"thought": "one short sentence on which tool fits", "call": {"name": ..., "arguments": {...}}}'
)


class Call(BaseModel):
    name: str
    arguments: dict[str, Any]


class Reply(BaseModel):
    call: Call


class JsonTools(BaseChatModel):
    """Makes one call if `tool_choice` is "required", and otherwise writes. `body` joins every request."""

    chat: BaseChatModel
    body: dict[str, Any] = {}

    @property
    def _llm_type(self) -> str:
        return "json-tools"

    def bind_tools(
        self, tools: Sequence[Any], *, tool_choice: str | None = None, **kwargs: Any
    ) -> Runnable[Any, AIMessage]:
        if tool_choice not in ("required", "none"):
            raise ValueError(f'tool_choice must be "required" or "none", not {tool_choice!r}')
        functions = [convert_to_openai_function(tool, strict=True) for tool in tools]
        return self.bind(functions=functions, must_call=tool_choice == "required")

    def _generate(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        functions = kwargs.get("functions", [])
        said = [_in_words(message, functions) for message in messages]
        if kwargs.get("must_call"):
            body = {**self.body, "response_format": _one_call_of(functions)}
            reply = _as_call(self.chat.invoke(said, extra_body=body).text)
        else:
            # The system prompt asks for JSON, and a small model obeys it unless told otherwise.
            if functions:
                said[-1] = HumanMessage(f"{said[-1].text}\n\nNow reply in plain sentences.")
            reply = self.chat.invoke(said, extra_body=self.body)
        return ChatResult(generations=[ChatGeneration(message=reply)])


def _in_words(message: BaseMessage, functions: Sequence[Function]) -> BaseMessage:
    if isinstance(message, SystemMessage) and functions:
        tools = [
            f"- {each['name']}({', '.join(each['parameters']['properties'])}): {each['description']}"
            for each in functions
        ]
        return SystemMessage("\n".join([message.text, "", "Your tools:", *tools, "", HOW_TO_CALL]))
    if isinstance(message, ToolMessage):
        return HumanMessage(f"Result of {message.name}:\n{message.text}")
    if isinstance(message, AIMessage) and message.tool_calls:
        call = message.tool_calls[0]
        return AIMessage(json.dumps({"call": {"name": call["name"], "arguments": call["args"]}}))
    return message


def _one_call_of(functions: Sequence[Function]) -> dict[str, Any]:
    calls = [
        _object(name={"type": "string", "enum": [each["name"]]}, arguments=each["parameters"])
        for each in functions
    ]
    schema = _object(thought={"type": "string"}, call={"anyOf": calls})
    return {"type": "json_schema", "json_schema": {"name": "tool_call", "strict": True, "schema": schema}}


def _object(**fields: Any) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _as_call(text: str) -> AIMessage:
    """A reply that was cut short is an invalid call, which no tool runs."""
    try:
        call = Reply.model_validate_json(text).call
    except ValidationError as error:
        return AIMessage("", invalid_tool_calls=[{"args": text, "error": str(error)}])
    return AIMessage("", tool_calls=[{"name": call.name, "args": call.arguments, "id": uuid4().hex}])
