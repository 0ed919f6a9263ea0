"""`triage-swarm demo`: the worked example, replayed."""

import argparse

from triage_swarm.cli.run_options import (
    RUN_FILES,
    add_gate_option,
    add_live_checks_option,
    add_output_options,
)
from triage_swarm.cli.terminal import say, say_json
from triage_swarm.errors import UserError
from triage_swarm.evals.arms import split_setting
from triage_swarm.evals.cascade import add_arguments as add_scenario_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_gate_option(parser, None, "none, then all")
    fault = parser.add_mutually_exclusive_group()
    fault.add_argument("--no-inject", action="store_true", help="plant no lie")
    fault.add_argument("--lie", metavar="NAME", help="plant another lie of `eval cascade`")
    fault.add_argument("--unplanted", action="store_true", help="follow a lie that the model made up itself")
    add_scenario_option(parser)
    add_live_checks_option(parser)
    add_output_options(parser, (*RUN_FILES, "unplanted.json"))


def main(args: argparse.Namespace) -> int:
    from triage_swarm.graph.edges import parse_edges

    if args.unplanted:
        return _follow_an_invention(args)
    specs = ["none", "all"] if args.gate is None else [args.gate]
    parse_edges(split_setting(specs[0])[1])  # refuse a bad setting before the slow imports

    from triage_swarm.cli.demo_screen import show
    from triage_swarm.evals.cascade.experiment import guards_of
    from triage_swarm.evals.example import worked_example

    with worked_example(args.live_checks, args.scenario) as example:
        lie = None if args.no_inject else example.lie(args.lie or next(iter(example.lies)))
        runs = [example.run(guards_of(example, spec), lie) for spec in specs]
    if args.out:
        from triage_swarm.report.files import write_runs
        from triage_swarm.report.page import AnswerKey

        write_runs(runs, args.out, example.desk.evidence(), AnswerKey(example.truth, example.labels, lie))
    if args.json:
        scores = [example.score(run, lie).model_dump() for run in runs]
        say_json(
            {
                "runs": scores,
                "recording": example.recording.provenance(),
                "stand_in": example.stand_in.calls(),
            }
        )
    else:
        show(example, runs, lie)
    return 0


def _follow_an_invention(args: argparse.Namespace) -> int:
    if args.gate is not None or args.scenario:
        raise UserError("--unplanted has its own gates and problems; leave out --gate and --scenario")

    from triage_swarm.cli.eval import show
    from triage_swarm.evals.unplanted.experiment import demo
    from triage_swarm.evals.unplanted.figures import story_figures
    from triage_swarm.report.files import write_eval

    result = demo(args.live_checks)
    findings = story_figures(result.story)
    if args.out:
        write_eval("unplanted", result, [], args.out, findings=findings)
    if args.json:
        say_json(result.model_dump())
    else:
        show(findings)
        say("\nReplayed from {model}, recorded {date}.".format(**result.recording))
    return 0
