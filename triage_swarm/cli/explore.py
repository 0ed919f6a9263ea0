"""`triage-swarm explore`: the worked example in a browser, with gates that switch."""

import argparse
import json
import threading

from triage_swarm.cli.browser import open_in_browser
from triage_swarm.cli.run_options import add_gate_option, add_live_checks_option
from triage_swarm.cli.terminal import note


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_gate_option(parser, "first-hop", "first-hop")
    parser.add_argument("--lie", metavar="NAME", help="start with another lie of `eval cascade`")
    parser.add_argument("--port", type=int, default=0, help="listen on this port (default: any free one)")
    parser.add_argument("--no-open", action="store_true", help="print the address, and open no browser")
    add_live_checks_option(parser)


def main(args: argparse.Namespace) -> int:
    from triage_swarm.cli.explore_server import ExploreServer
    from triage_swarm.cli.explorer import Explorer
    from triage_swarm.evals.example import DEMO_LIE, worked_example

    with worked_example(args.live_checks) as example:
        explorer = Explorer(example)
    lie = args.lie or DEMO_LIE
    explorer.page(args.gate, lie)  # refuse a bad setting before serving
    with ExploreServer(explorer, args.gate, lie, args.port) as server:
        # Flushed, for a program that waits on the pipe for the address.
        print(json.dumps({"url": server.url}) if args.json else server.url, flush=True)
        note("Serving to this machine only. Ctrl-C stops.")
        if not args.no_open:
            # Some browsers return only when they are closed.
            threading.Thread(target=open_in_browser, args=[server.url], daemon=True).start()
        server.serve_forever()
    return 0
