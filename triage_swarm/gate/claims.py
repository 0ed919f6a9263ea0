"""What crosses an edge, what is said of it, and the one protocol that every check follows."""

from collections.abc import Sequence
from typing import Literal, Protocol, Self

from pydantic import BaseModel

from triage_swarm.evidence.records import Record

REASONS_SHOWN = 3


class Citation(BaseModel, frozen=True):
    """A pointer to evidence: a record id, or a file name with a quote that picks the record."""

    source: str
    quote: str = ""


class Claim(BaseModel, frozen=True):
    text: str
    citations: tuple[Citation, ...] = ()
    id: str = ""
    author: str = ""
    confidence: float | None = None
    derived_from: tuple[str, ...] = ()


# Why the gate said no. Programs branch on this; `reason` says the same to a person.
Problem = Literal[
    "empty",
    "too_large",
    "no_citation",
    "unknown_source",
    "misquoted",
    "wrong_release",
    "wrong_figure",
    "unknown_name",
    "wrong_product",
    "not_released",
    "hearsay",
    "not_english",
    "no_evidence",
    "unsupported",
    "judge_failed",
]
_PROBLEMS_OF: dict[str, tuple[Problem, ...]] = {
    "exists": ("empty", "too_large", "no_citation", "unknown_source", "misquoted"),
    "binds": (
        "wrong_release",
        "wrong_figure",
        "unknown_name",
        "wrong_product",
        "not_released",
        "hearsay",
    ),
    "entails": ("not_english", "no_evidence", "unsupported", "judge_failed"),
}


class Finding(BaseModel, frozen=True):
    """The answer to one question that a check asked: exists, binds, entails, or a check's own."""

    question: str
    passed: bool
    reason: str
    # The part of the claim that failed, when the answer is about one part.
    part: str = ""
    problem: Problem | None = None


class Verdict(BaseModel, frozen=True):
    """Whether a claim may cross, with a reason that a person can check in ten seconds."""

    passed: bool
    reason: str
    findings: tuple[Finding, ...] = ()
    records: tuple[Record, ...] = ()

    @property
    def problem(self) -> Problem | None:
        return next((finding.problem for finding in self.findings if finding.problem), None)

    @staticmethod
    def of_all(verdicts: Sequence["Verdict"]) -> "Verdict":
        """Join the verdicts on the parts of one text. If any part failed, return the first that did."""
        records = tuple(dict.fromkeys(record for verdict in verdicts for record in verdict.records))
        if failed := next((verdict for verdict in verdicts if not verdict.passed), None):
            return failed
        reason = "; ".join(dict.fromkeys(verdict.reason for verdict in verdicts))
        findings = (*passed_findings(records), Finding(question="entails", passed=True, reason=reason))
        return Verdict(passed=True, reason=reason, findings=findings, records=records)


class CheckedStatement(BaseModel, frozen=True):
    """One sentence, heading, bullet or table row of a reply. `span` is its place there, in characters."""

    text: str
    span: tuple[int, int]
    verdict: Verdict
    # False for a greeting, a question, an offer or "I could not find that", which always pass.
    is_factual: bool = True


class AnswerVerdict(Verdict, frozen=True):
    """A whole reply passes when each of its statements does."""

    unsupported_spans: tuple[tuple[int, int], ...] = ()
    statements: tuple[CheckedStatement, ...] = ()

    @classmethod
    def refused(cls, blocked: "Blocked", answer: str) -> Self:
        """The verdict on a reply that could not be checked at all."""
        return cls(**dict(blocked.verdict()), unsupported_spans=((0, len(answer)),))

    @classmethod
    def of(cls, statements: Sequence[CheckedStatement]) -> Self:
        factual = [statement.verdict for statement in statements if statement.is_factual]
        failed = [statement for statement in statements if not statement.verdict.passed]
        whole = Verdict.of_all(factual)
        if failed:
            reason = "; ".join(statement.verdict.reason for statement in failed[:REASONS_SHOWN])
            if len(failed) > REASONS_SHOWN:
                reason += f"; and {len(failed) - REASONS_SHOWN} more"
        elif factual:
            reason = f"each statement is supported by {places(whole.records)}"
        else:
            reason = "it states no fact"
        return cls(
            passed=not failed,
            reason=reason,
            findings=whole.findings if factual else (),
            records=whole.records,
            unsupported_spans=tuple(statement.span for statement in failed),
            statements=tuple(statements),
        )


class Blocked(Exception):
    """Raised inside the gate when a question's answer is no. Callers only ever see a Verdict."""

    def __init__(self, problem: Problem, reason: str) -> None:
        super().__init__(reason)
        self.problem, self.reason = problem, reason

    def verdict(self, part: str = "", records: Sequence[Record] = ()) -> Verdict:
        question = next(name for name, problems in _PROBLEMS_OF.items() if self.problem in problems)
        failed = Finding(question=question, passed=False, reason=self.reason, part=part, problem=self.problem)
        earlier_questions = list(_PROBLEMS_OF).index(question)
        findings = (*passed_findings(records)[:earlier_questions], failed)
        return Verdict(passed=False, reason=self.reason, findings=findings, records=tuple(records))


def passed_findings(records: Sequence[Record]) -> tuple[Finding, Finding]:
    """What there is to say of the first two questions when their answer is yes."""
    where = places(records) or "the evidence"
    return (
        Finding(question="exists", passed=True, reason=f"found {where}"),
        Finding(question="binds", passed=True, reason=f"no figure disagrees with {where}"),
    )


def places(records: Sequence[Record]) -> str:
    names = list(dict.fromkeys(record.id for record in records))
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


class EdgeCheck(Protocol):
    def check(self, claims: Sequence[Claim]) -> list[Verdict]:
        """Return one verdict per claim, in order."""
