"""Version numbers as projects write them, put in order."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

_STAGE = r"alpha|beta|candidate|preview|pre|rc|dev|snapshot|nightly|canary|next|post"
_VERSION = re.compile(
    rf"""(?<![\w.$£€#])(?:v|(?<=version\ )|(?<=release\ )|(?=\d+\.[\dx]))
    (?P<number>\d{{1,9}}(?:\.\d{{1,14}})*)
    (?: (?P<series>\.[x*])
      | (?:[-.~_]?|\ (?=rc|beta|alpha))(?P<stage>{_STAGE}|(?<=\d)[ab](?=\d))(?:[-.]?(?P<step>\d{{1,14}}))?
      | [-.](?:ga|final|release)
      | (?P<letter>[a-w])
    )?
    (?P<build>(?:\+[a-z]|-stable|(?<=\d)[a-z]{{4,9}}\d)[a-z\d]*(?:\.\d+)*
      | [-+]\d{{1,3}}(?!\.?\d|%)(?:[a-z]+\d+)?)?
    (?!\w|\.\d)""",
    re.IGNORECASE | re.VERBOSE,
)
_STAGE_NAMES = {"candidate": "rc"} | dict.fromkeys(["snapshot", "nightly", "canary", "next"], "dev")


class VersionMention(NamedTuple):
    start: int
    end: int
    version: Version
    # True for "4.x", which stands for every release that begins with 4.
    series: bool

    def fits(self, actual: Version, relation: str = "=") -> bool:
        """Say whether `actual` is this version (=), before it (<), after it (>), or either (<=, >=, <>)."""
        if self.series:
            actual = Version(".".join(map(str, actual.release[: len(self.version.release)])))
        elif not self.version.local and (actual.local or "")[:1].isdigit():
            actual = Version(actual.public)  # Debian's 1.2-3 is a packaging of 1.2.
        if actual == self.version:
            return "=" in relation
        return "<" in relation if actual < self.version else ">" in relation


def parse_version(text: str) -> Version | None:
    """Return the first version in a text such as "Release 5.2.0", "5.1.1.GA", "v2" or "7"."""
    text = text.strip()
    return next((each.version for each in version_mentions(f"v{text}" if text.isdecimal() else text)), None)


def find_versions(text: str) -> list[str]:
    """Return every version in the text, as written and in order. Compare them with `parse_version`."""
    return [text[each.start : each.end] for each in version_mentions(text)]


def version_mentions(text: str) -> Iterator[VersionMention]:
    for match in _VERSION.finditer(text):
        spelling = match["number"]
        if stage := (match["stage"] or "").lower():
            spelling += f"{_STAGE_NAMES.get(stage, stage)}{match['step'] or 0}"
        elif letter := match["letter"]:
            # A bare letter marks a patch (3.7b follows 3.7); with a number it marks a beta (24.1b1).
            spelling += f".post{ord(letter.lower()) - ord('a') + 1}"
        if build := match["build"]:
            spelling += f"+{build.lstrip('+-')}"
        try:
            version = Version(spelling)
        except InvalidVersion:
            continue  # Digits of another script.
        yield VersionMention(match.start(), match.end(), version, bool(match["series"]))
