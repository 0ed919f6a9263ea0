"""Ask a model or a node for its reply until one passes or the tries run out. Clients see no failed try."""

import asyncio
from collections.abc import Awaitable, Sequence
from typing import Any, NamedTuple, Protocol

from langchain_core.documents import Document
from langchain_core.runnables import RunnableConfig, RunnableLambda

from triage_swarm.gate.claims import AnswerVerdict, Claim
from triage_swarm.gate.crossing import Crossing
from triage_swarm.gate.replies.conversation import Conversation
from triage_swarm.gate.replies.drafts import Draft, Messages, Strings
from triage_swarm.gate.replies.editing import feedback, supported_part
from triage_swarm.gate.replies.outputs import Values, items_of, updates_in
from triage_swarm.gate.replies.person import Reviewed, ask, write_then_decide
from triage_swarm.gate.replies.policy import Policy, Unsupported
from triage_swarm.gate.replies.watcher import Watcher
from triage_swarm.gate.streams import Streams


class Author(Protocol):
    """A model or a node."""

    def write(self, config: RunnableConfig) -> Any: ...

    def awrite(self, config: RunnableConfig) -> Awaitable[Any]: ...

    def send_back(self, draft: Draft, feedback: str, watcher: Watcher) -> bool:
        """Prepare another try, or return False if there cannot be one."""


class BlockedReply(NamedTuple):
    draft: Draft
    conversation: Conversation
    verdict: AnswerVerdict
    crossing: Crossing


class RetryLoop:
    """One node's turn to speak. What `run` returns holds no reply that has not passed."""

    def __init__(
        self,
        policy: Policy,
        edge: str,
        state: Values,
        replies: Messages | Strings,
        author: Author,
        *,
        is_last: bool,
    ) -> None:
        """`is_last` says that no other node of this graph builds on the reply."""
        self._policy, self._edge, self._state = policy, edge, state
        self._replies, self._author = replies, author
        self._streams, self._watcher = Streams(), Watcher()
        self._hands_on = self._streams.is_in_a_subgraph or not is_last
        self._retries_left = policy.retries
        self._crossings: list[Crossing] = []

    def run(self) -> Reviewed:
        if self._policy.on_fail != "interrupt":
            return self._show(self._write())
        with self._streams.hidden() as config:
            reviewed = self._with_a_person().invoke({}, config)
        return self._show(reviewed)

    async def arun(self) -> Reviewed:
        if self._policy.on_fail != "interrupt":
            reviewed = await self._awrite()
        else:
            with self._streams.hidden() as config:
                reviewed = await self._with_a_person().ainvoke({}, config)
        return await asyncio.to_thread(self._show, reviewed)

    def _write(self, _: Any = None) -> Reviewed:
        while True:
            with self._streams.hidden(self._watcher) as config:
                output = self._author.write(config)
            if reviewed := self._review(output):
                return reviewed

    async def _awrite(self, _: Any = None) -> Reviewed:
        while True:
            with self._streams.hidden(self._watcher) as config:
                output = await self._author.awrite(config)
            # The judge would hold up the event loop.
            if reviewed := await asyncio.to_thread(self._review, output):
                return reviewed

    def _review(self, output: Any) -> Reviewed | None:
        """Return None if the author is to try again."""
        drafts = self._replies.drafts(output, self._watcher.written)
        seen = [*self._watcher.sources, *_documents_written(output)]
        conversations = [self._conversation(draft, seen) for draft in drafts]
        failures = [failure for failure in map(self._check, drafts, conversations) if failure]
        if self._send_back([failure for failure in failures if not failure.draft.is_aside]):
            return None
        if self._hands_on and drafts and not drafts[-1].is_aside:
            output = self._replies.hand_on(output, conversations[-1].to_hand_on(), self._watcher.written)
        asks = self._policy.on_fail == "interrupt"
        held = [failure.crossing for failure in failures if asks and not failure.draft.is_aside]
        texts = {each.draft.text: self._instead(each) for each in failures if each.crossing not in held}
        return Reviewed(output=self._replies.replace(output, texts), crossings=self._crossings, held=held)

    def _conversation(self, draft: Draft, seen: list[Document]) -> Conversation:
        messages = [*self._replies.history, *draft.after]
        return Conversation(self._policy, self._state, messages, [*seen, *draft.own_sources])

    def _check(self, draft: Draft, conversation: Conversation) -> BlockedReply | None:
        if draft.text.strip() in ("", self._policy.withheld):
            return None
        verdict = conversation.check(draft.text)
        crossing = Crossing(edge=self._edge, claim=Claim(text=draft.text), verdict=verdict)
        self._crossings.append(crossing)
        self._streams.announce(crossing)
        return None if verdict.passed else BlockedReply(draft, conversation, verdict, crossing)

    def _send_back(self, failures: Sequence[BlockedReply]) -> bool:
        if not (failures and self._retries_left):
            return False
        self._retries_left -= 1
        told = feedback([failure.verdict for failure in failures])
        return self._author.send_back(failures[0].draft, told, self._watcher)

    def _instead(self, failure: BlockedReply) -> str:
        draft, policy = failure.draft, self._policy
        if draft.is_aside or (policy.on_fail == "drop" and not draft.is_structured):
            rest = supported_part(draft.text, failure.verdict, failure.conversation.check)
            return rest if draft.is_aside else rest or policy.withheld
        if policy.on_fail == "raise":
            raise Unsupported(failure.crossing)
        return policy.withheld

    def _with_a_person(self) -> Any:
        return write_then_decide(RunnableLambda(self._write, self._awrite), self._decide)

    def _decide(self, reviewed: Reviewed) -> Reviewed:
        texts = {}
        for crossing in reviewed["held"]:
            answer = ask(crossing)
            if answer is not True:
                texts[crossing.claim.text] = answer or self._policy.withheld
        output = self._replies.replace(reviewed["output"], texts)
        return Reviewed(output=output, crossings=reviewed["crossings"], held=[])

    def _show(self, reviewed: Reviewed) -> Reviewed:
        if self._watcher.written or reviewed["crossings"]:
            self._streams.show(self._replies.to_show(reviewed["output"]))
        return reviewed


def _documents_written(output: Any) -> list[Document]:
    values = [value for update in updates_in(output) for value in update.values()]
    return [item for value in values for item in items_of(value) if isinstance(item, Document)]
