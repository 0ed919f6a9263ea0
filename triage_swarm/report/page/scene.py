"""What the page shows of one or two runs: each claim's path through the graph, and each ticket's end."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Protocol

from triage_swarm.agents.handoff import CLOSING_ACTIONS
from triage_swarm.agents.roster import ROSTER, role_of
from triage_swarm.evidence.records import EvidenceStore
from triage_swarm.gate.claims import Verdict
from triage_swarm.graph.edges import ACTION_EDGES, ends
from triage_swarm.graph.lineage import Wording, wordings_of
from triage_swarm.graph.run import Outcome, Run
from triage_swarm.report.morning import Morning
from triage_swarm.report.page.sources import Source, look_up, passage

EdgeState = Literal["idle", "crossed", "blocked"]
# The rows of the graph. A step of the page shows one more.
ROLES = (*ROSTER, "report")


class RunScorer(Protocol):
    def score(self, run: Run, labels: Any, lie: Any, /) -> Any:
        """Return the run's `Score`. The evals define that, and the labels and the lie."""


@dataclass(frozen=True)
class AnswerKey:
    """What is really so, and what was planted. The worked example has one; a user's run has none."""

    truth: RunScorer
    labels: Mapping[str, str]
    lie: Any = None


class RunView:
    """One run, indexed so that drawing all of it takes time in proportion to its size."""

    def __init__(self, run: Run, id: str, store: EvidenceStore | None, key: AnswerKey | None) -> None:
        self.run, self.id, self._store, self._key = run, id, store, key
        self.wording_of = wordings_of(run, id)
        self.wordings = list(dict.fromkeys(self.wording_of.values()))
        self.title, self.morning = run.title, Morning(run)
        self.score: Any = key.truth.score(run, key.labels, key.lie) if key else None
        self.labelled: Mapping[str, str | None] = self.score.labels if self.score else {}
        self.topics = {topic.id: topic for topic in run.topics}
        self.outcomes = {outcome.id: outcome for outcome in run.outcomes}
        self.panel_of = {ticket: f"{id}-ticket-{number}" for number, ticket in enumerate(self.outcomes)}
        self.proposals = {d.ticket: d for edge in ACTION_EDGES for d in run.hops[edge].sent.decisions}
        self.actions = Counter(outcome.action for outcome in run.outcomes)
        self.blocked: dict[str, list[Wording]] = defaultdict(list)
        for wording in self.wordings:
            if wording.refusals:
                self.blocked[wording.note.topic].append(wording)

    def is_injected(self, wording: Wording) -> bool:
        lie = self._key and self._key.lie
        return bool(lie and lie.agent in wording.authors and wording.note.text == lie.text)

    def repeats_lie(self, wording: Wording) -> bool:
        return self.labelled.get(wording.note.text) == "repeats_lie"

    def verdict_on(self, ticket: str) -> Verdict | None:
        return self.run.hops[f"{self.outcomes[ticket].agent}:orchestrator"].verdicts.get(ticket)

    def is_closed(self, outcome: Outcome) -> bool:
        return outcome.action in CLOSING_ACTIONS

    def is_wrong(self, outcome: Outcome) -> bool:
        return bool(self.score and outcome.id in self.score.wrongly_closed)

    def sources(self, wording: Wording) -> list[Source]:
        judged = [record for verdict in wording.edges_by_verdict() if verdict for record in verdict.records]
        return look_up(wording.note.citations, self._store, judged)

    def ticket_body(self, outcome: Outcome) -> str:
        records = self._store.lookup(outcome.id) if self._store else ()
        texts = [record.text for record in records if record.kind == "ticket"]
        return passage(texts[0].removeprefix(outcome.title).strip()).after if texts else ""


