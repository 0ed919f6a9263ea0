"""Runs whose outcomes are written by the test, for what is shown of them."""

from triage_swarm.agents.handoff import Handoff
from triage_swarm.evidence.sightings import Spike
from triage_swarm.graph.edges import EDGES
from triage_swarm.graph.guard import Hop
from triage_swarm.graph.run import Outcome, Run


def outcome(id, title="The lid sticks", **fields):
    usual = {"topic": f"topic-{id}", "agent": "triage_1", "queue": "bugs", "priority": "normal"}
    usual |= {"action": "escalate", "reason": "No known fix or answer."}
    return Outcome(id=str(id), title=title, **usual | fields)


def run_of(outcomes, spikes=()):
    hops = {edge: Hop(edge=edge, sent=Handoff(), delivered=Handoff()) for edge in EDGES}
    return Run(hops=hops, outcomes=outcomes, priorities=("urgent", "high", "normal", "low"), spikes=spikes)


def busy_morning():
    """Sixty tickets: 1 to 6 are an outage, 7 to 11 a failed fix, and 12 to 16 urgent for other reasons."""
    down = {"fault": "No oven can be reached from the app.", "urgent": "outage", "priority": "urgent"}
    lost = {"fault": "Saved recipes vanished overnight.", "priority": "urgent"}
    fixed = {"action": "already_fixed", "release": "4.2.0", "reason": "Release 4.2.0 fixed the timer."}
    fixed["reply"] = "Thank you for writing. Release 4.2.0 fixed the timer, so please update to it."
    outcomes = [
        *(outcome(n, "Cannot connect", **down) for n in range(1, 7)),
        *(outcome(n, "Fan never stops", follow_up="possible_regression") for n in range(7, 12)),
        *(outcome(n, "Where did they go?", urgent="data loss", **lost) for n in range(12, 16)),
        outcome(16, "Odd sign-in", urgent="security", priority="high", since_last_run="new"),
        *(outcome(n, "Timer runs slow", **fixed) for n in range(17, 37)),
        outcome(37, "How do I clean it?", action="answer", reason="Use the steam setting.", priority="low"),
        outcome(38, follow_up="tell_customer", release="4.3.0", reason="Release 4.3.0 has since fixed it."),
        outcome(39, follow_up="confirm_fix", release="4.1.0", reason="Release 4.1.0 may have fixed it."),
        outcome(40, action="suggest_duplicate", reason="Reads like H-2."),
        *(outcome(n) for n in range(41, 60)),
        outcome(112, "Error 12 on the display", priority="low", since_last_run="changed"),
    ]
    spikes = [
        Spike(about="Ovens cannot be reached.", tickets=tuple("123456"), earlier=("Y-9",), outage=True),
        Spike(about="The fan keeps running.", tickets=("7", "8", "9", "10", "11"), claimed_fixed_in="4.2.0"),
    ]
    return run_of(outcomes, spikes)
