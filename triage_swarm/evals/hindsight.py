"""Gates for a run that is over, so that `why` can ask what they would have said."""

from collections.abc import Sequence
from contextlib import suppress

from triage_swarm.agents.desk import Desk
from triage_swarm.agents.queues import Queues
from triage_swarm.evidence.corpus import read_corpus
from triage_swarm.evidence.exports import read_export
from triage_swarm.evidence.records import Record
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.gate.judge import Judge
from triage_swarm.gate.nli import NliJudge
from triage_swarm.graph.edges import EDGES
from triage_swarm.graph.gates import evidence_gates
from triage_swarm.graph.guard import Guard
from triage_swarm.graph.run import Run
from triage_swarm.replay.lines import RecordedLines
from triage_swarm.replay.local_models import RecordedJudge, ReplayMiss
from triage_swarm.shipped_files import shipped


def gates_over(
    tickets: Sequence[Ticket], records: Sequence[Record], judge: Judge | None = None
) -> dict[str, Guard]:
    """A gate reads only the tickets and the records, so nothing is indexed."""
    by_id = {ticket.id: ticket for ticket in tickets}
    queues = Queues.read(shipped("corpus") / "queues.toml")
    desk = Desk(
        topics={},
        tickets=by_id,
        records=records,
        history={},
        neighbours={},
        search=lambda _: [],
        queues=queues,
    )
    return evidence_gates(desk, EDGES, judge)


def larkpad_gates(run: Run) -> dict[str, Guard] | None:
    """The shipped evidence, if the run is one of the demo's or an eval's."""
    tickets = read_export(shipped("corpus") / "inbox.csv").tickets
    if not {outcome.id for outcome in run.outcomes} <= {ticket.id for ticket in tickets}:
        return None
    return gates_over(tickets, read_corpus(shipped("corpus")), RecordedFirst())


class RecordedFirst:
    """The shipped runs have their scores recorded, and need no download. Any other pair goes to the model."""

    def __init__(self) -> None:
        files = [shipped("evals/cassettes") / name / "entailment.jsonl" for name in ("cascade", "stability")]
        self._recorded = [RecordedJudge(RecordedLines(file), command="") for file in files]
        self._local = NliJudge()

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        for judge in self._recorded:
            with suppress(ReplayMiss):
                return judge.score(pairs)
        return self._local.score(pairs)
