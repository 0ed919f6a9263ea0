"""Keep users' text plain text, wherever it is shown."""

import html
import re

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Replace the characters that steer a terminal or reorder a line."""
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n"))


def spreadsheet_text(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@\uff1d\uff0b\uff0d\uff20")) else text


def markdown_text(text: str, limit: int = 240) -> str:
    """One line, in which nothing is a tag, a link, an image or emphasis."""
    line = " ".join(printable(text).split())
    line = line if len(line) <= limit else line[: limit - 3] + "..."
    line = re.sub(r"[\\`*_\[\]|~#]|:(?=//)|(?<=www)\.", r"\\\g<0>", line)
    return html.escape(line, quote=False)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
