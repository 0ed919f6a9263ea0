"""Keep unchecked work out of a graph's streams, and tell streams and traces what the gate decided.

LangChain feeds both through callback handlers. Those that feed a client are told only what has passed.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from langchain_core.callbacks import BaseCallbackHandler, CallbackManager
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, LLMResult
from langchain_core.runnables import RunnableConfig
from langchain_core.runnables.config import get_callback_manager_for_config, var_child_runnable_config
from langgraph.config import get_config, get_stream_writer
from langgraph.constants import TAG_NOSTREAM

from triage_swarm.gate.crossing import Crossing

EVENT_NAME = "evidence_gate"


class Streams:
    """The streams and traces of the node that is running."""

    def __init__(self, config: RunnableConfig | None = None) -> None:
        self._config = config or get_config()
        self._write = get_stream_writer()
        everyone = get_callback_manager_for_config(self._config)
        self._clients = _only(everyone, feeds_client=True)
        self._tracers = _only(everyone, feeds_client=False)

    @property
    def is_in_a_subgraph(self) -> bool:
        return "|" in self._config["configurable"].get("checkpoint_ns", "")

    def announce(self, crossing: Crossing, *, with_words: bool = False) -> None:
        shown = crossing if with_words else crossing.without_words()
        self._write(shown)
        for callbacks, told in ((self._clients, shown), (self._tracers, crossing)):
            callbacks.on_custom_event(EVENT_NAME, told, run_id=callbacks.parent_run_id)
        # Tracers such as LangSmith's record runs, and ignore custom events.
        if self._tracers.handlers:
            inputs = {"edge": crossing.edge, "text": crossing.claim.text}
            run = self._tracers.on_chain_start(None, inputs, name=EVENT_NAME)
            run.on_chain_end({"verdict": crossing.verdict})

    @contextmanager
    def hidden(self, *watchers: BaseCallbackHandler) -> Iterator[RunnableConfig]:
        """Whatever runs inside is traced and watched, and reaches no client."""
        config: RunnableConfig = {**self._config, "callbacks": self.hiding_callbacks(*watchers)}
        token = var_child_runnable_config.set(config)
        try:
            yield config
        finally:
            var_child_runnable_config.reset(token)

    def hiding_callbacks(self, *watchers: BaseCallbackHandler, show_result: bool = False) -> CallbackManager:
        """With `show_result`, clients see the next run start and end, but nothing that runs inside it."""
        callbacks = self._tracers.copy()
        for handler in (*watchers, _CustomEvents(self._clients)):
            callbacks.add_handler(handler)
        if show_result:
            for handler in self._clients.handlers:
                callbacks.add_handler(handler, inherit=False)
        return callbacks

    def show(self, messages: Sequence[BaseMessage]) -> None:
        """Stream the last of a node's messages as one chunk from a model, which is what clients wait for."""
        reply = next((each for each in reversed(messages) if isinstance(each, AIMessage)), None)
        if reply is None or not self._clients.handlers:
            return
        callbacks = self._clients.copy()
        if reply is not messages[0]:
            # The "messages" stream gets them all, in order, when the node ends.
            callbacks.add_tags([TAG_NOSTREAM])
        reply.id = reply.id or str(uuid4())
        chunk = AIMessageChunk(**{**dict(reply), "type": "AIMessageChunk"}, chunk_position="last")
        [run] = callbacks.on_chat_model_start({}, [[]], name=EVENT_NAME)
        run.on_llm_new_token(reply.text, chunk=ChatGenerationChunk(message=chunk))
        run.on_llm_end(LLMResult(generations=[[ChatGeneration(message=reply)]]))


class _CustomEvents(BaseCallbackHandler):
    """Passes on the events that hidden code sends on purpose, such as its progress."""

    def __init__(self, clients: CallbackManager) -> None:
        self._clients = clients

    def on_custom_event(self, name: str, data: Any, **_: Any) -> None:
        told = data.without_words() if isinstance(data, Crossing) else data
        self._clients.on_custom_event(name, told, run_id=self._clients.parent_run_id)


def _only(callbacks: CallbackManager, *, feeds_client: bool) -> CallbackManager:
    """LangChain knows a handler that streams by its `tap_output_aiter`."""
    chosen = callbacks.copy()
    for handler in callbacks.handlers:
        if hasattr(handler, "tap_output_aiter") != feeds_client:
            chosen.remove_handler(handler)
    return chosen
