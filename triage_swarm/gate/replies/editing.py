"""Change a reply that failed, or ask its author to."""

import re
from collections.abc import Callable
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from triage_swarm.gate.claims import AnswerVerdict

REASONS_GIVEN = 10
_ONLY_MARKUP = re.compile(r"[\W_]*(?:\d{1,3}[.)])?[\W_]*")
_GAP = "\0"


def reasons(verdict: AnswerVerdict) -> str:
    failed = [each for each in verdict.statements if not each.verdict.passed][:REASONS_GIVEN]
    return "\n".join(f"- {each.verdict.reason}" for each in failed) or f"- {verdict.reason}"


def feedback(verdicts: list[AnswerVerdict]) -> str:
    return "\n".join(
        [
            "An automatic check stopped your last reply, and the user has not seen it:",
            *map(reasons, verdicts),
            "Answer the user again, with only what the tool results and documents say. "
            "If they do not have the answer, say so. Do not mention this check.",
        ]
    )


def supported_part(text: str, verdict: AnswerVerdict, check: Callable[[str], AnswerVerdict]) -> str:
    """What is left is checked again, since an "it" may now point elsewhere. A bare greeting is no answer."""
    if not (rest := without_unsupported(text, verdict)):
        return ""
    again = check(rest)
    return rest if again.passed and any(statement.is_factual for statement in again.statements) else ""


def without_unsupported(text: str, verdict: AnswerVerdict) -> str:
    """Cut out the statements that failed, and any bullet or row that this leaves empty."""
    for start, end in sorted(verdict.unsupported_spans or [(0, len(text))], reverse=True):
        text = text[:start] + _GAP + text[end:]
    lines = [line for line in text.split("\n") if not (_GAP in line and _ONLY_MARKUP.fullmatch(line))]
    return re.sub(rf"(?: ?{_GAP})+$|{_GAP} ?", "", "\n".join(lines), flags=re.MULTILINE).strip()


def with_text(message: BaseMessage, text: str) -> BaseMessage:
    """Return the message with other words. Its tool calls stay, with the blocks that providers need back."""
    if not (isinstance(message, AIMessage) and message.tool_calls):
        # Providers keep copies of a reply here: parsed, spoken, or as the reasoning behind it.
        metadata = {key: value for key, value in message.response_metadata.items() if key != "logprobs"}
        return message.model_copy(
            update={"content": text, "additional_kwargs": {}, "response_metadata": metadata}
        )
    if isinstance(message.content, str):
        return message.model_copy(update={"content": text})
    blocks: list[Any] = []
    for block in message.content:
        if isinstance(block, dict) and block.get("type") != "text":
            blocks.append(block)
        elif text:
            blocks.append({"type": "text", "text": text})
            text = ""
    return message.model_copy(update={"content": blocks})
