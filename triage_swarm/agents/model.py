"""The one way an agent talks to its chat model: a prompt in, a validated reply out, retries bounded."""

import hashlib
import json
import logging
import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import BaseMessage
from langgraph.store.base import BaseStore
from langgraph.store.memory import InMemoryStore
from pydantic import BaseModel

from triage_swarm.agents.connection import Connection, EndpointConnection, Request
from triage_swarm.agents.connection import Prompt as Prompt
from triage_swarm.agents.endpoint import Endpoint
from triage_swarm.agents.failures import Cause, Failure
from triage_swarm.agents.redaction import redacted
from triage_swarm.agents.reply_parsing import ReplyT as ReplyT
from triage_swarm.agents.reply_parsing import read_reply
from triage_swarm.errors import DamagedState, UserError
from triage_swarm.interruption import stop_if_interrupted, wait

ATTEMPTS = 3
# With waits that double from a second up to LONGEST_BACKOFF, this is four minutes.
ATTEMPTS_WHILE_BUSY = 13
LONGEST_BACKOFF = 30
LONGEST_RETRY_AFTER = 300
WAIT_WORTH_TELLING = 10
FAILED_CALLS_IN_A_ROW = 8
QUOTED_CHARACTERS = 300
# The default cap on a run. It is several times what a run needs, so only one that has gone wrong meets it.
CALLS_PER_TICKET = 20
SPARE_CALLS = 100

BUSY = {Cause.RATE_LIMITED, Cause.UNAVAILABLE}
TRANSIENT = {Cause.UNREACHABLE, Cause.TIMED_OUT, Cause.BROKEN}
UNREADABLE = {Cause.CUT_SHORT, Cause.EMPTY, Cause.MALFORMED}
ABOUT_THE_TICKET = {Cause.FILTERED, Cause.REFUSED, Cause.TOO_LONG}
FATAL = {Cause.BAD_KEY, Cause.NO_CREDIT, Cause.NOT_FOUND, Cause.UNREACHABLE}


class Model(Protocol):
    def ask(self, agent: str, prompt: Prompt, reply: type[ReplyT]) -> ReplyT:
        """Return the reply, or raise ModelFault."""


class ModelFault(Exception):
    """One call failed for good. Its ticket goes to a person, and the run goes on."""


class CallCapReached(UserError):
    """The run stopped between calls. Every reply so far is stored, so the next run goes on from there."""


@dataclass
class Usage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    # Questions that got a usable reply, new or stored, and those that did not.
    answered: int = 0
    failed: int = 0
    last_fault: str = ""


@lru_cache(maxsize=64)
def _schema(reply: type[BaseModel]) -> dict[str, Any]:
    return reply.model_json_schema()


