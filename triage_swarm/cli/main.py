"""Pick the command. Each lives in its own module, imported only when chosen, so `--help` is instant."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from triage_swarm.cli.overwriting import given_files, refuse_to_overwrite
from triage_swarm.errors import UserError, os_problem
from triage_swarm.interruption import sharing_ctrl_c

COMMANDS = {
    "demo": "Watch one invented claim spread, then be stopped. Offline.",
    "explore": "Switch gates on and off in a browser, and watch the graph replay.",
    "edges": "List the edges.",
    "graph": "Draw the graph as Mermaid.",
    "run": "Triage your own tickets with a live model.",
    "review": "Decide the claims that a run is holding for a person.",
    "check": "Put a file of claims through the gate.",
    "audit": "Grade each claim in a piece of prose.",
    "inspect": "Show what is read from a ticket export or a corpus.",
    "similar": "Suggest duplicates, with no chat model.",
    "backtest": "Score triage on past tickets, beside simple baselines.",
    "why": "Trace a ticket's outcome or a report sentence back to where it began.",
    "eval": "Replay or record an eval.",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="triage-swarm",
        description="Ten support-triage agents, and an evidence gate for the edges between them.",
        epilog="Exit status: 0 done, 1 a check said no, 2 bad input or set-up.",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:
            module = import_module(f"triage_swarm.cli.{name}")
            module.add_arguments(command)
            command.add_argument("--json", action="store_true", help="write only JSON to standard output")
            command.set_defaults(main=module.main)
    args = parser.parse_args(words or ["--help"])
    try:
        with sharing_ctrl_c():
            status = _run(args)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough.
        _drop_unwritten_output()
        return 0
    except UserError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(os_problem(error))
    except KeyboardInterrupt:
        return 130


def _run(args: argparse.Namespace) -> int:
    if hasattr(args, "writes") and args.out:
        refuse_to_overwrite(given_files(args), args)
    if getattr(args, "open", False):
        from triage_swarm.cli.browser import run_then_open

        return run_then_open(args)
    return int(args.main(args))


def _fail(problem: str) -> int:
    from triage_swarm.cli.terminal import note

    try:
        sys.stdout.flush()
    except OSError:
        _drop_unwritten_output()
    note(f"triage-swarm: {problem}")
    return 2


def _drop_unwritten_output() -> None:
    """Python would try to flush it again on exit, and print the error."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
