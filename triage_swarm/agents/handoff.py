"""What one agent hands to the next: claims, readings, decisions and abstentions."""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal, Self

from pydantic import BaseModel

from triage_swarm.gate.claims import Citation, Claim

Action = Literal["escalate", "answer", "suggest_duplicate", "already_fixed"]
CLOSING_ACTIONS = ("answer", "already_fixed")
# What a person should do next with a ticket that stays open, if anything in particular.
FollowUp = Literal["", "confirm_fix", "tell_customer", "possible_regression"]
Emergency = Literal["", "outage", "data loss", "security"]

# Code words a count. The model words what a topic is, what is known about it, and what a help page advises.
NoteKind = Literal["count", "description", "finding", "advice"]


class Note(Claim, frozen=True):
    """A claim about one topic."""

    topic: str
    kind: NoteKind
    # Code passed it along, and the author's model had no say in it.
    copied: bool = False

    @classmethod
    def new(
        cls,
        author: str,
        topic: str,
        kind: NoteKind,
        text: str,
        citations: Iterable[Citation],
        confidence: float | None = None,
        derived_from: Sequence[str] = (),
    ) -> Self:
        cited = tuple(dict.fromkeys(citations))
        digest = hashlib.sha256(repr((topic, text, cited, sorted(derived_from))).encode()).hexdigest()
        return cls(
            id=f"{author}/{digest[:10]}",
            author=author,
            topic=topic,
            kind=kind,
            text=text,
            citations=cited,
            confidence=confidence,
            derived_from=tuple(derived_from),
        )

    def passed_on(self, author: str) -> "Note":
        copy = Note.new(author, self.topic, self.kind, self.text, self.citations, self.confidence, [self.id])
        return copy.model_copy(update={"copied": True})


class Reading(BaseModel, frozen=True):
    """What intake's model says a ticket says. These are claims too, and a gate checks them against it."""

    ticket: str
    topic: str = ""
    # The fault or question, in one sentence.
    problem: str = ""
    kind: Literal["bug", "question", "billing", "request"] = "bug"
    version: str = ""
    platform: str = ""
    # The customer has the latest version, has updated to no avail, or says that the fault is back.
    up_to_date: bool = False
    second_problem: bool = False
    emergency: Emergency = ""
    # Why the ticket could not be read, if it could not.
    failure: str = ""


class Decision(BaseModel, frozen=True):
    """What should happen to a ticket. It crosses a gate only if its premises, which are claim ids, do."""

    ticket: str
    author: str
    queue: str
    priority: str
    action: Action
    reason: str
    premises: tuple[str, ...] = ()
    reading: Reading | None = None
    # The hard rule that makes the ticket urgent: an emergency, or one of the user's own.
    urgent: str = ""
    # The closing rules fill in the rest. `entry` is the id of the record that they went by.
    follow_up: FollowUp = ""
    entry: str = ""
    release: str = ""
    reply: str = ""

    def escalated(self, reason: str) -> "Decision":
        return self.model_copy(update={"action": "escalate", "reason": reason, "premises": ()})


class Abstention(BaseModel, frozen=True):
    """Worded by code. It asserts nothing, closes nothing and always crosses."""

    author: str
    topic: str
    text: str
    needs_person: bool = False


class Handoff(BaseModel, frozen=True):
    claims: tuple[Note, ...] = ()
    decisions: tuple[Decision, ...] = ()
    abstentions: tuple[Abstention, ...] = ()
    readings: tuple[Reading, ...] = ()

    @classmethod
    def of(cls, items: Iterable[Note | Reading | Decision | Abstention]) -> Self:
        distinct = list(dict.fromkeys(items))
        return cls(
            claims=tuple(item for item in distinct if isinstance(item, Note)),
            decisions=tuple(item for item in distinct if isinstance(item, Decision)),
            abstentions=tuple(item for item in distinct if isinstance(item, Abstention)),
            readings=tuple(item for item in distinct if isinstance(item, Reading)),
        )

    @classmethod
    def merged(cls, inbox: "Inbox") -> Self:
        """Everything that reached an agent, whoever sent it."""
        items: list[Note | Reading | Decision | Abstention] = []
        for sent in inbox.values():
            items += [*sent.claims, *sent.readings, *sent.decisions, *sent.abstentions]
        return cls.of(items)

    def about(self, topics: Collection[str]) -> "Handoff":
        notes: list[Note | Reading | Abstention] = [*self.claims, *self.readings, *self.abstentions]
        return Handoff.of(note for note in notes if note.topic in topics)


# An agent's whole view of the other agents: what crossed each of its incoming edges, by sender.
Inbox = Mapping[str, Handoff]
