"""Refuse an `--out` that would put a result where one of the command's inputs is."""

import argparse
import os
from collections.abc import Iterable
from pathlib import Path

from triage_swarm.errors import UserError


def given_files(args: argparse.Namespace) -> list[Path]:
    """Every argument that names a file, so that a new option is protected without being listed."""
    given = [value for value in vars(args).values() if isinstance(value, str | Path)]
    if earlier := getattr(args, "rescore", None):
        given += [earlier / "stability.json", earlier / "trace.jsonl"]
    # Path.is_file raises on text that is too long for a path, as a list of edges can be.
    return [Path(value) for value in given if os.path.isfile(value)]  # noqa: PTH113


def refuse_to_overwrite(inputs: Iterable[Path], args: argparse.Namespace) -> None:
    """Files are compared, not names, so links and a disk that ignores case hide nothing."""
    folder = Path(os.path.realpath(args.out))
    outputs = [folder / name for name in args.writes if (folder / name).exists()]
    for source in inputs:
        for output in outputs:
            if source.samefile(output):
                raise UserError(
                    f"{source} is an input, and {output.name} would be written over it; choose another --out"
                )
