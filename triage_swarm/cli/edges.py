"""`triage-swarm edges`."""

import argparse

from triage_swarm.cli.terminal import say, say_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "In a --gate setting, `triage` stands for every triage agent, and `*` for any agent."


def main(args: argparse.Namespace) -> int:
    from triage_swarm.graph.edges import EDGES

    if args.json:
        say_json(EDGES)
    else:
        say("\n".join(EDGES))
    return 0
