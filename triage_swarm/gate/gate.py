"""The evidence gate. It asks three questions of a claim, cheapest first, and blocks on the first no.

1. Exists: every citation resolves, and its quote is in the record (citations.py).
2. Binds: every release, date, amount, count and identifier agrees with the record (binding.py).
3. Entails: a judge finds that the record supports every part of the claim (entailment.py).
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field

from triage_swarm.errors import UserError
from triage_swarm.evidence.records import EvidenceStore, Record
from triage_swarm.gate.binding import Question, bind, is_approved, pick_records
from triage_swarm.gate.citations import places, resolve
from triage_swarm.gate.claims import Blocked, Citation, Claim, Finding, Verdict
from triage_swarm.gate.entailment import score_needed
from triage_swarm.gate.judge import Judge
from triage_swarm.gate.nli import NliJudge
from triage_swarm.gate.parts import split_claim
from triage_swarm.gate.words import foreign_language, shorten, words

MAX_CLAIM_CHARACTERS = 5_000
MAX_EVIDENCE_CHARACTERS = 2_000_000
REMEMBERED_VERDICTS = 10_000

# A claim's text, and either its citations or its evidence as plain text.
Request = tuple[str, tuple[Citation, ...] | str]


@dataclass
class _Case:
    """One claim on its way through the questions."""

    findings: list[Finding] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    open_questions: list[Question] = field(default_factory=list)
    support: list[str] = field(default_factory=list)
    # False when another try could end differently: the judge failed, or the source may yet be added.
    final: bool = True

    def confirm(self, question: str, reason: str) -> None:
        self.findings.append(Finding(question=question, passed=True, reason=reason))

    def block(self, question: str, reason: str, part: str = "") -> None:
        self.findings.append(Finding(question=question, passed=False, reason=reason, part=part))
        self.open_questions.clear()

    def verdict(self) -> Verdict:
        last = self.findings[-1]
        return Verdict(
            passed=last.passed, reason=last.reason, findings=tuple(self.findings), records=tuple(self.records)
        )


class Gate:
    """An edge check that lets a claim cross only when its evidence supports it. Thread-safe."""

    def __init__(self, store: EvidenceStore | None = None, judge: Judge | None = None) -> None:
        self.store = store
        self.judge: Judge = NliJudge() if judge is None else judge
        self._verdicts: dict[Request, Verdict] = {}
        self._lock = threading.Lock()

    def check(self, claims: Sequence[Claim]) -> list[Verdict]:
        return self._decide([(claim.text, claim.citations) for claim in claims])

    def check_one(self, claim: Claim) -> Verdict:
        return self.check([claim])[0]

    def check_text(self, claim: str, evidence: str) -> Verdict:
        """Check a claim against evidence given as plain text."""
        return self.check_texts([(claim, evidence)])[0]

    def check_texts(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        return self._decide([(claim, evidence) for claim, evidence in pairs])

    def check_parts(self, claim: Claim) -> list[tuple[str, Verdict]]:
        """Give each part a verdict of its own, where `check` stops at the first that fails."""
        parts = split_claim(claim.text) or [claim.text]
        return list(zip(parts, self._decide([(part, claim.citations) for part in parts]), strict=True))

    def _decide(self, requests: Sequence[Request]) -> list[Verdict]:
        # Held while judging, so that six edges which send the same claim at once wait for one answer.
        with self._lock:
            cases = {
                each: self._examine(*each) for each in dict.fromkeys(requests) if each not in self._verdicts
            }
            # One part of each claim at a time: once a part fails, the others need no judging.
            while waiting := [case for case in cases.values() if case.open_questions]:
                self._judge_next_part(waiting)
            verdicts = [cases[each].verdict() if each in cases else self._verdicts[each] for each in requests]
            if len(self._verdicts) > REMEMBERED_VERDICTS:
                self._verdicts.clear()
            self._verdicts |= {each: case.verdict() for each, case in cases.items() if case.final}
            return verdicts

    def _examine(self, text: str, basis: tuple[Citation, ...] | str) -> _Case:
        """Ask the two questions that code can answer."""
        case, part = _Case(), ""
        try:
            cited = self._find(text, basis)
            approved = any(is_approved(text, records[0]) for records in cited)
            picks = {part: pick_records(part, cited) for part in ([text] if approved else split_claim(text))}
            case.records = list(dict.fromkeys(record for records in picks.values() for record in records))
            case.confirm("exists", f"found {places(case.records)}")
            for part, records in picks.items():
                if question := bind(part, records):
                    case.open_questions.append(question)
        except Blocked as no:
            case.block(no.question, no.reason, part)
            case.final = no.question != "exists"
            return case
        settled = "no figure disagrees with" if case.open_questions else "settled by"
        case.confirm("binds", f"{settled} {places(case.records)}")
        case.open_questions.sort(key=score_needed, reverse=True)
        for question in case.open_questions:
            if language := foreign_language(question.statement) or foreign_language(question.evidence):
                case.block(
                    "entails", f"the gate reads English, and this looks like {language}", question.part
                )
        return case

    def _find(self, text: str, basis: tuple[Citation, ...] | str) -> list[list[Record]]:
        if len(text) > MAX_CLAIM_CHARACTERS:
            raise Blocked("exists", f"the claim is over {MAX_CLAIM_CHARACTERS:,} characters; split it")
        if not words(text):
            raise Blocked("exists", "the claim is empty")
        if not isinstance(basis, str):
            return resolve(basis, self.store)
        if len(basis) > MAX_EVIDENCE_CHARACTERS:
            raise Blocked("exists", f"the evidence is over {MAX_EVIDENCE_CHARACTERS:,} characters; split it")
        if not words(basis):
            raise Blocked("exists", "the evidence is empty")
        return [[Record(id="the evidence", source="", text=basis)]]

    def _judge_next_part(self, cases: Sequence[_Case]) -> None:
        questions = [case.open_questions[0] for case in cases]
        try:
            scores = self.judge.score([(question.evidence, question.statement) for question in questions])
            if len(scores) != len(questions) or not all(0 <= score <= 1 for score in scores):
                raise ValueError("it did not return one probability for each pair")
        except UserError:
            raise
        except Exception as error:  # noqa: BLE001 - whatever went wrong, nothing may pass unjudged
            for case in cases:
                case.block("entails", f"the judge failed: {type(error).__name__}: {error}")
                case.final = False
            return
        for case, score in zip(cases, scores, strict=True):
            question = case.open_questions.pop(0)
            needed = score_needed(question)
            source = f"{places(question.records)} (score {score:.2f}, needs {needed:.2f})"
            source += f": {shorten(question.evidence, 300)}"
            if score < needed:
                case.block("entails", f"{shorten(question.part)} is not supported by {source}", question.part)
                continue
            case.support.append(source)
            if not case.open_questions:
                case.confirm("entails", f"supported by {'; and by '.join(case.support)}")
