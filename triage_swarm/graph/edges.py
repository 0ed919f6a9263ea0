"""The edges that follow from the roster, and how a `--gate` setting names some of them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from triage_swarm.agents.roster import AGENT_NAMES, ROSTER, TRIAGE_AGENTS, agents_in, role_of
from triage_swarm.errors import UserError
from triage_swarm.settings_file import read_settings
from triage_swarm.shipped_files import shipped


def _edges_of_roster() -> Iterator[str]:
    for place, receiver in enumerate(AGENT_NAMES):
        for role in ROSTER[role_of(receiver)].reads:
            if role not in ROSTER or agents_in(role)[-1] not in AGENT_NAMES[:place]:
                raise UserError(f"agents/roster.py: {receiver} reads {role!r}, which is not a role above it")
            for sender in agents_in(role):
                yield f"{sender}:{receiver}"


REPORT_EDGE = "orchestrator:report"
EDGES = (*_edges_of_roster(), REPORT_EDGE)
# A ticket's action takes effect when it crosses one of these, hours before the report is written.
ACTION_EDGES = tuple(f"{agent}:orchestrator" for agent in TRIAGE_AGENTS)


class Preset(BaseModel, extra="forbid"):
    format: Literal[1] = 1
    gate: list[str]


def ends(edge: str) -> tuple[str, str]:
    sender, _, receiver = edge.partition(":")
    return sender, receiver


def edges_into(name: str) -> list[str]:
    return [edge for edge in EDGES if ends(edge)[1] == name]


def edges_from(name: str) -> list[str]:
    return [edge for edge in EDGES if ends(edge)[0] == name]


def presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped("graphs").glob("*.toml"))}


def parse_edges(spec: str) -> tuple[str, ...]:
    """Read a preset's name, a TOML file, or edge names joined by commas."""
    path = presets().get(spec.strip().lower(), Path(spec))
    names = read_settings(path, Preset).gate if path.suffix.lower() == ".toml" else spec.split(",")
    chosen = {edge for name in names if name.strip() for edge in _edges_named(name)}
    if not spec.strip(", "):
        raise UserError("the gate setting is empty; say `none` to gate no edge")
    return tuple(edge for edge in EDGES if edge in chosen)


def _edges_named(name: str) -> list[str]:
    """An end of an edge is named by its agent, by its role, or by `*` for any."""
    sender, receiver = (end.strip() for end in ends(name.lower()))
    edges = []
    for edge in EDGES:
        start, end = ends(edge)
        if sender in (start, role_of(start), "*") and receiver in (end, role_of(end), "*"):
            edges.append(edge)
    if not edges:
        raise UserError(
            f"{name.strip()!r} is not an edge. A preset must stand alone: {', '.join(presets())}. "
            "`triage-swarm edges` lists the edges."
        )
    return edges
