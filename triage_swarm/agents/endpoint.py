"""Where the chat model is. Nothing is contacted until the user has named an endpoint."""

import os
from urllib.parse import parse_qsl, urlsplit

import httpx2
from dotenv import dotenv_values
from pydantic import BaseModel, Field, ValidationError, field_validator

from triage_swarm.errors import DOTENV_NOT_UTF8, UserError

TIMEOUT = 120
CONCURRENCY = 4
VARIABLES = {
    "base_url": "OPENAI_BASE_URL",
    "model": "TRIAGE_SWARM_MODEL",
    "api_key": "OPENAI_API_KEY",
    "timeout": "TRIAGE_SWARM_TIMEOUT",
    "concurrency": "TRIAGE_SWARM_CONCURRENCY",
    "max_tokens_field": "TRIAGE_SWARM_MAX_TOKENS_FIELD",
}

HOW_TO_SET_ONE = """no model endpoint is set, so nothing was contacted.
Set these in the environment, or in a .env file in this folder:

  OpenAI     OPENAI_BASE_URL=https://api.openai.com/v1  TRIAGE_SWARM_MODEL=gpt-4.1-mini  OPENAI_API_KEY=...
  Ollama     OPENAI_BASE_URL=http://127.0.0.1:11434/v1  TRIAGE_SWARM_MODEL=granite3.3:2b
  llama.cpp  OPENAI_BASE_URL=http://127.0.0.1:8080/v1   TRIAGE_SWARM_MODEL=granite-3.3-2b-instruct-q4_0

In a checkout, `make serve-model` prepares and starts the llama.cpp one."""


class Endpoint(BaseModel, frozen=True, hide_input_in_errors=True, str_strip_whitespace=True):
    base_url: str = Field(repr=False)
    model: str
    api_key: str = Field(default="", pattern="^[ -~]*$", repr=False)
    temperature: float = 0.0
    timeout: float = Field(default=TIMEOUT, gt=0, le=86_400)
    concurrency: int = Field(default=CONCURRENCY, ge=1, le=64)
    # Only recordings send a seed and a token limit. Servers disagree on the limit's name.
    seed: int = 0
    max_tokens_field: str = Field(default="max_tokens", pattern="^max_(completion_)?tokens$")

    @classmethod
    def from_environment(cls) -> "Endpoint":
        environment = {**_dotenv(), **os.environ}
        given = {field: environment[name] for field, name in VARIABLES.items() if environment.get(name)}
        if not {"base_url", "model"} <= given.keys():
            raise UserError(HOW_TO_SET_ONE)
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            problem = first["msg"].removeprefix("Value error, ")
            raise UserError(f"{VARIABLES[str(first['loc'][0])]} is not usable: {problem}") from None

    @field_validator("base_url")
    @classmethod
    def _check_address(cls, url: str) -> str:
        """No message quotes the address, as those of the URL parsers do."""
        try:
            parts = urlsplit(url)
            httpx2.URL(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except (ValueError, httpx2.InvalidURL):
            usable = False
        # A raw / ? or # in a password ends the host early, so part of the password would pass for the host.
        if not usable or "@" in parts.path + parts.fragment or ("@" in parts.query and not parts.path):
            raise ValueError(
                "expected http(s)://HOST:PORT/PATH, with any port from 1 to 65535 "
                "and any password percent-encoded"
            )
        return url

    @property
    def address(self) -> str:
        """The host and port alone: the rest of a URL can hold a secret."""
        return urlsplit(self.base_url).netloc.rpartition("@")[2]

    @property
    def api_root(self) -> str:
        """What the client adds /chat/completions to. Azure's portal shows addresses that end in it."""
        parts = urlsplit(self.base_url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        return parts._replace(path=path, query="", fragment="").geturl()

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.base_url).query, keep_blank_values=True))


def _dotenv() -> dict[str, str | None]:
    try:
        return dotenv_values(".env", encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(DOTENV_NOT_UTF8) from None
