"""vcrpy cassettes of chat calls, matched on what a request means.

A cassette is JSON Lines: a header, then one line for each distinct request with the reply as it came.
Besides the server's name, only the two bodies are kept: headers and addresses can hold secrets.
"""

import hashlib
import json
import threading
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from vcr.cassette import Cassette
from vcr.filters import decode_response
from vcr.request import Request

from triage_swarm.replay.lines import RecordedLines

CHAT_PATH = "/chat/completions"


@lru_cache(maxsize=256)
def meaning(body: bytes) -> str:
    return digest(json.loads(body))


def digest(request: dict[str, Any]) -> str:
    """Leave out all that a library upgrade or another server's dialect could change."""
    fields = request["response_format"]["json_schema"]["schema"]["properties"]
    meant = [
        request["model"],
        [message["content"] for message in request["messages"]],
        [(name, field.get("enum") or field.get("const") or field["type"]) for name, field in fields.items()],
        float(request.get("temperature", 1)),
        request["seed"],
        request.get("max_tokens") or request["max_completion_tokens"],
    ]
    return hashlib.sha256(json.dumps(meant).encode()).hexdigest()[:24]


class ChatCassette(Cassette):  # type: ignore[misc]
    """Looks a request up by its digest, where vcrpy would compare it with every recorded one."""

    def __init__(self, path: Path, lines: RecordedLines, **options: Any) -> None:
        super().__init__(str(path), allow_playback_repeats=True, before_record_request=_chat_only, **options)
        self._lines = lines
        self._numbers: dict[str, int] = {}
        self._numbering = threading.Lock()

    def _responses(self, request: Request) -> Iterator[tuple[int, dict[str, Any]]]:
        key = meaning(request.body)
        if line := self._lines.get(key):
            with self._numbering:
                number = self._numbers.setdefault(key, len(self._numbers))
            headers = {"content-type": ["application/json"]}
            body = {"string": line["response"].encode()}
            yield number, {"status": {"code": 200, "message": "OK"}, "headers": headers, "body": body}

    def append(self, request: Request, response: dict[str, Any]) -> None:
        if not _chat_only(request) or response["status"]["code"] != 200:
            return
        reply = decode_response(response)["body"]["string"].decode(errors="replace")
        if _is_completion(reply):
            headers = {name.lower(): values for name, values in response["headers"].items()}
            self._lines.header["server"] = headers.get("server", ["unnamed"])[0]
            self._lines.add(meaning(request.body), {"request": json.loads(request.body), "response": reply})

    def _load(self) -> None:
        """`RecordedLines` has read the file."""

    def _save(self, force: bool = False) -> None:
        """`RecordedLines` writes each reply as it arrives, so a recording that is stopped loses nothing."""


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
