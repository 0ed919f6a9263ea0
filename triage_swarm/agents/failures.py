"""Why a model call gave nothing usable, read from status codes and typed fields. Never from a message."""

import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from enum import Enum
from typing import Any

import httpx2
from langchain_core import exceptions as langchain


class Cause(Enum):
    """Each value completes "the model endpoint ..."."""

    BAD_KEY = "refused the key"
    NO_CREDIT = "says that the account is out of credit"
    NOT_FOUND = "does not serve that model at that address"
    UNREACHABLE = "cannot be reached"
    RATE_LIMITED = "is limiting the rate of calls"
    UNAVAILABLE = "is overloaded or still loading the model"
    TIMED_OUT = "did not finish its reply in time"
    BROKEN = "failed"
    FORBIDDEN = "forbade the request"
    REJECTED = "rejected the request"
    TOO_LONG = "found the prompt too long"
    FILTERED = "stopped the call with its content filter"
    REFUSED = "returned the model's refusal"
    CUT_SHORT = "cut the reply short at its token limit"
    EMPTY = "sent an empty reply"
    MALFORMED = "sent a reply that is not the JSON asked for"


BY_STATUS = {
    400: Cause.REJECTED,
    401: Cause.BAD_KEY,
    402: Cause.NO_CREDIT,
    403: Cause.FORBIDDEN,
    404: Cause.NOT_FOUND,
    408: Cause.TIMED_OUT,
    413: Cause.TOO_LONG,
    422: Cause.REJECTED,
    429: Cause.RATE_LIMITED,
    503: Cause.UNAVAILABLE,
    529: Cause.UNAVAILABLE,
}
# These say more than the status that they come with.
BY_ERROR_CODE = {
    "insufficient_quota": Cause.NO_CREDIT,
    "content_filter": Cause.FILTERED,
    "content_policy_violation": Cause.FILTERED,
    "invalid_prompt": Cause.FILTERED,
    "context_length_exceeded": Cause.TOO_LONG,
}
# For errors with no status, which LangChain's integrations raise as the same types.
BY_TYPE = {
    langchain.ModelAuthenticationError: Cause.BAD_KEY,
    langchain.ModelNotFoundError: Cause.NOT_FOUND,
    langchain.ModelRateLimitError: Cause.RATE_LIMITED,
    langchain.ModelRefusalError: Cause.REFUSED,
    langchain.ModelTimeoutError: Cause.TIMED_OUT,
    TimeoutError: Cause.TIMED_OUT,
}


class Failure(Exception):
    """`detail` is in the server's words, so it may hold a secret."""

    def __init__(self, cause: Cause, detail: str = "", retry_after: float = 0) -> None:
        super().__init__(cause)
        self.cause, self.detail, self.retry_after = cause, detail, retry_after


def diagnose(error: Exception) -> Failure:
    chain = _chain(error)
    if any(isinstance(each, httpx2.ConnectError | httpx2.ConnectTimeout) for each in chain):
        return Failure(Cause.UNREACHABLE, getattr(chain[-1], "strerror", None) or str(chain[-1]))
    body = _error_body(error)
    # OpenRouter reports a late error with status 200, and gives the real status as the error's code.
    status = getattr(error, "status_code", None) or body.get("code")
    detail = str(body.get("message") or body)
    cause = _named_cause(body) or (BY_STATUS.get(status) if isinstance(status, int) else None)
    cause = cause or next((cause for kind, cause in BY_TYPE.items() if isinstance(error, kind)), None)
    headers = getattr(getattr(error, "response", None), "headers", {})
    if isinstance(status, int):
        detail = f"HTTP {status}: {detail}"
    return Failure(cause or Cause.BROKEN, detail, _retry_after(headers))


def _chain(error: BaseException) -> list[BaseException]:
    earlier = error.__cause__ or error.__context__
    return [error, *_chain(earlier)] if earlier else [error]


def _error_body(error: Exception) -> dict[str, Any]:
    """OpenAI's client keeps the server's error object in `body`. LangChain raises it as an argument."""
    raised_with = error.args[0] if len(error.args) == 1 else repr(error)
    body = getattr(error, "body", None) or raised_with
    if isinstance(body, list) and body and isinstance(body[0], dict):
        body = body[0].get("error")  # Gemini's shape
    return body if isinstance(body, dict) else {"message": body}


def _named_cause(body: dict[str, Any]) -> Cause | None:
    metadata = body.get("metadata")
    if isinstance(metadata, dict) and "reasons" in metadata:
        return Cause.FILTERED  # OpenRouter's moderation
    return BY_ERROR_CODE.get(str(body.get("code")))


def _retry_after(headers: Mapping[str, str]) -> float:
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if (value := headers.get(name, "")).replace(".", "", 1).isdecimal():
            return float(value) * seconds
    date = parsedate_tz(headers.get("retry-after", ""))
    return max(0, mktime_tz(date) - time.time()) if date else 0
