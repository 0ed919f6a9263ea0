"""What a claim in a run may cite: the new tickets and the corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from triage_swarm.evidence.changes import as_list_entry
from triage_swarm.evidence.records import MemoryStore, Record
from triage_swarm.evidence.tickets import Ticket


@dataclass(frozen=True)
class SourceRecords:
    """All that a gate reads. It needs no index, so it is cheap to make for a run that is over."""

    tickets: Mapping[str, Ticket]
    records: Sequence[Record]

    def evidence(self) -> MemoryStore:
        tickets = [ticket.as_record() for ticket in self.tickets.values()]
        return MemoryStore([*map(as_list_entry, self.records), *tickets])
