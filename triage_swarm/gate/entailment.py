"""The third question: how sure must the judge be? Surer, the more of a statement's words are new."""

from triage_swarm.gate.binding import Question


def score_needed(question: Question) -> float:
    return 0.4
