"""Read a ticket export as the tracker wrote it: CSV, Excel, JSON or JSON Lines, from any vendor."""

from triage_swarm.evidence.exports.columns import COLUMNS
from triage_swarm.evidence.exports.dates import DateOrder
from triage_swarm.evidence.exports.reader import Export, read_export
from triage_swarm.evidence.exports.rows import MAX_TICKETS, Skipped

__all__ = ["COLUMNS", "MAX_TICKETS", "DateOrder", "Export", "Skipped", "read_export"]
