"""`triage-swarm similar`: suggest duplicates, with no chat model."""

import argparse
from pathlib import Path

from triage_swarm.cli.options import add_column_option, add_index_option, load_export, positive_number
from triage_swarm.cli.terminal import say, say_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tickets", type=Path, metavar="TICKETS", help="an export of new tickets")
    parser.add_argument(
        "--history", type=Path, required=True, metavar="FILE", help="past tickets; may be the same file"
    )
    parser.add_argument(
        "--top", type=positive_number, default=3, metavar="K", help="suggestions for a ticket (default: 3)"
    )
    add_index_option(parser)
    add_column_option(parser)


def main(args: argparse.Namespace) -> int:
    from triage_swarm.evidence.embeddings import LocalEmbedder
    from triage_swarm.evidence.similar import find_similar
    from triage_swarm.evidence.vectors import default_location

    tickets = load_export(args.tickets, args).tickets
    history = tickets if args.history == args.tickets else load_export(args.history, args).tickets
    found = find_similar(tickets, history, LocalEmbedder(), args.top, args.index or default_location())
    titles = {ticket.id: ticket.title for ticket in history}
    for ticket in tickets:
        candidates = found[ticket.id]
        if args.json:
            say_json({"id": ticket.id, "candidates": [candidate._asdict() for candidate in candidates]})
            continue
        say(f"{ticket.id}  {ticket.title}")
        for candidate in candidates:
            verdict = "  [likely duplicate]" if candidate.likely else ""
            if candidate.possible_regression:
                verdict = "  [marked as fixed: possible regression]"
            if candidate.via:
                verdict += f"  [by its closed copy {candidate.via}]"
            say(f"  {candidate.score:.2f}  {candidate.id}  {titles[candidate.id]}{verdict}")
            if (candidate.ticket_line, candidate.candidate_line) != (ticket.title, titles[candidate.id]):
                say(f"          new: {candidate.ticket_line}\n          old: {candidate.candidate_line}")
        say("" if candidates else "  no older ticket is like it\n")
    return 0
