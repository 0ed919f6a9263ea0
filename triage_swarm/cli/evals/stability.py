"""`triage-swarm eval stability`."""

import argparse
import os
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from triage_swarm.cli.eval import open_recording
from triage_swarm.cli.options import positive_number
from triage_swarm.cli.run_options import add_gate_option
from triage_swarm.cli.terminal import note, say_json
from triage_swarm.errors import UserError

if TYPE_CHECKING:
    from triage_swarm.evals.stability.system import Setting

# Each process imports the libraries afresh, so more than this gains little.
MOST_JOBS = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_gate_option(parser, "all", "all; NO-GO for this setting exits 1")
    parser.add_argument(
        "--recovery",
        action="store_true",
        help="add an arm in which a blocked sender may cite again or withdraw",
    )
    parser.add_argument(
        "--plan",
        type=Path,
        metavar="DIR",
        help="use the cases.toml, envelope.toml, labels.toml or inbox.toml in this folder",
    )
    parser.add_argument(
        "--rescore", type=Path, metavar="DIR", help="score the traces of an earlier --out, and run nothing"
    )
    parser.add_argument(
        "--jobs",
        type=positive_number,
        default=min(MOST_JOBS, os.cpu_count() or 1),
        metavar="N",
        help="processes to replay in (default: %(default)s)",
    )


def main(args: argparse.Namespace) -> int:
    from triage_swarm.cli.evals.stability_screen import show
    from triage_swarm.evals.stability.harness import evaluate, trials_of, won_back
    from triage_swarm.evals.stability.larkpad import SECOND_CHANCE, Larkpad, replayed
    from triage_swarm.evals.stability.placement import preset
    from triage_swarm.evals.stability.running import in_processes, one_by_one
    from triage_swarm.evals.stability.saved import saved_runs
    from triage_swarm.evals.stability.scoring import UNGATED
    from triage_swarm.report.files import write_eval, write_whole

    judged, settings = _settings(args)
    with ExitStack() as opened:
        recording = opened.enter_context(open_recording("stability", args).playing())
        swarm = Larkpad(recording, args.plan)
        runner = one_by_one(swarm)
        if args.rescore:
            runner, settings = saved_runs(args.rescore, swarm)
            if not (same := [each for each in settings if each[1:] == judged[1:]]):
                raise UserError(f"{args.rescore} has no runs with the gates {args.gate}")
            judged = same[0]
        elif args.record:
            note(f"Recording what {recording.chat.path} lacks (about 400 calls from scratch).")
            swarm.record_every_request(trials_of(swarm.plan, UNGATED))
        elif args.jobs > 1:
            reopen = partial(replayed, args.plan, args.cassettes, args.live_checks)
            runner = opened.enter_context(in_processes(reopen, args.jobs))
        result, runs = evaluate(runner, swarm.cuts, swarm.plan, settings, place=not args.rescore)
        if args.record:
            recording.prune()
        result.recording = recording.provenance()
    if any(setting.variant == SECOND_CHANCE for setting in settings):
        result.second_chance = won_back(result, "all", SECOND_CHANCE)
    if args.out:
        write_eval("stability", result, [run for run in runs if run], args.out)
        if result.placement and result.placement.recommended:
            write_whole({"recommended.toml": preset(result.placement.recommended)}, args.out)
    if args.json:
        say_json(result.model_dump())
    else:
        show(result, judged.name)
    return int(result.arm(judged.name).decision == "NO-GO")


def _settings(args: argparse.Namespace) -> tuple["Setting", list["Setting"]]:
    """The setting that decides the exit status, and all that are tested."""
    from triage_swarm.evals.stability.larkpad import SECOND_CHANCE, SECOND_SOURCE
    from triage_swarm.evals.stability.system import Setting
    from triage_swarm.graph.edges import EDGES, parse_edges

    if args.plan and not args.plan.is_dir():
        raise UserError(f"{args.plan} is not a folder")
    if args.record and args.rescore:
        raise UserError("--rescore runs nothing, so there is nothing to --record")
    if args.record and args.plan and not args.cassettes:
        raise UserError(
            "recording your own plan would drop shipped replies; give --cassettes a folder for it"
        )
    settings = [Setting(name, parse_edges(name)) for name in ("none", "first-hop", "end-only", "all")]
    edges = parse_edges(args.gate)
    judged = next((each for each in settings if each.edges == edges), Setting("chosen", edges))
    # Recording drops what it does not use, so it always takes in the second chance.
    variants = [SECOND_SOURCE, *[SECOND_CHANCE] * (args.recovery or args.record)]
    return judged, [*settings, judged, *(Setting(variant, EDGES, variant) for variant in variants)]
