"""Who is in the swarm, and whose work each one reads. The graph, its counts and its pictures follow."""

import re
from typing import NamedTuple


class Role(NamedTuple):
    reads: list[str]
    agents: int = 1


# A role's work is the function of the same name in agents/<role>.py. It may read only the roles above it.
ROSTER = {
    "intake": Role(reads=[]),
    "retrieval": Role(reads=["intake"]),
    "summarizer": Role(reads=["retrieval"]),
    "triage": Role(reads=["summarizer"], agents=6),
    "orchestrator": Role(reads=["triage"]),
}


def agents_in(role: str) -> tuple[str, ...]:
    """A lone agent has its role's name. Several are numbered: triage_1, triage_2."""
    count = ROSTER[role].agents
    if count == 1:
        return (role,)
    return tuple(f"{role}_{number}" for number in range(1, count + 1))


def role_of(agent: str) -> str:
    return re.sub(r"_\d+$", "", agent)


AGENT_NAMES = tuple(agent for role in ROSTER for agent in agents_in(role))
TRIAGE_AGENTS = agents_in("triage")
