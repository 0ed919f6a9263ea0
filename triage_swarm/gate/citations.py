"""The first question: does every citation resolve, and is its quote really there?"""

import re
from collections.abc import Sequence
from functools import lru_cache

from triage_swarm.errors import UserError
from triage_swarm.evidence.records import EvidenceStore, Record
from triage_swarm.gate.claims import Blocked, Citation, Claim, Verdict, passed_findings
from triage_swarm.gate.releases import release_objection
from triage_swarm.gate.words import shorten, stems, tidy

_MARKUP = re.compile(r"<?https?://[^\s>)]+>?|:(?!pep|rfc)[a-z:]+:(?=`)|(?<=`)__?| <[^<>`]+>(?=`)")
_TOKEN = re.compile(r"\d+(?:[.,]\d+)+[^\W_]*|[^\W_]+(?:'t)?|[<>!]=|[<>%$£€]")
_ELLIPSIS = re.compile(r"\[?\.\.\.\]?")
_NEGATION = re.compile(r"\b(?:not|no|never|none|neither|nor|cannot|without|unless|except|\w+n't)\b")
_QUOTATION = re.compile(r'(?<![\w"])"(\S[^"]*)"')
# In words. Fewer are more often a term or a label than a quotation.
SHORTEST_QUOTATION = 4
MOST_TRIED = 500


class CitationsExist:
    """An edge check that asks only the first question. A real source misread gets past it."""

    def __init__(self, store: EvidenceStore) -> None:
        self.store = store

    def check(self, claims: Sequence[Claim]) -> list[Verdict]:
        return [self._verdict(claim) for claim in claims]

    def _verdict(self, claim: Claim) -> Verdict:
        try:
            records = tuple(record for cited in resolve(claim.citations, self.store) for record in cited)
        except Blocked as blocked:
            return blocked.verdict()
        found = passed_findings(records)[0]
        return Verdict(passed=True, reason=found.reason, findings=(found,), records=records)


def resolve(citations: Sequence[Citation], store: EvidenceStore | None) -> list[list[Record]]:
    """Return, for each citation, the records that it could mean, or raise `Blocked`."""
    if not citations:
        raise Blocked("no_citation", "the claim cites nothing")
    if store is None:
        raise Blocked("unknown_source", f"there is no corpus in which to look up {citations[0].source}")
    return [_resolve(citation, store) for citation in dict.fromkeys(citations)]


def pick_records(statement: str, cited: Sequence[Sequence[Record]]) -> list[Record]:
    """Take one record for each citation. A quote such as "Update dependencies" fits many."""
    wanted = stems(statement)

    def best(records: Sequence[Record]) -> Record:
        if len(records) == 1:
            return records[0]
        closest = sorted(records, key=lambda record: (-len(wanted & stems(record.text)), not record.shipped))
        # The one in the release that the statement names may be far down a list of identical entries.
        fitting = (each for each in closest[:MOST_TRIED] if not release_objection(statement, each, []))
        return next(fitting, closest[0])

    return list(dict.fromkeys(map(best, cited)))


def check_quotations(statement: str, sources: Sequence[str]) -> None:
    """Words that a statement puts in quotation marks must be in a source."""
    for quotation in _QUOTATION.findall(statement):
        pieces = _pieces(quotation)
        if len("".join(pieces).split()) < SHORTEST_QUOTATION:
            continue
        gaps = (_skipped(pieces, fold(source)) for source in sources)
        if not any(gap is not None and not _NEGATION.search(gap) for gap in gaps):
            raise Blocked("misquoted", f"the evidence does not contain the quotation {shorten(quotation)}")


def check_addresses(addresses: Sequence[str], records: Sequence[Record], question: str) -> None:
    """A link must lead where the evidence says. Records cut from a document have lost their addresses."""
    if not addresses or any(record.markup or record.release for record in records):
        return
    known = " ".join([question, *(f"{record.id} {record.source} {record.text}" for record in records)])
    for address in addresses:
        if not re.search(rf"{re.escape(address)}(?![\w-])", known, re.IGNORECASE):
            raise Blocked("unknown_name", f"the claim links to {address}, and the evidence does not")


def _resolve(citation: Citation, store: EvidenceStore) -> list[Record]:
    try:
        records = list(
            store.lookup(citation.source) or store.lookup(citation.source.strip().removeprefix("./"))
        )
    except UserError:
        raise
    except Exception as error:
        raise Blocked(
            "unknown_source", f"the store failed to look up {citation.source}: {error!r}"
        ) from error
    if not records:
        raise Blocked("unknown_source", f"there is no source {shorten(citation.source)}")
    if citation.quote.strip():
        records = _quoted(citation, records)
    if readable := [record for record in records if fold(record.text).strip()]:
        return readable
    raise Blocked("empty", f"{citation.source} has no text")


def _quoted(citation: Citation, records: Sequence[Record]) -> list[Record]:
    pieces = _pieces(citation.quote)
    problem = f"{citation.source} does not contain {shorten(citation.quote)}"
    if not pieces:
        raise Blocked("misquoted", problem)
    found = []
    for record in records:
        # A quote may run on from the heading or the tag before an entry.
        skipped = _skipped(pieces, fold(f"{record.section} {record.text}"))
        if skipped is not None and (hidden := _NEGATION.search(skipped)):
            problem = f'the quote\'s ellipsis hides "{hidden[0]}" in {record.id}: {shorten(record.text)}'
        elif skipped is not None:
            found.append(record)
    if not found:
        raise Blocked("misquoted", problem)
    return found


def _pieces(quote: str) -> list[str]:
    return [piece for piece in map(fold, _ELLIPSIS.split(tidy(quote))) if piece.strip()]


def _skipped(pieces: Sequence[str], text: str) -> str | None:
    """Return what lies between the pieces of a quote, or None unless the text has them all in order."""
    skipped, position = "", 0
    for number, piece in enumerate(pieces):
        start = text.find(piece, position)
        if start < 0:
            return None
        if number > 0:
            skipped += text[position:start]
        position = start + len(piece) - 1
    return skipped


@lru_cache(maxsize=20_000)
def fold(text: str) -> str:
    """Keep only the words and figures, so that markup, case and line wrapping make no difference."""
    return f" {' '.join(_TOKEN.findall(_MARKUP.sub(' ', tidy(text)).lower()))} "
