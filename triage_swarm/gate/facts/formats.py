"""Tell what a piece of evidence is written in. A tool's result comes as text, with no file name."""

import ast
import csv
import json
import re
from contextlib import suppress
from itertools import pairwise
from typing import Any

from triage_swarm.evidence.markup import read_blocks
from triage_swarm.evidence.markup.blocks import Block

_YAML_LINE = re.compile(r"\s*(?:- +)?[\w.\"'-]+:(?: |$)|\s*- |\s*#|\s+\S|---$")
_YAML_NESTING = re.compile(r"^(?: +(?:- )?|- )[a-z][\w-]*:(?: |$)|^[a-z]+_\w+:", re.M)
_MARKED_LINE = re.compile(r"\s*(?:[-*+|#>=<]|\d{1,3}[.)] )|\s{2,}")
_JSON_START = re.compile(r"(?:^|(?<=: ))(?:\{\s*\"|\[\s*\{)", re.M)
# What retrievers put around each passage.
_WRAPPER_TAG = re.compile(r"</?(?:passage|doc|document|result|chunk|context|content)s?(?: [^<>]*)?>")
# A line of wrapped text is at least this long.
WRAPPED = 60
LONGEST_COLUMN_NAME = 40
MOST_TITLE_LINES = 10


def read_data(text: str, is_yaml: bool = False) -> Any:
    """Return the object or list that the text spells in JSON, JSON Lines, Python or YAML, or else None."""
    text = text.strip()
    if text.startswith(("{", "[")) and text.endswith(("}", "]")):
        for read in (json.loads, _read_json_lines, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError):  # It is not in this format.
                data = read(text)
                return data if isinstance(data, dict | list) else None
    # Much prose is valid YAML too, so the text must also be nested as data is.
    is_nested = _YAML_NESTING.search(text)
    if is_yaml or (is_nested and all(_YAML_LINE.match(line) for line in text.splitlines() if line)):
        import yaml

        with suppress(yaml.YAMLError):
            # Read as text, so that 1.10 stays a version and 12:30 a time.
            data = yaml.load(text, yaml.BaseLoader)
            return data if isinstance(data, dict | list) else None
    return None


def csv_grid(text: str) -> list[list[str]]:
    """Return the cells of each line, or nothing unless the text is a table: a header, and rows as wide.

    This tells a table from prose. The reader of exports knows that it has a table, and forgives far more.
    """
    lines = text.strip().splitlines()
    if len(lines) < 2 or _MARKED_LINE.match(lines[0]):
        return []
    for separator in "\t;,|":
        header = lines[0].split(separator)
        if len(header) < 2 or any(len(name) > LONGEST_COLUMN_NAME or name.endswith(".") for name in header):
            continue
        # A spreadsheet pads a title with empty cells.
        if not any(name.strip() for name in header[1:]):
            continue
        with suppress(csv.Error):
            grid = [[cell.strip() for cell in line] for line in csv.reader(lines, delimiter=separator)]
            grid = [line for line in grid if any(line) and not re.fullmatch(r"[-: ]+", "".join(line))]
            reads_as_prose = ", " in lines[0] and (
                len(header) == 2 or any(len(name.split()) > 3 for name in header)
            )
            if len(grid) > 1 and {len(line) for line in grid} == {len(grid[0])} and not reads_as_prose:
                return _without_empty_columns(grid)
    return []


def read_text_blocks(text: str) -> list[Block]:
    """Parse text that may hold Markdown, HTML and data. Data comes back as blocks of code."""
    if read_data(text) is not None or csv_grid(text):
        return [Block("code", text, 1)]
    text = _WRAPPER_TAG.sub("\n\n", text)
    if re.match(r"\s*<(?:!doctype|html|body|div|table|section|article|h\d|p|ul|ol|dl)\b", text, re.I):
        return read_blocks(text, ".html")
    if "```" not in text:
        text = "\n\n".join(map(_as_markdown, re.split(r"\n\s*\n", _fence_json(text))))
    return read_blocks(text, ".md")


def _without_empty_columns(grid: list[list[str]]) -> list[list[str]]:
    filled = [column for column in zip(*grid, strict=True) if any(column)]
    return [list(line) for line in zip(*filled, strict=True)]


def _read_json_lines(text: str) -> list[Any]:
    return [json.loads(line) for line in text.split("\n") if line.strip()]


def _fence_json(text: str) -> str:
    """Set apart the JSON in a text such as 'Found 1 order: {"id": 7}'."""
    pieces, position = [], 0
    while start := _JSON_START.search(text, position):
        try:
            data, end = json.JSONDecoder().raw_decode(text, start.start())
        except ValueError:
            break
        pieces.append(f"{text[position : start.start()]}\n\n{json.dumps(data)}\n\n")
        position = end
    return "".join(pieces) + text[position:]


def _as_markdown(paragraph: str) -> str:
    """Fence data, with or without a title above it, and keep apart the lines that Markdown would join."""
    opening = paragraph.split("\n", MOST_TITLE_LINES)
    for start in range(len(opening)):
        body = "\n".join(opening[start:])
        if (start < 2 and read_data(body) is not None) or csv_grid(body):
            titles = [line.rstrip(",;\t\r") for line in opening[:start]]
            return "\n\n".join([*titles, f"```\n{body}\n```"])
        # A line with several cells is a row. The rows below it have no header of their own.
        if start and re.search(r"[,;\t|]\s*\w", opening[start]):
            break
    written = paragraph.strip("\n").split("\n")
    lines = [written[0].lstrip() if len(written) == 1 else written[0]]
    for above, line in pairwise(written):
        is_wrapped = line[:1].islower() or (len(above) >= WRAPPED and above.rstrip()[-1:] not in '.!?:"|')
        lines.append(line if is_wrapped or _MARKED_LINE.match(line) else f"\n{line}")
    return "\n".join(lines)
