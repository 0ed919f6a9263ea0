"""The 15 edges, and how a `--gate` setting names some of them."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from triage_swarm.agents.handoff import TRIAGE_AGENTS
from triage_swarm.errors import UserError
from triage_swarm.settings_file import read_settings
from triage_swarm.shipped_files import shipped

EDGES = (
    "intake:retrieval",
    "retrieval:summarizer",
    *(f"summarizer:{agent}" for agent in TRIAGE_AGENTS),
    *(f"{agent}:orchestrator" for agent in TRIAGE_AGENTS),
    "orchestrator:report",
)
# A ticket's action takes effect when it crosses one of these, hours before the report is written.
ACTION_EDGES = tuple(edge for edge in EDGES if edge.endswith(":orchestrator"))


class Preset(BaseModel, extra="forbid"):
    format: Literal[1] = 1
    gate: list[str]


def ends(edge: str) -> tuple[str, str]:
    sender, _, receiver = edge.partition(":")
    return sender, receiver


def presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped("graphs").glob("*.toml"))}


def parse_edges(spec: str) -> tuple[str, ...]:
    """Read a preset's name, a TOML file, or edge names joined by commas. `triage` stands for all six."""
    path = presets().get(spec.strip().lower(), Path(spec))
    names = read_settings(path, Preset).gate if path.suffix.lower() == ".toml" else spec.split(",")
    chosen = {edge for name in names if name.strip() for edge in _edges_named(name)}
    if not spec.strip(", "):
        raise UserError("the gate setting is empty; say `none` to gate no edge")
    return tuple(edge for edge in EDGES if edge in chosen)


def _edges_named(name: str) -> list[str]:
    wanted = [end.strip() for end in name.lower().split(":")]
    edges = [edge for edge in EDGES if wanted in (edge.split(":"), [end.split("_")[0] for end in ends(edge)])]
    if not edges:
        raise UserError(
            f"{name.strip()!r} is not an edge. A preset must stand alone: {', '.join(presets())}. "
            "`triage-swarm edges` lists the edges."
        )
    return edges
