"""Read and change what a node returns: a dict, a state object, a `Command`, a `Send`, or a list of them."""

import copy
import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

from langchain_core.messages import BaseMessage, convert_to_messages
from langgraph.types import Command, Overwrite, Send
from pydantic import BaseModel

Values = Mapping[str, Any]


def values_of(state: Any) -> Values:
    if isinstance(state, BaseModel):
        return dict(state)
    if dataclasses.is_dataclass(state):
        return {field.name: getattr(state, field.name) for field in dataclasses.fields(state)}
    return state if isinstance(state, Mapping) else {}


def with_values(state: Any, values: Values) -> Any:
    if not values:
        return state
    if isinstance(state, BaseModel):
        return state.model_copy(update=values)
    return {**state, **values} if isinstance(state, Mapping) else dataclasses.replace(state, **values)


def change_updates(output: Any, change: Callable[[Values], Values]) -> Any:
    """`change` is given each state update and `Send` payload, and returns the values to replace in it."""
    if isinstance(output, Command):
        update, goto = change_updates(output.update, change), change_updates(output.goto, change)
        return dataclasses.replace(output, update=update, goto=goto)
    if isinstance(output, Send):
        send = copy.copy(output)
        send.arg = change_updates(output.arg, change)
        return send
    if isinstance(output, tuple) and len(output) == 2 and isinstance(output[0], str):
        # A `Command` may give its update as pairs.
        key, value = output
        return key, change({key: value}).get(key, value)
    if isinstance(output, list | tuple):
        return [change_updates(each, change) for each in output]
    return with_values(output, change(values_of(output)))


def updates_in(output: Any) -> list[Values]:
    found = []

    def collect(update: Values) -> Values:
        found.append(update)
        return {}

    change_updates(output, collect)
    return found


def written_to(output: Any, key: str) -> list[Any]:
    """Return all that the output writes or sends under `key`, with lists flattened."""
    return [item for update in updates_in(output) for item in items_of(update.get(key))]


def items_of(value: Any) -> list[Any]:
    if isinstance(value, Overwrite):
        return items_of(value.value)
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def change_items(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, Overwrite):
        return Overwrite(change_items(value.value, change))
    return [change(item) for item in value] if isinstance(value, list) else change(value)


def messages_in(output: Any, key: str = "messages") -> list[BaseMessage]:
    return [output] if isinstance(output, BaseMessage) else convert_to_messages(written_to(output, key))
