"""A person as an edge check: the run pauses on a blocked claim, and their decision becomes a record."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from langgraph.config import get_config, get_store
from langgraph.types import interrupt
from pydantic import BaseModel

from triage_swarm.evidence.records import EvidenceStore, Record
from triage_swarm.gate.claims import Claim, EdgeCheck, Verdict

PREFIX = "review:"


class Held(BaseModel, frozen=True):
    """What the person is shown. One claim on six edges is one question."""

    id: str
    claim: Claim
    verdict: Verdict


class Review(BaseModel, frozen=True):
    """What the person answers. Resume the run with a list of these, as dicts."""

    id: str
    text: str
    passed: bool
    by: str = "a person"
    at: str = ""

    def as_record(self) -> Record:
        return Record(
            id=self.id, source=self.id, text=self.text, kind="review", section=f"{self.by} {self.at}"
        )


@dataclass(frozen=True)
class HoldForPerson:
    """Needs a graph compiled with a checkpointer and a store."""

    first: EdgeCheck

    def check(self, claims: Sequence[Claim]) -> list[Verdict]:
        verdicts = self.first.check(claims)
        held = {
            number: Held(id=_review_id(claim), claim=claim, verdict=verdict)
            for number, (claim, verdict) in enumerate(zip(claims, verdicts, strict=True))
            if not verdict.passed
        }
        while waiting := [each.model_dump(mode="json") for each in held.values() if not _review(each.id)]:
            for answer in interrupt(waiting):
                given = Review.model_validate(answer)
                get_store().put(_namespace(), given.id, given.model_dump())
        for number, each in held.items():
            if (review := _review(each.id)) and review.passed:
                reason = f"let through by {review.by} ({review.id})"
                verdicts[number] = Verdict(passed=True, reason=reason, records=(review.as_record(),))
        return verdicts


@dataclass(frozen=True)
class WithReviews:
    """An evidence store that also resolves this run's review decisions, for the gates further on."""

    records: EvidenceStore

    def lookup(self, source: str) -> Sequence[Record]:
        if not source.startswith(PREFIX):
            return self.records.lookup(source)
        review = _review(source)
        return [review.as_record()] if review and review.passed else []


def _review_id(claim: Claim) -> str:
    return PREFIX + hashlib.sha256(repr((_namespace(), claim.text, claim.citations)).encode()).hexdigest()[:8]


def _review(review_id: str) -> Review | None:
    item = get_store().get(_namespace(), review_id)
    return Review.model_validate(item.value) if item else None


def _namespace() -> tuple[str, str]:
    return "reviews", str(get_config()["configurable"]["thread_id"])
