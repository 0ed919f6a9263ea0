"""The evidence gate. It asks three questions of a statement, cheapest first, and blocks on the first no.

1. Exists: every citation resolves, and every quote is in the record (citations.py).
2. Binds: every release, date, amount and identifier agrees with the evidence (vouching.py, figures.py).
3. Entails: a judge finds that the evidence supports what the words mean (nli.py).

This file orders the work and talks to the judge. case.py does the rest, for one statement.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import compress
from typing import Any

from triage_swarm.evidence.embeddings import Embedder, QuickEmbedder
from triage_swarm.evidence.records import EvidenceStore
from triage_swarm.gate.case import Case
from triage_swarm.gate.citations import fold, pick_records, resolve
from triage_swarm.gate.claims import AnswerVerdict, Blocked, CheckedStatement, Claim, Verdict
from triage_swarm.gate.given_evidence import Evidence
from triage_swarm.gate.judge import Judge
from triage_swarm.gate.language import is_foreign
from triage_swarm.gate.nli import NliJudge
from triage_swarm.gate.score_cache import ScoreCache
from triage_swarm.gate.search import Search
from triage_swarm.gate.sentences import split_claim
from triage_swarm.gate.spelling import plain_text
from triage_swarm.gate.statement_kinds import StatementKind
from triage_swarm.gate.statements import Statement, statements_of_claim, statements_of_reply

MAX_CLAIM_CHARACTERS = 5_000
MAX_ANSWER_CHARACTERS = 50_000
ASSERTS_NOTHING = Verdict(passed=True, reason="it states no fact")


class Gate:
    """Lets a claim or a reply through only when its evidence supports it. Threads may share one.

    `strictness`, between 0 and 1, is how sure the judge must be. `embedder` finds evidence by its meaning;
    with a local judge it is the local one, and otherwise the search goes by words.
    """

    def __init__(
        self,
        store: EvidenceStore | None = None,
        judge: Judge | None = None,
        *,
        strictness: float = 0.5,
        embedder: Embedder | None = None,
    ) -> None:
        if not 0 < strictness < 1:
            raise ValueError(f"strictness must be between 0 and 1, not {strictness}")
        self.store, self.strictness = store, strictness
        self.judge: Judge = NliJudge() if judge is None else judge
        # Whoever brings another judge has not asked for a local model to be downloaded.
        self._search = Search(embedder or (QuickEmbedder() if isinstance(self.judge, NliJudge) else None))
        self._scores = ScoreCache()

    def check(self, claims: Sequence[Claim]) -> list[Verdict]:
        """Check claims against the records that they cite."""
        return self._decide([self._open_claim(claim.text, claim) for claim in claims])

    def check_one(self, claim: Claim) -> Verdict:
        return self.check([claim])[0]

    def check_text(self, claim: str, evidence: Any) -> Verdict:
        """Check a claim against text, JSON data, `Document`s or records, or a list of them."""
        return self.check_texts([(claim, evidence)])[0]

    def check_texts(self, pairs: Sequence[tuple[str, Any]]) -> list[Verdict]:
        return self._decide([self._open_claim(claim, evidence) for claim, evidence in pairs])

    def check_parts(self, claim: Claim) -> list[tuple[str, Verdict]]:
        """Give each part a verdict of its own, where `check` stops at the first that fails."""
        parts = split_claim(claim.text) or [claim.text]
        return list(zip(parts, self._decide([self._open_claim(part, claim) for part in parts]), strict=True))

    def check_answer(self, answer: str, evidence: Any, question: str | None = None) -> AnswerVerdict:
        """Check each statement of fact in a whole reply. `question` shows only what the user said."""
        question = " ".join(plain_text((question or "")[-MAX_CLAIM_CHARACTERS:]).split())
        try:
            _check_size(answer, MAX_ANSWER_CHARACTERS)
            sources = Evidence(evidence)
        except Blocked as blocked:
            return AnswerVerdict.refused(blocked, answer)
        statements = statements_of_reply(answer, question)
        factual = list(compress(statements, self.are_factual(statements)))
        verdicts = dict(zip(factual, self.check_statements(factual, sources, question), strict=True))
        return AnswerVerdict.of(
            [
                CheckedStatement(
                    text=answer[slice(*statement.span)],
                    span=statement.span,
                    verdict=verdicts.get(statement, ASSERTS_NOTHING),
                    is_factual=statement in verdicts,
                )
                for statement in statements
            ]
        )

    def check_statements(
        self, statements: Sequence[Statement], evidence: Evidence, question: str = ""
    ) -> list[Verdict]:
        """Check statements of fact, each in its context. `check_answer` and `audit` both come here."""
        cases = [_open_case(statement, evidence, question) for statement in statements]
        self._settle(cases)
        return [case.verdict for case in cases if case.verdict]

    def are_factual(self, statements: Sequence[Statement]) -> list[bool]:
        """Tell statements of fact from greetings, questions and offers. In doubt, a statement is one."""
        scores = self._scores.ask(
            self.judge, [(each.as_said, StatementKind.ASSERTS_NOTHING.value) for each in statements]
        )
        return [
            isinstance(score, Blocked) or score < self.strictness or is_foreign(statement.text)
            for statement, score in zip(statements, scores, strict=True)
        ]

    def _settle(self, cases: Sequence[Case]) -> None:
        """Give each case its verdict. The judge is asked in two batches, however many cases there are."""
        needed = {}
        for case in _undecided(cases):
            with _blocking(case):
                needed[case] = sorted(case.find(self._search))
        asked = [(case, kind) for case, kinds in needed.items() for kind in kinds]
        scores = self._scores.ask(self.judge, [(case.statement.text, kind.value) for case, kind in asked])
        confirmed: dict[Case, set[StatementKind]] = {case: set() for case in cases}
        for (case, kind), score in zip(asked, scores, strict=True):
            with _blocking(case):
                if self._is_yes(score, beyond_doubt=kind == StatementKind.ATTRIBUTED):
                    confirmed[case].add(kind)

        pairs = {}
        for case in _undecided(cases):
            with _blocking(case):
                if pair := case.prepare(confirmed[case]):
                    pairs[case] = pair
        for case, score in zip(pairs, self._scores.ask(self.judge, list(pairs.values())), strict=True):
            with _blocking(case):
                case.decide(self._is_yes(score))

    def _is_yes(self, score: float | Blocked, beyond_doubt: bool = False) -> bool:
        if isinstance(score, Blocked):
            raise score
        if beyond_doubt:
            # A sentence that is part hearsay and part fact scores in the middle, and must count as fact.
            return score >= (1 + self.strictness) / 2
        return score >= self.strictness

    def _open_claim(self, text: str, basis: Any) -> list[Case] | Verdict:
        """Return a case for each part of a claim. `basis` is its evidence, or the `Claim` that cites some."""
        try:
            _check_size(text, MAX_CLAIM_CHARACTERS)
            statements = statements_of_claim(text)
            if not any(fold(statement.text).strip() for statement in statements):
                raise Blocked("empty", "the claim is empty")
            if not isinstance(basis, Claim):
                evidence = Evidence(basis)
                return [_open_case(statement, evidence) for statement in statements]
            cited = resolve(basis.citations, self.store)
        except Blocked as blocked:
            return blocked.verdict()
        # A citation that names a whole file leaves the gate to search it.
        searched = any(
            len(records) > 1 and not c.quote.strip()
            for c, records in zip(dict.fromkeys(basis.citations), cited, strict=True)
        )
        everything = list(dict.fromkeys(record for records in cited for record in records))
        if own := [
            record for record in everything if record.kind == "review" and fold(record.text) == fold(text)
        ]:
            return Verdict(passed=True, reason=f"approved in {own[0].id}", records=(own[0],))
        return [
            Case(each, everything if searched else pick_records(each.text, cited), cited=not searched)
            for each in statements
        ]

    def _decide(self, claims: Sequence[list[Case] | Verdict]) -> list[Verdict]:
        # One part of each claim at a time: once a part fails, the others need no judging.
        waiting = [parts for parts in claims if isinstance(parts, list)]
        while waiting:
            self._settle([parts[0] for parts in waiting])
            passing = [parts for parts in waiting if parts[0].verdict and parts[0].verdict.passed]
            waiting = [parts[1:] for parts in passing if len(parts) > 1]
        return [claim if isinstance(claim, Verdict) else _joint_verdict(claim) for claim in claims]


def _joint_verdict(parts: Sequence[Case]) -> Verdict:
    return Verdict.of_all([part.verdict for part in parts if part.verdict])


def _check_size(text: str, limit: int) -> None:
    if len(text) > limit:
        raise Blocked("too_large", f"the text is over {limit:,} characters; split it")


def _open_case(statement: Statement, evidence: Evidence, question: str = "") -> Case:
    case = Case(statement, [], cited=False, question=question)
    with _blocking(case):
        case.records = evidence.named_by(statement.markers)
        if not case.records:
            raise Blocked("empty", "the evidence is empty")
    return case


def _undecided(cases: Sequence[Case]) -> list[Case]:
    return [case for case in cases if case.verdict is None]


@contextmanager
def _blocking(case: Case) -> Iterator[None]:
    """Turn a `Blocked`, raised anywhere inside, into the case's verdict."""
    try:
        yield
    except Blocked as blocked:
        case.verdict = blocked.verdict(case.statement.text, case.records)
