"""`--design`, for the evals that ship a small design recorded and keep a larger one as a setting."""

import argparse
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from triage_swarm.cli.eval import open_recording
from triage_swarm.cli.terminal import note
from triage_swarm.errors import UserError
from triage_swarm.shipped_files import shipped

if TYPE_CHECKING:
    from triage_swarm.replay.recording import Recording


def add_design_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--design",
        default="small",
        metavar="NAME|FILE",
        help="small (the default, which ships recorded), full, or a TOML file; the last two need --cassettes",
    )


def design_file(name: str, args: argparse.Namespace) -> Path:
    return (
        shipped(f"evals/{name}/{args.design}.toml") if args.design in ("small", "full") else Path(args.design)
    )


def open_design_recording(name: str, args: argparse.Namespace, most_calls: int) -> "Recording":
    size = f"This design takes at most {most_calls:,} model calls"
    # Recording prunes what it does not use, which would cost the shipped design its replies.
    if args.design != "small" and not args.cassettes:
        raise UserError(f"only the small design ships recorded. {size}: add --record --cassettes DIR.")
    if args.record:
        note(f"{size}, less those already recorded. Stop at any time; the same command goes on from there.")
    recording = open_recording(name, args)
    if args.cassettes:
        recording.command += " " + shlex.join(["--design", args.design, "--cassettes", str(args.cassettes)])
    return recording
