"""state/mornings.json: what earlier runs saw, to mark what is new and to count spikes across days."""

import datetime as dt
import hashlib
import json
from collections.abc import Collection, Mapping
from pathlib import Path

from pydantic import BaseModel

from triage_swarm.errors import UserError, refuse_newer_format
from triage_swarm.evidence.sightings import Sighting
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.graph.run import Outcome, Run, SinceLastRun
from triage_swarm.report.files import write_whole

FORMAT = 1
MORNINGS = "mornings.json"
SIGHTINGS_KEPT = dt.timedelta(days=14)


class Remembered(BaseModel, frozen=True):
    sighting: Sighting
    # The day of the last run that had this ticket. A ticket's own date may be missing.
    last_seen: dt.date


class Memory(BaseModel, frozen=True):
    format: int = FORMAT
    run_id: str = ""
    # A fingerprint of each ticket in that run, and in the one before it, which a repeat is compared with.
    latest: dict[str, str] | None = None
    previous: dict[str, str] | None = None
    sightings: tuple[Remembered, ...] = ()

    def earlier(self, tickets: Collection[str], today: dt.date) -> list[Remembered]:
        """Today's `tickets` are left out, so that none is counted twice."""
        return [
            each
            for each in self.sightings
            if each.sighting.ticket not in tickets and today - each.last_seen <= SIGHTINGS_KEPT
        ]

    def after(self, run: Run, run_id: str, tickets: Mapping[str, Ticket], today: dt.date) -> "Memory":
        seen = [outcome.sighting() for outcome in run.outcomes if outcome.fault]
        return Memory(
            run_id=run_id,
            latest={outcome.id: _fingerprint(tickets[outcome.id], outcome) for outcome in run.outcomes},
            previous=self.previous if run_id == self.run_id else self.latest,
            sightings=(
                *self.earlier(tickets, today),
                *(Remembered(sighting=each, last_seen=today) for each in seen),
            ),
        )

    def marked(self, run: Run) -> Run:
        """Say of each ticket of `run`, which is the latest, how it compares with the run before."""
        outcomes = tuple(o.model_copy(update={"since_last_run": self._change(o.id)}) for o in run.outcomes)
        # A copy of the run would keep the topics that it has cached, with their unmarked outcomes.
        return Run(**{**dict(run), "outcomes": outcomes})

    def _change(self, ticket: str) -> SinceLastRun:
        if self.previous is None or self.latest is None:
            return ""
        if ticket not in self.previous:
            return "new"
        return "unchanged" if self.previous[ticket] == self.latest[ticket] else "changed"


def read_memory(state: Path) -> Memory:
    path = state / MORNINGS
    if not path.exists():
        return Memory()
    try:
        stored = json.loads(path.read_bytes())
        refuse_newer_format(path, stored["format"], FORMAT)
        return Memory.model_validate(stored)
    except (ValueError, LookupError, TypeError) as error:
        raise UserError(f"{path} is damaged; delete it, and the next run counts as the first") from error


def write_memory(memory: Memory, state: Path) -> None:
    write_whole({MORNINGS: json.dumps(memory.model_dump(mode="json"))}, state)


def _fingerprint(ticket: Ticket, outcome: Outcome) -> str:
    """What the tracker says and what should be done. A model's wording does not count."""
    said = ticket.text.split(), ticket.versions, ticket.environment, ticket.status, ticket.priority
    to_do = outcome.action, outcome.urgent, outcome.follow_up, outcome.release
    return hashlib.sha256(json.dumps([said, to_do]).encode()).hexdigest()[:16]
