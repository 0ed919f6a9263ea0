"""Turn whatever a caller has as evidence into records."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import PurePath
from typing import Any

from pydantic import BaseModel

from triage_swarm.errors import UserError
from triage_swarm.evidence.entries import records_of
from triage_swarm.evidence.later_releases import apply_later_releases
from triage_swarm.evidence.markup import read_blocks
from triage_swarm.evidence.records import Record
from triage_swarm.gate.claims import Blocked
from triage_swarm.gate.facts.formats import read_data

MAX_EVIDENCE_CHARACTERS = 2_000_000
NAME = "the evidence"
_NUMBERED = re.compile(
    r"^[ \t]*(?:\[(\d{1,3})\]:?|(?:passage|source|document) (\d{1,3})\b[:.]?) ?", re.I | re.M
)
_RELEASE_HEADING = re.compile(
    r"^(?:#+ |<h\d[^<>]*>)?.{0,30}\b(?:v?\d+\.\d+\b.{0,40}|unreleased.{0,10})$", re.I | re.M
)


class Evidence:
    """Text, JSON data, LangChain `Document`s or records, or a list of them. It may raise `Blocked`."""

    def __init__(self, given: Any, limit: int | None = MAX_EVIDENCE_CHARACTERS) -> None:
        self.records: list[Record] = []
        # The records that a marker such as [2] points to.
        self.numbered: dict[int, list[Record]] = {}
        self._size, self._limit = 0, limit
        pieces = list(given) if is_a_list_of_sources(given) else [given]
        groups = [
            self._add(piece, f"source {n}" if len(pieces) > 1 else NAME) for n, piece in enumerate(pieces, 1)
        ]
        if not self.numbered and len(pieces) > 1 and not any(isinstance(piece, Record) for piece in pieces):
            self.numbered = dict(enumerate(groups, 1))

    def named_by(self, markers: tuple[int, ...]) -> list[Record]:
        """Markers narrow the evidence where it is numbered, and mean nothing where it is not."""
        if not (markers and self.numbered):
            return self.records
        if unknown := [number for number in markers if number not in self.numbered]:
            raise Blocked("unknown_source", f"there is no source [{unknown[0]}]")
        return [record for number in dict.fromkeys(markers) for record in self.numbered[number]]

    def _add(self, piece: Any, name: str) -> list[Record]:
        if _is_document(piece):
            name = str(piece.metadata.get("url") or piece.metadata.get("source") or piece.id or name)
        text = piece.text if isinstance(piece, Record) else _as_text(piece)
        self._size += len(text)
        if self._limit and self._size > self._limit:
            raise Blocked("too_large", f"the evidence is over {self._limit:,} characters; split it")
        records = [piece] if isinstance(piece, Record) else self._read_passages(text, name)
        self.records += [record for record in records if re.search(r"[^\W_]", record.text)]
        return records

    def _read_passages(self, text: str, name: str) -> list[Record]:
        before, *rest = _NUMBERED.split(text)
        # A list of references at the end of one document does not number the evidence.
        if not rest or len(before) > len(text) / 4:
            return list(_read(text, name))
        records = list(_read(before, name))
        for square, spelt, passage in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            own = _read(passage, f"passage {square or spelt}")
            self.numbered.setdefault(int(square or spelt), []).extend(own)
            records += own
        return records


@lru_cache(maxsize=256)
def _read(text: str, name: str) -> tuple[Record, ...]:
    """A changelog is cut into its entries, so that each is held to its release and its state."""
    try:
        may_be_one = _RELEASE_HEADING.search(text) and read_data(text) is None
        blocks = read_blocks(text, ".html" if text.lstrip().startswith("<") else ".txt") if may_be_one else []
    except (RecursionError, UserError) as error:
        raise Blocked("too_large", f"{name} is nested too deeply to read") from error
    records = apply_later_releases(records_of(name, PurePath(name), blocks)) if blocks else []
    if any(record.kind == "changelog" for record in records):
        return tuple(records)
    return (Record(id=name, source="", text=text),)


def _is_document(piece: Any) -> bool:
    return hasattr(piece, "page_content") and hasattr(piece, "metadata")


def is_a_list_of_sources(given: Any) -> bool:
    """A list of JSON objects is one table, not several sources."""
    if not isinstance(given, list | tuple):
        return False
    return not given or not all(isinstance(each, Mapping) for each in given)


def _as_text(piece: Any) -> str:
    if isinstance(piece, str):
        return piece
    if _is_document(piece):
        title = piece.metadata.get("title")
        return f"# {title}\n\n{piece.page_content}" if title else str(piece.page_content)
    data = piece.model_dump(mode="json") if isinstance(piece, BaseModel) else piece
    try:
        return "" if data is None else json.dumps(data, default=str, ensure_ascii=False)
    except (RecursionError, ValueError, TypeError) as error:
        raise Blocked("too_large", f"the evidence cannot be read as JSON data: {error}") from error
