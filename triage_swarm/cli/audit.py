"""`audit DOCUMENT`: grade each claim in a piece of prose."""

import argparse
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from triage_swarm.cli.options import add_column_option, add_judge_options, load_corpus, load_export, open_gate
from triage_swarm.cli.terminal import note, say, say_json
from triage_swarm.errors import UserError

if TYPE_CHECKING:
    from triage_swarm.gate.audit import Graded

MAX_DOCUMENT_BYTES = 2**20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("document", type=Path, metavar="DOCUMENT", help="Markdown, HTML, reST or plain text")
    parser.add_argument("--corpus", type=Path, metavar="DIR", required=True, help="the evidence")
    parser.add_argument(
        "--tickets",
        action="append",
        default=[],
        metavar="FILE",
        help="an export whose tickets are evidence too",
    )
    add_judge_options(parser)
    add_column_option(parser)


def main(args: argparse.Namespace) -> int:
    from triage_swarm.evidence.files import read_text
    from triage_swarm.gate.audit import audit

    document = read_text(args.document, MAX_DOCUMENT_BYTES)
    corpus = load_corpus(args.corpus, args.document, *args.tickets)
    tickets = [ticket.as_record() for path in args.tickets for ticket in load_export(path, args).tickets]
    textless = sorted(corpus.skipped.keys() - {ticket.source for ticket in tickets})
    records = corpus.records + tickets
    claims = audit(
        document, records, open_gate(records, args), suffix=args.document.suffix, textless=textless
    )
    if not claims:
        raise UserError(f"{args.document} holds no sentences to grade")
    for claim in claims:
        if args.json:
            say_json(claim.model_dump(mode="json"))
        else:
            _show(claim)
    grades = Counter(claim.grade for claim in claims)
    note(", ".join(f"{count} {grade}" for grade, count in grades.most_common()))
    return 0 if grades.keys() <= {"supported", "not a factual claim"} else 1


def _show(claim: "Graded") -> None:
    say(f"{claim.grade.upper()}  line {claim.line}: {claim.claim}")
    for part in claim.failed_parts:
        say(f"    fails: {part}")
    if claim.grade != "not a factual claim":
        say(f"    {claim.reason}")
    if claim.combines_claims:
        say("    combines claims")
    if claim.rests_on:
        say(f"    rests on: {claim.rests_on}")
