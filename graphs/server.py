"""The entry points for LangGraph's server, named in langgraph.json. See docs/servers.md."""

import asyncio
import os
from functools import cache
from pathlib import Path

from langchain_core.runnables import RunnableConfig

from triage_swarm.agents.connection import EndpointConnection
from triage_swarm.agents.endpoint import Endpoint
from triage_swarm.evidence.embeddings import LocalEmbedder
from triage_swarm.evidence.vectors import default_location
from triage_swarm.gate import Gate
from triage_swarm.graph.served import served_records, served_swarm
from triage_swarm.graph.swarm import Swarm
from triage_swarm.json_tools import JsonTools
from triage_swarm.prose_swarm import AGENTS, ProseSwarm, Search, build, record_search
from triage_swarm.shipped_files import shipped


async def swarm(config: RunnableConfig) -> Swarm:
    """Each run chooses its own gates: {"configurable": {"gate": "first-hop", "hold": "none"}}."""
    chosen = config.get("configurable", {})
    # Reading and embedding would block the server's event loop.
    return await asyncio.to_thread(served_swarm, chosen.get("gate", "all"), chosen.get("hold", "none"))


async def prose_swarm(config: RunnableConfig) -> ProseSwarm:
    """Each run chooses which agents are gated: {"configurable": {"gated": ["retrieval"]}}."""
    gated = config.get("configurable", {}).get("gated", AGENTS)
    return await asyncio.to_thread(lambda: build(*_prose_parts(), gated))


@cache
def _prose_parts() -> tuple[JsonTools, Search, Gate]:
    model = JsonTools(chat=EndpointConnection(Endpoint.from_environment()).chat)
    records = served_records(Path(os.environ.get("TRIAGE_SWARM_CORPUS") or shipped("corpus")))
    index = os.environ.get("TRIAGE_SWARM_INDEX") or default_location()
    return model, record_search(records, LocalEmbedder(), index), Gate()
