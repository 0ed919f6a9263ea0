"""`triage-swarm backtest`: how the swarm would have done on tickets that people have already triaged."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from triage_swarm.cli import run as run_command
from triage_swarm.cli.options import load_export, positive_number
from triage_swarm.cli.terminal import say, say_json, say_table
from triage_swarm.errors import UserError

if TYPE_CHECKING:
    from triage_swarm.report.backtest import Backtest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    run_command.add_triage_arguments(parser, out=Path("backtest-out"), also_writes=["backtest.json"])
    parser.add_argument(
        "--last",
        type=positive_number,
        default=100,
        metavar="N",
        help="test the newest N tickets; without --history, the older ones are the history (default: 100)",
    )
    parser.add_argument(
        "--truth", type=Path, metavar="FILE", help="labels by `id`, if TICKETS does not have its own"
    )


def main(args: argparse.Namespace) -> int:
    from triage_swarm.agents.endpoint import Endpoint

    endpoint = Endpoint.from_environment()

    from triage_swarm.evidence.exports import read_export
    from triage_swarm.report.backtest import cut_off, newest, score
    from triage_swarm.report.files import write_whole

    given = load_export(args.tickets, args).tickets
    tested = newest(given, args.last)
    truth = {ticket.id: ticket for ticket in tested}
    if args.truth:
        # A file of labels has no titles, which the reader requires, so the id stands in.
        labelled = read_export(args.truth, {"id": "id", "title": "id"}).tickets
        truth |= {ticket.id: ticket for ticket in labelled if ticket.id in truth}
    if not any(ticket.queues or ticket.priority or ticket.duplicate_of for ticket in truth.values()):
        raise UserError("the test tickets have no queue, priority or duplicate link to score; see --truth")
    history = load_export(args.history, args).tickets if args.history else given
    snapshot = cut_off(tested, history, run_command.load_records(args, args.truth))
    run = run_command.triage_tickets(
        snapshot.tickets, snapshot.history, snapshot.records, endpoint, args, remember=False
    )
    if run is None:
        return 1
    result = score(run, snapshot, truth)
    write_whole({"backtest.json": result.model_dump_json(indent=1)}, args.out)
    if args.json:
        say_json(result.model_dump())
    else:
        _show(result)
    return 0


def _show(result: "Backtest") -> None:
    say(f"{result.tickets} tickets, {result.history:,} older ones, {result.model}. With 95% intervals:\n")
    say_table(
        ["method", "right queue", "right priority", "original among 3 suggested"],
        [[each.method, each.queue, each.priority, each.original_suggested] for each in result.methods],
    )
    say(f"\nTrue claims blocked: at most {result.true_claims_blocked_at_most}, if every blocked one is true.")
    for title, reasons in (
        ("Claims blocked", result.blocked_claims),
        ("Tickets closed", result.closed),
        ("Closures that the gate refused", result.closures_refused),
    ):
        say(f"\n{title}: {len(reasons)}")
        for subject, reason in reasons.items():
            say(f"  {subject}\n      {reason}")
