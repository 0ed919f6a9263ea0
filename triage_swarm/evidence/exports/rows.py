"""What every file format is first turned into: rows of named cells."""

from dataclasses import dataclass, field
from typing import NamedTuple

from triage_swarm.errors import UserError
from triage_swarm.evidence.own_output import own_output

MAX_TICKETS = 100_000


class ExportRow(NamedTuple):
    line: int
    # A column can hold several values: Jira repeats a header, and JSON has lists. Empty ones are left out.
    cells: dict[str, list[str]]


class Skipped(NamedTuple):
    line: int
    reason: str


@dataclass
class ExportTable:
    # A dictionary, as an ordered set.
    names: dict[str, None] = field(default_factory=dict)
    rows: list[ExportRow] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    # The lines that were read in spite of something odd, listed under what was done about it.
    oddities: dict[str, list[int]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    has_pull_requests: bool = False

    def add(self, row: ExportRow) -> None:
        self.rows.append(row)
        self.names |= dict.fromkeys(filter(None, row.cells))
        self._check_size()

    def skip(self, line: int, reason: str) -> None:
        self.skipped.append(Skipped(line, reason))
        self._check_size()

    def remark(self, line: int, oddity: str) -> None:
        self.oddities.setdefault(oddity, []).append(line)

    def _check_size(self) -> None:
        if max(len(self.rows), len(self.skipped)) > MAX_TICKETS:
            raise UserError(f"it has more than the limit of {MAX_TICKETS:,} rows; export a shorter period")


def refuse_own_output(text: str) -> None:
    if kind := own_output(text):
        raise UserError(f"it holds {kind} that triage-swarm wrote; give the tracker's own export instead")
