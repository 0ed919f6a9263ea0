"""Find the records that are about a ticket: a wide search by meaning, then the ticket judge's ranking."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from triage_swarm.agents.fixes import other_platform
from triage_swarm.agents.handoff import Reading
from triage_swarm.agents.ticket_judge import PROBABLE, TicketJudge
from triage_swarm.evidence.changes import is_a_new_feature, references, what_it_says
from triage_swarm.evidence.embeddings import Embedder
from triage_swarm.evidence.index import Index
from triage_swarm.evidence.records import Record
from triage_swarm.evidence.ticket_text import own_words
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.evidence.vectors import Location

HITS_BY_PROBLEM, HITS_BY_WORDS, HITS_BY_TITLE = 4, 3, 2
# Customers and developers use different words, so the right entry's cosine is often as low as 0.3.
UNRELATED = 0.2
# The judge cannot choose between records whose scores are this close, so retrieval's model is shown both.
TOO_CLOSE = 0.1
MOST_SHOWN = 3


class Lookup(NamedTuple):
    ticket: Ticket
    reading: Reading
    # Release notes often name a fix only by the id of the ticket that first reported it.
    earlier_reports: tuple[str, ...] = ()


class CorpusSearch:
    def __init__(
        self, records: Sequence[Record], embedder: Embedder, judge: TicketJudge, location: Location = None
    ) -> None:
        self._judge = judge
        # An entry and its backports say the same, and take one place among the results.
        self._by_text: dict[str, list[Record]] = defaultdict(list)
        self._by_reference: dict[str, list[Record]] = defaultdict(list)
        for record in records:
            if record.kind != "data":
                self._by_text[_searched(record)].append(record)
                for reference in references(record):
                    self._by_reference[reference.lstrip("#")].append(record)
        self._index = Index({text: text for text in self._by_text}, embedder, location)

    def related(self, queries: Sequence[str], top: int = HITS_BY_WORDS) -> list[list[Record]]:
        """Return the records nearest to each query, best first."""
        return [
            [record for hit in hits if hit.cosine >= UNRELATED for record in self._by_text[hit.id]]
            for hits in self._index.search(queries, top)
        ]

    def about(self, lookups: Sequence[Lookup]) -> list[list[Record]]:
        """Return each ticket's best record, if any is probably about it, with those that are as good."""
        words = [own_words(lookup.ticket) for lookup in lookups]
        problems = [lookup.reading.problem or own for lookup, own in zip(lookups, words, strict=True)]
        searches = zip(
            self.related(problems, HITS_BY_PROBLEM),
            self.related(words, HITS_BY_WORDS),
            self.related([lookup.ticket.title for lookup in lookups], HITS_BY_TITLE),
            strict=True,
        )
        return [self._best(each, [*chain(*found)]) for each, found in zip(lookups, searches, strict=True)]

    def _best(self, lookup: Lookup, found: Sequence[Record]) -> list[Record]:
        ticket, reading, earlier_reports = lookup
        for ticket_id in (ticket.id, *earlier_reports):
            found = [*found, *self._by_reference.get(ticket_id, [])[:MOST_SHOWN]]
        usable = [r for r in found if r.kind == "page" or not other_platform(ticket, r, reading.platform)]
        if reading.kind == "bug":
            # "Added PDF export" reads much like a bug in PDF export, and does not fix it.
            usable = [record for record in usable if not is_a_new_feature(record)]
        # Of records that say the same, one that has shipped is the most use.
        distinct: dict[str, Record] = {}
        for record in sorted(usable, key=lambda record: not record.shipped):
            distinct.setdefault(_searched(record), record)
        records = list(distinct.values())
        scores = dict(zip(records, self._judge.is_about(ticket, records), strict=True))
        bar = max(PROBABLE, max(scores.values(), default=0) - TOO_CLOSE)
        good = [record for record in records if scores[record] >= bar]
        return sorted(good, key=lambda record: -scores[record])[:MOST_SHOWN]


def _searched(record: Record) -> str:
    return f"{record.section}: {record.text}" if record.kind == "page" else what_it_says(record)
