"""One tool call of an agent with the middleware: whether it may run, and what its result is evidence of."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from langchain_core.documents import Document
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.prebuilt.tool_node import ToolCallRequest

from triage_swarm.gate.claims import Claim, Verdict
from triage_swarm.gate.crossing import Crossing
from triage_swarm.gate.replies.actions import check_call
from triage_swarm.gate.replies.conversation import Conversation, is_from_user
from triage_swarm.gate.replies.editing import reasons, supported_part
from triage_swarm.gate.replies.outputs import Values, change_items, change_updates, messages_in, values_of
from triage_swarm.gate.replies.person import ask
from triage_swarm.gate.replies.policy import Policy, Unsupported
from triage_swarm.gate.replies.sources import carrying, result_text, tool_sources
from triage_swarm.gate.replies.watcher import Watcher
from triage_swarm.gate.streams import Streams

# In a tool message's `response_metadata`.
REFUSED = "gate_refused"


class ToolRun:
    def __init__(self, policy: Policy, request: ToolCallRequest) -> None:
        self._policy, self._request, self._call = policy, request, request.tool_call
        self._state = values_of(request.state)
        self._messages = messages_in(self._state)
        self._streams, self._watcher = Streams(request.runtime.config), Watcher()
        # The result of such a tool ends the run, and so is the reply.
        self._is_direct = bool(request.tool and request.tool.return_direct)

    def refusal(self) -> ToolMessage | None:
        """Return what the model is told in place of a result, or None if the call may run."""
        name, arguments, tool = self._call["name"], self._call["args"], self._request.tool
        schema = convert_to_openai_tool(tool)["function"]["parameters"] if tool else {}
        conversation = Conversation(self._policy, self._state, self._messages)
        verdict = check_call(arguments, schema, conversation, self._policy.ignore)
        text = f"{name}({json.dumps(arguments, ensure_ascii=False, default=str)})"
        crossing = self._announce(f"model:{name}", text, verdict)
        if verdict.passed:
            return None
        told = f"{name} was not run, because the evidence does not support it:\n{reasons(verdict)}"
        if self._is_direct or refused_rounds(self._messages) >= self._policy.retries:
            answer = self._last_resort(crossing)
            if answer is True:
                return None
            told = answer or (self._policy.withheld if self._is_direct else told)
        refusal = ToolMessage(
            told, name=name, tool_call_id=self._call["id"], status="error", response_metadata={REFUSED: True}
        )
        return carrying(refusal, [Document(f"The call to {name} was refused.", metadata={"source": name})])

    @contextmanager
    def watched(self) -> Iterator[None]:
        # The tool is given this very dict, whatever request the middleware passes on.
        config = self._request.runtime.config
        before = config.get("callbacks")
        config["callbacks"] = self._streams.hiding_callbacks(self._watcher, show_result=not self._is_direct)
        try:
            yield
        finally:
            config["callbacks"] = before

    def reviewed(self, output: Any) -> Any:
        if isinstance(output, ToolMessage):
            return self._review(output)
        if isinstance(output, list):
            return [self.reviewed(each) for each in output]

        def review_messages(update: Values) -> Values:
            if "messages" not in update:
                return {}
            return {"messages": change_items(update["messages"], self._review)}

        return change_updates(output, review_messages)

    def _review(self, result: Any) -> Any:
        if not (isinstance(result, ToolMessage) and result.tool_call_id == self._call["id"]):
            return result
        if not (self._watcher.written or self._is_direct):
            return result
        text = result_text(result)
        sources = tool_sources(result, self._call["args"], written=self._watcher.written)
        if sources[0].page_content == text:
            return result
        # It holds a model's words, such as a sub-agent's. The evidence behind them stands in for them.
        result = carrying(result, [*self._watcher.sources, *sources])
        return self._as_reply(result, text) if self._is_direct else result

    def _as_reply(self, result: ToolMessage, text: str) -> ToolMessage:
        conversation = Conversation(self._policy, self._state, [*self._messages, result])
        verdict = conversation.check(text)
        crossing = self._announce(f"{self._call['name']}:user", text, verdict)
        if verdict.passed:
            return result
        # Resuming from a pause here would run the tool again, so nobody is asked.
        if self._policy.on_fail == "raise":
            raise Unsupported(crossing)
        rest = supported_part(text, verdict, conversation.check) if self._policy.on_fail == "drop" else ""
        return result.model_copy(update={"content": rest or self._policy.withheld})

    def _last_resort(self, crossing: Crossing) -> bool | str:
        if self._policy.on_fail == "raise":
            raise Unsupported(crossing)
        return self._policy.on_fail == "interrupt" and ask(crossing)

    def _announce(self, edge: str, text: str, verdict: Verdict) -> Crossing:
        crossing = Crossing(edge=edge, claim=Claim(text=text), verdict=verdict)
        self._streams.announce(crossing)
        return crossing


def refused_rounds(messages: Sequence[BaseMessage]) -> int:
    """Count the model's tries, since the user last spoke, in which a call was refused."""
    rounds, was_refused = 0, False
    for message in reversed(messages):
        if is_from_user(message):
            break
        if isinstance(message, AIMessage) and was_refused:
            rounds, was_refused = rounds + 1, False
        elif REFUSED in message.response_metadata:
            was_refused = True
    return rounds
