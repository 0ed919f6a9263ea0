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
from triage_swarm.gate.entailment import check_language, score_needed
from triage_swarm.gate.judge import Judge
from triage_swarm.gate.nli import NliJudge
from triage_swarm.gate.parts import split_claim
from triage_swarm.gate.words import shorten, tidy, words

MAX_CLAIM_CHARACTERS = 5_000
MAX_EVIDENCE_CHARACTERS = 2_000_000
REMEMBERED_CASES = 5_000

# What a claim rests on: its citations, or its evidence as plain text.
Basis = tuple[Citation, ...] | str
Request = tuple[str, Basis]


@dataclass
class _Case:
    """One claim on its way through the questions."""

    cited: list[list[Record]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    open_questions: list[Question] = field(default_factory=list)
    support: list[str] = field(default_factory=list)
    judge_failed: bool = False

    def confirm(self, question: str, reason: str) -> None:
        self.findings.append(Finding(question=question, passed=True, reason=reason))

    def block(self, question: str, reason: str, part: str = "") -> None:
        self.findings.append(Finding(question=question, passed=False, reason=reason, part=part))
        self.open_questions.clear()

    def answer(self, score: float) -> None:
        question = self.open_questions.pop(0)
        needed = score_needed(question)
        source = f"{places(question.passage.records)} (score {score:.2f}, needs {needed:.2f})"
        source += f": {shorten(question.passage.text, 300)}"
        if score < needed:
            self.block("entails", f"{shorten(question.part)} is not supported by {source}", question.part)
            return
        self.support.append(source)
        if not self.open_questions:
            self.confirm("entails", f"supported by {'; and by '.join(self.support)}")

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
        self._closed: dict[Request, _Case] = {}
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
            cases = {request: self._open(*request) for request in dict.fromkeys(requests)}
            # One part of each claim at a time: once a part fails, the others need no judging.
            while waiting := [case for case in cases.values() if case.open_questions]:
                self._judge_next_part(waiting)
            if len(self._closed) > REMEMBERED_CASES:
                self._closed.clear()
            self._closed |= {request: case for request, case in cases.items() if not case.judge_failed}
            return [cases[request].verdict() for request in requests]

    def _open(self, text: str, basis: Basis) -> _Case:
        """Ask the two questions that code can answer."""
        case, part = _Case(), ""
        try:
            case.cited = self._find(text, basis)
            # An earlier answer stands for as long as the records say the same.
            if (earlier := self._closed.get((text, basis))) and earlier.cited == case.cited:
                return earlier
            approved = any(is_approved(text, record) for records in case.cited for record in records)
            parts = [text] if approved else split_claim(text)
            picks = {part: pick_records(part, case.cited) for part in parts}
            case.records = list(dict.fromkeys(record for records in picks.values() for record in records))
            case.confirm("exists", f"found {places(case.records)}")
            for part, records in picks.items():
                if question := bind(part, records):
                    case.open_questions.append(question)
            settled = "no figure disagrees with" if case.open_questions else "settled by"
            case.confirm("binds", f"{settled} {places(case.records)}")
            for question in case.open_questions:
                part = question.part
                check_language(question)
        except Blocked as no:
            case.block(no.question, no.reason, part)
        # The part most likely to fail goes first.
        case.open_questions.sort(key=score_needed, reverse=True)
        return case

    def _find(self, text: str, basis: Basis) -> list[list[Record]]:
        if len(text) > MAX_CLAIM_CHARACTERS:
            raise Blocked("exists", f"the claim is over {MAX_CLAIM_CHARACTERS:,} characters; split it")
        if not words(tidy(text)):
            raise Blocked("exists", "the claim is empty")
        if not isinstance(basis, str):
            return resolve(basis, self.store)
        if len(basis) > MAX_EVIDENCE_CHARACTERS:
            raise Blocked("exists", f"the evidence is over {MAX_EVIDENCE_CHARACTERS:,} characters; split it")
        if not words(tidy(basis)):
            raise Blocked("exists", "the evidence is empty")
        return [[Record(id="the evidence", source="", text=basis)]]

    def _judge_next_part(self, cases: Sequence[_Case]) -> None:
        questions = [case.open_questions[0] for case in cases]
        try:
            scores = self.judge.score([question.pair for question in questions])
            if len(scores) != len(questions) or not all(0 <= score <= 1 for score in scores):
                raise TypeError("it did not return one probability for each pair")
        except UserError:
            raise
        except Exception as error:  # noqa: BLE001 - whatever went wrong, nothing may pass unjudged
            for case in cases:
                if isinstance(error, ValueError) and len(cases) > 1:
                    self._judge_next_part([case])  # One bad pair should not block the rest.
                else:
                    case.block("entails", f"the judge failed: {type(error).__name__}: {error}")
                    case.judge_failed = True
        else:
            for case, score in zip(cases, scores, strict=True):
                case.answer(score)
