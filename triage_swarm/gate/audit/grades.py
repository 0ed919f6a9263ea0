"""Put each sentence through the gate, and say how much of it held."""

from collections.abc import Collection, Sequence
from typing import Literal

from pydantic import BaseModel

from triage_swarm.evidence.records import MemoryStore, Record
from triage_swarm.gate.audit import wording
from triage_swarm.gate.audit.prose import Sentence, read_sentences
from triage_swarm.gate.audit.sources import Evidence, Sources
from triage_swarm.gate.claims import Citation, Claim, EdgeCheck, Verdict
from triage_swarm.gate.gate import Gate

Grade = Literal[
    "supported",
    "partly supported",
    "unsupported",
    "citation not matched",
    "not checked",
    "not a factual claim",
]
_NOTHING_FOUND = Verdict(passed=False, reason="no record shares a word with it")
# The gate blocks in these cases too, but has learnt nothing about the claim.
_NOT_JUDGED = ("the judge failed", "the gate reads English")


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
    sources = Sources(records, textless)
    grader = _Grader(sources, Gate(MemoryStore(records)) if check is None else check)
    graded: list[Graded] = []
    previous = ""
    for sentence in read_sentences(document, suffix, sources.names):
        if wording.is_factual(sentence):
            graded.append(grader.grade(sentence, previous))
            previous = sentence.text
        elif sentence.is_heading:
            previous = ""
        else:
            reason = "a question, an opinion, a request or a label"
            graded.append(
                Graded(line=sentence.line, claim=sentence.text, grade="not a factual claim", reason=reason)
            )
    return graded


class _Grader:
    def __init__(self, sources: Sources, check: EdgeCheck) -> None:
        self._sources, self._check = sources, check

    def grade(self, sentence: Sentence, previous: str) -> Graded:
        evidence = self._sources.resolve(sentence.citations)
        grade, verdict, failed = self._weigh(wording.standing_alone(sentence.text, previous), evidence)
        return Graded(
            line=sentence.line,
            claim=sentence.text,
            grade=grade,
            reason=verdict.reason,
            citations=sentence.citations,
            records=tuple(record.id for record in verdict.records),
            failed_parts=tuple(failed),
            combines_claims=len(wording.parts_of(sentence.text)) > 1,
            rests_on=wording.premise_of(sentence.text, previous),
        )

    def _weigh(self, text: str, evidence: Evidence) -> tuple[Grade, Verdict, list[str]]:
        if evidence.unmatched:
            return "citation not matched", _no(f"the corpus has no {' and no '.join(evidence.unmatched)}"), []
        whole = self._verdict(text, evidence)
        if whole.passed:
            return "supported", whole, []
        if (
            any(found.question == "exists" and not found.passed for found in whole.findings)
            and evidence.cited
        ):
            return "citation not matched", whole, []
        if evidence.textless:
            return "not checked", _no(f"the corpus holds no text for {', '.join(evidence.textless)}"), []
        if whole.reason.startswith(_NOT_JUDGED):
            return "not checked", whole, []
        parts = wording.parts_of(text)
        verdicts = {part: self._verdict(part, evidence) for part in parts} if len(parts) > 1 else {}
        if not any(verdict.passed and wording.says_something(part) for part, verdict in verdicts.items()):
            return "unsupported", whole, []
        failed = [part for part, verdict in verdicts.items() if not verdict.passed]
        reason = verdicts[failed[0]].reason if failed else f"the parts hold, but not together: {whole.reason}"
        records = tuple(dict.fromkeys(record for verdict in verdicts.values() for record in verdict.records))
        return "partly supported", Verdict(passed=False, reason=reason, records=records), failed or [text]

    def _verdict(self, text: str, evidence: Evidence) -> Verdict:
        """Return the first verdict that passes, or else that of the likeliest records."""
        verdicts = []
        for citations in self._sources.attempts(text, evidence):
            verdicts += self._check.check([Claim(text=text, citations=citations)])
            if verdicts[-1].passed:
                return verdicts[-1]
        return verdicts[0] if verdicts else _NOTHING_FOUND


def _no(reason: str) -> Verdict:
    return Verdict(passed=False, reason=reason)
