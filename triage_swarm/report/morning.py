"""What a support lead reads, in the order that it matters. The digest and the page both show this."""

from collections import Counter

from triage_swarm.agents.handoff import CLOSING_ACTIONS, FollowUp
from triage_swarm.evidence.sightings import Spike
from triage_swarm.graph.run import Outcome, Run
from triage_swarm.report.text import counted

FOLLOW_UPS: dict[FollowUp, str] = {
    "tell_customer": "Tell the customer",
    "confirm_fix": "Probably fixed: confirm",
    "possible_regression": "Possible regression",
}
# The user's own rules come after these.
WORST_FIRST = ("security", "data loss", "outage")


class Morning:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.rank = {priority: place for place, priority in enumerate(run.priorities)}
        self.spikes = sorted(run.spikes, key=lambda spike: (not spike.claimed_fixed_in, not spike.outage))
        self._explained = {o.id for topic in run.topics if topic.explanations for o in topic.outcomes}

        # A ticket that could not be routed comes first, since nothing says that it can wait.
        outcomes = sorted(run.outcomes, key=lambda o: (self.rank.get(o.priority, -1), not mark(o)))
        in_spikes = {ticket for spike in self.spikes for ticket in spike.tickets}
        self.urgent = sorted((o for o in outcomes if o.urgent), key=_severity)
        self.urgent_in_spikes = [o for o in self.urgent if o.id in in_spikes]
        self.urgent_alone = [o for o in self.urgent if o.id not in in_spikes]
        self.closed = [o for o in run.outcomes if o.action in CLOSING_ACTIONS]
        self.follow_ups = {
            heading: [o for o in outcomes if o.follow_up == kind and o.action not in CLOSING_ACTIONS]
            for kind, heading in FOLLOW_UPS.items()
        }
        self.others = [
            o
            for o in outcomes
            if not (o.urgent or o.follow_up or o.id in in_spikes or o.action in CLOSING_ACTIONS)
        ]

    @property
    def summary(self) -> str:
        run = self.run
        counts = (
            f"{counted(len(self.spikes), 'spike')}, {len(self.urgent):,} urgent, {len(self.closed):,} closed"
        )
        sentences = [f"{counted(len(run.outcomes), 'ticket')}: {counts}."]
        changes = Counter(outcome.since_last_run for outcome in run.outcomes if outcome.since_last_run)
        if changes:
            sentences.append(f"Since the last run: {changes['new']:,} new, {changes['changed']:,} changed.")
        if run.resolved_skipped:
            sentences.append(f"Skipped {counted(run.resolved_skipped, 'resolved ticket')}.")
        return " ".join(sentences)

    def headline(self, spike: Spike) -> str:
        size = counted(len(spike.tickets) + len(spike.earlier), "ticket")
        if spike.claimed_fixed_in:
            return f"Release {spike.claimed_fixed_in} claims to fix this, yet {size} report it"
        if spike.outage:
            return f"Outage, {size}"
        return f"{'Unexplained spike' if self._explained.isdisjoint(spike.tickets) else 'Spike'}, {size}"


def closure(outcome: Outcome) -> str:
    if outcome.action == "answer":
        return "Answered"
    return f"Fixed in {outcome.release}" if outcome.release else "Already fixed"


def mark(outcome: Outcome) -> str:
    """Only what is new or changed is pointed out."""
    return "" if outcome.since_last_run == "unchanged" else outcome.since_last_run


def _severity(outcome: Outcome) -> tuple[int, str]:
    place = WORST_FIRST.index(outcome.urgent) if outcome.urgent in WORST_FIRST else len(WORST_FIRST)
    return place, outcome.urgent
