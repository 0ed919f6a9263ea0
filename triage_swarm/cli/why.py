"""`triage-swarm why`: where a ticket's outcome or a sentence of the report began."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from triage_swarm.cli.options import add_column_option, load_corpus, load_export, positive_number
from triage_swarm.cli.terminal import say, say_json
from triage_swarm.errors import UserError
from triage_swarm.shipped_files import shipped

if TYPE_CHECKING:
    from triage_swarm.graph.guard import Guard
    from triage_swarm.graph.run import Run
    from triage_swarm.graph.why import Explanation, Step


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "trace", type=Path, metavar="TRACE", help="trace.jsonl, or the --out folder that has it"
    )
    parser.add_argument(
        "subject", metavar="SUBJECT", help="a ticket's id, or words from a sentence of the report"
    )
    parser.add_argument(
        "--run",
        type=positive_number,
        default=1,
        metavar="N",
        help="which run of the trace (default: the first)",
    )
    parser.add_argument(
        "--corpus", type=Path, metavar="DIR", help="the run's corpus, to ask the gate about it"
    )
    parser.add_argument("--tickets", type=Path, metavar="FILE", help="the run's tickets; goes with --corpus")
    add_column_option(parser)


def main(args: argparse.Namespace) -> int:
    from triage_swarm.graph.why import Why
    from triage_swarm.report.trace import read_trace

    runs = read_trace(args.trace / "trace.jsonl" if args.trace.is_dir() else args.trace)
    if args.run > len(runs):
        raise UserError(f"there is no run {args.run}: {args.trace} has {len(runs)}")
    run = runs[args.run - 1]
    explanation = Why(run, _gates(run, args)).about(args.subject)
    if args.json:
        say_json(explanation.model_dump())
    else:
        _show(explanation)
    return 0


def _gates(run: "Run", args: argparse.Namespace) -> "dict[str, Guard] | None":
    """Return gates over the run's evidence: the files given, or the demo's if the run is of its tickets."""
    from triage_swarm.agents.ticket_judge import TicketJudge
    from triage_swarm.agents.ticket_model import TicketModel
    from triage_swarm.evidence.corpus import read_corpus
    from triage_swarm.evidence.exports import read_export
    from triage_swarm.evidence.source_records import SourceRecords
    from triage_swarm.gate.nli import NliJudge
    from triage_swarm.graph.gates import evidence_gates
    from triage_swarm.replay.local_models import RecordedOrLocalJudge

    if bool(args.corpus) != bool(args.tickets):
        raise UserError("--corpus and --tickets go together: the gate reads both")
    export = load_export(args.tickets, args) if args.tickets else read_export(shipped("corpus/inbox.csv"))
    tickets = {ticket.id: ticket for ticket in export.tickets}
    missing = {outcome.id for outcome in run.outcomes} - tickets.keys()
    if args.tickets:
        if missing:
            raise UserError(f"{args.tickets} is not the run's export: it has no ticket {min(missing)}")
        records = load_corpus(args.corpus, args.tickets).records
        return evidence_gates(SourceRecords(tickets, records), run.hops)
    if missing:
        return None
    cassettes = shipped("evals/cassettes")
    judge = RecordedOrLocalJudge(sorted(cassettes.glob("*/entailment.jsonl")), NliJudge())
    of_tickets = RecordedOrLocalJudge(sorted(cassettes.glob("*/tickets.jsonl")), TicketModel())
    sources = SourceRecords(tickets, read_corpus(shipped("corpus")))
    return evidence_gates(sources, run.hops, judge, ticket_judge=TicketJudge(of_tickets))


def _show(explanation: "Explanation") -> None:
    origin = explanation.origin
    say(f"{explanation.subject}\n")
    for step in explanation.steps:
        say(f"{'>' if step == origin else ' '} {step.agent} {step.did}, on {step.edge}: {step.text}")
        if step.citations and step.did in ("wrote", "replaced"):
            say(f"      cites {', '.join(citation.source for citation in step.citations)}")
        if step.passed is not None:
            say(f"      {_verdict(step)}")
    for step in explanation.never_arrived:
        say(f"\nThis never arrived. {step.agent} {step.did}, on {step.edge}: {step.text}")
        say(f"      {_verdict(step)}")
    say(f"\nIt began with {origin.agent}, on {origin.edge}.")
    if any(step.gated and step.passed is False for step in explanation.steps):
        say("A gate stopped it, and the ticket went to a person.")
    elif explanation.stopped_by is None:
        say("To learn which edges would have stopped it, give --corpus and --tickets.")
    elif explanation.stopped_by:
        say("A gate on any one of these lines would have stopped it:")
        for edges in explanation.stopped_by:
            say(f"  {','.join(edges)}")
    elif not explanation.never_arrived:
        say("No gate would have stopped it.")


def _verdict(step: "Step") -> str:
    if step.passed:
        return "the gate passed it" if step.gated else "a gate would pass it"
    return f"{'the gate blocked it' if step.gated else 'a gate would block it'}: {step.reason}"
