"""Open an eval's recordings: its chat model, embedder and entailment judge, replayed or being recorded."""

import datetime as dt
import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from langchain_core.messages import BaseMessage
from langsmith import tracing_context
from vcr.errors import CannotOverwriteExistingCassetteException
from vcr.patch import PATCHER_NAMES

from triage_swarm.agents.connection import EndpointConnection, Prompt, Request
from triage_swarm.agents.endpoint import Endpoint
from triage_swarm.agents.failures import Cause, Failure
from triage_swarm.agents.model import ChatModel, ModelFault
from triage_swarm.agents.reply_parsing import UnusableReply
from triage_swarm.agents.ticket_model import TicketModel
from triage_swarm.errors import UserError
from triage_swarm.evidence.embeddings import Embedder, LocalEmbedder
from triage_swarm.gate.judge import Judge
from triage_swarm.gate.nli import NliJudge
from triage_swarm.replay.cassette import ChatCassette
from triage_swarm.replay.lines import RecordedLines
from triage_swarm.replay.local_models import RecordedEmbedder, RecordedJudge, ReplayMiss
from triage_swarm.shipped_files import shipped

# Replay never opens a connection, and the reserved name .invalid could not be resolved if it tried.
NOWHERE = "http://replay.invalid/v1"
MAX_REPLY_TOKENS = 160
LIKELIEST_TOKENS = 5


class FirstToken(Request):
    """Asks how a reply in plain text would begin. It has no use for a schema."""


class RecordedConnection(EndpointConnection):
    """Always sends the same settings, since a cassette files its replies under them."""

    def __init__(self, endpoint: Endpoint, command: str) -> None:
        super().__init__(endpoint)
        self._command = command

    def send(self, request: Request) -> BaseMessage:
        limit = self.endpoint.max_tokens_field
        body: dict[str, Any] = {"response_format": request.response_format(), limit: MAX_REPLY_TOKENS}
        if isinstance(request, FirstToken):
            body = {"logprobs": True, "top_logprobs": LIKELIEST_TOKENS, limit: 1}
        # A new seed makes a retry a new request, to a server's cache and to a cassette.
        body["seed"] = self.endpoint.seed + 1000 * request.unreadable
        try:
            return self.chat.invoke(request.messages(with_schema=False), extra_body=body)
        except CannotOverwriteExistingCassetteException:
            call = f"{request.agent}'s model call on {request.prompt.material[:80]!r}"
            raise ReplayMiss(call, self._command) from None


class CassetteModel(ChatModel):
    """Under a cassette, a miss or a failed call stops the eval. Neither may pass for an agent's fallback."""

    def __init__(self, endpoint: Endpoint, command: str) -> None:
        super().__init__(RecordedConnection(endpoint, command))
        self._command = command

    def begin_run(self, tickets: int) -> None:
        """An eval has no cap: one model serves all its runs, and its rivals too."""

    def first_tokens(self, agent: str, prompt: Prompt) -> dict[str, float]:
        """The likeliest first tokens of a reply, with their probabilities. Empty if the endpoint has none."""
        try:
            message = self._send_until_answered(FirstToken(agent, prompt, schema={}))
        except Failure as failure:
            if failure.cause in (Cause.REJECTED, Cause.FORBIDDEN):
                return {}
            raise self.give_up(agent, failure) from None
        tokens = (message.response_metadata.get("logprobs") or {}).get("content")
        likeliest = tokens[0].get("top_logprobs") if tokens else None
        return {each["token"]: math.exp(each["logprob"]) for each in likeliest or []}

    def give_up(self, agent: str, failure: Failure) -> Exception:
        if isinstance(failure, UnusableReply):
            # It is on the cassette, and an eval counts it among its results.
            return ModelFault(f"when {agent} called, the model endpoint {failure.cause.value}")
        return UserError(
            f"{super().give_up(agent, failure)}. Run `{self._command}` again to go on from here."
        )


