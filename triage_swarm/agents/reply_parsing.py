"""Read a model's message as the form that was asked for, or say why it cannot be."""

import re
from typing import TypeVar

from langchain_core.messages import BaseMessage
from pydantic import BaseModel, ValidationError

from triage_swarm.agents.failures import Cause, Failure

ReplyT = TypeVar("ReplyT", bound=BaseModel)

# Some servers leave a model's thinking in the reply.
_THINKING = re.compile(
    r"""\A \s* <think> .*? (</think> | \Z)
      | \A .*? (^</think> | </think>$)  # the opening tag was in the prompt; JSON text holds no line break
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)


class UnusableReply(Failure):
    """The call itself went through."""


def read_reply(message: BaseMessage, form: type[ReplyT]) -> ReplyT:
    metadata = message.response_metadata
    endings = {metadata.get("finish_reason"), metadata.get("normalized_finish_reason")}
    if (refusal := message.additional_kwargs.get("refusal")) or "refusal" in endings:
        raise UnusableReply(Cause.REFUSED, str(refusal or ""))
    if "content_filter" in endings:
        raise UnusableReply(Cause.FILTERED)
    if "error" in endings:
        raise UnusableReply(Cause.BROKEN, "the reply ended in an error")
    # A reply that was cut short counts only if it is all JSON: what stands amid prose may be a draft.
    text = message.text if "length" in endings else _json_in(message.text)
    try:
        return form.model_validate_json(text)
    except ValidationError as error:
        if "length" in endings:
            raise UnusableReply(Cause.CUT_SHORT) from None
        if not message.text.strip():
            raise UnusableReply(Cause.EMPTY) from None
        raise UnusableReply(Cause.MALFORMED, error.errors()[0]["msg"]) from None


def _json_in(text: str) -> str:
    """Where the server enforces no schema, models put a code fence or a remark around their answer."""
    answer = _THINKING.sub("", text)
    return answer[answer.find("{") : answer.rfind("}") + 1]
