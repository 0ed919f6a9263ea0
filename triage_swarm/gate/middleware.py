"""The gate for LangChain's `create_agent`."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse, ToolCallRequest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool

from triage_swarm.gate.core import Gate
from triage_swarm.gate.crossing import admit_to_checkpoints
from triage_swarm.gate.replies.drafts import STRUCTURED, Draft, Messages
from triage_swarm.gate.replies.policy import (
    RETRIES,
    WITHHELD,
    AnswerCheck,
    EvidenceSource,
    OnFail,
    Policy,
    names,
)
from triage_swarm.gate.replies.retry_loop import RetryLoop
from triage_swarm.gate.replies.sources import carrying
from triage_swarm.gate.replies.tool_calls import ToolRun, refused_rounds
from triage_swarm.gate.replies.watcher import Watcher

ToolOrName = str | BaseTool | Callable[..., Any]


class GateMiddleware(AgentMiddleware[Any, Any, Any]):
    """Lets a reply out only when the conversation's tool results and documents support it.

    A blocked reply goes back to the model with the reasons, `retries` times. Then `on_fail` decides:
    "withhold" says `withheld` instead, "drop" cuts the unsupported sentences, "raise" raises `Unsupported`,
    and "interrupt" asks a person.

    `actions` names the tools with side effects, which run only if their arguments are supported. `ignore`
    names arguments, and fields of a structured response, that claim nothing. `evidence` gives more sources:
    a state key, several, or a function of the state.
    """

    def __init__(
        self,
        gate: AnswerCheck | None = None,
        *,
        actions: ToolOrName | Sequence[ToolOrName] = (),
        evidence: EvidenceSource | None = None,
        retries: int = RETRIES,
        on_fail: OnFail = "withhold",
        withheld: str = WITHHELD,
        ignore: str | Sequence[str] = (),
    ) -> None:
        super().__init__()
        check: Any = Gate() if gate is None else gate
        self._policy = Policy(check, evidence, retries, on_fail, withheld, names(ignore))
        given = [actions] if isinstance(actions, str | BaseTool) or callable(actions) else list(actions)
        self._actions = {_name_of(action) for action in given}
        self._typed_names = {action for action in given if isinstance(action, str)}
        admit_to_checkpoints()

    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[..., Any]) -> ModelResponse[Any]:
        return _as_response(self._review(request, handler).run()["output"])

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[..., Awaitable[Any]]
    ) -> ModelResponse[Any]:
        return _as_response((await self._review(request, handler).arun())["output"])

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[..., Any]) -> Any:
        run = ToolRun(self._policy, request)
        if self._is_an_action(request) and (refusal := run.refusal()):
            return refusal
        with run.watched():
            output = handler(request)
        return run.reviewed(output)

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Callable[..., Awaitable[Any]]) -> Any:
        run = ToolRun(self._policy, request)
        if self._is_an_action(request) and (refusal := await asyncio.to_thread(run.refusal)):
            return refusal
        with run.watched():
            output = await handler(request)
        return await asyncio.to_thread(run.reviewed, output)

    def _review(self, request: ModelRequest[Any], handler: Callable[..., Any]) -> RetryLoop:
        policy = self._policy
        replies = Messages("messages", request.state, ignore=policy.ignore)
        is_out_of_tries = refused_rounds(replies.history) > policy.retries
        model = _ModelCall(request, handler, self._actions if is_out_of_tries else (), policy.withheld)
        return RetryLoop(policy, "model:user", request.state, replies, model, is_last=True)

    def _is_an_action(self, request: ToolCallRequest) -> bool:
        # A misspelt name would leave its tool unguarded.
        tools = [tool.name for tool in request.runtime.tools]
        if unknown := sorted(self._typed_names - {*tools}):
            raise ValueError(
                f"`actions` names {unknown[0]!r}, but the agent's tools are: {', '.join(tools)}. "
                "For a tool that is added while the agent runs, give the tool itself."
            )
        return request.tool_call["name"] in self._actions


@dataclass
class _ModelCall:
    """The model as an author. What it is told about a blocked reply stays out of the agent's state."""

    request: ModelRequest[Any]
    handler: Callable[..., Any]
    # The actions that it has run out of tries for. Asking for one again ends the turn.
    barred: Collection[str]
    withheld: str

    def write(self, config: RunnableConfig) -> dict[str, Any]:
        return self._as_update(self.handler(self.request))

    async def awrite(self, config: RunnableConfig) -> dict[str, Any]:
        return self._as_update(await self.handler(self.request))

    def send_back(self, draft: Draft, feedback: str, watcher: Watcher) -> bool:
        messages = [*self.request.messages, AIMessage(draft.text), HumanMessage(feedback)]
        self.request = self.request.override(messages=messages)
        return True

    def _as_update(self, response: ModelResponse[Any]) -> dict[str, Any]:
        calls = [call for each in response.result if isinstance(each, AIMessage) for call in each.tool_calls]
        if any(call["name"] in self.barred for call in calls):
            return {"messages": [AIMessage(self.withheld)], STRUCTURED: None}
        # No tool has run: a tool message here only repeats the model's structured response.
        messages = [carrying(each, []) if isinstance(each, ToolMessage) else each for each in response.result]
        return {"messages": messages, STRUCTURED: response.structured_response}


def _as_response(update: dict[str, Any]) -> ModelResponse[Any]:
    return ModelResponse(result=update["messages"], structured_response=update[STRUCTURED])


def _name_of(action: ToolOrName) -> str:
    if isinstance(action, str):
        return action
    return action.name if isinstance(action, BaseTool) else action.__name__
