"""What crosses an edge, what is said of it, and the one protocol that every check follows."""

from collections.abc import Sequence
from typing import Protocol

from pydantic import BaseModel

from triage_swarm.evidence.records import Record


class Citation(BaseModel, frozen=True):
    """A pointer to evidence: a record id, or a file name with a quote that picks the record."""

    source: str
    quote: str = ""


class Claim(BaseModel, frozen=True):
    text: str
    citations: tuple[Citation, ...] = ()
    id: str = ""
    author: str = ""
    confidence: float | None = None
    derived_from: tuple[str, ...] = ()


class Finding(BaseModel, frozen=True):
    """The answer to one question that a check asked: exists, binds, entails, or a check's own."""

    question: str
    passed: bool
    reason: str
    # The part of the claim that failed, when the answer is about one part.
    part: str = ""


class Blocked(Exception):
    """Raised inside the gate when a question's answer is no. Callers only ever see a Verdict."""

    def __init__(self, question: str, reason: str) -> None:
        super().__init__(reason)
        self.question = question
        self.reason = reason


class Verdict(BaseModel, frozen=True):
    """Whether a claim may cross, with a reason that a person can check in ten seconds."""

    passed: bool
    reason: str
    findings: tuple[Finding, ...] = ()
    records: tuple[Record, ...] = ()


class EdgeCheck(Protocol):
    def check(self, claims: Sequence[Claim]) -> list[Verdict]:
        """Return one verdict per claim, in order."""
