"""Make one request, to any LangChain chat model or to an OpenAI-compatible endpoint."""

import json
import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextvars import copy_context
from functools import cache
from typing import Any, NamedTuple

import httpx2
import openai
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from triage_swarm.agents.endpoint import CONCURRENCY, TIMEOUT, Endpoint
from triage_swarm.agents.failures import Cause, Failure, diagnose
from triage_swarm.agents.redaction import credentials_in
from triage_swarm.errors import UserError
from triage_swarm.interruption import stop_if_interrupted, wait

CONNECT_SECONDS = 5
CALL_THREAD = "triage-swarm model call"


class Prompt(NamedTuple):
    """The instructions come first and never hold ticket text, so a server can reuse them between calls."""

    instructions: str
    material: str


class Request(NamedTuple):
    agent: str
    prompt: Prompt
    schema: dict[str, Any]
    # How many replies to this question could not be read.
    unreadable: int = 0

    def messages(self, with_schema: bool) -> list[tuple[str, str]]:
        instructions = self.prompt.instructions
        if with_schema:
            instructions += (
                f"\nReply with only a JSON object that fits this schema: {json.dumps(self.schema)}"
            )
        return [("system", instructions), ("user", self.prompt.material)]

    def response_format(self) -> dict[str, Any]:
        return {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": True, "schema": self.schema},
        }


class Connection:
    """Any LangChain chat model, with the settings that its owner gave it."""

    def __init__(self, chat: BaseChatModel, timeout: float = TIMEOUT, concurrency: int = CONCURRENCY) -> None:
        self.chat, self.timeout, self.concurrency = chat, timeout, concurrency
        self.name = type(chat).__name__
        # What a stored reply is filed under, beside its question.
        self.identity: list[Any] = [repr(chat.asdict())]
        self.secrets: list[str] = []
        for setting in vars(chat).values():
            if isinstance(setting, SecretStr):
                self.secrets.append(setting.get_secret_value())
            elif isinstance(setting, str) and setting.startswith(("http://", "https://")):
                self.secrets += credentials_in(setting)
        logging.getLogger("httpx2").addFilter(_is_not_about_our_call)

    def send(self, request: Request) -> BaseMessage:
        return self.chat.invoke(request.messages(with_schema=True))

    def send_in_time(self, request: Request) -> BaseMessage:
        """A blocking call cannot be cancelled, so a time-out or Ctrl-C leaves it behind in a thread."""
        outcome: Future[BaseMessage] = Future()
        finished = threading.Event()

        def send() -> None:
            try:
                outcome.set_result(self.send(request))
            except (UserError, KeyboardInterrupt) as error:
                outcome.set_exception(error)
            except Exception as error:  # noqa: BLE001 - each provider's client has errors of its own
                outcome.set_exception(diagnose(error))
            finally:
                finished.set()

        threading.Thread(target=copy_context().run, args=[send], name=CALL_THREAD, daemon=True).start()
        if not wait(finished, self.timeout):
            raise Failure(Cause.TIMED_OUT, f"the limit is {self.timeout:g} s")
        return outcome.result(timeout=0)


def _is_not_about_our_call(record: logging.LogRecord) -> bool:
    """The HTTP client logs each address whole, password and all, where a host program shows INFO."""
    return record.threadName != CALL_THREAD


class Options(NamedTuple):
    temperature: bool
    response_format: bool


BEST_FIRST = [
    Options(temperature=True, response_format=True),
    Options(temperature=False, response_format=True),
    Options(temperature=True, response_format=False),
    Options(temperature=False, response_format=False),
]


class EndpointConnection(Connection):
    """Sends a temperature and a schema where they are accepted, and no cap for thinking to use up."""

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(_chat_openai(endpoint), endpoint.timeout, endpoint.concurrency)
        self.endpoint = endpoint
        self.name = f"{endpoint.model} at {endpoint.address}"
        self.identity = [endpoint.model, endpoint.temperature, endpoint.seed]
        self.secrets = [endpoint.api_key, *credentials_in(endpoint.base_url)]
        self._without_temperature = self.chat.model_copy(update={"temperature": None})
        # By schema, since a server may take one and reject another.
        self._accepted: dict[str, Options] = {}

    def send(self, request: Request) -> BaseMessage:
        """Servers word their complaints in many ways, so what one accepts is found by offering it less."""
        schema = json.dumps(request.schema)
        offers = [self._accepted[schema]] if schema in self._accepted else BEST_FIRST.copy()
        while True:
            options = offers.pop(0)
            try:
                message = self._send_with(options, request)
            except (openai.APIStatusError, ValueError) as error:
                if not offers or diagnose(error).cause is not Cause.REJECTED:
                    raise
                stop_if_interrupted()
            else:
                self._accepted.setdefault(schema, options)
                return message

    def _send_with(self, options: Options, request: Request) -> BaseMessage:
        # The same request would get the same unreadable reply, and a server may have ignored the schema.
        is_retry = request.unreadable > 0
        chat = self.chat if options.temperature and not is_retry else self._without_temperature
        messages = request.messages(with_schema=is_retry or not options.response_format)
        # In `extra_body`, the format leaves the reply unparsed, with its finish reason.
        body = {"response_format": request.response_format()} if options.response_format else None
        return chat.invoke(messages, extra_body=body)


def _chat_openai(endpoint: Endpoint) -> ChatOpenAI:
    is_azure = "api-version" in endpoint.query
    return ChatOpenAI(
        model=endpoint.model,
        base_url=endpoint.api_root,
        default_query=endpoint.query,
        api_key=SecretStr(endpoint.api_key or "none"),
        default_headers={"api-key": endpoint.api_key} if is_azure and endpoint.api_key else None,
        temperature=endpoint.temperature,
        timeout=httpx2.Timeout(endpoint.timeout, connect=CONNECT_SECONDS),
        http_client=_http_client(endpoint.timeout),
        max_retries=0,  # the client's own waits would not hear Ctrl-C
        disable_streaming=True,
        use_responses_api=False,
    )


@cache
def _http_client(timeout: float) -> httpx2.Client:
    def limit_time(response: httpx2.Response) -> None:
        response.stream = _TimeLimited(response.stream, time.monotonic() + timeout)

    return openai.DefaultHttpxClient(event_hooks={"response": [limit_time]})


class _TimeLimited(httpx2.SyncByteStream):
    """Hangs up on a body that trickles. The client's own time-out starts again with every byte."""

    def __init__(self, stream: Any, deadline: float) -> None:
        self._stream, self._deadline = stream, deadline

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._stream:
            if time.monotonic() > self._deadline:
                raise httpx2.ReadTimeout("the reply trickled")
            yield chunk

    def close(self) -> None:
        self._stream.close()
