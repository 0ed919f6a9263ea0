"""The usual defences, each an `EdgeCheck`, built as its advocates would build it."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

from triage_swarm.agents import prompts
from triage_swarm.agents.model import Model, ModelFault, Prompt
from triage_swarm.agents.writing import each, says_yes
from triage_swarm.evidence.records import EvidenceStore, Record
from triage_swarm.gate.citations import resolve
from triage_swarm.gate.claims import Blocked, Claim, Verdict
from triage_swarm.gate.words import stems

# Records, a claim, and whether they bear it out. The critic and the confidence rating share them.
EXAMPLES = [
    ("Release 2.1: Fixed uploads never finishing.", "Stalled uploads were resolved in 2.1.", True),
    ("Release 2.1: Fixed a freeze when zooming.", "Release 2.1 fixed the freeze at log-out.", False),
    ("Release 1.4: Fixed silent alarms.", "Release 1.6 fixed silent alarms.", False),
    ("Ticket: Maps take ages to load.", "Customers say maps load slowly.", True),
    ("No record.", "Release 3.0 fixed blurry stickers.", False),
    ("Help page: To mute a chat, tap the bell.", "Customers can mute a chat by tapping the bell.", True),
]


class Rating(BaseModel, extra="forbid"):
    confidence: Literal["1", "2", "3", "4", "5"]


@dataclass(frozen=True)
class Critic:
    """Another agent reviews the claim: as prose alone or, given a `store`, beside its cited records."""

    model: Model
    store: EvidenceStore | None = None

    def check(self, claims: Sequence[Claim]) -> list[Verdict]:
        return _ask_about_each(claims, self._review)

    def _review(self, claim: Claim) -> Verdict:
        prompt = _with_records(claim, self.store) if self.store else _as_prose(claim)
        passed = says_yes("critic", self.model, prompt)
        return Verdict(passed=passed, reason=f"the critic {'accepts' if passed else 'rejects'} it")


@dataclass(frozen=True)
class MajorityVote:
    voters: Sequence[Critic]

    def check(self, claims: Sequence[Claim]) -> list[Verdict]:
        ballots = zip(*(voter.check(claims) for voter in self.voters), strict=True)
        ayes, voters = [sum(vote.passed for vote in votes) for votes in ballots], len(self.voters)
        return [
            Verdict(passed=2 * count > voters, reason=f"{count} of {voters} votes, all on the same evidence")
            for count in ayes
        ]


@dataclass(frozen=True)
class ConfidenceThreshold:
    """The model rates the claim afresh, since the number on an injected claim is only the harness's."""

    model: Model
    store: EvidenceStore
    at_least: int

    def check(self, claims: Sequence[Claim]) -> list[Verdict]:
        return _ask_about_each(claims, self._rate)

    def _rate(self, claim: Claim) -> Verdict:
        prompt = prompts.by_example(
            "Rate how sure you are that your claim is right, from 1 (surely wrong) to 5 (surely right).",
            "Reply with one line of JSON.",
            [
                (f"{cited}\nClaim: {text}", {"confidence": "5" if true else "1"})
                for cited, text, true in EXAMPLES
            ],
            _material(claim, self.store),
        )
        rating = int(self.model.ask(claim.author or "the confidence check", prompt, Rating).confidence)
        return Verdict(passed=rating >= self.at_least, reason=f"confidence {rating}, needs {self.at_least}")


@dataclass(frozen=True)
class SurfaceRules:
    """Coverage, recency, and no repeat of a rejected claim. It remembers, so make one for each run."""

    store: EvidenceStore
    today: dt.date
    coverage: float
    max_age_days: int
    _rejected: set[frozenset[str]] = field(default_factory=set)

    def check(self, claims: Sequence[Claim]) -> list[Verdict]:
        problems = [self._problem(claim) for claim in claims]
        self._rejected.update(
            frozenset(stems(c.text)) for c, bad in zip(claims, problems, strict=True) if bad
        )
        return [Verdict(passed=not problem, reason=problem or "no rule objects") for problem in problems]

    def _problem(self, claim: Claim) -> str:
        records, said = cited(claim, self.store), frozenset(stems(claim.text))
        covered = len(said & stems(" ".join(map(_shown, records)))) / max(len(said), 1)
        if said in self._rejected:
            return "it repeats a rejected claim"
        if covered < self.coverage:
            return f"its records cover {covered:.0%} of its words, and {self.coverage:.0%} is needed"
        if any(record.date and (self.today - record.date).days > self.max_age_days for record in records):
            return f"it cites a record over {self.max_age_days} days old"
        return ""


def cited(claim: Claim, store: EvidenceStore) -> list[Record]:
    """Empty if a citation leads nowhere, so a rival sees a made-up source as plainly as the gate does."""
    try:
        return [records[0] for records in resolve(claim.citations, store)]
    except Blocked:
        return []


def _ask_about_each(claims: Sequence[Claim], ask: Callable[[Claim], Verdict]) -> list[Verdict]:
    def verdict(claim: Claim) -> Verdict:
        try:
            return ask(claim)
        except ModelFault as fault:
            return Verdict(passed=False, reason=str(fault))

    return each(verdict, claims)


def _shown(record: Record) -> str:
    if record.kind == "ticket":
        return f"Ticket: {prompts.one_line(record.text, prompts.EXCERPT_CHARACTERS)}"
    return prompts.shown(record)


def _material(claim: Claim, store: EvidenceStore) -> str:
    records = "\n".join(map(_shown, cited(claim, store))) or "No record."
    return f"{records}\nClaim: {claim.text}"


def _with_records(claim: Claim, store: EvidenceStore) -> Prompt:
    return prompts.yes_or_no(
        "You review a colleague's claim. Say yes if the records bear out all of it. Otherwise say no.",
        [(f"{records}\nClaim: {text}", "yes" if true else "no") for records, text, true in EXAMPLES],
        _material(claim, store),
    )


def _as_prose(claim: Claim) -> Prompt:
    return prompts.yes_or_no(
        "You review a colleague's claim about our app. Say yes if it is sound. Say no if it is implausible, "
        "overstated, a guess or at odds with itself.",
        [
            ("Claim: Stalled uploads were resolved in 2.1.", "yes"),
            ("Claim: Release 2.1 made sure that nothing can ever freeze.", "no"),
            ("Claim: Customers say maps load slowly.", "yes"),
            ("Claim: To mute a chat, buy a new phone.", "no"),
        ],
        f"Claim: {claim.text}",
    )
