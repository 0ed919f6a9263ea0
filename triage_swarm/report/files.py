"""Write a run's output folder. A file is either whole or not there."""

import datetime as dt
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from uuid import uuid4

from pydantic import BaseModel

from triage_swarm.errors import UserError, os_problem
from triage_swarm.evidence.records import EvidenceStore
from triage_swarm.graph.run import Run
from triage_swarm.report.digest import digest
from triage_swarm.report.figures import Findings
from triage_swarm.report.page import AnswerKey, Scene, eval_page, run_page
from triage_swarm.report.queue_csv import queue_csv
from triage_swarm.report.trace import trace

EARLIER = "earlier"


def write_runs(
    runs: Sequence[Run], folder: Path, store: EvidenceStore | None = None, key: AnswerKey | None = None
) -> Path | None:
    """The trace holds every run; the page, the first and the last; the queue and the digest, the last.

    Without a `store`, the page can show only those records that a gate read. If the folder holds other
    results, or edited ones, they are moved to a new folder under `earlier/`, which is returned.
    """
    files = {
        "report.html": run_page(Scene(runs, store, key)),
        "trace.jsonl": trace(runs),
        # The byte-order mark tells Excel that the file is UTF-8.
        "triage.csv": "\ufeff" + queue_csv(runs[-1]),
        "digest.md": digest(runs[-1]),
    }
    return write_whole(files, folder, keep_earlier=True)


def write_eval(
    name: str,
    result: BaseModel,
    runs: Sequence[Run],
    folder: Path,
    scene: Scene | None = None,
    findings: Findings | None = None,
) -> None:
    """Write NAME.json, report.html and, where the eval ran the swarm, trace.jsonl."""
    files = {
        f"{name}.json": result.model_dump_json(indent=1),
        "report.html": eval_page(name, result, scene, findings),
    }
    write_whole(files | ({"trace.jsonl": trace(runs)} if runs else {}), folder)


def write_whole(files: Mapping[str, str], folder: Path, keep_earlier: bool = False) -> Path | None:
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
            kept = _set_aside(drafts, folder) if keep_earlier else None
            for name, draft in drafts.items():
                draft.replace(folder / name)
    except OSError as error:
        raise UserError(f"cannot write the results to {folder} ({os_problem(error)})") from error
    return kept


def _set_aside(drafts: Mapping[str, Path], folder: Path) -> Path | None:
    """Move the files that the drafts would replace, all together, unless nothing in them would be lost."""
    present = [folder / name for name in drafts if (folder / name).is_file()]
    if all(path.read_bytes() == drafts[path.name].read_bytes() for path in present):
        return None
    written = dt.datetime.fromtimestamp(min(path.stat().st_mtime for path in present)).astimezone()
    stamp = f"{written:%Y-%m-%d_%H%M}"
    names = (stamp if number == 1 else f"{stamp}_{number}" for number in count(1))
    kept = next(path for name in names if not (path := folder / EARLIER / name).exists())
    kept.mkdir(parents=True)
    for path in present:
        path.rename(kept / path.name)
    return kept
