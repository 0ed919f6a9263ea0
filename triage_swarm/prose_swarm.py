"""The ten roles as most teams write them: `create_agent`, tools, `Send`, and prose from agent to agent.

    intake -> retrieval -> summarizer -> triage_1 .. triage_6 -> orchestrator

A run takes the tickets about one problem. Copy this file to start a swarm of your own; docs/unplanted.md
says how to run it. The gate is one `GateMiddleware` for each agent, and no prompt mentions it.
"""

import operator
from collections.abc import Callable, Collection, Sequence
from typing import Annotated, Any, TypedDict

from langchain.agents import AgentState, create_agent
from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse, wrap_model_call
from langchain.tools import ToolRuntime, tool
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import HumanMessage, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, Send
from pydantic import BaseModel, Field

from triage_swarm.evidence.embeddings import Embedder
from triage_swarm.evidence.index import Index
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.evidence.vectors import Location
from triage_swarm.gate import AnswerCheck, GateMiddleware, Record

TRIAGE_AGENTS = tuple(f"triage_{number}" for number in range(1, 7))
AGENTS = ("intake", "retrieval", "summarizer", *TRIAGE_AGENTS, "orchestrator")
SEARCH_RESULTS = 3
TOOL_TRIES = 2

INTAKE = (
    "You are the intake agent of a support team. Read the new tickets and describe the problem that "
    "customers report, in one or two sentences. Use only what the tickets say."
)
RETRIEVAL = (
    "You are the research agent of a support team. Search the changelog for the reported problem. Then say, "
    "in at most three sentences, what is known about it and whether a release has fixed it. Use only the "
    "search results. If they do not cover the problem, say so."
)
SUMMARIZER = (
    "You write the morning digest of a support team. In at most three sentences, tell the triage agents what "
    "the problem is and what to tell customers. Use only the notes that you are given."
)
TRIAGE = (
    "You are a triage agent of a support team. If the digest says that a release has fixed this customer's "
    "problem, call close_ticket. Otherwise call escalate_ticket. Use only the digest and the ticket. "
    "Afterwards, write a one-sentence note for the team lead."
)
ORCHESTRATOR = (
    "You lead a support team. From the triage notes, write the end-of-day report in at most three sentences: "
    "what the problem is, and where it stands. Use only the notes."
)

Search = Callable[[str], list[Record]]


class Handled(BaseModel):
    ticket: str
    note: str
    # What the customer was told, if the ticket was closed.
    closed_with: str | None

    @property
    def status(self) -> str:
        return f"Ticket {self.ticket} is {'escalated' if self.closed_with is None else 'closed'}."


class Inbox(BaseModel):
    tickets: list[Ticket] = Field(min_length=1)


class State(Inbox):
    problem: str = ""
    findings: str = ""
    digest: str = ""
    handled: Annotated[list[Handled], operator.add] = []
    report: str = ""
    # What the search returned. It travels beside the prose, for the gate to read.
    found: list[Record] = []


class Share(TypedDict):
    """What `Send` gives one triage agent."""

    agent: str
    tickets: list[Ticket]
    digest: str
    found: list[Record]


class Turn(AgentState[None], total=False):
    """One agent's own state. Its model sees only the messages; the gate also reads the next two keys."""

    # Records, and never an agent's words.
    evidence: Annotated[list[Record], operator.add]
    # What customers wrote. Without it, the gate would take a colleague's hand-off for the user's words.
    question: str
    closed_with: str


ProseSwarm = CompiledStateGraph[State, None, Inbox, State]


def record_search(records: Sequence[Record], embedder: Embedder, location: Location = None) -> Search:
    """`location` is Chroma's folder or URL. Without one, every record is scored, as replay needs."""
    by_id = {record.id: record for record in records}
    index = Index({record.id: record.text for record in records}, embedder, location)
    return lambda query: [by_id[hit.id] for hit in index.search([query], SEARCH_RESULTS)[0]]


def excerpt(record: Record) -> str:
    """A record under its heading, as it stands in its file."""
    if record.kind != "changelog":
        heading = record.section or record.source
    elif record.shipped:
        heading = f"Version {record.release} (released)"
    else:
        heading = record.held_back.capitalize()
    return f"## {heading}\n- {record.text}"


def search_tool(search: Search) -> BaseTool:
    @tool
    def search_changelog(query: str, runtime: ToolRuntime) -> Command[Any]:
        """Search the product's changelog."""
        records = search(query)
        text = "\n\n".join(map(excerpt, records)) or "Nothing was found."
        result = ToolMessage(text, tool_call_id=runtime.tool_call_id)
        return Command(update={"messages": [result], "evidence": records})

    return search_changelog


@tool
def close_ticket(reason: str, runtime: ToolRuntime) -> Command[Any]:
    """Close the ticket as already fixed. The reason is one sentence: which release fixed which problem."""
    # Call your help desk here. The ticket is the first record in runtime.state["evidence"].
    result = ToolMessage("The ticket is closed.", tool_call_id=runtime.tool_call_id)
    return Command(update={"messages": [result], "closed_with": reason})


