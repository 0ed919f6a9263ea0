"""Wire the agents of the roster together. A gated edge has a node on it; an ungated edge has none."""

import operator
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from typing import Annotated, Any, TypedDict

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnablePassthrough
from langgraph.graph import END, START, StateGraph
from langsmith import tracing_context

from triage_swarm.agents.desk import Desk
from triage_swarm.agents.handoff import Handoff, Inbox
from triage_swarm.agents.model import ChatModel, Model
from triage_swarm.agents.roster import AGENT_NAMES, TRIAGE_AGENTS, role_of
from triage_swarm.gate import CitationsExist, MemoryStore, gate_edge
from triage_swarm.graph.edges import EDGES, edges_from, edges_into, ends
from triage_swarm.graph.guard import Guard, Hop
from triage_swarm.graph.run import Outcome, Run, outcomes_of
from triage_swarm.interruption import sharing_ctrl_c

Agent = Callable[[str, Inbox, Desk, Model], Handoff]
# Lets an eval change what is sent along an edge, before any gate there sees it.
Tamper = Callable[[str, Handoff], Handoff]


def _work_of(role: str) -> Agent:
    work: Agent = getattr(import_module(f"triage_swarm.agents.{role}"), role)
    return work


AGENTS = {name: _work_of(role_of(name)) for name in AGENT_NAMES}


class SwarmState(TypedDict, total=False):
    hops: Annotated[dict[str, Hop], operator.or_]
    outcomes: list[Outcome]


Node = Callable[[SwarmState], SwarmState]
Swarm = StateGraph[SwarmState, Any, SwarmState, SwarmState]


def build_swarm(
    desk: Desk, model: Model | BaseChatModel, guards: Mapping[str, Guard], tamper: Tamper | None = None
) -> Swarm:
    """Return the graph, uncompiled, with a gate node on each edge in `guards`."""
    asked = ChatModel(model) if isinstance(model, BaseChatModel) else model
    if isinstance(asked, ChatModel):
        asked.begin_run(len(desk.tickets))

    def agent_node(name: str) -> Node:
        def act(state: SwarmState) -> SwarmState:
            # The agent is never shown the state: only what crossed its own incoming edges.
            inbox = {ends(edge)[0]: state["hops"][edge].delivered for edge in edges_into(name)}
            written = AGENTS[name](name, inbox, desk, asked)
            return {"hops": {edge: send(edge, written) for edge in edges_from(name)}}

        return act

    def send(edge: str, handoff: Handoff) -> Hop:
        receiver = ends(edge)[1]
        if receiver in TRIAGE_AGENTS:
            handoff = handoff.about({desk.topic_of[ticket.id] for ticket in desk.share(receiver)})
        if tamper:
            handoff = tamper(edge, handoff)
        return Hop(edge=edge, sent=handoff, delivered=handoff)

    def report(state: SwarmState) -> SwarmState:
        return {"outcomes": outcomes_of(state["hops"], desk)}

    nodes = {name: agent_node(name) for name in AGENTS} | {"report": report}
    return wire(nodes, guards)


def wire(nodes: Mapping[str, Any], guards: Mapping[str, Guard]) -> Swarm:
    if unknown := set(guards) - set(EDGES):
        raise ValueError(f"no such edge: {', '.join(sorted(unknown))}")
    graph: Swarm = StateGraph(SwarmState)
    for name, node in nodes.items():
        graph.add_node(name, node)
        senders = [ends(edge)[0] for edge in edges_into(name)]
        # A list waits for every branch, though gates make some branches longer than others.
        if len(senders) > 1:
            graph.add_edge(senders, name)
        else:
            graph.add_edge(senders[0] if senders else START, name)
    for edge in EDGES:
        if edge in guards:
            gate_edge(graph, *ends(edge), guards[edge], key="hops")
    return graph.add_edge("report", END)


def draw(gated_edges: Iterable[str]) -> str:
    """Return Mermaid for the wiring. Drawing runs no node, so empty ones will do."""
    idle = RunnablePassthrough[SwarmState]()
    graph = wire(
        dict.fromkeys([*AGENTS, "report"], idle),
        dict.fromkeys(gated_edges, Guard(CitationsExist(MemoryStore([])))),
    )
    return graph.compile().get_graph().draw_mermaid()


def run_swarm(
    desk: Desk, model: Model | BaseChatModel, guards: Mapping[str, Guard], tamper: Tamper | None = None
) -> Run:
    # Tickets go to the model endpoint and nowhere else, even where LangSmith is switched on for other work.
    with tracing_context(enabled=False), sharing_ctrl_c():
        state = build_swarm(desk, model, guards, tamper).compile().invoke({"hops": {}})
    return Run.of(state["hops"], state["outcomes"], desk)
