"""Find the other records about one fault: its backports, and whatever says that it is not mended yet."""

from collections import defaultdict
from collections.abc import Sequence

from packaging.version import Version

from triage_swarm.agents.fixes import on_one_line, other_platform
from triage_swarm.agents.ticket_judge import SURE, TicketJudge
from triage_swarm.evidence.changes import tracked_as, what_it_says
from triage_swarm.evidence.index import best_rows
from triage_swarm.evidence.lexical import TermIndex
from triage_swarm.evidence.records import Record
from triage_swarm.evidence.scope import overlap
from triage_swarm.evidence.ticket_text import own_words
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.gate.versions import parse_version

# How many records the judge is asked about, of those that share most words with the ticket and its fix.
JUDGED = 2


class RelatedEntries:
    def __init__(self, records: Sequence[Record], judge: TicketJudge) -> None:
        self._judge = judge
        self._entries = [record for record in records if record.kind in ("changelog", "known_issue")]
        self._terms = TermIndex(map(what_it_says, self._entries))
        self.products = {entry.applies_to for entry in self._entries if entry.kind == "changelog"}
        self.release_of = {
            e.id: version for e in self._entries if (version := parse_version(e.release or ""))
        }
        self.releases = set(self.release_of.values())
        self._shipped_under: dict[str, list[Record]] = defaultdict(list)
        self._patches_on_line: dict[tuple[int, int], list[int]] = defaultdict(list)
        self._not_shipped: list[int] = []
        for row, entry in enumerate(self._entries):
            if not entry.shipped:
                self._not_shipped.append(row)
            elif release := self.release_of.get(entry.id):
                # A backport comes in a patch release: in 4.2.1, and never in 4.2.0.
                if release.micro:
                    self._patches_on_line[release.major, release.minor].append(row)
                for name in _names(entry):
                    self._shipped_under[name].append(entry)

    def copies(self, fix: Record, ticket: Ticket, running: Sequence[Version]) -> list[Record]:
        """Return `fix` and its backports: by words, by reference or, on the customer's line, by meaning."""
        release = self.release_of[fix.id]
        found = [entry for name in sorted(_names(fix)) for entry in self._shipped_under[name]]
        for version in dict.fromkeys(running):
            if not on_one_line(version, release):
                found += self._about(ticket, fix, self._patches_on_line[version.major, version.minor])
        backports = [
            entry
            for entry in found
            if overlap(entry.applies_to, fix.applies_to)
            and not on_one_line(self.release_of[entry.id], release)
        ]
        return list(dict.fromkeys([fix, *backports]))

    def still_open(self, fix: Record, ticket: Ticket) -> Record | None:
        """Return a known issue or an unshipped entry about the ticket's fault, unless `fix` came after it."""
        release = self.release_of.get(fix.id)
        for record in self._about(ticket, fix, self._not_shipped):
            listed_in = self.release_of.get(record.id)
            is_older = release and listed_in and listed_in < release
            is_its_copy = record.held_back != "withdrawn" and what_it_says(record) == what_it_says(fix)
            if not is_older and not is_its_copy and not other_platform(ticket, record):
                return record
        return None

    def _about(self, ticket: Ticket, fix: Record, rows: list[int]) -> list[Record]:
        overlaps = self._terms.cosines(f"{what_it_says(fix)} {own_words(ticket)}")[rows]
        nearest = [self._entries[rows[place]] for place in best_rows(overlaps, JUDGED) if overlaps[place] > 0]
        scores = self._judge.is_about(ticket, nearest, strict=True)
        return [record for record, score in zip(nearest, scores, strict=True) if score >= SURE]


def _names(entry: Record) -> set[str]:
    """A backport has the same words as its original, or the same issue number."""
    return {what_it_says(entry), *tracked_as(entry)}
