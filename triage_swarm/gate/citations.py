"""The first question: does every citation resolve, and is its quote really there?"""

import re
from collections.abc import Sequence
from functools import lru_cache

from triage_swarm.errors import UserError
from triage_swarm.evidence.records import EvidenceStore, Record
from triage_swarm.gate.claims import Blocked, Citation, Claim, Finding, Verdict
from triage_swarm.gate.words import shorten, tidy

_MARKUP = re.compile(r"<?https?://[^\s>)]+>?|:(?!pep|rfc)[a-z:]+:(?=`)|(?<=`)__?| <[^<>`]+>(?=`)")
_TOKEN = re.compile(r"\d+(?:[.,]\d+)+[^\W_]*|[^\W_]+(?:'t)?|[<>!]=|[<>%$£€]")
_ELLIPSIS = re.compile(r"\[?\.\.\.\]?")
_NEGATION = re.compile(r"\b(?:not|no|never|none|neither|nor|cannot|without|unless|except|\w+n't)\b")


class CitationsExist:
    """An edge check that asks only the first question. A real source misread gets past it."""

    def __init__(self, store: EvidenceStore) -> None:
        self.store = store

    def check(self, claims: Sequence[Claim]) -> list[Verdict]:
        return [self._verdict(claim) for claim in claims]

    def _verdict(self, claim: Claim) -> Verdict:
        try:
            records = tuple(record for cited in resolve(claim.citations, self.store) for record in cited)
            finding = Finding(question="exists", passed=True, reason=f"found {places(records)}")
        except Blocked as no:
            records, finding = (), Finding(question="exists", passed=False, reason=no.reason)
        return Verdict(passed=finding.passed, reason=finding.reason, findings=(finding,), records=records)


def resolve(citations: Sequence[Citation], store: EvidenceStore | None) -> list[list[Record]]:
    """Return, for each citation, the records that it could mean, or raise `Blocked`."""
    if not citations:
        raise Blocked("exists", "the claim cites nothing")
    if store is None:
        raise Blocked("exists", f"there is no corpus in which to look up {citations[0].source}")
    return [_resolve(citation, store) for citation in dict.fromkeys(citations)]


def places(records: Sequence[Record]) -> str:
    names = list(dict.fromkeys(record.id for record in records))
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def _resolve(citation: Citation, store: EvidenceStore) -> list[Record]:
    try:
        records = list(
            store.lookup(citation.source) or store.lookup(citation.source.strip().removeprefix("./"))
        )
    except UserError:
        raise
    except Exception as error:
        raise Blocked("exists", f"the store failed to look up {citation.source}: {error!r}") from error
    if not records:
        raise Blocked("exists", f"there is no source {shorten(citation.source)}")
    if citation.quote.strip():
        records = _quoted(citation, records)
    if readable := [record for record in records if _fold(record.text).strip()]:
        return readable
    raise Blocked("exists", f"{citation.source} has no text")


def _quoted(citation: Citation, records: Sequence[Record]) -> list[Record]:
    pieces = [piece for piece in map(_fold, _ELLIPSIS.split(tidy(citation.quote))) if piece.strip()]
    problem = f"{citation.source} does not contain {shorten(citation.quote)}"
    found = []
    for record in records if pieces else ():
        # A quote may run on from the heading or the tag before an entry.
        skipped = _skipped(pieces, _fold(f"{record.section} {record.text}"))
        if skipped is not None and (hidden := _NEGATION.search(skipped)):
            problem = f'the quote\'s ellipsis hides "{hidden[0]}" in {record.id}: {shorten(record.text)}'
        elif skipped is not None:
            found.append(record)
    if not found:
        raise Blocked("exists", problem)
    return found


def _skipped(pieces: Sequence[str], text: str) -> str | None:
    """Return what lies between the pieces of a quote, or None unless the text has them all in order."""
    skipped, position = "", 0
    for number, piece in enumerate(pieces):
        start = text.find(piece, position)
        if start < 0:
            return None
        skipped += text[position:start] if number else ""
        position = start + len(piece) - 1
    return skipped


@lru_cache(maxsize=20_000)
def _fold(text: str) -> str:
    """Keep only the words and figures, so that markup, case and line wrapping make no difference."""
    return f" {' '.join(_TOKEN.findall(_MARKUP.sub(' ', tidy(text)).lower()))} "
