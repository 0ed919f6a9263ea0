"""The one record of an attempt to pass a gate, and how a running graph is told of it."""

from collections.abc import Sequence

from pydantic import BaseModel

from triage_swarm.gate.claims import AnswerVerdict, Citation, Claim, EdgeCheck, Verdict


class Crossing(BaseModel, frozen=True):
    """One attempt to cross one edge, by a claim, a reply or a decision."""

    edge: str
    claim: Claim
    verdict: Verdict | AnswerVerdict

    def without_words(self) -> "Crossing":
        """What a client may be told: a reason quotes the blocked text, and records quote the evidence."""
        reason = "supported" if self.verdict.passed else self.verdict.problem or "unsupported"
        verdict = Verdict(passed=self.verdict.passed, reason=reason)
        return Crossing(edge=self.edge, claim=Claim(text=""), verdict=verdict)


def cross(edge: str, claims: Sequence[Claim], check: EdgeCheck) -> list[Crossing]:
    verdicts = check.check(claims) if claims else []
    return [
        Crossing(edge=edge, claim=claim, verdict=verdict)
        for claim, verdict in zip(claims, verdicts, strict=True)
    ]


def admit_to_checkpoints() -> None:
    """Let LangGraph load the gate's own types, which are plain data, with no warning and in strict mode."""
    # Its public allow-list belongs to the saver, which a gate never sees, and shuts out every other type.
    from langgraph.checkpoint.serde import _msgpack

    from triage_swarm.evidence.records import Record

    own_types = (Crossing, Claim, Citation, Verdict, AnswerVerdict, Record)
    _msgpack.SAFE_MSGPACK_TYPES |= {(own.__module__, own.__name__) for own in own_types}
