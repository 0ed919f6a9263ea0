"""Where the chat model is. Nothing is contacted until the user has named an endpoint."""

import os
from urllib.parse import urlsplit

from dotenv import dotenv_values
from pydantic import BaseModel, Field, ValidationError

from triage_swarm.errors import UserError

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


class Endpoint(BaseModel, frozen=True):
    base_url: str = Field(pattern=r"^https?://[^/\s]+", repr=False)
    model: str
    api_key: str = Field(default="", repr=False)
    temperature: float = 0.0
    seed: int = 0
    timeout: float = Field(default=120, gt=0)
    concurrency: int = Field(default=4, ge=1, le=64)
    # Servers disagree on the name; OpenAI's reasoning models want max_completion_tokens.
    max_tokens_field: str = Field(default="max_tokens", pattern="^max_(completion_)?tokens$")

    @classmethod
    def from_environment(cls) -> "Endpoint":
        environment = {**dotenv_values(".env"), **os.environ}
        given = {field: environment[name] for field, name in VARIABLES.items() if environment.get(name)}
        if not {"base_url", "model"} <= given.keys():
            raise UserError(HOW_TO_SET_ONE)
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            raise UserError(f"{VARIABLES[str(first['loc'][0])]} is not usable: {first['msg']}") from None

    @property
    def address(self) -> str:
        """The host and port alone: the rest of a URL can hold a secret."""
        return urlsplit(self.base_url).netloc.rpartition("@")[2]

    def without_secrets(self, text: str) -> str:
        for secret in (self.api_key, urlsplit(self.base_url).password):
            text = text.replace(secret, "[secret]") if secret else text
        return text
