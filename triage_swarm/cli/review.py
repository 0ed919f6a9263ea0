"""`triage-swarm review`: list the claims that a run is holding, and record a person's decisions."""

import argparse
import datetime as dt
import getpass
from pathlib import Path

from triage_swarm.cli.run import DEFAULT_OUT
from triage_swarm.cli.terminal import note, say, say_json
from triage_swarm.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        default=DEFAULT_OUT,
        metavar="DIR",
        help=f"the run's folder (default: {DEFAULT_OUT})",
    )
    for flag, meaning in (("--allow", "let these claims through"), ("--block", "keep these claims out")):
        parser.add_argument(flag, action="extend", nargs="+", default=[], metavar="ID", help=meaning)
    parser.add_argument("--by", metavar="NAME", help="who decides (default: your login name)")


def main(args: argparse.Namespace) -> int:
    from triage_swarm.graph.review import Review
    from triage_swarm.report.review_files import add_review, read_undecided

    waiting = {held.id: held for held in read_undecided(args.out)}
    if both := set(args.allow) & set(args.block):
        raise UserError(f"{', '.join(sorted(both))} cannot be both allowed and blocked")
    decisions = dict.fromkeys(args.allow, True) | dict.fromkeys(args.block, False)
    if unknown := decisions.keys() - waiting.keys():
        raise UserError(f"not waiting for a decision: {', '.join(sorted(unknown))}")
    now = dt.datetime.now(dt.UTC).isoformat(timespec="seconds")
    for held_id, passed in decisions.items():
        text = waiting.pop(held_id).claim.text
        add_review(
            Review(id=held_id, text=text, passed=passed, by=args.by or getpass.getuser(), at=now), args.out
        )
    for held in waiting.values():
        if args.json:
            say_json(held.model_dump(mode="json"))
            continue
        say(f"{held.id}  {held.claim.author} says: {held.claim.text}\n  blocked: {held.verdict.reason}")
        for record in held.verdict.records:
            say(f"  {record.id}: {' '.join(record.text.split())[:400]}")
    if waiting:
        note(f"{len(waiting)} waiting. Decide with --allow ID or --block ID.")
    else:
        note("Nothing is waiting. If the run is paused, repeat its `run` command to go on.")
    return 0
