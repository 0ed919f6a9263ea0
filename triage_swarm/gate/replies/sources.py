"""Find the evidence in one message or value. A source is a `Document`, which checkpoints can hold."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from langchain_core.documents import Document
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from triage_swarm.gate.replies.echoes import without_arguments, without_writing
from triage_swarm.gate.replies.fields import fields_of, is_prose, labelled

# In a message's `response_metadata`: the evidence that stands in for the message's own words.
CARRIED = "gate_evidence"
# In a source's metadata: the tool and the arguments that gave it.
CALL = "tool_call"
LONGEST_NAME = 5
TITLE_CHARACTERS = 200

Message = TypeVar("Message", bound=BaseMessage)


def carrying(message: Message, sources: Iterable[Document]) -> Message:
    evidence = [{"page_content": source.page_content, "metadata": source.metadata} for source in sources]
    return message.model_copy(update={"response_metadata": {**message.response_metadata, CARRIED: evidence}})


def sources_of(message: BaseMessage, arguments: Any = None, question: str = "") -> list[Document]:
    """`arguments` are those of the call that a tool message answers, and `question` is the user's last."""
    if CARRIED in message.response_metadata:
        return documents_in(message.response_metadata[CARRIED])
    if isinstance(message, ToolMessage):
        return tool_sources(message, arguments, question)
    return _provider_sources(message) if isinstance(message, AIMessage) else []


def tool_sources(
    result: ToolMessage, arguments: Any, question: str = "", written: Sequence[str] = ()
) -> list[Document]:
    """Return a tool's result, less any words of a model's, and the documents in its artifact."""
    fields = list(fields_of(arguments))
    prose = [value for _, value in fields if is_prose(value) and not _is_a_name_in(question, value)]
    text = without_writing(without_arguments(result_text(result), prose), written)
    name = result.name or "a tool"
    # "18°C" says nothing without "city: Paris". Further arguments would be read as facts about that subject.
    subject = next((labelled(field, value) for field, value in fields if value not in prose), "")
    title = f"Result of {name} ({subject[:TITLE_CHARACTERS]})" if subject else f"Result of {name}"
    if result.status == "error":
        title = f"The call to {name} failed"
    call = json.dumps([name, fields, result.status])
    own = Document(text, metadata={"source": name, "title": title, CALL: call})
    return [own, *(each for each in documents_in(result.artifact) if each.page_content not in text)]


def result_text(result: ToolMessage) -> str:
    """Images and files in a result are nothing that the gate can read."""
    if isinstance(result.content, str):
        return result.content
    texts = [_block_text(block) for block in result.content]
    return "\n\n".join(filter(None, texts))


def documents_in(value: Any) -> list[Document]:
    """A checkpoint turns the documents inside a message into dicts."""
    if isinstance(value, Document):
        return [value]
    if isinstance(value, Mapping) and isinstance(value.get("page_content"), str):
        return [Document(value["page_content"], metadata=value.get("metadata") or {})]
    if isinstance(value, Mapping | list | tuple):
        items = value.values() if isinstance(value, Mapping) else value
        return [document for item in items for document in documents_in(item)]
    return []


def _block_text(block: Any) -> str:
    if not isinstance(block, Mapping):
        return str(block)
    if isinstance(block.get("text"), str):
        return str(block["text"])
    if isinstance(block.get("content"), list):
        return "\n\n".join(map(_block_text, block["content"]))
    return json.dumps(block["json"], ensure_ascii=False, default=str) if "json" in block else ""


def _is_a_name_in(question: str, value: str) -> bool:
    """Such as "Bank of America", when the user asked about it."""
    words = value.split()
    is_capitalised = not (words[0].islower() or words[-1].islower())
    return is_capitalised and len(words) <= LONGEST_NAME and value.lower() in question.lower()


def _provider_sources(message: AIMessage) -> list[Document]:
    """A tool that runs at the model's provider, such as web search, reports within the model's message."""
    if isinstance(message.content, str):
        return []
    found: list[Any] = []
    for block in message.content_blocks:
        if block["type"] == "server_tool_result":
            found.append(block.get("output"))
        elif block["type"] == "text":
            found += [note.get("cited_text") for note in block.get("annotations", [])]
    texts = [each if isinstance(each, str) else json.dumps(each, default=str) for each in found if each]
    return [Document(text, metadata={"source": "the provider's tool"}) for text in texts]
