"""`--design`, for the evals that ship a small design recorded and keep a larger one as a setting."""

import logging
from argparse import ArgumentParser, Namespace
from pathlib import Path

from triage_swarm.errors import UserError
from triage_swarm.shipped_files import shipped


def add_design_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--design",
        default="small",
        metavar="NAME|FILE",
        help="small (the default, which ships recorded), full, or a TOML file; the last two need --cassettes",
    )


def design_file(args: Namespace) -> Path:
    if args.design in ("small", "full"):
        return shipped(f"evals/{args.eval}/{args.design}.toml")
    return Path(args.design)


def own_design(args: Namespace, most_calls: int) -> list[str]:
    """Say what the design costs to record, and return its option unless it is the shipped one."""
    cost = f"This design takes at most {most_calls:,} model calls"
    if args.design != "small" and not args.cassettes:
        raise UserError(f"only the small design ships recorded. {cost}: add --record --cassettes DIR.")
    if args.record:
        logging.getLogger(__name__).warning("%s, less those already recorded.", cost)
    return [] if args.design == "small" else ["--design", args.design]
