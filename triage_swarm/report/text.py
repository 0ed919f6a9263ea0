"""Keep users' text plain text, wherever it is shown."""

import re

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Replace the characters that steer a terminal or reorder a line."""
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n"))
