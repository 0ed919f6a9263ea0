"""Read the values of a tool call or a structured response."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from pydantic_core import to_jsonable_python


def fields_of(data: Any, ignore: Collection[str] = ()) -> Iterator[tuple[str, Any]]:
    """Yield each plain value, however deep, with the name of the field that holds it."""

    def walk(name: str, value: Any) -> Iterator[tuple[str, Any]]:
        if isinstance(value, Mapping):
            for inner in value:
                if inner not in ignore:
                    yield from walk(str(inner), value[inner])
        elif isinstance(value, list | tuple):
            for item in value:
                yield from walk(name, item)
        elif isinstance(value, int | float):
            yield name, value
        elif value is not None and str(value):
            yield name, str(value)

    return walk("", data)


def is_prose(value: Any) -> bool:
    """Tell words that could state something from an id, a name or a figure."""
    words = value.split() if isinstance(value, str) else []
    return len(words) >= 3 and any(word.islower() for word in words)


def labelled(name: str, value: Any) -> str:
    return f"{name.replace('_', ' ')}: {value}" if name else str(value)


def as_reply(data: Any, ignore: Collection[str] = ()) -> str:
    """Write data out so that the gate can read it: a paragraph for prose, and a line for each object."""

    def paragraphs(name: str, value: Any) -> Iterator[str]:
        if isinstance(value, list):
            for item in value:
                yield from paragraphs(name, item)
        elif isinstance(value, Mapping):
            kept = {key: each for key, each in value.items() if key not in ignore and each not in (None, "")}
            plain = [
                key for key, each in kept.items() if not (isinstance(each, dict | list) or is_prose(each))
            ]
            yield "; ".join(labelled(key, kept.pop(key)) for key in plain)
            for key, each in kept.items():
                yield from paragraphs(key, each)
        else:
            yield value if is_prose(value) else labelled(name, value)

    return "\n\n".join(filter(None, paragraphs("", to_jsonable_python(data, fallback=str))))
