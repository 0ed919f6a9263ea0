"""Read a small TOML file into a checked model."""

import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from triage_swarm.errors import UserError
from triage_swarm.evidence.files import read_text

SettingsT = TypeVar("SettingsT", bound=BaseModel)


def read_settings(path: Path, form: type[SettingsT]) -> SettingsT:
    try:
        return form.model_validate(tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}") from error
    except ValidationError as error:
        problems = (": ".join([*map(str, problem["loc"]), problem["msg"]]) for problem in error.errors())
        raise UserError(f"{path}: {'; '.join(problems)}") from error
