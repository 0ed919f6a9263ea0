"""vcrpy cassettes of chat calls, matched on what a request means.

A cassette is JSON Lines: a header, then one line for each distinct request with the reply as it came.
Besides the server's name, only the two bodies are kept: headers and addresses can hold secrets.
"""

import hashlib
import json
from functools import lru_cache
from typing import Any

from vcr.cassette import Cassette
from vcr.filters import decode_response
from vcr.request import Request

from triage_swarm.replay.lines import RecordedLines

CHAT_PATH = "/chat/completions"
# Settings that change a reply, and that most requests leave out.
OPTIONAL_SETTINGS = (
    "tool_choice",
    "parallel_tool_calls",
    "logprobs",
    "top_logprobs",
    "top_p",
    "n",
    "stop",
    "logit_bias",
    "presence_penalty",
    "frequency_penalty",
    "reasoning_effort",
)


@lru_cache(maxsize=256)
def key_of(body: bytes) -> str:
    return digest(json.loads(body))


def digest(request: dict[str, Any]) -> str:
    """Leave out all that a library upgrade or another server's dialect could change."""
    reply_format = request.get("response_format") or {}
    schema = reply_format.get("json_schema", {}).get("schema")
    meant = [
        request["model"],
        [message.get("content") or "" for message in request["messages"]],
        _fields(schema) if schema else reply_format.get("type"),
        float(request.get("temperature", 1)),
        request.get("seed"),
        request.get("max_tokens") or request.get("max_completion_tokens"),
    ]
    # What follows is added only to a request that has it, so that the keys of format 1 stay as they are.
    meant += [{name: request[name]} for name in OPTIONAL_SETTINGS if request.get(name) is not None]
    if request.get("tools") or not schema:
        meant.append([_tool(tool["function"]) for tool in request.get("tools") or []])
        meant.append([_turn(message) for message in request["messages"]])
    return hashlib.sha256(json.dumps(meant, sort_keys=True).encode()).hexdigest()[:24]


def _fields(schema: dict[str, Any]) -> list[Any]:
    return [
        (name, field.get("enum") or field.get("const") or field.get("type") or field)
        for name, field in schema.get("properties", {}).items()
    ]


def _tool(function: dict[str, Any]) -> list[Any]:
    parameters = function.get("parameters", {})
    described = [field.get("description") for field in parameters.get("properties", {}).values()]
    return [function["name"], function.get("description"), _fields(parameters), described]


def _turn(message: dict[str, Any]) -> list[Any]:
    """Who spoke, and which tools they called. A call's id is left out, since the server makes it up."""
    calls = [call["function"] for call in message.get("tool_calls") or []]
    return [message["role"], [(call["name"], call["arguments"]) for call in calls]]


class ChatCassette(Cassette):  # type: ignore[misc]
    """Looks a request up by its digest. With a matcher, vcrpy would compare it with every recorded one."""

    def __init__(self, lines: RecordedLines, **options: Any) -> None:
        super().__init__(persister=_NothingToPersist, before_record_request=_chat_only, **options)
        self.lines = lines

    def can_play_response_for(self, request: Request) -> bool:
        return bool(_chat_only(request) and self.lines.get(key_of(request.body)))

    def play_response(self, request: Request) -> dict[str, Any]:
        return {
            "status": {"code": 200, "message": "OK"},
            "headers": {"content-type": ["application/json"]},
            "body": {"string": self.lines[key_of(request.body)]["response"].encode()},
        }

    def append(self, request: Request, response: dict[str, Any]) -> None:
        if not _chat_only(request) or response["status"]["code"] != 200:
            return
        reply = decode_response(response)["body"]["string"].decode(errors="replace")
        if _is_completion(reply):
            headers = {name.lower(): values for name, values in response["headers"].items()}
            self.lines.header["server"] = headers.get("server", ["unnamed"])[0]
            self.lines.add(key_of(request.body), {"request": json.loads(request.body), "response": reply})


class _NothingToPersist:
    """`RecordedLines` reads the file, and writes each reply as it arrives, so a stop loses nothing."""

    @staticmethod
    def load_cassette(path: object, serializer: object) -> tuple[list[Request], list[Any]]:
        return [], []

    @staticmethod
    def save_cassette(path: object, cassette: object, serializer: object) -> None:
        pass


def _chat_only(request: Request) -> Request | None:
    return request if request.path.endswith(CHAT_PATH) else None


def _is_completion(body: str) -> bool:
    """Some servers send an error with status 200. It may echo a secret, and would be replayed for ever."""
    try:
        reply = json.loads(body)
        return "message" in reply["choices"][0] and not (
            reply.get("error") or reply["choices"][0].get("error")
        )
    except (ValueError, LookupError, TypeError):
        return False
