"""Plain text, where layout is the only markup: NEWS files, Debian and RPM changelogs, AsciiDoc."""

import re

from triage_swarm.evidence.headings import is_change_label, read_release
from triage_swarm.evidence.markup.blocks import Block, Outline

_BULLET = re.compile(r"( *)(\*\)|\*+|[-+•·–]|o(?= [A-Z])|\d{1,2}[.)]) +(?=\S)")
_RULE = re.compile(r"([-=~^*+#_])\1{2,}")
_MARKED_HEADING = re.compile(r"(={1,6}|#) +(\S.*)")
_DEBIAN_HEADER = re.compile(r"[\w.+-]+ \((?:\d+:)?(\d[^()\s]*)\) ([\w .+-]+);.*urgency=", re.I)
_DEBIAN_TRAILER = re.compile(r" -- .*> +(\w.*)")
_RPM_HEADER = re.compile(r"\* \w{3} (\w{3} +\d+ \d{4}) .*[> -] ?(?:\d+:)?(\d+\.\S+)$")
_GNU_HEADER = re.compile(r"(\d{4}-\d\d-\d\d)  +\S.*<\S+>$")
_RELEASE_LEVEL, _LABEL_LEVEL = 1, 20


def parse(text: str) -> list[Block]:
    lines = [line.expandtabs().rstrip() for line in text.replace("\f", "").split("\n")]
    reader = _Reader()
    for number, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=True), start=1):
        reader.read(line, number, below.strip())
    reader.end_paragraph()
    return reader.outline.blocks


class _Reader:
    def __init__(self) -> None:
        self.outline = Outline()
        self._indents: list[int] = []
        self._underlines: list[str] = []
        self._paragraph: list[str] = []
        self._paragraph_line = 0
        self._debian_header: Block | None = None

    def read(self, line: str, number: int, below: str) -> None:
        text, indent = line.strip(), len(line) - len(line.lstrip())
        if not text or _RULE.fullmatch(text):
            self.end_paragraph()
        elif self._debian_header and (trailer := _DEBIAN_TRAILER.match(line)):
            self._close_items(0)
            self._debian_header.text += f" {trailer[1]}"
        elif heading := self._heading(line, below):
            self._close_items(0)
            block = Block("heading", " ".join(heading[0].split()), number, heading[1])
            self.outline.add(block)
            self._debian_header = block if _DEBIAN_HEADER.match(line) else self._debian_header
        elif bullet := _BULLET.match(line):
            # In AsciiDoc, "**" nests under "*".
            indent += max(bullet[2].count("*") - 1, 0)
            self._close_items(indent)
            self._indents.append(indent)
            self.outline.open_item(number)
            self._paragraph, self._paragraph_line = [line[bullet.end() :]], number
        elif self._paragraph:
            self._paragraph.append(text)
        else:
            self._close_items(indent)
            self._paragraph, self._paragraph_line = [text], number

    def end_paragraph(self) -> None:
        text = re.sub(r"(`+)([^`]+)\1", r"\2", " ".join(self._paragraph))
        self.outline.paragraph(text, self._paragraph_line)
        self._paragraph = []

    def _close_items(self, indent: int) -> None:
        self.end_paragraph()
        self._indents = [outer for outer in self._indents if outer < indent]
        self.outline.close_items(len(self._indents))

    def _heading(self, line: str, below: str) -> tuple[str, int] | None:
        """Return the title and level, if `line` is a heading."""
        if len(line) > 200:
            return None
        if debian := _DEBIAN_HEADER.match(line):
            return f"Version {debian[1]}{' unreleased' * ('UNRELEASED' in debian[2])}", _RELEASE_LEVEL
        if rpm := _RPM_HEADER.match(line):
            return f"Version {rpm[2]} {rpm[1]}", _RELEASE_LEVEL
        if gnu := _GNU_HEADER.match(line):
            return gnu[1], _RELEASE_LEVEL
        if marked := _MARKED_HEADING.match(line):
            return marked[2].rstrip("= "), len(marked[1])
        bullet = _BULLET.match(line)
        title = line[bullet.end() :] if bullet else line.strip()
        if _RULE.fullmatch(below) and not bullet and not self._paragraph:
            if below[0] not in self._underlines:
                self._underlines.append(below[0])
            return title, _RELEASE_LEVEL + 1 + self._underlines.index(below[0])
        if not line.startswith("  ") and self._opens_release(title, bulleted=bool(bullet)):
            return title, _RELEASE_LEVEL
        stands_alone = not self._paragraph or title.endswith(":")
        if stands_alone and (not bullet or line.startswith("** ")) and is_change_label(title):
            return title.strip("[]: "), _LABEL_LEVEL
        return None

    def _opens_release(self, title: str, bulleted: bool) -> bool:
        release = read_release(title)
        if release is None:
            return False
        if bulleted or self._paragraph:
            # Here it could as well be an entry, or the last word of a wrapped sentence.
            return release.certain and bool(release.version) and not (release.remark or title.endswith("."))
        return release.certain and not (release.remark and (title.endswith(".") or len(title) > 60))
