"""Scripts that behave as each provider's documentation and published error messages say. None was called."""

import json
from collections.abc import Callable
from typing import NamedTuple

from tests.stand_in import agreeable, completion, error

KEY = "the-providers-key"
THINKING_TOKENS = 900
THOUGHT = 'The form is {"answer": "no"} or the like. Let me think.'
AZURE_DEPLOYMENT = "/openai/deployments/triage"
AZURE_VERSION = "?api-version=2024-10-21"


def thinking(request, field=None):
    """Thinking counts against the token limit, and comes before the answer."""
    thought = {field: THOUGHT} if field else {}
    limit = request.get("max_tokens") or request.get("max_completion_tokens")
    if limit and limit < THINKING_TOKENS:
        return completion("", "length", **thought)
    return completion(agreeable(request), **thought)


def openai_reasoning(request):
    if "max_tokens" in request:
        message = "Unsupported parameter: 'max_tokens' is not supported with this model."
        return error(400, message, param="max_tokens", code="unsupported_parameter")
    if request.get("temperature", 1) != 1:
        message = "Unsupported value: 'temperature' does not support 0 with this model."
        return error(400, message, param="temperature", code="unsupported_value")
    return thinking(request)


def thinking_in_the_reply(request):
    return f"<think>\n{THOUGHT}\n</think>\n\n{agreeable(request)}"


def openrouter(request):
    status, headers, body = thinking(request, "reasoning")
    return status, headers, ["\n         \n", body]  # white space keeps the connection alive


def anthropic(request):
    """`response_format` is ignored, so nothing keeps the model to bare JSON."""
    return f"```json\n{agreeable(request)}\n```\n\nI chose this from the text above."


def gemini(request):
    if "seed" in request:
        message = 'Invalid JSON payload received. Unknown name "seed": Cannot find field.'
        return (
            400,
            {},
            json.dumps([{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}]),
        )
    return thinking(request)


def without_json_schema(status, message):
    def script(request):
        if request.get("response_format", {}).get("type") == "json_schema":
            return error(status, message, type="invalid_request_error")
        return agreeable(request)

    return script


class Provider(NamedTuple):
    model: str
    behaviour: Callable
    root: str = "/v1"
    # What the user's address has after the root.
    typed: str = ""

    def __call__(self, request):
        is_deployment = self.root == AZURE_DEPLOYMENT
        if request.path != f"{self.root}/chat/completions{AZURE_VERSION if is_deployment else ''}":
            return error(404, "Resource not found")
        header, value = ("api-key", KEY) if is_deployment else ("authorization", f"Bearer {KEY}")
        if request.headers[header] != value:
            return error(401, "Incorrect API key provided")
        if None in request.values():
            return error(400, "Invalid type: got null")
        return self.behaviour(request)


PROVIDERS = {
    "OpenAI": Provider("gpt-4.1-mini", agreeable),
    "OpenAI o-series": Provider("o4-mini", openai_reasoning),
    "OpenAI GPT-5": Provider("gpt-5-mini", openai_reasoning),
    "Azure v1": Provider("triage", openai_reasoning, "/openai/v1", "/"),
    "Azure deployment": Provider("triage", agreeable, AZURE_DEPLOYMENT, AZURE_VERSION),
    "Azure target URI": Provider(
        "triage", openai_reasoning, AZURE_DEPLOYMENT, f"/chat/completions{AZURE_VERSION}"
    ),
    "Ollama": Provider("granite3.3:2b", agreeable),
    "Ollama, thinking": Provider("qwen3:4b", lambda request: thinking(request, "reasoning")),
    "llama.cpp": Provider("qwen3-4b", lambda request: thinking(request, "reasoning_content")),
    "vLLM, no reasoning parser": Provider("Qwen/Qwen3-4B", thinking_in_the_reply),
    "OpenRouter": Provider("openai/gpt-5-mini", openrouter, "/api/v1"),
    "Anthropic": Provider("claude-haiku-4-5", anthropic, "/v1", "/"),
    "Gemini": Provider("gemini-2.5-flash", gemini, "/v1beta/openai", "/"),
    "DeepSeek": Provider(
        "deepseek-chat", without_json_schema(400, "This response_format type is unavailable now"), ""
    ),
    "Groq": Provider(
        "llama-3.3-70b-versatile",
        without_json_schema(400, "'response_format.type' : value is not one of the allowed values"),
        "/openai/v1",
    ),
}
