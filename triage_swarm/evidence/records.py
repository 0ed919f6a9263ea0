"""Records are the only things a claim can cite. What an agent writes is never one."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, Protocol

from pydantic import BaseModel

RecordKind = Literal["changelog", "known_issue", "page", "data", "ticket", "review"]
HeldBack = Literal["", "unreleased", "prerelease", "withdrawn"]


class Record(BaseModel, frozen=True):
    """A changelog entry, a known issue, a section of a page, a data file, a ticket, or a review decision."""

    id: str
    source: str
    line: int = 1
    text: str
    kind: RecordKind = "page"
    section: str = ""
    release: str | None = None
    date: dt.date | None = None
    # True only for a changelog entry of a release that is out. Nothing else supports "fixed in".
    shipped: bool = False
    # Why a changelog entry is not shipped. "withdrawn" covers struck, rolled back, yanked and reverted.
    held_back: HeldBack = ""
    # The product, package or platform that its headings or its file limit it to, in their words.
    applies_to: str = ""
    # The page's whole section as Markdown, which keeps the headings, lists and tables that `text` flattens.
    markup: str = ""


class EvidenceStore(Protocol):
    def lookup(self, source: str) -> Sequence[Record]:
        """Return the records that `source` names: one for a record id, all of a file's for its name."""


class MemoryStore:
    """An evidence store over records held in memory."""

    def __init__(self, records: Iterable[Record]) -> None:
        self._named: dict[str, list[Record]] = defaultdict(list)
        for record in records:
            self.add(record)

    def add(self, record: Record) -> None:
        for name in {record.id, record.source}:
            self._named[name].append(record)

    def lookup(self, source: str) -> Sequence[Record]:
        return self._named.get(source, [])
