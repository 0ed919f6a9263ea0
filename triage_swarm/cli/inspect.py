"""`inspect PATH`: show what is read from a ticket export or a corpus, and what is not."""

import argparse
import textwrap
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from triage_swarm.cli.options import add_column_option, load_corpus
from triage_swarm.cli.terminal import note, say, say_json

if TYPE_CHECKING:
    from triage_swarm.evidence.records import Record

# Older spreadsheets are sent to the export reader too, which says how to convert them.
EXPORT_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xls", ".ods"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help="a ticket export, a document or a folder")
    parser.add_argument("--tickets", action="store_true", help="read PATH as an export, whatever its suffix")
    add_column_option(parser)


def main(args: argparse.Namespace) -> int:
    from triage_swarm.evidence.exports.reader import READERS

    is_export = args.path.suffix.lower() in {*EXPORT_SUFFIXES, *READERS} and not args.path.is_dir()
    if is_export or args.tickets or args.column:
        _show_export(args)
    else:
        _show_corpus(args)
    return 0


def _show_export(args: argparse.Namespace) -> None:
    from triage_swarm.evidence.exports import read_export

    export = read_export(args.path, dict(args.column), args.date_order)
    tell = note if args.json else say
    tell("Columns")
    for field, column in export.mapping.items():
        tell(f"  {field} <- {column}")
    tell("")
    for ticket in export.tickets:
        if args.json:
            say_json(ticket.model_dump(mode="json"))
            continue
        created = f"{ticket.created:%Y-%m-%d}" if ticket.created else ""
        facts = [f"line {ticket.line}", created, *ticket.queues, ticket.priority, ticket.status]
        say(f"{ticket.id}  {ticket.title}  ({', '.join(filter(None, facts))})")
        if ticket.body:
            say(f"    {textwrap.shorten(ticket.body[:1000], 100)}")
    for remark in export.notes:
        tell(f"Note: {remark}")
    for line, reason in export.skipped:
        tell(f"Skipped line {line}: {reason}")
    tell(f"\nTickets: {len(export.tickets):,}. Rows skipped: {len(export.skipped):,}.")


def _show_corpus(args: argparse.Namespace) -> None:
    records = load_corpus(args.path).records
    tell = note if args.json else say
    for record in records:
        if args.json:
            say_json(record.model_dump(mode="json"))
        else:
            say(f"{record.id}  ({_describe(record)})\n{textwrap.indent(record.text, '    ')}")
    documents = {record.source for record in records}
    kinds = "".join(f", {kind} {n:,}" for kind, n in Counter(record.kind for record in records).items())
    tell(f"\nFiles: {len(documents):,}. Records: {len(records):,}{kinds}.")


def _describe(record: "Record") -> str:
    state = ""
    if record.kind == "changelog":
        state = "shipped" if record.shipped else "not shipped"
    if record.held_back in ("prerelease", "withdrawn"):
        state += f": {record.held_back}"
    scope = f"for {record.applies_to}" if record.applies_to else ""
    facts = [record.kind.replace("_", " "), record.release, record.date, state, record.section, scope]
    return ", ".join(str(fact) for fact in facts if fact)
