"""Test the swarm under the usual gate settings: replayed, recorded, or from saved traces."""

from argparse import Namespace
from contextlib import ExitStack
from functools import partial

from triage_swarm.errors import UserError
from triage_swarm.evals.frame import Output, open_recording
from triage_swarm.evals.stability.adapter import SECOND_CHANCE, VARIANTS, SwarmAdapter, replayed
from triage_swarm.evals.stability.harness import evaluate
from triage_swarm.evals.stability.placement import preset
from triage_swarm.evals.stability.running import in_processes, one_by_one
from triage_swarm.evals.stability.saved import saved_runs
from triage_swarm.evals.stability.system import UNGATED, Setting
from triage_swarm.graph.edges import EDGES, parse_edges


def run(args: Namespace) -> Output:
    if args.plan and not args.plan.is_dir():
        raise UserError(f"{args.plan} is not a folder")
    if args.record and args.rescore:
        raise UserError("--rescore runs nothing, so there is nothing to --record")
    if args.jobs < 1:
        raise UserError("--jobs must be 1 or more")
    chosen = Setting("chosen", parse_edges(args.gate))
    settings = [Setting(name, parse_edges(name)) for name in ("none", "first-hop", "end-only", "all")]
    if chosen not in settings:
        settings.append(chosen)
    settings += [Setting(variant, EDGES, variant) for variant in VARIANTS]
    # Recording drops what it does not use, so it always takes in the second chance.
    if not args.recovery and not args.record:
        settings.remove(Setting(SECOND_CHANCE, EDGES, SECOND_CHANCE))

    with ExitStack() as opened:
        recording = opened.enter_context(
            open_recording(args, ["--plan", str(args.plan)] if args.plan else [])
        )
        swarm = SwarmAdapter(recording, args.plan)
        runner = one_by_one(swarm)
        if args.rescore:
            runner, settings = saved_runs(args.rescore, swarm)
            if chosen not in settings:
                raise UserError(f"{args.rescore} has no runs with the gates {args.gate}")
        elif args.record:
            swarm.example.make_every_request((swarm.fault(t), t.seed) for t in swarm.plan.trials(UNGATED))
        elif args.jobs > 1:
            reopen = partial(replayed, args.plan, args.cassettes, args.live_checks)
            runner = opened.enter_context(in_processes(reopen, args.jobs))
        result, traces = evaluate(runner, swarm.cuts, swarm.plan, settings, place=not args.rescore)

    result.judged = settings[settings.index(chosen)].name
    recommended = result.placement and result.placement.recommended
    return Output(
        result,
        recording,
        runs=[trace for trace in traces if trace],
        files={"recommended.toml": preset(recommended)} if recommended else {},
        failed=result.arm(result.judged).decision == "NO-GO",
    )