class Recording:
    """Replays by default. With `record_from`, adds what is missing. With `live_checks`, replays only chat."""

    def __init__(
        self,
        name: str,
        folder: Path | None = None,
        record_from: Endpoint | None = None,
        live_checks: bool = False,
    ) -> None:
        folder = (folder or shipped("evals/cassettes")) / name
        self.command = f"triage-swarm eval {name} --record"
        parts = ("chat", "embeddings", "entailment", "tickets")
        self.chat, self.vectors, self.scores, self.ticket_scores = self.files = [
            RecordedLines(folder / f"{part}.jsonl") for part in parts
        ]
        self.is_recording, self._live_checks = record_from is not None, live_checks
        local_embedder, local_judge = LocalEmbedder(), NliJudge()
        if record_from:
            today = dt.date.today().isoformat()
            same_model = self.chat.header.get("model") == record_from.model
            self.chat.start_recording(
                self.chat.header if same_model else {"model": record_from.model, "date": today}
            )
            self.vectors.start_recording({"model": local_embedder.name})
            self.scores.start_recording({"model": local_judge.name})
        elif not self.chat.header:
            raise ReplayMiss(f"the {name} eval in {folder}", self.command)
        self._endpoint = record_from or Endpoint(base_url=NOWHERE, model=self.chat.header["model"])
        self._models: dict[Endpoint, CassetteModel] = {}
        self.embedder: Embedder = local_embedder
        self.judge: Judge = local_judge
        if self.is_recording or not live_checks:
            self.embedder = RecordedEmbedder(
                self.vectors, self.command, local_embedder if record_from else None
            )
            self.judge = RecordedJudge(self.scores, self.command, local_judge if record_from else None)

    @cached_property
    def ticket_judge(self) -> Judge:
        """Only an eval that runs the swarm has this recording."""
        local = TicketModel()
        if self.is_recording:
            self.ticket_scores.start_recording({"model": local.name})
            return RecordedJudge(self.ticket_scores, self.command, local)
        return local if self._live_checks else RecordedJudge(self.ticket_scores, self.command)

    def model(self, temperature: float = 0.0, seed: int = 0, name: str | None = None) -> CassetteModel:
        """`name` picks another model at the same endpoint."""
        settings = {"temperature": temperature, "seed": seed, "model": name or self._endpoint.model}
        endpoint = self._endpoint.model_copy(update=settings)
        if endpoint not in self._models:
            self._models[endpoint] = CassetteModel(endpoint, self.command)
        return self._models[endpoint]

    def connection(self) -> EndpointConnection:
        """For a graph that calls LangChain's chat model itself."""
        return EndpointConnection(self._endpoint)

    @contextmanager
    def playing(self) -> Iterator["Recording"]:
        """vcrpy patches the whole process, so only one recording can play at a time."""
        cassette = ChatCassette.use(
            path=self.chat.path,
            lines=self.chat,
            record_mode="new_episodes" if self.is_recording else "none",
            skip_patchers=[name for name in PATCHER_NAMES if not name.startswith("httpx")],
        )
        with cassette, tracing_context(enabled=False):
            yield self

    def prune(self) -> None:
        """Drop what this process did not use. Call it only after a complete recording."""
        for file in self.files:
            if file.header:
                file.prune()

    def described(self) -> str:
        return f"{self.chat.header['model']}, recorded {self.chat.header['date']}"

    def provenance(self) -> dict[str, Any]:
        """What the replies came from, read from the recorded calls themselves."""
        lines = self.chat.lines()
        servers = {json.loads(line["response"]).get("system_fingerprint") or "unnamed" for line in lines}
        return {
            "model": self.chat.header["model"],
            "server": self.chat.header.get("server", "unnamed"),
            "server_builds": sorted(servers),
            "temperatures": sorted({line["request"].get("temperature", 1) for line in lines}),
            "seeds": sorted({line["request"]["seed"] for line in lines if "seed" in line["request"]}),
            "date": self.chat.header["date"],
            "calls": len(lines),
            "embeddings": self.vectors.header["model"],
            "entailment": self.scores.header["model"],
        }
