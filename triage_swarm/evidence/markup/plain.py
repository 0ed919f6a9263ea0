"""Plain text, where layout is the only markup: NEWS files, Debian and RPM changelogs, AsciiDoc."""

import re

from triage_swarm.evidence.headings import (
    LONGEST_HEADING,
    Release,
    is_change_label,
    read_release,
    read_status,
)
from triage_swarm.evidence.markup.blocks import Block, Outline
from triage_swarm.evidence.markup.inline import strike_as_typed

_BULLET = re.compile(r"( *)(\*\)|\*+|[-+•·–]|[o.](?= [A-Z])|\d{1,2}[.)]) +(?=\S)")
_RULE = re.compile(r"([-=~^*+#_])\1{2,}")
_MARKED_HEADING = re.compile(r"(={1,6}|#{1,6}) +(\S.*)")
_DEBIAN_HEADER = re.compile(r"[\w.+-]+ \((?:\d+:)?(\d[^()\s]*)\) ([\w .+-]+);.*urgency=", re.I)
_DEBIAN_TRAILER = re.compile(r" -- .*> +(\w.*)")
_RPM_HEADER = re.compile(r"\* \w{3} (\w{3} +\d+ \d{4}) .*[> -] ?(?:\d+:)?(\d+\.\S+)$")
# A GNU ChangeLog heads each day's work with its date and author.
_LOG_HEADER = re.compile(r"(\d{4}-\d\d-\d\d) [^\d<>]+<\S+@\S+>")
_LOGGED_RELEASE = re.compile(
    r"[= ]*(?:(?:(?:releas\w+|version)[: ]+){1,2}|v(?=\d)|(?=\S+ released))"
    r"v?(?P<version>\d+\.[\w.-]*\w)(?: released)?[.= ]*",
    re.I,
)
_GIT_LOG = re.compile(r"\s*commit [0-9a-f]{40}")
_RELEASE_START = re.compile(
    r"\W*(v(er(sion)?)?\.? ?\d|release|\d|(overview of |noteworthy )?change[sd] )", re.I
)
_TAGGED = re.compile(r"[\w/-]+ ?: +\S|(Fixed|Added|Changed|Removed|Updated|Improved) ")
_RELEASE_LEVEL, _LABEL_LEVEL = 1, 20


def parse(text: str) -> list[Block]:
    lines = [line.expandtabs().rstrip() for line in text.replace("\f", "").split("\n")]
    if _GIT_LOG.match(text):
        # A commit is no release, though its message may hold a version. Code is never taken for a heading.
        return [Block("code", line.strip(), number) for number, line in enumerate(lines, start=1) if line]
    reader = _PlainTextReader()
    for number, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=True), start=1):
        reader.read(line, number, below.strip())
    reader.end_paragraph()
    return reader.outline.blocks


