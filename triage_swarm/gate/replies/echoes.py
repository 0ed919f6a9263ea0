"""Take a model's own words out of a tool's result, so that it cannot cite itself."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from pydantic_core import from_json

# This many words in a row, shared with what a model wrote, were copied from it.
COPIED_RUN = 4
_WORD = re.compile(r"[^\W_]+")
# What a tool may do to a string between its words: quote it, escape it, or wrap its lines.
_BETWEEN_WORDS = r"(?:\\[nrt]|[\W_])+"


def without_arguments(result: str, arguments: Sequence[str]) -> str:
    """Remove arguments that the result only repeats, as in "Noted: ..." or {"query": "..."}.

    A search's words that turn up within a sentence of a page are the page's own, and stay.
    """

    def remove(text: str) -> str:
        for argument in arguments:
            if words := _WORD.findall(argument):
                echo = re.compile(_BETWEEN_WORDS.join(map(re.escape, words)), re.IGNORECASE)
                text = echo.sub(lambda found: "" if _stands_apart(found) else found[0], text)
        return text

    return _in_each_string(result, remove) if arguments else result


def without_writing(result: str, written: Iterable[str]) -> str:
    """Remove what a model wrote while the tool ran, though the tool may have cut or reframed it."""
    runs: set[tuple[str, ...]] = set()
    for text in written:
        if words := _WORD.findall(text.lower()):
            starts = range(max(1, len(words) - COPIED_RUN + 1))
            runs |= {tuple(words[start : start + COPIED_RUN]) for start in starts}
    lengths = {len(run) for run in runs}

    def remove(text: str) -> str:
        words = [word.lower() for word in _WORD.findall(text)]
        copied = [False] * len(words)
        for length in lengths:
            for start in range(len(words) - length + 1):
                if tuple(words[start : start + length]) in runs:
                    copied[start : start + length] = [True] * length
        is_copied = iter(copied)
        return _WORD.sub(lambda word: "" if next(is_copied) else word[0], text)

    return _in_each_string(result, remove) if runs else result


def as_data(text: str) -> Any:
    """Return what the text holds as JSON, or None if it is not JSON, or is nested too deeply to walk."""
    try:
        return from_json(text)
    except ValueError:
        return None


def _stands_apart(found: re.Match[str]) -> bool:
    text, (start, end) = found.string, found.span()
    opens = re.search(r"""(?:^|[:="'`“‘(\[\n>-])\s*$""", text[max(0, start - 20) : start])
    goes_on = re.match(r",? *[^\W_]", text[end : end + 20])
    return bool(opens and not goes_on) or end - start >= len(text) / 2


def _in_each_string(result: str, change: Callable[[str], str]) -> str:
    """JSON is changed value by value, so that it stays JSON and its escapes hide nothing."""

    def walk(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: walk(each) for key, each in value.items()}
        if isinstance(value, list):
            return [walk(each) for each in value]
        if isinstance(value, str):
            return change(value)
        # A number is kept or dropped whole.
        return value if change(str(value)) == str(value) else None

    if (data := as_data(result)) is None:
        return change(result)
    changed = walk(data)
    return result if changed == data else json.dumps(changed, ensure_ascii=False)
