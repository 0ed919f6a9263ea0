"""`triage-swarm graph`: LangGraph's own drawing of the wiring."""

import argparse

from triage_swarm.cli.run_options import add_gate_option
from triage_swarm.cli.terminal import say, say_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_gate_option(parser, "none", "none")


def main(args: argparse.Namespace) -> int:
    from triage_swarm.graph.edges import parse_edges
    from triage_swarm.graph.swarm import draw

    gated = parse_edges(args.gate)
    if args.json:
        say_json({"gated_edges": gated, "mermaid": draw(gated)})
    else:
        say(draw(gated))
    return 0
