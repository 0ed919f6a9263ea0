"""`triage-swarm run`: triage the user's own tickets with a live model."""

import argparse
import datetime as dt
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from triage_swarm.cli.options import (
    add_column_option,
    add_index_option,
    load_corpus,
    load_export,
    positive_number,
)
from triage_swarm.cli.overwriting import refuse_to_overwrite
from triage_swarm.cli.run_options import RUN_FILES, add_gate_option, add_output_options
from triage_swarm.cli.terminal import note, say, say_json, say_table
from triage_swarm.errors import UserError
from triage_swarm.report.text import counted

if TYPE_CHECKING:
    from triage_swarm.agents.desk import Desk
    from triage_swarm.agents.endpoint import Endpoint
    from triage_swarm.agents.model import Usage
    from triage_swarm.evidence.records import Record
    from triage_swarm.evidence.tickets import Ticket
    from triage_swarm.graph.guard import Guard
    from triage_swarm.graph.run import Run

DEFAULT_OUT = Path("triage-out")
STATE_FILES = (
    "held.json",
    "state/lock",
    "state/checkpoints.sqlite",
    "state/replies.sqlite",
    "state/mornings.json",
)
SECONDS_BETWEEN_REPORTS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_triage_arguments(parser, DEFAULT_OUT)
    parser.add_argument(
        "--include-resolved",
        action="store_true",
        help="also triage tickets that the export marks as resolved",
    )


def add_triage_arguments(parser: argparse.ArgumentParser, out: Path, also_writes: Sequence[str] = ()) -> None:
    parser.add_argument("tickets", type=Path, metavar="TICKETS", help="an export of tickets")
    parser.add_argument("--corpus", type=Path, required=True, metavar="DIR", help="changelog and help pages")
    parser.add_argument("--history", type=Path, metavar="FILE", help="an export of past tickets")
    parser.add_argument(
        "--queues",
        type=Path,
        metavar="FILE",
        help="queues, priorities and rules (default: learnt from --history)",
    )
    add_gate_option(parser, "all", "all")
    parser.add_argument(
        "--hold", default="none", metavar="SPEC", help="on these edges, keep blocked claims for `review`"
    )
    parser.add_argument(
        "--max-calls",
        type=positive_number,
        metavar="N",
        help="stop after N model calls; running again goes on (default: in proportion to the queue)",
    )
    add_output_options(parser, (*RUN_FILES, *STATE_FILES, *also_writes), out)
    parser.add_argument(
        "--checkpoints", metavar="URL", help="keep checkpoints in PostgreSQL, not under --out"
    )
    add_index_option(parser)
    add_column_option(parser)


def main(args: argparse.Namespace) -> int:
    from triage_swarm.agents.endpoint import Endpoint

    endpoint = Endpoint.from_environment()

    from triage_swarm.evidence.statuses import is_resolved

    exported = load_export(args.tickets, args).tickets
    tickets = [ticket for ticket in exported if args.include_resolved or not is_resolved(ticket)]
    resolved = [ticket for ticket in exported if not args.include_resolved and is_resolved(ticket)]
    if resolved:
        note(f"Skipping {counted(len(resolved), 'resolved ticket')}; --include-resolved would triage them.")
    history = load_export(args.history, args).tickets if args.history else []
    run = triage_tickets(tickets, history, load_records(args), endpoint, args, resolved)
    if run is None:
        return 1
    if args.json:
        for outcome in run.outcomes:
            say_json(outcome.model_dump(mode="json"))
        return 0
    rows = [
        [o.id, o.queue, f"{o.priority} ({o.urgent or 'guess'})", o.action, " ".join(o.title.split())[:60]]
        for o in run.outcomes
    ]
    say_table(["id", "queue", "priority", "action", "title"], rows)
    actions = Counter(outcome.action for outcome in run.outcomes).most_common()
    tally = ", ".join(f"{count} {action}" for action, count in actions)
    say(f"\n{tally or 'No open tickets'}. Start with {args.out / 'digest.md'}")
    return 0


def load_records(args: argparse.Namespace, *other_inputs: Path | None) -> list["Record"]:
    records = load_corpus(args.corpus, args.tickets, args.history, *other_inputs).records
    if args.corpus.is_dir():
        refuse_to_overwrite({args.corpus / record.source for record in records}, args)
    return records


