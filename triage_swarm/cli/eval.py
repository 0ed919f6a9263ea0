"""`triage-swarm eval NAME`: replay an eval, or record it against your endpoint."""

import argparse
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from triage_swarm.cli.run_options import add_live_checks_option, add_output_options

if TYPE_CHECKING:
    from triage_swarm.replay.recording import Recording

EVALS = {
    "cascade": "A ladder of injected lies, under each gate preset.",
    "stability": "Six classes of injected fault, judged against an envelope: GO or NO-GO.",
    "defences": "The gate beside a vote, a critic and other defences.",
    "drift": "What scoring rules and peer approvals do to a panel of verifiers.",
    "debate": "One agent against moderated debates, gated and not.",
}
ALSO_WRITES = {"stability": ["recommended.toml"]}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    evals = parser.add_subparsers(title="evals", metavar="NAME", required=True)
    for name, summary in EVALS.items():
        command = evals.add_parser(name, help=summary, description=summary)
        command.add_argument(
            "--record",
            action="store_true",
            help="record what is missing from your endpoint; drop what is unused",
        )
        command.add_argument(
            "--cassettes", type=Path, metavar="DIR", help="use this folder, not the shipped one"
        )
        command.add_argument(
            "--json", action="store_true", default=argparse.SUPPRESS, help="write one JSON object"
        )
        add_live_checks_option(command)
        add_output_options(
            command, (f"{name}.json", "report.html", "trace.jsonl", *ALSO_WRITES.get(name, ()))
        )
        module = import_module(f"triage_swarm.cli.evals.{name}")
        if hasattr(module, "add_arguments"):
            module.add_arguments(command)
        command.set_defaults(evaluate=module.main)


def main(args: argparse.Namespace) -> int:
    return int(args.evaluate(args))


def open_recording(name: str, args: argparse.Namespace) -> "Recording":
    from triage_swarm.agents.endpoint import Endpoint
    from triage_swarm.replay.recording import Recording

    endpoint = Endpoint.from_environment() if args.record else None
    return Recording(name, args.cassettes, endpoint, args.live_checks)
