"""Write a run's output folder. A file is either whole or not there."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from uuid import uuid4

from pydantic import BaseModel

from triage_swarm.errors import UserError, os_problem
from triage_swarm.evidence.records import EvidenceStore
from triage_swarm.graph.run import Run
from triage_swarm.report.digest import digest
from triage_swarm.report.page import AnswerKey, Scene, eval_page, run_page
from triage_swarm.report.queue_csv import queue_csv
from triage_swarm.report.trace import trace


def write_runs(
    runs: Sequence[Run], folder: Path, store: EvidenceStore | None = None, key: AnswerKey | None = None
) -> None:
    """The trace holds every run; the page, the first and the last; the queue and the digest, the last.

    Without a `store`, the page can show only those records that a gate read.
    """
    files = {
        "report.html": run_page(Scene(runs, store, key)),
        "trace.jsonl": trace(runs),
        # The byte-order mark tells Excel that the file is UTF-8.
        "triage.csv": "\ufeff" + queue_csv(runs[-1]),
        "digest.md": digest(runs[-1]),
    }
    write_whole(files, folder)


def write_eval(
    name: str, result: BaseModel, runs: Sequence[Run], folder: Path, scene: Scene | None = None
) -> None:
    """Write NAME.json, report.html and, where the eval ran the swarm, trace.jsonl."""
    files = {f"{name}.json": result.model_dump_json(indent=1), "report.html": eval_page(name, result, scene)}
    write_whole(files | ({"trace.jsonl": trace(runs)} if runs else {}), folder)


def write_whole(files: Mapping[str, str], folder: Path) -> None:
    """Replace no file until all are on the disk. Renaming replaces a link, and never writes through it."""
    drafts = {name: folder / f".{name}.{uuid4().hex}.draft" for name in files}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as unfinished:
            for name, draft in drafts.items():
                unfinished.callback(draft.unlink, missing_ok=True)
                with draft.open("x", encoding="utf-8", errors="replace", newline="") as file:
                    file.write(files[name])
                    file.flush()
                    os.fsync(file.fileno())
            for name, draft in drafts.items():
                draft.replace(folder / name)
    except OSError as error:
        raise UserError(f"cannot write the results to {folder} ({os_problem(error)})") from error
