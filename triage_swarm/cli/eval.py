"""`triage-swarm eval NAME`: replay an eval, or record it against your endpoint."""

import argparse
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from triage_swarm.cli.run_options import add_live_checks_option, add_output_options
from triage_swarm.cli.terminal import note, say, say_json, say_table
from triage_swarm.evals import EVALS

if TYPE_CHECKING:
    from triage_swarm.report.figures import Findings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    evals = parser.add_subparsers(title="evals", metavar="NAME", dest="eval", required=True)
    for name in EVALS:
        folder = import_module(f"triage_swarm.evals.{name}")
        command = evals.add_parser(name, help=folder.QUESTION, description=folder.QUESTION)
        command.add_argument("--details", action="store_true", help="print every table")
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
            command, (f"{name}.json", "report.html", "trace.jsonl", *getattr(folder, "ALSO_WRITES", ()))
        )
        if hasattr(folder, "add_arguments"):
            folder.add_arguments(command)


def main(args: argparse.Namespace) -> int:
    from triage_swarm.report.files import write_eval, write_whole

    if args.record:
        note("Recording what is missing. Stop at any time; the same command goes on from there.")
    output = import_module(f"triage_swarm.evals.{args.eval}.experiment").run(args)
    output.result.recording = output.recording.provenance()
    findings = import_module(f"triage_swarm.evals.{args.eval}.figures").figures(output.result)
    if args.out:
        write_eval(args.eval, output.result, output.runs, args.out, output.scene, findings)
        write_whole(output.files, args.out)
    if args.json:
        say_json(output.result.model_dump())
        return int(output.failed)
    show(findings, args.details)
    say("\nReplayed from {calls} calls to {model}, recorded {date}.".format(**output.result.recording))
    say(
        "Brackets hold 95% intervals." if args.details else "Brackets hold 95% intervals. --details has more."
    )
    return int(output.failed)


def show(findings: "Findings", details: bool = False) -> None:
    say(f"{findings.question}\n{findings.answer}")
    figures = [*findings.figures, *findings.details] if details else findings.figures
    for figure in figures:
        if not figure.rows:
            continue
        say(f"\n{figure.title}\n{figure.about}".rstrip() + "\n")
        if figure.header:
            say_table(figure.header, figure.rows)
        else:
            say("\n".join(f"  {line}" for (line,) in figure.rows))
