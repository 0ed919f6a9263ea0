"""Find the records that a sentence cites or, where it names none, is most likely about."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

import numpy as np

from triage_swarm.evidence.lexical import TermIndex
from triage_swarm.evidence.records import Record
from triage_swarm.gate.claims import Citation

# The gate searches by meaning too, which is slower, so it is given only the closest records in wording.
SHORTLIST = 60
_LINES = re.compile(r":(\d{1,9})(?:[-–]L?(\d{1,9}))?$")


@dataclass
class Cited:
    """A sentence's citations, sorted by what they point to."""

    exact: list[Citation] = field(default_factory=list)
    # Positions of the records to search: those of a file cited as a whole, or all if nothing is cited.
    searched: list[int] | range = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    textless: list[str] = field(default_factory=list)


class Sources:
    def __init__(self, records: Sequence[Record], textless: Collection[str]) -> None:
        self._records = records
        self._by_id = {record.id: record for record in records}
        self._in_file: dict[str, list[int]] = {name: [] for name in textless}
        for position, record in enumerate(records):
            self._in_file.setdefault(record.source, []).append(position)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for source in self._in_file:
            self._by_name[PurePosixPath(source).name.lower()].append(source)
        self._index = TermIndex(map(_searched_text, records))
        self.names = {*self._by_id, *self._in_file, *(PurePosixPath(source).name for source in self._in_file)}

    def resolve(self, citations: Sequence[Citation]) -> Cited:
        evidence = Cited() if citations else Cited(searched=range(len(self._records)))
        for citation in citations:
            if citation.source in self._by_id:
                if self._by_id[citation.source].text.strip():
                    evidence.exact.append(citation)
                else:
                    evidence.textless.append(citation.source)
            elif "://" in citation.source:
                evidence.textless.append(citation.source)
            else:
                self._resolve_place(citation, evidence)
        return evidence

    def shortlist(self, text: str, evidence: Cited) -> list[Record]:
        """Return the records worth searching for `text`, the likeliest first."""
        among = list(evidence.searched)
        scores = self._index.cosines(text)[among]
        return [self._records[among[at]] for at in np.argsort(-scores, kind="stable")[:SHORTLIST]]

    def _resolve_place(self, citation: Citation, evidence: Cited) -> None:
        place = citation.source.partition("#")[0]
        source, lines = self._file(_LINES.sub("", place)), _LINES.search(place)
        positions = self._in_file[source] if source is not None else []
        if source is not None and not positions:
            evidence.textless.append(source)
            return
        if lines:
            first, last = int(lines[1]), int(lines[2] or lines[1])
            exact = [at for at in positions if first == last and self._records[at].line == first]
            positions = exact or [at for at in positions if _spans(self._records[at], first, last)]
        if source is None or not positions:
            evidence.unmatched.append(citation.source)
        elif citation.quote:
            named = self._records[positions[0]].id if lines and len(positions) == 1 else source
            evidence.exact.append(Citation(source=named, quote=citation.quote))
        else:
            evidence.searched = [*evidence.searched, *positions]

    def _file(self, name: str) -> str | None:
        """A path may start above or below the corpus folder, as long as only one file fits it."""
        if name in self._in_file:
            return name
        path = f"/{name.lower().removeprefix('./')}"
        fitting = [
            source
            for source in self._by_name.get(PurePosixPath(path).name, ())
            if path.endswith(f"/{source.lower()}") or f"/{source.lower()}".endswith(path)
        ]
        return fitting[0] if len(fitting) == 1 else None


def _searched_text(record: Record) -> str:
    return f"{record.release or ''} {record.section} {record.text}"


def _spans(record: Record, first: int, last: int) -> bool:
    """Records keep only their first line, so the last is estimated from the length of the text."""
    heading_lines = 2 if record.kind == "page" else 0
    end = record.line + len(record.text) // 60 + 2 * record.text.count("\n")
    return record.line - heading_lines <= last and first <= end
