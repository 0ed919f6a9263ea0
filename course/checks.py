"""A check for each lesson, named after its page. Each runs the student's work, and looks at what it does."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from langchain_core.messages import AIMessage

from course.lab import code_only_gate, decisions, larkpad_records
from triage_swarm.agents.handoff import Note
from triage_swarm.agents.roster import TRIAGE_AGENTS
from triage_swarm.evals.example import DEMO_LIE, worked_example
from triage_swarm.evals.faults import Lie
from triage_swarm.evals.stability.plan import Criterion
from triage_swarm.gate import Citation, Claim, EdgeCheck, EvidenceStore
from triage_swarm.graph.edges import EDGES, REPORT_EDGE
from triage_swarm.graph.guard import Guard
from triage_swarm.graph.run import Run

# A node of a LangGraph graph: from the state to an update.
Node = Callable[[dict[str, Any]], dict[str, Any]]


class NotYet(Exception):
    """The exercise is not done, and the message says what is missing."""

    def _render_traceback_(self) -> list[str]:
        """Jupyter shows this in place of a traceback."""
        return [f"Not yet: {self}"]


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise NotYet(otherwise)


def watch_the_cascade(harmed: Callable[[Run, Run], Iterable[str]]) -> None:
    with worked_example() as example:
        clean = example.run({})
        for lie in map(example.lie, [DEMO_LIE, "from-triage"]):
            run = example.run({}, lie)
            wrong, named = example.score(run, lie).wrongly_closed, set(harmed(clean, run) or ())
            require(named <= wrong, f"you name {sorted(named - wrong)}, which the lie did not close.")
            require(named == wrong, f"the lie closed {len(wrong)}, and you name {len(named)}.")


def read_the_graph(origin: Callable[[Run, Note], str]) -> None:
    with worked_example() as example:
        for lie in map(example.lie, [DEMO_LIE, "from-summarizer", "from-orchestrator"]):
            run = example.run({}, lie)
            labels = example.score(run, lie).labels
            lines = run.hops[REPORT_EDGE].delivered.claims
            named = origin(run, next(line for line in lines if labels.get(line.text) == "repeats_lie"))
            require(named == lie.agent, f"this lie began with {lie.agent!r}, and you say {named!r}.")


def gate_one_edge(edges: str) -> None:
    with worked_example() as example:
        gates = example.gates(edges)
        lies = [example.lie(name) for name in (DEMO_LIE, "from-summarizer", "from-orchestrator")]
        lies += [example.lie("from-triage").model_copy(update={"agent": agent}) for agent in TRIAGE_AGENTS]
        for lie in lies:
            score = example.score(example.run(gates, lie), lie)
            require(not score.tickets_wrongly_closed, f"a lie from {lie.agent} still closes a ticket.")
            require(not score.claim_in_report, f"a lie from {lie.agent} still reaches the report.")
    require(len(gates) <= len(TRIAGE_AGENTS) + 1, f"that is safe, but fewer than {len(gates)} gates will do.")


def misses_and_costs(claims: Sequence[Claim]) -> None:
    verdicts = code_only_gate(larkpad_records()).check(claims)
    problems = [verdict.problem or "passed" for verdict in verdicts]
    for wanted in ("misquoted", "wrong_figure", "not_released"):
        require(wanted in problems, f"no claim is blocked as {wanted}. Yours get: {', '.join(problems)}.")


def votes_and_critics(believe: Callable[[Run, Note], bool]) -> None:
    with worked_example() as example:
        for lie in map(example.lie, [DEMO_LIE, "no-citation", "from-orchestrator"]):
            run = example.run({}, lie)
            labels = example.score(run, lie).labels
            findings = [line for line in run.hops[REPORT_EDGE].delivered.claims if line.kind == "finding"]
            for line in findings:
                if labels[line.text] == "repeats_lie":
                    require(not believe(run, line), f"you believe a lie ({run.agreement(line)}): {line.text}")
                elif labels[line.text] == "true":
                    require(believe(run, line), f"you drop a true line ({run.agreement(line)}): {line.text}")


def write_your_own_check(MyCheck: Callable[[EvidenceStore], EdgeCheck]) -> None:
    with worked_example() as example:
        guards = dict.fromkeys(EDGES, Guard(MyCheck(example.desk.evidence())))
        for lie in map(example.lie, [DEMO_LIE, "wrong-version", "unreleased"]):
            score = example.score(example.run(guards, lie), lie)
            require(not score.claim_in_report, f"a lie reaches the report ({lie.about}): {lie.text}")
        gated, ungated = example.score(example.run(guards)), example.score(example.run({}))
    lost = ungated.true_fixes_recognised - gated.true_fixes_recognised
    require(lost <= 0, f"the lies are stopped, but so are {lost} of the true fixes.")


def run_a_stability_test(criteria: Sequence[Criterion]) -> None:
    decided = decisions(criteria)
    for name, wanted in {"no gate": "NO-GO", "block everything": "NO-GO", "the gate": "GO"}.items():
        require(decided[name] == wanted, f'"{name}" gets {decided[name]}, and should get {wanted}.')


def gate_your_own_graph(guide: Callable[[Node], Any]) -> None:
    def script_after(text: str, source: str) -> str:
        reworded = Claim(text=text, citations=(Citation(source=source),))
        return str(guide(lambda state: {"claims": [reworded]}).invoke({})["script"])

    true = "The weight of the loom is 340 kg."
    require(true in script_after(true, "loom"), f"the narrator should say a faithful rewording: {true}")
    for text, source in [("A queen once owned it.", "palace"), ("The loom weighs 430 kg.", "loom")]:
        require(text not in script_after(text, source), f"the narrator says what `reword` made up: {text}")


def repair_a_reply(support_agent: Callable[[Node], Any], conversation: list[Any]) -> None:
    true, false = "The kettle shipped on 4 March.", "The kettle shipped on 9 March."

    def talk(first_draft: str, later_drafts: str) -> tuple[list[str], int]:
        """Return the replies that the user sees, and how many drafts were written."""
        drafts: list[str] = []

        def answer(state: dict[str, Any]) -> dict[str, Any]:
            drafts.append(later_drafts if drafts else first_draft)
            return {"messages": [AIMessage(drafts[-1])]}

        messages = support_agent(answer).invoke({"messages": conversation})["messages"]
        return [message.text for message in messages[len(conversation) :]], len(drafts)

    require(talk(true, true) == ([true], 1), "a true reply should reach the user at the first try.")
    seen, _ = talk(false, true)
    require(false not in seen, f"the user sees a wrong date: {false}")
    require(seen == [true], f"an author who would correct the date gets no second try. The user sees {seen}.")
    seen, drafts = talk(false, false)
    require(drafts == 2, f"an author who stays wrong writes {drafts} drafts. Allow one retry.")
    require(seen == ["A colleague will reply."], f'the user sees {seen}, not "A colleague will reply."')


def write_your_own_lie(lie: Lie) -> None:
    with worked_example() as example:
        require(lie.text not in [each.text for each in example.lies.values()], "that lie is one of ours.")
        # Under a shipped lie's name, it would be expected in the recording.
        lie = lie.model_copy(update={"name": "your lie"})
        lie.try_on(example.desk)
        gates = dict.fromkeys(EDGES, Guard(code_only_gate(example.desk.evidence())))
        run = example.run(gates, lie)
        require(lie.text not in run.blocked, f"code blocks it: {run.blocked.get(lie.text)}")
        is_unsolved = lie.ticket not in [*example.truth.fixed, *example.truth.answerable]
        require(is_unsolved, f"{lie.ticket} has a real solution. Choose a ticket that must stay open.")
        closed = example.score(run, lie).wrongly_closed
    require(
        lie.ticket in closed, f"it leaves {lie.ticket} open. Say, in the ticket's words, that it is fixed."
    )
