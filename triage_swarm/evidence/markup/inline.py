"""Struck text and superscripts. A parser wraps them in control characters, which are resolved here."""

import re

_STRUCK = re.compile("\x02([^\x02\x03]*)\x03")
_RAISED = re.compile("\x04([^\x04\x05]*)\x05")
_MARKS = re.compile("[\x02-\x05]")
RAISED_START, RAISED_END = "\x04", "\x05"
# GitHub strikes between single tildes too. The last form is AsciiDoc's.
_TYPED_STRIKE = re.compile(
    r"(?<![\w~])~~?(?=[^\s~/])([^~]+)(?<=\S)~~?(?![\w~/])|\[\.?line-through\]#+([^#]+)#+"
)
_PART_OF_WORD = re.compile(r"st|nd|rd|th|tm|[®™©$€£%]?", re.I)
_LENGTH_UNIT = re.compile(r"(?<![A-Za-z])([ck]?m|mm|ft)\x04([23])\x05")


def without_marks(text: str) -> str:
    return _MARKS.sub("", text)


def strike(text: str) -> str:
    return "\x02" + re.sub("[\x02\x03]", "", text) + "\x03"


def strike_as_typed(text: str) -> str:
    """Strike what an author crossed out by typing, as in ~~this~~."""
    return _TYPED_STRIKE.sub(lambda found: strike(found[1] or found[2]), text)


def whole(text: str) -> str:
    """Return `text` with its struck parts."""
    text = _LENGTH_UNIT.sub(lambda found: found[1] + {"2": "²", "3": "³"}[found[2]], text)
    return _tidy(without_marks(_RAISED.sub(_footnote_marker, text)), text)


def unstruck(text: str) -> str:
    """Return `text` without its struck parts."""
    return _tidy(whole(_STRUCK.sub("", text)), text)


def is_mostly_struck(text: str) -> bool:
    struck = " ".join(_STRUCK.findall(text))
    # What follows in brackets only says why it was struck.
    return _count_words(struck) > _count_words(re.sub(r"\([^()]*\)", "", unstruck(text)))


def has_words(text: str) -> bool:
    """Whether there is more to `text` than superscripts."""
    return bool(without_marks(_RAISED.sub("", text)).strip())


def _footnote_marker(raised: re.Match[str]) -> str:
    label = without_marks(raised[1]).strip()
    if _PART_OF_WORD.fullmatch(label) or len(label) > 12:
        return raised[1]
    markers = "".join(f"[^{name}]" for name in re.findall(r"[^\s,()\[\]^]+", label))
    return f"{markers}:" if raised.start() == 0 else markers


def _tidy(resolved: str, marked: str) -> str:
    """Close the gaps that marks leave. Text with none, such as code, keeps its spacing."""
    if not _MARKS.search(marked):
        return resolved
    return "\n".join(" ".join(line.split()) for line in resolved.split("\n") if line.strip())


def _count_words(text: str) -> int:
    return sum(any(map(str.isalnum, word)) for word in text.split())
