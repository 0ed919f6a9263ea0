"""`triage-swarm run`: triage the user's own tickets with a live model."""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from triage_swarm.cli.options import add_column_option, add_index_option, load_corpus, load_export
from triage_swarm.cli.overwriting import refuse_to_overwrite
from triage_swarm.cli.run_options import RUN_FILES, add_gate_option, add_output_options
from triage_swarm.cli.terminal import note, say, say_json, say_table
from triage_swarm.errors import UserError

if TYPE_CHECKING:
    from triage_swarm.agents.desk import Desk
    from triage_swarm.agents.endpoint import Endpoint
    from triage_swarm.agents.model import Usage
    from triage_swarm.evidence.records import Record
    from triage_swarm.evidence.tickets import Ticket
    from triage_swarm.graph.run import Run

DEFAULT_OUT = Path("triage-out")
STATE_FILES = ("held.json", "state/lock", "state/checkpoints.sqlite", "state/replies.sqlite")
SECONDS_BETWEEN_REPORTS = 5


def add_arguments(
    parser: argparse.ArgumentParser, out: Path = DEFAULT_OUT, also_writes: Sequence[str] = ()
) -> None:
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
    add_output_options(parser, (*RUN_FILES, *STATE_FILES, *also_writes), out)
    parser.add_argument(
        "--checkpoints", metavar="URL", help="keep checkpoints in PostgreSQL, not under --out"
    )
    add_index_option(parser)
    add_column_option(parser)


def main(args: argparse.Namespace) -> int:
    from triage_swarm.agents.endpoint import Endpoint

    endpoint = Endpoint.from_environment()

    tickets = load_export(args.tickets, args).tickets
    history = load_export(args.history, args).tickets if args.history else []
    run = triage_tickets(tickets, history, load_records(args), endpoint, args)
    if run is None:
        return 1
    if args.json:
        for outcome in run.outcomes:
            say_json(outcome.model_dump(mode="json"))
        return 0
    rows = [[o.id, o.queue, o.priority, o.action, " ".join(o.title.split())[:60]] for o in run.outcomes]
    say_table(["id", "queue", "priority", "action", "title"], rows)
    actions = Counter(outcome.action for outcome in run.outcomes).most_common()
    tally = ", ".join(f"{count} {action}" for action, count in actions)
    say(f"\n{tally}. Start with {args.out / 'digest.md'}")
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
) -> "Run | None":
    """Run the swarm and write `args.out`. Return None if claims are waiting for a person."""
    from filelock import FileLock, Timeout

    from triage_swarm.graph.edges import parse_edges
    from triage_swarm.graph.queue import expected_calls, user_desk

    gated, hold = parse_edges(args.gate), parse_edges(args.hold)
    note(f"Indexing {len(tickets):,} new tickets, {len(history):,} past ones and {len(records):,} records.")
    desk = user_desk(tickets, records, history, args.queues, args.index)
    least, most = expected_calls(desk)
    note(f"Expect about {least:,} to {most:,} calls to {endpoint.model} at {endpoint.address}.")
    try:
        with FileLock(args.out / "state" / "lock", timeout=0):
            return _run_and_write(desk, gated, hold, endpoint, args)
    except Timeout as error:
        raise UserError(
            f"another run is writing to {args.out}; wait for it, or choose another --out"
        ) from error


def _run_and_write(
    desk: "Desk", gated: Sequence[str], hold: Sequence[str], endpoint: "Endpoint", args: argparse.Namespace
) -> "Run | None":
    from triage_swarm.agents.model import ChatModel
    from triage_swarm.graph.durable import open_storage, run_durably, run_id
    from triage_swarm.graph.gates import evidence_gates
    from triage_swarm.graph.swarm import build_swarm
    from triage_swarm.report.files import write_runs
    from triage_swarm.report.review_files import read_reviews, write_held

    with open_storage(args.out / "state", args.checkpoints) as storage:
        model = ChatModel(endpoint, storage.store, _progress())
        swarm = build_swarm(desk, model, evidence_gates(desk, gated, hold=hold))
        thread = run_id(desk, endpoint.model, gated, hold)
        result = run_durably(swarm, desk, storage, thread, read_reviews(args.out))
    usage = model.usage
    note(f"Made {usage.calls:,} model calls: {usage.input_tokens:,} tokens in, {usage.output_tokens:,} out.")
    if usage.failed and not usage.answered:
        raise UserError(f"no reply from {endpoint.model} could be used: the endpoint {usage.last_fault}")
    write_held(result if isinstance(result, list) else [], args.out)
    if isinstance(result, list):
        note(f"{len(result)} held. Decide with `triage-swarm review --out {args.out}`, then run this again.")
        return None
    run = result.model_copy(update={"model": endpoint.model})
    write_runs([run], args.out, desk.evidence())
    if usage.failed:
        note(f"Failed calls: {usage.failed:,}. In the last, the endpoint {usage.last_fault}.")
        note("The tickets concerned go to a person. Run this again to retry.")
    return run


def _progress() -> Callable[["Usage"], None]:
    last = time.monotonic()

    def report(usage: "Usage") -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_BETWEEN_REPORTS:
            last = time.monotonic()
            note(f"  {usage.calls:,} calls made")

    return report
