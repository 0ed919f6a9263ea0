"""Rows from JSON: a list, a list inside an object, one ticket a line, or several pages of those."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from triage_swarm.errors import UserError
from triage_swarm.evidence.exports.adf import adf_text
from triage_swarm.evidence.exports.columns import PUBLIC_COMMENT, find_columns
from triage_swarm.evidence.exports.rows import ExportRow, ExportTable, refuse_own_output

_WRAPPERS = (
    *("tickets", "issues", "bugs", "conversations", "results", "result", "records"),
    *("items", "nodes", "data", "ticket"),
)
_SPACE = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder(strict=False)
# An object stands for the first of these that it has: {"id": 3, "name": "High"} is High.
_LABELS = ("display_value", "name", "title", "value", "nodes")


def looks_like_json(text: str) -> bool:
    return bool(re.match(r'\s*(?:\{\s*["}]|\[\s*(?:[\[{\]]|\Z))', text))


def read_json(text: str, overrides: Mapping[str, str]) -> ExportTable:
    refuse_own_output(text)
    table = ExportTable()
    try:
        for line, item in _items(text, table, overrides):
            if not isinstance(item, dict):
                table.skip(line, "not a JSON object")
            elif item.get("pull_request") is not None or re.search(r"/pull/\d+$", str(item.get("url"))):
                table.skip(line, f"#{item.get('number')} is a pull request, not a ticket")
                table.has_pull_requests = True
            else:
                row = ExportRow(line, {})
                for name, value in _flatten(_unpack(item), ""):
                    table.names[name] = None
                    if value:
                        row.cells.setdefault(name, []).append(value)
                table.add(row)
    except json.JSONDecodeError as error:
        raise UserError(f"line {error.lineno} is not valid JSON ({error.msg}); export it again") from error
    except (RecursionError, ValueError) as error:
        raise UserError("its JSON is nested too deeply or has an endless number; export it again") from error
    return table


def _items(text: str, table: ExportTable, overrides: Mapping[str, str]) -> Iterator[tuple[int, Any]]:
    lines = text.split("\n")
    opening = [line for line in lines[:20] if line.strip()]
    if len(opening) > 1 and sum(map(_is_whole_object, opening)) >= len(opening) / 2:
        # JSON Lines, where one damaged line need not cost the others.
        for number, line in enumerate(lines, 1):
            try:
                yield from [(number, item) for _, item in _values(line, overrides)]
            except json.JSONDecodeError as error:
                table.skip(number, f"not valid JSON ({error.msg})")
        return
    number, counted = 1, 0
    for position, item in _values(text, overrides):
        number += text.count("\n", counted, position)
        counted = position
        yield number, item


def _is_whole_object(line: str) -> bool:
    return line.startswith("{") and line.rstrip().endswith("}")


def _values(text: str, overrides: Mapping[str, str]) -> Iterator[tuple[int, Any]]:
    """Yield each ticket with its position. Lists are walked, not parsed whole, to know the positions."""
    position, open_lists = _after_space(text, 0), 0
    while position < len(text):
        if text[position] == "[" or (open_lists and text[position] == "]"):
            open_lists += 1 if text[position] == "[" else -1
            end = position + 1
        else:
            value, end = _DECODER.raw_decode(text, position)
            if keys := _wrapper(value, overrides):
                start = position
                for key in keys:
                    value, start = value[key], max(start, text.find(json.dumps(key), start, end))
                yield from _placed(value, text, start)
            else:
                yield position, value
        position = _after_space(text, end)
    if open_lists:
        raise json.JSONDecodeError("the list is cut short", text, len(text))


def _placed(value: Any, text: str, start: int) -> Iterator[tuple[int, Any]]:
    if not isinstance(value, list):
        yield start, value
        return
    position = _after_space(text, text.index("[", start) + 1)
    for item in value:
        yield position, item
        # Should the key's name also occur earlier, only the line numbers suffer.
        with suppress(json.JSONDecodeError):
            position = _after_space(text, _DECODER.raw_decode(text, position)[1])


def _after_space(text: str, position: int) -> int:
    match = _SPACE.match(text, position)
    return match.end() if match else position


def _wrapper(value: Any, overrides: Mapping[str, str]) -> list[str]:
    """Return the keys that lead to the tickets inside `value`; none if it is a ticket itself."""
    if not isinstance(value, dict):
        return []
    inner = [key for key, held in value.items() if isinstance(held, list | dict)]
    known = [key for key in _WRAPPERS if key in inner]
    fields = find_columns(value, overrides)
    has_text = "title" in fields or "body" in fields
    if "fields" in inner or (has_text and ("id" in fields or not known)) or ("id" in fields and not known):
        return []
    lists = [key for key in inner if isinstance(value[key], list) and value[key]]
    if known:
        key = known[0]
    elif len(lists) == 1:
        key = lists[0]
    elif inner and len(value) == 1:
        key = inner[0]
    else:
        return []
    return [key, *_wrapper(value[key], overrides)]


def _unpack(item: dict[str, Any]) -> dict[str, Any]:
    """Bring out, as plain keys, what Jira, HubSpot and Zendesk keep in structures of their own."""
    if isinstance(item.get("fields"), dict):
        item = item | item["fields"] | {"fields": None}
    if isinstance(item.get("properties"), dict):
        item = item["properties"] | item
    if links := _objects(item.pop("issuelinks", None)):
        item["duplicates"] = [
            link["outwardIssue"].get("key")
            for link in links
            if isinstance(link.get("outwardIssue"), dict) and "duplicate" in str(link.get("type")).casefold()
        ]
    if pending := [
        version for version in _objects(item.get("fixVersions")) if version.get("released") is False
    ]:
        item["unreleased versions"] = pending
    comments = [comment for comment in _objects(item.get("comments")) if "public" in comment]
    # Zendesk's description is a copy of the first comment, even when that is a private note.
    if comments and comments[0]["public"] is not True:
        item["description"] = None
    if public := [comment for comment in comments if comment["public"] is True]:
        item[PUBLIC_COMMENT] = public[0].get("body") or public[0].get("html_body")
    for conversation in ("comment", "comments", "conversations", "conversation_parts"):
        if isinstance(item.get(conversation), list | dict):
            del item[conversation]
    return item


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _flatten(value: Any, name: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, list):
        for item in value:
            yield from _flatten(item, name)
    elif not isinstance(value, dict):
        text = "" if value is None else str(value).strip()
        yield name, text.replace("\r\n", "\n").encode(errors="replace").decode()
    elif name and value.get("type") == "doc":
        yield from _flatten(adf_text(value), name)
    else:
        if name and (label := next((key for key in _LABELS if key in value), None)):
            yield from _flatten(value[label], name)
        for key, held in value.items():
            yield from _flatten(held, f"{name}.{key}" if name else key)
