"""Gate the replies of a node of any graph.

The check runs inside the sender's own step. A node after it would see a reply only once LangGraph had
stored it, streamed it, and let routers, `Command`s and `Send`s carry it off.
"""

import dataclasses
from typing import Any, cast
from uuid import uuid4

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langgraph.errors import ParentCommand
from langgraph.graph import END, StateGraph
from langgraph.types import Command, Send

from triage_swarm.gate.replies.drafts import Draft, Messages, Strings
from triage_swarm.gate.replies.outputs import (
    Values,
    change_updates,
    items_of,
    messages_in,
    values_of,
    with_values,
)
from triage_swarm.gate.replies.person import Reviewed
from triage_swarm.gate.replies.policy import Policy, names
from triage_swarm.gate.replies.retry_loop import RetryLoop
from triage_swarm.gate.replies.watcher import Watcher

FEEDBACK = "feedback"
# In a node's metadata: the keys that are gated.
GATED = "gated_keys"


def gate_sender(
    builder: StateGraph[Any, Any, Any, Any],
    sender: str,
    receivers: list[str],
    policy: Policy,
    key: str,
    *,
    holds_messages: bool,
    verdicts: str | None,
) -> None:
    _refuse_unsafe(builder, sender, receivers, policy, key)
    spec = builder.nodes[sender]
    node = cast(Runnable[Any, Any], spec.runnable)
    unrouted = [receiver for receiver in receivers if not _may_reach(builder, sender, receiver)]
    reads = builder.schemas[spec.input_schema]

    def review(state: Any, author: _Node) -> RetryLoop:
        values, edge = values_of(state), f"{sender}:{'+'.join(receivers)}"
        replies = Messages(key, values, sender, policy.ignore) if holds_messages else Strings(key, values)
        return RetryLoop(policy, edge, values, replies, author, is_last=receivers == [END])

    def finish(reviewed: Reviewed) -> Any:
        output = reviewed["output"]
        if verdicts:
            output = _with_update(output, {verdicts: reviewed["crossings"]})
        # A plain edge would fire as well as a `Command` that the sender has not declared.
        return [*items_of(output), Command(goto=unrouted)] if unrouted and not _routes(output) else output

    if holds_messages:
        feedback_key = key
    elif FEEDBACK in reads:
        feedback_key = FEEDBACK
    else:
        feedback_key = "messages"

    def run(state: Any) -> Any:
        return finish(review(state, _Node(node.invoke, state, feedback_key)).run())

    async def arun(state: Any) -> Any:
        return finish(await review(state, _Node(node.ainvoke, state, feedback_key)).arun())

    gated = RunnableLambda(run, arun, name=f"gate_{sender}")
    # LangGraph looks here for a subgraph, to draw it and to read its state.
    gated.deps = [node]
    metadata = spec.metadata or {}
    builder.nodes[sender] = dataclasses.replace(
        spec,
        runnable=gated,
        metadata={**metadata, GATED: [*metadata.get(GATED, []), key]},
        ends=_with_ends(spec.ends, unrouted),
    )


class _Node:
    """A node as an author. What it is told about a blocked reply is in its input, and never in the state."""

    def __init__(self, invoke: Any, state: Any, feedback_key: str) -> None:
        self._invoke, self._state, self._input, self._key = invoke, state, state, feedback_key
        self._kept: list[BaseMessage] = []
        self._private: list[BaseMessage] = []

    def write(self, config: RunnableConfig) -> Any:
        try:
            return self._as_one_try(self._invoke(self._input, config))
        except ParentCommand as hand_off:
            return self._as_one_try(_own_command(hand_off))

    async def awrite(self, config: RunnableConfig) -> Any:
        try:
            return self._as_one_try(await self._invoke(self._input, config))
        except ParentCommand as hand_off:
            return self._as_one_try(_own_command(hand_off))

    def send_back(self, draft: Draft, feedback: str, watcher: Watcher) -> bool:
        """A node that ran a tool would run it again, unless it can be shown that it already has."""
        kept = [] if self._key == FEEDBACK else list(draft.after)
        answered = {each.tool_call_id for each in kept if isinstance(each, ToolMessage)}
        if not answered >= set(watcher.tool_calls):
            return False
        if self._key == FEEDBACK:
            self._input = with_values(self._state, {FEEDBACK: f"Your last reply: {draft.text}\n\n{feedback}"})
            return True
        if self._key not in values_of(self._state):
            return False
        self._kept = [each.model_copy(update={"id": each.id or str(uuid4())}) for each in kept]
        self._private = [AIMessage(draft.text, id=str(uuid4())), HumanMessage(feedback, id=str(uuid4()))]
        messages = [*items_of(values_of(self._state)[self._key]), *self._kept, *self._private]
        self._input = with_values(self._state, {self._key: messages})
        return True

    def _as_one_try(self, output: Any) -> Any:
        """Make a later try's output look as if the node had got it right at once."""
        if self._input is self._state:
            return output
        private = {message.id for message in self._private}
        returned = {message.id for message in messages_in(output, self._key)} if self._private else set()

        def change(update: Values) -> Values:
            if self._key not in update:
                return {}
            if self._key == FEEDBACK:
                return {FEEDBACK: values_of(self._state).get(FEEDBACK)}
            items = [item for item in items_of(update[self._key]) if getattr(item, "id", None) not in private]
            return {self._key: [*(each for each in self._kept if each.id not in returned), *items]}

        return change_updates(output, change)


def _own_command(hand_off: ParentCommand) -> Command[Any]:
    """A subgraph hands off to this graph by raising, which would carry its messages past the check."""
    command: Command[Any] = hand_off.args[0]
    return dataclasses.replace(command, graph=None)


def _routes(output: Any) -> bool:
    return any(isinstance(each, Send) or getattr(each, "goto", None) for each in items_of(output))


def _with_update(output: Any, update: Values) -> Any:
    if isinstance(output, dict):
        return {**output, **update}
    return [*items_of(output), Command(update=update)]


def _with_ends(ends: Any, more: list[str]) -> Any:
    return {**ends, **dict.fromkeys(more, "")} if isinstance(ends, dict) else (*(ends or ()), *more)


def _may_reach(builder: StateGraph[Any, Any, Any, Any], sender: str, receiver: str) -> bool:
    branches = builder.branches[sender].values()
    return (
        (sender, receiver) in builder.edges
        or any(sender in starts and end == receiver for starts, end in builder.waiting_edges)
        or any(branch.ends is None or receiver in branch.ends.values() for branch in branches)
        or receiver in (builder.nodes[sender].ends or ())
    )


def _refuse_unsafe(
    builder: StateGraph[Any, Any, Any, Any], sender: str, receivers: list[str], policy: Policy, key: str
) -> None:
    if sender not in builder.nodes:
        raise ValueError(f"there is no node {sender!r}; add the sender, and then gate it")
    spec = builder.nodes[sender]
    if key in (spec.metadata or {}).get(GATED, ()):
        raise ValueError(f"{sender!r} already has a gate on {key!r}; list all its receivers in one call")
    if policy.evidence is not None and not callable(policy.evidence):
        for wanted in names(policy.evidence):
            if wanted == key:
                raise ValueError(f"{key!r} cannot be its own evidence; tool results in it count already")
            if wanted not in builder.schemas[spec.input_schema]:
                raise ValueError(f"{sender!r} does not read the key {wanted!r}; add it to the node's input")
