"""digest.md: the morning in plain words, to be forwarded. Spikes and urgent tickets fit its first screen."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from triage_swarm.agents.handoff import Note
from triage_swarm.evidence.sightings import Spike
from triage_swarm.graph.run import Outcome, Run, Topic
from triage_swarm.report.morning import Morning, closure, mark
from triage_swarm.report.text import markdown_text

FIRST_SCREEN_LINES = 30
SPIKES_ON_FIRST_SCREEN = 12
IDS_PER_LINE = 60
OTHER_TICKETS_SHOWN = 20
CLAIMS_SHOWN = 6
TITLE_CHARACTERS = 80
FAULT_CHARACTERS = 120
REASON_CHARACTERS = 400


def digest(run: Run) -> str:
    morning = Morning(run)
    spikes = [_spike(spike, morning) for spike in morning.spikes]
    opening = _paragraphs(
        "# Support digest",
        morning.summary,
        f"**Injected fault:** {markdown_text(run.injected)}" if run.injected else "",
        _section("Spikes", _first(SPIKES_ON_FIRST_SCREEN, spikes, "under More spikes")),
    )
    urgent = [_urgent(outcome) for outcome in morning.urgent_alone]
    if morning.urgent_in_spikes:
        urgent.append(f"In the spikes: {_marked_ids(morning.urgent_in_spikes)}")
    first_screen = _paragraphs(opening, _section("Urgent", urgent))
    too_long = len(first_screen.splitlines()) > FIRST_SCREEN_LINES
    if too_long or len(morning.urgent_in_spikes) > IDS_PER_LINE:
        first_screen = _paragraphs(
            opening,
            _section("Urgent", _urgent_by_kind(morning.urgent)),
            _section("Urgent, one by one", [_urgent(outcome) for outcome in morning.urgent]),
        )

    others = [_other(outcome) for outcome in morning.others]
    blocked = [f"{markdown_text(text)} Why: {markdown_text(why)}" for text, why in run.blocked.items()]
    actions = Counter(outcome.action.replace("_", " ") for outcome in run.outcomes)
    queues = Counter(outcome.queue or "unrouted" for outcome in run.outcomes)
    whole = _paragraphs(
        first_screen,
        _section("More spikes", spikes[SPIKES_ON_FIRST_SCREEN:]),
        _section("Closed", [_closed(outcome) for outcome in morning.closed]),
        *(_section(title, [_follow_up(o) for o in each]) for title, each in morning.follow_ups.items()),
        _section("Other open tickets", _first(OTHER_TICKETS_SHOWN, others, "in triage.csv")),
        _section("What is known", _first(CLAIMS_SHOWN, _known(morning), "in report.html")),
        _section("Claims that were stopped", _first(CLAIMS_SHOWN, blocked, "in report.html")),
        "## Totals",
        f"Actions: {_counts(actions)}. Queues: {_counts(queues)}.",
        f"Model: {markdown_text(run.model)}. Gates on {len(run.gated_edges)} of {len(run.hops)} edges.",
    )
    return whole + "\n"


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def _section(title: str, items: Sequence[str]) -> str:
    return f"## {title}\n\n" + "\n".join(f"- {item}" for item in items) if items else ""


def _first(count: int, items: Sequence[str], where: str) -> Sequence[str]:
    return [*items[:count], f"and {len(items) - count:,} more, {where}"] if len(items) > count else items


def _spike(spike: Spike, morning: Morning) -> str:
    line = f"**{markdown_text(morning.headline(spike))}:** {_sentence(spike.about, FAULT_CHARACTERS)}"
    line += f" Tickets: {_ids(spike.tickets)}."
    return f"{line} From earlier runs: {_ids(spike.earlier)}." if spike.earlier else line


def _urgent(outcome: Outcome) -> str:
    return f"{_ticket(outcome, outcome.urgent)} {_sentence(outcome.fault, FAULT_CHARACTERS)}".rstrip()


def _urgent_by_kind(urgent: Sequence[Outcome]) -> list[str]:
    kinds = groupby(urgent, key=lambda outcome: outcome.urgent)
    return [f"**{markdown_text(kind)}:** {_marked_ids(list(outcomes))}" for kind, outcomes in kinds]


def _closed(outcome: Outcome) -> str:
    line = f"{_ticket(outcome)} **{markdown_text(closure(outcome))}.**"
    return f"{line}{_sources(outcome)}{_reply(outcome) or ' ' + _reason(outcome)}"


def _follow_up(outcome: Outcome) -> str:
    release = f"release {outcome.release}" if outcome.release else ""
    return f"{_ticket(outcome, release)} {_reason(outcome)}{_reply(outcome)}"


def _other(outcome: Outcome) -> str:
    guess = f"priority guess: {outcome.priority}" if outcome.priority else ""
    return f"{_ticket(outcome, guess, outcome.queue or 'unrouted')} {_reason(outcome)}"


def _ticket(outcome: Outcome, *labels: str) -> str:
    said = markdown_text(", ".join(filter(None, [*labels, mark(outcome)])))
    parts = (
        f"**{markdown_text(outcome.id)}**",
        f"({said})" if said else "",
        _sentence(outcome.title, TITLE_CHARACTERS),
    )
    return " ".join(filter(None, parts))


def _reason(outcome: Outcome) -> str:
    return _sentence(outcome.reason, REASON_CHARACTERS)


def _reply(outcome: Outcome) -> str:
    """Never cut short, since someone will send it."""
    return f"\n  > Draft reply: {markdown_text(outcome.reply, len(outcome.reply))}" if outcome.reply else ""


def _known(morning: Morning) -> list[str]:
    """What reached the report about open tickets. A fix that a spike casts doubt on is left out."""
    in_doubt = {ticket for spike in morning.spikes if spike.claimed_fixed_in for ticket in spike.tickets}
    closed = {outcome.id for outcome in morning.closed}
    return [
        _topic(topic, morning.run)
        for topic in morning.run.topics
        if topic.explanations
        and not any(outcome.id in in_doubt for outcome in topic.outcomes)
        and not all(outcome.id in closed for outcome in topic.outcomes)
    ]


def _topic(topic: Topic, run: Run) -> str:
    said = [
        f"{markdown_text(line.text)} ({run.agreement(line)}){_sources(line)}" for line in topic.explanations
    ]
    return " ".join([f"**{_ids([outcome.id for outcome in topic.outcomes])}**", *said])


def _sources(citing: Note | Outcome) -> str:
    sources = ", ".join(dict.fromkeys(citation.source for citation in citing.citations))
    return f" See {markdown_text(sources)}." if sources else ""


def _marked_ids(outcomes: Sequence[Outcome]) -> str:
    return _ids([f"{o.id} ({mark(o)})" if mark(o) else o.id for o in outcomes])


def _ids(ids: Sequence[str]) -> str:
    listed = ", ".join(map(markdown_text, ids[:IDS_PER_LINE]))
    return f"{listed} and {len(ids) - IDS_PER_LINE:,} more" if len(ids) > IDS_PER_LINE else listed


def _sentence(text: str, limit: int) -> str:
    line = markdown_text(text, limit)
    return line if not line or line.endswith(tuple(".!?")) else f"{line}."


def _counts(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {markdown_text(name)}" for name, count in counts.most_common()) or "none"