class _PlainTextReader:
    def __init__(self) -> None:
        self.outline = Outline()
        self._log_date = ""
        self._indents: list[int] = []
        self._underlines: list[str] = []
        self._paragraph: list[str] = []
        self._paragraph_line = 0
        self._debian_header: Block | None = None
        self._last_release: Release | None = None

    def read(self, line: str, number: int, below: str) -> None:
        text, indent = line.strip(), len(line) - len(line.lstrip())
        if not text or _RULE.fullmatch(text):
            self.end_paragraph()
        elif self._debian_header and (trailer := _DEBIAN_TRAILER.match(line)):
            self._close_items(0)
            self._debian_header.text += f" {trailer[1]}"
        elif log_header := _LOG_HEADER.fullmatch(line):
            self._close_items(0)
            self._log_date = log_header[1]
        elif heading := self._heading(line, below):
            self._close_items(0)
            block = Block("heading", strike_as_typed(" ".join(heading[0].split())), number, heading[1])
            self.outline.add(block)
            self._debian_header = block if _DEBIAN_HEADER.match(line) else self._debian_header
            release = read_release(block.text)
            self._last_release = release if release and release.version else self._last_release
        elif bullet := _BULLET.match(line):
            # In AsciiDoc, "**" nests under "*".
            indent += max(bullet[2].count("*") - 1, 0)
            self._close_items(indent)
            self._indents.append(indent)
            self.outline.open_item(number)
            self._paragraph, self._paragraph_line = [line[bullet.end() :]], number
        elif self._continues_paragraph(text):
            self._paragraph.append(text)
        else:
            self._close_items(indent)
            self._paragraph, self._paragraph_line = [text], number

    def end_paragraph(self) -> None:
        # Text from a PDF may set the hyphen of a broken word apart from it.
        text = re.sub(r"(?<=[a-z]) -\n(?=[a-z])", "- ", "\n".join(self._paragraph))
        text = re.sub(r"(`+)([^`]+)\1", r"\2", text)
        self.outline.paragraph(strike_as_typed(text), self._paragraph_line)
        self._paragraph = []

    def _continues_paragraph(self, text: str) -> bool:
        """A date line stands alone, and so does each of a run of lines such as "perf: ..."."""
        if not self._paragraph or self._indents:
            return bool(self._paragraph)
        first = self._paragraph[0]
        is_date_line = len(self._paragraph) == 1 and (status := read_status(first)) and not status.remark
        return not (is_date_line or (_TAGGED.match(first) and _TAGGED.match(text)))

    def _close_items(self, indent: int) -> None:
        self.end_paragraph()
        self._indents = [outer for outer in self._indents if outer < indent]
        self.outline.close_items(len(self._indents))

    def _heading(self, line: str, below: str) -> tuple[str, int] | None:
        """Return the title and level, if `line` is a heading."""
        if len(line) > LONGEST_HEADING:
            return None
        if debian := _DEBIAN_HEADER.match(line):
            state = " unreleased" if "UNRELEASED" in debian[2] else ""
            return f"Version {debian[1]}{state}", _RELEASE_LEVEL
        if rpm := _RPM_HEADER.match(line):
            return f"Version {rpm[2]} {rpm[1]}", _RELEASE_LEVEL
        if marked := _MARKED_HEADING.match(line):
            return marked[2].rstrip("= "), len(marked[1])
        if line == "{{$NEXT}}":
            return "Unreleased", _RELEASE_LEVEL
        bullet = _BULLET.match(line)
        title = line[bullet.end() :] if bullet else line.strip()
        if (
            _RULE.fullmatch(below)
            and not bullet
            and (not self._paragraph or abs(len(below) - len(title)) < 4)
        ):
            if below[0] not in self._underlines:
                self._underlines.append(below[0])
            return title, _RELEASE_LEVEL + 1 + self._underlines.index(below[0])
        centred = line.startswith(" " * 12) and not self._indents and title.startswith("Version ")
        if self._log_date and line.startswith(" "):
            logged = _LOGGED_RELEASE.fullmatch(title)
            return (f"Version {logged['version']} {self._log_date}", _RELEASE_LEVEL) if logged else None
        if (centred or not line.startswith("  ")) and self._opens_release(title, bool(bullet), below):
            return title, _RELEASE_LEVEL
        stands_alone = not self._paragraph or title.endswith(":")
        if stands_alone and (not bullet or line.startswith("** ")) and is_change_label(title):
            return title.strip("[]: "), _LABEL_LEVEL
        return None

    def _opens_release(self, title: str, bulleted: bool, below: str) -> bool:
        release, last = read_release(title), self._last_release
        if release is None or (release.version is None and release.date and last):
            return False
        if title.endswith((".", ".)")) and (release.remark or not release.date):
            return False  # a sentence
        starts_like_one = bool(release.version and _RELEASE_START.match(title))
        if bulleted or self._paragraph:
            # Here it could as well be an entry, or the last word of a wrapped sentence.
            marked = bulleted or bool(release.date or _BULLET.match(below)) or not title[0].isdigit()
            return starts_like_one and marked and not release.remark
        if release.remark and len(title) > 60 and not release.date:
            return False
        same_product = not release.remark and (last is None or last.product == release.product)
        return release.certain or starts_like_one or (bool(release.version) and same_product)
