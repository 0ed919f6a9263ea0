"""Put each sentence through the gate, and say how much of it held."""

from collections.abc import Collection, Sequence
from typing import Literal

from pydantic import BaseModel

from triage_swarm.evidence.records import MemoryStore, Record
from triage_swarm.gate.audit.cited_records import Cited, Sources
from triage_swarm.gate.audit.clauses import clauses_of, premise_of, says_something
from triage_swarm.gate.audit.prose import Sentence, read_sentences
from triage_swarm.gate.citations import resolve
from triage_swarm.gate.claims import Blocked, Citation, Claim, EdgeCheck, Verdict
from triage_swarm.gate.core import Gate
from triage_swarm.gate.given_evidence import Evidence
from triage_swarm.gate.statements import Statement, history, statement_of

Grade = Literal[
    "supported",
    "partly supported",
    "unsupported",
    "citation not matched",
    "not checked",
    "not a factual claim",
]
# A check other than the gate cannot search, so it is given this many of the likeliest records.
RECORDS_CITED = 3


class Graded(BaseModel, frozen=True):
    line: int
    claim: str
    grade: Grade
    reason: str
    citations: tuple[Citation, ...] = ()
    # Ids of the records that the claim was checked against.
    records: tuple[str, ...] = ()
    failed_parts: tuple[str, ...] = ()
    combines_claims: bool = False
    rests_on: str | None = None


def audit(
    document: str,
    records: Sequence[Record],
    check: EdgeCheck | None = None,
    *,
    suffix: str = ".md",
    textless: Collection[str] = (),
) -> list[Graded]:
    """Grade every sentence of `document`. `textless` names the corpus's files that gave no records."""
    sources, store = Sources(records, textless), MemoryStore(records)
    grader = _Grader(sources, store, Gate(store) if check is None else check)
    sentences = read_sentences(document, suffix, sources.names)
    statements = _statements(sentences)
    graded: list[Graded] = []
    previous = ""
    for sentence, statement, is_factual in zip(
        sentences, statements, grader.gate.are_factual(statements), strict=True
    ):
        if is_factual or (sentence.citations and not sentence.text.endswith("?")):
            graded.append(grader.grade(sentence, statement, previous))
            previous = sentence.text
        elif sentence.is_heading:
            previous = ""
        else:
            reason = "a question, an opinion, a request or a label"
            graded.append(
                Graded(line=sentence.line, claim=sentence.text, grade="not a factual claim", reason=reason)
            )
    return graded


def _statements(sentences: Sequence[Sentence]) -> list[Statement]:
    """Give each sentence its context, as in a reply. Nothing points back past a heading."""
    statements: list[Statement] = []
    section_start, lead_in = 0, ""
    for sentence in sentences:
        lead = lead_in if sentence.is_item else ""
        earlier = () if sentence.is_heading else history(statements[section_start:])
        statements.append(statement_of(sentence.text, lead, earlier)._replace(lead=lead))
        if sentence.is_heading:
            section_start = len(statements)
        if not sentence.is_item:
            lead_in = statements[-1].text if sentence.is_heading or sentence.text.endswith(":") else ""
    return statements


class _Grader:
    def __init__(self, sources: Sources, store: MemoryStore, check: EdgeCheck) -> None:
        self._sources, self._store, self._check = sources, store, check
        self.gate = check if isinstance(check, Gate) else Gate()

    def grade(self, sentence: Sentence, statement: Statement, previous: str) -> Graded:
        grade, verdict, failed = self._weigh(statement, self._sources.resolve(sentence.citations))
        return Graded(
            line=sentence.line,
            claim=sentence.text,
            grade=grade,
            reason=verdict.reason,
            citations=sentence.citations,
            records=tuple(record.id for record in verdict.records),
            failed_parts=tuple(failed),
            combines_claims=len(clauses_of(sentence.text)) > 1,
            rests_on=premise_of(sentence.text, previous),
        )

    def _weigh(self, statement: Statement, cited: Cited) -> tuple[Grade, Verdict, list[str]]:
        if cited.unmatched:
            return (
                "citation not matched",
                _failed(f"the corpus has no {' and no '.join(cited.unmatched)}"),
                [],
            )
        try:
            quoted = resolve(cited.exact, self._store) if cited.exact else []
        except Blocked as blocked:
            return "citation not matched", blocked.verdict(), []
        records = [record for found in quoted for record in found]
        records += self._sources.shortlist(f"{statement.context} {statement.text}", cited)
        [whole] = self._verdicts([statement], records)
        if whole.passed:
            return "supported", whole, []
        if cited.textless:
            return "not checked", _failed(f"the corpus holds no text for {', '.join(cited.textless)}"), []
        if whole.problem in ("judge_failed", "not_english", "too_large"):
            return "not checked", whole, []
        clauses = clauses_of(statement.text)
        if len(clauses) == 1:
            return "unsupported", whole, []
        parts = [statement._replace(text=clause) for clause in clauses]
        verdicts = dict(zip(clauses, self._verdicts(parts, records), strict=True))
        if not any(verdict.passed and says_something(clause) for clause, verdict in verdicts.items()):
            return "unsupported", whole, []
        failed = [clause for clause, verdict in verdicts.items() if not verdict.passed]
        reason = verdicts[failed[0]].reason if failed else f"the parts hold, but not together: {whole.reason}"
        used = tuple(dict.fromkeys(record for verdict in verdicts.values() for record in verdict.records))
        return (
            "partly supported",
            Verdict(passed=False, reason=reason, records=used),
            failed or [statement.text],
        )

    def _verdicts(self, statements: Sequence[Statement], records: Sequence[Record]) -> list[Verdict]:
        if self._check is self.gate:
            return self.gate.check_statements(statements, Evidence(records, limit=None))
        citations = tuple(Citation(source=record.id) for record in records[:RECORDS_CITED])
        return self._check.check([Claim(text=each.text, citations=citations) for each in statements])


def _failed(reason: str) -> Verdict:
    return Verdict(passed=False, reason=reason)