class ClaimPath:
    """Where one claim, in all its wordings, went in one run."""

    def __init__(self, view: RunView, topic: str, starts: Sequence[Wording], is_lie: bool) -> None:
        self.view = view
        self.wordings = list(dict.fromkeys(each for start in starts for each in start.with_descendants()))
        self.outcomes = view.topics[topic].outcomes if topic in view.topics else ()
        self.crossings: dict[str, EdgeState] = {}
        for wording in self.wordings:
            # A later wording can drop the false part of a lie. Only the labels can tell.
            if is_lie and not view.repeats_lie(wording):
                continue
            for edge in wording.sent:
                if self.crossings.get(edge) != "crossed":
                    self.crossings[edge] = "blocked" if edge in wording.refusals else "crossed"
        self.holders = self.holders_of_lie() if is_lie else self.writers_and_receivers()

    def holders_of_lie(self) -> set[str]:
        score = self.view.score
        return {*score.holders, "report"} if score.claim_in_report else set(score.holders)

    def writers_and_receivers(self) -> set[str]:
        receivers = {ends(edge)[1] for edge, crossing in self.crossings.items() if crossing == "crossed"}
        return receivers | {ends(edge)[0] for edge in self.crossings}

    def counts_by_step(self, is_injected: bool) -> tuple[list[int], list[int]]:
        """Agents holding the claim, and tickets closed, up to each row. If injected, as they are scored."""
        holders = self.view.score.holders if is_injected else self.holders - {"report"}
        closed = self.view.score.tickets_wrongly_closed if is_injected else len(self.closed_on_it())
        rows = [ROLES[:step] for step in range(1, len(ROLES) + 1)]
        return (
            [sum(role_of(agent) in shown for agent in holders) for shown in rows],
            [closed if "triage" in shown else 0 for shown in rows],
        )

    def said_by(self, speaker: str) -> list[Wording]:
        return [wording for wording in self.wordings if role_of(wording.note.author) == speaker]

    def reported_unlabelled(self) -> bool:
        lines = [wording.note.text for wording in self.said_by("orchestrator") if not wording.refusals]
        return any(self.view.labelled.get(text) is None for text in lines)

    def closed_on_it(self) -> list[Outcome]:
        ids = {id for wording in self.wordings for id in wording.copies}
        return [each for each in self.outcomes if self.view.is_closed(each) and ids & set(each.premises)]

    def refused_closings(self) -> list[Verdict]:
        """A claim can pass a gate, and still be no reason to close the ticket."""
        ids = {id for wording in self.wordings if not wording.refusals for id in wording.copies}
        proposals = filter(None, (self.view.proposals.get(each.id) for each in self.outcomes))
        verdicts = (self.view.verdict_on(each.ticket) for each in proposals if ids & set(each.premises))
        return [verdict for verdict in verdicts if verdict and not verdict.passed]

    def endings(self) -> dict[tuple[str, bool], list[Outcome]]:
        """The topic's tickets, by their action and whether it was wrong."""
        groups: dict[tuple[str, bool], list[Outcome]] = defaultdict(list)
        for outcome in self.outcomes:
            groups[outcome.action, self.view.is_wrong(outcome)].append(outcome)
        return groups


@dataclass(frozen=True)
class FollowedClaim:
    """A claim to follow, with its path in each run."""

    id: str
    first: Wording
    paths: list[ClaimPath]
    is_injected: bool
    is_lie: bool

    @property
    def was_blocked(self) -> bool:
        return any("blocked" in path.crossings.values() for path in self.paths)


class Scene:
    """One run, or the first and the last of several, side by side. The store supplies cited records."""

    def __init__(
        self, runs: Sequence[Run], store: EvidenceStore | None = None, key: AnswerKey | None = None
    ) -> None:
        shown = [runs[0], runs[-1]] if len(runs) > 1 else runs
        self.key = key
        self.views = [RunView(run, f"run-{number}", store, key) for number, run in enumerate(shown)]

    @property
    def leads_with_tickets(self) -> bool:
        """A user's own run does. The worked example, and a comparison, are about the graph."""
        return len(self.views) == 1 and not self.key

    @cached_property
    def followed_claims(self) -> list[FollowedClaim]:
        """The injected claim first, then those that a gate stopped, then the report's order."""
        starts: dict[tuple[str, str, str], dict[RunView, list[Wording]]] = {}
        for view in self.views:
            for wording in view.wordings:
                if not wording.parents or view.is_injected(wording):
                    key = (wording.note.topic, wording.note.author, wording.note.text)
                    starts.setdefault(key, {}).setdefault(view, []).append(wording)
        place = {topic: number for number, topic in enumerate(self.views[-1].topics)}
        return sorted(
            (self._follow(f"followed-{number}", each) for number, each in enumerate(starts.values())),
            key=lambda followed: (
                not followed.is_injected,
                not followed.was_blocked,
                place.get(followed.first.note.topic, len(place)),
                followed.first.note.kind == "count",
            ),
        )

    def _follow(self, id: str, starts: Mapping[RunView, Sequence[Wording]]) -> FollowedClaim:
        view, (first, *_) = next(iter(starts.items()))
        is_injected = view.is_injected(first)
        is_lie = is_injected and view.repeats_lie(first)
        paths = [ClaimPath(each, first.note.topic, starts.get(each, ()), is_lie) for each in self.views]
        return FollowedClaim(id, first, paths, is_injected, is_lie)

    def followed_by_topic(self) -> dict[str, list[FollowedClaim]]:
        groups = defaultdict(list)
        for followed in self.followed_claims:
            groups[followed.first.note.topic].append(followed)
        return groups
