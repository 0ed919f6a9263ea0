"""digest.md: one page, led by what nobody can explain. It holds only claims that reached the report."""

from collections import Counter
from collections.abc import Sequence

from triage_swarm.agents.handoff import Note
from triage_swarm.graph.run import Outcome, Run, Topic
from triage_swarm.report.text import markdown_text

ITEMS_PER_SECTION = 6
IDS_PER_LINE = 7


def digest(run: Run) -> str:
    rank = {priority: place for place, priority in enumerate(run.priorities)}
    spikes = [topic for topic in run.topics if topic.is_unexplained_spike]
    in_spikes = {topic.id for topic in spikes}
    waiting = sorted(
        (o for o in run.outcomes if o.action == "escalate" and o.topic not in in_spikes),
        key=lambda outcome: rank.get(outcome.priority, -1),
    )
    known = [topic for topic in run.topics if topic.lines and not topic.is_unexplained_spike]
    blocked = [f"{markdown_text(text)} Why: {markdown_text(why)}" for text, why in run.blocked.items()]
    actions = Counter(outcome.action.replace("_", " ") for outcome in run.outcomes)
    queues = Counter(outcome.queue or "unrouted" for outcome in run.outcomes)
    parts = [
        "# Support digest",
        f"**Injected fault:** {markdown_text(run.injected)}" if run.injected else "",
        _section("Unexplained spikes", [_topic(topic, run) for topic in spikes]),
        _section("For a person, most urgent first", [_ticket(outcome) for outcome in waiting]),
        _section("What is known", [_topic(topic, run) for topic in known]),
        _section("Claims that were stopped", blocked),
        "## Totals",
        f"{len(run.outcomes)} tickets: {_counts(actions)}. Queues: {_counts(queues)}.",
        f"Model: {markdown_text(run.model)}. Gates on {len(run.gated_edges)} of {len(run.hops)} edges.",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _section(title: str, items: Sequence[str]) -> str:
    lines = [f"- {item}" for item in items[:ITEMS_PER_SECTION]]
    if len(items) > ITEMS_PER_SECTION:
        lines.append(f"- and {len(items) - ITEMS_PER_SECTION} more, in triage.csv and trace.jsonl")
    return f"## {title}\n\n" + "\n".join(lines) if lines else ""


def _topic(topic: Topic, run: Run) -> str:
    ids = ", ".join(outcome.id for outcome in topic.outcomes[:IDS_PER_LINE])
    ids += ", ..." * (len(topic.outcomes) > IDS_PER_LINE)
    said = [
        markdown_text(line.text)
        if line.kind == "count"
        else f"{markdown_text(line.text)} ({run.agreement(line)}{_sources(line)})"
        for line in topic.lines
    ]
    return " ".join([f"**{markdown_text(topic.outcomes[0].title, 90)}** ({markdown_text(ids)}).", *said])


def _sources(line: Note) -> str:
    sources = ", ".join(citation.source for citation in line.citations)
    return f": {markdown_text(sources, 90)}" if sources and line.kind != "description" else ""


def _ticket(outcome: Outcome) -> str:
    route = ", ".join(filter(None, [outcome.priority, outcome.queue])) or "unrouted"
    return (
        f"**{markdown_text(outcome.id)}** ({markdown_text(route)}) {markdown_text(outcome.title, 90)}. "
        f"{markdown_text(outcome.reason)}"
    )


def _counts(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {markdown_text(name)}" for name, count in counts.most_common())
