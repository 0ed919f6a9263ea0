"""Find the replies in what a node returned, and put other words in their place."""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from langchain_core.documents import Document
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage, convert_to_messages

from triage_swarm.gate.replies.editing import with_text
from triage_swarm.gate.replies.fields import as_reply
from triage_swarm.gate.replies.outputs import (
    Values,
    change_items,
    change_updates,
    items_of,
    messages_in,
    written_to,
)
from triage_swarm.gate.replies.sources import CARRIED, carrying, sources_of

STRUCTURED = "structured_response"


class Draft(NamedTuple):
    text: str
    # The new messages that came before it.
    after: Sequence[BaseMessage] = ()
    # Words beside a tool call. The call must go on, so they are cut and never sent back.
    is_aside: bool = False
    is_structured: bool = False
    # The evidence that came within its own message.
    own_sources: Sequence[Document] = ()


class Strings:
    """A key that holds one reply, or a list of them."""

    def __init__(self, key: str, state: Values) -> None:
        self.key, self._state = key, state
        self._messages = Messages("messages", state)
        self.history = self._messages.history

    def drafts(self, output: Any, written: Sequence[str]) -> list[Draft]:
        texts = written_to(output, self.key)
        if odd := [text for text in texts if not isinstance(text, str)]:
            raise TypeError(
                f"the state key {self.key!r} must hold text, not {type(odd[0]).__name__}; "
                "for a message, write its `.text`"
            )
        earlier = self._state.get(self.key)
        already_there = earlier if isinstance(earlier, list) else []
        # A copy of the reply among the messages does not come before it.
        new = self._messages.new_messages(output)
        after = list(takewhile(lambda message: message.text not in texts, new))
        return [Draft(text, after) for text in texts if text not in already_there]

    def replace(self, output: Any, texts: Mapping[str, str]) -> Any:
        return self._messages.replace(output, texts)

    def hand_on(self, output: Any, sources: Sequence[Document], written: Sequence[str]) -> Any:
        """A string has nowhere to carry evidence."""
        return output

    def to_show(self, output: Any) -> list[BaseMessage]:
        texts = written_to(output, self.key)
        copies = [each for each in self._messages.new_messages(output) if each.text in texts]
        return copies or [AIMessage(text) for text in texts[-1:]]


class Messages:
    """A key that holds a conversation. A node may return all of it, or only what it adds."""

    def __init__(self, key: str, state: Values, author: str = "", ignore: Sequence[str] = ()) -> None:
        self.key, self._state, self._author, self._ignore = key, state, author, ignore
        self.history = messages_in(state, key)
        self._by_id = {message.id: message for message in self.history if message.id}

    def new_messages(self, output: Any) -> list[BaseMessage]:
        return convert_to_messages([item for item in written_to(output, self.key) if self._is_new(item)])

    def drafts(self, output: Any, written: Sequence[str]) -> list[Draft]:
        new = self.new_messages(output)
        drafts = [
            Draft(
                message.text,
                after=new[:place],
                is_aside=bool(getattr(message, "tool_calls", None)),
                own_sources=sources_of(message),
            )
            for place, message in enumerate(new)
            if self._is_reply(message, written)
        ]
        if drafts and (structured := self._structured(output)):
            *drafts, last = drafts
            text = as_reply(structured, self._ignore)
            # Unless it came as a tool call, the message's own text is the same data as JSON.
            if last.is_aside:
                drafts.append(last)
            drafts.append(last._replace(text=text, is_aside=False, is_structured=True))
        return drafts

    def replace(self, output: Any, texts: Mapping[str, str]) -> Any:
        """Exact copies of a text, under other keys, are replaced with it."""

        def in_message(item: Any) -> Any:
            if item is None or not self._is_new(item):
                return item
            [message] = convert_to_messages([item])
            is_blocked = message.text in texts and not isinstance(message, ToolMessage)
            return with_text(message, texts[message.text]) if is_blocked else item

        def in_copy(item: Any) -> Any:
            if isinstance(item, BaseMessage):
                return in_message(item)
            return texts.get(item, item) if isinstance(item, str) else item

        def change(update: Values) -> Values:
            return {
                key: change_items(value, in_message if key == self.key else in_copy)
                for key, value in update.items()
                if key == self.key or any(in_copy(item) is not item for item in items_of(value))
            }

        structured = self._structured(output)
        if structured and (text := as_reply(structured, self._ignore)) in texts:
            output = self._without_structured(output, texts[text])
        return change_updates(output, change) if texts else output

    def hand_on(self, output: Any, sources: Sequence[Document], written: Sequence[str]) -> Any:
        """Attach evidence to the last reply, for whoever builds on it."""
        replies = [message for message in self.new_messages(output) if self._is_reply(message, written)]
        if not replies or not (sources or isinstance(replies[-1], HumanMessage)):
            return output

        def attach(item: Any) -> Any:
            is_last = item is not None and convert_to_messages([item]) == replies[-1:]
            return carrying(replies[-1], sources) if is_last else item

        return change_updates(
            output,
            lambda update: {self.key: change_items(update[self.key], attach)} if self.key in update else {},
        )

    def to_show(self, output: Any) -> list[BaseMessage]:
        return self.new_messages(output)

    def _is_new(self, item: Any) -> bool:
        [message] = convert_to_messages([item])
        if not message.id:
            return not any(item is earlier for earlier in items_of(self._state.get(self.key)))
        return message.id not in self._by_id or self._by_id[message.id].content != message.content

    def _is_reply(self, message: BaseMessage, written: Sequence[str]) -> bool:
        """A human message is the node's own if it bears the node's name, or a model in the node wrote it."""
        if not isinstance(message, HumanMessage):
            return isinstance(message, AIMessage) or getattr(message, "role", None) == "assistant"
        is_marked = message.name == self._author or CARRIED in message.response_metadata
        return is_marked or message.text.strip() in map(str.strip, written)

    def _structured(self, output: Any) -> list[Any]:
        return [each for each in written_to(output, STRUCTURED) if each is not self._state.get(STRUCTURED)]

    def _without_structured(self, output: Any, text: str) -> Any:
        """The model's last message holds the data, and a tool message after it may repeat it."""

        def change(update: Values) -> Values:
            if STRUCTURED not in update:
                return {}
            messages = convert_to_messages(items_of(update.get(self.key)))
            last = max(place for place, message in enumerate(messages) if isinstance(message, AIMessage))
            instead = AIMessage(text, id=messages[last].id, name=messages[last].name)
            return {self.key: [*messages[:last], instead], STRUCTURED: None}

        return change_updates(output, change)
