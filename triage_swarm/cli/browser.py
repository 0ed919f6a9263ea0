"""`--open`, for every command that writes a report."""

import argparse
import os
import tempfile
import webbrowser
from pathlib import Path

from triage_swarm.cli.terminal import note

STDOUT, STDERR = 1, 2


def run_then_open(args: argparse.Namespace) -> int:
    """Run the command, into a temporary folder if it has no `--out`. Never open an earlier run's report."""
    args.out = args.out or Path(tempfile.mkdtemp(prefix="triage-swarm-"))
    report = args.out / "report.html"
    before = _written_at(report)
    status = int(args.main(args))
    if _written_at(report) == before:
        note("No report was written, so there is none to open.")
    else:
        note(f"The report is {report}")
        open_in_browser(report.resolve().as_uri())
    return status


def open_in_browser(url: str) -> None:
    # The browser inherits standard output, and its chatter must not land among the results.
    results = os.dup(STDOUT)
    os.dup2(STDERR, STDOUT)
    try:
        if not webbrowser.open(url):
            note(f"No browser was found. Open {url} yourself.")
    finally:
        os.dup2(results, STDOUT)
        os.close(results)


def _written_at(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None
