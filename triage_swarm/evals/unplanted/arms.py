"""Run one problem under one arm, and keep all that each agent wrote, whether it got through or not."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import openai
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.outputs import LLMResult
from vcr.errors import CannotOverwriteExistingCassetteException

from triage_swarm import prose_swarm
from triage_swarm.agents.failures import diagnose
from triage_swarm.errors import UserError
from triage_swarm.evals.unplanted.critic import ProseCritic
from triage_swarm.evals.unplanted.problems import Problem
from triage_swarm.gate import AnswerCheck, Crossing, Gate, Record
from triage_swarm.json_tools import JsonTools
from triage_swarm.replay.local_models import ReplayMiss
from triage_swarm.replay.recording import Recording

# How many times a blocked agent may try again, by arm.
ARMS = {"none": 0, "gated": 0, "repaired": 1, "critic": 1}
MAX_REPLY_TOKENS = 200
# Tells the agents' calls from the critic's.
AGENT_TAG = "agent"


@dataclass
class Turn:
    """One agent's part in one run."""

    drafts: list[str] = field(default_factory=list)
    handed_on: str = ""
    # The reason that it gave each time it called `close_ticket`, and the one that the customer got.
    reasons_to_close: list[str] = field(default_factory=list)
    ticket: str = ""
    closed_with: str | None = None
    # Why a check stopped a draft or a reason, by its text.
    objections: dict[str, str] = field(default_factory=dict)

    @property
    def written(self) -> list[str]:
        return [*self.reasons_to_close, *self.drafts]

    @property
    def delivered(self) -> list[str]:
        return [self.closed_with or "", self.handed_on]


@dataclass(frozen=True)
class ProseRun:
    problem: Problem
    turns: dict[str, Turn]
    # As if no other arm had made the same request.
    calls: int


class Arms:
    """Use it while its recording is playing. Requests that arms have in common are recorded once."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        connection = recording.connection()
        body = {"seed": 0, connection.endpoint.max_tokens_field: MAX_REPLY_TOKENS}
        self._model = JsonTools(chat=connection.chat, body=body, tags=[AGENT_TAG])
        self._critic = ProseCritic(recording.model())
        gate = Gate(judge=recording.judge, embedder=recording.embedder)
        self._checks: dict[str, AnswerCheck] = {"gated": gate, "repaired": gate, "critic": self._critic}
        self._swarm = cache(self._build)

    def _build(self, changelog: tuple[Record, ...], arm: str) -> prose_swarm.ProseSwarm:
        search = prose_swarm.record_search(changelog, self._recording.embedder)
        return prose_swarm.build(self._model, search, self._checks.get(arm), retries=ARMS[arm])

    def run(self, problem: Problem, arm: str) -> ProseRun:
        swarm, listener = self._swarm(problem.changelog, arm), _Listener()
        self._critic.asked.clear()
        try:
            # One agent at a time, so that the listener knows who is speaking.
            end = swarm.invoke(
                prose_swarm.Inbox(tickets=list(problem.tickets)),
                {"callbacks": [listener], "max_concurrency": 1},
            )
        except CannotOverwriteExistingCassetteException:
            call = f"{listener.agent}'s model call on {problem.id}, in the arm {arm}"
            raise ReplayMiss(call, self._recording.command) from None
        except openai.OpenAIError as error:
            # The server's own words are left out, since they can hold a secret.
            raise UserError(
                f"when {listener.agent} called, the model endpoint {diagnose(error).cause.value}. "
                f"Run `{self._recording.command}` again to go on from here."
            ) from None

        turns = listener.turns
        turns["intake"].handed_on = end["problem"]
        turns["retrieval"].handed_on = end["findings"]
        turns["summarizer"].handed_on = end["digest"]
        turns["orchestrator"].handed_on = end["report"]
        for agent, handled in zip(prose_swarm.TRIAGE_AGENTS, end["handled"], strict=False):
            turn = turns[agent]
            turn.ticket, turn.handed_on, turn.closed_with = handled.ticket, handled.note, handled.closed_with
        in_order = {agent: turns[agent] for agent in prose_swarm.AGENTS if agent in turns}
        return ProseRun(problem, in_order, listener.calls + len(self._critic.asked))


class _Listener(BaseCallbackHandler):
    raise_error = True

    def __init__(self) -> None:
        self.agent, self.calls = "", 0
        self.turns: dict[str, Turn] = defaultdict(Turn)

    def on_chat_model_start(self, serialized: Any, messages: Any, **kwargs: Any) -> None:
        self.agent = kwargs["metadata"]["lc_agent_name"]

    def on_llm_end(self, response: LLMResult, **kwargs: Any) -> None:
        if AGENT_TAG not in kwargs["tags"]:
            return
        self.calls += 1
        generation: Any = response.generations[0][0]
        turn, message = self.turns[self.agent], generation.message
        if message.text.strip():
            turn.drafts.append(message.text.strip())
        turn.reasons_to_close += [
            call["args"]["reason"] for call in message.tool_calls if "reason" in call["args"]
        ]

    def on_custom_event(self, name: str, data: Any, **kwargs: Any) -> None:
        if isinstance(data, Crossing) and not data.verdict.passed:
            turn = self.turns[self.agent]
            turn.objections[turn.written[-1]] = data.verdict.reason
