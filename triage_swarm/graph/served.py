"""The swarm inside a long-lived server. Its owner names the files; a caller chooses only the gates."""

import logging
import os
from collections.abc import Collection
from functools import cache, lru_cache
from pathlib import Path

from triage_swarm.agents.desk import Desk
from triage_swarm.agents.endpoint import Endpoint
from triage_swarm.agents.model import ChatModel
from triage_swarm.errors import UserError
from triage_swarm.evidence.corpus import open_corpus
from triage_swarm.evidence.exports import read_export
from triage_swarm.evidence.records import Record
from triage_swarm.evidence.statuses import is_resolved
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.gate.nli import NliJudge
from triage_swarm.graph.edges import parse_edges
from triage_swarm.graph.gates import evidence_gates
from triage_swarm.graph.queue import user_desk
from triage_swarm.graph.swarm import Swarm, build_swarm
from triage_swarm.shipped_files import shipped

_log = logging.getLogger(__name__)
_shared_judge = cache(NliJudge)


def served_swarm(gate: str, hold: str) -> Swarm:
    if ".toml" in f"{gate}{hold}".lower():
        raise UserError("a caller may name presets and edges, but not files on the server")
    paths = _paths()
    files = [file for path in paths.values() for file in (path, *path.rglob("*"))]
    desk = _desk(tuple((file, file.stat().st_mtime_ns) for file in files))
    guards = evidence_gates(desk, parse_edges(gate), _shared_judge(), parse_edges(hold))
    return build_swarm(desk, ChatModel(Endpoint.from_environment()), guards)


def _paths() -> dict[str, Path]:
    names = {name: f"TRIAGE_SWARM_{name.upper()}" for name in ("tickets", "corpus", "history", "queues")}
    paths = {name: Path(os.environ[variable]) for name, variable in names.items() if os.environ.get(variable)}
    if not paths:
        corpus = shipped("corpus")
        return {"tickets": corpus / "inbox.csv", "corpus": corpus, "history": corpus / "history.csv"}
    if not {"tickets", "corpus"} <= paths.keys():
        raise UserError(f"set both {names['tickets']} and {names['corpus']}, or neither for the demo's")
    return paths


@lru_cache(maxsize=1)
def _desk(last_changed: tuple[tuple[Path, int], ...]) -> Desk:
    """The server asks for the graph on every request, so the files are read again only when they change."""
    paths = _paths()
    exported = _tickets(paths["tickets"])
    return user_desk(
        [ticket for ticket in exported if not is_resolved(ticket)],
        served_records(paths["corpus"], [path for name, path in paths.items() if name != "corpus"]),
        _tickets(paths["history"]) if "history" in paths else [],
        paths.get("queues"),
        os.environ.get("TRIAGE_SWARM_INDEX"),
        [ticket for ticket in exported if is_resolved(ticket)],
    )


def served_records(path: Path, inputs: Collection[Path] = ()) -> list[Record]:
    """Read a corpus, and name each file that was skipped in the server's log."""
    corpus = open_corpus(path, inputs)
    for source, reason in corpus.skipped.items():
        _log.warning("%s: skipped %s: %s", path, source, reason)
    return corpus.records


def _tickets(path: Path) -> list[Ticket]:
    export = read_export(path)
    for line, reason in export.skipped:
        _log.warning("%s: skipped line %d: %s", path, line, reason)
    return export.tickets
