"""What the swarm is tested on: a corpus, an inbox, the truth about it, and the faults to inject."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from triage_swarm.agents.desk import Desk, open_desk
from triage_swarm.agents.routing import Queues
from triage_swarm.agents.ticket_judge import TicketJudge
from triage_swarm.errors import UserError
from triage_swarm.evals.faults import Fault, Lie
from triage_swarm.evals.truth import Label, Labels, Truth
from triage_swarm.evidence.corpus import open_corpus
from triage_swarm.evidence.embeddings import Embedder
from triage_swarm.evidence.exports import read_export
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.settings_file import read_settings
from triage_swarm.shipped_files import shipped

CLEAN = "clean"


@dataclass(frozen=True)
class Scenario:
    truth: Truth
    faults: Mapping[str, Fault]
    labels: Mapping[str, Label]
    # The runs, by their fault's name or CLEAN, that must replay whole. Any other may use the stand-in.
    recorded: Collection[str]
    # Holds corpus/, and the inbox, history and queues. Without a corpus, Larkpad's files are used.
    folder: Path | None = None
    # The ids of the tickets to take from the inbox. The default is all.
    tickets: Collection[str] = ()
    temperature: float = 0

    def desk(self, embedder: Embedder, judge: TicketJudge) -> Desk:
        corpus = _find(self.folder, "corpus") or shipped("corpus")
        inbox = _find(self.folder, "inbox.*") or _find(corpus, "inbox.csv")
        history = _find(self.folder, "history.*") or _find(corpus, "history.csv")
        queues = _find(self.folder, "queues.toml") or _find(corpus, "queues.toml")
        if not inbox:
            raise UserError(f"{self.folder} has its own corpus, so it needs an export named inbox.csv too")
        new = [each for each in _tickets(inbox) if not self.tickets or each.id in self.tickets]
        if unknown := {*self.truth.fixed, *self.truth.answerable} - {ticket.id for ticket in new}:
            raise UserError(f"the ground truth names {min(unknown)}, which is not in {inbox}")
        past = _tickets(history) if history else []
        routing = Queues.read(queues) if queues else Queues.learn(past, new)
        records = open_corpus(corpus, [path for path in (inbox, history, queues) if path]).records
        return open_desk(new, records, past, routing, embedder, judge=judge)


class ScenarioFile(BaseModel, extra="forbid"):
    format: Literal[1] = 1
    recorded: list[str] = []
    truth: Truth | None = None
    # `demo` plants the first.
    lies: list[Lie] = Field(min_length=1)


def read_scenario(folder: Path | None = None) -> Scenario:
    """Read the user's folder, or else the worked example."""
    larkpad = shipped("evals/cascade")
    path = (folder or larkpad) / "scenario.toml"
    file = read_settings(path, ScenarioFile)
    for name, uses in Counter([CLEAN, *(lie.name for lie in file.lies)]).items():
        if uses > 1:
            raise UserError(f"{path}: the name {name!r} is taken; give each lie its own")
    truth, labels = file.truth, {}
    if not _find(folder, "corpus") and not _find(folder, "inbox.*"):
        truth = truth or read_settings(larkpad / "scenario.toml", ScenarioFile).truth
        labels = read_settings(larkpad / "labels.toml", Labels).statements
    if not truth:
        raise UserError(f"{path} needs a [truth] table, which says what is fixed and what is answerable")
    if own_labels := _find(folder, "labels.toml"):
        labels = labels | read_settings(own_labels, Labels).statements
    recorded = [] if folder else [CLEAN, *file.recorded]
    return Scenario(truth, {lie.name: lie for lie in file.lies}, labels, recorded, folder)


def _find(folder: Path | None, pattern: str) -> Path | None:
    found = sorted(folder.glob(pattern)) if folder else []
    if len(found) > 1:
        raise UserError(f"{folder} has both {found[0].name} and {found[1].name}; keep one")
    return found[0] if found else None


def _tickets(path: Path) -> list[Ticket]:
    """A row left out would change the figures unseen, so it is an error here."""
    export = read_export(path)
    if export.skipped:
        line, reason = export.skipped[0]
        raise UserError(f"{path}, line {line}: {reason}")
    return list(export.tickets)