def triage_tickets(
    tickets: Sequence["Ticket"],
    history: Sequence["Ticket"],
    records: Sequence["Record"],
    endpoint: "Endpoint",
    args: argparse.Namespace,
    resolved: Sequence["Ticket"] = (),
    remember: bool = True,
) -> "Run | None":
    """Run the swarm and write `args.out`. Return None if it stopped at the cap, or waits for a person."""
    from filelock import FileLock, Timeout

    from triage_swarm.graph.durable import run_id
    from triage_swarm.graph.edges import parse_edges
    from triage_swarm.graph.gates import evidence_gates
    from triage_swarm.graph.queue import expected_calls, user_desk
    from triage_swarm.report.files import write_runs
    from triage_swarm.report.memory import Memory, read_memory, write_memory

    gated, hold = parse_edges(args.gate), parse_edges(args.hold)
    note(f"Indexing {len(tickets):,} new tickets, {len(history):,} past ones and {len(records):,} records.")
    desk = user_desk(tickets, records, history, args.queues, args.index, resolved)
    least, most = expected_calls(desk)
    note(f"Expect about {least:,} to {most:,} calls to {endpoint.model} at {endpoint.address}.")
    state = args.out / "state"
    try:
        with FileLock(state / "lock", timeout=0):
            memory = read_memory(state) if remember else Memory()
            today = dt.datetime.now(dt.UTC).date()
            desk = replace(desk, earlier=[each.sighting for each in memory.earlier(desk.tickets, today)])
            thread = run_id(desk, endpoint.model, gated, hold)
            run = _run_swarm(desk, evidence_gates(desk, gated, hold=hold), thread, endpoint, args)
            if run is None:
                return None
            memory = memory.after(run, thread, desk.tickets, today)
            run = memory.marked(run).model_copy(
                update={"model": endpoint.model, "resolved_skipped": len(resolved)}
            )
            if kept := write_runs([run], args.out, desk.evidence()):
                note(f"The results that were in {args.out} are now in {kept}.")
            if remember:
                write_memory(memory, state)
            return run
    except Timeout as error:
        raise UserError(
            f"another run is writing to {args.out}; wait for it, or choose another --out"
        ) from error


def _run_swarm(
    desk: "Desk", guards: Mapping[str, "Guard"], thread: str, endpoint: "Endpoint", args: argparse.Namespace
) -> "Run | None":
    from triage_swarm.agents.model import CallCapReached, ChatModel
    from triage_swarm.graph.durable import open_storage, run_durably
    from triage_swarm.graph.swarm import build_swarm
    from triage_swarm.report.review_files import read_reviews, write_held

    with open_storage(args.out / "state", args.checkpoints) as storage:
        model = ChatModel(endpoint, storage.store, _progress(), args.max_calls)
        swarm = build_swarm(desk, model, guards)
        try:
            result = run_durably(swarm, desk, storage, thread, read_reviews(args.out))
        except CallCapReached as stop:
            _report_usage(model.usage, endpoint)
            note(f"Not finished: {stop}, and wrote no results yet. Every reply so far is kept.")
            note("Run this again to go on from there. A higher --max-calls goes further at a time.")
            return None
    _report_usage(model.usage, endpoint)
    write_held(result if isinstance(result, list) else [], args.out)
    if isinstance(result, list):
        note(f"{len(result)} held. Decide with `triage-swarm review --out {args.out}`, then run this again.")
        return None
    if model.usage.failed:
        note(f"Failed calls: {model.usage.failed:,}. In the last, the endpoint {model.usage.last_fault}.")
        note("The tickets concerned go to a person. Run this again to retry.")
    return result


def _report_usage(usage: "Usage", endpoint: "Endpoint") -> None:
    note(f"Made {usage.calls:,} model calls: {usage.input_tokens:,} tokens in, {usage.output_tokens:,} out.")
    if usage.failed and not usage.answered:
        raise UserError(f"no reply from {endpoint.model} could be used: the endpoint {usage.last_fault}")


def _progress() -> Callable[["Usage"], None]:
    last = time.monotonic()

    def report(usage: "Usage") -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_BETWEEN_REPORTS:
            last = time.monotonic()
            note(f"  {usage.calls:,} calls made")

    return report
