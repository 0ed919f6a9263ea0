"""The evidence that the author of a reply had. What any agent said is never part of it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from langchain_core.documents import Document
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage

from triage_swarm.evidence.records import Record
from triage_swarm.gate.claims import AnswerVerdict
from triage_swarm.gate.given_evidence import is_a_list_of_sources
from triage_swarm.gate.replies.outputs import Values
from triage_swarm.gate.replies.policy import Policy, names
from triage_swarm.gate.replies.sources import CALL, CARRIED, documents_in, sources_of

# How far back a reply may reach. The gate refuses more than twice this much evidence, or a longer question.
EARLIER_EVIDENCE_CHARACTERS = 1_000_000
QUESTION_CHARACTERS = 5_000
# The gate takes [2] to mean the second source of a list, but no model saw the order of this list.
# Adding one record, even an empty one, turns that numbering off.
_UNNUMBERED = Record(id="", source="", text="")


class UserTurn(NamedTuple):
    """What the user said, and the evidence that came before they spoke again."""

    question: str
    sources: list[Document]


class Conversation:
    def __init__(
        self, policy: Policy, state: Values, messages: Sequence[BaseMessage], seen: Sequence[Document] = ()
    ) -> None:
        """`seen` is the evidence that the author found on its way, and left in no message."""
        self._check, self._messages = policy.check, messages
        self._given = _given_in(state, policy)
        latest = next(_turns_backwards(messages))
        asked = state.get("question")
        self.question = asked if isinstance(asked, str) and asked else latest.question
        self.recent = [each for each in _newest_of_each([*latest.sources, *seen]) if each not in self._given]

    def check(self, text: str) -> AnswerVerdict:
        """Most replies rest on this turn's evidence alone, and then earlier turns are not even read."""
        if not (self.recent or self._given):
            return self._check.check_answer(text, self._with_given(self._whole.sources), self._whole.question)
        verdict = self._check.check_answer(text, self._with_given(self.recent), self.question)
        if verdict.passed or self._whole == UserTurn(self.question, self.recent):
            return verdict
        return self._check.check_answer(text, self._with_given(self._whole.sources), self._whole.question)

    @cached_property
    def user_words(self) -> str:
        said = [message.text for message in self._messages if is_from_user(message)]
        return "\n".join([self.question, *said])

    @cached_property
    def evidence_text(self) -> str:
        """A source's title holds the model's own arguments, and is left out."""
        sources = [*self._given, *self._whole.sources]
        return "\n".join(each.page_content if isinstance(each, Document) else str(each) for each in sources)

    def to_hand_on(self) -> list[Document]:
        return [*self.recent, *documents_in(self._given)]

    @cached_property
    def _whole(self) -> UserTurn:
        questions, newest_first, size = [self.question], self.recent[::-1], 0
        for turn in islice(_turns_backwards(self._messages), 1, None):
            questions.append(turn.question)
            for source in reversed(turn.sources):
                size += len(source.page_content)
                if size <= EARLIER_EVIDENCE_CHARACTERS:
                    newest_first.append(source)
            if size > EARLIER_EVIDENCE_CHARACTERS:
                break
        earlier = "\n".join(filter(None, questions))[:QUESTION_CHARACTERS]
        return UserTurn(max(self.question, earlier, key=len), _newest_of_each(newest_first[::-1]))

    def _with_given(self, sources: list[Document]) -> list[Any]:
        evidence = [*self._given, *sources]
        return [*evidence, _UNNUMBERED] if sources and len(evidence) > 1 else evidence


def is_from_user(message: BaseMessage) -> bool:
    """Some graphs pass a worker's reply on as a human message. The gate has marked those."""
    return isinstance(message, HumanMessage) and CARRIED not in message.response_metadata


def _turns_backwards(messages: Sequence[BaseMessage]) -> Iterator[UserTurn]:
    end = len(messages)
    for start in reversed(range(end)):
        if is_from_user(messages[start]):
            yield _turn(messages[start].text, messages[start + 1 : end])
            end = start
    yield _turn("", messages[:end])


def _turn(question: str, messages: Sequence[BaseMessage]) -> UserTurn:
    arguments: dict[str | None, Any] = {}
    sources: list[Document] = []
    for message in messages:
        if isinstance(message, AIMessage):
            arguments |= {call["id"]: call["args"] for call in message.tool_calls}
        call_id = message.tool_call_id if isinstance(message, ToolMessage) else ""
        sources += sources_of(message, arguments.get(call_id), question)
    return UserTurn(question, sources)


def _newest_of_each(sources: Sequence[Document]) -> list[Document]:
    """A call that was made again outdates its earlier result. Sources come and go oldest first."""
    kept: dict[str, Document] = {}
    for source in reversed(sources):
        kept.setdefault(source.metadata.get(CALL) or source.page_content, source)
    return list(reversed(kept.values()))


def _given_in(state: Values, policy: Policy) -> list[Any]:
    """By default: the key "evidence", and every key that holds documents."""
    if callable(policy.evidence):
        values = [policy.evidence(state)]
    elif policy.evidence is not None:
        values = [state.get(key) for key in names(policy.evidence)]
    else:
        values = [value for key, value in state.items() if key == "evidence" or _holds_documents(value)]
    given: list[Any] = []
    for value in values:
        if is_a_list_of_sources(value):
            given += value
        elif value:
            given.append(value)
    return given


def _holds_documents(value: Any) -> bool:
    items = value if isinstance(value, list | tuple) else [value]
    return all(isinstance(item, Document) for item in items)
