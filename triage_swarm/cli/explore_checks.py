"""Judge what is typed or pasted into `explore`. It has no recorded score, so the judge is a live one."""

from collections.abc import Iterator, Sequence
from typing import Literal

from triage_swarm.evidence.records import EvidenceStore, Record
from triage_swarm.gate import Citation, Claim, Gate, Judge, NliJudge, Verdict
from triage_swarm.gate.citations import pick_records, resolve
from triage_swarm.gate.nli import BASE, LARGE
from triage_swarm.gate.versions import find_versions
from triage_swarm.report.page.render import render
from triage_swarm.report.page.sources import look_up

JudgeState = Literal["not_downloaded", "not_loaded", "ready"]


class _LocalJudge(NliJudge):
    has_answered = False

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        scores = super().score(pairs)
        self.has_answered = True
        return scores


class TypedChecks:
    """Every answer is HTML."""

    def __init__(self, store: EvidenceStore, judge: Judge | None = None) -> None:
        self._store = store
        self._gate = Gate(store, judge or _LocalJudge())

    def judge_state(self) -> JudgeState:
        judge = self._gate.judge
        if not isinstance(judge, _LocalJudge) or judge.has_answered:
            return "ready"
        return (
            "not_loaded" if BASE.model.is_downloaded() and LARGE.model.is_downloaded() else "not_downloaded"
        )

    def judge_notice(self) -> str:
        return render("judge.html", judge=self.judge_state())

    def claim(self, text: str, source: str = "", quote: str = "") -> str:
        claim = Claim(text=text, citations=(Citation(source=source, quote=quote),) if source else ())
        verdict = self._gate.check_one(claim)
        headline: str | None = verdict.problem
        records = verdict.records
        if verdict.problem in ("wrong_release", "not_released") and self.judge_state() != "not_downloaded":
            # The gate objects to the nearest entry before it asks whether that entry is the one meant.
            cited = {record.id: record for group in resolve(claim.citations, self._store) for record in group}
            otherwise = self._if_released_as_claimed(text, list(cited.values()))
            if otherwise.passed:
                records = tuple(pick_records(text, [[cited[each.id] for each in otherwise.records]]))
                headline = "real_entry" if records[0].shipped else "not_released"
            elif otherwise.problem in ("unsupported", "no_evidence"):
                headline = "no_such_entry"
        sources = look_up(claim.citations, self._store, records)
        return render(
            "verdict.html", claim=claim, verdict=verdict, headline=headline, records=records, sources=sources
        )

    def reply(self, text: str, evidence: str, question: str = "") -> str:
        verdict = self._gate.check_answer(text, evidence, question)
        return render("reply.html", verdict=verdict, pieces=list(cut_at(text, verdict.unsupported_spans)))

    def _if_released_as_claimed(self, text: str, entries: Sequence[Record]) -> Verdict:
        release = next(iter(find_versions(text)), None)
        moved = {"release": release, "shipped": True, "held_back": ""}
        return self._gate.check_text(text, [entry.model_copy(update=moved) for entry in entries])


def cut_at(text: str, spans: Sequence[tuple[int, int]]) -> Iterator[tuple[str, bool]]:
    """The whole text in pieces, and whether each lies in a span."""
    done = 0
    for start, end in sorted(spans):
        if end > done:
            yield text[done:start], False
            yield text[max(start, done) : end], True
            done = end
    yield text[done:], False
