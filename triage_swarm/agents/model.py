"""The one way an agent talks to its chat model: a prompt in, a validated reply out, retries bounded."""

import hashlib
import json
import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Protocol, TypeVar

import httpx2
import openai
from langchain_core.messages import BaseMessage
from langchain_openai import ChatOpenAI
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore
from pydantic import BaseModel, SecretStr, ValidationError

from triage_swarm.agents.endpoint import Endpoint
from triage_swarm.errors import UserError

MAX_REPLY_TOKENS = 160
ATTEMPTS = 3
CONNECT_SECONDS = 5
FAILED_CALLS_IN_A_ROW = 8

ReplyT = TypeVar("ReplyT", bound=BaseModel)


class Prompt(NamedTuple):
    """The instructions come first and never hold ticket text, so a server can reuse them between calls."""

    instructions: str
    material: str


class Model(Protocol):
    def ask(self, agent: str, prompt: Prompt, reply: type[ReplyT]) -> ReplyT:
        """Return the reply, or raise ModelFault."""


class ModelFault(Exception):
    """One call failed for good. Its ticket goes to a person, and the run goes on."""


@dataclass
class Usage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


@lru_cache(maxsize=64)
def _schema(reply: type[BaseModel]) -> dict[str, Any]:
    return reply.model_json_schema()


def _never_connected(error: BaseException | None) -> bool:
    """Tell a dead endpoint from one that dropped a single reply: the client gives both the same type."""
    refused = isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout)
    return error is not None and (refused or _never_connected(error.__cause__))


class ChatModel:
    """Asks each distinct question once. With a durable `store`, that holds across restarts too."""

    def __init__(
        self,
        endpoint: Endpoint,
        store: BaseStore | None = None,
        on_call: Callable[[Usage], None] | None = None,
    ) -> None:
        self.endpoint = endpoint
        self.usage = Usage()
        self._on_call = on_call
        self._store = store or InMemoryStore()
        self._slots = threading.Semaphore(endpoint.concurrency)
        self._asking: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._counting = threading.Lock()
        self._failed_in_a_row = 0
        self._fatal: UserError | None = None
        self._chat = ChatOpenAI(
            model=endpoint.model,
            base_url=endpoint.base_url,
            api_key=SecretStr(endpoint.api_key or "none"),
            temperature=endpoint.temperature,
            timeout=httpx2.Timeout(endpoint.timeout, connect=CONNECT_SECONDS),
            max_retries=ATTEMPTS - 1,  # the client backs off on time-outs, 429 (with Retry-After) and 5xx
            disable_streaming=True,
            use_responses_api=False,
        )

    def ask(self, agent: str, prompt: Prompt, reply: type[ReplyT]) -> ReplyT:
        schema = _schema(reply)
        question = [self.endpoint.model, self.endpoint.temperature, self.endpoint.seed, prompt, schema]
        key = hashlib.sha256(json.dumps(question).encode()).hexdigest()
        with self._asking[key]:
            if known := self._store.get(("replies",), key):
                return reply.model_validate(known.value)
            with self._slots:
                answer = self._ask_until_readable(agent, prompt, reply, schema)
                self._store.put(("replies",), key, answer.model_dump(mode="json"))
            return answer

    def _ask_until_readable(
        self, agent: str, prompt: Prompt, reply: type[ReplyT], schema: dict[str, Any]
    ) -> ReplyT:
        for attempt in range(ATTEMPTS):
            # A new seed makes the retry a new request, to a server's cache and to a cassette.
            message = self.send(agent, prompt, schema, seed=self.endpoint.seed + 1000 * attempt)
            try:
                return reply.model_validate_json(message.text)
            except ValidationError as error:
                problem = error.errors()[0]["msg"]
        raise ModelFault(f"{ATTEMPTS} replies to {agent} were empty, cut short or malformed ({problem})")

    def send(self, agent: str, prompt: Prompt, schema: dict[str, Any], seed: int) -> BaseMessage:
        """Make one request, and sort its failures into those that end a ticket and those that end the run."""
        form = {"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": schema}}
        body = {"response_format": form, "seed": seed, self.endpoint.max_tokens_field: MAX_REPLY_TOKENS}
        messages = [("system", prompt.instructions), ("user", prompt.material)]
        if self._fatal:
            raise self._fatal
        try:
            message = self._chat.invoke(messages, extra_body=body)
        # The client raises the built-in errors when a body is not a chat completion at all.
        except (openai.APIError, ValueError, TypeError, LookupError, AttributeError) as error:
            raise self._failure(agent, error) from error
        with self._counting:
            self._failed_in_a_row = 0
            self.usage.calls += 1
            if message.usage_metadata:
                self.usage.input_tokens += message.usage_metadata["input_tokens"]
                self.usage.output_tokens += message.usage_metadata["output_tokens"]
            if self._on_call:
                self._on_call(self.usage)
        return message

    def _failure(self, agent: str, error: Exception) -> Exception:
        cause = self.endpoint.without_secrets(str(error))[:300]
        with self._counting:
            self._failed_in_a_row += 1
        if isinstance(error, openai.AuthenticationError | openai.PermissionDeniedError):
            problem = "refused the key in OPENAI_API_KEY"
        elif isinstance(error, openai.NotFoundError):
            problem = f"does not serve the model {self.endpoint.model!r} at that address"
        elif _never_connected(error):
            problem = "cannot be reached"
        elif self._failed_in_a_row >= FAILED_CALLS_IN_A_ROW:
            problem = f"failed {FAILED_CALLS_IN_A_ROW} calls in a row"
        else:
            return ModelFault(f"a model call by {agent} failed ({cause})")
        self._fatal = UserError(f"the model endpoint {self.endpoint.address} {problem}: {cause}")
        return self._fatal