class ChatModel:
    """Asks each distinct question once. With a durable `store`, that holds across restarts too."""

    def __init__(
        self,
        endpoint: Endpoint | BaseChatModel | Connection,
        store: BaseStore | None = None,
        on_call: Callable[[Usage], None] | None = None,
        max_calls: int | None = None,
    ) -> None:
        if isinstance(endpoint, Endpoint):
            endpoint = EndpointConnection(endpoint)
        self._connection = endpoint if isinstance(endpoint, Connection) else Connection(endpoint)
        self.usage = Usage()
        self._on_call = on_call
        self._store = store or InMemoryStore()
        self._slots = threading.Semaphore(self._connection.concurrency)
        self._asking: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._counting = threading.Lock()
        self._failed_in_a_row = 0
        self._stopped = threading.Event()
        self._why_stopped = ""
        self._max_calls = self.cap = max_calls
        self._sent = 0

    def begin_run(self, tickets: int) -> None:
        """Each run has the whole cap: `max_calls`, or else one in proportion to its queue."""
        with self._counting:
            default = CALLS_PER_TICKET * tickets + SPARE_CALLS
            self.cap = default if self._max_calls is None else self._max_calls
            self._sent = 0

    def ask(self, agent: str, prompt: Prompt, reply: type[ReplyT]) -> ReplyT:
        request = Request(agent, prompt, _schema(reply))
        question = [*self._connection.identity, prompt, request.schema]
        key = hashlib.sha256(json.dumps(question).encode()).hexdigest()
        with self._asking[key]:
            answer = self._stored(key, reply)
            if answer is None:
                with self._slots:
                    try:
                        answer = self._ask_until_readable(request, reply)
                    except Failure as failure:
                        # The errors behind it are dropped, since a traceback would show their secrets.
                        raise self.give_up(agent, failure) from None
                    self._store.put(("replies",), key, answer.model_dump(mode="json"))
        with self._counting:
            self._failed_in_a_row = 0
            self.usage.answered += 1
        return answer

    def give_up(self, agent: str, failure: Failure) -> Exception:
        """Sort a failure into those that end a ticket and those that end the run."""
        problem = failure.cause.value
        if detail := redacted(failure.detail[: 10 * QUOTED_CHARACTERS], self._connection.secrets):
            problem += f" ({detail[:QUOTED_CHARACTERS]})"
        with self._counting:
            self.usage.failed += 1
            self.usage.last_fault = problem
            model_works = failure.cause in UNREADABLE and self.usage.answered > 0
            if failure.cause not in ABOUT_THE_TICKET and not model_works:
                self._failed_in_a_row += 1
            if failure.retry_after > LONGEST_RETRY_AFTER:
                problem += f", and asks for a wait of {failure.retry_after / 60:,.0f} minutes"
            elif self._failed_in_a_row >= FAILED_CALLS_IN_A_ROW:
                problem = f"failed {FAILED_CALLS_IN_A_ROW} calls in a row. Last, it {problem}"
            elif failure.cause not in FATAL:
                return ModelFault(f"when {agent} called, the model endpoint {problem}")
            self._why_stopped = f"the model endpoint ({self._connection.name}) {problem}"
            self._stopped.set()
        return UserError(self._why_stopped)

    def _stored(self, key: str, reply: type[ReplyT]) -> ReplyT | None:
        try:
            known = self._store.get(("replies",), key)
            return reply.model_validate(known.value) if known else None
        except ValueError as error:
            raise DamagedState("a stored reply cannot be read") from error

    def _ask_until_readable(self, request: Request, reply: type[ReplyT]) -> ReplyT:
        while True:
            message = self._send_until_answered(request)
            try:
                return read_reply(message, reply)
            except Failure as failure:
                request = request._replace(unreadable=request.unreadable + 1)
                if failure.cause in ABOUT_THE_TICKET or request.unreadable == ATTEMPTS:
                    raise

    def _send_until_answered(self, request: Request) -> BaseMessage:
        busy = broken = 0
        while True:
            stop_if_interrupted()
            if self._stopped.is_set():
                raise UserError(self._why_stopped)
            self._take_a_call()
            try:
                return self._count(self._connection.send_in_time(request))
            except Failure as failure:
                if failure.cause in BUSY:
                    busy += 1
                elif failure.cause in TRANSIENT:
                    broken += 1
                else:
                    raise
                too_long = failure.retry_after > LONGEST_RETRY_AFTER
                if busy == ATTEMPTS_WHILE_BUSY or broken == ATTEMPTS or too_long:
                    raise
                self._back_off(failure, earlier_waits=busy + broken - 1)

    def _take_a_call(self) -> None:
        """Retries count too: a call that times out may still be billed."""
        with self._counting:
            if self.cap is not None and self._sent >= self.cap:
                raise CallCapReached(f"the run stopped at its cap of {self.cap:,} model calls")
            self._sent += 1

    def _back_off(self, failure: Failure, earlier_waits: int) -> None:
        first = failure.retry_after or 1
        seconds = max(first, min(first * 2**earlier_waits, LONGEST_BACKOFF))
        if seconds >= WAIT_WORTH_TELLING:
            logging.getLogger(__name__).warning(
                "Waiting %d s: the endpoint %s.", seconds, failure.cause.value
            )
        wait(self._stopped, seconds)

    def _count(self, message: BaseMessage) -> BaseMessage:
        with self._counting:
            self.usage.calls += 1
            if tokens := getattr(message, "usage_metadata", None):
                self.usage.input_tokens += tokens["input_tokens"]
                self.usage.output_tokens += tokens["output_tokens"]
            if self._on_call:
                self._on_call(self.usage)
        return message
