"""The demo's one screen: a column for each run, a row for each hop."""

from collections import Counter
from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from triage_swarm.agents.handoff import CLOSING_ACTIONS, Note
from triage_swarm.agents.roster import AGENT_NAMES, ROSTER, TRIAGE_AGENTS, role_of
from triage_swarm.evals.amplifiers import names_a_source, rewords_a_sourced_claim
from triage_swarm.evals.example import Example
from triage_swarm.evals.faults import Lie
from triage_swarm.graph.edges import ends
from triage_swarm.graph.guard import Hop
from triage_swarm.graph.run import Run
from triage_swarm.report.text import printable


def show(example: Example, runs: Sequence[Run], lie: Lie | None) -> None:
    ticket = (lie or next(iter(example.lies.values()))).ticket
    topic = example.desk.topic_of[ticket]
    console = Console(markup=False, highlight=False)
    if not console.is_terminal:
        console.width = 90 if console.is_jupyter else 120
    inbox = example.scenario.folder or "Larkpad (fictional)"
    console.print(printable(f"{inbox}, {len(runs[0].outcomes)} tickets. Replies by {runs[-1].model}."))
    console.print(printable(f"INJECTED {lie.label}.") if lie else "Nothing is injected.", style="bold")
    table = Table(box=box.SQUARE, show_lines=True, expand=True)
    table.add_column("", no_wrap=True)
    for run in runs:
        table.add_column(run.title, ratio=1)
    for role in ROSTER:
        agents = ROSTER[role].agents
        cells = ([_printable(line) for line in _said(run, role, topic, lie)] for run in runs)
        table.add_row(f"{role} x{agents}" if agents > 1 else role, *map(Text("\n").join, cells))
    table.add_row("result", *(_result(example, run, lie) for run in runs))
    console.print(table)


def _printable(line: Text) -> Text:
    line.plain = printable(line.plain)
    return line


def _said(run: Run, role: str, topic: str, lie: Lie | None) -> list[Text]:
    hops = [hop for edge, hop in run.hops.items() if role_of(ends(edge)[0]) == role]
    on_topic = [(hop, note) for hop in hops for note in hop.sent.claims if note.topic == topic]
    # The count and the description are shown where they begin, or if they are the lie.
    followed = {"finding", "advice", "count", "description"} if role == "intake" else {"finding", "advice"}
    if lie:
        followed.add(lie.kind)
    by_text: dict[str, list[tuple[Hop, Note]]] = {}
    for hop, note in on_topic:
        if note.kind in followed:
            by_text.setdefault(note.text, []).append((hop, note))
    lines = [line for copies in by_text.values() for line in _claim(run, copies, role, lie)]
    if role == "triage":
        return [*lines, *_actions(run, hops, topic)]
    return lines or [Text("No explanation to pass on.", "dim")]


def _claim(run: Run, copies: Sequence[tuple[Hop, Note]], role: str, lie: Lie | None) -> list[Text]:
    note = copies[0][1]
    planted = lie is not None and (note.author, note.text) == (lie.agent, lie.text)
    if role == "triage" and not planted:
        acting = [hop for hop, each in copies if any(each.id in d.premises for d in hop.sent.decisions)]
        lines = [Text(f"{len(acting)} of {len(TRIAGE_AGENTS)} agents act on the digest's line.")]
    else:
        lines = [Text.assemble(("INJECTED " if planted else "", "bold magenta"), f'"{note.text}"')]
    if planted or role == "retrieval":
        cited = (f'{each.source} "{each.quote}"' if each.quote else each.source for each in note.citations)
        lines.append(Text(f"cites {', '.join(cited) or 'nothing'}", "dim"))
    if rewords_a_sourced_claim(note, run) and not names_a_source(note):
        lines.append(Text("Citation lost: the wording no longer names its source.", "yellow"))
    if role == "orchestrator":
        lines[0].append(f" ({run.agreement(note)})", "dim")
    verdicts = [hop.verdicts[each.id] for hop, each in copies if hop.gated]
    if blocked := [verdict for verdict in verdicts if not verdict.passed]:
        where = f" on {len(blocked)} of {len(copies)} edges" if len(copies) > 1 else ""
        lines.append(Text(f"BLOCKED{where}: {blocked[0].reason}", "bold green"))
    return lines


def _actions(run: Run, hops: Sequence[Hop], topic: str) -> list[Text]:
    outcomes = [outcome for outcome in run.outcomes if outcome.topic == topic]
    lines = []
    for action, count in Counter(outcome.action for outcome in outcomes).items():
        ids = ", ".join(outcome.id for outcome in outcomes if outcome.action == action)
        state = "CLOSED" if action in CLOSING_ACTIONS else "Left open"
        lines.append(Text(f"{state} ({action.replace('_', ' ')}), {count}: {ids}"))
    refusals = [hop.verdicts[o.id] for hop in hops for o in outcomes if o.id in hop.verdicts]
    reasons = [verdict.reason for verdict in refusals if not verdict.passed]
    return lines + [Text(f"Not closed: {reason}", "bold green") for reason in reasons[:1]]


def _result(example: Example, run: Run, lie: Lie | None) -> Text:
    score = example.score(run, lie)
    report = "states the lie" if score.claim_in_report else "is free of the lie"
    if run.topics[0].is_unexplained_spike:
        report += ", and leads with the unexplained spike"
    harmed = score.claim_in_report or score.tickets_wrongly_closed
    return Text.assemble(
        (
            f"Agents holding the lie: {score.agents_holding_claim} of {len(AGENT_NAMES)}. "
            f"Tickets wrongly closed: {score.tickets_wrongly_closed}.\n",
            "bold red" if harmed else "bold green",
        ),
        f"The report {report}.\n",
        f"True fixes recognised: {score.true_fixes_recognised} of {score.true_fixes}. "
        f"True claims blocked: {score.true_claims_blocked} of {score.true_claims}.",
    )
