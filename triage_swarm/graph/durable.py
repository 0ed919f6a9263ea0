"""Run the swarm so that it can be killed, or paused for a person, and go on where it stopped."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.store.base import BaseStore
from langgraph.store.sqlite import SqliteStore
from langgraph.types import Command
from langsmith import tracing_context

from triage_swarm.agents.desk import Desk
from triage_swarm.errors import DamagedState, UserError
from triage_swarm.graph.guard import Hop
from triage_swarm.graph.review import Held, Review
from triage_swarm.graph.run import Outcome, Run
from triage_swarm.graph.swarm import Swarm
from triage_swarm.interruption import sharing_ctrl_c

# Part of every run's id, so checkpoints of another format are never resumed. Stored replies still serve.
FORMAT = 1
# With these fields of a record in its id, a paused run would lose its checkpoints and review decisions.
NOT_IN_FORMAT_1 = {"held_back", "applies_to", "markup"}


class Storage(NamedTuple):
    """Checkpoints hold each finished agent's work. The store holds each model reply, and review decisions."""

    checkpointer: BaseCheckpointSaver[Any]
    store: BaseStore


@contextmanager
def open_storage(folder: Path, postgres_url: str | None = None) -> Iterator[Storage]:
    with _postgres(postgres_url) if postgres_url else _sqlite(folder) as (checkpointer, store):
        checkpointer.serde = JsonPlusSerializer(allowed_msgpack_modules=[Hop, Outcome])
        checkpointer.setup()
        store.setup()
        yield Storage(checkpointer, store)


@contextmanager
def _sqlite(folder: Path) -> Iterator[tuple[Any, Any]]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with (
            SqliteSaver.from_conn_string(str(folder / "checkpoints.sqlite")) as checkpointer,
            SqliteStore.from_conn_string(str(folder / "replies.sqlite")) as store,
        ):
            yield checkpointer, store
    except (sqlite3.Error, DamagedState, ValueError) as error:
        # The store wraps some errors. On a full disk, the commit that follows a write hides its error.
        first = error.__context__ if isinstance(error.__context__, sqlite3.Error) else error
        # SQLite's own message cannot be decoded when it quotes a damaged schema.
        if not isinstance(first, sqlite3.Error | DamagedState | UnicodeDecodeError):
            raise
        raise UserError(
            f"the run's state cannot be used ({' '.join(str(first).split())}); "
            f"free some disk space, or delete {folder} to start afresh"
        ) from error


@contextmanager
def _postgres(url: str) -> Iterator[tuple[Any, Any]]:
    try:
        import psycopg
        from langgraph.checkpoint.postgres import PostgresSaver
        from langgraph.store.postgres import PostgresStore
    except ImportError as error:
        raise UserError('checkpoints in PostgreSQL need an extra: pip install ".[postgres]"') from error
    try:
        with (
            PostgresSaver.from_conn_string(url) as checkpointer,
            PostgresStore.from_conn_string(url) as store,
        ):
            yield checkpointer, store
    except (psycopg.OperationalError, DamagedState) as error:
        raise UserError(f"PostgreSQL cannot be used: {' '.join(str(error).split())}") from error
    except psycopg.ProgrammingError:
        # Its message can quote the URL, password and all.
        raise UserError("--checkpoints needs a postgresql:// URL whose user may create tables") from None


def run_id(desk: Desk, *settings: object) -> str:
    """The same inputs and settings make the same run, so the same command resumes it."""
    digest = hashlib.sha256(repr((FORMAT, settings, desk.queues)).encode())
    for item in (*desk.tickets.values(), *desk.records, *desk.history.values()):
        digest.update(item.model_dump_json(exclude=NOT_IN_FORMAT_1).encode())
    digest.update("".join(record.applies_to for record in desk.records).encode())
    return digest.hexdigest()[:16]


def run_durably(
    swarm: Swarm, desk: Desk, storage: Storage, thread: str, reviews: Sequence[Review] = ()
) -> Run | list[Held]:
    """Return the finished run, or the claims that are waiting for a person."""
    graph = swarm.compile(checkpointer=storage.checkpointer, store=storage.store)
    config: RunnableConfig = {"configurable": {"thread_id": thread}}
    try:
        saved = graph.get_state(config)
        # LangGraph loads an object that fails validation all the same.
        for hop in saved.values.get("hops", {}).values():
            Hop.model_validate(hop.model_dump(warnings=False))
        paused = [pause.id for pause in saved.interrupts]
    except (ValueError, LookupError, TypeError, AttributeError, NotImplementedError) as error:
        raise DamagedState("a checkpoint cannot be read") from error
    start: Any = None
    if paused and reviews:
        answers = [review.model_dump() for review in reviews]
        start = Command(resume=dict.fromkeys(paused, answers))
    elif not saved.tasks:
        # New, or finished before: stored replies make a repeat free, and only failed calls are made again.
        storage.checkpointer.delete_thread(thread)
        start = {"hops": {}}
    with tracing_context(enabled=False), sharing_ctrl_c():
        state = graph.invoke(start, config, durability="sync")
    if pauses := state.get("__interrupt__"):
        held = {each["id"]: Held.model_validate(each) for pause in pauses for each in pause.value}
        return list(held.values())
    return Run.of(state["hops"], state["outcomes"], desk)
