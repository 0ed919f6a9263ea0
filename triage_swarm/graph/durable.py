"""Run the swarm so that it can be killed, or paused for a person, and go on where it stopped."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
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
from triage_swarm.errors import UserError
from triage_swarm.graph.guard import Hop
from triage_swarm.graph.review import Held, Review
from triage_swarm.graph.run import Outcome, Run
from triage_swarm.graph.swarm import Swarm

# Part of every run's id, so checkpoints of another format are never resumed. Stored replies still serve.
FORMAT = 1


class Storage(NamedTuple):
    """Checkpoints hold each finished agent's work. The store holds each model reply, and review decisions."""

    checkpointer: BaseCheckpointSaver[Any]
    store: BaseStore


@contextmanager
def open_storage(folder: Path, postgres_url: str | None = None) -> Iterator[Storage]:
    with ExitStack() as stack:
        checkpointer: Any
        store: Any
        if postgres_url:
            checkpointer, store = stack.enter_context(_postgres(postgres_url))
        else:
            folder.mkdir(parents=True, exist_ok=True)
            checkpointer = stack.enter_context(
                SqliteSaver.from_conn_string(str(folder / "checkpoints.sqlite"))
            )
            store = stack.enter_context(SqliteStore.from_conn_string(str(folder / "replies.sqlite")))
        checkpointer.serde = JsonPlusSerializer(allowed_msgpack_modules=[Hop, Outcome])
        checkpointer.setup()
        store.setup()
        yield Storage(checkpointer, store)


@contextmanager
def _postgres(url: str) -> Iterator[Storage]:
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
            yield Storage(checkpointer, store)
    except psycopg.OperationalError as error:
        raise UserError(f"PostgreSQL cannot be used: {error}") from error
    except psycopg.ProgrammingError:
        # Its message can quote the URL, password and all.
        raise UserError("--checkpoints needs a postgresql:// URL whose user may create tables") from None


def run_id(desk: Desk, *settings: object) -> str:
    """The same inputs and settings make the same run, so the same command resumes it."""
    digest = hashlib.sha256(repr((FORMAT, settings, desk.queues)).encode())
    for item in (*desk.tickets.values(), *desk.records, *desk.history.values()):
        digest.update(item.model_dump_json().encode())
    return digest.hexdigest()[:16]


def run_durably(
    swarm: Swarm, desk: Desk, storage: Storage, thread: str, reviews: Sequence[Review] = ()
) -> Run | list[Held]:
    """Return the finished run, or the claims that are waiting for a person."""
    graph = swarm.compile(checkpointer=storage.checkpointer, store=storage.store)
    config: RunnableConfig = {"configurable": {"thread_id": thread}}
    saved = graph.get_state(config)
    start: Any = None
    if saved.interrupts and reviews:
        answers = [review.model_dump() for review in reviews]
        start = Command(resume={pause.id: answers for pause in saved.interrupts})
    elif not saved.tasks:
        # New, or finished before: stored replies make a repeat free, and only failed calls are made again.
        storage.checkpointer.delete_thread(thread)
        start = {"hops": {}}
    with tracing_context(enabled=False):
        state = graph.invoke(start, config, durability="sync")
    if pauses := state.get("__interrupt__"):
        held = {each["id"]: Held.model_validate(each) for pause in pauses for each in pause.value}
        return list(held.values())
    return Run.of(state["hops"], state["outcomes"], desk)
