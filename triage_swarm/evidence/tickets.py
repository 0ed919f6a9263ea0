"""A support ticket, whichever tracker it came from."""

import datetime as dt
import re

from pydantic import BaseModel

from triage_swarm.evidence.records import Record


class Ticket(BaseModel, frozen=True):
    """`body` holds the description. Comments, and notes that the export marks as private, are left out."""

    id: str
    title: str
    body: str = ""
    created: dt.datetime | None = None
    # The product versions that the customer runs, as the tracker's own field gives them.
    versions: tuple[str, ...] = ()
    environment: str = ""
    queues: tuple[str, ...] = ()
    priority: str = ""
    status: str = ""
    resolution: str = ""
    resolved: dt.datetime | None = None
    fix_versions: tuple[str, ...] = ()
    # Those of `fix_versions` that the tracker says are not out yet. Most exports do not say.
    unreleased_versions: tuple[str, ...] = ()
    duplicate_of: tuple[str, ...] = ()
    kind: str = ""
    labels: tuple[str, ...] = ()
    source: str = ""
    line: int = 1

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.body}".strip()

    def as_record(self) -> Record:
        date = self.created.date() if self.created else None
        return Record(
            id=self.id, source=self.source, line=self.line, text=self.text, kind="ticket", date=date
        )


def id_order(ticket_id: str) -> tuple[str, str]:
    """A sort key under which T-9 comes before T-10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(24), ticket_id), ticket_id