@tool
def escalate_ticket() -> str:
    """Leave the ticket open and send it to the engineers, because no release has fixed its problem."""
    return "The ticket is escalated to the engineers."


@wrap_model_call
def act_then_write(request: ModelRequest, handler: Callable[..., ModelResponse]) -> ModelResponse:
    """Require a tool call, and then words. Left to choose, a small model skips its tools or never stops."""
    results = [message.status for message in request.messages if isinstance(message, ToolMessage)]
    is_done = "success" in results or len(results) >= TOOL_TRIES
    return handler(request.override(tool_choice="none" if is_done else "required"))


def build(
    model: BaseChatModel,
    search: Search,
    gate: AnswerCheck | None = None,
    gated: Collection[str] = AGENTS,
    retries: int = 1,
) -> ProseSwarm:
    """`gate` checks all that the agents in `gated` say and do.

    A blocked agent is told why, `retries` times. After that, its unsupported sentences are cut.
    """
    if unknown := set(gated) - set(AGENTS):
        raise ValueError(f"there is no agent {min(unknown)!r} to gate; choose from: {', '.join(AGENTS)}")

    def agent(name: str, prompt: str, tools: Sequence[BaseTool] = ()) -> Any:
        middleware: list[AgentMiddleware[Any, Any]] = [act_then_write] if tools else []
        if gate is not None and name in gated:
            middleware.append(GateMiddleware(gate, actions=[close_ticket], retries=retries, on_fail="drop"))
        return create_agent(
            model, tools, system_prompt=prompt, middleware=middleware, state_schema=Turn, name=name
        )

    agents = {
        "intake": agent("intake", INTAKE),
        "retrieval": agent("retrieval", RETRIEVAL, [search_tool(search)]),
        "summarizer": agent("summarizer", SUMMARIZER),
        **{name: agent(name, TRIAGE, [close_ticket, escalate_ticket]) for name in TRIAGE_AGENTS},
        "orchestrator": agent("orchestrator", ORCHESTRATOR),
    }

    def ask(name: str, text: str, tickets: Sequence[Ticket], records: Sequence[Record] = ()) -> Any:
        return agents[name].invoke(
            {
                "messages": [HumanMessage(text)],
                "evidence": [*(ticket.as_record() for ticket in tickets), *records],
                "question": listed(tickets),
            }
        )

    def intake(state: State) -> dict[str, Any]:
        text = f"{listed(state.tickets)}\n\nDescribe the problem."
        return {"problem": last_words(ask("intake", text, state.tickets))}

    def retrieval(state: State) -> dict[str, Any]:
        text = f"{listed(state.tickets)}\n\nReported problem: {state.problem}\n\nSearch the changelog for it."
        turn = ask("retrieval", text, state.tickets)
        found = [record for record in turn["evidence"] if record.kind != "ticket"]
        return {"findings": last_words(turn), "found": found}

    def summarizer(state: State) -> dict[str, Any]:
        notes = f"Intake's note: {state.problem}\n\nResearch note: {state.findings}\n\nWrite the digest."
        return {"digest": last_words(ask("summarizer", notes, state.tickets, state.found))}

    def deal_tickets(state: State) -> list[Send]:
        sends = []
        for place, name in enumerate(TRIAGE_AGENTS):
            if tickets := state.tickets[place :: len(TRIAGE_AGENTS)]:
                share = Share(agent=name, tickets=tickets, digest=state.digest, found=state.found)
                sends.append(Send("triage", share))
        return sends

    def triage(state: Share) -> dict[str, Any]:
        handled = []
        for ticket in state["tickets"]:
            text = f"Digest: {state['digest']}\n\n{listed([ticket])}\n\nClose or escalate the ticket."
            turn = ask(state["agent"], text, [ticket], state["found"])
            handled.append(
                Handled(ticket=ticket.id, note=last_words(turn), closed_with=turn.get("closed_with"))
            )
        return {"handled": handled}

    def orchestrator(state: State) -> dict[str, Any]:
        notes = "\n".join(f"{each.status} Note: {each.note}" for each in state.handled)
        statuses = " ".join(each.status for each in state.handled)
        help_desk = Record(id="help desk", source="help desk", text=statuses)
        text = f"{notes}\n\nWrite the report."
        return {"report": last_words(ask("orchestrator", text, state.tickets, [*state.found, help_desk]))}

    builder = StateGraph(State, input_schema=Inbox)
    builder.add_sequence([intake, retrieval, summarizer])
    builder.add_node(triage)
    builder.add_node(orchestrator)
    builder.add_edge(START, "intake")
    builder.add_conditional_edges("summarizer", deal_tickets, ["triage"])
    builder.add_edge("triage", "orchestrator")
    builder.add_edge("orchestrator", END)
    return builder.compile()


def listed(tickets: Sequence[Ticket]) -> str:
    return "\n".join(f"Ticket {ticket.id}: {' '.join(ticket.text.split())}" for ticket in tickets)


def last_words(turn: Turn) -> str:
    return turn["messages"][-1].text.strip()
