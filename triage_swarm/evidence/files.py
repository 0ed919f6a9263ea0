"""Turning a user's file into text."""

import math
from pathlib import Path

from charset_normalizer import from_bytes

from triage_swarm.errors import UserError

MAX_BYTES = 256 * 2**20
# A table may have a title and notes above its header, and any of these between its cells.
HEADER_WITHIN_LINES = 50
SEPARATORS = ",;\t|"
# In order of preference. Left to rank every code page itself, the library misreads short files.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    """Return the text of `path`, with its line ends as saved and no byte-order mark."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > max_bytes:
        raise UserError(f"{path} is over the limit of {max_bytes / 2**20:g} MiB; split it into smaller files")
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    if b"\0" in data and (match is None or "\0" in str(match)):
        raise UserError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    if match is None or (match.encoding == "cp1252" and _is_garbled(str(match))):
        line = data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        raise UserError(f"{path}: line {line} has a byte that is not UTF-8; mend it, or save it as UTF-8")
    return str(match)


def _is_garbled(text: str) -> bool:
    """One stray byte makes a UTF-8 file pass for Windows-1252, in which every "é" of it reads "Ã©"."""
    from ftfy.badness import is_bad

    return bool(is_bad(text))
