"""The entry point for LangGraph's server, named in langgraph.json. See docs/servers.md."""

import asyncio

from langchain_core.runnables import RunnableConfig

from triage_swarm.graph.served import served_swarm
from triage_swarm.graph.swarm import Swarm


async def swarm(config: RunnableConfig) -> Swarm:
    """Each run chooses its own gates: {"configurable": {"gate": "first-hop", "hold": "none"}}."""
    chosen = config.get("configurable", {})
    # Reading and embedding would block the server's event loop.
    return await asyncio.to_thread(served_swarm, chosen.get("gate", "all"), chosen.get("hold", "none"))
