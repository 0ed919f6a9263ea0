"""Look up what a claim cites, and find its quote in the record."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple

from triage_swarm.evidence.records import EvidenceStore, MemoryStore, Record
from triage_swarm.gate.citations import resolve
from triage_swarm.gate.claims import Blocked, Citation

CITATIONS_SHOWN = 3
RECORDS_SHOWN = 3
CHARACTERS_AROUND = 500

_WORD = re.compile(r"[^\W_]+")


class Passage(NamedTuple):
    before: str
    quoted: str
    after: str


@dataclass(frozen=True)
class Source:
    """One citation: the records that it resolves to, or the reason why it resolves to none."""

    citation: Citation
    records: Sequence[Record] = ()
    problem: str = ""

    def shown(self) -> list[tuple[Record, Passage]]:
        return [(each, passage(each.text, self.citation.quote)) for each in self.records[:RECORDS_SHOWN]]


def look_up(
    citations: Sequence[Citation], store: EvidenceStore | None, judged: Sequence[Record] = ()
) -> list[Source]:
    """`judged` are the records that a gate read. They come first: of a whole file, they are what counted."""
    return [_look_up(each, store, MemoryStore(judged)) for each in citations[:CITATIONS_SHOWN]]


def _look_up(citation: Citation, store: EvidenceStore | None, judged: EvidenceStore) -> Source:
    problem = ""
    for place in filter(None, (judged, store)):
        try:
            return Source(citation, resolve([citation], place)[0])
        except Blocked as no:
            # Only the whole store can tell that a source does not exist.
            problem = no.reason if place is store else ""
    return Source(citation, problem=problem)


def passage(text: str, quote: str = "") -> Passage:
    """Split a record around its quote. As for the gate, case, markup and line breaks make no difference."""
    start, end = _span(text, quote) if quote else (0, 0)
    before, after = text[:start], text[end:]
    if len(before) > CHARACTERS_AROUND:
        before = "…" + before[-CHARACTERS_AROUND:]
    if len(after) > CHARACTERS_AROUND:
        after = after[:CHARACTERS_AROUND] + "…"
    return Passage(before, text[start:end], after)


def _span(text: str, quote: str) -> tuple[int, int]:
    """From the first run of words that the record shares with the quote, to the last."""
    words = list(_WORD.finditer(text))
    wanted = _WORD.findall(quote.lower())
    matcher = SequenceMatcher(None, [word[0].lower() for word in words], wanted, autojunk=False)
    runs = matcher.get_matching_blocks()[:-1]
    if 2 * sum(run.size for run in runs) <= len(wanted):
        return 0, 0
    return words[runs[0].a].start(), words[runs[-1].a + runs[-1].size - 1].end()
